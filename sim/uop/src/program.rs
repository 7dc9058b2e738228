//! Blocks of micro-ops, joined by scalar control flow.

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};

use waveproof_reg::{Reg, Wave};

use super::{Graph, Id, Op};

pub type RegSet = BTreeSet<Reg>;

/// An index into [`Program::blocks`].
pub type BlockId = usize;

#[derive(Clone, Debug)]
pub struct Program {
    pub wave: Wave,
    /// The first is the entry, and every one can be reached from it. Where waves part, the lowest block runs first.
    pub blocks: Vec<Block>,
    pub halts: Vec<Halt>,
}

/// Reads registers, has its effects in node order, and then writes registers, all at once.
#[derive(Clone, Debug)]
pub struct Block {
    pub graph: Graph,
    /// A scalar register takes a uniform word. A vector register takes every lane, so exec is already applied.
    pub writes: Vec<(Reg, Id)>,
    pub terminator: Terminator,
    /// The instructions that it came from.
    pub instructions: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Terminator {
    Jump(BlockId),
    /// On a uniform bit.
    Branch {
        condition: Id,
        taken: BlockId,
        otherwise: BlockId,
    },
    /// Waits for the other waves of the work-group.
    Barrier(BlockId),
    Exit(Ending),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ending {
    RanOffEnd,
    /// By `s_setpc_b64`, to the address in [`Reg::PcLo`] and [`Reg::PcHi`].
    Returned,
    /// By `s_endpgm`.
    Terminated,
    /// The block's last effect is an unconditional [`Op::Halt`].
    Unreachable,
}

/// Why a wave cannot go on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Halt {
    pub kind: HaltKind,
    pub reason: String,
    pub instruction: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HaltKind {
    /// Hardware does something here, and we do not know what.
    Unmodelled,
    /// No valid input gets here.
    Undefined,
}

impl Terminator {
    pub fn successors(self) -> impl Iterator<Item = BlockId> {
        let successors = match self {
            Terminator::Jump(next) | Terminator::Barrier(next) => [Some(next), None],
            Terminator::Branch { taken, otherwise, .. } => [Some(taken), Some(otherwise)],
            Terminator::Exit(_) => [None, None],
        };
        successors.into_iter().flatten()
    }

    pub fn condition(self) -> Option<Id> {
        match self {
            Terminator::Branch { condition, .. } => Some(condition),
            _ => None,
        }
    }

    pub fn renumbered(self, new: impl Fn(BlockId) -> BlockId) -> Terminator {
        match self {
            Terminator::Jump(next) => Terminator::Jump(new(next)),
            Terminator::Barrier(next) => Terminator::Barrier(new(next)),
            Terminator::Branch { condition, taken, otherwise } => {
                Terminator::Branch { condition, taken: new(taken), otherwise: new(otherwise) }
            }
            Terminator::Exit(_) => self,
        }
    }
}

impl Program {
    /// A program of one block, which computes `writes` and runs off its end.
    pub fn straight(wave: Wave, graph: Graph, writes: Vec<(Reg, Id)>) -> Program {
        let block = Block { graph, writes, terminator: Terminator::Exit(Ending::RanOffEnd), instructions: 0..0 };
        Program { wave, blocks: vec![block], halts: Vec::new() }
    }

    /// Every register that some path may change.
    pub fn written(&self) -> RegSet {
        self.blocks.iter().flat_map(|block| &block.writes).map(|&(reg, _)| reg).collect()
    }

    /// Every micro-op, dead ones included.
    pub fn ops(&self) -> impl Iterator<Item = Op> {
        self.blocks.iter().flat_map(|block| block.graph.nodes()).map(|(_, node)| node.op)
    }

    /// The stretches of blocks from a loop's head to a jump back to it.
    pub fn loops(&self) -> impl Iterator<Item = RangeInclusive<BlockId>> {
        let blocks = self.blocks.iter().enumerate();
        blocks.flat_map(|(id, block)| {
            block.terminator.successors().filter(move |&next| next <= id).map(move |head| head..=id)
        })
    }

    pub fn can_end_by(&self, ending: Ending) -> bool {
        self.blocks.iter().any(|block| block.terminator == Terminator::Exit(ending))
    }

    /// The first instruction that is not modelled for any input.
    pub fn unmodelled(&self) -> Option<&Halt> {
        let dead_ends = self.blocks.iter().filter(|block| block.terminator == Terminator::Exit(Ending::Unreachable));
        let last_halts = dead_ends.filter_map(|block| {
            block.graph.nodes().rev().find_map(|(_, node)| match node.op {
                Op::Halt(index) => Some(&self.halts[index as usize]),
                _ => None,
            })
        });
        last_halts.into_iter().find(|halt| halt.kind == HaltKind::Unmodelled)
    }

    pub fn predecessors(&self) -> Vec<Vec<BlockId>> {
        let mut predecessors = vec![Vec::new(); self.blocks.len()];
        for (id, block) in self.blocks.iter().enumerate() {
            for next in block.terminator.successors() {
                predecessors[next].push(id);
            }
        }
        predecessors
    }
}
