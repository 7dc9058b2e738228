//! Whether an instruction's operands and modifiers fit a form, and if not, how to say why.

use std::ops::RangeInclusive;

use super::constant::{self, Type};
use super::expression::out_of_range;
use super::field::Field;
use super::forms::{Extension, Form, Slot, Takes};
use super::{Encoding, Instruction, Modifier, Operand, OperandKind, modifier, operand};
use crate::diagnostic::{Diagnostic, Span};
use crate::reg::{Reg, RegRange};
use crate::target::Generation::*;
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
        if !has_modifier(form, modifier, instruction, target) && (modifier, value) != (Modifier::Offset, 0) {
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
fn resolve(instruction: &Instruction, form: &Form, index: usize, target: Target) -> Slot {
    let flag = |modifier| u8::from(instruction.modifier(modifier) == Some(1));
    match form.slots[index] {
        Slot::BufferAddress => match flag(Modifier::Offen) + flag(Modifier::Idxen) + 2 * flag(Modifier::Addr64) {
            0 => Slot::Value(Takes::OFF, Type::Words(1)),
            words => Slot::Value(Takes::VGPR, Type::Words(words)),
        },
        Slot::ScalarOffset if !matches!(instruction.operands[index].kind, OperandKind::Field(_)) => {
            let takes =
                if target.generation() >= Gfx10 { const { Takes::of("swmxnz") } } else { const { Takes::of("swmxz") } };
            Slot::Value(takes, Type::Words(1))
        }
        // One more register receives the status.
        Slot::Value(takes, Type::Words(words)) if index == 0 && form.modifiers.has(Modifier::Tfe) => {
            Slot::Value(takes, Type::Words(words + flag(Modifier::Tfe)))
        }
        slot => slot,
    }
}

fn accepts(slot: Slot, kind: &OperandKind, instruction: &Instruction, target: Target) -> bool {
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
        OperandKind::Special(name) => match operand::special(name).map(|special| special.words) {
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

fn lacked_source_modifier(operand: &Operand, slot: Slot) -> Option<&'static str> {
    let given =
        [(operand.neg, Takes::NEG, "neg"), (operand.abs, Takes::ABS, "abs"), (operand.sext, Takes::SEXT, "sext")];
    given.into_iter().find(|&(is_given, kind, _)| is_given && !slot.takes(kind)).map(|(.., name)| name)
}

fn has_modifier(form: &Form, modifier: Modifier, instruction: &Instruction, target: Target) -> bool {
    let is_given = |other| instruction.modifier(other).is_some();
    form.modifiers.has(modifier)
        && match modifier {
            Modifier::Addr64 => target.generation() <= Gfx7 && !is_given(Modifier::Offen) && !is_given(Modifier::Idxen),
            Modifier::Offen | Modifier::Idxen => form.slots.contains(&Slot::BufferAddress),
            Modifier::DppCtrl | Modifier::RowMask | Modifier::BankMask | Modifier::BoundCtrl => {
                !is_given(Modifier::Dpp8)
            }
            // Beside a register, that is.
            Modifier::Offset if form.encoding == Encoding::Smem => {
                !matches!(instruction.operands.last(), Some(Operand { kind: OperandKind::Field(_), .. }))
            }
            _ => true,
        }
}

fn modifier_range(modifier: Modifier, instruction: &Instruction, form: &Form, target: Target) -> RangeInclusive<i64> {
    match modifier {
        Modifier::Offset => offset_range(instruction, target),
        Modifier::DppCtrl if form.is_dpp64 => 0x150..=0x15f,
        _ => modifier.range(),
    }
}

fn offset_range(instruction: &Instruction, target: Target) -> RangeInclusive<i64> {
    let unsigned = |bits: u32| 0..=(1 << bits) - 1;
    let signed = |bits: u32| -1 << (bits - 1)..=(1 << (bits - 1)) - 1;
    let is_buffer = instruction.mnemonic.contains("buffer");
    match (instruction.encoding, target.generation()) {
        (Encoding::Ds, _) => unsigned(16),
        (_, Gfx12) if is_buffer => unsigned(23),
        (_, Gfx12) => signed(24),
        (Encoding::Smem, Gfx6) => unsigned(8),
        (Encoding::Smem, Gfx7) => unsigned(32),
        (Encoding::Smem, generation) if is_buffer || generation == Gfx8 => unsigned(20),
        (Encoding::Smem, _) => signed(21),
        (Encoding::Flat, Gfx10) => unsigned(11),
        (Encoding::Global | Encoding::Scratch, Gfx10) => signed(12),
        (Encoding::Global | Encoding::Scratch, _) => signed(13),
        _ => unsigned(12),
    }
}

impl Misfit {
    /// The form that comes closest has the highest rank, and makes the best error message.
    pub fn rank(self, form: &Form) -> impl Ord + use<> {
        let progress = match self {
            Misfit::OperandCount => (0, 0),
            Misfit::Unencodable(index) | Misfit::Kind(index) | Misfit::HighRegister(index) => (1, 2 * index),
            Misfit::SourceModifier(index) => (1, 2 * index + 1),
            Misfit::MissingModifier(Modifier::DppCtrl) => (1, 0),
            Misfit::ForeignModifier(index) => (2, 2 * index),
            Misfit::ModifierValue(index) => (2, 2 * index + 1),
            Misfit::MissingModifier(_) => (3, 0),
        };
        (progress, form.extension == Extension::None, !form.is_e32())
    }

    /// A modifier that has no span in `modifier_spans` is pointed at through its instruction.
    pub fn explain(
        self,
        instruction: &Instruction,
        modifier_spans: &[Span],
        form: &Form,
        target: Target,
    ) -> Diagnostic {
        let mnemonic = instruction.mnemonic;
        let whole = instruction.span.clone();
        let operand_span = |index: usize| instruction.operands[index].span.clone();
        let modifier_span = |index: usize| modifier_spans.get(index).unwrap_or(&whole).clone();
        match self {
            Misfit::OperandCount => {
                let (wanted, given) = (form.slots.len(), instruction.operands.len());
                let span = if given > wanted { operand_span(wanted) } else { whole };
                let slots: Vec<_> = form.slots.iter().map(|&slot| describe(slot, target).swap_remove(0)).collect();
                let plural = if wanted == 1 { "" } else { "s" };
                let error = Diagnostic::at(
                    span,
                    format!("`{mnemonic}` takes {wanted} operand{plural} on {target}, not {given}"),
                );
                if slots.is_empty() { error } else { error.help(format!("they are: {}", slots.join(", "))) }
            }
            Misfit::Unencodable(index) => Diagnostic::at(operand_span(index), "this number does not fit the operand")
                .help(match form.slots[index] {
                    Slot::Value(_, own_type) if own_type.bits() == 16 => "the operand has 16 bits",
                    Slot::Value(_, Type::F64) => "a literal has 32 bits, and is the high half of an f64",
                    Slot::Value(..) => "a literal has 32 bits: build a wider value in registers",
                    _ => "the operand is an integer",
                }),
            Misfit::Kind(index) => wrong_kind(instruction, form, index, target),
            Misfit::HighRegister(index) => {
                Diagnostic::at(operand_span(index), "a 16-bit operand of this encoding must be below v128")
                    .help("use the `_e64` form")
            }
            Misfit::SourceModifier(index) => {
                let name = lacked_source_modifier(&instruction.operands[index], form.slots[index]).unwrap_or_default();
                let message = format!("this operand of `{mnemonic}{}` takes no `{name}` modifier", form.suffix());
                Diagnostic::at(operand_span(index), message).help("compute the value with an instruction of its own")
            }
            Misfit::ForeignModifier(index) => {
                let name = instruction.modifiers[index].0.describe();
                let mut own: Vec<_> = form
                    .modifiers
                    .iter()
                    .filter(|&it| it != Modifier::Sdwa && has_modifier(form, it, instruction, target))
                    .map(Modifier::describe)
                    .collect();
                own.sort_unstable();
                own.dedup();
                Diagnostic::at(
                    modifier_span(index),
                    format!("this form of `{mnemonic}` does not take {name} on {target}"),
                )
                .help(if own.is_empty() {
                    "it takes no modifiers".to_owned()
                } else {
                    format!("it takes {}", own.join(", "))
                })
            }
            Misfit::ModifierValue(index) => match instruction.modifiers[index] {
                (Modifier::DppCtrl, _) => {
                    Diagnostic::at(modifier_span(index), format!("`{mnemonic}` does not have this DPP pattern"))
                        .help("a 64-bit operation has only `row_newbcast`")
                }
                (modifier, value) => {
                    out_of_range(modifier_span(index), value, modifier_range(modifier, instruction, form, target))
                }
            },
            Misfit::MissingModifier(modifier) => {
                let name = if modifier == Modifier::TemporalHint {
                    "`th:TH_ATOMIC_RETURN`".to_owned()
                } else {
                    modifier.describe()
                };
                Diagnostic::at(whole, format!("this form of `{mnemonic}` needs {name}"))
                    .help("add it after the operands")
            }
        }
    }
}

impl Modifier {
    fn describe(self) -> String {
        match self {
            Modifier::DppCtrl => "a DPP pattern".to_owned(),
            Modifier::Omod => "`mul` or `div`".to_owned(),
            _ => format!("`{}`", self.name()),
        }
    }
}

fn wrong_kind(instruction: &Instruction, form: &Form, index: usize, target: Target) -> Diagnostic {
    let Operand { kind, span, .. } = instruction.operands[index].clone();
    let slot = resolve(instruction, form, index, target);
    let mut choices = describe(slot, target);
    let last = choices.pop().unwrap_or_default();
    let wanted = if choices.is_empty() { last } else { format!("{} or {last}", choices.join(", ")) };
    let expected = Diagnostic::at(span.clone(), format!("expected {wanted}"));
    match (kind, slot) {
        (OperandKind::Field(value), Slot::Field(field)) => out_of_range(span, value, field.range()),
        (OperandKind::Field(offset), Slot::ScalarOffset) => {
            out_of_range(span, offset, offset_range(instruction, target))
        }
        _ if form.slots[index] == Slot::BufferAddress => expected
            .help("the address has one VGPR each for `idxen` and `offen`, two for `addr64`, and is otherwise `off`"),
        (OperandKind::Regs(range), Slot::Value(_, Type::Mask))
            if !range.first.is_vector() && target.generation() >= Gfx10 =>
        {
            let (lanes, other) = if target.wave() == Wave::W32 { (32, 64) } else { (64, 32) };
            expected
                .help(format!("a lane mask has {lanes} bits in wave{lanes}; for wave{other} code, pass --wave {other}"))
        }
        (OperandKind::Regs(range), Slot::Value(_, own_type))
            if let Some(resized) = RegRange::new(range.first, own_type.words(target.wave()))
                && accepts(slot, &OperandKind::Regs(resized), instruction, target) =>
        {
            expected.help(format!("write `{resized}`"))
        }
        (OperandKind::Literal(_), _) if slot.takes(Takes::INLINE) => {
            Diagnostic::at(span, format!("this operand of `{}` cannot be a literal on {target}", instruction.mnemonic))
                .help("move it to a register first; only -16 to 64, ±0.5, ±1.0, ±2.0 and ±4.0 are inline constants")
        }
        (OperandKind::Symbolic { text, .. }, _) => {
            expected.help(format!("`{text:.80}` is no register, so it was read as a symbol"))
        }
        _ if form.suffix() == "_e32" => expected.help("an `_e64` form takes more kinds of operand"),
        _ => expected,
    }
}

/// The main kinds of operand that a slot takes. There is at least one.
fn describe(slot: Slot, target: Target) -> Vec<String> {
    let Slot::Value(takes, own_type) = slot else {
        return vec![
            match slot {
                Slot::Field(Field::Label) => "a label",
                Slot::BufferAddress => "an address",
                Slot::ScalarOffset => "an offset",
                Slot::Verbatim => "registers",
                _ => "an immediate",
            }
            .to_owned(),
        ];
    };
    let words = own_type.words(target.wave());
    let registers =
        |article: &str, file: &str| if words == 1 { format!("{article} {file}") } else { format!("{words} {file}s") };
    let kinds = [
        (takes.has(Takes::VGPR), registers("a", "VGPR")),
        (takes.has(Takes::AGPR), registers("an", "AGPR")),
        (takes.has(Takes::SGPR), registers("an", "SGPR")),
        (takes == Takes::VCC, if words == 1 { "`vcc_lo`" } else { "`vcc`" }.to_owned()),
        (takes.has(Takes::M0) && !takes.has(Takes::SGPR), "`m0`".to_owned()),
        (takes.has(Takes::OFF), "`off`".to_owned()),
        (takes.has(Takes::LITERAL), "a constant".to_owned()),
        (takes.has(Takes::INLINE) && !takes.has(Takes::LITERAL), "an inline constant".to_owned()),
    ];
    let kinds: Vec<_> = kinds.into_iter().filter_map(|(is_taken, name)| is_taken.then_some(name)).collect();
    if kinds.is_empty() { vec!["`null`".to_owned()] } else { kinds }
}

/// How many registers the target has in the file that `reg` belongs to.
pub(super) fn file_size(reg: Reg, target: Target) -> u32 {
    match reg {
        Reg::S(_) => target.sgprs().into(),
        Reg::Ttmp(_) if target.generation() < Gfx9 => 12,
        Reg::Ttmp(_) => 16,
        Reg::A(_) if !target.has(Feature::Agprs) => 0,
        _ => 256,
    }
}

pub(super) fn no_such_register(span: Span, reg: Reg, target: Target) -> Diagnostic {
    let error = Diagnostic::at(span, format!("{target} has no such register"));
    match (reg.numbered(), file_size(reg, target)) {
        (Some((prefix, _)), size @ 1..) => error.help(format!("it has {prefix}0 to {prefix}{}", size - 1)),
        _ => error,
    }
}
