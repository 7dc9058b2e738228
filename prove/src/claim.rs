//! What is to be proved of two programs, and the order in which ways of proving it are tried.

use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use waveproof_sim::asm::Segment;
use waveproof_sim::memory::Location;
use waveproof_sim::reg::Reg;
use waveproof_sim::state::State;
use waveproof_sim::target::Wave;
use waveproof_sim::uop::{Bit, Builder, Folding, Id, Int, Program, Space};

use crate::Settings;
use crate::budget::{Budget, GaveUp};
use crate::execute::{Accesses, Executor, Made, Run};
use crate::lower::{Detail, Lowering, Question};
use crate::memory_rules::MemoryRules;
use crate::smt;
use crate::solve::{Answer, solve};
use crate::terms::{Application, Model, Symbol, Terms};

pub struct Side<'a> {
    pub program: &'a Program,
    /// Each register at the start, in terms of the inputs, which are the builder's own registers.
    pub start: &'a dyn Fn(Reg) -> Id,
    /// Its constant data.
    pub image: Arc<[Segment]>,
    /// Where the runtime keeps what it hands a kernel, which only the set-up writes.
    pub runtime: Range<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Proved,
    /// The caller confirmed an input.
    Refuted,
}

/// That the two sides store the same and that no failure happens, on any input that meets the hypotheses.
pub struct Claim<'a, 'b> {
    pub(crate) builder: &'b Builder,
    pub(crate) sides: &'a [Side<'a>; 2],
    pub(crate) accesses: Accesses,
    pub(crate) hypotheses: Vec<Id>,
    failures: Vec<(Id, String)>,
    /// The most that a question has needed.
    detail: Cell<Detail>,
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
        let mut executor = Executor { builder, accesses: Accesses::default(), budget, iterations };
        let runs = [executor.run(sides, 0)?, executor.run(sides, 1)?];
        let accesses = executor.accesses;
        let (hypotheses, failures, detail) = (Vec::new(), Vec::new(), Cell::new(Detail::OneLane));
        Ok(Claim { builder, sides, accesses, hypotheses, failures, detail, runs, memory })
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

    /// `confirm` says whether the claim really fails on an input.
    pub fn decide(
        &self,
        settings: &Settings,
        budget: &Budget,
        confirm: &mut dyn FnMut(State) -> bool,
    ) -> Result<Outcome, GaveUp> {
        let question = self.question();
        if question.failures.is_empty() && self.accesses_alike() {
            return Ok(Outcome::Proved);
        }
        self.ask(&question, &Detail::ALL, settings, budget, confirm)
    }

    /// From now on the claim is only of the inputs on which no loop runs for longer than it was unrolled.
    pub fn assume_loops_end(&mut self) {
        let unfinished: Vec<_> = self.runs.iter_mut().flat_map(|run| run.unfinished.drain(..)).collect();
        unfinished.into_iter().for_each(|(_, reached)| self.assume(!reached));
    }

    /// Looks for an input that meets the hypotheses and this condition. [`Outcome::Proved`] says that there is none.
    pub fn find(
        &self,
        condition: Bit<'b>,
        settings: &Settings,
        budget: &Budget,
        confirm: &mut dyn FnMut(State) -> bool,
    ) -> Result<Outcome, GaveUp> {
        let question = Question { failures: vec![(condition.id(), String::new())], compares_memory: false };
        self.ask(&question, &Detail::ALL, settings, budget, confirm)
    }

    /// Whether the second side plainly makes the first's stores, and none but its loads.
    fn accesses_alike(&self) -> bool {
        let [before, after] = &self.runs;
        before.histories == after.histories
            && !self.memory.model.makes_promises(1)
            && self.unmatched(1).next().is_none()
    }

    /// A side's global accesses that the other does not plainly make too, between the same barriers.
    pub(crate) fn unmatched(&self, side: usize) -> impl Iterator<Item = &Made> {
        let key = |made: &Made| (made.access.op, [0, 1, 2].map(|n| made.access.args[n]), made.phase);
        let others: FxHashSet<_> = self.runs[1 - side].made_in(Space::Global).map(key).collect();
        self.runs[side].made_in(Space::Global).filter(move |made| !others.contains(&key(made)))
    }

    /// Whether it is proved that no input runs a loop for longer than it was unrolled.
    pub fn loops_end(&self, settings: &Settings, budget: &Budget) -> bool {
        let question = Question { failures: self.unfinished().collect(), compares_memory: false };
        let details = [Detail::OneLane, Detail::Witnesses];
        question.failures.is_empty() || self.ask(&question, &details, settings, budget, &mut |_| false).is_ok()
    }

    /// The claim's negation as SMT-LIB, with as many lanes as have been needed so far, and no algebra applied.
    pub fn smt_lib(&self, budget: &Budget) -> Result<String, GaveUp> {
        let builder = Builder::new(Folding::On);
        let mut lowering = Lowering::new(self, Terms::new(&builder, false), self.detail.get(), budget);
        let formula = lowering.formula(&self.question(), None)?;
        Ok(smt::script(&lowering.terms, &formula))
    }

    fn unfinished(&self) -> impl Iterator<Item = (Id, String)> {
        let unfinished = self.runs.iter().flat_map(|run| &run.unfinished);
        unfinished.map(|(_, reached)| (reached.id(), "a loop goes on".to_owned()))
    }

    fn question(&self) -> Question {
        Question { failures: self.unfinished().chain(self.failures.iter().cloned()).collect(), compares_memory: true }
    }

    pub(crate) fn wave(&self) -> Wave {
        self.sides[0].program.wave
    }

    /// Adds lanes for as long as the models do not replay and more lanes could help.
    fn ask(
        &self,
        question: &Question,
        details: &[Detail],
        settings: &Settings,
        budget: &Budget,
        confirm: &mut dyn FnMut(State) -> bool,
    ) -> Result<Outcome, GaveUp> {
        let (mut obstacle, mut wanted) = (GaveUp::OutOfBudget, Detail::OneLane);
        for &detail in details {
            if detail < wanted {
                continue;
            }
            self.detail.set(self.detail.get().max(detail));
            let mut better = None;
            let mut case = |active: Option<bool>| {
                let builder = Builder::new(Folding::On);
                let mut lowering = Lowering::new(self, Terms::new(&builder, true), detail, budget);
                let formula = lowering.formula(question, active);
                better = better.into_iter().chain(lowering.better).min();
                let (formula, Lowering { mut terms, labels, .. }) = (formula?, lowering);
                let mut confirm = |model: &Model| guesses(model, self.wave()).into_iter().any(&mut *confirm);
                match solve(&mut terms, formula, settings, budget, &mut confirm)? {
                    Answer::Impossible => Ok((Outcome::Proved, terms.used_assumption)),
                    Answer::Confirmed => Ok((Outcome::Refuted, false)),
                    Answer::Unconfirmed(label) => Err(GaveUp::Unconfirmed(labels[label].clone())),
                }
            };
            // Most code does nothing in an inactive lane, and is plain arithmetic in an active one.
            let outcome = match case((detail != Detail::EveryLane).then_some(false)) {
                Ok((Outcome::Proved, true)) => case(Some(true)),
                settled => settled,
            };
            match (outcome, better) {
                (Ok((outcome, _)), _) => return Ok(outcome),
                (Err(why @ (GaveUp::Unconfirmed(_) | GaveUp::Unsupported(_))), Some(next)) => {
                    (obstacle, wanted) = (why, next)
                }
                (Err(GaveUp::OutOfBudget), _)
                    if detail != Detail::OneLane && matches!(obstacle, GaveUp::Unconfirmed(_)) =>
                {
                    break;
                }
                (Err(why), _) => return Err(why),
            }
        }
        Err(obstacle)
    }
}

/// A model speaks of few lanes. The others get the failing lane's values, and may have to be switched off.
fn guesses(model: &Model, wave: Wave) -> Vec<State> {
    let lane_of = |(application, value): &(Application<u32>, u32)| match application.symbol {
        Symbol::Lane(_) => Some(value % wave.lanes() as u32),
        Symbol::Register(_) => application.args.first().copied(),
        _ => None,
    };
    let failing = model.iter().find(|(it, _)| it.symbol == Symbol::Lane(0)).and_then(lane_of);
    let in_play = model.iter().filter_map(lane_of).fold(0, |mask, lane| mask | 1u64.wrapping_shl(lane));
    let state = state(model, wave, failing);
    let mut masks = [!0, in_play, failing.map_or(0, |lane| 1 << lane)].map(|kept| state.exec() & kept).to_vec();
    masks.dedup();
    let with_exec = |mask| {
        let mut state = state.clone();
        state.set_exec(mask);
        state
    };
    masks.into_iter().map(with_exec).collect()
}

fn state(model: &Model, wave: Wave, failing: Option<u32>) -> State {
    let mut state = State::new(wave);
    for (application, value) in model {
        if let Symbol::Register(reg) = application.symbol
            && (!state.has(reg) || application.args.first().copied() == failing)
        {
            state.set(reg, *value);
        }
    }
    for (application, value) in model {
        match (application.symbol, &application.args[..]) {
            (Symbol::Register(reg), &[lane]) => state.set_lane(reg, lane as usize, *value),
            (Symbol::Memory { space, stores }, &[low, high]) => {
                let at = match space {
                    Space::Global => Location::global(u64::from(high) << 32 | u64::from(low)),
                    _ => Location { space, bank: high, address: low.into() },
                };
                if stores == 0 || state.memory.word(at.word()).1 >> at.shift() & 1 == 0 {
                    state.memory.write(at, &[*value as u8]);
                }
            }
            _ => {}
        }
    }
    state
}
