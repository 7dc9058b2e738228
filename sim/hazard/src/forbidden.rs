//! What a target cannot be trusted to run at all, however long it waits.

use waveproof_asm::cfg::Transfer;
use waveproof_asm::opcode::Trait;
use waveproof_asm::target::Feature::*;
use waveproof_asm::target::Target;
use waveproof_asm::{Encoding, Modifier};
use waveproof_reg::Reg;

use super::graph::Graph;
use super::machine_instr::MachineInstr;
use super::matrix::is_wmma;
use super::resource::{Resource, ResourceSet};
use super::roles::{RELEASE_VGPRS, SET_PRIORITY, is_raised_priority, is_scalar_work, is_waitcnt};
use super::{Cause, Hazard};

pub(super) struct Ban {
    pub name: &'static str,
    pub targets: fn(Target) -> bool,
    instruction: fn(&MachineInstr) -> bool,
    /// For such an instruction, by its position.
    is_at_fault: fn(&Graph, usize) -> bool,
}

#[rustfmt::skip]
pub(super) static BANS: &[Ban] = &[
    // These write part of their result before they have read all of their sources.
    ban("the result of a 64-bit multiply-add overlaps a source", |t| t.has(MadIntraFwdBug), is_long_mad)
        .only_where(spoils_result),
    ban("the result of a conversion in several passes overlaps a source", |t| t.has(Cdna4),
        |s| s.is(Trait::EarlyClobber) && overlaps(s, 1)),
    ban("the result of a WMMA overlaps a source", |_| true, |s| is_wmma(s) && overwrites_matrix(s)),
    ban("the result of v_interp_p1_f32 is its source", |t| t.has(LdsBankCount16),
        |s| s.is(Trait::FirstInterpolation) && overlaps(s, 1)),

    ban("8-bit float conversion in its VOP1 form", |t| t.has(CvtFp8Vop1Bug), is_short_fp8_conversion),
    ban("instruction prefetch, which may hang", |t| t.has(InstFwdPrefetchBug), |s| s.is(Trait::InstructionPrefetch)),
    ban("more than five scattered image addresses", |t| t.has(NsaMaxSize5), |s| s.scattered_addresses() > 5),
    ban("a clause of 64 instructions", |t| t.max_clause_length() == Some(63), |s| s.clause_length() > 63),
    ban("a clause of over 32 instructions", |t| t.max_clause_length() == Some(32), |s| s.clause_length() > 32),
    ban("a branch by 0x3f words", |t| t.has(Offset3fBug), |s| s.encoded_branch_offset() == Some(0x3f)),
    ban("scattered image addresses in a clause", |t| t.has(NsaClauseBug), |s| s.is(Trait::Clause))
        .only_where(has_scattered_addresses),
    ban("a clause that runs over scalar work, a wait, a branch or an export", |t| t.max_clause_length().is_some(),
        |s| s.is(Trait::Clause)).only_where(|graph, at| clause(graph, at).any(is_illegal_in_clause)),
    ban("a 64-bit shift by the last allocated VGPR", |t| t.has(Shift64HighRegBug), |s| s.is(Trait::WideShift))
        .only_where(shifts_by_last_vgpr),
    ban("VGPRs are released, and the wave may go on", |t| t.has(DeallocVgprs), RELEASE_VGPRS.0).only_where(may_go_on),
    ban("an export at a priority below 2", |t| t.has(RequiredExportPriority), |s| s.is_export())
        .only_where(has_low_priority),
];

/// VGPRs are allocated so many at a time on gfx90a.
const VGPR_GRANULE: u8 = 8;

const fn ban(name: &'static str, targets: fn(Target) -> bool, instruction: fn(&MachineInstr) -> bool) -> Ban {
    Ban { name, targets, instruction, is_at_fault: |_, _| true }
}

impl Ban {
    const fn only_where(self, is_at_fault: fn(&Graph, usize) -> bool) -> Ban {
        Ban { is_at_fault, ..self }
    }
}

pub(super) fn faults(graph: &Graph) -> Vec<Hazard> {
    let mut faults = Vec::new();
    for ban in BANS.iter().filter(|ban| (ban.targets)(graph.target)) {
        let instrs = graph.instrs.iter().enumerate();
        let banned = instrs.filter(|&(at, instr)| (ban.instruction)(instr) && (ban.is_at_fault)(graph, at));
        faults.extend(banned.map(|(_, instr)| Hazard::new(Cause::Forbidden(ban.name), instr.index, Some(instr.index))));
    }
    faults
}

fn overlaps(instr: &MachineInstr, first_source: usize) -> bool {
    instr.operand(0).meets(instr.operands_from(first_source))
}

/// C may be D itself.
fn overwrites_matrix(instr: &MachineInstr) -> bool {
    let (result, third) = (instr.operand(0), instr.operand(3));
    result.meets(instr.operand(1) | instr.operand(2)) || third != result && result.meets(third)
}

fn is_long_mad(instr: &MachineInstr) -> bool {
    instr.is(Trait::WideMultiplyAdd) && overlaps(instr, 2)
}

/// A result that starts on the upper word of the addend spoils only its own upper word. llc allows that where the two are
/// unused, and may then pass the result on as another addend, or copy it as a pair.
fn spoils_result(graph: &Graph, at: usize) -> bool {
    let mad = &graph.instrs[at];
    let upper = |instr: &MachineInstr, position| instr.operand(position).iter().skip(1).collect::<ResourceSet>();
    if mad.operand(0).meets(mad.operands_from(2) - upper(mad, 4))
        || mad.operand(0).meets(mad.operand(2) | mad.operand(3))
    {
        return true;
    }
    for (instr, transfer) in graph.instrs.iter().zip(&graph.cfg.transfers).skip(at + 1) {
        let passed_on = match instr {
            _ if instr.is(Trait::WideMultiplyAdd) => upper(instr, 4) - instr.operand(2) - instr.operand(3),
            _ if instr.is(Trait::WordMove) => instr.reads(),
            _ => ResourceSet::NONE,
        };
        if (instr.reads() - passed_on).meets(upper(mad, 0)) {
            return true;
        } else if instr.writes().meets(upper(mad, 0)) || *transfer != Transfer::Next {
            return false;
        }
    }
    graph.is_snippet
}

fn is_short_fp8_conversion(instr: &MachineInstr) -> bool {
    let is_short = instr.encoding == Encoding::Vop1 && !instr.has(Modifier::Sdwa);
    is_short && instr.is(Trait::ExtendsFp8)
}

fn has_scattered_addresses(graph: &Graph, at: usize) -> bool {
    clause(graph, at).any(|instr| instr.scattered_addresses() > 0)
}

fn clause<'g, 'm>(graph: &'g Graph<'m>, at: usize) -> impl Iterator<Item = &'g MachineInstr<'m>> {
    graph.instrs[at + 1..].iter().take(graph.instrs[at].clause_length())
}

fn is_illegal_in_clause(instr: &MachineInstr) -> bool {
    is_scalar_work(instr) || is_waitcnt(instr) || instr.is_branch() || instr.is_export() || instr.is(Trait::Message)
}

/// Without a descriptor, the next register is known to be allocated only if the function or a callee may use it.
fn shifts_by_last_vgpr(graph: &Graph, at: usize) -> bool {
    let Some(Reg::V(amount)) = graph.instrs[at].operand(1).iter().find_map(Resource::reg) else { return false };
    let is_allocated = |next: u8| match graph.field("next_free_vgpr") {
        Some(count) => u64::from(next) < count,
        None => {
            let next = Resource::all([Reg::V(next)]);
            graph.instrs.iter().any(|instr| instr.is_call() || instr.operands_from(0).meets(next))
        }
    };
    amount % VGPR_GRANULE == VGPR_GRANULE - 1 && !amount.checked_add(1).is_some_and(is_allocated)
}

/// Whether control may reach other code, which would use VGPRs, instead of the end of the wave.
fn may_go_on(graph: &Graph, at: usize) -> bool {
    let (mut frontier, mut seen) = (vec![at], std::collections::BTreeSet::new());
    while let Some(at) = frontier.pop() {
        match graph.cfg.transfers.get(at) {
            None | Some(Transfer::Return | Transfer::TailCall) => return true,
            _ if graph.instrs[at].is_call() => return true,
            _ => frontier.extend(graph.cfg.successors(at).filter(|&next| seen.insert(next))),
        }
    }
    false
}

/// A function that is called has its caller's priority.
fn has_low_priority(graph: &Graph, at: usize) -> bool {
    let last = graph.instrs[..at].iter().rfind(|instr| SET_PRIORITY.0(instr) && !graph.ends_wave_after(instr));
    last.map_or(!graph.is_callable, |instr| !is_raised_priority(instr))
}
