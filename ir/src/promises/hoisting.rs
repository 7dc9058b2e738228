//! Undefined behaviour on inputs that no run can compare, since BEFORE does not end on them.

use std::collections::BTreeSet;

use super::accesses::following;
use super::instructions::fingerprint;
use crate::{Body, Function, Instruction, Opcode, Root};

/// Whether AFTER does something that may be undefined without first leaving a loop that need not end, and BEFORE only
/// once it has.
pub fn passes_endless_loop(before: &Function, bodies: [&Body; 2]) -> bool {
    let loops = bodies.map(Body::spinning_blocks);
    if loops.iter().any(BTreeSet::is_empty) {
        return false;
    }
    let [[old_early, old_late], [new_early, _]] = [0, 1].map(|side| {
        let body = bodies[side];
        let spinning: BTreeSet<usize> = loops[side].iter().flat_map(|&block| body.blocks[block].clone()).collect();
        let offsets: BTreeSet<usize> = spinning.iter().map(|&at| body.instructions[at].offset).collect();
        let follows = following(body, |it| offsets.contains(&it.offset));
        let risky = (0..).zip(&body.instructions).filter(|(_, it)| may_be_undefined(it, body, before));
        let mut sets = [BTreeSet::new(), BTreeSet::new()];
        risky.for_each(|(at, it)| {
            _ = sets[usize::from(follows[at] && !spinning.contains(&at))].insert(fingerprint(it, body))
        });
        sets
    });
    !new_early.is_disjoint(&(&old_late - &old_early))
}

fn may_be_undefined(instruction: &Instruction, body: &Body, function: &Function) -> bool {
    let may_dangle = |root: &Root| match root {
        Root::Parameter(index) => {
            let facts = &function.parameters[*index].facts;
            facts.dereferenceable.is_none() && facts.pointee.is_none()
        }
        _ => *root == Root::Unknown,
    };
    match instruction.opcode {
        Opcode::Arithmetic("udiv" | "sdiv" | "urem" | "srem") => instruction.operands[1].local().is_some(),
        _ => {
            instruction.calls("assume")
                || instruction.addresses().iter().any(|it| body.roots(it).iter().any(may_dangle))
        }
    }
}
