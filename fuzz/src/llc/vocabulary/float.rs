//! Floats, without fast-math flags: each result is exact, but for the bits of a NaN.

use super::{only, only_float};
use crate::llc::generate::Generator;
use crate::llc::print::format_of;
use crate::llc::program::{Id, Op, Ty};

pub fn arithmetic(g: &mut Generator, ty: Ty) -> Option<Id> {
    only_float(ty)?;
    let (opcode, a, b) = (g.rng.word("fadd fsub fmul"), g.value(ty), g.value_or_constant(ty, 35));
    Some(if g.rng.percent(30) { g.binary(opcode, b, a) } else { g.binary(opcode, a, b) })
}

pub fn fused(g: &mut Generator, ty: Ty) -> Option<Id> {
    only_float(ty)?;
    let operands = [0, 25, 25].map(|constants| g.value_or_constant(ty, constants));
    Some(g.call("fma", &operands))
}

/// On doubles these are not rounded correctly, and are not meant to be.
pub fn quotient(g: &mut Generator, ty: Ty) -> Option<Id> {
    only_float(ty).and(only(ty == Ty::float(32)))?;
    let (a, b) = (g.value_or_constant(ty, 30), g.value_or_constant(ty, 30));
    Some(if g.rng.percent(70) { g.binary("fdiv", a, b) } else { g.call("sqrt", &[b]) })
}

pub fn sign(g: &mut Generator, ty: Ty) -> Option<Id> {
    only_float(ty)?;
    let value = g.value(ty);
    Some(match g.rng.below(5) {
        0 | 1 => g.add(Op::Simple("fneg"), ty, &[value]),
        2 | 3 => g.call("fabs", &[value]),
        _ => {
            let other = g.value_or_constant(ty, 30);
            let operands = g.rng.pick(&[[value, other], [other, value]]);
            g.call("copysign", &operands)
        }
    })
}

pub fn precision(g: &mut Generator, ty: Ty) -> Option<Id> {
    only_float(ty)?;
    let bits = if ty.bits == 32 { g.rng.pick(&[16, 16, 64]) } else { g.rng.pick(&[32, 32, 80 - ty.bits]) };
    let value = g.value(ty.of(Ty::float(bits)));
    Some(g.cast(if bits < ty.bits { "fpext" } else { "fptrunc" }, value, ty))
}

pub fn float_extremum(g: &mut Generator, ty: Ty) -> Option<Id> {
    only_float(ty)?;
    let (name, a) = (g.rng.word("minnum maxnum minnum maxnum minimum maximum"), g.value(ty));
    g.pending = g.pending.or(g.rng.percent(20).then_some(a));
    let b = if g.pending == Some(a) { sign(g, ty)? } else { g.value_or_constant(ty, 35) };
    Some(g.call(name, &[a, b]))
}

/// Two bounds, often those of the `clamp` modifier.
pub fn float_clamp(g: &mut Generator, ty: Ty) -> Option<Id> {
    only_float(ty)?;
    let is_unit = g.rng.percent(60);
    let [low, high] =
        [0.0, 1.0].map(|bound| if is_unit { g.number(ty, format_of(ty).encode(bound)) } else { g.constant(ty) });
    let [max, min] = g.rng.pick(&[["maxnum", "minnum"], ["maxnum", "minnum"], ["maximum", "minimum"]]);
    let (steps, value) = (g.rng.pick(&[[(max, low), (min, high)], [(min, high), (max, low)]]), g.value(ty));
    Some(steps.into_iter().fold(value, |value, (name, bound)| g.call(name, &[value, bound])))
}

pub fn rounding(g: &mut Generator, ty: Ty) -> Option<Id> {
    only_float(ty)?;
    let (name, value) = (g.rng.word("floor ceil trunc rint round roundeven canonicalize"), g.value(ty));
    Some(g.call(name, &[value]))
}

pub fn float_intrinsic(g: &mut Generator, ty: Ty) -> Option<Id> {
    only_float(ty)?;
    let value = g.value(ty);
    if ty != Ty::float(32) || g.rng.percent(40) {
        let exponent = g.value_or_constant(ty.of(Ty::WORD), 40);
        return Some(g.add(Op::Intrinsic("ldexp", "r1"), ty, &[value, exponent]));
    }
    let (name, overloads, more) =
        g.rng.pick(&[("amdgcn.fract", "r", 0), ("amdgcn.fmed3", "r", 2), ("amdgcn.fmul.legacy", "", 1)]);
    let operands: Vec<Id> = [value].into_iter().chain((0..more).map(|_| g.value_or_constant(ty, 50))).collect();
    Some(g.add(Op::Intrinsic(name, overloads), ty, &operands))
}

pub fn classify(g: &mut Generator, ty: Ty) -> Option<Id> {
    only(ty.bits == 1)?;
    let tested = ty.of(g.float_type());
    // Arithmetic may or may not quieten a NaN, so the two kinds go together.
    let classes = g.rng.integer(8) as u32 * 4 + g.rng.pick(&[0, 3]);
    let operands = [g.value(tested), g.immediate(Ty::WORD, classes)];
    Some(g.add(Op::Intrinsic("is.fpclass", "0"), ty, &operands))
}
