//! A graph of micro-ops in which equal nodes are one node.

mod fold;

use std::ops::Index;

use rustc_hash::FxHashMap;

use crate::{Bound, FloatOp, KnownBits, MAX_ARGS, Op, Space, Type, eval};

/// Room for this many nodes is made at once. Most graphs are small and short-lived, and never grow.
const FIRST_CAPACITY: usize = 56;
/// So many blocks of a program keep that room, since giving it back takes time.
const ROOMY_BLOCKS: usize = 64;

/// The origin of what the hardware and the runtime do before a kernel's first instruction.
pub const SET_UP: usize = u32::MAX as usize;
/// The origin of a load that is no part of the program, and only says that its address is mapped.
pub const DECLARED: usize = SET_UP - 1;

/// A node's place in its [`Graph`]. Operands come before their users.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(u32);

impl Id {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub op: Op,
    args: [Id; MAX_ARGS],
    arity: u8,
    pub ty: Type,
    pub uniform: bool,
    /// Empty unless the node is a word.
    pub known: KnownBits,
    /// The index of the first instruction that needed it.
    pub origin: u32,
}

impl Node {
    #[inline]
    pub fn args(&self) -> &[Id] {
        &self.args[..self.arity.into()]
    }
}

/// Whether to apply algebraic identities. Constants are evaluated either way, by the definitions that the engine runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Folding {
    #[default]
    On,
    Off,
}

#[derive(Clone, Debug, Default)]
pub struct Graph {
    nodes: Vec<Node>,
    shared: FxHashMap<(Op, [Id; MAX_ARGS]), Id>,
    /// Constants are asked for more often than all other nodes together, so they have quicker tables.
    words: FxHashMap<u32, Id>,
    bits: [Option<Id>; 2],
    folding: Folding,
    origin: u32,
    /// A bit for each [`Space`].
    kept_loads: u8,
}

impl Graph {
    pub fn new(folding: Folding) -> Graph {
        Graph { folding, ..Graph::default() }
    }

    /// The graph of a program's `n`th block. In a long program, it gives up its spare room.
    pub fn finished(mut self, n: usize) -> Graph {
        if n >= ROOMY_BLOCKS {
            self.nodes.shrink_to_fit();
            self.shared.shrink_to_fit();
            self.words.shrink_to_fit();
        }
        self
    }

    pub fn folding(&self) -> Folding {
        self.folding
    }

    /// The instruction that the next nodes come from.
    pub fn origin(&self) -> usize {
        self.origin as usize
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// Every node, operands first and effects in their order.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = (Id, &Node)> {
        self.nodes.iter().enumerate().map(|(index, node)| (Id(index as u32), node))
    }

    /// Names the instruction that the next nodes come from.
    pub fn set_origin(&mut self, instruction: usize) {
        self.origin = instruction as u32;
    }

    /// From now on a load from a space counts as an effect, as it does where it can fault or acquire.
    pub fn keep_loads(&mut self, space: Space) {
        self.kept_loads |= 1 << space as u8;
    }

    fn must_run(&self, op: Op) -> bool {
        op.has_effect() || op.space().is_some_and(|space| self.kept_loads >> space as u8 & 1 == 1)
    }

    /// Makes each approximation as bad as it may be. Without `of_constants`, that of a constant stays as it is.
    pub fn worsen_approximations(&mut self, bound: Bound, of_constants: bool) {
        for index in 0..self.nodes.len() {
            let Node { op, args, .. } = self.nodes[index];
            if op.is_approximate() && (of_constants || self.constant(args[0]).is_none()) {
                self.nodes[index].op = match (op, op.function()) {
                    (Op::Matrix(product), _) => Op::Matrix(product.at_bound(bound)),
                    (_, Some((function, format))) => Op::Float(FloatOp::AtBound(function, bound), format),
                    _ => op,
                };
            }
        }
    }

    /// The words of a list that [`Op::Append`] has built.
    pub fn items(&self, list: Id) -> Vec<Id> {
        let links = std::iter::successors(Some(&self[list]), |node| Some(&self[*node.args().first()?]));
        let mut items: Vec<Id> = links.filter_map(|node| node.args().get(1).copied()).collect();
        items.reverse();
        items
    }

    /// For each node, whether an effect or one of `roots` depends on it.
    pub fn reachable_from(&self, roots: impl IntoIterator<Item = Id>) -> Vec<bool> {
        let mut reached: Vec<bool> = self.nodes.iter().map(|node| self.must_run(node.op)).collect();
        roots.into_iter().for_each(|id| reached[id.index()] = true);
        for (id, node) in self.nodes().rev() {
            if reached[id.index()] {
                node.args().iter().for_each(|arg| reached[arg.index()] = true);
            }
        }
        reached
    }

    #[inline]
    pub fn constant(&self, id: Id) -> Option<u64> {
        let single = |id: Id| match self[id].op {
            Op::Const(value) => Some(u64::from(value)),
            Op::Bool(value) => Some(value.into()),
            _ => None,
        };
        match self[id] {
            Node { op: Op::Join, args: [low, high, ..], .. } => Some(single(high)? << 32 | single(low)?),
            _ => single(id),
        }
    }

    pub fn add_constant(&mut self, ty: Type, value: u64) -> Id {
        match ty {
            Type::Word => self.word(value as u32),
            Type::Bit | Type::List | Type::Nothing => self.bit(value & 1 == 1),
            Type::Double => {
                let halves = [value, value >> 32].map(|half| self.add_constant(Type::Word, half));
                self.intern(Op::Join, &halves)
            }
        }
    }

    /// The node for `op` on `args`, or a simpler one that always has the same value.
    pub fn add(&mut self, op: Op, args: &[Id]) -> Id {
        debug_assert_eq!(args.len(), op.arity());
        debug_assert!(op.is_logical() || args.iter().enumerate().all(|(n, &arg)| self[arg].ty == op.arg_type(n)));
        if let Some(value) = self.evaluate(op, args) {
            return self.add_constant(self.type_of(op, args), value);
        }
        if self.folding == Folding::Off {
            return self.intern(op, args);
        }
        // Constants go last, so that each identity is written one way round.
        let rank = |id: Id| (self.constant(id).is_some(), id);
        if op.is_commutative() && rank(args[0]) > rank(args[1]) {
            return self.add(op, &[args[1], args[0]]);
        }
        fold::simplify(self, op, args).unwrap_or_else(|| self.intern(op, args))
    }

    pub(super) fn type_of(&self, op: Op, args: &[Id]) -> Type {
        if op.is_logical() { self[args[0]].ty } else { op.result_type() }
    }

    pub(super) fn known_bits_of(&self, op: Op, args: &[Id]) -> KnownBits {
        match self.type_of(op, args) {
            Type::Word => KnownBits::of(op, |n| self[args[n]].known),
            _ => KnownBits::default(),
        }
    }

    fn evaluate(&self, op: Op, args: &[Id]) -> Option<u64> {
        // An approximation stays in sight, so that nothing is proved from the value that we happen to give it.
        if !op.is_lanewise() || op.is_approximate() {
            return None;
        }
        let mut values = [0; MAX_ARGS];
        for (value, &arg) in values.iter_mut().zip(args) {
            *value = self.constant(arg)?;
        }
        Some(eval(op, values))
    }

    pub(crate) fn word(&mut self, value: u32) -> Id {
        let next = self.next_id();
        let id = *self.words.entry(value).or_insert(next);
        if id == next {
            self.push_constant(Op::Const(value), Type::Word, KnownBits::exactly(value));
        }
        id
    }

    pub(crate) fn bit(&mut self, value: bool) -> Id {
        let next = self.next_id();
        let id = *self.bits[usize::from(value)].get_or_insert(next);
        if id == next {
            self.push_constant(Op::Bool(value), Type::Bit, KnownBits::default());
        }
        id
    }

    fn push_constant(&mut self, op: Op, ty: Type, known: KnownBits) {
        self.nodes.push(Node { op, args: Default::default(), arity: 0, ty, uniform: true, known, origin: self.origin });
    }

    /// The node for anything but a constant.
    fn intern(&mut self, op: Op, args: &[Id]) -> Id {
        let padded = std::array::from_fn(|n| args.get(n).copied().unwrap_or_default());
        if self.shared.is_empty() {
            self.shared.reserve(FIRST_CAPACITY);
        }
        let next = self.next_id();
        let id = if op.is_ordered() { next } else { *self.shared.entry((op, padded)).or_insert(next) };
        if id == next {
            let (ty, known) = (self.type_of(op, args), self.known_bits_of(op, args));
            let (arity, uniform) = (args.len() as u8, self.is_uniform(op, args));
            self.nodes.push(Node { op, args: padded, arity, ty, uniform, known, origin: self.origin });
        }
        id
    }

    #[inline]
    fn next_id(&mut self) -> Id {
        if self.nodes.is_empty() {
            self.nodes.reserve(FIRST_CAPACITY);
            self.words.reserve(FIRST_CAPACITY / 2);
        }
        Id(self.nodes.len() as u32)
    }

    fn is_uniform(&self, op: Op, args: &[Id]) -> bool {
        match op {
            Op::Read(reg) => !reg.is_vector(),
            Op::Ballot { .. } => true,
            Op::ReadLane => self[args[1]].uniform,
            Op::LaneId | Op::LaneBit | Op::Scatter | Op::Matrix(_) | Op::Atomic { .. } | Op::Emit(_) => false,
            _ => op.space() != Some(Space::Scratch) && args.iter().all(|&arg| self[arg].uniform),
        }
    }
}

impl Index<Id> for Graph {
    type Output = Node;

    #[inline]
    fn index(&self, id: Id) -> &Node {
        &self.nodes[id.index()]
    }
}
