//! A row in vector registers, for the arithmetic that is written over [`Word`].

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, mask32x16, u32x16};
use waveproof_uop::{Binary, Signed, Word};

use crate::Words;

#[derive(Clone, Copy)]
pub(crate) struct Vector<S: Simd>(i32x16<S>);

#[inline(always)]
pub(crate) fn vector<S: Simd>(token: S, words: Words) -> Signed<Vector<S>> {
    Signed(Vector(u32x16::simd_from(token, words).bitcast()))
}

#[inline(always)]
pub(crate) fn words<S: Simd>(vector: Signed<Vector<S>>) -> Words {
    vector.0.0.bitcast::<u32x16<S>>().into()
}

impl<S: Simd> Word for Vector<S> {
    type Bit = mask32x16<S>;

    #[inline(always)]
    fn holding(self, value: i32) -> Self {
        Vector(i32x16::splat(self.0.simd, value))
    }

    #[inline(always)]
    fn binary(self, op: Binary, Vector(b): Self) -> Self {
        let a = self.0;
        Vector(match op {
            Binary::Add => a + b,
            Binary::Sub => a - b,
            Binary::Mul => a * b,
            Binary::And => a & b,
            Binary::Or => a | b,
            Binary::Xor => a ^ b,
            Binary::Shl => a << b,
            Binary::Ashr => a >> b,
            Binary::Min => a.min(b),
            Binary::Max => a.max(b),
        })
    }

    #[inline(always)]
    fn is_less(self, other: Self) -> Self::Bit {
        self.0.simd_lt(other.0)
    }

    #[inline(always)]
    fn is_equal(self, other: Self) -> Self::Bit {
        self.0.simd_eq(other.0)
    }

    #[inline(always)]
    fn or_else(self, keep: Self::Bit, other: Self) -> Self {
        Vector(keep.select(self.0, other.0))
    }

    /// From the exponent of a float. A clear bit a little below the leading one keeps it from being rounded up.
    #[inline(always)]
    fn bit_length(self) -> Self {
        let float: f32x16<S> = (self.0 & !(self.0 >> 8u32)).to_float();
        Vector(((float.bitcast::<i32x16<S>>() >> 23u32) - 126).max(self.holding(0).0))
    }

    #[inline(always)]
    fn may_be_set(bit: Self::Bit) -> bool {
        bit.any_true()
    }
}
