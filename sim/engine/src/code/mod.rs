//! A program compiled to steps over an arena of rows.

pub(crate) mod chain;
pub(crate) mod kernels;
pub(crate) mod link;
mod plan;
mod schedule;

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use waveproof_reg::{Reg, Wave};
use waveproof_uop::matrix::ProductId;
use waveproof_uop::{Liveness, MAX_ARGS, Op, Program, RegSet, Terminator};

use crate::code::kernels::{KERNEL_LANES, Kernel};
use crate::code::link::Link;
use crate::code::plan::Plan;
use crate::code::schedule::Scheduler;
use crate::matrix::Wiring;

/// Where a word lives in the arena: one row, or a column of one row per lane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Slot {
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
pub struct Home(pub(crate) Slot);

/// Straight-line code.
#[derive(Debug, Default)]
pub(crate) struct Steps {
    pub list: Vec<PlanStep>,
    /// Those of all its chains.
    pub links: Vec<Link>,
}

impl Steps {
    /// The last link, if the last step is a chain over this many lanes.
    pub fn last_link(&self, over: usize) -> Option<&Link> {
        self.links.last().filter(|_| matches!(self.list.last(), Some(&PlanStep::Chain { lanes, .. }) if lanes == over))
    }

    pub fn push_link(&mut self, link: Link, over: usize) {
        let index = self.links.len();
        self.links.push(link);
        match self.list.last_mut() {
            Some(PlanStep::Chain { links, lanes }) if *lanes == over => links.end += 1,
            _ => self.list.push(PlanStep::Chain { links: index..index + 1, lanes: over }),
        }
    }
}

#[derive(Debug)]
pub(crate) enum PlanStep {
    Chain {
        links: Range<usize>,
        lanes: usize,
    },
    /// A chain that may give up. If it does not, the next `instead_of` steps are left out.
    Attempt {
        links: Range<usize>,
        instead_of: usize,
    },
    Single(Operation),
    Matrix {
        wiring: Arc<Wiring>,
        operands: Vec<Slot>,
        results: Vec<Slot>,
    },
}

/// An operand or a result has two parts: the halves of a double, or a bit's mask for lanes 0 to 31 and 32 to 63.
/// A word has the same slot twice.
#[derive(Clone, Debug)]
pub(crate) struct Operation {
    pub op: Op,
    /// `None` where it crosses lanes or has an effect.
    pub kernel: Option<Kernel>,
    /// The code of the rounding mode, which must be zero for the kernel to apply.
    pub rounding: Option<Slot>,
    pub uniform: bool,
    pub out: [Slot; 2],
    pub args: [[Slot; 2]; MAX_ARGS],
    pub origin: u32,
}

#[derive(Debug)]
pub(crate) struct BlockCode {
    pub steps: Steps,
    /// What it adds to [`Machine::work`](crate::Machine::work).
    pub work: u64,
    pub terminator: Terminator,
    /// What it counts towards the step limit.
    pub instructions: u32,
}

/// A program that is ready to run. It keeps only the registers that lead to its effects and to `observed`.
#[derive(Debug)]
pub struct Code {
    pub(crate) wave: Wave,
    /// Computes what depends on constants alone, once for a machine.
    pub(crate) setup: Steps,
    pub(crate) blocks: Vec<BlockCode>,
    homes: FxHashMap<Reg, Slot>,
    pub(crate) constants: FxHashMap<Op, Slot>,
    wirings: FxHashMap<ProductId, Arc<Wiring>>,
    rows: u32,
    inputs: RegSet,
}

impl Code {
    pub fn compile(program: &Program, observed: &RegSet) -> Code {
        let liveness = Liveness::of(program, observed);
        let mut code = Code {
            wave: program.wave,
            setup: Steps::default(),
            blocks: Vec::new(),
            homes: FxHashMap::default(),
            constants: FxHashMap::default(),
            wirings: FxHashMap::default(),
            rows: Slot::RESERVED_ROWS,
            inputs: liveness.inputs().clone(),
        };
        for &reg in observed.iter().chain(liveness.inputs()) {
            code.home(reg);
        }
        let mut scheduler = Scheduler::default();
        for (block, live_out) in program.blocks.iter().zip(&liveness.live_out) {
            let plan = Plan::of(block, live_out, &mut code);
            let (work, instructions) = (plan.work(program.wave), block.instructions.len().max(1) as u32);
            let steps = scheduler.schedule(plan, &mut code);
            code.blocks.push(BlockCode { steps, work, terminator: block.terminator, instructions });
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

    pub(crate) fn arena_rows(&self) -> usize {
        self.rows as usize + KERNEL_LANES
    }

    pub(crate) fn allocate(&mut self, per_lane: bool) -> Slot {
        let slot = Slot { first: self.rows, per_lane };
        self.rows = slot.rows(self.wave).end as u32;
        slot
    }

    /// Where an [`Op::Const`] or [`Op::LaneId`] lives.
    pub(crate) fn constant(&mut self, op: Op) -> Slot {
        self.constants.get(&op).copied().unwrap_or_else(|| {
            let slot = self.allocate(op == Op::LaneId);
            self.constants.insert(op, slot);
            slot
        })
    }

    pub(crate) fn wiring(&mut self, product: ProductId) -> Arc<Wiring> {
        Arc::clone(self.wirings.entry(product).or_insert_with(|| Arc::new(Wiring::of(product.get()))))
    }

    /// Where a register lives between blocks.
    pub(crate) fn home(&mut self, reg: Reg) -> Slot {
        self.homes.get(&reg).copied().unwrap_or_else(|| {
            let slot = self.allocate(reg.is_vector());
            self.homes.insert(reg, slot);
            slot
        })
    }
}
