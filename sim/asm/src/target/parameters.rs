//! The sizes, limits and field layouts that change from one generation to the next.

use std::ops::RangeInclusive;

use super::{Feature, Generation, Target};

/// The immediate offsets that each kind of memory instruction can encode.
pub(crate) struct OffsetRanges {
    pub scalar: RangeInclusive<i64>,
    pub scalar_buffer: RangeInclusive<i64>,
    pub buffer: RangeInclusive<i64>,
    pub flat: RangeInclusive<i64>,
    /// Scratch instructions have the same.
    pub global: RangeInclusive<i64>,
}

/// Masks of the last word of a buffer descriptor.
pub struct BufferFields {
    pub format: u64,
    /// With hashing, the heap, and the memory types besides the default and uncached, where those exist.
    pub reserved: u64,
    /// The format, element size and bounds check of scratch, as LLVM's `getScratchRsrcWords23` has them.
    pub of_scratch: u32,
}

#[rustfmt::skip]
impl Target {
    /// Chooses among the values for gfx6, gfx7, gfx8, gfx9, gfx10, gfx11 and gfx12.
    fn by_generation<T: Copy>(self, values: [T; Generation::COUNT]) -> T {
        values[self.generation() as usize]
    }

    /// How many numbered SGPRs an instruction can name.
    pub fn sgprs(self) -> u8 {
        self.by_generation([104, 104, 102, 102, 106, 106, 106])
    }

    /// The most words of VGPRs that a SIMD has on any processor of its kind.
    pub fn most_vgpr_words(self) -> u64 {
        1024 * if self.has(Feature::Cdna2) { 32 } else { self.by_generation([16, 16, 16, 16, 32, 48, 48]) }
    }

    /// The log of the most scratch that a wave may have, in bytes.
    pub fn wave_scratch_bits(self) -> u32 {
        self.by_generation([23, 23, 23, 23, 23, 23, 26])
    }

    pub(crate) fn trap_temporaries(self) -> u8 {
        self.by_generation([12, 12, 12, 16, 16, 16, 16])
    }

    /// How many different SGPRs and literals a vector instruction may read.
    pub(crate) fn constant_bus_limit(self) -> usize {
        self.by_generation([1, 1, 1, 1, 2, 2, 2])
    }

    /// The bits of `s_nop`'s operand that count.
    pub fn nop_mask(self) -> i64 {
        self.by_generation([7, 7, 15, 15, 15, 15, 15])
    }

    /// How many instructions an `s_clause` may safely cover, if there is one.
    pub fn max_clause_length(self) -> Option<usize> {
        self.by_generation([None, None, None, None, Some(63), Some(32), Some(32)])
    }

    /// The most LDS that a group can have.
    pub fn lds_bytes(self) -> u64 {
        1024 * if self.has(Feature::Cdna4) { 160 } else { self.by_generation([32, 64, 64, 64, 64, 64, 64]) }
    }

    /// The most bytes that a unit of `LDS_SIZE` has stood for in any LLVM.
    pub(crate) fn lds_granule(self) -> u64 {
        if self.has(Feature::Cdna4) { 2048 } else { self.by_generation([256, 512, 512, 512, 512, 512, 512]) }
    }

    /// The unit in which `TMPRING_SIZE` counts a wave's scratch, in bytes.
    pub(crate) fn scratch_granule(self) -> u64 {
        self.by_generation([1024, 1024, 1024, 1024, 1024, 256, 256])
    }

    /// Where `s_waitcnt` has vmcnt, expcnt and lgkmcnt.
    pub(crate) fn waitcnt_masks(self) -> [u16; 3] {
        self.by_generation([
            [0x000f, 0x70, 0x0f00],
            [0x000f, 0x70, 0x0f00],
            [0x000f, 0x70, 0x0f00],
            [0xc00f, 0x70, 0x0f00],
            [0xc00f, 0x70, 0x3f00],
            [0xfc00, 0x07, 0x03f0],
            [0xfc00, 0x07, 0x03f0],
        ])
    }

    pub(crate) fn offset_ranges(self) -> OffsetRanges {
        // Widths in bits, negative for a signed field.
        let [scalar, scalar_buffer, buffer, flat, global] = self.by_generation([
            [  8,  8, 12,  12, -13],
            [ 32, 32, 12,  12, -13],
            [ 20, 20, 12,  12, -13],
            [-21, 20, 12,  12, -13],
            [-21, 20, 12,  11, -12],
            [-21, 20, 12,  12, -13],
            [-24, 23, 23, -24, -24],
        ]).map(|bits: i32| match bits.abs() {
            width if bits > 0 => 0..=(1 << width) - 1,
            width => -1 << (width - 1)..=(1 << (width - 1)) - 1,
        });
        OffsetRanges { scalar, scalar_buffer, buffer, flat, global }
    }

    pub fn buffer_fields(self) -> BufferFields {
        let (format, reserved, of_scratch) = self.by_generation([
            (0x0f << 15, 0x2e00_0000, 0x0008_f000),
            (0x0f << 15, 0x2e00_0000, 0x0008_f000),
            (0x0f << 15, 0x2e00_0000, 0x0008_0000),
            (0x0f << 15, 0x3f18_0000, 0),
            (0x7f << 12, 0x0e18_0000, 0x3101_6000),
            (0x3f << 12, 0x0e1c_0000, 0x3101_6000),
            (0x3f << 12, 0x0e1c_0000, 0x3101_6000),
        ]);
        BufferFields { format, reserved, of_scratch }
    }
}
