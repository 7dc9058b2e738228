//! What the engine asks of memory.

use super::{Column, Simd, WAVES, set_bits};
use crate::uop::{Event, Space};

/// One load, store or atomic, for all waves.
#[derive(Clone, Copy)]
pub struct Access<'m> {
    pub space: Space,
    pub bytes: usize,
    pub low: Column<'m>,
    pub high: Column<'m>,
    /// Each wave's lanes that take part. A uniform access is made by lane 0.
    pub active: [u64; WAVES],
    pub uniform: bool,
    pub simd: Simd,
}

impl Access<'_> {
    /// One more than the highest lane that takes part.
    #[inline(always)]
    pub fn lanes(&self) -> usize {
        64 - self.active.iter().fold(0, |all, lanes| all | lanes).leading_zeros() as usize
    }

    #[inline(always)]
    pub fn address(&self, wave: usize, lane: usize) -> u64 {
        u64::from(self.high.get(wave, lane)) << 32 | u64::from(self.low.get(wave, lane))
    }

    /// Calls `visit(wave, lane, address)` for each lane that takes part, in rising order.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(usize, usize, u64) -> Result<(), Fault>) -> Result<(), Fault> {
        for (wave, &lanes) in self.active.iter().enumerate() {
            for lane in set_bits(lanes) {
                visit(wave, lane, self.address(wave, lane))?;
            }
        }
        Ok(())
    }
}

/// An access that ends the whole run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub reason: String,
    /// The engine fills this in.
    pub instruction: usize,
}

impl Fault {
    #[cold]
    pub fn new(reason: String) -> Fault {
        Fault { reason, instruction: 0 }
    }
}

/// The memory of a machine's waves. Each says its own `wave`, so they may or may not share it.
pub trait Memory {
    /// Sets `out` in the lanes that take part. It is zero in the others, and stays so.
    fn load(&mut self, access: &Access, out: Column) -> Result<(), Fault>;

    fn store(&mut self, access: &Access, value: Column) -> Result<(), Fault>;

    /// Replaces each lane's word or two with `change(wave, lane, old)`, in one indivisible step. `change` may be
    /// called again with a newer `old`.
    fn update(&mut self, access: &Access, change: &dyn Fn(usize, usize, u64) -> u64) -> Result<(), Fault>;

    /// `values` has the active lanes, each with its value.
    fn emit(&mut self, wave: usize, event: Event, values: Vec<(u8, u32)>) -> Result<(), Fault>;

    /// Called as a wave reaches a barrier. True if it has no other wave to wait for.
    fn passes_barrier(&mut self, wave: usize) -> bool;
}
