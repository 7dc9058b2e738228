//! `waveproof check`

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use clap::{Parser, ValueEnum};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;
use waveproof_llvm::lit;
use waveproof_sim::asm::{self, Module};
use waveproof_sim::diagnostic::{Diagnostic, Source};
use waveproof_sim::state::parse_number;
use waveproof_verify::contract::{Kind, ModeRule, Request};
use waveproof_verify::proof::{Limit, Settings, Solver};
use waveproof_verify::{Options, Report, Verdict, check_modules, refine};

use crate::common::{GeneralFlags, TargetFlags};
use crate::input::{is_ir, read_program};
use crate::output::{self, Exit};
use crate::show;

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

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Contract")]
pub struct ContractFlags {
    /// The registers that are used afterwards, such as `s0,v[2:3],scc`
    #[arg(long, value_name = "REGS")]
    live_out: Vec<String>,
    /// The registers that are not
    #[arg(long, value_name = "REGS")]
    dead: Vec<String>,
    /// A C expression over the inputs, such as 'exec != 0' or 'v0 < 256'
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    assume: Vec<String>,
    /// The LLVM IR that both were compiled from, for each function's results
    #[arg(long, value_name = "FILE.ll")]
    ir: Option<PathBuf>,
    /// What the programs are [default: by how they end]
    #[arg(long)]
    kind: Option<KindFlag>,
    /// The MODE register at the start: a number, or `any` [default: the descriptor's, or LLVM's]
    #[arg(long, value_parser = parse_mode)]
    mode: Option<ModeRule>,
    /// Compare a snippet's vector registers only in lanes that are active at its start or end
    #[arg(long)]
    active_lanes: bool,
    /// Treat any NaN as equal to any other
    #[arg(long)]
    nan_equal: bool,
}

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

#[derive(Clone, Copy, Debug, ValueEnum)]
enum KindFlag {
    Snippet,
    Function,
    Kernel,
    Shader,
}

/// What a `waveproof:` comment may hold. The parser has already taken the target from it.
#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct Comment {
    #[command(flatten)]
    contract: ContractFlags,
    #[command(flatten)]
    _target: TargetFlags,
}

fn parse_mode(text: &str) -> Result<ModeRule, String> {
    if text == "any" { Ok(ModeRule::Any) } else { Ok(ModeRule::Given(parse_number(text, 32)? as u32)) }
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

/// One script for each function that has one.
fn smt_lib(reports: &[Report]) -> String {
    let script = |report: &Report| Some(format!("; {}\n{}", report.name.escape_debug(), report.smt_lib.as_ref()?));
    reports.iter().filter_map(script).collect::<Vec<_>>().join("(reset)\n")
}

/// Draws an enumeration's progress on standard error, if that is a terminal.
fn show_progress(done: u64, total: u64) {
    static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);
    let mut bar = BAR.lock().unwrap_or_else(PoisonError::into_inner);
    if done == total {
        bar.take().inspect(|bar| bar.finish_and_clear());
    } else {
        let bar = bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("trying every input {wide_bar} {percent}%, {eta} left");
            ProgressBar::new(total).with_style(style.expect("the template is valid"))
        });
        bar.set_length(total);
        bar.set_position(done);
    }
}

impl ContractFlags {
    /// Adds these flags to a request. Paths in them are relative to `folder`, and errors in them name `origin`.
    fn add_to(&self, request: &mut Request, origin: &str, folder: &Path) -> Result<(), Diagnostic> {
        let sources = |flag: &str, texts: &[String]| {
            texts.iter().map(|text| Source::new(&format!("{origin}--{flag}"), text)).collect::<Vec<_>>()
        };
        request.live_out.extend(sources("live-out", &self.live_out));
        request.dead.extend(sources("dead", &self.dead));
        request.assumptions.extend(sources("assume", &self.assume));
        if let Some(path) = &self.ir {
            request.ir = Some(waveproof_ir::parse(&Source::read(&folder.join(path))?)?);
        }
        request.kind = self
            .kind
            .map(|kind| [Kind::Snippet, Kind::Function, Kind::Kernel, Kind::Shader][kind as usize])
            .or(request.kind);
        request.mode = self.mode.unwrap_or(request.mode);
        request.active_lanes_only |= self.active_lanes;
        request.nans_equal |= self.nan_equal;
        Ok(())
    }

    /// The flags in the files' comments, and then these.
    pub fn request<'a>(&self, files: impl IntoIterator<Item = (&'a Path, &'a Module)>) -> Result<Request, Diagnostic> {
        let mut request = Request::default();
        for (path, module) in files {
            for span in &module.flag_comments {
                let invalid = |message: &str| module.source.error(span.clone(), message.trim_start_matches("error: "));
                let words = shlex::split(&module.source.text()[span.clone()])
                    .ok_or_else(|| invalid("a quote is not closed"))?;
                let comment = Comment::try_parse_from(words)
                    .map_err(|error| invalid(error.to_string().lines().next().unwrap_or("")))?;
                let origin = format!("{}: ", module.source.location(span.start));
                comment.contract.add_to(&mut request, &origin, path.parent().unwrap_or(Path::new("")))?;
            }
        }
        self.add_to(&mut request, "", Path::new(""))?;
        Ok(request)
    }
}

impl SearchFlags {
    pub fn options(&self, general: &GeneralFlags) -> Options {
        let default = Settings::default();
        let settings = Settings {
            limit: self.timeout.map_or(default.limit, Limit::Time),
            enumeration: if self.exhaustive { u64::MAX } else { default.enumeration },
            progress: Some(show_progress),
            solver: self.solver,
        };
        let proof = (!self.no_prove).then_some(settings);
        Options { seed: self.seed, trials: self.trials, folding: general.folding(), proof, ..Options::default() }
    }

    /// The exit status for the worst of the verdicts.
    pub fn exit(&self, worst: Verdict) -> Exit {
        if self.require_proof && worst == Verdict::Tested { Exit::Unknown } else { worst.into() }
    }

    /// The options for many small checks, each of which gets less work unless a flag says otherwise.
    pub fn brief_options(&self, general: &GeneralFlags) -> Options {
        let options = self.options(general);
        let is_default = self.timeout.is_none() && !self.exhaustive;
        let proof = options.proof.map(|full| if is_default { lit::PROOF } else { Settings { progress: None, ..full } });
        Options { work: Some(lit::WORK), proof, ..options }
    }
}

fn check_files(args: &Args) -> Result<Vec<Report>, Diagnostic> {
    let paths = [args.before.as_path(), args.after.as_path()];
    let read = |path| if is_ir(path) { Source::read(path) } else { read_program(path) };
    let sources = [read(paths[0])?, read(paths[1])?];
    let (only, mut target) = (args.general.function.as_deref(), args.target.request());
    let options = Options { smt_lib: args.emit_smt.is_some(), ..args.search.options(&args.general) };
    match paths.map(is_ir) {
        [false, false] => {
            let modules = asm::parse_pair(sources.each_ref(), &target)?;
            let reports =
                check_modules(&modules, only, &args.contract.request(paths.into_iter().zip(&modules))?, &options)?;
            args.html.iter().try_for_each(|path| crate::trace::write_page(path, &modules, &reports))?;
            Ok(reports)
        }
        [true, true] if args.html.is_some() => {
            Err(Diagnostic::new("--html steps through assembly, and both files are LLVM IR"))
        }
        [true, true] => {
            let modules = [waveproof_ir::parse(&sources[0])?, waveproof_ir::parse(&sources[1])?];
            refine::check_ir_pair(modules.each_ref(), &target, only, &args.contract.request([])?, &options)
        }
        // On whichever side it is, the IR is the specification.
        [first_is_ir, _] => {
            let (ir, code) = (waveproof_ir::parse(&sources[usize::from(!first_is_ir)])?, usize::from(first_is_ir));
            target.mcpu = target.mcpu.or_else(|| Some(ir.functions.first()?.attribute("target-cpu")?.to_owned()));
            let module = refine::parse_compiled(&sources[code], &target)?;
            let request = args.contract.request([(paths[code], &module)])?;
            let reports = refine::check_against_ir(&ir, &module, only, &request, &options)?;
            args.html.iter().try_for_each(|path| crate::trace::write_code_page(path, &module, &reports))?;
            Ok(reports)
        }
    }
}

pub fn main(args: Args) -> Result<Exit, Diagnostic> {
    args.general.start_threads()?;
    let reports = check_files(&args)?;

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
