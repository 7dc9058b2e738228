//! The transcendental unit of gfx11 and gfx12, bit for bit.
//!
//! Each function is a cubic in fixed point on each of a few dozen pieces of its domain. The bits depend on where every
//! product is rounded, and so the code follows those stages and not the mathematics. There are no loops, and the
//! branches are simple enough for the engine's loops to become vector code.

mod coefficients;
mod fixed;
mod logarithm;
mod sine;

use self::coefficients::{EXP, RCP, RSQ, SQRT};
use self::fixed::{piece, to_24_bits, to_nearest};
use crate::{Format, Function};

const SIGN: u32 = 1 << 31;
const INFINITY: u32 = 0x7f80_0000;
const NAN: u32 = 0xffc0_0000;
const ONE: u32 = 0x3f80_0000;
const SMALLEST_NORMAL: u32 = 1 << 23;
const FRACTION: u32 = SMALLEST_NORMAL - 1;

/// A NaN gives some NaN. An f16 is evaluated as an f32, and then rounded to nearest.
#[inline(always)]
pub(crate) fn evaluate(function: Function, format: Format, operand: u64) -> u64 {
    let x = Format::F32.encode(format.decode(operand)) as u32;
    let single = match function {
        Function::Reciprocal => reciprocal(x),
        Function::ReciprocalSqrt => reciprocal_sqrt(x),
        Function::Sqrt => sqrt(x),
        Function::Exp2 => exp2(x),
        Function::Log2 => logarithm::log2(x),
        Function::Sin => sine::sin(x),
        Function::Cos => sine::cos(x),
        Function::DotProduct => x,
    };
    match (format, function) {
        _ if format.is_nan(operand) => format.default_nan(),
        (Format::F32, _) => single.into(),
        // Rounding twice would be wrong for one input.
        (_, Function::Exp2) if has_ordinary_power(x) => {
            let (significand, exponent) = power_of_two(x);
            format.encode(significand as f64 * f64::from_bits(((exponent + 1023 - 36) as u64) << 52))
        }
        _ => format.encode(Format::F32.decode(single.into())),
    }
}

#[inline(always)]
fn exponent(x: u32) -> i32 {
    (x >> 23 & 0xff) as i32 - 127
}

/// Multiplies the f32 with these bits by a power of two, without a look at its range.
#[inline(always)]
fn scaled(bits: i64, exponent: i32) -> i32 {
    (bits as i32).wrapping_add(exponent << 23)
}

/// Where a number is in [1, 4), once an even power of two is taken out.
#[inline(always)]
fn place_among_squares(x: u32) -> u32 {
    (exponent(x) as u32 & 1) << 23 | x & FRACTION
}

/// The quadratic and cubic terms of the reciprocal and the roots.
#[inline(always)]
fn curve(c2: i64, c3: i64, offset: i64) -> i64 {
    to_24_bits(to_nearest((c2 << 12) - c3 * (2 * offset + 1), 12) * (((offset >> 2) * (offset >> 2)) >> 10))
}

/// The reciprocal on [1, 2), or with one `extra` bit of precision that of the root on [1, 4).
#[inline(always)]
fn falling<const N: usize>(table: &[[i32; 4]; N], extra: i64, place: u32) -> i64 {
    let [c0, c1, c2, c3] = piece(table, place >> 18);
    let offset = 2 * i64::from(place & 0x3ffff);
    let linear = -to_24_bits((c1 * offset) << (8 + extra)) >> (1 + extra) << (8 + extra);
    let sum = (c0 << (11 + extra)) + linear + 4 * curve(c2 << (8 + extra), c3 << extra, offset);
    0x3e80_0000 + to_nearest(sum, 13 + extra)
}

#[inline(always)]
fn reciprocal(x: u32) -> u32 {
    let result = scaled(falling(&RCP, 0, x & FRACTION), -exponent(x));
    let unless_tiny = if result < SMALLEST_NORMAL as i32 { 0 } else { result as u32 };
    x & SIGN | if x & INFINITY == 0 { INFINITY } else { unless_tiny }
}

#[inline(always)]
fn reciprocal_sqrt(x: u32) -> u32 {
    let result = scaled(falling(&RSQ, 1, place_among_squares(x)), -(exponent(x) >> 1));
    match x {
        _ if x & INFINITY == 0 => x & SIGN | INFINITY,
        ..INFINITY => result as u32,
        INFINITY => 0,
        _ => NAN,
    }
}

#[inline(always)]
fn sqrt(x: u32) -> u32 {
    let place = place_among_squares(x);
    let ([c0, c1, c2, c3], offset) = (piece(&SQRT, place >> 19), i64::from(place & 0x7ffff));
    let product = c1 * offset;
    let linear = (product + if product >> 40 == 0 { 1 << 15 } else { 1 << 16 }) >> 17;
    let sum = (c0 << 10) + (linear << 7) - curve(c2 << 8, 2 * c3, offset);
    let result = scaled(i64::from(ONE) + to_nearest(sum, 12), exponent(x) >> 1);
    match x {
        _ if x & INFINITY == 0 => x & SIGN,
        ..INFINITY => result as u32,
        INFINITY => INFINITY,
        _ => NAN,
    }
}

/// Whether two to this power is neither taken for 1 nor out of range.
#[inline(always)]
fn has_ordinary_power(x: u32) -> bool {
    (0x3380_0000..0x4300_0000).contains(&x) | (0xb380_0000..=0xc2fc_0000).contains(&x)
}

/// 2^x as a significand with 36 bits after the point, and an exponent.
#[inline(always)]
fn power_of_two(x: u32) -> (i64, i32) {
    let magnitude = fixed::from_float(x, 29) & ((1 << 37) - 1);
    let power = if x & SIGN == 0 { magnitude } else { !magnitude };
    let ([c0, c1, c2, c3], offset) = (piece(&EXP, (power >> 24) as u32 & 31), power & 0xff_ffff);
    let coarse = offset >> 6;
    let curve = to_24_bits(to_nearest((c2 << 7) + c3 * coarse, 7) * ((coarse * coarse) >> 12));
    (((c0 + (to_24_bits(c1 * offset) >> 1)) << 8) + curve, (power >> 29) as i32)
}

#[inline(always)]
fn exp2(x: u32) -> u32 {
    let (significand, exponent) = power_of_two(x);
    match x {
        _ if has_ordinary_power(x) => scaled(to_nearest(significand, 13), exponent + 126) as u32,
        _ if x & !SIGN < ONE => ONE,
        ..SIGN => INFINITY,
        _ => 0,
    }
}
