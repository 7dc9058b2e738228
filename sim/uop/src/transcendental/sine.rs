//! Sine and cosine of an angle in revolutions, which is folded into an eighth of the circle.

use super::coefficients::{COS, SIN};
use super::fixed::{bit_length, from_float, piece, to_float, to_nearest, upward};
use super::{INFINITY, NAN, ONE, SIGN};

/// Below this angle the sine is a product with a constant, which is not quite 2π.
const SMALL: u32 = 0x39c0_0000;
const SLOPE: f32 = f32::from_bits(0x40c9_0fd5);
const QUARTER: i64 = 1 << 29;
/// The cosine of a folded angle below this is 1.
const FLAT: i64 = 46_592;

#[inline(always)]
pub fn sin(x: u32) -> u32 {
    let (linear, periodic) = (f32::from_bits(x) * SLOPE, shifted_sine(x, 0, x & SIGN));
    if x & !SIGN < SMALL { linear.to_bits() } else { periodic }
}

#[inline(always)]
pub fn cos(x: u32) -> u32 {
    shifted_sine(x, 1, 0)
}

/// The sine of |x| and some quarters more. `sign` flips all but a zero.
#[inline(always)]
fn shifted_sine(x: u32, quarters: i64, sign: u32) -> u32 {
    let phase = from_float(x, 31);
    let (quadrant, within, reflected) = ((phase >> 29) + quarters, phase & (QUARTER - 1), phase >> 28 & 1);
    let angle = if reflected == 1 { QUARTER - within } else { within };
    let magnitude = octant((quadrant ^ reflected) & 1 == 1, angle, reflected);
    match magnitude {
        _ if x & INFINITY == INFINITY => NAN,
        0 => 0,
        _ => magnitude | (sign ^ (quadrant as u32 >> 1) << 31),
    }
}

/// Hardware reflects an angle by inverting its bits, and so most stages see one less.
#[inline(always)]
fn octant(is_cosine: bool, angle: i64, reflected: i64) -> u32 {
    let (row, offset) = (((angle - reflected) >> 24) as u32, (angle - reflected) & 0xff_ffff);
    let [c0, c1, c2, c3] = piece(if is_cosine { &COS } else { &SIN }, row);
    let bend = to_nearest((-c2 << 18) - c3 * ((offset >> 6) + i64::from(is_cosine)), 11);
    let square = (offset >> 7) * (offset >> 7);
    let curve = bend * (square >> 10);

    let usual = {
        let product = c1.abs() * without_carry(offset, 4);
        let linear = if product >> 45 == 0 { to_nearest(product, 21) } else { 2 * to_nearest(product, 22) };
        let curve = upward(curve - if curve >> 47 == 0 { 1 << 22 } else { 1 << 23 }, 29);
        8 * c0 + (if is_cosine { -linear } else { linear }) - 2 * curve
    };
    // The sine's first two pieces keep more bits, since their values are small.
    let second = (c0 << 8) + 16 * ((c1 * without_carry(offset, 2)) >> 20) - to_nearest(curve, 23);
    let length = bit_length(angle.max(1)).min(25);
    let shift = (24 - length).max(0) & !3;
    let first = {
        let (lift, coarse) = ((25 - length) & !3, (10 - shift).max(0));
        let lifted = (angle << lift) - (reflected & i64::from((angle << shift) & 0xf_ffff == 0));
        4 * ((c1 * lifted) >> (18 + lift - shift)) - to_nearest(bend * (square >> coarse), 33 - coarse - shift)
    };
    let (sum, fraction_bits) = match (is_cosine, row) {
        (false, 0) => (first, 34 + shift),
        (false, 1) => (second, 34),
        _ => (usual, 29),
    };
    match is_cosine {
        true if angle - reflected < FLAT => ONE,
        _ if angle == 0 => 0,
        _ => to_float(sum, fraction_bits, false),
    }
}

/// Rounds half up to a multiple of 2^`dropped`, unless that would carry out of 20 bits.
#[inline(always)]
fn without_carry(offset: i64, dropped: i64) -> i64 {
    ((offset + (1 << (dropped - 1))) >> dropped).min(offset >> dropped | 0xf_ffff) << dropped
}
