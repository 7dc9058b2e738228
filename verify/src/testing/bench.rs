//! Running both sides on sixteen inputs, and saying how each trial came out.

use std::sync::{Arc, OnceLock};

use waveproof_ir::lift::DOUBT;
use waveproof_sim::engine::{Code, Home, Machine, Row, Simd, Status, WAVES, set_bits};
use waveproof_sim::memory::{Bytes, Separate, WaveMemory};
use waveproof_sim::reg::Reg;
use waveproof_sim::target::Wave;
use waveproof_sim::uop::{Builder, Ending, Folding, HaltKind, Program, RegSet, Space, Terminator};

use super::judge::{Judge, Moment};
use super::memory;
use crate::assume::Repair;
use crate::contract::{Kind, STACK_POINTER};
use crate::{Difference, Pair};

/// How many instructions a trial may execute, beyond a few times the length of its program.
const STEP_LIMIT: u32 = 20_000;
/// AFTER gets this many times as many, since failing to end is held against it.
const AFTER_ALLOWANCE: u32 = 32;
/// How many stores a trial may make, which bounds a thread's memory to a few hundred megabytes.
const MEMORY_RECORDS: usize = 1 << 17;
/// Not zero if the inputs meet the assumptions.
const VALID: Reg = Reg::ScalarTemp(1 << 30);

/// A pair, compiled once for all threads.
pub struct Compiled<'a> {
    pub pair: &'a Pair<'a>,
    sides: [Arc<Code>; 2],
    /// Holds the inputs, and checks the assumptions.
    gate: Arc<Code>,
    judge: Arc<Code>,
    /// Where each side's inputs come from in the gate.
    side_copies: [Vec<(Home, Home)>; 2],
    judge_copies: Vec<(Home, Moment, Home)>,
    /// Where each side keeps MODE, and its first value, if that is needed and is no input.
    modes: [Option<(Home, u32)>; 2],
    valid: Home,
    outcome: Home,
    pub inputs: RegSet,
    /// The gate's own random inputs.
    pub noise: Vec<Reg>,
    pub step_limits: [u32; 2],
    /// Whether either side touches memory or emits anything.
    pub has_effects: bool,
    /// Whether AFTER ends on the first input on which BEFORE does not, if that is among the first trials.
    pub only_before_is_endless: OnceLock<bool>,
}

impl<'a> Compiled<'a> {
    /// For `generating`, the gate repairs its inputs. Otherwise they stay as given, and the judge is detailed.
    pub fn new(pair: &'a Pair<'a>, generating: bool) -> Compiled<'a> {
        let (contract, wave) = (pair.contract, pair.contract.target.wave());
        let doubt = contract.refinement.as_ref().map(|_| DOUBT);
        let observed: RegSet = pair.observed.iter().flat_map(|observed| observed.reads(wave)).chain(doubt).collect();
        let sides = pair.programs.each_ref().map(|program| Arc::new(Code::compile(program, &observed)));
        let ordered = |program: &Program| {
            program.ops().any(|op| op.is_ordered())
                || program.blocks.iter().any(|block| matches!(block.terminator, Terminator::Barrier(_)))
        };
        let has_effects = pair.programs.iter().any(ordered);

        let mut inputs: RegSet = sides.iter().flat_map(|code| code.inputs()).copied().collect();
        inputs.extend([Reg::ExecLo, Reg::ExecHi].into_iter().take(wave.mask_words()));
        inputs.extend(contract.assumptions.iter().flat_map(|assumption| assumption.registers()));
        inputs.extend(contract.fixed.iter().filter(|(_, known)| known.constant().is_some()).map(|(&reg, _)| reg));
        inputs.extend((contract.kind == Kind::Function && has_effects).then_some(STACK_POINTER));

        let builder = Builder::new(Folding::On);
        let repair = Repair::new(&builder);
        if generating {
            repair.satisfy(&contract.assumptions);
        }
        let read =
            |reg| pair.mode(0).filter(|_| reg == Reg::Mode).map_or_else(|| repair.read(reg), |mode| builder.word(mode));
        let broken = contract.assumptions.iter().fold(builder.bit(false), |any, it| any | !it.holds(&builder, &read));
        let writes = repair
            .changed()
            .into_iter()
            .chain([(VALID, (!broken.any(wave)).int())])
            .map(|(reg, value)| (reg, value.id()))
            .collect();
        let gate = Code::compile(
            &Program::straight(wave, builder.take(), writes),
            &inputs.iter().copied().chain([VALID]).collect(),
        );
        let noise = gate.inputs().iter().copied().filter(|&reg| Repair::is_noise(reg)).collect();

        let length: usize =
            pair.programs.iter().flat_map(|program| &program.blocks).map(|block| block.instructions.len()).sum();
        let limit = STEP_LIMIT.saturating_add(4 * length as u32);
        let step_limits = [limit, limit.saturating_mul(AFTER_ALLOWANCE)];
        let home = |code: &Code, reg| code.home_of(reg).expect("inputs and observed registers have homes");
        let side_copies =
            sides.each_ref().map(|code| code.inputs().iter().map(|&reg| (home(code, reg), home(&gate, reg))).collect());
        let Judge { code: judge, copies } = Judge::new(pair, !generating);
        let source = |moment| if let Moment::End(side) = moment { &*sides[side] } else { &gate };
        let judge_copies = copies
            .into_iter()
            .map(|(moment, reg, own)| (home(&judge, own), moment, home(source(moment), reg)))
            .collect();
        Compiled {
            modes: [0, 1].map(|side| sides[side].home_of(Reg::Mode).zip(pair.mode(side))),
            valid: home(&gate, VALID),
            outcome: home(&judge, Judge::OUTCOME),
            pair,
            sides,
            gate: Arc::new(gate),
            judge,
            side_copies,
            judge_copies,
            inputs,
            noise,
            step_limits,
            has_effects,
            only_before_is_endless: OnceLock::new(),
        }
    }

    /// Where the gate keeps an input.
    pub fn home_of(&self, input: Reg) -> Home {
        self.gate.home_of(input).expect("each input has a home")
    }

    pub fn wave(&self) -> Wave {
        self.pair.contract.target.wave()
    }
}

/// How one trial came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trial {
    Equal,
    Different,
    /// Only this doubtful observation, and perhaps later ones, differ.
    Doubtful(usize),
    /// This side stopped at this halt, which is not modelled.
    Unmodelled {
        side: usize,
        halt: usize,
    },
    AfterDidNotEnd,
    Faulted,
    Skipped(Skip),
}

/// How a batch came out.
pub struct Outcomes {
    /// The mask of waves.
    pub equal: u16,
    pub others: Vec<(usize, Trial)>,
}

impl Outcomes {
    fn of(waves: u16, outcome: impl Fn(usize) -> Trial) -> Outcomes {
        let trials = set_bits(waves.into()).map(|wave| (wave, outcome(wave)));
        let others: Vec<_> = trials.filter(|&(_, trial)| trial != Trial::Equal).collect();
        Outcomes { equal: others.iter().fold(waves, |equal, (wave, _)| equal & !(1 << wave)), others }
    }
}

/// Why an input does not count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Skip {
    Assumption,
    /// BEFORE stopped at this halt.
    Undefined(usize),
    BeforeDidNotEnd,
    TooManyStores,
    Race,
}

pub struct Bench<'a> {
    pub compiled: &'a Compiled<'a>,
    pub simd: Simd,
    /// Holds the inputs.
    pub gate: Machine,
    pub sides: [Machine; 2],
    pub judge: Machine,
    pub memories: [Vec<WaveMemory>; 2],
}

impl<'a> Bench<'a> {
    pub fn new(compiled: &'a Compiled<'a>) -> Bench<'a> {
        let simd = Simd::widest();
        let machine = |code: &Arc<Code>| Machine::new(code.clone(), simd);
        let count = if compiled.has_effects { WAVES } else { 0 };
        Bench {
            compiled,
            simd,
            gate: machine(&compiled.gate),
            sides: compiled.sides.each_ref().map(machine),
            judge: machine(&compiled.judge),
            memories: compiled.pair.subjects.map(|subject| {
                let mut memory = WaveMemory::new(Bytes::default(), subject.image());
                (memory.forgets_scratch_stores, memory.capacity) = (true, Some(MEMORY_RECORDS));
                vec![memory; count]
            }),
        }
    }

    /// A measure of time that is the same on every host.
    pub fn work(&self) -> u64 {
        self.sides.iter().chain([&self.gate, &self.judge]).map(Machine::work).sum()
    }

    /// Runs the waves in the mask on the inputs that the gate holds.
    pub fn run(&mut self, waves: u16) -> Outcomes {
        let compiled = self.compiled;
        let mut going = waves;
        if !compiled.pair.contract.assumptions.is_empty() {
            run_alone(&mut self.gate, waves);
            going &= Row::to_mask(self.gate.at(compiled.valid).row(0).get());
        }
        let valid = going;
        for side in 0..2 {
            match self.run_side(side, going, compiled.step_limits[side]) {
                Some(ended) => going &= ended,
                None => return Outcomes::of(waves, |_| Trial::Faulted),
            }
        }
        self.simd.run(
            #[inline(always)]
            || {
                for &(to, moment, from) in &compiled.judge_copies {
                    let source = if let Moment::End(side) = moment { &self.sides[side] } else { &self.gate };
                    self.judge.at(to).copy_from(source.at(from));
                }
            },
        );
        run_alone(&mut self.judge, going);

        let all_ended_by =
            |ending| self.sides.iter().all(|side| side.stopped_with(|status| status == Status::Ended(ending)) == !0);
        if !compiled.has_effects
            && (all_ended_by(Ending::RanOffEnd) || all_ended_by(Ending::Returned))
            && self.judge.at(compiled.outcome).row(0).get() == [0; WAVES]
        {
            return Outcomes { equal: waves, others: Vec::new() };
        }
        Outcomes::of(
            waves,
            |wave| if valid >> wave & 1 == 1 { self.outcome(wave) } else { Trial::Skipped(Skip::Assumption) },
        )
    }

    /// The waves that end, or `None` after a fault.
    #[inline(always)]
    pub fn run_side(&mut self, side: usize, waves: u16, step_limit: u32) -> Option<u16> {
        let (compiled, machine) = (self.compiled, &mut self.sides[side]);
        self.simd.run(
            #[inline(always)]
            || {
                for &(to, from) in &compiled.side_copies[side] {
                    machine.at(to).copy_from(self.gate.at(from));
                }
            },
        );
        if let Some((home, mode)) = compiled.modes[side] {
            machine.at(home).row(0).set([mode; WAVES]);
        }
        self.memories[side].iter_mut().for_each(WaveMemory::reset);
        machine.start(waves, step_limit);
        machine.run(&mut Separate(&mut self.memories[side])).ok()?;
        Some(machine.stopped_with(|status| matches!(status, Status::Ended(_))))
    }

    fn outcome(&self, wave: usize) -> Trial {
        let pair = self.compiled.pair;
        let is_undefined = |side: usize, halt: usize| pair.programs[side].halts[halt].kind == HaltKind::Undefined;
        let is_full = |side: usize| self.memories[side].get(wave).is_some_and(WaveMemory::is_full);
        let judged = self.judge.at(self.compiled.outcome).get(wave, 0);
        let outcome = match self.sides.each_ref().map(|machine| machine.status(wave)) {
            _ if is_full(0) => Trial::Skipped(Skip::TooManyStores),
            [Status::Ended(_), Status::Ended(_) | Status::Halted(_)] if is_full(1) => Trial::Faulted,
            [Status::Halted(halt), _] if is_undefined(0, halt) => Trial::Skipped(Skip::Undefined(halt)),
            [Status::Halted(halt), _] => Trial::Unmodelled { side: 0, halt },
            [Status::Ended(_), Status::Halted(halt)] if is_undefined(1, halt) => Trial::Different,
            [Status::Ended(_), Status::Halted(halt)] => Trial::Unmodelled { side: 1, halt },
            [Status::Ended(before), Status::Ended(after)] => match judged {
                _ if before != after || self.effect_differences(wave).next().is_some() => Trial::Different,
                _ if before == Ending::Terminated => Trial::Equal,
                0 => Trial::Equal,
                Judge::DIFFERS => Trial::Different,
                doubtful => Trial::Doubtful(doubtful as usize - 1),
            },
            [Status::Ended(_), _] => Trial::AfterDidNotEnd,
            _ => Trial::Skipped(Skip::BeforeDidNotEnd),
        };
        let raced = |memories: [&WaveMemory; 2]| match pair.contract.kind {
            Kind::Snippet => false,
            _ if memory::atomics_reordered(memories) => true,
            // A function's lanes get unrelated pointers, and it is not the compiler's fault if they happen to overlap.
            Kind::Function => memories.into_iter().any(memory::lanes_communicate),
            _ => pair.contract.refinement.is_some() && memories.into_iter().any(memory::lanes_communicate),
        };
        let doubt = || {
            (self.sides[0].reg(DOUBT)?.get(wave, 0) as usize)
                .checked_sub(1)
                .filter(|&halt| halt < pair.programs[0].halts.len())
        };
        match outcome {
            Trial::Different | Trial::Doubtful(_) if self.memories_of(wave).is_some_and(raced) => {
                Trial::Skipped(Skip::Race)
            }
            Trial::Different if let Some(halt) = doubt() => Trial::Unmodelled { side: 0, halt },
            _ => outcome,
        }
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

    /// What either side read, less the programs' own constant data.
    pub fn take_reads(&mut self, wave: usize) -> Bytes {
        let mut all = Bytes::default();
        for memory in self.memories.iter_mut().filter_map(|memories| memories.get_mut(wave)) {
            let reads = memory.reads.take().unwrap_or_default();
            reads
                .words()
                .filter(|&(at, ..)| memory.image_word(at).is_none())
                .for_each(|(at, value, mask)| all.set_word(at, value, mask));
        }
        // Where only one side stores, the other keeps the first value, which is then an input as well.
        let sees_scratch = self.compiled.pair.contract.kind == Kind::Snippet;
        for [own, other] in self.memories_of(wave).into_iter().flat_map(|[a, b]| [[a, b], [b, a]]) {
            for (at, _, mask) in own.written().words_where(|page| page.space != Space::Scratch || sees_scratch) {
                let (first, alone) = (other.first_value(at), mask & !other.written().word(at).1);
                if first & alone != 0 {
                    all.set_word(at, first, alone);
                }
            }
        }
        all
    }

    /// How the two sides' events and memory differ.
    pub fn effect_differences(&self, wave: usize) -> impl Iterator<Item = Difference> {
        let stack_pointer = self.gate.reg(STACK_POINTER).map_or(0, |column| column.get(wave, 0));
        self.memories_of(wave)
            .into_iter()
            .flat_map(move |memories| memory::differences(self.compiled.pair.contract, stack_pointer, memories))
    }
}

fn run_alone(machine: &mut Machine, waves: u16) {
    machine.start(waves, u32::MAX);
    machine.run(&mut Separate(&mut [])).expect("a program without memory cannot fault");
}
