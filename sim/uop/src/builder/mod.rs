//! Writing a graph as ordinary expressions.

mod bit;
mod float;
mod int;
mod splice;
mod word;

use std::cell::{Ref, RefCell};

pub use bit::Bit;
pub use float::{Float, Mode};
pub use int::{Int, IntoInt};
pub use splice::Copies;
use waveproof_reg::Reg;

use crate::matrix::Product;
use crate::{Folding, Graph, Id, Op};

/// A graph under construction, shared by the [`Int`], [`Bit`] and [`Float`] handles into it.
#[derive(Debug)]
pub struct Builder(RefCell<Graph>);

impl Builder {
    pub fn new(folding: Folding) -> Builder {
        Builder(RefCell::new(Graph::new(folding)))
    }

    pub fn graph(&self) -> Ref<'_, Graph> {
        self.0.borrow()
    }

    /// Takes the graph out. No handle into it may be used afterwards.
    pub fn take(&self) -> Graph {
        self.0.replace(Graph::new(self.folding()))
    }

    pub fn folding(&self) -> Folding {
        self.graph().folding()
    }

    /// Names the instruction that the next nodes come from.
    pub fn set_origin(&self, instruction: usize) {
        self.0.borrow_mut().set_origin(instruction);
    }

    pub fn origin(&self) -> usize {
        self.graph().origin()
    }

    pub fn add(&self, op: Op, args: &[Id]) -> Id {
        self.0.borrow_mut().add(op, args)
    }

    pub fn word(&self, value: u32) -> Int<'_> {
        Int::new(self, self.0.borrow_mut().word(value))
    }

    pub fn long(&self, value: u64) -> Int<'_> {
        self.word(value as u32).join(self.word((value >> 32) as u32))
    }

    pub fn bit(&self, value: bool) -> Bit<'_> {
        Bit::new(self, self.0.borrow_mut().bit(value))
    }

    pub fn read(&self, reg: Reg) -> Int<'_> {
        Int::new(self, self.add(Op::Read(reg), &[]))
    }

    /// The words of D, from the words that [`Product`] lists.
    pub fn matrix_product<'b>(&'b self, product: &Product, words: impl IntoIterator<Item = Int<'b>>) -> Vec<Int<'b>> {
        let append = |list, word: Int| self.add(Op::Append, &[list, word.id()]);
        let operands = words.into_iter().fold(self.add(Op::EmptyList, &[]), append);
        let result = self.add(Op::Matrix(product.id()), &[operands]);
        (0..product.words(2) as u8).map(|n| Int::new(self, self.add(Op::Item(n), &[result]))).collect()
    }

    pub fn lane_id(&self) -> Int<'_> {
        Int::new(self, self.add(Op::LaneId, &[]))
    }
}
