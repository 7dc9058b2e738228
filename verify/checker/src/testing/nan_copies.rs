//! Whether the copies of one NaN, whose bits the IR leaves free, are alike in AFTER's memory.

use rustc_hash::{FxHashMap, FxHashSet};
use waveproof_ir::StoredCopy;
use waveproof_sim::memory::{Action, Location, WaveMemory};
use waveproof_sim::uop::Space;

use super::races::Races;

/// BEFORE's store of the later of two that differ.
pub fn unlike(copies: &[StoredCopy], [before, after]: [&WaveMemory; 2], races: &Races) -> Option<usize> {
    (!copies.is_empty() && before.has_written(Space::UndefBits)).then_some(())?;
    let footprint = before.footprint();
    let is_shared = |space| matches!(space, Space::Global | Space::Lds);
    let writes = footprint.accesses.iter().filter(|it| it.action != Action::Load && is_shared(it.space));
    // The step and the lane that last wrote each byte, and each lane's stores with their first bytes.
    let (mut writers, mut started) = (FxHashMap::default(), FxHashSet::default());
    let mut stores = Vec::new();
    for (access, (lane, at, mask)) in writes.flat_map(|it| footprint.words(it).map(move |word| (it, word))) {
        for byte in (0..4).filter(|byte| mask >> (8 * byte) & 1 == 1).map(|byte| at.offset(byte)) {
            writers.insert(byte, (access.step, lane));
            stores.extend(started.insert((access.step, lane)).then_some((access, lane, byte)));
        }
    }

    let (mut rounds, mut seen) = (FxHashMap::<_, u32>::default(), FxHashMap::default());
    for (access, lane, start) in stores {
        let instruction = access.instruction as usize;
        let round = *rounds.entry((instruction, lane)).and_modify(|it| *it += 1).or_default();
        let own = &copies[copies.partition_point(|it| it.instruction < instruction)..];
        for copy in own.iter().take_while(|it| it.instruction == instruction) {
            let places = || (0..copy.bytes).rev().map(|n| start.offset(copy.offset + n));
            let read = |word: &dyn Fn(Location) -> u32| {
                places().fold(0, |value, at| value << 8 | u64::from((word(at.word()) >> at.shift()) as u8))
            };
            let stays =
                |at: Location| writers.get(&at) == Some(&(access.step, lane)) && !races.0.contains_key(&at.word());
            let free = read(&|at| before.written().word(at.undef_bits()).0);
            // Poison leaves every bit free, and each copy of it may be anything.
            if free != 0 && u64::from(free.count_ones()) < 8 * copy.bytes && places().all(stays) {
                let value = read(&|at| after.word(at));
                if *seen.entry((copy.value, lane, round)).or_insert(value) != value {
                    return Some(instruction);
                }
            }
        }
    }
    None
}
