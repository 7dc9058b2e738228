//! Users' text, and errors that point into it.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

/// A byte range of a [`Source`].
pub type Span = Range<usize>;

/// A file's text, or a command-line argument's. Cheap to clone.
#[derive(Clone)]
pub struct Source {
    name: Arc<str>,
    text: Arc<str>,
    first_line: usize,
}

impl Source {
    /// The size of the largest file that is read.
    pub const MAX_BYTES: u64 = 256 << 20;

    /// Drops a byte-order mark.
    pub fn new(name: &str, text: &str) -> Source {
        Source { name: name.into(), text: text.strip_prefix('\u{feff}').unwrap_or(text).into(), first_line: 1 }
    }

    /// Other text at the same place.
    pub fn with_text(&self, text: &str) -> Source {
        Source { text: text.into(), ..self.clone() }
    }

    /// Makes it a part of its file.
    pub fn starting_at_line(self, first_line: usize) -> Source {
        Source { first_line, ..self }
    }

    /// Reads a file of at most the size limit. Bytes that are not UTF-8 become U+FFFD, which a comment may hold.
    pub fn read(path: &Path) -> Result<Source, Diagnostic> {
        Source::read_with_bytes(path).map(|(source, _)| source)
    }

    /// Also gives the file as it was, for whoever writes it back.
    pub fn read_with_bytes(path: &Path) -> Result<(Source, Vec<u8>), Diagnostic> {
        let name = path.display().to_string();
        let bytes = read_limited(path).map_err(|error| Diagnostic::new(format!("cannot read {name}: {error}")))?;
        Ok((Source::new(&name, &String::from_utf8_lossy(&bytes)), bytes))
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// `file:line:column` of a byte offset.
    pub fn location(&self, offset: usize) -> String {
        let offset = self.text.floor_char_boundary(offset);
        let (line, start) = self.line_at(offset);
        format!("{}:{line}:{}", self.name, self.text[start..offset].chars().count() + 1)
    }

    /// The number of the line that holds an offset, and where that line starts.
    fn line_at(&self, offset: usize) -> (usize, usize) {
        let before = &self.text[..offset];
        (
            before.bytes().filter(|&byte| byte == b'\n').count() + self.first_line,
            before.rfind('\n').map_or(0, |end| end + 1),
        )
    }

    /// An error about a part of this text.
    pub fn error(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::at(span, message).in_source(self)
    }
}

/// Leaves out the text, which may be megabytes.
impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source").field("name", &self.name).finish_non_exhaustive()
    }
}

fn read_limited(path: &Path) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other(format!("it is larger than the limit of {} MiB", Source::MAX_BYTES >> 20));
    let file = File::open(path)?;
    if file.metadata()?.len() > Source::MAX_BYTES {
        return Err(too_large());
    }
    // A pipe has no length to check beforehand.
    let mut bytes = Vec::new();
    file.take(Source::MAX_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > Source::MAX_BYTES { Err(too_large()) } else { Ok(bytes) }
}

/// An error in what the user gave. It displays without colour.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    message: String,
    help: Option<String>,
    span: Option<Span>,
    source: Option<Source>,
}

impl Diagnostic {
    /// An error that has no place in a file.
    pub fn new(message: impl Into<String>) -> Diagnostic {
        Diagnostic(Box::new(Details { message: message.into(), help: None, span: None, source: None }))
    }

    /// An error in a source that a caller will name, with [`Diagnostic::in_source`].
    pub fn at(span: Span, message: impl Into<String>) -> Diagnostic {
        let mut diagnostic = Diagnostic::new(message);
        diagnostic.0.span = Some(span);
        diagnostic
    }

    pub fn in_source(mut self, source: &Source) -> Diagnostic {
        self.0.source.get_or_insert_with(|| source.clone());
        self
    }

    /// The same error at another place, for text that was cut out of a larger source.
    pub fn with_span(mut self, span: Span) -> Diagnostic {
        self.0.span = Some(span);
        self
    }

    /// Adds the suggested fix.
    pub fn help(mut self, help: impl Into<String>) -> Diagnostic {
        self.0.help = Some(help.into());
        self
    }

    /// Suggests the candidate that is spelled most like `word`, if one is close.
    pub fn suggest<'a>(self, word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Diagnostic {
        match nearest(word, candidates) {
            Some(candidate) => self.help(format!("did you mean `{candidate}`?")),
            None => self,
        }
    }

    /// What went wrong, without its place or its help.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn span(&self) -> Option<Span> {
        self.0.span.clone()
    }

    /// `file:line:column`, if it has a place.
    pub fn location(&self) -> Option<String> {
        Some(self.0.source.as_ref()?.location(self.0.span.as_ref()?.start))
    }

    /// The whole message, with the line that it points at.
    pub fn render(&self, colour: bool) -> String {
        let Details { message, help, span, source } = &*self.0;
        let snippet = source.as_ref().zip(span.as_ref()).map(|(source, span)| {
            // Only the span's first line is shown, so that a huge file costs no more than a small one.
            let text = source.text();
            let from = text.floor_char_boundary(span.start);
            let (line, start) = source.line_at(from);
            let end = text[from..].find(['\r', '\n']).map_or(text.len(), |length| from + length);
            let to = text.floor_char_boundary(span.end).clamp(from, end);
            let annotation = AnnotationKind::Primary.span(from - start..to - start);
            Snippet::source(&text[start..end]).line_start(line).path(source.name()).annotation(annotation)
        });
        let group = annotate_snippets::Group::with_title(Level::ERROR.primary_title(message))
            .elements(snippet)
            .elements(help.iter().map(|help| Level::HELP.message(help)));
        if colour { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl std::error::Error for Diagnostic {}

/// The candidate that is spelled most like `word`, if about a third of the letters or fewer differ.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST_NAME: usize = 200;
    let limit = word.len().div_ceil(3);
    let close = candidates.into_iter().filter(|it| it.len() < LONGEST_NAME && it.len().abs_diff(word.len()) <= limit);
    let (distance, best) = close.map(|candidate| (strsim::osa_distance(word, candidate), candidate)).min()?;
    (distance <= limit).then_some(best)
}
