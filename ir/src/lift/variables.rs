//! What is carried from one block of the program to the next.
//!
//! Every variable starts as zero, and gets a register only once some block leaves it otherwise. That is what keeps
//! the shadows of values constant across loops.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use waveproof_sim::reg::{Reg, Temp};
use waveproof_sim::uop::{Bit, Block, Builder, Id, Int, IntoInt, Op, Type};

use super::value::Scalar;
use crate::Prim;

/// After this many passes every variable gets a register, which settles them at once.
const MAX_PASSES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Variable {
    /// Whether the lane is waiting to run this block.
    Pending(usize),
    Doubt,
    /// How much the lane has written to one stream of the log.
    LogLength(u8),
    /// The state of the alloca at this instruction.
    Lifetime(usize),
    /// How many times the lane has released memory to other threads, and acquired it from them.
    Releases,
    Acquires,
    /// One of the words that describe an element.
    Part(Holder, usize, usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holder {
    Local(usize),
    /// What a phi will be when its block runs.
    Incoming(usize),
    Result,
    /// The work-item's ids, and whether the lane was active at the start.
    Entry,
}

/// The registers that earlier passes found a need for.
#[derive(Default)]
pub struct Known {
    registers: BTreeMap<Variable, Reg>,
    passes: usize,
}

pub struct Variables<'b> {
    builder: &'b Builder,
    known: RefCell<Known>,
    /// What this block has set.
    values: RefCell<BTreeMap<Variable, Id>>,
    /// What the loops that are open have read as zero.
    taken_for_zero: RefCell<BTreeSet<Variable>>,
    is_first_block: bool,
    is_settled: bool,
}

impl Known {
    /// Gives every variable a register from the start.
    pub fn exhaustive() -> Known {
        Known { passes: MAX_PASSES, ..Known::default() }
    }

    fn register(&mut self, variable: Variable) -> Reg {
        let next = Temp::Variable.vector(self.registers.len() as u32);
        *self.registers.entry(variable).or_insert(next)
    }
}

impl<'b> Variables<'b> {
    pub fn new(builder: &'b Builder, known: Known) -> Self {
        Variables {
            builder,
            known: known.into(),
            values: Default::default(),
            taken_for_zero: Default::default(),
            is_first_block: true,
            is_settled: true,
        }
    }

    pub fn get(&self, variable: Variable) -> Int<'b> {
        let mut known = self.known.borrow_mut();
        match self.values.borrow().get(&variable) {
            Some(&id) => Int::new(self.builder, id),
            None if self.is_first_block => self.builder.word(0),
            None if known.passes >= MAX_PASSES || known.registers.contains_key(&variable) => {
                self.builder.read(known.register(variable))
            }
            None => {
                self.taken_for_zero.borrow_mut().insert(variable);
                self.builder.word(0)
            }
        }
    }

    pub fn set(&self, variable: Variable, value: Int<'b>) {
        self.values.borrow_mut().insert(variable, value.id());
    }

    pub fn set_where(&self, lanes: Bit<'b>, variable: Variable, value: impl IntoInt<'b>) {
        self.set(variable, lanes.select(value, self.get(variable)));
    }

    pub fn load(&self, holder: Holder, prims: &[Prim]) -> Vec<Scalar<'b>> {
        let element = |(index, &prim): (usize, &Prim)| {
            let part = |n| self.get(Variable::Part(holder, index, n));
            let words = |first: usize| Int::from_words(self.builder, (0..prim.words()).map(|n| part(first + n).id()));
            Scalar { poison: part(0).ne(0), ..Scalar::new(prim, words(1)).with_free(words(5)) }
        };
        prims.iter().enumerate().map(element).collect()
    }

    /// With `lanes`, the other lanes keep what they have.
    pub fn store(&self, holder: Holder, value: &[Scalar<'b>], lanes: Option<Bit<'b>>) {
        for (index, element) in value.iter().enumerate() {
            let parts = [(0, element.poison.int())]
                .into_iter()
                .chain((1..).zip(element.bits.words()))
                .chain((5..).zip(element.free.words()));
            for (n, word) in parts {
                match lanes {
                    Some(lanes) => self.set_where(lanes, Variable::Part(holder, index, n), word),
                    None => self.set(Variable::Part(holder, index, n), word),
                }
            }
        }
    }

    /// Ends a block, and returns its writes.
    pub fn flush(&mut self, is_in_loop: bool) -> Vec<(Reg, Id)> {
        let (known, graph, mut writes) = (self.known.get_mut(), self.builder.graph(), Vec::new());
        for (variable, id) in self.values.take() {
            if graph.constant(id) != Some(0) || known.passes >= MAX_PASSES || known.registers.contains_key(&variable) {
                self.is_settled &= !(is_in_loop && self.taken_for_zero.get_mut().contains(&variable));
                let register = known.register(variable);
                writes.extend((graph[id].op != Op::Read(register)).then_some((register, id)));
            }
        }
        if !is_in_loop {
            self.taken_for_zero.take();
        }
        self.is_first_block = false;
        writes
    }

    /// Whether nothing that a loop took for zero turned out not to be.
    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    pub fn into_known(self) -> Known {
        let known = self.known.into_inner();
        Known { passes: known.passes + 1, ..known }
    }

    /// Makes the first block clear every register that it does not write.
    pub fn initialise(&self, first: &mut Block) {
        let (written, zero): (BTreeSet<Reg>, _) =
            (first.writes.iter().map(|&(reg, _)| reg).collect(), first.graph.add_constant(Type::Word, 0));
        first.writes.extend(
            self.known.borrow().registers.values().filter(|reg| !written.contains(reg)).map(|&reg| (reg, zero)),
        );
    }
}
