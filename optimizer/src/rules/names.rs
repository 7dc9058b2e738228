//! What the names in a rule's expressions stand for.

use std::cell::Cell;

use waveproof_sim::diagnostic::{Diagnostic, nearest};
use waveproof_sim::expr::{self, Expr, Names};
use waveproof_sim::reg::RegRange;
use waveproof_sim::target::Wave;

use super::syntax::{Definition, Text};

/// `let` and `define` are expanded where they are used, which can multiply an expression's size.
const MAX_PARTS: usize = 2000;
const MAX_CALLS: usize = 500;

#[derive(Clone, Copy)]
pub(super) struct Scope<'s> {
    wave: Wave,
    values: &'s [(String, Expr)],
    definitions: &'s [Definition],
    calls: &'s Cell<usize>,
}

/// Reads an expression in which `values` have names.
pub(super) fn parse(
    text: &Text,
    values: &[(String, Expr)],
    definitions: &[Definition],
    wave: Wave,
) -> Result<Expr, Diagnostic> {
    Scope { wave, values, definitions, calls: &Cell::new(0) }.parse(text)
}

impl Scope<'_> {
    fn parse(self, text: &Text) -> Result<Expr, Diagnostic> {
        let expr = expr::parse(&text.text, &self).map_err(|error| {
            let span = error.span().map_or(text.span.clone(), |span| text.slice(span).span);
            error.with_span(span)
        })?;
        if expr.parts().nth(MAX_PARTS).is_some() {
            return Err(text.error(format!("with its names written out, this has over {MAX_PARTS} parts")));
        }
        Ok(expr)
    }
}

impl Names for Scope<'_> {
    fn value(&self, name: &str) -> Result<Expr, String> {
        let find = |name: &str| self.values.iter().find(|(known, _)| known == name).map(|(_, value)| value);
        match (find(name), split_word(name)) {
            (Some(value), _) => Ok(value.clone()),
            (_, (pair, Some(word))) if let Some(&Expr::Regs(RegRange { first, count: 2 })) = find(pair) => {
                Ok(Expr::Regs(first.offset(word).unwrap_or(first).into()))
            }
            _ if ["exec", "exec_lo", "exec_hi", "mode"].contains(&name) => self.wave.value(name),
            _ => Err(match nearest(name, self.values.iter().map(|(known, _)| known.as_str())) {
                Some(known) if name.len() > 2 => format!("`{name}` has no value here: did you mean `{known}`?"),
                _ => format!("`{name}` has no value here: expected an input of the pattern, a `let`, `exec` or `mode`"),
            }),
        }
    }

    fn call(&self, name: &str, arguments: Vec<Expr>) -> Result<Expr, String> {
        let Some(place) = self.definitions.iter().position(|definition| definition.name == name) else {
            return match name {
                "zeros" | "ones" => Err(format!("`{name}` stands alone, as in `let Z = {name}(%x)`")),
                _ => self.wave.call(name, arguments),
            };
        };
        let Definition { parameters, body, .. } = &self.definitions[place];
        if arguments.len() != parameters.len() {
            return Err(format!("`{name}` takes {} arguments", parameters.len()));
        }
        if self.calls.replace(self.calls.get() + 1) >= MAX_CALLS {
            return Err(format!("an expression is limited to {MAX_CALLS} calls"));
        }
        let values: Vec<(String, Expr)> = parameters.iter().cloned().zip(arguments).collect();
        // It sees only the definitions before it, so none can call itself.
        let inner = Scope { values: &values, definitions: &self.definitions[..place], ..*self };
        inner.parse(body).map_err(|error| format!("in `{name}`: {}", error.message()))
    }
}

/// `%d[1]` is `%d` and 1.
pub(super) fn split_word(name: &str) -> (&str, Option<u8>) {
    [("[0]", 0), ("[1]", 1)]
        .into_iter()
        .find_map(|(suffix, word)| Some((name.strip_suffix(suffix)?, Some(word))))
        .unwrap_or((name, None))
}
