//! Recording a trace.
//!
//! Each instruction runs on the engine as a program of its own. Compiled together, they would lose the writes that
//! nothing reads, which a learner wants to see as much as any.

use rustc_hash::FxHashMap;
use waveproof_sim::asm::{Function, Module, opcode};
use waveproof_sim::engine::{Memory, Status};
use waveproof_sim::lift::{self, lift};
use waveproof_sim::memory::{PerWaveMemory, WaveMemory};
use waveproof_sim::reg::Reg;
use waveproof_sim::run::{Stopped, entry_mode};
use waveproof_sim::state::State;
use waveproof_sim::uop::{BlockId, Folding, Program, Terminator};

use super::probe::Probed;
use super::{Change, End, MAX_BYTES, Registers, Route, Step, Trace};

/// How many compiled instructions are kept for the next time round a loop. Each takes some 100 KB.
const MAX_COMPILED: usize = 1024;

/// A function and its input.
#[derive(Clone)]
pub struct Run<'m> {
    pub module: &'m Module,
    pub function: &'m Function,
    pub state: State,
    pub step_limit: u32,
}

/// New values for registers in mid-run. It takes a step of its own.
#[derive(Clone, Debug)]
pub struct Edit {
    pub position: usize,
    pub values: Vec<(Reg, Vec<u32>)>,
}

impl Run<'_> {
    /// `edits` are in order of position.
    pub fn record(&self, edits: &[Edit]) -> Trace {
        let mut state = self.state.clone();
        if !state.has(Reg::Mode) {
            state.set(Reg::Mode, entry_mode(self.module, self.function));
        }
        let options = lift::Options {
            // Folding would hide a read of another lane whose value is known.
            folding: Folding::Off,
            fixed: vec![(Reg::Mode, state.get(Reg::Mode, 0))],
            block_per_instruction: true,
            volatile: edits.iter().flat_map(|edit| &edit.values).map(|&(reg, _)| reg).collect(),
            ..Default::default()
        };
        let registers = Registers::of(&state);
        let placed = (!state.symbols.0.is_empty()).then(|| self.module.placed(&state.symbols).ok()).flatten();
        let module = placed.as_deref().unwrap_or(self.module);
        let mut recorder = Recorder {
            run: self,
            program: &lift(module, self.function, &options),
            compiled: FxHashMap::default(),
            routes: FxHashMap::default(),
            memory: [state.wave_memory(module.data.as_slice().into())],
            trace: Trace {
                start: registers.clone(),
                steps: Vec::new(),
                end: End::OutOfSteps,
                routes: Vec::new(),
                changes: Vec::new(),
                flips: Vec::new(),
                stores: Vec::new(),
                events: Vec::new(),
            },
            registers,
        };
        let end = recorder.run_to_end(edits);
        let [memory] = &recorder.memory;
        Trace { end, stores: memory.stores().to_vec(), events: memory.events().to_vec(), ..recorder.trace }
    }
}

struct Recorder<'r> {
    run: &'r Run<'r>,
    program: &'r Program,
    compiled: FxHashMap<BlockId, Probed>,
    routes: FxHashMap<Route, usize>,
    registers: Registers,
    memory: [WaveMemory; 1],
    trace: Trace,
}

impl Recorder<'_> {
    fn run_to_end(&mut self, edits: &[Edit]) -> End {
        let mut edits = edits.iter().peekable();
        let mut next = Ok(0);
        loop {
            // A kernel's set-up, and the choice of a callee, are blocks without an instruction.
            let is_step = !next.as_ref().is_ok_and(|&id: &BlockId| self.program.blocks[id].instructions.is_empty());
            while let Some(edit) = edits.next_if(|edit| is_step && edit.position == self.trace.steps.len()) {
                self.edit(edit);
            }
            let bytes = size_of_val(self.trace.flips.as_slice()) + size_of_val(self.memory[0].stores());
            next = match next {
                Err(end) => return end,
                Ok(_) if is_step && self.trace.steps.len() >= self.run.step_limit as usize => return End::OutOfSteps,
                Ok(_) if bytes > MAX_BYTES => return End::OutOfSpace,
                Ok(id) => self.execute(id),
            };
        }
    }

    fn edit(&mut self, edit: &Edit) {
        let step = self.begin(None);
        for (reg, values) in &edit.values {
            self.trace.write(&mut self.registers, *reg, |lane| values[lane]);
        }
        self.finish(step);
    }

    /// Runs a block, and returns the next.
    fn execute(&mut self, id: BlockId) -> Result<BlockId, End> {
        let (block, wave, module) = (&self.program.blocks[id], self.program.wave, self.run.module);
        let mut step = self.begin(block.instructions.clone().next());
        if self.compiled.len() >= MAX_COMPILED {
            self.compiled.clear();
        }
        let probed = self.compiled.entry(id).or_insert_with(|| Probed::new(block, wave));
        let machine = &mut probed.0;
        for (reg, column) in machine.code().inputs().iter().filter_map(|&reg| Some((reg, machine.reg(reg)?))) {
            self.registers.lanes(reg).iter().enumerate().for_each(|(lane, &value)| column.set(0, lane, value));
        }
        machine.start(1, u32::MAX);
        machine
            .run(&mut PerWaveMemory(&mut self.memory))
            .map_err(|fault| End::Stopped(Stopped::by_fault(fault, module)))?;
        if let halted @ Status::Halted(_) = machine.status(0) {
            Stopped::check(halted, self.program, module, self.run.step_limit).map_err(End::Stopped)?;
        }
        for (reg, column) in block.writes.iter().filter_map(|&(reg, _)| Some((reg, machine.reg(reg)?))) {
            self.trace.write(&mut self.registers, reg, |lane| column.get(0, lane));
        }
        step.route = probed.route(wave).map(|route| {
            *self.routes.entry(route).or_insert_with_key(|route| {
                self.trace.routes.push(route.clone());
                self.trace.routes.len() - 1
            })
        });
        step.taken = block.terminator.condition().map(|_| probed.condition());
        let next = match block.terminator {
            Terminator::Jump(next) => Ok(next),
            Terminator::Branch { taken, otherwise, .. } => Ok(if probed.condition() { taken } else { otherwise }),
            Terminator::Barrier(next) => {
                PerWaveMemory(&mut self.memory).passes_barrier(0);
                Ok(next)
            }
            Terminator::Exit(ending) => Err(End::Finished(ending)),
        };
        match step.instruction {
            Some(index) => {
                // A branch on a known condition has become a jump, and a call may have become a branch.
                let jumped = next.as_ref().ok().map(|&next| self.program.blocks[next].instructions.start != index + 1);
                let instruction = &module.instructions[index];
                // If both ways lead to the next instruction, the jump does not tell which it was.
                let tells = || instruction.symbols().all(|label| module.labels.get(label) != Some(&(index + 1)));
                let taken = step.taken.or(jumped.filter(|_| tells()));
                step.taken = taken.filter(|_| instruction.opcode.control == opcode::Control::Branch);
                self.finish(step);
            }
            None if self.trace.steps.is_empty() => self.trace.start = self.registers.clone(),
            None => {}
        }
        next
    }

    fn begin(&self, instruction: Option<usize>) -> Step {
        let [changes, stores, events] = self.counts().map(|count| count..count);
        Step { instruction, exec: self.registers.exec(), taken: None, route: None, changes, stores, events }
    }

    fn finish(&mut self, mut step: Step) {
        [step.changes.end, step.stores.end, step.events.end] = self.counts();
        self.trace.steps.push(step);
    }

    fn counts(&self) -> [usize; 3] {
        [self.trace.changes.len(), self.memory[0].stores().len(), self.memory[0].events().len()]
    }
}

impl Trace {
    fn write(&mut self, registers: &mut Registers, reg: Reg, value_in: impl Fn(usize) -> u32) {
        let mut change = Change { reg, lanes: 0, first_flip: self.flips.len() };
        for (lane, value) in registers.lanes_mut(reg).iter_mut().enumerate() {
            let flip = std::mem::replace(value, value_in(lane)) ^ *value;
            if flip != 0 {
                change.lanes |= 1 << lane;
                self.flips.push(flip);
            }
        }
        self.changes.extend((change.lanes != 0).then_some(change));
    }
}
