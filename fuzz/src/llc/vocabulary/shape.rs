//! From one type to another, and vectors.

use super::{only, only_number};
use crate::llc::generate::Generator;
use crate::llc::print::format_of;
use crate::llc::program::{Class, Id, Op, Ty};

pub fn resized(g: &mut Generator, ty: Ty) -> Option<Id> {
    only(ty.class == Class::Int)?;
    let other = if g.rng.percent(50) { g.integer_type() } else { Ty::int(g.rng.pick(&[8, 16, 32, 64])) };
    only(other.bits != ty.bits)?;
    let (extension, value) = (g.rng.word("zext sext"), g.value(ty.of(other)));
    Some(g.resize(extension, value, ty))
}

/// A byte or a half of another value.
pub fn part(g: &mut Generator, ty: Ty) -> Option<Id> {
    only_number(ty).and(only(ty.elements == 1))?;
    let (size, width) = (g.rng.pick(&[32, 32, 64]), g.rng.pick(&[8, 8, 16]));
    let whole = g.value(Ty::int(size));
    let parts = g.cast("bitcast", whole, Ty::int(width).times(size / width));
    let (extension, part) = (g.rng.word("zext sext"), element_of(g, parts));
    Some(g.resize(extension, part, ty))
}

/// Between integers and floats, by value or by bits.
pub fn conversion(g: &mut Generator, ty: Ty) -> Option<Id> {
    only(ty.bits > 1)?;
    if g.rng.percent(40) && [16, 32, 64, 128].contains(&ty.size()) {
        // The bits of a computed NaN are open, so floats are made from bits and seldom the other way.
        let element =
            g.rng.pick(&[Ty::int(8), Ty::int(16), Ty::int(32), Ty::int(ty.size()), Ty::float(16), Ty::float(32)]);
        if element.bits <= ty.size() && element != ty.times(1) {
            let value = g.value(element.times(ty.size() / element.bits));
            return Some(g.cast("bitcast", value, ty));
        }
    }
    if ty.class == Class::Float {
        let from = ty.of(Some(g.integer_type()).filter(|it| it.bits <= 64 && g.rng.percent(95)).unwrap_or(Ty::BOOL));
        let (opcode, value) = (g.rng.word("sitofp uitofp"), g.value(from));
        return Some(g.cast(opcode, value, ty));
    }
    only(ty.bits <= 64)?;
    let from = ty.of(g.float_type());
    let (is_signed, value) = (g.rng.percent(50), g.value(from));
    if g.rng.percent(10) {
        return Some(g.add(Op::Intrinsic(if is_signed { "fptosi.sat" } else { "fptoui.sat" }, "r0"), ty, &[value]));
    }
    // Whatever is out of range gives poison, which the select keeps out.
    let magnitude = g.call("fabs", &[value]);
    let converted = if is_signed { g.cast("fptosi", value, ty) } else { g.cast("fptoui", magnitude, ty) };
    let limit = g.number(from, format_of(from).encode(f64::from_bits(u64::from(1022 + ty.bits) << 52)));
    let operands = [g.add(Op::Simple("fcmp olt"), ty.of(Ty::BOOL), &[magnitude, limit]), converted, g.constant(ty)];
    Some(g.add(Op::Mixed("select"), ty, &operands))
}

/// In range.
fn index(g: &mut Generator, vector: Ty, variables: u32) -> Id {
    if g.rng.percent(variables) {
        let any = g.value(Ty::WORD);
        return g.with_number("and", any, (1u32 << vector.elements.ilog2()) - 1);
    }
    let index = g.rng.below(vector.elements);
    g.immediate(Ty::WORD, index)
}

pub fn element_of(g: &mut Generator, vector: Id) -> Id {
    let ty = g.ty(vector);
    let index = index(g, ty, 0);
    g.add(Op::Mixed("extractelement"), ty.times(1), &[vector, index])
}

fn vector_of(g: &mut Generator, element: Ty) -> Option<Ty> {
    only([8, 16, 32, 64].contains(&element.bits))?;
    Some(element.times(g.rng.pick(if element.bits <= 16 { &[2, 2, 3, 4, 4, 8] } else { &[2, 2, 3, 4] })))
}

pub fn extract(g: &mut Generator, ty: Ty) -> Option<Id> {
    let vector = only(ty.elements == 1).and_then(|()| vector_of(g, ty))?;
    let operands = [g.value(vector), index(g, vector, 30)];
    Some(g.add(Op::Mixed("extractelement"), ty, &operands))
}

pub fn insert(g: &mut Generator, ty: Ty) -> Option<Id> {
    only(ty.elements > 1)?;
    let operands = [g.value_or_constant(ty, 20), g.value_or_constant(ty.times(1), 20), index(g, ty, 25)];
    Some(g.add(Op::Mixed("insertelement"), ty, &operands))
}

pub fn shuffle(g: &mut Generator, ty: Ty) -> Option<Id> {
    let other = only(ty.elements > 1).and_then(|()| vector_of(g, ty))?;
    let from = g.rng.pick(&[ty, ty, other]);
    let (a, b) = (g.value(from), g.value_or_constant(from, 25));
    let indices = (0..ty.elements).map(|_| g.rng.below(2 * from.elements).into()).collect();
    let mask = g.add(Op::Immediate(indices), ty.of(Ty::WORD), &[]);
    Some(g.add(Op::Mixed("shufflevector"), ty, &[a, b, mask]))
}

pub fn reduce(g: &mut Generator, ty: Ty) -> Option<Id> {
    let vector = only_number(ty).and(only(ty.elements == 1)).and_then(|()| vector_of(g, ty))?;
    let name = g.rng.word(
        "vector.reduce.add vector.reduce.mul vector.reduce.and vector.reduce.or vector.reduce.xor vector.reduce.smin \
         vector.reduce.umax",
    );
    let value = g.value(vector);
    Some(g.add(Op::Intrinsic(name, "0"), ty, &[value]))
}
