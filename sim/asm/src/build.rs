//! For code that builds instructions: what operands they take, their constants, and the choice of an encoding.

use std::collections::BTreeMap;

use super::constant::{Number, Type};
use super::forms::{self, Extension, Form, InstructionSet, Slot, Takes};
use super::{Function, IMAGE, Instruction, Modifier, Module, OperandKind, Result, StackAccess, fit, rules};
use crate::diagnostic::Source;
use crate::opcode::{Opcode, Ty};
use crate::target::Target;

/// What one operand of a mnemonic may be, in the encoding that allows most.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub takes_vgpr: bool,
    pub takes_sgpr: bool,
    pub words: u8,
}

/// The operands of a mnemonic that has no suffix.
pub fn places(mnemonic: &str, target: Target) -> Result<Vec<Place>> {
    let own = InstructionSet::of(target).forms(mnemonic);
    let form = own.and_then(|own| own.iter().filter(|form| form.extension == Extension::None).last());
    let place = |slot: &Slot| Place {
        takes_vgpr: slot.takes(Takes::VGPR),
        takes_sgpr: slot.takes(Takes::SGPR),
        words: if let Slot::Value(_, own_type) = slot { own_type.words(target.wave()) } else { 1 },
    };
    Ok(form.ok_or_else(|| forms::unknown_mnemonic(mnemonic, 0..0, target))?.slots.iter().map(place).collect())
}

impl Target {
    /// The mnemonic that a name or an alias stands for, if the target has it.
    pub fn mnemonic_for(self, name: &str) -> Option<&'static str> {
        InstructionSet::of(self).forms(name).map(|forms| forms.mnemonic)
    }

    /// Whether it has a lower-case mnemonic or alias, given without a suffix.
    pub fn has_mnemonic(self, mnemonic: &str) -> bool {
        InstructionSet::of(self).forms(mnemonic).is_some()
    }

    /// The descriptor of such a mnemonic or alias.
    pub fn opcode(self, mnemonic: &str) -> Option<&'static Opcode> {
        Some(InstructionSet::of(self).forms(mnemonic)?.opcode())
    }

    /// Whether the two take the same instructions.
    pub fn has_instructions_of(self, other: Target) -> bool {
        self.isa() == other.isa()
    }
}

impl Opcode {
    /// The descriptor of a mnemonic on the oldest target that has it, for text whose target is not known.
    pub fn named(mnemonic: &str) -> Option<&'static Opcode> {
        Target::representatives().find_map(|target| target.opcode(mnemonic))
    }
}

impl Instruction {
    /// What a register would have to hold to stand in for a constant operand.
    ///
    /// `None` also where that depends on more than the operand's type, as for a 64-bit literal with its top bit set.
    pub fn constant(&self, operand: usize, target: Target) -> Option<u64> {
        let kind = &self.operands[operand].kind;
        if matches!(kind, OperandKind::Regs(_)) {
            return None;
        }
        let form = self.forms(target).find(|form| form.encoding == self.encoding)?;
        self.value_of(kind, *form.slots.get(operand)?, target)
    }

    fn value_of(&self, kind: &OperandKind, slot: Slot, target: Target) -> Option<u64> {
        let Slot::Value(_, own_type) = slot else {
            let &OperandKind::Field(field) = kind else { return None };
            return Some(if self.opcode.source_type == Ty::I32 { field as i16 as u32 } else { field as u32 }.into());
        };
        let is_wide = own_type.words(target.wave()) > 1;
        match (kind, own_type) {
            (_, Type::PackedF32) => None,
            (&OperandKind::InlineInt(value), _) if is_wide => Some(i64::from(value) as u64),
            (&OperandKind::InlineInt(value), _) => Some((i32::from(value) as u32).into()),
            (&OperandKind::InlineFloat(float), Type::Words(1 | 2) | Type::F64 | Type::F16) => {
                Some(own_type.pattern(float) as u64)
            }
            (&OperandKind::Literal(bits), Type::F64) => Some(u64::from(bits) << 32),
            (&OperandKind::Literal(bits), _) => (!is_wide || bits >> 31 == 0).then_some(bits.into()),
            _ => None,
        }
    }

    /// The operand that has this [value](Instruction::constant) in that place, whether or not an encoding has room.
    pub fn constant_for(&self, operand: usize, value: u64, target: Target) -> Option<OperandKind> {
        let slot = *self.forms(target).last()?.slots.get(operand)?;
        let candidates = match slot {
            Slot::Value(takes, own_type) => [value as i64, (value as i32).into(), (value >> 32) as i64]
                .map(|bits| own_type.encode(Number::Integer(bits), takes == Takes::LITERAL, target)),
            _ => [Some(OperandKind::Field(value as i64 & 0xffff)), None, None],
        };
        candidates.into_iter().flatten().find(|kind| self.value_of(kind, slot, target) == Some(value))
    }

    /// The same operation in the shortest encoding that is valid, with its size set.
    pub fn shortest(mut self, target: Target) -> Option<Instruction> {
        let mut best: Option<(u8, &Form)> = None;
        for form in self.forms(target) {
            self.encoding = form.encoding;
            let size = fit::check(&self, form, target).ok().and_then(|()| rules::check(&self, form, None, target).ok());
            best = best.into_iter().chain(size.map(|size| (size, form))).min_by_key(|&(size, _)| size);
        }
        best.map(|(size, form)| Instruction { size, encoding: form.encoding, ..self })
    }

    /// The forms of its mnemonic that are SDWA or DPP if it is, shortest first.
    fn forms(&self, target: Target) -> impl Iterator<Item = &'static Form> + use<> {
        let extension = match [Modifier::Sdwa, Modifier::DppCtrl, Modifier::Dpp8].map(|it| self.modifier(it)) {
            [Some(_), ..] => Extension::Sdwa,
            [None, None, None] => Extension::None,
            _ => Extension::Dpp,
        };
        let own = InstructionSet::of(target).forms(self.mnemonic).into_iter().flat_map(|own| own.iter());
        own.filter(move |form| form.extension == extension)
    }
}

impl Module {
    /// A snippet of instructions that come from no file. They need not be ones that the target can encode.
    pub fn of_instructions(target: Target, instructions: Vec<Instruction>) -> Module {
        let mut next = IMAGE.start;
        let mut place = |size: u8| {
            next += u64::from(size);
            next - u64::from(size)
        };
        Module {
            lacks_data: false,
            source: Source::new("<instructions>", ""),
            target,
            addresses: instructions.iter().map(|instruction| place(instruction.size)).collect(),
            labels: BTreeMap::new(),
            functions: vec![Function { range: 0..instructions.len(), ..Function::default() }],
            stack_access: StackAccess::of(&instructions),
            instructions,
            data: Vec::new(),
            constants: Default::default(),
            externals: BTreeMap::new(),
            linkage: Default::default(),
            flag_comments: Vec::new(),
            placement: Default::default(),
            placed_forms: Default::default(),
        }
    }
}
