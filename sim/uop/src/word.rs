//! Arithmetic that is written once, and runs on a number, on a vector of numbers, or on an expression.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Shl, Shr, Sub};

/// Sums and products wrap. Amounts to shift by are from 0 to 31.
#[derive(Clone, Copy)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    Shl,
    Ashr,
    Min,
    Max,
}

/// Signed numbers of 32 bits.
pub trait Word: Copy {
    type Bit: Copy + BitAnd<Output = Self::Bit> + BitOr<Output = Self::Bit> + Not<Output = Self::Bit>;

    /// Another of its kind, which holds this value.
    fn holding(self, value: i32) -> Self;
    fn binary(self, op: Binary, other: Self) -> Self;
    fn is_less(self, other: Self) -> Self::Bit;
    fn is_equal(self, other: Self) -> Self::Bit;
    fn or_else(self, keep: Self::Bit, other: Self) -> Self;
    /// Of a number that is not negative.
    fn bit_length(self) -> Self;
    /// The bits of the nearest f32.
    fn to_float(self) -> Self;
    /// False only if the bit is certain to be clear, so that a rare case may be left out.
    fn may_be_set(bit: Self::Bit) -> bool;

    /// Works out such a case, without a cost to the code around it.
    fn rarely(self, work: impl FnOnce() -> Self) -> Self {
        work()
    }
}

/// A [`Word`] with operators, whose right operand may be an `i32`.
#[derive(Clone, Copy)]
pub struct Signed<W>(pub W);

pub trait Operand<W>: Copy {
    fn beside(self, other: Signed<W>) -> W;
}

impl<W: Word> Operand<W> for Signed<W> {
    #[inline(always)]
    fn beside(self, _: Signed<W>) -> W {
        self.0
    }
}

impl<W: Word> Operand<W> for i32 {
    #[inline(always)]
    fn beside(self, other: Signed<W>) -> W {
        other.0.holding(self)
    }
}

impl<W: Word> Signed<W> {
    #[inline(always)]
    pub fn holding(self, value: i32) -> Self {
        Signed(self.0.holding(value))
    }

    #[inline(always)]
    pub fn min(self, other: impl Operand<W>) -> Self {
        Signed(self.0.binary(Binary::Min, other.beside(self)))
    }

    #[inline(always)]
    pub fn max(self, other: impl Operand<W>) -> Self {
        Signed(self.0.binary(Binary::Max, other.beside(self)))
    }

    #[inline(always)]
    pub fn lt(self, other: impl Operand<W>) -> W::Bit {
        self.0.is_less(other.beside(self))
    }

    #[inline(always)]
    pub fn gt(self, other: impl Operand<W>) -> W::Bit {
        other.beside(self).is_less(self.0)
    }

    #[inline(always)]
    pub fn eq(self, other: impl Operand<W>) -> W::Bit {
        self.0.is_equal(other.beside(self))
    }

    /// `other` where the bit is set.
    #[inline(always)]
    pub fn unless(self, bit: W::Bit, other: impl Operand<W>) -> Self {
        Signed(other.beside(self).or_else(bit, self.0))
    }

    #[inline(always)]
    pub fn bit_length(self) -> Self {
        Signed(self.0.bit_length())
    }

    #[inline(always)]
    pub fn to_float(self) -> Self {
        Signed(self.0.to_float())
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        self.max(-self)
    }

    /// Negated where `sign` is -1, and the same where it is 0.
    #[inline(always)]
    pub fn with_sign(self, sign: Self) -> Self {
        (self ^ sign) - sign
    }

    /// Rounds down to a multiple of any power of two that is not negative, and counts in those.
    #[inline(always)]
    pub fn floor(self, dropped: Self) -> Self {
        self >> dropped.min(31)
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $op:ident),*) => {$(
        impl<W: Word, Other: Operand<W>> $name<Other> for Signed<W> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Other) -> Self {
                Signed(self.0.binary(Binary::$op, other.beside(self)))
            }
        }
    )*};
}

operators!(Add add Add, Sub sub Sub, Mul mul Mul, BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor, Shl shl Shl, Shr shr Ashr);

impl<W: Word> Neg for Signed<W> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        self.holding(0) - self
    }
}

impl Word for i32 {
    type Bit = bool;

    fn holding(self, value: i32) -> i32 {
        value
    }

    fn binary(self, op: Binary, other: i32) -> i32 {
        match op {
            Binary::Add => self.wrapping_add(other),
            Binary::Sub => self.wrapping_sub(other),
            Binary::Mul => self.wrapping_mul(other),
            Binary::And => self & other,
            Binary::Or => self | other,
            Binary::Xor => self ^ other,
            Binary::Shl => self << other,
            Binary::Ashr => self >> other,
            Binary::Min => self.min(other),
            Binary::Max => self.max(other),
        }
    }

    fn is_less(self, other: i32) -> bool {
        self < other
    }

    fn is_equal(self, other: i32) -> bool {
        self == other
    }

    fn or_else(self, keep: bool, other: i32) -> i32 {
        if keep { self } else { other }
    }

    fn bit_length(self) -> i32 {
        32 - self.leading_zeros() as i32
    }

    fn to_float(self) -> i32 {
        (self as f32).to_bits() as i32
    }

    fn may_be_set(bit: bool) -> bool {
        bit
    }
}
