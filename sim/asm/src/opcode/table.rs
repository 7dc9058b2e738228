//! What is true of which mnemonics, on every target that has them.
//!
//! Where an opcode has one value, the first row that matches gives it. Where it has a set, every such row adds to it.

use super::Implicit::*;
use super::Role::*;
use super::Trait::*;
use super::{Access, Control, Counter, Implicit, IndexedOperand, Role, Trait, Unit, Wait};
use crate::Encoding;

type Rows<T> = &'static [(T, &'static str)];

/// The encodings that settle it. `v_interp_p2_f32` accumulates in another one.
pub(super) fn roles_of(encoding: Encoding) -> Option<&'static [Role]> {
    match encoding {
        Encoding::Sopc | Encoding::Sopp | Encoding::Export | Encoding::Data => Some(&[]),
        Encoding::Vinterp | Encoding::LdsDirect => Some(&[Write]),
        _ => None,
    }
}

/// Any other opcode writes its first operand.
#[rustfmt::skip]
pub(super) const ROLES: Rows<&[Role]> = &[
    (&[Write],                "ds_{read,load}* ds_*_rtn* ds_{,b}permute_* ds_swizzle_b32
                               ds_{append,consume,ordered_count}"),
    (&[],                     "ds_* *_store* s_{set,cmpk,wait,cbranch,rfe,sleep,barrier}* s_alloc_vgpr
                               s_{,buffer_}prefetch_* s_atc_probe* s_dcache_discard*"),
    (&[ReadWrite],            "{buffer,image,s,s_buffer}_atomic_* *mac_* v_*dot2acc_* v_dot{2,4,8}c_* v_cvt_pkaccum_*
                               v_interp_p2_f32 s_{addk,mulk,cmov,bitset}* s_subvector_loop_*"),
    (&[ReadWrite, ReadWrite], "v_swap* v_permlane{16,32}_swap_b32"),
    (&[Write, Write],         "v_{add,sub,subrev}_{,co_,co_ci_}{i,u}32 v_{addc,subb,subbrev}_* v_mad_{,co_}{u64,i64}_*
                               v_div_scale_*"),
];

pub(super) fn implicit_read_of(encoding: Encoding) -> Option<Implicit> {
    match encoding {
        Encoding::Flat | Encoding::Scratch => Some(FlatScratch),
        Encoding::Vintrp | Encoding::LdsDirect => Some(M0),
        _ => None,
    }
}

/// [`Instruction::implicit_reads`](crate::Instruction::implicit_reads) adds EXEC for whatever runs in lanes.
#[rustfmt::skip]
pub(super) const IMPLICIT_READS: Rows<Implicit> = &[
    (Exec, "s_*_{save,wr}exec_* s_cbranch_exec* s_subvector_loop_*"),
    (Vcc,  "s_cbranch_vcc* v_div_fmas_* v_dual_cndmask_b32"),
    (Scc,  "s_cbranch_scc* s_{cselect,cmov}* s_{addc,subb}_u32 s_{add,sub}_co_ci_u32"),
    (M0,   "{s,v}_movrel* v_swaprel_b32 s_set_gpr_idx_{on,idx,mode} s_sendmsg{,halt} s_ttracedata
            v_interp_{p1ll,p1lv,p2,p2_legacy}_f16 ds_*_addtid_b32 ds_{append,consume} *_{load,store}_block"),
];

#[rustfmt::skip]
pub(super) const IMPLICIT_WRITES: Rows<Implicit> = &[
    (Exec, "s_*_{save,wr}exec_* v_cmp{,s}x_* s_subvector_loop_*"),
    (Scc,  "s_{cmp,bitcmp}* s_{add,addk,addc,sub,subb}_{,co_,co_ci_}{i,u}32 s_{min,max,abs,absdiff}_{i,u}32
            s_{and,or,xor,nand,nor,xnor,not,lshl,lshr,ashr,bfe,bcnt,wqm,quadmask}*
            s_barrier_{signal_isfirst,leave} s_alloc_vgpr"),
    (M0,   "s_set_gpr_idx_{on,idx,mode}"),
];

const fn by_m0(position: usize, offset: u32, width: u32) -> IndexedOperand {
    IndexedOperand { position, offset, width }
}

#[rustfmt::skip]
pub(super) const INDEXED_OPERANDS: Rows<&[IndexedOperand]> = &[
    (&[by_m0(1, 0, 32)],                   "{s,v}_movrels_{b32,b64}"),
    (&[by_m0(0, 0, 32)],                   "{s,v}_movreld_{b32,b64}"),
    (&[by_m0(0, 0, 32), by_m0(1, 0, 32)],  "v_movrelsd_b32"),
    (&[by_m0(0, 16, 10), by_m0(1, 0, 10)], "{s,v}_movrelsd_2_b32 v_swaprel_b32"),
];

#[rustfmt::skip]
pub(super) const CONTROL: Rows<Control> = &[
    (Control::Jump,           "s_branch"),
    (Control::Branch,         "s_cbranch_*"),
    (Control::SubvectorLoop,  "s_subvector_loop_*"),
    (Control::Call,           "s_call_b64"),
    (Control::IndirectCall,   "s_swappc_b64"),
    (Control::IndirectJump,   "s_setpc_b64"),
    (Control::End,            "s_endpgm*"),
    (Control::Trap,           "s_trap"),
    (Control::ReturnFromTrap, "s_rfe_*"),
    (Control::Barrier,        "s_barrier"),
    (Control::BarrierSignal,  "s_barrier_signal*"),
    (Control::BarrierWait,    "s_barrier_wait"),
];

#[rustfmt::skip]
pub(super) const ACCESSES: Rows<Option<Access>> = &[
    (None,                 "ds_{,b}permute_* ds_swizzle_b32 ds_nop"),
    (Some(Access::Load),   "*_load *_load_* ds_read* image_{sample,gather}*"),
    (Some(Access::Store),  "*_store *_store_* ds_write*"),
    (Some(Access::Other),  "image_{get,bvh}* ds_{gws,bvh}_*"),
    (Some(Access::Atomic), "*_atomic_* ds_*"),
];

pub(super) fn counter_of(unit: Unit) -> Option<Counter> {
    match unit {
        Unit::Smem => Some(Counter::Scalar),
        Unit::Vmem => Some(Counter::Load),
        Unit::Lds => Some(Counter::Lds),
        Unit::LdsDirect | Unit::Export => Some(Counter::Export),
        Unit::Salu | Unit::Valu | Unit::None => None,
    }
}

/// The exceptions to that. No compiler relies on a cache instruction to raise a counter, before gfx12.
#[rustfmt::skip]
pub(super) const COUNTERS: Rows<Option<Counter>> = &[
    (None,                  "ds_nop buffer_{wb,inv,gl0_inv,gl1_inv}*"),
    (Some(Counter::Store),  "{flat,global,scratch,buffer,tbuffer,image}_store* global_wb*"),
    (Some(Counter::Sample), "image_{sample,gather,get_lod,msaa}*"),
    (Some(Counter::Bvh),    "image_bvh*"),
    (Some(Counter::Scalar), "s_sendmsg_rtn_* s_get_barrier_state s_barrier_{signal_isfirst,leave}"),
];

#[rustfmt::skip]
pub(super) const WAITS: Rows<Wait> = &[
    (Wait::Counts,                  "s_waitcnt"),
    (Wait::One(Counter::Load),      "s_waitcnt_vmcnt s_wait_loadcnt"),
    (Wait::One(Counter::Store),     "s_waitcnt_vscnt s_wait_storecnt"),
    (Wait::One(Counter::Export),    "s_waitcnt_expcnt s_wait_expcnt"),
    (Wait::One(Counter::Lds),       "s_waitcnt_lgkmcnt s_wait_dscnt"),
    (Wait::One(Counter::Sample),    "s_wait_samplecnt"),
    (Wait::One(Counter::Bvh),       "s_wait_bvhcnt"),
    (Wait::One(Counter::Scalar),    "s_wait_kmcnt"),
    (Wait::WithLds(Counter::Load),  "s_wait_loadcnt_dscnt"),
    (Wait::WithLds(Counter::Store), "s_wait_storecnt_dscnt"),
    (Wait::Dependencies,            "s_waitcnt_depctr s_wait_alu"),
    (Wait::Idle,                    "s_wait_idle"),
    (Wait::Event,                   "s_wait_event"),
];

#[rustfmt::skip]
pub(super) const TRAITS: Rows<Trait> = &[
    (Move,                    "{s,v}_mov_{b32,b64} v_{pk,dual}_mov_b32"),
    (WordMove,                "v_{,dual_}mov_b32"),
    (AgprMove,                "v_accvgpr_*"),
    (MaskLogic,               "s_{and,or,xor,nand,nor,xnor,not,mov_,cselect}*"),
    (Add,                     "s_add_* v_add_{,co_,nc_}u32 v_add_i32"),
    (WideShiftAdd,            "v_lshl_add_u64"),
    (LowWordSum,              "s_{add,sub}_{,co_}u32"),
    (HighWordSum,             "s_{addc,subb}_u32 s_{add,sub}_co_ci_u32"),
    (ExtendsHalf,             "s_sext_i32_i16"),
    (WideShift,               "v_{lshl,lshr}rev_b64 v_ashrrev_i64"),
    (WideMultiplyAdd,         "v_mad_{u64_u32,i64_i32}"),
    (BytePermute,             "v_perm_b32"),
    (BitFieldExtract,         "v_bfe_*"),
    (TruthTable,              "v_bitop3_*"),
    (Median,                  "v_med3_*"),
    (SaturatingPack,          "v_sat_pk_*"),
    (ShiftingPack,            "v_ashr_pk_*"),
    (Compare,                 "v_cmp*"),
    (Transcendental,          "v_{exp,log,rcp,rsq,sqrt,sin,cos}_*"),
    (FusedMultiplyAdd,        "*_fma*"),
    (DivFmas,                 "v_div_fmas_*"),
    (DotProduct,              "v_dot*"),
    (DotOfTwo,                "v_{,dual_}dot2*"),
    (DotOfFour,               "v_dot4*"),
    (MixedFma,                "v_fma_mix*"),
    (MixedMad,                "v_mad_mix*"),
    (ExtendsFp8,              "v_cvt_f32_{fp8,bf8}"),
    (Converts32Elements,      "v_cvt_scalef32_{pk32,sr_pk32,2xpk16}_*"),
    (EarlyClobber,            "v_cvt_scalef32_{pk32,sr_pk32,2xpk16,sr_pk_fp4}_*"),
    (FirstInterpolation,      "v_interp_p1_f32"),

    (Commutative,             "{s,v}_{and,or,xor,nand,nor,xnor}_{b32,b64} v_{or3,xor3}_b32 v_add3_u32
                               {s,v}_cmp_{eq,ne,lg}_{i,u}{16,32,64}
                               {s,v}_{add,add_nc,mul,mul_lo,mul_hi}_{i,u}{16,32,64} v_mul_{,hi_}{u32_u24,i32_i24}
                               v_{min,max}_{i,u}{16,32}"),
    (CommutativeFirstTwo,     "v_and_or_b32"),
    (ReversedSubtraction,     "v_{subrev,subbrev}_*{i,u}{16,32}"),
    (ReversedShift,           "v_{lshl,lshr,ashr}rev_*"),
    (Elementwise,             "v_pk_{add,sub,mul,mad,fma,min,max,lshl,lshr,ashr}*"),
    (PackedData,              "*_pk*"),
    (SplatsConstants,         "v_pk_fmac_f16"),
    (HalfConstants,           "*_{ldexp,class}_f16"),
    (KeepsHighHalf,           "v_{mac,madak,madmk}_f16 v_{add,sub}_i16"),
    (ClearsHighHalf,          "v_*_legacy_{f16,i16,u16}"),
    (WritesChosenByte,        "v_cvt_{,scalef32_}sr_{fp8,bf8}_* v_cvt_scalef32_pk_fp4_*"),
    (WritesByte,              "v_cvt_scalef32_sr_pk_fp4_*"),
    (ScalarResult,            "v_cmp* v_read{,first}lane_b32 v_s_*"),
    (MaskSource,              "v_cndmask_* v_*_co_ci_u32"),

    (ReadsLane,               "v_read{,first}lane_b32"),
    (WritesLane,              "v_writelane_b32"),
    (SelectsLane,             "v_{read,write}lane_b32"),
    (Permlane,                "v_permlane*"),

    (HalfData,                "*_d16*"),
    (HighHalfData,            "*_d16_hi*"),
    (FloatAtomic,             "*_atomic_f* *_atomic_*_{f16,bf16,f32,f64,flt}"),
    (Transposes,              "global_load_tr_* ds_read_*_tr_*"),
    (ThroughLds,              "*_lds_*"),
    (LaneAddressed,           "ds_*_addtid_b32"),
    (OrderedGds,              "ds_gws_* ds_ordered_count ds_{add,sub}_gs_reg_rtn"),
    (LoadsScalarWords,        "s_load_{dword,b}*"),
    (ScalarBuffer,            "s_buffer_*"),
    (ScalarScratch,           "s_scratch_*"),
    (InvalidatesScalarCache,  "s_dcache_inv"),
    (WritesBackScalarCache,   "s_dcache_wb"),
    (Sample,                  "image_{sample,gather}*"),
    (PointSample,             "image_sample{,_l,_lz}"),

    (ReachesBeyondOperands,   "*{movrel,swaprel,gpr_idx,pc_,reg_,sendmsg,barrier,cbranch}*"),
    (ReadsPc,                 "s_getpc_b64"),
    (ReadsHwreg,              "s_getreg_b32"),
    (WritesHwreg,             "s_setreg_*"),
    (SetsDenormMode,          "s_denorm_mode"),
    (SetsPriority,            "s_setprio"),
    (StartsIndexMode,         "s_set_gpr_idx_on"),
    (AltersLaterInstructions, "s_set_gpr_idx_* s_setvskip"),
    (BranchIfActive,          "s_cbranch_execnz"),
    (BranchIfInactive,        "s_cbranch_execz"),
    (AsksBarrier,             "s_barrier_{signal_isfirst,leave}"),
    (Message,                 "s_sendmsg*"),
    (PlainMessage,            "s_sendmsg"),
    (TraceData,               "s_ttracedata*"),

    (ScalarNop,               "s_nop"),
    (VectorNop,               "v_nop"),
    (BypassesAlu,             "s_version s_setvskip"),
    (Clause,                  "s_clause"),
    (Delay,                   "s_delay_alu"),
    (InstructionPrefetch,     "s_inst_prefetch"),
    (CodeEnd,                 "s_code_end"),
];

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opcode::pattern::matches;
    use crate::target::Target;

    #[test]
    fn every_pattern_matches_some_mnemonic() {
        fn patterns<T>(rows: Rows<T>) -> Vec<&'static str> {
            rows.iter().flat_map(|(_, patterns)| patterns.split_ascii_whitespace()).collect()
        }
        let mnemonics: Vec<&str> = Target::representatives().flat_map(crate::mnemonics).collect();
        let tables = [
            patterns(ROLES),
            patterns(IMPLICIT_READS),
            patterns(IMPLICIT_WRITES),
            patterns(INDEXED_OPERANDS),
            patterns(CONTROL),
            patterns(ACCESSES),
            patterns(COUNTERS),
            patterns(WAITS),
            patterns(TRAITS),
        ];
        for pattern in tables.concat() {
            assert!(mnemonics.iter().any(|name| matches(pattern.as_bytes(), name.as_bytes())), "{pattern}");
        }
    }
}
