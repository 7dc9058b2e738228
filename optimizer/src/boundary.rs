//! What surrounds a function.

use waveproof_sim::expr::Expr;
use waveproof_sim::reg::Reg;
use waveproof_sim::uop::RegSet;

/// What holds when a function starts, and what matters when it ends.
#[derive(Clone, Debug, Default)]
pub struct Boundary {
    /// The scalar registers, and the vector registers in the lanes that are then active.
    pub live_out: RegSet,
    /// The vector registers that matter in the other lanes too.
    pub live_out_inactive: RegSet,
    /// Whether it has a caller, for whom every VGPR matters in the lanes that were inactive at the call.
    pub is_callable: bool,
    pub assumptions: Vec<Expr>,
    /// `None` for any.
    pub mode: Option<u32>,
}

impl Boundary {
    /// Any input, with these registers observed in all lanes.
    pub fn snippet(live_out: impl IntoIterator<Item = Reg>) -> Boundary {
        let live_out: RegSet = live_out.into_iter().collect();
        Boundary { live_out_inactive: live_out.clone(), live_out, ..Boundary::default() }
    }
}
