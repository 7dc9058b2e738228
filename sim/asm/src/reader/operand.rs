//! The syntax of registers, numbers and source modifiers.

use waveproof_reg::{Reg, RegRange};

use super::Reader;
use crate::constant::Number;
use crate::cursor::{Cursor, lower_case};
use crate::diagnostic::Diagnostic;
use crate::explain::no_such_register;
use crate::expression::{self, ExprValue};
use crate::special::special;
use crate::{Operand, OperandKind, Result};

/// An operand as it was written. A number's encoding waits for the type of its slot.
#[derive(Clone, Debug)]
pub(super) struct Written {
    pub operand: Operand,
    pub number: Option<Number>,
    /// `lit(..)`
    pub must_be_literal: bool,
}

impl From<Operand> for Written {
    fn from(operand: Operand) -> Written {
        Written { operand, number: None, must_be_literal: false }
    }
}

impl Reader<'_, '_> {
    pub(super) fn operand(&mut self) -> Result<Written> {
        let start = self.cursor.at();
        let mut written = Written::from(Operand::new(OperandKind::Off, start..start));
        if let Some(kind) = self.register()? {
            written.operand.kind = kind;
        } else {
            self.modified_operand(&mut written)?;
        }
        written.operand.span = self.cursor.since(start);
        Ok(written)
    }

    fn modified_operand(&mut self, written: &mut Written) -> Result<()> {
        let mut closers = Vec::new();
        let mut wrapped = |cursor: &mut Cursor, name: &str| {
            let (found, closer) = if name == "|" { (cursor.eat("|"), "|") } else { (cursor.eat_call(name), ")") };
            closers.extend(found.then_some(closer));
            found
        };
        written.operand.sext = wrapped(&mut self.cursor, "sext");
        written.operand.neg = wrapped(&mut self.cursor, "neg") || self.eat_minus_modifier();
        written.operand.abs = wrapped(&mut self.cursor, "abs") || wrapped(&mut self.cursor, "|");
        written.must_be_literal = wrapped(&mut self.cursor, "lit");
        let start = self.cursor.at();
        if let Some(kind) = self.register()? {
            if written.must_be_literal {
                return Err(Diagnostic::at(self.cursor.since(start), "`lit(..)` takes a number, not a register"));
            }
            written.operand.kind = kind;
        } else if let Some(float) = self.float() {
            written.number = Some(Number::Float(float));
        } else {
            let evaluate = if closers.last() == Some(&"|") { expression::evaluate_term } else { expression::evaluate };
            match evaluate(&mut self.cursor, self.scope)? {
                ExprValue::Number(integer) => written.number = Some(Number::Integer(integer)),
                _ => written.operand.kind = self.symbolic(start),
            }
        }
        closers.iter().rev().try_for_each(|closer| self.cursor.expect(closer))
    }

    /// The expression from `start` to here, which gets its value when the file is laid out.
    pub fn symbolic(&self, start: usize) -> OperandKind {
        OperandKind::Symbolic { text: self.cursor.slice(self.cursor.since(start)).to_owned(), value: None }
    }

    /// Takes a minus sign unless it belongs to a number.
    fn eat_minus_modifier(&mut self) -> bool {
        let before = self.cursor;
        if !self.cursor.eat("-") {
            return false;
        }
        let after = self.cursor;
        let is_modifier = self.cursor.eat("|") || self.cursor.eat_call("abs") || !matches!(self.register(), Ok(None));
        self.cursor = if is_modifier { after } else { before };
        is_modifier
    }

    fn float(&mut self) -> Option<f64> {
        let mut ahead = self.cursor;
        let sign = if ahead.eat("-") { -1.0 } else { 1.0 };
        let (word, rest) = (ahead.peek_word(), ahead.rest());
        let is_decimal = word.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'e' | b'E'));
        if !is_decimal || expression::is_numeric(word) {
            return None;
        }
        let has_signed_exponent = word.ends_with(['e', 'E']) && rest[word.len()..].starts_with(['+', '-']);
        let exponent = if has_signed_exponent { &rest.as_bytes()[word.len() + 1..] } else { &[] };
        let digits = exponent.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let magnitude: f64 = ahead.advance(word.len() + usize::from(has_signed_exponent) + digits).parse().ok()?;
        self.cursor = ahead;
        Some(sign * magnitude)
    }

    /// Takes a register, `null` or `off`, if one comes next.
    pub fn register(&mut self) -> Result<Option<OperandKind>> {
        match self.cursor.peek() {
            Some(b'[') => return self.register_list().map(|range| Some(OperandKind::Regs(range))),
            Some(byte) if byte.is_ascii_alphabetic() => {}
            _ => return Ok(None),
        }
        let start = self.cursor.at();
        let mut ahead = self.cursor;
        let word = ahead.keyword();
        let (name, half) = split_half(&word);
        let (prefix, digits) = name.split_at(name.bytes().take_while(u8::is_ascii_alphabetic).count());
        let file = Reg::first_of_file(prefix);
        let (range, half) = if let Some(file) = file
            && expression::is_numeric(digits)
        {
            self.cursor = ahead;
            let number = digits.parse().unwrap_or(i64::MAX);
            (self.numbered(file, number, number, start)?, half)
        } else if let Some(file) = file
            && prefix == word
            && ahead.eat("[")
        {
            self.cursor = ahead;
            let first = self.integer(0..=i64::MAX)?;
            let last = if self.cursor.eat(":") { self.integer(first..=i64::MAX)? } else { first };
            self.cursor.expect("]")?;
            let (_, half) = split_half(&lower_case(self.cursor.peek_word()));
            self.cursor.advance(if half.is_some() { self.cursor.peek_word().len() } else { 0 });
            (self.numbered(file, first, last, start)?, half)
        } else {
            let kind = named_operand(&word).filter(|_| ahead.peek() != Some(b'@'));
            self.cursor = if kind.is_some() { ahead } else { self.cursor };
            return Ok(kind);
        };
        match (half, range) {
            (None, _) => Ok(Some(OperandKind::Regs(range))),
            (Some(high), RegRange { first: reg @ Reg::V(_), count: 1 }) => Ok(Some(OperandKind::Half { reg, high })),
            _ => Err(Diagnostic::at(self.cursor.since(start), "only a single VGPR has `.l` and `.h` halves")),
        }
    }

    fn numbered(&self, file: Reg, first: i64, last: i64, start: usize) -> Result<RegRange> {
        let range =
            || RegRange::new(file.offset(first.try_into().ok()?)?, u8::try_from(last - first).ok()?.checked_add(1)?);
        range().ok_or_else(|| no_such_register(self.cursor.since(start), file, self.target))
    }

    /// `[s4, s5]`
    fn register_list(&mut self) -> Result<RegRange> {
        let mut list: Option<RegRange> = None;
        self.cursor.expect("[")?;
        while list.is_none() || self.cursor.eat(",") {
            let before = self.cursor;
            let next = RegRange::from_name(&self.cursor.keyword()).filter(|next| next.count == 1);
            let longer = next.and_then(|next| match list {
                None => Some(next),
                Some(list) if list.first.offset(list.count) != Some(next.first) => None,
                Some(list) => RegRange::new(list.first, list.count.checked_add(1)?),
            });
            list = Some(longer.ok_or_else(|| before.expected("the next register of a tuple"))?);
        }
        self.cursor.expect("]")?;
        list.ok_or_else(|| self.cursor.expected("a register"))
    }
}

/// Takes `.l` or `.h` off a name, and says whether it was the high half.
fn split_half(word: &str) -> (&str, Option<bool>) {
    match word.as_bytes() {
        [.., b'.', half @ (b'l' | b'h')] => (&word[..word.len() - 2], Some(*half == b'h')),
        _ => (word, None),
    }
}

fn named_operand(name: &str) -> Option<OperandKind> {
    match (name, RegRange::from_name(name)) {
        ("off", _) => Some(OperandKind::Off),
        ("null", _) => Some(OperandKind::Null),
        (_, Some(range)) if !matches!(range.first, Reg::Scc | Reg::Mode | Reg::PcLo | Reg::PcHi | Reg::SramEccOff) => {
            Some(OperandKind::Regs(range))
        }
        _ => special(name).map(|special| OperandKind::Special(special.name)),
    }
}
