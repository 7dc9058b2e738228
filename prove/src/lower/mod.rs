//! From a graph over whole waves to terms over a few lanes.
//!
//! A claim that fails does so in some lane, so one unknown lane stands for them all and a wave64 costs what a wave32
//! does. Reading another lane brings that one in. What depends on *all* lanes, such as a ballot, is never computed
//! from the few: it is an unknown, tied to them by facts that hold of any lane.
//!
//! The invariant: for any real input there are values of the unknowns under which each term has the value of its
//! node in its lane, and each hypothesis holds.

mod address;
mod aliasing;
mod footprint;
mod loads;
mod masks;
mod order;
mod stores;

use rustc_hash::FxHashMap;
use waveproof_uop::{Bit, Id, Int, MAX_ARGS, Node, Op};

use crate::budget::{Budget, GaveUp};
use crate::claim::{Claim, Detail};
use crate::terms::{Formula, Symbol, Terms, deeper};

/// With more unknown lanes than this, it is cheaper to take every lane.
const MAX_UNKNOWN_LANES: usize = 20;

pub struct Question {
    pub failures: Vec<(Id, String)>,
    pub compares_memory: bool,
}

type Lowered<T> = Result<T, GaveUp>;

pub struct Lowering<'a, 't> {
    claim: &'a Claim<'a, 'a>,
    budget: &'a Budget,
    detail: Detail,
    pub terms: Terms<'t>,
    pub labels: Vec<String>,
    /// The least detail that would keep a fact which this one has lost.
    pub better: Option<Detail>,
    formula: Formula,
    /// The lanes in play. Uniform nodes are lowered in the first.
    lanes: Vec<Id>,
    lowered: FxHashMap<(Id, Id), Id>,
    masks: masks::Masks,
    addresses: address::Addresses,
    memory: loads::Memory,
}

impl<'a, 't> Lowering<'a, 't> {
    pub fn new(claim: &'a Claim<'a, 'a>, terms: Terms<'t>, detail: Detail, budget: &'a Budget) -> Self {
        Lowering {
            claim,
            budget,
            detail,
            terms,
            labels: Default::default(),
            better: Default::default(),
            formula: Default::default(),
            lanes: Default::default(),
            lowered: Default::default(),
            masks: Default::default(),
            addresses: Default::default(),
            memory: Default::default(),
        }
    }

    /// With `active`, the formula covers only the inputs on which the failing lane starts out so, or none.
    pub fn formula(&mut self, question: &Question, active: Option<bool>) -> Lowered<Formula> {
        let failing = match self.detail {
            Detail::EveryLane => self.every_lane(),
            _ => vec![self.unknown_lane()?],
        };
        self.lanes.clone_from(&failing);
        let case = active.map(|active| self.split(active)).transpose()?;
        for &lane in &failing {
            self.assume_promises(lane)?;
            for (failure, label) in &question.failures {
                self.ways_to_hold(*failure, lane)?.into_iter().for_each(|way| self.goal(way, label));
            }
            if question.compares_memory {
                self.compare_stores(lane)?;
                self.compare_footprints(lane)?;
                self.require_promises(lane)?;
            }
        }
        self.add_hypotheses()?;
        while self.compare_histories(&failing)? {}
        // A formula that is the same in both cases covers both.
        match case {
            Some(case) if self.terms.used_assumption => self.hypothesis(case),
            _ => self.terms.assume(None),
        }
        self.formula.goals.dedup_by_key(|(goal, _)| *goal);
        Ok(std::mem::take(&mut self.formula))
    }

    /// Takes the failing lane's first exec bit as given, and returns the hypothesis that says so.
    fn split(&mut self, active: bool) -> Lowered<Bit<'t>> {
        let bit = self.starts_active(self.lanes[0])?;
        self.terms.assume(Some((bit.id(), active)));
        self.lowered.clear();
        self.masks.forget_bits();
        Ok(if active { bit } else { !bit })
    }

    fn starts_active(&mut self, lane: Id) -> Lowered<Bit<'t>> {
        self.bit(self.claim.exec_at_entry(0).lane_bit().id(), lane)
    }

    fn add_hypotheses(&mut self) -> Lowered<()> {
        for &hypothesis in &self.claim.hypotheses {
            let is_uniform = self.node(hypothesis).uniform;
            for n in 0..if is_uniform { 1 } else { self.lanes.len() } {
                let holds = self.bit(hypothesis, self.lanes[n])?;
                self.hypothesis(holds);
            }
            if !is_uniform {
                self.loses(Detail::EveryLane);
            }
        }
        self.tie_masks_to_lanes()
    }

    fn hypothesis(&mut self, holds: Bit<'t>) {
        self.formula.hypotheses.extend((holds.constant() != Some(true)).then(|| holds.id()));
    }

    fn goal(&mut self, fails: Bit<'t>, label: &str) {
        if fails.constant() != Some(false) {
            self.formula.goals.push((fails.id(), self.labels.len()));
            self.labels.push(label.to_owned());
        }
    }

    /// Notes that a fact is lost which `detail` would keep.
    fn loses(&mut self, detail: Detail) {
        self.better = self.better.into_iter().chain([detail]).filter(|&better| better > self.detail).min();
    }

    fn node(&self, id: Id) -> Node {
        self.claim.builder.graph()[id]
    }

    fn word(&mut self, id: Id, lane: Id) -> Lowered<Int<'t>> {
        Ok(Int::unpack(self.terms.builder, self.term(id, lane)?))
    }

    fn bit(&mut self, id: Id, lane: Id) -> Lowered<Bit<'t>> {
        Ok(Bit::new(self.terms.builder, self.term(id, lane)?))
    }

    /// A node's value in a lane.
    fn term(&mut self, id: Id, lane: Id) -> Lowered<Id> {
        let node = self.node(id);
        let lane = if node.uniform { self.lanes[0] } else { lane };
        if let Some(&term) = self.lowered.get(&(id, lane)) {
            return Ok(term);
        }
        self.budget.spend(Budget::TERM + self.terms.take_work())?;
        let term = deeper(|| self.lower(id, &node, lane))?;
        let term = self.terms.canonical(term);
        self.lowered.insert((id, lane), term);
        Ok(term)
    }

    fn lower(&mut self, id: Id, node: &Node, lane: Id) -> Lowered<Id> {
        Ok(match (node.op, node.args()) {
            (Op::Read(reg), _) => {
                let input = self.terms.apply(Symbol::Register(reg), &[lane][..reg.is_vector().into()]);
                (input & u64::from(node.known.max())).id()
            }
            (Op::LaneId, _) => lane,
            (Op::LaneBit, &[low, high]) => self.lane_bit([low, high], lane)?.id(),
            (Op::Ballot { word }, &[bit]) => self.ballot(id, word, bit)?.id(),
            (Op::ReadLane, &[value, index]) => {
                let index = self.word(index, lane)?;
                let other = self.lane(index)?;
                self.term(value, other)?
            }
            (Op::Scatter, &[value, target, sends]) if self.detail == Detail::EveryLane => {
                let mut received = self.terms.builder.word(0);
                for sender in self.every_lane() {
                    let arrives = (self.word(target, sender)? & self.last_lane()).eq(self.int(lane));
                    received = (self.bit(sends, sender)? & arrives).select(self.word(value, sender)?, received);
                }
                received.id()
            }
            (Op::Scatter, _) => {
                self.loses(Detail::EveryLane);
                self.terms.apply(Symbol::Summary(id), &[lane]).id()
            }
            (Op::Item(_), _) => self.terms.apply(Symbol::Summary(id), &[lane]).id(),
            (Op::Dot(dot), &[a, b, addend, saturates]) => {
                let words =
                    [self.word(a, lane)?, self.word(b, lane)?, self.word(addend, lane)?, self.word(saturates, lane)?];
                dot.of_words(words).id()
            }
            (Op::Load { .. } | Op::Atomic { .. }, _) => self.read_memory(self.claim.accesses.results[&id], lane)?,
            (Op::Equal, &[a, b]) if let Some(differ) = self.masks_differ(id, [a, b])? => (!differ).id(),
            // The arm that is not taken may be costly, and may lose facts.
            (Op::Select, &[condition, a, b]) if let Some(taken) = self.bit(condition, lane)?.constant() => {
                self.term(if taken { a } else { b }, lane)?
            }
            (op, args) => {
                let mut operands = [Id::default(); MAX_ARGS];
                for (operand, &arg) in operands.iter_mut().zip(args) {
                    *operand = self.term(arg, lane)?;
                }
                self.terms.builder.add(op, &operands[..args.len()])
            }
        })
    }

    fn int(&self, term: Id) -> Int<'t> {
        Int::new(self.terms.builder, term)
    }

    fn last_lane(&self) -> u64 {
        self.claim.wave().lanes() as u64 - 1
    }

    fn every_lane(&self) -> Vec<Id> {
        (0..=self.last_lane()).map(|lane| self.terms.builder.word(lane as u32).id()).collect()
    }

    fn unknown_lane(&mut self) -> Lowered<Id> {
        let index = self.terms.apply(Symbol::Lane(self.lanes.len() as u32), &[]);
        self.lane(index)
    }

    /// Brings a lane into play, modulo the wave size.
    fn lane(&mut self, index: Int<'t>) -> Lowered<Id> {
        let lane = self.terms.canonical((index & self.last_lane()).id());
        if self.detail != Detail::EveryLane && !self.lanes.contains(&lane) {
            self.lanes.push(lane);
            if self.lanes.iter().filter(|&&lane| self.int(lane).constant().is_none()).count() > MAX_UNKNOWN_LANES {
                self.better = Some(Detail::EveryLane);
                return Err(GaveUp::Unsupported("too many lanes bear on one".into()));
            }
        }
        Ok(lane)
    }
}
