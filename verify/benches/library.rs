//! `library CALL BEFORE.s AFTER.s` makes one kind of library call on a whole file, for `scripts/bench` to time.

use std::hint::black_box;
use std::path::Path;

use waveproof_optimizer::Optimizer;
use waveproof_optimizer::rules::RuleSet;
use waveproof_sim::asm::{self, TargetRequest};
use waveproof_sim::diagnostic::{Diagnostic, Source};
use waveproof_sim::run;
use waveproof_sim::state::State;
use waveproof_verify::contract::Request;
use waveproof_verify::rules::{RewriteChecker, optimize};
use waveproof_verify::{Options, check_modules};

fn main() -> Result<(), Diagnostic> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [call, before, after] = &arguments[..] else { return Ok(()) };
    let [before, after] = [Source::read(Path::new(before))?, Source::read(Path::new(after))?];
    let modules = asm::parse_pair([&before, &after], &TargetRequest::default())?;
    let request = Request { live_out: vec![Source::new("live", "v0")], ..Request::default() };
    match call.as_str() {
        "parse" => _ = black_box(modules),
        "run" => {
            let (module, state) = (&modules[0], State::new(modules[0].target.wave()));
            for function in &module.functions {
                black_box(run::run(module, function, &state, run::Options::default()).expect("it runs to its end"));
            }
        }
        "check" => _ = black_box(check_modules(&modules, None, &request, &Options::default())?),
        "optimize" => {
            let optimizer = Optimizer::new(&RuleSet::shipped(), modules[1].target);
            let checker = RewriteChecker::new(Options::default(), false);
            let options = waveproof_optimizer::Options { checker: Some(&checker), why: None };
            black_box(optimize(&optimizer, &modules[1], None, &request, &options)?);
        }
        _ => return Err(Diagnostic::new(format!("there is no call `{call}`"))),
    }
    Ok(())
}
