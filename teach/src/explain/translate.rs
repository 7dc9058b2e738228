//! From micro-ops to [`Terms`]: registers get their names, and the two words of a 64-bit value become one.

use rustc_hash::FxHashMap;
use waveproof_sim::reg::{Reg, RegRange};
use waveproof_sim::state::Named;
use waveproof_sim::target::Wave;
use waveproof_sim::uop::{Dot, FloatOp, Format, Function, Graph, Id, MAX_ARGS, Op, Rounding, Space, Type, eval};

use super::idioms::{Idiom, Idioms};
use super::term::{Shape, Term, Terms};
use crate::lanes::Notation;

/// How deep an expression of the lane's number is followed.
const LANE_DEPTH: usize = 8;

pub struct Translator<'g> {
    pub graph: &'g Graph,
    pub terms: Terms,
    wave: Wave,
    idioms: Idioms,
    words: FxHashMap<Id, Term>,
    pairs: FxHashMap<[Id; 2], Option<Term>>,
}

impl<'g> Translator<'g> {
    pub fn new(graph: &'g Graph, idioms: Idioms, wave: Wave) -> Self {
        let mut translator = Translator {
            graph,
            terms: Terms::default(),
            wave,
            idioms,
            words: Default::default(),
            pairs: Default::default(),
        };
        // In this order, no translation recurses far.
        graph.nodes().filter(|(_, node)| node.ty != Type::Nothing).for_each(|(id, _)| _ = translator.term(id));
        translator
    }

    pub fn term(&mut self, id: Id) -> Term {
        self.words.get(&id).copied().unwrap_or_else(|| {
            let term = self.idiom(&[id]).unwrap_or_else(|| self.plain(id));
            self.words.insert(id, term);
            term
        })
    }

    /// Two words as one expression, if they are the halves of one.
    pub fn pair(&mut self, halves: [Id; 2]) -> Option<Term> {
        self.pairs.get(&halves).copied().unwrap_or_else(|| {
            let term = self.idiom(&halves).or_else(|| self.matched_pair(halves));
            self.pairs.insert(halves, term);
            term
        })
    }

    /// The bytes that a load, a store or an atomic touches.
    pub fn place(&mut self, space: Space, bytes: u8, address: [Id; 2]) -> Term {
        let name = self.terms.leaf(format!("{}_b{}", snake_case(space), 8 * bytes));
        let address =
            if matches!(space, Space::Lds | Space::Scratch) { self.term(address[0]) } else { self.value(&address) };
        self.terms.add(Shape::Index, &[name, address])
    }

    pub fn is_active(&self, bit: Id) -> bool {
        self.graph[bit].op == Op::LaneBit && self.graph[self.graph[bit].args()[0]].op == Op::Read(Reg::ExecLo)
    }

    /// What a condition asks beyond that the lane is active.
    pub fn guard(&mut self, bit: Id) -> Option<Term> {
        match (self.graph[bit].op, self.graph[bit].args()) {
            _ if self.is_active(bit) || self.graph.constant(bit) == Some(1) => None,
            (Op::And, &[a, b]) => match (self.guard(a), self.guard(b)) {
                (Some(a), Some(b)) => Some(self.terms.add(Shape::Infix("&&"), &[a, b])),
                (a, b) => a.or(b),
            },
            _ => Some(self.term(bit)),
        }
    }

    /// The matrix product whose words these start with, and how many it has.
    pub fn product(&mut self, words: impl Iterator<Item = Id>) -> Option<(Term, u8)> {
        let (graph, mut words) = (self.graph, words.peekable());
        let &product = graph[*words.peek()?].args().first()?;
        let Op::Matrix(shape) = graph[product].op else { return None };
        let count = shape.get().words(2) as u8;
        (0..count)
            .all(|n| words.next().is_some_and(|word| graph[word].op == Op::Item(n)))
            .then(|| (self.term(product), count))
    }

    fn tuple(&mut self, words: &[Id]) -> Term {
        let ops = words.iter().map(|&word| self.graph[word].op);
        let range = |first| RegRange { first, count: words.len() as u8 };
        match self.graph[words[0]].op {
            Op::Read(first) if ops.eq(range(first).regs().map(Op::Read)) => self.terms.leaf(range(first)),
            _ if words.iter().all(|&word| word == words[0]) => self.term(words[0]),
            _ => self.apply(Shape::call("words"), words),
        }
    }

    fn value(&mut self, words: &[Id]) -> Term {
        let &[low, high] = words else { return self.term(words[0]) };
        self.pair([low, high]).unwrap_or_else(|| match self.graph.constant(high) {
            Some(0) => self.apply(Shape::call("u64"), &[low]),
            _ => self.apply(Shape::call("join"), &[high, low]),
        })
    }

    fn idiom(&mut self, result: &[Id]) -> Option<Term> {
        let Idiom { shape, args } = self.idioms.remove(result)?;
        let args: Vec<Term> = args.iter().map(|words| self.value(words)).collect();
        Some(self.terms.add(shape, &args))
    }

    fn apply(&mut self, shape: Shape, args: &[Id]) -> Term {
        let args: Vec<Term> = args.iter().map(|&arg| self.term(arg)).collect();
        self.terms.add(shape, &args)
    }

    fn matched_pair(&mut self, [low, high]: [Id; 2]) -> Option<Term> {
        let (a, b) = (self.graph[low].args(), self.graph[high].args());
        match (self.graph[low].op, self.graph[high].op) {
            (Op::Read(first), Op::Read(second)) if first.offset(1) == Some(second) => {
                Some(self.terms.leaf(RegRange { first, count: 2 }))
            }
            (Op::Const(low), Op::Const(high)) => {
                Some(self.terms.leaf(number(u64::from(high) << 32 | u64::from(low), 2)))
            }
            (Op::Low, Op::High) if a == b => Some(self.term(a[0])),
            (Op::Ballot { word: 0 }, Op::Ballot { word: 1 }) if a == b => Some(self.apply(Shape::call("ballot"), a)),
            (Op::Not, Op::Not) => self.pair([a[0], b[0]]).map(|inner| self.terms.add(Shape::Prefix("~"), &[inner])),
            (Op::Select, Op::Select) if a[0] == b[0] => {
                let args = [self.term(a[0]), self.pair([a[1], b[1]])?, self.pair([a[2], b[2]])?];
                Some(self.terms.choice(args[0], args[1], args[2]))
            }
            (op @ (Op::And | Op::Or | Op::Xor), other) if op == other => {
                self.paired_operands(operator(op, Type::Word)?, a, b)
            }
            _ => None,
        }
    }

    /// The operation commutes, so the high words may be the other way round.
    fn paired_operands(&mut self, operator: &'static str, low: &[Id], high: &[Id]) -> Option<Term> {
        let args = [0, 1]
            .into_iter()
            .find_map(|n| Some([self.pair([low[0], high[n]])?, self.pair([low[1], high[1 - n]])?]))?;
        Some(self.terms.add(Shape::Infix(operator), &args))
    }

    fn plain(&mut self, id: Id) -> Term {
        let (graph, node) = (self.graph, &self.graph[id]);
        let is = |id: Id, value: u64| graph.constant(id) == Some(value);
        match (node.op, node.args()) {
            (Op::Const(value), _) => self.terms.leaf(number(value.into(), 1)),
            (Op::Bool(value), _) => self.terms.leaf(value),
            (Op::Read(reg), _) if self.wave == Wave::W32 => self.terms.leaf(register(reg.into(), self.wave)),
            (Op::Read(reg), _) => self.terms.leaf(reg),
            (Op::LaneId, _) => self.terms.leaf("lane"),
            (Op::Not, &[bit]) if node.ty == Type::Bit => self.negation(bit),
            (Op::Not, args) => self.apply(Shape::Prefix("~"), args),
            (Op::Select, &[bit, set, clear]) if is(set, 1) && is(clear, 0) => self.term(bit),
            (Op::Select, &[bit, set, clear]) if is(set, 0) && is(clear, 1) => self.negation(bit),
            (Op::Select, &[bit, set, clear]) => {
                let [bit, set, clear] = [bit, set, clear].map(|id| self.term(id));
                self.terms.choice(bit, set, clear)
            }
            (Op::Equal, &[masked, zero])
                if is(zero, 0)
                    && let Some(bit) = self.one_bit(masked) =>
            {
                self.terms.add(Shape::Prefix("!"), &[bit])
            }
            (Op::And, &[a, b]) if node.ty == Type::Bit && self.holds_in_every_lane(a) => self.term(b),
            (Op::And, &[a, b]) if node.ty == Type::Bit && self.holds_in_every_lane(b) => self.term(a),
            (Op::Equal, &[scc, zero]) if graph[scc].op == Op::Read(Reg::Scc) && is(zero, 0) => {
                self.apply(Shape::Prefix("!"), &[scc])
            }
            (Op::And, &[a, b]) if graph[a].op == Op::Equal && graph[b].op == Op::Equal => {
                let halves = [[a, b], [b, a]].map(|halves| halves.map(|half| graph[half].args()));
                let whole = halves.into_iter().find_map(|[low, high]| self.paired_operands("==", low, high));
                whole.unwrap_or_else(|| self.apply(Shape::Infix("&&"), &[a, b]))
            }
            (Op::Add, &[a, b]) if graph.constant(b).is_some_and(|addend| (-64..0).contains(&(addend as i32))) => {
                let args = [self.term(a), self.terms.leaf(-(graph.constant(b).unwrap_or(0) as i32))];
                self.terms.add(Shape::Infix("-"), &args)
            }
            (Op::Sub, &[zero, a]) if is(zero, 0) => self.apply(Shape::Prefix("-"), &[a]),
            (Op::Join, halves) => self.value(halves),
            (Op::LaneBit, halves) => {
                let args = [self.value(&halves[..self.wave.mask_words()]), self.terms.leaf("lane")];
                self.terms.add(Shape::Index, &args)
            }
            (Op::Ballot { .. }, args) if self.wave == Wave::W32 => self.apply(Shape::call("ballot"), args),
            (Op::Ballot { word }, args) => {
                self.apply(Shape::call(["ballot_low", "ballot_high"][usize::from(word)]), args)
            }
            (Op::Float(op, format), args) => self.float(op, format, args),
            (Op::Dot(Dot { factors: [a, b], result, .. }), args) => {
                let args = &args[..if is(args[3], 0) { 3 } else { 4 }];
                self.apply(Shape::Call(format!("dot_{a}_{b}_to_{result}")), args)
            }
            (Op::Matrix(product), &[list]) => {
                let (mut words, mut args) = (graph.items(list), Vec::new());
                let extras = words.split_off((0..3).map(|matrix| product.get().words(matrix)).sum());
                for matrix in 0..3 {
                    args.push(self.tuple(&words.drain(..product.get().words(matrix)).collect::<Vec<_>>()));
                }
                // The last says whether it saturates.
                let shown = extras.len() - usize::from(is(extras[extras.len() - 1], 0));
                args.extend(extras[..shown].iter().map(|&word| self.term(word)));
                let accuracy = if product.get().is_approximate { "approx_" } else { "" };
                self.terms.add(Shape::Call(format!("{accuracy}matmul_add_{product:?}")), &args)
            }
            (Op::Item(n), &[product]) => {
                let args = [self.term(product), self.terms.leaf(n)];
                self.terms.add(Shape::Index, &args)
            }
            (Op::Load { space, bytes }, &[low, high, lanes]) => {
                let loaded = self.place(space, bytes, [low, high]);
                self.guarded(loaded, lanes)
            }
            (Op::Atomic { space, op, double }, &[low, high, lanes, value, second]) => {
                let mut args = vec![self.place(space, if double { 8 } else { 4 }, [low, high]), self.term(value)];
                args.extend((graph.constant(second).is_none()).then(|| self.term(second)));
                let old = self.terms.add(Shape::Call(format!("atomic_{}", snake_case(op))), &args);
                self.guarded(old, lanes)
            }
            (op, args) => {
                self.apply(operator(op, node.ty).map_or_else(|| Shape::Call(snake_case(op)), Shape::Infix), args)
            }
        }
    }

    /// `(x >> n) & 1` as `x[n]`.
    fn one_bit(&mut self, id: Id) -> Option<Term> {
        let graph = self.graph;
        let (Op::And, &[shifted, mask]) = (graph[id].op, graph[id].args()) else { return None };
        let (Op::Lshr, &[bits, n], Some(1)) = (graph[shifted].op, graph[shifted].args(), graph.constant(mask)) else {
            return None;
        };
        let bits = match graph.constant(bits) {
            Some(nibble @ 0..16) => self.terms.leaf(format!("{nibble:#06b}")),
            _ => self.term(bits),
        };
        let n = self.term(n);
        Some(self.terms.add(Shape::Index, &[bits, n]))
    }

    /// Such as DPP's row mask, when it masks nothing.
    fn holds_in_every_lane(&self, bit: Id) -> bool {
        (0..self.wave.lanes() as u64)
            .all(|lane| self.in_lane(bit, lane, LANE_DEPTH).is_some_and(|value| value & 1 == 1))
    }

    /// The value of a node that depends on nothing but the lane's number.
    fn in_lane(&self, id: Id, lane: u64, depth: usize) -> Option<u64> {
        let (node, mut values) = (&self.graph[id], [0; MAX_ARGS]);
        if !node.op.is_lanewise() {
            return (node.op == Op::LaneId).then_some(lane);
        }
        for (value, &arg) in values.iter_mut().zip(node.args()) {
            *value = self.in_lane(arg, lane, depth.checked_sub(1)?)?;
        }
        Some(eval(node.op, values) & if node.ty == Type::Bit { 1 } else { !0 })
    }

    fn guarded(&mut self, value: Term, lanes: Id) -> Term {
        let zero = self.terms.leaf(0);
        self.guard(lanes).map_or(value, |guard| self.terms.add(Shape::Choice, &[guard, value, zero]))
    }

    fn negation(&mut self, bit: Id) -> Term {
        let term = self.term(bit);
        let (shape, args) = self.terms.get(term);
        let opposite = match shape {
            Shape::Prefix("!") => return args[0],
            Shape::Infix("==") => "!=",
            Shape::Infix("<") => ">=",
            Shape::Infix("<s") => ">=s",
            _ => return self.terms.add(Shape::Prefix("!"), &[term]),
        };
        let args = args.to_vec();
        self.terms.add(Shape::Infix(opposite), &args)
    }

    fn float(&mut self, op: FloatOp, format: Format, args: &[Id]) -> Term {
        let (own, mut terms) = (snake_case(format), Vec::new());
        let integer = |signed| if signed { "i32" } else { "u32" };
        let name = match op {
            FloatOp::Convert { from } => format!("{}_to_{own}", snake_case(from)),
            FloatOp::FromInt { signed } => format!("{}_to_{own}", integer(signed)),
            FloatOp::ToInt { signed } => format!("{own}_to_{}", integer(signed)),
            FloatOp::RoundToIntegral(rounding) => format!("round_{}_{own}", snake_case(rounding)),
            FloatOp::Captured(function) | FloatOp::Approximate(function) | FloatOp::AtBound(function, _) => {
                let is_exact = matches!(op, FloatOp::Captured(_)) && !Op::Float(op, format).is_approximate();
                let unit = if matches!(function, Function::Sin | Function::Cos) { "_turns" } else { "" };
                format!("{}_{}{unit}_{own}", if is_exact { "hardware" } else { "approx" }, snake_case(function))
            }
            _ => format!("{}_{own}", snake_case(op)),
        };
        for (index, &arg) in args.iter().enumerate() {
            let is_rounding = op.rounds() && index + 1 == args.len();
            let is_float = match op {
                FloatOp::Add | FloatOp::Mul | FloatOp::Fma | FloatOp::Less | FloatOp::Equal => true,
                FloatOp::FmaScaled => index < 3,
                _ => false,
            };
            match self.graph.constant(arg) {
                // The `flush` around it says the rest.
                Some(code) if is_rounding && Rounding::from_code(code) == Rounding::NearestEven => {}
                Some(code) if is_rounding => terms.push(self.terms.leaf(snake_case(Rounding::from_code(code)))),
                Some(bits) if is_float => terms.push(self.terms.leaf(Notation::Float(format).show(bits))),
                _ => terms.push(self.term(arg)),
            }
        }
        self.terms.add(Shape::Call(name), &terms)
    }
}

/// In wave32, `exec` and `vcc` are their low halves.
pub fn register(range: RegRange, wave: Wave) -> String {
    let named = Named::all([range.first], wave).pop().filter(|named| named.range == range);
    named.map_or_else(|| range.to_string(), |named| named.name)
}

fn operator(op: Op, ty: Type) -> Option<&'static str> {
    Some(match (op, ty) {
        (Op::And, Type::Bit) => "&&",
        (Op::Or, Type::Bit) => "||",
        (Op::Xor, Type::Bit) => "!=",
        (Op::And, _) => "&",
        (Op::Or, _) => "|",
        (Op::Xor, _) => "^",
        (Op::Add, _) => "+",
        (Op::Sub, _) => "-",
        (Op::Mul, _) => "*",
        (Op::Shl, _) => "<<",
        (Op::Lshr, _) => ">>",
        (Op::Ashr, _) => ">>s",
        (Op::Equal, _) => "==",
        (Op::Less { signed: false }, _) => "<",
        (Op::Less { signed: true }, _) => "<s",
        _ => return None,
    })
}

fn number(value: u64, words: u32) -> String {
    let all = u64::MAX >> (64 - 32 * words);
    match (value, all - value) {
        (0..=64, _) => value.to_string(),
        (_, 0) => "-1".to_owned(),
        (_, complement @ 1..=64) => format!("~{complement}"),
        _ => format!("{value:#x}"),
    }
}

/// A variant's own name: `MulHi { signed: true }` is `mul_hi_signed`.
fn snake_case(variant: impl std::fmt::Debug) -> String {
    let name = format!("{variant:?}").replace(" { signed: true }", "Signed").replace(" { signed: false }", "");
    let spell = |(index, letter): (usize, char)| {
        (index > 0 && letter.is_uppercase()).then_some('_').into_iter().chain([letter.to_ascii_lowercase()])
    };
    name.char_indices().flat_map(spell).collect()
}
