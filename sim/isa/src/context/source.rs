//! Reading a source operand: constants, DPP, half and byte selection, then abs and neg.

use waveproof_asm::opcode::Trait;
use waveproof_asm::target::Feature;
use waveproof_asm::{Encoding, InlineFloat, Modifier, OperandKind};
use waveproof_reg::Reg;
use waveproof_uop::{Bit, Float, Folding, Format, Int, Op};

use super::{Inst, Kind, Ty, dpp, format_of};

#[derive(Clone, Copy)]
pub struct Source<'i, 'b> {
    inst: &'i Inst<'b>,
    operand: usize,
    /// 0 for src0, and so on.
    position: usize,
    inactive_too: bool,
}

impl<'i, 'b> Source<'i, 'b> {
    pub(super) fn new(inst: &'i Inst<'b>, operand: usize, position: usize) -> Self {
        Source { inst, operand, position, inactive_too: false }
    }

    /// As the type in the mnemonic. One narrower than a word is extended.
    pub fn int(self) -> Int<'b> {
        self.int_as(self.inst.source_type)
    }

    pub fn float(self) -> Float<'b> {
        self.float_as(self.inst.source_type)
    }

    pub fn float_as(self, ty: Ty) -> Float<'b> {
        Float::new(self.int_as(ty), format_of(ty), self.inst.mode())
    }

    pub fn int_as(self, ty: Ty) -> Int<'b> {
        match self.inst.element.get() {
            Some(element) => self.element(ty, element),
            None => {
                let high = ty.bits == 16 && self.inst.modifier_bit(Modifier::OpSel, self.position);
                self.select(ty, high, false)
            }
        }
    }

    /// What element 0 or 1 of a packed operation takes from this source.
    pub fn element(self, ty: Ty, element: u32) -> Int<'b> {
        let (inst, position) = (self.inst, self.position);
        if inst.instruction.encoding != Encoding::Vop3p {
            let operand = inst.operand(self.operand);
            if operand.neg || operand.abs || inst.instruction.modifier(Modifier::Sdwa).is_some() {
                inst.refuse("neg, abs or SDWA on a packed operand");
            }
            return self.select(ty, element == 1, false);
        }
        let (high, negate) = match element {
            0 => (inst.modifier_bit(Modifier::OpSel, position), inst.modifier_bit(Modifier::NegLo, position)),
            _ => (
                inst.modifier(Modifier::OpSelHi).is_none_or(|list| list >> position & 1 == 1),
                inst.modifier_bit(Modifier::NegHi, position),
            ),
        };
        if high && ty.bits == 32 && self.is_nonzero_inline() {
            inst.refuse("the high word of a constant");
        }
        self.select(ty, high, negate)
    }

    /// Whether it is an inline constant whose place in a wider operand matters.
    pub fn is_nonzero_inline(self) -> bool {
        let kind = &self.inst.operand(self.operand).kind;
        matches!(kind, OperandKind::InlineFloat(_) | OperandKind::InlineInt(_)) && *kind != OperandKind::InlineInt(0)
    }

    /// A source of `v_fma_mix`: an f32, or with `op_sel_hi` an f16 made into one.
    pub fn mixed(self) -> Float<'b> {
        let is_half = self.inst.modifier(Modifier::OpSelHi).is_some_and(|list| list >> self.position & 1 == 1);
        let high = self.inst.modifier_bit(Modifier::OpSel, self.position);
        let ty = if is_half { Ty::F16 } else { Ty::F32 };
        let value = Float::new(self.select(ty, is_half && high, false), format_of(ty), self.inst.mode());
        if is_half { value.convert(Format::F32) } else { value }
    }

    /// This lane's bit of a lane mask.
    pub fn lane_bit(self) -> Bit<'b> {
        let lanes = self.inst.target().wave().lanes() as u32;
        self.unmodified(Ty { kind: Kind::Bits, bits: lanes }).lane_bit()
    }

    /// For an instruction that looks beyond the active lanes.
    pub fn in_all_lanes(self) -> Self {
        Source { inactive_too: true, ..self }
    }

    /// A constant as one element of a matrix.
    pub(super) fn constant(self, ty: Ty) -> Int<'b> {
        match self.inst.operand(self.operand).kind {
            OperandKind::InlineFloat(value) if ty.bits == 64 => self.inst.builder().long(value.bits().2),
            _ => self.unmodified(ty),
        }
    }

    pub(super) fn unmodified(self, ty: Ty) -> Int<'b> {
        let operand = self.inst.operand(self.operand);
        if operand.neg || operand.abs || operand.sext {
            self.inst.refuse("a modifier on this operand");
        }
        self.inst.in_active_lanes(self.fetch(ty))
    }

    fn select(self, ty: Ty, high: bool, negate: bool) -> Int<'b> {
        let (inst, operand) = (self.inst, self.inst.operand(self.operand));
        let whole = self.fetch(ty);
        let whole = match dpp::applies_to(inst, self.position) {
            true => dpp::permute(inst, whole),
            false if self.inactive_too => whole,
            false => inst.in_active_lanes(whole),
        };
        let part = match operand.kind {
            OperandKind::Half { high: named_high, .. } => whole.half((high || named_high).into()),
            _ if ty.bits == 16 && high => whole.half(1),
            _ if ty.bits == 32 && whole.len() == 2 => whole.word(high.into()),
            _ => self.sub_dword(whole),
        };
        let part = part.with_sign(ty.is_signed());
        let value = if ty.bits < 32 { part.field(0, ty.bits) } else { part };

        let negate = negate ^ operand.neg;
        if (negate || operand.abs) && matches!(ty.kind, Kind::Signed | Kind::Unsigned) {
            inst.refuse("neg or abs on an integer");
        }
        let sign = 1 << (ty.bits.min(64) - 1);
        let value = if operand.abs { value & (sign - 1) } else { value };
        if negate { value ^ sign } else { value }
    }

    fn sub_dword(self, word: Int<'b>) -> Int<'b> {
        let extend = self.inst.operand(self.operand).sext;
        let selector = [Modifier::Src0Sel, Modifier::Src1Sel].get(self.position);
        match selector.filter(|_| self.inst.flag(Modifier::Sdwa)) {
            Some(&selector) => {
                let (offset, width) = sdwa_field(self.inst.modifier(selector));
                word.with_sign(extend).field(offset, width)
            }
            None if extend => self.inst.refuse_with("sext", word),
            None => word,
        }
    }

    /// The bits that the operand supplies. `ty` matters only to a constant.
    fn fetch(self, ty: Ty) -> Int<'b> {
        let inst = self.inst;
        let constant = |value: u64| inst.builder().long(value).resize(ty.words().min(2));
        match &inst.operand(self.operand).kind {
            OperandKind::InlineInt(value) if self.repeats_constants() => constant(u64::from(*value as u16) * 0x1_0001),
            OperandKind::Regs(range) if range.count <= 4 => inst.indexed_source(*range, self.position),
            OperandKind::Half { reg, .. } => inst.reg(*reg),
            OperandKind::Null | OperandKind::Off => constant(0),
            OperandKind::InlineInt(value) => constant(i64::from(*value) as u64),
            OperandKind::InlineFloat(value) => constant(self.inline_float(*value, ty)),
            OperandKind::Literal(literal) | OperandKind::Symbolic { value: Some(literal), .. } => {
                constant(match ty.kind {
                    Kind::Float if ty.bits == 64 => u64::from(*literal) << 32,
                    Kind::Signed => i64::from(*literal as i32) as u64,
                    _ => u64::from(*literal),
                })
            }
            OperandKind::Field(simm16) => {
                constant(if ty.is_signed() { i64::from(*simm16 as i16) } else { *simm16 } as u64)
            }
            OperandKind::Special(name) => self.special(name, ty).resize(ty.words()),
            OperandKind::Symbolic { text, value: None } => match inst.driver().symbol(text) {
                Some(value) => value.resize(ty.words()),
                None => inst.refuse_with(&format!("the undefined symbol in `{text}`"), constant(0)),
            },
            OperandKind::Regs(_) | OperandKind::Verbatim(_) => inst.refuse_with("this operand", constant(0)),
        }
    }

    fn repeats_constants(self) -> bool {
        self.inst.instruction.is(Trait::SplatsConstants) && self.inst.has(Feature::PkFmacSplatsConstants)
    }

    fn inline_float(self, value: InlineFloat, ty: Ty) -> u64 {
        let (half, single, double) = value.bits();
        match (ty.kind, ty.bits) {
            (Kind::Float, 16) => u64::from(half) * if self.repeats_constants() { 0x1_0001 } else { 1 },
            (Kind::BrainFloat, _) => (single >> 16).into(),
            // An exponent and a mask of classes are integers, but hardware decodes them like the half beside them.
            (_, 16) if self.inst.instruction.is(Trait::HalfConstants) => half.into(),
            // The amount of a 64-bit shift is one word.
            (_, 64) if self.inst.instruction.operand_words(self.operand, self.inst.target()) != Some(1) => double,
            _ => single.into(),
        }
    }

    fn special(self, name: &str, ty: Ty) -> Int<'b> {
        let inst = self.inst;
        let aperture =
            |which: usize, offset: u32| inst.word(offset).join(inst.driver().apertures()[which]).resize(ty.words());
        match name.trim_start_matches("src_") {
            "scc" => inst.reg(Reg::Scc),
            "vccz" => inst.vcc().eq(0).int(),
            "execz" => inst.exec().eq(0).int(),
            "shared_base" => aperture(0, 0),
            "shared_limit" => aperture(0, u32::MAX),
            "private_base" => aperture(1, 0),
            "private_limit" => aperture(1, u32::MAX),
            _ => inst.refuse_with(&format!("`{name}`"), inst.word(0)),
        }
    }
}

impl<'b> Inst<'b> {
    /// A value that is right in the active lanes. It looks through a write under the same exec, so that only the
    /// last write to a register pays for keeping the inactive lanes.
    pub fn in_active_lanes(&self, value: Int<'b>) -> Int<'b> {
        let builder = self.builder();
        let written_value = |word: Int<'b>| {
            let node = builder.graph()[word.id()];
            let masked = node.op == Op::Select && !node.uniform && builder.folding() == Folding::On;
            if masked && node.args()[0] == self.active().id() { node.args()[1] } else { word.id() }
        };
        Int::from_words(builder, value.words().map(written_value)).with_sign(value.is_signed())
    }
}

/// The offset and width that an SDWA selector names.
pub(super) fn sdwa_field(selector: Option<i64>) -> (u32, u32) {
    match selector {
        Some(byte @ 0..4) => (8 * byte as u32, 8),
        Some(word @ 4..6) => (16 * (word as u32 - 4), 16),
        _ => (0, 32),
    }
}
