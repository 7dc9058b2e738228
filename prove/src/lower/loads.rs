//! What a load sees, byte by byte.
//!
//! It sees every lane's earlier stores. Where those are all in play, the byte is exact. Otherwise it is an unknown
//! function of the address, named by the number of stores so far. The two sides share that function, and in return
//! those stores must be equal one by one: the first that differed would have been computed from equal memories.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashSet;
use waveproof_uop::{Bit, Id, Int, Op, Space};

use super::address::Address;
use super::{Detail, Lowered, Lowering};
use crate::budget::Budget;
use crate::execute::{Access, History};
use crate::terms::Symbol;

/// Constant data up to this size is looked up exactly, where the two sides' differ.
const MAX_TABLE_BYTES: u64 = 1024;

#[derive(Default)]
pub struct Memory {
    /// The first history to be named by each space and length.
    named: BTreeMap<(Space, u32), usize>,
    /// Other histories with the same name, which are yet to be compared with it.
    pub owed: Vec<[usize; 2]>,
    pub compared: FxHashSet<[usize; 2]>,
    /// Whether each lane may be taken to see only its own global stores, once that has been asked.
    pub lanes_keep_apart: Option<bool>,
}

impl<'t> Lowering<'_, 't> {
    /// The result of a load or an atomic.
    pub(super) fn read_memory(&mut self, access: Access, lane: Id) -> Lowered<Id> {
        let (active, zero) = (self.bit(access.args[2], lane)?, self.terms.builder.word(0));
        let value = match access.op {
            Op::Atomic { space, double, .. } => {
                let stores = self.name(space, access.previous);
                let words = (0..=double.into())
                    .map(|word| self.terms.apply(Symbol::Returned { space, stores, word }, &[lane]).id());
                Int::from_words(zero.builder(), words)
            }
            Op::Load { bytes, .. } if active.constant() != Some(false) => {
                let address = self.address(&access, lane)?;
                (0..bytes.into())
                    .try_fold(zero, |low, n| Ok(low | self.byte(&access, address.plus(n), lane)? << (8 * n)))?
            }
            _ => zero,
        };
        Ok(active.select(value, 0).packed())
    }

    /// Whether these lanes have stored to an address, and the last byte that they stored there, or else zero.
    pub(super) fn stored(
        &mut self,
        mut history: History,
        lanes: &[Id],
        address: Address,
    ) -> Lowered<(Bit<'t>, Int<'t>)> {
        let mut hits = Vec::new();
        'stores: while let Some(store) = history.map(|index| self.claim.accesses.stores[index]) {
            let Op::Store { bytes, .. } = store.op else { unreachable!("no history with an atomic is followed") };
            history = store.previous;
            for &lane in lanes.iter().rev() {
                self.budget.spend(Budget::GATE)?;
                let active = self.bit(store.args[2], lane)?;
                if active.constant() == Some(false) {
                    continue;
                }
                let start = self.address(&store, lane)?;
                let candidates =
                    address.past(start).map_or(0..bytes.into(), |n| n..n.saturating_add(1).min(bytes.into()));
                for n in candidates {
                    self.budget.spend(Budget::TERM + self.terms.take_work())?;
                    let hit = active & self.same(address, start.plus(n))?;
                    if hit.constant() != Some(false) {
                        hits.push((hit, self.word(store.args[3], lane)?.byte(n as u32)));
                    }
                    if hit.constant() == Some(true) {
                        break 'stores;
                    }
                }
            }
        }
        let nothing = (self.terms.builder.bit(false), self.terms.builder.word(0));
        Ok(hits.into_iter().rfold(nothing, |(any, older), (hit, byte)| (any | hit, hit.select(byte, older))))
    }

    /// The ranges that a side only reads.
    pub(super) fn reserved(&self, side: usize) -> Vec<Range<u64>> {
        self.constant_data(side).chain(self.claim.memory.layout.runtime().map(|runtime| runtime.range)).collect()
    }

    fn constant_data(&self, side: usize) -> impl Iterator<Item = Range<u64>> {
        self.claim.memory.layout.constants(side).into_iter().map(|range| range.start..range.end.next_multiple_of(4))
    }

    fn byte(&mut self, load: &Access, address: Address, lane: Id) -> Lowered<Int<'t>> {
        if load.op.space() == Some(Space::UndefBits) {
            // It starts as zero. A lane that would see another's has loaded that lane's store, which is a race.
            return Ok(self.stored(load.previous, &[lane], address)?.1);
        }
        let is_reserved = self.is_within(address, self.reserved(load.side));
        Ok(match is_reserved.constant() {
            Some(true) => self.reserved_byte(load.side, address)?,
            Some(false) => self.ordinary_byte(load, address, lane)?,
            None => {
                is_reserved.select(self.reserved_byte(load.side, address)?, self.ordinary_byte(load, address, lane)?)
            }
        })
    }

    fn ordinary_byte(&mut self, load: &Access, address: Address, lane: Id) -> Lowered<Int<'t>> {
        let keeps_apart = address.space == Space::Global && load.per_lane && self.lanes_keep_apart();
        let writers = match self.detail {
            _ if load.after_atomic => None,
            _ if load.previous.is_none() || address.space == Space::Scratch || keeps_apart => Some(vec![lane]),
            Detail::EveryLane => Some(self.every_lane()),
            Detail::OneLane | Detail::Witnesses => {
                self.loses(Detail::EveryLane);
                None
            }
        };
        let Some(writers) = writers else {
            let stores = self.name(address.space, load.previous);
            return Ok(self.unknown_byte(stores, address));
        };
        let (is_stored, byte) = self.stored(load.previous, &writers, address)?;
        Ok(if is_stored.constant() == Some(true) {
            byte
        } else {
            is_stored.select(byte, self.unknown_byte(0, address))
        })
    }

    fn unknown_byte(&mut self, stores: u32, address: Address) -> Int<'t> {
        let args = self.arguments(address);
        self.terms.apply(Symbol::Memory { space: address.space, stores }, &args)
    }

    /// A byte of constant data, or of what the runtime hands a kernel.
    fn reserved_byte(&mut self, side: usize, address: Address) -> Lowered<Int<'t>> {
        let number = self.number(address);
        let is_constant = self.is_within(address, self.constant_data(side).collect::<Vec<_>>());
        let mut byte = match is_constant.constant() {
            Some(true) => return Ok(self.constant_byte(side, number)),
            Some(false) => self.unknown_byte(0, address),
            None => is_constant.select(self.constant_byte(side, number), self.unknown_byte(0, address)),
        };
        for &([low, high], bytes, value) in &self.claim.accesses.presets[side] {
            let words = [self.term(low, self.lanes[0])?, self.term(high, self.lanes[0])?];
            let start = self.locate(Space::Global, words)?;
            for n in 0..bytes {
                let hit = self.same(address, start.plus(n.into()))?;
                if hit.constant() != Some(false) {
                    byte = hit.select(self.word(value, self.lanes[0])?.byte(n.into()), byte);
                }
            }
        }
        Ok(byte)
    }

    fn constant_byte(&mut self, side: usize, address: Int<'t>) -> Int<'t> {
        let (builder, layout) = (self.terms.builder, self.claim.memory.layout);
        let word_at = |address: u64| builder.word(layout.constant_word(side, address & !3));
        let bytes = |side| layout.constants(side).iter().map(|range| range.end - range.start).sum::<u64>();
        let is_small = (0..2).all(|side| bytes(side) <= MAX_TABLE_BYTES);
        let word = match address.constant() {
            Some(address) => word_at(address),
            None if is_small && (!layout.has_same_constants() || self.detail == Detail::EveryLane) => {
                let places = self.constant_data(side).flat_map(|range| (range.start & !3..range.end).step_by(4));
                places.fold(builder.word(0), |others, at| (address & !3).eq(at).select(word_at(at), others))
            }
            None => {
                if is_small {
                    self.loses(Detail::EveryLane);
                }
                let symbol = Symbol::Image(if layout.has_same_constants() { 0 } else { side });
                return self.terms.apply(symbol, &[address.id(), address.word(1).id()]);
            }
        };
        word >> (address.word(0) << 3) & 0xff
    }

    /// The number of stores in a history, which from now on stands for it.
    fn name(&mut self, space: Space, history: History) -> u32 {
        let Some(index) = history else { return 0 };
        let stores = self.claim.accesses.stores[index].stores;
        let first = *self.memory.named.entry((space, stores)).or_insert(index);
        self.memory.owed.extend((first != index).then_some([first, index]));
        stores
    }
}
