//! Formulas without lanes or effects: lanewise micro-ops over unknown functions.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use waveproof_reg::{Reg, Temp};
use waveproof_uop::{Builder, Id, Int, Op, Space, Type};

use crate::algebra::{Algebra, Equal, Polynomial};

/// A function from words to a word, of which nothing is known but its width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// The first is the lane in which the claim fails.
    Lane(u32),
    /// An input. A vector register takes the lane.
    Register(Reg),
    /// Takes the low word of an address, and its high word or bank: the byte there after this many stores.
    Memory { space: Space, stores: u32 },
    /// Takes an address: the byte in this side's constant data.
    Image(usize),
    /// Takes the lane: a word that the atomic at this place among the stores returns.
    Returned { space: Space, stores: u32, word: usize },
    /// A node of the wave's graph that depends on lanes which the formula leaves out. A per-lane one takes the lane.
    Summary(Id),
}

impl Symbol {
    pub fn width(self) -> usize {
        if matches!(self, Symbol::Memory { .. } | Symbol::Image(_)) { 8 } else { 32 }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Application<T> {
    pub symbol: Symbol,
    pub args: Vec<T>,
}

/// The values of the unknown functions, where they matter.
pub type Model = Vec<(Application<u32>, u32)>;

/// Is there an input that meets every hypothesis and some goal?
#[derive(Clone, Debug, Default)]
pub struct Formula {
    pub hypotheses: Vec<Id>,
    /// Each with the index of its label.
    pub goals: Vec<(Id, usize)>,
}

/// A graph in which a read of temporary n is application n. Its arguments come before it, as operands do.
pub struct Terms<'t> {
    pub builder: &'t Builder,
    applications: Vec<Application<Id>>,
    shared: FxHashMap<Application<Id>, Id>,
    algebra: Algebra,
    /// Whether terms that the algebra finds equal become one.
    normalises: bool,
    assumed: Option<(Id, bool)>,
    /// Whether any term has relied on [`Terms::assume`].
    pub used_assumption: bool,
}

impl<'t> Terms<'t> {
    pub fn new(builder: &'t Builder, normalises: bool) -> Terms<'t> {
        Terms {
            builder,
            applications: Default::default(),
            shared: Default::default(),
            algebra: Default::default(),
            normalises,
            assumed: None,
            used_assumption: false,
        }
    }

    pub fn add(&mut self, op: Op, args: &[Id]) -> Id {
        self.canonical(self.builder.add(op, args))
    }

    pub fn apply(&mut self, symbol: Symbol, args: &[Id]) -> Int<'t> {
        let read = *self.shared.entry(Application { symbol, args: args.to_vec() }).or_insert_with_key(|application| {
            self.applications.push(application.clone());
            self.builder.read(Temp::Local.scalar(self.applications.len() as u32 - 1)).id()
        });
        Int::new(self.builder, read) & ((1 << symbol.width()) - 1)
    }

    pub fn application(&self, id: Id) -> Option<&Application<Id>> {
        let Op::Read(Reg::ScalarTemp(Temp::Local, n)) = self.builder.graph()[id].op else { return None };
        self.applications.get(n as usize)
    }

    /// The operands of a micro-op, or the arguments of an application.
    pub fn children(&self, id: Id) -> Vec<Id> {
        self.application(id).map_or_else(|| self.builder.graph()[id].args().to_vec(), |it| it.args.clone())
    }

    /// The same operation on other children.
    pub fn with_children(&mut self, id: Id, children: &[Id]) -> Id {
        let op = self.builder.graph()[id].op;
        match self.application(id) {
            Some(application) if application.args == children => id,
            Some(application) => self.apply(application.symbol, children).id(),
            None => self.add(op, children),
        }
    }

    /// The terms that these depend on, themselves included, children first.
    pub fn cone(&self, roots: impl IntoIterator<Item = Id>) -> Vec<Id> {
        let mut reached = vec![false; self.builder.graph().len()];
        let (mut cone, mut stack): (Vec<Id>, Vec<Id>) = (Vec::new(), roots.into_iter().collect());
        while let Some(id) = stack.pop() {
            if !std::mem::replace(&mut reached[id.index()], true) {
                cone.push(id);
                stack.extend(self.children(id));
            }
        }
        cone.sort_unstable();
        cone
    }

    /// A constant, or the first term that is known to be equal to this one.
    pub fn canonical(&mut self, id: Id) -> Id {
        if !self.normalises {
            return id;
        }
        let (equal, ty) = {
            let graph = self.builder.graph();
            (self.algebra.equal(&graph, id), graph[id].ty)
        };
        match (equal, self.assumed) {
            (Equal::Constant(value), _) if ty == Type::Bit => self.builder.bit(value == 1).id(),
            (Equal::Constant(value), _) => self.builder.word(value).id(),
            (Equal::Term(first), Some((bit, value))) if first == bit => {
                self.used_assumption = true;
                self.builder.bit(value).id()
            }
            (Equal::Term(first), _) => first,
        }
    }

    /// From now on, this canonical bit, if any, is this constant.
    pub fn assume(&mut self, bit: Option<(Id, bool)>) {
        self.assumed = bit;
    }

    /// The work that the algebra has done since the last call.
    pub fn take_work(&mut self) -> u64 {
        std::mem::take(&mut self.algebra.work)
    }

    pub fn polynomial(&mut self, word: Id) -> Rc<Polynomial> {
        self.algebra.value(&self.builder.graph(), word)
    }
}

/// Runs a step of a recursion that is as deep as a program is long.
pub fn deeper<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, step)
}
