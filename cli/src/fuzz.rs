//! `waveproof fuzz`

use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anstyle::Style;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Subcommand, value_parser};
use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::consts::SIGINT;
use waveproof_fuzz::campaign::{self, Extent, Folder, Fuzzer, Manifest, Shard, Summary};
use waveproof_fuzz::{Targets, llc, opt};
use waveproof_sim::diagnostic::{Diagnostic, Source};
use waveproof_sim::target::Wave;

use crate::output::{self, Exit};

const HEADING: Style = Style::new().bold();
/// How often progress is printed where there is no terminal to redraw.
const LOG_INTERVAL: Duration = Duration::from_secs(30);
const REASONS_SHOWN: usize = 3;

/// Looks for miscompilations with random programs
///
/// A campaign lives in a folder. Stop it at any time, and the same command goes on from there.
#[derive(clap::Args, Debug)]
#[command(after_help = "Example:\n  waveproof fuzz llc --llc build/bin/llc --out campaign --time 600")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    /// Print the summary as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand, Debug)]
enum Command {
    /// Compiles random LLVM IR, and checks the code against it
    #[command(
        after_help = "Example:\n  waveproof fuzz llc --llc build/bin/llc --mcpu gfx1100 --out llc-campaign --time 600"
    )]
    Llc {
        /// The llc to test
        #[arg(long, value_name = "PATH", default_value = "llc")]
        llc: String,
        /// Flags for it. If repeated, each unit takes one set [default: none, -O1, -O0 and -global-isel]
        #[arg(long, value_name = "FLAGS", allow_hyphen_values = true, value_parser = words)]
        flags: Vec<Words>,
        #[command(flatten)]
        campaign: CampaignFlags,
    },
    /// Optimizes random assembly without checking each rewrite, and checks the result
    #[command(after_help = "Example:\n  waveproof fuzz opt --rules my.rules --out shard1 --shard 1/2 --time 60")]
    Opt {
        /// Rules to test, from whose patterns most programs are made
        #[arg(long, value_name = "FILE")]
        rules: Vec<PathBuf>,
        /// Leave out the rules that are built in
        #[arg(long, requires = "rules")]
        no_default_rules: bool,
        /// Test this command in place of the optimizer. It reads assembly from stdin or from the file `{}`, and prints it
        #[arg(last = true, value_name = "COMMAND")]
        external: Vec<String>,
        #[command(flatten)]
        campaign: CampaignFlags,
    },
    /// Joins the folders of a campaign's shards
    #[command(after_help = "Example:\n  waveproof fuzz merge shard1 shard2 --out joined")]
    Merge {
        #[arg(required = true, value_name = "DIR")]
        folders: Vec<PathBuf>,
        /// A new folder, or one of the same campaign
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
    /// Prints the summary of a folder, and writes its page and findings afresh
    #[command(after_help = "Example:\n  waveproof fuzz report joined")]
    Report {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
}

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Campaign")]
struct CampaignFlags {
    /// The campaign's folder
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Start no more units after this long [default: run until Ctrl-C]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time: Option<Duration>,
    /// Stop once all shards together have this many programs, rounded up to whole units
    #[arg(long, value_name = "N")]
    count: Option<u64>,
    /// Do only every Nth unit, starting with the Ith
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// The same seed gives the same programs, whatever the number of threads
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The processors, such as gfx942,gfx1100 [default: nine, from gfx700 to gfx1200]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    mcpu: Vec<String>,
    /// The wave size [default: each that a processor has]
    #[arg(long, value_parser = PossibleValuesParser::new(["32", "64"]).map(|size| if size == "32" { Wave::W32 } else { Wave::W64 }))]
    wave: Option<Wave>,
    /// How many inputs each program gets
    #[arg(long, value_name = "N", default_value_t = 256, value_parser = value_parser!(u64).range(1..))]
    trials: u64,
    /// How many programs make a unit of work
    #[arg(long, value_name = "N", default_value_t = 500, value_parser = value_parser!(u32).range(1..=100_000))]
    unit: u32,
    /// A call of the program under test that takes longer has hung
    #[arg(long, value_name = "SECONDS", default_value = "20", value_parser = time_limit)]
    timeout: Duration,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<std::num::NonZero<u8>>,
}

#[derive(Clone, Debug)]
struct Words(Vec<String>);

/// Quotes group words as in a shell, but nothing is expanded.
fn words(text: &str) -> Result<Words, &'static str> {
    shlex::split(text).map(Words).ok_or("a quote is not closed")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    text.parse().ok().and_then(|number| Duration::try_from_secs_f64(number).ok()).ok_or("expected a number of seconds")
}

fn time_limit(text: &str) -> Result<Duration, &'static str> {
    seconds(text).ok().filter(|limit| !limit.is_zero()).ok_or("expected a number of seconds above zero")
}

pub fn main(args: Args) -> Result<Exit, Diagnostic> {
    let folder = match args.command {
        Command::Llc { llc, flags, campaign } => {
            let flags = flags.into_iter().map(|words| words.0).collect();
            let (targets, trials, time_limit) = (campaign.targets(), campaign.trials, campaign.timeout);
            campaign.run(&llc::LlcFuzzer::new(llc::Settings { llc, targets, flags, trials, time_limit })?)?
        }
        Command::Opt { rules, no_default_rules, external, campaign } => {
            let rules = rules.iter().map(|path| Source::read(path)).collect::<Result<_, _>>()?;
            let (targets, trials, time_limit) = (campaign.targets(), campaign.trials, campaign.timeout);
            let external = external.split_first().map(|(program, arguments)| opt::External {
                program: program.clone(),
                arguments: arguments.to_vec(),
                time_limit,
            });
            campaign.run(&opt::OptFuzzer::new(opt::Settings {
                rules,
                with_shipped_rules: !no_default_rules,
                external,
                targets,
                trials,
            })?)?
        }
        Command::Merge { folders, out } => Folder::merge(&out, &folders)?,
        Command::Report { folder } => Folder::merge(&folder, &[])?,
    };
    let summary = folder.summary();
    if args.json { output::print_json(&summary.to_json()) } else { output::print(&describe(&folder)) }?;
    let has_verdicts = summary.work.programs > summary.work.left_out.values().sum();
    Ok(match (summary.findings().is_empty(), has_verdicts) {
        (false, _) => Exit::Different,
        (true, true) => Exit::Success,
        (true, false) => Exit::Unknown,
    })
}

impl CampaignFlags {
    fn targets(&self) -> Targets {
        Targets { names: self.mcpu.clone(), wave: self.wave }
    }

    fn run(&self, fuzzer: &dyn Fuzzer) -> Result<Folder, Diagnostic> {
        crate::common::start_threads(self.threads)?;
        let mut folder = Folder::open(&self.out, Manifest::new(fuzzer, self.seed, self.unit))?;
        let style =
            ProgressStyle::with_template("{spinner} {elapsed_precise} {wide_msg}").expect("the template is valid");
        let bar = ProgressBar::new_spinner().with_style(style);
        bar.enable_steady_tick(Duration::from_millis(200));
        let (start, before, logged) = (Instant::now(), folder.summary().work.programs, Mutex::new(Instant::now()));
        let progress = |summary: &Summary| {
            let (programs, findings) = (summary.work.programs, summary.findings().len());
            let rate = (programs - before) as f64 / start.elapsed().as_secs_f64();
            let line = format!("{programs} programs, {rate:.0} a second; {}; {findings} findings", summary.coverage());
            let mut logged = logged.lock().expect("printing does not panic");
            if !std::io::stderr().is_terminal() && logged.elapsed() > LOG_INTERVAL {
                output::complain(&line);
                *logged = Instant::now();
            }
            bar.set_message(line);
        };
        let (shard, interrupt) = (self.shard.unwrap_or_default(), interrupt()?);
        let extent = Extent { shard, time: self.time, programs: self.count, interrupt: Some(&interrupt) };
        let result = campaign::run(fuzzer, &mut folder, extent, &progress);
        bar.finish_and_clear();
        result.map(|()| folder)
    }
}

/// Set by Ctrl-C, so that the campaign ends with its summary. A second one ends the process at once.
fn interrupt() -> Result<Arc<AtomicBool>, Diagnostic> {
    let flag = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register_conditional_default(SIGINT, flag.clone())
        .and_then(|_| signal_hook::flag::register(SIGINT, flag.clone()))
        .map_err(|error| Diagnostic::new(format!("cannot handle Ctrl-C: {error}")))?;
    Ok(flag)
}

fn describe(folder: &Folder) -> String {
    let (summary, mut lines) = (folder.summary(), Vec::new());
    for (finding, seen) in summary.findings() {
        let case = finding.best();
        lines.push(format!("{HEADING}{}{HEADING:#}: {}", case.kind.name(), case.cause));
        lines.push(format!("  {}; {} instructions; seen {seen} times", case.symptom, case.instructions));
        lines.push(format!("  {}\n", folder.place_of(finding).display()));
    }
    lines.push(format!("{HEADING}{} findings{HEADING:#} in {}", summary.findings().len(), summary.effort()));
    lines.push(format!("  reached: {}", summary.coverage()));
    lines.extend((summary.work.unchanged > 0).then(|| format!("  {} came back unchanged", summary.work.unchanged)));
    let reasons = summary.left_out().into_iter().take(REASONS_SHOWN);
    lines.extend(reasons.map(|(reason, count)| format!("  no verdict on {count}: {reason}")));
    lines.push(format!("  page: {}\n", folder.page().display()));
    lines.join("\n")
}
