//! Standard output, files and the exit status.

use std::io::{ErrorKind, Write};
use std::path::Path;

use serde_json::Value;
use waveproof_sim::diagnostic::Diagnostic;
use waveproof_verify::Verdict;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Success = 0,
    Different = 1,
    BadInput = 2,
    Unknown = 3,
}

impl From<Verdict> for Exit {
    fn from(verdict: Verdict) -> Exit {
        match verdict {
            Verdict::Proved | Verdict::Tested => Exit::Success,
            Verdict::Different => Exit::Different,
            Verdict::Unknown => Exit::Unknown,
        }
    }
}

/// Prints text, with its colours only on a terminal. A reader that has gone away is no error.
pub fn print(text: &str) -> Result<(), Diagnostic> {
    written(anstream::stdout().write_all(text.as_bytes()))
}

/// Prints a user's text exactly.
pub fn print_bytes(bytes: &[u8]) -> Result<(), Diagnostic> {
    let mut stdout = std::io::stdout();
    written(stdout.write_all(bytes).and_then(|()| stdout.flush()))
}

fn written(result: std::io::Result<()>) -> Result<(), Diagnostic> {
    match result {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Diagnostic::new(format!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn print_json(value: &Value) -> Result<(), Diagnostic> {
    print(&format!("{value}\n"))
}

pub fn complain(text: &str) {
    // There is nowhere left to report a failure to.
    _ = writeln!(anstream::stderr(), "{}", text.trim_end());
}

/// Replaces a file all at once, so that a failure leaves the old one whole.
pub fn write_file(path: &Path, contents: &[u8]) -> Result<(), Diagnostic> {
    let write = || {
        let existing = std::fs::metadata(path).ok();
        // A device or a pipe cannot be replaced, and a link should stay one.
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return std::fs::write(path, contents);
        }
        let path = std::fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let create = |at: &Path| std::fs::File::create_new(at);
        let mut file = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), create)?;
        file.write_all(contents)?;
        existing.into_iter().try_for_each(|metadata| file.as_file().set_permissions(metadata.permissions()))?;
        file.persist(path).map(drop).map_err(|error| error.error)
    };
    write().map_err(|error| Diagnostic::new(format!("cannot write {}: {error}", path.display())))
}
