//! One walk up a block.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use waveproof_sim::uop::RegSet;

use super::matcher::{Match, Matcher};
use super::place::{Plan, Planner};
use super::{Catalogue, Obstacle, Window};
use crate::analysis::{Facts, Live};
use crate::budget::Budget;
use crate::line::{Line, Placed};
use crate::{Check, Miss, Options, Rewrite, Step};

/// What a step is called that removes an instruction whose results are no longer used.
const DEAD_CODE: &str = "dead-code";

/// Rewrites the blocks of one function, and keeps the record.
pub(crate) struct Rewriter<'r> {
    catalogue: &'r Catalogue,
    options: &'r Options<'r>,
    budget: &'r Budget,
    /// How many more rewrites may be applied. Rules may undo each other.
    pub fuel: usize,
    pub steps: Vec<Step>,
    /// The rules and places that have been reported as refused.
    refused: BTreeSet<(String, usize)>,
    misses: BTreeMap<usize, Obstacle<'r>>,
}

impl<'r> Rewriter<'r> {
    pub fn new(catalogue: &'r Catalogue, options: &'r Options<'r>, budget: &'r Budget, fuel: usize) -> Self {
        Rewriter {
            catalogue,
            options,
            budget,
            fuel,
            steps: Vec::new(),
            refused: BTreeSet::new(),
            misses: BTreeMap::new(),
        }
    }

    pub fn misses(&self) -> Vec<Miss> {
        let is_asked = |step: &&Step| Some(step.rule.as_str()) == self.options.why && step.check.objection().is_none();
        let fired: BTreeSet<usize> = self.steps.iter().filter(is_asked).map(|step| step.instruction).collect();
        let misses = self.misses.iter().filter(|(instruction, _)| !fired.contains(instruction));
        misses
            .map(|(&instruction, obstacle)| Miss { instruction, reason: obstacle.describe(self.catalogue.target) })
            .collect()
    }

    /// Says whether it changed anything. `step_back` takes what is live past a line.
    pub fn block(&mut self, lines: &mut Vec<Line>, mut live: Live, step_back: impl Fn(Live, &Line) -> Live) -> bool {
        let fuel = self.fuel;
        let mut done = Vec::with_capacity(lines.len());
        while let Some(root) = lines.last() {
            if self.fuel > 0 && root.is_movable() && (self.remove_dead(lines, &live) || self.rewrite(lines, &live)) {
                self.fuel -= 1;
            } else if let Some(line) = lines.pop() {
                live = step_back(live, &line);
                done.push(line);
            }
        }
        lines.extend(done.into_iter().rev());
        self.fuel < fuel
    }

    fn remove_dead(&mut self, lines: &mut Vec<Line>, live: &Live) -> bool {
        let Some(root) = lines.last().filter(|root| !root.was_dead && live.ignores(&root.effect)) else { return false };
        let rewrite = Rewrite {
            rule: None,
            target: self.catalogue.target,
            before: vec![root.instruction().clone()],
            after: Vec::new(),
            observed: RegSet::new(),
            known: Vec::new(),
            some_lane_active: false,
        };
        // Such a write reaches inactive lanes, which a rewrite must keep.
        let writes_any_lane = root.effect.crosses_lanes && root.effect.writes.iter().any(|reg| reg.is_vector());
        !writes_any_lane && self.passes(rewrite, root.placed.home) && lines.pop().is_some()
    }

    /// Applies the rule that saves most at the last line, if any does apply.
    fn rewrite(&mut self, lines: &mut Vec<Line>, live: &Live) -> bool {
        let (catalogue, window) = (self.catalogue, Window { lines });
        let root = &lines[window.root()];
        let Some(variants) = catalogue.rewrites.get(root.instruction().mnemonic) else { return false };
        let producers = root.effect.reads.iter().filter_map(|reg| window.producer(reg, window.root()));
        let feeders: Vec<&str> = producers.map(|at| lines[at].instruction().mnemonic).collect();

        let planner = Planner { window, live: live.active, budget: self.budget };
        let (mut plans, mut nearest) = (Vec::new(), None);
        for variant in variants {
            let is_asked = Some(variant.rule.name.as_str()) == self.options.why;
            if !is_asked && variant.feeder().is_some_and(|feeder| !feeders.contains(&feeder)) {
                continue;
            }
            let matcher = Matcher::new(catalogue, window);
            for found in matcher.matches(variant, Match::new(variant), window.root()) {
                planner
                    .plan(variant, found)
                    .map_or_else(|obstacle| matcher.note(variant, obstacle), |plan| plans.push(plan));
            }
            nearest = nearest.max(matcher.obstacle.get().filter(|_| is_asked));
        }
        plans.sort_by_key(|plan| Reverse(plan.saving));

        let (home, why) = (root.placed.home, self.options.why);
        let is_asked = |plan: &Plan| Some(plan.variant.rule.name.as_str()) == why;
        let chosen = plans.iter().position(|plan| self.passes(plan.as_rewrite(window), home));
        nearest = match (plans.iter().position(is_asked), chosen) {
            (Some(asked), Some(chosen)) if chosen < asked => Some(Obstacle::Outdone(&plans[chosen].variant.rule.name)),
            (Some(_), _) => Some(Obstacle::Refused),
            (None, _) => nearest,
        };
        self.misses.extend(nearest.map(|obstacle| (home, obstacle)));
        chosen.map(|chosen| plans.swap_remove(chosen).apply(lines)).is_some()
    }

    fn passes(&mut self, rewrite: Rewrite, instruction: usize) -> bool {
        let check = self.options.checker.map_or(Check::Unchecked, |checker| checker.check(&rewrite));
        let (rule, passes) =
            (rewrite.rule.map_or(DEAD_CODE, |rule| &rule.name).to_owned(), check.objection().is_none());
        if passes || self.refused.insert((rule.clone(), instruction)) {
            self.steps.push(Step { rule, instruction, before: rewrite.before, after: rewrite.after, check });
        }
        passes
    }
}

impl<'v> Plan<'v> {
    fn as_rewrite(&self, window: Window) -> Rewrite<'v> {
        let mut known: Vec<_> = self.found.relied.iter().map(|&(reg, bits, _)| (reg, bits)).collect();
        known.sort_by_key(|&(reg, _)| reg);
        known.dedup();
        Rewrite {
            rule: Some(&self.variant.rule),
            target: self.variant.target,
            before: self.removed.iter().map(|&at| window.lines[at].instruction().clone()).collect(),
            after: self.added.iter().map(|(line, _)| line.instruction.clone()).collect(),
            observed: self.observed.clone(),
            known,
            some_lane_active: !self.variant.clauses.is_empty() && window.lines[self.removed[0]].known.some_lane_active,
        }
    }

    fn apply(self, lines: &mut Vec<Line>) {
        let inputs = self.inputs.iter().filter(|(reg, _)| self.variant.is_lanewise || !reg.is_vector());
        let inputs = inputs.map(|&(reg, at)| (reg, lines[at].known.bits(reg)));
        let mut facts = Facts::of_inputs(self.variant.target.wave(), &lines[self.removed[0]].known, inputs);
        let (home, was_dead) = (lines[self.at].placed.home, lines[lines.len() - 1].was_dead);
        let added = self.added.into_iter().map(|(line, effect)| {
            let known = facts.known(&effect);
            facts.apply(&effect);
            Line { known, was_dead, ..Line::new(Placed::new(line.instruction, home), effect) }
        });
        let mut added = Some(added.collect::<Vec<_>>());
        for &at in self.removed.iter().rev() {
            lines.splice(at..=at, added.take_if(|_| at == self.at).into_iter().flatten());
        }
    }
}
