//! Constant expressions, with the GNU assembler's operators and precedence. They are evaluated as they are read: one
//! whose symbols have no value yet is read again once they do.

use std::ops::RangeInclusive;

use super::Result;
use super::cursor::{Cursor, lower_case};
use crate::diagnostic::{Diagnostic, Span};

const MAX_NESTING: u32 = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ExprValue {
    Number(i64),
    /// A label, plus or minus a number.
    Address(i64),
    Unknown,
}

impl ExprValue {
    pub fn known(self) -> Option<i64> {
        match self {
            ExprValue::Number(number) | ExprValue::Address(number) => Some(number),
            ExprValue::Unknown => None,
        }
    }
}

/// What `@abs32`, `@rel32` or `@gotpcrel32` makes of a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Relocation {
    Absolute,
    Relative,
    GotRelative,
}

/// Gives symbols their values.
pub(super) type Scope<'s, 'a> = &'s mut dyn FnMut(&'a str, Option<Relocation>) -> ExprValue;

pub(super) fn evaluate<'a>(cursor: &mut Cursor<'a>, scope: Scope<'_, 'a>) -> Result<ExprValue> {
    evaluate_above(0, cursor, scope)
}

/// Reads no binary operator, for `|1|`.
pub(super) fn evaluate_term<'a>(cursor: &mut Cursor<'a>, scope: Scope<'_, 'a>) -> Result<ExprValue> {
    evaluate_above(u8::MAX, cursor, scope)
}

fn evaluate_above<'a>(precedence: u8, cursor: &mut Cursor<'a>, scope: Scope<'_, 'a>) -> Result<ExprValue> {
    let mut reader = Reader { cursor, scope, depth: 0, wants_high_half: false };
    let value = reader.binary(precedence)?;
    // In `f@rel32@hi+12`, the sum comes first and the half is taken of that.
    Ok(match value.known() {
        Some(number) if reader.wants_high_half => ExprValue::Number(number >> 32),
        _ => value,
    })
}

/// An expression that must have a value by now, and one in `range`.
pub(super) fn integer<'a>(cursor: &mut Cursor<'a>, scope: Scope<'_, 'a>, range: RangeInclusive<i64>) -> Result<i64> {
    let start = cursor.at();
    match evaluate(cursor, scope)? {
        ExprValue::Number(number) if range.contains(&number) => Ok(number),
        ExprValue::Number(number) => Err(out_of_range(cursor.since(start), number, range)),
        _ => Err(Diagnostic::at(cursor.since(start), "expected a number")
            .help("a symbol needs a `.set` before this line to stand for one")),
    }
}

pub(super) fn out_of_range(span: Span, number: i64, range: RangeInclusive<i64>) -> Diagnostic {
    Diagnostic::at(span, format!("{number} is out of range")).help(format!(
        "this field holds {} to {}",
        range.start(),
        range.end()
    ))
}

type Operation = fn(i64, i64) -> Option<i64>;

/// Each operator with its precedence, longer spellings first. A comparison gives -1 for true.
const OPERATORS: [(&str, u8, Operation); 19] = [
    ("||", 1, |a, b| Some((a != 0 || b != 0).into())),
    ("&&", 2, |a, b| Some((a != 0 && b != 0).into())),
    ("<<", 6, |a, b| a.checked_shl(b.try_into().ok()?)),
    (">>", 6, |a, b| Some((a as u64).checked_shr(b.try_into().ok()?)? as i64)),
    ("==", 3, |a, b| Some(-i64::from(a == b))),
    ("!=", 3, |a, b| Some(-i64::from(a != b))),
    ("<>", 3, |a, b| Some(-i64::from(a != b))),
    ("<=", 3, |a, b| Some(-i64::from(a <= b))),
    (">=", 3, |a, b| Some(-i64::from(a >= b))),
    ("<", 3, |a, b| Some(-i64::from(a < b))),
    (">", 3, |a, b| Some(-i64::from(a > b))),
    ("+", 4, |a, b| Some(a.wrapping_add(b))),
    ("-", 4, |a, b| Some(a.wrapping_sub(b))),
    ("|", 5, |a, b| Some(a | b)),
    ("&", 5, |a, b| Some(a & b)),
    ("^", 5, |a, b| Some(a ^ b)),
    ("*", 6, |a, b| Some(a.wrapping_mul(b))),
    ("/", 6, i64::checked_div),
    ("%", 6, i64::checked_rem),
];

struct Reader<'r, 'a> {
    cursor: &'r mut Cursor<'a>,
    scope: Scope<'r, 'a>,
    depth: u32,
    wants_high_half: bool,
}

impl Reader<'_, '_> {
    fn binary(&mut self, above: u8) -> Result<ExprValue> {
        let start = self.cursor.at();
        let mut left = self.term()?;
        while !matches!(self.cursor.peek(), None | Some(b',' | b')' | b']' | b':'))
            && let Some(&(operator, precedence, operation)) =
                OPERATORS.iter().find(|(operator, ..)| self.cursor.rest().starts_with(operator))
            && precedence > above
        {
            self.cursor.advance(operator.len());
            let right = self.binary(precedence)?;
            let Some((a, b)) = left.known().zip(right.known()) else {
                left = ExprValue::Unknown;
                continue;
            };
            let undefined = || Diagnostic::at(self.cursor.since(start), format!("{a} {operator} {b} has no value"));
            let number = operation(a, b).ok_or_else(undefined)?;
            left = match (left, operator, right) {
                (ExprValue::Address(_), "+" | "-", ExprValue::Number(_))
                | (ExprValue::Number(_), "+", ExprValue::Address(_)) => ExprValue::Address(number),
                _ => ExprValue::Number(number),
            };
        }
        Ok(left)
    }

    fn term(&mut self) -> Result<ExprValue> {
        if self.depth == MAX_NESTING {
            let at = self.cursor.at();
            return Err(Diagnostic::at(at..at + 1, format!("this expression nests more than {MAX_NESTING} deep")));
        }
        self.depth += 1;
        let value = match self.cursor.peek() {
            Some(b'(') => {
                self.cursor.advance(1);
                let value = self.binary(0)?;
                self.cursor.expect(")")?;
                value
            }
            Some(b'+') => self.unary(|number| number)?,
            Some(b'-') => self.unary(i64::wrapping_neg)?,
            Some(b'~') => self.unary(|number| !number)?,
            Some(b'!') => self.unary(|number| (number == 0).into())?,
            Some(b'0'..=b'9') if numeric_label(self.cursor.peek_word()).is_none() => self.number()?,
            _ => self.symbol()?,
        };
        self.depth -= 1;
        Ok(value)
    }

    fn unary(&mut self, operation: fn(i64) -> i64) -> Result<ExprValue> {
        self.cursor.advance(1);
        Ok(self.term()?.known().map_or(ExprValue::Unknown, |number| ExprValue::Number(operation(number))))
    }

    fn number(&mut self) -> Result<ExprValue> {
        let word = self.cursor.peek_word();
        let (digits, radix) = match word.as_bytes() {
            [b'0', b'x' | b'X', ..] => (&word[2..], 16),
            [b'0', b'b' | b'B', ..] => (&word[2..], 2),
            [b'0', _, ..] => (word, 8),
            _ => (word, 10),
        };
        let number = u64::from_str_radix(digits, radix).map_err(|_| self.cursor.expected("an integer of 64 bits"))?;
        self.cursor.advance(word.len());
        Ok(ExprValue::Number(number as i64))
    }

    fn symbol(&mut self) -> Result<ExprValue> {
        let start = self.cursor.at();
        let name = self.cursor.symbol().map_err(|_| self.cursor.expected("a value"))?;
        if self.cursor.peek() == Some(b'(') {
            return self.call(name, start);
        }
        if !self.cursor.eat("@") {
            return Ok((self.scope)(name, None));
        }
        let relocation = match self.cursor.one_of(&["abs32", "abs64", "rel32", "rel64", "gotpcrel32", "gotpcrel"])? {
            0 | 1 => Relocation::Absolute,
            2 | 3 => Relocation::Relative,
            _ => Relocation::GotRelative,
        };
        self.wants_high_half |= self.cursor.eat("@") && self.cursor.one_of(&["lo", "hi"])? == 1;
        Ok((self.scope)(name, Some(relocation)))
    }

    /// The functions in which llc writes a kernel's use of resources.
    fn call(&mut self, name: &str, start: usize) -> Result<ExprValue> {
        const FUNCTIONS: [&str; 7] =
            ["max", "or", "alignto", "totalnumvgprs", "extrasgprs", "occupancy", "instprefsize"];
        let name = lower_case(name);
        if !FUNCTIONS.contains(&&*name) {
            let unknown = Diagnostic::at(self.cursor.since(start), format!("`{name}(..)` has no meaning here"));
            return Err(unknown.suggest(&name, FUNCTIONS));
        }
        self.cursor.expect("(")?;
        let mut arguments = vec![self.binary(0)?.known()];
        while self.cursor.eat(",") {
            arguments.push(self.binary(0)?.known());
        }
        self.cursor.expect(")")?;
        let align = |value: i64, to: i64| Some((value as u64).checked_next_multiple_of(to as u64)? as i64);
        let arguments: Option<Vec<i64>> = arguments.into_iter().collect();
        let result = arguments.and_then(|arguments| match (&*name, &arguments[..]) {
            ("max", _) => arguments.iter().copied().max(),
            ("or", _) => arguments.iter().copied().reduce(|a, b| a | b),
            ("alignto", &[value, to]) => align(value, to),
            // These two depend on the processor, and only size the register allocation: take their upper bounds.
            ("totalnumvgprs", &[0, vgprs]) => Some(vgprs),
            ("totalnumvgprs", &[agprs, vgprs]) => align(vgprs, 4)?.checked_add(agprs),
            ("extrasgprs", &[vcc, flat_scratch, xnack]) => {
                Some(if flat_scratch | xnack != 0 { 6 } else { 2 * (vcc & 1) })
            }
            _ => None,
        });
        Ok(result.map_or(ExprValue::Unknown, ExprValue::Number))
    }
}

/// For `1f` or `1b`, the label's name and whether it lies forward.
pub(super) fn numeric_label(word: &str) -> Option<(&str, bool)> {
    let name = word.strip_suffix(['f', 'b'])?;
    is_numeric(name).then_some((name, word.ends_with('f')))
}

pub(super) fn is_numeric(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_digit())
}
