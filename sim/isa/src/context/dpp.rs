//! DPP: a source that comes from another lane.

use waveproof_asm::Modifier;
use waveproof_asm::opcode::Trait;
use waveproof_asm::target::Feature;
use waveproof_uop::{Bit, Int};

use super::Inst;

/// Whether the instruction has DPP, and this source is the one that it moves.
pub(super) fn applies_to(inst: &Inst, position: usize) -> bool {
    let instruction = inst.instruction;
    if instruction.modifier(Modifier::DppCtrl).or(instruction.modifier(Modifier::Dpp8)).is_none() {
        return false;
    }
    // These swap their sources before DPP, which the pseudocode does not show (LLVM PR 216835).
    let is_swapped_shift = instruction.is(Trait::ReversedShift) && inst.has(Feature::DppSwapsShiftSources);
    position == usize::from(instruction.is(Trait::ReversedSubtraction) || is_swapped_shift)
}

pub(super) fn permute<'b>(inst: &Inst<'b>, value: Int<'b>) -> Int<'b> {
    let lane = inst.lane_id();
    let fetches_inactive = inst.builder().bit(inst.flag(Modifier::FetchInactive));
    if let Some(selectors) = inst.modifier(Modifier::Dpp8) {
        let from = lane & !7 | inst.word(selectors as u32) >> ((lane & 7) * 3) & 7;
        return (fetches_inactive | inst.exec().bit(from)).select(value.read_lane(from), 0);
    }
    let (from, in_range) = source_lane(inst, inst.modifier(Modifier::DppCtrl).unwrap_or(0) as u64);
    let readable = in_range & (fetches_inactive | inst.exec().bit(from));
    let mask = |modifier| inst.word(inst.modifier(modifier).unwrap_or(0xf) as u32);
    let unmasked = mask(Modifier::RowMask).bit(lane >> 4) & mask(Modifier::BankMask).bit(lane >> 2 & 3);
    inst.dpp_enabled.set(Some(if inst.flag(Modifier::BoundCtrl) { unmasked } else { unmasked & readable }));
    readable.select(value.read_lane(from), 0)
}

/// The lane that each lane reads, and whether there is one.
fn source_lane<'b>(inst: &Inst<'b>, control: u64) -> (Int<'b>, Bit<'b>) {
    let lane = inst.lane_id();
    let (row, column, n) = (lane & !15, lane & 15, control & 15);
    let always = inst.builder().bit(true);
    match control {
        0x00..=0xff => (lane & !3 | inst.word(control as u32) >> ((lane & 3) * 2) & 3, always), // quad_perm
        0x101..=0x10f => (lane + n, (column + n).lt(16)),                                       // row_shl
        0x111..=0x11f => (lane - n, column.ge(n)),                                              // row_shr
        0x121..=0x12f => (row | (column - n) & 15, always),                                     // row_ror
        0x130 => (lane + 1, lane.ne(63)),                                                       // wave_shl
        0x134 => (lane + 1, always),                                                            // wave_rol
        0x138 => (lane - 1, lane.ne(0)),                                                        // wave_shr
        0x13c => (lane - 1, always),                                                            // wave_ror
        0x140 => (lane ^ 15, always),                                                           // row_mirror
        0x141 => (lane ^ 7, always),                                                            // row_half_mirror
        0x142 => (row - 1, lane.ge(16)),                                                        // row_bcast:15
        0x143 => (inst.word(31), lane.ge(32)),                                                  // row_bcast:31
        0x150..=0x15f => (row | n, always),                                                     // row_share
        0x160..=0x16f => (lane ^ n, always),                                                    // row_xmask
        _ => inst.refuse_with("this DPP control", (lane, always)),
    }
}
