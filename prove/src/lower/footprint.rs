//! Where the second side may reach in global memory.
//!
//! It may load only from a page that the first side touches, or that is known to be mapped. Where there are barriers,
//! other waves may use memory between them, so that each access must be one that the first side makes there too.

use rustc_hash::FxHashMap;
use waveproof_uop::{Bit, DECLARED, Id, Op, Space};

use super::address::Address;
use super::stores::bytes;
use super::{Lowered, Lowering};
use crate::budget::Budget;
use crate::execute::Made;

/// An address that shares its anchor with none of the other side's is compared with at most so many of them.
const MAX_UNRELATED: usize = 64;

/// One side's accesses, in one lane.
struct Footprint<'m> {
    all: Vec<(&'m Made, Address)>,
    by_anchor: FxHashMap<[Id; 2], Vec<(&'m Made, Address)>>,
}

impl<'a, 't> Lowering<'a, 't> {
    pub(super) fn compare_footprints(&mut self, lane: Id) -> Lowered<()> {
        let claim = self.claim;
        let mut made = claim.runs.iter().flat_map(|run| run.made_in(Space::Global));
        let has_barriers = made.any(|made| claim.builder.graph().constant(made.phase) != Some(0));
        for side in [1, 0] {
            let is_load = |made: &Made| matches!(made.access.op, Op::Load { .. });
            let matters = |made: &&Made| match is_load(made) {
                true if side == 0 => has_barriers && made.instruction != DECLARED,
                true => has_barriers || claim.memory.model.may_fault(made.instruction),
                false => has_barriers,
            };
            let mut others = None;
            for made in claim.unmatched(side).filter(matters) {
                let mut is_excess = self.bit(made.access.args[2], lane)?;
                // A uniform access is the same in every lane, and so the failing lane may as well be an active one.
                if !made.access.per_lane && claim.memory.has_active_lane {
                    is_excess = is_excess & self.starts_active(lane)?;
                }
                if is_excess.constant() == Some(false) {
                    continue;
                }
                let others = match &mut others {
                    Some(others) => others,
                    None => others.insert(self.footprint(1 - side, lane)?),
                };
                let (start, last) = (self.address(&made.access, lane)?, bytes(made.access.op) - 1);
                let exact = has_barriers && made.instruction != DECLARED;
                let mut allowed = self.terms.builder.bit(true);
                for offset in (0..=last).filter(|&offset| exact || offset == 0 || offset == last) {
                    allowed = allowed & self.allows(others, made, start.plus(offset), exact, lane)?;
                }
                let label =
                    if exact { "an access crosses a barrier" } else { "AFTER reads a page that BEFORE does not touch" };
                self.goal(is_excess & !allowed, label);
            }
        }
        Ok(())
    }

    fn footprint(&mut self, side: usize, lane: Id) -> Lowered<Footprint<'a>> {
        let mut footprint = Footprint { all: Vec::new(), by_anchor: FxHashMap::default() };
        for made in self.claim.runs[side].made_in(Space::Global) {
            let address = self.address(&made.access, lane)?;
            footprint.all.push((made, address));
            footprint.by_anchor.entry(address.anchor).or_default().push((made, address));
        }
        Ok(footprint)
    }

    /// Whether the other side touches a byte's page or, if `exact`, the byte itself in the same way and phase.
    fn allows(&mut self, others: &Footprint, made: &Made, byte: Address, exact: bool, lane: Id) -> Lowered<Bit<'t>> {
        let mut allowed = match (made.site().1, exact) {
            (true, _) => self.terms.builder.bit(false),
            (false, true) => self.is_within(byte, self.reserved(1)),
            (false, false) => self.is_within(byte, self.claim.memory.model.mapped().to_vec()),
        };
        let unrelated = &others.all[..others.all.len().min(MAX_UNRELATED)];
        let related = others.by_anchor.get(&byte.anchor).map_or(unrelated, Vec::as_slice);
        let covers = |(other, start): &&(&Made, Address)| byte.past(*start).is_some_and(|n| n < bytes(other.access.op));
        let is_covered = related.iter().any(|candidate| covers(&candidate));
        self.budget.spend(Budget::GATE * related.len() as u64)?;
        for &(other, start) in related.iter().filter(|candidate| !is_covered || covers(candidate)) {
            if allowed.constant() == Some(true) {
                break;
            }
            let size = bytes(other.access.op);
            let is_there = match exact {
                true if other.site().1 != made.site().1 || other.instruction == DECLARED => continue,
                true => {
                    self.word(other.phase, lane)?.eq(self.word(made.phase, lane)?)
                        & self.meet([(start, size), (byte, 1)])?
                }
                false if is_covered => self.terms.builder.bit(true),
                false => {
                    let page_bytes = self.claim.memory.layout.page_bytes();
                    let [page, first, last] =
                        [byte, start, start.plus(size - 1)].map(|at| self.number(at) & !(page_bytes - 1));
                    page.eq(first) | page.eq(last)
                }
            };
            allowed = allowed | is_there & self.runs_for(other, made, lane)?;
        }
        Ok(allowed)
    }

    /// Whether an access runs in this lane or, if its address and that of a uniform one is in question, in any.
    fn runs_for(&mut self, other: &Made, made: &Made, lane: Id) -> Lowered<Bit<'t>> {
        let [low, high, active, ..] = other.access.args;
        let in_lane = self.bit(active, lane)?;
        if in_lane.constant() == Some(true)
            || made.access.per_lane
            || !self.node(low).uniform
            || !self.node(high).uniform
        {
            return Ok(in_lane);
        }
        self.bit(Bit::new(self.claim.builder, active).any(self.claim.wave()).id(), lane)
    }
}
