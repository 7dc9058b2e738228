//! Waits that keep a store ahead of later accesses, for a release or a volatile store, and that a rewrite lost.
//!
//! Assembly does not say which accesses are ordered. But a wait that ends a store to shared memory, and frees no
//! register, can have no other purpose. So the original's waits say what the rewrite must keep. Accesses are matched
//! by their order, and so nothing is reported unless both sides have the same ones.

use std::collections::BTreeMap;

use super::counters::{Counter, Queue, traffic};
use super::flight;
use super::graph::{Graph, Pending};
use super::places::{Place, Places};
use super::rules::RDNA1;
use super::step::Step;
use super::{Fault, Use};
use crate::asm::{Encoding, Function, Module};
use crate::target::Generation;

pub(super) fn lost(before: (&Module, &Function), after: (&Module, &Function)) -> Vec<Fault> {
    let accesses = [before, after].map(|(module, function)| {
        let steps = function.range.clone().map(|index| Step::new(module, index));
        steps.filter(is_access).map(|step| (step.index, step.name())).collect::<Vec<_>>()
    });
    let [names_before, names_after] = accesses.each_ref().map(|list| list.iter().map(|&(_, name)| name));
    if accesses[0].len() < 2 || !names_before.eq(names_after) {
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

fn is_access(step: &Step) -> bool {
    (step.is_vmem() || step.is_lds()) && !step.instruction.operands.is_empty() && traffic(step) != Places::NONE
}

struct Side<'m> {
    graph: Graph<'m>,
    /// What may be in flight as each wait and each access is reached, by its instruction.
    pending: BTreeMap<usize, Vec<Pending<Queue>>>,
}

impl<'m> Side<'m> {
    fn new((module, function): (&'m Module, &'m Function)) -> Side<'m> {
        let graph = Graph::new(module, function);
        Side { pending: flight::pending_at(&graph, |step| step.starts(&["s_wait"]) || is_access(step)), graph }
    }

    fn store_at(&self, index: usize, counter: Counter) -> Option<&Pending<Queue>> {
        self.pending.get(&index)?.iter().find(|it| it.place == Place::STORED && it.kind.counter == counter)
    }

    /// Each wait that ends a store: the counter, the instruction, and whether it has no other purpose.
    fn store_waits(&self) -> impl Iterator<Item = (Counter, usize, bool)> {
        // gfx10.1 also waits for stores between LDS and vector memory, on the two sides of a branch.
        let may_be_hazard = RDNA1(self.graph.target)
            && self.graph.steps.iter().any(Step::is_lds)
            && self.graph.steps.iter().any(|step| step.starts(&["s_cbranch", "s_branch"]));
        // Before gfx10, a flat access in flight turns a wait for anything into one for everything.
        let is_coarse = self.graph.target.generation() < Generation::Gfx10
            && self.graph.steps.iter().any(|step| step.instruction.encoding == Encoding::Flat);
        self.graph.steps.iter().filter_map(|step| Some((step, self.pending.get(&step.index)?))).flat_map(
            move |(step, pending)| {
                let ended = move || pending.iter().filter(move |it| flight::covers(step, it.kind.counter, it.age));
                ended().filter(|it| it.place == Place::STORED).map(move |store| {
                    let counter = store.kind.counter;
                    let is_alone = ended().all(|it| it.kind.counter != counter || it.place == Place::STORED);
                    (counter, step.index, is_alone && !is_coarse && !(may_be_hazard && counter == Counter::Store))
                })
            },
        )
    }
}
