//! Registers that are used while a memory operation may still write or read them.
//!
//! An operation's age is the number of later ones that must finish after it. While it is in flight they all are, so a
//! wait for at most that many shows that it is done, whatever else shares the counter.

use std::cell::RefCell;
use std::collections::BTreeMap;

use waveproof_asm::cfg::Transfer;
use waveproof_asm::opcode::{Control, Counter, Trait};
use waveproof_asm::target::{Feature, Target};
use waveproof_asm::{Encoding, cache};

use super::counters::{Order, Queue, issued_by};
use super::graph::{Graph, Pending, State};
use super::hazard::assemble;
use super::machine_instr::MachineInstr;
use super::resource::{Resource, ResourceSet};
use super::roles::RELEASE_VGPRS;
use super::{Cause, Hazard, Use};

pub(super) fn faults(graph: &Graph) -> Vec<Hazard> {
    follow(graph, |_, _| {})
}

/// What may be in flight as each wanted instruction is reached, by its index.
pub(super) fn pending_at(
    graph: &Graph,
    is_wanted: impl Fn(&MachineInstr) -> bool,
) -> BTreeMap<usize, Vec<Pending<Queue>>> {
    let found = RefCell::new(BTreeMap::new());
    follow(graph, |instr, state| {
        if is_wanted(instr) {
            found.borrow_mut().insert(instr.index, state.pending.clone());
        }
    });
    found.into_inner()
}

/// `observe` sees the state before each instruction. The last that it sees there is the final one.
fn follow(graph: &Graph, observe: impl Fn(&MachineInstr, &State<Queue>)) -> Vec<Hazard> {
    let mut entry = State { pending: Vec::new(), primed: Vec::new() };
    if graph.is_callable {
        for &counter in Counter::of_loads(graph.target) {
            entry.begin(Queue::new(counter, Order::Any), ResourceSet::from_iter([Resource::CALLERS]), None);
        }
    }
    graph.solve(entry, |state, at, faults| {
        let Some(instr) = graph.instrs.get(at) else {
            let is_result = |resource: Resource| resource.reg().is_some() || resource == Resource::FILLED;
            let loads = state.pending.iter().filter(|it| !it.kind.is_reading && is_result(it.resource));
            return faults.extend(loads.map(|load| fault(graph, load, graph.end, Use::End)));
        };
        observe(instr, state);
        wait(state, instr);
        let issued = issued_by(instr, graph.features);
        issued.iter().for_each(|&(queue, _)| make_room(state, queue, graph.target));
        // Each load is held against its first use only.
        state.pending.retain(|pending| {
            let misuse = misuse(graph, at, pending, &issued);
            faults.extend(misuse.map(|misuse| fault(graph, pending, instr.index, misuse)));
            matches!(misuse, None | Some(Use::Barrier { .. }))
        });
        for (queue, resources) in issued {
            state.pending.iter_mut().filter(|it| queue.follows(it.kind)).for_each(|it| {
                it.age = queue.counter.limit(graph.target).min(it.age + 1);
            });
            state.begin(queue, resources, Some(at));
        }
        // The callee waits, at its entry and before it returns, for all but stores.
        if instr.is_call() {
            state.pending.retain(|it| it.kind.counter == Counter::Store);
            if graph.target.has(Feature::DeallocVgprs) {
                state.begin(
                    Queue::new(Counter::Store, Order::Memory),
                    ResourceSet::from_iter([Resource::SCRATCH]),
                    Some(at),
                );
            }
        }
    })
}

/// Whether an instruction waits for an operation of this age.
pub(super) fn covers(instr: &MachineInstr, counter: Counter, age: u8) -> bool {
    instr.leaves(counter).is_some_and(|left| left <= i64::from(age))
}

fn wait(state: &mut State<Queue>, instr: &MachineInstr) {
    if instr.is_wait() || instr.encoding == Encoding::Vinterp {
        // A store that is done has read its data.
        state.pending.retain(|it| {
            !(covers(instr, it.kind.counter, it.age)
                || it.kind.order == Order::StoreData && covers(instr, Counter::Load, 0))
        });
    }
    // A barrier that has let the wave through has answered it too.
    if instr.opcode.control == Control::BarrierWait {
        state.pending.retain(|it| !Resource::SCC.has(it.resource));
    }
}

/// An operation is not issued until its counter has room.
fn make_room(state: &mut State<Queue>, queue: Queue, target: Target) {
    state.pending.retain(|it| !queue.follows(it.kind) || Some(it.age) != queue.counter.full_at(target));
}

/// Whether an instruction tells other hardware that the wave is done with something that this operation still needs.
fn signals_too_early(graph: &Graph, instr: &MachineInstr, pending: &Pending<Queue>) -> bool {
    const GS_DONE: i64 = 3;
    let is_gs_done = || instr.is(Trait::Message) && instr.last_field().is_some_and(|it| it & 15 == GS_DONE);
    let has_no_scratch =
        || graph.field("private_segment_fixed_size") == Some(0) && graph.field("uses_dynamic_stack") != Some(1);
    match (pending.kind.counter, graph.target.has(Feature::DeallocVgprs)) {
        (Counter::Store, true) => pending.resource == Resource::SCRATCH && RELEASE_VGPRS.0(instr) && !has_no_scratch(),
        (Counter::Load, false) => pending.producer.is_some() && is_gs_done(),
        (Counter::Lds, _) => pending.kind.order == Order::Gds && instr.is(Trait::OrderedGds),
        _ => false,
    }
}

fn misuse(graph: &Graph, at: usize, pending: &Pending<Queue>, issued: &[(Queue, ResourceSet)]) -> Option<Use> {
    let instr = &graph.instrs[at];
    let [reads, writes] = instr.usage();
    let touches = |resources: &ResourceSet| match pending.resource {
        Resource::CALLERS => resources.meets((Resource::SGPRS | Resource::VGPRS) - Resource::CALL_FRAME),
        resource => resources.has(resource),
    };
    if signals_too_early(graph, instr, pending) {
        Some(Use::Signal)
    } else if pending.resource == Resource::SCRATCH {
        None
    } else if pending.resource == Resource::STORED && graph.cfg.transfers[at] == Transfer::Return {
        // A caller takes every counter but that of stores to be zero, and drops the waits of its own fences.
        (pending.kind.counter != Counter::Store).then_some(Use::Return)
    } else if matches!(pending.resource, Resource::LOADED | Resource::STORED) {
        let is_ordered = is_barrier(instr) && !(instr.is_vmem() && pending.kind.counter == Counter::Store);
        is_ordered.then_some(Use::Barrier { store: pending.resource == Resource::STORED })
    } else if !pending.kind.is_reading && touches(reads) {
        Some(Use::Read)
    } else if touches(writes) && !lands_later(graph, instr, pending, issued) {
        Some(Use::Overwrite)
    } else {
        (graph.cfg.transfers[at] == Transfer::Return).then_some(Use::Return)
    }
}

/// The cache invalidation of an acquire counts too: it is of no use before the flag has been read.
pub(super) fn is_barrier(instr: &MachineInstr) -> bool {
    matches!(instr.opcode.control, Control::Barrier | Control::BarrierSignal)
        || instr.is_vmem() && instr.opcode.cache_effects & cache::INVALIDATES != 0
}

/// Whether a second load of a register is sure to write it after the first.
fn lands_later(graph: &Graph, instr: &MachineInstr, first: &Pending<Queue>, issued: &[(Queue, ResourceSet)]) -> bool {
    let Some(earlier) = first.producer.map(|at| &graph.instrs[at]) else { return false };
    // On gfx9 a flat load may count down out of turn, but its part in vector memory still writes in order.
    let is_flat_in_memory = earlier.encoding == Encoding::Flat && first.kind.counter == Counter::Load;
    let first_queue = if is_flat_in_memory { Queue::new(Counter::Load, Order::Memory) } else { first.kind };
    let is_behind = issued.iter().any(|&(queue, _)| queue == first_queue);
    let path = |instr: &MachineInstr| (instr.is(Trait::Sample), instr.opcode.counter == Some(Counter::Bvh));
    let half = |instr: &MachineInstr| instr.is(Trait::HalfData).then(|| instr.is(Trait::HighHalfData));
    let fills_other_half = half(instr).zip(half(earlier)).is_some_and(|(second, first)| second != first);
    // A flat load may be served by LDS, ahead of the first. An earlier flat load's LDS part is in a queue of its own.
    let is_flat = instr.encoding == Encoding::Flat && !graph.features.is_tg_split;
    let takes_one_path = !graph.target.has(Feature::SeparateVmemPaths)
        || path(instr) == path(earlier) && !is_flat && !may_skip_sampler(instr) && !may_skip_sampler(earlier);
    let keeps_order = !instr.is_vmem() || graph.target.has(Feature::VmemWriteVgprInOrder) && takes_one_path;
    is_behind && first_queue.order != Order::Any && !first.kind.is_reading && (keeps_order || fills_other_half)
}

/// gfx11.5 may serve a point sample as a plain load, which is in another order than samples.
fn may_skip_sampler(instr: &MachineInstr) -> bool {
    instr.target().has(Feature::PointSampleAccel) && instr.is(Trait::PointSample)
}

pub(super) fn fault(graph: &Graph, pending: &Pending<Queue>, consumer: usize, misuse: Use) -> Hazard {
    let counter = pending.kind.counter;
    let producer = pending.producer.map(|at| &graph.instrs[at]);
    Hazard {
        reg: pending.resource.reg(),
        cure: Some(assemble(&counter.wait(pending.age, graph.target), graph.target)),
        is_doubtful: pending.kind.is_doubtful,
        // A compiler may know that a flat store or a callee leaves scratch alone.
        is_disputed: pending.resource == Resource::SCRATCH
            && producer.is_some_and(|it| it.encoding != Encoding::Scratch),
        ..Hazard::new(Cause::InFlight(counter, misuse), consumer, producer.map(|it| it.index))
    }
}
