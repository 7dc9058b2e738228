//! Reads the tokens of one statement.

use std::borrow::Cow;

use super::Result;
use crate::diagnostic::{Diagnostic, Span};

/// A place in a statement. Blanks and block comments are skipped after each token. Copy it to look ahead.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    /// The source up to the end of the statement, so that offsets are the file's.
    text: &'a str,
    at: usize,
    token_end: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(source: &'a str, span: Span) -> Cursor<'a> {
        let mut cursor = Cursor { text: &source[..span.end], at: span.start, token_end: span.start };
        cursor.advance(0);
        cursor
    }

    pub fn at(&self) -> usize {
        self.at
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    pub fn is_done(&self) -> bool {
        self.at == self.text.len()
    }

    /// From `start` to the end of the last token.
    pub fn since(&self, start: usize) -> Span {
        start..self.token_end.max(start)
    }

    pub fn slice(&self, span: Span) -> &'a str {
        &self.text[span]
    }

    /// Takes a token of `length` bytes.
    pub fn advance(&mut self, length: usize) -> &'a str {
        let token = &self.text[self.at..self.at + length];
        self.at += length;
        self.token_end = self.at;
        loop {
            self.at += match &self.text.as_bytes()[self.at..] {
                [b' ' | b'\t' | b'\r' | b'\x0c', ..] => 1,
                // The no-break space of text copied from a web page.
                [0xc2, 0xa0, ..] => 2,
                [b'/', b'*', ..] => self.rest()[2..].find("*/").map_or(self.rest().len(), |length| length + 4),
                _ => return token,
            };
        }
    }

    pub fn take_rest(&mut self) -> &'a str {
        self.advance(self.rest().trim_end().len())
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.text.as_bytes()[self.at..].starts_with(token.as_bytes());
        if found {
            self.advance(token.len());
        }
        found
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    pub fn expect_end(&self) -> Result<()> {
        if self.is_done() { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    /// The name or number that comes next, or nothing.
    pub fn peek_word(&self) -> &'a str {
        let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$');
        &self.rest()[..self.rest().bytes().take_while(is_part).count()]
    }

    pub fn word(&mut self) -> &'a str {
        self.advance(self.peek_word().len())
    }

    /// The next word, in lower case.
    pub fn keyword(&mut self) -> Cow<'a, str> {
        lower_case(self.word())
    }

    /// Takes `name(`, in any case.
    pub fn eat_call(&mut self, name: &str) -> bool {
        let mut ahead = *self;
        let starts_so = self.rest().get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name));
        let found = starts_so && ahead.word().len() == name.len() && ahead.eat("(");
        if found {
            *self = ahead;
        }
        found
    }

    /// Takes a word that is one of `names`, in any case, and gives its place among them.
    pub fn one_of(&mut self, names: &[&str]) -> Result<usize> {
        let word = self.peek_word();
        let found = names.iter().position(|name| !word.is_empty() && name.eq_ignore_ascii_case(word));
        let index = found.ok_or_else(|| {
            let names: Vec<_> = names.iter().copied().filter(|name| !name.is_empty()).collect();
            self.expected(&format!("one of {}", names.join(", ")))
        })?;
        self.word();
        Ok(index)
    }

    /// The text between double quotes, with its escapes as written.
    pub fn string(&mut self) -> Result<&'a str> {
        let length = string_length(self.rest().as_bytes()).ok_or_else(|| self.expected("a string in double quotes"))?;
        Ok(&self.advance(length)[1..length - 1])
    }

    /// A symbol's name, which may be quoted.
    pub fn symbol(&mut self) -> Result<&'a str> {
        match self.peek() {
            Some(b'"') => self.string(),
            _ if self.peek_word().is_empty() => Err(self.expected("a name")),
            _ => Ok(self.word()),
        }
    }

    /// An error at the next token.
    pub fn expected(&self, what: &str) -> Diagnostic {
        let Some(next) = self.rest().chars().next() else {
            return Diagnostic::at(self.token_end..self.token_end, format!("expected {what}"));
        };
        let token = &self.rest()[..self.peek_word().len().max(next.len_utf8())];
        let shown: String = token.chars().take(60).flat_map(char::escape_debug).collect();
        Diagnostic::at(self.at..self.at + token.len(), format!("expected {what}, found `{shown}`"))
    }
}

pub(super) fn lower_case(word: &str) -> Cow<'_, str> {
    if word.bytes().any(|byte| byte.is_ascii_uppercase()) { word.to_ascii_lowercase().into() } else { word.into() }
}

/// The length, with its quotes, of the string that `text` starts with, if that ends on its line.
pub(super) fn string_length(text: &[u8]) -> Option<usize> {
    let mut is_escaped = false;
    let mut line = text.strip_prefix(b"\"")?.iter().take_while(|&&byte| byte != b'\n');
    let inner = line.position(|&byte| {
        let closes = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    })?;
    Some(inner + 2)
}
