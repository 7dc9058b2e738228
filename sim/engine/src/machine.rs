//! Sixteen waves, and the loop that runs them.

use std::sync::Arc;

use waveproof_reg::Reg;
use waveproof_uop::{BlockId, Ending, Op, Rounding, Terminator};

use super::code::{BlockCode, Code, Home, Operation, PlanStep, Slot, Steps};
use super::{Access, Column, Memory, MemoryError, NoMemory, Row, Simd, Update, WAVES, Words, set_bits};
use crate::code::kernels::Kernel;
use crate::code::{chain, kernels};
use crate::matrix::{Multiplication, Wiring};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Never started.
    Idle,
    Running,
    /// At the barrier before this block.
    Waiting(BlockId),
    Ended(Ending),
    /// For the reason at this index of [`Program::halts`](waveproof_uop::Program::halts).
    Halted(usize),
    OutOfSteps,
}

#[derive(Clone)]
pub struct Machine {
    code: Arc<Code>,
    simd: Simd,
    rows: Vec<Row>,
    /// The waves that can run, by the block that they are at. The lowest block is last.
    ready: Vec<(BlockId, u16)>,
    /// The waves that cannot, by why not.
    stopped: Vec<(Status, u16)>,
    /// The waves in the block that is running.
    running: u16,
    steps_left: Words,
    /// No wave has fewer steps left than this, which spares a look at each.
    fewest_steps_left: u32,
    reached: Vec<u16>,
    work: u64,
}

impl Machine {
    /// A machine whose registers are all zero.
    pub fn new(code: Arc<Code>, simd: Simd) -> Machine {
        let mut machine = Machine {
            rows: vec![Row::default(); code.arena_rows()],
            ready: Vec::new(),
            stopped: Vec::new(),
            running: 0,
            steps_left: [0; WAVES],
            fewest_steps_left: 0,
            reached: vec![0; code.blocks.len()],
            work: 0,
            code,
            simd,
        };
        let code = Arc::clone(&machine.code);
        for (&op, &slot) in &code.constants {
            for (row, lane) in machine.column(slot).0.iter().zip(0..) {
                row.set([if let Op::Const(value) = op { value } else { lane }; WAVES]);
            }
        }
        machine.run_steps(&code.setup, &mut NoMemory).expect("constants touch no memory");
        machine
    }

    pub fn code(&self) -> &Code {
        &self.code
    }

    /// A register, to read or to set. `None` if it is neither an input, nor observed, nor passed between blocks.
    pub fn reg(&self, reg: Reg) -> Option<Column<'_>> {
        self.code.home_of(reg).map(|home| self.at(home))
    }

    /// The same without a look-up.
    #[inline(always)]
    pub fn at(&self, home: Home) -> Column<'_> {
        self.column(home.0)
    }

    pub fn status(&self, wave: usize) -> Status {
        let has_wave = |waves: u16| waves >> wave & 1 == 1;
        let unstopped =
            if self.ready.iter().any(|&(_, waves)| has_wave(waves)) { Status::Running } else { Status::Idle };
        self.stopped.iter().find(|&&(_, waves)| has_wave(waves)).map_or(unstopped, |&(status, _)| status)
    }

    /// Whether any wave can go on.
    #[inline]
    pub fn is_running(&self) -> bool {
        !self.ready.is_empty()
    }

    /// The block that runs next.
    pub fn next_block(&self) -> Option<BlockId> {
        self.ready.last().map(|&(block, _)| block)
    }

    pub fn statuses(&self) -> [Status; WAVES] {
        std::array::from_fn(|wave| self.status(wave))
    }

    /// The mask of waves that have stopped with a status that passes `test`.
    #[inline]
    pub fn stopped_with(&self, test: impl Fn(Status) -> bool) -> u16 {
        self.stopped.iter().filter(|&&(status, _)| test(status)).fold(0, |all, (_, waves)| all | waves)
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
        self.ready.clear();
        self.stopped.clear();
        self.reached.fill(0);
        (self.steps_left, self.fewest_steps_left) = ([step_limit; WAVES], step_limit);
        self.send(waves, 0);
    }

    /// Lets the waves that wait at a barrier go on. False if there are none.
    pub fn release_barrier(&mut self) -> bool {
        for (status, waves) in std::mem::take(&mut self.stopped) {
            match status {
                Status::Waiting(block) => self.send(waves, block),
                _ => self.stopped.push((status, waves)),
            }
        }
        !self.ready.is_empty()
    }

    /// Runs until no wave can go on.
    pub fn run(&mut self, memory: &mut dyn Memory) -> Result<(), MemoryError> {
        self.run_blocks(memory, u64::MAX).map(|_| ())
    }

    /// Runs at most `count` blocks, and returns the last of them, if there was any to run.
    pub fn run_blocks(&mut self, memory: &mut dyn Memory, count: u64) -> Result<Option<BlockId>, MemoryError> {
        let (code, mut last) = (Arc::clone(&self.code), None);
        self.simd.run(
            #[inline(always)]
            || {
                for _ in 0..count {
                    let Some((block, waves)) = self.ready.pop() else { break };
                    self.run_block(&code, block, waves, memory)?;
                    last = Some(block);
                }
                Ok(last)
            },
        )
    }

    #[inline(always)]
    fn run_block(&mut self, code: &Code, id: BlockId, waves: u16, memory: &mut dyn Memory) -> Result<(), MemoryError> {
        let BlockCode { terminator, instructions, work, ref steps } = code.blocks[id];
        self.running = waves;
        if self.fewest_steps_left < instructions {
            self.stop_exhausted(instructions);
        }
        let running = Row::from_mask(self.running);
        self.row(Slot::RUNNING).set(running);
        self.steps_left = Row::each(|wave| self.steps_left[wave].wrapping_sub(instructions & running[wave]));
        self.fewest_steps_left = self.fewest_steps_left.saturating_sub(instructions);
        self.reached[id] |= self.running;
        self.work += work;
        self.run_steps(steps, memory)?;

        match terminator {
            Terminator::Jump(next) => self.send(self.running, next),
            Terminator::Branch { taken, otherwise, .. } => {
                let condition = Row::to_mask(self.row(Slot::TAKEN).get());
                self.send(self.running & condition, taken);
                self.send(self.running & !condition, otherwise);
            }
            Terminator::Barrier(next) => {
                let waiting = set_bits(self.running.into()).filter(|&wave| !memory.passes_barrier(wave));
                self.stop(waiting.fold(0, |waves, wave| waves | 1 << wave), Status::Waiting(next));
                self.send(self.running, next);
            }
            Terminator::Exit(ending) => self.stop(self.running, Status::Ended(ending)),
        }
        Ok(())
    }

    #[inline(always)]
    fn run_steps(&mut self, steps: &Steps, memory: &mut dyn Memory) -> Result<(), MemoryError> {
        let mut list = steps.list.iter();
        while let Some(step) = list.next() {
            match step {
                PlanStep::Chain { links, lanes } => {
                    _ = chain::run(self.simd, &self.rows, &steps.links[links.clone()], *lanes)
                }
                PlanStep::Attempt { links, instead_of } => {
                    if chain::run(self.simd, &self.rows, &steps.links[links.clone()], self.code.wave.lanes()) {
                        list.nth(instead_of - 1);
                    }
                }
                PlanStep::Single(operation @ Operation { kernel: Some(kernel), .. }) => {
                    self.compute(operation, *kernel)
                }
                PlanStep::Matrix { wiring, operands, results } => self.multiply(wiring, operands, results),
                PlanStep::Single(Operation { op: Op::Halt(reason), args, .. }) => {
                    self.stop(Row::to_mask(self.row(args[0][0]).get()), Status::Halted(*reason as usize));
                }
                PlanStep::Single(operation) => self
                    .cross_lanes(operation, memory)
                    .map_err(|fault| MemoryError { instruction: operation.origin as usize, ..fault })?,
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn compute(&self, operation: &Operation, kernel: Kernel) {
        let kernel = match operation.rounding.map(|code| self.row(code).get()) {
            None => kernel,
            Some(codes) if codes == [0; WAVES] => kernel,
            Some(codes) if codes == [Rounding::FLUSH; WAVES] => kernels::flushing(operation.op),
            Some(_) => kernels::one_by_one,
        };
        kernel(self.simd, &self.rows, operation);
    }

    #[inline(never)]
    fn multiply(&self, wiring: &Wiring, operands: &[Slot], results: &[Slot]) {
        let [operands, results] =
            &[operands, results].map(|slots| Vec::from_iter(slots.iter().map(|&it| self.column(it))));
        self.simd.run_vectorised(Multiplication { wiring, operands, results });
    }

    #[inline(always)]
    fn send(&mut self, waves: u16, block: BlockId) {
        let place = self.ready.iter().position(|&(other, _)| other <= block).unwrap_or(self.ready.len());
        match self.ready.get_mut(place) {
            _ if waves == 0 => {}
            Some((other, others)) if *other == block => *others |= waves,
            _ => self.ready.insert(place, (block, waves)),
        }
    }

    /// Takes waves out of the running block.
    #[inline(always)]
    fn stop(&mut self, waves: u16, status: Status) {
        if waves & self.running != 0 {
            self.stopped.push((status, waves & self.running));
            self.running &= !waves;
            self.row(Slot::RUNNING).set(Row::from_mask(self.running));
        }
    }

    #[cold]
    fn stop_exhausted(&mut self, needed: u32) {
        self.stop(Row::to_mask(self.steps_left.map(|left| (left < needed).into())), Status::OutOfSteps);
        let going = self.running | self.ready.iter().fold(0, |all, (_, waves)| all | waves);
        let waiting = self.stopped_with(|status| matches!(status, Status::Waiting(_)));
        self.fewest_steps_left =
            set_bits((going | waiting).into()).map(|wave| self.steps_left[wave]).min().unwrap_or(0);
    }

    #[inline(never)]
    fn cross_lanes(&self, operation: &Operation, memory: &mut dyn Memory) -> Result<(), MemoryError> {
        let arg = |n: usize| self.column(operation.args[n][0]);
        let out = self.column(operation.out[0]);
        let clear = |column: Column| column.0.iter().for_each(|row| row.set([0; WAVES]));
        match operation.op {
            Op::ReadLane => self.simd.run(
                #[inline(always)]
                || read_lanes(arg(0), arg(1), out),
            ),
            Op::Scatter => {
                clear(out);
                for (wave, senders) in self.active_lanes(operation, 2).into_iter().enumerate() {
                    set_bits(senders)
                        .for_each(|lane| out.set(wave, arg(1).get(wave, lane) as usize, arg(0).get(wave, lane)));
                }
            }
            Op::Load { bytes, .. } => {
                let access = self.access(operation, bytes);
                if access.active != [self.code.wave.all_lanes(); WAVES] {
                    clear(out);
                }
                memory.load(&access, out)?;
            }
            Op::Store { bytes, .. } => memory.store(&self.access(operation, bytes), arg(3))?,
            Op::Atomic { op, double, .. } => {
                let columns = |parts: [Slot; 2]| parts.map(|slot| self.column(slot));
                let update = Update {
                    op,
                    double,
                    operands: [3, 4].map(|n| columns(operation.args[n])),
                    out: columns(operation.out),
                };
                update.out.into_iter().for_each(clear);
                memory.update(&self.access(operation, if double { 8 } else { 4 }), &update)?;
            }
            Op::Emit(event) => {
                let active = self.active_lanes(operation, 1);
                for wave in set_bits(self.running.into()) {
                    let values = set_bits(active[wave]).map(|lane| (lane as u8, arg(0).get(wave, lane)));
                    memory.emit(wave, event, values.collect())?;
                }
            }
            op => unreachable!("{op:?} is never a step"),
        }
        Ok(())
    }

    fn access(&self, operation: &Operation, bytes: u8) -> Access<'_> {
        Access {
            space: operation.op.space().expect("a memory step has a space"),
            bytes: bytes.into(),
            low: self.column(operation.args[0][0]),
            high: self.column(operation.args[1][0]),
            active: self.active_lanes(operation, 2),
            uniform: operation.uniform,
            simd: self.simd,
            instruction: operation.origin,
            visit: self.work,
        }
    }

    /// The lanes of each running wave in which a step's bit operand is set.
    fn active_lanes(&self, operation: &Operation, operand: usize) -> [u64; WAVES] {
        let [low, high] = operation.args[operand].map(|slot| self.row(slot).get());
        let running = self.row(Slot::RUNNING).get();
        let lanes = if operation.uniform { 1 } else { self.code.wave.all_lanes() };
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
