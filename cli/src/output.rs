//! Standard output, files and the exit status.

use std::io::{ErrorKind, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use serde_json::Value;
use signal_hook::consts::TERM_SIGNALS;
use signal_hook::{flag, low_level};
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

/// Replaces a file all at once, so that a failure or Ctrl-C leaves the old one or the new one, and nothing beside it.
pub fn write_file(path: &Path, contents: &[u8]) -> Result<(), Diagnostic> {
    let write = || {
        let existing = std::fs::metadata(path).ok();
        // A device or a pipe cannot be replaced, and a link should stay one.
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return std::fs::write(path, contents);
        }
        let path = std::fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let create = |at: &Path| std::fs::File::create_new(at);
        uninterrupted(|| {
            let mut file = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), create)?;
            file.write_all(contents)?;
            existing.into_iter().try_for_each(|metadata| file.as_file().set_permissions(metadata.permissions()))?;
            file.persist(&path).map(drop).map_err(|error| error.error)
        })
    };
    write().map_err(|error| Diagnostic::new(format!("cannot write {}: {error}", path.display())))
}

/// Puts off a signal that would end the process until `work` is done.
fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    static STATE: LazyLock<(Arc<AtomicBool>, Arc<AtomicUsize>)> = LazyLock::new(|| {
        let (may_end, pending) = (Arc::new(AtomicBool::new(false)), Arc::default());
        for &signal in TERM_SIGNALS {
            flag::register_usize(signal, Arc::clone(&pending), signal as usize)
                .and_then(|_| flag::register_conditional_default(signal, Arc::clone(&may_end)))
                .expect("these signals can be caught");
        }
        (may_end, pending)
    });
    let (may_end, pending) = &*STATE;
    may_end.store(false, Ordering::SeqCst);
    let result = work();
    may_end.store(true, Ordering::SeqCst);
    if let signal @ 1.. = pending.load(Ordering::SeqCst) {
        low_level::emulate_default_handler(signal as i32).expect("the signal is a known one");
    }
    result
}
