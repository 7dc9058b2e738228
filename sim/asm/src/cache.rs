//! What an instruction asks of the caches.

use crate::{Instruction, Modifier};

/// The bits of [`Instruction::coherence`] for each scope that hardware can name, from the narrowest, and for `dlc`.
pub const SCOPES: [u32; 4] = [0, 1, 3, 7];
pub const DLC: u32 = 1 << 3;
/// What a fence does. The bits below these are its [`Instruction::coherence`].
pub const DROPS_VOLATILE_LINES: u32 = 1 << 4;
pub const DROPS_LINES: u32 = DROPS_VOLATILE_LINES | 1 << 5;
pub const DROPS_GL1: u32 = 1 << 6;
pub const DROPS_L2: u32 = 1 << 7;
pub const WRITES_BACK: u32 = 1 << 8;
/// The same bits, for the scalar cache.
const SCALAR: u32 = 8;
/// Fixed-function hardware reads memory after a message, and other waves write it until an event.
pub const SIGNALS: u32 = 1 << 20;
pub const AWAITS_EVENT: u32 = 1 << 21;
pub const EVENT_SHIFT: u32 = 24;

pub const CONTROLS: [(&str, u32); 9] = [
    ("buffer_wbinvl1_vol buffer_wbinvl1_sc", DROPS_VOLATILE_LINES),
    ("buffer_wbinvl1 buffer_gl0_inv buffer_inv global_inv", DROPS_LINES),
    ("buffer_gl1_inv s_gl1_inv", DROPS_GL1),
    ("buffer_invl2", DROPS_L2),
    ("buffer_wbl2 global_wb", WRITES_BACK),
    ("global_wbinv", WRITES_BACK | DROPS_LINES),
    ("s_dcache_inv_vol", DROPS_VOLATILE_LINES << SCALAR),
    ("s_dcache_inv", DROPS_LINES << SCALAR),
    ("s_dcache_wb s_dcache_wb_vol", WRITES_BACK << SCALAR),
];

impl Instruction {
    /// What it writes back or invalidates, and how far, as a set. Empty unless it is a cache instruction.
    pub fn cache_effects(&self) -> u32 {
        let control = CONTROLS.iter().find(|(names, _)| names.split(' ').any(|name| name == self.mnemonic));
        control.map_or(0, |&(_, effects)| effects | self.coherence(false))
    }

    /// For a load: whether it lets the cache drop what was stored there without writing it back.
    pub fn is_last_use(&self) -> bool {
        const LAST_USE: i64 = 3;
        const SYSTEM: i64 = 3;
        self.modifier(Modifier::TemporalHint) == Some(LAST_USE) && self.modifier(Modifier::Scope) != Some(SYSTEM)
    }

    /// The caches that its bits take it past, as a set: a wider scope has the bits of each narrower one.
    ///
    /// In an atomic, `glc` and `sc0` only ask for the old value.
    pub fn coherence(&self, is_atomic: bool) -> u32 {
        let has = |modifier| self.modifier(modifier).is_some_and(|value| value != 0);
        let near = !is_atomic && (has(Modifier::Glc) || has(Modifier::Sc0));
        let scope = self.modifier(Modifier::Scope).unwrap_or(i64::from(near) + 2 * i64::from(has(Modifier::Sc1)));
        ((1 << scope) - 1) | if has(Modifier::Dlc) { DLC } else { 0 }
    }
}
