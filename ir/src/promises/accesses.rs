//! What accesses promise of memory that callers and other threads use too.

use std::collections::BTreeSet;

use crate::address_space::{CONSTANT, CONSTANT_32, LOCAL, PRIVATE};
use crate::{Body, CallingConvention, Flags, Function, Instruction, Module, Opcode, Operand, Prim, Root};

pub fn unchecked(module: &Module, functions: [&Function; 2], bodies: [&Body; 2]) -> Option<String> {
    let is_constant_anyway = |root: &Root| match root {
        Root::Parameter(index) => {
            let parameter = &functions[0].parameters[*index];
            let is_unwritten =
                parameter.facts.flags.has(Flags::NOALIAS) && parameter.attributes.contains_key("readonly");
            is_constant(parameter.ty.prim()) || is_unwritten && functions[0].convention == CallingConvention::Kernel
        }
        Root::Global(name) => module.globals.get(name).is_some_and(|it| it.bytes.is_some() || it.space == CONSTANT),
        _ => *root == Root::Runtime,
    };
    let [old, new] = bodies.map(|body| roots_where(body, |_, address| is_constant(address.ty.prim())));
    if !new.difference(&old).all(is_constant_anyway) {
        return Some("uses the constant address space where BEFORE does not".into());
    }
    if adds_type(bodies) {
        return Some("has `!tbaa` that BEFORE's does not imply".into());
    }
    let [old, new] = bodies.map(partial_stores);
    if !new.is_subset(&old) {
        return Some("stores part of a byte where BEFORE does not, and leaves the rest of it unspecified".into());
    }
    let [old, new] = bodies.map(invariants);
    if !new.is_subset(&old) {
        return Some("adds `llvm.invariant.start`".into());
    }
    if drops_unordered(bodies) {
        return Some("has a plain access where BEFORE's is atomic".into());
    }
    drops_shared_access(functions[0], bodies)
        .then(|| "drops a store before a release, or a load after an acquire".into())
}

fn is_constant(pointer: Option<Prim>) -> bool {
    matches!(pointer, Some(Prim::Pointer(CONSTANT | CONSTANT_32)))
}

/// What the addresses that pass a test may be based on, besides allocas. The test gets the instruction's index.
fn roots_where(body: &Body, test: impl Fn(usize, &Operand) -> bool) -> BTreeSet<Root> {
    let addresses = (0..).zip(&body.instructions).flat_map(|(at, it)| it.addresses().iter().map(move |it| (at, it)));
    let roots = addresses.filter(|&(at, address)| test(at, address)).flat_map(|(_, address)| body.roots(address));
    roots.filter(|root| !matches!(root, Root::Alloca(_))).collect()
}

/// Where it stores a value that is not a whole number of bytes, with how many bits that has.
fn partial_stores(body: &Body) -> BTreeSet<(Root, u32)> {
    let stores = body.instructions.iter().filter(|it| it.opcode == Opcode::Store);
    let partial = stores.filter_map(|it| {
        let ty = &it.operands[1].ty;
        let bits = ty.prim()?.bits() * ty.element_count() as u32;
        (!bits.is_multiple_of(8)).then(|| body.roots(&it.operands[0]).into_iter().map(move |root| (root, bits)))
    });
    partial.flatten().filter(|(root, _)| !matches!(root, Root::Alloca(_))).collect()
}

/// What it declares not to change from then on, with the size. One alloca stands for all, which have no names.
fn invariants(body: &Body) -> BTreeSet<(Root, Option<u128>)> {
    let starts = body.instructions.iter().filter(|it| it.calls("invariant.start"));
    let objects = starts.filter_map(|it| Some((body.roots(it.operands.get(1)?), it.operands[0].constant())));
    let nameless = |root| if let Root::Alloca(_) = root { Root::Alloca(0) } else { root };
    objects.flat_map(|(roots, size)| roots.into_iter().map(move |root| (nameless(root), size))).collect()
}

/// An `unordered` access is no event, but it may race and may not be torn.
fn drops_unordered(bodies: [&Body; 2]) -> bool {
    [Opcode::Load, Opcode::Store].iter().any(|opcode| {
        let roots = |body: &Body, is_atomic: bool| {
            let is_wanted = |it: &Instruction| it.opcode == *opcode && it.has(Flags::ATOMIC) == is_atomic;
            roots_where(body, |at, _| is_wanted(&body.instructions[at]))
        };
        !(&roots(bodies[0], true) - &roots(bodies[0], false)).is_disjoint(&roots(bodies[1], false))
    })
}

fn adds_type([before, after]: [&Body; 2]) -> bool {
    let is_implied = |new: &Instruction, root: &Root| {
        let may_meet = |old: &Root| old == root || [old, root].contains(&&Root::Unknown);
        before.instructions.iter().any(|old| {
            old.facts.alias_tags.implies_type_of(&new.facts.alias_tags)
                && old.addresses().iter().any(|address| before.roots(address).iter().any(may_meet))
        })
    };
    after.instructions.iter().filter(|it| it.attributes.contains_key("!tbaa")).any(|new| {
        let mut roots = new.addresses().iter().flat_map(|address| after.roots(address));
        roots.any(|root| !matches!(root, Root::Alloca(_)) && !is_implied(new, &root))
    })
}

/// Between a release and a later acquire, another thread may read what was stored, and write what will be loaded.
fn drops_shared_access(function: &Function, bodies: [&Body; 2]) -> bool {
    let releases = |it: &Instruction| it.releases() || it.is_barrier() || it.clobbers_memory();
    let acquires = |it: &Instruction| it.acquires() || it.is_barrier() || it.clobbers_memory();
    let released = following(bodies[0], releases);
    if !(0..).zip(&bodies[0].instructions).any(|(at, it)| released[at] && acquires(it) || it.clobbers_memory()) {
        return false;
    }
    let [old, new] = bodies.map(|body| {
        let (acquired, users) = (following(body, acquires), body.users());
        let is_published = |store: usize| {
            let later = following(body, |it| std::ptr::eq(it, &body.instructions[store]));
            body.instructions.iter().zip(later).any(|(it, is_later)| is_later && releases(it))
        };
        let is_used = |load: usize| body.instructions[load].result.is_none_or(|local| !users[local].is_empty());
        let writes = |at: usize, address: &Operand| {
            body.instructions[at].opcode != Opcode::Load && std::ptr::eq(address, &body.instructions[at].operands[0])
        };
        [
            roots_where(body, |at, address| writes(at, address) && is_published(at)),
            roots_where(body, |at, it| !writes(at, it) && acquired[at] && is_used(at) && !is_constant(it.ty.prim())),
        ]
    });
    let is_shared = |root: &Root| match root {
        Root::Parameter(index) => !function.parameters[*index].facts.flags.has(Flags::NOALIAS),
        _ => matches!(root, Root::Global(_)),
    };
    old.iter().zip(&new).any(|(old, new)| old.difference(new).any(is_shared))
}

/// Whether no load with `!amdgpu.noclobber` may follow a write to global memory.
pub fn are_unclobbered(body: &Body) -> bool {
    let is_global = |it: &Operand| !matches!(it.ty.prim(), Some(Prim::Pointer(LOCAL | PRIVATE)));
    let written = following(body, |it| it.opcode != Opcode::Load && it.addresses().first().is_some_and(is_global));
    !body.instructions.iter().zip(written).any(|(it, is_late)| is_late && it.has(Flags::NOCLOBBER))
}

/// For each instruction, whether it may run after one that passes a test.
pub fn following(body: &Body, test: impl Fn(&Instruction) -> bool) -> Vec<bool> {
    let next = |at: usize| -> Vec<usize> {
        match &body.instructions[at].opcode {
            Opcode::Branch(blocks) => blocks.iter().map(|&block| body.blocks[block].start).collect(),
            Opcode::Return | Opcode::Unreachable => Vec::new(),
            _ => vec![at + 1],
        }
    };
    let mut follows = vec![false; body.instructions.len()];
    let mut frontier: Vec<usize> = (0..follows.len()).filter(|&at| test(&body.instructions[at])).collect();
    while let Some(at) = frontier.pop() {
        frontier.extend(next(at).into_iter().filter(|&later| !std::mem::replace(&mut follows[later], true)));
    }
    follows
}
