//! `waveproof check`

use std::path::PathBuf;

use serde_json::json;
use waveproof_sim::diagnostic::Diagnostic;
use waveproof_verify::{Checked, Code, ContractFlags, Input, Job, Language, Options, Report, Verdict};

use crate::common::{GeneralFlags, TargetFlags};
use crate::output::{self, Exit};
use crate::search::SearchFlags;
use crate::{show, trace};

/// Checks that two programs are equivalent
///
/// Both are whole llc or clang -S files, whose functions are paired by name, or bare snippets. A comment such as
/// `; waveproof: --mcpu gfx900 --live-out s0` in either file gives flags for the target and the contract.
///
/// A file that ends in .ll is LLVM IR, and the other side must do only what it allows.
#[derive(clap::Args, Debug)]
#[command(
    after_help = "Example:\n  waveproof check before.s after.s --mcpu gfx900 --live-out s0,scc --assume 'exec != 0'"
)]
pub struct Args {
    /// The program before the rewrite
    before: PathBuf,
    /// The program after it
    after: PathBuf,
    /// Write the first counterexample here, for `run --state`
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Write the question as SMT-LIB, to which `unsat` means equal
    #[arg(long, value_name = "FILE")]
    emit_smt: Option<PathBuf>,
    /// Write a page that steps through the assembly on the first counterexample
    #[arg(long, value_name = "OUT.html")]
    html: Option<PathBuf>,
    #[command(flatten)]
    contract: ContractFlags,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    target: TargetFlags,
    #[command(flatten)]
    general: GeneralFlags,
}

/// One script for each function that has one.
fn smt_lib(reports: &[Report]) -> String {
    let script = |report: &Report| Some(format!("; {}\n{}", report.name.escape_debug(), report.smt_lib.as_ref()?));
    reports.iter().filter_map(script).collect::<Vec<_>>().join("(reset)\n")
}

pub fn main(args: Args) -> Result<Exit, Diagnostic> {
    args.general.start_threads()?;
    let inputs = [Input::read(&args.before)?, Input::read(&args.after)?];
    if args.html.is_some() && inputs.iter().all(|input| input.language == Language::Ir) {
        return Err(Diagnostic::new("--html steps through assembly, and both files are LLVM IR"));
    }
    let job = Job {
        target: args.target.request(),
        function: args.general.function.clone(),
        contract: args.contract,
        options: Options { smt_lib: args.emit_smt.is_some(), ..args.search.options(&args.general) },
    };
    let Checked { reports, code } = job.check(inputs.each_ref())?;
    match (&args.html, &code) {
        (Some(path), Code::Both(modules)) => trace::write_page(path, modules, &reports)?,
        (Some(path), Code::One(module)) => trace::write_code_page(path, module, &reports)?,
        _ => {}
    }

    if args.general.json {
        output::print_json(&json!({ "results": reports.iter().map(Report::to_json).collect::<Vec<_>>() }))?;
    } else {
        output::print(&show::reports(&reports))?;
    }
    if let (Some(path), Some(found)) = (&args.save, reports.iter().find_map(|report| report.counterexample.as_ref())) {
        output::write_file(path, format!("{:#}\n", found.state.to_json()).as_bytes())?;
    }
    if let Some(path) = &args.emit_smt {
        output::write_file(path, smt_lib(&reports).as_bytes())?;
    }
    Ok(args.search.exit(reports.iter().map(|report| report.verdict).max().unwrap_or(Verdict::Unknown)))
}
