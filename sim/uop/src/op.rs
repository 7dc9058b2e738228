//! The micro-ops.

use std::fmt;

use waveproof_reg::Reg;

use super::matrix::ProductId;
use super::{Bound, Dot, Format, Rounding, Type};

pub const MAX_ARGS: usize = 5;

/// [`eval`](super::eval) defines each operation that stays within a lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Const(u32),
    Bool(bool),
    /// The register as the block found it.
    Read(Reg),

    // These four take words or bits.
    Not,
    And,
    Or,
    Xor,

    Add,
    Sub,
    Mul,
    MulHi {
        signed: bool,
    },
    // Shift amounts count modulo 32.
    Shl,
    Lshr,
    Ashr,
    CountOnes,
    LeadingZeros,
    TrailingZeros,
    Reverse,
    Equal,
    Less {
        signed: bool,
    },
    /// `(bit, if set, if clear)`, on words.
    Select,

    /// `(low, high)`
    Join,
    Low,
    High,
    /// An f16 is the low half of a word: the high half is ignored in operands and zero in results.
    Float(FloatOp, Format),
    /// `(a, b, addend, saturates)`: the products of the elements of two words, added in one [step](Dot::step).
    Dot(Dot),

    LaneId,
    /// `(low, high)`: this lane's bit of a uniform mask. In wave32 both are the same word.
    LaneBit,
    /// `(bit)`: that bit of 32 lanes, active or not, as a uniform word.
    Ballot {
        word: u8,
    },
    /// `(value, lane)`: the value in that lane, modulo the wave size.
    ReadLane,
    /// `(value, lane, sends)`: what the highest lane that sends to this one sent, or zero.
    Scatter,

    EmptyList,
    /// `(list, word)`
    Append,
    /// `(list)`: a list of the words of the result. It takes no notice of which lanes are active.
    Matrix(ProductId),
    /// `(list)`: one word of a matrix product's result.
    Item(u8),

    /// `(address low, address high, active)`. Zero-extended, and zero where not active.
    Load {
        space: Space,
        bytes: u8,
    },
    /// `(address low, address high, active, value)`. Lanes store in rising order.
    Store {
        space: Space,
        bytes: u8,
    },
    /// `(address low, address high, active, value, second value)`: the old contents. Lanes go in rising order.
    Atomic {
        space: Space,
        op: AtomicOp,
        double: bool,
    },
    /// `(value, active)`
    Emit(Event),
    /// `(uniform bit)`: stops the wave, for the reason at this index of [`Program::halts`](super::Program::halts).
    Halt(u32),
}

/// Operations that round take a uniform [`Rounding`] code as their last operand. All keep denormals, unless that
/// has [`Rounding::FLUSH`].
///
/// A NaN result is the first NaN operand, quieted, or else [`Format::default_nan`]. An invalid product counts as that
/// NaN, ahead of the addend.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatOp {
    Add,
    Mul,
    Fma,
    /// `(a, b, c, exponent, rounding)`: (a × b + c) × 2^exponent, rounded once. The exponent is within ±256.
    FmaScaled,
    /// `(a, exponent, rounding)`: a × 2^exponent.
    Scale,
    Convert {
        from: Format,
    },
    FromInt {
        signed: bool,
    },
    /// Truncates and saturates to a word. NaN gives zero.
    ToInt {
        signed: bool,
    },
    RoundToIntegral(Rounding),
    Less,
    Equal,
    /// Turns a denormal into the zero of its sign.
    Flush,
    /// Rounded to nearest here, but only to within an error bound on hardware.
    Approximate(Function),
    /// The same, as far from the true value as that bound allows.
    AtBound(Function, Bound),
    /// The very bits that gfx11 and gfx12 give, for an f16 or an f32.
    Captured(Function),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    Reciprocal,
    ReciprocalSqrt,
    Sqrt,
    Exp2,
    Log2,
    /// Of an angle in revolutions.
    Sin,
    Cos,
    /// The identity, on a dot product: AMD does not say how its terms are rounded.
    DotProduct,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Space {
    Global,
    Lds,
    /// Each lane has its own.
    Scratch,
    /// A pixel shader's vertex attributes, which are only read.
    Attribute,
    /// Not hardware: a mask of the stored bits that a specification leaves free. It starts as zero, and has flat
    /// addresses.
    UndefBits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicOp {
    Swap,
    /// Stores the value if memory equals the second value.
    CompareSwap,
    Add,
    Sub,
    ReverseSub,
    /// Subtracts unless that would borrow.
    ConditionalSub,
    SaturatingSub,
    /// Subtracts the value or, if that would borrow, adds the second value.
    Wrap,
    Increment,
    Decrement,
    Min {
        signed: bool,
    },
    Max {
        signed: bool,
    },
    And,
    Or,
    Xor,
    /// Clears the value's bits and sets the second value's.
    MaskOr,
    // The second value of these is all ones to keep denormals, and zero to flush them.
    FloatAdd,
    FloatMin,
    FloatMax,
    PackedHalfAdd,
    PackedBFloatAdd,
    FloatCompareSwap,
}

/// What an access does to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Load,
    Store,
    Atomic(AtomicOp),
}

/// What a wave tells the rest of the GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Event {
    /// The value holds the export's flags: done, valid mask and compressed, from bit 0.
    Export {
        target: u8,
    },
    ExportChannel {
        channel: u8,
    },
    /// The value is M0.
    Message(u16),
    Trap(u8),
    Barrier,
    BarrierSignal,
    BarrierWait,
    /// Not hardware: a specification orders what its active lanes did before with what they do after.
    Fence,
    /// Not hardware: a register that inline assembly reads.
    Use,
    /// Not hardware: the wave has come to the end of the block whose number is the value.
    BlockEnd,
}

impl FloatOp {
    /// Whether the last operand is the rounding mode.
    #[inline(always)]
    pub const fn rounds(self) -> bool {
        use FloatOp::*;
        matches!(self, Add | Mul | Fma | FmaScaled | Scale | Convert { .. } | FromInt { .. })
    }
}

impl Op {
    #[inline(always)]
    pub const fn arity(self) -> usize {
        use Op::*;
        match self {
            Const(_) | Bool(_) | Read(_) | LaneId | EmptyList => 0,
            Matrix(_) | Item(_) => 1,
            Not | CountOnes | LeadingZeros | TrailingZeros | Reverse | Low | High | Ballot { .. } | Halt(_) => 1,
            And | Or | Xor | Add | Sub | Mul | MulHi { .. } | Shl | Lshr | Ashr | Equal | Less { .. } => 2,
            Join | LaneBit | ReadLane | Append | Emit(_) => 2,
            Select | Scatter | Load { .. } => 3,
            Dot(_) | Store { .. } => 4,
            Atomic { .. } => 5,
            Float(op, _) => match op {
                FloatOp::ToInt { .. } | FloatOp::RoundToIntegral(_) | FloatOp::Flush => 1,
                FloatOp::Approximate(_) | FloatOp::AtBound(..) | FloatOp::Captured(_) => 1,
                FloatOp::Convert { .. } | FloatOp::FromInt { .. } | FloatOp::Less | FloatOp::Equal => 2,
                FloatOp::Add | FloatOp::Mul | FloatOp::Scale => 3,
                FloatOp::Fma => 4,
                FloatOp::FmaScaled => 5,
            },
        }
    }

    /// The type of an operand. For the logical operations it is `Word`, though they take bits as well.
    #[inline(always)]
    pub const fn arg_type(self, index: usize) -> Type {
        match (self, index) {
            (Op::Select | Op::Ballot { .. } | Op::Halt(_), 0) | (Op::Emit(_), 1) => Type::Bit,
            (Op::Scatter | Op::Load { .. } | Op::Store { .. } | Op::Atomic { .. }, 2) => Type::Bit,
            (Op::Append | Op::Matrix(_) | Op::Item(_), 0) => Type::List,
            (Op::Low | Op::High, _) | (Op::Atomic { double: true, .. }, 3..) => Type::Double,
            (Op::Float(op, _), _) if op.rounds() && index + 1 == self.arity() => Type::Word,
            (Op::Float(FloatOp::FromInt { .. }, _), _) => Type::Word,
            (Op::Float(FloatOp::Scale, _), 1) | (Op::Float(FloatOp::FmaScaled, _), 3) => Type::Word,
            (Op::Float(FloatOp::Convert { from: format }, _) | Op::Float(_, format), _) => format.ty(),
            _ => Type::Word,
        }
    }

    /// The type of the result. For the logical operations it is `Word`, though they yield bits from bits.
    #[inline(always)]
    pub const fn result_type(self) -> Type {
        match self {
            Op::Bool(_) | Op::Equal | Op::Less { .. } | Op::LaneBit => Type::Bit,
            Op::Float(FloatOp::Less | FloatOp::Equal, _) => Type::Bit,
            Op::Float(FloatOp::ToInt { .. }, _) => Type::Word,
            Op::Float(_, format) => format.ty(),
            Op::Join | Op::Atomic { double: true, .. } => Type::Double,
            Op::EmptyList | Op::Append | Op::Matrix(_) => Type::List,
            Op::Store { .. } | Op::Emit(_) | Op::Halt(_) => Type::Nothing,
            _ => Type::Word,
        }
    }

    pub const fn is_logical(self) -> bool {
        matches!(self, Op::Not | Op::And | Op::Or | Op::Xor)
    }

    /// Float addition and multiplication are not: the order of operands picks the NaN.
    pub const fn is_commutative(self) -> bool {
        matches!(self, Op::And | Op::Or | Op::Xor | Op::Add | Op::Mul | Op::MulHi { .. } | Op::Equal)
    }

    /// Whether it must run even if nothing uses its result.
    pub const fn has_effect(self) -> bool {
        matches!(self, Op::Store { .. } | Op::Atomic { .. } | Op::Emit(_) | Op::Halt(_))
    }

    /// Whether its place among the effects matters.
    pub const fn is_ordered(self) -> bool {
        self.has_effect() || matches!(self, Op::Load { .. })
    }

    /// Whether the result in a lane is a function of the operands in that lane alone.
    pub const fn is_lanewise(self) -> bool {
        use Op::*;
        !self.is_ordered()
            && !matches!(self, Read(_) | LaneId | LaneBit | Ballot { .. } | ReadLane | Scatter)
            && !matches!(self, EmptyList | Append | Matrix(_) | Item(_))
    }

    /// Whether hardware's result may differ from ours in its last bits.
    pub fn is_approximate(self) -> bool {
        match self {
            Op::Float(FloatOp::Approximate(_), _) => true,
            // These two were fitted to a few dozen values, and the others to millions.
            Op::Float(FloatOp::Captured(Function::Sin | Function::Cos), Format::F32) => true,
            Op::Matrix(product) => product.get().is_approximate,
            _ => false,
        }
    }

    /// The function of the transcendental unit that it stands for, however exactly.
    pub const fn function(self) -> Option<(Function, Format)> {
        match self {
            Op::Float(FloatOp::Approximate(it) | FloatOp::AtBound(it, _) | FloatOp::Captured(it), format) => {
                Some((it, format))
            }
            _ => None,
        }
    }

    /// The memory that it touches.
    pub const fn space(self) -> Option<Space> {
        match self {
            Op::Load { space, .. } | Op::Store { space, .. } | Op::Atomic { space, .. } => Some(space),
            _ => None,
        }
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Event::Export { target } => write!(f, "export to target {target}"),
            Event::ExportChannel { channel } => write!(f, "exported channel {channel}"),
            Event::Message(id) => write!(f, "message {id:#x}"),
            Event::Trap(id) => write!(f, "trap {id}"),
            Event::Barrier => f.write_str("barrier"),
            Event::BarrierSignal => f.write_str("barrier signal"),
            Event::BarrierWait => f.write_str("barrier wait"),
            Event::Fence => f.write_str("fence"),
            Event::Use => f.write_str("use"),
            Event::BlockEnd => f.write_str("end of block"),
        }
    }
}
