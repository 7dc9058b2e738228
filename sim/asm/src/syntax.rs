//! The ways to write a mnemonic, for people: its operands, its modifiers and examples.

use super::explain::describe;
use super::field::Field;
use super::forms::{self, Extension, Form, InstructionSet, Slot, Takes};
use super::{Encoding, Modifier, Result, parse_instruction, samples};
use crate::target::Target;

/// Where an example of a branch goes.
pub const EXAMPLE_LABEL: &str = "label";

/// One form of a mnemonic.
#[derive(Clone, Debug)]
pub struct Syntax {
    pub encoding: Encoding,
    pub suffix: &'static str,
    /// For each operand, the main kinds that it may be.
    pub operands: Vec<Vec<String>>,
    pub modifiers: Vec<&'static str>,
    /// Valid instructions, the plainest first. SDWA and DPP forms have none.
    pub examples: Vec<String>,
}

/// The forms of a mnemonic that has no suffix, shortest first.
pub fn syntax(mnemonic: &str, target: Target) -> Result<Vec<Syntax>> {
    let own = InstructionSet::of(target).forms(mnemonic);
    let own = own.ok_or_else(|| forms::unknown_mnemonic(mnemonic, 0..0, target))?;
    let syntax = |form: &Form| {
        let constants = [None, Some("1"), Some("-1")].into_iter().filter(|_| form.extension == Extension::None);
        let slots = form.slots.iter().enumerate().map(|(index, &slot)| samples::sized(slot, index, own, form, target));
        let slots: Vec<Slot> = slots.collect();
        let texts = constants.map(|constant| example(own.mnemonic, form, &slots, constant, target));
        let valid = texts.filter_map(|text| parse_instruction(&text, target).ok());
        let mut examples: Vec<_> = valid.map(|instruction| instruction.display(target).to_string()).collect();
        examples.dedup();
        Syntax {
            encoding: form.encoding,
            suffix: form.suffix(),
            operands: slots.iter().map(|&slot| describe(slot, target)).collect(),
            modifiers: form.modifiers.iter().map(Modifier::name).collect(),
            examples,
        }
    };
    Ok(own.iter().map(syntax).collect())
}

/// Gives each operand the next free registers, or the last one `constant`, as where the constant bus is full.
fn example(mnemonic: &str, form: &Form, slots: &[Slot], constant: Option<&str>, target: Target) -> String {
    let (mut vgprs, mut sgprs) = (0u8, 0u8);
    let operand = |(index, &slot): (usize, &Slot)| {
        let words = if let Slot::Value(_, own_type) = slot { own_type.words(target.wave()).max(1) } else { 1 };
        let (used, widest_alignment) = match slot {
            _ if slot.takes(Takes::of("vha")) || slot == Slot::BufferAddress => (&mut vgprs, 2),
            _ if slot.takes(Takes::SGPR) => (&mut sgprs, 4),
            _ => (&mut 0, 1),
        };
        let first = used.next_multiple_of(words.next_power_of_two().min(widest_alignment));
        *used = first + words;
        let takes_number = slot.takes(Takes::INLINE) || slot == Slot::Field(Field::Signed);
        match (slot, constant.filter(|_| index + 1 == form.slots.len() && takes_number)) {
            (_, Some(constant)) => constant.to_owned(),
            (Slot::BufferAddress, _) => format!("v{first}"),
            (Slot::Field(Field::Label), _) => EXAMPLE_LABEL.to_owned(),
            (Slot::Field(Field::Signed | Field::Unsigned) | Slot::ScalarOffset, _) => "4".to_owned(),
            _ => samples::operand(slot, first, target),
        }
    };
    let operands: Vec<_> = slots.iter().enumerate().map(operand).collect();
    let addressing = if form.slots.contains(&Slot::BufferAddress) { " offen" } else { "" };
    samples::with_operands(mnemonic, form, &operands) + addressing
}
