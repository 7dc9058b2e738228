//! The hazard table. Its figures are those that LLVM 22 compiles by.

use waveproof_asm::opcode::{Counter, Trait};
use waveproof_asm::target::Feature::{self, *};

use super::machine_instr::MachineInstr;
use super::matrix::*;
use super::resource::{Resource, ResourceSet};
use super::roles::*;
use super::rule::{Cure, Primer, Role, Rule, Targets, Window};

#[rustfmt::skip]
pub(super) static RULES: &[Rule] = &[
    // GCN and CDNA leave some dependencies to the program, which must put wait states between.
    nops(4, "VALU write of an SGPR, then a scalar load", SmrdReadValuDefHazard, VALU_WRITES_SCALAR, SMEM_READS),
    nops(4, "SALU write of an SGPR, then s_buffer_load", SmrdReadValuDefHazard, SALU_WRITES_SGPR, SCALAR_BUFFER_READS),
    nops(5, "VALU write of an SGPR, then vector memory", VmemReadSgprValuDefHazard, VALU_WRITES_SCALAR, VMEM_READS),
    nops(4, "VALU write of an SGPR, then a lane select", DataDependencyHazards, VALU_WRITES_SCALAR, LANE_SELECT),
    nops(4, "VALU write of VCC, then v_div_fmas", DataDependencyHazards, VALU_WRITES_SGPR, DIV_FMAS),
    nops(2, "write of a VGPR, then DPP", DppHazards, WRITES_VGPR, DPP_READS),
    nops(5, "VALU write of a mask, then its zero flag", DataDependencyHazards, VALU_WRITES_SCALAR, ZERO_FLAG_SOURCES),
    nops(1, "interpolation, then a read of a lane", InterpReadLaneHazard, INTERPOLATION, LANE_READS),
    nops(5, "VALU write of EXEC, then DPP", DppHazards, VALU_WRITES_EXEC, DPP_EXEC),
    nops(2, "s_setreg, then s_getreg", DataDependencyHazards, SETREG, GETREG),
    nops(1, "s_setreg, then s_setreg", DataDependencyHazards, SETREG, SETREG).unless(SlowSetreg),
    nops(2, "s_setreg, then s_setreg", SlowSetreg, SETREG, SETREG),
    nops(1, "s_setreg of TRAPSTS, then s_rfe", RfeHazards, SETREG, RETURN_FROM_TRAP),
    nops(1, "SALU write of M0, then a message or GDS", ReadM0SendMsgHazard, SALU_WRITES_M0, MESSAGE_OR_GDS),
    nops(1, "SALU write of M0, then an index or LDS base", ReadM0MovRelInterpHazard, SALU_WRITES_M0, M0_ADDRESSING),
    nops(1, "wide store, then a VALU write of its data", WideStoreHazard, WIDE_STORE_DATA, VALU_WRITES_VGPR)
        .unless(Cdna3),
    nops(2, "wide store, then a VALU write of its data", Cdna3, WIDE_STORE_DATA, VALU_WRITES_VGPR),
    nops(2, "VALU write of a VGPR, then v_accvgpr_write", Agprs, PLAIN_VGPR_WRITE, TO_AGPR_READS).unless(Cdna2),
    nops(4, "VALU write of EXEC, then v_accvgpr_write", Agprs, VALU_WRITES_EXEC, TO_AGPR_READS).unless(Cdna2),
    nops(3, "v_accvgpr_write, then v_accvgpr_read", Agprs, TO_AGPR_WRITES, FROM_AGPR_READS).unless(Cdna2),
    nops(2, "v_accvgpr_read, then a load or store", Agprs, FROM_AGPR_WRITES, MEMORY_READS_VGPR).unless(Cdna2),
    nops(3, "dot product, then a read of its result", Cdna2, DOT_WRITES, VECTOR_READS)
        .only_if(|it| it.consumer.opcode.matrix.is_none() && is_not_accumulation(it)),
    nops(3, "dot product, then a write of its result", Cdna2, DOT_WRITES, WRITES_VGPR)
        .only_if(|it| it.consumer.opcode.matrix.is_none() && it.producer.opcode != it.consumer.opcode),
    nops(1, "transcendental result, then another VALU", Cdna3, TRANS_WRITES, PLAIN_VALU_READS),
    nops(1, "write of part of a VGPR, then a VALU", Cdna3, PARTIAL_WRITE, VALU_TOUCHES_VGPR),
    nops(2, "VALU write of an SGPR, then a VALU read", Cdna3, VALU_WRITES_SGPR, VALU_READS_SGPR),
    nops(2, "VALU write of EXEC or M0, then a VALU operand", Cdna3, VALU_WRITES_SPECIAL, VALU_SOURCES),
    nops(4, "VALU write of EXEC, then a lane access", Cdna3, VALU_WRITES_EXEC, LANE_ACCESS_EXEC),
    nops(1, "VALU write of a VGPR, then a read of a lane", Cdna3, VALU_WRITES_VGPR, LANE_READS),
    nops(4, "v_cmpx, then a permlane", Cdna4, VALU_WRITES_EXEC, PERMLANE_EXEC),
    nops(2, "VALU write of a VGPR, then a permlane", Cdna4, VALU_WRITES_VGPR, PERMLANE_OPERANDS),

    // An MFMA runs on beside the instructions after it.
    nops(4, "VALU write of EXEC, then an MFMA", Agprs, VALU_WRITES_EXEC, MFMA_EXEC),
    nops(2, "VALU write of a register, then an MFMA", Agprs, PLAIN_VGPR_WRITE, MFMA_READS_VGPR).unless(Cdna2),
    nops(2, "VALU write of a register, then an MFMA", Cdna2, PLAIN_VALU_WRITES, MFMA_READS),
    nops(1, "v_accvgpr_write, then an MFMA's addend", Agprs, TO_AGPR_WRITES, MFMA_ADDEND).unless(Cdna2),
    nops(3, "v_accvgpr_write, then an MFMA's factor", Agprs, TO_AGPR_WRITES, MFMA_FACTORS).unless(Cdna2),
    passes(before_addend, "MFMA result, then an MFMA's addend", MFMA_WRITES, MFMA_ADDEND),
    passes(before_factor, "MFMA result, then an MFMA's factor", MFMA_WRITES, MFMA_FACTORS),
    passes(before_read, "MFMA result, then a read of it", MFMA_WRITES, OTHER_READS),
    passes(before_write, "MFMA result, then a write of it", MFMA_WRITES, OTHER_WRITES),
    passes(before_reuse, "MFMA addend, then a write of it", XDL_ADDEND, OTHER_WRITES),
    nops(2, "f64 MFMA, then an f64 FMA", Cdna2, DGEMM, DOUBLE_FMA),
    nops(2, "VALU write of a VGPR, matrix work, then a load or store", Agprs, PLAIN_VALU_WRITES, MEMORY_READS_VGPR)
        .unless(Cdna3).only_if(has_matrix_work_between),
    until(Cure::Insert("v_nop"), "WMMA result, then a WMMA's factor", WmmaResultHazard, WMMA_WRITES, WMMA_FACTORS)
        .within(Window::Valus(1)),

    // VCCZ is a bit of its own, which only a write of all of VCC brings up to date.
    until(Cure::Insert(WAIT_FOR_LGKM), "scalar memory in flight, then VCCZ", ReadVcczBug, SCALAR_MEMORY, READS_VCCZ)
        .closed_by(waits_for_lgkm),
    stale_vccz("scalar memory, then VCCZ", ReadVcczBug, SCALAR_MEMORY),
    stale_vccz("write of VCC during scalar memory, then VCCZ", ReadVcczBug, WRITES_ALL_VCC)
        .after(SCALAR_MEMORY_IN_FLIGHT),
    stale_vccz("write of half of VCC, then VCCZ", PartialVccWriteHazard, WRITES_HALF_VCC),

    until(Cure::Insert("s_dcache_wb"), "scalar store, then the end of the wave",
        ScalarStores, SCALAR_STORE, END_OF_WAVE)
        .closed_by(|s| s.is(Trait::WritesBackScalarCache)),
    until(Cure::Insert(WAIT_FOR_LGKM), "ordered GDS operation, then anything but a wait", OrderedGds, ORDERED_GDS, ANY)
        .closed_by(waits_for_lgkm).only_if(|it| !waits_for_lgkm(it.consumer)),
    nops(2, "ordered GDS operation, then the end of the wave", OrderedGds, ORDERED_GDS, END_OF_WAVE).disputed(),

    // RDNA checks dependencies itself, but for these.
    nops(3, "float atomic, then s_denorm_mode", FpAtomicToDenormModeHazard, FLOAT_ATOMIC, DENORM_MODE)
        .closed_by(|s| s.is_valu() || is_waitcnt(s)),
    nops(1, "anything but s_nop, then the release of VGPRs", DeallocVgprs, NOT_A_NOP, RELEASE_VGPRS),
    until(Cure::None, "release of VGPRs, then a use of one", DeallocVgprs, RELEASE_VGPRS, USES_VGPRS),
    nops(1, "long image instruction, then a buffer offset", NsaToVmemBug, LONG_IMAGE, UNALIGNED_BUFFER_OFFSET),
    until(Cure::Insert("s_setprio 0"), "last export, then anything but s_setprio 0",
        RequiredExportPriority, EXPORT, ANY)
        .closed_by(|_| true).only_if(|it| !it.consumer.is_export() && !LOWER_PRIORITY.0(it.consumer)),
    nops(2, "s_setprio 0 after an export, then work", RequiredExportPriority, LOWER_PRIORITY, ANY)
        .after(JUST_EXPORTED).only_if(|it| !is_idle(it.consumer)),
    until(Cure::Insert("s_waitcnt_expcnt null, 0"), "export, then a raised priority",
        RequiredExportPriority, EXPORT, SET_PRIORITY)
        .closed_by(|s| s.leaves(Counter::Export) == Some(0)).only_if(|it| is_raised_priority(it.consumer)),
    until(Cure::IdleMove, "v_cmpx, then a permlane", VcmpxPermlaneHazard, VALU_WRITES_EXEC, PERMLANE_EXEC)
        .closed_by(|s| s.is_valu() && !s.is(Trait::VectorNop)),
    until(Cure::Drain(VM_VSRC), "vector memory read of an SGPR, then a scalar write",
        VmemToScalarWriteHazard, MEMORY_SCALARS, SCALAR_DESTINATION)
        .closed_by(has_read_memory_sources),
    until(Cure::Insert("s_mov_b32 null, 0"), "scalar load's read of an SGPR, then a VALU write",
        SmemToVectorWriteHazard, SMEM_READS, VALU_WRITES_SCALAR)
        .closed_by(|s| waits_for_lgkm(s) || is_scalar_work(s)),
    until(Cure::Drain(SA_SDST), "read of EXEC outside the VALU, then a VALU write",
        VcmpxExecWarHazard, OTHER_READS_EXEC, VALU_WRITES_EXEC)
        .closed_by(|s| s.drains(SA_SDST) || has_scalar_result(s)),
    across_branch("LDS, a branch, then vector memory", LDS, SEGMENT_MEMORY),
    across_branch("vector memory, a branch, then LDS", SEGMENT_MEMORY, LDS),
    across_branch("LDS, a branch, then flat memory", LDS, FLAT).disputed(),
    across_branch("flat memory, a branch, then LDS", FLAT, LDS).disputed(),
    until(Cure::Drain(VA_VDST), "transcendental result, then a VALU read",
        ValuTransUseHazard, TRANS_WRITES, VALU_READS_VGPR)
        .within(Window::ValusOrTwoTranscendentals(6)).closed_by(has_drained_valus).only_if(reads_written_half),
    until(Cure::Drain(VA_VDST), "VALU use of a VGPR, then an LDS parameter load",
        ParameterLoads, VALU_TOUCHES_VGPR, PARAMETER_LOAD)
        .within(Window::Valus(15)).closed_by(has_drained_valus).only_if(outruns_valu),
    until(Cure::Drain(VM_VSRC), "memory use of a VGPR, then an LDS parameter load",
        ParameterLoads, MEMORY_VGPRS, PARAMETER_LOAD)
        .closed_by(|s| has_read_memory_sources(s) || s.is_export() || waits_for_sources(s))
        .only_if(|it| !waits_for_sources(it.consumer)),
    rewritten(SA_SDST, "lane mask rewritten by the SALU, then read",
        ValuMaskWriteHazard, MASK_READ, SALU_WRITES_SGPR, ALU_READS_SGPR)
        .in_wave64().closed_by(|s| s.drains(SA_SDST)),
    rewritten(VA_SDST, "lane mask rewritten by a VALU, then read",
        ValuMaskWriteHazard, MASK_READ, VALU_WRITES_NUMBERED, VALU_READS_SGPR)
        .in_wave64().closed_by(|s| s.drains(VA_SDST) || salu_reads(s, Resource::SGPRS - Resource::VCC)),
    rewritten(VA_VCC, "VCC as a mask rewritten by a VALU, then read",
        ValuMaskWriteHazard, MASK_READ, VALU_WRITES_VCC, VALU_READS_SGPR)
        .in_wave64().closed_by(|s| s.drains(VA_VCC) || salu_reads(s, Resource::VCC)),
    rewritten(SA_SDST, "VALU source rewritten by the SALU, then read",
        ValuReadSgprHazard, PAIR_READ, SALU_WRITES_SGPR, ALU_READS_OR_LEAVES)
        .closed_by(|s| s.drains(SA_SDST) || commits_sgprs(s)),
    rewritten(VA_SDST, "VALU source rewritten by a VALU, then read",
        ValuReadSgprHazard, PAIR_READ, VALU_WRITES_NUMBERED, VALU_READS_OR_LEAVES)
        .closed_by(|s| s.drains(VA_SDST) || commits_sgprs(s) || salu_reads(s, Resource::SGPRS - Resource::VCC)),
    rewritten(VA_VCC, "VCC as a source rewritten by a VALU, then read",
        ValuReadSgprHazard, PAIR_READ, VALU_WRITES_VCC, VALU_READS_OR_LEAVES)
        .closed_by(|s| s.drains(VA_VCC) || commits_sgprs(s) || salu_reads(s, Resource::VCC)),
];

const WAIT_FOR_LGKM: &str = "s_waitcnt lgkmcnt(0)";

/// A hazard that lasts until some instruction closes it.
const fn until(cure: Cure, name: &'static str, feature: Feature, producer: Role, consumer: Role) -> Rule {
    let window = Window::Forever;
    let (primer, is_disputed) = (None, false);
    Rule {
        name,
        targets: Targets::with(feature),
        primer,
        producer,
        consumer,
        window,
        closed_by: |_| false,
        only_if: |_| true,
        cure,
        is_disputed,
    }
}

const fn stale_vccz(name: &'static str, feature: Feature, producer: Role) -> Rule {
    until(Cure::Insert("s_mov_b64 vcc, vcc"), name, feature, producer, READS_VCCZ).closed_by(WRITES_ALL_VCC.0)
}

const fn nops(wait_states: u8, name: &'static str, feature: Feature, producer: Role, consumer: Role) -> Rule {
    until(Cure::Nops, name, feature, producer, consumer).within(Window::WaitStates(wait_states))
}

const fn passes(
    count: fn(&MachineInstr, &MachineInstr) -> u8,
    name: &'static str,
    producer: Role,
    consumer: Role,
) -> Rule {
    until(Cure::Nops, name, Agprs, producer, consumer).within(Window::Passes(count))
}

/// An SGPR that a VALU instruction has read is written again, and the next read may get the old value.
const fn rewritten(
    counter: &'static str,
    name: &'static str,
    feature: Feature,
    primer: Primer,
    producer: Role,
    consumer: Role,
) -> Rule {
    let rule = until(Cure::Drain(counter), name, feature, producer, consumer);
    Rule { primer: Some(primer), ..rule.within(Window::UntilRewritten) }
}

const fn across_branch(name: &'static str, first: Role, second: Role) -> Rule {
    let rule = until(Cure::Insert("s_waitcnt_vscnt null, 0"), name, LdsBranchVmemWarHazard, BRANCH, second)
        .closed_by(settles_memory);
    let undone_by = |instr: &MachineInstr| if settles_memory(instr) { Resource::WHOLE_WAVE } else { ResourceSet::NONE };
    Rule { primer: Some(Primer { role: first, undone_by, is_lasting: false }), ..rule }
}
