//! What is seen of a thread besides its results, where both sides are IR: volatile accesses, atomics and fences.
//!
//! Each lane appends them to its [log](super::log), with their addresses and values.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;
use waveproof_sim::uop::{Int, Space};

use super::log::EVENTS;
use super::value::Scalar;
use super::variables::Variable;
use super::{Lifter, Result};
use crate::{Instruction, Opcode, Operand, Prim, Root, Type};

impl<'b> Lifter<'b> {
    pub(super) fn log_event(&self, instruction: &Instruction) -> Result<()> {
        let Some(pairing) = self.pairing() else { return Ok(()) };
        if !(instruction.is_volatile() || pairing.compares_order && instruction.orders()) {
            return Ok(());
        }
        let (addresses, values) = instruction.operands.split_at(instruction.addresses().len());
        let mut words = vec![self.word(kind(instruction, pairing.compares_order))];
        for address in addresses {
            words.extend(self.canonical_address(address)?);
        }
        for word in words {
            self.store_word(self.log_route(EVENTS, 4), 4, Scalar::new(Prim::WORD, word));
        }
        for value in values.iter().filter(|it| it.ty != Type::Void) {
            let route = self.log_route(EVENTS, value.ty.stored_size().next_multiple_of(4));
            self.store(&[route], &value.ty, &self.escaping(value)?);
        }
        for (count, counts) in
            [(Variable::Releases, instruction.releases()), (Variable::Acquires, instruction.acquires())]
        {
            if counts {
                self.variables.set_where(self.active, count, self.variables.get(count) + 1);
            }
        }
        Ok(())
    }

    /// The same words for a flat pointer as for what it was cast from, and for any place that the compiler chooses.
    fn canonical_address(&self, pointer: &Operand) -> Result<[Int<'b>; 2]> {
        let is_table = |root: &Root| matches!(root, Root::Global(name) if self.config.module.globals.get(name).is_some_and(|it| it.bytes.is_some()));
        let mut words = [self.word(0); 2];
        if self.body.roots(pointer).iter().any(is_table) {
            return Ok(words);
        }
        for route in self.routes(pointer, 1, 1)? {
            let own = match route.space {
                Space::Global => [route.address.word(0), route.address.word(1)],
                Space::Scratch => [self.is_among_allocas(route.address).select(0, route.address), self.word(!1)],
                _ => [route.address, self.word(!0)],
            };
            words = [0, 1].map(|n| route.lanes.select(own[n], words[n]));
        }
        Ok(words)
    }
}

/// A hash of what it does, to how many bytes.
fn kind(instruction: &Instruction, with_order: bool) -> u32 {
    let mut hasher = FxHasher::default();
    match (instruction.intrinsic(), &instruction.opcode) {
        (Some(name), _) => name.hash(&mut hasher),
        (_, opcode) => format!("{opcode:?}").hash(&mut hasher),
    }
    let moved = if instruction.opcode == Opcode::Store { &instruction.operands[1].ty } else { &instruction.ty };
    (instruction.is_volatile(), (*moved != Type::Void).then(|| moved.stored_size())).hash(&mut hasher);
    if with_order && !matches!(instruction.opcode, Opcode::Call(_) | Opcode::Assembly { .. }) {
        instruction.attributes.iter().filter(|(name, _)| !name.starts_with('!')).for_each(|it| it.hash(&mut hasher));
    }
    hasher.finish() as u32
}
