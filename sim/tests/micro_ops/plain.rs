//! Each lanewise micro-op again, as plainly as possible: integers bit by bit or in 128 bits, floats in software.

use rustc_apfloat::ieee::{Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round};
use waveproof_sim::uop::{FloatOp, Format, Function, Op, Rounding};

pub fn lanewise_ops() -> Vec<Op> {
    let mut ops = vec![Op::Not, Op::And, Op::Or, Op::Xor, Op::Add, Op::Sub, Op::Mul, Op::Shl, Op::Lshr, Op::Ashr];
    ops.extend([Op::CountOnes, Op::LeadingZeros, Op::TrailingZeros, Op::Reverse, Op::Equal, Op::Select]);
    ops.extend([Op::Join, Op::Low, Op::High]);
    let mut floats = vec![FloatOp::Add, FloatOp::Mul, FloatOp::Fma, FloatOp::FmaScaled, FloatOp::Scale];
    floats.extend([FloatOp::Less, FloatOp::Equal, FloatOp::Flush]);
    for signed in [false, true] {
        ops.extend([Op::MulHi { signed }, Op::Less { signed }]);
        floats.extend([FloatOp::FromInt { signed }, FloatOp::ToInt { signed }]);
    }
    floats.extend(Format::ALL.map(|from| FloatOp::Convert { from }));
    floats.extend(Rounding::ALL.map(FloatOp::RoundToIntegral));
    use Function::*;
    floats.extend([Reciprocal, ReciprocalSqrt, Sqrt, Exp2, Log2, Sin, Cos, DotProduct].map(FloatOp::Approximate));
    let captured = [Reciprocal, ReciprocalSqrt, Sqrt, Exp2, Log2, Sin, Cos].map(FloatOp::Captured);
    ops.extend(captured.into_iter().flat_map(|op| [Format::F16, Format::F32].map(|format| Op::Float(op, format))));
    ops.extend(floats.into_iter().flat_map(|op| Format::ALL.map(|format| Op::Float(op, format))));
    ops
}

/// Whether `got` is right. An approximation may be a little off, because the host's library is the reference.
pub fn agrees(op: Op, args: &[u64], got: u64) -> bool {
    let expected = value(op, args);
    let is_denormal = |format: Format, bits: u64| bits & format.infinity() == 0 && bits & format.fraction_mask() != 0;
    match op {
        Op::Float(FloatOp::Captured(_), format @ Format::F32) if is_denormal(format, args[0]) => {
            agrees(op, &[args[0] & format.sign()], got)
        }
        Op::Float(FloatOp::Captured(_), format @ Format::F32) if is_denormal(format, expected) && got << 33 == 0 => {
            true
        }
        Op::Float(FloatOp::Approximate(function) | FloatOp::Captured(function), format)
            if matches!(function, Function::Sin | Function::Cos) && !format.is_nan(expected) =>
        {
            (format.decode(got) - format.decode(expected)).abs() <= 16.0 / (1u64 << format.fraction_bits()) as f64
        }
        Op::Float(FloatOp::Approximate(Function::Exp2 | Function::Log2) | FloatOp::Captured(_), _) => {
            got.abs_diff(expected) <= 1
        }
        _ => got == expected,
    }
}

pub fn value(op: Op, args: &[u64]) -> u64 {
    let int = |n: usize, signed: bool| if signed { i128::from(args[n] as i32) } else { i128::from(args[n]) };
    let (a, b) = (|| int(0, false), || int(1, false));
    let bits = || (0..32).map(|n| args[0] >> n & 1);
    let exact = match op {
        Op::Not => 0xffff_ffff - a(),
        Op::And => a() & b(),
        Op::Or => a() | b(),
        Op::Xor => a() ^ b(),
        Op::Add => a() + b(),
        Op::Sub => a() - b(),
        Op::Mul => a() * b(),
        Op::MulHi { signed } => (int(0, signed) * int(1, signed)).div_euclid(1 << 32),
        Op::Shl => a() * (1 << (b() % 32)),
        Op::Lshr | Op::Ashr => int(0, op == Op::Ashr).div_euclid(1 << (b() % 32)),
        Op::CountOnes => bits().sum::<u64>().into(),
        Op::LeadingZeros => bits().rev().take_while(|&bit| bit == 0).count() as i128,
        Op::TrailingZeros => bits().take_while(|&bit| bit == 0).count() as i128,
        Op::Reverse => bits().fold(0, |high, bit| 2 * high + bit).into(),
        Op::Equal => (a() == b()).into(),
        Op::Less { signed } => (int(0, signed) < int(1, signed)).into(),
        Op::Select => int(if args[0] == 1 { 1 } else { 2 }, false),
        Op::Low => a(),
        Op::High => a() / (1 << 32),
        Op::Join => return args[0] + args[1] * (1 << 32),
        Op::Float(float, format) if float.rounds() && args[args.len() - 1] & u64::from(Rounding::FLUSH) != 0 => {
            return flushed(float, format, args);
        }
        Op::Float(op, Format::F16) => return float::<Half>(op, Format::F16, args),
        Op::Float(op, Format::F32) => return float::<Single>(op, Format::F32, args),
        Op::Float(op, Format::F64) => return float::<Double>(op, Format::F64, args),
        _ => unreachable!("{op:?} is not lanewise"),
    };
    exact.rem_euclid(1 << 32) as u64
}

/// A result is tiny if it is still below the smallest normal number when rounded far from the end of the range.
fn flushed(op: FloatOp, format: Format, args: &[u64]) -> u64 {
    let (code, operands) = (args[args.len() - 1] % 4, &args[..args.len() - 1]);
    let result = value(Op::Float(op, format), &[operands, &[code]].concat());
    let (one, negative_zero, smallest) = (format.encode(1.0), format.sign(), format.fraction_mask() + 1);
    let scaled = |format: Format, [a, b, c]: [u64; 3], exponent: i32| {
        value(Op::Float(FloatOp::FmaScaled, format), &[a, b, c, (exponent + 8) as u64, code])
    };
    let raised = || match op {
        FloatOp::Add => scaled(format, [args[0], one, args[1]], 0),
        FloatOp::Mul => scaled(format, [args[0], args[1], negative_zero], 0),
        FloatOp::Fma => scaled(format, [args[0], args[1], args[2]], 0),
        FloatOp::FmaScaled => scaled(format, [args[0], args[1], args[2]], args[3] as i32),
        FloatOp::Scale => scaled(format, [args[0], one, negative_zero], args[1] as i32),
        FloatOp::Convert { from } => {
            value(Op::Float(op, format), &[scaled(from, [args[0], from.encode(1.0), from.sign()], 0), code])
        }
        _ => unreachable!("no integer is tiny"),
    };
    let magnitude = result & !format.sign();
    let is_tiny = magnitude < smallest || magnitude == smallest && raised() & !format.sign() < 9 * smallest;
    if is_tiny { result & format.sign() } else { result }
}

fn round(code: u64) -> Round {
    [Round::NearestTiesToEven, Round::TowardPositive, Round::TowardNegative, Round::TowardZero][code as usize % 4]
}

fn operand<F: Float>(bits: u64) -> F {
    F::from_bits(u128::from(bits) & ((1 << F::BITS) - 1))
}

fn float<F: Float + FloatConvert<Quad> + FloatConvert<Double>>(op: FloatOp, format: Format, args: &[u64]) -> u64
where
    Quad: FloatConvert<F>,
    Double: FloatConvert<F>,
{
    let x = |n: usize| operand::<F>(args[n]);
    let quad = |value: F| FloatConvert::<Quad>::convert(value, &mut false).value;
    let mode = round(args[args.len() - 1]);
    let narrow = |wide: Quad| wide.convert_r(mode, &mut false).value;
    let (result, floats): (F, usize) = match op {
        FloatOp::Add => (x(0).add_r(x(1), mode).value, 2),
        FloatOp::Mul => (x(0).mul_r(x(1), mode).value, 2),
        FloatOp::Fma => (x(0).mul_add_r(x(1), x(2), mode).value, 3),
        FloatOp::FmaScaled => {
            // Bracket the exact value between two quads. No narrower number lies strictly between them.
            let [low, high] = [Round::TowardNegative, Round::TowardPositive]
                .map(|to| quad(x(0)).mul_add_r(quad(x(1)), quad(x(2)), to).value);
            let inside = if low.to_bits() & 1 == 1 { low } else { high };
            let wide = if low == high { quad(x(0)).mul_add_r(quad(x(1)), quad(x(2)), mode).value } else { inside };
            (narrow(wide.scalbn(args[3] as i32)), 3)
        }
        FloatOp::Scale => (x(0).scalbn_r((args[1] as i32).clamp(-5000, 5000), mode), 1),
        FloatOp::Convert { from } => {
            let wide: Quad = match from {
                Format::F16 => operand::<Half>(args[0]).convert(&mut false).value,
                Format::F32 => operand::<Single>(args[0]).convert(&mut false).value,
                Format::F64 => FloatConvert::<Quad>::convert(operand::<Double>(args[0]), &mut false).value,
            };
            return narrow(wide).to_bits() as u64;
        }
        FloatOp::FromInt { signed: true } => (F::from_i128_r((args[0] as i32).into(), mode).value, 0),
        FloatOp::FromInt { signed: false } => (F::from_i128_r(args[0].into(), mode).value, 0),
        FloatOp::ToInt { signed: true } => return u64::from(x(0).to_i128(32).value as u32),
        FloatOp::ToInt { signed: false } => return x(0).to_u128(32).value as u64,
        FloatOp::RoundToIntegral(rounding) => (x(0).round_to_integral(round(rounding as u64)).value, 1),
        FloatOp::Less => return (x(0) < x(1)).into(),
        FloatOp::Equal => return (x(0) == x(1)).into(),
        FloatOp::Flush => return if x(0).is_denormal() { F::ZERO.copy_sign(x(0)) } else { x(0) }.to_bits() as u64,
        FloatOp::AtBound(..) => unreachable!("it has no one value"),
        FloatOp::Approximate(function) | FloatOp::Captured(function) => {
            let a = f64::from_bits(FloatConvert::<Double>::convert(x(0), &mut false).value.to_bits() as u64);
            let host = match function {
                Function::Reciprocal => a.recip(),
                Function::ReciprocalSqrt => a.sqrt().recip(),
                Function::Sqrt => a.sqrt(),
                Function::Exp2 => a.exp2(),
                Function::Log2 => a.log2(),
                Function::Sin => (a % 1.0 * std::f64::consts::TAU).sin(),
                Function::Cos => (a % 1.0 * std::f64::consts::TAU).cos(),
                Function::DotProduct => a,
            };
            (operand::<Double>(host.to_bits()).convert(&mut false).value, 1)
        }
    };
    let is_invalid_product = floats == 3 && [(0, 1), (1, 0)].iter().any(|&(a, b)| x(a).is_zero() && x(b).is_infinite());
    let first_nan = (0..if is_invalid_product { 0 } else { floats }).map(x).find(|operand| operand.is_nan());
    match result.is_nan() {
        true => first_nan.map_or(format.default_nan(), |nan| nan.to_bits() as u64 | format.quiet_bit()),
        false => result.to_bits() as u64,
    }
}
