//! A wave's registers at one moment.

use std::collections::BTreeMap;

use waveproof_sim::reg::{Dispatch, Reg, RegRange};
use waveproof_sim::state::State;
use waveproof_sim::target::Wave;

/// Unlike a [`State`], it lends out a register's lanes, and what is absent is always zero.
#[derive(Clone, Debug)]
pub struct Registers {
    pub wave: Wave,
    values: BTreeMap<Reg, Vec<u32>>,
}

impl Registers {
    pub fn of(state: &State) -> Registers {
        let with_defaults = [Reg::ExecLo, Reg::ExecHi].into_iter().chain(Dispatch::all().map(Reg::Dispatch));
        let values = state.regs().chain(with_defaults).map(|reg| (reg, state.values(reg))).collect();
        Registers { wave: state.wave, values }
    }

    /// One value for a scalar register.
    pub fn lanes(&self, reg: Reg) -> &[u32] {
        self.values.get(&reg).map_or(&[0; 64][..self.lanes_of(reg)], Vec::as_slice)
    }

    pub(super) fn lanes_mut(&mut self, reg: Reg) -> &mut [u32] {
        let lanes = self.lanes_of(reg);
        self.values.entry(reg).or_insert_with(|| vec![0; lanes])
    }

    /// The value of one or two registers in each lane.
    pub fn values(&self, range: RegRange) -> Vec<u64> {
        let mut values = vec![0; self.lanes_of(range.first)];
        for (reg, shift) in range.regs().zip([0, 32]) {
            values.iter_mut().zip(self.lanes(reg)).for_each(|(value, &word)| *value |= u64::from(word) << shift);
        }
        values
    }

    /// A scalar register has the same value in every lane.
    pub fn value(&self, range: RegRange, lane: usize) -> u64 {
        let word = |reg: Reg| u64::from(self.lanes(reg)[lane % self.lanes_of(reg)]);
        range.regs().zip([0, 32]).map(|(reg, shift)| word(reg) << shift).sum()
    }

    pub fn exec(&self) -> u64 {
        self.value(RegRange::exec(self.wave), 0)
    }

    fn lanes_of(&self, reg: Reg) -> usize {
        if reg.is_vector() { self.wave.lanes() } else { 1 }
    }
}
