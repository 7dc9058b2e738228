//! What AFTER owes besides its values, judged from where the two sides' accesses went.

use rustc_hash::{FxHashMap, FxHashSet};
use waveproof_ir::Overlap;
use waveproof_prove::{MemoryModel as _, Site};
use waveproof_sim::layout::PAGE_BYTES;
use waveproof_sim::memory::{Action, Location, Logged, WaveMemory};
use waveproof_sim::uop::Space;

use super::memory::may_hold;
use super::races::{self, ProgramOrder};
use super::trial::{Fault, Suspicion};
use super::validity::Admitted;
use super::{nan_copies, other_waves};
use crate::Pair;
use crate::memory_model::MemoryModel;

/// How far from its own place an access is looked for among BEFORE's, before all their pages are gathered.
const NEARBY: usize = 8;

pub fn site(access: &Logged) -> Site {
    (access.instruction as usize, access.action != Action::Load)
}

pub fn global(memory: &WaveMemory) -> impl Iterator<Item = &Logged> + Clone {
    memory.footprint().accesses.iter().filter(|access| access.space == Space::Global)
}

/// The first thing that AFTER does, and BEFORE gives it no right to. AFTER need not have ended.
pub fn excess(pair: &Pair, memories: [&WaveMemory; 2]) -> Option<Fault> {
    let overlap = || broken_promise(&pair.memory, 1, memories[1]).filter(|&(it, _)| it == Overlap::Undefined);
    unmapped_load(&pair.memory, memories)
        .or_else(|| extra_store(&pair.memory, memories))
        .or_else(|| Some(Fault::Overlap(overlap()?.1)))
}

fn unmapped_load(model: &MemoryModel, [before, after]: [&WaveMemory; 2]) -> Option<Fault> {
    let ends = |bytes: u8| move |&address: &u64| [address, address.wrapping_add(u64::from(bytes) - 1)];
    let theirs: Vec<&Logged> = global(before).collect();
    let mut pages = None;
    let loads = global(after)
        .enumerate()
        .filter(|(_, it)| it.action == Action::Load && model.may_fault(it.instruction as usize));
    for (place, load) in loads {
        let addresses = after.footprint().addresses(load);
        let mut nearby = theirs.iter().skip(place.saturating_sub(NEARBY)).take(2 * NEARBY);
        if nearby.any(|other| other.bytes >= load.bytes && before.footprint().addresses(other) == addresses) {
            continue;
        }
        let mut unknown =
            addresses.iter().flat_map(ends(load.bytes)).filter(|at| !model.mapped().iter().any(|it| it.contains(at)));
        let touched = || -> FxHashSet<u64> {
            let addresses =
                theirs.iter().flat_map(|it| before.footprint().addresses(it).iter().flat_map(ends(it.bytes)));
            let mut last = None;
            addresses.map(|address| address / PAGE_BYTES).filter(|&page| last.replace(page) != Some(page)).collect()
        };
        if let Some(address) =
            unknown.find(|address| !pages.get_or_insert_with(touched).contains(&(address / PAGE_BYTES)))
        {
            return Some(Fault::Page { address, instruction: load.instruction as usize });
        }
    }
    None
}

fn extra_store(model: &MemoryModel, [before, after]: [&WaveMemory; 2]) -> Option<Fault> {
    let is_shared = |page: Location| matches!(page.space, Space::Global | Space::Lds) && model.observes(page.space);
    let words = after.written().words_unlike(before.written(), is_shared);
    let at = words.filter(|&(at, _, mask)| mask & !before.written().word(at).1 != 0).map(|(at, ..)| at).min()?;
    let store = after.stores().iter().find(|store| store.at == at && store.mask & !before.written().word(at).1 != 0)?;
    Some(Fault::Store { at, instruction: after.footprint().accesses.get(store.time as usize)?.instruction as usize })
}

/// The strongest promise about aliasing that a side's accesses break, with the two instructions.
pub fn broken_promise(model: &MemoryModel, side: usize, memory: &WaveMemory) -> Option<(Overlap, [usize; 2])> {
    let (aliasing, footprint) = (model.aliasing(side), memory.footprint());
    if aliasing.is_empty() {
        return None;
    }
    let may_be_stored = |access: &&Logged| match access.space {
        Space::UndefBits => false,
        Space::Global => footprint
            .addresses(access)
            .iter()
            .any(|&at| memory.may_have_changed(at) || memory.may_have_changed(at.wrapping_add(3))),
        space => memory.has_written(space),
    };
    let candidates = footprint.accesses.iter().filter(may_be_stored);
    let sites: FxHashSet<Site> = candidates.clone().map(site).collect();
    let pairs = sites.iter().flat_map(|&a| sites.iter().map(move |&b| [a, b]));
    let promises: FxHashMap<[Site; 2], Overlap> = pairs
        .map(|[a, b]| ([a, b], aliasing.overlap(a, b)))
        .filter(|&(_, overlap)| overlap != Overlap::Allowed)
        .collect();
    let bound: FxHashSet<Site> = promises.keys().flatten().copied().collect();

    // For each word: the instructions that have touched it, each with its bits and its lanes.
    let (mut seen, mut worst) = (FxHashMap::<Location, Vec<(Site, u32, u64)>>::default(), None);
    for access in candidates.filter(|access| bound.contains(&site(access))) {
        for (lane, at, mask) in footprint.words(access).filter(|&(_, at, _)| memory.written().word(at).1 != 0) {
            let lanes = if access.uniform || model.promises_span_lanes() { !0 } else { 1 << lane };
            let earlier = seen.entry(at).or_default();
            for &(other, ..) in earlier.iter().filter(|&&(_, bits, others)| bits & mask != 0 && others & lanes != 0) {
                worst = worst.max(promises.get(&[other, site(access)]).map(|&it| (it, [other.0, site(access).0])));
            }
            match earlier.iter_mut().find(|(other, bits, _)| (*other, *bits) == (site(access), mask)) {
                Some((.., others)) => *others |= lanes,
                None => earlier.push((site(access), mask, lanes)),
            }
        }
    }
    worst
}

/// For a trial on which the values agree.
pub fn suspicion(pair: &Pair, memories: [&WaveMemory; 2], admitted: &Admitted) -> Option<Suspicion> {
    let overlap =
        || Some(Suspicion::Overlap { side: 1, instructions: broken_promise(&pair.memory, 1, memories[1])?.1 });
    (new_race(&pair.memory, memories, admitted).or_else(|| other_waves::suspicion(pair, memories)))
        .or_else(|| super::volatile::lost_access(pair, memories).map(Suspicion::LostVolatile))
        .or_else(|| super::extra_accesses::first(pair, memories).map(Suspicion::ExtraVolatile))
        .or_else(|| nan_copies::unlike(&pair.memory.copies, memories, &admitted.races).map(Suspicion::UnlikeCopies))
        .or_else(|| reload(&pair.memory, 1, memories[1]).filter(|_| reload(&pair.memory, 0, memories[0]).is_none()))
        .or_else(|| new_last_use(&pair.memory, memories))
        .or_else(|| overlap().filter(|_| admitted.overlap.is_none()))
}

/// A load of a stored word after its last use, which may have discarded it.
fn reload(model: &MemoryModel, side: usize, memory: &WaveMemory) -> Option<Suspicion> {
    let (last_uses, footprint) = (&model.last_uses[side], memory.footprint());
    let mut discarded = FxHashMap::default();
    for access in footprint.accesses.iter().take_while(|_| !last_uses.is_empty()) {
        for (_, at, _) in footprint.words(access).filter(|&(_, at, _)| memory.written().word(at).1 != 0) {
            match (access.action, discarded.get(&at)) {
                (Action::Store, _) => _ = discarded.remove(&at),
                (_, Some(&step)) if step != access.step => {
                    return Some(Suspicion::Discarded(access.instruction as usize));
                }
                (Action::Load, _) if last_uses.contains(&(access.instruction as usize)) => {
                    _ = discarded.insert(at, access.step)
                }
                _ => {}
            }
        }
    }
    None
}

/// Global memory outlives the code, and a caller or another wave may have left it dirty in the cache.
fn new_last_use(model: &MemoryModel, memories: [&WaveMemory; 2]) -> Option<Suspicion> {
    let words = |side: usize| {
        let loads = global(memories[side]).take_while(move |_| !model.last_uses[side].is_empty());
        let last = loads.filter(move |it| it.action == Action::Load && model.last_uses[side].contains(&site(it).0));
        last.flat_map(move |it| memories[side].footprint().words(it).map(move |(_, at, _)| (at, site(it).0)))
    };
    words(1).next()?;
    let dead: FxHashSet<Location> = words(0).map(|(at, _)| at).collect();
    words(1).find(|(at, _)| !dead.contains(at)).map(|(_, instruction)| Suspicion::NewLastUse(instruction))
}

/// Hardware runs a wave's instructions in order, but does not say which lane of one wins.
struct InLockstep;

impl ProgramOrder for InLockstep {
    fn binds(&self, _: &Logged, _: &Logged) -> bool {
        true
    }

    fn binds_loads(&self, _: Space) -> bool {
        true
    }
}

fn new_race(model: &MemoryModel, [before, after]: [&WaveMemory; 2], admitted: &Admitted) -> Option<Suspicion> {
    let races = match races::find(after, &InLockstep) {
        Ok(races) => races,
        Err(instruction) => return Some(Suspicion::Race(instruction)),
    };
    let contenders = races
        .0
        .iter()
        .filter(|(at, _)| model.observes(at.space))
        .flat_map(|(&at, parts)| parts.iter().map(move |part| (at, part)));
    let losers = contenders.filter(|&(at, part)| (part.value ^ after.word(at)) & part.mask != 0);
    let time = losers
        .filter(|&(at, part)| !may_hold(before, &admitted.races, at, part.mask, part.value))
        .map(|(_, part)| part.time)
        .min()?;
    Some(Suspicion::Race(after.footprint().accesses[time as usize].instruction as usize))
}
