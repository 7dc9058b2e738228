//! One instruction's micro-ops, for analyses that go an instruction at a time.

use super::context::Scope;
use super::registers::Registers;
use super::{Flow, Options, Usage, default_mode};
use crate::asm::Module;
use crate::reg::Reg;
use crate::uop::{Builder, Graph, Id};

#[derive(Clone, Debug)]
pub struct Single {
    pub usage: Usage,
    pub graph: Graph,
    /// As in a [`Block`](crate::uop::Block).
    pub writes: Vec<(Reg, Id)>,
    pub control: Control,
}

/// Where an instruction may go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    Next,
    /// To this instruction, or unless `always` to the next.
    Branch {
        target: usize,
        always: bool,
    },
    EndProgram,
    Return,
    /// To an address in a register, and back.
    Call,
    /// To an address in a register.
    Jump,
}

/// Lifts one instruction under the default MODE, or says why it is not modelled.
pub fn single(module: &Module, instruction: usize) -> Result<Single, String> {
    let options = Options::default();
    let builder = Builder::new(options.folding);
    let constants = [(Reg::Mode, default_mode(module.target))].into_iter().collect();
    let registers = Registers::new(&builder, &constants).recording();
    let scope = Scope { module, options: &options, registers: &registers, halts: &Default::default() };
    let control = match scope.lift(instruction)? {
        Flow::Next | Flow::Barrier => Control::Next,
        Flow::Branch(condition, target) => {
            Control::Branch { target, always: builder.graph().constant(condition) == Some(1) }
        }
        Flow::EndProgram => Control::EndProgram,
        Flow::Return => Control::Return,
        Flow::Call => Control::Call,
        Flow::Jump => Control::Jump,
    };
    let (writes, usage) = (registers.writes(), registers.into_usage());
    Ok(Single { usage, graph: builder.take(), writes, control })
}
