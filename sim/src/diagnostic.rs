//! Users' text, and errors that point into it.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

/// A byte range of a [`Source`].
pub type Span = Range<usize>;

/// A file's text, or a command-line argument's. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Source {
    name: Arc<str>,
    text: Arc<str>,
}

impl Source {
    pub fn new(name: &str, text: &str) -> Source {
        Source { name: name.into(), text: text.into() }
    }

    /// Reads a file of at most the size limit.
    pub fn read(_path: &Path) -> Result<Source, Diagnostic> {
        todo!()
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// `file:line:column` of a byte offset.
    pub fn location(&self, _offset: usize) -> String {
        todo!()
    }

    pub fn error(&self, _span: Span, _message: impl Into<String>) -> Diagnostic {
        todo!()
    }
}

/// An error in what the user gave. It displays without colour.
#[derive(Clone, Debug)]
pub struct Diagnostic {}

impl Diagnostic {
    /// An error that has no place in a file.
    pub fn new(_message: impl Into<String>) -> Diagnostic {
        todo!()
    }

    /// Adds the suggested fix.
    pub fn help(self, _help: impl Into<String>) -> Diagnostic {
        todo!()
    }

    pub fn message(&self) -> &str {
        todo!()
    }

    pub fn render(&self, _colour: bool) -> String {
        todo!()
    }
}

impl std::fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl std::error::Error for Diagnostic {}
