//! Recognises the operations that lifting spelled out word by word, such as a 64-bit shift or a test for NaN.
//!
//! Equal nodes are one node. So each candidate is built again, by the code that lifting used, and where that lands on
//! a node which was already there, the node *is* the candidate. No pattern is written down, and none can be wrong.

use rustc_hash::FxHashMap;
use waveproof_sim::lift::Single;
use waveproof_sim::uop::{Builder, Float, Folding, Format, Id, Int, Mode, Op, Type};

use super::term::Shape;

/// Candidates grow with the square of the graph.
const MAX_NODES: usize = 400;

/// One word, or the two of a 64-bit value.
pub type Words = Vec<Id>;

#[derive(Clone)]
pub struct Idiom {
    pub shape: Shape,
    pub args: Vec<Words>,
}

/// By the nodes that hold the result.
pub type Idioms = FxHashMap<Words, Idiom>;

/// `pairs` are the 64-bit operands, and `formats` those of the float operands.
pub fn find(single: &Single, pairs: &[Words], formats: &[Format]) -> Idioms {
    if single.graph.len() > MAX_NODES {
        return Idioms::default();
    }
    let builder = Builder::new(Folding::On);
    let mut copies: Vec<Id> = Vec::new();
    for (_, node) in single.graph.nodes() {
        copies.push(builder.add(node.op, &node.args().iter().map(|arg| copies[arg.index()]).collect::<Vec<_>>()));
    }
    let originals = single.graph.nodes().rev().map(|(id, _)| (copies[id.index()], id)).collect();
    let mut search = Search { originals, found: Idioms::default() };

    let int = |words: &[Id]| Int::from_words(&builder, words.iter().map(|id| copies[id.index()]));
    let words: Vec<Int> =
        single.graph.nodes().filter(|(_, node)| node.ty == Type::Word).map(|(id, _)| int(&[id])).collect();
    let joined = single.graph.nodes().filter(|(_, node)| node.op == Op::Join).map(|(_, node)| int(node.args()));
    let longs: Vec<Int> = pairs.iter().map(|pair| int(pair)).chain(joined).collect();
    for &format in formats {
        let values = if format == Format::F64 { &longs } else { &words };
        // One bit of a word is a denormal or zero as well, but nobody means it so.
        let is_float = |value: &&Int| value.len() == 2 || u64::from(value.known().max()) >= format.infinity();
        let variables = values.iter().filter(|value| value.constant().is_none()).filter(is_float);
        variables.for_each(|&bits| search.floats(Float::new(bits, format, Mode(builder.word(0)))));
    }
    for &long in &longs {
        search.counts(long);
        search.addresses(long, &words);
        words.iter().for_each(|&word| search.shifts(long, word));
        longs.iter().filter(|other| other.id() != long.id()).for_each(|&other| search.arithmetic(long, other));
    }
    search.found
}

struct Search {
    /// For a node of the copy, the one that it came from.
    originals: FxHashMap<Id, Id>,
    found: Idioms,
}

impl Search {
    fn floats(&mut self, x: Float) {
        let tests = [
            ("is_nan", x.is_nan()),
            ("is_snan", x.is_signalling()),
            ("is_inf", x.is_infinite()),
            ("is_finite", x.is_finite()),
            ("is_zero", x.is_zero()),
            ("is_denormal", x.is_denormal()),
        ];
        tests.into_iter().for_each(|(name, bit)| self.note(&[bit.id()], Shape::call(name), &[x.bits()]));
        for (name, float) in [("abs", x.abs()), ("neg", -x), ("quiet", x.quiet())] {
            self.note(&ids(float.bits()), Shape::call(name), &[x.bits()]);
        }
    }

    fn counts(&mut self, x: Int) {
        let counts = [
            ("count_ones", x.count_ones()),
            ("leading_zeros", x.leading_zeros()),
            ("trailing_zeros", x.trailing_zeros()),
        ];
        for (name, result) in counts.into_iter().chain([("reverse_bits", x.reverse_bits())]) {
            self.note(&ids(result), Shape::call(name), &[x]);
        }
    }

    fn shifts(&mut self, x: Int, n: Int) {
        self.note(&[x.bit(n).id()], Shape::Index, &[x, n]);
        if n.constant().is_none_or(|amount| amount % 32 != 0) {
            for (operator, result) in [("<<", x << n), (">>", x >> n), (">>s", x.signed() >> n)] {
                self.note(&ids(result), Shape::Infix(operator), &[x, n]);
            }
        }
    }

    /// A base, plus perhaps a register, plus perhaps a constant.
    fn addresses(&mut self, base: Int, words: &[Int]) {
        let is_register = |word: &&Int| matches!(word.builder().graph()[word.id()].op, Op::Read(_));
        let mut starts = vec![base];
        for &index in words.iter().filter(is_register) {
            starts.push(base + index);
            self.note(&ids(base + index), Shape::Infix("+"), &[base, index]);
        }
        for &offset in words.iter().filter(|word| word.constant().is_some()) {
            let offset = offset.signed().long();
            starts.iter().for_each(|&start| self.note(&ids(start + offset), Shape::Infix("+"), &[start, offset]));
        }
    }

    fn arithmetic(&mut self, x: Int, y: Int) {
        for (operator, result) in [("+", x + y), ("-", x - y), ("*", x * y)] {
            self.note(&ids(result), Shape::Infix(operator), &[x, y]);
        }
        for (operator, bit) in [("<", x.lt(y)), ("<s", x.signed().lt(y))] {
            self.note(&[bit.id()], Shape::Infix(operator), &[x, y]);
        }
    }

    fn note(&mut self, result: &[Id], shape: Shape, args: &[Int]) {
        let original =
            |copies: &[Id]| copies.iter().map(|id| self.originals.get(id).copied()).collect::<Option<Words>>();
        let Some(result) = original(result) else { return };
        let Some(args) = args.iter().map(|&arg| original(&ids(arg))).collect::<Option<Vec<_>>>() else { return };
        // Folding may lead back to an operand or to what it was made of, as in -(-x).
        if args.iter().flatten().max() < result.iter().max() {
            self.found.entry(result).or_insert(Idiom { shape, args });
        }
    }
}

fn ids(value: Int) -> Words {
    value.words().map(Int::id).collect()
}
