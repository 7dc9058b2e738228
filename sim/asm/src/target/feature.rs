//! The ways in which processors differ. Where LLVM has a name for one, so has this list.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Feature {
    // Families of instructions.
    /// gfx908 and later CDNA: accumulation registers.
    Agprs,
    /// What gfx90a added.
    Cdna2,
    /// What gfx942 added.
    Cdna3,
    /// What gfx950 added.
    Cdna4,
    /// What gfx1030 added.
    Rdna2,
    /// Flat instructions.
    FlatAddressSpace,
    /// Global instructions, so that flat ones are needed only for pointers that may be to LDS or scratch.
    FlatGlobalInsts,
    /// A buffer instruction may take a 64-bit address in VGPRs.
    Addr64,
    /// Scalar memory instructions may store.
    ScalarStores,
    /// GDS operations whose order matters, such as `ds_gws_barrier` and `ds_ordered_count`.
    OrderedGds,
    /// `v_add_u32` and its kin have no carry out.
    AddNoCarryInsts,
    /// Arithmetic on 16 bits, which calling conventions then pack.
    Insts16Bit,
    /// An operand may name half of a VGPR.
    True16BitInsts,
    /// A source may come from another lane.
    Dpp,
    /// `s_set_gpr_idx_on` adds M0 to the numbers of VGPRs.
    VgprIndexMode,
    /// Attributes are loaded from LDS into VGPRs, and interpolated from there.
    ParameterLoads,
    /// The export targets `param` and `null`, and the `vm` flag.
    ParameterExports,
    /// The export targets `prim` and `pos4`.
    PrimitiveExports,
    /// The export targets `dual_src_blend`.
    DualSourceBlendExports,
    /// A barrier is a signal and a wait.
    SplitBarriers,
    /// A message has an id of eight bits, and 3 releases the wave's VGPRs. Elsewhere 3 is `MSG_GS_DONE`.
    DeallocVgprs,

    // Operands and encodings.
    /// 1/2π is an inline constant.
    Inv2PiInlineImm,
    /// The operand `null`.
    NullRegister,
    /// The operands `src_vccz` and `src_execz`.
    ZeroFlagSources,
    /// The operand `src_lds_direct`.
    LdsDirectSource,
    /// The operands `src_shared_base` and the like. The low half of an aperture's high word is zero.
    ApertureRegs,
    /// `s_getreg_b32` reads the apertures from `HW_REG_SH_MEM_BASES`.
    ApertureHwreg,
    /// The operand `src_pops_exiting_wave_id`.
    PopsExitingWaveId,
    /// The operand `xnack_mask`.
    XnackMaskRegister,
    /// The operands `tba` and `tma`.
    TrapBaseRegisters,
    /// The operand `flat_scratch`.
    FlatScratchRegister,
    /// FLAT_SCRATCH is reached through `s_setreg_b32`.
    FlatScratchHwreg,
    /// The immediate offset of a scalar access counts bytes, not words.
    SmemByteOffset,
    /// A large offset of a scalar access is a literal.
    SmemLiteralOffset,
    /// An image instruction has one size, however many addresses it lists.
    VImageEncoding,
    /// DPP has `row_share` and `row_xmask`, in place of wave shifts and broadcasts.
    DppRowShare,
    /// `ds_swizzle_b32` has the modes FFT and ROTATE.
    SwizzleFftRotate,
    /// A typed buffer access has one format, not one for data and one for numbers.
    UnifiedBufferFormat,
    /// The sources of two moves in a dual-issue pair may be in one register bank.
    DualMovesShareBanks,

    // The state of a wave, and how a launch sets it up.
    /// A wave may have 32 lanes, and has by default.
    Wave32,
    /// A group may spread over both halves of a work-group processor.
    WgpMode,
    /// A wave gets only the SGPRs that its descriptor asks for.
    AllocatedSgprs,
    /// A SIMD has half as many VGPRs again.
    LargeVgprFile,
    /// The halves of a wave64 may share some VGPRs.
    SharedVgprs,
    /// A descriptor may ask that a group's waves take turns.
    RoundRobinScheduling,
    /// MODE has the bits IEEE and DX10_CLAMP. Without them, IEEE is as if clear and DX10_CLAMP as if set.
    IeeeMode,
    /// MODE has the bit FP16_OVFL.
    Fp16Overflow,
    /// MODE has the bit that makes a wave skip vector instructions.
    Vskip,
    /// SRAM ECC may be on, and then a d16 load clears the other half of its register.
    SramEcc,
    /// XNACK may be on, and then a clause of memory instructions is run again after a page fault.
    Xnack,
    /// The work-item's x, y and z all arrive in v0.
    PackedWorkItemIds,
    /// The group's ids always arrive in trap temporaries.
    ArchitectedSgprs,
    /// The hardware sets up scratch memory, and code reaches it without a buffer descriptor.
    ArchitectedScratch,
    /// FLAT_SCRATCH is an address, not an offset and a size.
    FlatScratchIsPointer,
    /// Every wave has to be given 96 SGPRs.
    SgprInitBug,

    // Arithmetic.
    /// `s_getpc_b64` leaves out the address's sign bits.
    GetPcZeroExtension,
    /// Every 16-bit result leaves the other half of its register as it was.
    KeepsHighHalf,
    /// Only the results of the instructions that gfx9 added or reworked do so.
    SomeKeepHighHalf,
    /// DPP applies to the second source of the `rev` shifts.
    DppSwapsShiftSources,
    /// `v_pk_fmac_f16` gives an inline constant to both halves.
    PkFmacSplatsConstants,
    /// Sine and cosine reduce no more than 256 revolutions.
    TrigReducedRange,
    /// Minimum and maximum flush denormals as MODE says.
    MinMaxDenormModes,
    /// Of two NaNs, minimum and maximum take the first.
    MinMaxPrefersFirstNan,
    /// `clamp` does nothing in `v_cvt_pk_rtz_f16_f32`. LLVM counts on it for older targets.
    PackingIgnoresClamp,
    /// The median tells -0 from +0.
    Med3OrdersZeros,
    /// 8-bit floats have the Open Compute Project's formats, not AMD's own.
    OcpFp8,
    /// `ds_bpermute_b32` reaches across the halves of a wave64.
    WaveWideBpermute,
    /// `s_wait_event` waits unless its lowest bit is set. Later it waits only if the next bit is.
    WaitEventOptOut,
    /// The transcendental unit is the one that captures show, bit for bit.
    CapturedTranscendentals,
    /// Float dot products and WMMA add up as captures of gfx1100 show.
    Rdna3Adder,
    /// The same, of gfx1201.
    Rdna4Adder,
    /// Dense MFMA on narrow floats adds up as captures of gfx942 show.
    Cdna3Adder,
    /// Each sixteen lanes hold all of a WMMA's A and B, and a 16-bit element of its result has a register to itself.
    ReplicatedWmmaFactors,

    // Memory.
    /// An access to global memory need not be aligned.
    UnalignedBufferAccess,
    /// An access to LDS need not be aligned.
    UnalignedDsAccess,
    /// An access to scratch, or a flat one to LDS, need not be aligned.
    UnalignedScratchAccess,
    /// A flat access to scratch may move several words.
    MultiDwordFlatScratch,
    /// Each base of a scratch address may be negative.
    SignedScratchOffsets,
    /// A buffer access to scratch checks its VGPR offset alone.
    RangeCheckedScratch,
    /// An LDS offset may be added to a negative address.
    UsableDsOffset,
    /// LLVM takes a kernel's pointer to LDS to have 16 bits, so that it cannot be null.
    NarrowLdsPointers,
    /// M0 bounds an LDS address.
    LdsRequiresM0Init,
    /// Memory's f32 adder does not flush denormals.
    AtomicFaddKeepsDenormals,
    /// A buffer descriptor's last word has the size of swizzled elements.
    BufferElementSize,
    /// A buffer descriptor has that size in place of the bit that turns swizzling on.
    BufferSwizzleSize,
    /// With the lane's id added, a buffer's format is more bits of its stride.
    BufferFormatExtendsStride,
    /// The records of an unswizzled buffer are counted in bytes, even if it has a stride.
    BufferRecordsInBytes,
    /// A buffer descriptor chooses its bounds check.
    BufferOobSelect,
    /// A buffer descriptor must have the bit RESOURCE_LEVEL set.
    BufferResourceLevel,
    /// A buffer's bounds check is wrong about the scalar offset.
    BufferScalarOffsetBug,
    /// A flat access to global memory ignores its offset.
    FlatSegmentOffsetBug,
    /// A negative scratch offset from an SGPR faults.
    NegativeScratchOffsetBug,
    /// A negative scratch offset from a VGPR must be a multiple of 4.
    NegativeUnalignedScratchOffsetBug,
    /// A carry out of the low two bits of a scratch address is lost.
    FlatScratchSvsSwizzleBug,
    /// In WGP mode, an LDS access of several words must be aligned to its size.
    LdsMisalignedBug,
    /// LLVM forbids scalar offsets that add up to less than zero, and hardware allows them.
    DisputedNegativeSmemOffset,
    /// LLVM and the pseudocode disagree on whether `ds_append` adds M0.
    DisputedAppendBase,

    // Wait counters.
    /// Stores have a counter of their own.
    Vscnt,
    /// So have samples, ray queries and scalar loads, and each counter has its own wait instruction.
    ExtendedWaitCounts,
    /// Accesses may still be in flight at a barrier.
    BackOffBarrier,
    /// An operation is not issued until its counter has room.
    FullCountersStall,
    /// A flat access counts down in order with the others on both its counters.
    FlatCountsInOrder,
    /// A store reads its data late, and counts on `expcnt` until it has.
    StoreDataOnExpcnt,
    /// Vector loads that take the same path write their registers in order.
    VmemWriteVgprInOrder,
    /// Samples, ray queries and flat loads each take another path than plain loads.
    SeparateVmemPaths,
    /// A point sample may be served as a plain load.
    PointSampleAccel,
    /// A parameter load has the modifier `wait_vm_vsrc`, and calls the other one `wait_va_vdst`.
    LdsWaitVmSrc,

    // Hazards. `waveproof-hazard` has a row for each, which says what it is.
    DataDependencyHazards,
    SmrdReadValuDefHazard,
    InterpReadLaneHazard,
    VmemReadSgprValuDefHazard,
    DppHazards,
    SlowSetreg,
    RfeHazards,
    ReadM0SendMsgHazard,
    ReadM0MovRelInterpHazard,
    WideStoreHazard,
    ReadVcczBug,
    PartialVccWriteHazard,
    VmemSoftClauses,
    FpAtomicToDenormModeHazard,
    VcmpxPermlaneHazard,
    VcmpxExecWarHazard,
    VmemToScalarWriteHazard,
    SmemToVectorWriteHazard,
    LdsBranchVmemWarHazard,
    NsaToVmemBug,
    NsaClauseBug,
    NsaMaxSize5,
    InstFwdPrefetchBug,
    Offset3fBug,
    ValuTransUseHazard,
    ValuMaskWriteHazard,
    ValuPartialForwardingHazard,
    ValuReadSgprHazard,
    MadIntraFwdBug,
    RequiredExportPriority,
    Shift64HighRegBug,
    WmmaResultHazard,
    CvtFp8Vop1Bug,
    LdsBankCount16,
}

#[derive(Clone, Copy)]
pub(super) struct FeatureSet([u64; 3]);

impl FeatureSet {
    pub const fn of(lists: &[&[Feature]]) -> FeatureSet {
        let (mut words, mut list) = ([0; 3], 0);
        while list < lists.len() {
            let mut at = 0;
            while at < lists[list].len() {
                let bit = lists[list][at] as usize;
                words[bit / 64] |= 1 << (bit % 64);
                at += 1;
            }
            list += 1;
        }
        FeatureSet(words)
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.0[feature as usize / 64] >> (feature as usize % 64) & 1 == 1
    }
}
