//! The identities applied as a graph is built.
//!
//! A wrong one would fool tests and proofs alike, so there are few, each is checked against unfolded graphs on
//! random expressions, and every counterexample is replayed without them.

use std::mem::discriminant;

use crate::{FloatOp, Graph, Id, Op, Type};

/// A simpler node with the value of `op` on `args`. A commutative operation's constant is its second operand.
pub(super) fn simplify(graph: &mut Graph, op: Op, args: &[Id]) -> Option<Id> {
    if let Some(value) = graph.known_bits_of(op, args).constant() {
        return Some(graph.add_constant(Type::Word, value.into()));
    }
    let mut folder = Folder(graph);
    match (op, args) {
        (Op::Not, &[a]) => folder.unary(a, Op::Not),
        (Op::And | Op::Or | Op::Xor, &[a, b]) => folder.logical(op, a, b),
        (Op::Add | Op::Sub | Op::Mul, &[a, b]) => folder.arithmetic(op, a, b),
        (Op::Shl | Op::Lshr | Op::Ashr, &[a, b]) => folder.shift(op, a, b),
        (Op::Equal | Op::Less { .. }, &[a, b]) => folder.compare(op, a, b),
        (Op::Select, &[condition, a, b]) => folder.select(condition, a, b),
        (Op::Low, &[a]) => folder.binary(a, Op::Join).map(|(low, _)| low),
        (Op::High, &[a]) => folder.binary(a, Op::Join).map(|(_, high)| high),
        (Op::Join, &[low, high]) => folder.unary(low, Op::Low).filter(|&a| folder.unary(high, Op::High) == Some(a)),
        (Op::Float(FloatOp::Flush, _), &[a]) => folder.unary(a, op).map(|_| a),
        (Op::LaneBit, &[low, high]) => folder.lane_bit(low, high),
        (Op::Ballot { word }, &[bit]) => folder.ballot(word, bit),
        (Op::ReadLane, &[value, _]) => folder.0[value].uniform.then_some(value),
        (Op::Load { .. } | Op::Store { .. } | Op::Atomic { .. }, &[_, _, active, ..]) | (Op::Halt(_), &[active]) => {
            (folder.constant(active) == Some(0)).then(|| graph.add_constant(op.result_type(), 0))
        }
        _ => None,
    }
}

struct Folder<'g>(&'g mut Graph);

impl Folder<'_> {
    fn logical(&mut self, op: Op, a: Id, b: Id) -> Option<Id> {
        let ty = self.0[a].ty;
        let all = if ty == Type::Bit { 1 } else { u32::MAX };
        let opposite = self.unary(a, Op::Not) == Some(b) || self.unary(b, Op::Not) == Some(a);
        let contains = |outer, inner| self.binary(outer, op).is_some_and(|(x, y)| x == inner || y == inner);
        let (known_a, known_b) = (self.0[a].known, self.0[b].known);
        match (op, self.constant(b)) {
            (Op::Xor, _) if a == b => Some(self.0.add_constant(ty, 0)),
            (Op::Xor | Op::Or, Some(0)) => Some(a),
            (Op::Xor, Some(k)) if k == all => Some(self.0.add(Op::Not, &[a])),
            (Op::Xor, _) => self.merge_constants(op, a, b),
            (Op::And, _) if opposite => Some(self.0.add_constant(ty, 0)),
            (Op::Or, _) if opposite => Some(self.0.add_constant(ty, all.into())),
            (Op::And, Some(k)) if k == all => Some(a),
            (Op::And, Some(0)) => Some(b),
            (Op::Or, Some(k)) if k == all => Some(b),
            _ if a == b || contains(a, b) => Some(a),
            _ if contains(b, a) => Some(b),
            (Op::And, _) if known_a.max() & !known_b.ones == 0 => Some(a),
            (Op::And, Some(mask)) => match self.only_side_in(a, mask) {
                Some(side) => Some(self.0.add(op, &[side, b])),
                None => self.merge_constants(op, a, b),
            },
            _ => self.merge_constants(op, a, b),
        }
    }

    fn arithmetic(&mut self, op: Op, a: Id, b: Id) -> Option<Id> {
        match (op, self.constant(b)) {
            (Op::Add, Some(0)) => Some(a),
            (Op::Sub, _) if a == b => Some(self.0.add_constant(Type::Word, 0)),
            (Op::Sub, Some(k)) => Some(self.with_constant(Op::Add, a, k.wrapping_neg())),
            (Op::Sub, None) => None,
            (Op::Mul, Some(k)) if k.is_power_of_two() => Some(self.with_constant(Op::Shl, a, k.ilog2())),
            _ => self.merge_constants(op, a, b),
        }
    }

    fn shift(&mut self, op: Op, a: Id, amount: Id) -> Option<Id> {
        let Some(by) = self.constant(amount) else {
            let (unmasked, mask) = self.binary(amount, Op::And)?;
            return (self.constant(mask)? & 31 == 31).then(|| self.0.add(op, &[a, unmasked]));
        };
        if by == 0 {
            return Some(a);
        }
        if by >= 32 {
            return Some(self.with_constant(op, a, by % 32));
        }
        let (inverse, kept) = if op == Op::Shl { (Op::Lshr, u32::MAX >> by) } else { (Op::Shl, u32::MAX << by) };
        if let Some(side) = self.only_side_in(a, kept) {
            return Some(self.0.add(op, &[side, amount]));
        }
        let (inner, k) =
            self.0[a].args().try_into().ok().and_then(|[inner, k]: [Id; 2]| Some((inner, self.constant(k)?)))?;
        let surviving = self.0.known_bits_of(op, &[a, amount]).max();
        // Masks move out past shifts, where they meet other masks and shifts meet other shifts.
        let (moved, mask) = match self.0[a].op {
            _ if op == Op::Ashr => return None,
            Op::And if op == Op::Shl => (self.0.add(op, &[inner, amount]), k << by),
            first if first == op && k + by < 32 => return Some(self.with_constant(op, inner, k + by)),
            first if first == inverse && k > by => (self.with_constant(inverse, inner, k - by), surviving),
            first if first == inverse => (self.with_constant(op, inner, by - k), surviving),
            _ => return None,
        };
        Some(self.with_constant(Op::And, moved, mask))
    }

    fn compare(&mut self, op: Op, a: Id, b: Id) -> Option<Id> {
        let (x, y) = (self.0[a].known, self.0[b].known);
        let unsigned = op == Op::Less { signed: false } || (x.max() | y.max()) >> 31 == 0;
        let outcome = match op {
            _ if a == b => op == Op::Equal,
            Op::Equal if x.ones & y.zeros | x.zeros & y.ones != 0 => false,
            Op::Less { .. } if unsigned && x.max() < y.ones => true,
            Op::Less { .. } if unsigned && x.ones >= y.max() => false,
            _ => return self.compare_choice(op, a, b),
        };
        Some(self.0.add_constant(Type::Bit, outcome.into()))
    }

    /// Comparing a choice between constants asks about the condition, which is how SCC is read back.
    fn compare_choice(&mut self, op: Op, a: Id, b: Id) -> Option<Id> {
        let (condition, if_set, if_clear) = self.choice(a)?;
        for id in [if_set, if_clear, b] {
            self.constant(id)?;
        }
        let [if_set, if_clear] = [if_set, if_clear].map(|arm| self.0.add(op, &[arm, b]));
        Some(if if_set == if_clear { if_set } else { self.0.add(Op::Xor, &[condition, if_clear]) })
    }

    fn select(&mut self, condition: Id, a: Id, b: Id) -> Option<Id> {
        if let Some(value) = self.constant(condition) {
            return Some(if value == 1 { a } else { b });
        }
        if a == b {
            return Some(a);
        }
        if let Some(opposite) = self.unary(condition, Op::Not) {
            return Some(self.0.add(Op::Select, &[opposite, b, a]));
        }
        let on_same_condition = |arm| self.choice(arm).filter(|&(inner, ..)| inner == condition);
        let arms = [on_same_condition(a).map_or(a, |inner| inner.1), on_same_condition(b).map_or(b, |inner| inner.2)];
        (arms != [a, b]).then(|| self.0.add(Op::Select, &[condition, arms[0], arms[1]]))
    }

    fn lane_bit(&mut self, low: Id, high: Id) -> Option<Id> {
        if let (Some(word @ (0 | u32::MAX)), true) = (self.constant(low), low == high) {
            return Some(self.0.add_constant(Type::Bit, word.into()));
        }
        // Equal words may also be a wave64 mask whose halves are alike, so a lone ballot is left to the caller.
        let bit = self.unary(low, Op::Ballot { word: 0 })?;
        (self.unary(high, Op::Ballot { word: 1 }) == Some(bit)).then_some(bit)
    }

    fn ballot(&mut self, word: u8, bit: Id) -> Option<Id> {
        if self.0[bit].uniform {
            let [all, none] = [u64::MAX, 0].map(|mask| self.0.add_constant(Type::Word, mask));
            return Some(self.0.add(Op::Select, &[bit, all, none]));
        }
        self.binary(bit, Op::LaneBit).map(|(low, high)| if word == 0 { low } else { high })
    }

    /// (x ∘ j) ∘ k is x ∘ (j ∘ k).
    fn merge_constants(&mut self, op: Op, a: Id, k: Id) -> Option<Id> {
        let (x, j) = self.binary(a, op)?;
        self.constant(j).and(self.constant(k))?;
        let merged = self.0.add(op, &[j, k]);
        Some(self.0.add(op, &[x, merged]))
    }

    /// The operand of an `Or` that alone has bits in `mask`, which is how a packed half is read back.
    fn only_side_in(&self, id: Id, mask: u32) -> Option<Id> {
        let (a, b) = self.binary(id, Op::Or)?;
        [(a, b), (b, a)].into_iter().find(|&(_, other)| self.0[other].known.max() & mask == 0).map(|(side, _)| side)
    }

    fn with_constant(&mut self, op: Op, a: Id, k: u32) -> Id {
        let k = self.0.add_constant(Type::Word, k.into());
        self.0.add(op, &[a, k])
    }

    fn constant(&self, id: Id) -> Option<u32> {
        self.0.constant(id).map(|value| value as u32)
    }

    #[inline(always)]
    fn operands<const N: usize>(&self, id: Id, op: Op) -> Option<[Id; N]> {
        let node = &self.0[id];
        // Comparing the kinds first settles nearly every case without a call.
        node.args().try_into().ok().filter(|_| discriminant(&node.op) == discriminant(&op) && node.op == op)
    }

    fn unary(&self, id: Id, op: Op) -> Option<Id> {
        self.operands(id, op).map(|[a]| a)
    }

    fn binary(&self, id: Id, op: Op) -> Option<(Id, Id)> {
        self.operands(id, op).map(|[a, b]| (a, b))
    }

    fn choice(&self, id: Id) -> Option<(Id, Id, Id)> {
        self.operands(id, Op::Select).map(|[condition, a, b]| (condition, a, b))
    }
}
