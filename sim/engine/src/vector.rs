//! Rows in vector registers, for the arithmetic that is written over [`Word`].

use std::ops::{BitAnd, BitOr, Not};

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, mask32x16, u32x16};
use waveproof_uop::{Binary, Signed, Word};

use crate::Words;

/// Several rows keep the processor busy through a long chain of dependent operations.
#[derive(Clone, Copy)]
pub(crate) struct Vector<S: Simd, const ROWS: usize>([i32x16<S>; ROWS]);

#[derive(Clone, Copy)]
pub(crate) struct Mask<S: Simd, const ROWS: usize>([mask32x16<S>; ROWS]);

/// `array::from_fn`, but certain to be inlined into vector code.
macro_rules! each {
    (|$row:ident| $value:expr) => {{
        let $row = 0;
        let mut rows = [$value; ROWS];
        for $row in 1..ROWS {
            rows[$row] = $value;
        }
        rows
    }};
}

#[inline(always)]
pub(crate) fn vector<S: Simd, const ROWS: usize>(token: S, words: [Words; ROWS]) -> Signed<Vector<S, ROWS>> {
    Signed(Vector(each!(|n| u32x16::simd_from(token, words[n]).bitcast())))
}

#[inline(always)]
pub(crate) fn words<S: Simd, const ROWS: usize>(Signed(Vector(rows)): Signed<Vector<S, ROWS>>) -> [Words; ROWS] {
    each!(|n| rows[n].bitcast::<u32x16<S>>().into())
}

impl<S: Simd, const ROWS: usize> Word for Vector<S, ROWS> {
    type Bit = Mask<S, ROWS>;

    #[inline(always)]
    fn holding(self, value: i32) -> Self {
        Vector([i32x16::splat(self.0[0].simd, value); ROWS])
    }

    #[inline(always)]
    fn binary(self, op: Binary, Vector(b): Self) -> Self {
        let a = self.0;
        Vector(match op {
            Binary::Add => each!(|n| a[n] + b[n]),
            Binary::Sub => each!(|n| a[n] - b[n]),
            Binary::Mul => each!(|n| a[n] * b[n]),
            Binary::And => each!(|n| a[n] & b[n]),
            Binary::Or => each!(|n| a[n] | b[n]),
            Binary::Xor => each!(|n| a[n] ^ b[n]),
            Binary::Shl => each!(|n| a[n] << b[n]),
            Binary::Ashr => each!(|n| a[n] >> b[n]),
            Binary::Min => each!(|n| a[n].min(b[n])),
            Binary::Max => each!(|n| a[n].max(b[n])),
        })
    }

    #[inline(always)]
    fn is_less(self, other: Self) -> Self::Bit {
        Mask(each!(|n| self.0[n].simd_lt(other.0[n])))
    }

    #[inline(always)]
    fn is_equal(self, other: Self) -> Self::Bit {
        Mask(each!(|n| self.0[n].simd_eq(other.0[n])))
    }

    #[inline(always)]
    fn or_else(self, keep: Self::Bit, other: Self) -> Self {
        Vector(each!(|n| keep.0[n].select(self.0[n], other.0[n])))
    }

    /// From the exponent of a float. A clear bit a little below the leading one keeps it from being rounded up.
    #[inline(always)]
    fn bit_length(self) -> Self {
        let number = Signed(self);
        (((number & (number >> 8 ^ -1)).to_float() >> 23) - 126).max(0).0
    }

    #[inline(always)]
    fn to_float(self) -> Self {
        Vector(each!(|n| self.0[n].to_float::<f32x16<S>>().bitcast()))
    }

    #[inline(always)]
    fn may_be_set(Mask(rows): Self::Bit) -> bool {
        let mut any = rows[0];
        for &row in &rows[1..] {
            any |= row;
        }
        any.any_true()
    }

    #[inline(always)]
    fn rarely(self, work: impl FnOnce() -> Self) -> Self {
        #[cold]
        #[inline(never)]
        fn out_of_line<S: Simd, R>(token: S, work: impl FnOnce() -> R) -> R {
            token.vectorize(work)
        }
        out_of_line(self.0[0].simd, work)
    }
}

impl<S: Simd, const ROWS: usize> BitAnd for Mask<S, ROWS> {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Mask(each!(|n| self.0[n] & other.0[n]))
    }
}

impl<S: Simd, const ROWS: usize> BitOr for Mask<S, ROWS> {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Mask(each!(|n| self.0[n] | other.0[n]))
    }
}

impl<S: Simd, const ROWS: usize> Not for Mask<S, ROWS> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Mask(each!(|n| !self.0[n]))
    }
}
