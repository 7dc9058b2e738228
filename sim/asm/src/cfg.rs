//! A function's control flow, as far as its text shows it.

use std::collections::BTreeSet;

use waveproof_reg::{Reg, RegRange};

use crate::opcode::{Control, Trait};
use crate::{Encoding, Function, Instruction, Module, OperandKind};

/// Where the calling convention keeps it.
pub const RETURN_ADDRESS: RegRange = RegRange { first: Reg::S(30), count: 2 };
/// The one trap from which HSA's handler returns.
pub const DEBUG_TRAP: u8 = 3;

/// Where control goes after an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transfer {
    /// A call too, since it comes back.
    Next,
    /// A long branch too.
    Jump(usize),
    /// There, or to the next instruction.
    Branch(usize),
    Return,
    /// To any other address in registers.
    TailCall,
    Stop,
}

impl Transfer {
    pub fn target(self) -> Option<usize> {
        if let Transfer::Jump(target) | Transfer::Branch(target) = self { Some(target) } else { None }
    }

    pub fn falls_through(self) -> bool {
        matches!(self, Transfer::Next | Transfer::Branch(_))
    }
}

/// Its nodes are positions, which count instructions from the function's start. The one after the last instruction
/// stands for running off the end. A branch to another function's label has no edge.
#[derive(Clone, Debug)]
pub struct ControlFlowGraph {
    /// One for each instruction.
    pub transfers: Vec<Transfer>,
}

impl ControlFlowGraph {
    pub fn new(module: &Module, function: &Function) -> ControlFlowGraph {
        ControlFlowGraph::with_control(module, function, |instruction| instruction.opcode.control)
    }

    /// For an analysis that has to be more careful of some instructions.
    pub fn with_control(
        module: &Module,
        function: &Function,
        control: fn(&Instruction) -> Control,
    ) -> ControlFlowGraph {
        let position = |index: usize| index.checked_sub(function.range.start).filter(|&at| at <= function.range.len());
        let transfer = |index: usize| {
            let instruction = &module.instructions[index];
            let label = || position(*module.labels.get(instruction.symbols().last()?)?);
            match control(instruction) {
                Control::Jump => label().map_or(Transfer::Stop, Transfer::Jump),
                Control::Branch | Control::SubvectorLoop => label().map_or(Transfer::Next, Transfer::Branch),
                Control::IndirectJump => match module.long_branch_target(index).and_then(position) {
                    Some(target) => Transfer::Jump(target),
                    None if range(instruction, 0) == Some(RETURN_ADDRESS) => Transfer::Return,
                    None => Transfer::TailCall,
                },
                Control::Trap if instruction.last_field().is_some_and(|id| id as u8 == DEBUG_TRAP) => Transfer::Next,
                Control::End | Control::Trap | Control::ReturnFromTrap => Transfer::Stop,
                Control::Next | Control::Call | Control::IndirectCall => Transfer::Next,
                Control::Barrier | Control::BarrierSignal | Control::BarrierWait => Transfer::Next,
            }
        };
        ControlFlowGraph { transfers: function.range.clone().map(transfer).collect() }
    }

    /// The target of a branch comes first.
    pub fn successors(&self, at: usize) -> impl Iterator<Item = usize> + use<> {
        let transfer = self.transfers[at];
        transfer.target().into_iter().chain(transfer.falls_through().then_some(at + 1))
    }

    pub fn predecessors(&self) -> Vec<Vec<usize>> {
        let mut predecessors = vec![Vec::new(); self.transfers.len() + 1];
        (0..self.transfers.len()).for_each(|at| self.successors(at).for_each(|next| predecessors[next].push(at)));
        predecessors
    }

    /// The positions that some jump or branch goes to, perhaps more than once each.
    pub fn branch_targets(&self) -> impl Iterator<Item = usize> {
        self.transfers.iter().filter_map(|transfer| transfer.target())
    }

    /// Where each basic block starts, and where the last one ends.
    pub fn block_bounds(&self) -> BTreeSet<usize> {
        let ends = (1..).zip(&self.transfers).filter(|&(_, &transfer)| transfer != Transfer::Next).map(|(end, _)| end);
        self.branch_targets().chain(ends).chain([0, self.transfers.len()]).collect()
    }

    pub fn has_loop(&self) -> bool {
        self.transfers.iter().enumerate().any(|(at, transfer)| transfer.target().is_some_and(|target| target <= at))
    }
}

impl Module {
    /// Where a jump goes, if it ends what LLVM's branch relaxation emits and stays in its function:
    ///
    /// ```text
    ///     s_getpc_b64 s[0:1]
    /// .Lpost:
    ///     s_add_u32 s0, s0, (.Ltarget-.Lpost)&4294967295
    ///     s_addc_u32 s1, s1, (.Ltarget-.Lpost)>>32
    ///     s_setpc_b64 s[0:1]
    /// ```
    ///
    /// Waits may stand between, and gfx12 may extend the sign of the address. Older releases subtract to go backwards.
    pub fn long_branch_target(&self, jump: usize) -> Option<usize> {
        let (code, function) = (&self.instructions, &self.functions[self.function_containing(jump)?].range);
        let address = range(&code[jump], 0).filter(|_| code[jump].opcode.control == Control::IndirectJump)?;
        let (low, high) = (address.first.into(), address.first.offset(1)?.into());
        let is_filler = |it: &Instruction| {
            it.opcode.wait.is_some() || it.encoding == Encoding::Sopp && it.opcode.control == Control::Next
        };
        let mut earlier = (function.start..jump).rev().filter(|&at| !is_filler(&code[at])).peekable();
        let mut take =
            |wanted, result| earlier.next_if(|&at| code[at].is(wanted) && range(&code[at], 0) == Some(result));
        take(Trait::HighWordSum, high)?;
        let sum = &code[take(Trait::LowWordSum, low)?];
        take(Trait::ExtendsHalf, high);
        let read = take(Trait::ReadsPc, address)?;

        let distance = i64::from(match sum.operands.last()?.kind {
            OperandKind::Symbolic { ref text, value } if !text.contains('@') => value? as i32,
            OperandKind::Literal(value) => value as i32,
            OperandKind::InlineInt(value) => value.into(),
            _ => return None,
        });
        let goal = self.addresses[read + 1].wrapping_add_signed(if sum.is(Trait::Add) { distance } else { -distance });
        self.instruction_at(goal, jump).filter(|target| (function.start..=function.end).contains(target))
    }
}

fn range(instruction: &Instruction, operand: usize) -> Option<RegRange> {
    instruction.operands.get(operand)?.kind.range()
}
