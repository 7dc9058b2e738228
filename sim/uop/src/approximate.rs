//! The functions that hardware only approximates, and how far off it may be.
//!
//! AMD's manuals give one unit in the last place for f32, and 2^29 for f64. An f16 is an f32 result, rounded.

use super::{Bound, Format, Function};

const DOUBLE_ERROR_ULPS: u64 = 1 << 29;

#[inline(always)]
pub(super) fn true_value(function: Function, a: f64) -> f64 {
    match function {
        Function::Reciprocal => 1.0 / a,
        Function::ReciprocalSqrt => 1.0 / a.sqrt(),
        Function::Sqrt => a.sqrt(),
        Function::DotProduct => a,
        // These are correctly rounded, and so the same on every host.
        Function::Exp2 => pxfm::f_exp2(a),
        Function::Log2 => pxfm::f_log2(a),
        Function::Sin => pxfm::f_sinpi(2.0 * (a % 1.0)),
        Function::Cos => pxfm::f_cospi(2.0 * (a % 1.0)),
    }
}

/// Special values are exact, and so is an f32 that needs no rounding. So are powers of two, but for the square root of
/// an f64: captures show that of 1 to be off.
#[inline(never)]
pub(super) fn at_bound(function: Function, bound: Bound, format: Format, operand: u64) -> u64 {
    let value = true_value(function, format.decode(operand));
    let nearest = format.encode(value);
    let outwards = match bound {
        Bound::Either => value.to_bits().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 63 == 1,
        _ => bound == Bound::AwayFromZero,
    };
    let moved = |bits: u64, ulps: u64| if outwards { bits + ulps } else { bits - ulps };
    let is_normal = |bits: u64| ![0, format.infinity()].contains(&(bits & format.infinity()));
    let worst = match (function, format) {
        _ if !is_normal(nearest) => nearest,
        (Function::DotProduct, _) => moved(nearest, 1),
        (Function::Sqrt, Format::F64) => moved(nearest, DOUBLE_ERROR_ULPS - 1),
        _ if value.to_bits() & Format::F64.fraction_mask() == 0 => nearest,
        // Just above a power of two, Newton's iteration cannot make up for an error, and LLVM's division counts on none.
        (Function::Reciprocal, Format::F32) if nearest & format.fraction_mask() <= 1 => nearest,
        (Function::Reciprocal, Format::F64) if nearest & format.fraction_mask() < DOUBLE_ERROR_ULPS => nearest,
        (_, Format::F64) => moved(nearest, DOUBLE_ERROR_ULPS - 1),
        // LLVM lowers the correctly rounded operations to these.
        (Function::Reciprocal | Function::Sqrt, Format::F16) => nearest,
        _ => {
            let single = Format::F32.encode(value);
            let (rounded, exact) = (Format::F32.decode(single).abs(), value.abs());
            let errs_other_way = if outwards { rounded < exact } else { rounded > exact };
            format.encode(Format::F32.decode(moved(single, errs_other_way.into())))
        }
    };
    if is_normal(worst) { worst } else { nearest }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_single_is_either_neighbour_of_the_true_value_and_a_double_has_23_good_bits() {
        let third = |bound, format: Format| at_bound(Function::Reciprocal, bound, format, format.encode(3.0));
        assert_eq!(third(Bound::TowardZero, Format::F32), 0x3eaa_aaaa);
        assert_eq!(third(Bound::AwayFromZero, Format::F32), 0x3eaa_aaab);
        assert_eq!(third(Bound::AwayFromZero, Format::F64), 0x3fd5_5555_7555_5554);
        assert_eq!(at_bound(Function::Reciprocal, Bound::TowardZero, Format::F32, 0x3fff_ffff), 0x3f00_0001);
        assert_eq!(at_bound(Function::Sqrt, Bound::TowardZero, Format::F32, Format::F32.encode(9.0)), 0x4040_0000);
    }
}
