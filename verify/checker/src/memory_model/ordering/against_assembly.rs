//! The order that assembly shows by its waits and cache instructions.
//!
//! A write-back or an invalidation has one purpose, and to undo it is a fault. A wait that no register needs may be a
//! fence's or may be for nothing, so that to lose it is only doubtful.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::ops::Range;

use waveproof_sim::hazard::{self, NEVER, Position};
use waveproof_sim::isa::cache::{DROPS_GL1, DROPS_L2, DROPS_LINES, SCALAR, WRITES_BACK};
use waveproof_sim::lift;
use waveproof_sim::memory::{Action, Footprint};
use waveproof_sim::uop::{AtomicOp, Op, Space, Terminator};

use super::lapse::{Gate, Lapse, Problem};
use super::matching::{Matcher, Wanted, writes};
use super::timeline::{Code, Made, Role, Timeline, roles};
use super::{Sides, looped};
use crate::contract::Kind;
use crate::memory_model::table::{Rules, crosses_pcie};
use crate::{Assembly, toolchain};

/// Up to this release of LLVM, every function waited for stores as it began and as it returned.
const LAST_TO_DRAIN_STORES: u32 = 16;
/// No atomic load or store is wider.
const ATOMIC_BYTES: u32 = 8;

pub struct Inferred {
    code: Code,
    rules: Rules,
    deliberate_waits: BTreeSet<usize>,
    /// Whether its waits at the two ends are for a caller's accesses.
    has_caller: bool,
    /// Whether some wave may store to global memory before a barrier.
    stores_before_barrier: bool,
    /// A function's scalar cache has whatever its caller left there.
    is_function: bool,
    /// The atomics that give no value.
    blind_updates: BTreeSet<usize>,
    looped: BTreeSet<usize>,
}

impl Inferred {
    /// `None` if it shows no order.
    pub fn of(sides: Sides, before: Assembly, rules: Rules) -> Option<Inferred> {
        let program = &sides.programs[0];
        program.ops().any(|op| op.space().is_some()).then_some(())?;
        let is_barrier = |id: usize| matches!(program.blocks[id].terminator, Terminator::Barrier(_));
        let last_barrier = (0..program.blocks.len()).rfind(|&id| is_barrier(id));
        let until =
            program.loops().filter(|it| it.clone().any(is_barrier)).map(|it| *it.end()).chain(last_barrier).max();
        let mut nodes = program.blocks[..until.map_or(0, |id| id + 1)].iter().flat_map(|block| block.graph.nodes());
        let stores_before_barrier = nodes.any(|(_, node)| {
            node.op.has_effect()
                && node.op.space() == Some(Space::Global)
                && (node.origin as usize) < before.module.instructions.len()
        });
        let drains_stores = toolchain::releases(before.module).is_some_and(|it| *it.start() <= LAST_TO_DRAIN_STORES);
        let has_caller = sides.contract.kind == Kind::Function && !drains_stores;
        let deliberate_waits = hazard::deliberate_waits(before.module, before.function);
        let has_global =
            |writes: bool| program.ops().any(|op| op.space() == Some(Space::Global) && op.has_effect() == writes);
        let is_mark = |role: &Role| match *role {
            Role::Access { coherence, .. } => coherence != 0,
            Role::Cache { .. } => true,
            Role::Barrier => has_caller || stores_before_barrier,
            Role::Signal => has_global(true),
        };
        let is_function = sides.contract.kind == Kind::Function;
        let has_access = |side: usize, scalar: bool| {
            let roles = sides.subjects[side].as_assembly().map(|code| roles(code, &sides.programs[side]));
            roles.iter().flatten().any(|(_, it)| matches!(*it, Role::Access { is_scalar, .. } if is_scalar == scalar))
        };
        let updates = program.blocks.iter().flat_map(|block| block.graph.nodes());
        let updates = updates.filter(|(_, it)| matches!(it.op, Op::Atomic { .. })).map(|(_, it)| it.origin as usize);
        let updates: BTreeSet<usize> = updates.filter(|&at| at < before.module.instructions.len()).collect();
        let is_blind = |&at: &usize| lift::usage(before.module, at).is_ok_and(|it| it.writes.is_empty());
        let shows_order = !deliberate_waits.is_empty()
            || roles(before, program).values().any(is_mark)
            || !updates.is_empty()
            || is_function && has_global(false) && has_access(0, false) && has_access(1, true);
        shows_order.then(|| Inferred {
            code: Code::new(before, program),
            rules,
            deliberate_waits,
            has_caller,
            stores_before_barrier,
            is_function,
            blind_updates: updates.into_iter().filter(is_blind).collect(),
            looped: looped(program),
        })
    }

    /// Whether an access is an atomic, or goes past a cache as an atomic or a volatile one does.
    pub fn is_marked(&self, made: &Made) -> bool {
        matches!(made.access.action, Action::Atomic(_)) || self.rules.is_coherent(made.access.action, made.coherence)
    }

    pub fn timeline<'r>(&self, footprint: &'r Footprint) -> Timeline<'r> {
        Timeline::new(&self.code, footprint)
    }

    pub fn lapse(&self, [before, after]: [&Timeline; 2], lane: usize, steady: &[Range<u64>]) -> Option<Lapse> {
        let wanted = Wanted::all(before.footprint, lane);
        let made = |wanted: &Wanted| {
            let found = before.accesses.binary_search_by_key(&wanted.access.step, |it| it.access.step);
            found.ok().map(|index| before.accesses[index])
        };
        let accesses =
            wanted.iter().filter_map(|it| Some((it, made(it)?))).map(|(it, own)| (own.position, Step::Access(it, own)));
        let caches = before.caches.iter().map(|&(at, effects)| (at, Step::Cache(effects)));
        let barriers = before.barriers.iter().zip(&after.barriers).map(|(&at, &theirs)| (at, Step::Barrier(theirs)));
        // A branch may skip an export that has no lanes.
        let signals = before.signals.iter().zip(&after.signals).filter(|_| before.signals.len() == after.signals.len());
        let signals = signals.map(|(&at, &theirs)| (at, Step::Signal(theirs)));
        let mut steps: Vec<_> =
            accesses.chain(caches).chain(barriers).chain(signals).chain([(before.end(), Step::End)]).collect();
        steps.sort_by_key(|&(at, _)| at);

        let mut walk = Walk::new(self, [before, after], Matcher::new(&wanted, after, lane));
        for (position, step) in steps {
            walk.settle(position);
            let certain = match step {
                Step::Access(wanted, own) => walk.access(wanted, own, wanted.is_within(steady)),
                Step::Cache(effects) => walk.cache(position, effects),
                Step::Barrier(theirs) => walk.barrier(theirs),
                Step::Signal(theirs) => walk.signal(theirs),
                Step::End => walk.end(),
            };
            if let Err(lapse) = certain {
                return Some(lapse);
            }
        }
        walk.doubt
    }
}

enum Step<'s, 'r> {
    Access(&'s Wanted<'r>, Made<'r>),
    Cache(u32),
    /// These two have their positions in AFTER.
    Barrier(Position),
    Signal(Position),
    End,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operation {
    Plain,
    /// An atomic or a load past a cache, which may be what an acquire reads.
    Flag {
        space: Space,
        gives_value: bool,
        /// Where AFTER issues it.
        position: Position,
    },
    WriteBack,
    Invalidation,
    /// It is often done by the way, in a wait for a scalar load.
    LdsStore,
    CallersLds,
}

/// One lane's way through BEFORE's run. Every gate is a position in AFTER's.
struct Walk<'w, 'r> {
    inferred: &'w Inferred,
    before: &'w Timeline<'w>,
    after: &'w Timeline<'r>,
    matcher: Matcher<'r>,
    /// BEFORE's operations that are in flight: where each is done, and its place in `operations`.
    flying: BinaryHeap<Reverse<(Position, usize)>>,
    /// Each with where AFTER's is done.
    operations: Vec<(Operation, Gate)>,
    /// The places there of the writes to global memory.
    global_writes: BTreeSet<usize>,
    /// Those that BEFORE has seen done: all, those that it has waited for on purpose, and each other kind.
    settled: Gate,
    awaited: Gate,
    flags: Gate,
    written_back: Gate,
    callers_lds: Gate,
    invalidated: Gate,
    visible: Gate,
    /// What the flags that it has seen ask of later loads from global memory, and from LDS.
    guarded: [Gate; 2],
    /// A wait or a write-back since the last access, which makes a write that follows it a release.
    release: Option<usize>,
    /// The last write, the last that is marked, and the last to global memory.
    written: Gate,
    announced: Gate,
    stored: Gate,
    barrier: Gate,
    fresh: Gate,
    has_acquired: bool,
    doubt: Option<Lapse>,
}

impl<'w, 'r> Walk<'w, 'r> {
    fn new(inferred: &'w Inferred, [before, after]: [&'w Timeline<'r>; 2], matcher: Matcher<'r>) -> Walk<'w, 'r> {
        let open = Gate::OPEN;
        let mut walk = Walk {
            inferred,
            before,
            after,
            matcher,
            flying: BinaryHeap::new(),
            operations: Vec::new(),
            global_writes: BTreeSet::new(),
            settled: open,
            awaited: open,
            flags: open,
            written_back: open,
            callers_lds: open,
            invalidated: open,
            visible: open,
            guarded: [open; 2],
            release: None,
            written: open,
            announced: open,
            stored: open,
            barrier: open,
            fresh: open,
            has_acquired: false,
            doubt: None,
        };
        if inferred.has_caller {
            walk.begin(Operation::Plain, [0, 0], Space::Global);
            walk.begin(Operation::CallersLds, [0, 0], Space::Lds);
        }
        walk
    }

    /// For an operation at these positions in the two runs.
    fn begin(&mut self, operation: Operation, [own, theirs]: [Position; 2], space: Space) {
        self.flying.push(Reverse((self.before.done_at(own, space), self.operations.len())));
        self.operations.push((operation, self.after.finished(theirs, space)));
    }

    /// Takes in the operations that BEFORE has waited for ahead of a position.
    fn settle(&mut self, position: Position) {
        while let Some(&Reverse((done, number))) = self.flying.peek().filter(|it| it.0.0 < position) {
            self.flying.pop();
            let Some(wait) = self.before.instruction(done) else { continue };
            let (operation, gate) = (self.operations[number].0, self.operations[number].1.by(wait));
            if operation == Operation::Invalidation {
                self.invalidated.raise(gate);
                continue;
            }
            if operation != Operation::LdsStore {
                self.settled.raise(gate);
            }
            if self.global_writes.contains(&number) {
                self.visible.raise(gate);
            }
            let is_deliberate = self.inferred.deliberate_waits.contains(&wait);
            if is_deliberate || operation == Operation::WriteBack {
                self.awaited.raise(gate);
                self.release = Some(wait);
            }
            match operation {
                Operation::Plain | Operation::LdsStore | Operation::Invalidation => {}
                Operation::Flag { space, gives_value, position } => {
                    self.flags.raise(gate);
                    // A work-group's acquire may need no invalidation. Within one memory, accesses keep their order.
                    if gives_value || is_deliberate {
                        let own = usize::from(space == Space::Lds);
                        self.guarded[own].raise(self.after.issued(position).by(wait));
                        self.guarded[1 - own].raise(gate);
                    }
                }
                Operation::WriteBack => self.written_back.raise(gate),
                Operation::CallersLds => self.callers_lds.raise(gate),
            }
        }
    }

    fn suspect(&mut self, result: Result<(), Lapse>) {
        self.doubt = self.doubt.or(result.err().map(Lapse::doubtful));
    }

    fn cache(&mut self, position: Position, effects: u32) -> Result<(), Lapse> {
        let Some(at) = self.before.instruction(position) else { return Ok(()) };
        if effects & (WRITES_BACK | WRITES_BACK << SCALAR) != 0 {
            match self.after.cache_after(self.stored.and(self.barrier).position, effects) {
                Some(theirs) => self.begin(Operation::WriteBack, [position, theirs], Space::Global),
                None => self.awaited.raise(Gate::new(NEVER, Problem::NoWriteBack).by(at)),
            }
        }
        if effects & (DROPS_LINES | DROPS_GL1 | DROPS_L2) != 0 {
            let fresh = self.after.invalidated(self.flags.and(self.barrier), effects).by(at);
            if self.inferred.rules.counts_invalidations() && fresh.position != NEVER {
                self.begin(Operation::Invalidation, [position, fresh.position], Space::Global);
            }
            self.fresh.raise(fresh);
            self.has_acquired |= self.flags.position > 0;
        }
        Ok(())
    }

    fn barrier(&mut self, theirs: Position) -> Result<(), Lapse> {
        self.barrier = self.after.issued(theirs);
        self.suspect(self.invalidated.admit(self.after, theirs));
        self.written_back.and(self.callers_lds).admit(self.after, theirs)
    }

    fn signal(&mut self, theirs: Position) -> Result<(), Lapse> {
        self.suspect(self.visible.admit(self.after, theirs));
        self.written_back.admit(self.after, theirs)
    }

    fn end(&mut self) -> Result<(), Lapse> {
        if self.inferred.has_caller {
            self.suspect(self.awaited.and(self.fresh).admit(self.after, self.after.end()));
        }
        Ok(())
    }

    fn access(&mut self, wanted: &Wanted, own: Made, is_steady: bool) -> Result<(), Lapse> {
        let (action, space, is_write) = (own.access.action, own.access.space, writes(own.access));
        if own.is_scalar || is_steady && !is_write {
            self.matcher.pass(wanted, &[]);
            return Ok(());
        }
        let is_marked = self.inferred.is_marked(&own);
        let at = wanted.instruction();
        let release = self.release.take().filter(|_| is_write);
        // That AFTER has fewer invalidations, and not only moves one, may mean that they were not needed.
        let has_all = self.after.caches.len() >= self.before.caches.len();
        let fresh = if !is_write && space == Space::Global { self.fresh } else { Gate::OPEN };
        let gate_if = |applies: bool, gate: Gate| if applies { gate } else { Gate::OPEN };
        let certain =
            gate_if(is_write && (is_marked || release.is_some()), self.written_back).and(gate_if(has_all, fresh));
        let doubtful = (certain.and(fresh).and(gate_if(is_write || is_marked, self.awaited)))
            .and(release.map_or(Gate::OPEN, |wait| self.settled.by(wait)))
            .and(gate_if(is_write && is_marked, self.written.by(at)))
            .and(gate_if(is_marked && self.inferred.looped.contains(&at), self.announced.by(at)))
            .and(gate_if(!is_write, self.guarded[usize::from(space == Space::Lds)]));

        let mut matches = Vec::new();
        let mut lapses = Vec::new();
        for offer in self.matcher.offers(wanted, false) {
            let beyond = |gate: Gate| offer.first(|it| !it.is_scalar && it.position > gate.position);
            if let Some(made) = offer.only_scalar(|it| it.position > certain.position) {
                let is_exposed = self.has_acquired
                    || self.inferred.is_function
                    || self.barrier.position > 0 && self.inferred.stores_before_barrier;
                let lapse = Lapse { is_certain: self.has_acquired, ..Lapse::of_access(made, Problem::Scalar, at) };
                lapses.extend((is_exposed && offer.is_complete && !is_write).then_some(lapse));
            } else if let Some(found) = beyond(doubtful) {
                matches.push(found.made);
            } else if let Some(last) = offer.candidates.last().filter(|_| offer.is_complete) {
                let early = certain.admit(self.after, last.position).err();
                lapses.extend(early.or(doubtful.admit(self.after, last.position).err().map(Lapse::doubtful)));
                matches.push(*last);
            }
        }
        lapses.extend(is_marked.then(|| self.weakened(wanted, &matches)).flatten());
        lapses.iter().find(|it| it.is_certain).map_or(Ok(()), |&it| Err(it))?;
        self.doubt = self.doubt.or(lapses.first().copied());
        self.matcher.pass(wanted, &[]);

        matches.dedup_by_key(|it| it.position);
        for theirs in matches.into_iter().map(|it| it.position) {
            let operation = match (action, space) {
                (Action::Store, Space::Lds) => Operation::LdsStore,
                (Action::Load | Action::Atomic(_), _) if is_marked => {
                    Operation::Flag { space, gives_value: !self.inferred.blind_updates.contains(&at), position: theirs }
                }
                _ => Operation::Plain,
            };
            self.global_writes.extend((is_write && space == Space::Global).then_some(self.operations.len()));
            self.begin(operation, [own.position, theirs], space);
            self.announced.raise(gate_if(is_write && is_marked, self.after.issued(theirs)));
            self.written.raise(gate_if(is_write, self.after.issued(theirs)));
            self.stored.raise(gate_if(is_write && space == Space::Global, self.after.issued(theirs)));
        }
        Ok(())
    }

    /// How AFTER makes a marked access less safely, if that is an atomic or its memory is fine-grained.
    fn weakened(&self, wanted: &Wanted, matches: &[Made<'r>]) -> Option<Lapse> {
        let is_swap = wanted.access.action == Action::Atomic(AtomicOp::CompareSwap);
        let is_native = |it: &&Made| matches!(it.access.action, Action::Atomic(op) if !crosses_pcie(op));
        let may_be_remote = is_swap && wanted.access.space == Space::Global;
        let native = matches.iter().find(is_native).filter(|_| may_be_remote && self.lacks_swap(wanted));
        let torn = || self.matcher.torn(wanted, false, matches, self.after).filter(|_| wanted.bytes <= ATOMIC_BYTES);
        let (made, problem) =
            native.map(|&it| (it, Problem::NativeAtomic)).or_else(|| Some((torn()?, Problem::Torn)))?;
        Some(Lapse::of_access(made, problem, wanted.instruction()).doubtful())
    }

    fn lacks_swap(&self, wanted: &Wanted) -> bool {
        let offers = self.matcher.offers(wanted, true);
        offers.iter().all(|offer| offer.first(|it| it.access.action == wanted.access.action).is_none())
    }
}
