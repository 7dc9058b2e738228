//! The buffers of a launch, which all threads share.
//!
//! Each buffer has its own high address word, so the low word is the offset into it. An access outside a buffer is
//! a fault, as on hardware. Words are relaxed atomics, which cost nothing and keep a racy kernel defined.

use std::sync::Mutex;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use crate::diagnostic::Diagnostic;

pub(super) struct Buffer {
    pub address: u64,
    len: u64,
    pub words: Vec<AtomicU32>,
}

#[derive(Default)]
pub struct Buffers {
    /// In order of address.
    buffers: Vec<Buffer>,
    /// Makes atomics of either width indivisible with respect to each other.
    pub(super) atomic_lock: Mutex<()>,
}

impl Buffers {
    pub fn add(&mut self, address: u64, bytes: &[u8]) -> Result<(), Diagnostic> {
        let (whole, rest) = bytes.as_chunks();
        let last = (!rest.is_empty()).then(|| rest.iter().rfold(0, |high, &byte| high << 8 | u32::from(byte)));
        let mut words = Vec::new();
        let too_large =
            |_| Diagnostic::new(format!("there is not enough memory for a buffer of {} bytes", bytes.len()));
        words.try_reserve_exact(bytes.len().div_ceil(4)).map_err(too_large)?;
        words.extend(whole.iter().map(|&word| u32::from_le_bytes(word)).chain(last).map(AtomicU32::new));
        let buffer = Buffer { address, len: bytes.len() as u64, words };
        self.buffers.insert(self.buffers.partition_point(|other| other.address < address), buffer);
        Ok(())
    }

    /// The buffer that starts at an address.
    pub fn contents(&self, address: u64) -> Vec<u8> {
        let Some((buffer, _)) = self.find(address, 0) else { return Vec::new() };
        let mut bytes =
            buffer.words.iter().map(|word| word.load(Relaxed).to_le_bytes()).collect::<Vec<_>>().into_flattened();
        bytes.truncate(buffer.len as usize);
        bytes
    }

    /// Compilers widen a load to the aligned word that it is in, so a buffer's last word is all there.
    pub(super) fn find(&self, address: u64, bytes: usize) -> Option<(&Buffer, usize)> {
        let buffer = &self.buffers[self.buffers.partition_point(|buffer| buffer.address <= address).checked_sub(1)?];
        let offset = usize::try_from(address - buffer.address).ok()?;
        (offset.checked_add(bytes)? <= 4 * buffer.words.len()).then_some((buffer, offset))
    }
}
