//! Writing the result as edits to the user's text, so that all else in it stays as it is.

use std::ops::Range;

use waveproof_sim::asm::Module;
use waveproof_sim::diagnostic::Span;

use crate::line::Placed;

const BOM: &[u8] = "\u{feff}".as_bytes();

#[derive(Clone, Debug)]
pub(crate) struct Edit {
    span: Span,
    text: String,
}

/// The edits that turn a range of a module's instructions into `code`, in the order of the text.
pub(crate) fn edits(module: &Module, range: Range<usize>, code: &[Placed]) -> Vec<Edit> {
    let mut groups = code.chunk_by(|a, b| a.home == b.home).peekable();
    let edit = |home: usize| match groups.next_if(|group| group[0].home == home).unwrap_or_default() {
        [only] if only.is_original => None,
        group => Some(replace(module, module.instructions[home].span.clone(), group)),
    };
    range.filter_map(edit).collect()
}

fn replace(module: &Module, span: Span, group: &[Placed]) -> Edit {
    let text = module.source.text();
    let start = text[..span.start].rfind('\n').map_or(0, |end| end + 1);
    let end = text[span.end..].find('\n').map_or(text.len(), |length| span.end + length + 1);
    let (before, after) = (&text[start..span.start], &text[span.end..end]);
    // The code of a FileCheck line is inside its comment.
    let is_check_line = before.contains([';', '#']) || before.contains("//");
    if group.is_empty() {
        let is_alone = is_check_line || before.trim().is_empty() && after.trim().is_empty();
        return Edit { span: if is_alone { start..end } else { span }, text: String::new() };
    }
    let is_crlf = if after.ends_with('\n') { after.ends_with("\r\n") } else { text[..start].ends_with("\r\n") };
    let indent = if is_check_line || before.trim().is_empty() { before } else { "\t" };
    let spell = |line: &Placed| match line.is_original {
        true => text[span.clone()].to_owned(),
        false => line.instruction.display(module.target).to_string(),
    };
    let lines: Vec<String> = group.iter().map(spell).collect();
    Edit { text: lines.join(&format!("{}{indent}", if is_crlf { "\r\n" } else { "\n" })), span }
}

pub(crate) fn apply(edits: &[Edit], text: &str) -> String {
    String::from_utf8(splice(edits, text.as_bytes(), |offset| offset)).expect("edits keep to whole characters")
}

/// The edits' spans are of the decoded text, which has no byte-order mark, and U+FFFD for each invalid sequence.
pub(crate) fn apply_to_bytes(edits: &[Edit], original: &[u8]) -> Vec<u8> {
    let mark = if original.starts_with(BOM) { BOM.len() } else { 0 };
    let mut anchors = vec![(0, mark)];
    for chunk in original[mark..].utf8_chunks().filter(|chunk| !chunk.invalid().is_empty()) {
        let ((decoded, raw), valid) = (anchors[anchors.len() - 1], chunk.valid().len());
        anchors.push((decoded + valid + char::REPLACEMENT_CHARACTER.len_utf8(), raw + valid + chunk.invalid().len()));
    }
    splice(edits, original, |offset| {
        let (decoded, raw) = anchors[anchors.partition_point(|&(decoded, _)| decoded <= offset) - 1];
        raw + offset - decoded
    })
}

fn splice(edits: &[Edit], original: &[u8], position: impl Fn(usize) -> usize) -> Vec<u8> {
    let (mut output, mut copied) = (Vec::with_capacity(original.len()), 0);
    for edit in edits {
        output.extend(&original[copied..position(edit.span.start)]);
        output.extend(edit.text.bytes());
        copied = position(edit.span.end);
    }
    output.extend(&original[copied..]);
    output
}

/// Functions may be in another order than their text, if they are in different sections.
pub(crate) fn sorted(mut edits: Vec<Edit>) -> Vec<Edit> {
    edits.sort_by_key(|edit| edit.span.start);
    edits
}
