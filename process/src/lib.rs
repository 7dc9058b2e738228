//! Running another program, such as llc: directly, with a list of arguments, and within limits.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use wait_timeout::ChildExt;

/// A program that prints more than the largest file that we read is taken to be in a loop.
pub const MAX_OUTPUT: u64 = 256 << 20;
/// For a tool that is not under test, and only has to read or convert something.
pub const AMPLE_TIME: Duration = Duration::from_secs(600);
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

impl Ran {
    /// What it printed if it succeeded, and otherwise what there is to say of its failure.
    pub fn into_output(self) -> Result<String, String> {
        match self.end {
            End::Exited(status) if status.success() => Ok(self.output),
            End::Exited(status) if self.errors.trim().is_empty() => Err(status.to_string()),
            End::Exited(_) => Err(self.errors.trim().to_owned()),
            End::TimedOut => Err("it took too long".into()),
            End::Flooded => Err(format!("it printed more than {} MiB", MAX_OUTPUT >> 20)),
        }
    }
}

/// Fails only if the program cannot be started. At a limit the process is killed, but not its children.
pub fn run(command: &mut Command, input: &str, limit: Duration) -> io::Result<Ran> {
    // Files, unlike pipes, never fill up while we wait.
    let [mut stdin, stdout, stderr] = [tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?];
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    // Naming the frames of a crash takes LLVM longer than compiling a thousand functions.
    command.env("LLVM_DISABLE_SYMBOLIZATION", "1");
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
        run(Command::new("sh").args(["-c", script]), "input", limit).unwrap()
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
