//! Splitting IR into tokens, and stepping through them.

use waveproof_sim::diagnostic::{Diagnostic, Span};

use super::{Failure, Result};

#[derive(Clone, Copy, Debug)]
pub struct Token<'t> {
    /// With its sigil and its quotes. Empty at the end of the file.
    pub text: &'t str,
    pub offset: usize,
    pub starts_line: bool,
}

impl<'t> Token<'t> {
    pub fn span(self) -> Span {
        self.offset..self.offset + self.text.len()
    }

    /// The text without its sigil and its quotes.
    pub fn name(self) -> &'t str {
        self.text.strip_prefix(['%', '@', '#', '!']).unwrap_or(self.text).trim_matches('"')
    }

    pub fn is_keyword(self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_alphabetic())
    }

    /// The bytes of a quoted string, with its escapes resolved.
    pub fn bytes(self) -> Vec<u8> {
        let (mut rest, mut bytes) = (self.name().as_bytes(), Vec::new());
        while let [first, others @ ..] = rest {
            let code = others.get(..2).and_then(|digits| u8::from_str_radix(str::from_utf8(digits).ok()?, 16).ok());
            let (byte, skipped) = match (first, code) {
                (b'\\', Some(code)) => (code, 2),
                (b'\\', None) if others.starts_with(b"\\") => (b'\\', 1),
                _ => (*first, 0),
            };
            bytes.push(byte);
            rest = &others[skipped..];
        }
        bytes
    }

    pub fn error(self, message: impl Into<String>) -> Failure {
        Failure::Invalid(Diagnostic::at(self.span(), message))
    }
}

pub fn tokenize(text: &str) -> Result<Vec<Token<'_>>, Diagnostic> {
    let is_name = |c: char| c.is_ascii_alphanumeric() || "$._-+".contains(c);
    let (mut tokens, mut offset, mut starts_line) = (Vec::new(), 0, true);
    while let Some(first) = text[offset..].chars().next() {
        let rest = &text[offset..];
        let sigil = usize::from("%@#!$".contains(first));
        let unclosed = |what| Diagnostic::at(offset..offset + 1, format!("this {what} is not closed"));
        let length = match first {
            ';' => rest.find('\n').unwrap_or(rest.len()),
            '/' if rest.starts_with("/*") => rest.find("*/").ok_or_else(|| unclosed("comment"))? + 2,
            _ if rest[sigil..].starts_with('"') => {
                rest[sigil + 1..].find('"').ok_or_else(|| unclosed("string"))? + sigil + 2
            }
            _ => rest[sigil..].find(|c| !is_name(c)).map_or(rest.len(), |end| sigil + end).max(first.len_utf8()),
        };
        if first == '\n' {
            starts_line = true;
        } else if !first.is_whitespace() && first != ';' && !rest.starts_with("/*") {
            tokens.push(Token { text: &rest[..length], offset, starts_line: std::mem::take(&mut starts_line) });
        }
        offset += length;
    }
    tokens.push(Token { text: "", offset, starts_line: true });
    Ok(tokens)
}

#[derive(Clone, Copy)]
pub struct Cursor<'t> {
    /// Never empty: the last is the end of the file, and is never passed.
    pub rest: &'t [Token<'t>],
}

impl<'t> Cursor<'t> {
    pub fn peek(&self) -> Token<'t> {
        self.rest[0]
    }

    pub fn ahead(&self, n: usize) -> &'t str {
        self.rest.get(n).map_or("", |token| token.text)
    }

    pub fn next(&mut self) -> Token<'t> {
        let token = self.peek();
        self.rest = &self.rest[usize::from(self.rest.len() > 1)..];
        token
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.peek().text == text && self.next().text == text
    }

    pub fn expected(&self, what: &str) -> Failure {
        self.peek().error(match self.peek().text {
            "" => format!("expected {what}, but the file ends"),
            found => format!("expected {what}, not `{found:.40}`"),
        })
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub fn starting_with(&mut self, sigil: char, what: &str) -> Result<Token<'t>> {
        if self.peek().text.starts_with(sigil) { Ok(self.next()) } else { Err(self.expected(what)) }
    }

    pub fn number<T: std::str::FromStr>(&mut self) -> Result<T> {
        let number = self.peek().text.parse().map_err(|_| self.expected("a number"))?;
        self.next();
        Ok(number)
    }

    /// Steps over one token or, if that opens a bracket, over all up to the one that closes it.
    pub fn skip(&mut self) -> Result<()> {
        let (first, mut depth) = (self.peek(), 0);
        loop {
            match self.next().text {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth -= 1,
                "" => return Err(first.error("the file ends too soon after this")),
                _ => {}
            }
            if depth <= 0 {
                return Ok(());
            }
        }
    }

    pub fn skip_line(&mut self) -> Result<()> {
        while !self.peek().starts_line {
            self.skip()?;
        }
        Ok(())
    }
}
