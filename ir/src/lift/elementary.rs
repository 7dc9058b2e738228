//! The functions whose accuracy the LangRef leaves open, by way of the hardware's approximations.
//!
//! Each gives one acceptable result, in the way that compilers usually choose. Code that agrees is right.

use std::f64::consts::{FRAC_1_PI, LN_2, LOG10_2};

use waveproof_sim::target::Feature;
use waveproof_sim::uop::{Float, Format, Function};

use super::{Lifter, OpenChoices};

impl<'b> Lifter<'b> {
    /// Whether a function of this operand has the target's captured bits. A compiler that folds it rounds correctly.
    pub(super) fn is_captured(&self, operand: Float<'b>) -> bool {
        let has_captures = self.config.abi.target.has(Feature::CapturedTranscendentals);
        let may_fold = has_captures && operand.bits().constant().is_some();
        self.open_choices.update(|open| OpenChoices { constant_functions: open.constant_functions | may_fold, ..open });
        has_captures && (!may_fold || self.config.choices.runs_constant_functions)
    }

    /// What the instruction for a function gives, which flushes f32 denormals.
    pub(super) fn hardware(&self, function: Function, operand: Float<'b>) -> Float<'b> {
        let flushing = operand.with_mode(operand.mode().with_denormals(Format::F32, false));
        flushing.evaluate(function, self.is_captured(operand)).with_mode(operand.mode())
    }

    /// The instruction for a function, with its operand scaled to the range that it takes.
    pub(super) fn elementary(&self, name: &str, x: Float<'b>) -> Float<'b> {
        let scales = self.bit(x.format() == Format::F32) & x.mode().keeps_denormal_inputs(Format::F32);
        match name {
            "exp2" => {
                let is_tiny = scales & x.lt(x.number(-126.0));
                let power = self.hardware(Function::Exp2, is_tiny.select_float(x + x.number(64.0), x));
                is_tiny.select_float(power.scale(-64i64 as u64), power)
            }
            "log2" | "log" | "log10" => {
                let is_tiny = scales & x.is_denormal();
                let binary = self.hardware(Function::Log2, is_tiny.select_float(x.scale(32), x));
                let (logarithm, of_two) = match name {
                    "log2" => (binary, 1.0),
                    "log" => (times(binary, LN_2), LN_2),
                    _ => (times(binary, LOG10_2), LOG10_2),
                };
                is_tiny.select_float(logarithm - x.number(32.0 * of_two), logarithm)
            }
            _ => {
                let function = if name == "sin" { Function::Sin } else { Function::Cos };
                (x * x.number(0.5 * FRAC_1_PI)).evaluate(function, self.is_captured(x))
            }
        }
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
