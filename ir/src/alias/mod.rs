//! Which of a function's accesses it promises not to let meet. Breaking such a promise is undefined behaviour.

mod metadata;

use std::collections::{BTreeMap, BTreeSet};

pub use metadata::AliasTags;
pub(crate) use metadata::{Field, Node};

use crate::types::address_space::{CONSTANT, CONSTANT_32};
use crate::{Body, Flags, Function, Instruction, Opcode, Operand, Prim, Root};

/// What it means that two accesses, of which one writes, touch the same byte. In rising order of strength.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Overlap {
    Allowed,
    /// It depends on more than which instructions they are.
    Unsure,
    Undefined,
}

#[derive(Clone, Debug)]
struct Pointer {
    roots: BTreeSet<Root>,
    tags: AliasTags,
    /// Nothing writes there while the function runs.
    is_invariant: bool,
    /// Nothing has written there so far.
    is_unclobbered: bool,
}

/// A function's promises. An access is the index of its instruction, and whether it writes.
#[derive(Clone, Debug, Default)]
pub struct Aliasing {
    pointers: BTreeMap<(usize, bool), Pointer>,
    /// The `noalias` parameters, each with whether the function lets its value escape.
    restricted: BTreeMap<usize, bool>,
    /// Whether an inlined function's parameter is `noalias`, which holds only during one call.
    has_local_restriction: bool,
    /// Whether scopes are declared where they may start anew.
    has_repeated_scopes: bool,
}

impl Aliasing {
    pub fn of(function: &Function) -> Aliasing {
        let Ok(body) = &function.body else { return Aliasing::default() };
        let parameters = function.parameters.iter().enumerate().filter(|(_, it)| it.facts.flags.has(Flags::NOALIAS));
        let is_restricted_phi = |it: &Instruction| matches!(it.opcode, Opcode::Phi(_)) && it.has(Flags::NOALIAS);
        let mut later_blocks = body.instructions.iter().skip(body.blocks[0].end);
        let mut aliasing = Aliasing {
            pointers: BTreeMap::new(),
            restricted: parameters.map(|(index, _)| (index, escapes(body, index))).collect(),
            has_local_restriction: body.instructions.iter().any(is_restricted_phi),
            has_repeated_scopes: later_blocks.any(|it| it.calls("experimental.noalias.scope.decl")),
        };
        for (index, instruction) in body.instructions.iter().enumerate() {
            let addresses = instruction.addresses();
            let written = addresses.first().filter(|_| instruction.opcode != Opcode::Load);
            let read = addresses.last().filter(|_| instruction.opcode == Opcode::Load || addresses.len() == 2);
            let pointers = [(written, true), (read, false)]
                .into_iter()
                .filter_map(|(address, writes)| Some(((index, writes), Pointer::of(body, instruction, address?))));
            aliasing.pointers.extend(pointers);
        }
        let promises = |it: &Pointer| it.is_invariant || it.is_unclobbered || !it.tags.is_empty();
        if aliasing.restricted.is_empty()
            && !aliasing.has_local_restriction
            && !aliasing.pointers.values().any(promises)
        {
            aliasing.pointers.clear();
        }
        aliasing
    }

    /// Whether every overlap is allowed.
    pub fn is_empty(&self) -> bool {
        self.pointers.is_empty()
    }

    /// Whether a load promises that nothing writes what it reads.
    pub fn is_invariant(&self, load: usize) -> bool {
        self.pointers.get(&(load, false)).is_some_and(|pointer| pointer.is_invariant)
    }

    pub fn overlap(&self, earlier: (usize, bool), later: (usize, bool)) -> Overlap {
        let (Some(a), Some(b)) = (self.pointers.get(&earlier), self.pointers.get(&later)) else {
            return Overlap::Allowed;
        };
        let verdict = |is_apart: bool, is_sure: bool| match (is_apart, is_sure) {
            (false, _) => Overlap::Allowed,
            (true, false) => Overlap::Unsure,
            (true, true) => Overlap::Undefined,
        };
        let has_sized_types = a.tags.has_sized_types() && b.tags.has_sized_types();
        let root_pairs = || a.roots.iter().flat_map(|x| b.roots.iter().map(move |y| (x, y)));
        let is_restricted = |(x, y)| self.restricts(x, y) || self.restricts(y, x);
        let verdicts = [
            verdict(a.is_invariant || b.is_invariant || b.is_unclobbered, true),
            verdict(has_sized_types || a.tags.has_other_type(&b.tags), !has_sized_types),
            verdict(
                a.tags.excludes_scopes_of(&b.tags) || b.tags.excludes_scopes_of(&a.tags),
                !self.has_repeated_scopes,
            ),
            // Pointers that a `select` or a `phi` chooses from the same set may be equal, and no compiler parts them.
            verdict(!a.roots.is_empty() && root_pairs().all(is_restricted), true),
            verdict(self.has_local_restriction && a.roots.is_disjoint(&b.roots), false),
        ];
        if earlier.1 || later.1 { verdicts.into_iter().fold(Overlap::Allowed, Overlap::max) } else { Overlap::Allowed }
    }

    /// Whether the first is a `noalias` parameter, and the second surely not based on it.
    fn restricts(&self, root: &Root, other: &Root) -> bool {
        let Root::Parameter(index) = root else { return false };
        self.restricted.get(index).is_some_and(|&escapes| root != other && !(escapes && *other == Root::Unknown))
    }
}

impl Pointer {
    fn of(body: &Body, instruction: &Instruction, address: &Operand) -> Pointer {
        let tags = instruction.facts.alias_tags.clone();
        // A cast does not make constant memory writable.
        let mut sources = std::iter::successors(Some(address), |pointer| {
            let is_derived =
                |it: &&Instruction| matches!(it.opcode, Opcode::Address(_) | Opcode::Cast("addrspacecast"));
            body.definition(pointer).filter(is_derived)?.operands.first()
        });
        let is_constant = |it: &Operand| matches!(it.ty.prim(), Some(Prim::Pointer(CONSTANT | CONSTANT_32)));
        let is_constant = sources.by_ref().take(body.instructions.len()).any(is_constant);
        Pointer {
            roots: body.roots(address),
            is_invariant: is_constant || instruction.has(Flags::INVARIANT) || tags.is_immutable(),
            is_unclobbered: instruction.has(Flags::NOCLOBBER),
            tags,
        }
    }
}

/// Whether a pointer whose root is unknown may be based on a parameter.
fn escapes(body: &Body, parameter: usize) -> bool {
    let is_derived = |operand: &Operand| {
        let has_pointers = operand.ty.elements().iter().any(|prim| matches!(prim, Prim::Pointer(_)));
        has_pointers && body.roots(operand).contains(&Root::Parameter(parameter))
    };
    body.instructions.iter().any(|instruction| {
        let is_followed = matches!(
            instruction.opcode,
            Opcode::Address(_)
                | Opcode::Cast("bitcast" | "addrspacecast")
                | Opcode::Freeze
                | Opcode::Select
                | Opcode::Phi(_)
                | Opcode::IntCompare(_)
                | Opcode::Return
        );
        !is_followed && instruction.operands[instruction.addresses().len()..].iter().any(is_derived)
    })
}
