//! What a caller sets up for a function to reach its stack.

use waveproof_ir::abi::Abi;
use waveproof_sim::asm::StackAccess;
use waveproof_sim::lift::Driver;
use waveproof_sim::reg::{Dispatch, Reg};
use waveproof_sim::uop::{Builder, Folding, KnownBits};

use crate::Assembly;
use crate::contract::{Contract, Precondition, STACK_POINTER};

const STACK_ALIGN: u32 = 16;
/// Where the wave's scratch is. A function only passes this on, in its descriptor and in FLAT_SCRATCH, and the value is
/// unlike any that it could make by mistake.
const SCRATCH_BASE: u64 = 0x5b3d_9a47_6c00;

impl Contract {
    /// Scratch is reached either directly, or through a descriptor in s[0:3] with a pointer that counts all lanes.
    pub(super) fn add_stack(&mut self, sides: &[Assembly], is_known_direct: bool) {
        let shown = sides.iter().map(|side| side.module.stack_access).max().unwrap_or(StackAccess::Unseen);
        let direct = is_known_direct || shown == StackAccess::Direct;
        self.stack_shift = if direct { 0 } else { self.target.wave().lanes().ilog2() };
        let offsets = (1 << Abi::new(self.target).scratch_address_bits()) - STACK_ALIGN;
        let mut registers = vec![(STACK_POINTER, KnownBits::masked(0, !(offsets << self.stack_shift)))];

        let builder = Builder::new(Folding::On);
        let choices =
            Dispatch::SCRATCH.map(Reg::Dispatch).into_iter().zip([SCRATCH_BASE as u32, (SCRATCH_BASE >> 32) as u32, 0]);
        let choice = |reg| builder.word(choices.clone().find(|&(own, _)| own == reg).map_or(0, |(_, value)| value));
        let driver = Driver { target: self.target, registers: choice };
        let mut given = driver.flat_scratch();
        if !direct && shown == StackAccess::Buffer {
            given.extend(StackAccess::DESCRIPTOR.regs().zip(driver.scratch_descriptor().words()));
            self.keeps_scratch_descriptor = true;
        }
        if shown != StackAccess::Unseen && !given.is_empty() {
            let values = given.into_iter().map(|(reg, value)| (reg, value.known()));
            registers.extend(values.chain(choices.clone().map(|(reg, value)| (reg, KnownBits::exactly(value)))));
        }
        self.preconditions.add(Precondition::Bits { registers, meaning: "a valid stack".into() });
    }
}
