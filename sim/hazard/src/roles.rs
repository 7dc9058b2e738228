//! The vocabulary of the hazard table: who produces, who consumes, and what comes between.

use waveproof_asm::opcode::{Control, Counter, Trait, Wait};
use waveproof_asm::target::Feature;
use waveproof_asm::{Encoding, Modifier, OperandKind};
use waveproof_reg::Reg;

use super::machine_instr::MachineInstr;
use super::resource::{Resource, ResourceSet};
use super::rule::{Encounter, Primer, Role};

pub const SA_SDST: &str = "depctr_sa_sdst";
pub const VA_SDST: &str = "depctr_va_sdst";
pub const VA_VCC: &str = "depctr_va_vcc";
pub const VA_VDST: &str = "depctr_va_vdst";
pub const VM_VSRC: &str = "depctr_vm_vsrc";

pub const VALU_WRITES_VGPR: Role = Role(|s| s.is_valu(), |s| s.writes() & Resource::VGPRS);
pub const VALU_WRITES_SCALAR: Role = Role(valu_may_write_scalar, |s| s.writes() - Resource::VGPRS);
pub const VALU_WRITES_SGPR: Role = Role(valu_may_write_scalar, |s| s.writes() & Resource::SGPRS);
pub const VALU_WRITES_NUMBERED: Role = Role(valu_may_write_scalar, |s| s.writes() & (Resource::SGPRS - Resource::VCC));
pub const VALU_WRITES_VCC: Role = Role(valu_may_write_scalar, |s| s.writes() & Resource::VCC);
pub const VALU_WRITES_EXEC: Role = Role(valu_may_write_scalar, |s| s.writes() & Resource::EXEC);
pub const VALU_WRITES_SPECIAL: Role = Role(valu_may_write_scalar, |s| s.writes() - Resource::VGPRS - Resource::SGPRS);
pub const WRITES_VGPR: Role = Role(|s| s.is_valu() || is_memory(s), |s| s.writes() & Resource::VGPRS);
pub const USES_VGPRS: Role = Role(|s| !s.is_salu() && !s.is_smem() && !vgprs(s).is_empty(), |_| Resource::WHOLE_WAVE);
pub const INTERPOLATION: Role = Role(|s| s.encoding == Encoding::Vintrp, |s| s.operand(0));
pub const ZERO_FLAG_SOURCES: Role = Role(|s| s.is_valu() && !zero_flags(s).is_empty(), zero_flags);
pub const VALU_READS_VGPR: Role = Role(|s| s.is_valu(), |s| s.reads() & Resource::VGPRS);
pub const VALU_READS_SGPR: Role = Role(|s| s.is_valu() && s.may_touch_sgprs(), |s| s.reads() & Resource::SGPRS);
pub const VALU_TOUCHES_VGPR: Role = Role(|s| s.is_valu(), vgprs);
pub const VALU_SOURCES: Role = Role(|s| s.is_valu(), |s| s.operands_from(1));
pub const PLAIN_VALU_READS: Role = Role(|s| s.is_valu() && !s.is(Trait::Transcendental), |s| s.reads());
pub const VECTOR_READS: Role = Role(|s| s.is_valu() || is_memory(s) || s.is_export(), |s| s.reads());
pub const TRANS_WRITES: Role = Role(|s| s.is(Trait::Transcendental), |s| s.writes() & Resource::VGPRS);
pub const DOT_WRITES: Role = Role(|s| s.is(Trait::DotProduct), |s| s.writes());
pub const PLAIN_VGPR_WRITE: Role = Role(|s| s.is_valu(), |s| s.writes() & (Resource::VGPRS - Resource::AGPRS));
pub const TO_AGPR_READS: Role = Role(moves_to_agpr, |s| s.operand(1) | Resource::EXEC);
pub const TO_AGPR_WRITES: Role = Role(moves_to_agpr, |s| s.operand(0));
pub const FROM_AGPR_READS: Role = Role(moves_from_agpr, |s| s.operand(1));
pub const FROM_AGPR_WRITES: Role = Role(moves_from_agpr, |s| s.operand(0));
pub const MEMORY_READS_VGPR: Role = Role(is_memory, |s| s.reads() & s.operands_from(0) & Resource::VGPRS);
pub const PARTIAL_WRITE: Role = Role(writes_part, |s| s.operand(0) & Resource::VGPRS);
pub const DIV_FMAS: Role = Role(|s| s.is(Trait::DivFmas), |_| Resource::VCC);
/// With its destination, which the lanes without a source keep.
pub const DPP_READS: Role = Role(is_dpp, vgprs);
pub const DPP_EXEC: Role = Role(is_dpp, |_| Resource::EXEC);
pub const LANE_SELECT: Role = Role(|s| s.is(Trait::SelectsLane), |s| s.operand(2));
pub const LANE_READS: Role = Role(|s| s.is(Trait::ReadsLane), |s| s.operand(1));
pub const LANE_ACCESS_EXEC: Role = Role(|s| LANE_SELECT.0(s) || LANE_READS.0(s), |_| Resource::EXEC);
pub const PERMLANE_EXEC: Role = Role(|s| s.is(Trait::Permlane), |_| Resource::EXEC);
pub const PERMLANE_OPERANDS: Role = Role(PERMLANE_EXEC.0, |s| s.operands_from(0));

pub const SALU_WRITES_SGPR: Role = Role(|s| s.is_salu() && s.has_destination(), |s| s.operand(0) & Resource::SGPRS);
pub const SALU_WRITES_M0: Role = Role(is_scalar_work, |s| s.writes() & Resource::M0);
pub const OTHER_READS_EXEC: Role = Role(|s| !s.is_valu(), |s| s.reads() & Resource::EXEC);
pub const SCALAR_MEMORY: Role = Role(|s| s.is_smem(), |_| Resource::WHOLE_WAVE);
pub const WRITES_ALL_VCC: Role = Role(|s| vcc_halves_written(s) == 2, |_| Resource::WHOLE_WAVE);
pub const WRITES_HALF_VCC: Role = Role(|s| vcc_halves_written(s) == 1, |_| Resource::WHOLE_WAVE);
pub const READS_VCCZ: Role = Role(|s| s.reads_vccz(), |_| Resource::WHOLE_WAVE);
pub const SCALAR_STORE: Role = Role(|s| s.is_scalar_store(), |_| Resource::WHOLE_WAVE);
pub const END_OF_WAVE: Role = Role(|s| s.opcode.control == Control::End, |_| Resource::WHOLE_WAVE);
pub const SET_PRIORITY: Role = Role(|s| s.is(Trait::SetsPriority), |_| Resource::WHOLE_WAVE);
pub const LOWER_PRIORITY: Role = Role(|s| SET_PRIORITY.0(s) && s.last_field() == Some(0), |_| Resource::WHOLE_WAVE);
pub const EXPORT: Role = Role(|s| s.is_export(), |_| Resource::WHOLE_WAVE);
pub const ANY: Role = Role(|_| true, |_| Resource::WHOLE_WAVE);
pub const ORDERED_GDS: Role = Role(|s| s.is(Trait::OrderedGds), |_| Resource::WHOLE_WAVE);
pub const LONG_IMAGE: Role = Role(|s| s.scattered_addresses() > 5, |_| Resource::WHOLE_WAVE);
pub const UNALIGNED_BUFFER_OFFSET: Role = Role(has_unaligned_buffer_offset, |_| Resource::WHOLE_WAVE);
pub const FLAT: Role = Role(|s| s.encoding == Encoding::Flat, |_| Resource::WHOLE_WAVE);
pub const SCALAR_DESTINATION: Role = Role(|s| (s.is_salu() || s.is_smem()) && s.has_destination(), |s| s.operand(0));
pub const ALU_READS_SGPR: Role = Role(|s| (s.is_salu() || s.is_valu()) && s.may_touch_sgprs(), |s| s.reads());
/// The code on the other side of a call or a return cannot know what is pending.
pub const ALU_READS_OR_LEAVES: Role =
    Role(ALU_READS_SGPR.0, |s| if leaves_function(s) { ResourceSet::ALL } else { s.reads() });
pub const VALU_READS_OR_LEAVES: Role = Role(|s| VALU_READS_SGPR.0(s) || leaves_function(s), ALU_READS_OR_LEAVES.1);
pub const SETREG: Role = Role(|s| s.is(Trait::WritesHwreg), hardware_register);
pub const GETREG: Role = Role(|s| s.is(Trait::ReadsHwreg), hardware_register);
pub const RETURN_FROM_TRAP: Role =
    Role(|s| s.opcode.control == Control::ReturnFromTrap, |_| ResourceSet::from_iter([Resource::hardware(TRAPSTS)]));
pub const DENORM_MODE: Role = Role(|s| s.is(Trait::SetsDenormMode), |_| Resource::WHOLE_WAVE);
pub const NOT_A_NOP: Role = Role(|s| !s.is(Trait::ScalarNop), |_| Resource::WHOLE_WAVE);
pub const RELEASE_VGPRS: Role =
    Role(|s| s.is(Trait::PlainMessage) && s.last_field() == Some(DEALLOC_VGPRS), |_| Resource::WHOLE_WAVE);
pub const BRANCH: Role = Role(|s| s.is_branch(), |_| Resource::WHOLE_WAVE);
pub const MESSAGE_OR_GDS: Role =
    Role(|s| s.is(Trait::Message) || s.is(Trait::TraceData) || s.has(Modifier::Gds), |_| Resource::M0);
pub const M0_ADDRESSING: Role = Role(addresses_by_m0, |_| Resource::M0);

pub const SMEM_READS: Role = Role(|s| s.is_smem(), |s| s.reads());
pub const SCALAR_BUFFER_READS: Role = Role(|s| s.is(Trait::ScalarBuffer), |s| s.reads());
pub const VMEM_READS: Role = Role(|s| s.is_vmem(), |s| s.reads());
pub const MEMORY_SCALARS: Role = Role(is_memory, |s| s.reads() & Resource::SCALARS);
pub const MEMORY_VGPRS: Role = Role(is_memory, vgprs);
pub const WIDE_STORE_DATA: Role = Role(stores_late, |s| s.store_data());
pub const FLOAT_ATOMIC: Role = Role(|s| s.is_vmem() && s.is(Trait::FloatAtomic), |_| Resource::WHOLE_WAVE);
pub const PARAMETER_LOAD: Role = Role(|s| s.encoding == Encoding::LdsDirect, |s| s.operand(0));
pub const LDS: Role = Role(|s| s.is_lds(), |_| Resource::WHOLE_WAVE);
pub const SEGMENT_MEMORY: Role = Role(|s| s.is_vmem() && s.encoding != Encoding::Flat, |_| Resource::WHOLE_WAVE);

/// gfx11 may keep a lane mask that it has read, until that is rewritten.
pub const MASK_READ: Primer = Primer {
    role: Role(|s| s.is(Trait::MaskSource) || s.is(Trait::DivFmas), lane_mask),
    undone_by: |s| s.writes(),
    is_lasting: false,
};
pub const SCALAR_MEMORY_IN_FLIGHT: Primer = Primer {
    role: SCALAR_MEMORY,
    undone_by: |s| if waits_for_lgkm(s) { Resource::WHOLE_WAVE } else { ResourceSet::NONE },
    is_lasting: false,
};
pub const JUST_EXPORTED: Primer = Primer { role: EXPORT, undone_by: |_| Resource::WHOLE_WAVE, is_lasting: false };
/// gfx12 keeps every SGPR pair that a VALU instruction has read.
pub const PAIR_READ: Primer = Primer {
    role: Role(VALU_READS_SGPR.0, |s| Resource::pairs(VALU_READS_SGPR.1(s))),
    undone_by: |_| ResourceSet::NONE,
    is_lasting: true,
};

const TRAPSTS: i64 = 3;
const DEALLOC_VGPRS: i64 = 3;

fn vgprs(instr: &MachineInstr) -> ResourceSet {
    (instr.reads() | instr.writes()) & Resource::VGPRS
}

/// The masks of which an operand asks whether they are zero.
fn zero_flags(instr: &MachineInstr) -> ResourceSet {
    instr.operands.iter().fold(ResourceSet::NONE, |all, operand| match operand.kind {
        OperandKind::Special("src_vccz") => all | Resource::VCC,
        OperandKind::Special("src_execz") => all | Resource::EXEC,
        _ => all,
    })
}

fn vcc_halves_written(instr: &MachineInstr) -> usize {
    if instr.operands_from(0).meets(Resource::VCC) { (instr.writes() & Resource::VCC).iter().count() } else { 0 }
}

fn has_unaligned_buffer_offset(instr: &MachineInstr) -> bool {
    matches!(instr.encoding, Encoding::Mubuf | Encoding::Mtbuf)
        && instr.modifier(Modifier::Offset).is_some_and(|offset| offset & 6 != 0)
}

pub fn is_raised_priority(instr: &MachineInstr) -> bool {
    instr.last_field().is_some_and(|priority| priority & 3 >= 2)
}

/// `s_waitcnt`, or a form of it for one counter of memory.
pub fn is_waitcnt(instr: &MachineInstr) -> bool {
    matches!(instr.opcode.wait, Some(Wait::Counts | Wait::One(_)))
}

pub fn is_idle(instr: &MachineInstr) -> bool {
    instr.is(Trait::ScalarNop) || is_waitcnt(instr) || instr.opcode.wait == Some(Wait::Dependencies)
}

pub fn waits_for_lgkm(instr: &MachineInstr) -> bool {
    instr.leaves(Counter::Lds) == Some(0)
}

/// Even `null` counts as one.
pub fn has_scalar_result(instr: &MachineInstr) -> bool {
    let discards_carry = instr.operands.get(1).is_some_and(|it| it.kind == OperandKind::Null);
    instr.is_valu()
        && (discards_carry || instr.is(Trait::Compare) || instr.writes().meets(Resource::SGPRS | Resource::EXEC))
}

fn hardware_register(instr: &MachineInstr) -> ResourceSet {
    instr.last_field().map(Resource::hardware).into_iter().collect()
}

fn lane_mask(instr: &MachineInstr) -> ResourceSet {
    if DIV_FMAS.0(instr) { Resource::VCC } else { instr.operand(instr.operands.len() - 1) }
}

/// llc 22 takes a flat access to settle it too, though earlier releases do not take one to cause it.
pub fn settles_memory(instr: &MachineInstr) -> bool {
    instr.is_lds() || instr.is_vmem() || instr.leaves(Counter::Store) == Some(0)
}

fn valu_may_write_scalar(instr: &MachineInstr) -> bool {
    instr.is(Trait::ScalarResult) || instr.result_count() > 1
}

pub fn is_memory(instr: &MachineInstr) -> bool {
    instr.is_vmem() || instr.is_lds()
}

fn moves_to_agpr(instr: &MachineInstr) -> bool {
    instr.is(Trait::AgprMove) && instr.operand(0).meets(Resource::AGPRS)
}

fn moves_from_agpr(instr: &MachineInstr) -> bool {
    instr.is(Trait::AgprMove) && !instr.operand(0).meets(Resource::AGPRS)
}

fn is_dpp(instr: &MachineInstr) -> bool {
    instr.has(Modifier::DppCtrl)
}

fn leaves_function(instr: &MachineInstr) -> bool {
    instr.is_call() || instr.opcode.control == Control::IndirectJump
}

fn addresses_by_m0(instr: &MachineInstr) -> bool {
    let reads_lds = instr.operands.iter().any(|it| it.kind == OperandKind::Special("src_lds_direct"));
    reads_lds
        || INTERPOLATION.0(instr)
        || instr.is_salu() && !instr.opcode.indexed_operands.is_empty()
        || instr.is(Trait::LaneAddressed)
        || instr.loads_to_lds()
}

/// A store of more than two words reads the rest a cycle later, unless an SGPR offset has delayed it anyway.
fn stores_late(instr: &MachineInstr) -> bool {
    let is_late = match instr.encoding {
        Encoding::Mubuf | Encoding::Mtbuf => instr.operand(3) == ResourceSet::NONE,
        encoding => instr.is_vmem() && encoding != Encoding::Image,
    };
    is_late && instr.store_data().iter().count() > 2
}

/// Whether it places its result anywhere but at the bottom of a whole register.
fn writes_part(instr: &MachineInstr) -> bool {
    const DWORD: i64 = 6;
    let selects = instr.modifier(Modifier::OpSel).unwrap_or(0);
    let sources = instr.operands.len().saturating_sub(1);
    instr.modifier(Modifier::DstSel).is_some_and(|select| select != DWORD)
        || instr.encoding == Encoding::Vop3 && selects >> sources != 0
        || instr.is(Trait::WritesChosenByte) && selects >> 2 != 0
        || instr.is(Trait::WritesByte)
}

pub fn is_scalar_work(instr: &MachineInstr) -> bool {
    instr.is_salu() && instr.encoding != Encoding::Sopp && !instr.is_wait() && !instr.is(Trait::BypassesAlu)
}

/// The SALU waits by itself for the VALU's writes.
pub fn salu_reads(instr: &MachineInstr, resources: ResourceSet) -> bool {
    instr.is_salu() && instr.reads().meets(resources)
}

pub fn commits_sgprs(instr: &MachineInstr) -> bool {
    instr.is_smem() || matches!(instr.encoding, Encoding::Mubuf | Encoding::Mtbuf | Encoding::Image)
}

pub fn has_drained_valus(instr: &MachineInstr) -> bool {
    instr.drains(VA_VDST) || is_memory(instr) || instr.is_export()
}

pub fn has_read_memory_sources(instr: &MachineInstr) -> bool {
    let waits_for_all = Counter::of_loads(instr.target()).iter().all(|&counter| instr.leaves(counter) == Some(0));
    instr.is_valu() || instr.drains(VM_VSRC) || waits_for_all
}

pub fn waits_for_sources(instr: &MachineInstr) -> bool {
    let can_wait = PARAMETER_LOAD.0(instr) && instr.target().has(Feature::LdsWaitVmSrc);
    can_wait && instr.modifier(Modifier::WaitVmVsrc).unwrap_or(0) == 0
}

/// A parameter load says how many VALU instructions may still run. Transcendental ones finish out of order.
pub fn outruns_valu(it: &Encounter) -> bool {
    let is_ordered = !it.between.iter().chain([it.producer]).any(|instr| instr.is(Trait::Transcendental));
    let allowed = if is_ordered { it.age.into() } else { 0 };
    it.consumer.modifier(Modifier::WaitVaVdst).unwrap_or(0) > allowed
}

pub fn half(instr: &MachineInstr, position: usize) -> Option<(Reg, bool)> {
    match instr.operands.get(position)?.kind {
        OperandKind::Half { reg, high } => Some((reg, high)),
        _ => None,
    }
}

/// Whether one instruction writes an operand of another. The halves of a register are apart when both name them.
pub fn feeds(writer: &MachineInstr, reader: &MachineInstr, position: usize) -> bool {
    reader.operand(position).meets(writer.writes())
        && half(writer, 0).is_none_or(|(reg, high)| half(reader, position) != Some((reg, !high)))
}

pub fn reads_written_half(it: &Encounter) -> bool {
    half(it.producer, 0).is_none()
        || it.consumer.dual.is_some()
        || (0..it.consumer.operands.len()).any(|position| feeds(it.producer, it.consumer, position))
}

/// The same dot product can take its last result as the addend at once.
pub fn is_not_accumulation(it: &Encounter) -> bool {
    it.producer.opcode != it.consumer.opcode
        || it.producer.writes().meets(it.consumer.operand(1) | it.consumer.operand(2))
}
