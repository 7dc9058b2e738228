//! What each target needs for each scope: the code sequences of AMDGPUUsage's "Memory Model", as `SIMemoryLegalizer`
//! emits them. Where releases of LLVM differ, a row has the least that any since 19 asks for, and [`Rules`] adds what
//! the release that wrote the code is known to ask for.
//!
//! LDS has no cache and needs no row: it is waited for wherever it is ordered with anything else.

use waveproof_ir::Scope;
use waveproof_sim::isa::cache::{DLC, DROPS_GL1, DROPS_L2, DROPS_LINES, DROPS_VOLATILE_LINES, SCOPES, WRITES_BACK};
use waveproof_sim::memory::Action;
use waveproof_sim::target::{Feature, Generation};
use waveproof_sim::uop::AtomicOp;

use crate::Assembly;
use crate::toolchain::Toolchain;

/// llc's flag by which the user answers for stale lines, kept as an attribute of the function.
pub const SKIPS_INVALIDATIONS: &str = "amdgcn-skip-cache-invalidations";

/// What an order in global memory takes. Bits are as in `Instruction::coherence`, and effects as in
/// `Instruction::cache_effects`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row {
    /// Whether an access has to be done, and not only issued, before one that is ordered after it.
    pub waits: bool,
    /// Those of a load, a store and a read-modify-write.
    bits: [u32; 3],
    /// The effects of the write-back of a release, if it has one.
    pub write_back: Option<u32>,
    /// Those of an acquire, from the outermost cache inwards.
    invalidations: &'static [u32],
}

/// The rows of one target.
#[derive(Clone, Copy, Debug)]
pub struct Table {
    /// For a work-group whose waves share a compute unit.
    within_unit: Row,
    /// For one whose waves may not: in WGP mode, or with `tgsplit`.
    across_units: Row,
    agent: Row,
    system: Row,
    volatile: Row,
    /// Whether atomics of up to the agent's scope work in fine-grained memory, even another device's.
    updates_fine_grained: bool,
    /// Whether an invalidation counts as a load, which is in flight until a wait.
    counts_invalidations: bool,
    /// Whether an access names its scope, in place of `glc` and `dlc`.
    has_scopes: bool,
}

/// The releases of LLVM since which a release waits for invalidations, and for accesses in CU mode too.
const AWAITS_INVALIDATIONS: u32 = 21;
const AWAITS_IN_CU_MODE: u32 = 22;
/// Those since which each target's float atomics heed the metadata about memory, and integer atomics do.
const GUARDS_FLOAT_ATOMICS: u32 = 20;
const GUARDS_INTEGER_ATOMICS: u32 = 22;

/// What the IR promises of the memory that an atomic updates.
#[derive(Clone, Copy, Debug)]
pub struct Allocation {
    pub is_coarse_grained: bool,
    pub is_on_device: bool,
}

const fn row(bits: [u32; 3], write_back: Option<u32>, invalidations: &'static [u32]) -> Row {
    Row { waits: true, bits, write_back, invalidations }
}

const NOTHING: Row = Row { waits: false, ..row([0; 3], None, &[]) };
/// `glc`, `sc0` or `SCOPE_SE`; `sc1` or `SCOPE_DEV`; both bits or `SCOPE_SYS`.
const NEAR: u32 = SCOPES[1];
const FAR: u32 = SCOPES[2];
const ALL: u32 = SCOPES[3];

const GCN: Table = {
    let past_l1 = row([NEAR, 0, 0], None, &[DROPS_VOLATILE_LINES]);
    let volatile = row([NEAR, 0, 0], None, &[]);
    Table {
        within_unit: NOTHING,
        across_units: past_l1,
        agent: past_l1,
        system: past_l1,
        volatile,
        updates_fine_grained: false,
        counts_invalidations: false,
        has_scopes: false,
    }
};
const CDNA2: Table = Table { system: row([NEAR, 0, 0], Some(WRITES_BACK), &[DROPS_L2, DROPS_VOLATILE_LINES]), ..GCN };
const CDNA3: Table = Table {
    within_unit: Row { bits: [NEAR, NEAR, 0], ..NOTHING },
    across_units: row([NEAR, NEAR, 0], None, &[DROPS_LINES | NEAR]),
    agent: row([FAR, FAR, 0], Some(WRITES_BACK | FAR), &[DROPS_LINES | FAR]),
    system: row([ALL, ALL, FAR], Some(WRITES_BACK | ALL), &[DROPS_LINES | ALL]),
    volatile: row([ALL, ALL, 0], None, &[]),
    updates_fine_grained: true,
    ..CDNA2
};
const GFX10: Table = {
    let past_gl1 = row([NEAR | DLC, 0, 0], None, &[DROPS_GL1, DROPS_LINES]);
    let (across_units, volatile) = (row([NEAR, 0, 0], None, &[DROPS_LINES]), row([NEAR | DLC, 0, 0], None, &[]));
    Table { within_unit: NOTHING, across_units, agent: past_gl1, system: past_gl1, volatile, ..GCN }
};
const GFX11: Table = {
    let past_gl1 = row([NEAR, 0, 0], None, &[DROPS_GL1, DROPS_LINES]);
    Table { agent: past_gl1, system: past_gl1, volatile: row([NEAR | DLC, DLC, 0], None, &[]), ..GFX10 }
};
const GFX12: Table = Table {
    within_unit: NOTHING,
    across_units: row([NEAR; 3], None, &[DROPS_LINES | NEAR]),
    agent: row([FAR; 3], None, &[DROPS_LINES | FAR]),
    system: row([ALL; 3], Some(WRITES_BACK | ALL), &[DROPS_LINES | ALL]),
    volatile: row([ALL, ALL, 0], None, &[]),
    updates_fine_grained: true,
    counts_invalidations: true,
    has_scopes: true,
};

/// A table, with the way that a work-group runs.
#[derive(Clone, Copy, Debug)]
pub struct Rules {
    table: &'static Table,
    spans_units: bool,
    is_cu_mode: bool,
    skips_invalidations: bool,
    drains_at_barriers: bool,
    toolchain: Toolchain,
}

impl Rules {
    /// `ir` is what the code was compiled from. A function without a descriptor runs as its file's kernels do.
    pub fn of(code: Assembly, ir: Option<&waveproof_ir::Function>) -> Rules {
        let (target, function) = (code.module.target, code.function);
        // `AMDGPUUsage` has a table for each, and a new generation needs its own.
        let table = match target.generation() {
            Generation::Gfx12 => &GFX12,
            Generation::Gfx11 => &GFX11,
            Generation::Gfx10 => &GFX10,
            Generation::Gfx9 if target.has(Feature::Cdna3) => &CDNA3,
            Generation::Gfx9 if target.has(Feature::Cdna2) => &CDNA2,
            Generation::Gfx6 | Generation::Gfx7 | Generation::Gfx8 | Generation::Gfx9 => &GCN,
        };
        let kernel = || code.module.functions.iter().find(|it| it.descriptor.is_some());
        let launched = [function].into_iter().chain(function.descriptor.is_none().then(kernel).flatten());
        let says = |feature| ir.is_some_and(|it| it.has_feature(feature));
        let has_wgps = target.has(Feature::WgpMode);
        let spans_units = if has_wgps {
            !says("+cumode") && !launched.into_iter().any(|it| it.resources.is_cu_mode)
        } else {
            let mut descriptors = launched.filter_map(|it| it.descriptor.as_ref());
            target.has(Feature::Cdna2)
                && (says("+tgsplit") || descriptors.any(|it| it.fields.get("tg_split") == Some(&1)))
        };
        Rules {
            table,
            spans_units,
            skips_invalidations: ir.is_some_and(|it| it.attribute(SKIPS_INVALIDATIONS).is_some()),
            is_cu_mode: has_wgps && !spans_units,
            drains_at_barriers: !target.has(Feature::BackOffBarrier)
                && !says("+back-off-barrier")
                && !says("+auto-waitcnt-before-barrier"),
            toolchain: Toolchain::default(),
        }
    }

    pub fn compiled_by(self, toolchain: Toolchain) -> Rules {
        Rules { toolchain, ..self }
    }

    /// Whether earlier accesses to global memory must be done at a release. In CU mode that is for another wave of the
    /// group, which may pass the release on to a wider scope, and cannot wait for them itself.
    pub fn release_waits(self, scope: Scope) -> bool {
        self.row(scope).waits
            || scope == Scope::Workgroup && self.is_cu_mode && self.toolchain.is_at_least(AWAITS_IN_CU_MODE)
    }

    /// Those of a row. PAL and Mesa mark no memory as volatile, so that every line has to go.
    pub fn invalidations(self, scope: Scope) -> impl Iterator<Item = u32> {
        let drops_all = move |effects| self.toolchain.is_for_graphics && effects == DROPS_VOLATILE_LINES;
        self.row(scope).invalidations.iter().map(move |&it| if drops_all(it) { DROPS_LINES } else { it })
    }

    pub fn counts_invalidations(self) -> bool {
        self.table.counts_invalidations
    }

    pub fn release_awaits_invalidations(self) -> bool {
        self.counts_invalidations() && self.toolchain.is_at_least(AWAITS_INVALIDATIONS)
    }

    /// Whether every access must be done at a barrier, since one that faults there can hang the group.
    pub fn drains_at_barriers(self) -> bool {
        self.drains_at_barriers
    }

    /// Whether an atomic instruction works wherever its global memory may be.
    pub fn can_update(self, op: AtomicOp, scope: Scope, allocation: Allocation) -> bool {
        use AtomicOp::*;
        let Allocation { is_coarse_grained, is_on_device } = allocation;
        let is_supported = self.table.updates_fine_grained;
        let is_within_reach = is_coarse_grained || is_supported && scope < Scope::System;
        match op {
            _ if is_within_reach || crosses_pcie(op) => true,
            FloatAdd | FloatMin | FloatMax | PackedHalfAdd | PackedBFloatAdd | FloatCompareSwap => {
                is_supported && (is_on_device || !self.toolchain.is_at_least(GUARDS_FLOAT_ATOMICS))
            }
            _ => is_on_device || !self.toolchain.is_at_least(GUARDS_INTEGER_ATOMICS),
        }
    }

    pub fn row(self, scope: Scope) -> Row {
        let row = match scope {
            Scope::Wavefront => NOTHING,
            Scope::Workgroup if self.spans_units => self.table.across_units,
            Scope::Workgroup => self.table.within_unit,
            Scope::Agent => self.table.agent,
            Scope::System => self.table.system,
        };
        if self.skips_invalidations { Row { invalidations: &[], ..row } } else { row }
    }

    pub fn volatile(self) -> Row {
        self.table.volatile
    }

    /// The bits that some atomic or volatile access needs here. Others are only hints.
    pub fn bits(self, action: Action) -> u32 {
        self.table.system.bits(action) | self.table.volatile.bits(action)
    }

    /// The bits that an intrinsic's cache policy stands for.
    pub fn bits_of_policy(self, policy: u32) -> u32 {
        match self.table.has_scopes {
            true => SCOPES[policy as usize >> 3 & 3],
            false => policy & NEAR | if policy & 4 != 0 { self.bits(Action::Load) & DLC } else { 0 },
        }
    }

    /// Whether an access goes past a cache as an atomic or a volatile one does.
    pub fn is_coherent(self, action: Action, coherence: u32) -> bool {
        self.bits(action) & coherence & ALL != 0
    }
}

/// Whether the bus to the host has this atomic.
pub fn crosses_pcie(op: AtomicOp) -> bool {
    matches!(op, AtomicOp::Swap | AtomicOp::CompareSwap | AtomicOp::Add)
}

impl Row {
    pub fn bits(self, action: Action) -> u32 {
        match action {
            Action::Load => self.bits[0],
            Action::Store => self.bits[1],
            Action::Atomic(_) => self.bits[2],
        }
    }
}
