//! What other waves may see of a difference that this wave's values do not show.
//!
//! Nothing here knows what the memory model asks for. It only notices that AFTER orders its accesses less than BEFORE.

use rustc_hash::{FxHashMap, FxHashSet};
use waveproof_prove::{MemoryModel as _, Site};
use waveproof_sim::memory::{Action, Location, Logged, WaveMemory};
use waveproof_sim::uop::{AtomicOp, DECLARED, Space};

use super::footprint::{global, site};
use super::trial::Suspicion;
use super::validity::buffers;
use crate::Pair;
use crate::contract::Kind;

pub fn suspicion(pair: &Pair, memories: [&WaveMemory; 2]) -> Option<Suspicion> {
    let Some(fences) = matched_fences(pair, memories) else { return Some(Suspicion::LostFence) };
    lost_atomic(pair, memories).or_else(|| lost_coherence(pair, memories)).or_else(|| crossing(pair, memories, &fences))
}

/// The times of BEFORE's cache instructions and of those that stand for them in AFTER between the same barriers.
fn matched_fences(pair: &Pair, memories: [&WaveMemory; 2]) -> Option<[Vec<u32>; 2]> {
    let (mut times, mut offered) = ([Vec::new(), Vec::new()], memories[1].footprint().fences.iter());
    let mut last = None;
    for fence in
        memories[0].footprint().fences.iter().filter(|fence| fence.effects != 0 && pair.memory.compares_caches())
    {
        // One that is repeated with no access in between does nothing more.
        if last.replace((fence.time, fence.phase, fence.effects)) != Some((fence.time, fence.phase, fence.effects)) {
            times[0].push(fence.time);
            times[1]
                .push(offered.find(|other| other.phase == fence.phase && fence.effects & !other.effects == 0)?.time);
        }
    }
    Some(times)
}

/// The first of BEFORE's accesses past a cache that AFTER does not make in its turn, and as far.
fn lost_coherence(pair: &Pair, memories: [&WaveMemory; 2]) -> Option<Suspicion> {
    let coherent = |side: usize| {
        let footprint = memories[side].footprint();
        let accesses =
            footprint.accesses.iter().filter(move |it| pair.memory.coherence(side, it.instruction as usize) != 0);
        let words = accesses
            .filter(|it| it.space == Space::Global)
            .flat_map(move |it| footprint.words(it).map(move |(_, at, _)| (it, at)));
        words.map(move |(it, at)| ((at, site(it).1), it.instruction as usize))
    };
    coherent(0).next()?;
    let mut offered: FxHashMap<_, Vec<u32>> = FxHashMap::default();
    coherent(1)
        .for_each(|(key, instruction)| offered.entry(key).or_default().push(pair.memory.coherence(1, instruction)));
    let mut offered: FxHashMap<_, _> = offered.into_iter().map(|(key, all)| (key, all.into_iter())).collect();
    let mut is_offered = |key, wanted: u32| offered.get_mut(&key).is_some_and(|rest| rest.any(|it| wanted & !it == 0));
    let (_, instruction) =
        coherent(0).find(|&(key, instruction)| !is_offered(key, pair.memory.coherence(0, instruction)))?;
    Some(Suspicion::LostCoherence(instruction))
}

/// A plain access of AFTER to a word that BEFORE only updates atomically between the same barriers.
fn lost_atomic<'m>(pair: &Pair, memories: [&'m WaveMemory; 2]) -> Option<Suspicion> {
    let mut swaps =
        memories[1].footprint().accesses.iter().filter(|it| it.action == Action::Atomic(AtomicOp::CompareSwap));
    if pair.memory.retries == [true, false]
        && let Some(swap) = swaps.next()
    {
        return Some(Suspicion::LostRetry(swap.instruction as usize));
    }
    // An exchange whose result is unused is an atomic store.
    let is_update =
        |it: &Logged| matches!(it.action, Action::Atomic(op) if op != AtomicOp::Swap) && it.space != Space::Scratch;
    let [before, after] = memories.map(WaveMemory::footprint);
    let words = |access: &'m Logged| before.words(access).map(move |(_, at, _)| (at, access.phase));
    let updated: FxHashSet<_> = before.accesses.iter().filter(|it| is_update(it)).flat_map(words).collect();
    if updated.is_empty() {
        return None;
    }
    let others = before.accesses.iter().filter(|it| !is_update(it) && it.instruction as usize != DECLARED);
    let as_others: FxHashSet<_> =
        others.flat_map(|it| words(it).filter(|word| updated.contains(word)).map(|word| (word, site(it).1))).collect();
    let is_exposed = |access: &&Logged| {
        let is_lost = |word| updated.contains(&word) && !as_others.contains(&(word, site(access).1));
        after.words(access).any(|(_, at, _)| is_lost((at, access.phase)))
    };
    // A loop of compare-and-swap starts with a plain load.
    let is_checked =
        |it: &Logged| it.action == Action::Load && (pair.memory.retries[1] || it.instruction as usize == DECLARED);
    let is_plain = |it: &&Logged| !matches!(it.action, Action::Atomic(_)) && !is_checked(it);
    Some(Suspicion::LostAtomic(after.accesses.iter().filter(is_plain).find(is_exposed)?.instruction as usize))
}

/// Each barrier starts a new bank of LDS, but global memory has only this to show that an access has passed one, or a
/// cache instruction.
fn crossing(pair: &Pair, memories: [&WaveMemory; 2], fences: &[Vec<u32>; 2]) -> Option<Suspicion> {
    let own = |side: usize| {
        let timed = memories[side].footprint().accesses.iter().zip(0..);
        let global = timed.filter(|(it, _)| it.space == Space::Global && it.instruction as usize != DECLARED);
        global.map(move |(it, time)| (it, (it.phase, fences[side].partition_point(|&fence| fence <= time))))
    };
    let key = |side: usize| {
        move |(access, epoch): (&Logged, _)| {
            (epoch, site(access).1, access.bytes, memories[side].footprint().addresses(access))
        }
    };
    if (0..2).all(|side| own(side).all(|(_, epoch)| epoch == (0, 0))) || own(0).map(key(0)).eq(own(1).map(key(1))) {
        return None;
    }
    let words = |side: usize| {
        own(side)
            .flat_map(move |(it, epoch)| memories[side].footprint().words(it).map(move |(_, at, _)| (it, at, epoch)))
    };
    let made: [FxHashSet<_>; 2] =
        [0, 1].map(|side| words(side).map(|(it, at, epoch)| (at, site(it).1, epoch)).collect());

    let changing = changing_words(pair, memories[0]);
    // If AFTER does not touch the word at all, the load was dead.
    let touched: FxHashSet<Location> = words(1).map(|(_, at, _)| at).collect();
    [1, 0].into_iter().find_map(|side| {
        let matters =
            |(access, at, _): &(&Logged, Location, _)| site(access).1 || changing.contains(at) && touched.contains(at);
        // A load of what the wave has stored since the last barrier may be forwarded.
        let mut stored = FxHashSet::default();
        let is_needed = |&(it, at, epoch): &(&Logged, Location, _)| {
            stored.extend(site(it).1.then_some((at, epoch)));
            site(it).1 || !stored.contains(&(at, epoch))
        };
        let mut needed = words(side).filter(is_needed).filter(matters);
        let (access, ..) = needed.find(|&(it, at, epoch)| !made[1 - side].contains(&(at, site(it).1, epoch)))?;
        Some(Suspicion::Crossing { side, instruction: access.instruction as usize })
    })
}

/// The global words that BEFORE loads, and that nothing keeps other waves from writing.
pub fn changing_words(pair: &Pair, before: &WaveMemory) -> FxHashSet<Location> {
    let (model, buffers) = (&pair.memory, buffers(pair, before));
    let own = || global(before).filter(|it| it.instruction as usize != DECLARED);
    let sites: FxHashSet<Site> = own().map(site).collect();
    let stores = || sites.iter().filter(|&&(_, writes)| writes);
    let is_promised = |load: Site| {
        model.aliasing(0).is_invariant(load.0)
            || pair.contract.kind == Kind::Kernel
                && stores().next().is_some()
                && stores().all(|&store| model.keeps_apart(0, [store, load]))
    };
    let restricted = buffers.iter().filter(|it| it.argument.is_restrict).map(|it| it.reach());
    let unwritten = restricted.filter(|reach| !before.stores().iter().any(|store| reach.contains(&store.at.address)));
    let steady: Vec<_> = unwritten.chain(model.constants.iter().cloned()).collect();
    let fickle: FxHashSet<Site> = sites.iter().copied().filter(|&it| !it.1 && !is_promised(it)).collect();
    let words = own().filter(|it| fickle.contains(&site(it))).flat_map(|it| before.footprint().words(it));
    words.map(|(_, at, _)| at).filter(|at| !steady.iter().any(|it| it.contains(&at.address))).collect()
}
