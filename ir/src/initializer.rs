//! What a variable or a constant holds when it is loaded.

use std::borrow::Cow;

use crate::types::address_space::{CONSTANT, FLAT, GLOBAL, LOCAL, PRIVATE};
use crate::{Global, Opcode, Operand, Prim, Type, Value};

/// A stretch of an initializer. Padding and `undef` are in none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part<'m> {
    Bytes(Cow<'m, [u8]>),
    Zeros(u64),
    /// So many bytes past a symbol.
    Address(&'m str, i64),
    Unmodelled,
}

impl Global {
    /// Each with its offset.
    pub fn initial_parts(&self) -> Vec<(u64, Part<'_>)> {
        let mut parts = Vec::new();
        match (self.contents(), &self.initializer) {
            (Some(bytes), _) => parts.push((0, Part::Bytes(bytes.into()))),
            (None, Some(initializer)) => collect(initializer, 0, &mut parts),
            (None, None) => parts.push((0, Part::Unmodelled)),
        }
        parts
    }
}

fn collect<'m>(constant: &'m Operand, at: u64, parts: &mut Vec<(u64, Part<'m>)>) {
    let size = constant.ty.stored_size();
    match (&constant.value, &constant.ty) {
        (Value::Undef | Value::Poison, _) => {}
        (Value::Bits(0), _) => parts.push((at, Part::Zeros(size))),
        (Value::Elements(elements), Type::Vector(_, prim)) if prim.bits() % 8 == 0 => {
            elements.iter().zip(0..).for_each(|(it, n)| collect(it, at + n * u64::from(prim.bits() / 8), parts))
        }
        (Value::Elements(elements), ty @ Type::Aggregate(_)) => {
            elements.iter().zip(ty.members()).for_each(|(it, (offset, _))| collect(it, at + offset, parts))
        }
        _ => parts.push(match scalar(constant) {
            Some((Some(symbol), offset)) if size == 8 => (at, Part::Address(symbol, offset as i64)),
            Some((None, bits)) if size <= 16 => (at, Part::Bytes(bits.to_le_bytes()[..size as usize].to_vec().into())),
            _ => (at, Part::Unmodelled),
        }),
    }
}

/// A number, or one that is added to a symbol's address.
fn scalar(constant: &Operand) -> Option<(Option<&str>, u128)> {
    let null = |it: &Operand| match it.ty.prim() {
        Some(Prim::Pointer(FLAT | GLOBAL | CONSTANT)) => Some(0),
        Some(Prim::Pointer(LOCAL | PRIVATE)) => Some(u32::MAX.into()),
        _ => None,
    };
    let expression = match &constant.value {
        &Value::Bits(bits) => return Some((None, bits)),
        Value::Global(name) => return Some((Some(name), 0)),
        Value::Expression(expression) => expression,
        _ => return None,
    };
    let (first, indices) = expression.operands.split_first()?;
    let (symbol, value) = scalar(first)?;
    match &expression.opcode {
        Opcode::Cast("addrspacecast") if symbol.is_none() && Some(value) == null(first) => {
            Some((None, null(constant)?))
        }
        Opcode::Cast("addrspacecast") => (null(first)? == 0 && null(constant)? == 0).then_some((symbol, value)),
        Opcode::Cast("bitcast" | "inttoptr" | "ptrtoint") => {
            (symbol.is_none() || first.ty.size() == constant.ty.size()).then_some((symbol, value))
        }
        Opcode::Address(pointee) => {
            let (mut ty, mut sum) = (Type::array(0, pointee.clone()), value);
            for index in indices {
                let (bits, spare) =
                    (scalar(index).filter(|it| it.0.is_none())?.1, 128 - index.ty.prim()?.bits().min(128));
                let count = ((bits << spare) as i128 >> spare) as u128;
                let (offset, inner) = match ty.repeated() {
                    Some(element) => (count.wrapping_mul(element.size().into()), element),
                    None => ty.member(count as u64).map(|(offset, member)| (offset.into(), member.clone()))?,
                };
                (sum, ty) = (sum.wrapping_add(offset), inner);
            }
            Some((symbol, sum))
        }
        _ => None,
    }
}
