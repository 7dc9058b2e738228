//! Registers that are used while a memory operation may still write or read them.
//!
//! An operation's age is the number of later ones that must finish after it. While it is in flight they all are, so a
//! wait for at most that many shows that it is done, whatever else shares the counter.

use std::cell::RefCell;
use std::collections::BTreeMap;

use waveproof_asm::Encoding;
use waveproof_asm::target::{Generation, Target};

use super::counters::{Counter, Order, Queue, issued_by};
use super::graph::{Flow, Graph, Pending, State};
use super::places::{Place, Places};
use super::roles::RELEASE_VGPRS;
use super::step::Step;
use super::{Cause, Hazard, Use, assemble};

pub(super) fn faults(graph: &Graph) -> Vec<Hazard> {
    follow(graph, |_, _| {})
}

/// What may be in flight as each wanted instruction is reached, by its index.
pub(super) fn pending_at(graph: &Graph, is_wanted: impl Fn(&Step) -> bool) -> BTreeMap<usize, Vec<Pending<Queue>>> {
    let found = RefCell::new(BTreeMap::new());
    follow(graph, |step, state| {
        if is_wanted(step) {
            found.borrow_mut().insert(step.index, state.pending.clone());
        }
    });
    found.into_inner()
}

/// `observe` sees the state before each instruction. The last that it sees there is the final one.
fn follow(graph: &Graph, observe: impl Fn(&Step, &State<Queue>)) -> Vec<Hazard> {
    let mut entry = State { pending: Vec::new(), primed: Vec::new() };
    if graph.is_callable {
        for &counter in Counter::of_loads(graph.target) {
            entry.begin(Queue::new(counter, Order::Any), Places::from_iter([Place::CALLERS]), None);
        }
    }
    graph.solve(entry, |state, at, faults| {
        let Some(step) = graph.steps.get(at) else {
            let is_result = |place: Place| place.reg().is_some() || place == Place::FILLED;
            let loads = state.pending.iter().filter(|it| !it.kind.is_reading && is_result(it.place));
            return faults.extend(loads.map(|load| fault(graph, load, graph.end, Use::End)));
        };
        observe(step, state);
        wait(state, step);
        let issued = issued_by(step, graph.features);
        issued.iter().for_each(|&(queue, _)| make_room(state, queue, graph.target));
        // Each load is held against its first use only.
        state.pending.retain(|pending| {
            let misuse = misuse(graph, at, pending, &issued);
            faults.extend(misuse.map(|misuse| fault(graph, pending, step.index, misuse)));
            matches!(misuse, None | Some(Use::Barrier { .. }))
        });
        for (queue, places) in issued {
            state.pending.iter_mut().filter(|it| queue.follows(it.kind)).for_each(|it| {
                it.age = queue.counter.limit(graph.target).min(it.age + 1);
            });
            state.begin(queue, places, Some(at));
        }
        // The callee waits, at its entry and before it returns, for all but stores.
        if step.is_call() {
            state.pending.retain(|it| it.kind.counter == Counter::Store);
            if graph.target.generation() >= Generation::Gfx11 {
                state.begin(Queue::new(Counter::Store, Order::Memory), Places::from_iter([Place::SCRATCH]), Some(at));
            }
        }
    })
}

/// Whether an instruction waits for an operation of this age.
pub(super) fn covers(step: &Step, counter: Counter, age: u8) -> bool {
    counter.left_by(step).is_some_and(|left| left <= i64::from(age))
}

fn wait(state: &mut State<Queue>, step: &Step) {
    if step.starts(&["s_wait", "v_interp"]) {
        // A store that is done has read its data.
        state.pending.retain(|it| {
            !(covers(step, it.kind.counter, it.age)
                || it.kind.order == Order::StoreData && covers(step, Counter::Load, 0))
        });
    }
    // A barrier that has let the wave through has answered it too.
    if step.name() == "s_barrier_wait" {
        state.pending.retain(|it| !Place::SCC.has(it.place));
    }
}

/// An operation is not issued until its counter has room.
fn make_room(state: &mut State<Queue>, queue: Queue, target: Target) {
    state.pending.retain(|it| !queue.follows(it.kind) || Some(it.age) != queue.counter.full_at(target));
}

/// Whether an instruction tells other hardware that the wave is done with something that this operation still needs.
fn signals_too_early(graph: &Graph, step: &Step, pending: &Pending<Queue>) -> bool {
    const GS_DONE: i64 = 3;
    let is_gs_done = || step.starts(&["s_sendmsg"]) && step.field().is_some_and(|it| it & 15 == GS_DONE);
    let has_no_scratch =
        || graph.field("private_segment_fixed_size") == Some(0) && graph.field("uses_dynamic_stack") != Some(1);
    match (pending.kind.counter, graph.target.generation() >= Generation::Gfx11) {
        (Counter::Store, true) => pending.place == Place::SCRATCH && RELEASE_VGPRS.0(step) && !has_no_scratch(),
        (Counter::Load, false) => pending.producer.is_some() && is_gs_done(),
        (Counter::Lds, _) => pending.kind.order == Order::Gds && step.is_ordered_gds(),
        _ => false,
    }
}

fn misuse(graph: &Graph, at: usize, pending: &Pending<Queue>, issued: &[(Queue, Places)]) -> Option<Use> {
    let step = &graph.steps[at];
    let [reads, writes] = step.usage();
    let touches = |places: &Places| match pending.place {
        Place::CALLERS => places.meets((Place::SGPRS | Place::VGPRS) - Place::CALL_FRAME),
        place => places.has(place),
    };
    if signals_too_early(graph, step, pending) {
        Some(Use::Signal)
    } else if pending.place == Place::SCRATCH {
        None
    } else if pending.place == Place::STORED && graph.flows[at] == Flow::Return {
        // A caller takes every counter but that of stores to be zero, and drops the waits of its own fences.
        (pending.kind.counter != Counter::Store).then_some(Use::Return)
    } else if matches!(pending.place, Place::LOADED | Place::STORED) {
        let is_ordered = is_barrier(step) && !(step.is_vmem() && pending.kind.counter == Counter::Store);
        is_ordered.then_some(Use::Barrier { store: pending.place == Place::STORED })
    } else if !pending.kind.is_reading && touches(reads) {
        Some(Use::Read)
    } else if touches(writes) && !lands_later(graph, step, pending, issued) {
        Some(Use::Overwrite)
    } else {
        (graph.flows[at] == Flow::Return).then_some(Use::Return)
    }
}

/// The cache invalidation of an acquire counts too: it is of no use before the flag has been read.
pub(super) fn is_barrier(step: &Step) -> bool {
    step.name() == "s_barrier" || step.starts(&["s_barrier_signal"]) || step.is_vmem() && step.name().contains("inv")
}

/// Whether a second load of a register is sure to write it after the first.
fn lands_later(graph: &Graph, step: &Step, first: &Pending<Queue>, issued: &[(Queue, Places)]) -> bool {
    let Some(earlier) = first.producer.map(|at| &graph.steps[at]) else { return false };
    // On gfx9 a flat load may count down out of turn, but its part in vector memory still writes in order.
    let is_flat_in_memory = earlier.instruction.encoding == Encoding::Flat && first.kind.counter == Counter::Load;
    let first_queue = if is_flat_in_memory { Queue::new(Counter::Load, Order::Memory) } else { first.kind };
    let is_behind = issued.iter().any(|&(queue, _)| queue == first_queue);
    let path = |step: &Step| (step.starts(&["image_sample", "image_gather"]), step.starts(&["image_bvh"]));
    let half = |step: &Step| step.name().contains("d16").then(|| step.name().contains("_hi"));
    let fills_other_half = half(step).zip(half(earlier)).is_some_and(|(second, first)| second != first);
    // A flat load may be served by LDS, ahead of the first. An earlier flat load's LDS part is in a queue of its own.
    let is_flat = step.instruction.encoding == Encoding::Flat && !graph.features.is_tg_split;
    let keeps_order = match graph.target.generation() {
        _ if !step.is_vmem() => true,
        Generation::Gfx6 | Generation::Gfx7 | Generation::Gfx8 => true,
        Generation::Gfx12 => false,
        _ => path(step) == path(earlier) && !is_flat && !may_skip_sampler(step) && !may_skip_sampler(earlier),
    };
    is_behind && first_queue.order != Order::Any && !first.kind.is_reading && (keeps_order || fills_other_half)
}

/// gfx11.5 may serve a point sample as a plain load, which is in another order than samples.
fn may_skip_sampler(step: &Step) -> bool {
    matches!(step.target().name(), "gfx1150" | "gfx1151" | "gfx1152") && POINT_SAMPLES.contains(&step.name())
}

const POINT_SAMPLES: [&str; 3] = ["image_sample", "image_sample_l", "image_sample_lz"];

pub(super) fn fault(graph: &Graph, pending: &Pending<Queue>, consumer: usize, misuse: Use) -> Hazard {
    let counter = pending.kind.counter;
    let producer = pending.producer.map(|at| &graph.steps[at]);
    Hazard {
        reg: pending.place.reg(),
        cure: Some(assemble(&counter.wait(pending.age, graph.target), graph.target)),
        is_doubtful: pending.kind.is_doubtful,
        // A compiler may know that a flat store or a callee leaves scratch alone.
        is_disputed: pending.place == Place::SCRATCH
            && producer.is_some_and(|it| it.instruction.encoding != Encoding::Scratch),
        ..Hazard::new(Cause::InFlight(counter, misuse), consumer, producer.map(|it| it.index))
    }
}
