//! Splits text into statements. This is where comments go, and the wrapping of FileCheck lines and objdump listings.

use super::Result;
use super::cursor::{Cursor, string_length};
use crate::diagnostic::{Diagnostic, Span};

#[derive(Clone, Debug)]
pub(super) enum Statement<'a> {
    Label {
        name: &'a str,
        span: Span,
    },
    /// `name = value`, or `.set name, value`.
    Assignment {
        name: &'a str,
        value: Span,
    },
    /// For a directive that opens a block of YAML, `arguments` is the block.
    Directive {
        name: &'a str,
        span: Span,
        arguments: Span,
    },
    Instruction {
        span: Span,
        listed: Option<Listed>,
    },
}

/// What an objdump listing says of an instruction, as in `// 000000000104: 8000FF00 00000000`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Listed {
    pub address: u64,
    /// The size of its encoding, if there are several words and the last is zero.
    pub size_with_final_zero: Option<u8>,
}

impl Listed {
    fn read(comment: &str) -> Option<Listed> {
        let (digits, encoding) = comment.split_once(':').filter(|(digits, _)| digits.len() == 12)?;
        let words = encoding.split_whitespace().take(8).take_while(|word| u32::from_str_radix(word, 16).is_ok());
        let final_zero = words.zip(1..).skip(1).last().filter(|&(word, _)| word == "00000000");
        let address = u64::from_str_radix(digits, 16).ok()?;
        Some(Listed { address, size_with_final_zero: final_zero.map(|(_, count)| 4 * count) })
    }
}

#[derive(Default)]
pub(super) struct Listing<'a> {
    pub text: &'a str,
    pub statements: Vec<Statement<'a>>,
    pub flag_comments: Vec<Span>,
    check_lines: Vec<CheckLine<'a>>,
}

/// A line such as `; GFX9-NEXT: s_endpgm`.
struct CheckLine<'a> {
    /// The `+` or `-` before it in a diff.
    marker: Option<u8>,
    prefix: &'a str,
    /// Without `-NEXT` or the like, it may be any comment that has a colon.
    has_suffix: bool,
    span: Span,
    body: Span,
}

const MAX_REPEATS: usize = 4096;
const YAML_BLOCKS: [&str; 3] = [".amdgpu_metadata", ".amdgpu_pal_metadata", ".amd_amdgpu_hsa_metadata"];

impl<'a> Listing<'a> {
    pub fn scan(text: &'a str) -> Result<Listing<'a>> {
        let mut listing = Listing { text, ..Listing::default() };
        let mut at = 0;
        while at < text.len() {
            at = listing.line(at..text.len())?;
        }
        listing.unwrap_check_lines()?;
        Ok(listing)
    }

    pub fn cursor(&self, span: &Span) -> Cursor<'a> {
        Cursor::new(self.text, span.clone())
    }

    /// Scans the first line of `rest`, and says where the next starts.
    fn line(&mut self, rest: Span) -> Result<usize> {
        let code = rest.start..self.code_end(rest.clone())?;
        let line_end = self.text[code.end..rest.end].find('\n').map_or(rest.end, |length| code.end + length);
        let mut cursor = self.cursor(&(code.start..code.start + self.text[code.clone()].trim_end().len()));
        let comment = self.text[code.end..line_end].trim_end();
        let body = comment.trim_start_matches([';', '/', '#']).trim_start();
        let body_span = code.end + comment.len() - body.len()..code.end + comment.len();
        if let Some(flags) = body.strip_prefix("waveproof:") {
            self.flag_comments.push(body_span.end - flags.trim_start().len()..body_span.end);
        } else if let marker @ ("" | "+" | "-") = cursor.rest()
            && !body.is_empty()
        {
            self.check_lines.extend(CheckLine::read(marker.bytes().next(), body, body_span));
            return Ok(line_end + 1);
        }
        if is_objdump_remark(cursor.rest()) {
            return Ok(line_end + 1);
        }
        if let Some(count) = cursor.rest().strip_prefix("(then repeated ").and_then(|rest| rest.strip_suffix(" times)"))
        {
            return self.repeat_last(count, code).map(|()| line_end + 1);
        }
        if cursor.rest() == "SYMBOL TABLE:" || cursor.rest() == "Sections:" {
            return Err(Diagnostic::at(code, "this listing has more than the disassembly")
                .help("make it with `llvm-objdump -d` alone, or pass the code object itself"));
        }
        if cursor.rest().starts_with("[000000]") {
            return Err(Diagnostic::at(code, "a shader dump's constant data has no address to load it from")
                .help("cut the dump after its last instruction"));
        }
        while !cursor.is_done() {
            let mut statement = statement(&mut cursor, body)?;
            if let Statement::Directive { name, span, arguments } = &mut statement
                && YAML_BLOCKS.contains(name)
            {
                let closer = format!(".end_{}", &name[1..]);
                let length = self.text[line_end..rest.end].find(&closer);
                let length = length.ok_or_else(|| Diagnostic::at(span.clone(), format!("`{closer}` is missing")))?;
                *arguments = line_end..line_end + length;
                self.statements.push(statement);
                return Ok(line_end + length + closer.len());
            }
            self.statements.push(statement);
        }
        Ok(line_end + 1)
    }

    /// Mesa's dumps fold a run of equal instructions into one line.
    fn repeat_last(&mut self, count: &str, span: Span) -> Result<()> {
        match (self.statements.last().cloned(), count.parse()) {
            (Some(last @ Statement::Instruction { .. }), Ok(count @ ..=MAX_REPEATS))
                if self.statements.len() < self.text.len() + MAX_REPEATS =>
            {
                self.statements.extend(std::iter::repeat_n(last, count));
                Ok(())
            }
            _ => Err(Diagnostic::at(span, format!("only an instruction can be repeated, at most {MAX_REPEATS} times"))),
        }
    }

    /// Whether it is an objdump listing, which leaves out the data that its code refers to.
    pub fn lacks_data(&self) -> bool {
        self.statements.iter().any(|statement| matches!(statement, Statement::Instruction { listed: Some(_), .. }))
    }

    /// Where the line or its code ends. A block comment may carry it over several lines.
    fn code_end(&self, rest: Span) -> Result<usize> {
        let bytes = &self.text.as_bytes()[..rest.end];
        let mut at = rest.start;
        loop {
            at += bytes[at..].iter().take_while(|byte| !matches!(byte, b'\n' | b';' | b'/' | b'"' | b'#')).count();
            let unclosed = |what: &str| Diagnostic::at(at..at + 1, format!("this {what} is never closed"));
            at += match &bytes[at..] {
                [b'/', b'*', ..] => self.text[at + 2..rest.end].find("*/").ok_or_else(|| unclosed("comment"))? + 4,
                [] | [b'\n' | b';', ..] | [b'/', b'/', ..] => return Ok(at),
                [b'#', ..] if bytes[rest.start..at].iter().rev().all(u8::is_ascii_whitespace) => return Ok(at),
                string @ [b'"', ..] => string_length(string).ok_or_else(|| unclosed("string"))?,
                _ => 1,
            };
        }
    }

    /// Takes lines that were pasted from a test as the code.
    fn unwrap_check_lines(&mut self) -> Result<()> {
        let lines = std::mem::take(&mut self.check_lines);
        let Some(first) = lines.iter().find(|line| line.has_suffix) else { return Ok(()) };
        if !self.statements.is_empty() {
            return Err(Diagnostic::at(first.span.clone(), "this file has both code and FileCheck lines")
                .help("keep only the code, or only the check lines of one prefix"));
        }
        if let Some(other) = lines.iter().find(|line| line.has_suffix && line.prefix != first.prefix) {
            let message = format!("these check lines have two prefixes, {} and {}", first.prefix, other.prefix);
            return Err(Diagnostic::at(other.span.clone(), message).help("keep the lines of one prefix"));
        }
        let own = || lines.iter().filter(|line| line.prefix == first.prefix);
        if own().any(|line| line.marker == Some(b'-'))
            && let Some(added) = own().find(|line| line.marker == Some(b'+'))
        {
            return Err(Diagnostic::at(added.span.clone(), "these check lines hold both sides of a diff")
                .help("put the `-` lines in one file and the `+` lines in another, each with the unchanged lines"));
        }
        own().try_for_each(|line| self.line(line.body.clone()).map(drop))
    }
}

impl<'a> CheckLine<'a> {
    fn read(marker: Option<u8>, comment: &'a str, span: Span) -> Option<CheckLine<'a>> {
        let length = comment.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(byte)).count();
        let (directive, body) = (&comment[..length], comment[length..].strip_prefix(':')?);
        let stem = ["-NEXT", "-LABEL", "-DAG", "-EMPTY"].iter().find_map(|suffix| directive.strip_suffix(suffix));
        let body = span.end - body.len()..span.end - (body.len() - body.trim_end_matches("{{$}}").len());
        let span = span.start..span.start + length;
        Some(CheckLine { marker, prefix: stem.unwrap_or(directive), has_suffix: stem.is_some(), span, body })
    }
}

/// Whether it is a heading of an objdump listing, or a relocation that `-r` adds.
fn is_objdump_remark(line: &str) -> bool {
    let is_relocation = |(_, rest): (&str, &str)| rest.trim_start().starts_with("R_AMDGPU_");
    match line.as_bytes() {
        b"..." => true,
        [b'D', ..] if line.split_whitespace().take(3).eq(["Disassembly", "of", "section"]) => true,
        [b'0', ..] if line.split_once(':').is_some_and(is_relocation) => true,
        _ => line.ends_with("elf64-amdgpu"),
    }
}

/// Takes a label, or else the rest of the line.
fn statement<'a>(cursor: &mut Cursor<'a>, comment: &str) -> Result<Statement<'a>> {
    let (start, end) = (cursor.at(), cursor.at() + cursor.rest().len());
    let mut ahead = *cursor;
    let name = ahead.symbol().unwrap_or_default();
    let span = ahead.since(start);
    let statement = if !name.is_empty() && ahead.eat(":") {
        *cursor = ahead;
        return Ok(Statement::Label { name, span });
    } else if let Some(name) = ahead.rest().strip_prefix('<').and_then(|rest| rest.strip_suffix(">:")) {
        Statement::Label { name, span: start..end }
    } else if !name.is_empty() && ahead.eat("=") {
        Statement::Assignment { name, value: ahead.at()..end }
    } else if [".set", ".equ", ".equiv"].iter().any(|known| known.eq_ignore_ascii_case(name)) {
        let name = ahead.symbol()?;
        ahead.expect(",")?;
        Statement::Assignment { name, value: ahead.at()..end }
    } else if name.starts_with('.') {
        Statement::Directive { name, span, arguments: ahead.at()..end }
    } else {
        Statement::Instruction { span: start..end, listed: Listed::read(comment) }
    };
    cursor.advance(cursor.rest().len());
    Ok(statement)
}
