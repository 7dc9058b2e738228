//! Says why an instruction does not fit a form, and what to do about it.

use waveproof_reg::{Reg, RegRange};

use super::constant::Type;
use super::expression::out_of_range;
use super::field::Field;
use super::fit::{
    Misfit, accepts, file_size, has_modifier, lacked_source_modifier, modifier_range, offset_range, resolve,
};
use super::forms::{Extension, Form, Slot, Takes};
use super::{Instruction, Modifier, Operand, OperandKind};
use crate::diagnostic::{Diagnostic, Span};
use crate::target::{Feature, Target, Wave};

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
            if !range.first.is_vector() && target.has(Feature::Wave32) =>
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
pub(super) fn describe(slot: Slot, target: Target) -> Vec<String> {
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
        (takes.has(Takes::HALF) && !takes.has(Takes::VGPR), "half a VGPR (`v0.l`)".to_owned()),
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

pub(super) fn no_such_register(span: Span, reg: Reg, target: Target) -> Diagnostic {
    let error = Diagnostic::at(span, format!("{target} has no such register"));
    match (reg.numbered(), file_size(reg, target)) {
        (Some((prefix, _)), size @ 1..) => error.help(format!("it has {prefix}0 to {prefix}{}", size - 1)),
        _ => error,
    }
}
