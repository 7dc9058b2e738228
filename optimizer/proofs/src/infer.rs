//! "When is this safe?"
//!
//! The answer is sought among disjunctions of short conjunctions of simple *atoms* about the rule's inputs. Each
//! conjunction is tried as one more condition. Every counterexample is kept, and rules out without further work all the
//! conjunctions that it meets. What is proved is kept unless the others already cover it. So the answer is always
//! sound, and the weakest that these atoms can say within the limits below.

use std::sync::Arc;

use waveproof_checker::assume::Assumption;
use waveproof_checker::{Options, Verdict};
use waveproof_optimizer::rules::{Class, Rule, Variable, Variant};
use waveproof_sim::expr::Expr;
use waveproof_sim::state::State;
use waveproof_sim::target::Target;
use waveproof_sim::uop::{Builder, Folding};

use super::claim::Claim;
use super::instance::{Instance, instances};

/// Only a proof counts, so long testing would be wasted.
const TRIALS: u64 = 64;
const MAX_CHECKS: usize = 1500;
const MAX_DISJUNCTS: usize = 4;
const MAX_INPUTS: usize = 6;

/// Of one input, roughly from the weakest.
const UNARY: [&str; 16] = [
    "X != 0",
    "X % 32 != 0",
    "(i32)X >= 0",
    "X % 8 == 0",
    "X >> 24 == 0",
    "X >> 23 == 0",
    "X >> 16 == 0",
    "X >> 8 == 0",
    "X < 32",
    "X < 16",
    "((X ^ X >> 1) & 0x7f7f7f7f) == 0",
    "(X & X + 1) == 0",
    "popcount(X) == 1",
    "~X != 0",
    "~X == 0",
    "X == 0",
];
const SYMMETRIC: [&str; 5] = ["(X & Y) == 0", "X % 32 + Y % 32 < 32", "X % 32 + Y % 32 == 32", "X == Y", "X == ~Y"];
const ORDERED: [&str; 4] = ["X <= Y", "(i32)X <= (i32)Y", "X % 32 <= Y % 32", "(X & ~Y) == 0"];
const OF_EXEC: [&str; 3] = ["exec != 0", "(exec & 1) == 1", "~exec == 0"];
const OF_MASK: [&str; 3] = ["(X & exec & -exec) != 0", "(X & exec) == exec", "(X & exec) == 0"];

/// A condition under which a rule is proved, for an `if` line. `None` if it needs none, or none is found.
pub fn infer(rule: &Arc<Rule>, targets: &[Target], options: &Options) -> Option<String> {
    let options = &Options { trials: options.trials.or(Some(TRIALS)), ..options.clone() };
    let mut failing = instances(rule, targets)?.distinct;
    failing.retain(|instance| instance.claim.check(options).is_some_and(|report| report.verdict != Verdict::Proved));
    let variant = failing.first()?.variant.clone();
    // What is assumed of a register is seldom known of it, so constants and exec come first.
    [false, true].into_iter().find_map(|with_registers| {
        let texts = atoms(&variant, with_registers);
        let is_everywhere = |text: &String| failing.iter().all(|instance| instance.variant.condition(text).is_ok());
        let atoms: Vec<String> = texts.into_iter().filter(is_everywhere).collect();
        let parse = |instance: &Instance| {
            atoms.iter().flat_map(|text| instance.variant.condition(text)).map(|it| instance.localize(&it)).collect()
        };
        let exprs = failing.iter().map(parse).collect();
        Search { instances: &failing, exprs, refuted: Vec::new(), checks: 0, options }.run().map(|found| {
            let conjunction = |atoms_of: &Vec<usize>| {
                atoms_of.iter().map(|&atom| atoms[atom].as_str()).collect::<Vec<_>>().join(" && ")
            };
            found.iter().map(conjunction).collect::<Vec<_>>().join(" || ")
        })
    })
}

fn atoms(variant: &Variant, with_registers: bool) -> Vec<String> {
    let inputs: Vec<&Variable> =
        variant.inputs().filter(|it| with_registers || it.class == Class::Constant).take(MAX_INPUTS).collect();
    let spell = |atom: &str, x: &Variable, y: &Variable| {
        let name = |c: char| match c {
            'X' => x.name.clone(),
            'Y' => y.name.clone(),
            _ => c.to_string(),
        };
        atom.chars().map(name).collect::<String>()
    };
    let is_mask =
        |it: &&Variable| it.class != Class::Vector && usize::from(it.regs.count) == variant.target.wave().mask_words();
    let mut atoms: Vec<String> =
        variant.inputs().filter(is_mask).flat_map(|x| OF_MASK.map(|atom| spell(atom, x, x))).collect();
    atoms.extend(OF_EXEC.map(String::from));
    for (number, x) in inputs.iter().enumerate() {
        for y in &inputs[..number] {
            atoms.extend(SYMMETRIC.map(|atom| spell(atom, y, x)));
            atoms.extend(ORDERED.into_iter().flat_map(|atom| [spell(atom, y, x), spell(atom, x, y)]));
        }
    }
    atoms.extend(UNARY.into_iter().flat_map(|atom| inputs.iter().map(move |x| spell(atom, x, x))));
    atoms
}

struct Search<'s> {
    instances: &'s [Instance],
    /// Each atom, for each instance.
    exprs: Vec<Vec<Expr>>,
    /// For each counterexample, which atoms it meets.
    refuted: Vec<Vec<bool>>,
    checks: usize,
    options: &'s Options,
}

impl Search<'_> {
    /// The conjunctions, as lists of atoms.
    fn run(mut self) -> Option<Vec<Vec<usize>>> {
        let count = self.exprs[0].len();
        let (mut found, mut open): (Vec<Vec<usize>>, _) = (Vec::new(), vec![Vec::new()]);
        for size in 1..=3 {
            let longer = |shorter: &Vec<usize>| {
                let (shorter, first) = (shorter.clone(), shorter.last().map_or(0, |last| last + 1));
                (first..count).map(move |atom| [&shorter[..], &[atom]].concat())
            };
            let candidates: Vec<Vec<usize>> = open.iter().flat_map(longer).collect();
            open.clear();
            for candidate in candidates {
                if self.refuted.iter().any(|met| candidate.iter().all(|&atom| met[atom])) {
                    open.push(candidate);
                } else if self.checks < MAX_CHECKS
                    && !found.iter().any(|other| other.iter().all(|atom| candidate.contains(atom)))
                {
                    match self.try_out(&candidate) {
                        Some(false) => open.push(candidate),
                        Some(true) if !self.is_covered(&candidate, &found) => found.push(candidate),
                        _ => {}
                    }
                }
            }
            if size == 2 && !found.is_empty() {
                break;
            }
        }
        for index in (0..found.len()).rev() {
            let candidate = found.remove(index);
            if !self.is_covered(&candidate, &found) {
                found.insert(index, candidate);
            }
        }
        found.truncate(MAX_DISJUNCTS);
        (!found.is_empty()).then_some(found)
    }

    /// Whether the rule is proved under a conjunction. `None` if that leaves no input, or is not settled.
    fn try_out(&mut self, conjunction: &[usize]) -> Option<bool> {
        let mut is_possible = false;
        for (instance, exprs) in self.instances.iter().zip(&self.exprs) {
            self.checks += 1;
            let mut claim = instance.claim.clone();
            claim
                .assumptions
                .extend(conjunction.iter().map(|&atom| Assumption::new(format!("atom {atom}"), exprs[atom].clone())));
            let Some(report) = claim.check(self.options) else { continue };
            if let Some(found) = report.counterexample {
                self.refuted.push(exprs.iter().map(|atom| is_met(atom, &found.state)).collect());
                return Some(false);
            }
            is_possible = (report.verdict == Verdict::Proved).then_some(true)?;
        }
        is_possible.then_some(true)
    }

    /// Whether every input that meets a conjunction, and the rule's own conditions, meets one of the others.
    fn is_covered(&self, conjunction: &[usize], others: &[Vec<usize>]) -> bool {
        let covers = |(instance, exprs): (&Instance, &Vec<Expr>)| {
            let all = |atoms: &[usize]| atoms.iter().map(|&atom| exprs[atom].clone()).fold(Expr::Number(1), Expr::and);
            let alone = others.iter().map(|other| all(other).negated()).fold(all(conjunction), Expr::and);
            let claim = Claim::that(instance.claim.target, alone.and(instance.claim.unmet().negated()).negated());
            claim.check(self.options).is_some_and(|it| it.verdict == Verdict::Proved)
        };
        !others.is_empty() && self.instances.iter().zip(&self.exprs).all(covers)
    }
}

/// In every lane.
fn is_met(atom: &Expr, state: &State) -> bool {
    let lanes = if atom.registers().any(|reg| reg.is_vector()) { state.wave.lanes() } else { 1 };
    let builder = Builder::new(Folding::On);
    let value =
        |lane: usize| atom.value(&builder, &|reg| builder.word(state.get(reg, if reg.is_vector() { lane } else { 0 })));
    (0..lanes).all(|lane| value(lane).constant() != Some(0))
}
