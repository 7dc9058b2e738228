//! Conversions between integers, f16, f32 and f64.

use waveproof_asm::Modifier;
use waveproof_asm::target::Feature;
use waveproof_uop::{Float, Format, Int, Rounding};

use crate::context::{Inst, Ty, format_of};
use crate::isa::Table;

pub(super) fn define(t: &mut Table) {
    t.define("{v,s}_cvt_{f16_f32,f32_f16,f32_f64,f64_f32}", |i| {
        let [a] = i.floats();
        i.set_float(a.convert(format_of(i.result_type)));
    });
    t.define("s_cvt_hi_f32_f16", |i| {
        i.set_float(Float::new(i.plain(1).half(1), Format::F16, i.mode()).convert(Format::F32))
    });

    t.define("{v,s}_cvt_{f32,f64}_{i32,u32} v_cvt_f16_{i16,u16}", |i| from_int(i, |a| a));
    for n in 0..4 {
        t.define(&format!("v_cvt_f32_ubyte{n}"), move |i| from_int(i, |a| a.byte(n)));
    }
    t.define("v_cvt_off_f32_i4", |i| {
        let [a] = i.ints();
        i.set_float(Float::from_int(a, Format::F32, i.mode()).scale(-4i64 as u64));
    });

    to_int(t, "{v,s}_cvt_{i32,u32}_{f32,f64} v_cvt_{i16,u16}_f16", |a| a);
    to_int(t, "v_cvt_{flr,floor}_i32_f32", |a| nan_as_infinity(a).round(Rounding::Down));
    to_int(t, "v_cvt_{rpi,nearest}_i32_f32", |a| {
        (exactly(nan_as_infinity(a)) + a.number(0.5).convert(Format::F64)).round(Rounding::Down)
    });
    t.define("v_cvt_pk_u8_f32", |i| {
        let [a, place, word] = i.sources();
        i.set_as(Ty::B32, insert_byte(i, a.float(), place.int_as(Ty::B32), word.int_as(Ty::B32)));
    });
    t.define("v_cvt_pkaccum_u8_f32", |i| {
        let [a, place] = i.sources();
        i.set_as(Ty::B32, insert_byte(i, a.float(), place.int_as(Ty::B32), i.old()));
    });
    t.define("v_cvt_norm_{i16,u16}_f16", |i| {
        let [a] = i.floats();
        i.set(normalised(i, a));
    });

    t.define("v_cvt_pk_{i16,u16}_f32", |i| pack(i, |a| saturated(i, a)));
    t.define("v_cvt_{pknorm,pk_norm}_{i16,u16}_{f16,f32}", |i| pack(i, |a| normalised(i, a)));
    t.define("v_cvt_pkrtz_f16_f32 {v,s}_cvt_pk_rtz_f16_f32", |i| {
        let ignores_clamp = i.has(Feature::PackingIgnoresClamp) && i.flag(Modifier::Clamp);
        pack(i, |a| match ignores_clamp {
            true => a.with_mode(i.mode().with_rounding(Rounding::TowardZero)).convert(Format::F16).bits(),
            false => narrowed(i, a, Rounding::TowardZero),
        });
    });
    t.define("v_cvt_pk_f16_f32", |i| pack(i, |a| narrowed(i, a, Rounding::NearestEven)));
    // LLVM uses it only on canonical values, since it flushes and quiets as arithmetic does.
    t.define("v_pack_b32_f16", |i| {
        pack(i, |a| (i.mode().ieee() & a.is_nan()).select_float(a.quiet(), a.input()).bits());
    });
}

fn from_int<'b>(i: &Inst<'b>, part: impl Fn(Int<'b>) -> Int<'b>) {
    let [a] = i.ints();
    i.set_float(Float::from_int(part(a), format_of(i.result_type), i.mode()));
}

fn to_int(t: &mut Table, names: &str, round: for<'b> fn(Float<'b>) -> Float<'b>) {
    t.define(names, move |i| {
        // The result saturates in any case; `clamp` only enables an exception.
        i.modifier(Modifier::Clamp);
        let [a] = i.floats();
        i.set(saturated(i, round(a)));
    });
}

fn saturated<'b>(i: &Inst<'b>, value: Float<'b>) -> Int<'b> {
    let word = value.to_int(i.result_type.is_signed());
    if i.result_type.bits == 16 { word.saturate(16, word.is_signed()) } else { word }
}

/// The pseudocode has zero for a NaN, but hardware saturates it by its sign.
fn nan_as_infinity(value: Float) -> Float {
    value.is_nan().select_float(value.number(f64::INFINITY).with_sign(value.sign()), value)
}

/// Rounds as MODE says, saturates, and replaces one byte of `word`.
fn insert_byte<'b>(i: &Inst<'b>, value: Float<'b>, place: Int<'b>, word: Int<'b>) -> Int<'b> {
    let rounded = i.mode().rounding(Format::F32).lookup(Rounding::ALL.map(|rounding| value.round(rounding).bits()));
    word & !(i.word(0xff) << (place << 3)) | value.with_bits(rounded).to_int(false).min(0xff) << (place << 3)
}

/// As an f64, in which the arithmetic of these conversions does not round.
fn exactly(value: Float) -> Float {
    value.convert(Format::F64)
}

/// Maps [0, 1] or [-1, 1] onto the 16-bit integers.
fn normalised<'b>(i: &Inst<'b>, value: Float<'b>) -> Int<'b> {
    let (value, signed) = (exactly(value), i.result_type.is_signed());
    let scaled =
        saturated(i, (value * value.number(if signed { 32767.0 } else { 65535.0 })).round(Rounding::NearestEven));
    if signed { scaled.max(-32767i64 as u64) } else { scaled }
}

fn narrowed<'b>(i: &Inst<'b>, value: Float<'b>, rounding: Rounding) -> Int<'b> {
    i.apply_output_modifiers(value.with_mode(i.mode().with_rounding(rounding)).convert(Format::F16)).bits()
}

pub(super) fn pack<'b>(i: &Inst<'b>, half: impl Fn(Float<'b>) -> Int<'b>) {
    let [low, high] = i.floats().map(half);
    i.set_as(Ty::B32, low.with_field(16, 16, high));
}
