//! Conversions to and from bf16 and the OCP 8-bit floats. gfx942's own 8-bit formats are not modelled.

use super::convert::pack;
use crate::asm::{Modifier, OperandKind};
use crate::isa::Table;
use crate::lift::{Inst, Ty};
use crate::target::{Feature, Generation, Target};
use crate::uop::{Float, Format, Int, Mode, Rounding};

#[derive(Clone, Copy)]
struct Byte {
    fraction_bits: u64,
    bias: u64,
    largest: u64,
    /// Infinity in bf8; NaN in fp8, which has none.
    overflow: u64,
}

const FP8: Byte = Byte { fraction_bits: 3, bias: 7, largest: 0x7e, overflow: 0x7f };
const BF8: Byte = Byte { fraction_bits: 2, bias: 15, largest: 0x7b, overflow: 0x7c };

pub(super) fn define(t: &mut Table) {
    t.define("v_cvt_f32_bf16", |i| {
        let [a] = i.ints();
        i.set_float(Float::new(a << 16, Format::F32, i.mode()));
    });
    t.define("v_cvt_pk_bf16_f32", |i| {
        pack(i, |a| a.is_nan().select(a.quiet().bits(), a.input().bits() + 0x7fff + a.bits().field(16, 1)) >> 16);
    });

    let is_ocp = |target: Target| target.has(Feature::Cdna4) || target.generation() >= Generation::Gfx12;
    for (name, byte) in [("fp8", FP8), ("bf8", BF8)] {
        t.define_on(is_ocp, &format!("v_cvt_pk_{name}_f32"), move |i| {
            let [low, high] = i.sources().map(|source| byte.encode(i, source.float_as(Ty::F32)));
            let named_high = matches!(i.operand(0).kind, OperandKind::Half { high: true, .. });
            i.set_half(i.modifier_bit(Modifier::OpSel, 2) || named_high, low | high << 8);
        });
        t.define_on(is_ocp, &format!("v_cvt_f32_{name}"), move |i| {
            let [word] = i.sources().map(|source| source.int_as(Ty::B32));
            i.set_float(byte.decode(i, word.byte(i.modifier(Modifier::ByteSel).unwrap_or(0) as u32 & 3)));
        });
    }
}

fn exact<'b>(i: &Inst<'b>) -> Mode<'b> {
    i.mode().with_rounding(Rounding::NearestEven).with_denormals(Format::F32, true)
}

impl Byte {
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
        value.is_nan().select(0x7f, finite) | value.sign().select(0x80, 0)
    }

    fn decode<'b>(self, i: &Inst<'b>, byte: Int<'b>) -> Float<'b> {
        let magnitude = byte & 0x7f;
        let finite = Float::new(magnitude << (23 - self.fraction_bits), Format::F32, exact(i)).scale(127 - self.bias);
        let is_infinite = magnitude.eq(self.overflow) & magnitude.ne(0x7f);
        let special = finite.number(f64::INFINITY).with_sign(byte.bit(7));
        let special = is_infinite.select_float(special, finite.with_bits(Format::F32.default_nan()));
        magnitude.gt(self.largest).select_float(special, finite.with_sign(byte.bit(7)))
    }
}
