//! Which loads of a kernel's IR must not go through the scalar cache, which no acquire invalidates.

use std::collections::BTreeSet;

use waveproof_ir::address_space::{FLAT, GLOBAL};
use waveproof_ir::{Aliasing, Body, Flags, Function, Opcode, Operand, Overlap, Prim, Root, Scope, Value};

/// Whose stores an acquire has made visible.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Writers {
    /// The work-group's, up to a barrier.
    GroupSoFar,
    /// The work-group's, wherever they are in the code.
    Group,
    /// Those of other kernels too.
    Anyone,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Acquired {
    writers: Writers,
    instruction: usize,
}

impl Acquired {
    /// `None` if there is nothing before it to acquire from.
    pub fn new(instruction: usize, scope: Scope, has_read: bool, has_barrier: bool) -> Option<Acquired> {
        let writers = match (scope, has_read) {
            (_, false) if !has_barrier => return None,
            (Scope::Agent | Scope::System, _) => Writers::Anyone,
            (_, true) => Writers::Group,
            (_, false) => Writers::GroupSoFar,
        };
        Some(Acquired { writers, instruction })
    }
}

/// What may write the memory of one load.
pub struct Exposure {
    /// The instructions that control may come to it from.
    earlier: BTreeSet<usize>,
    /// Each store that may meet it, with whether any input can make it.
    stores: Vec<(usize, bool)>,
    /// Whether only this kernel may write there.
    is_restricted: bool,
}

impl Exposure {
    pub fn of(function: &Function, body: &Body, aliasing: &Aliasing, load: usize) -> Exposure {
        let pointer = body.instructions[load].addresses().last();
        let meets = |(at, store): (usize, &waveproof_ir::Instruction)| {
            let address = store.addresses().first().filter(|_| store.opcode != Opcode::Load)?;
            (aliasing.overlap((at, true), (load, false)) == Overlap::Allowed).then_some(())?;
            Some((at, meeting(body, [address, pointer?])?))
        };
        let is_restricted =
            |root: &Root| matches!(*root, Root::Parameter(n) if function.parameters[n].facts.flags.has(Flags::NOALIAS));
        Exposure {
            earlier: earlier(body, load),
            stores: body.instructions.iter().enumerate().filter_map(meets).collect(),
            is_restricted: pointer.is_some_and(|it| body.roots(it).iter().all(is_restricted)),
        }
    }

    /// Whether it is certain that a scalar load could be stale. `None` if it cannot be.
    pub fn staleness(&self, acquired: Acquired) -> Option<bool> {
        self.earlier.contains(&acquired.instruction).then_some(())?;
        if acquired.writers == Writers::Anyone && !self.is_restricted {
            return Some(true);
        }
        let is_visible = |(at, _): &&(usize, bool)| acquired.writers > Writers::GroupSoFar || self.earlier.contains(at);
        self.stores.iter().filter(is_visible).map(|&(_, is_certain)| is_certain).max()
    }
}

/// Whether it is certain that a store and a load can have the same address. `None` if they cannot.
fn meeting(body: &Body, pointers: [&Operand; 2]) -> Option<bool> {
    let roots = pointers.map(|it| body.roots(it));
    let is_variable = |root: &Root| matches!(root, Root::Global(_) | Root::Alloca(_));
    match pointers[0].ty.prim()? {
        Prim::Pointer(GLOBAL) => {}
        Prim::Pointer(FLAT) if !roots[0].iter().any(is_variable) => {}
        _ => return None,
    }
    let is_same = match (&pointers[0].value, &pointers[1].value) {
        (Value::Local(a), Value::Local(b)) => a == b,
        (Value::Global(a), Value::Global(b)) => a == b,
        _ => false,
    };
    if is_same {
        Some(true)
    } else if roots[0].is_disjoint(&roots[1]) {
        (!roots.iter().flatten().all(is_variable)).then_some(true)
    } else {
        // Where two constant offsets meet, a wave that makes both shows it.
        pointers.iter().any(|it| has_variable_offset(body, it)).then_some(false)
    }
}

fn has_variable_offset(body: &Body, pointer: &Operand) -> bool {
    let steps = std::iter::successors(body.definition(pointer), |it| body.definition(it.operands.first()?));
    let offsets = steps.take(body.instructions.len()).take_while(|it| matches!(it.opcode, Opcode::Address(_)));
    offsets.flat_map(|it| it.operands.iter().skip(1)).any(|index| index.constant().is_none())
}

fn earlier(body: &Body, instruction: usize) -> BTreeSet<usize> {
    let Some(own) = body.blocks.iter().position(|block| block.contains(&instruction)) else { return BTreeSet::new() };
    let (mut blocks, mut frontier) = (BTreeSet::new(), vec![own]);
    while let Some(next) = frontier.pop() {
        let leads_there = |&id: &usize| body.instructions[body.blocks[id].end - 1].successors().contains(&next);
        frontier.extend((0..body.blocks.len()).filter(leads_there).filter(|&id| blocks.insert(id)));
    }
    blocks.into_iter().flat_map(|id| body.blocks[id].clone()).chain(body.blocks[own].start..instruction).collect()
}
