//! Loads that AFTER repeats after a release has given their memory to other waves.

use rustc_hash::FxHashMap;
use waveproof_ir::{Scope, Synchronization};
use waveproof_sim::hazard::{NEVER, Position};
use waveproof_sim::memory::Location;
use waveproof_sim::uop::Space;

use super::lapse::{Lapse, Problem};
use super::matching::{Wanted, writes};
use super::timeline::Timeline;

/// One lane's reads in the IR, and its releases.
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
