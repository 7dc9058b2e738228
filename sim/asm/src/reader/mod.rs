//! Reads one instruction, and picks the form that llvm-mc would pick for it.

mod field;
mod modifier;
mod operand;

use std::ops::RangeInclusive;

use waveproof_reg::{Reg, RegRange};

use self::operand::Written;
use crate::constant::{Number, Type};
use crate::cursor::{Cursor, lower_case};
use crate::diagnostic::Diagnostic;
use crate::expression::{self, Scope};
use crate::fit::{self, Misfit};
use crate::forms::{self, Extension, Form, Forms, InstructionSet, Slot, Takes};
use crate::target::Target;
use crate::{Encoding, Instruction, Modifier, Operand, OperandKind, Result, rules};

pub(super) struct Reader<'s, 'a> {
    pub cursor: Cursor<'a>,
    pub scope: Scope<'s, 'a>,
    pub target: Target,
}

impl Reader<'_, '_> {
    pub fn integer(&mut self, range: RangeInclusive<i64>) -> Result<i64> {
        expression::integer(&mut self.cursor, self.scope, range)
    }

    /// Reads the whole statement.
    pub fn instruction(&mut self) -> Result<Instruction> {
        let (mut instruction, form) = self.half()?;
        let mut second_form = None;
        if self.cursor.eat("::") {
            let (second, form) = self.half()?;
            instruction.span.end = second.span.end;
            instruction.dual = Some(Box::new(second));
            second_form = Some(form);
        }
        self.cursor.expect_end()?;
        instruction.size = rules::check(&instruction, form, second_form, self.target)?;
        Ok(instruction)
    }

    fn is_at_end(&self) -> bool {
        self.cursor.is_done() || self.cursor.rest().starts_with("::")
    }

    /// An instruction, or one half of a dual-issue pair.
    fn half(&mut self) -> Result<(Instruction, &'static Form)> {
        let start = self.cursor.at();
        let (forms, suffix) = self.mnemonic()?;
        let candidates = forms.iter().filter(|form| suffix.is_empty() || form.suffix() == suffix);
        if candidates.clone().next().is_none() {
            let message = format!("`{}` has no `{suffix}` form on {}", forms.mnemonic, self.target);
            return Err(Diagnostic::at(self.cursor.since(start), message).help("leave the suffix out"));
        }
        let written = self.operands(forms)?;
        let (mut modifiers, mut modifier_spans) = (Vec::new(), Vec::new());
        while !self.is_at_end() {
            let start = self.cursor.at();
            let (modifier, value) = self.modifier(forms.mnemonic)?;
            if modifiers.iter().any(|&(earlier, _)| earlier == modifier) {
                return Err(Diagnostic::at(self.cursor.since(start), "an earlier modifier already sets this"));
            }
            modifiers.push((modifier, value));
            modifier_spans.push(self.cursor.since(start));
            self.cursor.eat(",");
        }
        let mut instruction = Instruction {
            mnemonic: forms.mnemonic,
            opcode: forms.opcode(),
            encoding: Encoding::Data,
            operands: Vec::with_capacity(written.len()),
            modifiers,
            dual: None,
            size: 0,
            span: self.cursor.since(start),
        };
        let mut closest: Option<(Misfit, &Form, Instruction)> = None;
        // Saying why nothing fits takes copies, so it waits for a second round.
        for explains in [false, true] {
            for form in candidates.clone() {
                let Err(misfit) = self.bind(&written, form, forms, &mut instruction) else {
                    return Ok((instruction, form));
                };
                if explains && closest.as_ref().is_none_or(|(best, other, _)| misfit.rank(form) > best.rank(other)) {
                    closest = Some((misfit, form, instruction.clone()));
                }
            }
        }
        let (misfit, form, attempt) = closest.expect("there is a candidate");
        Err(misfit.explain(&attempt, &modifier_spans, form, self.target))
    }

    fn mnemonic(&mut self) -> Result<(Forms, &'static str)> {
        let start = self.cursor.at();
        if self.cursor.peek_word().is_empty() {
            return Err(self.cursor.expected("an instruction"));
        }
        let word = self.cursor.keyword();
        let (name, suffix) = crate::split_suffix(&word);
        let forms = InstructionSet::of(self.target).forms(name);
        Ok((forms.ok_or_else(|| forms::unknown_mnemonic(name, self.cursor.since(start), self.target))?, suffix))
    }

    fn operands(&mut self, forms: Forms) -> Result<Vec<Written>> {
        // Where one form has a field, so has every form that is long enough.
        let slots = forms.iter().map(|form| &form.slots[..]).max_by_key(|slots| slots.len()).unwrap_or_default();
        let mut operands = Vec::with_capacity(slots.len());
        let mut expects_operand = !slots.is_empty();
        while !self.is_at_end() {
            let (start, slot) = (self.cursor.at(), slots.get(operands.len()));
            // Commas are optional, and a symbol may have the name of a modifier.
            let may_be_modifier = !expects_operand || slot.is_none();
            let is_call = self.cursor.rest()[self.cursor.peek_word().len()..].starts_with('(');
            if may_be_modifier && !is_call && Modifier::named(&lower_case(self.cursor.peek_word())).is_some() {
                break;
            }
            let before = self.cursor;
            let kind = match slot {
                Some(&Slot::Field(field)) => Some(self.field(field)?),
                Some(Slot::Verbatim) => Some(OperandKind::Verbatim(self.cursor.take_rest().to_owned())),
                _ => None,
            };
            let operand = match kind {
                Some(kind) => Operand::new(kind, self.cursor.since(start)).into(),
                None => self.operand()?,
            };
            if may_be_modifier && matches!(operand.operand.kind, OperandKind::Symbolic { .. }) {
                self.cursor = before;
                break;
            }
            operands.push(operand);
            expects_operand = self.cursor.eat(",");
        }
        Ok(operands)
    }

    /// Makes `instruction` the written operands in this form, and checks that they fit it.
    fn bind(
        &self,
        written: &[Written],
        form: &Form,
        forms: Forms,
        instruction: &mut Instruction,
    ) -> Result<(), Misfit> {
        instruction.encoding = form.encoding;
        instruction.modifiers.retain(|&(modifier, _)| modifier != Modifier::Sdwa);
        if form.extension == Extension::Sdwa {
            instruction.modifiers.push((Modifier::Sdwa, 1));
        }
        instruction.operands.clear();
        let implied = self.implied(form, instruction).filter(|_| written.len() + 1 == form.slots.len());
        let mut unencodable = None;
        for (index, written) in written.iter().enumerate() {
            let index = index + usize::from(implied.as_ref().is_some_and(|(earlier, _)| *earlier <= index));
            let is_float = || forms.iter().any(|form| form.slots.get(index).is_some_and(|slot| slot.takes(Takes::NEG)));
            let encoded = form.slots.get(index).and_then(|&slot| self.encode(written, slot, is_float));
            unencodable = unencodable.or(encoded.is_none().then_some(index));
            instruction.operands.push(encoded.unwrap_or_else(|| written.operand.clone()));
        }
        if let Some((index, operand)) = implied {
            instruction.operands.insert(index, operand);
        }
        match unencodable {
            Some(index) if instruction.operands.len() == form.slots.len() => Err(Misfit::Unencodable(index)),
            _ => fit::check(instruction, form, self.target),
        }
    }

    /// The operand that the author may leave out, and its place.
    fn implied(&self, form: &Form, instruction: &Instruction) -> Option<(usize, Operand)> {
        let vcc = OperandKind::Regs(RegRange { first: Reg::VccLo, count: Type::Mask.words(self.target.wave()) });
        let last = form.slots.len().checked_sub(1)?;
        let (index, kind) = match form.encoding {
            Encoding::Vopc if form.slots[0].is_only(Takes::VCC) => (0, vcc),
            Encoding::Vop2 if instruction.mnemonic == "v_cndmask_b32" => (last, vcc),
            Encoding::Vop2 if instruction.mnemonic.ends_with("_co_u32") && last == 3 => (1, vcc),
            Encoding::Smem if form.slots[last] == Slot::ScalarOffset => (last, OperandKind::Field(0)),
            _ => return None,
        };
        Some((index, Operand::new(kind, instruction.span.clone())))
    }

    /// `None` for a number that the slot's type cannot hold.
    fn encode(&self, written: &Written, slot: Slot, is_float: impl Fn() -> bool) -> Option<Operand> {
        let mut operand = written.operand.clone();
        operand.kind = match (written.number, slot) {
            (None, _) => return Some(operand),
            (Some(mut number), Slot::Value(takes, own_type)) => {
                if (operand.neg || operand.abs) && takes.has(Takes::LITERAL) && !takes.has(Takes::NEG) && is_float() {
                    number = own_type.apply_sign(number, operand.abs, operand.neg);
                    (operand.abs, operand.neg) = (false, false);
                }
                own_type.encode(number, written.must_be_literal || takes == Takes::LITERAL, self.target)?
            }
            (Some(Number::Integer(integer)), _) => OperandKind::Field(integer),
            (Some(Number::Float(_)), _) => return None,
        };
        Some(operand)
    }
}
