//! Float arithmetic, in lanes and on the scalar unit.

use waveproof_uop::{Float, Format, Int, Rounding};

use crate::context::{Inst, Source, Ty};
use crate::isa::Table;

pub(super) fn define(t: &mut Table) {
    t.floats("{v,v_pk,s}_add_{f16,f32,f64}", |[a, b]| a + b);
    t.floats("{v,s}_sub_{f16,f32}", |[a, b]| a - b);
    t.floats("v_subrev_{f16,f32}", |[a, b]| b - a);
    t.floats("{v,v_pk,s}_mul_{f16,f32,f64}", |[a, b]| a * b);

    t.floats("v_{,pk_}fma_{f16,f32,f64} v_fma_legacy_f16 {v,s}_fma{mk,ak}_{f16,f32}", |[a, b, c]| a.fma(b, c));
    t.define("{v,v_pk,s}_fmac_{f16,f32,f64}", |i| accumulate(i, Float::fma));
    t.floats("v_mad{,mk,ak}_{f16,f32} v_mad_legacy_f16", |[a, b, c]| mad(a, b, c));
    t.define("v_mac_{f16,f32}", |i| accumulate(i, mad));
    mixed(t, "v_fma", |a, b, c| a.fma(b, c));
    mixed(t, "v_mad", mad);

    // Direct3D 9's rule: zero times anything is +0.
    t.floats("v_mul_{legacy,dx9_zero}_f32", |[a, b]| zero_wins(a, b, |a, b| a * b));
    t.floats("v_mad_legacy_f32", |[a, b, c]| zero_wins(flushing(a), flushing(b), |a, b| mad(a, b, c)));
    t.define("v_mac_legacy_f32", |i| accumulate(i, |a, b, c| zero_wins(flushing(a), flushing(b), |a, b| mad(a, b, c))));
    t.floats("v_fma_{legacy,dx9_zero}_f32", |[a, b, c]| legacy_fma(a, b, c));
    t.define("v_fmac_{legacy,dx9_zero}_f32", |i| accumulate(i, legacy_fma));
    t.floats("v_mullit_f32", |[a, b, c]| {
        let lowest = a.number(f32::MIN.into());
        (lowest.lt(b) & c.number(0.0).lt(c)).select_float(zero_wins(a, b, |a, b| a * b), lowest)
    });

    t.floats("{v,s}_rndne_{f16,f32,f64}", |[a]| a.round(Rounding::NearestEven));
    t.floats("{v,s}_ceil_{f16,f32,f64}", |[a]| a.round(Rounding::Up));
    t.floats("{v,s}_floor_{f16,f32,f64}", |[a]| a.round(Rounding::Down));
    t.floats("{v,s}_trunc_{f16,f32,f64}", |[a]| a.round(Rounding::TowardZero));
    t.floats("v_fract_{f16,f32,f64}", |[a]| {
        // The difference of a tiny negative number rounds to 1, which is out of range.
        let (fraction, one) = (a - a.round(Rounding::Down), a.number(1.0));
        // Rounding down would make the fraction of an integer -0.
        fraction
            .eq(one)
            .select_float(a.with_bits(one.bits() - 1), fraction.is_zero().select_float(a.number(0.0), fraction))
    });

    t.define("v_ldexp_{f16,f32,f64}", |i| {
        let [a, exponent] = i.sources();
        i.set_float(a.float().scale(exponent.int_as(if i.source_type == Ty::F16 { Ty::I16 } else { Ty::I32 })));
    });
    t.floats("v_frexp_mant_{f16,f32,f64}", |[a]| frexp(a.input()).0);
    t.define("v_frexp_exp_{i16_f16,i32_f32,i32_f64}", |i| {
        let [a] = i.floats();
        i.set(frexp(a.input()).1);
    });

    t.floats("v_cubeid_f32", |xyz| {
        let face = |n: usize| signed(xyz[n], xyz[n].number(2.0 * n as f64), xyz[n].number(2.0 * n as f64 + 1.0));
        by_major_axis(xyz, [0, 1, 2].map(face))
    });
    t.floats("v_cubesc_f32", |[x, y, z]| by_major_axis([x, y, z], [signed(x, -z, z), x, signed(z, x, -x)]));
    t.floats("v_cubetc_f32", |[x, y, z]| by_major_axis([x, y, z], [-y, signed(y, z, -z), -y]));
    t.floats("v_cubema_f32", |xyz| {
        let major = by_major_axis(xyz, xyz);
        major.fma(major.number(2.0), major.number(0.0))
    });
}

fn accumulate<'b>(i: &Inst<'b>, f: impl Fn(Float<'b>, Float<'b>, Float<'b>) -> Float<'b>) {
    let [a, b] = i.floats();
    i.set_float(f(a, b, i.old_float()));
}

/// Mixed precision: f32 arithmetic on any mix of f16 and f32 sources.
fn mixed(t: &mut Table, name: &str, f: for<'b> fn(Float<'b>, Float<'b>, Float<'b>) -> Float<'b>) {
    for (suffix, half) in [("mix_f32", None), ("mixlo_f16", Some(false)), ("mixhi_f16", Some(true))] {
        t.define(&format!("{name}_{suffix}"), move |i| {
            let [a, b, c] = i.sources().map(Source::mixed);
            match half {
                None => i.set_float(f(a, b, c)),
                Some(high) => {
                    let sum = f(a.with_mode(i.mode().with_rounding_of(Format::F16)), b, c);
                    i.set_half(high, i.apply_output_modifiers(sum.convert(Format::F16)).bits());
                }
            }
        });
    }
}

/// Rounds twice, and flushes denormals whatever MODE says.
fn mad<'b>(a: Float<'b>, b: Float<'b>, c: Float<'b>) -> Float<'b> {
    flushing(a) * b + c
}

/// It flushes denormals whatever MODE says, though the multiplication of its kind does not.
fn legacy_fma<'b>(a: Float<'b>, b: Float<'b>, c: Float<'b>) -> Float<'b> {
    zero_wins(flushing(a), flushing(b), |a, b| a.fma(b, c))
}

pub(super) fn flushing(value: Float) -> Float {
    value.with_mode(value.mode().with_denormals(value.format(), false))
}

fn zero_wins<'b>(a: Float<'b>, b: Float<'b>, f: impl Fn(Float<'b>, Float<'b>) -> Float<'b>) -> Float<'b> {
    let (either_zero, zero) = (a.input().is_zero() | b.input().is_zero(), a.number(0.0));
    f(either_zero.select_float(zero, a), either_zero.select_float(zero, b))
}

/// The fraction in [0.5, 1) and the exponent. Zero, infinity and NaN keep their value, with the exponent 0.
fn frexp(x: Float) -> (Float, Int) {
    let format = x.format();
    let lift = x.is_denormal().select(u64::from(format.fraction_bits()), 0);
    let normal = x.with_mode(x.mode().with_denormals(format, true)).scale(lift);
    let fraction = normal.bits().with_field(format.fraction_bits(), format.exponent_bits(), format.bias() - 1);
    let ordinary = x.is_finite() & !x.is_zero();
    (
        x.with_bits(ordinary.select(fraction, normal.bits())),
        ordinary.select(normal.exponent() - (format.bias() - 1) - lift, 0),
    )
}

fn signed<'b>(axis: Float<'b>, positive: Float<'b>, negative: Float<'b>) -> Float<'b> {
    flushing(axis).lt(axis.number(0.0)).select_float(negative, positive)
}

/// The result for the coordinate of greatest magnitude. Ties go to z, then y, and denormals count as zero.
fn by_major_axis<'b>(xyz: [Float<'b>; 3], results: [Float<'b>; 3]) -> Float<'b> {
    let [x, y, z] = xyz.map(|coordinate| flushing(coordinate).abs());
    let chosen = (z.ge(x) & z.ge(y)).select_float(results[2], y.ge(x).select_float(results[1], results[0]));
    flushing((chosen.is_nan() & chosen.mode().ieee()).select_float(chosen.quiet(), chosen))
}
