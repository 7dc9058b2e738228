//! Running both sides on one given input.

use waveproof_sim::engine::{Status, set_bits};
use waveproof_sim::layout::PAGE_BYTES;
use waveproof_sim::memory::{Bytes, WaveMemory};
use waveproof_sim::reg::Reg;
use waveproof_sim::state::State;
use waveproof_sim::target::Wave;
use waveproof_sim::uop::{BlockId, Ending, Space};

use super::comparator::Comparator;
use super::compiled::Compiled;
use super::harness::Harness;
use super::limits::Limits;
use super::stats::{Finding, finding};
use super::trial::{Fault, Skip, Trial};
use crate::memory_model::Lapse;
use crate::report::{Observable, Seen};
use crate::{Counterexample, Difference, Pair};

const MAX_DIFFERENCES: usize = 256;

pub struct Replay<'a>(Compiled<'a>);

impl<'a> Replay<'a> {
    pub fn new(pair: &'a Pair<'a>) -> Replay<'a> {
        Replay(Compiled::new(pair, None))
    }

    /// Runs an input as an ordinary trial or, if it takes longer, as a long one.
    pub(super) fn run(&self, input: &State, records_reads: bool) -> (Harness<'_>, Trial) {
        let attempt = |limits| {
            let mut harness = Harness::new(&self.0, limits);
            if records_reads {
                harness.record_reads(0);
            }
            let trial = harness.trial(input);
            (harness, trial)
        };
        match attempt(Limits::ordinary(self.0.pair)) {
            (_, Trial::Skipped(Skip::BeforeDidNotEnd | Skip::TooManyStores)) => attempt(Limits::widest(self.0.pair)),
            ordinary => ordinary,
        }
    }

    /// For an input from the solver, which is short unless the solver is mistaken.
    fn run_briefly(&self, input: &State) -> (Harness<'_>, Trial) {
        let mut harness = Harness::new(&self.0, Limits::ordinary(self.0.pair));
        let trial = harness.trial(input);
        (harness, trial)
    }

    /// Whether the contract allows an input, and both sides run to their ends on it.
    pub(crate) fn is_valid(&self, input: &State) -> bool {
        matches!(self.run_briefly(input).1, Trial::Equal | Trial::Different | Trial::Fault(_) | Trial::Doubtful(_))
    }

    /// Whether the contract allows an input, and a side gets to one of these blocks on it.
    pub(crate) fn reaches(&self, input: &State, side: usize, blocks: &[BlockId]) -> bool {
        let (harness, trial) = self.run_briefly(input);
        !matches!(trial, Trial::Skipped(_)) && blocks.iter().any(|&block| harness.sides[side].reached()[block] != 0)
    }

    /// What an input shows, if anything. A prover's model leaves memory zero, which would hide a store of zero, so
    /// the bytes that only one side stores to are also tried with other contents.
    pub fn finding(&self, input: &State) -> Option<Finding> {
        let (mut harness, trial) = self.run_briefly(input);
        let plain = match trial {
            Trial::Different | Trial::Doubtful(_) | Trial::Suspect(_) => {
                return finding(&harness, input.clone(), trial);
            }
            Trial::Fault(_) => Some(Finding::Fault(input.clone())),
            Trial::Equal => None,
            _ => return None,
        };
        let mut seeded = input.clone();
        let Some(memories) = harness.memories_of(0) else { return plain };
        for (own, other) in [(0, 1), (1, 0)].map(|(own, other)| (memories[own].written(), memories[other].written())) {
            let stores = own.words().filter(|(at, ..)| at.space != Space::UndefBits);
            stores.for_each(|(at, value, mask)| seeded.memory.set_word(at, !value, mask & !other.word(at).1));
        }
        (harness.trial(&seeded) == Trial::Different).then_some(Finding::Different(seeded)).or(plain)
    }

    /// Where AFTER orders memory too little on an input, if it surely does.
    pub(crate) fn lapse(&self, input: &State) -> Option<Lapse> {
        if let Trial::Fault(Fault::Order(lapse)) = self.run(input, false).1 { Some(lapse) } else { None }
    }

    /// `None` unless the input is valid and the sides differ on it.
    pub fn counterexample(&self, input: &State) -> Option<Counterexample> {
        let (mut harness, trial) = self.run(input, true);
        if trial.force() == 0 {
            return None;
        }
        let pair = self.0.pair;
        let mut state = input.clone();
        // The dispatch makes a kernel's exec, of which `exec_hi` is no part in wave32.
        let is_needed = |reg: Reg| match reg {
            Reg::ExecHi if input.wave == Wave::W32 => self.0.inputs.contains(&reg),
            Reg::ExecLo | Reg::ExecHi => pair.contract.descriptor.is_none() && self.0.inputs.contains(&reg),
            _ => self.0.inputs.contains(&reg) && input.values(reg) != State::new(input.wave).values(reg),
        };
        input.regs().filter(|&reg| !is_needed(reg)).for_each(|reg| state.remove(reg));
        if pair.contract.descriptor.is_none() {
            state.set_exec(input.exec());
        }
        // `run` must start with the same MODE, even if that is not the one it would choose.
        match pair.mode(0) {
            Some(mode) if pair.subjects.iter().any(|subject| subject.mode() != mode) && pair.mode(1) == Some(mode) => {
                state.set(Reg::Mode, mode)
            }
            Some(_) => state.remove(Reg::Mode),
            None => state.set(Reg::Mode, input.get(Reg::Mode, 0)),
        }
        let differences = match trial {
            Trial::Fault(fault) => vec![fault.describe(pair)],
            _ => harness.differences(input).take(MAX_DIFFERENCES).collect(),
        };
        state.memory = harness.take_reads(0);
        forget_constants(pair, &mut state);
        state.unmapped.clear();
        if let Trial::Fault(Fault::Page { address, .. }) = trial {
            state.unmapped.insert(address & !(PAGE_BYTES - 1));
        }
        Some(Counterexample { state, differences })
    }
}

/// A byte that a state gives would hide either side's own constant there.
pub(crate) fn forget_constants(pair: &Pair, state: &mut State) {
    for subject in pair.subjects {
        let image = WaveMemory::new(Bytes::default(), subject.image());
        let hidden: Vec<_> = state.memory.words().filter(|&(at, ..)| image.image_word(at).is_some()).collect();
        hidden.into_iter().for_each(|(at, ..)| state.memory.remove_word(at));
    }
}

impl Harness<'_> {
    /// Runs an input as wave 0.
    pub(super) fn trial(&mut self, input: &State) -> Trial {
        let contract = self.compiled.pair.contract;
        let obeys =
            |&reg: &Reg| input.values(reg).into_iter().all(|value| contract.known_bits(reg).impose(value) == value);
        if !self.compiled.inputs.iter().filter(|&&reg| reg != Reg::Mode).all(obeys) {
            return Trial::Skipped(Skip::Assumption);
        }
        if let Some(why) = self.stray_pointer(input) {
            return Trial::Skipped(why);
        }
        input.load_into(&self.intake, 0);
        self.memories
            .iter_mut()
            .filter_map(|memories| memories.first_mut())
            .for_each(|memory| memory.give(&input.memory));
        self.run(1).others.first().map_or(Trial::Equal, |&(_, trial)| trial)
    }

    /// What differs in wave 0, after a run.
    pub(super) fn differences(&self, input: &State) -> impl Iterator<Item = Difference> {
        let pair = self.compiled.pair;
        let statuses = self.sides.each_ref().map(|machine| machine.status(0));
        let ending = |side: usize| match statuses[side] {
            Status::Ended(Ending::Returned) => "a return".into(),
            Status::Ended(Ending::Terminated) => "s_endpgm".into(),
            Status::Halted(halt) => Seen::Undefined(pair.describe(side, &pair.programs[side].halts[halt]).into()),
            _ => "the last instruction".into(),
        };
        if statuses[0] != statuses[1] {
            return vec![Difference::new(Observable::End, [0, 1].map(ending))].into_iter();
        }
        let value = |side: usize, reg, lane| {
            self.sides[side].reg(reg).map_or(input.get(reg, lane), |column| column.get(0, lane))
        };
        let ever_active =
            input.exec() | u64::from(value(0, Reg::ExecHi, 0)) << 32 | u64::from(value(0, Reg::ExecLo, 0));
        let observed = pair
            .observed
            .iter()
            .enumerate()
            .filter(|(_, it)| !it.doubtful && statuses[0] != Status::Ended(Ending::Terminated));
        let mut registers: Vec<Difference> = Vec::new();
        for (index, observed) in observed {
            let word =
                |n| self.comparator.reg(Comparator::lanes(index, n)).map_or(0, |column| u64::from(column.get(0, 0)));
            let reg = observed.reg;
            registers.extend(set_bits(word(1) << 32 | word(0)).take(input.lanes_of(reg)).map(|lane| {
                let seen = |word| if reg == Reg::Scc { Seen::Bit(word != 0) } else { Seen::Word(word) };
                let values = [0, 1].map(|side| seen(value(side, reg, lane)));
                let inactive = reg.is_vector() && ever_active >> lane & 1 == 0;
                Difference {
                    lane: reg.is_vector().then_some(lane),
                    inactive,
                    ..Difference::new(Observable::Register(reg), values)
                }
            }));
        }
        registers.sort_by_key(|difference| difference.inactive);
        registers.extend(self.effect_differences(0).take(MAX_DIFFERENCES));
        registers.into_iter()
    }
}
