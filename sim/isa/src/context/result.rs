//! Writing a result: output modifiers, placement in part of a register, then exec.

use waveproof_asm::opcode::Trait;
use waveproof_asm::target::Feature;
use waveproof_asm::{Encoding, Modifier, OperandKind};
use waveproof_reg::{Reg, RegRange};
use waveproof_uop::{Bit, Float, Int};

use super::source::sdwa_field;
use super::{Inst, Ty, format_of};

impl<'b> Inst<'b> {
    /// Writes the destination, as the type in the mnemonic.
    pub fn set(&self, value: Int<'b>) {
        self.set_as(self.result_type, value);
    }

    /// Writes the destination, and SCC with whether that is not zero.
    pub fn set_and_test(&self, value: Int<'b>) {
        self.set(value);
        self.set_scc(value.resize(self.result_type.words()).ne(0));
    }

    /// Makes room for a result that `clamp` will saturate. Without `clamp` it just wraps.
    pub fn widen_for_clamp(&self, value: Int<'b>) -> Int<'b> {
        if self.flag(Modifier::Clamp) { value.long().signed() } else { value }
    }

    /// Writes a result that was computed from [widened](Inst::widen_for_clamp) operands.
    pub fn set_clamped(&self, value: Int<'b>) {
        let Ty { bits, .. } = self.result_type;
        self.set(if self.flag(Modifier::Clamp) { value.saturate(bits, self.result_type.is_signed()) } else { value });
    }

    pub fn set_float(&self, value: Float<'b>) {
        self.set_as(Ty { bits: value.format().bits(), ..Ty::F32 }, self.apply_output_modifiers(value).bits());
    }

    pub fn apply_output_modifiers(&self, mut value: Float<'b>) -> Float<'b> {
        let (mode, zero, one) = (self.mode(), value.number(0.0), value.number(1.0));
        if let Some(omod @ 1..) = self.modifier(Modifier::Omod) {
            value = self.apply_omod(value, omod);
        }
        if self.flag(Modifier::Clamp) {
            let within = value.sign().select_float(zero, value.with_bits(value.bits().min(one.bits())));
            value = value.is_nan().select_float(mode.dx10_clamp().select_float(zero, value), within);
        }
        value
    }

    /// The value's own mode counts, in which some instructions flush or round whatever MODE says.
    fn apply_omod(&self, value: Float<'b>, omod: i64) -> Float<'b> {
        if self.instruction.is(Trait::PackedData) {
            self.refuse("omod");
        }
        let scaled = match omod {
            3 => value.exponent().eq(1).select_float(value.number(0.0).with_sign(value.sign()), value.scale(!0)),
            _ => value.scale(omod as u64),
        };
        let scaled = value.exponent().eq(0).select_float(value.number(0.0), value.is_nan().select_float(value, scaled));
        // Where MODE has the bit, it is ignored wherever it would break IEEE rules.
        let is_ignored = value.mode().ieee() | value.mode().keeps_denormal_outputs(value.format());
        if self.has(Feature::IeeeMode) { is_ignored.select_float(value, scaled) } else { scaled }
    }

    pub fn set_as(&self, ty: Ty, value: Int<'b>) {
        let value = if ty.bits == 16 { value.word(0).half(0) } else { value.resize(ty.words()) };
        match (self.element.get(), self.lower_element.get()) {
            (None, _) => self.place(value, ty.bits == 16),
            (Some(_), None) => self.lower_element.set(Some(value)),
            (Some(_), Some(lower)) => {
                self.place(if ty.bits == 16 { lower | value << 16 } else { lower.join(value) }, false)
            }
        }
    }

    /// Writes one half of the destination and keeps the other.
    pub fn set_half(&self, high: bool, value: Int<'b>) {
        self.set_field(if high { 16 } else { 0 }, 16, value);
    }

    /// The same for any run of its bits.
    pub fn set_field(&self, offset: u32, width: u32, value: Int<'b>) {
        let reg = self.destination().first;
        self.set_in_enabled_lanes(reg.into(), self.kept(reg).with_field(offset, width, value));
    }

    /// What the destination holds, for an instruction that accumulates into it.
    pub fn old(&self) -> Int<'b> {
        // It is encoded as src2, and has that place in `op_sel`.
        self.result_select.set(3);
        self.modifier_bit(Modifier::OpSel, 2);
        let old = self.in_active_lanes(self.regs(self.destination()));
        let high =
            self.element.get().map_or_else(|| self.result_type.bits == 16 && self.writes_high_half(), |n| n == 1);
        (if high { old.half(1) } else { old }).with_sign(self.result_type.is_signed())
    }

    pub fn old_float(&self) -> Float<'b> {
        Float::new(self.old(), format_of(self.result_type), self.mode())
    }

    /// `condition` as a lane mask, clear in the lanes that do not run.
    pub fn mask_of(&self, condition: Bit<'b>) -> Int<'b> {
        (condition & self.enabled()).ballot(self.target().wave())
    }

    /// Writes a lane mask operand, such as a carry.
    pub fn set_mask(&self, operand: usize, condition: Bit<'b>) {
        if self.operand(operand).kind != OperandKind::Null {
            self.set_regs(self.tuple(operand), self.mask_of(condition));
        }
    }

    /// Writes one vector register in some lanes.
    pub fn set_in_lanes(&self, reg: Reg, lanes: Bit<'b>, value: Int<'b>) {
        self.set_reg(reg, lanes.select(value, self.scope.registers.peek(reg)));
    }

    /// What an active lane keeps of a register that is written in part.
    pub fn kept(&self, reg: Reg) -> Int<'b> {
        self.in_active_lanes(self.kept_in_all_lanes(reg))
    }

    pub fn kept_in_all_lanes(&self, reg: Reg) -> Int<'b> {
        self.scope.registers.peek(reg)
    }

    fn enabled(&self) -> Bit<'b> {
        self.dpp_enabled.get().map_or(self.active(), |enabled| enabled & self.active())
    }

    fn destination(&self) -> RegRange {
        match self.operand(0).kind {
            OperandKind::Half { reg, .. } => reg.into(),
            _ => self.tuple(0),
        }
    }

    fn place(&self, value: Int<'b>, is_half: bool) {
        if self.operand(0).kind == OperandKind::Null {
            return;
        }
        let destination = self.destination();
        if !destination.first.is_vector() {
            self.set_regs(destination, value);
        } else if self.flag(Modifier::Sdwa) && destination.count == 1 {
            self.set_in_enabled_lanes(destination, self.place_sub_dword(destination.first, value));
        } else if is_half && (self.writes_high_half() || self.keeps_other_half()) {
            self.set_half(self.writes_high_half(), value);
        } else {
            self.set_in_enabled_lanes(destination, value);
        }
    }

    fn place_sub_dword(&self, reg: Reg, value: Int<'b>) -> Int<'b> {
        let (offset, width) = sdwa_field(self.modifier(Modifier::DstSel));
        match self.modifier(Modifier::DstUnused) {
            Some(unused @ (0 | 1)) => value.with_sign(unused == 1).field(0, width) << u64::from(offset),
            _ => self.kept(reg).with_field(offset, width, value),
        }
    }

    pub fn writes_high_half(&self) -> bool {
        let named = matches!(self.operand(0).kind, OperandKind::Half { high: true, .. });
        self.modifier_bit(Modifier::OpSel, self.result_select.get()) || named
    }

    /// gfx8 zeroes the high half and gfx10 keeps it. gfx9 keeps it in the instructions that it added or reworked.
    fn keeps_other_half(&self) -> bool {
        let reworked = || {
            let vop3_only = self.instruction.encoding == Encoding::Vop3 && self.operand_count() == 4;
            vop3_only && !self.instruction.is(Trait::ClearsHighHalf) || self.instruction.is(Trait::KeepsHighHalf)
        };
        self.has(Feature::KeepsHighHalf) || self.has(Feature::SomeKeepHighHalf) && reworked()
    }

    fn set_in_enabled_lanes(&self, destination: RegRange, value: Int<'b>) {
        for (n, reg) in destination.regs().enumerate() {
            let word = self.dpp_enabled.get().map_or(value.word(n), |on| on.select(value.word(n), self.kept(reg)));
            self.set_indexed_destination(reg, word);
        }
    }
}
