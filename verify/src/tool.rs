//! Running a program under test, such as llc: directly, with a list of arguments, and within limits.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use wait_timeout::ChildExt;
use waveproof_sim::diagnostic::Source;

/// A program that prints more than we would read from a file is taken to be in a loop.
pub const MAX_OUTPUT: u64 = Source::MAX_BYTES;
/// How often the size of the output is looked at. An exit is noticed at once.
const WATCH_INTERVAL: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Exited(ExitStatus),
    TimedOut,
    /// It printed more than [`MAX_OUTPUT`].
    Flooded,
}

#[derive(Debug)]
pub struct Ran {
    pub end: End,
    /// Both are empty unless it exited.
    pub output: String,
    pub errors: String,
}

/// Fails only if the program cannot be started. At a limit the process is killed, but not its children.
pub fn run(program: &Path, arguments: &[String], input: &str, limit: Duration) -> io::Result<Ran> {
    // Files, unlike pipes, never fill up while we wait.
    let [mut stdin, stdout, stderr] = [tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?];
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    let mut command = Command::new(program);
    // Naming the frames of a crash takes LLVM longer than compiling a thousand functions.
    command.args(arguments).env("LLVM_DISABLE_SYMBOLIZATION", "1");
    let mut child = command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
    let start = Instant::now();
    let end = loop {
        let status = child.wait_timeout(WATCH_INTERVAL.min(limit))?;
        match status {
            _ if stdout.metadata()?.len() + stderr.metadata()?.len() > MAX_OUTPUT => break End::Flooded,
            Some(status) => {
                return Ok(Ran { end: End::Exited(status), output: text_of(stdout)?, errors: text_of(stderr)? });
            }
            None if start.elapsed() >= limit => break End::TimedOut,
            None => {}
        }
    };
    child.kill()?;
    child.wait()?;
    Ok(Ran { end, output: String::new(), errors: String::new() })
}

fn text_of(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_OUTPUT).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn shell(script: &str, limit: Duration) -> Ran {
        run(Path::new("sh"), &["-c".into(), script.into()], "input", limit).unwrap()
    }

    #[test]
    fn both_streams_and_the_status_come_back() {
        let ran = shell("cat; printf oops >&2; exit 7", Duration::MAX);
        assert!(matches!(ran.end, End::Exited(status) if status.code() == Some(7)));
        assert_eq!([ran.output, ran.errors], ["input", "oops"]);
    }

    #[test]
    fn a_runaway_is_stopped() {
        assert_eq!(shell("exec sleep 600", Duration::from_millis(10)).end, End::TimedOut);
        // Seeking makes the output long without filling a disk.
        let flood = format!("dd of=/dev/stdout bs=1 count=1 seek={MAX_OUTPUT} 2>/dev/null");
        assert_eq!(shell(&format!("{flood}; exec sleep 600"), Duration::MAX).end, End::Flooded);
        assert_eq!(shell(&flood, Duration::MAX).end, End::Flooded);
    }
}
