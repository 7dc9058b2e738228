//! Users' text, and errors that point into it.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

/// A byte range of a [`Source`].
pub type Span = Range<usize>;

/// A place in a file. It displays as `file:line:column`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SourceLocation {
    pub file: Arc<str>,
    pub line: usize,
    pub column: usize,
}

impl fmt::Display for SourceLocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// A file's text, or a command-line argument's. Cheap to clone.
#[derive(Clone)]
pub struct Source {
    name: Arc<str>,
    text: Arc<str>,
    first_line: usize,
    /// Where it was written, if it is a flag in a comment.
    origin: Option<SourceLocation>,
    /// Where each line ends. A report may name as many places as the text has lines.
    line_ends: Arc<OnceLock<Vec<usize>>>,
}

impl Source {
    /// The size of the largest file that is read.
    pub const MAX_BYTES: u64 = 256 << 20;

    /// Drops a byte-order mark.
    pub fn new(name: &str, text: &str) -> Source {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text).into();
        Source { name: name.into(), text, first_line: 1, origin: None, line_ends: Arc::default() }
    }

    /// Other text at the same place.
    pub fn with_text(&self, text: &str) -> Source {
        Source { text: text.into(), line_ends: Arc::default(), ..self.clone() }
    }

    /// Makes it a part of its file.
    pub fn starting_at_line(self, first_line: usize) -> Source {
        Source { first_line, ..self }
    }

    /// Says that it was taken from this place in another text.
    pub fn taken_from(self, origin: SourceLocation) -> Source {
        Source { origin: Some(origin), ..self }
    }

    pub fn origin(&self) -> Option<&SourceLocation> {
        self.origin.as_ref()
    }

    /// Reads a file of at most the size limit. Bytes that are not UTF-8 become U+FFFD, which a comment may hold.
    pub fn read(path: &Path) -> Result<Source, Diagnostic> {
        Source::read_with_bytes(path).map(|(source, _)| source)
    }

    /// Also gives the file as it was, for whoever writes it back.
    pub fn read_with_bytes(path: &Path) -> Result<(Source, Vec<u8>), Diagnostic> {
        let bytes = read_limited(path, Source::MAX_BYTES)?;
        Ok((Source::new(&path.display().to_string(), &String::from_utf8_lossy(&bytes)), bytes))
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn location(&self, offset: usize) -> SourceLocation {
        let offset = self.text.floor_char_boundary(offset);
        let (line, start) = self.line_at(offset);
        SourceLocation { file: self.name.clone(), line, column: self.text[start..offset].chars().count() + 1 }
    }

    /// The number of the line that holds an offset, and where that line starts.
    fn line_at(&self, offset: usize) -> (usize, usize) {
        let ends = self.line_ends.get_or_init(|| self.text.match_indices('\n').map(|(at, _)| at).collect());
        let earlier = &ends[..ends.partition_point(|&end| end < offset)];
        (self.first_line + earlier.len(), earlier.last().map_or(0, |end| end + 1))
    }

    /// Names the cause if it is not plain text, which a parser would only stumble over, or misread.
    pub fn require_plain_text(&self) -> Result<(), Diagnostic> {
        let text = self.text();
        let whole = |what: &str, help: &str| Err(Diagnostic::new(format!("{} is {what}", self.name)).help(help));
        // Taken for a space, it would let a comment swallow the lines after it.
        let is_bare = |&(at, _): &(usize, &str)| !matches!(text.as_bytes().get(at + 1), None | Some(b'\n' | b'\r'));
        if text.starts_with("\x7fELF") {
            whole("a code object, not text", "disassemble it with `llvm-objdump -d`")
        } else if text.starts_with("BC\u{fffd}") {
            whole("LLVM bitcode, not text", "turn it into a .ll file with `llvm-dis`")
        } else if text.starts_with("__CLANG_OFFLOAD_BUNDLE__") {
            whole("a bundle of code objects", "take one out with `clang-offload-bundler --unbundle`")
        } else if text.bytes().take(64).any(|byte| byte == 0) {
            whole("binary data or UTF-16", "save it as UTF-8 text")
        } else if let Some(at) = text.find("\x1b[") {
            Err(self
                .error(at..at, "this text has a terminal's colour codes in it")
                .help("copy it again without colour"))
        } else if let Some((at, _)) = text.match_indices('\r').find(is_bare) {
            let error = self.error(at..at, "this line ends in a bare carriage return");
            Err(error.help("save the file with LF or CRLF line ends"))
        } else {
            Ok(())
        }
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

/// Reads a file, a pipe or a device that has at most `limit` bytes.
pub fn read_limited(path: &Path, limit: u64) -> Result<Vec<u8>, Diagnostic> {
    let too_large = || io::Error::other(format!("it is larger than the limit of {} MiB", limit.div_ceil(1 << 20)));
    let read = || {
        let file = File::open(path)?;
        let length = Some(file.metadata()?.len()).filter(|&length| length <= limit).ok_or_else(too_large)?;
        // A pipe has no length to check beforehand.
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(length as usize)?;
        file.take(limit + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
    };
    read().map_err(|error| Diagnostic::new(format!("cannot read {}: {error}", path.display())))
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

    pub fn location(&self) -> Option<SourceLocation> {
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
