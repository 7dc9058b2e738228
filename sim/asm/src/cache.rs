//! What an instruction asks of the caches.

/// The bits of [`coherence`](crate::Instruction::coherence) for each scope that hardware can name, from the narrowest,
/// and for `dlc`.
pub const SCOPES: [u32; 4] = [0, 1, 3, 7];
pub const DLC: u32 = 1 << 3;
/// What a fence does. The bits below these are its [`coherence`](crate::Instruction::coherence).
pub const DROPS_VOLATILE_LINES: u32 = 1 << 4;
pub const DROPS_LINES: u32 = DROPS_VOLATILE_LINES | 1 << 5;
pub const DROPS_GL1: u32 = 1 << 6;
pub const DROPS_L2: u32 = 1 << 7;
pub const WRITES_BACK: u32 = 1 << 8;
pub const INVALIDATES: u32 = DROPS_LINES | DROPS_GL1 | DROPS_L2;
/// The same bits, for the scalar cache.
pub const SCALAR: u32 = 8;
/// Fixed-function hardware reads memory after a message, and other waves write it until an event.
pub const SIGNALS: u32 = 1 << 20;
pub const AWAITS_EVENT: u32 = 1 << 21;
pub const DROPS_INSTRUCTIONS: u32 = 1 << 22;

/// What each cache instruction does.
pub const CONTROLS: [(u32, &str); 9] = [
    (DROPS_VOLATILE_LINES, "buffer_wbinvl1_vol buffer_wbinvl1_sc"),
    (DROPS_LINES, "buffer_wbinvl1 buffer_gl0_inv buffer_inv global_inv"),
    (DROPS_GL1, "buffer_gl1_inv s_gl1_inv"),
    (DROPS_L2, "buffer_invl2"),
    (WRITES_BACK, "buffer_wbl2 global_wb"),
    (WRITES_BACK | DROPS_LINES, "global_wbinv"),
    (DROPS_VOLATILE_LINES << SCALAR, "s_dcache_inv_vol"),
    (DROPS_LINES << SCALAR, "s_dcache_inv"),
    (WRITES_BACK << SCALAR, "s_dcache_wb s_dcache_wb_vol"),
];
