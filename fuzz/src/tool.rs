//! Running the program under test: directly, with a list of arguments and a time limit.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use waveproof_sim::diagnostic::Diagnostic;

use crate::Result;
use crate::campaign::Work;

/// A tool that has printed this much is taken to be in a loop.
const MAX_OUTPUT: u64 = 64 << 20;

pub struct Ran {
    /// `None` if it had to be stopped.
    pub status: Option<ExitStatus>,
    pub output: String,
    pub errors: String,
}

/// Fails only if the program cannot be started.
pub fn run(program: &str, arguments: &[String], input: &str, limit: Duration, work: &mut Work) -> Result<Ran> {
    let start = Instant::now();
    let run = || -> io::Result<Ran> {
        let [mut stdin, stdout, stderr] = [tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?];
        stdin.write_all(input.as_bytes())?;
        stdin.rewind()?;
        let mut command = Command::new(program);
        // Naming the frames of a crash takes LLVM longer than compiling a thousand functions.
        command.args(arguments).env("LLVM_DISABLE_SYMBOLIZATION", "1");
        let mut child = command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break Some(status);
            }
            if start.elapsed() > limit || stdout.metadata()?.len() + stderr.metadata()?.len() > MAX_OUTPUT {
                child.kill()?;
                child.wait()?;
                break None;
            }
            std::thread::sleep((start.elapsed() / 64).clamp(Duration::from_micros(200), Duration::from_millis(20)));
        };
        Ok(Ran { status, output: text_of(stdout)?, errors: text_of(stderr)? })
    };
    let ran = run().map_err(|error| Diagnostic::new(format!("cannot run {program}: {error}")));
    work.tool_seconds += start.elapsed().as_secs_f64();
    ran
}

fn text_of(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_OUTPUT).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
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
