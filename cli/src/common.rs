//! The flags that several commands take.

use std::num::NonZero;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use waveproof_sim::asm::TargetRequest;
use waveproof_sim::diagnostic::{Diagnostic, Source};
use waveproof_sim::state::{State, parse_assignment};
use waveproof_sim::target::Wave;
use waveproof_sim::uop::Folding;

#[derive(clap::Args, Debug)]
pub struct StateFlags {
    /// The registers and memory to start from, such as a saved counterexample
    #[arg(long, value_name = "FILE.json")]
    state: Option<PathBuf>,
    /// Set a register, in all lanes or in the first few: s0=0x10, v1=1.5, v2=3,1,4
    #[arg(long, value_name = "REG=VALUE")]
    set: Vec<String>,
}

impl StateFlags {
    pub fn is_given(&self) -> bool {
        self.state.is_some() || !self.set.is_empty()
    }

    pub fn read(&self, wave: Wave) -> Result<State, Diagnostic> {
        self.read_over(State::new(wave))
    }

    /// A file takes the place of `default`, and assignments add to either.
    pub fn read_over(&self, default: State) -> Result<State, Diagnostic> {
        let mut state = match &self.state {
            Some(path) => State::from_json(&Source::read(path)?, default.wave)?,
            None => default,
        };
        self.set.iter().try_for_each(|assignment| parse_assignment(&Source::new("--set", assignment), &mut state))?;
        Ok(state)
    }
}

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Target")]
pub struct TargetFlags {
    /// The processor, by LLVM's name, if the file does not name it
    #[arg(long, value_name = "NAME")]
    mcpu: Option<String>,
    /// The wave size, if the file does not show it
    #[arg(long, value_parser = PossibleValuesParser::new(["32", "64"]).map(|size| if size == "32" { Wave::W32 } else { Wave::W64 }))]
    wave: Option<Wave>,
}

impl TargetFlags {
    pub fn request(&self) -> TargetRequest {
        TargetRequest { mcpu: self.mcpu.clone(), wave: self.wave }
    }
}

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "General")]
pub struct GeneralFlags {
    /// Only this function of the file
    #[arg(long, value_name = "NAME")]
    pub function: Option<String>,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<u8>>,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
    /// Run the micro-ops as they are lifted, without algebraic simplification
    #[arg(long)]
    no_fold: bool,
}

impl GeneralFlags {
    pub fn folding(&self) -> Folding {
        if self.no_fold { Folding::Off } else { Folding::On }
    }

    pub fn start_threads(&self) -> Result<(), Diagnostic> {
        start_threads(self.threads)
    }
}

pub fn start_threads(threads: Option<NonZero<u8>>) -> Result<(), Diagnostic> {
    let Some(threads) = threads else { return Ok(()) };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.get().into()).use_current_thread();
    pool.build_global().map_err(|error| Diagnostic::new(format!("cannot start {threads} threads: {error}")))
}
