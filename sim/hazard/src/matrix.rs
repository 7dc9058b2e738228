//! The hazard table's vocabulary for matrix instructions, whose wait states grow with their number of passes.

use waveproof_asm::opcode::{MatrixUnit, Pipeline, Trait, Ty};
use waveproof_asm::target::Feature::{Cdna2, Cdna3, Cdna4};

use super::machine_instr::MachineInstr;
use super::resource::{Resource, ResourceSet};
use super::roles::is_memory;
use super::rule::{Encounter, Role};

/// No matrix instruction asks for more wait states.
pub const LONGEST: u8 = 20;

pub const MFMA_WRITES: Role = Role(is_mfma, |s| s.operand(0));
pub const MFMA_ADDEND: Role = Role(is_mfma, addend);
/// With a sparse one's index, and the scales.
pub const MFMA_FACTORS: Role = Role(is_mfma, factors);
pub const MFMA_READS: Role = Role(is_mfma, |s| factors(s) | addend(s));
pub const MFMA_READS_VGPR: Role = Role(is_mfma, |s| factors(s) - Resource::AGPRS);
pub const MFMA_EXEC: Role = Role(is_mfma, |_| Resource::EXEC);
pub const XDL_ADDEND: Role = Role(|s| pipeline(s) == Some(Pipeline::Xdl), addend);
pub const DGEMM: Role = Role(|s| pipeline(s) == Some(Pipeline::Dgemm), |_| Resource::WHOLE_WAVE);
pub const DOUBLE_FMA: Role =
    Role(|s| s.is(Trait::FusedMultiplyAdd) && s.opcode.result_type == Ty::float(64), |_| Resource::WHOLE_WAVE);
pub const PLAIN_VALU_WRITES: Role =
    Role(|s| s.is_valu() && !is_mfma(s) && !s.is(Trait::DotProduct), |s| s.writes() & Resource::VGPRS);
pub const OTHER_READS: Role = Role(is_other_user, |s| s.reads());
pub const OTHER_WRITES: Role = Role(is_other_user, |s| s.writes());
pub const WMMA_WRITES: Role = Role(is_wmma, |s| s.operand(0));
pub const WMMA_FACTORS: Role = Role(is_wmma, factors);

fn is_mfma(instr: &MachineInstr) -> bool {
    instr.opcode.matrix.is_some_and(|it| it.unit == MatrixUnit::Mfma)
}

pub(super) fn is_wmma(instr: &MachineInstr) -> bool {
    instr.opcode.matrix.is_some_and(|it| it.unit == MatrixUnit::Wmma)
}

fn is_other_user(instr: &MachineInstr) -> bool {
    instr.is_valu() && !is_mfma(instr) || is_memory(instr) || instr.is_export()
}

fn is_sparse(instr: &MachineInstr) -> bool {
    instr.opcode.matrix.is_some_and(|it| it.is_sparse)
}

fn addend(instr: &MachineInstr) -> ResourceSet {
    instr.operand(if is_sparse(instr) { 0 } else { 3 })
}

fn factors(instr: &MachineInstr) -> ResourceSet {
    instr.operand(1) | instr.operand(2) | instr.operands_from(if is_sparse(instr) { 3 } else { 4 })
}

fn pipeline(instr: &MachineInstr) -> Option<Pipeline> {
    instr.matrix().filter(|_| is_mfma(instr)).map(|it| it.pipeline(instr.target()))
}

/// Zero for any other instruction.
pub(super) fn passes(instr: &MachineInstr) -> u8 {
    instr.matrix().map_or(0, |it| it.passes(instr.target()))
}

/// gfx950's XDL pipeline takes one more for all but its shortest instructions.
fn delay(producer: &MachineInstr) -> u8 {
    passes(producer) + u8::from(producer.target().has(Cdna4) && passes(producer) > 2)
}

/// Until another MFMA may add to its result. The very same registers are forwarded.
pub fn before_addend(producer: &MachineInstr, consumer: &MachineInstr) -> u8 {
    use Pipeline::*;
    let (target, own, is_same) = (producer.target(), passes(producer), addend(consumer) == producer.operand(0));
    let is_small_dgemm = |instr| pipeline(instr) == Some(Dgemm) && passes(instr) == 4;
    match (pipeline(producer), pipeline(consumer)) {
        _ if is_same && is_small_dgemm(producer) && is_small_dgemm(consumer) => 4,
        _ if is_same => 2 * u8::from(target.has(Cdna3) && own == 2),
        _ if !target.has(Cdna2) => 2,
        (Some(Xdl), Some(Xdl)) => own + u8::from(target.has(Cdna3)) + u8::from(target.has(Cdna4)),
        (Some(Xdl), _) => delay(producer) + 1,
        (_, Some(Xdl)) => 0,
        (Some(Dgemm), _) if own > 4 => own + 1,
        _ => own,
    }
}

/// Until another may multiply by it.
pub fn before_factor(producer: &MachineInstr, _: &MachineInstr) -> u8 {
    if producer.target().has(Cdna2) { until_written(producer) } else { 4 }
}

pub fn before_read(producer: &MachineInstr, consumer: &MachineInstr) -> u8 {
    match (pipeline(producer), passes(producer)) {
        (Some(Pipeline::Dgemm), own) if !consumer.is_valu() => 9 * (own / 4).min(2),
        _ => until_written(producer),
    }
}

pub fn before_write(producer: &MachineInstr, _: &MachineInstr) -> u8 {
    match pipeline(producer) {
        _ if !producer.target().has(Cdna2) => passes(producer) - 1,
        Some(Pipeline::Dgemm) => until_written(producer).min(11),
        _ => until_written(producer),
    }
}

/// Until it has read all of its own addend.
pub fn before_reuse(producer: &MachineInstr, _: &MachineInstr) -> u8 {
    passes(producer).saturating_sub(if producer.target().has(Cdna2) { 1 } else { 3 })
}

fn until_written(producer: &MachineInstr) -> u8 {
    match (pipeline(producer), passes(producer)) {
        (Some(Pipeline::Xdl), _) if producer.target().has(Cdna2) => delay(producer) + 3,
        (Some(Pipeline::Dgemm), own @ 8..) => own + 3,
        (_, own) => own + 2,
    }
}

/// On gfx908 a move to or from an AGPR, and on gfx90a a product of f64 matrices, does not count as a wait state here.
pub fn has_matrix_work_between(it: &Encounter) -> bool {
    let has_cdna2 = it.consumer.target().has(Cdna2);
    it.between.iter().any(|instr| if has_cdna2 { DGEMM.0(instr) } else { instr.is(Trait::AgprMove) })
}
