//! Whether code makes the volatile accesses of its IR.

use rustc_hash::{FxHashMap, FxHashSet};
use waveproof_ir::lift::LOG;
use waveproof_ir::{Opcode, Type};
use waveproof_sim::memory::{Action, Location, Logged, WaveMemory};
use waveproof_sim::uop::Space;

use crate::Pair;

/// The IR's instruction, if the code touches one of its bytes less often, or never stores there what it does.
pub fn lost_access(pair: &Pair, [before, after]: [&WaveMemory; 2]) -> Option<usize> {
    let body = pair.subjects[0].as_ir().filter(|it| !it.abi.is_abstract)?.function.body.as_ref().ok()?;
    let is_volatile = |access: &Logged| {
        body.instructions.get(access.instruction as usize).is_some_and(|it| {
            // Code need not touch padding.
            let moved = if it.opcode == Opcode::Store { &it.operands[1].ty } else { &it.ty };
            it.is_volatile()
                && matches!(it.opcode, Opcode::Load | Opcode::Store | Opcode::Call(_))
                && !matches!(moved, Type::Aggregate(_))
        })
    };
    let accesses = &before.footprint().accesses;
    accesses.iter().any(is_volatile).then_some(())?;
    let is_shared = |at| is_shared(pair, at);

    let mut made: FxHashMap<(Location, u32, bool), usize> = FxHashMap::default();
    for access in &after.footprint().accesses {
        let words = after.footprint().words(access);
        let touched: FxHashSet<_> = words.flat_map(|(_, at, mask)| bytes(mask).map(move |byte| (at, byte))).collect();
        touched
            .into_iter()
            .for_each(|(at, byte)| *made.entry((at, byte, access.action == Action::Load)).or_default() += 1);
    }
    let mut needed: FxHashMap<_, usize> = FxHashMap::default();
    for access in accesses.iter().filter(|it| is_volatile(it)) {
        for (lane, at, mask) in before.footprint().words(access).filter(|&(_, at, _)| is_shared(at)) {
            for key in bytes(mask).map(|byte| (at, byte, access.action == Action::Load)) {
                let count = needed.entry((lane, key)).or_default();
                *count += 1;
                if made.get(&key).is_none_or(|made| made < count) {
                    return Some(access.instruction as usize);
                }
            }
        }
    }

    // With free bits, other values would do.
    (!before.has_written(Space::UndefBits)).then_some(())?;
    let stored = after.stores().iter().flat_map(|it| bytes(it.mask).map(move |byte| (it.at, byte, it.value & byte)));
    let stored: FxHashSet<_> = stored.collect();
    before.stores().iter().filter(|it| is_shared(it.at)).find_map(|store| {
        let access = accesses.get(store.time as usize).filter(|it| is_volatile(it))?;
        let is_lost = bytes(store.mask).any(|byte| !stored.contains(&(store.at, byte, store.value & byte)));
        is_lost.then_some(access.instruction as usize)
    })
}

/// Each side has tables and a frame of its own.
pub fn is_shared(pair: &Pair, at: Location) -> bool {
    match at.space {
        Space::Global => !LOG.contains(&at.address) && !pair.memory.constants.iter().any(|it| it.contains(&at.address)),
        space => space == Space::Lds,
    }
}

/// The mask of each byte in a word's.
pub fn bytes(mask: u32) -> impl Iterator<Item = u32> {
    (0..4).map(|n| 0xff << (8 * n)).filter(move |byte| mask & byte != 0)
}
