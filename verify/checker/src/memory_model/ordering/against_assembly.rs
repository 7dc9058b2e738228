//! The order that assembly shows by its waits and cache instructions.
//!
//! A write-back or an invalidation has one purpose, and to undo it is a fault. A wait that no register needs may be a
//! fence's or may be for nothing, so that to lose it is only doubtful.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::ops::Range;

use waveproof_sim::hazard::{self, NEVER, Position};
use waveproof_sim::isa::cache::{DROPS_GL1, DROPS_L2, DROPS_LINES, WRITES_BACK};
use waveproof_sim::memory::{Action, Footprint};
use waveproof_sim::uop::{Op, Space, Terminator};

use super::Sides;
use super::lapse::{Gate, Lapse, Problem};
use super::matching::{Matcher, Wanted, writes};
use super::timeline::{Code, Made, Role, Timeline, roles};
use crate::contract::Kind;
use crate::memory_model::table::Rules;
use crate::{Assembly, toolchain};

/// Up to this release of LLVM, every function waited for stores as it began and as it returned.
const LAST_TO_DRAIN_STORES: u32 = 16;

pub struct Inferred {
    code: Code,
    rules: Rules,
    deliberate_waits: BTreeSet<usize>,
    /// Whether its waits at the two ends are for a caller's accesses.
    has_caller: bool,
    /// Whether some wave may store to global memory before a barrier.
    stores_before_barrier: bool,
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
        let is_mark = |role: &Role| match *role {
            Role::Access { coherence, .. } => coherence != 0,
            Role::Cache { .. } => true,
            Role::Barrier => has_caller || stores_before_barrier,
        };
        let shows_order = !deliberate_waits.is_empty()
            || roles(before, program).values().any(is_mark)
            || program.ops().any(|op| matches!(op, Op::Atomic { .. }));
        shows_order.then(|| Inferred {
            code: Code::new(before, program),
            rules,
            deliberate_waits,
            has_caller,
            stores_before_barrier,
        })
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
        let mut steps: Vec<_> = accesses.chain(caches).chain(barriers).chain([(before.end(), Step::End)]).collect();
        steps.sort_by_key(|&(at, _)| at);

        let mut walk = Walk::new(self, [before, after], Matcher::new(&wanted, after, lane));
        for (position, step) in steps {
            walk.settle(position);
            let certain = match step {
                Step::Access(wanted, own) => walk.access(wanted, own, wanted.is_within(steady)),
                Step::Cache(effects) => walk.cache(position, effects),
                Step::Barrier(theirs) => walk.barrier(theirs),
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
    /// With its position in AFTER.
    Barrier(Position),
    End,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operation {
    Plain,
    /// An atomic or a load past a cache, which may be what an acquire reads.
    Flag,
    WriteBack,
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
    /// Those that BEFORE has seen done: all, those that it has waited for on purpose, and each other kind.
    settled: Gate,
    awaited: Gate,
    flags: Gate,
    written_back: Gate,
    callers_lds: Gate,
    /// A wait or a write-back since the last access, which makes a write that follows it a release.
    release: Option<usize>,
    /// The last write, and the last to global memory.
    written: Gate,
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
            settled: open,
            awaited: open,
            flags: open,
            written_back: open,
            callers_lds: open,
            release: None,
            written: open,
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
            if operation != Operation::LdsStore {
                self.settled.raise(gate);
            }
            if self.inferred.deliberate_waits.contains(&wait) || operation == Operation::WriteBack {
                self.awaited.raise(gate);
                self.release = Some(wait);
            }
            match operation {
                Operation::Plain | Operation::LdsStore => {}
                Operation::Flag => self.flags.raise(gate),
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
        if effects & WRITES_BACK != 0 {
            match self.after.cache_after(self.stored.and(self.barrier).position, effects) {
                Some(theirs) => self.begin(Operation::WriteBack, [position, theirs], Space::Global),
                None => self.awaited.raise(Gate::new(NEVER, Problem::NoWriteBack).by(at)),
            }
        }
        if effects & (DROPS_LINES | DROPS_GL1 | DROPS_L2) != 0 {
            self.fresh.raise(self.after.invalidated(self.flags.and(self.barrier), effects).by(at));
            self.has_acquired |= self.flags.position > 0;
        }
        Ok(())
    }

    fn barrier(&mut self, theirs: Position) -> Result<(), Lapse> {
        self.barrier = self.after.issued(theirs);
        self.written_back.and(self.callers_lds).admit(self.after, theirs)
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
        let is_marked = matches!(action, Action::Atomic(_)) || self.inferred.rules.is_coherent(action, own.coherence);
        let release = self.release.take().filter(|_| is_write);
        // That AFTER has fewer invalidations, and not only moves one, may mean that they were not needed.
        let has_all = self.after.caches.len() >= self.before.caches.len();
        let fresh = if !is_write && space == Space::Global { self.fresh } else { Gate::OPEN };
        let gate_if = |applies: bool, gate: Gate| if applies { gate } else { Gate::OPEN };
        let certain =
            gate_if(is_write && (is_marked || release.is_some()), self.written_back).and(gate_if(has_all, fresh));
        let doubtful = (certain.and(fresh).and(gate_if(is_write || is_marked, self.awaited)))
            .and(release.map_or(Gate::OPEN, |wait| self.settled.by(wait)))
            .and(gate_if(is_write && is_marked, self.written.by(wanted.instruction())));

        let mut positions = Vec::new();
        let mut lapses = Vec::new();
        for offer in self.matcher.offers(wanted, false) {
            let beyond = |gate: Gate| offer.first(|it| !it.is_scalar && it.position > gate.position);
            if let Some(made) = offer.only_scalar(|it| it.position > certain.position) {
                let is_exposed = self.has_acquired || self.barrier.position > 0 && self.inferred.stores_before_barrier;
                let (instruction, demand) = (made.access.instruction as usize, Some(wanted.instruction()));
                let lapse = Lapse { problem: Problem::Scalar, instruction, demand, is_certain: self.has_acquired };
                lapses.extend((is_exposed && offer.is_complete && !is_write).then_some(lapse));
            } else if let Some(found) = beyond(doubtful) {
                positions.push(found.made.position);
            } else if let Some(last) = offer.candidates.last().filter(|_| offer.is_complete) {
                let early = certain.admit(self.after, last.position).err();
                lapses.extend(early.or(doubtful.admit(self.after, last.position).err().map(Lapse::doubtful)));
                positions.push(last.position);
            }
        }
        lapses.iter().find(|it| it.is_certain).map_or(Ok(()), |&it| Err(it))?;
        self.doubt = self.doubt.or(lapses.first().copied());
        self.matcher.pass(wanted, &[]);

        positions.dedup();
        for theirs in positions {
            let operation = match (action, space) {
                (Action::Store, Space::Lds) => Operation::LdsStore,
                (Action::Load | Action::Atomic(_), _) if is_marked => Operation::Flag,
                _ => Operation::Plain,
            };
            self.begin(operation, [own.position, theirs], space);
            self.written.raise(gate_if(is_write, self.after.issued(theirs)));
            self.stored.raise(gate_if(is_write && space == Space::Global, self.after.issued(theirs)));
        }
        Ok(())
    }
}
