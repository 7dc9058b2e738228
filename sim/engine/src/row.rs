//! The engine's storage.

use std::cell::Cell;
use std::hint::black_box;

/// How many waves run side by side.
pub const WAVES: usize = 16;

/// One word of each wave.
pub type Words = [u32; WAVES];

/// [`Words`] in place. It is a cell because a step may write the column that it reads.
#[derive(Clone, Debug, Default)]
#[repr(align(64))]
pub struct Row(Cell<Words>);

impl Row {
    #[inline(always)]
    pub fn get(&self) -> Words {
        self.0.get()
    }

    #[inline(always)]
    pub fn set(&self, words: Words) {
        self.0.set(words);
    }

    /// Each wave's word.
    #[inline(always)]
    pub fn cells(&self) -> &[Cell<u32>; WAVES] {
        self.0.as_array_of_cells()
    }

    /// `array::from_fn`, but certain to be inlined into vector code.
    #[inline(always)]
    pub fn each(mut word: impl FnMut(usize) -> u32) -> Words {
        let mut words = [0; WAVES];
        for (wave, slot) in words.iter_mut().enumerate() {
            *slot = word(wave);
        }
        words
    }

    /// All ones for each wave in the mask.
    #[inline(always)]
    pub fn from_mask(waves: u16) -> Words {
        Row::each(|wave| if u32::from(waves) & 1 << wave != 0 { u32::MAX } else { 0 })
    }

    /// The mask of waves whose word is not zero.
    #[inline(always)]
    pub fn to_mask(words: Words) -> u16 {
        let bits = Row::each(|wave| if words[wave] != 0 { 1 << wave } else { 0 });
        // Kept in memory, or the compiler would take the comparisons apart and join them one by one.
        black_box(&bits).iter().fold(0, |mask, bit| mask | bit) as u16
    }

    /// Ends one turn of a loop over rows. Without it, the compiler may vectorise across rows, with gathers.
    #[inline(always)]
    pub fn end_of_row() {
        black_box(());
    }
}

/// A word's rows: one for each lane, or one for all.
#[derive(Clone, Copy, Debug)]
pub struct Column<'m>(pub &'m [Row]);

impl<'m> Column<'m> {
    #[inline(always)]
    pub fn row(self, lane: usize) -> &'m Row {
        &self.0[lane & (self.0.len() - 1)]
    }

    #[inline(always)]
    pub fn get(self, wave: usize, lane: usize) -> u32 {
        self.row(lane).cells()[wave].get()
    }

    #[inline(always)]
    pub fn set(self, wave: usize, lane: usize, value: u32) {
        self.row(lane).cells()[wave].set(value);
    }

    /// Copies a column of the same height.
    #[inline(always)]
    pub fn copy_from(self, source: Column) {
        for (row, source) in self.0.iter().zip(source.0) {
            row.set(source.get());
        }
    }
}

/// The positions of a mask's set bits, rising.
#[inline(always)]
pub fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(lowest)
    })
}
