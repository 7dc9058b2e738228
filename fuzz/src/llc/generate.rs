//! Random functions that are defined for every input, unless a shared value happens to be poison.
//!
//! A value of a wanted type is an argument, a constant, an earlier value, or a *production* of the `vocabulary`, which
//! asks for values in turn. Each function draws on only a few themes of productions and a few types, since a combine
//! needs several instructions of one kind to meet. Every production guards its own operands, so any value may stand for
//! any argument.

use waveproof_sim::target::Target;

use super::print::format_of;
use super::program::{Class, Id, Node, Op, Passing, Program, Ty};
use super::vocabulary::{self, Production, THEMES};
use crate::Rng;

const MAX_ARGUMENTS: usize = 5;
/// A larger program is not built upon.
pub const MAX_PARENT: usize = 40;

pub struct Generator<'d> {
    pub(super) rng: &'d mut Rng,
    pub(super) target: Target,
    program: Program,
    productions: Vec<Production>,
    /// The types that values have where there is a choice.
    integers: [Ty; 2],
    floats: [Ty; 2],
    /// How many more productions may be used, and how deep they may nest.
    fuel: u32,
    depth: u32,
    /// In percent: how often an operand is an earlier value, and an argument is uniform.
    sharing: u32,
    uniformity: u32,
    /// A value that the next operand of its type will be.
    pub(super) pending: Option<Id>,
}

impl<'d> Generator<'d> {
    pub fn new(rng: &'d mut Rng, target: Target) -> Generator<'d> {
        let themes = rng.pick(&[1, 1, 2, 2, 2, 3, 5]);
        let productions = (0..themes).flat_map(|_| rng.pick(THEMES)).copied().collect();
        let elements = rng.pick(&[1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 3, 4]);
        let widths: &[u32] =
            if elements > 1 { &[8, 16, 16, 16, 32, 32, 64] } else { &[8, 16, 16, 32, 32, 32, 32, 32, 32, 64, 64, 64] };
        let odd = [rng.between(2, 63), 24, 48, 128];
        let integers =
            [0, 1].map(|_| Ty::int(if elements == 1 && rng.percent(4) { rng.pick(&odd) } else { rng.pick(widths) }));
        let floats = [0, 1].map(|_| Ty::float(rng.pick(&[16, 16, 32, 32, 32, 64])));
        Generator {
            target,
            program: Program { nodes: Vec::new(), is_kernel: rng.percent(4) },
            productions,
            integers: integers.map(|ty| ty.times(elements)),
            floats: floats.map(|ty| ty.times(elements)),
            fuel: rng.between(2, 9),
            depth: rng.between(2, 5),
            sharing: rng.pick(&[10, 25, 50]),
            uniformity: rng.pick(&[0, 0, 0, 30, 50, 100]),
            pending: None,
            rng,
        }
    }

    pub fn fresh(mut self) -> Program {
        let attempt = |_| {
            let (production, ty) = (self.rng.pick(&self.productions), self.any_type());
            production(&mut self, ty)
        };
        match (0..16).find_map(attempt) {
            Some(result) => self.finish(result),
            // Its themes have nothing for its types or the target.
            None => Generator::new(self.rng, self.target).fresh(),
        }
    }

    /// A program that has another inside it: with more done to its result, or with an argument computed.
    pub fn around(mut self, parent: &Program) -> Program {
        let arguments: Vec<Id> =
            (0..parent.nodes.len()).filter(|&id| matches!(parent.nodes[id].op, Op::Argument(..))).collect();
        let replaced = self.rng.choose(&arguments).copied().filter(|_| self.rng.percent(50));
        self.fuel = self.rng.between(1, 3);
        let mut moved = Vec::new();
        for (id, node) in parent.nodes.iter().enumerate() {
            let operands: Vec<Id> = node.operands.iter().map(|&it| moved[it]).collect();
            moved.push(if replaced == Some(id) {
                self.computed(node.ty)
            } else {
                self.add(node.op.clone(), node.ty, &operands)
            });
        }
        let mut result = moved[parent.result()];
        if replaced.is_none() {
            self.pending = Some(result);
            result = self.computed(self.ty(result));
        }
        self.finish(result)
    }

    fn finish(mut self, mut result: Id) -> Program {
        // Now and then the same step is taken again and again, since some analyses give up at a depth.
        if self.rng.percent(4) {
            let (steps, seed) = ([0, 1].map(|_| self.rng.pick(&self.productions)), self.rng.bits());
            for _ in 0..self.rng.between(2, 6) {
                let outer = std::mem::replace(self.rng, Rng::new(seed, 0));
                for step in steps {
                    (self.pending, self.fuel) = (Some(result), 0);
                    let ty = self.ty(result);
                    result = step(&mut self, ty).unwrap_or(result);
                }
                *self.rng = outer;
            }
        }
        self.program.computing(result)
    }

    /// An operand.
    pub(super) fn value(&mut self, ty: Ty) -> Id {
        if let Some(pending) = self.pending.take_if(|&mut id| self.program.nodes[id].ty == ty) {
            return pending;
        }
        if self.rng.percent(self.sharing)
            && let Some(earlier) = self.earlier(ty, |op| op.name().is_some())
        {
            return earlier;
        }
        if self.fuel > 0 && self.depth > 0 && self.rng.percent(75) || ty.bits == 1 && self.rng.percent(90) {
            return self.computed(ty);
        }
        if self.rng.percent(3) { self.constant(ty) } else { self.argument(ty) }
    }

    /// An operand that is a constant in `percent` of all cases.
    pub(super) fn value_or_constant(&mut self, ty: Ty, percent: u32) -> Id {
        if self.rng.percent(percent) { self.constant(ty) } else { self.value(ty) }
    }

    fn computed(&mut self, ty: Ty) -> Id {
        let outer = self.depth;
        (self.fuel, self.depth) = (self.fuel.saturating_sub(1), outer.saturating_sub(1));
        let themed = (0..6).filter(|_| outer > 0).find_map(|_| self.rng.pick(&self.productions)(self, ty));
        let id = themed.or_else(|| vocabulary::comparison(self, ty));
        let id = id.or_else(|| self.rng.percent(25).then(|| vocabulary::conversion(self, ty)).flatten());
        self.depth = outer;
        id.unwrap_or_else(|| self.argument(ty))
    }

    fn earlier(&mut self, ty: Ty, is_wanted: impl Fn(&Op) -> bool) -> Option<Id> {
        let nodes = self.program.nodes.iter().enumerate();
        let ids: Vec<Id> = nodes.filter(|(_, node)| node.ty == ty && is_wanted(&node.op)).map(|(id, _)| id).collect();
        self.rng.choose(&ids).copied()
    }

    fn argument(&mut self, ty: Ty) -> Id {
        // How a vector of such elements is passed is not modelled.
        if ty.elements > 1 && ty.bits > 32 && !ty.bits.is_power_of_two() {
            let wider = self.argument(ty.of(Ty::int(64)));
            return self.cast("trunc", wider, ty);
        }
        let is_argument = |op: &Op| matches!(op, Op::Argument(..));
        let count = self.program.nodes.iter().filter(|node| is_argument(&node.op)).count();
        if (count >= MAX_ARGUMENTS || self.rng.percent(self.sharing))
            && let Some(earlier) = self.earlier(ty, is_argument)
        {
            return earlier;
        }
        let passing = match self.rng.percent(self.uniformity) {
            true => Passing::Uniform,
            false if ty.bits.is_multiple_of(8) && self.rng.percent(4) => Passing::Memory,
            false => Passing::Divergent,
        };
        self.add(Op::Argument(self.program.nodes.len(), passing), ty, &[])
    }

    pub(super) fn constant(&mut self, ty: Ty) -> Id {
        if self.rng.percent(20)
            && let Some(earlier) = self.earlier(ty, |op| matches!(op, Op::Constant(_)))
        {
            return earlier;
        }
        self.constant_by(ty, |rng| match ty.class {
            Class::Float => format_of(ty).encode(float(rng)).into(),
            _ => rng.integer(ty.bits),
        })
    }

    /// A constant whose elements are mostly all alike.
    pub(super) fn constant_by(&mut self, ty: Ty, mut element: impl FnMut(&mut Rng) -> u128) -> Id {
        let (first, is_splat) = (element(self.rng), self.rng.percent(70));
        let elements = (0..ty.elements).map(|n| if is_splat || n == 0 { first } else { element(self.rng) } & ty.ones());
        let op = Op::Constant(elements.collect());
        self.add(op, ty, &[])
    }

    pub(super) fn number(&mut self, ty: Ty, bits: impl Into<u128>) -> Id {
        self.add(Op::Constant(vec![bits.into() & ty.ones(); ty.elements as usize]), ty, &[])
    }

    pub(super) fn immediate(&mut self, ty: Ty, bits: u32) -> Id {
        self.add(Op::Immediate(vec![bits.into()]), ty, &[])
    }

    pub(super) fn add(&mut self, op: Op, ty: Ty, operands: &[Id]) -> Id {
        self.program.nodes.push(Node { op, ty, operands: operands.to_vec() });
        self.program.result()
    }

    pub(super) fn binary(&mut self, opcode: &'static str, a: Id, b: Id) -> Id {
        self.add(Op::Simple(opcode), self.ty(a), &[a, b])
    }

    pub(super) fn with_number(&mut self, opcode: &'static str, a: Id, bits: impl Into<u128>) -> Id {
        let number = self.number(self.ty(a), bits);
        self.binary(opcode, a, number)
    }

    pub(super) fn cast(&mut self, opcode: &'static str, value: Id, ty: Ty) -> Id {
        if self.ty(value) == ty { value } else { self.add(Op::Cast(opcode), ty, &[value]) }
    }

    /// Truncates an integer, or extends it by `extension`.
    pub(super) fn resize(&mut self, extension: &'static str, value: Id, ty: Ty) -> Id {
        self.cast(if self.ty(value).bits > ty.bits { "trunc" } else { extension }, value, ty)
    }

    /// A call whose result has the type of its first operand, which is the one in its name.
    pub(super) fn call(&mut self, name: &'static str, operands: &[Id]) -> Id {
        self.add(Op::Intrinsic(name, "r"), self.ty(operands[0]), operands)
    }

    pub(super) fn ty(&self, id: Id) -> Ty {
        self.program.nodes[id].ty
    }

    pub(super) fn operands_of(&self, id: Id) -> Vec<Id> {
        self.program.nodes[id].operands.clone()
    }

    pub(super) fn integer_type(&mut self) -> Ty {
        self.rng.pick(&self.integers)
    }

    pub(super) fn float_type(&mut self) -> Ty {
        self.rng.pick(&self.floats)
    }

    pub(super) fn any_type(&mut self) -> Ty {
        if self.rng.percent(65) { self.integer_type() } else { self.float_type() }
    }
}

fn float(rng: &mut Rng) -> f64 {
    let magnitude = match rng.below(10) {
        0 | 1 => 0.0,
        2..=4 => rng.pick(&[0.5, 1.0, 1.0, 2.0, 4.0]),
        5 | 6 => f64::from(rng.between(1, 200)) / 8.0,
        7 => f64::from_bits(u64::from(1023 - 140 + rng.below(270)) << 52),
        8 => rng.pick(&[f64::INFINITY, 255.0, 65504.0, 0.5 * std::f64::consts::FRAC_1_PI]),
        _ => f64::from(rng.below(1 << 24)) / f64::from(1 << rng.below(24)),
    };
    if rng.percent(30) { -magnitude } else { magnitude }
}
