//! What the waves of one machine see in a launch: the buffers, each work-group's LDS and each wave's scratch.
//!
//! The lanes of an access nearly always stay in one buffer, and each within one word. Vector code works out those words'
//! indices, which leaves a bounds check and a move for each lane. A wave that does anything else goes the long way.

use std::sync::PoisonError;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::Buffers;
use crate::engine::{Access, Column, Memory, MemoryError, Row, Update, WAVES, Words, set_bits};
use crate::uop::{Event, Space};

const LDS_BYTES: u32 = 160 << 10;
const SCRATCH_BYTES: u32 = 128 << 10;
/// The lanes' scratch words are interleaved, as on hardware.
const SCRATCH_STRIDE: usize = 64;
const NO_WORD: u32 = u32::MAX;

/// Memory that starts as zero, and grows as it is touched.
pub type Private = Vec<AtomicU32>;

#[repr(C, align(64))]
pub struct GridMemory<'m> {
    /// For the access under way: each lane's word in its wave's memory, its value, and the first lane's buffer.
    indices: [Words; 64],
    values: [Words; 64],
    buffer: &'m [AtomicU32],
    buffers: &'m Buffers,
    /// The LDS of each group that is being run, and which one each wave uses.
    lds: &'m mut [Private],
    lds_of_wave: [usize; WAVES],
    scratch: &'m mut [Private; WAVES],
}

/// Where one lane's access starts.
#[derive(Clone, Copy)]
struct Region<'m> {
    words: &'m [AtomicU32],
    stride: usize,
    offset: usize,
    space: Space,
}

impl<'m> GridMemory<'m> {
    pub fn new(
        buffers: &'m Buffers,
        lds: &'m mut [Private],
        lds_of_wave: [usize; WAVES],
        scratch: &'m mut [Private; WAVES],
    ) -> Self {
        let [indices, values] = [[[0; WAVES]; 64]; 2];
        GridMemory { indices, values, buffer: &[], buffers, lds, lds_of_wave, scratch }
    }

    /// Calls `visit(lane, word, value)` for each lane of a wave in rising order. False as soon as
    /// a lane is not within one word of the wave's memory, and then the wave must be done again, the long way.
    #[inline(always)]
    fn visit(&mut self, access: &Access, wave: usize, visit: impl Fn(usize, &AtomicU32, &mut u32)) -> bool {
        let words = match access.space {
            Space::Global => self.buffer,
            Space::Lds => &self.lds[self.lds_of_wave[wave]],
            Space::Scratch => &self.scratch[wave],
            Space::UndefBits | Space::Attribute => &[],
        };
        match access.active[wave] {
            0xffff_ffff => visit_lanes(0..32, wave, words, &self.indices, &mut self.values, visit),
            u64::MAX => visit_lanes(0..64, wave, words, &self.indices, &mut self.values, visit),
            lanes => visit_lanes(set_bits(lanes), wave, words, &self.indices, &mut self.values, visit),
        }
    }

    /// Sets `buffer` and `indices`.
    fn index(&mut self, access: &Access) {
        let (first, mut start) = (access.active.iter().position(|&lanes| lanes != 0), 0);
        if let (Space::Global, Some(wave)) = (access.space, first) {
            let found = self.buffers.find(access.address(wave, access.active[wave].trailing_zeros() as usize), 1);
            let aligned = found.filter(|(buffer, _)| buffer.address % 4 == 0);
            (start, self.buffer) = aligned.map_or((0, &[][..]), |(buffer, _)| (buffer.address, &buffer.words));
        }
        let (start, high) = (start as u32, (start >> 32) as u32);
        let (indices, &Access { low: lows, high: highs, .. }) = (&mut self.indices[..access.lanes()], access);
        let (last_byte, scratch) = (4 - access.bytes as u32, access.space == Space::Scratch);
        access.simd.run(
            #[inline(always)]
            move || {
                for (lane, indices) in indices.iter_mut().enumerate() {
                    let (lows, highs) = (lows.row(lane).get(), highs.row(lane).get());
                    *indices = Row::each(|w| {
                        let stray = (highs[w] != high) | (lows[w] < start) | (lows[w] % 4 > last_byte);
                        if stray { NO_WORD } else { lows[w].wrapping_sub(start) / 4 }
                    });
                    if scratch {
                        *indices = Row::each(|w| indices[w].min(SCRATCH_BYTES) * SCRATCH_STRIDE as u32 + lane as u32);
                    }
                    Row::end_of_row();
                }
            },
        );
    }

    #[inline(never)]
    fn visit_slowly(
        &mut self,
        access: &Access,
        wave: usize,
        visit: &dyn Fn(usize, usize, Region),
    ) -> Result<(), MemoryError> {
        set_bits(access.active[wave])
            .try_for_each(|lane| self.find(access, wave, lane).map(|place| visit(wave, lane, place)))
    }

    fn find(&mut self, access: &Access, wave: usize, lane: usize) -> Result<Region<'_>, MemoryError> {
        let (space, address) = (access.space, access.address(wave, lane));
        let (words, stride, limit, name) = match space {
            Space::Global => {
                let outside = || MemoryError::new(format!("address {address:#x} is outside every buffer"));
                let (buffer, offset) = self.buffers.find(address, access.bytes).ok_or_else(outside)?;
                return Ok(Region { words: &buffer.words, stride: 1, offset, space });
            }
            Space::Lds => (&mut self.lds[self.lds_of_wave[wave]], 1, LDS_BYTES, "LDS"),
            Space::Scratch => (&mut self.scratch[wave], SCRATCH_STRIDE, SCRATCH_BYTES, "scratch"),
            Space::UndefBits => return Err(MemoryError::new("a launch keeps no record of free bits".into())),
            Space::Attribute => return Err(MemoryError::new("a kernel has no attributes to interpolate".into())),
        };
        let end = address.saturating_add(access.bytes as u64);
        if end > limit.into() {
            return Err(MemoryError::new(format!("{name} address {address:#x} is past the limit of {limit} bytes")));
        }
        // Ahead of need, since each growth sends a wave the long way.
        let wanted = end.next_power_of_two().min(limit.into()).div_ceil(4) as usize * stride;
        words.resize_with(words.len().max(wanted), AtomicU32::default);
        Ok(Region { words: &words[lane % stride..], stride, offset: address as usize, space })
    }
}

#[inline(always)]
fn visit_lanes(
    lanes: impl Iterator<Item = usize>,
    wave: usize,
    words: &[AtomicU32],
    indices: &[Words; 64],
    values: &mut [Words; 64],
    visit: impl Fn(usize, &AtomicU32, &mut u32),
) -> bool {
    for lane in lanes {
        let Some(word) = words.get(indices[lane % 64][wave % WAVES] as usize) else { return false };
        visit(lane, word, &mut values[lane % 64][wave % WAVES]);
    }
    true
}

impl Region<'_> {
    /// The words that hold `bytes` bytes: each with its first byte and its count of bytes, and where they come from.
    fn pieces(&self, bytes: usize) -> impl Iterator<Item = (&AtomicU32, u32, usize, usize)> {
        let (start, end) = (self.offset, self.offset + bytes);
        (start / 4..end.div_ceil(4)).map(move |word| {
            let (from, to) = (start.max(4 * word), end.min(4 * word + 4));
            (&self.words[word * self.stride], from as u32, to - from, from - start)
        })
    }

    fn read(&self, bytes: usize) -> u64 {
        self.pieces(bytes).fold(0, |value, (word, at, count, nth)| {
            value | u64::from(part(word.load(Relaxed), at, count)) << (8 * nth)
        })
    }

    fn write(&self, bytes: usize, value: u64) {
        for (word, at, count, nth) in self.pieces(bytes) {
            write(word, at, count, (value >> (8 * nth)) as u32, self.space);
        }
    }
}

#[inline(always)]
fn part(word: u32, address: u32, bytes: usize) -> u32 {
    word >> (address % 4 * 8) & u32::MAX >> (32 - 8 * bytes)
}

#[inline(always)]
fn write(word: &AtomicU32, address: u32, bytes: usize, value: u32, space: Space) {
    let shift = address % 4 * 8;
    let mask = u32::MAX >> (32 - 8 * bytes) << shift;
    let merge = |old: u32| old & !mask | value << shift & mask;
    if bytes < 4 && space == Space::Global {
        // Another thread may be writing the word's other bytes.
        word.update(Relaxed, Relaxed, merge);
    } else {
        word.store(merge(word.load(Relaxed)), Relaxed);
    }
}

impl Memory for GridMemory<'_> {
    fn load(&mut self, access: &Access, out: Column) -> Result<(), MemoryError> {
        let Access { bytes, low, .. } = *access;
        self.index(access);
        let mut missed = 0;
        for wave in 0..WAVES {
            missed |= u64::from(!self.visit(access, wave, |_, word, value| *value = word.load(Relaxed))) << wave;
        }
        let (values, active) =
            (&self.values[..access.lanes()], [0, 32].map(|half| access.active.map(|lanes| (lanes >> half) as u32)));
        access.simd.run(
            #[inline(always)]
            move || {
                for (lane, (values, out)) in values.iter().zip(out.0).enumerate() {
                    let (values, lows, active) = (*values, low.row(lane).get(), active[lane / 32 % 2]);
                    let taking_part = Row::each(|w| (active[w] >> (lane % 32) & 1).wrapping_neg());
                    out.set(Row::each(|w| part(values[w], lows[w], bytes) & taking_part[w]));
                    Row::end_of_row();
                }
            },
        );
        let slow = |wave, lane, place: Region| out.set(wave, lane, place.read(bytes) as u32);
        set_bits(missed).try_for_each(|wave| self.visit_slowly(access, wave, &slow))
    }

    fn store(&mut self, access: &Access, value: Column) -> Result<(), MemoryError> {
        let Access { bytes, low, space, .. } = *access;
        self.index(access);
        let values = &mut self.values[..access.lanes()];
        access.simd.run(
            #[inline(always)]
            move || {
                for (lane, values) in values.iter_mut().enumerate() {
                    *values = value.row(lane).get();
                    Row::end_of_row();
                }
            },
        );
        for wave in 0..WAVES {
            let done = match bytes {
                4 => self.visit(access, wave, |_, word, value| word.store(*value, Relaxed)),
                _ => {
                    self.visit(access, wave, |lane, word, value| write(word, low.get(wave, lane), bytes, *value, space))
                }
            };
            if !done {
                self.visit_slowly(access, wave, &|wave, lane, place| place.write(bytes, value.get(wave, lane).into()))?;
            }
        }
        Ok(())
    }

    fn update(&mut self, access: &Access, update: &Update) -> Result<(), MemoryError> {
        let lock = &self.buffers.atomic_lock;
        let _guard = (access.space == Space::Global).then(|| lock.lock().unwrap_or_else(PoisonError::into_inner));
        let slow =
            |wave, lane, place: Region| place.write(access.bytes, update.apply(wave, lane, place.read(access.bytes)));
        if access.bytes == 4 {
            self.index(access);
        }
        for wave in 0..WAVES {
            // An update cannot be done again, so first see that every lane can take the quick way.
            if access.bytes == 4 && self.visit(access, wave, |_, _, _| {}) {
                self.visit(access, wave, |lane, word, _| {
                    word.store(update.apply(wave, lane, word.load(Relaxed).into()) as u32, Relaxed)
                });
            } else {
                self.visit_slowly(access, wave, &slow)?;
            }
        }
        Ok(())
    }

    fn emit(&mut self, _: usize, event: Event, _: Vec<(u8, u32)>) -> Result<(), MemoryError> {
        match event {
            Event::Trap(id) => Err(MemoryError::new(format!("the kernel raised trap {id}"))),
            Event::Barrier | Event::BarrierSignal | Event::BarrierWait | Event::Fence => Ok(()),
            _ => Err(MemoryError::new("exports and messages are not modelled in a launch".into())),
        }
    }

    fn passes_barrier(&mut self, _: usize) -> bool {
        false
    }
}
