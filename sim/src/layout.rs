//! Where things are in the simulated address space. Hardware leaves these choices to the driver.

use std::ops::Range;

use crate::target::{Generation, Target, Wave};

/// What the runtime hands a kernel. It is never part of the kernel's result.
pub const RUNTIME: Range<u64> = 0x7d00_0000_0000..0x7d01_0000_0000;
pub const DISPATCH_PACKET: u64 = RUNTIME.start + 0x1000;
pub const QUEUE: u64 = RUNTIME.start + 0x2000;
pub const KERNARG: u64 = RUNTIME.start + 0x10_0000;

/// The high words of the flat addresses that reach LDS and scratch. Their low halves must be zero, and the rest is
/// unlike any boundary value, so that a generated pointer does not land there by chance.
pub const SHARED_APERTURE: u32 = 0x7d5a_0000;
pub const PRIVATE_APERTURE: u32 = 0x6b39_0000;

/// The buffer descriptor through which code reaches scratch: base zero, swizzled by lane, with no bound.
pub fn scratch_descriptor(target: Target) -> [u32; 4] {
    let swizzle = if target.generation() >= Generation::Gfx11 { 1 << 30 } else { 1 << 31 };
    let index_stride = if target.wave() == Wave::W64 { 3 } else { 2 };
    let add_lane_id = 1 << 23;
    [0, swizzle, u32::MAX, add_lane_id | index_stride << 21]
}

/// The value that a graphics driver patches in for a symbol.
pub fn driver_symbol(name: &str, target: Target) -> Option<u32> {
    let word = ["SCRATCH_RSRC_DWORD0", "SCRATCH_RSRC_DWORD1"].iter().position(|&symbol| symbol == name)?;
    Some(scratch_descriptor(target)[word])
}
