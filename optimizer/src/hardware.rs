//! What hardware needs that neither values nor the hazard table show.
//!
//! `waits` restores whatever the table finds missing. Matrix hazards, which it lacks, are kept from arising instead.

use waveproof_sim::asm::{Encoding, Instruction, OperandKind};
use waveproof_sim::reg::Reg;
use waveproof_sim::target::{Feature, Generation, Target};

use crate::line::Line;

/// Whether the instructions around this one count as its wait states, in numbers that the table does not have.
pub(crate) fn has_unknown_hazards(instruction: &Instruction, target: Target) -> bool {
    let name = instruction.mnemonic;
    ["v_mfma", "v_smfmac", "v_wmma", "v_swmmac"].iter().any(|matrix| name.starts_with(matrix))
        || name.starts_with("v_accvgpr") && !target.has(Feature::Cdna2)
}

/// Before gfx10 only a write of all of VCC brings VCCZ up to date, and before gfx8 a scalar load can spoil it. Where
/// either may have happened, such writes stay as they are, even the `s_mov_b64 vcc, vcc` that has no other purpose.
pub(crate) fn pin_vccz_updates(lines: &mut [Line], target: Target) {
    let halves = |line: &Line| [Reg::VccLo, Reg::VccHi].into_iter().filter(|&it| line.effect.writes.has(it)).count();
    let spoils = |line: &Line| {
        halves(line) == 1 || target.generation() < Generation::Gfx8 && line.instruction().encoding == Encoding::Smem
    };
    let reads = |line: &Line| {
        let Instruction { mnemonic, operands, .. } = line.instruction();
        mnemonic.starts_with("s_cbranch_vcc") || operands.iter().any(|it| it.kind == OperandKind::Special("src_vccz"))
    };
    if target.generation() < Generation::Gfx10 && lines.iter().any(spoils) && lines.iter().any(reads) {
        lines.iter_mut().for_each(|line| line.is_pinned = halves(line) > 0);
    }
}
