//! Prints an instruction so that llvm-mc gives it the same encoding.

mod field;

use std::fmt;

use crate::constant::{Number, Type};
use crate::field::Field;
use crate::forms::{Extension, Form, InstructionSet, Slot, Takes};
use crate::target::Target;
use crate::{InlineFloat, Instruction, Operand, OperandKind};

impl Instruction {
    /// The text of this instruction. One that is not valid on the target still prints, with its fields as numbers.
    pub fn display(&self, target: Target) -> impl fmt::Display {
        fmt::from_fn(move |f| self.write(target, f))
    }

    fn write(&self, target: Target, f: &mut fmt::Formatter) -> fmt::Result {
        let form = self.form(target).ok();
        write!(f, "{}{}", self.mnemonic, form.map_or("", |form| self.suffix(form, target)))?;
        let mut separator = " ";
        for (index, operand) in self.operands.iter().enumerate() {
            let slot = form.map(|form| form.slots[index]);
            f.write_str(separator)?;
            write_operand(operand, slot, target, f)?;
            separator = if slot == Some(Slot::Field(Field::ExportTarget)) { " " } else { ", " };
        }
        let mut modifiers = self.modifiers.clone();
        modifiers.sort_by_key(|(modifier, _)| modifier.rank());
        for (modifier, value) in modifiers {
            modifier.write(value, self, target, f)?;
        }
        self.dual.iter().try_for_each(|second| write!(f, " :: {}", second.display(target)))
    }

    /// A mnemonic that has only one plain encoding goes without.
    fn suffix(&self, form: &Form, target: Target) -> &'static str {
        let mut forms = InstructionSet::of(target).forms(self.mnemonic).into_iter().flat_map(|forms| forms.iter());
        let has_rival = forms.any(|other| other.extension == Extension::None && other.encoding != form.encoding);
        if form.extension != Extension::None || has_rival { form.suffix() } else { "" }
    }
}

fn write_operand(operand: &Operand, slot: Option<Slot>, target: Target, f: &mut fmt::Formatter) -> fmt::Result {
    // Before a number, a minus sign would be part of it.
    let is_register = matches!(
        operand.kind,
        OperandKind::Regs(_) | OperandKind::Half { .. } | OperandKind::Special(_) | OperandKind::Null
    );
    let wrappers = [
        (operand.sext, "sext(", ")"),
        if is_register || operand.abs { (operand.neg, "-", "") } else { (operand.neg, "neg(", ")") },
        (operand.abs, "|", "|"),
    ];
    let wrappers = wrappers.iter().filter(|(applies, ..)| *applies);
    wrappers.clone().try_for_each(|(_, open, _)| f.write_str(open))?;
    write_kind(&operand.kind, slot, target, f)?;
    wrappers.rev().try_for_each(|(.., close)| f.write_str(close))
}

fn write_kind(kind: &OperandKind, slot: Option<Slot>, target: Target, f: &mut fmt::Formatter) -> fmt::Result {
    let own_type = if let Some(Slot::Value(_, own_type)) = slot { own_type } else { Type::Words(1) };
    match *kind {
        OperandKind::Regs(range) => write!(f, "{range}"),
        OperandKind::Half { reg, high } => write!(f, "{reg}.{}", if high { 'h' } else { 'l' }),
        OperandKind::Null => f.write_str("null"),
        OperandKind::Off => f.write_str("off"),
        OperandKind::Special(name) => f.write_str(name),
        OperandKind::InlineInt(integer) => write!(f, "{integer}"),
        OperandKind::InlineFloat(InlineFloat::InvTwoPi) if own_type.bits() == 64 => f.write_str("0.15915494309189532"),
        OperandKind::InlineFloat(float) if own_type == Type::SplatF16 => write!(f, "{:#x}", own_type.pattern(float)),
        OperandKind::InlineFloat(float) => f.write_str(InlineFloat::ALL[float as usize].1),
        OperandKind::Literal(bits) => {
            let is_constant_k = slot.is_some_and(|slot| slot.is_only(Takes::LITERAL));
            // A 16-bit integer operand keeps the upper half of a negative number or a float.
            let spellings = [
                Number::Integer(bits.into()),
                Number::Integer((bits as i32).into()),
                Number::Float(f32::from_bits(bits).into()),
            ];
            let exact = |forced| {
                spellings.into_iter().find(|&number| own_type.encode(number, forced, target).as_ref() == Some(kind))
            };
            let (number, open, close) = match exact(is_constant_k) {
                Some(number) => (number, "", ""),
                None => (exact(true).unwrap_or(spellings[0]), "lit(", ")"),
            };
            match number {
                Number::Integer(integer @ 0..) => write!(f, "{open}{integer:#x}{close}"),
                Number::Integer(integer) => write!(f, "{open}{integer}{close}"),
                Number::Float(float) => write!(f, "{open}{float:?}{close}"),
            }
        }
        OperandKind::Symbolic { ref text, .. } | OperandKind::Verbatim(ref text) => f.write_str(text),
        OperandKind::Field(value) => match slot {
            Some(Slot::Field(field)) => field.write(value, target, f),
            _ => write!(f, "{}{:#x}", if value < 0 { "-" } else { "" }, value.unsigned_abs()),
        },
    }
}
