//! `waveproof run`

use std::path::PathBuf;

use serde_json::json;
use waveproof_sim::asm::{self, Function, Module};
use waveproof_sim::diagnostic::{Diagnostic, Source};
use waveproof_sim::hazard;
use waveproof_sim::run::{self, DEFAULT_STEP_LIMIT, Stopped};
use waveproof_sim::state::{Named, events_to_json, parse_registers};
use waveproof_verify::read_program;

use crate::common::{GeneralFlags, StateFlags, TargetFlags};
use crate::launch::LaunchFlags;
use crate::output::{self, Exit};
use crate::show;

/// Runs one wave of a program, or a kernel over a grid
///
/// What is not given starts as zero, and exec as full.
#[derive(clap::Args, Debug)]
#[command(after_help = "Examples:
  waveproof run snippet.s --mcpu gfx1100 --set v0=7 --set exec=0xf --print v1,scc
  waveproof run kernel.s --groups 8 --group-size 64 --arg in:a.bin --arg out:b.bin:2048 --arg 100")]
#[command(mut_arg("groups", |groups| groups.conflicts_with_all(["state", "set"])))]
pub struct Args {
    program: PathBuf,
    #[command(flatten)]
    state: StateFlags,
    /// The registers to print [default: all that changed, and memory]
    #[arg(long, value_name = "REGS", conflicts_with = "groups")]
    print: Vec<String>,
    /// How many instructions a wave may execute
    #[arg(long, value_name = "N", default_value_t = DEFAULT_STEP_LIMIT)]
    max_steps: u32,
    #[command(flatten)]
    launch: LaunchFlags,
    #[command(flatten)]
    target: TargetFlags,
    #[command(flatten)]
    general: GeneralFlags,
}

pub fn main(args: Args) -> Result<Exit, Diagnostic> {
    args.general.start_threads()?;
    let module = asm::parse(&read_program(&args.program)?, &args.target.request())?;
    let function = module.choose_function(args.general.function.as_deref())?;
    let options = run::Options { folding: args.general.folding(), step_limit: args.max_steps };
    let warnings = warn_of_missing_waits(&module, function);
    let stopped = match args.launch.is_given() {
        true => args.launch.launch(&module, function, options, args.general.json, &warnings)?,
        false => run_wave(&args, &module, function, options, &warnings)?,
    };
    match stopped {
        None => Ok(Exit::Success),
        Some(stopped) if stopped.is_invalid => Err(Diagnostic::new(stopped.to_string())),
        Some(stopped) if args.general.json => {
            // Only the limit on steps stops a wave with no instruction to blame.
            let kind = if stopped.location.is_some() { "unmodelled" } else { "out_of_steps" };
            let report =
                json!({ "verdict": "unknown", "reason": stopped.to_string(), "kind": kind, "warnings": warnings });
            output::print_json(&report).map(|()| Exit::Unknown)
        }
        Some(stopped) => {
            output::complain(&format!("unknown: {stopped}"));
            Ok(Exit::Unknown)
        }
    }
}

/// Prints the first fault at each place, and returns the same lines.
pub fn warn_of_missing_waits(module: &Module, function: &Function) -> Vec<String> {
    let mut faults = hazard::faults(module, function);
    // Only a shader has a driver's settings and may run off its end.
    if !function.config.is_empty() {
        faults.extend(hazard::unfinished_results(module, function, &|_| true));
    }
    let warnings: Vec<_> = faults.chunk_by(|a, b| a.consumer == b.consumer).map(|at| at[0].describe(module)).collect();
    warnings.iter().for_each(|warning| output::complain(&format!("warning: {warning}")));
    warnings
}

fn run_wave(
    args: &Args,
    module: &Module,
    function: &Function,
    options: run::Options,
    warnings: &[String],
) -> Result<Option<Stopped>, Diagnostic> {
    let wave = module.target.wave();
    let state = args.state.read(wave)?;
    let asked: Result<Vec<_>, _> =
        args.print.iter().map(|list| parse_registers(&Source::new("--print", list), wave)).collect();
    let asked = asked?.concat();

    let met = run::missing_wait(module, function, &state, options).map(|it| it.to_string());
    met.iter().for_each(|warning| output::complain(&format!("warning: {warning}")));
    let warnings: Vec<_> = warnings.iter().chain(&met).collect();

    let mut outcome = match run::run(module, function, &state, options) {
        Ok(outcome) => outcome,
        Err(stopped) => return Ok(Some(stopped)),
    };
    let names = if args.print.is_empty() { Named::all(outcome.changed, wave) } else { asked };
    if !args.print.is_empty() {
        outcome.state.memory.clear();
        outcome.events.clear();
    }
    if args.general.json {
        let mut state = outcome.state.registers_to_json(&names);
        state.extend(outcome.state.memory_to_json());
        state.extend((!outcome.events.is_empty()).then(|| ("events".into(), events_to_json(&outcome.events))));
        output::print_json(&json!({ "state": state, "warnings": warnings }))?;
    } else {
        output::print(&show::outcome(&outcome.state, &names, &outcome.events))?;
    }
    Ok(None)
}
