//! The order of different lanes' accesses to one byte.
//!
//! Where the first side orders none, any lane's last store may win. Otherwise a second unknown lane comes into play:
//! whichever of the two the first side lets store last, the second side must too.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use waveproof_uop::{Bit, DECLARED, Id, Int, Space};

use super::address::Address;
use super::stores::bytes;
use super::{Detail, Lowered, Lowering};
use crate::budget::Budget;
use crate::execute::Made;
use crate::memory_rules::Site;

/// With more instructions than this, they are taken to be ordered without a look at each pair.
const MAX_SITES: usize = 256;

impl<'t> Lowering<'_, 't> {
    /// Whether the first side's inputs are left out wherever a lane loads what another stores in global memory.
    pub(super) fn lanes_keep_apart(&mut self) -> bool {
        let claim = self.claim;
        *self.memory.lanes_keep_apart.get_or_insert_with(|| {
            let made = claim.runs[0].made_in(Space::Global).filter(|made| made.instruction != DECLARED);
            let is_ordered =
                |sites: [Site; 2]| sites[0].1 != sites[1].1 && claim.memory.model.orders(Space::Global, sites);
            // With no load of its own, the first side has no race to excuse one of the second's.
            let has_load = made.clone().any(|made| !made.site().1);
            has_load && !spans_synchronization(made.clone()) && !any_pair(made, is_ordered)
        })
    }

    pub(super) fn compare_order(&mut self, space: Space, lane: Id) -> Lowered<()> {
        let claim = self.claim;
        let [before, after] =
            claim.runs.each_ref().map(|run| run.made_in(space).filter(|made| made.site().1).collect::<Vec<_>>());
        let by_step = any_pair(before.iter().copied(), |sites| claim.memory.model.orders(space, sites));
        let is_one_step = before.iter().all(|made| made.step == before[0].step);
        if space == Space::Scratch || is_one_step || !by_step && !spans_synchronization(before.iter().copied()) {
            return Ok(());
        }
        let others = if self.detail == Detail::EveryLane { self.every_lane() } else { vec![self.unknown_lane()?] };
        let mut seen = FxHashSet::default();
        for (store, other) in after.iter().flat_map(|store| others.iter().map(move |&other| (store, other))) {
            if self.bit(store.access.args[2], lane)?.constant() == Some(false) {
                continue;
            }
            let (start, mut is_reversed) = (self.address(&store.access, lane)?, self.terms.builder.bit(false));
            for address in (0..bytes(store.access.op)).map(|n| start.plus(n)).filter(|&it| seen.insert((it, other))) {
                let (other_stores, other_rank) = self.last_rank(&before, by_step, other, address)?;
                if other_stores.constant() != Some(false) {
                    let (stores, rank) = self.last_rank(&before, by_step, lane, address)?;
                    let steps =
                        [self.last_rank(&after, true, lane, address)?, self.last_rank(&after, true, other, address)?];
                    is_reversed = is_reversed | stores & other_stores & rank.lt(other_rank) & steps[0].1.ge(steps[1].1);
                }
            }
            self.goal(is_reversed, "two lanes' stores to one address change places");
        }
        Ok(())
    }

    /// Whether a lane stores to a byte, and its last store's step or else the barriers and fences before that.
    fn last_rank(
        &mut self,
        stores: &[&Made],
        by_step: bool,
        lane: Id,
        address: Address,
    ) -> Lowered<(Bit<'t>, Int<'t>)> {
        let builder = self.terms.builder;
        let (mut is_stored, mut rank) = (builder.bit(false), builder.word(0));
        for store in stores {
            self.budget.spend(Budget::GATE)?;
            let start = self.address(&store.access, lane)?;
            let hit =
                self.bit(store.access.args[2], lane)? & self.meet([(start, bytes(store.access.op)), (address, 1)])?;
            if hit.constant() != Some(false) {
                let own = match by_step {
                    true => builder.word(store.step),
                    false => self.word(store.phase, lane)? + self.word(store.fences, lane)?,
                };
                (is_stored, rank) = (is_stored | hit, hit.select(own, rank));
            }
        }
        Ok((is_stored, rank))
    }
}

/// Whether a barrier or a fence may stand between two of these. Each barrier starts a new bank of LDS anyway.
fn spans_synchronization<'m>(made: impl Iterator<Item = &'m Made>) -> bool {
    let mut counts = made.map(|made| (made.fences, (made.access.op.space() != Some(Space::Lds)).then_some(made.phase)));
    counts.next().is_some_and(|first| counts.any(|other| other != first))
}

fn any_pair<'m>(made: impl Iterator<Item = &'m Made>, holds: impl Fn([Site; 2]) -> bool) -> bool {
    let sites: BTreeSet<Site> = made.map(Made::site).collect();
    sites.len() > MAX_SITES || sites.iter().any(|&a| sites.iter().any(|&b| holds([a, b])))
}
