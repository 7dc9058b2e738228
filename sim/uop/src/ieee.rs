//! What each float micro-op computes.
//!
//! Rounding to nearest runs on the host's floats, without branches, so that the engine's loops become vector code.
//! The other modes run in software. NaN results are chosen here and never taken from the host.

use rustc_apfloat::ieee::{Double, Half, Quad, Single};
use rustc_apfloat::{Float as _, FloatConvert, Round, Status};

use super::{FloatOp, Format, MAX_ARGS, Op, Rounding, approximate, transcendental};

#[inline(always)]
pub(super) fn eval(op: FloatOp, format: Format, args: [u64; MAX_ARGS]) -> u64 {
    let [a, b, c, ..] = args;
    let code = if op.rounds() { args[Op::Float(op, format).arity() - 1] } else { 0 };
    let mut result = rounded(op, format, args, code);
    if code & u64::from(Rounding::FLUSH) != 0 {
        // What was rounded up to the smallest normal number is tiny if twice as much is not rounded up likewise.
        let (smallest, magnitude) = (format.fraction_mask() + 1, result & !format.sign());
        let twice = rounded(op, format, doubled(op, format, args), code) & !format.sign();
        let is_tiny = (magnitude < smallest) | (magnitude == smallest) & (twice < 2 * smallest);
        result &= if is_tiny { format.sign() } else { !0 };
    }
    match op {
        FloatOp::Add | FloatOp::Mul => choose_nan(format, result, [a, b]),
        FloatOp::Fma | FloatOp::FmaScaled => {
            let (x, y) = (a & (format.sign() - 1), b & (format.sign() - 1));
            let is_invalid = (x.min(y) == 0) & (x.max(y) == format.infinity());
            choose_nan(format, result, [a, b, if is_invalid { 0 } else { c }])
        }
        FloatOp::Scale | FloatOp::RoundToIntegral(_) => choose_nan(format, result, [a]),
        FloatOp::Approximate(_) | FloatOp::AtBound(..) | FloatOp::Captured(_) => choose_nan(format, result, [a]),
        FloatOp::Convert { from } if from.is_nan(a) => convert_nan(from, format, a),
        _ => result,
    }
}

#[inline(always)]
fn rounded(op: FloatOp, format: Format, args: [u64; MAX_ARGS], code: u64) -> u64 {
    match Rounding::from_code(code) {
        Rounding::NearestEven => nearest(op, format, args),
        rounding => in_software(op, format, args, rounding),
    }
}

/// The operands that give twice the result. One that overflows could not have given an inexact tiny result.
#[inline(always)]
fn doubled(op: FloatOp, format: Format, [a, b, c, d, e]: [u64; MAX_ARGS]) -> [u64; MAX_ARGS] {
    let twice = |format: Format, bits: u64| format.encode(2.0 * format.decode(bits));
    match op {
        FloatOp::Add => [twice(format, a), twice(format, b), c, d, e],
        FloatOp::Mul | FloatOp::Fma => {
            [twice(format, a), b, if op == FloatOp::Fma { twice(format, c) } else { c }, d, e]
        }
        FloatOp::Scale => [a, (b as i32).saturating_add(1) as u64, c, d, e],
        FloatOp::FmaScaled => [a, b, c, (d as i32).saturating_add(1) as u64, e],
        FloatOp::Convert { from } => [twice(from, a), b, c, d, e],
        _ => [a, b, c, d, e],
    }
}

#[inline(always)]
fn nearest(op: FloatOp, format: Format, args: [u64; MAX_ARGS]) -> u64 {
    let (a, b, c) = (format.decode(args[0]), format.decode(args[1]), format.decode(args[2]));
    let single = |index: usize| f32::from_bits(args[index] as u32);
    // An f64 has room for every f16 result, and for f32 sums and products, to round a second time unharmed.
    match (op, format) {
        (FloatOp::Add, _) => format.encode(a + b),
        (FloatOp::Mul, _) => format.encode(a * b),
        (FloatOp::Fma, Format::F32) => single(0).mul_add(single(1), single(2)).to_bits().into(),
        (FloatOp::Fma, _) => format.encode(a.mul_add(b, c)),
        (FloatOp::FmaScaled, Format::F64) if args[3] == 0 => a.mul_add(b, c).to_bits(),
        (FloatOp::FmaScaled, Format::F64) => in_software(op, format, args, Rounding::NearestEven),
        (FloatOp::FmaScaled, _) => format.encode(scale(add_to_odd(a * b, c), args[3] as i32)),
        (FloatOp::Scale, _) => format.encode(scale(a, args[1] as i32)),
        (FloatOp::Convert { from }, _) => format.encode(from.decode(args[0])),
        (FloatOp::FromInt { signed: true }, _) => format.encode((args[0] as i32).into()),
        (FloatOp::FromInt { signed: false }, _) => format.encode((args[0] as u32).into()),
        (FloatOp::ToInt { signed: true }, _) => to_word(a, i32::MIN.into(), i32::MAX.into()),
        (FloatOp::ToInt { signed: false }, _) => to_word(a, 0.0, u32::MAX.into()),
        (FloatOp::RoundToIntegral(rounding), _) => format.encode(match rounding {
            Rounding::NearestEven => a.round_ties_even(),
            Rounding::Up => a.ceil(),
            Rounding::Down => a.floor(),
            Rounding::TowardZero => a.trunc(),
        }),
        (FloatOp::Less, _) => (a < b).into(),
        (FloatOp::Equal, _) => (a == b).into(),
        (FloatOp::Flush, _) if args[0] & format.infinity() == 0 => args[0] & format.sign(),
        (FloatOp::Flush, _) => args[0] & (u64::MAX >> (64 - format.bits())),
        (FloatOp::Approximate(function), _) => format.encode(approximate::true_value(function, a)),
        (FloatOp::Captured(function), _) => transcendental::evaluate(function, format, args[0]),
        (FloatOp::AtBound(function, bound), _) => approximate::at_bound(function, bound, format, args[0]),
    }
}

#[inline(always)]
fn choose_nan<const N: usize>(format: Format, result: u64, operands: [u64; N]) -> u64 {
    let mut nan = format.default_nan();
    for index in (0..N).rev() {
        if format.is_nan(operands[index]) {
            nan = operands[index];
        }
    }
    if format.is_nan(result) { nan & (u64::MAX >> (64 - format.bits())) | format.quiet_bit() } else { result }
}

/// Keeps the sign and the top of the payload.
#[inline(always)]
fn convert_nan(from: Format, to: Format, nan: u64) -> u64 {
    let sign = if nan & from.sign() == 0 { 0 } else { to.sign() };
    let payload = (nan & from.fraction_mask()) << (52 - from.fraction_bits()) >> (52 - to.fraction_bits());
    sign | to.infinity() | to.quiet_bit() | payload
}

/// `as` does the same, but one element at a time.
#[inline(always)]
fn to_word(value: f64, min: f64, max: f64) -> u64 {
    const LAST_PLACE_IS_ONE: f64 = (3u64 << 51) as f64;
    let whole = if value.is_nan() { 0.0 } else { value.clamp(min, max).trunc() };
    (whole + LAST_PLACE_IS_ONE).to_bits() & 0xffff_ffff
}

/// An inexact sum gets an odd last bit, so that narrowing it later rounds as the exact sum would.
#[inline(always)]
fn add_to_odd(a: f64, b: f64) -> f64 {
    let sum = a + b;
    let b_part = sum - a;
    let error = (a - (sum - b_part)) + (b - b_part);
    let inexact = error.abs() > 0.0;
    let overshot = inexact && (error < 0.0) != (sum < 0.0);
    f64::from_bits((sum.to_bits() - u64::from(overshot)) | u64::from(inexact))
}

/// `value` × 2^`exponent`, in up to three multiplications of which only the last can round.
#[inline(always)]
fn scale(mut value: f64, exponent: i32) -> f64 {
    let power = |exponent: i32| f64::from_bits(((exponent + 1023) as u64) << 52);
    let mut left = exponent.clamp(-2900, 2900);
    for _ in 0..2 {
        // Going down, stop 53 bits short: a value that turns denormal on the way ends as zero in any case.
        let step = if left > 1023 { 1023 } else { 0 } + if left < -1022 { -1022 + 53 } else { 0 };
        value *= power(step);
        left -= step;
    }
    value * power(left)
}

#[inline(never)]
fn in_software(op: FloatOp, format: Format, args: [u64; MAX_ARGS], rounding: Rounding) -> u64 {
    let round = match rounding {
        Rounding::NearestEven => Round::NearestTiesToEven,
        Rounding::Up => Round::TowardPositive,
        Rounding::Down => Round::TowardNegative,
        Rounding::TowardZero => Round::TowardZero,
    };
    let quad = |value: f64| -> Quad { Double::from_bits(value.to_bits().into()).convert(&mut false).value };
    let [a, b, c] = [0, 1, 2].map(|index| quad(format.decode(args[index])));
    let sum_to_odd = |x: Quad, y: Quad| match x.add_r(y, Round::TowardZero) {
        sum if sum.status.contains(Status::INEXACT) => Quad::from_bits(sum.value.to_bits() | 1),
        // The sign of an exact zero depends on the mode.
        _ => x.add_r(y, round).value,
    };
    // A quad holds any product of doubles exactly.
    let wide = match op {
        FloatOp::Add => sum_to_odd(a, b),
        FloatOp::Mul => (a * b).value,
        FloatOp::Fma => sum_to_odd((a * b).value, c),
        FloatOp::FmaScaled => sum_to_odd((a * b).value, c).scalbn((args[3] as i32).clamp(-4096, 4096)),
        FloatOp::Scale => a.scalbn((args[1] as i32).clamp(-4096, 4096)),
        FloatOp::Convert { from } => quad(from.decode(args[0])),
        FloatOp::FromInt { signed: true } => quad((args[0] as i32).into()),
        FloatOp::FromInt { signed: false } => quad((args[0] as u32).into()),
        _ => unreachable!("{op:?} does not round"),
    };
    let bits = match format {
        Format::F16 => FloatConvert::<Half>::convert_r(wide, round, &mut false).value.to_bits(),
        Format::F32 => FloatConvert::<Single>::convert_r(wide, round, &mut false).value.to_bits(),
        Format::F64 => FloatConvert::<Double>::convert_r(wide, round, &mut false).value.to_bits(),
    };
    bits as u64
}
