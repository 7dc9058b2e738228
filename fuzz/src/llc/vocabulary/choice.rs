//! Comparisons, selects and control flow.

use super::only;
use crate::llc::generate::Generator;
use crate::llc::program::{Class, Id, Op, Ty};

const INTEGER_TESTS: [&str; 12] = [
    "icmp eq", "icmp ne", "icmp eq", "icmp ne", "icmp ult", "icmp ule", "icmp ugt", "icmp uge", "icmp slt", "icmp sle",
    "icmp sgt", "icmp sge",
];
const FLOAT_TESTS: [&str; 14] = [
    "fcmp oeq", "fcmp one", "fcmp olt", "fcmp ole", "fcmp ogt", "fcmp oge", "fcmp ord", "fcmp ueq", "fcmp une",
    "fcmp ult", "fcmp ule", "fcmp ugt", "fcmp uge", "fcmp uno",
];

fn compare(g: &mut Generator, ty: Ty) -> Id {
    let test = g.rng.pick(if ty.class == Class::Float { &FLOAT_TESTS[..] } else { &INTEGER_TESTS });
    let operands = [g.value(ty), g.value_or_constant(ty, 50)];
    g.add(Op::Simple(test), ty.of(Ty::BOOL), &operands)
}

pub fn comparison(g: &mut Generator, ty: Ty) -> Option<Id> {
    only(ty.bits == 1)?;
    let compared = ty.of(g.any_type());
    Some(compare(g, compared))
}

/// Half of all selects may choose what they compare.
pub fn select(g: &mut Generator, ty: Ty) -> Option<Id> {
    let (condition, compared) = if ty.bits > 1 && g.rng.percent(50) {
        let condition = compare(g, ty);
        (condition, g.operands_of(condition))
    } else {
        let condition = if g.rng.percent(70) { ty.of(Ty::BOOL) } else { Ty::BOOL };
        (g.value(condition), Vec::new())
    };
    let [a, b] = [0, 1].map(|_| {
        let reused = g.rng.choose(&compared).copied().filter(|_| g.rng.percent(55));
        reused.unwrap_or_else(|| g.value_or_constant(ty, 30))
    });
    Some(g.add(Op::Mixed("select"), ty, &[condition, a, b]))
}

pub fn branch(g: &mut Generator, ty: Ty) -> Option<Id> {
    let operands = [g.value(Ty::BOOL), g.value(ty), g.value_or_constant(ty, 25)];
    Some(g.add(Op::Branch, ty, &operands))
}

pub fn repeat(g: &mut Generator, ty: Ty) -> Option<Id> {
    let opcode = g.rng.word(if ty.class == Class::Float { "fadd fmul" } else { "add sub mul xor" });
    let (first, step, any) = (g.value(ty), g.value_or_constant(ty, 25), g.value(Ty::WORD));
    let count = g.with_number("and", any, 3u32);
    Some(g.add(Op::Loop(opcode), ty, &[first, step, count]))
}
