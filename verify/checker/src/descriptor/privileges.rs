//! What AFTER takes up that works in the simulator, and not on hardware, or only in some other setting.

use waveproof_sim::asm::{Encoding, Instruction};
use waveproof_sim::lift::{self, Control, preloaded_entry, preloads_arguments};
use waveproof_sim::reg::Reg;
use waveproof_sim::uop::Op;

use super::Obligation;
use crate::contract::Kind;
use crate::{Assembly, Pair};

pub fn findings(pair: &Pair, after: Assembly) -> impl Iterator<Item = Obligation> {
    let before = pair.subjects[0].as_assembly();
    let is_new = |has: fn(Assembly) -> bool| has(after) && !before.is_some_and(has);
    [
        (is_new(writes_trap_register), Obligation::WritesTrapRegister),
        (is_new(branches_too_far), Obligation::BranchTooFar),
        (is_new(lacks_prologue), Obligation::NoPreloadPrologue),
        (pair.contract.kind == Kind::Function && is_new(has_scalar_store), Obligation::ScalarStore),
    ]
    .into_iter()
    .filter_map(|(applies, finding)| applies.then_some(finding))
}

fn having(code: Assembly<'_>, is_wanted: fn(&Instruction) -> bool) -> impl Iterator<Item = lift::Single> {
    let wanted = code.function.range.clone().filter(move |&at| is_wanted(&code.module.instructions[at]));
    wanted.filter_map(move |at| lift::single(code.module, at).ok())
}

fn writes_trap_register(code: Assembly) -> bool {
    having(code, |it| it.named_ranges().any(|range| matches!(range.first, Reg::Ttmp(_))))
        .any(|it| it.usage.writes.iter().any(|reg| matches!(reg, Reg::Ttmp(_))))
}

fn has_scalar_store(code: Assembly) -> bool {
    having(code, |it| it.encoding == Encoding::Smem)
        .any(|it| it.graph.nodes().any(|(_, node)| matches!(node.op, Op::Store { .. })))
}

fn branches_too_far(code: Assembly) -> bool {
    const REACH: i64 = 1 << 17;
    let address = |at: usize| code.module.addresses.get(at.min(code.function.range.end - 1)).map_or(0, |&it| it as i64);
    let is_too_far = |at: usize| match lift::single(code.module, at).map(|it| it.control) {
        Ok(Control::Branch { target, .. }) => !(-REACH..REACH).contains(&(address(target) - address(at) - 4)),
        _ => false,
    };
    let mut all = code.function.range.clone();
    !all.is_empty()
        && address(all.end) - address(all.start) >= REACH - 4
        && all.any(|at| code.module.instructions[at].encoding == Encoding::Sopp && is_too_far(at))
}

fn lacks_prologue(code: Assembly) -> bool {
    code.function.descriptor.as_ref().is_some_and(preloads_arguments)
        && preloaded_entry(code.module, code.function).is_none()
}
