//! What a target cannot be trusted to run at all, however long it waits.

use waveproof_asm::target::Feature;
use waveproof_asm::{Encoding, Modifier};
use waveproof_reg::Reg;

use super::graph::{Flow, Graph};
use super::places::{Place, Places};
use super::roles::{RELEASE_VGPRS, SET_PRIORITY, is_raised_priority};
use super::rules::{EXPORT_PRIORITY, GFX10, GFX11_0, RDNA1, SINCE_GFX11, Targets};
use super::step::Step;
use super::{Cause, Hazard};

pub(super) struct Ban {
    pub name: &'static str,
    pub targets: Targets,
    instruction: fn(&Step) -> bool,
    /// Whether such an instruction is at fault at this position.
    place: fn(&Graph, usize) -> bool,
}

#[rustfmt::skip]
pub(super) static BANS: &[Ban] = &[
    // These write part of their result before they have read all of their sources.
    ban("the result of a 64-bit multiply-add overlaps a source", GFX11_0, is_long_mad).only_where(spoils_result),
    ban("the result of a conversion of 32 elements overlaps a source", |t| t.has(Feature::Cdna4), |s| converts_32(s) && overlaps(s, 1)),
    ban("the result of v_interp_p1_f32 is its source", SIXTEEN_LDS_BANKS, |s| s.name() == "v_interp_p1_f32" && overlaps(s, 1)),

    ban("8-bit float conversion in its VOP1 form", |t| t.name() == "gfx942", is_short_fp8_conversion),
    ban("instruction prefetch, which may hang", RDNA1, |s| s.name() == "s_inst_prefetch"),
    ban("more than five scattered image addresses", RDNA1, |s| s.scattered_addresses() > 5),
    ban("a clause of 64 instructions", GFX10, |s| clause_length(s) > 63),
    ban("a clause of over 32 instructions", SINCE_GFX11, |s| clause_length(s) > 32),
    ban("a branch by 0x3f words", RDNA1, |s| s.encoded_branch_offset() == Some(0x3f)),
    ban("scattered image addresses in a clause", RDNA1, |s| clause_length(s) > 0).only_where(has_scattered_addresses),
    ban("a 64-bit shift by the last allocated VGPR", |t| t.name() == "gfx90a", is_long_shift).only_where(shifts_by_last_vgpr),
    ban("VGPRs are released, and the wave may go on", SINCE_GFX11, RELEASE_VGPRS.0).only_where(may_go_on),
    ban("an export at a priority below 2", EXPORT_PRIORITY, |s| s.is_export()).only_where(has_low_priority),
];

const SIXTEEN_LDS_BANKS: Targets = |t| matches!(t.name(), "gfx702" | "gfx703" | "gfx705" | "gfx810");
/// VGPRs are allocated so many at a time on gfx90a.
const VGPR_GRANULE: u8 = 8;

const fn ban(name: &'static str, targets: Targets, instruction: fn(&Step) -> bool) -> Ban {
    Ban { name, targets, instruction, place: |_, _| true }
}

impl Ban {
    const fn only_where(self, place: fn(&Graph, usize) -> bool) -> Ban {
        Ban { place, ..self }
    }
}

pub(super) fn faults(graph: &Graph) -> Vec<Hazard> {
    let mut faults = Vec::new();
    for ban in BANS.iter().filter(|ban| (ban.targets)(graph.target)) {
        let steps = graph.steps.iter().enumerate();
        let banned = steps.filter(|&(at, step)| (ban.instruction)(step) && (ban.place)(graph, at));
        faults.extend(banned.map(|(_, step)| Hazard::new(Cause::Forbidden(ban.name), step.index, Some(step.index))));
    }
    faults
}

fn overlaps(step: &Step, first_source: usize) -> bool {
    step.operand(0).meets(step.operands_from(first_source))
}

fn is_long_mad(step: &Step) -> bool {
    step.starts(&["v_mad_u64", "v_mad_i64"]) && overlaps(step, 2)
}

/// A result that starts on the upper word of the addend spoils only its own upper word. llc allows that where the two are
/// unused, and may then pass the result on as another addend, or copy it as a pair.
fn spoils_result(graph: &Graph, at: usize) -> bool {
    let mad = &graph.steps[at];
    let upper = |step: &Step, position| step.operand(position).iter().skip(1).collect::<Places>();
    if mad.operand(0).meets(mad.operands_from(2) - upper(mad, 4))
        || mad.operand(0).meets(mad.operand(2) | mad.operand(3))
    {
        return true;
    }
    for (step, flow) in graph.steps.iter().zip(&graph.flows).skip(at + 1) {
        let passed_on = match step.name() {
            "v_mad_u64_u32" | "v_mad_i64_i32" => upper(step, 4) - step.operand(2) - step.operand(3),
            "v_mov_b32" | "v_dual_mov_b32" => step.reads(),
            _ => Places::NONE,
        };
        if (step.reads() - passed_on).meets(upper(mad, 0)) {
            return true;
        } else if step.writes().meets(upper(mad, 0)) || *flow != Flow::Next {
            return false;
        }
    }
    graph.is_snippet
}

fn converts_32(step: &Step) -> bool {
    step.starts(&["v_cvt_scalef32_pk32", "v_cvt_scalef32_sr_pk32", "v_cvt_scalef32_2xpk16"])
}

fn is_short_fp8_conversion(step: &Step) -> bool {
    let is_short = step.instruction.encoding == Encoding::Vop1 && !step.has(Modifier::Sdwa);
    is_short && matches!(step.name(), "v_cvt_f32_fp8" | "v_cvt_f32_bf8")
}

fn clause_length(step: &Step) -> usize {
    if step.name() == "s_clause" { 1 + (step.field().unwrap_or(0) & 63) as usize } else { 0 }
}

fn has_scattered_addresses(graph: &Graph, at: usize) -> bool {
    graph.steps[at + 1..].iter().take(clause_length(&graph.steps[at])).any(|step| step.scattered_addresses() > 0)
}

fn is_long_shift(step: &Step) -> bool {
    matches!(step.name(), "v_lshlrev_b64" | "v_lshrrev_b64" | "v_ashrrev_i64")
}

/// Without a descriptor, the next register is known to be allocated only if the function or a callee may use it.
fn shifts_by_last_vgpr(graph: &Graph, at: usize) -> bool {
    let Some(Reg::V(amount)) = graph.steps[at].operand(1).iter().find_map(Place::reg) else { return false };
    let is_allocated = |next: u8| match graph.field("next_free_vgpr") {
        Some(count) => u64::from(next) < count,
        None => {
            let next = Place::all([Reg::V(next)]);
            graph.steps.iter().any(|step| step.is_call() || step.operands_from(0).meets(next))
        }
    };
    amount % VGPR_GRANULE == VGPR_GRANULE - 1 && !amount.checked_add(1).is_some_and(is_allocated)
}

/// Whether control may reach other code, which would use VGPRs, instead of the end of the wave.
fn may_go_on(graph: &Graph, at: usize) -> bool {
    let (mut frontier, mut seen) = (vec![at], std::collections::BTreeSet::new());
    while let Some(at) = frontier.pop() {
        match graph.flows.get(at) {
            None | Some(Flow::Return | Flow::TailCall) => return true,
            _ if graph.steps[at].is_call() => return true,
            _ => frontier.extend(graph.successors(at).filter(|&next| seen.insert(next))),
        }
    }
    false
}

/// A function that is called has its caller's priority.
fn has_low_priority(graph: &Graph, at: usize) -> bool {
    let last = graph.steps[..at].iter().rfind(|step| SET_PRIORITY.0(step) && !graph.ends_wave_after(step));
    last.map_or(!graph.is_callable, |step| !is_raised_priority(step))
}
