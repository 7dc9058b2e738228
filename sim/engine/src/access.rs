//! What the engine asks of memory.

use waveproof_uop::{AtomicOp, Event, Space};

use super::{Column, Simd, WAVES, set_bits};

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
    /// The instruction that it is part of.
    pub instruction: u32,
    /// The same for the accesses of one run of a block, and for no others.
    pub visit: u64,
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
    pub fn for_each(
        &self,
        mut visit: impl FnMut(usize, usize, u64) -> Result<(), MemoryError>,
    ) -> Result<(), MemoryError> {
        for (wave, &lanes) in self.active.iter().enumerate() {
            for lane in set_bits(lanes) {
                visit(wave, lane, self.address(wave, lane))?;
            }
        }
        Ok(())
    }
}

/// What an atomic does in each lane. A word has the same column for both of its parts.
pub struct Update<'m> {
    pub op: AtomicOp,
    pub double: bool,
    pub operands: [[Column<'m>; 2]; 2],
    /// Gets what memory held.
    pub out: [Column<'m>; 2],
}

impl Update<'_> {
    /// What memory holds after a lane's turn.
    #[inline(always)]
    pub fn apply(&self, wave: usize, lane: usize, old: u64) -> u64 {
        let ([[value, value_high], [second, second_high]], [out, out_high]) = (self.operands, self.out);
        let (mut value, mut second) = (u64::from(value.get(wave, lane)), u64::from(second.get(wave, lane)));
        out.set(wave, lane, old as u32);
        if self.double {
            value |= u64::from(value_high.get(wave, lane)) << 32;
            second |= u64::from(second_high.get(wave, lane)) << 32;
            out_high.set(wave, lane, (old >> 32) as u32);
        }
        self.op.apply(self.double, old, value, second)
    }
}

/// An access that ends the whole run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MemoryError {
    pub reason: String,
    /// The engine fills this in.
    pub instruction: usize,
}

impl MemoryError {
    #[cold]
    pub fn new(reason: String) -> MemoryError {
        MemoryError { reason, instruction: 0 }
    }
}

/// The memory of a machine's waves. Each says its own `wave`, so they may or may not share it.
pub trait Memory {
    /// Sets `out` in the lanes that take part. It is zero in the others, and stays so.
    fn load(&mut self, access: &Access, out: Column) -> Result<(), MemoryError>;

    fn store(&mut self, access: &Access, value: Column) -> Result<(), MemoryError>;

    /// Applies `update` to each lane's word or two, in one indivisible step.
    fn update(&mut self, access: &Access, update: &Update) -> Result<(), MemoryError>;

    /// `values` has the active lanes, each with its value.
    fn emit(&mut self, wave: usize, event: Event, values: Vec<(u8, u32)>) -> Result<(), MemoryError>;

    /// Called as a wave reaches a barrier. True if it has no other wave to wait for.
    fn passes_barrier(&mut self, wave: usize) -> bool;
}

/// The memory of a program that has no effects.
pub struct NoMemory;

impl NoMemory {
    fn refuse() -> Result<(), MemoryError> {
        Err(MemoryError::new("there is no memory".into()))
    }
}

impl Memory for NoMemory {
    fn load(&mut self, _: &Access, _: Column) -> Result<(), MemoryError> {
        NoMemory::refuse()
    }

    fn store(&mut self, _: &Access, _: Column) -> Result<(), MemoryError> {
        NoMemory::refuse()
    }

    fn update(&mut self, _: &Access, _: &Update) -> Result<(), MemoryError> {
        NoMemory::refuse()
    }

    fn emit(&mut self, _: usize, _: Event, _: Vec<(u8, u32)>) -> Result<(), MemoryError> {
        NoMemory::refuse()
    }

    fn passes_barrier(&mut self, _: usize) -> bool {
        true
    }
}
