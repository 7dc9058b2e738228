//! Conversions to and from bf16 and the 8-bit floats.

use waveproof_asm::Modifier;
use waveproof_asm::target::Feature;
use waveproof_uop::{Float, Format, Function, Int, Mode, Rounding};

use super::convert::pack;
use crate::context::{Inst, Ty};
use crate::isa::Table;

#[derive(Clone, Copy)]
struct Byte {
    fraction_bits: u64,
    bias: u64,
    largest: u64,
    /// What is too large becomes this: infinity where there is one, and else NaN.
    overflow: u64,
    nan: u64,
}

/// The formats of the Open Compute Project, and gfx942's, whose only NaN takes the place of -0.
const FP8: [Byte; 2] = [
    Byte { fraction_bits: 3, bias: 7, largest: 0x7e, overflow: 0x7f, nan: 0xff },
    Byte { fraction_bits: 3, bias: 8, largest: 0x7f, overflow: 0x80, nan: 0x80 },
];
const BF8: [Byte; 2] = [
    Byte { fraction_bits: 2, bias: 15, largest: 0x7b, overflow: 0x7c, nan: 0xfe },
    Byte { fraction_bits: 2, bias: 16, largest: 0x7f, overflow: 0x80, nan: 0x80 },
];

pub(super) fn define(t: &mut Table) {
    t.define("v_cvt_f32_bf16", |i| {
        let [a] = i.ints();
        i.set_float(Float::new(a << 16, Format::F32, i.mode()));
    });
    t.define("v_cvt_pk_bf16_f32", |i| pack(i, to_bf16));

    for (name, formats) in [("fp8", FP8), ("bf8", BF8)] {
        t.define(&format!("v_cvt_pk_{name}_f32"), move |i| {
            let [low, high] = i.sources().map(|source| of(i, formats).encode(i, source.float_as(Ty::F32)));
            i.set_half(i.writes_high_half(), low | high << 8);
        });
        t.define(&format!("v_cvt_f32_{name}"), move |i| {
            let [word] = i.sources().map(|source| source.int_as(Ty::B32));
            i.set_float(of(i, formats).decode(i, word.byte(i.modifier(Modifier::ByteSel).unwrap_or(0) as u32 & 3)));
        });
        t.define(&format!("v_cvt_pk_f32_{name}"), move |i| {
            let [pair] = i.sources().map(|source| source.int_as(Ty::B16));
            let [low, high] = [0, 1].map(|n| of(i, formats).decode(i, pair.byte(n)).bits());
            i.set_as(Ty::B64, low.join(high));
        });
        for (second_name, second_formats) in [("fp8", FP8), ("bf8", BF8)] {
            t.define(&format!("v_dot4_f32_{name}_{second_name}"), move |i| {
                let [a, b, c] = i.sources();
                let [a, b] = [a, b].map(|source| source.int_as(Ty::B32));
                let decode = |formats, byte| of(i, formats).decode(i, byte);
                let sum = (0..4).fold(c.float_as(Ty::F32), |sum, n| {
                    decode(formats, a.byte(n)).fma(decode(second_formats, b.byte(n)), sum)
                });
                i.set_float(i.approximate(Function::DotProduct, sum));
            });
        }
    }
}

/// Rounds an f32 to nearest even.
pub(super) fn to_bf16(value: Float) -> Int {
    let bits = value.input().bits();
    value.is_nan().select(value.quiet().bits(), bits + 0x7fff + bits.field(16, 1)) >> 16
}

fn of(i: &Inst, [open, own]: [Byte; 2]) -> Byte {
    if i.has(Feature::OcpFp8) { open } else { own }
}

fn exact<'b>(i: &Inst<'b>) -> Mode<'b> {
    i.mode().with_rounding(Rounding::NearestEven).with_denormals(Format::F32, true)
}

impl Byte {
    fn has_negative_zero(self) -> bool {
        self.nan != 0x80
    }

    fn encode<'b>(self, i: &Inst<'b>, value: Float<'b>) -> Int<'b> {
        let magnitude = value.abs().with_mode(exact(i));
        let smallest_exponent = 128 - self.bias;
        let exponent = magnitude.exponent().max(smallest_exponent).min(160);
        // Adding a number whose last place is the result's last place does the rounding.
        let magic = magnitude.with_bits((exponent + (23 - self.fraction_bits)) << 23);
        let rounded =
            ((magnitude + magic).bits() - magic.bits()) + ((exponent - smallest_exponent) << self.fraction_bits);
        let overflow = (i.mode().saturates_f16() & value.is_finite()).select(self.largest, self.overflow);
        let finite = rounded.gt(self.largest).select(overflow, rounded);
        let is_negative = if self.has_negative_zero() { value.sign() } else { value.sign() & finite.ne(0) };
        value.is_nan().select(self.nan, finite | is_negative.select(0x80, 0))
    }

    fn decode<'b>(self, i: &Inst<'b>, byte: Int<'b>) -> Float<'b> {
        let magnitude = byte & 0x7f;
        let finite = Float::new(magnitude << (23 - self.fraction_bits), Format::F32, exact(i)).scale(127 - self.bias);
        let is_infinite = magnitude.eq(self.overflow) & magnitude.ne(0x7f);
        let is_nan = (magnitude.gt(self.largest) | byte.eq(self.nan)) & !is_infinite;
        let number = is_infinite.select_float(finite.number(f64::INFINITY), finite).with_sign(byte.bit(7));
        is_nan.select_float(finite.with_bits(Format::F32.default_nan()), number).with_mode(i.mode())
    }
}
