//! Checking that one module of LLVM IR may replace another: its functions, and what the linker sees of it.

use waveproof_ir::{self as ir, Function, Opcode};
use waveproof_sim::asm::TargetRequest;
use waveproof_sim::diagnostic::Diagnostic;
use waveproof_sim::target::{Target, Wave};

use super::files::check_namesakes;
use super::ir_pair::{self, Terms};
use crate::contract::Request;
use crate::report::Cause;
use crate::{Options, Report, Verdict};

/// What a parameter's attributes may say of the body, and not of the argument.
const ABOUT_THE_BODY: [&str; 7] =
    ["readonly", "writeonly", "readnone", "captures", "nocapture", "initializes", "returned"];

/// Checks that each function of the second module refines its namesake in the first.
pub fn check_ir_pair(
    modules: [&ir::Module; 2],
    target: &TargetRequest,
    only: Option<&str>,
    request: &Request,
    options: &Options,
) -> Result<Vec<Report>, Diagnostic> {
    let check = |before: &Function, after: &Function| {
        let terms = Terms { modules, target: target_of(modules[0], before, target)?, request };
        let report = ir_pair::check(terms, [before, after], options)?;
        if report.passes() && !before.linkage().may_become(&after.linkage()) {
            return Ok(unknown(&before.name, Cause::ChangesLinkage));
        }
        let is_private = is_only_called(modules[0], before) && is_only_called(modules[1], after);
        if report.passes() || only.is_some() || !is_private {
            return Ok(report);
        }
        // Its callers are checked with it inlined, which leaves what it promises them.
        let promises = ir_pair::check(
            Terms { modules: [modules[1]; 2], ..terms },
            [&promising_less(after, before), after],
            options,
        )?;
        Ok(match promises.passes() {
            true => Report { reason: Cause::CheckedInCallers.into(), ..promises },
            false => report,
        })
    };
    let by_name = modules[1].functions.iter().map(|function| (&*function.name, function)).collect();
    let mut reports = check_namesakes(modules[0], (modules[1].source.name(), by_name), only, options, check)?;
    if only.is_none() {
        let is_discarded = |name: &str| {
            modules[1].function(name).is_none()
                && modules[0].function(name).is_some_and(|it| it.linkage().is_discardable())
        };
        for report in reports.iter_mut().filter(|it| is_discarded(&it.name)) {
            (report.verdict, report.reason) = (Verdict::Proved, Cause::Discarded.into());
        }
        let added = modules[1].functions.iter().filter(|it| modules[0].function(&it.name).is_none());
        reports.extend(added.map(|it| unknown(&it.name, Cause::OnlyIn(modules[1].source.name().to_owned()))));
    }
    let chosen = only.and_then(|name| modules[0].function(name));
    let named = chosen.map(|it| Function { body: modules[0].inlined(it).map_or(it.body.clone(), Ok), ..it.clone() });
    let matters = |name: &str| {
        named.as_ref().zip(name.strip_prefix('@')).is_none_or(|(it, name)| it.named_globals().contains(&name))
    };
    let changes = ir::symbol_changes(modules).into_iter().filter(|(name, _)| matters(name));
    reports.extend(changes.map(|(name, change)| unknown(&name, Cause::ChangesSymbol(change.to_string()))));
    Ok(reports)
}

fn unknown(name: &str, cause: Cause) -> Report {
    Report::unknown(cause).named(name)
}

/// Whether it is local, and other functions call it, and nothing takes its address.
fn is_only_called(module: &ir::Module, function: &Function) -> bool {
    let calls = |caller: &Function| {
        let mut instructions = caller.body.iter().flat_map(|body| &body.instructions);
        instructions.any(|it| matches!(&it.opcode, Opcode::Call(name) if *name == function.name))
    };
    function.linkage().is_local()
        && !calls(function)
        && module.functions.iter().any(calls)
        && !module.has_in_data(&function.name)
        && module.functions.iter().all(|it| it.body.is_ok() && !it.named_globals().contains(&&*function.name))
}

/// The function with the attributes of its `original`, and with none that say what it does with its parameters.
fn promising_less(function: &Function, original: &Function) -> Function {
    let mut less = Function { attributes: original.attributes.clone(), ..function.clone() };
    less.result.attributes.remove("noalias");
    less.parameters.iter_mut().for_each(|it| it.attributes.retain(|name, _| !ABOUT_THE_BODY.contains(&name.as_str())));
    less
}

fn target_of(ir: &ir::Module, function: &Function, request: &TargetRequest) -> Result<Target, Diagnostic> {
    let unnamed = || {
        Diagnostic::new(format!("{} does not say which processor it is for", ir.source.name()))
            .help("pass --mcpu, as in `--mcpu gfx1100`")
    };
    let mcpu = request.mcpu.as_deref().or(function.attribute("target-cpu")).ok_or_else(unnamed)?;
    Target::new(mcpu, request.wave.or(function.has_feature("+wavefrontsize64").then_some(Wave::W64)))
        .map_err(Diagnostic::new)
}
