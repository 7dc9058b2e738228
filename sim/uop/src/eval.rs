//! What each micro-op computes in one lane. Constant folding and every engine loop are instances of this.

use super::{AtomicOp, Dot, FloatOp, Format, MAX_ARGS, Op, ieee};

/// Evaluates a [lanewise](Op::is_lanewise) micro-op. Words are zero-extended and bits are 0 or 1, except that a
/// logical operation on bits defines only bit 0 of its result.
#[inline(always)]
pub fn eval(op: Op, args: [u64; MAX_ARGS]) -> u64 {
    let (a, b) = (args[0] as u32, args[1] as u32);
    let word = match op {
        Op::Const(value) => value,
        Op::Bool(value) => value.into(),
        Op::Not => !a,
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Add => a.wrapping_add(b),
        Op::Sub => a.wrapping_sub(b),
        Op::Mul => a.wrapping_mul(b),
        Op::MulHi { signed: false } => (u64::from(a).wrapping_mul(b.into()) >> 32) as u32,
        Op::MulHi { signed: true } => (i64::from(a as i32).wrapping_mul((b as i32).into()) >> 32) as u32,
        Op::Shl => a.wrapping_shl(b),
        Op::Lshr => a.wrapping_shr(b),
        Op::Ashr => (a as i32).wrapping_shr(b) as u32,
        Op::CountOnes => a.count_ones(),
        Op::LeadingZeros => a.leading_zeros(),
        Op::TrailingZeros => a.trailing_zeros(),
        Op::Reverse => a.reverse_bits(),
        Op::Equal => (a == b).into(),
        Op::Less { signed: false } => (a < b).into(),
        Op::Less { signed: true } => ((a as i32) < b as i32).into(),
        Op::Select if a != 0 => b,
        Op::Select => args[2] as u32,
        Op::Low => a,
        Op::High => (args[0] >> 32) as u32,
        Op::Join => return u64::from(b) << 32 | u64::from(a),
        Op::Float(op, format) => return ieee::eval(op, format, args),
        Op::Dot(dot) => dot_product(dot, args),
        _ => panic!("a micro-op that crosses lanes has no value in one"),
    };
    word.into()
}

#[inline(never)]
fn dot_product(dot: Dot, [a, b, addend, saturates, _]: [u64; MAX_ARGS]) -> u32 {
    dot.of_words([a as i32, b as i32, addend as i32, saturates as i32]) as u32
}

impl AtomicOp {
    /// What memory holds afterwards, given what it held.
    pub fn apply(self, double: bool, old: u64, value: u64, second: u64) -> u64 {
        let (unused_bits, format) = if double { (0, Format::F64) } else { (32, Format::F32) };
        let signed = |x: u64| (x << unused_bits) as i64;
        let float = |op, format, a, b| ieee::eval(op, format, [a, b, 0, 0, 0]);
        let flush = |x| if second == 0 { float(FloatOp::Flush, format, x, 0) } else { x };
        let choose = |new: bool| if new { value } else { old };
        let result = match self {
            AtomicOp::Swap => value,
            AtomicOp::CompareSwap => choose(old == second),
            AtomicOp::Add => old.wrapping_add(value),
            AtomicOp::Sub => old.wrapping_sub(value),
            AtomicOp::ReverseSub => value.wrapping_sub(old),
            AtomicOp::ConditionalSub => old.checked_sub(value).unwrap_or(old),
            AtomicOp::SaturatingSub => old.saturating_sub(value),
            AtomicOp::Wrap => old.checked_sub(value).unwrap_or(old.wrapping_add(second)),
            AtomicOp::Increment if old >= value => 0,
            AtomicOp::Increment => old + 1,
            AtomicOp::Decrement => old.wrapping_sub(1).min(value),
            AtomicOp::Min { signed: false } => old.min(value),
            AtomicOp::Max { signed: false } => old.max(value),
            AtomicOp::Min { signed: true } => choose(signed(value) < signed(old)),
            AtomicOp::Max { signed: true } => choose(signed(value) > signed(old)),
            AtomicOp::And => old & value,
            AtomicOp::Or => old | value,
            AtomicOp::Xor => old ^ value,
            AtomicOp::MaskOr => old & !value | second,
            AtomicOp::FloatAdd => flush(float(FloatOp::Add, format, flush(old), flush(value))),
            AtomicOp::FloatMin | AtomicOp::FloatMax => {
                let order = format.decode(flush(value)).total_cmp(&format.decode(flush(old)));
                let wins = if self == AtomicOp::FloatMin { order.is_lt() } else { order.is_gt() };
                choose(!format.is_nan(value) && (format.is_nan(old) || wins))
            }
            AtomicOp::PackedHalfAdd => {
                let half = |shift: u32| float(FloatOp::Add, Format::F16, old >> shift, value >> shift) << shift;
                half(0) | half(16)
            }
            AtomicOp::PackedBFloatAdd => {
                // An f32 has room for the sum to round a second time unharmed. A NaN's low half is zero, and stays.
                let sum = |shift: u32| float(FloatOp::Add, Format::F32, old >> shift << 16, value >> shift << 16);
                let rounded = |sum: u64| (sum + 0x7fff + (sum >> 16 & 1)) >> 16;
                rounded(sum(0)) | rounded(sum(16)) << 16
            }
            AtomicOp::FloatCompareSwap => choose(format.decode(old) == format.decode(second)),
        };
        result << unused_bits >> unused_bits
    }
}
