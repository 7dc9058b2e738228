//! The loop of each lanewise micro-op.

use super::code::{Slot, Step};
use super::{Row, Simd, WAVES};
use crate::uop::{FloatOp, Format, Function, MAX_ARGS, Op, Rounding, Type, eval};

/// A kernel covers this many lanes. A wave64 takes two steps.
pub(super) const KERNEL_LANES: usize = 32;

pub(super) type Kernel = fn(Simd, &[Row], &Step);

/// Instantiates [`column`] for each micro-op listed, which the compiler then sees as a constant.
macro_rules! instantiate {
    ($wanted:expr; $($op:expr),* $(,)?) => {$(
        if $wanted == $op {
            return |simd, rows, step| simd.run(#[inline(always)] || column($op, true, rows, step));
        }
    )*};
}

macro_rules! instantiate_floats {
    ($wanted:expr; $($op:expr),* $(,)?) => {$(
        instantiate!($wanted; Op::Float($op, Format::F16), Op::Float($op, Format::F32), Op::Float($op, Format::F64));
    )*};
}

/// The vector loop for `op`. Where `op` rounds, it rounds to nearest.
pub(super) fn vectorised(op: Op) -> Kernel {
    instantiate!(op;
        Op::Not, Op::And, Op::Or, Op::Xor, Op::Select,
        Op::Add, Op::Sub, Op::Mul, Op::MulHi { signed: false }, Op::MulHi { signed: true },
        Op::Shl, Op::Lshr, Op::Ashr,
        Op::CountOnes, Op::LeadingZeros, Op::TrailingZeros, Op::Reverse,
        Op::Equal, Op::Less { signed: false }, Op::Less { signed: true },
    );
    instantiate_floats!(op;
        FloatOp::Add, FloatOp::Mul, FloatOp::Fma, FloatOp::FmaScaled, FloatOp::Scale,
        FloatOp::Less, FloatOp::Equal, FloatOp::Flush,
        FloatOp::FromInt { signed: false }, FloatOp::FromInt { signed: true },
        FloatOp::ToInt { signed: false }, FloatOp::ToInt { signed: true },
        FloatOp::Convert { from: Format::F16 }, FloatOp::Convert { from: Format::F32 },
        FloatOp::Convert { from: Format::F64 },
        FloatOp::RoundToIntegral(Rounding::NearestEven), FloatOp::RoundToIntegral(Rounding::Up),
        FloatOp::RoundToIntegral(Rounding::Down), FloatOp::RoundToIntegral(Rounding::TowardZero),
        FloatOp::Approximate(Function::Reciprocal), FloatOp::Approximate(Function::ReciprocalSqrt),
        FloatOp::Approximate(Function::Sqrt), FloatOp::Approximate(Function::DotProduct),
    );
    one_by_one
}

/// For the elementary functions, and for rounding other than to nearest.
pub(super) fn one_by_one(simd: Simd, rows: &[Row], step: &Step) {
    simd.run(
        #[inline(always)]
        || column(step.op, false, rows, step),
    );
}

#[inline(always)]
fn column(op: Op, nearest: bool, rows: &[Row], step: &Step) {
    let operands = op.arity() - usize::from(nearest && matches!(op, Op::Float(float, _) if float.rounds()));
    // Windows of a fixed size keep bounds checks out of the loop. The arena is padded for them.
    let window = |slot: Slot| -> &[Row; KERNEL_LANES] { rows[slot.first()..].first_chunk().expect("padding") };
    let (out_low, out_high) = (window(step.out[0]), window(step.out[usize::from(op.result_type() == Type::Double)]));
    let mut sources = [[(out_low, 0); 2]; MAX_ARGS];
    for (n, source) in sources.iter_mut().enumerate().take(operands) {
        let [low, high] = [step.args[n][0], step.args[n][usize::from(op.arg_type(n) == Type::Double)]];
        *source = [(window(low), low.lane_mask()), (window(high), high.lane_mask())];
    }

    // A uniform bit is set or clear in every lane.
    let mut lane_bit = if step.uniform { u32::MAX } else { 1 };
    let mut mask = [0; WAVES];
    for lane in 0..if step.uniform { 1 } else { KERNEL_LANES } {
        let mut inputs = [[[0; WAVES]; 2]; MAX_ARGS];
        for (input, [low, high]) in inputs.iter_mut().zip(sources).take(operands) {
            *input = [low.0[lane & low.1].get(), high.0[lane & high.1].get()];
        }
        let (mut low, mut high) = ([0; WAVES], [0; WAVES]);
        for wave in 0..WAVES {
            let mut args = [0; MAX_ARGS];
            for (n, arg) in args.iter_mut().enumerate().take(operands) {
                *arg = match op.arg_type(n) {
                    Type::Bit => (inputs[n][0][wave] & lane_bit != 0).into(),
                    Type::Double => u64::from(inputs[n][1][wave]) << 32 | u64::from(inputs[n][0][wave]),
                    _ => inputs[n][0][wave].into(),
                };
            }
            let result = eval(op, args);
            (low[wave], high[wave]) = (result as u32, (result >> 32) as u32);
            mask[wave] |= if result as u32 != 0 { lane_bit } else { 0 };
        }
        match op.result_type() {
            Type::Bit => {}
            Type::Double => [(out_low, low), (out_high, high)].into_iter().for_each(|(out, half)| out[lane].set(half)),
            _ => out_low[lane].set(low),
        }
        lane_bit <<= 1;
    }
    if op.result_type() == Type::Bit {
        out_low[0].set(mask);
    }
}
