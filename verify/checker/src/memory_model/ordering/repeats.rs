//! Accesses that AFTER makes once more than BEFORE, where another wave may come between the two.

use rustc_hash::{FxHashMap, FxHashSet};
use waveproof_ir::{Scope, Synchronization};
use waveproof_sim::hazard::{NEVER, Position};
use waveproof_sim::memory::{Action, Location};
use waveproof_sim::uop::{AtomicOp, Space};

use super::lapse::{Lapse, Problem};
use super::matching::{Wanted, writes};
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

/// One lane's reads in the IR, and the releases that give what they read to other waves.
#[derive(Default)]
pub struct Handover {
    /// Each word's last read: its instruction, and how many releases came before it. `None` if it may be repeated.
    reads: FxHashMap<Location, Option<(usize, usize)>>,
    /// For each release: where AFTER makes its atomic write, and whether it covers global memory and LDS.
    releases: Vec<(Position, [bool; 2])>,
}

impl Handover {
    pub fn read(&mut self, wanted: &Wanted, is_plain_and_shared: bool) {
        let read = is_plain_and_shared.then_some((wanted.instruction(), self.releases.len()));
        self.reads.extend(wanted.words().map(|at| (at, read)));
    }

    pub fn release(&mut self, order: Synchronization) {
        self.releases
            .extend((order.scope > Scope::Wavefront).then_some((NEVER, [order.orders_global, order.orders_lds])));
    }

    /// For an atomic write, which is that of each release that has none yet.
    pub fn publish(&mut self, position: Position) {
        self.releases.iter_mut().rev().take_while(|it| it.0 == NEVER).for_each(|it| it.0 = position);
    }

    /// A load that comes after a release, although the IR has read all that it uses of those words before that.
    pub fn late_load(&self, after: &Timeline, lane: usize) -> Option<Lapse> {
        let first = self.releases.iter().map(|&(position, _)| position).min()?;
        let later = &after.accesses[after.accesses.partition_point(|it| it.position <= first)..];
        let mut loads = later.chunk_by(|a, b| a.position == b.position);
        loads.find_map(|parts| {
            let made = Some(parts[0]).filter(|it| !it.is_scalar && !writes(it.access))?;
            let words = parts.iter().flat_map(|it| after.footprint.words_of(it.access, lane));
            let reads = words.filter_map(|(at, _)| Some(self.reads.get(&at)?.map(|read| (at.space, read))));
            let (space, (demand, earlier)) = reads.collect::<Option<Vec<_>>>()?.into_iter().max_by_key(|it| it.1.1)?;
            let &(release, _) = self.releases[earlier..].iter().find(|it| it.1[usize::from(space == Space::Lds)])?;
            let release = after.instruction(release).filter(|_| release < made.position)?;
            Some(Lapse::of_access(made, Problem::Reloaded(release), demand).doubtful())
        })
    }
}
