//! Running the user's llc.

use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use waveproof_sim::diagnostic::Source;

#[derive(Debug)]
pub enum Failure {
    /// It could not be started.
    Unavailable(io::Error),
    TimedOut,
    /// It reported an error or crashed, and printed this.
    Rejected(String),
}

/// Compiles IR to assembly. The flags go to llc as they are, with no shell between.
pub fn compile(llc: &Path, flags: &[String], ir: &str, limit: Duration) -> Result<String, Failure> {
    let run = || {
        // Files, unlike pipes, never fill up while we wait.
        let [mut input, mut output, mut errors] = [tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?];
        input.write_all(ir.as_bytes())?;
        input.rewind()?;
        let mut command = Command::new(llc);
        command
            .args(flags)
            .args(["-o", "-"])
            .stdin(Stdio::from(input))
            .stdout(output.try_clone()?)
            .stderr(errors.try_clone()?);
        let (mut child, start) = (command.spawn()?, Instant::now());
        let status = loop {
            match child.try_wait()? {
                Some(status) => break status,
                None if start.elapsed() > limit => {
                    return child.kill().and_then(|()| child.wait()).map(|_| Err(Failure::TimedOut));
                }
                None => std::thread::sleep(
                    (start.elapsed() / 32).clamp(Duration::from_millis(1), Duration::from_millis(50)),
                ),
            }
        };
        let (file, mut bytes) = (if status.success() { &mut output } else { &mut errors }, Vec::new());
        file.rewind()?;
        file.take(Source::MAX_BYTES).read_to_end(&mut bytes)?;
        let text = String::from_utf8_lossy(&bytes).into_owned();
        Ok(if status.success() { Ok(text) } else { Err(Failure::Rejected(format!("{text}\n{status}"))) })
    };
    run().map_err(Failure::Unavailable)?
}
