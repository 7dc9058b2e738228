//! A program compiled to steps over an arena of rows.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::kernels::{KERNEL_LANES, Kernel};
use super::schedule::Scheduler;
use crate::reg::Reg;
use crate::target::Wave;
use crate::uop::{Liveness, MAX_ARGS, Op, Program, RegSet, Terminator};

/// Where a word lives in the arena: one row, or a column of one row per lane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Slot {
    first: u32,
    pub per_lane: bool,
}

impl Slot {
    /// All ones for each wave that is in the running block.
    pub const RUNNING: Slot = Slot { first: 0, per_lane: false };
    /// The block's branch condition.
    pub const TAKEN: Slot = Slot { first: 1, per_lane: false };
    const RESERVED_ROWS: u32 = 2;

    #[inline(always)]
    pub fn first(self) -> usize {
        self.first as usize
    }

    /// What a kernel masks its lane with to find the row.
    #[inline(always)]
    pub fn lane_mask(self) -> usize {
        if self.per_lane { KERNEL_LANES - 1 } else { 0 }
    }

    #[inline(always)]
    pub fn rows(self, wave: Wave) -> Range<usize> {
        self.first()..self.first() + if self.per_lane { wave.lanes() } else { 1 }
    }

    /// The rows of the lower or the upper 32 lanes.
    pub fn half(self, half: usize) -> Slot {
        Slot { first: self.first + if self.per_lane { (half * KERNEL_LANES) as u32 } else { 0 }, ..self }
    }
}

/// Where a [`Code`] keeps a register.
#[derive(Clone, Copy, Debug)]
pub struct Home(pub(super) Slot);

/// An operand or a result has two parts: the halves of a double, or a bit's mask for lanes 0 to 31 and 32 to 63.
/// A word has the same slot twice.
#[derive(Clone, Debug)]
pub(super) struct Step {
    pub op: Op,
    /// `None` where the step crosses lanes or has an effect.
    pub kernel: Option<Kernel>,
    /// The operand that must be zero for the kernel to apply.
    pub rounding: Option<Slot>,
    pub uniform: bool,
    pub out: [Slot; 2],
    pub args: [[Slot; 2]; MAX_ARGS],
    pub origin: u32,
}

#[derive(Debug)]
pub(super) struct BlockCode {
    pub steps: Vec<Step>,
    pub terminator: Terminator,
    /// What it counts towards the step limit.
    pub instructions: u32,
}

/// A program that is ready to run. It keeps only the registers that lead to its effects and to `observed`.
#[derive(Debug)]
pub struct Code {
    pub(super) wave: Wave,
    /// Computes the constants, once for a machine.
    pub(super) setup: Vec<Step>,
    pub(super) blocks: Vec<BlockCode>,
    homes: FxHashMap<Reg, Slot>,
    rows: u32,
    inputs: RegSet,
}

impl Code {
    pub fn compile(program: &Program, observed: &RegSet) -> Code {
        let liveness = Liveness::of(program, observed);
        let mut code = Code {
            wave: program.wave,
            setup: Vec::new(),
            blocks: Vec::new(),
            homes: FxHashMap::default(),
            rows: Slot::RESERVED_ROWS,
            inputs: liveness.inputs().clone(),
        };
        for &reg in observed.iter().chain(liveness.inputs()) {
            code.home(reg);
        }
        let mut scheduler = Scheduler::new(&mut code);
        for (block, live_out) in program.blocks.iter().zip(&liveness.live_out) {
            scheduler.compile(block, live_out);
        }
        code
    }

    /// The registers to set before a run.
    pub fn inputs(&self) -> &RegSet {
        &self.inputs
    }

    /// `None` if the register is neither an input, nor observed, nor passed between blocks.
    pub fn home_of(&self, reg: Reg) -> Option<Home> {
        self.homes.get(&reg).copied().map(Home)
    }

    pub(super) fn arena_rows(&self) -> usize {
        self.rows as usize + KERNEL_LANES
    }

    pub(super) fn allocate(&mut self, per_lane: bool) -> Slot {
        let slot = Slot { first: self.rows, per_lane };
        self.rows = slot.rows(self.wave).end as u32;
        slot
    }

    /// Where a register lives between blocks.
    pub(super) fn home(&mut self, reg: Reg) -> Slot {
        self.homes.get(&reg).copied().unwrap_or_else(|| {
            let slot = self.allocate(reg.is_vector());
            self.homes.insert(reg, slot);
            slot
        })
    }
}
