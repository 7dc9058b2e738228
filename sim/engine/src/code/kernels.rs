//! The loop of each lanewise micro-op that is not part of a [chain](crate::code::chain).

use std::convert::identity;

use waveproof_uop::{Dot, FloatOp, Format, Function, MAX_ARGS, Op, Rounding, Type, eval};

use crate::code::{Operation, Slot};
use crate::simd::Vectorised;
use crate::vector::{vector, words};
use crate::{Row, Simd, WAVES, Words};

/// A kernel covers this many lanes. A wave64 takes two steps.
pub(crate) const KERNEL_LANES: usize = 32;

pub(crate) type Kernel = fn(Simd, &[Row], &Operation);

/// What a loop computes. As constants of a type, these fold most of [`column`] away before the optimiser sees it.
trait Shape {
    /// `None` takes the operation's own micro-op and rounding mode. A fixed one rounds to nearest.
    const OP: Option<Op>;
    /// Whether a fixed one flushes tiny results.
    const FLUSHES: bool = false;
}

fn instance<S: Shape>(simd: Simd, rows: &[Row], operation: &Operation) {
    simd.run(
        #[inline(always)]
        || column::<S>(rows, operation),
    );
}

macro_rules! return_if_one_of {
    ($wanted:expr; $($op:expr),* $(,)?) => {
        return_if_one_of!($wanted, false; $($op),*)
    };
    ($wanted:expr, $flushes:expr; $($op:expr),* $(,)?) => {$(
        if $wanted == $op {
            struct Fixed;
            impl Shape for Fixed {
                const OP: Option<Op> = Some($op);
                const FLUSHES: bool = $flushes;
            }
            return instance::<Fixed>;
        }
    )*};
}

macro_rules! return_if_float {
    ($wanted:expr; $($op:expr),* $(,)?) => {$(
        return_if_one_of!($wanted; Op::Float($op, Format::F16), Op::Float($op, Format::F32), Op::Float($op, Format::F64));
    )*};
}

/// The vector loop for `op`. Where `op` rounds, it rounds to nearest.
pub(crate) fn vectorised(op: Op) -> Kernel {
    return_if_one_of!(op;
        Op::MulHi { signed: false }, Op::MulHi { signed: true },
        Op::CountOnes, Op::LeadingZeros, Op::TrailingZeros, Op::Reverse,
        Op::Equal, Op::Less { signed: false }, Op::Less { signed: true },
    );
    return_if_float!(op;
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
    macro_rules! return_if_captured {
        ($($function:ident)*) => {$(
            return_if_one_of!(op;
                Op::Float(FloatOp::Captured(Function::$function), Format::F16),
                Op::Float(FloatOp::Captured(Function::$function), Format::F32),
            );
        )*};
    }
    return_if_captured!(Reciprocal ReciprocalSqrt Sqrt Exp2 Log2 Sin Cos);
    if matches!(op, Op::Dot(_)) { dot_products } else { one_by_one }
}

/// The same for one that rounds to nearest and flushes tiny results.
pub(crate) fn flushing(op: Op) -> Kernel {
    return_if_one_of!(op, true;
        Op::Float(FloatOp::Mul, Format::F32), Op::Float(FloatOp::Fma, Format::F32), Op::Float(FloatOp::Scale, Format::F32),
        Op::Float(FloatOp::Mul, Format::F16), Op::Float(FloatOp::Fma, Format::F16),
        Op::Float(FloatOp::Mul, Format::F64), Op::Float(FloatOp::Fma, Format::F64),
        Op::Float(FloatOp::Convert { from: Format::F32 }, Format::F16),
        Op::Float(FloatOp::Convert { from: Format::F64 }, Format::F32),
    );
    one_by_one
}

fn dot_products(simd: Simd, rows: &[Row], operation: &Operation) {
    struct Dots<'m>(Dot, &'m [Row], &'m Operation);
    impl Vectorised for Dots<'_> {
        #[inline(always)]
        fn run<S: fearless_simd::Simd>(self, token: S) {
            let Dots(dot, rows, Operation { uniform, out, args, .. }) = self;
            for lane in 0..if *uniform { 1 } else { KERNEL_LANES } {
                let mut operands = [vector(token, [[0; WAVES]]).0; 4];
                for (operand, [slot, _]) in operands.iter_mut().zip(args) {
                    *operand = vector(token, [rows[slot.first() + (lane & slot.lane_mask())].get()]).0;
                }
                rows[out[0].first() + lane].set(words(waveproof_uop::Signed(dot.of_words(operands)))[0]);
            }
        }
    }
    let Op::Dot(dot) = operation.op else { unreachable!("it is the kernel of a dot product") };
    simd.run_vectorised(Dots(dot, rows, operation));
}

/// For the true values of the elementary functions, and for rounding other than to nearest.
pub(crate) fn one_by_one(simd: Simd, rows: &[Row], operation: &Operation) {
    struct Any;
    impl Shape for Any {
        const OP: Option<Op> = None;
    }
    instance::<Any>(simd, rows, operation);
}

/// The micro-op, and how many operands the loop reads.
#[inline(always)]
fn describe<S: Shape>(operation: &Operation) -> (Op, usize) {
    let fixed = const {
        match S::OP {
            Some(op @ Op::Float(float, _)) if float.rounds() => Some((op, op.arity() - 1)),
            Some(op) => Some((op, op.arity())),
            None => None,
        }
    };
    fixed.unwrap_or((operation.op, operation.op.arity()))
}

/// The low and high words of the result in one lane of each wave. Where it is not zero, `mask` gets `lane_bit`.
#[inline(always)]
fn row<S: Shape>(
    operation: &Operation,
    inputs: &[[Words; 2]; MAX_ARGS],
    mask: &mut Words,
    lane_bit: u32,
) -> [Words; 2] {
    let (op, operands) = describe::<S>(operation);
    let (mut low, mut high) = ([0; WAVES], [0; WAVES]);
    for wave in 0..WAVES {
        let mut args = [0; MAX_ARGS];
        for (n, arg) in args.iter_mut().enumerate().take(operands) {
            *arg = match op.arg_type(n) {
                Type::Double => u64::from(inputs[n][1][wave]) << 32 | u64::from(inputs[n][0][wave]),
                _ => inputs[n][0][wave].into(),
            };
        }
        if S::FLUSHES {
            args[operands] = Rounding::FLUSH.into();
        }
        let result = eval(op, args);
        (low[wave], high[wave]) = (result as u32, (result >> 32) as u32);
        mask[wave] |= if result as u32 != 0 { lane_bit } else { 0 };
    }
    [low, high]
}

#[inline(always)]
fn column<S: Shape>(rows: &[Row], operation: &Operation) {
    let (op, operands) = describe::<S>(operation);
    // Windows of a fixed size keep bounds checks out of the loop. The arena is padded for them.
    let window = |slot: Slot| -> &[Row; KERNEL_LANES] { rows[slot.first()..].first_chunk().expect("padding") };
    let (out_low, out_high) =
        (window(operation.out[0]), window(operation.out[usize::from(op.result_type() == Type::Double)]));
    let mut sources = [[(out_low, 0); 2]; MAX_ARGS];
    for (n, source) in sources.iter_mut().enumerate().take(operands) {
        let [low, high] = [operation.args[n][0], operation.args[n][usize::from(op.arg_type(n) == Type::Double)]];
        *source = [(window(low), low.lane_mask()), (window(high), high.lane_mask())];
    }

    let mut mask = [0; WAVES];
    // The lane is `group + offset`, and `lane_bit` picks its bit of a mask.
    let mut compute_row = identity(
        #[inline(always)]
        |group: usize, offset: usize, lane_bit: u32| {
            // Named again, since a captured value would not be a constant in here.
            let (op, operands) = describe::<S>(operation);
            let mut inputs = [[[0; WAVES]; 2]; MAX_ARGS];
            for (input, [low, high]) in inputs.iter_mut().zip(sources).take(operands) {
                *input = [
                    low.0[(group & low.1) + (offset & low.1)].get(),
                    high.0[(group & high.1) + (offset & high.1)].get(),
                ];
            }
            let [low, high] = row::<S>(operation, &inputs, &mut mask, lane_bit);
            if op.result_type() != Type::Bit {
                out_low[group + offset].set(low);
            }
            if op.result_type() == Type::Double {
                out_high[group + offset].set(high);
            }
        },
    );
    if operation.uniform {
        // A uniform bit is set or clear in every lane.
        compute_row(0, 0, u32::MAX);
    } else if const { matches!(S::OP, None | Some(Op::Float(..))) } {
        for lane in 0..KERNEL_LANES {
            compute_row(lane, 0, 1 << lane);
            Row::end_of_row();
        }
    } else {
        // These are so short that counting rows one at a time would take as long.
        for group in (0..KERNEL_LANES / 4).map(|n| 4 * n) {
            compute_row(group, 0, 1 << group);
            compute_row(group, 1, 2 << group);
            compute_row(group, 2, 4 << group);
            compute_row(group, 3, 8 << group);
            Row::end_of_row();
        }
    }
    if op.result_type() == Type::Bit {
        out_low[0].set(mask);
    }
}
