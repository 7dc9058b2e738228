//! The optimizer, held to `check`.

mod flow;
mod hardware;
mod random;
mod seeds;
mod shipped;
mod shuffle;

use std::sync::{Arc, LazyLock, Mutex};

use waveproof_checker::contract::Request;
use waveproof_checker::{Options, Verdict, check_modules};
use waveproof_optimizer::rules::RuleSet;
use waveproof_optimizer::{Optimizer, Outcome};
use waveproof_rule_proofs::{RewriteChecker, optimize};
use waveproof_sim::asm::{self, Module, TargetRequest};
use waveproof_sim::diagnostic::Source;
use waveproof_sim::target::{Target, Wave};

/// `gfx1030`, or `gfx1030/64`.
fn target(name: &str) -> Target {
    let (mcpu, wave) = name.strip_suffix("/64").map_or((name, None), |mcpu| (mcpu, Some(Wave::W64)));
    Target::new(mcpu, wave).unwrap()
}

fn parse(text: &str, target: Target) -> Module {
    let request = TargetRequest::from(target);
    asm::parse(&Source::new("test.s", text), &request).unwrap_or_else(|error| panic!("{error}"))
}

fn shipped(target: Target) -> Arc<Optimizer> {
    static BUILT: Mutex<Vec<(Target, Arc<Optimizer>)>> = Mutex::new(Vec::new());
    let mut built = BUILT.lock().unwrap();
    if built.iter().all(|(other, _)| *other != target) {
        built.push((target, Arc::new(Optimizer::new(&RuleSet::shipped(), target))));
    }
    built.iter().find(|(other, _)| *other == target).unwrap().1.clone()
}

/// `contract` is the live registers, and after each `;` an assumption.
fn request(contract: &str) -> Request {
    let mut parts = contract.split(';').map(|part| Source::new("contract", part));
    let live_out = parts.next().filter(|list| !list.text().is_empty()).into_iter().collect();
    Request { live_out, assumptions: parts.collect(), ..Request::default() }
}

#[track_caller]
fn assert_equal(before: Module, after: &str, request: &Request) {
    let after = parse(if after.trim().is_empty() { "s_nop 0" } else { after }, before.target);
    let texts = format!(
        "{}\n=>\n{}\n{:?}",
        before.source.text(),
        after.source.text(),
        request.live_out.first().map(Source::text)
    );
    let options = Options { trials: Some(256), proof: None, ..Options::default() };
    for report in check_modules(&[before, after], None, request, &options).unwrap() {
        assert_eq!(report.verdict, Verdict::Tested, "{}\n{texts}", report.reason);
    }
}

/// Optimizes with the shipped rules. No rewrite may be refused.
#[track_caller]
fn unjudged(mcpu: &str, contract: &str, text: &str) -> Outcome {
    static CHECKER: LazyLock<RewriteChecker> = LazyLock::new(|| RewriteChecker::new(Options::default(), true));
    let module = parse(text, target(mcpu));
    let options = waveproof_optimizer::Options { checker: Some(&*CHECKER), why: None };
    let outcome = optimize(&shipped(module.target), &module, None, &request(contract), &options).unwrap();
    assert!(outcome.steps().all(|step| step.check.objection().is_none()), "{:?}", outcome.functions);
    outcome
}

/// The same, and the whole must check equal.
#[track_caller]
fn optimized(mcpu: &str, contract: &str, text: &str) -> Outcome {
    let outcome = unjudged(mcpu, contract, text);
    assert_equal(parse(text, target(mcpu)), &outcome.text, &request(contract));
    outcome
}

/// The instructions that a program is optimized to, without their `_e32` and `_e64`.
#[track_caller]
fn result(mcpu: &str, contract: &str, text: &str) -> Vec<String> {
    let text = optimized(mcpu, contract, text).text.replace("_e32", "").replace("_e64", "");
    text.lines().map(str::trim).filter(|line| line.starts_with(['s', 'v', 'g'])).map(String::from).collect()
}

#[track_caller]
fn assert_unchanged(mcpu: &str, contract: &str, text: &str) {
    assert_eq!(optimized(mcpu, contract, text).text, text);
}
