//! LLVM's calling conventions for functions: which registers a caller expects back.

use std::collections::BTreeMap;

use waveproof_ir::{CallingConvention, Function, Module};
use waveproof_sim::asm::opcode::{self, Trait};
use waveproof_sim::asm::{Instruction, OperandKind};
use waveproof_sim::lift;
use waveproof_sim::reg::{Reg, RegRange};
use waveproof_sim::target::{Feature, Target};

use crate::{Assembly, toolchain};

/// How many VGPRs a result may take in C, and in `amdgpu_gfx`.
pub const RESULT_VGPRS: u8 = 32;
const GRAPHICS_RESULT_VGPRS: u8 = 136;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Convention {
    /// `amdgpu_gfx`, and not C.
    is_graphics: bool,
    /// Since LLVM 21, C's callee-saved SGPRs come in stripes of eight. Before, they were all from s32 up.
    has_striped_sgprs: bool,
    /// Since LLVM 15, s30 and s31 are callee-saved.
    keeps_return_address: bool,
    /// How many VGPRs hold the result. A large one takes some that are otherwise callee-saved.
    result_vgprs: u8,
    /// Its callers are compiled after it, and keep out of whatever registers it uses.
    saves_nothing: bool,
}

/// What a function first does with an SGPR.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FirstUse {
    /// Its prologue puts it in a lane of a VGPR.
    Saved,
    Clobbered,
    Other,
}

impl Convention {
    pub const C: Convention = Convention {
        is_graphics: false,
        has_striped_sgprs: true,
        keeps_return_address: true,
        result_vgprs: 0,
        saves_nothing: false,
    };
    const GRAPHICS: Convention = Convention { is_graphics: true, ..Convention::C };

    pub fn of(ir: &Module, function: &Function, result_vgprs: u8) -> Convention {
        let is_graphics = function.convention == CallingConvention::Graphics;
        Convention { is_graphics, result_vgprs, saves_nothing: ir.has_all_callers_of(function), ..Convention::C }
    }

    /// Whether the caller expects a register back as it was.
    pub fn preserves(self, reg: Reg, target: Target) -> bool {
        match reg {
            Reg::ExecLo | Reg::Mode | Reg::FlatScratchLo | Reg::FlatScratchHi | Reg::Ttmp(_) => true,
            Reg::ExecHi => target.wave().mask_words() == 2,
            // The stack and frame pointers.
            Reg::S(32 | 33) => true,
            _ if self.saves_nothing => false,
            Reg::S(30 | 31) => self.keeps_return_address,
            Reg::S(n) if self.is_graphics => (4..30).contains(&n) || n >= 64,
            Reg::S(n) => n >= 32 && !(self.has_striped_sgprs && is_between_stripes(n)),
            Reg::V(n) => n >= self.result_vgprs.max(40) && n / 8 % 2 == 1,
            Reg::A(n) => n >= 32 && target.has(Feature::Cdna2),
            _ => false,
        }
    }

    /// The convention of a function that comes without its IR. Only `amdgpu_gfx` has temporaries from s34 up, and none
    /// from s4.
    pub fn shown_by(before: Assembly) -> Convention {
        let uses = first_uses(before);
        let clobbers = |sgprs| uses.range(sgprs).any(|(_, &first)| first == FirstUse::Clobbered);
        if clobbers(34..40) && !clobbers(4..30) { Convention::GRAPHICS } else { Convention::C }
    }

    /// The same as the LLVM that wrote the code has it. `sides` is BEFORE and AFTER, or only the code of some IR.
    pub fn as_written(self, sides: &[Assembly]) -> Convention {
        let releases: Vec<_> = sides.iter().filter_map(|side| toolchain::releases(side.module)).collect();
        let disputed = |side: &Assembly, wanted| {
            first_uses(*side).into_iter().any(|(n, first)| is_between_stripes(n) && first == wanted)
        };
        // What AFTER clobbers is no evidence: that is what is being checked.
        let before = sides.first().filter(|_| sides.len() == 2);
        let is_old = !releases.is_empty() && releases.iter().all(|range| *range.end() < 21);
        let may_be_old = releases.iter().all(|range| *range.start() < 21);
        let saves_all = is_old || may_be_old && sides.first().is_some_and(|side| disputed(side, FirstUse::Saved));
        Convention {
            has_striped_sgprs: !saves_all || before.is_some_and(|side| disputed(side, FirstUse::Clobbered)),
            keeps_return_address: releases.iter().all(|range| *range.start() >= 15)
                && !before.is_some_and(|&side| returns_through_a_copy(side)),
            // BEFORE's callers keep out of BEFORE's registers only.
            saves_nothing: self.saves_nothing && before.is_none(),
            ..self
        }
    }
}

/// How many VGPRs may hold the result of a function that comes without its IR. A value that it leaves unread in one
/// beyond C's, and that is no caller's, shows that it may be `amdgpu_gfx`.
pub fn possible_result_vgprs(before: Assembly) -> u8 {
    let beyond = |reg: Reg| if let Reg::V(n @ RESULT_VGPRS..GRAPHICS_RESULT_VGPRS) = reg { Some(n) } else { None };
    let mut is_unread = BTreeMap::new();
    for at in before.function.range.clone() {
        if before.module.instructions[at].named_ranges().flat_map(RegRange::regs).any(|reg| beyond(reg).is_some())
            && let Ok(usage) = lift::usage(before.module, at)
        {
            usage.reads.into_iter().filter_map(beyond).for_each(|n| _ = is_unread.insert(n, false));
            usage.writes.into_iter().filter_map(beyond).for_each(|n| _ = is_unread.insert(n, true));
        }
    }
    let is_result =
        |(&n, &is_unread): (&u8, &bool)| is_unread && !Convention::C.preserves(Reg::V(n), before.module.target);
    is_unread.keys().next_back().filter(|_| is_unread.iter().any(is_result)).map_or(RESULT_VGPRS, |last| last + 1)
}

fn is_between_stripes(sgpr: u8) -> bool {
    (40..96).contains(&sgpr) && sgpr / 8 % 2 == 1
}

fn first_uses(side: Assembly) -> BTreeMap<u8, FirstUse> {
    let (mut uses, instructions) = (BTreeMap::new(), &side.module.instructions);
    for at in side.function.range.clone() {
        let sgprs = instructions[at].named_ranges().flat_map(RegRange::regs);
        let fresh = sgprs.filter_map(|reg| if let Reg::S(n) = reg { Some(n) } else { None });
        for n in fresh.filter(|n| !uses.contains_key(n)).collect::<Vec<_>>() {
            // Inline assembly that is only a comment may have defined it.
            let earlier = instructions[side.function.range.start].span.start..instructions[at].span.start;
            let is_in_prologue = || side.module.source.text().get(earlier).is_some_and(|it| !it.contains("#ASMSTART"));
            let first = match lift::usage(side.module, at) {
                Ok(usage) if usage.writes.contains(&Reg::S(n)) => FirstUse::Clobbered,
                _ if instructions[at].is(Trait::WritesLane) && is_in_prologue() => FirstUse::Saved,
                _ => FirstUse::Other,
            };
            uses.insert(n, first);
        }
    }
    uses
}

/// Whether it makes a call, and then returns without putting its own return address back.
fn returns_through_a_copy(side: Assembly) -> bool {
    let code = side.module.instructions_of(side.function);
    let jumps_elsewhere = |it: &Instruction| {
        it.opcode.control == opcode::Control::IndirectJump
            && !matches!(it.operands[0].kind, OperandKind::Regs(pair) if pair.first == Reg::S(30))
    };
    code.last().is_some_and(jumps_elsewhere) && code.iter().any(|it| it.opcode.control == opcode::Control::IndirectCall)
}
