//! `llvm.lifetime.start` and `llvm.lifetime.end`, where both sides are IR.

use std::collections::BTreeMap;

use waveproof_sim::uop::{Bit, Space};

use super::Lifter;
use super::memory::{MAX_COPY, Route};
use super::variables::Variable;
use crate::{Body, Operand, Root};

/// The values of [`Variable::Lifetime`].
const UNMARKED: u64 = 0;
const LIVE: u64 = 1;
const ENDED: u64 = 2;

/// Each with whether one of its markers is a start, before which it is dead.
pub fn marked_allocas(body: &Body) -> BTreeMap<usize, bool> {
    let mut marked = BTreeMap::new();
    for marker in body.instructions.iter().filter(|it| it.calls("lifetime.start") || it.calls("lifetime.end")) {
        if let Some(alloca) = marker.operands.last().and_then(|object| only_alloca(body, object)) {
            *marked.entry(alloca).or_default() |= marker.calls("lifetime.start");
        }
    }
    marked
}

fn only_alloca(body: &Body, pointer: &Operand) -> Option<usize> {
    match Vec::from_iter(body.roots(pointer))[..] {
        [Root::Alloca(index)] => Some(index),
        _ => None,
    }
}

impl<'b> Lifter<'b> {
    pub(super) fn mark_lifetime(&self, object: &Operand, starts: bool) {
        if self.pairing().is_none() {
            return;
        }
        let place = only_alloca(self.body, object).and_then(|it| Some((it, self.place_of_alloca(it)?)));
        let Some((alloca, (address, size))) = place else {
            let has_object = self.body.roots(object).iter().any(|root| *root != Root::Nowhere);
            return self.doubt_if(self.bit(has_object), "a lifetime marker is not on one `alloca`");
        };
        let state = self.variables.get(Variable::Lifetime(alloca));
        // Nothing is stored before the first start.
        if starts && state.constant() != Some(UNMARKED) {
            let route = Route { space: Space::Scratch, address, lanes: self.active };
            match u128::from(size) <= MAX_COPY {
                true => self.forget(route, size),
                false => self.doubt_if(state.ne(UNMARKED), "a large `alloca` starts a second life"),
            }
        }
        self.variables.set_where(self.active, Variable::Lifetime(alloca), if starts { LIVE } else { ENDED });
    }

    /// Whether an access goes to an alloca outside its lifetime.
    pub(super) fn is_dead(&self, routes: &[Route<'b>]) -> Bit<'b> {
        let Some(route) = routes.iter().find(|it| it.space == Space::Scratch) else { return self.bit(false) };
        self.marked_allocas.iter().fold(self.bit(false), |any, (&alloca, &has_start)| {
            let Some((start, size)) = self.place_of_alloca(alloca) else { return any };
            let state = self.variables.get(Variable::Lifetime(alloca));
            let is_dead = if has_start { state.ne(LIVE) } else { state.eq(ENDED) };
            any | is_dead & route.lanes & (route.address - start).lt(size)
        })
    }
}
