//! Checking that one function of LLVM IR refines another.
//!
//! The main check has AFTER stand for all of its results at once, with poison among the inputs. Where that cannot be
//! done, or undef could matter, a second one follows a single behaviour of AFTER, and so can only find a difference.

use waveproof_ir::abi::Dialect;
use waveproof_ir::lift::{Choices, Pairing, Setting, SignallingNans};
use waveproof_ir::{self as ir, Body, Flags, Opcode, Parameter};
use waveproof_sim::diagnostic::Diagnostic;
use waveproof_sim::target::Target;

use super::specification::Specification;
use super::{Origin, Original};
use crate::contract::Request;
use crate::{Options, Report, Verdict};

/// Of a longer vector, only so many elements have their uses counted.
const MAX_COUNTED_ELEMENTS: u64 = 32;

pub fn check(
    modules: [&ir::Module; 2],
    functions: [&ir::Function; 2],
    target: Target,
    request: &Request,
    options: &Options,
) -> Result<Report, Diagnostic> {
    let origin = Origin::default();
    let originals = [0, 1].map(|side| Original::new(modules[side], functions[side], &origin));
    let dialect =
        Dialect { widens_halves: false, implicit_inputs: Some(0xfff0), is_abstract: true, ..Dialect::new(target) };
    let unknown = |reason| originals[0].named(Report::new(Verdict::Unknown, reason));
    let settings = match originals.each_ref().map(|it| it.setting(dialect, None)) {
        [Err(reason), _] | [_, Err(reason)] => return Ok(unknown(reason)),
        [Ok(before), Ok(after)] if !have_same_signature([&before, &after]) => {
            return Ok(unknown("the two functions do not take and return the same things".into()));
        }
        [Ok(before), Ok(after)] => [before, after],
    };
    let empty = Body::default();
    let bodies = originals.each_ref().map(|it| it.function.body.as_ref().unwrap_or(&empty));
    let pairing = pairing(functions[0], bodies);
    let compare = |only_refutes: bool| {
        let [before, after] = [0, 1].map(|side| {
            let is_after = side == 1;
            let choices = Choices {
                fuses: only_refutes,
                signalling_nans: if only_refutes && !is_after {
                    SignallingNans::Free
                } else {
                    SignallingNans::Propagated
                },
                pairing: Pairing { is_after, has_undef_arguments: only_refutes, ..pairing.clone() },
                ..Choices::default()
            };
            Specification::new(
                Setting { choices, is_exhaustive: is_after && !only_refutes, ..settings[side].clone() },
                options,
            )
        });
        match (before, after) {
            (Err(reason), _) | (_, Err(reason)) => Ok(Report::new(Verdict::Unknown, reason)),
            (Ok(before), Ok(after)) => before.decide(options, |it| originals[0].refine(it, &after, request, options)),
        }
    };

    let mut report = compare(false)?;
    if report.verdict == Verdict::Different {
        return Ok(originals[0].named(report));
    }
    let uses = repeated_uses(functions[0], bodies, &pairing);
    if report.verdict == Verdict::Unknown || !uses.is_empty() {
        report = Some(compare(true)?).filter(|it| it.verdict == Verdict::Different).unwrap_or(report);
    }
    if report.verdict < Verdict::Unknown {
        if let Some(promise) = ir::unchecked_promise(functions, bodies, report.verdict == Verdict::Proved) {
            return Ok(unknown(format!("the values agree, but AFTER {promise}, which cannot be checked")));
        }
        if let Some((name, ..)) = uses.iter().find(|(_, before, after)| after > before) {
            return Ok(unknown(format!(
                "the values agree, but AFTER uses `%{name}` more often, and each use of undef may differ; \
                 mark it `noundef` or freeze it"
            )));
        }
    }
    report.observed = vec!["the result and memory, with their poison".into()];
    Ok(originals[0].named(report))
}

fn have_same_signature(settings: [&Setting; 2]) -> bool {
    let shape = |it: &Parameter| {
        let flags = [Flags::INREG, Flags::ZEROEXT, Flags::SIGNEXT].map(|flag| it.facts.flags.has(flag));
        (it.ty.clone(), flags, it.facts.pointee.clone(), it.attributes.contains_key("sret"))
    };
    let [before, after] = settings.map(|Setting { function, interface, .. }| {
        let parameters: Vec<_> = function.parameters.iter().map(shape).collect();
        (function.convention, shape(&function.result), parameters, &interface.arguments, &interface.result)
    });
    before == after
}

fn pairing(before: &ir::Function, bodies: [&Body; 2]) -> Pairing {
    let is_open = |it: &Parameter| {
        let is_valid_pointer =
            it.facts.pointee.is_some() || it.attributes.keys().any(|it| it.starts_with("dereferenceable"));
        !it.facts.flags.has(Flags::NOUNDEF) && !is_valid_pointer
    };
    Pairing {
        open_arguments: before.parameters.iter().map(is_open).collect(),
        // Poison in memory is told by its bytes, which a store might happen to write.
        has_poison_memory: bodies.into_iter().all(Body::loads_only_first_contents),
        freezes: bodies[1].instructions.iter().filter(|it| it.opcode == Opcode::Freeze).count(),
        ..Pairing::default()
    }
}

/// The parameters that may be undef and that AFTER uses several times in one value, with each side's count.
fn repeated_uses<'f>(before: &'f ir::Function, bodies: [&Body; 2], pairing: &Pairing) -> Vec<(&'f str, u32, u32)> {
    let has_bodies = bodies.iter().all(|body| !body.blocks.is_empty());
    let open = before.parameters.iter().enumerate().filter(|&(index, _)| has_bodies && pairing.open_arguments[index]);
    let counts = open.flat_map(|(index, parameter)| {
        (0..parameter.ty.element_count().min(MAX_COUNTED_ELEMENTS)).map(move |element| {
            let [before, after] = bodies.map(|body| ir::most_uses(body, index, element.into()));
            (parameter.name.as_str(), before, after)
        })
    });
    counts.filter(|&(.., after)| after > 1).collect()
}
