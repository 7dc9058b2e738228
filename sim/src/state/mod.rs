//! A wave's registers and memory, as users write and read them.

mod json;
mod names;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use json::events_to_json;
pub use names::{Named, parse_assignment, parse_number, parse_range, parse_registers};

use crate::asm::{Placement, Segment};
use crate::engine::Machine;
use crate::hazard::Witness;
use crate::layout;
use crate::memory::{Bytes, WaveMemory};
use crate::reg::{Dispatch, Reg};
use crate::target::Wave;

/// What is not given is zero, except that exec is full, and a dispatch is one group of one wave with the usual
/// [`layout`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct State {
    pub wave: Wave,
    /// One value for a scalar register, and one for each lane of a vector register.
    regs: BTreeMap<Reg, Vec<u32>>,
    pub memory: Bytes,
    /// The bytes of LDS that the launch adds to a kernel's own. Without it, as many as the kernel uses.
    pub dynamic_lds: Option<u32>,
    /// The first addresses of the global pages that it is a fault to touch.
    pub unmapped: BTreeSet<u64>,
    /// In a counterexample: where AFTER orders memory too little.
    pub unordered: Option<Witness>,
    pub symbols: Placement,
}

impl State {
    /// A state in which nothing is given.
    pub fn new(wave: Wave) -> State {
        State {
            wave,
            regs: BTreeMap::new(),
            memory: Bytes::default(),
            dynamic_lds: None,
            unmapped: BTreeSet::new(),
            unordered: None,
            symbols: Placement::default(),
        }
    }

    /// The registers that were given.
    pub fn regs(&self) -> impl Iterator<Item = Reg> {
        self.regs.keys().copied()
    }

    /// Whether a register was given.
    pub fn has(&self, reg: Reg) -> bool {
        self.regs.contains_key(&reg)
    }

    /// How many values a register has.
    pub fn lanes_of(&self, reg: Reg) -> usize {
        if reg.is_vector() { self.wave.lanes() } else { 1 }
    }

    /// A scalar register has the same value in every lane.
    pub fn get(&self, reg: Reg, lane: usize) -> u32 {
        self.regs.get(&reg).map_or_else(|| self.default_of(reg), |values| values[lane % values.len()])
    }

    /// One value for a scalar register, and one for each lane of a vector register.
    pub fn values(&self, reg: Reg) -> Vec<u32> {
        (0..self.lanes_of(reg)).map(|lane| self.get(reg, lane)).collect()
    }

    /// Sets every lane.
    pub fn set(&mut self, reg: Reg, value: u32) {
        self.regs.insert(reg, vec![value; self.lanes_of(reg)]);
    }

    /// Sets one lane, and keeps the others.
    pub fn set_lane(&mut self, reg: Reg, lane: usize, value: u32) {
        let (default, lanes) = (self.default_of(reg), self.lanes_of(reg));
        self.regs.entry(reg).or_insert_with(|| vec![default; lanes])[lane % lanes] = value;
    }

    pub fn remove(&mut self, reg: Reg) {
        self.regs.remove(&reg);
    }

    /// The mask of the active lanes, with lane 0 in bit 0.
    pub fn exec(&self) -> u64 {
        (u64::from(self.get(Reg::ExecHi, 0)) << 32 | u64::from(self.get(Reg::ExecLo, 0))) & self.wave.all_lanes()
    }

    pub fn set_exec(&mut self, mask: u64) {
        let words = [(Reg::ExecLo, mask as u32), (Reg::ExecHi, (mask >> 32) as u32)];
        words.into_iter().take(self.wave.mask_words()).for_each(|(reg, word)| self.set(reg, word));
    }

    /// The memory that it gives a wave.
    pub fn wave_memory(&self, image: Arc<[Segment]>) -> WaveMemory {
        let mut memory = WaveMemory::new(self.memory.clone(), image);
        memory.kernarg = Some(Dispatch::KERNARG.map(|word| self.get(Reg::Dispatch(word), 0)));
        memory.unmapped.clone_from(&self.unmapped);
        memory
    }

    /// Gives one of a machine's waves its inputs.
    pub fn load_into(&self, machine: &Machine, wave: usize) {
        for (reg, column) in machine.code().inputs().iter().filter_map(|&reg| Some((reg, machine.reg(reg)?))) {
            self.values(reg).into_iter().enumerate().for_each(|(lane, value)| column.set(wave, lane, value));
        }
    }

    /// Takes registers from one of a machine's waves.
    pub fn read_from(&mut self, machine: &Machine, wave: usize, regs: impl IntoIterator<Item = Reg>) {
        for (reg, column) in regs.into_iter().filter_map(|reg| Some((reg, machine.reg(reg)?))) {
            self.regs.insert(reg, (0..self.lanes_of(reg)).map(|lane| column.get(wave, lane)).collect());
        }
    }

    fn default_of(&self, reg: Reg) -> u32 {
        match reg {
            Reg::ExecLo => u32::MAX,
            Reg::ExecHi if self.wave == Wave::W64 => u32::MAX,
            Reg::Dispatch(Dispatch::GroupSize(0)) => self.wave.lanes() as u32,
            Reg::Dispatch(Dispatch::GroupSize(_) | Dispatch::Groups(_)) => 1,
            Reg::Dispatch(Dispatch::Kernarg) => layout::KERNARG as u32,
            Reg::Dispatch(Dispatch::KernargHigh) => (layout::KERNARG >> 32) as u32,
            Reg::Dispatch(Dispatch::SharedAperture) => layout::SHARED_APERTURE,
            Reg::Dispatch(Dispatch::PrivateAperture) => layout::PRIVATE_APERTURE,
            _ => 0,
        }
    }
}
