//! The directives that emit bytes.

use super::Result;
use super::cursor::Cursor;
use super::expression::{self, ExprValue, Scope};
use crate::diagnostic::{Diagnostic, Span};

/// The most data that one file may define.
pub(super) const MAX_BYTES: usize = 256 << 20;

#[derive(Clone, Copy)]
enum Emits {
    /// Each argument, in this many bytes.
    Integers(usize),
    Floats {
        is_double: bool,
    },
    Strings {
        is_terminated: bool,
    },
    /// `count, byte`
    Space,
    /// `count, size, value`
    Fill,
    /// `size, alignment`
    Common,
}

const DIRECTIVES: [(&str, Emits); 22] = [
    (".byte", Emits::Integers(1)),
    (".short", Emits::Integers(2)),
    (".hword", Emits::Integers(2)),
    (".value", Emits::Integers(2)),
    (".2byte", Emits::Integers(2)),
    (".long", Emits::Integers(4)),
    (".int", Emits::Integers(4)),
    (".4byte", Emits::Integers(4)),
    (".quad", Emits::Integers(8)),
    (".8byte", Emits::Integers(8)),
    (".float", Emits::Floats { is_double: false }),
    (".single", Emits::Floats { is_double: false }),
    (".double", Emits::Floats { is_double: true }),
    (".ascii", Emits::Strings { is_terminated: false }),
    (".asciz", Emits::Strings { is_terminated: true }),
    (".string", Emits::Strings { is_terminated: true }),
    (".zero", Emits::Space),
    (".space", Emits::Space),
    (".skip", Emits::Space),
    (".fill", Emits::Fill),
    (".comm", Emits::Common),
    (".lcomm", Emits::Common),
];

pub(super) fn directives<'a>() -> impl Iterator<Item = &'a str> {
    DIRECTIVES.iter().map(|&(name, _)| name)
}

pub(super) fn is_directive(name: &str) -> bool {
    directives().any(|known| known == name)
}

/// A table or a variable.
pub(super) struct Object<'a> {
    pub name: &'a str,
    pub writable: bool,
    /// The most that its start, or any place in it, is aligned to.
    pub alignment: u64,
    /// For data among instructions: the function, and the offset in it.
    pub within: Option<(usize, u64)>,
    pub bytes: Vec<u8>,
    /// The bytes that wait for a symbol's address, each with its expression.
    pub fixups: Vec<(Span, Span)>,
}

fn spend(budget: &mut usize, bytes: usize, span: &Span) -> Result<()> {
    let too_much =
        || Diagnostic::at(span.clone(), format!("this file defines more than {} MiB of data", MAX_BYTES >> 20));
    *budget = budget.checked_sub(bytes).ok_or_else(too_much)?;
    Ok(())
}

impl<'a> Object<'a> {
    pub fn new(name: &'a str, writable: bool, alignment: u64) -> Object<'a> {
        Object { name, writable, alignment, within: None, bytes: Vec::new(), fixups: Vec::new() }
    }

    pub fn align(&mut self, alignment: usize, span: &Span, budget: &mut usize) -> Result<()> {
        self.alignment = self.alignment.max(alignment as u64);
        self.repeat(&[0], self.bytes.len().next_multiple_of(alignment) - self.bytes.len(), span, budget)
    }

    fn repeat(&mut self, pattern: &[u8], count: usize, span: &Span, budget: &mut usize) -> Result<()> {
        spend(budget, pattern.len().saturating_mul(count), span)?;
        self.bytes.extend_from_slice(&pattern.repeat(count));
        Ok(())
    }

    /// Carries out a data directive within what is left of the size limit, and gives its name.
    pub fn append(
        &mut self,
        name: &str,
        span: &Span,
        mut cursor: Cursor<'a>,
        scope: Scope<'_, 'a>,
        budget: &mut usize,
    ) -> Result<&'static str> {
        let found = DIRECTIVES.into_iter().find(|&(known, _)| known == name);
        let (name, emits) = found.ok_or_else(|| Diagnostic::at(span.clone(), "expected a data directive"))?;
        if let Emits::Space | Emits::Fill | Emits::Common = emits {
            let count = expression::integer(&mut cursor, scope, 0..=i64::MAX)? as usize;
            let mut optional = |default, range| {
                if cursor.eat(",") { expression::integer(&mut cursor, scope, range) } else { Ok(default) }
            };
            let size = if let Emits::Fill = emits { optional(1, 0..=8)? as usize } else { 1 };
            let value = optional(0, i64::MIN..=i64::MAX)?;
            // As in the GNU assembler, only the low four bytes of a fill value count.
            let value = if let Emits::Common = emits { 0 } else { u64::from(value as u32) };
            self.repeat(&value.to_le_bytes()[..size], count, span, budget)?;
        } else {
            let before = self.bytes.len();
            while !cursor.is_done() {
                self.element(emits, &mut cursor, scope)?;
                if !cursor.eat(",") {
                    break;
                }
            }
            spend(budget, self.bytes.len() - before, span)?;
        }
        cursor.expect_end().map(|()| name)
    }

    fn element(&mut self, emits: Emits, cursor: &mut Cursor<'a>, scope: Scope<'_, 'a>) -> Result<()> {
        let start = cursor.at();
        match emits {
            Emits::Integers(size) => {
                let value = expression::evaluate(cursor, scope)?;
                if value == ExprValue::Unknown {
                    self.fixups.push((self.bytes.len()..self.bytes.len() + size, cursor.since(start)));
                }
                let number = value.known().unwrap_or_default();
                if size < 8 && !(-1 << (8 * size - 1)..1 << (8 * size)).contains(&number) {
                    return Err(Diagnostic::at(
                        cursor.since(start),
                        format!("{number} does not fit in {} bits", 8 * size),
                    ));
                }
                self.bytes.extend(&number.to_le_bytes()[..size]);
            }
            Emits::Floats { is_double } => {
                let text = cursor.rest().split(',').next().unwrap_or_default().trim_end();
                let bytes = match is_double {
                    true => text.parse::<f64>().map(|float| float.to_le_bytes().to_vec()),
                    false => text.parse::<f32>().map(|float| float.to_le_bytes().to_vec()),
                };
                self.bytes.extend(bytes.map_err(|_| cursor.expected("a float"))?);
                cursor.advance(text.len());
            }
            _ => {
                unescape(cursor.string()?.as_bytes(), &mut self.bytes);
                self.bytes.extend(matches!(emits, Emits::Strings { is_terminated: true }).then_some(0));
            }
        }
        Ok(())
    }
}

fn unescape(mut text: &[u8], bytes: &mut Vec<u8>) {
    /// The byte that up to `most` leading digits stand for, and the text after them.
    fn digits(text: &[u8], radix: u8, most: usize) -> (u8, &[u8]) {
        let values = text.iter().take(most).map_while(|&digit| char::from(digit).to_digit(radix.into()));
        (
            values.clone().fold(0, |byte: u8, digit| byte.wrapping_mul(radix).wrapping_add(digit as u8)),
            &text[values.count()..],
        )
    }
    loop {
        let (byte, rest) = match text {
            [] => return,
            [b'\\', b'0'..=b'7', ..] => digits(&text[1..], 8, 3),
            [b'\\', b'x' | b'X', rest @ ..] => digits(rest, 16, usize::MAX),
            [b'\\', b'b', rest @ ..] => (0x08, rest),
            [b'\\', b'f', rest @ ..] => (0x0c, rest),
            [b'\\', b'n', rest @ ..] => (b'\n', rest),
            [b'\\', b'r', rest @ ..] => (b'\r', rest),
            [b'\\', b't', rest @ ..] => (b'\t', rest),
            [b'\\', byte, rest @ ..] | [byte, rest @ ..] => (*byte, rest),
        };
        bytes.push(byte);
        text = rest;
    }
}
