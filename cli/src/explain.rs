//! `waveproof explain`

use waveproof_sim::diagnostic::Diagnostic;
use waveproof_teach::explain::Explanation;

use crate::common::{StateFlags, TargetFlags};
use crate::output::{self, Exit};
use crate::trace::LookFlags;

/// Tells what an instruction does, from the semantics that run, with a worked example
#[derive(clap::Args, Debug)]
#[command(after_help = "Examples:
  waveproof explain s_and_saveexec_b64
  waveproof explain 'v_perm_b32 v0, v1, v2, 0x05040100' --mcpu gfx1100 --set v1=0xaabbccdd")]
pub struct Args {
    /// A mnemonic, or a whole instruction
    #[arg(required = true)]
    instruction: Vec<String>,
    #[command(flatten)]
    state: StateFlags,
    #[command(flatten)]
    look: LookFlags,
    #[command(flatten)]
    target: TargetFlags,
}

pub fn main(args: Args) -> Result<Exit, Diagnostic> {
    let explanation = Explanation::new(&args.instruction.join(" "), &args.target.request())?;
    let input = args.state.read_over(explanation.example_input())?;
    let look = args.look.look(input.wave)?;
    output::print(&explanation.text(&explanation.example(input), look))?;
    Ok(if explanation.meaning.is_ok() { Exit::Success } else { Exit::Unknown })
}
