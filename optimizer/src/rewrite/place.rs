//! Where a replacement can stand.
//!
//! The matched instructions go, and the replacement takes the place of one of them. That is right if every read, by the
//! instructions in between, by the replacement and by the code that follows, sees the same writer as it did. So both
//! versions are walked with only writers for values. This one comparison covers temporaries with other uses, inputs
//! that are overwritten, clobbered flags and fresh registers.

use std::collections::BTreeMap;

use waveproof_sim::asm::Encoding;
use waveproof_sim::asm::opcode::Trait;
use waveproof_sim::hazard;
use waveproof_sim::reg::Reg;
use waveproof_sim::uop::RegSet;

use super::encode::{Encoded, Spare, encode};
use super::matcher::Match;
use super::{Obstacle, Window};
use crate::Size;
use crate::analysis::{Effect, Purity, Regs, named_registers};
use crate::budget::Budget;
use crate::rules::{Template, Variant};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Writer {
    /// Something before the first matched line.
    Earlier,
    Bystander(usize),
    /// The rule, as this one of its results.
    Result(Reg),
    /// The pattern, as a temporary.
    Pattern,
    /// The replacement, as a temporary.
    Replacement,
}

/// A rewrite that is ready to be checked.
pub(super) struct Plan<'v> {
    pub variant: &'v Variant,
    pub found: Match,
    pub removed: Vec<usize>,
    /// The removed line whose place the new ones take.
    pub at: usize,
    pub added: Vec<(Encoded, Effect)>,
    /// The registers that the new lines take from outside, each with an old line that read the same value.
    pub inputs: Vec<(Reg, usize)>,
    pub observed: RegSet,
    pub saving: Size,
}

#[derive(Clone, Copy)]
pub(super) struct Planner<'w> {
    pub window: Window<'w>,
    /// After the root, in the lanes that are then active.
    pub live: Regs,
    pub budget: &'w Budget,
}

impl Planner<'_> {
    pub fn plan<'v>(&self, variant: &'v Variant, found: Match) -> Result<Plan<'v>, Obstacle<'v>> {
        let removed = found.all_lines();
        self.check_gathering(variant, &found, &removed)?;
        // Under another exec, a write reaches lanes of which nothing is known to be dead.
        let old = removed.iter().map(|&at| &self.window.lines[at].effect);
        let changes_exec = old.chain(variant.replacement.iter().map(|line| &line.effect)).any(Effect::changes_exec);
        let live = if changes_exec { self.live | Regs::VECTOR } else { self.live };
        Planner { live, ..*self }.replace(variant, found, removed)
    }

    fn replace<'v>(
        &self,
        variant: &'v Variant,
        mut found: Match,
        removed: Vec<usize>,
    ) -> Result<Plan<'v>, Obstacle<'v>> {
        let lines = self.window.lines;
        let used: Regs = self.bystanders(&removed).map(|at| lines[at].effect.reads | lines[at].effect.writes).collect();
        let free = self.budget.allowed - self.live - used;
        let freed: Regs = removed.iter().map(|&at| lines[at].effect.writes).collect();
        let spare = Spare([free & freed, free & self.budget.written, free]);

        let encoded = encode(variant, &variant.replacement, &mut found, &spare)?;
        if encoded.iter().flat_map(|line| named_registers(&line.instruction)).any(|reg| !self.budget.allowed.has(reg)) {
            return Err(Obstacle::NoFreeRegister);
        }
        if let Some(hazard) = encoded.iter().find_map(|line| hazard::forbids(&line.instruction, variant.target)) {
            return Err(Obstacle::Hazard(hazard));
        }
        let added = encoded.into_iter().map(|line| (Effect::of(&line.instruction, variant.target), line));
        let added = added.map(|(effect, line)| (line, effect)).collect();
        let (inputs, observed, saving) = Default::default();
        let mut plan = Plan { variant, found, at: self.window.root(), removed, added, inputs, observed, saving };
        plan.inputs = plan.find_inputs()?;
        (plan.at, plan.observed) = self.place(&plan)?;
        plan.saving = self.saving(&plan);

        let is_unchanged = plan.removed.len() == plan.added.len()
            && plan.removed.iter().zip(&plan.added).all(|(&at, (new, _))| {
                lines[at].instruction().display(variant.target).to_string()
                    == new.instruction.display(variant.target).to_string()
            });
        let loads_constant = plan.added.iter().any(|(line, _)| line.template.is_none());
        let grows = plan.saving < Size::default() || plan.saving == Size::default() && loads_constant;
        if is_unchanged || grows && variant.rule.must_not_grow { Err(Obstacle::NotSmaller) } else { Ok(plan) }
    }

    fn bystanders(&self, removed: &[usize]) -> impl Iterator<Item = usize> {
        (removed[0]..self.window.root()).filter(|at| removed.binary_search(at).is_err())
    }

    /// The removed lines must mean the same when they stand together, since that is how they are checked.
    fn check_gathering(&self, variant: &Variant, found: &Match, removed: &[usize]) -> Result<(), Obstacle<'static>> {
        let lines = self.window.lines;
        let is_fence =
            |effect: &Effect| effect.purity == Purity::Opaque || effect.changes_exec() || effect.writes.has(Reg::Mode);
        if let Some(fence) = self.bystanders(removed).find(|&at| is_fence(&lines[at].effect)) {
            return Err(Obstacle::Fence(lines[fence].instruction().mnemonic));
        }
        let mut writers: BTreeMap<Reg, Option<usize>> = BTreeMap::new();
        for &at in removed {
            for reg in lines[at].effect.reads.iter() {
                let producer = self.window.producer(reg, at);
                if *writers.entry(reg).or_insert(producer) != producer {
                    return Err(Obstacle::Clobbered(reg));
                }
            }
            writers.extend(lines[at].effect.writes.iter().map(|reg| (reg, Some(at))));
        }
        let is_internal =
            |&(reg, _, at): &(Reg, _, usize)| self.window.producer(reg, at).is_some_and(|at| removed.contains(&at));
        let effects = || removed.iter().map(|&at| &lines[at].effect);
        // A variable may turn out to be exec, and then the live lanes are not those that the rule had in mind.
        let moves_exec = variant.is_lanewise
            && effects().any(Effect::changes_exec)
            && effects().any(|it| it.writes.meets(Regs::VECTOR));
        if moves_exec || found.relied.iter().any(is_internal) { Err(Obstacle::Entangled) } else { Ok(()) }
    }

    /// The last place that works, and the results that are then read.
    fn place(&self, plan: &Plan) -> Result<(usize, RegSet), Obstacle<'static>> {
        let before = self.reads_seen(plan, None)?;
        let attempt = |at: usize| {
            let after = self.reads_seen(plan, Some(at))?;
            match before.iter().zip(&after).find(|(old, new)| old != new) {
                Some((&(reg, _), _)) => Err(Obstacle::StillUsed(reg)),
                None => Ok(at),
            }
        };
        let is_wait = |at: &usize| {
            let instruction = self.window.lines[*at].instruction();
            instruction.encoding == Encoding::Sopp && !instruction.is(Trait::Delay)
        };
        // Above a wait, an input may not have arrived.
        let is_loadable = |reg: Reg| !matches!(reg, Reg::ExecLo | Reg::ExecHi | Reg::Scc | Reg::Mode);
        let last_read = plan.inputs.iter().filter(|&&(reg, _)| is_loadable(reg)).map(|&(_, at)| at).max().unwrap_or(0);
        let highest = self.bystanders(&plan.removed).filter(|at| *at < last_read && is_wait(at)).last().unwrap_or(0);
        let mut higher = plan.removed.iter().rev().skip(1).take_while(|&&at| at >= highest);
        let at =
            attempt(self.window.root()).or_else(|obstacle| higher.find_map(|&at| attempt(at).ok()).ok_or(obstacle))?;
        Ok((
            at,
            before.into_iter().filter(|(_, writer)| matches!(writer, Writer::Result(_))).map(|(reg, _)| reg).collect(),
        ))
    }

    /// The writer that each read of a register of the rewrite sees, with the replacement at a place or else as it was.
    fn reads_seen(&self, plan: &Plan, replacement: Option<usize>) -> Result<Vec<(Reg, Writer)>, Obstacle<'static>> {
        let lines = self.window.lines;
        let effects =
            plan.removed.iter().map(|&at| &lines[at].effect).chain(plan.added.iter().map(|(_, effect)| effect));
        let written: Regs = effects.map(|effect| effect.writes).collect();
        let (mut writers, mut seen) = (Writers::default(), Vec::new());
        for (at, line) in lines.iter().enumerate().skip(plan.removed[0]) {
            if plan.removed.binary_search(&at).is_err() {
                seen.extend((line.effect.reads & written).iter().map(|reg| (reg, writers.get(reg))));
                writers.set_all(line.effect.writes, Writer::Bystander(at));
            } else if replacement.is_none() {
                writers.set_all(line.effect.writes, Writer::Pattern);
                let template = plan.found.lines.iter().position(|&own| own == at);
                template.into_iter().for_each(|index| writers.deliver(plan, plan.variant.pattern[index].delivers));
            } else if replacement == Some(at) {
                self.run_replacement(plan, &mut writers)?;
            }
        }
        seen.extend((self.live & written).iter().map(|reg| (reg, writers.get(reg))));
        Ok(seen)
    }

    fn run_replacement(&self, plan: &Plan, writers: &mut Writers) -> Result<(), Obstacle<'static>> {
        for &(reg, at) in &plan.inputs {
            let wanted = match self.window.producer(reg, at).filter(|&producer| producer >= plan.removed[0]) {
                None => Writer::Earlier,
                Some(producer) if plan.removed.contains(&producer) => return Err(Obstacle::StillUsed(reg)),
                Some(producer) => Writer::Bystander(producer),
            };
            if writers.get(reg) != wanted {
                return Err(Obstacle::Clobbered(reg));
            }
        }
        writers.deliver(plan, plan.kept_results());
        for (line, effect) in &plan.added {
            writers.set_all(effect.writes, Writer::Replacement);
            line.template.into_iter().for_each(|index| writers.deliver(plan, plan.variant.replacement[index].delivers));
        }
        Ok(())
    }

    /// It counts the loads of constants that nothing will read any more.
    fn saving(&self, plan: &Plan) -> Size {
        let lines = self.window.lines;
        let is_read_later = |reg: Reg, from: usize| {
            let later = || lines.iter().enumerate().skip(from + 1);
            let end = later().find(|(_, line)| line.effect.writes.has(reg)).map(|(at, _)| at);
            let mut readers =
                later().filter(|(at, line)| line.effect.reads.has(reg) && end.is_none_or(|end| *at <= end));
            readers.any(|(at, _)| !plan.removed.contains(&at))
                || end.is_none() && self.live.has(reg)
                || plan.inputs.iter().any(|&(input, _)| input == reg)
        };
        let mut loads: Vec<usize> =
            plan.found.holders.iter().filter_map(|&(range, _, at)| self.window.producer(range.first, at)).collect();
        loads.retain(|&at| lines[at].is_movable() && !lines[at].effect.writes.iter().any(|reg| is_read_later(reg, at)));
        loads.sort_unstable();
        loads.dedup();
        let gone: Size = plan.removed.iter().chain(&loads).map(|&at| Size::of(lines[at].instruction())).sum();
        gone - plan.added.iter().map(|(line, _)| Size::of(&line.instruction)).sum()
    }
}

impl Plan<'_> {
    /// The results that the replacement leaves as they were.
    fn kept_results(&self) -> Regs {
        self.variant.results - self.variant.replacement.iter().flat_map(Template::writes).collect()
    }

    /// It fails if, with these registers, one new line overwrites what a later one needs.
    fn find_inputs(&self) -> Result<Vec<(Reg, usize)>, Obstacle<'static>> {
        let input = |own: Reg| self.found.concrete(self.variant, own).zip(self.found.entry(own));
        let mut inputs: Vec<(Reg, usize)> = self.kept_results().iter().filter_map(input).collect();
        for (index, (line, _)) in self.added.iter().enumerate() {
            let last_writer = |reg: Reg| self.added[..index].iter().rfind(|(_, effect)| effect.writes.has(reg));
            let sources = line.template.iter().flat_map(|&template| &self.variant.replacement[template].sources);
            let named = sources.filter_map(|&(own, writer)| {
                Some((self.found.concrete(self.variant, own)?, writer, self.found.entry(own)))
            });
            let held = line.held.iter().flat_map(|&(range, at)| range.regs().map(move |reg| (reg, None, Some(at))));
            for (reg, writer, at) in named.chain(held) {
                match (last_writer(reg).map(|(line, _)| line.template), writer) {
                    (None, None) => inputs.extend(at.map(|at| (reg, at))),
                    (Some(Some(actual)), Some(writer)) if actual == writer => {}
                    _ => return Err(Obstacle::Clobbered(reg)),
                }
            }
        }
        Ok(inputs)
    }
}

#[derive(Default)]
struct Writers(BTreeMap<Reg, Writer>);

impl Writers {
    fn get(&self, reg: Reg) -> Writer {
        self.0.get(&reg).copied().unwrap_or(Writer::Earlier)
    }

    fn set_all(&mut self, regs: Regs, writer: Writer) {
        self.0.extend(regs.iter().map(|reg| (reg, writer)));
    }

    fn deliver(&mut self, plan: &Plan, results: Regs) {
        let concrete = |own| Some((plan.found.concrete(plan.variant, own)?, Writer::Result(own)));
        self.0.extend(results.iter().filter_map(concrete));
    }
}
