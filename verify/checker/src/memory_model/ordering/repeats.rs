//! Accesses that AFTER makes once more than BEFORE, where another wave may come between the two.

use rustc_hash::{FxHashMap, FxHashSet};
use waveproof_sim::hazard::Position;
use waveproof_sim::memory::{Action, Location};
use waveproof_sim::uop::AtomicOp;

use super::lapse::{Lapse, Problem};
use super::matching::writes;
use super::timeline::{Made, Timeline};

/// A word, and whether it is written.
type Key = (Location, bool);

/// One to a word that BEFORE, which is assembly, reaches only by atomics or past a cache.
pub fn of_marked_access([before, after]: [&Timeline; 2], is_marked: impl Fn(&Made) -> bool) -> Option<Lapse> {
    let mut allowed: FxHashMap<Key, (u32, usize)> = FxHashMap::default();
    for (made, key, count) in turns(before, &is_marked) {
        let most = allowed.entry(key).or_insert((0, made.access.instruction as usize));
        most.0 = count.max(most.0);
    }
    (!allowed.is_empty()).then_some(())?;
    for (_, key) in keys(before, |it| !is_marked(it)) {
        allowed.remove(&key);
    }
    // A loop of compare-and-swap may take any number of turns.
    let is_swap = |it: &Made| it.access.action == Action::Atomic(AtomicOp::CompareSwap);
    let swapped: FxHashSet<Location> = keys(after, is_swap).map(|(_, (at, _))| at).collect();
    turns(after, |it| !it.is_scalar).find_map(|(made, key, count)| {
        let &(_, demand) = allowed.get(&key).filter(|&&(most, _)| count > most && !swapped.contains(&key.0))?;
        Some(Lapse::of_access(made, Problem::Repeated, demand).doubtful())
    })
}

/// What each of some accesses touches, with the lane.
fn keys<'r>(run: &Timeline<'r>, is_wanted: impl Fn(&Made) -> bool) -> impl Iterator<Item = ((Made<'r>, usize), Key)> {
    run.accesses.iter().filter(move |it| is_wanted(it)).flat_map(|&made| {
        run.footprint.words(made.access).map(move |(lane, at, _)| ((made, lane), (at, writes(made.access))))
    })
}

/// The same, with how many instructions of that lane have touched it so far.
fn turns<'r>(run: &Timeline<'r>, is_wanted: impl Fn(&Made) -> bool) -> impl Iterator<Item = (Made<'r>, Key, u32)> {
    let mut counts: FxHashMap<(Key, usize), (u32, Position)> = FxHashMap::default();
    keys(run, is_wanted).map(move |((made, lane), key)| {
        let (count, last) = counts.entry((key, lane)).or_default();
        *count += u32::from(std::mem::replace(last, made.position) != made.position);
        (made, key, *count)
    })
}
