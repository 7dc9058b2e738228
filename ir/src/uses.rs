//! Counting how often a value is used. Each use of undef may see another value.

use crate::{Body, Flags, Opcode, Operand, Prim};

const MAX_LOADS: usize = 256;
const MAX_DEPTH: u32 = 6;

/// The most times that any one value depends on one element of a parameter.
pub fn most_uses(body: &Body, parameter: usize, element: u128) -> u32 {
    count_uses(body, parameter, Some(element))
}

/// The same for what any one load gives, unless that cannot be undef.
pub fn most_uses_of_a_load(body: &Body) -> u32 {
    let loads = body.instructions.iter().filter(|it| it.opcode == Opcode::Load && !it.has(Flags::NOUNDEF));
    loads.filter_map(|it| it.result).take(MAX_LOADS).map(|local| count_uses(body, local, None)).max().unwrap_or(0)
}

/// Whether the first conditional branch compares a parameter in a way that could go either way if that were undef.
/// It then cannot be.
pub fn always_branches_on(body: &Body, parameter: usize) -> bool {
    let mut path = vec![0];
    loop {
        let last = &body.instructions[body.blocks[path[path.len() - 1]].end - 1];
        let [next] = last.successors() else {
            let condition = last.operands.first().filter(|_| last.successors().len() == 2);
            let Some(compare) = condition.and_then(|it| body.definition(it)) else { return false };
            let (Opcode::IntCompare(predicate), [a, b]) = (&compare.opcode, &compare.operands[..]) else {
                return false;
            };
            // No other value is beyond one at the end of the signed or the unsigned range.
            let is_inner = |other: &Operand| {
                let mask = u128::MAX >> (128 - other.ty.prim().map_or(1, Prim::bits).clamp(1, 128));
                let ends = if predicate.starts_with('s') { [mask >> 1, mask ^ mask >> 1] } else { [0, mask] };
                first_value(body, &path, other, MAX_DEPTH).is_some_and(|it| !ends.contains(&(it & mask)))
            };
            let is_open = |other| matches!(*predicate, "eq" | "ne") || is_inner(other);
            return [(a, b), (b, a)].into_iter().any(|(own, other)| own.local() == Some(parameter) && is_open(other));
        };
        if path.contains(next) {
            return false;
        }
        path.push(*next);
    }
}

/// That of a counter, the first time that the function goes through these blocks.
fn first_value(body: &Body, path: &[usize], value: &Operand, depth: u32) -> Option<u128> {
    let Some(instruction) = body.definition(value) else { return value.constant() };
    let of = |operand| first_value(body, path, operand, depth.checked_sub(1)?);
    match (&instruction.opcode, &instruction.operands[..]) {
        (Opcode::Arithmetic("add"), [a, b]) => Some(of(a)?.wrapping_add(of(b)?)),
        (Opcode::Phi(sources), operands) => {
            let index = body.definitions[value.local()?]?;
            let edge = path.windows(2).find(|edge| body.blocks[edge[1]].contains(&index))?;
            of(operands.get(sources.iter().position(|&it| it == edge[0])?)?)
        }
        _ => None,
    }
}

fn count_uses(body: &Body, source: usize, element: Option<u128>) -> u32 {
    const MANY: u32 = 16;
    let (mut counts, mut most) = (vec![0; body.definitions.len()], 1);
    counts[source] = 1;
    for _ in 0..MANY {
        let mut has_grown = false;
        for it in &body.instructions {
            let count = |operand: &Operand| operand.local().map_or(0, |local| counts[local]);
            let largest = |operands: &[Operand]| operands.iter().map(count).max().unwrap_or(0);
            let total = match &it.opcode {
                Opcode::Freeze => 0,
                Opcode::ExtractElement
                    if it.operands[0].local() == Some(source)
                        && it.operands[1].constant().zip(element).is_some_and(|(index, element)| index != element) =>
                {
                    0
                }
                Opcode::Phi(_) | Opcode::Shuffle | Opcode::InsertElement | Opcode::InsertValue(_) => {
                    largest(&it.operands)
                }
                Opcode::Select => count(&it.operands[0]) + largest(&it.operands[1..]),
                // An address that is undef is undefined behaviour.
                _ => it.operands[it.addresses().len()..].iter().map(count).fold(0, u32::saturating_add),
            };
            most = most.max(total.min(MANY));
            if let Some(local) = it.result.filter(|&local| total.min(MANY) > counts[local]) {
                (counts[local], has_grown) = (total.min(MANY), true);
            }
        }
        if !has_grown {
            break;
        }
    }
    most
}
