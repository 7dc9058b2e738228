//! Micro-ops and values for the crate's tests.

use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus as Rng;
use waveproof_uop::{FloatOp, Format, Op, Rounding, Type};

pub fn integer_ops() -> Vec<Op> {
    use Op::*;
    let plain = [Not, And, Or, Xor, Add, Sub, Mul, Shl, Lshr, Ashr, CountOnes, LeadingZeros, TrailingZeros, Reverse];
    let signed = [false, true].into_iter().flat_map(|signed| [MulHi { signed }, Less { signed }]);
    plain.into_iter().chain(signed).chain([Equal, Select, Join, Low, High]).collect()
}

/// All but the approximations, which have no circuit.
pub fn float_ops() -> Vec<Op> {
    use FloatOp::*;
    let mut ops = vec![Add, Mul, Fma, FmaScaled, Scale, Less, Equal, Flush];
    ops.extend([false, true].into_iter().flat_map(|signed| [FromInt { signed }, ToInt { signed }]));
    ops.extend(Format::ALL.map(|from| Convert { from }));
    ops.extend(Rounding::ALL.map(RoundToIntegral));
    ops.into_iter().flat_map(|op| Format::ALL.map(|format| Op::Float(op, format))).collect()
}

/// Often a boundary: few bits set, few bits clear, or small.
pub fn bits(rng: &mut Rng, width: u32) -> u64 {
    let [a, b] = [(); 2].map(|()| rng.random_range(0..width));
    let value = match rng.random_range(0..8) {
        0 => rng.random_range(0..3),
        1 => 1 << a,
        2 => (1u64 << a).wrapping_sub(1 << b),
        3 => rng.random::<u64>() << a,
        4 => rng.random::<u64>() >> (63 - a),
        _ => rng.random(),
    };
    (if rng.random_ratio(1, 4) { !value } else { value }) & u64::MAX >> (64 - width)
}

pub fn operands(rng: &mut Rng, op: Op) -> Vec<u64> {
    let mut args: Vec<u64> = Vec::new();
    for n in 0..op.arity() {
        let value = match (op, op.arg_type(n)) {
            (Op::Float(FloatOp::FmaScaled, _), _) if n == 3 => u64::from(rng.random_range(-256..=256i32) as u32),
            (Op::Float(FloatOp::Scale, _), _) if n == 1 && rng.random() => {
                u64::from(rng.random_range(-70..70i32) as u32)
            }
            (Op::Float(float_op, format), _) if n < crate::circuit::float_operands(float_op) => {
                float(rng, if let FloatOp::Convert { from } = float_op { from } else { format }, &args)
            }
            (_, Type::Bit) => rng.random_range(0..2),
            (_, Type::Double) => bits(rng, 64),
            _ if n == 1 && op != Op::Select && rng.random_ratio(1, 8) => args[0] as u32 as u64,
            _ => bits(rng, 32),
        };
        args.push(value);
    }
    args
}

/// Often special, near one, or close enough to the earlier operands to cancel. An f16 has garbage above it.
fn float(rng: &mut Rng, format: Format, earlier: &[u64]) -> u64 {
    let near = |rng: &mut Rng, bits: u64| bits.wrapping_add_signed(rng.random_range(-2..=2));
    let exponent = match rng.random_range(0..4) {
        0 => bits(rng, format.exponent_bits()),
        1 => format.bias().wrapping_add_signed(rng.random_range(-30..35)),
        2 => near(rng, 0),
        _ => near(rng, earlier.last().map_or(format.bias(), |last| last >> format.fraction_bits())),
    };
    let value = match *earlier {
        [a, b] if rng.random_ratio(1, 4) => near(rng, format.encode(format.decode(a) * format.decode(b))),
        [a] if rng.random_ratio(1, 8) => near(rng, a),
        _ => exponent << format.fraction_bits() | bits(rng, format.fraction_bits()),
    };
    let garbage = if format == Format::F16 { bits(rng, 16) << 16 } else { 0 };
    value & (format.sign() - 1) | rng.random::<u64>() & format.sign() | garbage
}
