//! The four words that describe a buffer, and the settings in them that the model does not follow.

use waveproof_asm::target::{BufferFields, Feature, Target};
use waveproof_uop::{Bit, Int};

use crate::context::{Inst, Probe};

const TYPE: u64 = 3 << 30;
/// gfx10 needs it set, and LLVM goes on setting it later.
const RESOURCE_LEVEL: u64 = 1 << 24;

/// These take the places of the channel selects, which count only in instructions that take the descriptor's format.
const NO_FORMAT: u64 = 1;
const RESERVED_SWIZZLE: u64 = 1 << 1;
const BOUNDED_SCRATCH: u64 = 1 << 2;
const WIDER_THAN_WAVE: u64 = 1 << 3;
const WIDER_THAN_ELEMENT: u64 = 1 << 4;

#[derive(Clone, Copy)]
pub struct Resource<'b>(pub Int<'b>);

impl<'b> Resource<'b> {
    pub fn base(self) -> Int<'b> {
        self.0.word(0).join(self.0.word(1).half(0))
    }

    pub fn stride(self) -> Int<'b> {
        self.0.word(1).field(16, 14)
    }

    pub fn records(self) -> Int<'b> {
        self.0.word(2)
    }

    pub fn adds_lane_id(self) -> Bit<'b> {
        self.0.word(3).bit(23)
    }

    /// The log of how many indices are interleaved.
    pub fn index_stride_log(self) -> Int<'b> {
        self.0.word(3).field(21, 2) + 3
    }

    pub fn bounds_check(self) -> Int<'b> {
        self.0.word(3).field(28, 2)
    }

    /// Whether elements of neighbouring indices are interleaved, and the log of their size if they are.
    pub fn swizzle(self, target: Target) -> (Bit<'b>, Int<'b>) {
        let words = self.0;
        if target.has(Feature::BufferSwizzleSize) {
            (words.word(1).field(30, 2).ne(0), words.word(1).field(30, 2) + 1)
        } else if target.has(Feature::BufferElementSize) {
            (words.word(1).bit(31), words.word(3).field(19, 2) + 1)
        } else {
            (words.word(1).bit(31), words.builder().word(2))
        }
    }

    /// Swizzling by lane is how scratch is laid out.
    pub fn is_scratch(self, target: Target) -> Bit<'b> {
        self.swizzle(target).0 & self.adds_lane_id() & self.stride().eq(0)
    }

    /// For a vector access of so many bytes.
    pub fn probe_settings(self, i: &Inst<'b>, bytes: u64) {
        let (target, word) = (i.target(), self.0.word(3));
        let (is_swizzled, element_log) = self.swizzle(target);
        let splits_elements = target.has(Feature::BufferElementSize) && !i.environment().has_wide_scratch_elements;
        let is_too_wide = is_swizzled & i.builder().bit(splits_elements) & (i.word(1) << element_log).lt(bytes);
        let settings = self.unusual_bits(target)
            | (is_swizzled & element_log.eq(3) & i.builder().bit(target.has(Feature::BufferSwizzleSize)))
                .select(RESERVED_SWIZZLE, 0)
            | is_too_wide.select(WIDER_THAN_ELEMENT, 0);
        let has_bounds = self.records().ne(u64::from(u32::MAX))
            | i.builder().bit(target.has(Feature::BufferOobSelect)) & !word.bit(29);
        let is_sparse = self.index_stride_log().gt(u64::from(i.target().wave().lanes().ilog2()));
        let of_scratch = has_bounds.select(BOUNDED_SCRATCH, 0) | is_sparse.select(WIDER_THAN_WAVE, 0);
        i.probe_settings(
            settings | self.is_scratch(target).select(of_scratch, 0),
            i.active(),
            "has a descriptor whose type, format, element size, reserved bits or scratch bounds are neither the usual \
             ones nor BEFORE's, and their effect is not modelled",
        );
    }

    /// A scalar load cannot leave its buffer, which LLVM counts on when it widens one. But the intrinsic is not
    /// speculatable, so that only a use shows that a descriptor is valid.
    pub fn probe_use(self, i: &Inst<'b>, lanes: Bit<'b>) {
        let has_lanes = if i.environment().probe == Probe::After { lanes & i.active() } else { lanes };
        i.probe_identity(
            self.0.resize(3),
            has_lanes & self.records().ne(0),
            "reads through a descriptor that BEFORE does not use on the same input, and that may not be valid",
        );
    }

    /// The last word's, as far as they are not what LLVM and the drivers give a buffer.
    fn unusual_bits(self, target: Target) -> Int<'b> {
        let word = self.0.word(3);
        let BufferFields { format, reserved, .. } = target.buffer_fields();
        let level =
            if target.has(Feature::BufferResourceLevel) { !word & RESOURCE_LEVEL } else { word.builder().word(0) };
        let is_stride = self.adds_lane_id() & word.builder().bit(target.has(Feature::BufferFormatExtendsStride));
        word & (TYPE | reserved) | level | is_stride.select(word & format, (word & format).eq(0).select(NO_FORMAT, 0))
    }
}
