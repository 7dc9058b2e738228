use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use waveproof_reg::Reg;
use waveproof_uop::{Bit, Builder, Folding, Graph, Id, Int, MAX_ARGS, Op, Type, eval};

use super::{Algebra, Equal};
use crate::samples;

/// Expressions of the kinds that the algebra knows, with enough of the others to make atoms.
fn random_graph(rng: &mut Rng) -> Graph {
    let builder = Builder::new(if rng.random_ratio(1, 4) { Folding::Off } else { Folding::On });
    let mut words: Vec<Int> = (0..3).map(|n| builder.read(Reg::S(n))).collect();
    let mut bits: Vec<Bit> = vec![builder.bit(false), words[0].bit(0)];
    for _ in 0..14 {
        let [a, b, c, d] = [(); 4].map(|()| match rng.random_ratio(1, 6) {
            true => builder.word(samples::bits(rng, 32) as u32),
            false => words.choose(rng).unwrap().with_sign(rng.random_ratio(1, 4)),
        });
        let (flag, other, amount) = (*bits.choose(rng).unwrap(), *bits.choose(rng).unwrap(), rng.random_range(0..32));
        let (value, bit) = match rng.random_range(0..16) {
            0 | 1 => a.carrying_add(b, flag),
            2 => a.borrowing_sub(b, flag),
            3 => a.join(b).carrying_add(c.join(d), flag),
            4 => (a.join(b) - c.join(d), a.join(b).with_sign(rng.random()).lt(c.join(d))),
            5 => (a.widening_mul(b), a.lt(b)),
            6 => (a.join(b) * c.join(d), a.eq(b)),
            7 => (a << amount, a.is_negative()),
            8 => (a >> amount, flag | other),
            9 => (a & samples::bits(rng, 32), a.lt(b) | c.lt(d)),
            10 => (a << amount | b.unsigned() >> ((32 - amount) % 32), a.lt(b) | a.eq(b) & flag),
            11 => (flag.select(a, if rng.random() { b } else { builder.word(0) }), !flag),
            12 => (a.half(0) * b.half(1) + c.byte(amount as u32 % 4), (a + b).lt(a) | (a + b + c).lt(a + b)),
            13 => (!a ^ b, a.lt(b) | (a - b).lt(c)),
            14 => (a.join(b) >> amount, flag & other),
            _ => (a - b + flag.int(), (a + b).eq(a + c)),
        };
        words.extend(value.words());
        bits.push(bit);
    }
    builder.take()
}

fn evaluate(graph: &Graph, inputs: [u64; 3]) -> Vec<i128> {
    let mut values: Vec<i128> = Vec::new();
    for (_, node) in graph.nodes() {
        let mut args = [0; MAX_ARGS];
        args.iter_mut().zip(node.args()).for_each(|(value, arg)| *value = values[arg.index()] as u64);
        let value = if let Op::Read(Reg::S(n)) = node.op { inputs[usize::from(n)] } else { eval(node.op, args) };
        values.push(if node.ty == Type::Bit { value & 1 } else { value }.into());
    }
    values
}

/// Checks the invariant itself, which covers every rewrite whether or not it happens to merge two terms.
#[test]
fn each_polynomial_has_the_value_of_its_term() {
    let (rng, mut merged) = (&mut Rng::seed_from_u64(3), 0);
    for _ in 0..1500 {
        let (graph, mut algebra) = (random_graph(rng), Algebra::default());
        let equals: Vec<(Id, Equal)> = graph.nodes().map(|(id, _)| (id, algebra.equal(&graph, id))).collect();
        merged += equals.iter().filter(|(id, equal)| matches!(equal, Equal::Term(first) if first != id)).count();
        for _ in 0..24 {
            let inputs = [(); 3].map(|()| samples::bits(rng, 32));
            let values = evaluate(&graph, inputs);
            let mut atoms: Vec<i128> = Vec::new();
            let value_of = |polynomial: &super::Polynomial, atoms: &[i128]| {
                polynomial.range(|atom| atoms[atom as usize - 1]..=atoms[atom as usize - 1]).map(|range| *range.start())
            };
            for meaning in &algebra.atoms {
                let value = match &meaning.kind {
                    super::AtomKind::Term(id) => values[id.index()],
                    super::AtomKind::Floor(dividend, bits) => value_of(dividend, &atoms).unwrap() >> bits,
                };
                assert!(meaning.range.contains(&value), "{graph:?} on {inputs:x?}");
                atoms.push(value);
            }
            for (id, equal) in &equals {
                let value = values[id.index()];
                assert!(
                    value_of(&algebra.values[id.index()], &atoms).is_none_or(|it| it == value),
                    "{id:?} of {graph:?}"
                );
                match *equal {
                    Equal::Constant(constant) => assert_eq!(value, constant.into()),
                    Equal::Term(first) => assert_eq!(value, values[first.index()]),
                }
            }
        }
    }
    assert!(merged > 1000, "only {merged} terms merged");
}

fn assert_merges<'b>(builder: &'b Builder, a: Int<'b>, b: Int<'b>) {
    let (graph, mut algebra) = (builder.graph(), Algebra::default());
    let ids = |value: Int| value.words().map(Int::id).collect::<Vec<_>>();
    for (a, b) in ids(a).into_iter().zip(ids(b)) {
        assert_eq!(algebra.value(&graph, a), algebra.value(&graph, b));
    }
}

#[test]
fn long_sums_and_products_meet_in_any_order() {
    let builder = &Builder::new(Folding::On);
    let [a, b, c] = [0, 2, 4].map(|n| builder.read(Reg::S(n)).join(builder.read(Reg::S(n + 1))));
    assert_merges(builder, a + b + c, c + a + b);
    assert_merges(builder, a - b + c, a - (b - c));
    assert_merges(builder, a * (b + c), c * a + a * b);
    assert_merges(builder, a.resize(4) * b, b.resize(4) * a);
}

#[test]
fn a_product_of_halves_is_the_product() {
    let builder = &Builder::new(Folding::On);
    let [x, y] = [0, 1].map(|n| builder.read(Reg::S(n)));
    let part = |i: u32, j: u32| (x.half(i) * y.half(j)).long() << u64::from(16 * (i + j));
    assert_merges(builder, x.widening_mul(y), part(0, 0) + part(0, 1) + part(1, 0) + part(1, 1));
}
