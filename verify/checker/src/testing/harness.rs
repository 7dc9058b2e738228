//! Running both sides on sixteen inputs, and saying how each trial came out.
//!
//! BEFORE runs first, and alone decides which inputs count. AFTER runs only on those.

use std::ops::Range;
use std::sync::Arc;

use waveproof_ir::Overlap;
use waveproof_ir::lift::NONDET_REASON;
use waveproof_sim::engine::{Code, Machine, Memory, NoMemory, Row, Simd, Status, WAVES, set_bits};
use waveproof_sim::memory::{Bytes, Location, PerWaveMemory, WaveMemory};
use waveproof_sim::reg::{Dispatch, Reg};
use waveproof_sim::uop::{Ending, HaltKind, Space};

use super::comparator::{Comparator, Moment};
use super::compiled::Compiled;
use super::contention::{Contended, Shared};
use super::leap::Leap;
use super::limits::Limits;
use super::reloads::{Overwrites, Overwritten};
use super::trial::{Fault, Outcomes, Skip, Suspicion, Trial};
use super::validity::{self, Admitted};
use super::{footprint, memory, ordering};
use crate::Difference;
use crate::contract::{FRAME_BYTES, Kind, STACK_POINTER};

/// A side's work is looked at after so many blocks.
const BLOCKS_PER_LOOK: u64 = 256;

pub struct Harness<'a> {
    pub compiled: &'a Compiled<'a>,
    pub limits: Limits,
    pub simd: Simd,
    /// Holds the inputs.
    pub intake: Machine,
    pub sides: [Machine; 2],
    pub comparator: Machine,
    pub memories: [Vec<WaveMemory>; 2],
    /// For a trial of one wave: the rounds that each side leaves out.
    pub leaps: [Vec<Leap>; 2],
    /// For each wave, or none: what other waves write.
    pub contended: Vec<Contended>,
    pub overwrites: Overwrites,
    admitted: [Admitted; WAVES],
}

impl<'a> Harness<'a> {
    pub fn new(compiled: &'a Compiled<'a>, limits: Limits) -> Harness<'a> {
        let simd = Simd::widest();
        let machine = |code: &Arc<Code>| Machine::new(code.clone(), simd);
        let count = if compiled.has_effects { WAVES } else { 0 };
        Harness {
            compiled,
            limits,
            simd,
            intake: machine(&compiled.intake),
            sides: compiled.sides.each_ref().map(machine),
            comparator: machine(&compiled.comparator),
            memories: compiled.pair.subjects.map(|subject| {
                let mut memory = WaveMemory::new(Bytes::default(), subject.image());
                memory.capacity = Some(limits.records);
                memory.logs_spills = !compiled.pair.memory.last_uses[1].is_empty();
                vec![memory; count]
            }),
            leaps: Default::default(),
            contended: Vec::new(),
            overwrites: Vec::new(),
            admitted: Default::default(),
        }
    }

    /// A measure of time that is the same on every host.
    pub fn work(&self) -> u64 {
        self.sides.iter().chain([&self.intake, &self.comparator]).map(Machine::work).sum()
    }

    /// A scalar input of a wave, if it is one.
    pub fn input(&self, reg: Reg, wave: usize) -> Option<u32> {
        self.intake.reg(reg).map(|column| column.get(wave, 0))
    }

    /// Runs the intake, and returns the waves whose inputs it lets through.
    #[inline(always)]
    pub fn meet_assumptions(&mut self, waves: u16) -> u16 {
        if !self.compiled.has_conditions {
            return waves;
        }
        run_alone(&mut self.intake, waves);
        waves & Row::to_mask(self.intake.at(self.compiled.valid).row(0).get())
    }

    /// Runs the waves in the mask on the inputs that the intake holds.
    pub fn run(&mut self, waves: u16) -> Outcomes {
        let (compiled, valid) = (self.compiled, self.meet_assumptions(waves));
        let (mut admitted, mut early) = (self.run_side(0, valid, self.limits.steps), [None; WAVES]);
        for wave in set_bits(admitted.into()).take_while(|_| compiled.has_effects) {
            match validity::admit(self, wave) {
                Ok(facts) => self.admitted[wave] = facts,
                Err(why) => (early[wave], admitted) = (Some(Trial::Skipped(why)), admitted & !(1 << wave)),
            }
        }
        let ended = self.run_after(admitted, &mut early);
        self.simd.run(
            #[inline(always)]
            || {
                for &(to, moment, from) in &compiled.comparator_copies {
                    let source = if let Moment::End(side) = moment { &self.sides[side] } else { &self.intake };
                    self.comparator.at(to).copy_from(source.at(from));
                }
            },
        );
        run_alone(&mut self.comparator, ended);

        let all_ended_by =
            |ending| self.sides.iter().all(|side| side.stopped_with(|status| status == Status::Ended(ending)) == !0);
        if !compiled.has_effects
            && (all_ended_by(Ending::RanOffEnd) || all_ended_by(Ending::Returned))
            && self.comparator.at(compiled.outcome).row(0).get() == [0; WAVES]
        {
            return Outcomes { equal: waves, others: Vec::new() };
        }
        Outcomes::of(waves, |wave| match early[wave] {
            _ if valid >> wave & 1 == 0 => Trial::Skipped(Skip::Assumption),
            Some(trial) => self.unless_doubted(trial, wave),
            None => self.unless_doubted(self.outcome(wave), wave),
        })
    }

    /// AFTER first gets BEFORE's steps. A wave that is still running has most often gone astray by then, which is far
    /// cheaper to see than that it never ends.
    fn run_after(&mut self, waves: u16, faults: &mut [Option<Trial>; WAVES]) -> u16 {
        let ended = self.run_side(1, waves, self.limits.steps);
        let running = waves & !self.sides[1].stopped_with(|status| status != Status::OutOfSteps);
        if running == 0 {
            return ended;
        }
        let mut found: Vec<_> = set_bits(running.into()).filter_map(|wave| Some((wave, self.excess(wave)?))).collect();
        if found.is_empty() {
            let wave = running.trailing_zeros() as usize;
            found.extend(self.endless_loop(wave).map(|instruction| (wave, Fault::Hang(instruction))));
        }
        // With a fault in hand, the others that are slow need no verdict.
        let rest = if found.is_empty() { waves } else { waves & !running };
        for wave in set_bits((waves & !rest).into()) {
            let fault = found.iter().find(|&&(faulty, _)| faulty == wave);
            faults[wave] = Some(fault.map_or(Trial::AfterDidNotEnd, |&(_, fault)| Trial::Fault(fault)));
        }
        if rest == 0 { 0 } else { self.run_side(1, rest, self.limits.after_steps()) }
    }

    /// Puts the waves in the mask at the start of a side.
    #[inline(always)]
    pub fn start_side(&mut self, side: usize, waves: u16, step_limit: u32) {
        let (compiled, machine) = (self.compiled, &mut self.sides[side]);
        self.simd.run(
            #[inline(always)]
            || {
                for &(to, from) in &compiled.side_copies[side] {
                    machine.at(to).copy_from(self.intake.at(from));
                }
            },
        );
        if let Some((home, mode)) = compiled.modes[side] {
            machine.at(home).row(0).set([mode; WAVES]);
        }
        let kernarg =
            Dispatch::KERNARG.map(|word| compiled.has_effects.then(|| self.intake.reg(Reg::Dispatch(word)))?);
        for (wave, memory) in self.memories[side].iter_mut().enumerate().filter(|(wave, _)| waves >> wave & 1 == 1) {
            memory.reset();
            memory.kernarg = kernarg[0].map(|low| [low.get(wave, 0), kernarg[1].map_or(0, |high| high.get(wave, 0))]);
        }
        machine.start(waves, step_limit);
    }

    /// The waves that end.
    #[inline(always)]
    pub fn run_side(&mut self, side: usize, waves: u16, step_limit: u32) -> u16 {
        self.start_side(side, waves, step_limit);
        let (machine, mut own) = (&mut self.sides[side], PerWaveMemory(&mut self.memories[side]));
        let memory: &mut dyn Memory = if !self.overwrites.is_empty() {
            &mut Overwritten::new(own, &self.overwrites, side)
        } else if self.contended.is_empty() {
            &mut own
        } else {
            &mut Shared::new(own, &self.contended)
        };
        let (stop_at, mut blocks) = (machine.work().saturating_add(self.limits.work[side]), 0);
        for leap in self.leaps[side].iter().filter(|_| waves != 0) {
            machine.run_blocks(memory, leap.blocks - blocks).expect("a memory with a capacity does not fault");
            leap.apply(machine, waves.trailing_zeros() as usize);
            blocks = leap.blocks;
        }
        while machine.is_running() && machine.work() < stop_at {
            machine.run_blocks(memory, BLOCKS_PER_LOOK).expect("a memory with a capacity does not fault");
        }
        machine.stopped_with(|status| matches!(status, Status::Ended(_)))
    }

    fn outcome(&self, wave: usize) -> Trial {
        let pair = self.compiled.pair;
        let is_undefined = |side: usize, halt: usize| pair.programs[side].halts[halt].kind == HaltKind::Undefined;
        let is_full = |side: usize| self.memories[side].get(wave).is_some_and(WaveMemory::is_full);
        match self.sides.each_ref().map(|machine| machine.status(wave)) {
            _ if is_full(0) => Trial::Skipped(Skip::TooManyStores),
            [Status::Halted(halt), _] if is_undefined(0, halt) => Trial::Skipped(Skip::Undefined(halt)),
            [Status::Halted(halt), _] => Trial::Unmodelled { side: 0, halt },
            [Status::Ended(_), _] if is_full(1) => self.excess(wave).map_or(Trial::AfterStoredTooMuch, Trial::Fault),
            [Status::Ended(_), Status::Halted(halt)] if is_undefined(1, halt) => Trial::Different,
            [Status::Ended(_), Status::Halted(halt)] => Trial::Unmodelled { side: 1, halt },
            [Status::Ended(before), Status::Ended(after)] if before != after => Trial::Different,
            [Status::Ended(ending), Status::Ended(_)] => self.compare(wave, ending),
            [Status::Ended(_), _] => self.excess(wave).map_or(Trial::AfterDidNotEnd, Trial::Fault),
            _ => Trial::Skipped(Skip::BeforeDidNotEnd),
        }
    }

    /// For a wave whose sides ended alike. What is surest and plainest comes first.
    fn compare(&self, wave: usize, ending: Ending) -> Trial {
        let (pair, memories) = (self.compiled.pair, self.memories_of(wave));
        let has_registers = ending != Ending::Terminated;
        let registers = if has_registers { self.comparator.at(self.compiled.outcome).get(wave, 0) } else { 0 };
        if registers == Comparator::DIFFERS || self.effect_differences(wave).next().is_some() {
            return Trial::Different;
        }
        let unordered = || ordering::judge(pair, memories?);
        let doubtful = || (registers as usize).checked_sub(1).map(Trial::Doubtful);
        let suspect = || footprint::suspicion(pair, memories?, &self.admitted[wave]).map(Trial::Suspect);
        self.excess(wave)
            .map(Trial::Fault)
            .or_else(unordered)
            .or_else(doubtful)
            .or_else(suspect)
            .unwrap_or(Trial::Equal)
    }

    /// A difference settles nothing where BEFORE could have had another result.
    fn unless_doubted(&self, trial: Trial, wave: usize) -> Trial {
        if trial.force() == 0 || matches!(trial, Trial::Fault(Fault::Order(_))) {
            return trial;
        }
        let doubt = self.sides[0].reg(NONDET_REASON).and_then(|column| (column.get(wave, 0) as usize).checked_sub(1));
        match (doubt.filter(|&halt| halt < self.compiled.pair.programs[0].halts.len()), self.admitted[wave].overlap) {
            (Some(halt), _) => Trial::Unmodelled { side: 0, halt },
            (_, Some((Overlap::Unsure, instructions))) => Trial::Suspect(Suspicion::Overlap { side: 0, instructions }),
            _ => trial,
        }
    }

    fn excess(&self, wave: usize) -> Option<Fault> {
        footprint::excess(self.compiled.pair, self.memories_of(wave)?)
    }

    /// Whether either side went past the limit on stores and events.
    pub fn is_full(&self, wave: usize) -> bool {
        self.memories_of(wave).is_some_and(|memories| memories.into_iter().any(WaveMemory::is_full))
    }

    pub fn memories_of(&self, wave: usize) -> Option<[&WaveMemory; 2]> {
        Some([self.memories[0].get(wave)?, self.memories[1].get(wave)?])
    }

    /// Starts collecting the bytes that a wave reads.
    pub fn record_reads(&mut self, wave: usize) {
        self.memories
            .iter_mut()
            .filter_map(|memories| memories.get_mut(wave))
            .for_each(|memory| memory.reads = Some(Bytes::default()));
    }

    /// The bytes of the input that either side read.
    pub fn take_reads(&mut self, wave: usize) -> Bytes {
        let mut all = Bytes::default();
        for memory in self.memories.iter_mut().filter_map(|memories| memories.get_mut(wave)) {
            memory.reads.take().unwrap_or_default().words().for_each(|(at, value, mask)| all.set_word(at, value, mask));
        }
        // Where only one side stores, the other keeps the first value, which is then an input as well.
        let sees_scratch = matches!(self.compiled.pair.contract.kind, Kind::Snippet | Kind::Function);
        let frame = self.frame(wave);
        for [own, other] in self.memories_of(wave).into_iter().flat_map(|[a, b]| [[a, b], [b, a]]) {
            let is_seen =
                |page: Location| page.space != Space::Scratch || sees_scratch && !frame.contains(&page.address);
            for (at, _, mask) in own.written().words_where(is_seen) {
                let mut keep =
                    |from, value: u32, bits: u32| _ = (value & bits != 0).then(|| all.set_word(from, value, bits));
                other.trace_first_value(at, mask & !other.written().word(at).1, &mut keep);
            }
        }
        all
    }

    /// The scratch addresses that are a function's own.
    pub fn frame(&self, wave: usize) -> Range<u64> {
        let contract = self.compiled.pair.contract;
        let start = u64::from(self.input(STACK_POINTER, wave).unwrap_or(0) >> contract.stack_shift);
        if contract.kind == Kind::Function { start..start + FRAME_BYTES } else { 0..0 }
    }

    /// How the two sides' events and memory differ.
    pub fn effect_differences(&self, wave: usize) -> impl Iterator<Item = Difference> {
        let differences = move |memories| {
            memory::differences(self.compiled.pair, self.frame(wave), memories, &self.admitted[wave].races)
        };
        self.memories_of(wave).into_iter().flat_map(differences)
    }
}

fn run_alone(machine: &mut Machine, waves: u16) {
    machine.start(waves, u32::MAX);
    machine.run(&mut NoMemory).expect("a program without memory cannot fault");
}
