//! Faults that depend on values, as micro-ops that are lifted with the code and stop a wave that has one.
//!
//! Each producer among the `suspects` keeps a record in registers that no instruction can name: the bytes that it
//! touched, and its age as `flight` counts it. So tests and proofs find the inputs that have the fault, if any does.

use std::collections::BTreeMap;

use waveproof_asm::{Encoding, Function, Modifier, Module};
use waveproof_isa::lift::{GPR_INDEX_ENABLE, Instrumentation, Scope};
use waveproof_reg::{Reg, Temp};
use waveproof_uop::{Bit, HaltKind, Int, Node, Op, Space};

use super::counters::{Queue, issued_by};
use super::graph::{Graph, with_callees};
use super::hazard::{Hazard, location};
use super::machine_instr::MachineInstr;
use super::suspects::{self, Baseline, Condition, Flush, Indexed, Suspect, distance};

/// How many of its last executions a producer in a loop is remembered for.
const REMEMBERED: u32 = 3;

/// What to lift with a function, as [`lift::Options::instrumentation`](waveproof_isa::lift::Options::instrumentation).
#[derive(Default)]
pub struct Watches {
    producers: Vec<Producer>,
    /// By the instruction, in the order that they happen.
    actions: BTreeMap<usize, Vec<Action>>,
}

struct Producer {
    instruction: usize,
    queue: Option<Queue>,
    space: Option<Space>,
    flush: Option<Flush>,
    executions: u32,
}

/// Each names a producer by its number.
enum Action {
    /// The wave waits until at most so many operations are left on the producer's counter.
    Wait(usize, i64),
    /// A later operation joins the producer's queue. At this age, it has to wait for room.
    Age(usize, Option<u8>),
    Flush(usize),
    Check(usize, Condition, String),
    Record(usize),
}

/// One execution of a producer.
#[derive(Clone, Copy)]
struct Record {
    /// One more than its age while it is in flight, and then zero.
    age: Reg,
    is_unflushed: Reg,
    low: Reg,
    high: Reg,
    /// Zero in a lane that took no part.
    bytes: Reg,
}

/// Consecutive bytes in each lane.
#[derive(Clone, Copy)]
struct Span<'b> {
    address: Int<'b>,
    bytes: Int<'b>,
}

impl Watches {
    /// `faults` stop the wave too, wherever it gets to one.
    pub fn new(module: &Module, function: &Function, baseline: Baseline, faults: &[Hazard]) -> Watches {
        let graphs: Vec<Graph> = with_callees(module, function).into_iter().map(|it| Graph::new(module, it)).collect();
        let found = suspects::find(&graphs, baseline).into_iter().map(|it| (describe(module, &it), it));
        let certain = faults.iter().filter_map(|fault| {
            let (producer, consumer) = (fault.producer?, fault.consumer);
            let producer = if producer == consumer { function.range.start } else { producer };
            Some((fault.problem(module), Suspect { producer, consumer, queue: None, condition: Condition::Always }))
        });
        let executions = if graphs.len() > 1 || graphs[0].cfg.has_loop() { REMEMBERED } else { 1 };
        let (mut watches, mut numbers, mut checks) = (Watches::default(), BTreeMap::new(), Vec::new());
        for (reason, Suspect { producer: instruction, consumer, queue, condition }) in found.chain(certain) {
            let (space, flush) = match condition {
                Condition::Overlap(conflict) => (Some(conflict.space), conflict.flush),
                Condition::FromLds(_) => (Some(Space::Lds), None),
                Condition::Chosen(..) | Condition::Always => (None, None),
            };
            let number = *numbers.entry((instruction, queue, space, flush)).or_insert_with(|| {
                watches.producers.push(Producer { instruction, queue, space, flush, executions });
                watches.producers.len() - 1
            });
            checks.push((consumer, Action::Check(number, condition, reason)));
        }
        if checks.is_empty() {
            return watches;
        }
        graphs.iter().for_each(|graph| watches.follow_counters(graph));
        let records = watches.producers.iter().enumerate().map(|(number, it)| (it.instruction, Action::Record(number)));
        for (instruction, action) in checks.into_iter().chain(records) {
            watches.actions.entry(instruction).or_default().push(action);
        }
        watches
    }

    /// All that a check could hold against the function.
    pub fn for_run(module: &Module, function: &Function) -> Watches {
        Watches::new(module, function, Baseline::None, &[])
    }

    pub fn is_empty(&self) -> bool {
        self.producers.is_empty()
    }

    /// Each instruction at which a wave may be stopped, with the reason.
    pub fn stops(&self) -> impl Iterator<Item = (usize, &str)> {
        self.actions.iter().flat_map(|(&instruction, actions)| {
            actions.iter().filter_map(move |action| match action {
                Action::Check(.., reason) => Some((instruction, reason.as_str())),
                _ => None,
            })
        })
    }

    fn follow_counters(&mut self, graph: &Graph) {
        for instr in graph.instrs.iter().filter(|instr| !instr.is_valu() || instr.encoding == Encoding::Vinterp) {
            let (issued, mut actions) = (issued_by(instr, graph.features), Vec::new());
            for (number, producer) in self.producers.iter().enumerate() {
                let Some(queue) = producer.queue else { continue };
                actions.extend(instr.leaves(queue.counter).map(|left| Action::Wait(number, left)));
                if issued.iter().any(|&(later, _)| later.follows(queue)) {
                    actions.push(Action::Age(number, queue.counter.full_at(graph.target)));
                }
                if producer.flush.is_some_and(|flush| flush.is_done_by(instr)) {
                    actions.push(Action::Flush(number));
                }
            }
            self.actions.extend((!actions.is_empty()).then_some((instr.index, actions)));
        }
    }

    fn records(&self, producer: usize) -> impl DoubleEndedIterator<Item = Record> + use<> {
        (0..self.producers[producer].executions).map(move |execution| {
            let first = 3 * (producer as u32 * REMEMBERED + execution);
            let [low, high, bytes] = [0, 1, 2].map(|n| Temp::InFlight.vector(first + n));
            Record {
                age: Temp::InFlight.scalar(first),
                is_unflushed: Temp::InFlight.scalar(first + 1),
                low,
                high,
                bytes,
            }
        })
    }
}

impl Instrumentation for Watches {
    /// Before the first instruction, nothing has happened.
    fn start(&self, scope: Scope) {
        let regs = (0..self.producers.len()).flat_map(|producer| self.records(producer)).flat_map(Record::regs);
        regs.for_each(|reg| scope.set_hidden(reg, scope.builder().word(0)));
    }

    fn follow(&self, scope: Scope, instruction: usize, first: usize) {
        for action in self.actions.get(&instruction).into_iter().flatten() {
            let update = |producer: usize, new: &dyn for<'b> Fn(Int<'b>) -> Int<'b>| {
                self.records(producer).for_each(|it| scope.set_hidden(it.age, new(scope.hidden(it.age))));
            };
            match *action {
                Action::Wait(producer, left) => update(producer, &|age| age.gt(left as u64).select(0, age)),
                Action::Age(producer, full_at) => update(producer, &|age| {
                    let is_pushed_out = age.gt(full_at.map_or(u64::from(u32::MAX), u64::from));
                    (age.eq(0) | is_pushed_out).select(0, age + 1)
                }),
                Action::Flush(producer) => self.records(producer).for_each(|it| {
                    scope.set_hidden(it.is_unflushed, scope.hidden(it.age).ne(0).int());
                }),
                Action::Check(producer, condition, ref reason) => self.records(producer).for_each(|record| {
                    let is_met = record.meets(scope, condition, instruction, first);
                    scope.halt_if(is_met, HaltKind::Undefined, reason, instruction);
                }),
                Action::Record(producer) => self.record(scope, producer, first),
            }
        }
    }
}

impl Watches {
    fn record(&self, scope: Scope, producer: usize, first: usize) {
        let records: Vec<Record> = self.records(producer).collect();
        for pair in records.windows(2).rev() {
            pair[1]
                .regs()
                .into_iter()
                .zip(pair[0].regs())
                .for_each(|(to, from)| scope.set_hidden(to, scope.hidden(from)));
        }
        let (newest, one) = (records[0], scope.builder().word(1));
        scope.set_hidden(newest.age, one);
        scope.set_hidden(newest.is_unflushed, one);
        let Producer { instruction, space, .. } = self.producers[producer];
        let instr = MachineInstr::new(scope.module, instruction);
        if let Some(span) = space.and_then(|space| joined(spans(scope, &instr, first, space))) {
            scope.set_hidden(newest.low, span.address.word(0));
            scope.set_hidden(newest.high, span.address.word(1));
            scope.set_hidden(newest.bytes, span.bytes);
        }
    }
}

impl Record {
    fn regs(self) -> [Reg; 5] {
        [self.age, self.is_unflushed, self.low, self.high, self.bytes]
    }

    fn meets<'b>(self, scope: Scope<'b>, condition: Condition, consumer: usize, first: usize) -> Bit<'b> {
        let instr = MachineInstr::new(scope.module, consumer);
        // With `glc`, a scalar load goes past its cache.
        let is_cached = matches!(condition, Condition::Overlap(conflict) if conflict.flush.is_some())
            && !(instr.is_smem() && instr.has(Modifier::Glc));
        let is_open = scope.hidden(if is_cached { self.is_unflushed } else { self.age }).ne(0);
        if is_open.constant() == Some(false) {
            return is_open;
        }
        let own =
            Span { address: scope.hidden(self.low).join(scope.hidden(self.high)), bytes: scope.hidden(self.bytes) };
        let is_met = match condition {
            Condition::Always => is_open,
            Condition::FromLds(_) => own.bytes.ne(0),
            Condition::Chosen(indexed, reg) => chooses(scope, &instr, indexed, reg),
            Condition::Overlap(conflict) => {
                let (spans, never) = (spans(scope, &instr, first, conflict.space), scope.builder().bit(false));
                match conflict.space {
                    Space::Lds => spans.into_iter().fold(never, |any, span| any | own.slots_overlap(span)),
                    // One of the two is scalar, and so the same in every lane.
                    _ => joined(spans).map_or(never, |span| own.overlaps(span)),
                }
            }
        };
        is_open & is_met
    }
}

impl<'b> Span<'b> {
    fn overlaps(self, other: Span<'b>) -> Bit<'b> {
        let starts_in = |a: Span<'b>, b: Span<'b>| (a.address - b.address).lt(b.bytes.long()) & a.bytes.ne(0);
        starts_in(self, other) | starts_in(other, self)
    }

    /// A load to LDS fills a slot for each lane, at even distances. Any lane may then touch any slot.
    fn slots_overlap(self, other: Span<'b>) -> Bit<'b> {
        let (builder, address) = (self.address.builder(), self.address.word(0));
        let [start, next] = [0, 1].map(|lane| address.read_lane(builder.word(lane)));
        let offset = other.address.word(0) - start;
        let in_slot_of = |offset: Int<'b>| {
            let lane = (next - start).eq(4).select(offset >> 2, offset >> 4);
            Span { address: address.read_lane(lane).long(), bytes: self.bytes.read_lane(lane) }.overlaps(other)
        };
        in_slot_of(offset) | in_slot_of(offset + other.bytes - 1)
    }
}

/// What the micro-ops from the node `first` on touch in one space.
fn spans<'b>(scope: Scope<'b>, instr: &MachineInstr, first: usize, wanted: Space) -> Vec<Span<'b>> {
    let builder = scope.builder();
    let access = |node: &Node| {
        let (space, bytes) = match node.op {
            Op::Load { space, bytes } | Op::Store { space, bytes } => (space, bytes),
            Op::Atomic { space, double, .. } => (space, if double { 8 } else { 4 }),
            _ => return None,
        };
        (space == wanted).then(|| ([0, 1, 2].map(|n| node.args()[n]), bytes))
    };
    let accesses: Vec<_> = builder.graph().nodes().skip(first).filter_map(|(_, node)| access(node)).collect();
    let span = |([low, high, lanes], bytes): ([_; 3], u8)| {
        let lanes = Bit::new(builder, lanes);
        // Lane 0 stands in for the scalar unit.
        let lanes = if instr.is_smem() { lanes.any(instr.target().wave()) } else { lanes };
        Span { address: Int::from_words(builder, [low, high]), bytes: lanes.select(builder.word(bytes.into()), 0) }
    };
    accesses.into_iter().map(span).collect()
}

/// The words of one access follow one another.
fn joined(spans: Vec<Span<'_>>) -> Option<Span<'_>> {
    spans.into_iter().reduce(|all, next| Span { bytes: all.bytes + next.bytes, ..all })
}

fn chooses<'b>(scope: Scope<'b>, instr: &MachineInstr, indexed: Indexed, reg: Reg) -> Bit<'b> {
    let (m0, builder) = (scope.old(Reg::M0), scope.builder());
    let Some(range) = instr.operands[indexed.operand.position].kind.range() else { return builder.bit(false) };
    let is_on = |bit: u64| scope.old(Reg::Mode).bit(u64::from(GPR_INDEX_ENABLE)) & m0.bit(bit);
    let above =
        builder.word(distance(range.first, reg).unwrap_or(0)) - m0.field(indexed.operand.offset, indexed.operand.width);
    above.lt(u64::from(range.count)) & indexed.enable.map_or(builder.bit(true), is_on)
}

fn describe(module: &Module, suspect: &Suspect) -> String {
    let name = |index: usize| module.instructions[index].mnemonic;
    let producer = format!("the {} at {}", name(suspect.producer), location(module, suspect.producer));
    let wait = suspect.queue.map_or(String::new(), |queue| queue.counter.wait(0, module.target));
    let (problem, flush) = match suspect.condition {
        Condition::Overlap(conflict) => {
            let problem =
                format!("this {} {} {producer}, at the same address", name(suspect.consumer), conflict.problem);
            (problem, conflict.flush)
        }
        Condition::FromLds(reg) => (format!("{reg} is used while {producer} may still be reading LDS"), None),
        Condition::Chosen(_, reg) => (format!("the index chooses {reg} while {producer} may still be in flight"), None),
        Condition::Always => (format!("this {} follows {producer}", name(suspect.consumer)), None),
    };
    let flush = flush.map_or(String::new(), |flush| format!(" and `{}`", flush.instruction()));
    format!("{problem}; insert `{wait}`{flush} before it")
}

impl std::fmt::Debug for Watches {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "watches on {} instructions", self.producers.len())
    }
}
