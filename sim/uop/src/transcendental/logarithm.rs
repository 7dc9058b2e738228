//! The binary logarithm. Near 1 it has pieces of its own, which shift a small operand up to keep their precision.

use super::coefficients::{LOG, LOG_ABOVE, LOG_BELOW};
use super::fixed::{bit_length, piece, to_24_bits, to_float, to_nearest, upward};
use super::{INFINITY, NAN, ONE, SIGN, exponent};

/// How many numbers on each side of 1 count as near it.
const NEAR: u32 = 1 << 18;

#[inline(always)]
pub fn log2(x: u32) -> u32 {
    let distance = x.abs_diff(ONE).clamp(1, NEAR).into();
    let (below, above, elsewhere) = (below_one(distance), above_one(distance), far_from_one(x));
    match x {
        _ if x & INFINITY == 0 => SIGN | INFINITY,
        ONE => 0,
        _ if (ONE - NEAR..ONE).contains(&x) => below,
        _ if (ONE..ONE + NEAR).contains(&x) => above,
        ..INFINITY => elsewhere,
        INFINITY => INFINITY,
        _ => NAN,
    }
}

/// By whole hexadecimal digits.
#[inline(always)]
fn normalising_shift(distance: i64) -> i64 {
    (18 - bit_length(distance)).max(0) & !3
}

#[inline(always)]
fn curve(c2: i64, c3: i64, offset: i64, shift: i64) -> i64 {
    to_24_bits(to_nearest((c2 << 22) - c3 * (2 * offset + 1), 22) * ((offset * offset) << shift >> 12))
}

#[inline(always)]
fn below_one(distance: i64) -> u32 {
    let ([c0, c1, c2, c3], shift) = (piece(&LOG_BELOW, (distance >> 17) as u32), normalising_shift(distance));
    let linear = (2 * c1 * distance) & -1 << (14 - shift).max(0);
    let square = (distance * distance) & -1 << (12 - shift).max(0);
    let curve = upward(to_nearest((c2 << 22) + c3 * (distance - 1), 22) * square, 38 - shift);
    SIGN | to_float(4 * linear + (curve << (16 - shift)) - (c0 << 16), 50, true)
}

#[inline(always)]
fn above_one(distance: i64) -> u32 {
    let ([c0, c1, c2, c3], shift) = (piece(&LOG_ABOVE, (distance >> 16) as u32), normalising_shift(distance));
    let sum = c0 + 4 * ((c1 * distance) << shift >> 13) - curve(c2, c3, distance, shift);
    to_float(sum, 35 + shift, false) + 1
}

#[inline(always)]
fn far_from_one(x: u32) -> u32 {
    // The last row stands for the upper half of the second.
    let row = if x >> 17 & 63 == 3 { 32 } else { x >> 18 & 31 };
    let ([c0, c1, c2, c3], offset) = (piece(&LOG, row), i64::from(x & 0x3ffff));
    let sum = (i64::from(exponent(x)) << 35) + ((c0 + ((c1 * offset) >> 16)) << 5) - curve(c2, c3, offset, 0);
    u32::from(sum < 0) << 31 | to_float(sum.abs(), 35, sum < 0)
}
