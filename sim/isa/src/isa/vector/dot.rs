//! Dot products, and sums of absolute differences.

use waveproof_asm::{Encoding, Modifier};
use waveproof_uop::{Adder, Dot, Float, Format, Function, Int, IntoInt, Op};

use super::small_floats::BYTES;
use crate::context::{Inst, Source, Ty, captured_adder, element_of};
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
        pair_dot(i, [a, b], addend(i, c, i.result_type));
    });
    t.define("v_dot2{c,acc}_f32_{f16,bf16}", |i| pair_dot(i, i.sources(), i.old()));
    for ((first, a), (second, b)) in BYTES.into_iter().flat_map(|a| BYTES.map(|b| (a, b))) {
        t.define(&format!("v_dot4_f32_{first}_{second}"), move |i| {
            let [x, y, c] = i.sources();
            captured_dot(i, Adder::Rdna4, [(a, x.int_as(Ty::B32)), (b, y.int_as(Ty::B32))], addend(i, c, Ty::F32));
        });
    }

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

/// In packed math, `neg_hi` takes the addend's magnitude.
fn addend<'b>(i: &Inst<'b>, source: Source<'_, 'b>, ty: Ty) -> Int<'b> {
    let is_packed = i.instruction().encoding == Encoding::Vop3p;
    let clears = is_packed && captured_adder(i.target()).is_some() && i.modifier_bit(Modifier::NegHi, 2);
    let flips = is_packed && i.modifier_bit(Modifier::NegLo, 2);
    source.int_as(ty) & !(u64::from(clears) << 31) ^ u64::from(flips) << 31
}

fn pair_dot<'b>(i: &Inst<'b>, sources: [Source<'_, 'b>; 2], addend: Int<'b>) {
    // The manuals and LLVM disagree on these.
    if sources.iter().any(|source| source.is_nonzero_inline()) && i.instruction().mnemonic != "v_dot2_f32_f16" {
        i.refuse("an inline constant");
    }
    let (ty, pairs) = (i.source_type, sources.map(|source| [0, 1].map(|n| source.element(i.source_type, n))));
    if let Some(adder) = captured_adder(i.target()) {
        return captured_dot(i, adder, pairs.map(|[low, high]| (ty, low | high << 16)), addend);
    }
    let widened = |bits: Int<'b>| match ty {
        Ty::F16 => Float::new(bits, Format::F16, i.mode()).convert(Format::F32),
        _ => Float::new(bits << 16, Format::F32, i.mode()),
    };
    let product = |sum, n: usize| widened(pairs[0][n]).fma(widened(pairs[1][n]), sum);
    i.set_float((0..2).fold(Float::new(addend, Format::F32, i.mode()), product).evaluate(Function::DotProduct, false));
}

/// It takes no notice of `clamp`, nor of MODE's rounding and denormals.
fn captured_dot<'b>(i: &Inst<'b>, adder: Adder, factors: [(Ty, Int<'b>); 2], addend: Int<'b>) {
    i.accept(Modifier::Clamp);
    let dot = Dot {
        adder,
        factors: factors.map(|(ty, _)| element_of(ty, i.target())),
        result: element_of(i.result_type, i.target()),
    };
    let saturates = if i.result_type == Ty::F16 { i.mode().saturates_f16().int() } else { i.word(0) };
    let args = [factors[0].1, factors[1].1, addend, saturates].map(Int::id);
    i.set(Int::new(i.builder(), i.builder().add(Op::Dot(dot), &args)));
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
