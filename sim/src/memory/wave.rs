//! A memory for one wave, in which every address works.

use std::sync::Arc;

use super::bytes::PAGE_WORDS;
use super::{Bytes, Location};
use crate::asm::Segment;
use crate::engine::{Access, Column, Fault, Memory, Update, WAVES, set_bits};
use crate::uop::{Event, Space};

/// The most stores that a wave may make. An event, or a store to a new part of memory, counts as several.
const MAX_RECORDS: usize = 1 << 24;
/// LDS has a bank for each barrier, up to this many.
const MAX_BARRIER_BANKS: u32 = 64;

/// Gives each aligned word its first value, from a seed.
pub trait Fill: Send + Sync {
    fn word(&self, seed: u64, at: Location) -> u32;

    /// The global words around these addresses, in one call.
    fn global_words(&self, seed: u64, addresses: &[u64], words: &mut [u32]) {
        for (word, &address) in words.iter_mut().zip(addresses) {
            *word = self.word(seed, Location::global(address).word());
        }
    }
}

pub type Filler = Arc<dyn Fill>;

/// A store or a load by one lane, within one aligned word.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    pub at: Location,
    pub value: u32,
    pub mask: u32,
    pub lane: u8,
    pub is_atomic: bool,
    /// The same for the lanes of one micro-op, and rising.
    pub time: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Emitted {
    pub event: Event,
    /// Each active lane, with its value.
    pub values: Vec<(u8, u32)>,
}

/// A word starts as `given` has it, or else `image`, or else the `filler`, or else zero.
///
/// Other waves may change LDS while this one waits at a barrier, so each barrier starts a new bank of it. Without a
/// filler, a word that the new bank is not given carries over from the last.
#[derive(Clone, Default)]
pub struct WaveMemory {
    pub given: Bytes,
    pub image: Arc<[Segment]>,
    pub filler: Option<Filler>,
    pub seed: u64,
    /// When present, collects the first values of the bytes that are read.
    pub reads: Option<Bytes>,
    /// Leaves scratch out of [`WaveMemory::stores`], which makes spills several times faster.
    pub forgets_scratch_stores: bool,
    /// Past this many records, stores are dropped and [`WaveMemory::is_full`]. The other waves go on.
    pub capacity: Option<usize>,
    written: Bytes,
    /// A bit for each [`Space`] that `written` has anything in.
    written_spaces: u8,
    stores: Vec<Touch>,
    reloads: Vec<Touch>,
    events: Vec<Emitted>,
    barriers: u32,
    time: u32,
}

impl WaveMemory {
    pub fn new(given: Bytes, image: Arc<[Segment]>) -> WaveMemory {
        WaveMemory { given, image, ..WaveMemory::default() }
    }

    /// Forgets what a run did.
    pub fn reset(&mut self) {
        self.written.clear();
        self.stores.clear();
        self.reloads.clear();
        self.events.clear();
        (self.written_spaces, self.barriers, self.time) = (0, 0, 0);
    }

    pub fn written(&self) -> &Bytes {
        &self.written
    }

    pub fn has_written(&self, space: Space) -> bool {
        self.written_spaces >> space as u8 & 1 == 1
    }

    pub fn stores(&self) -> &[Touch] {
        &self.stores
    }

    /// The loads of global and LDS bytes that the wave had stored. Only a memory with a `capacity` keeps them.
    pub fn reloads(&self) -> &[Touch] {
        &self.reloads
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
        let (value, mask) = if self.given.is_empty() { (0, 0) } else { self.given.word(at) };
        let otherwise = || match (self.image_word(at), &self.filler) {
            _ if at.space == Space::Slack => 0,
            (Some(word), _) => word,
            (None, Some(filler)) => filler.word(self.seed, at),
            (None, None) if at.space == Space::Lds && at.bank > 0 => self.word(Location { bank: at.bank - 1, ..at }),
            (None, None) => 0,
        };
        if mask == !0 { value } else { value | otherwise() & !mask }
    }

    pub fn image_word(&self, at: Location) -> Option<u32> {
        self.image.iter().filter(|_| at.space == Space::Global).find_map(|segment| {
            let rest = segment.bytes.get(usize::try_from(at.address.checked_sub(segment.address)?).ok()?..)?;
            (!rest.is_empty()).then(|| rest.iter().take(4).rfold(0, |high, &byte| high << 8 | u32::from(byte)))
        })
    }

    fn locate(&self, space: Space, lane: usize, address: u64) -> Location {
        let bank = match space {
            Space::Global | Space::Slack => 0,
            Space::Lds => self.barriers,
            Space::Scratch => lane as u32,
            Space::Attribute => (address >> 32) as u32,
        };
        Location { space, bank, address }.offset(0)
    }

    /// `reader` is the lane, if the load belongs to one alone.
    fn read(&mut self, at: Location, bytes: usize, reader: Option<u8>) -> u64 {
        let mut value = 0;
        for (word, shift, mask) in pieces(at, bytes) {
            let (mut contents, stored) = self.written.word(word);
            if let Some(lane) = reader
                && mask & stored != 0
                && matches!(word.space, Space::Global | Space::Lds)
                && self.capacity.is_some()
                && !self.is_full()
            {
                self.reloads.push(Touch {
                    at: word,
                    value: contents,
                    mask: mask & stored,
                    lane,
                    is_atomic: false,
                    time: self.time,
                });
            }
            if mask & !stored != 0 && word.space != Space::Slack {
                contents |= self.first_value(word) & !stored;
                self.reads.iter_mut().for_each(|reads| reads.set_word(word, contents, mask & !stored));
            }
            value |= u128::from(contents & mask) << shift;
        }
        (value >> at.shift()) as u64
    }

    /// Does a wave's part of a global load, if the filler alone decides it, as it does for most.
    fn load_untouched(&self, access: &Access, wave: usize, out: Column) -> bool {
        let is_untouched = !self.has_written(Space::Global) && self.given.is_empty() && self.image.is_empty();
        let Some(filler) = self.filler.as_ref().filter(|_| is_untouched && self.reads.is_none()) else { return false };
        let (mut addresses, mut words, mut count) = ([0; 64], [0; 64], 0);
        for lane in set_bits(access.active[wave]) {
            addresses[count] = u64::from(access.high.get(wave, lane)) << 32 | u64::from(access.low.get(wave, lane));
            count += 1;
        }
        filler.global_words(self.seed, &addresses[..count], &mut words);
        for ((lane, address), word) in set_bits(access.active[wave]).zip(addresses).zip(words) {
            let at = Location::global(address);
            let straddles = at.shift() + 8 * access.bytes as u32 > 32;
            let next = if straddles { filler.word(self.seed, at.word().offset(4)) } else { 0 };
            let value = (u64::from(next) << 32 | u64::from(word)) >> at.shift();
            out.set(wave, lane, (value & ((1 << (8 * access.bytes)) - 1)) as u32);
        }
        true
    }

    fn write(&mut self, at: Location, bytes: usize, value: u64, lane: usize, is_atomic: bool) -> Result<(), Fault> {
        if self.is_full() {
            return Ok(());
        }
        self.written_spaces |= 1 << at.space as u8;
        for (word, shift, mask) in pieces(at, bytes) {
            let value = (u128::from(value) << at.shift() >> shift) as u32 & mask;
            self.written.set_word(word, value, mask);
            if at.space != Space::Scratch || !self.forgets_scratch_stores {
                self.stores.push(Touch { at: word, value, mask, lane: lane as u8, is_atomic, time: self.time });
            }
        }
        self.check_limit()
    }

    fn records(&self) -> usize {
        self.stores.len() + self.reloads.len() + 4 * self.written.page_count() + 16 * self.events.len()
    }

    /// Whether it has outgrown its `capacity`, which makes the run's results mean nothing.
    pub fn is_full(&self) -> bool {
        self.capacity.is_some_and(|capacity| self.records() > capacity)
    }

    pub(crate) fn check_limit(&self) -> Result<(), Fault> {
        if self.records() > MAX_RECORDS {
            return Err(Fault::new(format!("one wave's stores and events are over the limit of {MAX_RECORDS}")));
        }
        Ok(())
    }
}

/// The aligned words that an access covers, each with its bit offset from the first and the bits that it covers.
#[inline]
fn pieces(at: Location, bytes: usize) -> impl Iterator<Item = (Location, u32, u32)> {
    let covered = ((1u128 << (8 * bytes)) - 1) << at.shift();
    let words = (0..3).map(move |n| (at.word().offset(4 * u64::from(n)), 32 * n, (covered >> (32 * n)) as u32));
    words.take_while(|&(.., mask)| mask != 0)
}

/// Wave `n` of a machine has memory `n`.
pub struct Separate<'m>(pub &'m mut [WaveMemory]);

impl Separate<'_> {
    fn tick(&mut self) {
        self.0.iter_mut().for_each(|memory| memory.time += 1);
    }
}

/// A spill or a reload puts every lane's word at one scratch address, and so can go a page at a time. This gives the
/// wave, the page, and its lanes that take part, for as much of an access as is like that.
fn spill_pages(access: &Access) -> impl Iterator<Item = (usize, Location, u64)> {
    let is_spill = access.space == Space::Scratch && access.bytes == 4 && access.low.0.len() == 1;
    let waves = (0..WAVES).filter(move |&wave| is_spill && access.low.get(wave, 0).is_multiple_of(4));
    let pages = waves.flat_map(move |wave| {
        (0..64).step_by(PAGE_WORDS).map(move |bank| {
            let first = Location { space: Space::Scratch, bank, address: access.low.get(wave, 0).into() };
            (wave, first, access.active[wave] & ((1 << PAGE_WORDS) - 1) << bank)
        })
    });
    pages.filter(|&(.., lanes)| lanes != 0)
}

impl Memory for Separate<'_> {
    fn load(&mut self, access: &Access, out: Column) -> Result<(), Fault> {
        let mut rest = *access;
        for (wave, first, lanes) in spill_pages(access) {
            let Some(page) = self.0[wave].written.page(first) else { continue };
            for lane in set_bits(lanes).filter(|lane| page.masks[lane % PAGE_WORDS] == !0) {
                out.set(wave, lane, page.values[lane % PAGE_WORDS]);
                rest.active[wave] ^= 1 << lane;
            }
        }
        if access.space == Space::Global && access.bytes <= 4 {
            for (wave, lanes) in rest.active.iter_mut().enumerate() {
                if *lanes != 0 && self.0[wave].load_untouched(access, wave, out) {
                    *lanes = 0;
                }
            }
        }
        rest.for_each(|wave, lane, address| {
            let at = self.0[wave].locate(access.space, lane, address);
            out.set(wave, lane, self.0[wave].read(at, access.bytes, (!access.uniform).then_some(lane as u8)) as u32);
            Ok(())
        })
    }

    fn store(&mut self, access: &Access, value: Column) -> Result<(), Fault> {
        self.tick();
        let mut rest = *access;
        // An endless loop of stores spends nearly all of its steps with its memory full.
        self.0.iter().zip(&mut rest.active).filter(|(memory, _)| memory.is_full()).for_each(|(_, lanes)| *lanes = 0);
        for (wave, first, lanes) in spill_pages(access) {
            let memory = &mut self.0[wave];
            if memory.forgets_scratch_stores && !memory.is_full() {
                memory.written_spaces |= 1 << Space::Scratch as u8;
                let page = memory.written.page_mut(first);
                for lane in set_bits(lanes) {
                    (page.values[lane % PAGE_WORDS], page.masks[lane % PAGE_WORDS]) = (value.get(wave, lane), !0);
                }
                rest.active[wave] &= !lanes;
                memory.check_limit()?;
            }
        }
        rest.for_each(|wave, lane, address| {
            let at = self.0[wave].locate(access.space, lane, address);
            self.0[wave].write(at, access.bytes, value.get(wave, lane).into(), lane, false)
        })
    }

    fn update(&mut self, access: &Access, update: &Update) -> Result<(), Fault> {
        self.tick();
        access.for_each(|wave, lane, address| {
            let memory = &mut self.0[wave];
            let at = memory.locate(access.space, lane, address);
            let old = memory.read(at, access.bytes, None);
            memory.write(at, access.bytes, update.apply(wave, lane, old), lane, true)
        })
    }

    fn emit(&mut self, wave: usize, event: Event, values: Vec<(u8, u32)>) -> Result<(), Fault> {
        if !self.0[wave].is_full() {
            self.0[wave].events.push(Emitted { event, values });
        }
        self.0[wave].check_limit()
    }

    fn passes_barrier(&mut self, wave: usize) -> bool {
        let memory = &mut self.0[wave];
        memory.barriers = (memory.barriers + 1).min(MAX_BARRIER_BANKS);
        memory.events.push(Emitted { event: Event::Barrier, values: Vec::new() });
        memory.check_limit().is_ok()
    }
}
