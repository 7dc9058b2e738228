//! Dot products, and sums of absolute differences.

use waveproof_asm::target::Feature;
use waveproof_asm::{Encoding, Modifier};
use waveproof_uop::{Float, Format, Function, Int, IntoInt, Rounding};

use super::small_floats::to_bf16;
use crate::context::{Inst, Source, Ty};
use crate::isa::Table;

pub(super) fn define(t: &mut Table) {
    t.define("v_dot{2,4,8}_{i32_i16,u32_u16,i32_i8,u32_u8,i32_iu8,i32_i4,u32_u4,i32_iu4}", |i| {
        let [a, b, c] = i.sources();
        i.set_clamped(i.widen_for_clamp(c.int_as(i.result_type)) + integer_dot(i, [a, b]));
    });
    t.define("v_dot{2,4,8}c_i32_{i16,i8,i4}", |i| {
        i.set_clamped(i.widen_for_clamp(i.old()) + integer_dot(i, i.sources()))
    });

    t.define("v_dot2_{f32_f16,f32_bf16,f16_f16,bf16_bf16}", |i| {
        let [a, b, c] = i.sources();
        let negate = i.instruction().encoding == Encoding::Vop3p && i.modifier_bit(Modifier::NegLo, 2);
        let addend = widened(i, i.result_type, c.int_as(i.result_type));
        float_dot(i, [a, b], if negate { -addend } else { addend });
    });
    t.define("v_dot2{c,acc}_f32_{f16,bf16}", |i| float_dot(i, i.sources(), i.old_float()));

    t.define("v_sad_{u8,u16,u32}", |i| accumulate(i, |a, b| differences(a, b, i.source_type.bits, false)));
    t.define("v_sad_hi_u8", |i| accumulate(i, |a, b| differences(a, b, 8, false) << 16));
    t.define("v_msad_u8", |i| accumulate(i, |a, b| differences(a, b, 8, true)));
    for (name, masked, width) in
        [("v_qsad_pk_u16_u8", false, 16), ("v_mqsad_pk_u16_u8", true, 16), ("v_mqsad_u32_u8", true, 32)]
    {
        t.define(name, move |i| {
            let [window, reference, sums] = i.sources();
            let wide = Ty { bits: 4 * width, ..Ty::B32 };
            let (window, reference, sums) =
                (window.int_as(Ty::B64), reference.int_as(Ty::B32), sums.int_as(wide).resize(wide.words()));
            let sum = |n: u32| {
                sums.field(n * width, width).word(0)
                    + differences((window >> u64::from(8 * n)).word(0), reference, 8, masked)
            };
            let placed = |n: u32| sum(n).field(0, width).resize(wide.words()) << u64::from(n * width);
            i.set_as(wide, placed(0) | placed(1) | placed(2) | placed(3));
        });
    }
    t.define("v_lerp_u8", |i| {
        let [a, b, round] = i.sources().map(|source| source.int_as(Ty::B32));
        let average = |n| ((a.byte(n) + b.byte(n) + (round.byte(n) & 1)) >> 1) << u64::from(8 * n);
        i.set_as(Ty::B32, average(0) | average(1) | average(2) | average(3));
    });
}

fn integer_dot<'b>(i: &Inst<'b>, sources: [Source<'_, 'b>; 2]) -> Int<'b> {
    let ty = i.source_type;
    // The `iu` forms take each source's signedness from `neg_lo`.
    let mixed = i.instruction().mnemonic.contains("_iu");
    let element = |position: usize, n: u32| match ty.bits {
        16 => sources[position].element(ty, n),
        _ => {
            let signed = if mixed { i.modifier_bit(Modifier::NegLo, position) } else { ty.is_signed() };
            sources[position].int_as(Ty::B32).with_sign(signed).field(n * ty.bits, ty.bits)
        }
    };
    if ty.bits != 16 && i.modifier(Modifier::OpSelHi).is_some_and(|list| list & 3 != 3) {
        i.refuse("op_sel_hi");
    }
    let product = |n| i.widen_for_clamp(element(0, n)) * i.widen_for_clamp(element(1, n));
    (1..32 / ty.bits).fold(product(0), |sum, n| sum + product(n))
}

fn float_dot<'b>(i: &Inst<'b>, sources: [Source<'_, 'b>; 2], addend: Float<'b>) {
    // The manuals and LLVM disagree on these.
    if sources.iter().any(|source| source.is_nonzero_inline()) && i.instruction().mnemonic != "v_dot2_f32_f16" {
        i.refuse("an inline constant");
    }
    if i.flag(Modifier::Clamp) && i.has(Feature::DisputedDotClamp) {
        i.refuse("clamp");
    }
    let sum = (0..2).fold(addend, |sum, n| {
        let [a, b] = sources.map(|source| widened(i, i.source_type, source.element(i.source_type, n)));
        a.fma(b, sum)
    });
    match i.result_type {
        Ty::F32 => i.set_float(i.approximate(Function::DotProduct, sum)),
        Ty::F16 => i.set_float(i.approximate(Function::DotProduct, sum.convert(Format::F16))),
        _ => i.set(to_bf16(i.approximate(Function::DotProduct, sum))),
    }
}

/// An f16, bf16 or f32, as an f32. A dot product with a 16-bit result does not obey MODE.
fn widened<'b>(i: &Inst<'b>, ty: Ty, bits: Int<'b>) -> Float<'b> {
    let nearest = i.mode().with_rounding(Rounding::NearestEven);
    let mode = match i.result_type {
        Ty::F32 => i.mode(),
        Ty::F16 => nearest.with_denormals(Format::F16, true),
        _ => nearest.with_denormals(Format::F32, false),
    };
    match ty {
        Ty::F32 => Float::new(bits, Format::F32, mode),
        Ty::F16 => Float::new(bits, Format::F16, mode).convert(Format::F32),
        _ => Float::new(bits << 16, Format::F32, mode),
    }
}

fn accumulate<'b>(i: &Inst<'b>, term: impl Fn(Int<'b>, Int<'b>) -> Int<'b>) {
    let [a, b, c] = i.sources().map(|source| source.int_as(Ty::B32));
    let sum = i.widen_for_clamp(term(a, b)) + i.widen_for_clamp(c);
    i.set_as(Ty::B32, if i.flag(Modifier::Clamp) { sum.saturate(32, false) } else { sum });
}

/// The sum of the absolute differences of `width`-bit elements. If `masked`, a zero in `reference` does not count.
fn differences<'b>(value: Int<'b>, reference: Int<'b>, width: u32, masked: bool) -> Int<'b> {
    (0..32 / width).fold(0.like(value), |sum, n| {
        let [a, b] = [value, reference].map(|word| word.field(n * width, width));
        let difference = a.max(b) - a.min(b);
        sum + if masked { b.eq(0).select(0, difference) } else { difference }
    })
}
