//! The three steps that turn an approximate reciprocal into an IEEE division.
//!
//! AMD's pseudocode cannot be taken literally: it scales a huge denominator up, and always scales the quotient up.
//! These follow what AMD's rocjitsu records of hardware, and make LLVM's sequence round as the host does.

use waveproof_uop::{Float, Format};

use crate::isa::Table;

/// The power of two that operands are scaled by.
fn scale(format: Format) -> u64 {
    if format == Format::F32 { 64 } else { 128 }
}

pub(super) fn define(t: &mut Table) {
    t.define("v_div_scale_{f32,f64}", |i| {
        let [value, denominator, numerator] = i.floats().map(Float::input);
        let format = value.format();
        let (up, down) = (scale(format), scale(format).wrapping_neg());
        let limit = (format.bias() + 1) / 4 * 3;
        let gap = numerator.exponent() - denominator.exponent();
        let (huge_quotient, tiny_quotient) = (gap.ge(limit), gap.le(limit.wrapping_neg()));
        let tiny_reciprocal = denominator.exponent().ge(2 * format.bias() - 1);
        let tiny_operand = denominator.is_denormal() | numerator.exponent().le(u64::from(format.fraction_bits() + 1));
        let [is_denominator, is_numerator] = [denominator, numerator].map(|x| value.abs().bits().eq(x.abs().bits()));

        // An extreme quotient scales one operand, and `v_div_fmas` undoes it. Otherwise both scale alike.
        let for_tiny_quotient = tiny_reciprocal.select(is_denominator.select(down, 0), is_numerator.select(up, 0));
        let for_both = tiny_reciprocal.select(down, tiny_operand.select(up, 0));
        let exponent =
            huge_quotient.select(is_denominator.select(up, 0), tiny_quotient.select(for_tiny_quotient, for_both));
        let by_zero = denominator.is_zero() | numerator.is_zero();
        i.set_float(by_zero.select_float(value.with_bits(format.default_nan()), value.scale(exponent)));
        i.set_mask(1, huge_quotient | tiny_quotient);
    });

    t.define("v_div_fmas_{f32,f64}", |i| {
        let [a, b, quotient] = i.floats();
        let format = quotient.format();
        let undo = quotient.exponent().gt(format.bias()).select(scale(format), scale(format).wrapping_neg());
        // The residual may be denormal, and is used whatever MODE says.
        let fused =
            a.with_mode(a.mode().keeping_denormal_inputs()).fma_scaled(b, quotient, i.vcc().lane_bit().select(undo, 0));
        i.set_float(fused.with_mode(a.mode()));
    });

    t.floats("v_div_fixup_{f16,legacy_f16,f32,f64}", |[quotient, denominator, numerator]| {
        let (denominator, numerator) = (denominator.input(), numerator.input());
        let format = quotient.format();
        let negative = denominator.sign() ^ numerator.sign();
        let signed = |magnitude: f64| quotient.number(magnitude).with_sign(negative);
        let beyond_range = |exponent: i64| signed(1.0).scale(exponent as u64);
        // Only where `v_div_scale` may have been out of its depth, and so never in f16.
        let widest_gap = if format == Format::F16 { 31 } else { format.bias() + u64::from(format.fraction_bits()) };
        let underflows = (denominator.exponent() - numerator.exponent()).gt(widest_gap);
        let cases = [
            (numerator.is_nan(), numerator.quiet()),
            (denominator.is_nan(), denominator.quiet()),
            (denominator.is_zero() & numerator.is_zero(), quotient.with_bits(format.default_nan())),
            (denominator.is_infinite() & numerator.is_infinite(), quotient.with_bits(format.default_nan())),
            (denominator.is_zero() | numerator.is_infinite(), signed(f64::INFINITY)),
            (denominator.is_infinite() | numerator.is_zero(), signed(0.0)),
            (underflows, beyond_range(-2000)),
            (!quotient.is_finite(), beyond_range(2000)),
        ];
        let ordinary = quotient.with_sign(negative);
        cases.into_iter().rfold(ordinary, |otherwise, (applies, result)| applies.select_float(result, otherwise))
    });
}
