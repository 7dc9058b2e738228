//! Integer arithmetic, bits and bytes.

use super::{only, only_number};
use crate::llc::generate::Generator;
use crate::llc::program::{Class, Id, Op, Ty};

/// One of some instructions, on a value and on another or, in `constants` percent, a constant.
fn binary(g: &mut Generator, ty: Ty, opcodes: &'static str, constants: u32) -> Id {
    let (opcode, a, b) = (g.rng.word(opcodes), g.value(ty), g.value_or_constant(ty, constants));
    if g.rng.percent(if opcode == "sub" { 40 } else { 10 }) { g.binary(opcode, b, a) } else { g.binary(opcode, a, b) }
}

pub fn logic(g: &mut Generator, ty: Ty) -> Option<Id> {
    only(ty.class == Class::Int)?;
    Some(binary(g, ty, "and or xor", 15))
}

pub fn not(g: &mut Generator, ty: Ty) -> Option<Id> {
    only(ty.class == Class::Int)?;
    let value = g.value(ty);
    Some(g.with_number("xor", value, u128::MAX))
}

pub fn sum(g: &mut Generator, ty: Ty) -> Option<Id> {
    only_number(ty)?;
    Some(binary(g, ty, "add add sub", 25))
}

pub fn product(g: &mut Generator, ty: Ty) -> Option<Id> {
    only_number(ty)?;
    Some(binary(g, ty, "mul", 35))
}

pub fn high_product(g: &mut Generator, ty: Ty) -> Option<Id> {
    only_number(ty).and(only(ty.bits <= 32))?;
    let (wide, extension) = (ty.of(Ty::int(2 * ty.bits)), g.rng.word("zext sext"));
    let [a, b] = [0, 30].map(|constants| {
        let factor = g.value_or_constant(ty, constants);
        g.cast(extension, factor, wide)
    });
    let whole = g.binary("mul", a, b);
    let high = g.with_number("lshr", whole, ty.bits);
    Some(g.cast("trunc", high, ty))
}

/// Less than the width.
fn amount(g: &mut Generator, ty: Ty) -> Id {
    if g.rng.percent(70) {
        return g.constant_by(ty, |rng| rng.boundary(ty.bits).into());
    }
    let value = g.value(ty);
    let masked = g.with_number("and", value, (1u32 << ty.bits.ilog2()) - 1);
    if g.rng.percent(15) { g.with_number("or", masked, 1u32 << (ty.bits.ilog2() - 1)) } else { masked }
}

pub fn shift(g: &mut Generator, ty: Ty) -> Option<Id> {
    only_number(ty)?;
    let (opcode, value, amount) = (g.rng.word("shl lshr ashr"), g.value_or_constant(ty, 8), amount(g, ty));
    Some(g.binary(opcode, value, amount))
}

pub fn funnel(g: &mut Generator, ty: Ty) -> Option<Id> {
    only_number(ty)?;
    let (name, high) = (g.rng.word("fshl fshr"), g.value(ty));
    let low = if g.rng.percent(30) { high } else { g.value_or_constant(ty, 15) };
    let amount = if g.rng.percent(70) { amount(g, ty) } else { g.value_or_constant(ty, 30) };
    Some(g.call(name, &[high, low, amount]))
}

pub fn field(g: &mut Generator, ty: Ty) -> Option<Id> {
    only_number(ty)?;
    let (value, first, second) = (g.value(ty), amount(g, ty), g.rng.boundary(ty.bits));
    let (opcode, back) = (g.rng.word("lshr lshr ashr shl"), g.rng.word("lshr ashr"));
    let moved = g.binary(opcode, value, first);
    Some(if opcode == "shl" {
        g.with_number(back, moved, second)
    } else {
        g.with_number("and", moved, (1u128 << second) - 1)
    })
}

/// A value of which only about `width` bits are unknown.
fn narrowed(g: &mut Generator, ty: Ty, width: u32, is_signed: bool) -> Id {
    if [8, 16, 32].contains(&width) && g.rng.percent(50) {
        let part = g.value(ty.of(Ty::int(width)));
        return g.cast(if is_signed { "sext" } else { "zext" }, part, ty);
    }
    let (value, spare) = (g.value(ty), ty.bits - width);
    match (is_signed, g.rng.percent(60)) {
        (false, true) => g.with_number("and", value, ty.ones() >> spare),
        (false, false) => g.with_number("lshr", value, spare),
        (true, true) => g.with_number("ashr", value, spare),
        (true, false) => {
            let raised = g.with_number("shl", value, spare);
            g.with_number("ashr", raised, spare)
        }
    }
}

pub fn narrow(g: &mut Generator, ty: Ty) -> Option<Id> {
    only_number(ty)?;
    let (width, is_signed) = (g.rng.boundary(ty.bits).max(1), g.rng.percent(40));
    Some(narrowed(g, ty, width, is_signed))
}

pub fn narrow_product(g: &mut Generator, ty: Ty) -> Option<Id> {
    only_number(ty)?;
    let (width, is_signed) = (g.rng.boundary(ty.bits).max(1), g.rng.percent(40));
    let a = narrowed(g, ty, width, is_signed);
    let b = if g.rng.percent(70) { narrowed(g, ty, width, is_signed) } else { narrow(g, ty)? };
    Some(g.binary("mul", a, b))
}

/// Products of bytes or halves, joined mostly by addition.
pub fn sum_of_products(g: &mut Generator, ty: Ty) -> Option<Id> {
    only_number(ty).and(only(ty.bits >= 16))?;
    let (width, is_signed) = (if ty.bits > 16 && g.rng.percent(20) { 16 } else { 8 }, g.rng.percent(35));
    let packed = Ty::int(width).times(g.rng.pick(&[32, 32, 64]) / width);
    let sources = (ty.elements == 1 && g.rng.percent(50)).then(|| [g.value(packed), g.value(packed)]);
    let mut total = g.rng.percent(50).then(|| g.value_or_constant(ty, 20));
    for _ in 0..g.rng.between(1, 4) {
        let [a, b] = [0, 1].map(|side| {
            let is_signed = is_signed != g.rng.percent(8);
            let Some(sources) = sources else { return narrowed(g, ty, width, is_signed) };
            let element = super::shape::element_of(g, sources[side]);
            g.cast(if is_signed { "sext" } else { "zext" }, element, ty)
        });
        let product = g.binary("mul", a, b);
        let term = if g.rng.percent(15) {
            g.pending = Some(product);
            binary(g, ty, "and or xor add sub", 60)
        } else {
            product
        };
        total = Some(match (total, g.rng.percent(50)) {
            (Some(total), true) => g.binary("add", total, term),
            (Some(total), false) => g.binary("add", term, total),
            (None, _) => term,
        });
    }
    total
}

/// The divisor has a bit set, and a signed dividend is never the least number unless the divisor is a harmless constant.
pub fn division(g: &mut Generator, ty: Ty) -> Option<Id> {
    only_number(ty).and(only(ty.bits <= 64 && ty.size() <= 64 && (ty.bits <= 32 || g.rng.percent(40))))?;
    let opcode = g.rng.word("udiv urem sdiv srem");
    if g.rng.percent(30) {
        let dividend = g.value(ty);
        let divisor =
            g.constant_by(ty, |rng| Some(rng.integer(ty.bits)).filter(|&it| it != 0 && it != ty.ones()).unwrap_or(1));
        return Some(g.binary(opcode, dividend, divisor));
    }
    let shared = g.rng.boundary(ty.bits).max(1);
    let [dividend, divisor] = [0, 1].map(|_| {
        let width = if g.rng.percent(60) { shared } else { g.rng.boundary(ty.bits).max(1) };
        let is_signed = opcode.starts_with('s') != g.rng.percent(25);
        narrowed(g, ty, width, is_signed)
    });
    let bit = if g.rng.percent(70) { 0 } else { g.rng.below(shared) };
    let divisor = g.with_number("or", divisor, 1u128 << bit);
    Some(g.binary(opcode, dividend, divisor))
}

pub fn byte_move(g: &mut Generator, ty: Ty) -> Option<Id> {
    only_number(ty).and(only(ty.bits.is_multiple_of(16)))?;
    let value = g.value(ty);
    Some(match g.rng.word("shl lshr ashr and and and or bswap") {
        "bswap" => g.call("bswap", &[value]),
        opcode @ ("and" | "or") => {
            let mask = g.constant_by(ty, |rng| rng.byte_mask(ty.bits));
            g.binary(opcode, value, mask)
        }
        opcode => {
            let bytes = g.rng.between(1, ty.bits / 8 - 1);
            g.with_number(opcode, value, 8 * bytes)
        }
    })
}

pub fn byte_merge(g: &mut Generator, ty: Ty) -> Option<Id> {
    let a = byte_move(g, ty)?;
    let (opcode, b) = (g.rng.word("or or or or and xor"), byte_move(g, ty)?);
    Some(g.binary(opcode, a, b))
}

pub fn extremum(g: &mut Generator, ty: Ty) -> Option<Id> {
    only_number(ty)?;
    let (name, a) = (g.rng.word("smin smax umin umax abs"), g.value(ty));
    let b = if name == "abs" { g.immediate(Ty::BOOL, 0) } else { g.value_or_constant(ty, 40) };
    Some(g.call(name, &[a, b]))
}

/// Two bounds, in any order and of any size, often on a wider value.
pub fn clamp(g: &mut Generator, ty: Ty) -> Option<Id> {
    only_number(ty)?;
    let wide = if ty.bits <= 32 && g.rng.percent(50) { ty.of(Ty::int(g.rng.pick(&[2 * ty.bits, 64]))) } else { ty };
    let names = g.rng.pick(&[["smax", "smin"], ["smin", "smax"], ["umax", "umin"], ["umin", "umax"], ["smax", "umin"]]);
    let value = g.value(wide);
    let bounded = names.into_iter().fold(value, |value, name| {
        let limit = if name.ends_with("min") { ty.ones() >> 1 } else { !(ty.ones() >> 1) };
        let bound = match g.rng.below(10) {
            0 => g.value(wide),
            1 | 2 => g.number(wide, limit),
            3..=6 => g.constant_by(wide, |rng| rng.integer(ty.bits)),
            _ => g.constant(wide),
        };
        g.call(name, &[value, bound])
    });
    Some(g.cast("trunc", bounded, ty))
}

pub fn saturating(g: &mut Generator, ty: Ty) -> Option<Id> {
    only_number(ty)?;
    let (name, a) =
        (g.rng.word("uadd.sat usub.sat sadd.sat ssub.sat uadd.sat usub.sat ushl.sat sshl.sat"), g.value(ty));
    let b = if name.contains("shl") { amount(g, ty) } else { g.value_or_constant(ty, 25) };
    Some(g.call(name, &[a, b]))
}

pub fn count(g: &mut Generator, ty: Ty) -> Option<Id> {
    only_number(ty)?;
    let (name, value) = (g.rng.word("ctpop ctlz cttz ctlz cttz bitreverse"), g.value(ty));
    if !name.ends_with('z') {
        return Some(g.call(name, &[value]));
    }
    // With the flag, zero gives poison, which the select keeps out.
    let is_guarded = g.rng.percent(40);
    let flag = g.immediate(Ty::BOOL, is_guarded.into());
    let count = g.call(name, &[value, flag]);
    if !is_guarded {
        return Some(count);
    }
    let (zero, instead) = (g.number(ty, 0u32), g.constant_by(ty, |rng| rng.pick(&[u128::MAX, ty.bits.into(), 0])));
    let is_zero = g.add(Op::Simple("icmp eq"), ty.of(Ty::BOOL), &[value, zero]);
    Some(g.add(Op::Mixed("select"), ty, &[is_zero, instead, count]))
}

/// A truth value as a number.
pub fn flag(g: &mut Generator, ty: Ty) -> Option<Id> {
    only_number(ty)?;
    let (extension, condition) = (g.rng.word("zext zext sext"), g.value(ty.of(Ty::BOOL)));
    Some(g.cast(extension, condition, ty))
}

/// The result and the overflow bit.
fn flagged(g: &mut Generator, ty: Ty) -> [Id; 2] {
    let names = match g.rng.below(10) {
        0 => "umul.with.overflow smul.with.overflow",
        1 | 2 => "sadd.with.overflow ssub.with.overflow",
        _ => "uadd.with.overflow usub.with.overflow",
    };
    let (name, a) = (g.rng.word(names), g.value(ty));
    let b = g.rng.percent(40).then(|| flag(g, ty)).flatten().unwrap_or_else(|| g.value_or_constant(ty, 20));
    let both = g.add(Op::Intrinsic(name, "0"), Ty { class: Class::Flagged, ..ty }, &[a, b]);
    [g.add(Op::Field(0), ty, &[both]), g.add(Op::Field(1), ty.of(Ty::BOOL), &[both])]
}

pub fn overflow(g: &mut Generator, ty: Ty) -> Option<Id> {
    only(ty.class == Class::Int)?;
    let operands = if ty.bits == 1 { ty.of(g.integer_type()) } else { ty };
    Some(flagged(g, operands)[usize::from(ty.bits == 1)])
}

/// Both results are used.
pub fn carry(g: &mut Generator, ty: Ty) -> Option<Id> {
    only_number(ty)?;
    let [result, bit] = flagged(g, ty);
    if g.rng.percent(40) {
        let other = g.value_or_constant(ty, 50);
        return Some(g.add(Op::Mixed("select"), ty, &[bit, other, result]));
    }
    let (opcode, extension) = (g.rng.word("add sub xor"), g.rng.word("zext sext"));
    let bit = g.cast(extension, bit, ty);
    Some(g.binary(opcode, result, bit))
}

/// The target's own operations on words.
pub fn word_intrinsic(g: &mut Generator, ty: Ty) -> Option<Id> {
    only(ty == Ty::WORD)?;
    let (name, overloads, count) = g.rng.pick(&[
        ("amdgcn.ubfe", "r", 3),
        ("amdgcn.sbfe", "r", 3),
        ("amdgcn.perm", "", 3),
        ("amdgcn.alignbyte", "", 3),
        ("amdgcn.lerp", "", 3),
        ("amdgcn.sad.u8", "", 3),
        ("amdgcn.sad.u16", "", 3),
        ("amdgcn.msad.u8", "", 3),
        ("amdgcn.sffbh", "r", 1),
        ("amdgcn.mul.u24", "r", 2),
        ("amdgcn.mul.i24", "r", 2),
        ("amdgcn.mulhi.u24", "", 2),
        ("amdgcn.mulhi.i24", "", 2),
        ("amdgcn.udot4", "", 3),
    ]);
    only(name != "amdgcn.perm" || g.target.has_mnemonic("v_perm_b32"))?;
    only(name != "amdgcn.udot4" || g.target.has_mnemonic("v_dot4_u32_u8"))?;
    let operand = |index| match (name, index) {
        // What a field that runs past the end of the word holds is written nowhere.
        ("amdgcn.ubfe" | "amdgcn.sbfe", 1..) => g.constant_by(ty, |rng| rng.between(0, 16).into()),
        ("amdgcn.perm", 2) if g.rng.percent(80) => g.constant_by(ty, |rng| (rng.bits() & 0x0f0f_0f0f).into()),
        _ => g.value_or_constant(ty, if index == 0 { 5 } else { 30 }),
    };
    let mut operands: Vec<Id> = (0..count).map(operand).collect();
    if name == "amdgcn.udot4" {
        let clamps = g.rng.below(2);
        operands.push(g.immediate(Ty::BOOL, clamps));
    }
    Some(g.add(Op::Intrinsic(name, overloads), ty, &operands))
}
