//! Lane masks: words in which bit n speaks of lane n.
//!
//! Logic on masks is lane-wise, so one lane's bit is found without the rest of the word. Comparing two masks asks
//! whether some lane's bits differ. Only other uses, such as counting, need a ballot as a word.

use rustc_hash::{FxHashMap, FxHashSet};
use waveproof_uop::{Bit, Id, Int, Op};

use super::{Detail, Lowered, Lowering};
use crate::terms::{Symbol, deeper};

/// The words of a mask for the lower and the upper 32 lanes. One may be missing if the lane is not among its own.
type Mask = [Option<Id>; 2];

/// The facts about a mask are stated for this many lanes at most.
const MAX_TIED_LANES: usize = 24;

/// Deep enough for a halt: some lane's condition, on a path, with no halt before it.
const LOOKAHEAD: u32 = 3;

#[derive(Default)]
pub struct Masks {
    halves: FxHashMap<Id, Option<u8>>,
    bits: FxHashMap<(Mask, Id), Id>,
    /// The ballots that became unknown words: the half, the node of the bit, and the word.
    ballots: Vec<(u8, Id, Id)>,
    /// The comparisons of masks: the half, the two nodes, and whether they differ.
    comparisons: Vec<(u8, [Id; 2], Id)>,
}

impl Masks {
    pub fn forget_bits(&mut self) {
        self.bits.clear();
    }
}

impl<'t> Lowering<'_, 't> {
    pub(super) fn lane_bit(&mut self, [low, high]: [Id; 2], lane: Id) -> Lowered<Bit<'t>> {
        self.mask_bit([Some(low), (self.claim.wave().mask_words() == 2).then_some(high)], lane)
    }

    pub(super) fn ballot(&mut self, id: Id, half: u8, bit: Id) -> Lowered<Int<'t>> {
        if self.detail == Detail::EveryLane {
            let mut lanes = self.every_lane().into_iter().skip(32 * usize::from(half)).zip(0..32);
            return lanes.try_fold(self.terms.builder.word(0), |word, (lane, n)| {
                Ok(word | self.bit(bit, lane)?.select(1 << n, 0))
            });
        }
        self.loses(Detail::EveryLane);
        let word = self.terms.apply(Symbol::Summary(id), &[]);
        self.masks.ballots.push((half, bit, word.id()));
        Ok(word)
    }

    /// Whether two words differ, if one is made from a ballot.
    pub(super) fn masks_differ(&mut self, id: Id, words: [Id; 2]) -> Lowered<Option<Bit<'t>>> {
        let Some(half) = self.half_compared(words) else { return Ok(None) };
        let elsewhere = match self.detail {
            Detail::OneLane => self.terms.apply(Symbol::Summary(id), &[]).bit(0),
            _ => {
                let witness = self.unknown_lane()?;
                self.differ_in(half, words, witness)?
            }
        };
        self.loses(if self.detail == Detail::OneLane { Detail::Witnesses } else { Detail::EveryLane });
        // The failing lane is part of the term, and not of a hypothesis, so that sweeping sees it.
        let differ = elsewhere | self.differ_in(half, words, self.lanes[0])?;
        self.masks.comparisons.push((half, words, differ.id()));
        Ok(Some(differ))
    }

    /// Bits of which, for some choice of the lane, one is set whenever the node is set in any lane.
    pub(super) fn ways_to_hold(&mut self, root: Id, lane: Id) -> Lowered<Vec<Bit<'t>>> {
        let (mut ways, mut seen) = (Vec::new(), FxHashSet::default());
        let mut stack = vec![(root, true, self.terms.builder.bit(true))];
        while let Some((id, wanted, given)) = stack.pop() {
            if !seen.insert((id, wanted, given.id())) {
                continue;
            }
            let node = self.node(id);
            match (node.op, node.args(), wanted) {
                (Op::Not, &[a], _) => stack.push((a, !wanted, given)),
                (Op::Or, &[a, b], true) | (Op::And, &[a, b], false) => {
                    stack.extend([b, a].map(|id| (id, wanted, given)))
                }
                (Op::And, &[a, b], true)
                    if node.uniform
                        && let Some([some_lane, other]) =
                            [[b, a], [a, b]].into_iter().find(|it| self.asks_for_a_lane(it[0], true, LOOKAHEAD)) =>
                {
                    stack.push((some_lane, wanted, given & self.bit(other, lane)?))
                }
                (Op::And, &[a, b], true) if node.uniform && given.constant().is_some() => {
                    stack.push((b, wanted, given & self.bit(a, lane)?))
                }
                // The failing lane is free to be the one in which two masks differ.
                (Op::Equal, &[a, b], false) if let Some(half) = self.half_compared([a, b]) => {
                    ways.push(given & self.differ_in(half, [a, b], lane)?)
                }
                _ => ways.push(given & (self.bit(id, lane)? ^ self.terms.builder.bit(!wanted))),
            }
        }
        Ok(ways)
    }

    /// Whether a node has the wanted value only as two masks differ in some lane, as far as `depth` shows.
    fn asks_for_a_lane(&mut self, id: Id, wanted: bool, depth: u32) -> bool {
        let node = self.node(id);
        match (node.op, node.args(), wanted) {
            (Op::Equal, &[a, b], false) => self.half_compared([a, b]).is_some(),
            (Op::Not, &[a], _) if depth > 0 => self.asks_for_a_lane(a, !wanted, depth - 1),
            (Op::And, &[a, b], _) | (Op::Or, &[a, b], true) if depth > 0 => {
                [a, b].into_iter().any(|operand| self.asks_for_a_lane(operand, wanted, depth - 1))
            }
            _ => false,
        }
    }

    /// States what the lanes in play say of each unknown that sums up all lanes.
    pub(super) fn tie_masks_to_lanes(&mut self) -> Lowered<()> {
        let (mut ballots, mut comparisons) = (0, 0);
        let lanes: Vec<Id> = self.lanes.iter().copied().take(MAX_TIED_LANES).collect();
        // Stating one fact may lower further masks.
        loop {
            if let Some(&(half, bit, word)) = self.masks.ballots.get(ballots) {
                ballots += 1;
                for &lane in &lanes {
                    let disagrees = self.int(word).bit(self.int(lane)) ^ self.bit(bit, lane)?;
                    self.hypothesis(!(self.is_in(half, lane) & disagrees));
                }
            } else if let Some(&(half, words, differ)) = self.masks.comparisons.get(comparisons) {
                comparisons += 1;
                for &lane in &lanes[1..] {
                    let differs_here = self.differ_in(half, words, lane)?;
                    self.hypothesis(!differs_here | Bit::new(self.terms.builder, differ));
                }
            } else {
                return Ok(());
            }
        }
    }

    fn is_in(&self, half: u8, lane: Id) -> Bit<'t> {
        self.int(lane).bit(5) ^ self.terms.builder.bit(half == 0)
    }

    fn differ_in(&mut self, half: u8, words: [Id; 2], lane: Id) -> Lowered<Bit<'t>> {
        let [a, b] = words.map(|word| if half == 0 { [Some(word), None] } else { [None, Some(word)] });
        Ok(self.is_in(half, lane) & (self.mask_bit(a, lane)? ^ self.mask_bit(b, lane)?))
    }

    fn half_compared(&mut self, words: [Id; 2]) -> Option<u8> {
        let is_lanewise = self.detail != Detail::EveryLane && words.iter().all(|&word| self.node(word).uniform);
        words.into_iter().filter(|_| is_lanewise).find_map(|word| self.half_of(word))
    }

    /// The half of the first ballot that a word is made from by logic.
    fn half_of(&mut self, word: Id) -> Option<u8> {
        if let Some(&half) = self.masks.halves.get(&word) {
            return half;
        }
        let node = self.node(word);
        let half = match node.op {
            Op::Ballot { word } => Some(word),
            op if op.is_logical() || op == Op::Select => {
                deeper(|| node.args()[usize::from(op == Op::Select)..].iter().find_map(|&arg| self.half_of(arg)))
            }
            _ => None,
        };
        self.masks.halves.insert(word, half);
        half
    }

    fn mask_bit(&mut self, mask: Mask, lane: Id) -> Lowered<Bit<'t>> {
        if let Some(&bit) = self.masks.bits.get(&(mask, lane)) {
            return Ok(Bit::new(self.terms.builder, bit));
        }
        let bit = deeper(|| self.lower_mask_bit(mask, lane))?;
        let bit = self.terms.canonical(bit.id());
        self.masks.bits.insert((mask, lane), bit);
        Ok(Bit::new(self.terms.builder, bit))
    }

    fn lower_mask_bit(&mut self, mask: Mask, lane: Id) -> Lowered<Bit<'t>> {
        let nodes = mask.map(|word| word.map(|word| self.node(word)));
        let first = nodes[0].or(nodes[1]).expect("a mask has a word");
        let operand = |n: usize| nodes.map(|node| node.map(|node| node.args()[n]));
        let has_one_first_operand = || operand(0).into_iter().flatten().all(|arg| arg == first.args()[0]);
        let is_alike = nodes.iter().flatten().all(|node| node.op == first.op);
        let is_ballot =
            nodes.iter().zip(0..).all(|(node, word)| node.is_none_or(|node| node.op == Op::Ballot { word }));
        if is_ballot && has_one_first_operand() {
            return self.bit(first.args()[0], lane);
        }
        if is_alike && first.op.is_logical() {
            let bits = (0..first.op.arity()).map(|n| Ok(self.mask_bit(operand(n), lane)?.id()));
            let bits = bits.collect::<Lowered<Vec<Id>>>()?;
            return Ok(Bit::new(self.terms.builder, self.terms.add(first.op, &bits)));
        }
        if is_alike && first.op == Op::Select && has_one_first_operand() {
            let [a, b] = [self.mask_bit(operand(1), lane)?, self.mask_bit(operand(2), lane)?];
            return Ok(if a.id() == b.id() { a } else { self.bit(first.args()[0], lane)?.select_bit(a, b) });
        }
        Ok(match mask {
            [Some(_), Some(_)] => {
                let [low, high] = [self.mask_bit([mask[0], None], lane)?, self.mask_bit([None, mask[1]], lane)?];
                if low.id() == high.id() { low } else { self.is_in(0, lane).select_bit(low, high) }
            }
            _ => match self.word(mask[0].or(mask[1]).expect("a mask has a word"), lane)? {
                word if word.constant() == Some(u32::MAX.into()) => self.terms.builder.bit(true),
                word => word.bit(self.int(lane)),
            },
        })
    }
}
