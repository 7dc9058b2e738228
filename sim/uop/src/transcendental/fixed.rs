//! The steps of fixed-point arithmetic that the functions share.

use super::{FRACTION, SMALLEST_NORMAL};

/// A row of coefficients. Limiting the index keeps a bounds check out of vector code.
#[inline(always)]
pub fn piece<const N: usize>(table: &[[i32; 4]; N], index: u32) -> [i64; 4] {
    let [c0, c1, c2, c3] = table[(index as usize).min(N - 1)];
    [c0.into(), c1.into(), c2.into(), c3.into()]
}

#[inline(always)]
pub fn bit_length(value: i64) -> i64 {
    64 - i64::from(value.leading_zeros())
}

/// Drops at least one bit, to nearest even.
#[inline(always)]
pub fn to_nearest(value: i64, dropped: i64) -> i64 {
    (value + (1 << (dropped - 1)) - 1 + (value >> dropped & 1)) >> dropped
}

#[inline(always)]
pub fn upward(value: i64, dropped: i64) -> i64 {
    -(-value >> dropped)
}

/// A product of two 24-bit numbers over 2^23, as a multiplier gives it that keeps 24 bits.
#[inline(always)]
pub fn to_24_bits(product: i64) -> i64 {
    if product >> 47 == 0 { to_nearest(product, 23) } else { 2 * to_nearest(product, 24) }
}

/// An f32's magnitude with this many bits after the point, truncated. Only the low 39 bits are right.
#[inline(always)]
pub fn from_float(x: u32, fraction_bits: i64) -> i64 {
    let (significand, shift) =
        (i64::from(x & FRACTION | SMALLEST_NORMAL), i64::from(x >> 23 & 0xff) + fraction_bits - 150);
    if shift < 0 { significand >> (-shift).min(24) } else { significand << shift.min(39) }
}

/// The f32 for a positive number with this many bits after the point, truncated or else rounded up.
#[inline(always)]
pub fn to_float(value: i64, fraction_bits: i64, rounds_up: bool) -> u32 {
    let length = bit_length(value);
    let (padded, dropped) = (value << (24 - length).max(0), (length - 24).max(0));
    let significand = if rounds_up { upward(padded, dropped) } else { padded >> dropped };
    (((length - fraction_bits + 125) << 23) + significand) as u32
}
