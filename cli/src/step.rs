//! `waveproof step`

use std::io::{IsTerminal, stdin, stdout};
use std::path::PathBuf;

use waveproof_sim::asm;
use waveproof_sim::diagnostic::Diagnostic;
use waveproof_teach::debugger::{self, Session};
use waveproof_verify::read_program;

use crate::common::TargetFlags;
use crate::output::Exit;
use crate::trace::{LookFlags, RecordingFlags};

/// Steps through a program in the terminal, forwards and backwards
///
/// What is not given starts as zero, and exec as full. Press ? for the keys.
#[derive(clap::Args, Debug)]
#[command(after_help = "Example:\n  waveproof step snippet.s --mcpu gfx1100 --set v0=3,1,4 --break 12")]
pub struct Args {
    program: PathBuf,
    /// Which function of the file
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Start with a breakpoint on this line
    #[arg(long = "break", value_name = "LINE")]
    breakpoints: Vec<usize>,
    #[command(flatten)]
    recording: RecordingFlags,
    #[command(flatten)]
    look: LookFlags,
    #[command(flatten)]
    target: TargetFlags,
}

pub fn main(args: Args) -> Result<Exit, Diagnostic> {
    let module = asm::parse(&read_program(&args.program)?, &args.target.request())?;
    let recording = args.recording.record(&module, args.function.as_deref())?;
    let mut session = Session::new(recording, args.look.look(module.target.wave())?);
    args.breakpoints.iter().try_for_each(|&line| session.toggle_breakpoint(line))?;
    if !stdin().is_terminal() || !stdout().is_terminal() {
        return Err(Diagnostic::new("`step` needs a terminal").help("`waveproof trace` prints every step"));
    }
    debugger::interact(&mut session).map_err(|error| Diagnostic::new(format!("cannot use the terminal: {error}")))?;
    Ok(Exit::Success)
}
