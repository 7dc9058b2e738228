//! The formats of instruction words.

/// SDWA and DPP forms keep the encoding that they extend, and set [`Modifier::Sdwa`](crate::Modifier::Sdwa), `DppCtrl`
/// or `Dpp8`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    Sop1,
    Sop2,
    Sopc,
    Sopk,
    Sopp,
    Smem,
    Vop1,
    Vop2,
    Vopc,
    Vop3,
    Vop3p,
    Vopd,
    /// `v_interp_*` through LDS, before gfx11.
    Vintrp,
    /// `v_interp_*` from registers, since gfx11.
    Vinterp,
    LdsDirect,
    Ds,
    Flat,
    Global,
    Scratch,
    Mubuf,
    Mtbuf,
    Image,
    Export,
    /// No instruction: a directive such as `.long` among a function's instructions.
    Data,
}
