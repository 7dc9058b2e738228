//! Waits that keep an access ahead of later ones, as for a release or a volatile access.
//!
//! Assembly does not say which accesses are ordered. But a wait that ends an access to shared memory, and that no
//! register needs, is either for that or for nothing. [`lost`] matches accesses by their order, and so finds nothing
//! unless both sides have the same ones.

use std::collections::{BTreeMap, BTreeSet};

use waveproof_asm::cfg::Transfer;
use waveproof_asm::opcode::Counter;
use waveproof_asm::target::Feature;
use waveproof_asm::{Encoding, Function, Module};

use super::counters::{Order, Queue, traffic};
use super::graph::{Graph, Pending, with_callees};
use super::machine_instr::MachineInstr;
use super::resource::{Resource, ResourceSet};
use super::{Hazard, Use, flight};

pub(super) fn lost(before: (&Module, &Function), after: (&Module, &Function)) -> Vec<Hazard> {
    let accesses = [before, after].map(|(module, function)| {
        let instrs = function.range.clone().map(|index| MachineInstr::new(module, index));
        instrs.filter(is_access).map(|instr| (instr.index, instr.opcode)).collect::<Vec<_>>()
    });
    let [opcodes_before, opcodes_after] = accesses.each_ref().map(|list| list.iter().map(|&(_, opcode)| opcode));
    if accesses[0].len() < 2 || !opcodes_before.eq(opcodes_after) {
        return Vec::new();
    }
    let before = Side::new(before);
    let fences: Vec<(Counter, usize)> = (before.store_waits())
        .filter(|&(.., is_fence)| is_fence)
        .map(|(counter, index, _)| (counter, accesses[0].partition_point(|&(access, _)| access < index)))
        .filter(|&(_, next)| next < accesses[0].len())
        .collect();
    if fences.is_empty() {
        return Vec::new();
    }
    // With as many waits, it is the accesses that changed places.
    let after = Side::new(after);
    let mut missing: BTreeMap<Counter, isize> = BTreeMap::new();
    before.store_waits().for_each(|(counter, ..)| *missing.entry(counter).or_default() += 1);
    after.store_waits().for_each(|(counter, ..)| *missing.entry(counter).or_default() -= 1);
    let fault = |(counter, next): (Counter, usize)| {
        let [in_before, in_after] = [0, 1].map(|side| accesses[side][next].0);
        let store = after.store_at(in_after, counter).filter(|_| before.store_at(in_before, counter).is_none())?;
        (missing[&counter] > 0).then(|| flight::fault(&after.graph, store, in_after, Use::Overtake))
    };
    fences.into_iter().filter_map(fault).collect()
}

/// The waits of a function and its callees that no register, barrier or calling convention accounts for.
pub fn deliberate_waits(module: &Module, function: &Function) -> BTreeSet<usize> {
    let of_function = |function| {
        let side = Side::new((module, function));
        let instrs = side.graph.instrs.iter().enumerate();
        let waits = instrs.filter(|&(at, instr)| instr.is_wait() && side.is_deliberate(at));
        waits.map(|(_, instr)| instr.index).collect::<Vec<_>>()
    };
    with_callees(module, function).into_iter().flat_map(of_function).collect()
}

/// How many times a function waits for a counter of memory to reach zero, where that may end an access.
pub fn ordering_waits(module: &Module, function: &Function) -> usize {
    let instrs = function.range.clone().map(|index| MachineInstr::new(module, index));
    let drained =
        |instr: MachineInstr| [Counter::Load, Counter::Store, Counter::Lds].map(|it| flight::covers(&instr, it, 0));
    instrs.filter(|instr| instr.is_wait()).flat_map(drained).filter(|&is_drained| is_drained).count()
}

fn is_access(instr: &MachineInstr) -> bool {
    (instr.is_vmem() || instr.is_lds()) && !instr.operands.is_empty() && traffic(instr) != ResourceSet::NONE
}

struct Side<'m> {
    graph: Graph<'m>,
    /// What may be in flight as each wait and each access is reached, by its instruction.
    pending: BTreeMap<usize, Vec<Pending<Queue>>>,
    /// gfx10.1 also waits for stores between LDS and vector memory, on the two sides of a branch.
    may_be_hazard: bool,
}

impl<'m> Side<'m> {
    fn new((module, function): (&'m Module, &'m Function)) -> Side<'m> {
        let graph = Graph::new(module, function);
        let pending = flight::pending_at(&graph, |instr| instr.is_wait() || is_access(instr));
        let may_be_hazard = graph.target.has(Feature::LdsBranchVmemWarHazard)
            && graph.instrs.iter().any(MachineInstr::is_lds)
            && graph.instrs.iter().any(MachineInstr::is_branch);
        Side { graph, pending, may_be_hazard }
    }

    fn is_deliberate(&self, at: usize) -> bool {
        let instr = &self.graph.instrs[at];
        if flight::covers(instr, Counter::Store, 0) {
            return !self.may_be_hazard;
        }
        let (Some(pending), Some(used)) = (self.pending.get(&instr.index), self.used_by_next_access(at)) else {
            return false;
        };
        let ended = || pending.iter().filter(|it| flight::covers(instr, it.kind.counter, it.age));
        ended().filter(|it| matches!(it.resource, Resource::LOADED | Resource::STORED)).any(|access| {
            let others = || ended().filter(|it| it.kind.counter == access.kind.counter);
            // Otherwise only a count of zero would do for the register.
            let is_in_order = access.kind.counter == Counter::Load && others().all(|it| it.kind.order != Order::Any);
            let mut needed = others()
                .filter(|it| used.has(it.resource) || matches!(it.resource, Resource::CALLERS | Resource::FILLED));
            needed.all(|it| is_in_order && it.age > access.age)
        })
    }

    /// The registers that are touched from a wait up to the next shared access. `None` if a branch, a call or a barrier
    /// comes first, for which compilers wait in any case.
    fn used_by_next_access(&self, wait: usize) -> Option<ResourceSet> {
        let mut used = ResourceSet::NONE;
        for (instr, &transfer) in self.graph.instrs.iter().zip(&self.graph.cfg.transfers).skip(wait + 1) {
            if transfer != Transfer::Next || instr.is_call() || flight::is_barrier(instr) {
                break;
            }
            used = used | instr.reads() | instr.writes();
            if is_access(instr) {
                return Some(used);
            }
        }
        None
    }

    fn store_at(&self, index: usize, counter: Counter) -> Option<&Pending<Queue>> {
        self.pending.get(&index)?.iter().find(|it| it.resource == Resource::STORED && it.kind.counter == counter)
    }

    /// Each wait that ends a store: the counter, the instruction, and whether it has no other purpose.
    fn store_waits(&self) -> impl Iterator<Item = (Counter, usize, bool)> {
        // Before gfx10, a flat access in flight turns a wait for anything into one for everything.
        let is_coarse = !self.graph.target.has(Feature::FlatCountsInOrder)
            && self.graph.instrs.iter().any(|instr| instr.encoding == Encoding::Flat);
        self.graph.instrs.iter().filter_map(|instr| Some((instr, self.pending.get(&instr.index)?))).flat_map(
            move |(instr, pending)| {
                let ended = move || pending.iter().filter(move |it| flight::covers(instr, it.kind.counter, it.age));
                ended().filter(|it| it.resource == Resource::STORED).map(move |store| {
                    let counter = store.kind.counter;
                    let is_alone = ended().all(|it| it.kind.counter != counter || it.resource == Resource::STORED);
                    (counter, instr.index, is_alone && !is_coarse && !(self.may_be_hazard && counter == Counter::Store))
                })
            },
        )
    }
}
