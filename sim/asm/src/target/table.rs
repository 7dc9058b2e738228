//! Which processor has which features.
//!
//! Each generation lists all of its own, so that a new one inherits nothing unasked.

use self::Generation::*;
use super::feature::Feature::{self, *};
use super::feature::FeatureSet;

/// The major version of a processor. CDNA is gfx9, and RDNA starts with gfx10.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Generation {
    Gfx6,
    Gfx7,
    Gfx8,
    Gfx9,
    Gfx10,
    Gfx11,
    Gfx12,
}

impl Generation {
    pub(super) const COUNT: usize = Gfx12 as usize + 1;
}

/// Processors that take the same instructions.
pub(super) struct Isa {
    pub generation: Generation,
    pub features: FeatureSet,
    /// Each `gfx` name, with its aliases after slashes. The first stands for them all.
    pub processors: &'static str,
}

/// In the order of the table of instruction forms, which writes runs of them as `gfx900..gfx950`.
#[rustfmt::skip]
pub(super) static ISAS: [Isa; 20] = [
    isa(Gfx6,  &[GFX6],                                 "gfx600/tahiti/generic gfx601/pitcairn/verde \
                                                         gfx602/hainan/oland"),
    isa(Gfx7,  &[GFX7],                                 "gfx700/kaveri/generic-hsa gfx701/hawaii gfx702 \
                                                         gfx703/kabini/mullins gfx704/bonaire gfx705"),
    isa(Gfx8,  &[GFX8],                                 "gfx803/fiji/polaris10/polaris11 gfx801/carrizo \
                                                         gfx802/iceland/tonga gfx805/tongapro"),
    isa(Gfx8,  &[GFX8, &[Xnack]],                       "gfx810/stoney"),
    isa(Gfx9,  &[GFX9],                                 "gfx9-generic"),
    isa(Gfx9,  &[GFX9],                                 "gfx900 gfx902 gfx909 gfx90c"),
    isa(Gfx9,  &[GFX9],                                 "gfx904"),
    isa(Gfx9,  &[GFX9, &[SramEcc]],                     "gfx906"),
    isa(Gfx9,  &[GFX9, &[SramEcc, Agprs]],              "gfx908"),
    isa(Gfx9,  &[GFX9, CDNA2, &[Shift64HighRegBug]],    "gfx90a"),
    isa(Gfx9,  &[GFX9, CDNA2, CDNA3],                   "gfx9-4-generic"),
    isa(Gfx9,  &[GFX9, CDNA2, CDNA3, GFX942],           "gfx942"),
    isa(Gfx9,  &[GFX9, CDNA2, CDNA3, &[Cdna4, OcpFp8]], "gfx950"),
    isa(Gfx10, &[GFX10, RDNA1],                         "gfx1010 gfx10-1-generic"),
    isa(Gfx10, &[GFX10, RDNA1],                         "gfx1011 gfx1012"),
    isa(Gfx10, &[GFX10, RDNA1],                         "gfx1013"),
    isa(Gfx10, &[GFX10, &[Rdna2]],                      "gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 \
                                                         gfx10-3-generic"),
    isa(Gfx11, &[GFX11, GFX11_0],                       "gfx1100 gfx1101 gfx1102 gfx1103 gfx11-generic"),
    isa(Gfx11, &[GFX11, &[RequiredExportPriority]],     "gfx1150 gfx1151 gfx1152 gfx1153"),
    isa(Gfx12, &[GFX12],                                "gfx1200 gfx1201 gfx12-generic"),
];

const fn isa(generation: Generation, features: &[&[Feature]], processors: &'static str) -> Isa {
    Isa { generation, features: FeatureSet::of(features), processors }
}

/// The processors that have a feature although others of their instruction set do not.
pub(super) fn exceptions(feature: Feature) -> &'static [&'static str] {
    match feature {
        Xnack => &["gfx801"],
        SgprInitBug => &["gfx802", "gfx805"],
        LdsBankCount16 => &["gfx702", "gfx703", "gfx705", "gfx810"],
        RequiredExportPriority => &["gfx11-generic"],
        PointSampleAccel => &["gfx1150", "gfx1151", "gfx1152"],
        LargeVgprFile => &["gfx1100", "gfx1101", "gfx1151", "gfx1200", "gfx1201"],
        _ => &[],
    }
}

#[rustfmt::skip]
const GFX6: &[Feature] = &[
    Addr64, OrderedGds, ParameterExports, ZeroFlagSources, LdsDirectSource, TrapBaseRegisters, AllocatedSgprs, IeeeMode,
    Vskip, TrigReducedRange, WaveWideBpermute, RangeCheckedScratch, NarrowLdsPointers, LdsRequiresM0Init,
    BufferElementSize, BufferScalarOffsetBug, StoreDataOnExpcnt, VmemWriteVgprInOrder, DataDependencyHazards,
    SmrdReadValuDefHazard, InterpReadLaneHazard, ReadVcczBug, PartialVccWriteHazard,
];

#[rustfmt::skip]
const GFX7: &[Feature] = &[
    FlatAddressSpace, Addr64, OrderedGds, ParameterExports, ZeroFlagSources, LdsDirectSource, TrapBaseRegisters,
    FlatScratchRegister, SmemLiteralOffset, AllocatedSgprs, IeeeMode, Vskip, TrigReducedRange, WaveWideBpermute,
    UnalignedBufferAccess, RangeCheckedScratch, UsableDsOffset, LdsRequiresM0Init, BufferElementSize,
    BufferScalarOffsetBug, VmemWriteVgprInOrder, DataDependencyHazards, WideStoreHazard, ReadVcczBug,
    PartialVccWriteHazard,
];

#[rustfmt::skip]
const GFX8: &[Feature] = &[
    FlatAddressSpace, ScalarStores, OrderedGds, Insts16Bit, Dpp, VgprIndexMode, ParameterExports, Inv2PiInlineImm,
    ZeroFlagSources, LdsDirectSource, XnackMaskRegister, TrapBaseRegisters, FlatScratchRegister, SmemByteOffset,
    AllocatedSgprs, IeeeMode, Vskip, DppSwapsShiftSources, TrigReducedRange, WaveWideBpermute, UnalignedBufferAccess,
    RangeCheckedScratch, UsableDsOffset, LdsRequiresM0Init, BufferElementSize, BufferFormatExtendsStride,
    BufferRecordsInBytes, VmemWriteVgprInOrder, DataDependencyHazards, VmemReadSgprValuDefHazard, DppHazards,
    SlowSetreg, RfeHazards, ReadM0SendMsgHazard, WideStoreHazard, PartialVccWriteHazard, VmemSoftClauses,
];

#[rustfmt::skip]
const GFX9: &[Feature] = &[
    FlatAddressSpace, FlatGlobalInsts, ScalarStores, OrderedGds, AddNoCarryInsts, Insts16Bit, Dpp, VgprIndexMode,
    ParameterExports, Inv2PiInlineImm, ZeroFlagSources, LdsDirectSource, ApertureRegs, ApertureHwreg, PopsExitingWaveId,
    XnackMaskRegister, FlatScratchRegister, SmemByteOffset, SwizzleFftRotate, AllocatedSgprs, IeeeMode, Fp16Overflow,
    Vskip, Xnack, FlatScratchIsPointer, SomeKeepHighHalf, DppSwapsShiftSources, MinMaxDenormModes, WaveWideBpermute,
    UnalignedBufferAccess, UnalignedDsAccess, UnalignedScratchAccess, MultiDwordFlatScratch, UsableDsOffset,
    BufferFormatExtendsStride, NegativeScratchOffsetBug, FullCountersStall, VmemWriteVgprInOrder, SeparateVmemPaths,
    DataDependencyHazards, VmemReadSgprValuDefHazard, DppHazards, SlowSetreg, RfeHazards, ReadM0SendMsgHazard,
    ReadM0MovRelInterpHazard, WideStoreHazard, PartialVccWriteHazard, VmemSoftClauses,
];
const CDNA2: &[Feature] = &[Cdna2, Agprs, SramEcc, PackedWorkItemIds, BackOffBarrier];
const CDNA3: &[Feature] = &[Cdna3, ArchitectedScratch, AtomicFaddKeepsDenormals];
const GFX942: &[Feature] = &[Cdna3Adder, CvtFp8Vop1Bug];

#[rustfmt::skip]
const GFX10: &[Feature] = &[
    FlatAddressSpace, FlatGlobalInsts, OrderedGds, AddNoCarryInsts, Insts16Bit, Dpp, ParameterExports, PrimitiveExports,
    Inv2PiInlineImm, NullRegister, ZeroFlagSources, LdsDirectSource, ApertureRegs, ApertureHwreg, PopsExitingWaveId,
    FlatScratchHwreg, SmemByteOffset, DppRowShare, SwizzleFftRotate, UnifiedBufferFormat, Wave32, WgpMode, SharedVgprs,
    IeeeMode, Fp16Overflow, FlatScratchIsPointer, KeepsHighHalf, DppSwapsShiftSources, MinMaxDenormModes,
    Med3OrdersZeros, UnalignedBufferAccess, UnalignedDsAccess, UnalignedScratchAccess, MultiDwordFlatScratch,
    UsableDsOffset, BufferOobSelect, BufferResourceLevel, Vscnt, BackOffBarrier, FullCountersStall, FlatCountsInOrder,
    VmemWriteVgprInOrder, SeparateVmemPaths, FpAtomicToDenormModeHazard,
];
#[rustfmt::skip]
const RDNA1: &[Feature] = &[
    Xnack, ScalarStores, FlatSegmentOffsetBug, NegativeUnalignedScratchOffsetBug, LdsMisalignedBug, VcmpxPermlaneHazard,
    VcmpxExecWarHazard, VmemToScalarWriteHazard, SmemToVectorWriteHazard, LdsBranchVmemWarHazard, NsaToVmemBug,
    NsaClauseBug, NsaMaxSize5, InstFwdPrefetchBug, Offset3fBug,
];

#[rustfmt::skip]
const GFX11: &[Feature] = &[
    Rdna2, FlatAddressSpace, FlatGlobalInsts, OrderedGds, AddNoCarryInsts, Insts16Bit, True16BitInsts, Dpp,
    ParameterLoads, PrimitiveExports, DualSourceBlendExports, DeallocVgprs, Inv2PiInlineImm, NullRegister, ApertureRegs,
    FlatScratchHwreg, SmemByteOffset, DppRowShare, SwizzleFftRotate, UnifiedBufferFormat, Wave32, WgpMode, SharedVgprs,
    IeeeMode, Fp16Overflow, PackedWorkItemIds, ArchitectedScratch, FlatScratchIsPointer, KeepsHighHalf,
    PkFmacSplatsConstants, MinMaxDenormModes, MinMaxPrefersFirstNan, Med3OrdersZeros, CapturedTranscendentals,
    Rdna3Adder, ReplicatedWmmaFactors,
    UnalignedBufferAccess, UnalignedDsAccess, UnalignedScratchAccess, MultiDwordFlatScratch, UsableDsOffset,
    AtomicFaddKeepsDenormals, BufferSwizzleSize, BufferOobSelect, FlatScratchSvsSwizzleBug, DisputedNegativeSmemOffset,
    Vscnt, BackOffBarrier, FullCountersStall, FlatCountsInOrder, VmemWriteVgprInOrder, SeparateVmemPaths,
    WaitEventOptOut,
    VcmpxPermlaneHazard, ValuMaskWriteHazard, ValuPartialForwardingHazard, WmmaResultHazard,
];
const GFX11_0: &[Feature] = &[ValuTransUseHazard, MadIntraFwdBug];

#[rustfmt::skip]
const GFX12: &[Feature] = &[
    Rdna2, FlatAddressSpace, FlatGlobalInsts, AddNoCarryInsts, Insts16Bit, True16BitInsts, Dpp, ParameterLoads,
    PrimitiveExports, DualSourceBlendExports, SplitBarriers, DeallocVgprs, Inv2PiInlineImm, NullRegister, ApertureRegs,
    FlatScratchHwreg, SmemByteOffset, VImageEncoding, DppRowShare, SwizzleFftRotate, UnifiedBufferFormat,
    DualMovesShareBanks, Wave32, WgpMode, RoundRobinScheduling, Fp16Overflow, PackedWorkItemIds, ArchitectedSgprs,
    ArchitectedScratch, FlatScratchIsPointer, GetPcZeroExtension, KeepsHighHalf, PkFmacSplatsConstants,
    MinMaxDenormModes, MinMaxPrefersFirstNan, Med3OrdersZeros, OcpFp8, WaveWideBpermute, CapturedTranscendentals,
    Rdna4Adder, PackingIgnoresClamp,
    UnalignedBufferAccess, UnalignedDsAccess, UnalignedScratchAccess, MultiDwordFlatScratch, SignedScratchOffsets,
    UsableDsOffset, AtomicFaddKeepsDenormals, BufferSwizzleSize, BufferOobSelect, DisputedAppendBase, Vscnt,
    ExtendedWaitCounts, BackOffBarrier, FullCountersStall, FlatCountsInOrder, LdsWaitVmSrc, VcmpxPermlaneHazard,
    ValuReadSgprHazard, WmmaResultHazard,
];
