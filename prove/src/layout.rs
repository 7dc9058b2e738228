//! Where the caller keeps things in global memory.

use std::ops::Range;

use waveproof_reg::Reg;
use waveproof_uop::Int;

pub trait Layout {
    /// The unit in which memory is mapped.
    fn page_bytes(&self) -> u64;

    /// The windows around all that a program has to itself, which no pointer among its inputs leads into.
    fn private_windows(&self) -> &[Range<u64>];

    /// Where a side has constant data.
    fn constants(&self, side: usize) -> Vec<Range<u64>>;

    /// An aligned word of that data, or zero.
    fn constant_word(&self, side: usize, address: u64) -> u32;

    fn has_same_constants(&self) -> bool;

    /// What the runtime hands a kernel, which only the set-up writes.
    fn runtime(&self) -> Option<Runtime>;
}

pub struct Runtime {
    pub range: Range<u64>,
    /// From here to the end of `range`, memory keeps the arguments, at whichever address the kernel is given them.
    pub arguments: u64,
    /// The inputs that choose that address, low word first, and how.
    pub pointer: [Reg; 2],
    pub address: for<'b> fn([Int<'b>; 2]) -> Int<'b>,
}
