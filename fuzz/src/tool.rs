//! The program under test: timing its calls, and writing them down for a shell.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

pub use waveproof_process::{End, Ran};
use waveproof_sim::diagnostic::Diagnostic;

use crate::Result;
use crate::campaign::Work;

/// Fails only if the program cannot be started.
pub fn run(program: &str, arguments: &[String], input: &str, limit: Duration, work: &mut Work) -> Result<Ran> {
    let start = Instant::now();
    let ran = waveproof_process::run(Command::new(program).args(arguments), input, limit);
    work.tool_seconds += start.elapsed().as_secs_f64();
    ran.map_err(|error| Diagnostic::new(format!("cannot run {program}: {error}")))
}

/// A program's name as it works from any folder. A bare name is left for `PATH`.
pub fn anchored(program: &str) -> String {
    let absolute = std::path::absolute(program).ok().filter(|_| Path::new(program).components().count() > 1);
    absolute.map_or(program.to_owned(), |path| path.display().to_string())
}

/// Words as a shell command.
pub fn quoted<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> String {
    let quote = |(index, word): (usize, S)| match word.as_ref() {
        // The library would quote every `-flag=value`.
        flag if index > 0
            && flag.starts_with('-')
            && flag.chars().all(|c| c.is_ascii_alphanumeric() || "-=+_,.".contains(c)) =>
        {
            flag.to_owned()
        }
        other => shlex::try_quote(&other.replace('\0', "")).expect("only a NUL cannot be quoted").into_owned(),
    };
    words.into_iter().enumerate().map(quote).collect::<Vec<_>>().join(" ")
}
