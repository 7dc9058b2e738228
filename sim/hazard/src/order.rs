//! Waits that keep an access ahead of later ones, as for a release or a volatile access.
//!
//! Assembly does not say which accesses are ordered. But a wait that ends an access to shared memory, and that no
//! register needs, is either for that or for nothing. [`lost`] matches accesses by their order, and so finds nothing
//! unless both sides have the same ones.

use std::collections::{BTreeMap, BTreeSet};

use waveproof_asm::target::Generation;
use waveproof_asm::{Encoding, Function, Module};

use super::counters::{Counter, Order, Queue, traffic};
use super::graph::{Flow, Graph, Pending};
use super::places::{Place, Places};
use super::rules::RDNA1;
use super::step::Step;
use super::{Hazard, Use, flight};

pub(super) fn lost(before: (&Module, &Function), after: (&Module, &Function)) -> Vec<Hazard> {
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

/// The waits of a function and its callees that no register, barrier or calling convention accounts for.
pub fn deliberate_waits(module: &Module, function: &Function) -> BTreeSet<usize> {
    let of_function = |function| {
        let side = Side::new((module, function));
        let steps = side.graph.steps.iter().enumerate();
        let waits = steps.filter(|&(at, step)| step.starts(&["s_wait"]) && side.is_deliberate(at));
        waits.map(|(_, step)| step.index).collect::<Vec<_>>()
    };
    super::with_callees(module, function).into_iter().flat_map(of_function).collect()
}

/// How many times a function waits for a counter of memory to reach zero, where that may end an access.
pub fn ordering_waits(module: &Module, function: &Function) -> usize {
    let steps = function.range.clone().map(|index| Step::new(module, index));
    let drained = |step: Step| [Counter::Load, Counter::Store, Counter::Lds].map(|it| flight::covers(&step, it, 0));
    steps.filter(|step| step.starts(&["s_wait"])).flat_map(drained).filter(|&is_drained| is_drained).count()
}

fn is_access(step: &Step) -> bool {
    (step.is_vmem() || step.is_lds()) && !step.instruction.operands.is_empty() && traffic(step) != Places::NONE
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
        let pending = flight::pending_at(&graph, |step| step.starts(&["s_wait"]) || is_access(step));
        let may_be_hazard = RDNA1(graph.target)
            && graph.steps.iter().any(Step::is_lds)
            && graph.steps.iter().any(|step| step.starts(&["s_cbranch", "s_branch"]));
        Side { graph, pending, may_be_hazard }
    }

    fn is_deliberate(&self, at: usize) -> bool {
        let step = &self.graph.steps[at];
        if flight::covers(step, Counter::Store, 0) {
            return !self.may_be_hazard;
        }
        let (Some(pending), Some(used)) = (self.pending.get(&step.index), self.used_by_next_access(at)) else {
            return false;
        };
        let ended = || pending.iter().filter(|it| flight::covers(step, it.kind.counter, it.age));
        ended().filter(|it| matches!(it.place, Place::LOADED | Place::STORED)).any(|access| {
            let others = || ended().filter(|it| it.kind.counter == access.kind.counter);
            // Otherwise only a count of zero would do for the register.
            let is_in_order = access.kind.counter == Counter::Load && others().all(|it| it.kind.order != Order::Any);
            let mut needed =
                others().filter(|it| used.has(it.place) || matches!(it.place, Place::CALLERS | Place::FILLED));
            needed.all(|it| is_in_order && it.age > access.age)
        })
    }

    /// The registers that are touched from a wait up to the next shared access. `None` if a branch, a call or a barrier
    /// comes first, for which compilers wait in any case.
    fn used_by_next_access(&self, wait: usize) -> Option<Places> {
        let mut used = Places::NONE;
        for (step, &flow) in self.graph.steps.iter().zip(&self.graph.flows).skip(wait + 1) {
            if flow != Flow::Next || step.is_call() || flight::is_barrier(step) {
                break;
            }
            used = used | step.reads() | step.writes();
            if is_access(step) {
                return Some(used);
            }
        }
        None
    }

    fn store_at(&self, index: usize, counter: Counter) -> Option<&Pending<Queue>> {
        self.pending.get(&index)?.iter().find(|it| it.place == Place::STORED && it.kind.counter == counter)
    }

    /// Each wait that ends a store: the counter, the instruction, and whether it has no other purpose.
    fn store_waits(&self) -> impl Iterator<Item = (Counter, usize, bool)> {
        // Before gfx10, a flat access in flight turns a wait for anything into one for everything.
        let is_coarse = self.graph.target.generation() < Generation::Gfx10
            && self.graph.steps.iter().any(|step| step.instruction.encoding == Encoding::Flat);
        self.graph.steps.iter().filter_map(|step| Some((step, self.pending.get(&step.index)?))).flat_map(
            move |(step, pending)| {
                let ended = move || pending.iter().filter(move |it| flight::covers(step, it.kind.counter, it.age));
                ended().filter(|it| it.place == Place::STORED).map(move |store| {
                    let counter = store.kind.counter;
                    let is_alone = ended().all(|it| it.kind.counter != counter || it.place == Place::STORED);
                    (counter, step.index, is_alone && !is_coarse && !(self.may_be_hazard && counter == Counter::Store))
                })
            },
        )
    }
}
