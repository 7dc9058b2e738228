//! Where things are in the simulated address space, unless the [`Dispatch`](crate::reg::Dispatch) says otherwise.

use std::ops::Range;

/// What the runtime hands a kernel. It is never part of the kernel's result.
pub const RUNTIME: Range<u64> = 0x7d00_0000_0000..0x7d02_0000_0000;
pub const DISPATCH_PACKET: u64 = RUNTIME.start + 0x1000;
pub const QUEUE: u64 = RUNTIME.start + 0x2000;
/// Memory keeps a kernel's arguments here, at whichever higher address the kernel is given them.
pub const KERNARG: u64 = RUNTIME.start + 0x10_0000;
pub const KERNARG_ALIGN: u32 = 16;

/// The high words of the flat addresses that reach LDS and scratch. Their low halves must be zero, and the rest is
/// unlike any boundary value, so that a generated pointer does not land there by chance.
pub const SHARED_APERTURE: u32 = 0x7d5a_0000;
pub const PRIVATE_APERTURE: u32 = 0x6b39_0000;

/// The unit in which global memory is mapped.
pub const PAGE_BYTES: u64 = 4096;
/// A process has the addresses below this. With its sign bits set, the same amount above is a graphics driver's.
pub const ADDRESS_LIMIT: u64 = 1 << 47;

/// Where memory keeps the byte at a global address, if the kernel's arguments were given with this low word.
#[inline]
pub fn home_of(address: u64, kernarg_low: u32) -> u64 {
    let moved_by = u64::from(kernarg_low & !(KERNARG_ALIGN - 1)).wrapping_sub(KERNARG - RUNTIME.start);
    if (KERNARG..RUNTIME.end).contains(&address) { address.wrapping_sub(moved_by) } else { address }
}
