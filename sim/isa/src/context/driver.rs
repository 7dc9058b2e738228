//! The addresses that the driver chooses. They are inputs, so that no code is right by relying on the usual ones.

use waveproof_asm::target::{Feature, Target, Wave};
use waveproof_reg::{Dispatch, Reg};
use waveproof_uop::{Bit, Int};

use crate::layout::{self, ADDRESS_LIMIT, KERNARG_ALIGN};

/// A wave's scratch starts on a multiple of this.
const SCRATCH_ALIGN: u64 = 256;

/// Reads each choice from the [`Dispatch`] registers, and keeps only the bits that it can have.
#[derive(Clone, Copy)]
pub struct Driver<R> {
    pub target: Target,
    pub registers: R,
}

impl<'b, R: Fn(Reg) -> Int<'b>> Driver<R> {
    fn input(&self, field: Dispatch) -> Int<'b> {
        (self.registers)(Reg::Dispatch(field))
    }

    /// The address of a kernel's arguments.
    pub fn kernarg(&self) -> Int<'b> {
        kernarg_from(Dispatch::KERNARG.map(|word| self.input(word)))
    }

    /// The high words of the flat addresses that reach LDS and scratch. Since gfx9 their low halves are zero.
    pub fn apertures(&self) -> [Int<'b>; 2] {
        let mask = if self.target.has(Feature::ApertureRegs) { 0xffff_0000 } else { 0xffff_ffff };
        Dispatch::APERTURES.map(|aperture| self.input(aperture) & mask)
    }

    /// Whether the apertures are apart from each other and from all global memory.
    pub fn has_valid_apertures(&self) -> Bit<'b> {
        let [shared, private] = self.apertures();
        shared.ne(private) & !is_canonical(shared) & !is_canonical(private)
    }

    /// Whether a flat address with this high word reaches LDS, and whether scratch.
    pub fn in_apertures(&self, high: Int<'b>) -> [Bit<'b>; 2] {
        let apertures = self.apertures();
        let own = apertures.iter().position(|aperture| aperture.id() == high.id());
        [0, 1].map(|n| own.map_or_else(|| high.eq(apertures[n]), |own| high.builder().bit(own == n)))
    }

    /// Where the scratch memory of all waves starts.
    pub fn scratch_base(&self) -> Int<'b> {
        let [low, high] = [0, 1].map(|word| self.input(Dispatch::ScratchBase(word)));
        (low & !(SCRATCH_ALIGN - 1)).join(high & ((ADDRESS_LIMIT >> 32) - 1))
    }

    pub fn scratch_offset(&self) -> Int<'b> {
        self.input(Dispatch::ScratchOffset) & !(SCRATCH_ALIGN - 1)
    }

    /// Where this wave's scratch starts.
    pub fn own_scratch(&self) -> Int<'b> {
        self.scratch_base() + self.scratch_offset()
    }

    /// The buffer descriptor that a kernel gets for scratch: swizzled by lane, with no bound.
    pub fn scratch_descriptor(&self) -> Int<'b> {
        let (base, is_wave64) = (self.scratch_base(), self.target.wave() == Wave::W64);
        let swizzle = if self.target.has(Feature::BufferSwizzleSize) { 1 << 30 } else { 1 << 31 };
        let (add_lane_id, index_stride) = (1 << 23, if is_wave64 { 3 } else { 2 });
        let rest = self.target.buffer_fields().of_scratch;
        let [records, format] =
            [u32::MAX, add_lane_id | index_stride << 21 | rest].map(|word| base.builder().word(word));
        base.word(0).join(base.word(1) | swizzle).join(records).join(format)
    }

    /// The value that a graphics driver patches in for a symbol.
    pub fn symbol(&self, name: &str) -> Option<Int<'b>> {
        let word = ["SCRATCH_RSRC_DWORD0", "SCRATCH_RSRC_DWORD1"].iter().position(|&symbol| symbol == name)?;
        Some(self.scratch_descriptor().word(word))
    }

    /// What code has to put in FLAT_SCRATCH for flat and scratch instructions to find the wave's scratch.
    pub fn flat_scratch(&self) -> Vec<(Reg, Int<'b>)> {
        let own = self.own_scratch();
        if self.target.has(Feature::ArchitectedScratch) || !self.target.has(Feature::FlatAddressSpace) {
            Vec::new()
        } else if self.target.has(Feature::FlatScratchIsPointer) {
            vec![(Reg::FlatScratchLo, own.word(0)), (Reg::FlatScratchHi, own.word(1))]
        } else {
            vec![(Reg::FlatScratchHi, own.word(0) >> 8)]
        }
    }

    /// Whether a flat or scratch instruction would now miss the wave's scratch.
    pub fn lacks_flat_scratch(&self) -> Bit<'b> {
        let is_checked = self.scratch_base().ne(0);
        if is_checked.constant() == Some(false) {
            return is_checked;
        }
        let wrong = self.flat_scratch().into_iter().map(|(reg, value)| is_checked & (self.registers)(reg).ne(value));
        wrong.fold(is_checked & !is_checked, |any, wrong| any | wrong)
    }

    /// How far a swizzled buffer's base and scalar offset are into the wave's scratch, and whether they miss it.
    pub fn place_in_scratch(&self, base: Int<'b>, offset: Int<'b>) -> (Int<'b>, Bit<'b>) {
        let distance = base - self.own_scratch() + offset;
        (distance.word(0), self.scratch_base().ne(0) & distance.word(1).ne(0))
    }
}

/// The address of a kernel's arguments, given [`Dispatch::KERNARG`].
pub fn kernarg_from([low, high]: [Int; 2]) -> Int {
    (low & !u64::from(KERNARG_ALIGN - 1)).join(high & u64::from(layout::KERNARG_WINDOWS) | layout::KERNARG >> 32)
}

/// Whether an address with this high word can be mapped: its top 17 bits are alike.
pub fn is_canonical(high: Int) -> Bit {
    (high + (ADDRESS_LIMIT >> 32)).lt(ADDRESS_LIMIT >> 31)
}
