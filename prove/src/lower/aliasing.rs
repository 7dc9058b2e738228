//! Promises that two accesses of a lane do not meet.

use waveproof_uop::{Bit, Id, Space};

use super::address::Address;
use super::stores::bytes;
use super::{Lowered, Lowering};
use crate::budget::{Budget, GaveUp};
use crate::execute::Made;

/// The most pairs of accesses that are looked at. Leaving out a promise of the first side only forgets a fact.
const MAX_PAIRS: usize = 2048;

impl<'a, 't> Lowering<'a, 't> {
    /// Whether two stretches of so many bytes share one.
    pub(super) fn meet(&mut self, [(a, a_bytes), (b, b_bytes)]: [(Address, u64); 2]) -> Lowered<Bit<'t>> {
        let mut distances = (0..a_bytes + b_bytes - 1).map(|n| n.wrapping_sub(b_bytes - 1));
        distances.try_fold(self.terms.builder.bit(false), |any, distance| Ok(any | self.same(a.plus(distance), b)?))
    }

    pub(super) fn assume_promises(&mut self, lane: Id) -> Lowered<()> {
        for pair in self.promises(0).take(MAX_PAIRS) {
            let (both_run, places) = self.places(pair, lane)?;
            let meet = self.meet(places)?;
            self.hypothesis(!(both_run & meet));
            // As a constant it lets a load that was moved past the store become the same term.
            let [(a, a_bytes), (b, b_bytes)] =
                if places[0].0.anchor < places[1].0.anchor { places } else { [places[1], places[0]] };
            if both_run.constant() == Some(true) && a.space == Space::Global {
                let nearest = b.offset.wrapping_sub(a.offset).wrapping_sub(a_bytes - 1);
                self.addresses
                    .apart
                    .extend((0..a_bytes + b_bytes - 1).map(|n| ([a.anchor, b.anchor], nearest.wrapping_add(n))));
            }
        }
        Ok(())
    }

    pub(super) fn require_promises(&mut self, lane: Id) -> Lowered<()> {
        for (count, pair) in self.promises(1).enumerate() {
            if count == MAX_PAIRS {
                return Err(GaveUp::Unsupported("AFTER makes too many promises about aliasing".into()));
            }
            let (both_run, places) = self.places(pair, lane)?;
            let meet = self.meet(places)?;
            self.goal(both_run & meet, "AFTER breaks a promise about aliasing");
        }
        Ok(())
    }

    fn promises(&self, side: usize) -> impl Iterator<Item = [&'a Made; 2]> + use<'a> {
        let (model, made) = (self.claim.memory.model, &self.claim.runs[side].made[..]);
        let later = made.iter().enumerate().take_while(move |_| model.makes_promises(side));
        let pairs = later.flat_map(|(index, later)| made[..index].iter().map(move |earlier| [earlier, later]));
        pairs.filter(move |pair| {
            let [a, b] = pair.map(|made| made.access.op.space());
            a == b
                && a != Some(Space::UndefBits)
                && pair[0].step != pair[1].step
                && model.keeps_apart(side, pair.map(Made::site))
        })
    }

    /// Whether both accesses run in a lane, and the address and size of each.
    fn places(&mut self, [a, b]: [&Made; 2], lane: Id) -> Lowered<(Bit<'t>, [(Address, u64); 2])> {
        self.budget.spend(Budget::TERM)?;
        let both_run = self.bit(a.access.args[2], lane)? & self.bit(b.access.args[2], lane)?;
        let mut place = |made: &Made| Ok((self.address(&made.access, lane)?, bytes(made.access.op)));
        Ok((both_run, [place(a)?, place(b)?]))
    }
}
