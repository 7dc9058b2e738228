//! Running the user's llc.

use std::io;
use std::path::Path;
use std::time::Duration;

use crate::tool::{self, End};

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
    let arguments = [flags, &["-o".into(), "-".into()]].concat();
    let ran = tool::run(llc, &arguments, ir, limit).map_err(Failure::Unavailable)?;
    match ran.end {
        End::Exited(status) if status.success() => Ok(ran.output),
        End::Exited(status) => Err(Failure::Rejected(format!("{}\n{status}", ran.errors))),
        End::TimedOut => Err(Failure::TimedOut),
        End::Flooded => Err(Failure::Rejected(format!("it printed more than {} MiB", tool::MAX_OUTPUT >> 20))),
    }
}
