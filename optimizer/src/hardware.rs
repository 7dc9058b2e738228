//! What hardware needs that neither values nor the hazard table show.
use waveproof_sim::asm::Encoding;
use waveproof_sim::reg::Reg;
use waveproof_sim::target::{Feature, Target};

use crate::line::Line;

/// Before gfx10 only a write of all of VCC brings VCCZ up to date, and before gfx8 a scalar load can spoil it. Where
/// either may have happened, such writes stay as they are, even the `s_mov_b64 vcc, vcc` that has no other purpose.
pub(crate) fn pin_vccz_updates(lines: &mut [Line], target: Target) {
    let halves = |line: &Line| [Reg::VccLo, Reg::VccHi].into_iter().filter(|&it| line.effect.writes.has(it)).count();
    let spoils = |line: &Line| {
        halves(line) == 1 || target.has(Feature::ReadVcczBug) && line.instruction().encoding == Encoding::Smem
    };
    let reads = |line: &Line| line.instruction().reads_vccz();
    if target.has(Feature::PartialVccWriteHazard) && lines.iter().any(spoils) && lines.iter().any(reads) {
        lines.iter_mut().for_each(|line| line.is_pinned = halves(line) > 0);
    }
}
