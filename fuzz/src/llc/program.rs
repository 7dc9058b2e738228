//! A function of LLVM IR as a graph of values, which is easy to grow and to cut.
//!
//! Control flow is a kind of value: a [`Op::Branch`] is a select whose arms are computed only if they are taken. So any
//! node may be replaced by any earlier one of its type, and the function stays valid.

use rustc_hash::FxHashMap;

pub type Id = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    Int,
    Float,
    /// An integer with its overflow bit.
    Flagged,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ty {
    pub class: Class,
    pub bits: u32,
    /// 1 for a scalar.
    pub elements: u32,
}

impl Ty {
    pub const BOOL: Ty = Ty::int(1);
    pub const WORD: Ty = Ty::int(32);

    pub const fn int(bits: u32) -> Ty {
        Ty { class: Class::Int, bits, elements: 1 }
    }

    pub const fn float(bits: u32) -> Ty {
        Ty { class: Class::Float, bits, elements: 1 }
    }

    pub const fn times(self, elements: u32) -> Ty {
        Ty { elements, ..self }
    }

    /// As many elements of another type.
    pub fn of(self, element: Ty) -> Ty {
        element.times(self.elements)
    }

    pub fn size(self) -> u32 {
        self.bits * self.elements
    }

    pub fn ones(self) -> u128 {
        u128::MAX >> (128 - self.bits)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Passing {
    Divergent,
    Uniform,
    /// Loaded through a pointer.
    Memory,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// The number only tells arguments apart.
    Argument(usize, Passing),
    /// The bits of each element.
    Constant(Vec<u128>),
    /// A constant that has to stay one.
    Immediate(Vec<u128>),
    /// Its operands have one type, which is written once: `add`, `fneg`, `icmp ult`.
    Simple(&'static str),
    /// Each operand has its type written: `select`, `shufflevector`.
    Mixed(&'static str),
    Cast(&'static str),
    /// `extractvalue`
    Field(u8),
    /// Its name after `llvm.`, and the types that are part of the name: `r` for the result's, or an operand's index.
    Intrinsic(&'static str, &'static str),
    /// The operands are those of a select.
    Branch,
    /// Applies a binary instruction to its first two operands, and again to the result and the second, as many more
    /// times as the third says.
    Loop(&'static str),
}

impl Op {
    /// `None` for an argument or a constant.
    pub fn name(&self) -> Option<&'static str> {
        match *self {
            Op::Argument(..) | Op::Constant(_) | Op::Immediate(_) => None,
            Op::Simple(name) | Op::Mixed(name) | Op::Cast(name) | Op::Intrinsic(name, _) => name.split(' ').next(),
            Op::Field(_) => Some("extractvalue"),
            Op::Branch => Some("br"),
            Op::Loop(_) => Some("loop"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub op: Op,
    pub ty: Ty,
    /// Earlier nodes.
    pub operands: Vec<Id>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Program {
    /// The last is the result, and depends on all the others.
    pub nodes: Vec<Node>,
    /// A kernel loads what is divergent, and stores its result.
    pub is_kernel: bool,
}

impl Program {
    /// The program that computes one node, without what is unused or repeated.
    pub fn computing(&self, result: Id) -> Program {
        let mut is_used = vec![false; result + 1];
        is_used[result] = true;
        for id in (0..=result).rev() {
            if is_used[id] {
                self.nodes[id].operands.iter().for_each(|&operand| is_used[operand] = true);
            }
        }
        let (mut nodes, mut known, mut moved) = (Vec::new(), FxHashMap::default(), vec![0; result + 1]);
        for (id, node) in self.nodes[..=result].iter().enumerate().filter(|&(id, _)| is_used[id]) {
            let op = if let Op::Argument(_, passing) = node.op {
                Op::Argument(nodes.len(), passing)
            } else {
                node.op.clone()
            };
            let node = Node { op, ty: node.ty, operands: node.operands.iter().map(|&it| moved[it]).collect() };
            moved[id] = *known.entry(node).or_insert_with_key(|node| {
                nodes.push(node.clone());
                nodes.len() - 1
            });
        }
        Program { nodes, is_kernel: self.is_kernel }
    }

    pub fn result(&self) -> Id {
        self.nodes.len() - 1
    }

    /// How many instructions it prints as.
    pub fn instructions(&self) -> usize {
        let count = |node: &Node| match node.op {
            Op::Argument(_, Passing::Divergent | Passing::Memory) if self.is_kernel => 2,
            Op::Argument(_, Passing::Memory) => 1,
            Op::Argument(..) | Op::Constant(_) | Op::Immediate(_) => 0,
            Op::Branch => 4,
            Op::Loop(_) => 7,
            _ => 1,
        };
        self.nodes.iter().map(count).sum::<usize>() + if self.is_kernel { 4 } else { 1 }
    }
}
