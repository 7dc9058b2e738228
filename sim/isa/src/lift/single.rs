//! One instruction's micro-ops, for analyses that go an instruction at a time.

use waveproof_asm::Module;
use waveproof_reg::{Dispatch, Reg};
use waveproof_uop::{Builder, Graph, Halt, Id};

use super::default_mode;
use crate::context::{Flow, Options, Registers, Scope, Usage};

#[derive(Clone, Debug)]
pub struct Single {
    pub usage: Usage,
    pub graph: Graph,
    /// As in a [`Block`](waveproof_uop::Block).
    pub writes: Vec<(Reg, Id)>,
    pub control: Control,
    /// The bit on which it branches.
    pub condition: Option<Id>,
    pub halts: Vec<Halt>,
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
    let scratch = Dispatch::SCRATCH.map(|field| (Reg::Dispatch(field), 0));
    let constants = scratch.into_iter().chain([(Reg::Mode, default_mode(module.target))]).collect();
    let registers = Registers::new(&builder, &constants).recording();
    let resources = &Default::default();
    let scope = Scope { module, options: &options, resources, registers: &registers, halts: &Default::default() };
    let flow = super::instruction::lift(scope, instruction)?;
    let condition = if let Flow::Branch(condition, _) = flow { Some(condition) } else { None };
    let halts = scope.halts.take();
    let control = match flow {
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
    Ok(Single { usage, graph: builder.take(), writes, control, condition, halts })
}
