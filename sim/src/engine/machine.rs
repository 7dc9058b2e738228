//! Sixteen waves, and the loop that runs them.

use std::sync::Arc;

use super::code::{Code, Slot, Step};
use super::{Access, Column, Fault, Memory, Row, Simd, WAVES, Words, kernels, set_bits};
use crate::reg::Reg;
use crate::uop::{BlockId, Ending, Op, Terminator};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Never started.
    Idle,
    Running,
    /// At the barrier before this block.
    Waiting(BlockId),
    Ended(Ending),
    /// For the reason at this index of [`Program::halts`](crate::uop::Program::halts).
    Halted(usize),
    OutOfSteps,
}

/// The program counter of a wave that is not running. It sorts after every block.
const STOPPED: u32 = u32::MAX;

/// About how many times longer a step takes when each lane goes to memory.
const MEMORY_STEP_WORK: u64 = 200;

pub struct Machine {
    code: Arc<Code>,
    simd: Simd,
    rows: Vec<Row>,
    next_block: Words,
    steps_left: Words,
    status: [Status; WAVES],
    reached: Vec<u16>,
    work: u64,
}

impl Machine {
    /// A machine whose registers are all zero.
    pub fn new(code: Arc<Code>, simd: Simd) -> Machine {
        let machine = Machine {
            rows: vec![Row::default(); code.arena_rows()],
            next_block: [STOPPED; WAVES],
            steps_left: [0; WAVES],
            status: [Status::Idle; WAVES],
            reached: vec![0; code.blocks.len()],
            work: 0,
            code,
            simd,
        };
        for step in &machine.code.setup {
            let out = machine.column(step.out[0]);
            match step.op {
                Op::Const(value) => out.row(0).set([value; WAVES]),
                Op::LaneId => out.0.iter().zip(0..).for_each(|(row, lane)| row.set([lane; WAVES])),
                _ => machine.compute(step),
            }
        }
        machine
    }

    pub fn code(&self) -> &Code {
        &self.code
    }

    /// A register, to read or to set. `None` if it is neither an input, nor observed, nor passed between blocks.
    pub fn reg(&self, reg: Reg) -> Option<Column<'_>> {
        self.code.homes.get(&reg).map(|&slot| self.column(slot))
    }

    /// Sets a register, in all waves, from one of another machine's. Both must have homes.
    pub fn copy(&self, reg: Reg, from: &Machine, from_reg: Reg) {
        let (to, from) = (self.column(self.code.homes[&reg]), from.column(from.code.homes[&from_reg]));
        self.simd.run(
            #[inline(always)]
            || to.0.iter().zip(from.0).for_each(|(row, source)| row.set(source.get())),
        );
    }

    /// The mask of waves in which a scalar register is not zero.
    pub fn nonzero(&self, reg: Reg) -> u16 {
        self.reg(reg).map_or(0, |column| wave_mask(column.row(0).get()))
    }

    pub fn statuses(&self) -> &[Status; WAVES] {
        &self.status
    }

    /// The mask of waves that have ended.
    pub fn ended(&self) -> u16 {
        wave_mask(Row::each(|wave| matches!(self.status[wave], Status::Ended(_)).into()))
    }

    /// For each block, the mask of waves that have entered it since [`Machine::start`].
    pub fn reached(&self) -> &[u16] {
        &self.reached
    }

    /// The steps executed over the machine's life: a clock that is the same on every host.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// How many more instructions a wave may execute.
    pub fn steps_left(&self, wave: usize) -> u32 {
        self.steps_left[wave]
    }

    /// Puts the waves in the mask at the entry, each allowed `step_limit` instructions.
    pub fn start(&mut self, waves: u16, step_limit: u32) {
        let started = |wave: usize| waves >> wave & 1 == 1;
        self.next_block = Row::each(|wave| if started(wave) { 0 } else { STOPPED });
        self.status = std::array::from_fn(|wave| if started(wave) { Status::Running } else { Status::Idle });
        self.steps_left = [step_limit; WAVES];
        self.reached.fill(0);
    }

    /// Lets the waves that wait at a barrier go on. False if there are none.
    pub fn release_barrier(&mut self) -> bool {
        let mut released = false;
        for (status, next_block) in self.status.iter_mut().zip(&mut self.next_block) {
            if let Status::Waiting(block) = *status {
                (*status, *next_block, released) = (Status::Running, block as u32, true);
            }
        }
        released
    }

    /// Runs until no wave can go on.
    pub fn run(&mut self, memory: &mut dyn Memory) -> Result<(), Fault> {
        self.run_blocks(memory, u64::MAX).map(|_| ())
    }

    /// Runs at most `count` blocks, and returns the last of them, if there was any to run.
    pub fn run_blocks(&mut self, memory: &mut dyn Memory, count: u64) -> Result<Option<BlockId>, Fault> {
        let code = Arc::clone(&self.code);
        self.simd.run(
            #[inline(always)]
            || {
                let mut last = None;
                for _ in 0..count {
                    let block = self.next_block.into_iter().fold(STOPPED, u32::min);
                    if block == STOPPED {
                        break;
                    }
                    self.run_block(&code, block, memory)?;
                    last = Some(block as BlockId);
                }
                Ok(last)
            },
        )
    }

    #[inline(always)]
    fn run_block(&mut self, code: &Code, id: u32, memory: &mut dyn Memory) -> Result<(), Fault> {
        let block = &code.blocks[id as usize];
        let here = Row::each(|wave| if self.next_block[wave] == id { u32::MAX } else { 0 });
        self.row(Slot::RUNNING).set(here);
        let exhausted = Row::each(|wave| if self.steps_left[wave] < block.instructions { here[wave] } else { 0 });
        if exhausted != [0; WAVES] {
            self.stop(exhausted, Status::OutOfSteps);
        }
        let running = self.row(Slot::RUNNING).get();
        self.steps_left = Row::each(|wave| self.steps_left[wave].wrapping_sub(block.instructions & running[wave]));
        self.reached[id as usize] |= wave_mask(running);
        self.work += block.steps.len() as u64 + 1;

        for step in &block.steps {
            if step.kernel.is_some() {
                self.compute(step);
            } else {
                self.work += if step.op.space().is_some() && !step.uniform { MEMORY_STEP_WORK } else { 0 };
                self.cross_lanes(step, memory).map_err(|fault| Fault { instruction: step.origin as usize, ..fault })?;
            }
        }

        let running = self.row(Slot::RUNNING).get();
        let (taken, otherwise) = match block.terminator {
            Terminator::Jump(next) | Terminator::Barrier(next) => (next as u32, next as u32),
            Terminator::Branch { taken, otherwise, .. } => (taken as u32, otherwise as u32),
            Terminator::Exit(ending) => {
                self.stop(running, Status::Ended(ending));
                return Ok(());
            }
        };
        let condition = self.row(Slot::TAKEN).get();
        let target = Row::each(|wave| if condition[wave] != 0 { taken } else { otherwise });
        self.next_block = Row::each(|wave| if running[wave] != 0 { target[wave] } else { self.next_block[wave] });
        if let Terminator::Barrier(next) = block.terminator {
            let waiting = Row::each(|wave| u32::from(running[wave] != 0 && !memory.passes_barrier(wave)));
            self.stop(waiting, Status::Waiting(next));
        }
        Ok(())
    }

    #[inline(always)]
    fn compute(&self, step: &Step) {
        let kernel = match (step.op, step.kernel) {
            (Op::Float(op, _), _) if op.rounds() && self.row(step.args[step.op.arity() - 1][0]).get() != [0; WAVES] => {
                kernels::one_by_one
            }
            (_, kernel) => kernel.expect("a lanewise step has a kernel"),
        };
        kernel(self.simd, &self.rows, step);
    }

    fn stop(&mut self, waves: Words, status: Status) {
        for wave in set_bits(wave_mask(waves).into()) {
            (self.status[wave], self.next_block[wave]) = (status, STOPPED);
            self.row(Slot::RUNNING).0[wave].set(0);
        }
    }

    #[inline(never)]
    fn cross_lanes(&mut self, step: &Step, memory: &mut dyn Memory) -> Result<(), Fault> {
        if let Op::Halt(reason) = step.op {
            let (condition, running) = (self.row(step.args[0][0]).get(), self.row(Slot::RUNNING).get());
            self.stop(Row::each(|wave| condition[wave] & running[wave]), Status::Halted(reason as usize));
            return Ok(());
        }
        let arg = |n: usize| self.column(step.args[n][0]);
        let out = self.column(step.out[0]);
        let clear = |column: Column| column.0.iter().for_each(|row| row.set([0; WAVES]));
        match step.op {
            Op::ReadLane => self.simd.run(
                #[inline(always)]
                || read_lanes(arg(0), arg(1), out),
            ),
            Op::Scatter => {
                clear(out);
                for (wave, senders) in self.active_lanes(step, 2).into_iter().enumerate() {
                    set_bits(senders)
                        .for_each(|lane| out.set(wave, arg(1).get(wave, lane) as usize, arg(0).get(wave, lane)));
                }
            }
            Op::Load { bytes, .. } => {
                let access = self.access(step, bytes);
                if access.active != [self.code.wave.all_lanes(); WAVES] {
                    clear(out);
                }
                memory.load(&access, out)?;
            }
            Op::Store { bytes, .. } => memory.store(&self.access(step, bytes), arg(3))?,
            Op::Atomic { op, double, .. } => {
                let [low, high] = step.out.map(|slot| self.column(slot));
                [low, high].into_iter().for_each(clear);
                memory.update(&self.access(step, if double { 8 } else { 4 }), &|wave, lane, old| {
                    let operand = |n: usize| {
                        let [low, high] = step.args[n].map(|slot| u64::from(self.column(slot).get(wave, lane)));
                        if double { high << 32 | low } else { low }
                    };
                    // A word's two parts are one slot, so the low half goes last.
                    high.set(wave, lane, (old >> 32) as u32);
                    low.set(wave, lane, old as u32);
                    op.apply(double, old, operand(3), operand(4))
                })?;
            }
            Op::Emit(event) => {
                let active = self.active_lanes(step, 1);
                for wave in set_bits(wave_mask(self.row(Slot::RUNNING).get()).into()) {
                    let values = set_bits(active[wave]).map(|lane| (lane as u8, arg(0).get(wave, lane)));
                    memory.emit(wave, event, values.collect())?;
                }
            }
            op => unreachable!("{op:?} is never a step"),
        }
        Ok(())
    }

    fn access(&self, step: &Step, bytes: u8) -> Access<'_> {
        Access {
            space: step.op.space().expect("a memory step has a space"),
            bytes: bytes.into(),
            low: self.column(step.args[0][0]),
            high: self.column(step.args[1][0]),
            active: self.active_lanes(step, 2),
            uniform: step.uniform,
            simd: self.simd,
        }
    }

    /// The lanes of each running wave in which a step's bit operand is set.
    fn active_lanes(&self, step: &Step, operand: usize) -> [u64; WAVES] {
        let [low, high] = step.args[operand].map(|slot| self.row(slot).get());
        let running = self.row(Slot::RUNNING).get();
        let lanes = if step.uniform { 1 } else { self.code.wave.all_lanes() };
        std::array::from_fn(|w| (u64::from(high[w] & running[w]) << 32 | u64::from(low[w] & running[w])) & lanes)
    }

    #[inline(always)]
    fn row(&self, slot: Slot) -> &Row {
        &self.rows[slot.first()]
    }

    #[inline(always)]
    fn column(&self, slot: Slot) -> Column<'_> {
        Column(&self.rows[slot.rows(self.code.wave)])
    }
}

#[inline(always)]
fn wave_mask(words: Words) -> u16 {
    Row::each(|wave| u32::from(words[wave] != 0) << wave).into_iter().fold(0, |mask, bit| mask | bit) as u16
}

#[inline(always)]
fn read_lanes(value: Column, lanes: Column, out: Column) {
    for (lane, row) in out.0.iter().enumerate() {
        let from = lanes.row(lane).get();
        // A fixed pattern is the same in every wave, and moves whole rows.
        row.set(match from == [from[0]; WAVES] {
            true => value.row(from[0] as usize).get(),
            false => Row::each(|wave| value.get(wave, from[wave] as usize)),
        });
    }
}
