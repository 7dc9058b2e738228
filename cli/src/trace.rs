//! `waveproof trace`

use std::path::{Path, PathBuf};

use anstream::{AutoStream, ColorChoice};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;
use waveproof_sim::asm::{self, Module};
use waveproof_sim::diagnostic::Diagnostic;
use waveproof_sim::reg::Reg;
use waveproof_sim::target::Wave;
use waveproof_teach::comparison::{self, Comparison};
use waveproof_teach::html;
use waveproof_teach::lanes::Radix;
use waveproof_teach::listing::Recording;
use waveproof_teach::text::{self, Look};
use waveproof_teach::trace::{DEFAULT_STEP_LIMIT, End, MAX_STEP_LIMIT, Run};
use waveproof_verify::{ContractFlags, Report, check_modules, read_program};

use crate::common::{GeneralFlags, StateFlags, TargetFlags};
use crate::output::{self, Exit};
use crate::run::warn_of_missing_waits;
use crate::search::SearchFlags;

/// Shows what each instruction reads and changes, in every lane
///
/// What is not given starts as zero, and exec as full. Two programs are shown side by side, on a counterexample that
/// is found for them unless you give an input.
#[derive(clap::Args, Debug)]
#[command(after_help = "Examples:
  waveproof trace snippet.s --mcpu gfx1100 --set v0=3,1,4 --set exec=0x7
  waveproof trace before.s after.s --live-out s0 --html trace.html")]
#[command(mut_group("ContractFlags", |contract| contract.requires("after")))]
pub struct Args {
    program: PathBuf,
    /// The program after a rewrite
    after: Option<PathBuf>,
    /// Write a page to explore in a browser, in place of the text
    #[arg(long, value_name = "OUT.html", conflicts_with = "json")]
    html: Option<PathBuf>,
    #[command(flatten)]
    recording: RecordingFlags,
    #[command(flatten)]
    look: LookFlags,
    #[command(flatten)]
    contract: ContractFlags,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    target: TargetFlags,
    #[command(flatten)]
    general: GeneralFlags,
}

#[derive(clap::Args, Debug)]
pub struct RecordingFlags {
    #[command(flatten)]
    state: StateFlags,
    /// How many instructions to record
    #[arg(long, value_name = "N", default_value_t = DEFAULT_STEP_LIMIT)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_STEP_LIMIT)))]
    max_steps: u32,
}

#[derive(clap::Args, Debug)]
pub struct LookFlags {
    /// Follow one lane
    #[arg(long, value_name = "N")]
    lane: Option<usize>,
    /// How to write values
    #[arg(long, default_value = "auto", value_parser = radix_parser())]
    format: Radix,
}

fn radix_parser() -> impl TypedValueParser<Value = Radix> {
    let named = |name: String| Radix::ALL.into_iter().find(|(_, own)| *own == name).map_or(Radix::Auto, |it| it.0);
    PossibleValuesParser::new(Radix::ALL.map(|(_, name)| name)).map(named)
}

impl RecordingFlags {
    pub fn record<'m>(&self, module: &'m Module, function: Option<&str>) -> Result<Recording<'m>, Diagnostic> {
        let (function, state) = (module.choose_function(function)?, self.state.read(module.target.wave())?);
        warn_of_missing_waits(module, function);
        Ok(Recording::new(Run { module, function, state, step_limit: self.max_steps }))
    }
}

impl LookFlags {
    pub fn look(&self, wave: Wave) -> Result<Look, Diagnostic> {
        if let Some(lane) = self.lane.filter(|&lane| lane >= wave.lanes()) {
            return Err(Diagnostic::new(format!("there is no lane {lane}: they go from 0 to {}", wave.lanes() - 1)));
        }
        let colour = AutoStream::choice(&std::io::stdout()) != ColorChoice::Never;
        Ok(Look { radix: self.format, lane: self.lane, colour, ..Look::default() })
    }
}

pub fn main(args: Args) -> Result<Exit, Diagnostic> {
    args.general.start_threads()?;
    match &args.after {
        Some(after) => compare(&args, [&args.program, after]),
        None => trace(&args),
    }
}

fn trace(args: &Args) -> Result<Exit, Diagnostic> {
    let module = asm::parse(&read_program(&args.program)?, &args.target.request())?;
    let look = args.look.look(module.target.wave())?;
    let recording = args.recording.record(&module, args.general.function.as_deref())?;
    if let Some(path) = &args.html {
        output::write_file(path, html::page(&recording, look).as_bytes())?;
        output::print(&summary(&recording))?;
    } else if args.general.json {
        output::print_json(&recording.to_json())?;
    } else {
        print_pieces(text::listing(&recording, look))?;
    }
    Ok(exit_for(&recording))
}

fn compare(args: &Args, paths: [&Path; 2]) -> Result<Exit, Diagnostic> {
    let modules = asm::parse_pair([&read_program(paths[0])?, &read_program(paths[1])?], &args.target.request())?;
    let (request, wave) = (
        args.contract.request(paths.map(|path| path.parent().unwrap_or(Path::new(""))).into_iter().zip(&modules))?,
        modules[0].target.wave(),
    );
    let (look, function) = (args.look.look(wave)?, args.general.function.as_deref());
    let RecordingFlags { state, max_steps } = &args.recording;
    let comparison = if state.is_given() {
        Comparison::of_input(&modules, function, &request, &state.read(wave)?, *max_steps)?
    } else {
        let reports = check_modules(&modules, function, &request, &args.search.options(&args.general))?;
        Comparison::of_reports(&modules, &reports, *max_steps)?
    };
    if let Some(path) = &args.html {
        output::write_file(path, html::comparison_page(&comparison, look).as_bytes())?;
        output::print(&format!("{}\n{}", comparison.headline, comparison.sides.each_ref().map(summary).concat()))?;
    } else if args.general.json {
        let [before, after] = comparison.sides.each_ref().map(Recording::to_json);
        let input = comparison.sides[0].run.state.to_json();
        output::print_json(
            &json!({ "reason": comparison.headline, "input": input, "before": before, "after": after }),
        )?;
    } else {
        print_pieces(text::side_by_side(&comparison, look))?;
    }
    let unfinished = comparison.sides.iter().map(exit_for).find(|&exit| exit != Exit::Success);
    Ok(comparison.verdict.map(|verdict| args.search.exit(verdict)).or(unfinished).unwrap_or(Exit::Success))
}

/// What `check --html` writes.
pub fn write_page(path: &Path, modules: &[Module; 2], reports: &[Report]) -> Result<(), Diagnostic> {
    let comparison = Comparison::of_reports(modules, reports, DEFAULT_STEP_LIMIT)?;
    output::write_file(path, html::comparison_page(&comparison, Look::default()).as_bytes())
}

/// The same where the other side is IR, which has no steps to show.
pub fn write_code_page(path: &Path, module: &Module, reports: &[Report]) -> Result<(), Diagnostic> {
    let (report, state, headline) = comparison::most_telling(reports, module.target.wave())?;
    let function = module.choose_function(Some(&*report.name).filter(|_| module.functions.len() > 1))?;
    if state.regs().any(|reg| matches!(reg, Reg::Dispatch(_))) && function.descriptor.is_none() {
        let error = Diagnostic::new(format!("--html cannot launch `{}` without its descriptor", report.name));
        return Err(error.help("compile it with `llc -mtriple=amdgcn-amd-amdhsa`"));
    }
    let lane = report.counterexample.iter().flat_map(|found| &found.differences).find_map(|it| it.lane);
    let recording = Recording::new(Run { module, function, state, step_limit: DEFAULT_STEP_LIMIT });
    let page = html::verdict_page(&recording, report.verdict, &headline, Look { lane, ..Look::default() });
    output::write_file(path, page.as_bytes())
}

fn summary(recording: &Recording) -> String {
    format!("{}: {}\n", recording.file(), recording.trace.conclusion())
}

fn exit_for(recording: &Recording) -> Exit {
    match &recording.trace.end {
        End::Finished(_) => Exit::Success,
        End::Stopped(stopped) if stopped.is_invalid => Exit::BadInput,
        _ => Exit::Unknown,
    }
}

fn print_pieces(pieces: impl Iterator<Item = String>) -> Result<(), Diagnostic> {
    const BATCH_BYTES: usize = 1 << 16;
    let mut batch = String::new();
    for piece in pieces {
        batch += &piece;
        if batch.len() > BATCH_BYTES {
            output::print(&std::mem::take(&mut batch))?;
        }
    }
    output::print(&batch)
}
