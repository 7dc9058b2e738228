//! What is to be proved of two programs.

use std::cell::Cell;

use rustc_hash::FxHashSet;
use waveproof_reg::{Reg, Wave};
use waveproof_uop::{Bit, Builder, Id, Int, Space};

use crate::budget::{Budget, GaveUp};
use crate::execute::{Accesses, Executor, Made, Run, Side};
use crate::memory_rules::MemoryRules;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    OneLane,
    /// Also a lane for each test of a whole mask, in which the test comes true if it does at all.
    Witnesses,
    /// Exact, but for atomics and constant data.
    EveryLane,
}

impl Detail {
    pub const ALL: [Detail; 3] = [Detail::OneLane, Detail::Witnesses, Detail::EveryLane];
}

/// That the two sides store the same and that no failure happens, on any input that meets the hypotheses.
pub struct Claim<'a, 'b> {
    pub(crate) builder: &'b Builder,
    pub(crate) sides: &'a [Side<'a>; 2],
    pub(crate) accesses: Accesses,
    pub(crate) hypotheses: Vec<Id>,
    pub(crate) failures: Vec<(Id, String)>,
    /// The most that a question has needed.
    pub(crate) detail: Cell<Detail>,
    pub runs: [Run<'b>; 2],
    pub(crate) memory: MemoryRules<'a>,
}

impl<'a, 'b> Claim<'a, 'b> {
    /// Runs both sides, with each loop that depends on the input going round at most `iterations` times.
    pub fn new(
        builder: &'b Builder,
        sides: &'a [Side<'a>; 2],
        memory: MemoryRules<'a>,
        iterations: u32,
        budget: &Budget,
    ) -> Result<Self, GaveUp> {
        let has_same_constants = memory.layout.has_same_constants();
        let (accesses, products) = Default::default();
        let mut executor = Executor { builder, accesses, products, budget, iterations, has_same_constants };
        let runs = [executor.run(sides, 0)?, executor.run(sides, 1)?];
        let accesses = executor.accesses;
        let label = || "the operands of two matrix instructions differ".to_owned();
        let failures = executor.products.mismatches.into_iter().map(|mismatch| (mismatch, label())).collect();
        let (hypotheses, detail) = (Vec::new(), Cell::new(Detail::OneLane));
        let mut claim = Claim { builder, sides, accesses, hypotheses, failures, detail, runs, memory };
        // A product needs all lanes if there is any, and a solver is slow to see from a launch's sizes that there is.
        if claim.memory.has_active_lane && !claim.failures.is_empty() {
            (0..2).for_each(|side| claim.assume(claim.exec_at_entry(side).ne(0)));
        }
        Ok(claim)
    }

    pub(crate) fn exec_at_entry(&self, side: usize) -> Int<'b> {
        let [low, high] =
            [Reg::ExecLo, Reg::ExecHi].map(|reg| self.sides[side].read(self.builder, &self.runs[side].entered, reg));
        low.join(high).resize(self.wave().mask_words())
    }

    pub fn end(&self, side: usize, reg: Reg) -> Int<'b> {
        self.sides[side].read(self.builder, &self.runs[side].registers, reg)
    }

    pub fn event_count(&self, side: usize) -> Int<'b> {
        self.sides[side].event_count(self.builder, &self.runs[side])
    }

    /// It holds in every lane.
    pub fn assume(&mut self, hypothesis: Bit<'b>) {
        self.hypotheses.extend((hypothesis.constant() != Some(true)).then(|| hypothesis.id()));
    }

    /// The claim is false if this holds in any lane.
    pub fn fails_if(&mut self, failure: Bit<'b>, label: impl FnOnce() -> String) {
        self.failures.extend((failure.constant() != Some(false)).then(|| (failure.id(), label())));
    }

    /// From now on the claim is only of the inputs on which no loop runs for longer than it was unrolled.
    pub fn assume_loops_end(&mut self) {
        let unfinished: Vec<_> = self.runs.iter_mut().flat_map(|run| run.unfinished.drain(..)).collect();
        unfinished.into_iter().for_each(|(_, reached)| self.assume(!reached));
    }

    /// A side's global accesses that the other does not plainly make too, between the same barriers.
    pub(crate) fn unmatched(&self, side: usize) -> impl Iterator<Item = &Made> {
        let key = |made: &Made| (made.access.op, [0, 1, 2].map(|n| made.access.args[n]), made.phase);
        let others: FxHashSet<_> = self.runs[1 - side].made_in(Space::Global).map(key).collect();
        self.runs[side].made_in(Space::Global).filter(move |made| !others.contains(&key(made)))
    }

    pub(crate) fn wave(&self) -> Wave {
        self.sides[0].program.wave
    }
}
