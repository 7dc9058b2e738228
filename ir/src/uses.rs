//! Counting how often a value is used. Each use of undef may see another value.

use crate::{Body, Flags, Opcode, Operand};

const MAX_LOADS: usize = 256;

/// The most times that any one value depends on one element of a parameter.
pub fn most_uses(body: &Body, parameter: usize, element: u128) -> u32 {
    count_uses(body, parameter, Some(element))
}

/// The same for what any one load gives, unless that cannot be undef.
pub fn most_uses_of_a_load(body: &Body) -> u32 {
    let loads = body.instructions.iter().filter(|it| it.opcode == Opcode::Load && !it.has(Flags::NOUNDEF));
    loads.filter_map(|it| it.result).take(MAX_LOADS).map(|local| count_uses(body, local, None)).max().unwrap_or(0)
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
