//! Registers chosen at run time: `movrel`, and the VGPR index mode of gfx8 and gfx9.

use waveproof_asm::Encoding;
use waveproof_asm::opcode::Trait;
use waveproof_asm::target::Feature;
use waveproof_reg::{Reg, RegRange, Temp};
use waveproof_uop::{Bit, Int};

use super::Inst;

/// The bit of MODE that turns the index mode on.
pub const GPR_INDEX_ENABLE: u32 = 27;
/// The input that [`Options::reads_any_index`](super::Options) gives.
const PAST_THE_FILE: Reg = Temp::PastTheFile.scalar(0);

impl<'b> Inst<'b> {
    /// The register `index` places after `base`, in every lane.
    pub fn read_relative(&self, base: Reg, index: Int<'b>) -> Int<'b> {
        let (mut first, any_index) = (self.reg(base), self.scope.options.reads_any_index);
        if any_index {
            first = index.eq(0).select(first, self.builder().read(PAST_THE_FILE));
        }
        let others = self.candidates(base, index, any_index).into_iter().filter(|&(reg, _)| reg != base);
        others.fold(first, |rest, (reg, chosen)| chosen.select(self.scope.registers.peek(reg), rest))
    }

    /// Writes the register `index` places after `base`, in the active lanes if it has lanes.
    pub fn write_relative(&self, base: Reg, index: Int<'b>, value: Int<'b>) {
        if !self.instruction.modifiers.is_empty() {
            self.refuse("modifiers");
        }
        let registers = self.scope.registers;
        self.set_reg(base, registers.latest(base));
        let reach = self.scope.options.indexed_registers;
        let is_reached =
            |first: Reg| reach.is_none_or(|count| base.offset(count.min(255) as u8).is_none_or(|end| first < end));
        for (first, chosen) in self.candidates(base, index, reach.is_some()).into_iter().filter(|it| is_reached(it.0)) {
            let chosen = if base.is_vector() { chosen & self.active() } else { chosen };
            for (reg, word) in (0..).map_while(|n| first.offset(n)).zip(value.words()) {
                registers.poke(reg, chosen.select(word, registers.latest(reg)));
            }
        }
    }

    pub(super) fn indexed_source(&self, range: RegRange, position: usize) -> Int<'b> {
        match self.index_for(range.first, position) {
            Some(_) if range.count > 1 => self.refuse_with("an indexed tuple", self.regs(range)),
            Some(index) => self.read_relative(range.first, index),
            None => self.regs(range),
        }
    }

    pub(super) fn set_indexed_destination(&self, reg: Reg, value: Int<'b>) {
        match self.index_for(reg, 3) {
            Some(index) => self.write_relative(reg, index, value),
            None => self.set_in_lanes(reg, self.active(), value),
        }
    }

    /// Each register that the index may choose, with the condition that it does.
    fn candidates(&self, base: Reg, index: Int<'b>, may_miss: bool) -> Vec<(Reg, Bit<'b>)> {
        let exists =
            |reg: &Reg| !matches!(*reg, Reg::S(n) if n >= self.target().sgprs()) && self.scope.resources.has(*reg);
        let regs: Vec<Reg> = (0..=u8::MAX).map_while(|n| base.offset(n).filter(exists)).collect();
        if !may_miss {
            self.undefined_if(
                index.ge(regs.len() as u64),
                "a relative register index is past the wave's last register",
            );
        }
        let choices = regs.into_iter().zip(0..).map(|(reg, n)| (reg, index.eq(n)));
        choices.filter(|(_, chosen)| chosen.constant() != Some(false)).collect()
    }

    /// The index that applies to an operand of a vector ALU instruction. Position 3 is the destination.
    fn index_for(&self, reg: Reg, position: usize) -> Option<Int<'b>> {
        use Encoding::*;
        let has_mode = self.has(Feature::VgprIndexMode);
        if !has_mode || !reg.is_vector() || !matches!(self.instruction.encoding, Vop1 | Vop2 | Vopc | Vop3 | Vop3p) {
            return None;
        }
        let enabled = self.scope.registers.peek(Reg::Mode).bit(u64::from(GPR_INDEX_ENABLE));
        if enabled.constant() != Some(true) {
            self.refuse_if(enabled, "an index mode that is set at run time");
            return None;
        }
        let m0 = self.reg(Reg::M0);
        let applies = m0.bit(12 + position as u64);
        // Compilers index only plain moves. Elsewhere, accumulators and kept halves would have to be indexed too.
        if !self.instruction.is(Trait::WordMove) || !self.instruction.modifiers.is_empty() {
            self.refuse("the index mode on");
        }
        (applies.constant() != Some(false)).then(|| applies.select(m0 & 0xff, 0))
    }
}
