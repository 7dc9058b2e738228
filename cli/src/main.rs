//! The `waveproof` command: arguments and presentation.

mod check;
mod common;
mod diff;
mod explain;
mod fuzz;
mod launch;
mod lesson;
mod lit;
mod opt;
mod output;
mod prove;
mod run;
mod search;
mod show;
mod step;
mod trace;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use crate::output::Exit;

/// Setting up a check makes thousands of small allocations.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Tells whether a change to AMD GPU code is right, with no GPU.
#[derive(Parser)]
#[command(
    name = "waveproof",
    version,
    after_help = "Example:\n  waveproof check before.s after.s --mcpu gfx900\n\n\
                  Exit status: 0 equal or done, 1 different, 2 bad input, 3 unknown."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Check(check::Args),
    Fuzz(fuzz::Args),
    Lit(lit::Args),
    Diff(diff::Args),
    Opt(opt::Args),
    Prove(prove::Args),
    Run(run::Args),
    Trace(trace::Args),
    Step(step::Args),
    Explain(explain::Args),
    Lesson(lesson::Args),
    /// Prints a shell's completion script
    #[command(
        after_help = "Example:\n  waveproof completions bash > ~/.local/share/bash-completion/completions/waveproof"
    )]
    Completions {
        shell: Shell,
    },
}

fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Check(args) => check::main(args),
        Command::Fuzz(args) => fuzz::main(args),
        Command::Lit(args) => lit::main(args),
        Command::Diff(args) => diff::main(args),
        Command::Opt(args) => opt::main(args),
        Command::Prove(args) => prove::main(args),
        Command::Run(args) => run::main(args),
        Command::Trace(args) => trace::main(args),
        Command::Step(args) => step::main(args),
        Command::Explain(args) => explain::main(args),
        Command::Lesson(args) => lesson::main(args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "waveproof", &mut script);
            output::print(&String::from_utf8_lossy(&script)).map(|()| Exit::Success)
        }
    };
    let exit = result.unwrap_or_else(|error| {
        output::complain(&error.render(true));
        Exit::BadInput
    });
    ExitCode::from(exit as u8)
}
