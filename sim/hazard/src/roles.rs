//! The vocabulary of the hazard table: who produces, who consumes, and what comes between.

use waveproof_asm::target::Generation;
use waveproof_asm::{Encoding, Modifier, OperandKind};
use waveproof_reg::Reg;

use super::counters::Counter;
use super::places::{Place, Places};
use super::spacing::{Encounter, Primer, Role};
use super::step::Step;

pub const SA_SDST: &str = "depctr_sa_sdst";
pub const VA_SDST: &str = "depctr_va_sdst";
pub const VA_VCC: &str = "depctr_va_vcc";
pub const VA_VDST: &str = "depctr_va_vdst";
pub const VM_VSRC: &str = "depctr_vm_vsrc";

pub const VALU_WRITES_VGPR: Role = Role(|s| s.is_valu(), |s| s.writes() & Place::VGPRS);
pub const VALU_WRITES_SCALAR: Role = Role(valu_may_write_scalar, |s| s.writes() - Place::VGPRS);
pub const VALU_WRITES_SGPR: Role = Role(valu_may_write_scalar, |s| s.writes() & Place::SGPRS);
pub const VALU_WRITES_NUMBERED: Role = Role(valu_may_write_scalar, |s| s.writes() & (Place::SGPRS - Place::VCC));
pub const VALU_WRITES_VCC: Role = Role(valu_may_write_scalar, |s| s.writes() & Place::VCC);
pub const VALU_WRITES_EXEC: Role = Role(valu_may_write_scalar, |s| s.writes() & Place::EXEC);
pub const VALU_WRITES_SPECIAL: Role = Role(valu_may_write_scalar, |s| s.writes() - Place::VGPRS - Place::SGPRS);
pub const WRITES_VGPR: Role = Role(|s| s.is_valu() || is_memory(s), |s| s.writes() & Place::VGPRS);
pub const USES_VGPRS: Role = Role(|s| !s.is_salu() && !s.is_smem() && !vgprs(s).is_empty(), |_| Place::WHOLE_WAVE);
pub const INTERPOLATION: Role = Role(|s| s.instruction.encoding == Encoding::Vintrp, |s| s.operand(0));
pub const ZERO_FLAG_SOURCES: Role = Role(|s| s.is_valu() && !zero_flags(s).is_empty(), zero_flags);
pub const VALU_READS_VGPR: Role = Role(|s| s.is_valu(), |s| s.reads() & Place::VGPRS);
pub const VALU_READS_SGPR: Role = Role(|s| s.is_valu() && s.may_touch_sgprs(), |s| s.reads() & Place::SGPRS);
pub const VALU_TOUCHES_VGPR: Role = Role(|s| s.is_valu(), vgprs);
pub const VALU_SOURCES: Role = Role(|s| s.is_valu(), |s| s.operands_from(1));
pub const PLAIN_VALU_READS: Role = Role(|s| s.is_valu() && !s.is_transcendental(), |s| s.reads());
pub const VECTOR_READS: Role = Role(|s| s.is_valu() || is_memory(s) || s.is_export(), |s| s.reads());
pub const TRANS_WRITES: Role = Role(|s| s.is_transcendental(), |s| s.writes() & Place::VGPRS);
pub const DOT_WRITES: Role = Role(|s| s.starts(&["v_dot"]), |s| s.writes());
pub const PARTIAL_WRITE: Role = Role(writes_part, |s| s.operand(0) & Place::VGPRS);
pub const DIV_FMAS: Role = Role(|s| s.starts(&["v_div_fmas"]), |_| Place::VCC);
/// With its destination, which the lanes without a source keep.
pub const DPP_READS: Role = Role(is_dpp, vgprs);
pub const DPP_EXEC: Role = Role(is_dpp, |_| Place::EXEC);
pub const LANE_SELECT: Role = Role(|s| s.starts(&["v_readlane", "v_writelane"]), |s| s.operand(2));
pub const LANE_READS: Role = Role(|s| s.starts(&["v_readlane", "v_readfirstlane"]), |s| s.operand(1));
pub const LANE_ACCESS_EXEC: Role = Role(|s| LANE_SELECT.0(s) || LANE_READS.0(s), |_| Place::EXEC);
pub const PERMLANE_EXEC: Role = Role(|s| s.starts(&["v_permlane"]), |_| Place::EXEC);
pub const PERMLANE_OPERANDS: Role = Role(PERMLANE_EXEC.0, |s| s.operands_from(0));

pub const SALU_WRITES_SGPR: Role = Role(|s| s.is_salu() && s.has_destination(), |s| s.operand(0) & Place::SGPRS);
pub const SALU_WRITES_M0: Role = Role(is_scalar_work, |s| s.writes() & Place::M0);
pub const OTHER_READS_EXEC: Role = Role(|s| !s.is_valu(), |s| s.reads() & Place::EXEC);
pub const SCALAR_MEMORY: Role = Role(|s| s.is_smem(), |_| Place::WHOLE_WAVE);
pub const WRITES_ALL_VCC: Role = Role(|s| vcc_halves_written(s) == 2, |_| Place::WHOLE_WAVE);
pub const WRITES_HALF_VCC: Role = Role(|s| vcc_halves_written(s) == 1, |_| Place::WHOLE_WAVE);
pub const READS_VCCZ: Role =
    Role(|s| s.starts(&["s_cbranch_vcc"]) || zero_flags(s).meets(Place::VCC), |_| Place::WHOLE_WAVE);
pub const SCALAR_STORE: Role = Role(|s| s.is_smem() && s.name().contains("_store"), |_| Place::WHOLE_WAVE);
pub const END_OF_WAVE: Role = Role(|s| s.starts(&["s_endpgm"]), |_| Place::WHOLE_WAVE);
pub const SET_PRIORITY: Role = Role(|s| s.name() == "s_setprio", |_| Place::WHOLE_WAVE);
pub const LOWER_PRIORITY: Role = Role(|s| SET_PRIORITY.0(s) && s.field() == Some(0), |_| Place::WHOLE_WAVE);
pub const EXPORT: Role = Role(|s| s.is_export(), |_| Place::WHOLE_WAVE);
pub const ANY: Role = Role(|_| true, |_| Place::WHOLE_WAVE);
pub const ORDERED_GDS: Role = Role(|s| s.is_ordered_gds(), |_| Place::WHOLE_WAVE);
pub const LONG_IMAGE: Role = Role(|s| s.scattered_addresses() > 5, |_| Place::WHOLE_WAVE);
pub const UNALIGNED_BUFFER_OFFSET: Role = Role(has_unaligned_buffer_offset, |_| Place::WHOLE_WAVE);
pub const FLAT: Role = Role(|s| s.instruction.encoding == Encoding::Flat, |_| Place::WHOLE_WAVE);
pub const SCALAR_DESTINATION: Role = Role(|s| (s.is_salu() || s.is_smem()) && s.has_destination(), |s| s.operand(0));
pub const ALU_READS_SGPR: Role = Role(|s| (s.is_salu() || s.is_valu()) && s.may_touch_sgprs(), |s| s.reads());
/// The code on the other side of a call or a return cannot know what is pending.
pub const ALU_READS_OR_LEAVES: Role = Role(ALU_READS_SGPR.0, |s| if leaves(s) { Places::ALL } else { s.reads() });
pub const VALU_READS_OR_LEAVES: Role = Role(|s| VALU_READS_SGPR.0(s) || leaves(s), ALU_READS_OR_LEAVES.1);
pub const SETREG: Role = Role(|s| s.starts(&["s_setreg"]), hardware_register);
pub const GETREG: Role = Role(|s| s.starts(&["s_getreg"]), hardware_register);
pub const RETURN_FROM_TRAP: Role = Role(|s| s.starts(&["s_rfe"]), |_| Places::from_iter([Place::hardware(TRAPSTS)]));
pub const DENORM_MODE: Role = Role(|s| s.name() == "s_denorm_mode", |_| Place::WHOLE_WAVE);
pub const NOT_A_NOP: Role = Role(|s| s.name() != "s_nop", |_| Place::WHOLE_WAVE);
pub const RELEASE_VGPRS: Role =
    Role(|s| s.name() == "s_sendmsg" && s.field() == Some(DEALLOC_VGPRS), |_| Place::WHOLE_WAVE);
pub const BRANCH: Role = Role(|s| s.starts(&["s_branch", "s_cbranch"]), |_| Place::WHOLE_WAVE);
pub const MESSAGE_OR_GDS: Role =
    Role(|s| s.starts(&["s_sendmsg", "s_ttracedata"]) || s.has(Modifier::Gds), |_| Place::M0);
pub const M0_ADDRESSING: Role = Role(addresses_by_m0, |_| Place::M0);

pub const SMEM_READS: Role = Role(|s| s.is_smem(), |s| s.reads());
pub const SCALAR_BUFFER_READS: Role = Role(|s| s.starts(&["s_buffer_"]), |s| s.reads());
pub const VMEM_READS: Role = Role(|s| s.is_vmem(), |s| s.reads());
pub const MEMORY_SCALARS: Role = Role(is_memory, |s| s.reads() & Place::SCALARS);
pub const MEMORY_VGPRS: Role = Role(is_memory, vgprs);
pub const WIDE_STORE_DATA: Role = Role(stores_late, |s| s.store_data());
pub const FLOAT_ATOMIC: Role = Role(|s| s.is_vmem() && s.name().contains("_atomic_f"), |_| Place::WHOLE_WAVE);
pub const PARAMETER_LOAD: Role = Role(|s| s.instruction.encoding == Encoding::LdsDirect, |s| s.operand(0));
pub const LDS: Role = Role(|s| s.is_lds(), |_| Place::WHOLE_WAVE);
pub const SEGMENT_MEMORY: Role =
    Role(|s| s.is_vmem() && s.instruction.encoding != Encoding::Flat, |_| Place::WHOLE_WAVE);

/// gfx11 may keep a lane mask that it has read, until that is rewritten.
pub const MASK_READ: Primer = Primer {
    role: Role(|s| s.starts(&["v_cndmask", "v_div_fmas"]) || s.is_valu() && s.name().contains("_co_ci_"), lane_mask),
    undone_by: |s| s.writes(),
    is_lasting: false,
};
pub const SCALAR_MEMORY_IN_FLIGHT: Primer = Primer {
    role: SCALAR_MEMORY,
    undone_by: |s| if waits_for_lgkm(s) { Place::WHOLE_WAVE } else { Places::NONE },
    is_lasting: false,
};
pub const JUST_EXPORTED: Primer = Primer { role: EXPORT, undone_by: |_| Place::WHOLE_WAVE, is_lasting: false };
/// gfx12 keeps every SGPR pair that a VALU instruction has read.
pub const PAIR_READ: Primer = Primer {
    role: Role(VALU_READS_SGPR.0, |s| Place::pairs(VALU_READS_SGPR.1(s))),
    undone_by: |_| Places::NONE,
    is_lasting: true,
};

const TRAPSTS: i64 = 3;
const DEALLOC_VGPRS: i64 = 3;

fn vgprs(step: &Step) -> Places {
    (step.reads() | step.writes()) & Place::VGPRS
}

/// The masks of which an operand asks whether they are zero.
fn zero_flags(step: &Step) -> Places {
    step.instruction.operands.iter().fold(Places::NONE, |all, operand| match operand.kind {
        OperandKind::Special("src_vccz") => all | Place::VCC,
        OperandKind::Special("src_execz") => all | Place::EXEC,
        _ => all,
    })
}

fn vcc_halves_written(step: &Step) -> usize {
    if step.operands_from(0).meets(Place::VCC) { (step.writes() & Place::VCC).iter().count() } else { 0 }
}

fn has_unaligned_buffer_offset(step: &Step) -> bool {
    matches!(step.instruction.encoding, Encoding::Mubuf | Encoding::Mtbuf)
        && step.instruction.modifier(Modifier::Offset).is_some_and(|offset| offset & 6 != 0)
}

pub fn is_raised_priority(step: &Step) -> bool {
    step.field().is_some_and(|priority| priority & 3 >= 2)
}

pub fn waits_for_lgkm(step: &Step) -> bool {
    Counter::Lds.left_by(step) == Some(0)
}

/// Even `null` counts as one.
pub fn has_scalar_result(step: &Step) -> bool {
    let discards_carry = step.instruction.operands.get(1).is_some_and(|it| it.kind == OperandKind::Null);
    step.is_valu() && (discards_carry || step.starts(&["v_cmp"]) || step.writes().meets(Place::SGPRS | Place::EXEC))
}

fn hardware_register(step: &Step) -> Places {
    step.field().map(Place::hardware).into_iter().collect()
}

fn lane_mask(step: &Step) -> Places {
    if DIV_FMAS.0(step) { Place::VCC } else { step.operand(step.instruction.operands.len() - 1) }
}

/// llc 22 takes a flat access to settle it too, though earlier releases do not take one to cause it.
pub fn settles_memory(step: &Step) -> bool {
    step.is_lds() || step.is_vmem() || Counter::Store.left_by(step) == Some(0)
}

fn valu_may_write_scalar(step: &Step) -> bool {
    let has_carry = || step.instruction.operands.len() > 3 && step.operand(1).meets(Place::SCALARS);
    step.is_valu() && (step.starts(&["v_cmp", "v_read", "v_s_"]) || has_carry())
}

fn is_memory(step: &Step) -> bool {
    step.is_vmem() || step.is_lds()
}

fn is_dpp(step: &Step) -> bool {
    step.has(Modifier::DppCtrl)
}

fn leaves(step: &Step) -> bool {
    step.is_call() || step.name() == "s_setpc_b64"
}

fn addresses_by_m0(step: &Step) -> bool {
    let reads_lds = step.instruction.operands.iter().any(|it| it.kind == OperandKind::Special("src_lds_direct"));
    reads_lds
        || INTERPOLATION.0(step)
        || step.starts(&["s_movrel", "ds_write_addtid", "ds_read_addtid"])
        || step.loads_to_lds()
}

/// A store of more than two words reads the rest a cycle later, unless an SGPR offset has delayed it anyway.
fn stores_late(step: &Step) -> bool {
    let is_late = match step.instruction.encoding {
        Encoding::Mubuf | Encoding::Mtbuf => step.operand(3) == Places::NONE,
        encoding => step.is_vmem() && encoding != Encoding::Image,
    };
    is_late && step.store_data().iter().count() > 2
}

/// Whether it places its result anywhere but at the bottom of a whole register.
fn writes_part(step: &Step) -> bool {
    const DWORD: i64 = 6;
    let selects = step.instruction.modifier(Modifier::OpSel).unwrap_or(0);
    let sources = step.instruction.operands.len().saturating_sub(1);
    step.instruction.modifier(Modifier::DstSel).is_some_and(|select| select != DWORD)
        || step.instruction.encoding == Encoding::Vop3 && selects >> sources != 0
        || step.starts(&["v_cvt_sr_fp8", "v_cvt_sr_bf8"]) && selects >> 2 != 0
        || step.starts(&["v_cvt_scalef32_sr_pk_fp4", "v_cvt_scalef32_pk_fp4"])
}

pub fn is_scalar_work(step: &Step) -> bool {
    step.is_salu()
        && step.instruction.encoding != Encoding::Sopp
        && !step.starts(&["s_wait", "s_version", "s_setvskip"])
}

/// The SALU waits by itself for the VALU's writes.
pub fn salu_reads(step: &Step, places: Places) -> bool {
    step.is_salu() && step.reads().meets(places)
}

pub fn commits_sgprs(step: &Step) -> bool {
    step.is_smem() || matches!(step.instruction.encoding, Encoding::Mubuf | Encoding::Mtbuf | Encoding::Image)
}

pub fn has_drained_valus(step: &Step) -> bool {
    step.drains(VA_VDST) || is_memory(step) || step.is_export()
}

pub fn has_read_memory_sources(step: &Step) -> bool {
    let waits_for_all = Counter::of_loads(step.target()).iter().all(|counter| counter.left_by(step) == Some(0));
    step.is_valu() || step.drains(VM_VSRC) || waits_for_all
}

pub fn waits_for_sources(step: &Step) -> bool {
    let can_wait = PARAMETER_LOAD.0(step) && step.target().generation() >= Generation::Gfx12;
    can_wait && step.instruction.modifier(Modifier::WaitVmVsrc).unwrap_or(0) == 0
}

/// A parameter load says how many VALU instructions may still run. Transcendental ones finish out of order.
pub fn outruns_valu(it: &Encounter) -> bool {
    let is_ordered = !it.between.iter().chain([it.producer]).any(Step::is_transcendental);
    let allowed = if is_ordered { it.age.into() } else { 0 };
    it.consumer.instruction.modifier(Modifier::WaitVaVdst).unwrap_or(0) > allowed
}

pub fn half(step: &Step, position: usize) -> Option<(Reg, bool)> {
    match step.instruction.operands.get(position)?.kind {
        OperandKind::Half { reg, high } => Some((reg, high)),
        _ => None,
    }
}

/// Whether one instruction writes an operand of another. The halves of a register are apart when both name them.
pub fn feeds(writer: &Step, reader: &Step, position: usize) -> bool {
    reader.operand(position).meets(writer.writes())
        && half(writer, 0).is_none_or(|(reg, high)| half(reader, position) != Some((reg, !high)))
}

pub fn reads_written_half(it: &Encounter) -> bool {
    half(it.producer, 0).is_none()
        || it.consumer.instruction.dual.is_some()
        || (0..it.consumer.instruction.operands.len()).any(|position| feeds(it.producer, it.consumer, position))
}

/// The same dot product can take its last result as the addend at once.
pub fn is_not_accumulation(it: &Encounter) -> bool {
    it.producer.name() != it.consumer.name()
        || it.producer.writes().meets(it.consumer.operand(1) | it.consumer.operand(2))
}
