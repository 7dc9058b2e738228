//! Pairs of instructions that are a fault only for some addresses or indices. `watch` finds out on which inputs.

use waveproof_asm::opcode::{Access, Counter, IndexedOperand, Trait};
use waveproof_asm::target::Feature;
use waveproof_asm::{Encoding, Modifier};
use waveproof_reg::Reg;
use waveproof_uop::Space;

use super::counters::{Order, Queue, issued_by};
use super::graph::{Graph, State};
use super::machine_instr::MachineInstr;
use super::origins::Origins;
use super::resource::Resource;
use super::{Cause, Hazard, Use, flight};

/// Two accesses that reach memory by different ways, which keep no order between them.
pub(super) struct Conflict {
    pub problem: &'static str,
    first: fn(&MachineInstr) -> bool,
    second: fn(&MachineInstr) -> bool,
    pub space: Space,
    /// The cache instruction that must follow once the first is done.
    pub flush: Option<Flush>,
    /// LLVM keeps these apart only when both go through one pointer.
    needs_one_pointer: bool,
}

/// What is done to the scalar cache.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Flush {
    Invalidate,
    WriteBack,
}

impl Flush {
    pub fn is_done_by(self, instr: &MachineInstr) -> bool {
        instr.is(match self {
            Flush::Invalidate => Trait::InvalidatesScalarCache,
            Flush::WriteBack => Trait::WritesBackScalarCache,
        })
    }

    pub fn instruction(self) -> &'static str {
        match self {
            Flush::Invalidate => "s_dcache_inv",
            Flush::WriteBack => "s_dcache_wb",
        }
    }
}

#[rustfmt::skip]
static CONFLICTS: &[Conflict] = &[
    Conflict { needs_one_pointer: true, ..conflict("may overtake", is_scalar_load, is_global_store) },
    Conflict { flush: Some(Flush::Invalidate), ..conflict("may find stale bytes in the scalar cache after",
        is_vector_store, is_scalar_load) },
    conflict("may overtake", |s| s.is_scalar_store(), |s| is_scalar_load(s) || s.is_scalar_store()),
    Conflict { flush: Some(Flush::WriteBack), ..conflict("cannot see the scalar cache, which may hold the bytes of",
        |s| s.is_scalar_store(), is_global_access) },
    Conflict { space: Space::Lds, ..conflict("may overtake",
        |s| s.loads_to_lds(), |s| s.is_lds() || s.encoding == Encoding::Flat) },
];

const fn conflict(
    problem: &'static str,
    first: fn(&MachineInstr) -> bool,
    second: fn(&MachineInstr) -> bool,
) -> Conflict {
    Conflict { problem, first, second, space: Space::Global, flush: None, needs_one_pointer: false }
}

fn is_scalar_load(instr: &MachineInstr) -> bool {
    instr.is_smem() && instr.opcode.access == Some(Access::Load) && !instr.is(Trait::ScalarScratch)
}

fn is_global_access(instr: &MachineInstr) -> bool {
    instr.is_vmem() && instr.encoding != Encoding::Scratch && !instr.operands.is_empty()
}

fn is_vector_store(instr: &MachineInstr) -> bool {
    is_global_access(instr) && instr.writes_memory() && !instr.loads_to_lds()
}

fn is_global_store(instr: &MachineInstr) -> bool {
    is_vector_store(instr) || instr.is_scalar_store()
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

/// An operand to whose number a field of M0 may be added.
#[derive(Clone, Copy)]
pub(super) struct Indexed {
    pub operand: IndexedOperand,
    /// The bit of M0 that turns it on, in the index mode.
    pub enable: Option<u64>,
}

/// The first graph is that of the function, and the others are of its callees.
pub(super) fn find(graphs: &[Graph], baseline: Baseline) -> Vec<Suspect> {
    let mut suspects = Vec::new();
    for (number, graph) in graphs.iter().enumerate() {
        for conflict in CONFLICTS.iter().filter(|conflict| graph.instrs.iter().any(conflict.second)) {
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
    let firsts = || graphs.iter().flat_map(|graph| &graph.instrs).filter(|instr| (conflict.first)(instr));
    let pairs = if firsts().next().is_some() { unordered(graph, conflict, number > 0) } else { Vec::new() };
    if pairs.is_empty() {
        return Vec::new();
    }
    let origins = Origins::new(graph);
    // Nothing stores to a kernel's arguments, nor to what IR reads with its intrinsic for `s_buffer_load`.
    let is_constant = |at: usize| {
        let instr = &graph.instrs[at];
        is_scalar_load(instr)
            && (origins.reads_launch_data(at) || baseline == Baseline::Ir && instr.is(Trait::ScalarBuffer))
    };
    let shares_pointer = |first: usize, second: usize| match baseline {
        Baseline::Ir => origins.address(second) == origins.address(first),
        _ => graph.is_snippet || origins.address(second).extends(&origins.address(first)),
    };
    let suspect = |first: &MachineInstr, second: usize| Suspect {
        producer: first.index,
        consumer: graph.instrs[second].index,
        queue: queue_of(graph, first),
        condition: Condition::Overlap(conflict),
    };
    let mut suspects = Vec::new();
    for (first, second) in pairs.into_iter().filter(|&(_, second)| !is_constant(second)) {
        match first {
            Some(first) if is_constant(first) || conflict.needs_one_pointer && !shares_pointer(first, second) => {}
            Some(first) => suspects.push(suspect(&graph.instrs[first], second)),
            None => suspects.extend(firsts().map(|first| suspect(first, second))),
        }
    }
    suspects
}

fn queue_of(graph: &Graph, instr: &MachineInstr) -> Option<Queue> {
    issued_by(instr, graph.features).first().map(|&(queue, _)| queue)
}

/// The positions of each second access, and of each first that may be in flight there. No wait makes a cache right, so
/// then the first is `None`, for any.
fn unordered(graph: &Graph, conflict: &Conflict, is_callee: bool) -> Vec<(Option<usize>, usize)> {
    let is_cached = conflict.flush.is_some();
    let mut entry = State { pending: Vec::new(), primed: Vec::new() };
    if is_cached && is_callee {
        entry.begin(None, Resource::WHOLE_WAVE, None);
    }
    graph.solve(entry, |state: &mut State<Option<(usize, Counter)>>, at, pairs| {
        let Some(instr) = graph.instrs.get(at) else { return };
        state.pending.retain(|it| it.kind.is_none_or(|(_, counter)| !flight::covers(instr, counter, 0)));
        if (conflict.second)(instr) {
            pairs.extend(state.pending.iter().map(|it| (it.kind.map(|(first, _)| first), at)));
        }
        if is_cached && (instr.is_call() || (conflict.first)(instr)) {
            state.begin(None, Resource::WHOLE_WAVE, None);
        } else if (conflict.first)(instr) {
            state.begin(queue_of(graph, instr).map(|queue| (at, queue.counter)), Resource::WHOLE_WAVE, None);
        }
    })
}

/// On gfx7 and gfx8, uses of a flat load that only vmcnt covers.
fn flat_loads(graph: &Graph) -> Vec<Suspect> {
    let suspect = |fault: Hazard| {
        let is_use = matches!(fault.cause, Cause::InFlight(_, Use::Read | Use::Overwrite | Use::Return));
        let (queue, condition) = (Some(Queue::new(Counter::Lds, Order::Any)), Condition::FromLds(fault.reg?));
        (is_use && fault.is_doubtful).then_some(Suspect {
            producer: fault.producer?,
            consumer: fault.consumer,
            queue,
            condition,
        })
    };
    let may_have_any = !graph.target.has(Feature::FlatGlobalInsts);
    if may_have_any { flight::faults(graph).into_iter().filter_map(suspect).collect() } else { Vec::new() }
}

fn indexed_uses(graph: &Graph) -> Vec<Suspect> {
    let has_index_mode = graph.instrs.iter().any(|instr| instr.is(Trait::StartsIndexMode));
    let is_wanted = |instr: &MachineInstr| !indexed_operands(instr, has_index_mode).is_empty();
    if !graph.instrs.iter().any(is_wanted) {
        return Vec::new();
    }
    let (mut suspects, start) = (Vec::new(), graph.instrs[0].index);
    for (consumer, pending) in flight::pending_at(graph, is_wanted) {
        let instr = &graph.instrs[consumer - start];
        for indexed in indexed_operands(instr, has_index_mode) {
            let Some(base) = instr.operands[indexed.operand.position].kind.range() else { continue };
            let is_at_risk = |queue: Queue| !queue.is_doubtful && (!queue.is_reading || indexed.operand.position == 0);
            suspects.extend(pending.iter().filter(|it| is_at_risk(it.kind)).filter_map(|it| {
                let reg = it.resource.reg().filter(|&reg| distance(base.first, reg).is_some())?;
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

fn indexed_operands(instr: &MachineInstr, has_index_mode: bool) -> Vec<Indexed> {
    if has_index_mode && instr.is(Trait::WordMove) && !instr.has(Modifier::Sdwa) {
        let by_mode =
            |position, bit| Indexed { operand: IndexedOperand { position, offset: 0, width: 8 }, enable: Some(bit) };
        return vec![by_mode(0, 15), by_mode(1, 12)];
    }
    instr.opcode.indexed_operands.iter().map(|&operand| Indexed { operand, enable: None }).collect()
}
