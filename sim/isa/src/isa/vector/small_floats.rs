//! Conversions to and from bf16 and the floats of 8, 6 and 4 bits: plain, scaled and stochastic.

use waveproof_asm::Modifier;
use waveproof_asm::opcode::Kind;
use waveproof_asm::target::Feature;
use waveproof_uop::{Float, Format, Int, Mode, Rounding, Specials};

use super::convert::pack;
use crate::context::{Inst, Source, Ty, element_of, packed, unpacked};
use crate::isa::Table;

const fn named(name: &str, kind: Kind, bits: u32) -> (&str, Ty) {
    (name, Ty { kind, bits })
}

pub(super) const BYTES: [(&str, Ty); 2] = [named("fp8", Kind::Float, 8), named("bf8", Kind::BrainFloat, 8)];
const SIX_BITS: [(&str, Ty); 2] = [named("fp6", Kind::Float, 6), named("bf6", Kind::BrainFloat, 6)];
const NIBBLE: (&str, Ty) = named("fp4", Kind::Float, 4);
const WIDE: [(&str, Ty); 3] = [("f32", Ty::F32), ("f16", Ty::F16), ("bf16", Ty::BF16)];

pub(super) fn define(t: &mut Table) {
    t.define("v_cvt_f32_bf16", |i| {
        let [a] = i.ints();
        i.set_float(Float::new(a << 16, Format::F32, i.mode()));
    });
    t.define("v_cvt_pk_bf16_f32", |i| pack(i, |value| to_bf16(i, value.input())));
    t.define("v_cvt_sr_{f16,bf16}_f32", |i| {
        let [a, seed] = i.sources();
        let bits = narrowed(i, a.float().input(), i.result_type, Some((seed.int_as(Ty::B32), Ty::F32)));
        i.set_half(i.writes_high_half(), bits);
    });
    t.ints("v_prng_b32", |[a]| next_random(a));

    for (name, small) in BYTES {
        t.define(&format!("v_cvt_pk_{name}_f32"), move |i| {
            let [low, high] = i.sources().map(|source| narrowed(i, source.float_as(Ty::F32), small, None));
            i.set_half(i.writes_high_half(), low | high << 8);
        });
        t.define(&format!("v_cvt_sr_{name}_f32"), move |i| {
            let [a, seed] = i.sources();
            let byte = i.modifier(Modifier::ByteSel).map_or_else(|| selected(i, 2..4), |byte| byte as u32);
            i.set_field(8 * byte, 8, narrowed(i, a.float_as(Ty::F32), small, Some((seed.int_as(Ty::B32), Ty::F32))));
        });
        t.define(&format!("v_cvt_f32_{name}"), move |i| {
            let [word] = i.sources().map(|source| source.int_as(Ty::B32));
            i.set_float(
                widened(i, word.byte(i.modifier(Modifier::ByteSel).unwrap_or(0) as u32), small).with_mode(i.mode()),
            );
        });
        t.define(&format!("v_cvt_pk_f32_{name}"), move |i| {
            let [pair] = i.sources().map(|source| source.int_as(Ty::B16));
            let [low, high] = [0, 1].map(|n| widened(i, pair.byte(n), small).bits());
            i.set_as(Ty::B64, low.join(high));
        });
    }
    for (wide, small) in WIDE.into_iter().flat_map(|wide| [BYTES[0], BYTES[1], NIBBLE].map(|small| (wide, small))) {
        scaled_in_one_word(t, wide, small);
    }
    for (wide, small) in WIDE.into_iter().flat_map(|wide| SIX_BITS.map(|small| (wide, small))) {
        scaled_by_32(t, wide, small);
    }
}

/// One or two elements, in a part of a register that `op_sel` picks.
fn scaled_in_one_word(t: &mut Table, (wide_name, wide): (&str, Ty), (name, small): (&str, Ty)) {
    t.define_family("widen one", &format!("v_cvt_scalef32_{wide_name}_{name}"), move |i| {
        let [word, scale] = i.sources();
        let bits = scaled_up(i, word.int_as(Ty::B32).byte(selected(i, 0..2)), [small, wide], scale);
        if wide.bits == 16 { i.set_half(selected(i, 2..3) == 1, bits) } else { i.set_words(&[bits]) }
    });
    t.define_family("widen two", &format!("v_cvt_scalef32_pk_{wide_name}_{name}"), move |i| {
        let ([word, scale], part) = (i.sources(), selected(i, if small.bits == 8 { 0..1 } else { 0..2 }) as usize);
        let pair = &unpacked(&[word.int_as(Ty::B32)], small.bits)[2 * part..][..2];
        i.set_words(&packed(&[0, 1].map(|n| scaled_up(i, pair[n], [small, wide], scale)), wide.bits));
    });
    t.define_family("narrow two", &format!("v_cvt_scalef32_pk_{name}_{wide_name}"), move |i| {
        let (pair, scale, half) = match wide.bits {
            32 => {
                let [a, b, scale] = i.sources();
                (vec![a.int_as(wide), b.int_as(wide)], scale, 3..4)
            }
            _ => (halves(i, i.sources::<2>()[0]), i.sources::<2>()[1], 2..3),
        };
        let (part, bits) = (selected(i, if small.bits == 8 { half } else { 2..4 }), 2 * small.bits);
        i.set_field(part * bits, bits, scaled_down(i, &pair, [wide, small], None, scale)[0]);
    });
    let count = if small.bits == 8 { "" } else { "pk_" };
    t.define_family("narrow at random", &format!("v_cvt_scalef32_sr_{count}{name}_{wide_name}"), move |i| {
        let [a, seed, scale] = i.sources();
        let elements = match (small.bits, wide.bits) {
            (8, _) => vec![a.int_as(wide)],
            (_, 16) => halves(i, a),
            _ => i.words(1),
        };
        i.set_field(8 * selected(i, 2..4), 8, scaled_down(i, &elements, [wide, small], Some(seed), scale)[0]);
    });
}

fn scaled_by_32(t: &mut Table, (wide_name, wide): (&str, Ty), (name, small): (&str, Ty)) {
    t.define_family("widen 32", &format!("v_cvt_scalef32_pk32_{wide_name}_{name}"), move |i| {
        let ([scale], elements) = (i.sources(), unpacked(&i.words(1), small.bits));
        let elements: Vec<_> = elements.into_iter().map(|it| scaled_up(i, it, [small, wide], scale)).collect();
        i.set_words(&packed(&elements, wide.bits));
    });
    t.define_family("narrow 32", &format!("v_cvt_scalef32_pk32_{name}_{wide_name}"), move |i| {
        let [scale] = i.sources();
        i.set_words(&scaled_down(i, &unpacked(&i.words(1), wide.bits), [wide, small], None, scale));
    });
    t.define_family("interleave", &format!("v_cvt_scalef32_2xpk16_{name}_{wide_name}"), move |i| {
        let ([scale], elements) = (i.sources(), i.words(1).into_iter().zip(i.words(2)).flat_map(<[_; 2]>::from));
        i.set_words(&scaled_down(i, &elements.collect::<Vec<_>>(), [wide, small], None, scale));
    });
    t.define_family("narrow 32 at random", &format!("v_cvt_scalef32_sr_pk32_{name}_{wide_name}"), move |i| {
        let [seed, scale] = i.sources();
        i.set_words(&scaled_down(i, &unpacked(&i.words(1), wide.bits), [wide, small], Some(seed), scale));
    });
}

/// The number that some elements of `op_sel` spell.
fn selected(i: &Inst, elements: std::ops::Range<usize>) -> u32 {
    elements.rfold(0, |high, n| 2 * high + u32::from(i.modifier_bit(Modifier::OpSel, n)))
}

fn halves<'b>(i: &Inst<'b>, source: Source<'_, 'b>) -> Vec<Int<'b>> {
    if source.is_nonzero_inline() {
        i.refuse("an inline constant");
    }
    vec![source.element(Ty::B16, 0), source.element(Ty::B16, 1)]
}

fn next_random(seed: Int) -> Int {
    seed << 1 ^ seed.bit(31).select(197, 0)
}

fn exact<'b>(i: &Inst<'b>) -> Mode<'b> {
    i.mode().with_rounding(Rounding::NearestEven).with_denormals(Format::F32, true)
}

/// A scale is the exponent of an f32, and the top one is a NaN.
fn exponent_of<'b>(scale: Source<'_, 'b>) -> Int<'b> {
    scale.float_as(Ty::F32).exponent()
}

fn scaled_up<'b>(i: &Inst<'b>, bits: Int<'b>, [small, wide]: [Ty; 2], scale: Source<'_, 'b>) -> Int<'b> {
    let (value, exponent) = (widened(i, bits, small), exponent_of(scale));
    // What is too large for an f16 must still be finite, for FP16_OVFL to apply.
    let scaled = value.scale(if wide == Ty::F16 { (exponent - 127).min(64) } else { exponent - 127 });
    let scaled = exponent.eq(0xff).select_float(value.with_bits(Format::F32.default_nan()), scaled);
    let by_mode = scaled.with_mode(i.mode().with_rounding(Rounding::NearestEven));
    match wide {
        Ty::F32 => by_mode.output().bits(),
        Ty::F16 => by_mode.convert(Format::F16).bits(),
        _ => to_bf16(i, by_mode.output()),
    }
}

/// Divides by the scale, narrows and packs. Each element after the first has the next random number for its seed.
fn scaled_down<'b>(
    i: &Inst<'b>,
    elements: &[Int<'b>],
    [wide, small]: [Ty; 2],
    seed: Option<Source<'_, 'b>>,
    scale: Source<'_, 'b>,
) -> Vec<Int<'b>> {
    let (exponent, mut seed) = (exponent_of(scale), seed.map(|seed| seed.int_as(Ty::B32)));
    let element = |&bits: &Int<'b>| {
        let value = match wide {
            Ty::F16 => Float::new(bits, Format::F16, i.mode()).convert(Format::F32),
            _ => Float::new(bits << u64::from(32 - wide.bits), Format::F32, i.mode()).input(),
        };
        let (scaled, nan) =
            (value.with_mode(exact(i)).scale(-exponent + 127), value.with_bits(value.bits() | 0x7fc0_0000));
        let own = seed.map(|seed| (seed, wide));
        seed = seed.map(next_random);
        narrowed(i, exponent.eq(0xff).select_float(nan, scaled), small, own)
    };
    packed(&elements.iter().map(element).collect::<Vec<_>>(), small.bits)
}

/// Rounds an f32 to nearest even.
pub(super) fn to_bf16<'b>(i: &Inst<'b>, value: Float<'b>) -> Int<'b> {
    let rounded = value.with_bits((value.bits() + 0x7fff + value.bits().field(16, 1)) & 0xffff_0000);
    let saturates = i.mode().saturates_f16() & value.is_finite() & rounded.is_infinite();
    (value.is_nan().select(value.quiet().bits(), rounded.bits()) >> 16) - saturates.int()
}

/// Rounds an f32 to nearest even, whatever MODE says. With a seed, it adds as many of its top bits as a number of
/// that type would lose, and truncates.
fn narrowed<'b>(i: &Inst<'b>, value: Float<'b>, to: Ty, seed: Option<(Int<'b>, Ty)>) -> Int<'b> {
    let encoding = element_of(to, i.target()).encoding();
    let (fraction_bits, largest) = (u64::from(encoding.fraction_bits), encoding.largest());
    let (lost, lowest) = (23 - fraction_bits, u64::from(128 - encoding.bias));
    let exponent = value.exponent().max(1);
    let significand = value.abs().bits() - ((exponent - 1) << 23);
    let shortfall = (-exponent + lowest).max(0).min(25);
    let rounded = match seed {
        Some((seed, from)) => {
            let kept = u64::from(element_of(from, i.target()).encoding().fraction_bits) - fraction_bits;
            ((significand >> shortfall) + (seed >> (32 - kept) << (lost - kept))) >> lost
        }
        None => {
            let dropped = (shortfall + lost).min(25);
            (significand + (i.word(1) << (dropped - 1)) - 1 + (significand >> dropped & 1)) >> dropped
        }
    };
    let code = ((exponent - lowest).max(0) << fraction_bits).unsigned() + rounded;

    // What is too large becomes infinity where there is one, and else NaN, unless it saturates.
    let saturates = match encoding.specials {
        Specials::None => i.builder().bit(true),
        _ => i.mode().saturates_f16() & (value.is_finite() | i.builder().bit(i.has(Feature::Cdna3))),
    };
    let magnitude = code.gt(largest).select(saturates.select(largest, largest + 1), code);
    let is_negative =
        if encoding.specials == Specials::NegativeZeroIsNan { value.sign() & magnitude.ne(0) } else { value.sign() };
    let sign = is_negative.select(encoding.sign(), 0);
    let nan = match encoding.specials {
        Specials::None => sign | largest,
        Specials::NegativeZeroIsNan => i.word(encoding.sign() as u32),
        Specials::TopIsNan => i.word(0xff),
        Specials::Ieee if to.bits == 8 => i.word(0xfe),
        Specials::Ieee => sign | (largest + 1) | (value.quiet().bits() & 0x7f_ffff) >> lost,
    };
    value.is_nan().select(nan, sign | magnitude)
}

/// Exactly, as an f32. Every NaN becomes the default one.
pub(super) fn widened<'b>(i: &Inst<'b>, bits: Int<'b>, from: Ty) -> Float<'b> {
    let encoding = element_of(from, i.target()).encoding();
    let (magnitude, largest) = (bits & (encoding.sign() - 1), encoding.largest());
    let unscaled = Float::new(magnitude << u64::from(23 - encoding.fraction_bits), Format::F32, exact(i));
    let (finite, infinity) = (unscaled.scale(u64::from(127 - encoding.bias)), unscaled.number(f64::INFINITY));
    let (is_infinite, is_nan) = match encoding.specials {
        Specials::Ieee => (magnitude.eq(largest + 1), magnitude.gt(largest + 1)),
        Specials::NegativeZeroIsNan => (i.builder().bit(false), bits.eq(encoding.sign())),
        Specials::TopIsNan | Specials::None => (i.builder().bit(false), magnitude.gt(largest)),
    };
    let number = is_infinite.select_float(infinity, finite).with_sign((bits & encoding.sign()).ne(0));
    is_nan.select_float(finite.with_bits(Format::F32.default_nan()), number)
}
