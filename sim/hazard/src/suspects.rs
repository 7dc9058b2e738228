//! Pairs of instructions that are a fault only for some addresses or indices. `watch` finds out on which inputs.

use waveproof_asm::{Encoding, Modifier};
use waveproof_reg::Reg;
use waveproof_uop::Space;

use super::counters::{Counter, Order, Queue, issued_by};
use super::graph::{Graph, State};
use super::origins::Origins;
use super::places::Place;
use super::step::Step;
use super::{Cause, Use, flight};

/// Two accesses that reach memory by different ways, which keep no order between them.
pub(super) struct Conflict {
    pub problem: &'static str,
    first: fn(&Step) -> bool,
    second: fn(&Step) -> bool,
    pub space: Space,
    /// The cache instruction that must follow once the first is done.
    pub flush: Option<&'static str>,
    /// LLVM keeps these apart only when both go through one pointer.
    needs_one_pointer: bool,
}

#[rustfmt::skip]
static CONFLICTS: &[Conflict] = &[
    Conflict { needs_one_pointer: true, ..conflict("may overtake", is_scalar_load, is_global_store) },
    Conflict { flush: Some("s_dcache_inv"), ..conflict("may find stale bytes in the scalar cache after", is_vector_store, is_scalar_load) },
    conflict("may overtake", is_scalar_store, |s| is_scalar_load(s) || is_scalar_store(s)),
    Conflict { flush: Some("s_dcache_wb"), ..conflict("cannot see the scalar cache, which may hold the bytes of", is_scalar_store, is_global_access) },
    Conflict { space: Space::Lds, ..conflict("may overtake", |s| s.loads_to_lds(), |s| s.is_lds() || s.instruction.encoding == Encoding::Flat) },
];

const fn conflict(problem: &'static str, first: fn(&Step) -> bool, second: fn(&Step) -> bool) -> Conflict {
    Conflict { problem, first, second, space: Space::Global, flush: None, needs_one_pointer: false }
}

fn is_scalar_load(step: &Step) -> bool {
    step.starts(&["s_load", "s_buffer_load"])
}

fn is_scalar_store(step: &Step) -> bool {
    step.is_smem() && step.name().contains("_store")
}

fn is_global_access(step: &Step) -> bool {
    step.is_vmem() && step.instruction.encoding != Encoding::Scratch && !step.instruction.operands.is_empty()
}

fn is_vector_store(step: &Step) -> bool {
    is_global_access(step) && step.writes_memory() && !step.loads_to_lds()
}

fn is_global_store(step: &Step) -> bool {
    is_vector_store(step) || is_scalar_store(step)
}

/// What the code is held against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Baseline {
    Assembly,
    /// It has no waits to compare with, and says which pointers may be to LDS.
    Ir,
    /// Nothing, because its inputs are known.
    None,
}

/// Both are indices into the module's instructions.
pub(super) struct Suspect {
    pub producer: usize,
    pub consumer: usize,
    /// Where the producer is while it is in flight. With `None`, no wait ends it.
    pub queue: Option<Queue>,
    pub condition: Condition,
}

#[derive(Clone, Copy)]
pub(super) enum Condition {
    /// The two touch the same bytes.
    Overlap(&'static Conflict),
    /// The flat load of this register went to LDS.
    FromLds(Reg),
    /// The consumer's index chooses this register.
    Chosen(Indexed, Reg),
    Always,
}

/// An operand to whose number a field of M0 is added.
#[derive(Clone, Copy)]
pub(super) struct Indexed {
    pub position: usize,
    pub offset: u32,
    pub width: u32,
    /// The bit of M0 that turns it on, in the index mode.
    pub enable: Option<u64>,
}

/// The first graph is that of the function, and the others are of its callees.
pub(super) fn find(graphs: &[Graph], baseline: Baseline) -> Vec<Suspect> {
    let mut suspects = Vec::new();
    for (number, graph) in graphs.iter().enumerate() {
        for conflict in CONFLICTS.iter().filter(|conflict| graph.steps.iter().any(conflict.second)) {
            suspects.extend(overlaps(graphs, number, conflict, baseline));
        }
        suspects.extend(indexed_uses(graph));
        if baseline != Baseline::Assembly {
            suspects.extend(flat_loads(graph));
        }
    }
    suspects
}

fn overlaps(graphs: &[Graph], number: usize, conflict: &'static Conflict, baseline: Baseline) -> Vec<Suspect> {
    let graph = &graphs[number];
    let firsts = || graphs.iter().flat_map(|graph| &graph.steps).filter(|step| (conflict.first)(step));
    let pairs = if firsts().next().is_some() { unordered(graph, conflict, number > 0) } else { Vec::new() };
    if pairs.is_empty() {
        return Vec::new();
    }
    let origins = Origins::new(graph);
    // Nothing stores to a kernel's arguments, nor to what IR reads with its intrinsic for `s_buffer_load`.
    let is_constant = |at: usize| {
        let step = &graph.steps[at];
        is_scalar_load(step)
            && (origins.reads_launch_data(at) || baseline == Baseline::Ir && step.starts(&["s_buffer"]))
    };
    let shares_pointer = |first: usize, second: usize| match baseline {
        Baseline::Ir => origins.address(second) == origins.address(first),
        _ => graph.is_snippet || origins.address(second).extends(&origins.address(first)),
    };
    let suspect = |first: &Step, second: usize| Suspect {
        producer: first.index,
        consumer: graph.steps[second].index,
        queue: queue_of(graph, first),
        condition: Condition::Overlap(conflict),
    };
    let mut suspects = Vec::new();
    for (first, second) in pairs.into_iter().filter(|&(_, second)| !is_constant(second)) {
        match first {
            Some(first) if is_constant(first) || conflict.needs_one_pointer && !shares_pointer(first, second) => {}
            Some(first) => suspects.push(suspect(&graph.steps[first], second)),
            None => suspects.extend(firsts().map(|first| suspect(first, second))),
        }
    }
    suspects
}

fn queue_of(graph: &Graph, step: &Step) -> Option<Queue> {
    issued_by(step, graph.features).first().map(|&(queue, _)| queue)
}

/// The positions of each second access, and of each first that may be in flight there. No wait makes a cache right, so
/// then the first is `None`, for any.
fn unordered(graph: &Graph, conflict: &Conflict, is_callee: bool) -> Vec<(Option<usize>, usize)> {
    let is_cached = conflict.flush.is_some();
    let mut entry = State { pending: Vec::new(), primed: Vec::new() };
    if is_cached && is_callee {
        entry.begin(None, Place::WHOLE_WAVE, None);
    }
    graph.solve(entry, |state: &mut State<Option<(usize, Counter)>>, at, pairs| {
        let Some(step) = graph.steps.get(at) else { return };
        state.pending.retain(|it| it.kind.is_none_or(|(_, counter)| !flight::covers(step, counter, 0)));
        if (conflict.second)(step) {
            pairs.extend(state.pending.iter().map(|it| (it.kind.map(|(first, _)| first), at)));
        }
        if is_cached && (step.is_call() || (conflict.first)(step)) {
            state.begin(None, Place::WHOLE_WAVE, None);
        } else if (conflict.first)(step) {
            state.begin(queue_of(graph, step).map(|queue| (at, queue.counter)), Place::WHOLE_WAVE, None);
        }
    })
}

/// On gfx7 and gfx8, uses of a flat load that only vmcnt covers.
fn flat_loads(graph: &Graph) -> Vec<Suspect> {
    let suspect = |fault: super::Hazard| {
        let is_use = matches!(fault.cause, Cause::InFlight(_, Use::Read | Use::Overwrite | Use::Return));
        let (queue, condition) = (Some(Queue::new(Counter::Lds, Order::Any)), Condition::FromLds(fault.reg?));
        (is_use && fault.is_doubtful).then_some(Suspect {
            producer: fault.producer?,
            consumer: fault.consumer,
            queue,
            condition,
        })
    };
    let may_have_any = graph.target.generation() < waveproof_asm::target::Generation::Gfx9;
    if may_have_any { flight::faults(graph).into_iter().filter_map(suspect).collect() } else { Vec::new() }
}

fn indexed_uses(graph: &Graph) -> Vec<Suspect> {
    let has_index_mode = graph.steps.iter().any(|step| step.name() == "s_set_gpr_idx_on");
    let is_wanted = |step: &Step| !indexed_operands(step, has_index_mode).is_empty();
    if !graph.steps.iter().any(is_wanted) {
        return Vec::new();
    }
    let (mut suspects, start) = (Vec::new(), graph.steps[0].index);
    for (consumer, pending) in flight::pending_at(graph, is_wanted) {
        let step = &graph.steps[consumer - start];
        for indexed in indexed_operands(step, has_index_mode) {
            let Some(base) = step.instruction.operands[indexed.position].kind.range() else { continue };
            let is_at_risk = |queue: Queue| !queue.is_doubtful && (!queue.is_reading || indexed.position == 0);
            suspects.extend(pending.iter().filter(|it| is_at_risk(it.kind)).filter_map(|it| {
                let reg = it.place.reg().filter(|&reg| distance(base.first, reg).is_some())?;
                let (producer, condition) = (start + it.producer?, Condition::Chosen(indexed, reg));
                Some(Suspect { producer, consumer, queue: Some(it.kind), condition })
            }));
        }
    }
    suspects
}

/// How far a register is above another of its file.
pub(super) fn distance(base: Reg, reg: Reg) -> Option<u32> {
    let ((file, first), (other_file, number)) = base.numbered().zip(reg.numbered())?;
    number.checked_sub(first).filter(|_| file == other_file)
}

fn indexed_operands(step: &Step, has_index_mode: bool) -> Vec<Indexed> {
    let field = |position, offset, width| Indexed { position, offset, width, enable: None };
    let by_mode = |position, enable| Indexed { enable: Some(enable), ..field(position, 0, 8) };
    match step.name().get(2..).unwrap_or("") {
        "movrels_b32" | "movrels_b64" => vec![field(1, 0, 32)],
        "movreld_b32" | "movreld_b64" => vec![field(0, 0, 32)],
        "movrelsd_b32" => vec![field(0, 0, 32), field(1, 0, 32)],
        "movrelsd_2_b32" | "swaprel_b32" => vec![field(0, 16, 10), field(1, 0, 10)],
        "mov_b32" if has_index_mode && step.is_valu() && !step.has(Modifier::Sdwa) => {
            vec![by_mode(0, 15), by_mode(1, 12)]
        }
        _ => Vec::new(),
    }
}
