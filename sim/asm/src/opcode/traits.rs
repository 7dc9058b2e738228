//! The facts about an opcode that only a few passes ask for. `table` says which opcodes have each.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Trait {
    // Kinds of arithmetic.
    /// It copies its source.
    Move,
    /// It copies one word in each lane.
    WordMove,
    AgprMove,
    /// A scalar move, choice or logical operation, as compilers apply to lane masks.
    MaskLogic,
    /// Its result is the sum of its last two operands.
    Add,
    /// Its result is `(a << n) + b`, in 64 bits.
    WideShiftAdd,
    /// A scalar addition or subtraction that leaves its carry in SCC.
    LowWordSum,
    /// One that takes a carry from there.
    HighWordSum,
    /// It extends the sign of a scalar's low half.
    ExtendsHalf,
    /// A vector shift of 64 bits, with the amount first.
    WideShift,
    WideMultiplyAdd,
    BytePermute,
    /// A vector instruction that extracts a bit field.
    BitFieldExtract,
    /// Any function of three bits, by its truth table.
    TruthTable,
    Median,
    /// It clamps each of its sources' elements to a byte.
    SaturatingPack,
    /// It shifts them first.
    ShiftingPack,
    /// A vector comparison.
    Compare,
    Transcendental,
    FusedMultiplyAdd,
    DivFmas,
    /// A fused multiply-add whose sources may each be an f16 or an f32.
    MixedFma,
    /// The same, unfused.
    MixedMad,
    DotProduct,
    DotOfTwo,
    DotOfFour,
    /// It converts one 8-bit float to an f32, without a scale.
    ExtendsFp8,
    Converts32Elements,
    /// It takes several passes, and writes before it has read all of its sources.
    EarlyClobber,
    /// The first step of an f32 interpolation through LDS.
    FirstInterpolation,

    // Operands and results.
    /// Its last two operands may change places. No float operation is: the order picks the NaN. Nor is a scalar minimum
    /// or maximum, whose SCC says which won.
    Commutative,
    /// The same for the first two of three sources.
    CommutativeFirstTwo,
    /// An integer subtraction of the first source from the second.
    ReversedSubtraction,
    /// A shift with the amount first.
    ReversedShift,
    /// It does the same to each of two packed elements.
    Elementwise,
    /// A source or the result has several elements.
    PackedData,
    /// It may give an inline constant to both halves.
    SplatsConstants,
    /// An inline float is an f16 even for its integer operand.
    HalfConstants,
    /// It keeps the high half of its result's register on gfx9, although it has no third source.
    KeepsHighHalf,
    /// It does not, although it has one.
    ClearsHighHalf,
    /// `op_sel` picks the byte of its register that it writes.
    WritesChosenByte,
    /// It writes one byte of its register, and even the lowest is forwarded late.
    WritesByte,
    /// A vector instruction whose only results are scalar.
    ScalarResult,
    /// Its last operand is a lane mask that it reads.
    MaskSource,

    // Across lanes.
    ReadsLane,
    WritesLane,
    /// Its last operand is the number of a lane.
    SelectsLane,
    Permlane,

    // Memory.
    /// It moves 16 bits for each element.
    HalfData,
    /// They are the high half of a register.
    HighHalfData,
    FloatAtomic,
    /// It loads a tile of a matrix, and hands its elements to other lanes.
    Transposes,
    /// It moves data between memory and LDS, with or without the `lds` modifier.
    ThroughLds,
    /// An LDS access at M0 plus the lane's id.
    LaneAddressed,
    /// It uses GDS whatever its modifiers, and its order matters.
    OrderedGds,
    /// A scalar load of whole words through a pointer.
    LoadsScalarWords,
    ScalarBuffer,
    ScalarScratch,
    /// All of it.
    InvalidatesScalarCache,
    /// All of it.
    WritesBackScalarCache,
    /// It goes through the sampler.
    Sample,
    /// A sample that may need no filter.
    PointSample,

    // The wave's own state.
    /// It reaches registers that it does not name, or depends on where the code is or on the machine's state.
    ReachesBeyondOperands,
    ReadsPc,
    ReadsHwreg,
    WritesHwreg,
    SetsDenormMode,
    SetsPriority,
    StartsIndexMode,
    /// It changes what later instructions do.
    AltersLaterInstructions,
    /// It branches if some lane is active.
    BranchIfActive,
    BranchIfInactive,
    /// Its SCC is the barrier's answer, which arrives later.
    AsksBarrier,
    Message,
    /// A message that neither halts the wave nor has an answer.
    PlainMessage,
    TraceData,

    // Timing.
    ScalarNop,
    VectorNop,
    /// It has the encoding of a scalar ALU operation, and is none.
    BypassesAlu,
    Clause,
    Delay,
    /// gfx10's.
    InstructionPrefetch,
    /// It pads the end of the code.
    CodeEnd,
}
