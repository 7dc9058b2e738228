//! Running the user's llc.

use std::io;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use waveproof_process::{self as process, End};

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
    let ran = process::run(Command::new(llc).args(flags).args(["-o", "-"]), ir, limit).map_err(Failure::Unavailable)?;
    match ran.end {
        End::Exited(status) if !status.success() => Err(Failure::Rejected(format!("{}\n{status}", ran.errors))),
        End::TimedOut => Err(Failure::TimedOut),
        _ => ran.into_output().map_err(Failure::Rejected),
    }
}
