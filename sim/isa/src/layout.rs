//! Where things are in the simulated address space, unless the [`Dispatch`](waveproof_reg::Dispatch) says otherwise.

use std::ops::Range;

/// What the runtime hands a kernel. It is never part of the kernel's result.
pub const RUNTIME: Range<u64> = 0x7d00_0000_0000..0x7d11_0000_0000;
pub const DISPATCH_PACKET: u64 = RUNTIME.start + 0x1000;
pub const QUEUE: u64 = RUNTIME.start + 0x2000;
/// Memory keeps a kernel's arguments here, at whichever higher address the kernel is given them.
pub const KERNARG: u64 = RUNTIME.start + 0x10_0000;
pub const KERNARG_ALIGN: u32 = 16;
/// The bits in which the high word of that address may differ from this one's.
pub const KERNARG_WINDOWS: u32 = 0xf;

/// The high words of the flat addresses that reach LDS and scratch. Their low halves must be zero, and the rest is
/// unlike any boundary value, so that a generated pointer does not land there by chance.
pub const SHARED_APERTURE: u32 = 0x7d5a_0000;
pub const PRIVATE_APERTURE: u32 = 0x6b39_0000;

/// The unit in which global memory is mapped.
pub const PAGE_BYTES: u64 = 4096;
/// A process has the addresses below this. With its sign bits set, the same amount above is a graphics driver's.
pub const ADDRESS_LIMIT: u64 = 1 << 47;

/// Where memory keeps the byte at a global address, given the two words of [`Dispatch::KERNARG`](waveproof_reg::Dispatch).
#[inline]
pub fn home_of(address: u64, [low, high]: [u32; 2]) -> u64 {
    let start = u64::from(high & KERNARG_WINDOWS) << 32 | u64::from(low & !(KERNARG_ALIGN - 1));
    let moved_by = start.wrapping_sub(KERNARG - RUNTIME.start);
    if (KERNARG..RUNTIME.end).contains(&address) { address.wrapping_sub(moved_by) } else { address }
}
