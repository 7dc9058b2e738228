//! Comparing what the two sides store.
//!
//! Each lane, taken alone, has to store to the same bytes on both sides and leave the same in each. The sides can then
//! differ only in which lane's store wins, which is a matter for [`order`](super::order). Stores may so be merged, split, reordered or overwritten.
//! With an atomic, the order matters, and the two lists must be equal one by one.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use waveproof_uop::{Id, Op, Space, unrefined_bits};

use super::{Lowered, Lowering};
use crate::budget::GaveUp;
use crate::execute::{Access, History};

impl Lowering<'_, '_> {
    pub(super) fn compare_stores(&mut self, lane: Id) -> Lowered<()> {
        let claim = self.claim;
        let spaces: BTreeSet<Space> = claim.runs.iter().flat_map(|run| run.histories.keys().copied()).collect();
        let undef_bits = claim.runs.each_ref().map(|run| run.histories.get(&Space::UndefBits).copied());
        let is_looser = undef_bits[1].is_some() && undef_bits[0] != undef_bits[1];
        for space in spaces.into_iter().filter(|&space| space != Space::UndefBits) {
            let histories = claim.runs.each_ref().map(|run| run.histories.get(&space).copied());
            if space == Space::Global {
                self.keep_reserved_memory(histories, lane)?;
            }
            if histories[0] == histories[1] && !is_looser || !claim.memory.model.observes(space) {
                continue;
            }
            match histories {
                _ if is_looser && space != Space::Global => return Err(unlike_stores()),
                _ if histories.iter().flatten().all(|&last| !claim.accesses.stores[last].after_atomic) => {
                    self.compare_bytes(histories, if space == Space::Global { undef_bits } else { [None; 2] }, lane)?;
                    self.compare_order(space, lane)?;
                }
                [Some(before), Some(after)] if !is_looser => self.memory.owed.push([before, after]),
                _ => return Err(unlike_stores()),
            }
        }
        Ok(())
    }

    /// Compares, store by store, a pair of histories that have to be equal. False if there is none left.
    pub(super) fn compare_histories(&mut self, lanes: &[Id]) -> Lowered<bool> {
        let Some(pair) = self.memory.owed.pop() else { return Ok(false) };
        if pair[0] == pair[1] || !self.memory.compared.insert(pair) {
            return Ok(true);
        }
        let [a, b] = pair.map(|index| self.claim.accesses.stores[index]);
        if a.op != b.op || a.stores != b.stores {
            return Err(unlike_stores());
        }
        for &lane in lanes {
            let active = self.bit(a.args[2], lane)?;
            let mut differs = active ^ self.bit(b.args[2], lane)?;
            for n in (0..a.op.arity()).filter(|&n| n != 2) {
                let mask = if let (Op::Store { bytes, .. }, 3) = (a.op, n) { (1 << (8 * bytes)) - 1 } else { u64::MAX };
                let [x, y] = [self.word(a.args[n], lane)?, self.word(b.args[n], lane)?].map(|value| value & mask);
                differs = differs | active & x.ne(y);
            }
            self.goal(differs, "the stores before a load or an atomic differ");
        }
        self.memory.owed.extend(a.previous.zip(b.previous).map(<[usize; 2]>::from));
        Ok(true)
    }

    /// The stores of a history, latest first.
    fn stores(&self, history: History) -> Vec<Access> {
        let store = |history: History| history.map(|index| self.claim.accesses.stores[index]);
        std::iter::successors(store(history), |later| store(later.previous)).collect()
    }

    /// `undef_bits` has the bits that each side leaves free. AFTER may leave free only those that BEFORE does.
    fn compare_bytes(&mut self, histories: [History; 2], undef_bits: [History; 2], lane: Id) -> Lowered<()> {
        let mut seen = FxHashSet::default();
        for store in histories.map(|history| self.stores(history)).concat() {
            let active = self.bit(store.args[2], lane)?;
            if active.constant() == Some(false) {
                continue;
            }
            let (start, mut differs) = (self.address(&store, lane)?, self.terms.builder.bit(false));
            for address in (0..bytes(store.op)).map(|n| start.plus(n)) {
                let is_observed = active & !self.is_in_frame(address)?;
                if is_observed.constant() != Some(false) && seen.insert((address, is_observed.id())) {
                    let (is_stored, before) = self.stored(histories[0], &[lane], address)?;
                    let (is_still_stored, after) = self.stored(histories[1], &[lane], address)?;
                    let free = self.stored(undef_bits[0], &[lane], address)?.1;
                    let unequal = match undef_bits {
                        [None, None] => before.ne(after),
                        _ => unrefined_bits([before, after], [free, self.stored(undef_bits[1], &[lane], address)?.1])
                            .ne(0),
                    };
                    differs = differs | is_observed & ((is_stored ^ is_still_stored) & free.ne(0xff) | unequal);
                }
            }
            self.goal(differs, "a lane's stores differ");
        }
        Ok(())
    }

    /// Loads take reserved memory to be unchanged.
    fn keep_reserved_memory(&mut self, histories: [History; 2], lane: Id) -> Lowered<()> {
        for (side, history) in histories.into_iter().enumerate() {
            let reserved = self.reserved(side);
            for store in self.stores(history).into_iter().filter(|_| reserved.iter().any(|range| !range.is_empty())) {
                let (active, start) = (self.bit(store.args[2], lane)?, self.address(&store, lane)?);
                let [first, last] = [0, bytes(store.op) - 1].map(|n| self.is_within(start.plus(n), reserved.clone()));
                self.goal(active & (first | last), "a store reaches constant data or the kernel's arguments");
            }
        }
        Ok(())
    }
}

pub(super) fn bytes(op: Op) -> u64 {
    match op {
        Op::Store { bytes, .. } | Op::Load { bytes, .. } => bytes.into(),
        Op::Atomic { double: true, .. } => 8,
        _ => 4,
    }
}

fn unlike_stores() -> GaveUp {
    GaveUp::Unsupported("the sides make different stores or atomics before something that reads them".into())
}
