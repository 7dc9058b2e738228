//! What hardware needs that neither values nor the hazard table show.
//!
//! `waits` restores whatever the table finds missing. The hazards that it lacks are kept from arising instead: a
//! rewrite may not bring instructions closer to a matrix operation, join two memory clauses, or leave VCCZ stale.

use waveproof_sim::asm::{self, Encoding, Instruction, OperandKind};
use waveproof_sim::reg::Reg;
use waveproof_sim::target::{Feature, Generation, Target};

use crate::analysis::{Effect, Regs};
use crate::line::{Line, Placed};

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

/// Puts an `s_nop` where removing instructions has joined two clauses that XNACK could not replay as one, and counts
/// them. Neighbouring memory instructions of one kind are a clause, which is run again from its start after a fault.
pub(crate) fn keep_clauses_apart(lines: &mut Vec<Line>, target: Target) -> usize {
    if target.generation() < Generation::Gfx8 || target.has(Feature::Rdna2) {
        return 0;
    }
    let is_scalar = |line: &Line| match line.instruction().encoding {
        Encoding::Smem => Some(true),
        Encoding::Flat | Encoding::Global | Encoding::Scratch => Some(false),
        Encoding::Mubuf | Encoding::Mtbuf | Encoding::Image => Some(false),
        _ => None,
    };
    let clauses = lines.chunk_by(|a, b| is_scalar(a).is_some() && is_scalar(a) == is_scalar(b));
    let joints = clauses.filter(|clause| !can_be_replayed(clause)).flat_map(|clause| clause.windows(2));
    let gaps: Vec<usize> =
        joints.filter(|pair| pair[0].placed.home + 1 < pair[1].placed.home).map(|pair| pair[1].placed.home).collect();

    let nop = asm::parse_instruction("s_nop 0", target).expect("every target has it");
    let with_break = |line: Line| {
        let home = gaps.binary_search(&line.placed.home).is_ok().then(|| line.placed.home - 1);
        [home.map(|home| Line::new(Placed::new(nop.clone(), home), Effect::of(&nop, target))), Some(line)]
    };
    *lines = std::mem::take(lines).into_iter().flat_map(with_break).flatten().collect();
    gaps.len()
}

/// No result may take the place of an operand, and no store may follow a load, whose bytes it could change.
fn can_be_replayed(clause: &[Line]) -> bool {
    let reads: Regs = clause.iter().map(|line| line.effect.reads).collect();
    let mut from_first_load = clause.iter().skip_while(|line| line.effect.writes.is_empty());
    let stores = |line: &Line| ["_store", "_atomic"].iter().any(|part| line.instruction().mnemonic.contains(part));
    from_first_load.all(|line| !line.effect.writes.meets(reads) && !stores(line))
}
