//! A memory for one wave, in which every address works.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Action, Bytes, Fence, Footprint, Location};
use crate::asm::{IMAGE, Segment};
use crate::engine::{Access, MemoryError, set_bits};
use crate::layout::{self, PAGE_BYTES};
use crate::uop::{Event, SET_UP, Space};

/// The most stores that a wave may make. An event, or a store to a new part of memory, counts as several.
const MAX_RECORDS: usize = 1 << 24;

/// Gives each aligned word its first value, from a seed.
pub trait Fill: Send + Sync {
    fn word(&self, seed: u64, at: Location) -> u32;

    /// The global words around these addresses, in one call.
    fn global_words(&self, seed: u64, addresses: &[u64], words: &mut [u32]);
}

pub type Filler = Arc<dyn Fill>;

/// A store by one lane, within one aligned word.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    pub at: Location,
    pub value: u32,
    pub mask: u32,
    pub lane: u8,
    pub is_atomic: bool,
    /// Its access in the [`Footprint`], if one is kept.
    pub time: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Emitted {
    pub event: Event,
    /// Each active lane, with its value.
    pub values: Vec<(u8, u32)>,
}

/// A word starts as the kernel's set-up left it, or as it is given, or else as the `image` or the `filler` has it,
/// or else as zero.
///
/// Other waves may change LDS while this one waits at a barrier, so each barrier starts a new bank of it. Without a
/// filler, a word that the new bank is not given carries over from the last.
#[derive(Clone, Default)]
pub struct WaveMemory {
    pub image: Arc<[Segment]>,
    pub filler: Option<Filler>,
    pub seed: u64,
    /// The two words of the address at which the kernel got its arguments, if not the usual one.
    pub kernarg: Option<[u32; 2]>,
    /// When present, collects the first values of the bytes that are read.
    pub reads: Option<Bytes>,
    /// With it, the memory serves a trial: it keeps a footprint, leaves spills out of that and of its stores, and
    /// past this many records drops its stores and [`WaveMemory::is_full`]. The other waves go on.
    pub capacity: Option<usize>,
    /// Keeps spills and reloads in the footprint even with a `capacity`, which is several times slower.
    pub logs_spills: bool,
    /// The first addresses of the global pages that it is a fault to touch.
    pub unmapped: BTreeSet<u64>,
    given: Bytes,
    preset: Bytes,
    pub(super) written: Bytes,
    /// A bit for each [`Space`] that `written` has anything in, and one for each in which a byte was written twice.
    pub(super) written_spaces: u8,
    rewritten_spaces: u8,
    /// A filter with a bit for each global page that is preset or written, shared with many that are not.
    changed_pages: [u64; 4],
    /// Without a filler: the address and bank of each word of LDS that is given or written.
    lds_banks: BTreeSet<(u64, u32)>,
    stores: Vec<Touch>,
    footprint: Footprint,
    events: Vec<Emitted>,
    pub(super) barriers: u32,
}

impl WaveMemory {
    pub fn new(given: Bytes, image: Arc<[Segment]>) -> WaveMemory {
        let mut memory = WaveMemory { given, image, ..WaveMemory::default() };
        memory.reset();
        memory
    }

    /// Takes effect at the next [`WaveMemory::reset`].
    pub fn give(&mut self, bytes: &Bytes) {
        self.given.clone_from(bytes);
    }

    /// Forgets what a run did.
    pub fn reset(&mut self) {
        self.preset.clear();
        self.written.clear();
        self.stores.clear();
        self.footprint.clear();
        self.events.clear();
        self.lds_banks =
            self.given.words_where(|at| at.space == Space::Lds).map(|(at, ..)| (at.address, at.bank)).collect();
        (self.written_spaces, self.rewritten_spaces, self.changed_pages, self.barriers) = (0, 0, [0; 4], 0);
    }

    pub fn written(&self) -> &Bytes {
        &self.written
    }

    pub fn has_written(&self, space: Space) -> bool {
        self.written_spaces >> space as u8 & 1 == 1
    }

    /// Whether some byte of a space was written more than once.
    pub fn has_rewritten(&self, space: Space) -> bool {
        self.rewritten_spaces >> space as u8 & 1 == 1
    }

    /// False only if nothing was stored to the page of a global address.
    #[inline]
    pub fn may_have_changed(&self, address: u64) -> bool {
        let (word, bit) = filter_place(address);
        self.changed_pages[word] & bit != 0
    }

    pub fn stores(&self) -> &[Touch] {
        &self.stores
    }

    pub fn footprint(&self) -> &Footprint {
        &self.footprint
    }

    pub fn events(&self) -> &[Emitted] {
        &self.events
    }

    /// An aligned word as it is now.
    pub fn word(&self, at: Location) -> u32 {
        let (value, mask) = self.written.word(at);
        if mask == !0 { value } else { value | self.first_value(at) & !mask }
    }

    /// An aligned word before any store to its bank.
    pub fn first_value(&self, at: Location) -> u32 {
        self.trace_first_value(at, !0, |_, _, _| {})
    }

    /// The `wanted` bits of the same. `source` is told each word of the input that they come from, with its bits.
    pub fn trace_first_value(&self, at: Location, mut wanted: u32, mut source: impl FnMut(Location, u32, u32)) -> u32 {
        let mut value = 0;
        let mut take = |(contents, mask): (u32, u32), input: Option<Location>| {
            input.filter(|_| mask & wanted != 0).inspect(|&from| source(from, contents, mask & wanted));
            (value, wanted) = (value | contents & mask & wanted, wanted & !mask);
            wanted == 0
        };
        let mut is_done = at.space == Space::UndefBits
            || !self.preset.is_empty() && take(self.preset.word(at), None)
            || !self.given.is_empty() && take(self.given.word(at), Some(at));
        if at.space == Space::Lds && self.filler.is_none() {
            let earlier = self.lds_banks.range((at.address, 0)..(at.address, at.bank)).rev();
            let mut earlier = earlier.map(|&(_, bank)| Location { bank, ..at });
            is_done = is_done
                || earlier.any(|at| take(self.written.word(at), None) || take(self.given.word(at), Some(at)))
                || take((0, !0), Some(Location { bank: 0, ..at }));
        }
        if !is_done {
            let filled = || self.filler.as_ref().map_or(0, |filler| filler.word(self.seed, at));
            let constant = self.image_word(at);
            take((constant.unwrap_or_else(filled), !0), constant.is_none().then_some(at));
        }
        value
    }

    pub fn image_word(&self, at: Location) -> Option<u32> {
        (at.space == Space::Global).then(|| image_word(&self.image, at.address)).flatten()
    }

    /// The addresses of a wave's lanes in an access, which go into the footprint.
    pub(super) fn begin<'a>(
        &mut self,
        action: Action,
        access: &Access,
        wave: usize,
        room: &'a mut [u64; 64],
    ) -> Result<&'a [u64], MemoryError> {
        let addresses = &mut room[..access.active[wave].count_ones() as usize];
        addresses.iter_mut().zip(set_bits(access.active[wave])).for_each(|(at, lane)| *at = access.address(wave, lane));
        if let (Some(start), Space::Global | Space::UndefBits) = (self.kernarg, access.space) {
            addresses.iter_mut().for_each(|address| *address = layout::home_of(*address, start));
        }
        if self.capacity.is_some() && !self.is_full() && access.instruction as usize != SET_UP {
            self.footprint.push(action, access, wave, self.barriers, addresses);
        }
        let checked = addresses.iter().take_while(|_| access.space == Space::Global && !self.unmapped.is_empty());
        let mut ends = checked.flat_map(|&address| [address, address.wrapping_add(access.bytes as u64 - 1)]);
        match ends.find(|address| self.unmapped.contains(&(address & !(PAGE_BYTES - 1)))) {
            Some(address) => Err(MemoryError::new(format!("the address {address:#x} is not mapped"))),
            None => Ok(addresses),
        }
    }

    pub(super) fn read(&mut self, at: Location, bytes: usize) -> u64 {
        let (mut value, mut reads) = (0, self.reads.take());
        for (word, shift, mask) in at.pieces(bytes) {
            let (mut contents, stored) = self.written.word(word);
            if mask & !stored != 0 {
                let record = |at, value, mask| reads.iter_mut().for_each(|reads| reads.set_word(at, value, mask));
                contents |= self.trace_first_value(word, mask & !stored, record);
            }
            value |= u128::from(contents & mask) << shift;
        }
        self.reads = reads;
        (value >> at.shift()) as u64
    }

    /// The filler, if it alone decides what is at these global addresses, as it does for most loads.
    pub(super) fn sole_filler(&self, addresses: &[u64], bytes: usize) -> Option<&Filler> {
        let is_plain = |address: u64| !self.may_have_changed(address) && !IMAGE.contains(&address);
        let is_untouched = |&address: &u64| is_plain(address) && is_plain(address.wrapping_add(bytes as u64 - 1));
        self.filler
            .as_ref()
            .filter(|_| self.reads.is_none() && self.given.is_empty() && addresses.iter().all(is_untouched))
    }

    pub(super) fn write(&mut self, access: &Access, at: Location, value: u64, lane: usize, is_atomic: bool) {
        let time = self.footprint.accesses.len().saturating_sub(1) as u32;
        for (word, shift, mask) in at.pieces(access.bytes) {
            let value = (u128::from(value) << at.shift() >> shift) as u32 & mask;
            match at.space {
                Space::Global => {
                    let (index, bit) = filter_place(word.address);
                    self.changed_pages[index] |= bit;
                }
                Space::Lds if self.filler.is_none() => _ = self.lds_banks.insert((word.address, word.bank)),
                _ => {}
            }
            if access.instruction as usize == SET_UP {
                self.preset.set_word(word, value, mask);
                continue;
            }
            self.written_spaces |= 1 << at.space as u8;
            self.rewritten_spaces |= u8::from(self.written.replace_word(word, value, mask)) << at.space as u8;
            if at.space != Space::Scratch || self.capacity.is_none() {
                self.stores.push(Touch { at: word, value, mask, lane: lane as u8, is_atomic, time });
            }
        }
    }

    pub(super) fn emit(&mut self, event: Event, values: Vec<(u8, u32)>) {
        match event {
            _ if self.is_full() => {}
            Event::Fence => {
                let lanes = values.iter().fold(0, |lanes, (lane, _)| lanes | 1 << lane);
                let (time, effects) = (self.footprint.accesses.len() as u32, values.first().map_or(0, |it| it.1));
                self.footprint.fences.push(Fence { time, phase: self.barriers, lanes, effects });
            }
            Event::BlockEnd => {
                let time = self.footprint.accesses.len() as u32;
                self.footprint.blocks.extend(values.first().map(|&(_, block)| (block, time)));
            }
            _ => self.events.push(Emitted { event, values }),
        }
    }

    fn records(&self) -> usize {
        self.stores.len() + self.footprint.records() + 4 * self.written.page_count() + 16 * self.events.len()
    }

    /// Whether it has outgrown its `capacity`, which makes the run's results mean nothing.
    pub fn is_full(&self) -> bool {
        self.capacity.is_some_and(|capacity| self.records() > capacity)
    }

    pub(super) fn check_limit(&self) -> Result<(), MemoryError> {
        if self.records() > MAX_RECORDS {
            return Err(MemoryError::new(format!("one wave's stores and events are over the limit of {MAX_RECORDS}")));
        }
        Ok(())
    }
}

/// The aligned word at an address, if a segment has any of it.
pub fn image_word(image: &[Segment], address: u64) -> Option<u32> {
    image.iter().find_map(|segment| {
        let skipped = Some(segment.address.saturating_sub(address)).filter(|&bytes| bytes < 4)?;
        let rest = segment.bytes.get(usize::try_from(address + skipped - segment.address).ok()?..)?;
        let word = rest.iter().take(4).rfold(0, |high, &byte| high << 8 | u32::from(byte));
        (!rest.is_empty()).then_some(word << (8 * skipped))
    })
}

#[inline]
fn filter_place(address: u64) -> (usize, u64) {
    let hash = (address / PAGE_BYTES).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56;
    (hash as usize / 64, 1 << (hash % 64))
}
