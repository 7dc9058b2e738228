//! Divergent control flow as lane masks.
//!
//! Blocks run one after another in [`order`](super::order), each for the lanes that are waiting for it, so code
//! without loops is one straight block. A loop runs again while any lane waits for its header. Lanes thus meet again
//! as early as they can, which is also what the backend's structurizer arranges.

use waveproof_sim::reg::Reg;
use waveproof_sim::target::Feature;
use waveproof_sim::uop::{Bit, Block, Event, Id, Op, SET_UP, Terminator};

use super::order::BlockStep;
use super::variables::{Holder, Variable};
use super::{ILL_TYPED, Lifter, Result};
use crate::Opcode;

/// The most micro-ops in one block.
const MAX_NODES: usize = 1 << 21;

impl<'b> Lifter<'b> {
    pub(super) fn run(&mut self, steps: &[BlockStep]) -> Result<()> {
        self.builder.set_origin(SET_UP);
        self.enter()?;
        self.variables.set(Variable::Pending(0), self.active.int());
        self.steps(steps)?;
        self.builder.set_origin(self.at);
        let (writes, ending) = self.leave()?;
        self.close_block(Terminator::Exit(ending), writes);
        Ok(())
    }

    fn steps(&mut self, steps: &[BlockStep]) -> Result<()> {
        for step in steps {
            match step {
                BlockStep::Block(block) => self.block(*block)?,
                BlockStep::Loop(inner) => {
                    let Some(&BlockStep::Block(header)) = inner.first() else {
                        unreachable!("a loop starts with its header")
                    };
                    let start = self.blocks.len() + 1;
                    self.close_block(Terminator::Jump(start), Vec::new());
                    self.loop_depth += 1;
                    self.steps(inner)?;
                    let condition = self.variables.get(Variable::Pending(header)).ne(0).any(self.wave()).id();
                    self.close_block(
                        Terminator::Branch { condition, taken: start, otherwise: self.blocks.len() + 1 },
                        Vec::new(),
                    );
                    self.loop_depth -= 1;
                }
            }
        }
        Ok(())
    }

    fn block(&mut self, block: usize) -> Result<()> {
        self.active = self.variables.get(Variable::Pending(block)).ne(0);
        for index in self.body.blocks[block].clone() {
            self.at = index;
            self.builder.set_origin(index);
            self.extent = if self.extent.1 == 0 { (index, 1) } else { (self.extent.0, self.extent.1 + 1) };
            let instruction = self.current();
            self.log_event(instruction)?;
            match (&instruction.opcode, instruction.result) {
                (Opcode::Branch(_) | Opcode::Return | Opcode::Unreachable, _) => self.terminator(block)?,
                _ if instruction.calls("amdgcn.s.barrier.signal") => self.barrier(block, Event::BarrierSignal),
                _ if instruction.calls("amdgcn.s.barrier.wait") => self.barrier(block, Event::BarrierWait),
                _ if instruction.calls("amdgcn.s.barrier") => {
                    match self.config.abi.target.has(Feature::SplitBarriers) {
                        true => {
                            self.barrier(block, Event::BarrierSignal);
                            self.barrier(block, Event::BarrierWait);
                        }
                        false => self.barrier(block, Event::Barrier),
                    }
                }
                _ if instruction.opcode == Opcode::Fence || instruction.calls("amdgcn.wave.barrier") => self.fence(),
                (_, Some(local)) if self.users[local].is_empty() && !instruction.has_effect() => {}
                (_, None) => _ = self.evaluate(instruction)?,
                (_, Some(local)) => {
                    let value = self.evaluate(instruction)?;
                    // A lane that has left a loop keeps the values of its own last round.
                    self.variables.store(Holder::Local(local), &value, (self.loop_depth > 0).then_some(self.active));
                    self.values.get_mut().insert(local, value);
                    self.keep_extent(local, &instruction.ty, &instruction.facts)?;
                }
            }
            if self.builder.graph().len() > MAX_NODES {
                return Err(format!("a function of over {MAX_NODES} micro-ops is not modelled"));
            }
        }
        Ok(())
    }

    fn terminator(&mut self, block: usize) -> Result<()> {
        let instruction = self.current();
        self.variables.set(Variable::Pending(block), self.word(0));
        if instruction.opcode == Opcode::Return && self.pairing().is_some() {
            self.keep_return_promises(instruction)?;
        }
        match (&instruction.opcode, &instruction.operands[..]) {
            (Opcode::Branch(targets), []) => self.edge(block, targets[0], self.active),
            (Opcode::Branch(targets), [condition, cases @ ..]) => {
                let condition = self.scalar(condition)?;
                self.undefined_if(condition.poison, "it branches on poison");
                let (value, mut others) = (self.exact(condition), self.active);
                for (case, &target) in cases.iter().zip(&targets[1..]) {
                    let matches = value.eq(self.scalar(case)?.bits);
                    self.edge(block, target, others & matches)?;
                    others = others & !matches;
                }
                self.edge(block, targets[0], others)
            }
            (Opcode::Return, []) => Ok(()),
            (Opcode::Return, [value]) if value.ty == self.config.function.result.ty => {
                let value = self.constrained(self.escaping(value)?, &self.config.function.result.facts)?;
                let is_alone = self.has_one_return && self.loop_depth == 0;
                self.variables.store(Holder::Result, &value, (!is_alone).then_some(self.active));
                Ok(())
            }
            (Opcode::Return, _) => Err(ILL_TYPED.into()),
            _ => {
                self.undefined_if(self.bit(true), "it reaches `unreachable`");
                Ok(())
            }
        }
    }

    fn edge(&self, from: usize, to: usize, lanes: Bit<'b>) -> Result<()> {
        let waiting = self.variables.get(Variable::Pending(to)).ne(0);
        self.variables.set(Variable::Pending(to), (waiting | lanes).int());
        for phi in &self.body.instructions[self.body.blocks[to].clone()] {
            let (Opcode::Phi(blocks), Some(local)) = (&phi.opcode, phi.result) else { break };
            let place = blocks.iter().position(|&block| block == from).ok_or("a phi lacks a value for this block")?;
            if !self.users[local].is_empty() {
                // Until some lane waits for the block, there is nothing to keep.
                let mask = (waiting.constant() != Some(false)).then_some(lanes);
                self.variables.store(Holder::Incoming(local), &self.operand(&phi.operands[place])?, mask);
            }
        }
        Ok(())
    }

    fn barrier(&mut self, block: usize, event: Event) {
        // The compiler drops the barriers of a work-group that is one wave.
        if self.config.function.is_one_wave(self.wave()) {
            return self.fence();
        }
        let (condition, next) = (self.active.any(self.wave()).id(), self.blocks.len() + 2);
        self.close_block(Terminator::Branch { condition, taken: next - 1, otherwise: next }, Vec::new());
        self.builder.add(Op::Emit(event), &[self.word(0).id(), self.bit(false).id()]);
        self.close_block(Terminator::Barrier(next), Vec::new());
        self.active = self.variables.get(Variable::Pending(block)).ne(0);
    }

    fn close_block(&mut self, terminator: Terminator, mut writes: Vec<(Reg, Id)>) {
        self.log.flush(&self.variables);
        if !matches!(terminator, Terminator::Exit(_)) {
            writes.extend(self.variables.flush(self.loop_depth > 0));
        }
        self.values.take();
        let (first, count) = std::mem::take(&mut self.extent);
        let graph = self.builder.take().finished(self.blocks.len());
        self.blocks.push(Block { graph, writes, terminator, instructions: first..first + count });
    }
}
