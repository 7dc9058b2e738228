//! A memory for one wave, in which every address works.

use std::sync::Arc;

use super::{Bytes, Location};
use crate::asm::Segment;
use crate::engine::{Access, Column, Fault, Memory};
use crate::uop::{Event, Space};

/// The most stores, words read and events that a wave may accumulate.
const MAX_RECORDS: usize = 1 << 24;
/// LDS has a bank for each barrier, up to this many.
const MAX_BARRIER_BANKS: u32 = 64;

/// Gives each aligned word its first value, from a seed.
pub type Filler = Arc<dyn Fn(u64, Location) -> u32 + Send + Sync>;

/// A store or a load by one lane, within one aligned word.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    pub at: Location,
    pub value: u32,
    pub mask: u32,
    /// `None` for an atomic or a uniform load, which belong to no one lane.
    pub lane: Option<u8>,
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
    written: Bytes,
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
        (self.barriers, self.time) = (0, 0);
    }

    pub fn written(&self) -> &Bytes {
        &self.written
    }

    pub fn stores(&self) -> &[Touch] {
        &self.stores
    }

    /// The loads of global bytes that the wave had stored.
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
            (Some(word), _) => word,
            (None, Some(filler)) => filler(self.seed, at),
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
            Space::Global => 0,
            Space::Lds => self.barriers,
            Space::Scratch => lane as u32,
            Space::Attribute => (address >> 32) as u32,
        };
        Location { space, bank, address }.offset(0)
    }

    fn read(&mut self, at: Location, bytes: usize, lane: Option<u8>) -> u64 {
        let mut value = 0;
        for (word, shift, mask) in pieces(at, bytes) {
            let (mut contents, stored) = self.written.word(word);
            if mask & stored != 0 && word.space == Space::Global && self.reloads.len() < MAX_RECORDS {
                self.reloads.push(Touch { at: word, value: contents, mask: mask & stored, lane, time: self.time });
            }
            if mask & !stored != 0 {
                contents |= self.first_value(word) & !stored;
                self.reads.iter_mut().for_each(|reads| reads.set_word(word, contents, mask & !stored));
            }
            let contents = contents & mask;
            value |= u128::from(contents) << shift;
        }
        (value >> at.shift()) as u64
    }

    fn write(&mut self, at: Location, bytes: usize, value: u64, lane: Option<u8>) -> Result<(), Fault> {
        for (word, shift, mask) in pieces(at, bytes) {
            let value = (u128::from(value) << at.shift() >> shift) as u32 & mask;
            self.written.set_word(word, value, mask);
            self.stores.push(Touch { at: word, value, mask, lane, time: self.time });
        }
        within_limit(self.stores.len())
    }
}

/// The aligned words that an access covers, each with its bit offset from the first and the bits that it covers.
#[inline]
fn pieces(at: Location, bytes: usize) -> impl Iterator<Item = (Location, u32, u32)> {
    let covered = ((1u128 << (8 * bytes)) - 1) << at.shift();
    let words = (0..3).map(move |n| (at.word().offset(4 * u64::from(n)), 32 * n, (covered >> (32 * n)) as u32));
    words.take_while(|&(.., mask)| mask != 0)
}

fn within_limit(records: usize) -> Result<(), Fault> {
    if records > MAX_RECORDS {
        return Err(Fault::new(format!("one wave made over {MAX_RECORDS} stores or events, which is the limit")));
    }
    Ok(())
}

/// Wave `n` of a machine has memory `n`.
pub struct Separate<'m>(pub &'m mut [WaveMemory]);

impl Separate<'_> {
    fn tick(&mut self) {
        self.0.iter_mut().for_each(|memory| memory.time += 1);
    }
}

impl Memory for Separate<'_> {
    fn load(&mut self, access: &Access, out: Column) -> Result<(), Fault> {
        access.for_each(|wave, lane, address| {
            let at = self.0[wave].locate(access.space, lane, address);
            out.set(wave, lane, self.0[wave].read(at, access.bytes, (!access.uniform).then_some(lane as u8)) as u32);
            Ok(())
        })
    }

    fn store(&mut self, access: &Access, value: Column) -> Result<(), Fault> {
        self.tick();
        access.for_each(|wave, lane, address| {
            let at = self.0[wave].locate(access.space, lane, address);
            self.0[wave].write(at, access.bytes, value.get(wave, lane).into(), Some(lane as u8))
        })
    }

    fn update(&mut self, access: &Access, change: &dyn Fn(usize, usize, u64) -> u64) -> Result<(), Fault> {
        self.tick();
        access.for_each(|wave, lane, address| {
            let memory = &mut self.0[wave];
            let at = memory.locate(access.space, lane, address);
            let old = memory.read(at, access.bytes, None);
            memory.write(at, access.bytes, change(wave, lane, old), None)
        })
    }

    fn emit(&mut self, wave: usize, event: Event, values: Vec<(u8, u32)>) -> Result<(), Fault> {
        self.0[wave].events.push(Emitted { event, values });
        within_limit(16 * self.0[wave].events.len())
    }

    fn passes_barrier(&mut self, wave: usize) -> bool {
        let memory = &mut self.0[wave];
        memory.barriers = (memory.barriers + 1).min(MAX_BARRIER_BANKS);
        memory.events.push(Emitted { event: Event::Barrier, values: Vec::new() });
        true
    }
}
