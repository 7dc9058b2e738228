//! The floats that a function stores more than once. A NaN's payload is chosen only once, and so the copies are alike.

use std::collections::BTreeMap;

use crate::{Body, Flags, Opcode};

/// One element of a store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StoredCopy {
    pub instruction: usize,
    /// From the store's address.
    pub offset: u64,
    pub bytes: u64,
    /// The same for those that hold one value, each time that their instructions run.
    pub value: usize,
}

/// In the order of their instructions.
pub fn stored_copies(body: &Body) -> Vec<StoredCopy> {
    let (mut by_source, has_loops) = (BTreeMap::<_, Vec<StoredCopy>>::new(), body.has_loops());
    for (block, instruction) in body.blocks.iter().enumerate().flat_map(|(n, it)| it.clone().map(move |at| (n, at))) {
        let store = &body.instructions[instruction];
        let (Opcode::Store, [_, value], None) = (&store.opcode, &store.operands[..], store.stores_nowhere(body)) else {
            continue;
        };
        let places = value.ty.leaves().into_iter().flat_map(|(start, leaf)| {
            let bytes = leaf.prim().map_or(0, |prim| u64::from(prim.bits() / 8));
            (0..leaf.element_count()).map(move |n| (start + n * bytes, bytes))
        });
        for (element, (offset, bytes)) in places.enumerate() {
            let may_be_nan = |&(local, _): &(usize, usize)| {
                body.definitions[local].is_some_and(|it| !body.instructions[it].has(Flags::NNAN))
            };
            let Some(source) = body.float_source(value, element).filter(may_be_nan) else { continue };
            // Only within a block do two stores of a loop run equally often.
            let copies = by_source.entry((source, has_loops.then_some(block))).or_default();
            copies.push(StoredCopy { instruction, offset, bytes, value: 0 });
        }
    }
    let repeated = by_source.into_values().filter(|copies| copies.len() > 1).enumerate();
    let mut all: Vec<_> =
        repeated.flat_map(|(value, copies)| copies.into_iter().map(move |it| StoredCopy { value, ..it })).collect();
    all.sort_by_key(|it| it.instruction);
    all
}
