//! Scattered bytes of any memory.

use std::fmt;

use rustc_hash::FxHashMap;

use crate::layout;
use crate::uop::Space;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Location {
    pub space: Space,
    /// Which copy of the space: for scratch the lane, for LDS the number of barriers passed, for attributes M0.
    pub bank: u32,
    pub address: u64,
}

impl Location {
    pub fn global(address: u64) -> Location {
        Location { space: Space::Global, bank: 0, address }
    }

    /// Where a lane's address leads, after so many barriers.
    #[inline]
    pub(super) fn in_space(space: Space, address: u64, lane: usize, barriers: u32) -> Location {
        let bank = match space {
            Space::Global | Space::UndefBits => 0,
            Space::Lds => barriers,
            Space::Scratch => lane as u32,
            Space::Attribute => (address >> 32) as u32,
        };
        Location { space, bank, address }.offset(0)
    }

    /// The aligned words of so many bytes from here, each with its bit offset from the first and the bits covered.
    #[inline]
    pub(super) fn pieces(self, bytes: usize) -> impl Iterator<Item = (Location, u32, u32)> {
        let covered = ((1u128 << (8 * bytes)) - 1) << self.shift();
        let word = move |n: u32| (self.word().offset(4 * u64::from(n)), 32 * n, (covered >> (32 * n)) as u32);
        (0..3).map(word).take_while(|&(.., mask)| mask != 0)
    }

    /// The place in [`Space::UndefBits`] that describes it. That is its flat address, with each lane's scratch apart.
    pub fn undef_bits(self) -> Location {
        let high = match self.space {
            Space::Lds => layout::SHARED_APERTURE,
            Space::Scratch => layout::PRIVATE_APERTURE + self.bank,
            _ => 0,
        };
        Location { space: Space::UndefBits, bank: 0, address: u64::from(high) << 32 | self.address }
    }

    /// Only global addresses, and those of free bits, have more than 32 bits.
    pub fn offset(self, bytes: u64) -> Location {
        let address = self.address.wrapping_add(bytes);
        let is_wide = matches!(self.space, Space::Global | Space::UndefBits);
        Location { address: if is_wide { address } else { address & 0xffff_ffff }, ..self }
    }

    /// The aligned word that it is in.
    pub fn word(self) -> Location {
        Location { address: self.address & !3, ..self }
    }

    /// Its bit offset in that word.
    pub fn shift(self) -> u32 {
        8 * (self.address & 3) as u32
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Location { space, bank, address } = *self;
        match space {
            Space::Global => write!(f, "memory[{address:#x}]"),
            Space::Lds if bank == 0 => write!(f, "lds[{address:#x}]"),
            Space::Lds => write!(f, "lds[{address:#x}] after barrier {bank}"),
            Space::Scratch => write!(f, "scratch[{address:#x}] of lane {bank}"),
            Space::UndefBits => write!(f, "slack[{address:#x}]"),
            Space::Attribute => write!(f, "attributes[{address:#x}] for m0 = {bank:#x}"),
        }
    }
}

pub(super) const PAGE_WORDS: usize = 16;

/// Words that tend to be touched together: neighbouring addresses or, in scratch, neighbouring lanes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Page {
    /// Zero outside the mask.
    pub values: [u32; PAGE_WORDS],
    /// The bits that are there.
    pub masks: [u32; PAGE_WORDS],
}

/// The first word of an aligned word's page, and its place there.
#[inline]
fn page_of(at: Location) -> (Location, usize) {
    match at.space {
        Space::Scratch => (Location { bank: at.bank & !(PAGE_WORDS as u32 - 1), ..at }, at.bank as usize % PAGE_WORDS),
        _ => (
            Location { address: at.address & !(4 * PAGE_WORDS as u64 - 1), ..at },
            (at.address / 4) as usize % PAGE_WORDS,
        ),
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bytes(FxHashMap<Location, Page>);

impl Bytes {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub(super) fn page_count(&self) -> usize {
        self.0.len()
    }

    pub(super) fn page(&self, first: Location) -> Option<&Page> {
        self.0.get(&first)
    }

    pub(super) fn page_mut(&mut self, first: Location) -> &mut Page {
        self.0.entry(first).or_default()
    }

    /// The value and the mask of an aligned word. The value is zero outside the mask.
    #[inline]
    pub fn word(&self, at: Location) -> (u32, u32) {
        let (first, n) = page_of(at);
        self.page(first).map_or((0, 0), |page| (page.values[n], page.masks[n]))
    }

    #[inline]
    pub fn set_word(&mut self, at: Location, value: u32, mask: u32) {
        self.replace_word(at, value, mask);
    }

    /// The same, and whether any of those bits was there already.
    #[inline]
    pub(super) fn replace_word(&mut self, at: Location, value: u32, mask: u32) -> bool {
        let (first, n) = page_of(at);
        let page = self.page_mut(first);
        let was_there = page.masks[n] & mask != 0;
        page.values[n] = page.values[n] & !mask | value & mask;
        page.masks[n] |= mask;
        was_there
    }

    pub fn remove_word(&mut self, at: Location) {
        let (first, n) = page_of(at);
        let page = self.page_mut(first);
        (page.values[n], page.masks[n]) = (0, 0);
        if page.masks == [0; PAGE_WORDS] {
            self.0.remove(&first);
        }
    }

    pub fn write(&mut self, start: Location, bytes: &[u8]) {
        for (&byte, at) in bytes.iter().zip((0..).map(|n| start.offset(n))) {
            self.set_word(at.word(), u32::from(byte) << at.shift(), 0xff << at.shift());
        }
    }

    /// Each word with its value and mask, in no order.
    pub fn words(&self) -> impl Iterator<Item = (Location, u32, u32)> {
        self.words_where(|_| true)
    }

    /// The same, but a page is passed over if its first word fails the test.
    pub fn words_where(&self, test: impl Fn(Location) -> bool) -> impl Iterator<Item = (Location, u32, u32)> {
        Bytes::words_of(self.0.iter().filter(move |&(&first, _)| test(first)))
    }

    /// The same, but a page is also passed over if `other` has just the same bytes there.
    pub fn words_unlike<'b>(
        &'b self,
        other: &'b Bytes,
        test: impl Fn(Location) -> bool,
    ) -> impl Iterator<Item = (Location, u32, u32)> {
        Bytes::words_of(self.0.iter().filter(move |&(&first, page)| test(first) && other.page(first) != Some(page)))
    }

    fn words_of<'b>(
        pages: impl Iterator<Item = (&'b Location, &'b Page)>,
    ) -> impl Iterator<Item = (Location, u32, u32)> {
        pages.flat_map(|(&first, page)| {
            let place = move |n: usize| match first.space {
                Space::Scratch => Location { bank: first.bank + n as u32, ..first },
                _ => first.offset(4 * n as u64),
            };
            (0..PAGE_WORDS).filter(|&n| page.masks[n] != 0).map(move |n| (place(n), page.values[n], page.masks[n]))
        })
    }

    /// The stretches of consecutive bytes, in order.
    pub fn runs(&self) -> Vec<(Location, Vec<u8>)> {
        let mut words: Vec<_> = self.words().collect();
        words.sort_unstable();
        let mut runs: Vec<(Location, Vec<u8>)> = Vec::new();
        for (word, value, mask) in words {
            for at in (0..4).map(|n| word.offset(n)).filter(|at| mask >> at.shift() & 1 == 1) {
                let byte = (value >> at.shift()) as u8;
                match runs.last_mut() {
                    Some((start, bytes)) if start.offset(bytes.len() as u64) == at => bytes.push(byte),
                    _ => runs.push((at, vec![byte])),
                }
            }
        }
        runs
    }
}
