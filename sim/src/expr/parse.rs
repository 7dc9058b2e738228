//! Reading an expression.

use super::{Count, Expr, Operator};
use crate::diagnostic::{Diagnostic, Span};
use crate::state::{parse_number, parse_range};
use crate::target::Wave;

/// Bounds the depth of an expression, and so of the recursion over it.
const MAX_TOKENS: usize = 500;

/// C's binary operators, loosest first. `/` and `%` have no micro-op, and become shifts and masks.
const LEVELS: [&[(&str, Operator)]; 10] = [
    &[("||", Operator::Either)],
    &[("&&", Operator::Both)],
    &[("|", Operator::Or)],
    &[("^", Operator::Xor)],
    &[("&", Operator::And)],
    &[("==", Operator::Equal), ("!=", Operator::NotEqual)],
    &[("<", Operator::Less), ("<=", Operator::AtMost), (">", Operator::Greater), (">=", Operator::AtLeast)],
    &[("<<", Operator::Shl), (">>", Operator::Shr)],
    &[("+", Operator::Add), ("-", Operator::Sub)],
    &[("*", Operator::Mul), ("/", Operator::Shr), ("%", Operator::And)],
];
const EQUALITY_LEVEL: usize = 5;

/// What the names in an expression stand for.
pub trait Names {
    fn value(&self, name: &str) -> Result<Expr, String>;

    fn call(&self, name: &str, _arguments: Vec<Expr>) -> Result<Expr, String> {
        Err(format!("unknown function `{name}`: expected `popcount`, `clz` or `ctz`"))
    }
}

/// The registers of a wave of this size, and `lane`.
impl Names for Wave {
    fn value(&self, name: &str) -> Result<Expr, String> {
        if name.eq_ignore_ascii_case("lane") {
            return Ok(Expr::Lane);
        }
        let range = parse_range(name, *self)?;
        if range.count <= 2 { Ok(Expr::Regs(range)) } else { Err(format!("{range} is wider than 64 bits")) }
    }
}

/// An error has a span of `text`, but no source.
pub fn parse(text: &str, names: &dyn Names) -> Result<Expr, Diagnostic> {
    let mut tokens = tokens(text);
    if let Some(excess) = tokens.get(MAX_TOKENS) {
        return Err(Diagnostic::at(excess.clone(), format!("an expression is limited to {MAX_TOKENS} tokens"))
            .help("split it into several"));
    }
    tokens.reverse();
    let mut parser = Parser { text, names, tokens };
    let expr = parser.choice()?;
    match parser.peek(0) {
        "" => Ok(expr),
        "=" => Err(parser.expected("an operator").help("equality is `==`")),
        _ => Err(parser.expected("an operator")),
    }
}

fn tokens(text: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        // A divisor is a number, so before a letter `%` is part of a name.
        let sigil = usize::from(matches!(rest.as_bytes(), [b'%', next, ..] if next.is_ascii_alphabetic()));
        let is_foreign = |c: char| !c.is_ascii_alphanumeric() && !"_.".contains(c);
        let word = rest[sigil..].find(is_foreign).map_or(rest.len(), |length| sigil + length);
        let len = match word {
            0 if LEVELS.iter().copied().flatten().any(|(symbol, _)| symbol.len() == 2 && rest.starts_with(symbol)) => 2,
            0 => first.len_utf8(),
            _ if rest[word..].starts_with('[') => rest.find(']').map_or(word, |close| close + 1),
            _ => word,
        };
        let start = text.len() - rest.len();
        spans.push(start..start + len);
        rest = rest[len..].trim_start();
    }
    spans
}

struct Parser<'s> {
    text: &'s str,
    names: &'s dyn Names,
    /// The next is last.
    tokens: Vec<Span>,
}

impl<'s> Parser<'s> {
    fn peek(&self, ahead: usize) -> &'s str {
        self.tokens.iter().rev().nth(ahead).map_or("", |span| &self.text[span.clone()])
    }

    fn span(&self) -> Span {
        let end = self.text.len();
        self.tokens.last().cloned().unwrap_or(end..end)
    }

    fn expected(&self, what: &str) -> Diagnostic {
        Diagnostic::at(self.span(), format!("expected {what}"))
    }

    fn eat(&mut self, token: &str) -> bool {
        self.peek(0) == token && self.tokens.pop().is_some()
    }

    fn choice(&mut self) -> Result<Expr, Diagnostic> {
        let (condition, _) = self.binary(0)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        let if_true = self.choice()?;
        if !self.eat(":") {
            return Err(self.expected("`:`"));
        }
        Ok(Expr::Choice([condition, if_true, self.choice()?].into()))
    }

    /// Parses operators from this level on, and says whether the outermost is a comparison without parentheses.
    fn binary(&mut self, lowest: usize) -> Result<(Expr, bool), Diagnostic> {
        let (mut left, mut compares) = (self.unary()?, false);
        loop {
            let find = |level: usize| {
                LEVELS[level].iter().find(|(symbol, _)| *symbol == self.peek(0)).map(|&found| (level, found))
            };
            let Some((level, (symbol, operator))) = (lowest..LEVELS.len()).find_map(find) else {
                return Ok((left, compares));
            };
            let span = self.span();
            self.tokens.pop();
            let (right, right_compares) = self.binary(level + 1)?;
            // C would read `exec & 1 == 1` as `exec & (1 == 1)`, and `0 < v0 < 9` as `(0 < v0) < 9`.
            if level > 1 && (compares || right_compares) {
                let error = Diagnostic::at(span, format!("`{symbol}` would apply to the result of a comparison"));
                return Err(error.help("add parentheses, as in `(exec & 1) == 1`, or join comparisons with `&&`"));
            }
            let right = match (symbol, &right) {
                ("/", &Expr::Number(n)) if n.count_ones() == 1 && n > 0 => Expr::Number(n.ilog2().into()),
                ("%", &Expr::Number(n)) if n.count_ones() == 1 && n > 0 => Expr::Number(n - 1),
                ("/" | "%", _) => return Err(Diagnostic::at(span, "the divisor must be a constant power of two")),
                _ => right,
            };
            left = combine(operator, left, right)
                .ok_or_else(|| Diagnostic::at(span, "this constant needs over 64 bits"))?;
            compares = (EQUALITY_LEVEL..=EQUALITY_LEVEL + 1).contains(&level);
        }
    }

    fn unary(&mut self) -> Result<Expr, Diagnostic> {
        let (token, span) = (self.peek(0), self.span());
        let too_wide = || Diagnostic::at(span.clone(), "this constant needs over 64 bits");
        let cast = match (token, self.peek(1), self.peek(2)) {
            ("(", "i32" | "int", ")") => Some((true, 1)),
            ("(", "u32" | "unsigned", ")") => Some((false, 1)),
            ("(", "i64", ")") => Some((true, 2)),
            ("(", "u64", ")") => Some((false, 2)),
            _ => None,
        };
        if let Some((signed, words)) = cast {
            self.tokens.truncate(self.tokens.len() - 3);
            Ok(Expr::Cast { signed, words, value: self.unary()?.into() })
        } else if self.eat("(") {
            let inner = self.choice()?;
            if self.eat(")") { Ok(inner) } else { Err(self.expected("`)`")) }
        } else if self.eat("!") {
            Ok(self.unary()?.negated())
        } else if self.eat("~") {
            combine(Operator::Xor, self.unary()?, Expr::Number(-1)).ok_or_else(too_wide)
        } else if self.eat("-") {
            combine(Operator::Sub, Expr::Number(0), self.unary()?).ok_or_else(too_wide)
        } else if token.starts_with(|c: char| c.is_ascii_digit()) {
            self.tokens.pop();
            number(token).map_err(|message| Diagnostic::at(span, message))
        } else if token.trim_start_matches('%').starts_with(|c: char| c.is_ascii_alphabetic()) {
            self.tokens.pop();
            self.named(token, span)
        } else {
            Err(self.expected("a register, a number or `(`"))
        }
    }

    /// A name, or a call of one.
    fn named(&mut self, name: &str, span: Span) -> Result<Expr, Diagnostic> {
        if !self.eat("(") {
            return self.names.value(name).map_err(|message| Diagnostic::at(span, message));
        }
        let mut arguments = vec![self.choice()?];
        while self.eat(",") {
            arguments.push(self.choice()?);
        }
        if !self.eat(")") {
            return Err(self.expected("`)`"));
        }
        let counts = [("popcount", Count::Ones), ("clz", Count::LeadingZeros), ("ctz", Count::TrailingZeros)];
        let result = match (counts.into_iter().find(|&(known, _)| known == name), &arguments[..]) {
            (Some((_, count)), [value]) => Ok(Expr::Count(count, value.clone().into())),
            (Some(_), _) => Err(format!("`{name}` takes one argument")),
            (None, _) => self.names.call(name, arguments),
        };
        result.map_err(|message| Diagnostic::at(span, message))
    }
}

fn number(token: &str) -> Result<Expr, String> {
    if token.contains('.') {
        return Err("an expression compares integers; write the float's bits, as in 0x3f800000".into());
    }
    Ok(Expr::Number(parse_number(token.trim_end_matches(['u', 'U', 'l', 'L']), 64)? as i128))
}

/// Constants are exact, so that `1 << 40` and `~0xff` mean what they seem to beside an operand of any width.
fn combine(operator: Operator, left: Expr, right: Expr) -> Option<Expr> {
    let exact = match (operator, &left, &right) {
        (Operator::Or, Expr::Number(a), Expr::Number(b)) => a | b,
        (Operator::Xor, Expr::Number(a), Expr::Number(b)) => a ^ b,
        (Operator::And, Expr::Number(a), Expr::Number(b)) => a & b,
        (Operator::Add, Expr::Number(a), Expr::Number(b)) => a + b,
        (Operator::Sub, Expr::Number(a), Expr::Number(b)) => a - b,
        (Operator::Mul, Expr::Number(a), Expr::Number(b)) => a.checked_mul(*b)?,
        (Operator::Shl, Expr::Number(a), Expr::Number(b @ 0..=64)) => a.checked_mul(1 << b)?,
        (Operator::Shl, Expr::Number(_), Expr::Number(_)) => return None,
        _ => return Some(Expr::Binary(operator, left.into(), right.into())),
    };
    (exact.unsigned_abs() <= 1 << 64).then_some(Expr::Number(exact))
}
