//! The memory of a launch: buffers that all threads share, and each work-group's LDS and scratch.
//!
//! Each buffer has its own high address word, so the low word is the offset into it. An access outside a buffer is
//! a fault, as on hardware. Words are relaxed atomics, which cost nothing and keep a racy kernel defined.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use crate::engine::{Access, Column, Fault, Memory, Row, WAVES};
use crate::uop::{Event, Space};

const LDS_BYTES: u64 = 160 << 10;
const SCRATCH_BYTES: u64 = 128 << 10;

struct Buffer {
    address: u64,
    len: u64,
    words: Vec<AtomicU32>,
}

#[derive(Default)]
pub struct Buffers {
    /// In order of address.
    buffers: Vec<Buffer>,
    /// Makes atomics of either width indivisible with respect to each other.
    atomic_lock: Mutex<()>,
}

impl Buffers {
    pub fn add(&mut self, address: u64, bytes: &[u8]) {
        let word = |chunk: &[u8]| AtomicU32::new(chunk.iter().rfold(0, |high, &byte| high << 8 | u32::from(byte)));
        let buffer = Buffer { address, len: bytes.len() as u64, words: bytes.chunks(4).map(word).collect() };
        self.buffers.insert(self.buffers.partition_point(|other| other.address < address), buffer);
    }

    /// The buffer that starts at an address.
    pub fn contents(&self, address: u64) -> Vec<u8> {
        let Some((buffer, _)) = self.find(address, 0) else { return Vec::new() };
        let mut bytes = Vec::with_capacity(4 * buffer.words.len());
        buffer.words.iter().for_each(|word| bytes.extend_from_slice(&word.load(Relaxed).to_le_bytes()));
        bytes.truncate(buffer.len as usize);
        bytes
    }

    /// Compilers widen a load to the aligned word that it is in, so a buffer's last word is all there.
    fn find(&self, address: u64, bytes: usize) -> Option<(&Buffer, usize)> {
        let buffer = &self.buffers[self.buffers.partition_point(|buffer| buffer.address <= address).checked_sub(1)?];
        let offset = usize::try_from(address - buffer.address).ok()?;
        (offset.checked_add(bytes)? <= 4 * buffer.words.len()).then_some((buffer, offset))
    }

    /// The buffer's words and the low word of its address, if every lane reaches for an aligned word of one buffer.
    fn whole_words(&self, access: &Access) -> Option<(&[AtomicU32], u32)> {
        let lanes = access.active[0].trailing_ones() as usize;
        if access.space != Space::Global
            || access.bytes != 4
            || lanes < 32
            || access.active != [u64::MAX >> (64 - lanes); WAVES]
        {
            return None;
        }
        let high = access.high.get(0, 0);
        let (buffer, _) = self.find(u64::from(high) << 32 | u64::from(access.low.get(0, 0)), 4)?;
        let (start, last) = (buffer.address as u32, u32::try_from(4 * buffer.words.len() - 4).ok()?);
        let strays = access.simd.run(
            #[inline(always)]
            || {
                let mut strays = [0; WAVES];
                for lane in 0..lanes {
                    let (lows, highs) = (access.low.row(lane).get(), access.high.row(lane).get());
                    let offset = |wave: usize| lows[wave].wrapping_sub(start);
                    strays = Row::each(|w| strays[w] | (highs[w] ^ high) | offset(w) & 3 | u32::from(offset(w) > last));
                    Row::end_of_row();
                }
                strays
            },
        );
        (strays == [0; WAVES]).then_some((&buffer.words, start))
    }
}

/// What the waves of one machine see.
pub struct Batch<'m> {
    pub buffers: &'m Buffers,
    /// The LDS of each group that is being run, grown as it is touched, and which one each wave uses.
    pub lds: &'m mut [Vec<AtomicU32>],
    pub lds_of_wave: [usize; WAVES],
    /// One for each lane of each wave.
    pub scratch: &'m mut Vec<Vec<AtomicU32>>,
}

impl Batch<'_> {
    /// The words that hold an access, and its offset in them.
    fn find(
        &mut self,
        access: &Access,
        wave: usize,
        lane: usize,
        address: u64,
    ) -> Result<(&[AtomicU32], usize), Fault> {
        let (words, limit, name) = match access.space {
            Space::Global => {
                let outside = || Fault::new(format!("address {address:#x} is outside every buffer"));
                let (buffer, offset) = self.buffers.find(address, access.bytes).ok_or_else(outside)?;
                return Ok((&buffer.words, offset));
            }
            Space::Lds => (&mut self.lds[self.lds_of_wave[wave]], LDS_BYTES, "LDS"),
            Space::Scratch => {
                self.scratch.resize_with(64 * WAVES, Vec::new);
                (&mut self.scratch[64 * wave + lane], SCRATCH_BYTES, "scratch")
            }
            Space::Slack => return Err(Fault::new("a launch keeps no record of free bits".into())),
            Space::Attribute => return Err(Fault::new("a kernel has no attributes to interpolate".into())),
        };
        let end = address + access.bytes as u64;
        if end > limit {
            return Err(Fault::new(format!("{name} address {address:#x} is past the limit of {limit} bytes")));
        }
        words.resize_with(words.len().max(end.div_ceil(4) as usize), AtomicU32::default);
        Ok((words, address as usize))
    }
}

fn read((words, offset): (&[AtomicU32], usize), bytes: usize) -> u64 {
    if offset % 4 == 0 && bytes == 4 {
        return words[offset / 4].load(Relaxed).into();
    }
    (offset..offset + bytes)
        .rfold(0, |high, at| high << 8 | u64::from((words[at / 4].load(Relaxed) >> (at % 4 * 8)) as u8))
}

fn write((words, offset): (&[AtomicU32], usize), bytes: usize, value: u64) {
    if offset % 4 == 0 && bytes == 4 {
        return words[offset / 4].store(value as u32, Relaxed);
    }
    // Another thread may be writing the word's other bytes.
    for (at, byte) in (offset..offset + bytes).zip(value.to_le_bytes()) {
        let shift = at % 4 * 8;
        words[at / 4].update(Relaxed, Relaxed, |word| word & !(0xff << shift) | u32::from(byte) << shift);
    }
}

impl Memory for Batch<'_> {
    fn load(&mut self, access: &Access, out: Column) -> Result<(), Fault> {
        if let Some((words, start)) = self.buffers.whole_words(access) {
            for (lane, row) in out.0.iter().enumerate() {
                for (value, low) in row.0.iter().zip(&access.low.row(lane).0) {
                    value.set(words[(low.get().wrapping_sub(start) / 4) as usize].load(Relaxed));
                }
            }
            return Ok(());
        }
        access.for_each(|wave, lane, address| {
            out.set(wave, lane, read(self.find(access, wave, lane, address)?, access.bytes) as u32);
            Ok(())
        })
    }

    fn store(&mut self, access: &Access, value: Column) -> Result<(), Fault> {
        if let Some((words, start)) = self.buffers.whole_words(access) {
            // Wave by wave: a wave's lanes tend to share cache lines.
            for wave in 0..WAVES {
                for lane in 0..access.active[0].trailing_ones() as usize {
                    words[(access.low.get(wave, lane).wrapping_sub(start) / 4) as usize]
                        .store(value.get(wave, lane), Relaxed);
                }
            }
            return Ok(());
        }
        access.for_each(|wave, lane, address| {
            write(self.find(access, wave, lane, address)?, access.bytes, value.get(wave, lane).into());
            Ok(())
        })
    }

    fn update(&mut self, access: &Access, change: &dyn Fn(usize, usize, u64) -> u64) -> Result<(), Fault> {
        let lock = &self.buffers.atomic_lock;
        let _guard = (access.space == Space::Global).then(|| lock.lock().unwrap_or_else(PoisonError::into_inner));
        access.for_each(|wave, lane, address| {
            let place = self.find(access, wave, lane, address)?;
            write(place, access.bytes, change(wave, lane, read(place, access.bytes)));
            Ok(())
        })
    }

    fn emit(&mut self, _: usize, event: Event, _: Vec<(u8, u32)>) -> Result<(), Fault> {
        match event {
            Event::Trap(id) => Err(Fault::new(format!("the kernel raised trap {id}"))),
            _ => Err(Fault::new("exports and messages are not modelled in a launch".into())),
        }
    }

    fn passes_barrier(&mut self, _: usize) -> bool {
        false
    }
}
