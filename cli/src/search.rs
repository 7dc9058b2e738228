//! The flags that say how hard a check looks.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use waveproof_llvm::lit;
use waveproof_verify::proof::{Limit, Settings, Solver};
use waveproof_verify::{Monitor, Options, Progress, Stage, Verdict};

use crate::common::GeneralFlags;
use crate::output::Exit;

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Search")]
pub struct SearchFlags {
    /// How many inputs to try [default: 128 before a proof; without one 262144, or fewer for a slow program]
    #[arg(long, value_name = "N")]
    trials: Option<u64>,
    /// The same seed gives the same inputs, whatever the number of threads
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Only test
    #[arg(long, conflicts_with_all = ["timeout", "exhaustive", "solver", "require_proof"])]
    no_prove: bool,
    /// Give each proof this long, in place of a fixed amount of work
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    timeout: Option<Duration>,
    /// Where at most 32 input bits matter, try them all, however long that takes
    #[arg(long)]
    exhaustive: bool,
    /// Prove with `z3` or `bitwuzla`, from the search path, in place of the embedded solver
    #[arg(long, value_name = "NAME", value_parser = parse_solver, conflicts_with = "exhaustive")]
    solver: Option<Solver>,
    /// Exit with 3 if a verdict is only `tested`
    #[arg(long)]
    pub require_proof: bool,
}

fn parse_seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.filter(|time| !time.is_zero()).ok_or_else(|| "expected a number of seconds above zero".to_owned())
}

fn parse_solver(text: &str) -> Result<Solver, String> {
    let known = [Solver::Z3, Solver::Bitwuzla].into_iter().find(|solver| solver.to_string() == text);
    let solver = known.ok_or("expected `z3` or `bitwuzla`")?;
    solver.find().map(|()| solver).map_err(|error| format!("cannot run {solver}: {error}"))
}

impl SearchFlags {
    pub fn options(&self, general: &GeneralFlags) -> Options {
        let default = Settings::default();
        let settings = Settings {
            limit: self.timeout.map_or(default.limit, Limit::Time),
            enumeration: if self.exhaustive { u64::MAX } else { default.enumeration },
            solver: self.solver,
        };
        let proof = (!self.no_prove).then_some(settings);
        Options {
            seed: self.seed,
            trials: self.trials,
            folding: general.folding(),
            proof,
            monitor: progress_bars(),
            ..Options::default()
        }
    }

    /// The exit status for the worst of the verdicts.
    pub fn exit(&self, worst: Verdict) -> Exit {
        if self.require_proof && worst == Verdict::Tested { Exit::Unknown } else { worst.into() }
    }

    /// The options for many small checks, each of which gets less work unless a flag says otherwise.
    pub fn brief_options(&self, general: &GeneralFlags) -> Options {
        let options = self.options(general);
        let is_default = self.timeout.is_none() && !self.exhaustive;
        let proof = options.proof.map(|full| if is_default { lit::PROOF } else { full });
        Options { work: Some(lit::WORK), proof, monitor: Monitor::default(), ..options }
    }
}

/// Draws the latest stage's progress on standard error, if that is a terminal.
fn progress_bars() -> Monitor {
    let shown = Mutex::new(None::<ProgressBar>);
    Monitor::new(move |Progress { stage, done, total }| {
        let mut shown = shown.lock().unwrap_or_else(PoisonError::into_inner);
        if done == total {
            *shown = None;
            return;
        }
        let bar = shown.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}%, {eta} left");
            ProgressBar::new(total)
                .with_style(style.expect("the template is valid"))
                .with_finish(ProgressFinish::AndClear)
        });
        bar.set_message(if stage == Stage::Enumeration { "trying every input" } else { "checking" });
        bar.set_length(total);
        bar.set_position(done);
    })
}
