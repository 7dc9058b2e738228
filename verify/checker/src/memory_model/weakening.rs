//! What a change may break of the order of memory, where the check against IR does not look.
//!
//! That is all of it where the IR is beyond us, and otherwise the intrinsics, and volatile accesses that have no
//! address on both sides. Nothing here knows what they ask for. It only notices that the new body has less than the old.

use std::collections::BTreeMap;

use waveproof_ir::address_space::PRIVATE;
use waveproof_ir::{Body, Flags, Instruction, Opcode, Prim, Root};
use waveproof_sim::hazard::{self, Cause, Use};
use waveproof_sim::memory::Action;

use crate::Assembly;
use crate::memory_model::Rules;
use crate::report::{self, Reason};

/// Something that orders memory in the old body, and that the new one lacks. `is_judged` if the new one has passed
/// against its IR.
pub fn lost(ir: &Body, [old, new]: [Assembly; 2], is_judged: bool) -> Option<Reason> {
    let is_left = if is_judged { has_unjudged_access(ir) } else { ir.has_atomics() || ir.has_volatile_accesses() };
    let is_open = is_left || calls_for_memory(ir);
    let comparison = hazard::compare((old.module, old.function), (new.module, new.function), &|_| false);
    let counts =
        |fault: &&hazard::Hazard| is_open || !is_judged || !matches!(fault.cause, Cause::InFlight(_, Use::Overtake));
    if let Some(fault) = comparison.added.iter().find(counts) {
        return Some(Reason::of_hazard(new, fault));
    }
    if let Some(text) = lost_instruction(ir, [old, new]) {
        return Some(report::Cause::LostInstruction(text).into());
    }
    is_open.then(|| lost_control([old, new]).or_else(|| lost_wait([old, new]))).flatten().map(Reason::from)
}

fn calls_for_memory(ir: &Body) -> bool {
    let is_for_memory = |name: &str| {
        name.starts_with("amdgcn.")
            && ["buffer", "cache", "image", "global", "load", "store"].iter().any(|it| name.contains(it))
    };
    ir.instructions.iter().filter_map(Instruction::intrinsic).any(is_for_memory)
}

fn has_unjudged_access(ir: &Body) -> bool {
    ir.instructions.iter().filter(|it| it.has(Flags::VOLATILE)).flat_map(Instruction::addresses).any(|address| {
        address.ty.prim() == Some(Prim::Pointer(PRIVATE))
            || ir.roots(address).iter().any(|root| matches!(root, Root::Alloca(_) | Root::Nowhere))
    })
}

/// One that the IR spells out, as inline assembly or as an intrinsic with its name and a constant.
fn lost_instruction(ir: &Body, codes: [Assembly; 2]) -> Option<String> {
    let plain = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let spelled = |it: &Instruction| match (&it.opcode, it.intrinsic(), &it.operands[..]) {
        (Opcode::Assembly { text, .. }, ..) => text.lines().map(plain).collect(),
        (_, Some(name), [operand])
            if let (Some(stem), Some(value)) = (name.strip_prefix("amdgcn."), operand.constant()) =>
        {
            let mnemonic = stem.replace('.', "_");
            vec![format!("{mnemonic} {value}"), format!("{mnemonic} {value:#x}")]
        }
        _ => Vec::new(),
    };
    let mut asked: BTreeMap<String, usize> = BTreeMap::new();
    ir.instructions.iter().flat_map(spelled).for_each(|text| *asked.entry(text).or_default() += 1);
    let count = |code: Assembly, text: &str| {
        code.instructions().iter().filter(|it| plain(&code.module.source.text()[it.span.clone()]) == text).count()
    };
    let is_lost = |(text, times): &(String, usize)| count(codes[1], text) < count(codes[0], text).min(*times);
    asked.into_iter().find(is_lost).map(|(text, _)| text)
}

/// The first of the old body's cache instructions, or accesses with cache bits, that the new one lacks in its turn.
fn lost_control([old, new]: [Assembly; 2]) -> Option<report::Cause> {
    let mut kept = controls(new);
    let (lost, ..) =
        controls(old).find(|&(_, action, wanted)| !kept.any(|(_, own, has)| own == action && wanted & !has == 0))?;
    let text = old.module.instructions[lost].display(old.module.target);
    Some(report::Cause::LostCacheControl(text.to_string()))
}

/// Each with its instruction, what it does if it is an access, and its effects or bits.
fn controls(code: Assembly<'_>) -> impl Iterator<Item = (usize, Option<Action>, u32)> {
    let rules = Rules::of(code, None);
    code.function.range.clone().filter_map(move |at| {
        let instruction = &code.module.instructions[at];
        if let effects @ 1.. = instruction.cache_effects() {
            return Some((at, None, effects));
        }
        let action = hazard::action(code.module, at)?;
        let bits = instruction.coherence(matches!(action, Action::Atomic(_))) & rules.bits(action);
        (bits != 0).then_some((at, Some(action), bits))
    })
}

fn lost_wait(codes: [Assembly; 2]) -> Option<report::Cause> {
    let [old, new] = codes.map(|code| hazard::ordering_waits(code.module, code.function));
    (new < old).then_some(report::Cause::LostWaits { old, new })
}
