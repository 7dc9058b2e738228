//! Checking that one function of LLVM IR refines another.
//!
//! The main check has AFTER stand for all of its results at once, with poison among the inputs. Where that cannot be
//! done, or undef could matter, a second one follows a single behaviour of AFTER, and so can only find a difference.

use waveproof_ir::abi::Abi;
use waveproof_ir::lift::{Choices, LiftConfig, Pairing, SignallingNans};
use waveproof_ir::{self as ir, Body, Flags, Instruction, Opcode, Parameter};
use waveproof_sim::asm::Placement;
use waveproof_sim::diagnostic::Diagnostic;
use waveproof_sim::target::Target;

use super::specification::Specification;
use super::{IrFunction, Origin};
use crate::contract::Request;
use crate::placements::{self, Side};
use crate::report::{Cause, Reason};
use crate::{Options, Report, Verdict};

/// Of a longer vector, only so many elements have their uses counted.
const MAX_COUNTED_ELEMENTS: u64 = 32;

/// What stays the same through all the checks of one pair of functions.
#[derive(Clone, Copy)]
pub struct Terms<'a> {
    pub modules: [&'a ir::Module; 2],
    pub target: Target,
    pub request: &'a Request,
}

pub fn check(terms: Terms, functions: [&ir::Function; 2], options: &Options) -> Result<Report, Diagnostic> {
    let in_each_mode = |placement: &Placement, options: &Options| {
        let report = check_in_one_mode(terms, functions, placement, options)?;
        let ([Some(before), Some(after)], true) =
            (functions.map(ir::Function::flushing_where_dynamic), report.passes())
        else {
            return Ok(report);
        };
        let flushed = check_in_one_mode(terms, [&before, &after], placement, options)?;
        Ok(if flushed.verdict > report.verdict { flushed } else { report })
    };
    let report = in_each_mode(&Placement::default(), options)?;
    let inlined = [0, 1].map(|side| {
        terms.modules[side]
            .inlined(functions[side])
            .map(|body| ir::Function { body: Ok(body), ..functions[side].clone() })
    });
    let sides = [0, 1].map(|side| Side::Ir(terms.modules[side], inlined[side].as_ref().unwrap_or(functions[side])));
    placements::sweep(sides, None, options, report, in_each_mode)
}

fn check_in_one_mode(
    Terms { modules, target, request }: Terms,
    functions: [&ir::Function; 2],
    placement: &Placement,
    options: &Options,
) -> Result<Report, Diagnostic> {
    let origin = Origin::default();
    let mut originals = [0, 1].map(|side| IrFunction {
        placement: placement.clone(),
        ..IrFunction::new(modules[side], functions[side], &origin)
    });
    // No run reads the types of a copy's fields, and so nor those that the accesses which it becomes take from them.
    let instructions = originals[0].function.body.iter().flat_map(|body| &body.instructions);
    let copies = instructions.filter(|it| it.attributes.contains_key("!tbaa.struct"));
    for copy in copies.map(|it| it.facts.alias_tags.clone()).collect::<Vec<_>>() {
        let instructions = originals[1].function.to_mut().body.iter_mut().flat_map(|body| &mut body.instructions);
        instructions
            .map(|it| &mut it.facts.alias_tags)
            .filter(|it| copy.has_field_like(it))
            .for_each(ir::AliasTags::forget_type);
    }
    let inlined = originals.each_ref().map(|it| &*it.function);
    let abi = Abi { widens_halves: false, implicit_inputs: Some(0xfff0), is_abstract: true, ..Abi::new(target) };
    let unknown = |reason: Reason| originals[0].named(Report::unknown(reason));
    let mut settings = match originals.each_ref().map(|it| it.config(abi, None)) {
        [Err(reason), _] | [_, Err(reason)] => return Ok(unknown(reason)),
        [Ok(before), Ok(after)] if !have_same_signature([&before, &after]) => {
            return Ok(unknown(Cause::OtherSignature.into()));
        }
        [Ok(before), Ok(after)] => [before, after],
    };
    settings.iter_mut().for_each(|it| it.objects.share_variables(modules, inlined, placement));
    let empty = Body::default();
    let bodies = inlined.map(|it| it.body.as_ref().unwrap_or(&empty));
    let pairing = pairing(functions[0], bodies);
    let compare = |pairing: &Pairing| compare(&originals[0], &settings, pairing, request, options);
    let unordered = Pairing { compares_order: false, copies_poison: false, ..pairing.clone() };
    let refuting = Pairing { has_undef_arguments: true, shares_choices: false, ..unordered.clone() };

    let is_same = ir::are_identical(modules, inlined) && request.assumptions.is_empty();
    let mut report = if is_same { Report::new(Verdict::Proved, Cause::Identical) } else { compare(&pairing)? };
    if report.verdict == Verdict::Different && pairing.copies_poison {
        let plain = compare(&Pairing { copies_poison: false, ..pairing.clone() })?;
        let reason = Cause::CopiesPoison;
        report = if plain.verdict == Verdict::Different { plain } else { Report::unknown(reason) };
    }
    if report.verdict == Verdict::Different && pairing.compares_order {
        report = Some(compare(&unordered)?)
            .filter(|it| it.verdict == Verdict::Different)
            .unwrap_or_else(|| Report::unknown(Cause::ChangesOrder));
    }
    let uses = repeated_uses(functions[0], bodies, &pairing);
    let [old_uses, new_uses] = bodies.map(ir::most_uses_of_a_load);
    let is_refutable = report.verdict == Verdict::Unknown || !uses.is_empty() || new_uses > old_uses.max(1);
    if report.verdict != Verdict::Different && !is_same && is_refutable {
        report = Some(compare(&refuting)?).filter(|it| it.verdict == Verdict::Different).unwrap_or(report);
    }
    if report.verdict == Verdict::Different {
        return Ok(match local_variable(modules[0], inlined[0]) {
            Some(name) => Report { trials: report.trials, ..unknown(Cause::LocalVariable(name.to_owned()).into()) },
            None => originals[0].named(report),
        });
    }
    if report.passes() {
        if let Some(promise) =
            ir::unchecked_promise(modules, functions, bodies, report.verdict == Verdict::Proved && !is_same)
        {
            return Ok(unknown(Cause::UncheckedPromise(promise.to_string()).into()));
        }
        if let Some((name, ..)) = uses.iter().find(|(_, before, after)| after > before) {
            return Ok(unknown(Cause::RepeatsUndef(name.to_string()).into()));
        }
        if report.only_after_ends && inlined[0].may_spin() {
            return Ok(unknown(Cause::OnlyAfterEnds.into()));
        }
    }
    report.observed = vec!["the result and memory, with their poison".into()];
    Ok(originals[0].named(report))
}

fn compare(
    original: &IrFunction,
    settings: &[LiftConfig; 2],
    pairing: &Pairing,
    request: &Request,
    options: &Options,
) -> Result<Report, Diagnostic> {
    let only_refutes = pairing.has_undef_arguments;
    let [before, after] = [0, 1].map(|side| {
        let is_after = side == 1;
        let choices = Choices {
            fuses: only_refutes,
            signalling_nans: if only_refutes && !is_after { SignallingNans::Free } else { SignallingNans::Propagated },
            pairing: Pairing { is_after, ..pairing.clone() },
            ..Choices::default()
        };
        Specification::new(
            LiftConfig { choices, is_exhaustive: is_after && !only_refutes, ..settings[side].clone() },
            options,
        )
    });
    match (before, after) {
        (Err(reason), _) | (_, Err(reason)) => Ok(Report::unknown(reason)),
        (Ok(before), Ok(after)) => before.decide(options, |it| original.refine(it, &after, request, options)),
    }
}

/// One in global memory that it names. The rest of the module decides what that may hold.
fn local_variable<'f>(module: &ir::Module, function: &'f ir::Function) -> Option<&'f str> {
    function.named_globals().into_iter().find(|&name| {
        module.globals.get(name).is_some_and(|it| it.bytes.is_none() && it.space != ir::address_space::LOCAL)
            && module.symbols.get(name).is_some_and(|it| it.linkage.is_local())
    })
}

fn have_same_signature(settings: [&LiftConfig; 2]) -> bool {
    let shape = |it: &Parameter| {
        let flags = [Flags::INREG, Flags::ZEROEXT, Flags::SIGNEXT].map(|flag| it.facts.flags.has(flag));
        (
            it.ty.clone(),
            flags,
            it.facts.pointee.clone().map(|ty| (it.facts.align.unwrap_or(ty.align()), ty)),
            it.attributes.contains_key("sret"),
        )
    };
    let [before, after] = settings.map(|LiftConfig { function, interface, .. }| {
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
    let has_two_results = |it: &Instruction| {
        it.has(Flags::CONTRACT) || ["fmuladd", "minnum", "maxnum"].into_iter().any(|name| it.calls(name))
    };
    Pairing {
        open_arguments: before.parameters.iter().map(is_open).collect(),
        reloads: !bodies.into_iter().all(Body::loads_only_first_contents),
        copies_poison: bodies.iter().flat_map(|body| &body.instructions).any(|it| it.addresses().len() == 2),
        shares_choices: bodies[1].instructions.iter().any(has_two_results),
        compares_order: bodies.iter().flat_map(|body| &body.instructions).any(Instruction::orders),
        freezes: bodies[1].instructions.iter().filter(|it| it.opcode == Opcode::Freeze).count(),
        ..Pairing::default()
    }
}

/// The parameters that may be undef and that AFTER uses several times in one value, with each side's count.
fn repeated_uses<'f>(before: &'f ir::Function, bodies: [&Body; 2], pairing: &Pairing) -> Vec<(&'f str, u32, u32)> {
    let has_bodies = bodies.iter().all(|body| !body.blocks.is_empty());
    let open = before.parameters.iter().enumerate().filter(|&(index, _)| has_bodies && pairing.open_arguments[index]);
    let open = open.filter(|&(index, _)| !ir::always_branches_on(bodies[0], index));
    let counts = open.flat_map(|(index, parameter)| {
        (0..parameter.ty.element_count().min(MAX_COUNTED_ELEMENTS)).map(move |element| {
            let [before, after] = bodies.map(|body| ir::most_uses(body, index, element.into()));
            (parameter.name.as_str(), before, after)
        })
    });
    counts.filter(|&(.., after)| after > 1).collect()
}
