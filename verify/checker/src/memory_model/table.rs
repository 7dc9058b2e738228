//! What each target needs for each scope: the code sequences of AMDGPUUsage's "Memory Model", as `SIMemoryLegalizer`
//! emits them. Where releases of LLVM differ, a row has the least that any since 19 asks for.
//!
//! LDS has no cache and needs no row: it is waited for wherever it is ordered with anything else.

use waveproof_ir::Scope;
use waveproof_sim::isa::cache::{DLC, DROPS_GL1, DROPS_L2, DROPS_LINES, DROPS_VOLATILE_LINES, SCOPES, WRITES_BACK};
use waveproof_sim::memory::Action;
use waveproof_sim::target::{Feature, Generation};

use crate::Assembly;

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
    pub invalidations: &'static [u32],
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
    Table { within_unit: NOTHING, across_units: past_l1, agent: past_l1, system: past_l1, volatile }
};
const CDNA2: Table = Table { system: row([NEAR, 0, 0], Some(WRITES_BACK), &[DROPS_L2, DROPS_VOLATILE_LINES]), ..GCN };
const CDNA3: Table = Table {
    within_unit: Row { bits: [NEAR, NEAR, 0], ..NOTHING },
    across_units: row([NEAR, NEAR, 0], None, &[DROPS_LINES | NEAR]),
    agent: row([FAR, FAR, 0], Some(WRITES_BACK | FAR), &[DROPS_LINES | FAR]),
    system: row([ALL, ALL, FAR], Some(WRITES_BACK | ALL), &[DROPS_LINES | ALL]),
    volatile: row([ALL, ALL, 0], None, &[]),
};
const GFX10: Table = {
    let past_gl1 = row([NEAR | DLC, 0, 0], None, &[DROPS_GL1, DROPS_LINES]);
    let (across_units, volatile) = (row([NEAR, 0, 0], None, &[DROPS_LINES]), row([NEAR | DLC, 0, 0], None, &[]));
    Table { within_unit: NOTHING, across_units, agent: past_gl1, system: past_gl1, volatile }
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
};

/// A table, with the way that a work-group runs.
#[derive(Clone, Copy, Debug)]
pub struct Rules {
    table: &'static Table,
    spans_units: bool,
    skips_invalidations: bool,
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
        let spans_units = if target.has(Feature::WgpMode) {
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

    /// Whether an access goes past a cache as an atomic or a volatile one does.
    pub fn is_coherent(self, action: Action, coherence: u32) -> bool {
        self.bits(action) & coherence & ALL != 0
    }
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
