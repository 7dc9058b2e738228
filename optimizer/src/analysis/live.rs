//! Which registers may still be read.
//!
//! A vector write replaces only the active lanes, so a register can be dead in those and live in the others. The two
//! are followed apart, and mix where exec changes. A rewrite never touches an inactive lane, so it asks only of the
//! active ones.

use std::sync::LazyLock;

use waveproof_sim::reg::Reg;

use super::{Effect, Purity, Regs};

/// Hardware reads these in ways that no micro-op shows.
static ALWAYS: LazyLock<Regs> = LazyLock::new(|| {
    let named = [Reg::ExecLo, Reg::ExecHi, Reg::M0, Reg::Mode, Reg::FlatScratchLo, Reg::FlatScratchHi];
    named.into_iter().chain((0..16).map(Reg::Ttmp)).collect()
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Live {
    /// Scalar registers, and vector registers in the active lanes.
    pub active: Regs,
    pub inactive: Regs,
}

impl Live {
    pub const ALL: Live = Live { active: Regs::ALL, inactive: Regs::VECTOR };

    pub fn new(active: Regs, inactive: Regs) -> Live {
        Live { active: active | *ALWAYS, inactive }
    }

    pub fn none() -> Live {
        Live::new(Regs::default(), Regs::default())
    }

    pub fn union(self, other: Live) -> Live {
        Live { active: self.active | other.active, inactive: self.inactive | other.inactive }
    }

    /// Whether an instruction that this follows could go.
    pub fn ignores(&self, effect: &Effect) -> bool {
        effect.purity == Purity::Pure
            && !effect.writes.meets(self.active)
            && !(effect.crosses_lanes && effect.writes.meets(self.inactive))
    }

    /// What is live before an instruction that this follows.
    pub fn before(self, effect: &Effect) -> Live {
        let Live { mut active, mut inactive } = self;
        if effect.disables_lanes {
            active |= self.inactive;
        }
        if effect.enables_lanes {
            inactive |= self.active & Regs::VECTOR;
        }
        if effect.crosses_lanes {
            inactive |= effect.reads & Regs::VECTOR;
        }
        Live::new((active - effect.writes) | effect.reads, inactive)
    }
}
