//! Whether an instruction's operands and modifiers fit a form.

use std::ops::RangeInclusive;

use waveproof_reg::{Reg, RegRange};

use super::constant::{self, Type};
use super::field::Field;
use super::forms::{Extension, Form, Slot, Takes};
use super::{Encoding, Instruction, Modifier, Operand, OperandKind, modifier};
use crate::opcode::Trait;
use crate::special::special;
use crate::target::{Feature, Target, Wave};

/// Why a form does not fit. Most are never shown, since another form fits, so this holds only indices.
#[derive(Clone, Copy, Debug)]
pub(super) enum Misfit {
    OperandCount,
    /// A number that the operand's type cannot hold.
    Unencodable(usize),
    Kind(usize),
    /// A 16-bit operand of a short encoding, above v127.
    HighRegister(usize),
    SourceModifier(usize),
    ForeignModifier(usize),
    ModifierValue(usize),
    MissingModifier(Modifier),
}

pub(super) fn check(instruction: &Instruction, form: &Form, target: Target) -> Result<(), Misfit> {
    if instruction.operands.len() != form.slots.len() {
        return Err(Misfit::OperandCount);
    }
    for (index, operand) in instruction.operands.iter().enumerate() {
        let slot = resolve(instruction, form, index, target);
        if !accepts(slot, &operand.kind, instruction, target) {
            return Err(Misfit::Kind(index));
        }
        if form.is_e32() && slot.takes(Takes::HALF) && matches!(first_register(operand), Some(Reg::V(128..))) {
            return Err(Misfit::HighRegister(index));
        }
        if lacked_source_modifier(operand, slot).is_some() {
            return Err(Misfit::SourceModifier(index));
        }
    }
    for (index, &(modifier, value)) in instruction.modifiers.iter().enumerate() {
        // llvm-mc lets this one pass on the targets whose flat instructions have no offset.
        let is_harmless = (modifier, value, form.encoding) == (Modifier::Offset, 0, Encoding::Flat);
        if !has_modifier(form, modifier, instruction, target) && !is_harmless {
            return Err(Misfit::ForeignModifier(index));
        }
        if !modifier_range(modifier, instruction, form, target).contains(&value)
            || modifier == Modifier::DppCtrl && value > 0xff && modifier::dpp_pattern(value, target).is_none()
        {
            return Err(Misfit::ModifierValue(index));
        }
    }
    let is_given = |modifier| instruction.modifier(modifier).is_some();
    // What a form can require is a flag, or the hint's bit that makes an atomic return.
    match form.required.iter().find(|&modifier| instruction.modifier(modifier).unwrap_or(0) & 1 == 0) {
        Some(modifier) => Err(Misfit::MissingModifier(modifier)),
        None if form.extension == Extension::Dpp && !is_given(Modifier::DppCtrl) && !is_given(Modifier::Dpp8) => {
            Err(Misfit::MissingModifier(Modifier::DppCtrl))
        }
        None if form.extension == Extension::Sdwa && !is_given(Modifier::Sdwa) => {
            Err(Misfit::MissingModifier(Modifier::Sdwa))
        }
        None => Ok(()),
    }
}

pub(super) fn first_register(operand: &Operand) -> Option<Reg> {
    match operand.kind {
        OperandKind::Regs(RegRange { first: reg, .. }) | OperandKind::Half { reg, .. } => Some(reg),
        _ => None,
    }
}

/// The slot of an operand, with what depends on the modifiers filled in.
pub(super) fn resolve(instruction: &Instruction, form: &Form, index: usize, target: Target) -> Slot {
    let flag = |modifier| u8::from(instruction.modifier(modifier) == Some(1));
    match form.slots[index] {
        Slot::BufferAddress => match flag(Modifier::Offen) + flag(Modifier::Idxen) + 2 * flag(Modifier::Addr64) {
            0 => Slot::Value(Takes::OFF, Type::Words(1)),
            words => Slot::Value(Takes::VGPR, Type::Words(words)),
        },
        Slot::ScalarOffset
            if index + 1 == form.slots.len() && !matches!(instruction.operands[index].kind, OperandKind::Field(_)) =>
        {
            let takes = if target.has(Feature::NullRegister) {
                const { Takes::of("swmxn") }
            } else {
                const { Takes::of("swmx") }
            };
            Slot::Value(takes, Type::Words(1))
        }
        // One more register receives the status.
        Slot::Value(takes, Type::Words(words)) if index == 0 && form.modifiers.has(Modifier::Tfe) => {
            Slot::Value(takes, Type::Words(words + flag(Modifier::Tfe)))
        }
        Slot::Value(takes, Type::Words(words)) if let Some(matrix) = instruction.matrix() => {
            Slot::Value(takes, Type::Words(matrix.operand_words(index, words, target)))
        }
        // The same matrix, spread over twice the lanes.
        Slot::Value(takes, Type::Words(words))
            if index == 0
                && target.wave() == Wave::W64
                && form.encoding == Encoding::Global
                && instruction.is(Trait::Transposes) =>
        {
            Slot::Value(takes, Type::Words(words / 2))
        }
        slot => slot,
    }
}

pub(super) fn accepts(slot: Slot, kind: &OperandKind, instruction: &Instruction, target: Target) -> bool {
    let (takes, words) = match (slot, kind) {
        (Slot::Value(takes, own_type), _) => (takes, own_type.words(target.wave())),
        (Slot::Field(field), OperandKind::Field(value)) => return field.range().contains(value),
        (Slot::ScalarOffset, OperandKind::Field(offset)) => return offset_range(instruction, target).contains(offset),
        (Slot::Field(Field::Label), OperandKind::Symbolic { .. }) | (Slot::Verbatim, OperandKind::Verbatim(_)) => {
            return true;
        }
        _ => return false,
    };
    let (needs, is_right) = match *kind {
        OperandKind::Regs(range) => match range.first {
            Reg::V(_) => (Takes::VGPR, range.count == words),
            Reg::A(_) => (Takes::AGPR, range.count == words),
            Reg::S(_) | Reg::Ttmp(_) => (Takes::SGPR, range.count == words),
            Reg::FlatScratchLo | Reg::FlatScratchHi => (Takes::SGPR, range.count == words),
            Reg::VccLo => (Takes::VCC, range.count == words),
            Reg::VccHi => (Takes::SGPR, range.count == words),
            Reg::ExecLo | Reg::ExecHi => (Takes::EXEC, range.count == words),
            Reg::M0 => (Takes::M0, range.count == words),
            _ => return false,
        },
        OperandKind::Half { reg, .. } => (Takes::HALF, matches!(reg, Reg::V(_))),
        OperandKind::Null => (Takes::NULL, true),
        OperandKind::Off => (Takes::OFF, true),
        OperandKind::Special("src_lds_direct") => (Takes::LDS_DIRECT, true),
        OperandKind::Special(name) => match special(name).map(|special| special.words) {
            Some(Some(own)) => (Takes::SGPR, own == words),
            named => (Takes::NAMED_SOURCE, named.is_some()),
        },
        OperandKind::InlineInt(integer) => (Takes::INLINE, (-16..=64).contains(&integer)),
        OperandKind::InlineFloat(float) => (Takes::INLINE, constant::has_constant(target, float)),
        OperandKind::Literal(_) | OperandKind::Symbolic { .. } => (Takes::LITERAL, true),
        OperandKind::Field(_) | OperandKind::Verbatim(_) => return false,
    };
    takes.has(needs) && is_right
}

pub(super) fn lacked_source_modifier(operand: &Operand, slot: Slot) -> Option<&'static str> {
    let given =
        [(operand.neg, Takes::NEG, "neg"), (operand.abs, Takes::ABS, "abs"), (operand.sext, Takes::SEXT, "sext")];
    given.into_iter().find(|&(is_given, kind, _)| is_given && !slot.takes(kind)).map(|(.., name)| name)
}

pub(super) fn has_modifier(form: &Form, modifier: Modifier, instruction: &Instruction, target: Target) -> bool {
    let is_given = |other| instruction.modifier(other).is_some();
    let any_operand = |is_so: fn(&Operand) -> bool| instruction.operands.iter().any(is_so);
    // The `.h` of a 16-bit register is an `op_sel` bit, which may be written out as well.
    if modifier == Modifier::OpSel
        && form.encoding == Encoding::Vop3
        && any_operand(|it| matches!(it.kind, OperandKind::Half { .. }))
    {
        return true;
    }
    form.modifiers.has(modifier)
        && match modifier {
            Modifier::Offen | Modifier::Idxen | Modifier::Addr64 if !form.slots.contains(&Slot::BufferAddress) => false,
            Modifier::Addr64 => target.has(Feature::Addr64) && !is_given(Modifier::Offen) && !is_given(Modifier::Idxen),
            Modifier::DppCtrl | Modifier::RowMask | Modifier::BankMask | Modifier::BoundCtrl => {
                !is_given(Modifier::Dpp8)
            }
            Modifier::Dpp8 if form.is_e32() => !any_operand(|it| it.neg || it.abs || it.sext),
            // Beside a register, that is.
            Modifier::Offset if form.encoding == Encoding::Smem => {
                !matches!(instruction.operands.last(), Some(Operand { kind: OperandKind::Field(_), .. }))
            }
            _ => true,
        }
}

pub(super) fn modifier_range(
    modifier: Modifier,
    instruction: &Instruction,
    form: &Form,
    target: Target,
) -> RangeInclusive<i64> {
    match modifier {
        Modifier::Offset => offset_range(instruction, target),
        // An accumulator is read whole, so it is written whole.
        Modifier::DstSel if instruction.mnemonic.starts_with("v_mac_") => 6..=6,
        Modifier::DppCtrl if form.is_dpp64 => 0x150..=0x15f,
        _ => modifier.range(),
    }
}

pub(super) fn offset_range(instruction: &Instruction, target: Target) -> RangeInclusive<i64> {
    let ranges = target.offset_ranges();
    match instruction.encoding {
        Encoding::Ds => 0..=0xffff,
        Encoding::Smem if instruction.mnemonic.contains("buffer") => ranges.scalar_buffer,
        Encoding::Smem => ranges.scalar,
        Encoding::Flat => ranges.flat,
        Encoding::Global | Encoding::Scratch => ranges.global,
        _ => ranges.buffer,
    }
}

/// How many registers the target has in the file that `reg` belongs to.
pub(super) fn file_size(reg: Reg, target: Target) -> u32 {
    match reg {
        Reg::S(_) => target.sgprs().into(),
        Reg::Ttmp(_) => target.trap_temporaries().into(),
        Reg::A(_) if !target.has(Feature::Agprs) => 0,
        _ => 256,
    }
}
