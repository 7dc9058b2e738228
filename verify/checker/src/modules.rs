//! Checking two files: pairing their functions by name.

use std::collections::BTreeMap;

use waveproof_sim::asm::{Function, Module};
use waveproof_sim::diagnostic::Diagnostic;
use waveproof_sim::uop::Folding;

use crate::check::{check_code, check_runs};
use crate::contract::{Contract, Request, Results};
use crate::functions::check_each;
use crate::inference::signature;
use crate::memory_model::weakening;
use crate::placements::{self, Side};
use crate::refine::{IrFunction, Origin};
use crate::report::{Assumed, Cause, Note};
use crate::testing::Replay;
use crate::{Assembly, Options, Pair, Report, Verdict, linkage, order, tables};

/// Checks each function of the first module against its namesake in the second, or only the one named.
pub fn check_modules(
    modules: &[Module; 2],
    only: Option<&str>,
    request: &Request,
    options: &Options,
) -> Result<Vec<Report>, Diagnostic> {
    let check_one = |functions: &[Option<&Function>; 2]| {
        let name = functions.iter().flatten().find_map(|function| function.name.as_deref()).unwrap_or("snippet");
        let report = match *functions {
            [Some(before), Some(after)] => {
                let sides = [
                    Assembly { module: &modules[0], function: before },
                    Assembly { module: &modules[1], function: after },
                ];
                let contract = Contract::infer(sides, request)?;
                let check = |sides: [Assembly; 2], options: &Options| check_values(sides, &contract, request, options);
                let report = placements::sweep(
                    sides.map(Side::Code),
                    request.ir.as_ref(),
                    options,
                    check(sides, options)?,
                    |placement, options| placements::with_placed(sides, placement, |sides| check(sides, options)),
                )?;
                let mut report = check_code([&sides[0], &sides[1]], &contract, options, report);
                if let Some(ir) = &request.ir {
                    report = consult_ir_on_order(ir, sides, &contract, request, options, report)?;
                }
                if report.passes()
                    && let Some(obligation) = tables::obstacle(sides, request.ir.as_ref(), &contract, options)?
                {
                    report = report.failing(obligation);
                }
                note_borrowed_descriptor(sides, report)
            }
            [before, _] => {
                Report::unknown(Cause::OnlyIn(modules[usize::from(before.is_none())].source.name().to_owned()))
            }
        };
        Ok(Report { name: name.to_owned(), ..report })
    };
    let pairs = pair_functions(modules, only)?;
    let mut reports = check_each(&pairs, options, check_one)?;
    // A snippet is no file.
    if pairs.iter().flatten().flatten().all(|function| function.name.is_some())
        || modules.iter().all(|it| !it.data.is_empty())
    {
        let chosen = modules
            .iter()
            .zip(pairs[0])
            .filter_map(|(module, function)| Some(Assembly { module, function: function? }));
        let names = only.map(|_| chosen.flat_map(linkage::needed_by).collect());
        linkage::account_for(linkage::of_modules(modules, names.as_ref()), &modules[1], options, &mut reports);
    }
    Ok(reports)
}

/// What runs show, with the IR's word on any difference.
fn check_values(
    sides: [Assembly; 2],
    contract: &Contract,
    request: &Request,
    options: &Options,
) -> Result<Report, Diagnostic> {
    let report = check_runs([&sides[0], &sides[1]], contract, options, None)?;
    match &request.ir {
        Some(ir) if report.verdict == Verdict::Different => consult_ir(ir, sides, contract, request, options, report),
        Some(ir) if report.passes() => Ok(check_nans(ir, sides, contract, request, options)?.unwrap_or(report)),
        _ => Ok(report),
    }
}

/// A kernel that was launched by the other side's descriptor may differ only because its own is not the same.
fn note_borrowed_descriptor(sides: [Assembly; 2], mut report: Report) -> Report {
    let has_borrowed = |side: &Assembly| side.function.descriptor.as_ref().is_some_and(|it| it.is_borrowed);
    let Some(side) = sides.iter().position(has_borrowed) else { return report };
    // Code that was cut out of a file is meant for that file's descriptor, but a listing may be of another build.
    if report.verdict == Verdict::Different && sides[side].module.lacks_data {
        return Report::unknown(Cause::MissingDescriptor(report.reason, sides[side].module.source.name().to_owned()));
    }
    report.assumed.push(Assumed::BorrowedDescriptor(side));
    report
}

/// Two compilations may differ wherever their IR leaves something undefined. So each is checked against that, first
/// on the input that tells them apart.
fn consult_ir(
    ir: &waveproof_ir::Module,
    sides: [Assembly; 2],
    contract: &Contract,
    request: &Request,
    options: &Options,
    mut report: Report,
) -> Result<Report, Diagnostic> {
    let (function, origin) =
        (signature::find(ir, sides.iter().find_map(|side| side.function.name.as_deref()))?, Origin::default());
    let mut original =
        IrFunction::new(ir, function, &origin).suspecting(report.counterexample.as_ref().map(|found| &found.state));
    original.keeps_scratch_descriptor = Some(contract.keeps_scratch_descriptor);
    let results = original.check_both(sides, request, options)?;
    if let Some(beyond) = results.iter().find(|it| it.is_unsupported) {
        report.notes.push(Note::IrUnsupported(beyond.report.reason.clone()));
        return Ok(report);
    }
    let side = usize::from(results[1].report.verdict >= results[0].report.verdict);
    let worse = results[side].report.clone();
    Ok(match (worse.verdict, &worse.counterexample) {
        (Verdict::Different, Some(found)) => {
            // The IR is defined on this input, which the first one need not be.
            let pair = Pair::new([&sides[0], &sides[1]], contract, Folding::Off);
            if let Some(found) =
                Replay::new(&pair).counterexample(&found.state).filter(|_| found.state.symbols.0.is_empty())
            {
                report = Report {
                    reason: found.summary(),
                    counterexample: Some(found),
                    arguments: worse.arguments,
                    ..report
                };
            }
            report.notes.push(Note::BreaksIr(side));
            report
        }
        (Verdict::Unknown, _) => Report::unknown(Cause::DoubtfulDifference(worse.reason)),
        _ if let Some(loss) = function.body.as_ref().ok().and_then(|body| weakening::lost(body, sides, true)) => {
            Report { notes: vec![Note::Also(loss)], ..Report::unknown(Cause::OrdersLess) }
        }
        _ => Report { reason: Cause::AllowedByIr(worse.reason).into(), ..worse },
    })
}

/// The IR says which accesses are ordered, where assembly only hints at that or does not show it at all.
fn consult_ir_on_order(
    ir: &waveproof_ir::Module,
    sides: [Assembly; 2],
    contract: &Contract,
    request: &Request,
    options: &Options,
    mut report: Report,
) -> Result<Report, Diagnostic> {
    let (function, origin) =
        (signature::find(ir, sides.iter().find_map(|side| side.function.name.as_deref()))?, Origin::default());
    let Ok(body) = &function.body else { return Ok(report) };
    let orders = body.has_atomics() || body.has_volatile_accesses();
    if !report.lacks_order && (!orders || report.verdict == Verdict::Different) {
        return Ok(report);
    }
    let mut original = IrFunction::new(ir, function, &origin);
    original.keeps_scratch_descriptor = Some(contract.keeps_scratch_descriptor);
    let options = if report.lacks_order {
        options.clone()
    } else {
        Options { proof: None, trials: Some(order::TRIALS), ..options.clone() }
    };
    let after = original.check(sides[1], request, &options)?.report;
    if after.lacks_order && after.verdict > report.verdict {
        if !original.check(sides[0], request, &options)?.report.lacks_order {
            return Ok(after);
        }
        report.notes.push(Note::BothUnordered(after.reason));
    } else if report.lacks_order && after.passes() && weakening::lost(body, sides, true).is_none() {
        let reason = Cause::OrderedAsIrAsks(after.reason).into();
        return Ok(Report { reason, ..after });
    }
    Ok(report)
}

/// One NaN is as good as another only where arithmetic made it. `None` unless a result that was only moved differs.
fn check_nans(
    ir: &waveproof_ir::Module,
    sides: [Assembly; 2],
    contract: &Contract,
    request: &Request,
    options: &Options,
) -> Result<Option<Report>, Diagnostic> {
    let function = signature::find(ir, sides.iter().find_map(|side| side.function.name.as_deref()))?;
    if request.nans_equal || !function.body.as_ref().is_ok_and(waveproof_ir::Body::may_return_exact_nan) {
        return Ok(None);
    }
    let mut strict = contract.clone();
    if let Results::Listed(results) = &mut strict.results {
        results.iter_mut().for_each(|result| result.format = None);
    }
    let exact = check_runs([&sides[0], &sides[1]], &strict, options, None)?;
    if exact.verdict != Verdict::Different {
        return Ok(None);
    }
    let report = consult_ir(ir, sides, &strict, request, options, exact)?;
    let is_judged = |_: &Report| IrFunction::new(ir, function, &Origin::default()).is_modelled(sides[0], options);
    Ok(Some(report).filter(|it| it.verdict == Verdict::Different).filter(is_judged))
}

fn pair_functions<'m>(
    modules: &'m [Module; 2],
    only: Option<&str>,
) -> Result<Vec<[Option<&'m Function>; 2]>, Diagnostic> {
    modules.iter().try_for_each(Module::require_instructions)?;
    let [before, after] = modules.each_ref().map(|module| &module.functions[..]);
    if let ([before], [after], None) = (before, after, only)
        && (before.name.is_none() || after.name.is_none())
    {
        return Ok(vec![[Some(before), Some(after)]]);
    }
    let mut unpaired: BTreeMap<_, _> = after.iter().map(|function| (&function.name, function)).collect();
    let mut pairs: Vec<_> = before.iter().map(|function| [Some(function), unpaired.remove(&function.name)]).collect();
    pairs.extend(unpaired.into_values().map(|function| [None, Some(function)]));
    pairs.retain(|pair| only.is_none() || pair.iter().flatten().any(|function| function.name.as_deref() == only));
    if pairs.iter().any(|pair| pair.iter().all(Option::is_some)) {
        return Ok(pairs);
    }
    let [before, after] =
        modules.each_ref().map(|module| format!("{} has {}", module.source.name(), module.function_names()));
    let problem =
        only.map_or("the files have no function in common".to_owned(), |name| format!("`{name}` is not in both files"));
    Err(Diagnostic::new(problem).help(format!("{before}; {after}")))
}
