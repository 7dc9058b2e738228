//! The functions whose accuracy the LangRef leaves open, by way of the hardware's approximations.
//!
//! Each gives one acceptable result, in the way that compilers usually choose. Code that agrees is right.

use std::f64::consts::{FRAC_1_PI, LN_2, LOG10_2};

use waveproof_sim::uop::{Float, Format, Function};

/// What the instruction for a function gives, which flushes f32 denormals.
pub fn hardware(function: Function, operand: Float) -> Float {
    operand.with_mode(operand.mode().with_denormals(Format::F32, false)).approximate(function).with_mode(operand.mode())
}

/// The instruction for a function, with its operand scaled to the range that it takes.
pub fn elementary<'b>(name: &str, x: Float<'b>) -> Float<'b> {
    let scales = x.bits().builder().bit(x.format() == Format::F32) & x.mode().keeps_denormal_inputs(Format::F32);
    match name {
        "exp2" => {
            let is_tiny = scales & x.lt(x.number(-126.0));
            let power = hardware(Function::Exp2, is_tiny.select_float(x + x.number(64.0), x));
            is_tiny.select_float(power.scale(-64i64 as u64), power)
        }
        "log2" | "log" | "log10" => {
            let is_tiny = scales & x.is_denormal();
            let binary = hardware(Function::Log2, is_tiny.select_float(x.scale(32), x));
            let (logarithm, of_two) = match name {
                "log2" => (binary, 1.0),
                "log" => (times(binary, LN_2), LN_2),
                _ => (times(binary, LOG10_2), LOG10_2),
            };
            is_tiny.select_float(logarithm - x.number(32.0 * of_two), logarithm)
        }
        _ => (x * x.number(0.5 * FRAC_1_PI)).approximate(if name == "sin" { Function::Sin } else { Function::Cos }),
    }
}

/// For an f32, the factor is split in two, so that it has twice the precision.
fn times(x: Float, factor: f64) -> Float {
    if x.format() != Format::F32 {
        return x * x.number(factor);
    }
    let head = f64::from_bits(factor.to_bits() & !0 << (f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS));
    let product = x * x.number(head);
    let error = x.fma(x.number(factor - head), x.fma(x.number(head), -product));
    x.is_finite().select_float(product + error, x)
}
