//! Terms as wires, and the search for an input that sets one.

use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::{Rng as _, SeedableRng};
use rustc_hash::FxHashMap;
use waveproof_uop::{FloatOp, Format, Id, Op, Type};

use crate::budget::{Budget, GaveUp};
use crate::circuit::{self, Bits, Circuit, Wire, constant, float_operands, resize};
use crate::sat::Sat;
use crate::sweep::Sweeper;
use crate::terms::{Application, Model, Symbol, Terms, deeper};

/// About a gigabyte in the solver.
const MAX_GATES: usize = 4_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Function {
    Symbol(Symbol),
    Op(Op),
}

/// Free wires that stand for a function's value.
struct Call {
    function: Function,
    args: Bits,
    result: Bits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    /// Wide products and float sums are unknown functions, apart from commuting and passing NaNs on.
    Abstract,
    Exact,
}

pub enum Search {
    Impossible,
    /// The engine agrees with the model.
    Confirmed,
    Unconfirmed,
    Undecided,
}

pub struct Blaster<'a> {
    budget: &'a Budget,
    arithmetic: Arithmetic,
    /// Whether [`Arithmetic::Abstract`] has hidden anything.
    pub abstracted: bool,
    circuit: Circuit,
    wires: FxHashMap<Id, Bits>,
    calls: Vec<Call>,
    call_index: FxHashMap<(Function, Bits), usize>,
    sweeper: Option<Sweeper>,
    sat: Sat,
    /// Whether the solver has the hypotheses. Most goals are impossible without them.
    constrained: bool,
}

impl<'a> Blaster<'a> {
    pub fn new(arithmetic: Arithmetic, budget: &'a Budget) -> Blaster<'a> {
        let (sweeper, sat) = (None, Sat::new(budget));
        Blaster {
            budget,
            arithmetic,
            abstracted: false,
            circuit: Default::default(),
            wires: Default::default(),
            calls: Default::default(),
            call_index: Default::default(),
            sweeper,
            sat,
            constrained: false,
        }
    }

    /// Rebuilds the goals from the bottom up, with one wire for equal bits and one term for equal words.
    pub fn sweep(&mut self, terms: &mut Terms, goals: &mut [(Id, usize)]) -> Result<(), GaveUp> {
        self.sweeper = Some(Sweeper::new(self.budget));
        let (mut rebuilt, mut firsts) = (FxHashMap::<Id, Id>::default(), FxHashMap::<Bits, Id>::default());
        for id in terms.cone(goals.iter().map(|&(goal, _)| goal)) {
            let children: Vec<Id> = terms.children(id).iter().map(|child| rebuilt[child]).collect();
            let new = terms.with_children(id, &children);
            self.budget.spend(terms.take_work())?;
            let wires = self.wires(terms, new)?;
            let value = wires.iter().try_rfold(0u64, |high, &wire| {
                (wire.plain() == Wire::FALSE).then_some(high << 1 | u64::from(wire == Wire::TRUE))
            });
            let ty = terms.builder.graph()[new].ty;
            let first = match (value, ty) {
                (Some(value), Type::Bit) => terms.builder.bit(value == 1).id(),
                (Some(value), Type::Word) => terms.builder.word(value as u32).id(),
                _ => *firsts.entry(wires.clone()).or_insert(new),
            };
            self.wires.insert(id, wires);
            rebuilt.insert(id, first);
        }
        goals.iter_mut().for_each(|(goal, _)| *goal = rebuilt[goal]);
        self.sweeper = None;
        Ok(())
    }

    /// Looks for an input that meets the hypotheses and the goal, for about `work`.
    pub fn search(
        &mut self,
        terms: &Terms,
        hypotheses: &[Id],
        goal: Id,
        work: u64,
        confirm: &mut dyn FnMut(&Model) -> bool,
    ) -> Result<Search, GaveUp> {
        let goal = self.wires(terms, goal)?[0];
        if goal == Wire::FALSE {
            return Ok(Search::Impossible);
        }
        let stop_at = self.budget.left().saturating_sub(work);
        while self.budget.left() > stop_at {
            match self.sat.solve(&self.circuit, &[goal], self.budget.left() - stop_at, self.budget)? {
                Some(false) => return Ok(Search::Impossible),
                Some(true) if self.constrained => {
                    let values = self.assignment()?;
                    if !self.separate_calls(&values) {
                        return Ok(if confirm(&self.model(&values)) { Search::Confirmed } else { Search::Unconfirmed });
                    }
                }
                _ => self.constrain(terms, hypotheses)?,
            }
        }
        Ok(Search::Undecided)
    }

    pub fn constrain(&mut self, terms: &Terms, hypotheses: &[Id]) -> Result<(), GaveUp> {
        if !std::mem::replace(&mut self.constrained, true) {
            for &hypothesis in hypotheses {
                let wire = self.wires(terms, hypothesis)?[0];
                self.sat.assert(&self.circuit, wire);
            }
        }
        Ok(())
    }

    fn wires(&mut self, terms: &Terms, id: Id) -> Result<Bits, GaveUp> {
        if let Some(wires) = self.wires.get(&id) {
            return Ok(wires.clone());
        }
        let args: Vec<Bits> =
            deeper(|| terms.children(id).into_iter().map(|child| self.wires(terms, child)).collect::<Result<_, _>>())?;
        let (node, size) = (terms.builder.graph()[id], self.circuit.gates().len());
        let wires = match (terms.application(id), node.op) {
            (Some(&Application { symbol, .. }), _) => {
                self.call(Function::Symbol(symbol), args.concat(), symbol.width())
            }
            (_, Op::Float(op @ (FloatOp::Approximate(_) | FloatOp::Captured(_)), format)) => self.call(
                Function::Op(Op::Float(op, format)),
                resize(&args[0], format.bits() as usize),
                format.bits() as usize,
            ),
            (_, Op::Float(op @ (FloatOp::Add | FloatOp::Mul | FloatOp::Fma | FloatOp::FmaScaled), format)) => {
                self.commutative_float(op, format, args)?
            }
            (_, Op::Mul | Op::MulHi { .. })
                if self.arithmetic == Arithmetic::Abstract && args.iter().all(|it| is_wide(it)) =>
            {
                self.abstracted = true;
                let operands = [args[0].clone().min(args[1].clone()), args[0].clone().max(args[1].clone())];
                let product = self.call(Function::Op(node.op), operands.concat(), 32);
                self.circuit.bitwise(&product, &constant(node.known.max().into(), 32), Circuit::and)
            }
            (_, op) => self.circuit.micro_op(op, &args),
        };
        self.budget.spend(Budget::TERM + Budget::GATE * (self.circuit.gates().len() - size) as u64)?;
        if size > MAX_GATES {
            return Err(GaveUp::Unsupported(format!("the circuit has over {MAX_GATES} gates")));
        }
        let wires = self.merged(resize(&wires, circuit::width(node.ty)))?;
        self.wires.insert(id, wires.clone());
        Ok(wires)
    }

    fn merged(&mut self, mut wires: Bits) -> Result<Bits, GaveUp> {
        if let Some(sweeper) = &mut self.sweeper {
            sweeper.merge(&self.circuit, &mut wires, self.budget)?;
        }
        Ok(wires)
    }

    /// The arithmetic sees zero in place of a NaN, so it is shared by operands that differ only in order or payload.
    fn commutative_float(&mut self, op: FloatOp, format: Format, mut args: Vec<Bits>) -> Result<Bits, GaveUp> {
        let width = format.bits() as usize;
        let floats: Vec<Bits> = args[..float_operands(op)].iter().map(|arg| resize(arg, width)).collect();
        for (arg, float) in args.iter_mut().zip(&floats) {
            let is_nan = self.circuit.is_nan(format, float);
            let number = self.circuit.select(is_nan, &constant(0, width), float);
            *arg = self.merged(number)?;
        }
        args[..2].sort_unstable();
        let result = match self.arithmetic {
            Arithmetic::Exact => self.circuit.arithmetic(op, format, &args),
            Arithmetic::Abstract => {
                self.abstracted = true;
                self.call(Function::Op(Op::Float(op, format)), args.concat(), width)
            }
        };
        Ok(self.circuit.propagate_nans(format, format, &floats, result))
    }

    fn call(&mut self, function: Function, args: Bits, width: usize) -> Bits {
        let index = *self.call_index.entry((function, args)).or_insert_with_key(|(_, args)| {
            let result = (0..width).map(|_| self.circuit.input()).collect();
            self.calls.push(Call { function, args: args.clone(), result });
            self.calls.len() - 1
        });
        self.calls[index].result.clone()
    }

    /// Every gate's value in the solver's assignment. The inputs that it leaves free are random, so rarely equal.
    fn assignment(&mut self) -> Result<Vec<u64>, GaveUp> {
        let (mut values, mut rng) = (Vec::new(), Rng::seed_from_u64(0));
        for (n, gate) in self.circuit.gates().iter().enumerate() {
            values.push(gate.evaluate(&values).unwrap_or_else(|| self.sat.value(n).map_or(rng.next_u64(), u64::from)));
        }
        self.budget.spend(values.len() as u64).map(|()| values)
    }

    /// Tells the solver of the calls to which it gave equal arguments and different results. False if there are none.
    fn separate_calls(&mut self, values: &[u64]) -> bool {
        let mut firsts = FxHashMap::default();
        let mut found = false;
        for call in &self.calls {
            let first: &Call = firsts.entry((call.function, words(values, &call.args))).or_insert(call);
            if words(values, &first.result) != words(values, &call.result) {
                let same_args = self.circuit.equal(&first.args, &call.args);
                let same_result = self.circuit.equal(&first.result, &call.result);
                let congruent = self.circuit.or(!same_args, same_result);
                self.sat.assert(&self.circuit, congruent);
                found = true;
            }
        }
        found
    }

    fn model(&self, values: &[u64]) -> Model {
        let entry = |call: &Call| {
            let Function::Symbol(symbol) = call.function else { return None };
            Some((Application { symbol, args: words(values, &call.args) }, words(values, &call.result)[0]))
        };
        self.calls.iter().filter_map(entry).collect()
    }
}

/// Whether a factor has more than sixteen bits that vary on their own.
fn is_wide(factor: &[Wire]) -> bool {
    factor.chunk_by(|a, b| a == b).filter(|run| run[0].plain() != Wire::FALSE).count() > 16
}

fn words(values: &[u64], wires: &[Wire]) -> Vec<u32> {
    let word =
        |wires: &[Wire]| wires.iter().rfold(0, |high, wire| high << 1 | wire.read(values[wire.gate()]) as u32 & 1);
    wires.chunks(32).map(word).collect()
}
