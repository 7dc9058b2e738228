//! Telling that two terms are equal by arithmetic, which SAT is bad at.
//!
//! Each word and bit gets a polynomial over the integers whose value is exactly the term's. Its atoms are terms that
//! are not arithmetic, and *floors* ⌊p / 2^k⌋ of other polynomials. A sum a + b is a + b − 2^32 ⌊(a + b) / 2^32⌋, its
//! carry comes out as that same floor, and the high word of a product as ⌊ab / 2^32⌋. Multiples of 2^k move out of a
//! floor, so the carries of a long sum cancel in whatever order it was added, and so do the pieces of a split word.
//!
//! Terms with equal polynomials are equal. The converse does not hold, and a term whose polynomial would be too large
//! is an atom. No term is ever built from a polynomial: the first term that had it stands for the later ones.

mod polynomial;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;
use std::rc::Rc;

use polynomial::Atom;
pub use polynomial::Polynomial;
use rustc_hash::FxHashMap;
use waveproof_uop::{Graph, Id, Op, Type};

const WORD: i128 = 1 << 32;
const WORK_PER_MONOMIAL: u64 = 15;
const MAX_SHIFT: u32 = 100;

struct Meaning {
    range: RangeInclusive<i128>,
    kind: AtomKind,
}

enum AtomKind {
    Term(#[cfg_attr(not(test), expect(dead_code, reason = "the tests evaluate atoms"))] Id),
    /// The dividend, and the log of the divisor.
    Floor(Polynomial, u32),
}

#[derive(Default)]
pub struct Algebra {
    atoms: Vec<Meaning>,
    floors: FxHashMap<(Polynomial, u32), Polynomial>,
    values: Vec<Rc<Polynomial>>,
    /// The first term of each type with each polynomial, modulo 2^32.
    firsts: FxHashMap<(Type, Polynomial), Id>,
    /// For each term, the first that is equal to it.
    equals: Vec<Id>,
    /// What it has done and not yet been charged for.
    pub work: u64,
}

/// What a term is known to equal.
pub enum Equal {
    Constant(u32),
    Term(Id),
}

impl Algebra {
    pub fn value(&mut self, graph: &Graph, id: Id) -> Rc<Polynomial> {
        self.catch_up(graph);
        self.values[id.index()].clone()
    }

    pub fn equal(&mut self, graph: &Graph, id: Id) -> Equal {
        match self.value(graph, id).as_constant() {
            Some(value) => Equal::Constant(value as u32),
            None => Equal::Term(self.equals[id.index()]),
        }
    }

    fn catch_up(&mut self, graph: &Graph) {
        let new: Vec<_> = graph.nodes().rev().take(graph.len() - self.values.len()).collect();
        for (id, node) in new.into_iter().rev() {
            let known = if node.ty == Type::Word { node.known.ones.into()..=node.known.max().into() } else { 0..=1 };
            // Nothing is computed from a double's atom, which only keeps it apart from the others.
            let value = self.derive(graph, id).unwrap_or_else(|| self.atom(known, AtomKind::Term(id)));
            self.work += WORK_PER_MONOMIAL * (value.monomials() as u64 + 2);
            let (quotient, rest) = value.divide(32);
            // A word is below 2^32, which the ranges of its atoms may not show.
            if let (Type::Word, Some(floor)) = (node.ty, quotient.scaled(-1)) {
                self.floors.entry((rest.clone(), 32)).or_insert(floor);
            }
            let first = *self.firsts.entry((node.ty, rest)).or_insert(id);
            self.values.push(if first == id { value.into() } else { self.values[first.index()].clone() });
            self.equals.push(first);
        }
    }

    fn derive(&mut self, graph: &Graph, id: Id) -> Option<Polynomial> {
        let (node, args) = (&graph[id], graph[id].args());
        let values: Vec<_> = args.iter().map(|arg| self.values[arg.index()].clone()).collect();
        let constant = |n: usize| graph.constant(args[n]).map(|value| value as u32);
        let is_bit = node.ty == Type::Bit;
        let max = |n: usize| u64::from(graph[args[n]].known.max());
        match (node.op, &values[..]) {
            (Op::Const(value), _) => Some(Polynomial::constant(value.into())),
            (Op::Bool(value), _) => Some(Polynomial::constant(value.into())),
            (Op::Not, [a]) => Polynomial::constant(if is_bit { 1 } else { WORD - 1 }).plus(-1, a),
            (Op::Add, [a, b]) if (max(0) + max(1)) >> 32 == 0 => a.plus(1, b),
            (Op::Mul, [a, b]) if (max(0) * max(1)) >> 32 == 0 => a.times(b),
            (Op::Shl, [a, _]) if max(0) << (constant(1)? % 32) >> 32 == 0 => a.scaled(1 << (constant(1)? % 32)),
            (Op::Add, [a, b]) => self.wrapped(&a.plus(1, b)?, 32),
            (Op::Sub, [a, b]) => self.wrapped(&a.plus(-1, b)?, 32),
            (Op::Mul, [a, b]) => self.wrapped(&a.times(b)?, 32),
            (Op::MulHi { signed: false }, [a, b]) => self.floor(&a.times(b)?, 32),
            (Op::MulHi { signed: true }, [a, b]) => {
                let product = self.signed(a)?.times(&self.signed(b)?)?;
                let high = self.floor(&product, 32)?;
                self.wrapped(&high, 32)
            }
            (Op::Shl, [a, _]) => self.wrapped(&a.scaled(1 << (constant(1)? % 32))?, 32),
            (Op::Lshr, [a, _]) => self.floor(a, constant(1)? % 32),
            (Op::Ashr, [a, _]) => {
                let (by, sign) = (constant(1)? % 32, self.floor(a, 31)?);
                self.floor(a, by)?.plus(WORD - (WORD >> by), &sign)
            }
            (Op::And, [a, _]) if !is_bit => {
                let mask = constant(1).filter(|&mask| mask != 0)?;
                let (low, high) = (mask.trailing_zeros(), 32 - mask.leading_zeros());
                (mask.count_ones() == high - low).then_some(())?;
                self.wrapped(a, high)?.plus(-1, &self.wrapped(a, low)?)
            }
            (Op::Or, [a, b]) if is_bit => {
                let orders = [[args[0], args[1]], [args[1], args[0]]];
                if orders.into_iter().any(|order| self.carries_exclude(graph, order).is_some()) {
                    return a.plus(1, b);
                }
                orders.into_iter().find_map(|order| self.long_comparison(graph, order))
            }
            (Op::Or | Op::Xor, [a, b]) if !is_bit && max(0) & max(1) == 0 => a.plus(1, b),
            (Op::Less { signed }, [a, b]) => self.is_less(a, b, signed, &Polynomial::default()),
            (Op::Equal, [a, b]) => Some(Polynomial::constant((a.plus(-1, b)?.divide(32).1.as_constant()? == 0).into())),
            (Op::Select, [condition, a, b]) => {
                let difference = a.plus(-1, b)?;
                let is_simple = difference.as_constant().is_some() || constant(1) == Some(0) || constant(2) == Some(0);
                b.plus(1, &is_simple.then(|| condition.times(&difference))??)
            }
            _ => None,
        }
    }

    /// Whether these are the two carries of x + y + c, or the two borrows of x − y − c, of which at most one is set.
    fn carries_exclude(&self, graph: &Graph, bits: [Id; 2]) -> Option<()> {
        let [first, second] = bits.map(|bit| operands(graph, bit, Op::Less { signed: false }));
        let ([a, b], [c, d]) = (first?, second?);
        let is_bit = |id: Id| graph[id].known.max() <= 1;
        let term = |id: Id| self.equals[id.index()];
        let difference = |x: Id, y: Id| {
            let residue = self.values[x.index()].plus(-1, &self.values[y.index()])?.divide(32).1;
            let is_small = self.range(&residue).is_some_and(|range| *range.start() >= 0 && *range.end() <= 1);
            Some((self.firsts.get(&(Type::Word, residue)).copied(), is_small))
        };
        // With a < b, a is not the largest word, so adding a bit to it does not wrap.
        let carries =
            term(a) == term(d) && difference(c, d).is_some_and(|(id, is_small)| is_small || id.is_some_and(is_bit));
        // With a < b, their difference is not zero, so it is not less than a bit.
        let borrows = is_bit(d) && difference(a, b).is_some_and(|(id, _)| id == Some(term(c)));
        (carries || borrows).then_some(())
    }

    /// a < b, or a = b and c, is a − b − c < 0.
    fn long_comparison(&mut self, graph: &Graph, [less, tie]: [Id; 2]) -> Option<Polynomial> {
        let (Op::Less { signed }, &[a, b]) = (graph[less].op, graph[less].args()) else { return None };
        let [x, y] = operands(graph, tie, Op::And)?;
        let is_tie = |id| operands(graph, id, Op::Equal).is_some_and(|pair| pair == [a, b] || pair == [b, a]);
        let (_, lower) = [(x, y), (y, x)].into_iter().find(|&(equal, _)| is_tie(equal))?;
        let [a, b, lower] = [a, b, lower].map(|id| self.values[id.index()].clone());
        self.is_less(&a, &b, signed, &lower)
    }

    fn is_less(&mut self, a: &Polynomial, b: &Polynomial, signed: bool, borrow: &Polynomial) -> Option<Polynomial> {
        let difference = if signed { self.signed(a)?.plus(-1, &self.signed(b)?)? } else { a.plus(-1, b)? };
        self.floor(&difference.plus(-1, borrow)?, 32)?.scaled(-1)
    }

    fn signed(&mut self, word: &Polynomial) -> Option<Polynomial> {
        word.plus(-WORD, &self.floor(word, 31)?)
    }

    /// The value modulo 2^bits.
    fn wrapped(&mut self, value: &Polynomial, bits: u32) -> Option<Polynomial> {
        let rest = value.divide(bits).1;
        rest.plus(-1 << bits, &self.floor(&rest, bits)?)
    }

    /// ⌊value / 2^bits⌋
    fn floor(&mut self, value: &Polynomial, bits: u32) -> Option<Polynomial> {
        let (quotient, rest) = value.divide(bits);
        let key = (rest, bits);
        if !self.floors.contains_key(&key) {
            let floor = self.new_floor(&key.0, bits)?;
            self.floors.insert(key.clone(), floor);
        }
        quotient.plus(1, &self.floors[&key])
    }

    fn new_floor(&mut self, rest: &Polynomial, bits: u32) -> Option<Polynomial> {
        let range = self.range(rest)?;
        let range = range.start() >> bits..=range.end() >> bits;
        if range.start() == range.end() {
            return Some(Polynomial::constant(*range.start()));
        }
        let zeros = rest.common_zeros();
        if zeros > 0 {
            return self.floor(&rest.divide(zeros).0, bits - zeros);
        }
        self.flattened(rest, bits).or_else(|| Some(self.atom(range, AtomKind::Floor(rest.clone(), bits))))
    }

    /// ⌊(⌊p / 2^j⌋ + q) / 2^k⌋ is ⌊(p + 2^j q) / 2^(j + k)⌋.
    fn flattened(&mut self, rest: &Polynomial, bits: u32) -> Option<Polynomial> {
        let floors = rest.summands().filter_map(|atom| match &self.meaning(atom).kind {
            AtomKind::Floor(inner, shift) => Some((atom, inner, *shift)),
            AtomKind::Term(_) => None,
        });
        let [(atom, inner, shift)] = floors.collect::<Vec<_>>()[..] else { return None };
        let total = Some(bits + shift).filter(|&total| total <= MAX_SHIFT)?;
        let dividend = inner.plus(1 << shift, &rest.plus(-1, &Polynomial::atom(atom))?)?;
        self.floor(&dividend, total)
    }

    fn range(&self, value: &Polynomial) -> Option<RangeInclusive<i128>> {
        value.range(|atom| self.meaning(atom).range.clone())
    }

    fn meaning(&self, atom: Atom) -> &Meaning {
        &self.atoms[atom as usize - 1]
    }

    fn atom(&mut self, range: RangeInclusive<i128>, kind: AtomKind) -> Polynomial {
        self.atoms.push(Meaning { range, kind });
        Polynomial::atom(self.atoms.len() as Atom)
    }
}

fn operands(graph: &Graph, id: Id, op: Op) -> Option<[Id; 2]> {
    graph[id].args().try_into().ok().filter(|_| graph[id].op == op)
}
