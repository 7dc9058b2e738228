//! Reciprocals, roots, exponentials and sines, which hardware only approximates. Captures show how, on some targets.

use waveproof_asm::target::Feature;
use waveproof_uop::{Float, Format, Function, Rounding};

use super::float::flushing;
use crate::context::{Inst, Ty};
use crate::isa::Table;

/// The first 1,184 bits of 2/π. The manuals promise 17 more, where captures show zeros.
#[rustfmt::skip]
const TWO_OVER_PI: [u32; 37] = [
    0xa2f9_836e, 0x4e44_1529, 0xfc27_57d1, 0xf534_ddc0, 0xdb62_9599, 0x3c43_9041, 0xfe51_63ab, 0xdebb_c561,
    0xb724_6e3a, 0x424d_d2e0, 0x0649_2eea, 0x09d1_921c, 0xfe1d_eb1c, 0xb129_a73e, 0xe882_35f5, 0x2ebb_4484,
    0xe99c_7026, 0xb45f_7e41, 0x3991_d639, 0x8353_39f4, 0x9c84_5f8b, 0xbdf9_283b, 0x1ff8_97ff, 0xde05_980f,
    0xef2f_118b, 0x5a0a_6d1f, 0x6d36_7ecf, 0x27cb_09b7, 0x4f46_3f66, 0x9e5f_ea2d, 0x7527_bac7, 0xebe5_f17b,
    0x3d07_39f7, 0x8a52_92ea, 0x6bfb_5fb1, 0x1f8d_5d08, 0x5603_3046,
];

pub(super) fn define(t: &mut Table) {
    let functions = [
        ("rcp", Function::Reciprocal),
        ("rsq", Function::ReciprocalSqrt),
        ("sqrt", Function::Sqrt),
        ("exp", Function::Exp2),
        ("log", Function::Log2),
    ];
    for (name, function) in functions {
        t.define(&format!("{{v,v_s}}_{name}_{{f16,f32,f64}} v_{name}_iflag_f32"), move |i| {
            // llvm-mc lets a VGPR through to the scalar forms, but no lane is said to be the one that counts.
            let is_vector = |operand| i.operand(operand).kind.range().is_some_and(|it| it.first.is_vector());
            if is_vector(1) && !is_vector(0) {
                i.refuse("a VGPR as its source");
            }
            i.set_float(apply(i, function))
        });
        t.define(&format!("v_{name}_clamp_{{f32,f64}}"), move |i| {
            let result = apply(i, function);
            i.set_float(result.with_bits(result.bits() - result.is_infinite().int()));
        });
    }
    for (name, function) in [("v_rcp_legacy_f32", Function::Reciprocal), ("v_rsq_legacy_f32", Function::ReciprocalSqrt)]
    {
        t.define(name, move |i| {
            let result = apply(i, function);
            i.set_float(result.is_infinite().select_float(result.number(0.0).with_sign(result.sign()), result));
        });
    }

    for (name, function, far_out) in [("v_sin_{f16,f32}", Function::Sin, 0.0), ("v_cos_{f16,f32}", Function::Cos, 1.0)]
    {
        t.define(name, move |i| {
            let [angle] = i.floats();
            let result = evaluate(i, function, angle);
            // Before gfx9 the hardware reduces no more than 256 revolutions.
            let limited = i.builder().bit(i.has(Feature::TrigReducedRange));
            let too_far = limited & angle.is_finite() & angle.number(256.0).lt(angle.abs());
            let result = too_far.select_float(result.number(far_out), result);
            // An f32 obeys MODE's denormal bits, but its `omod` applies whatever they say.
            i.set_float(if result.format() == Format::F32 { flushing(result) } else { result });
        });
    }

    // The 53 bits of 2/π that one step of argument reduction needs.
    t.define("v_trig_preop_f64", |i| {
        let [angle, segment] = i.sources();
        let (angle, segment) = (angle.float(), segment.int_as(Ty::B32));
        let start = (segment & 31) * 53 + (angle.exponent() - 1077).max(0);
        let word = |n: u64| ((start >> 5) + n).lookup(TWO_OVER_PI.map(|word| i.word(word)));
        let window = word(3).join(word(2)).join(word(1)).join(word(0)) << (start & 31) >> 75;
        let truncating = i.mode().with_rounding(Rounding::TowardZero);
        let [low, high] = [0, 1].map(|n| Float::from_int(window.word(n), Format::F64, truncating));
        let exponent = angle.exponent().ge(1968).select(128, 0) - 53 - start;
        i.set_float((high.scale(32) + low).scale(exponent));
    });
}

/// In f32 these flush denormals, whatever MODE says.
fn apply<'b>(i: &Inst<'b>, function: Function) -> Float<'b> {
    let [operand] = i.floats();
    evaluate(i, function, if operand.format() == Format::F32 { flushing(operand) } else { operand })
}

/// None obeys MODE's rounding, not even in its `omod`.
fn evaluate<'b>(i: &Inst<'b>, function: Function, operand: Float<'b>) -> Float<'b> {
    let nearest = operand.with_mode(operand.mode().with_rounding(Rounding::NearestEven));
    nearest.evaluate(function, i.has(Feature::CapturedTranscendentals))
}
