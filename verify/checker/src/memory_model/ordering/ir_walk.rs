//! One lane's way through the IR: the gates that each fence and access raises, and those that it has to pass.

use waveproof_ir::{Flags, Scope, Synchronization};
use waveproof_sim::hazard::NEVER;
use waveproof_sim::memory::Action;
use waveproof_sim::uop::Space;

use super::Sides;
use super::against_ir::Stated;
use super::handover::Handover;
use super::lapse::{Gate, Lapse, Problem};
use super::matching::{Match, Matcher, Wanted, writes};
use super::scalar_loads::{Acquired, Exposure};
use super::timeline::{Made, Timeline};
use super::waits::Counts;

/// One for global memory, and one for LDS.
type Gates = [Gate; 2];
const SPACES: [Space; 2] = [Space::Global, Space::Lds];
const GLOBAL: usize = 0;
const LDS: usize = 1;

/// How far some accesses reach in AFTER's run.
#[derive(Clone, Copy)]
struct Reach {
    issued: Gates,
    finished: Gates,
}

impl Reach {
    const NOTHING: Reach = Reach { issued: [Gate::OPEN; 2], finished: [Gate::OPEN; 2] };

    fn add(&mut self, after: &Timeline, found: &[Match]) {
        for &Match { made: Made { access, position, .. }, .. } in found {
            let space = usize::from(access.space == Space::Lds);
            self.issued[space].raise(after.issued(position));
            self.finished[space].raise(after.finished(position, access.space));
        }
    }
}

pub struct Walk<'w, 'r> {
    stated: &'w Stated,
    sides: Sides<'w>,
    after: &'w Timeline<'r>,
    matcher: Matcher<'r>,
    /// The accesses so far: all, the atomics that read, and those that are `seq_cst`. Any may be the caller's.
    earlier: Reach,
    reads: Reach,
    sequential: Reach,
    /// Those that an `s_waitcnt` counts.
    counted: Reach,
    /// The last store to global memory, and the last atomic or volatile write.
    stored: Gate,
    announced: Gate,
    handover: Handover,
    barriers: usize,
    signals: usize,
    has_read: bool,
    acquired: Option<Acquired>,
    /// What fences ask of later atomic writes, and acquires of later loads and stores.
    publishing: Gates,
    loading: Gates,
    storing: Gates,
    volatile: Gates,
    /// What the loads of a volatile copy ask of the accesses after its stores.
    copied: Gates,
    /// What each `s_waitcnt` asks of all that follows it.
    awaited: Gate,
    /// What fences ask of the end.
    ending: Gate,
    doubt: Option<Lapse>,
}

impl<'w, 'r> Walk<'w, 'r> {
    pub fn new(stated: &'w Stated, sides: Sides<'w>, after: &'w Timeline<'r>, matcher: Matcher<'r>) -> Walk<'w, 'r> {
        let (callers, open) =
            (Reach { finished: SPACES.map(|it| after.finished(0, it)), ..Reach::NOTHING }, [Gate::OPEN; 2]);
        Walk {
            stated,
            sides,
            after,
            matcher,
            earlier: callers,
            reads: callers,
            sequential: callers,
            counted: Reach::NOTHING,
            stored: Gate::OPEN,
            announced: Gate::OPEN,
            handover: Handover::default(),
            barriers: 0,
            signals: 0,
            has_read: false,
            acquired: None,
            publishing: open,
            loading: open,
            storing: open,
            volatile: open,
            copied: open,
            awaited: Gate::OPEN,
            ending: Gate::OPEN,
            doubt: None,
        }
    }

    fn last_barrier(&self) -> Gate {
        self.barriers.checked_sub(1).map_or(Gate::OPEN, |last| self.after.issued(self.after.barriers[last]))
    }

    /// After a release fence, a barrier tells other waves that all before it is done.
    pub fn pass_barriers(&mut self, count: usize) -> Result<(), Lapse> {
        while self.barriers < count.min(self.after.barriers.len()) {
            self.publishing[GLOBAL]
                .and(self.publishing[LDS])
                .and(self.awaited)
                .admit(self.after, self.after.barriers[self.barriers])?;
            self.barriers += 1;
        }
        Ok(())
    }

    /// So does a message or a position tell other hardware.
    pub fn signal(&mut self) -> Result<(), Lapse> {
        self.signals += 1;
        let gate = self.publishing[GLOBAL].and(self.awaited);
        self.after.signals.get(self.signals - 1).map_or(Ok(()), |&position| gate.admit(self.after, position))
    }

    /// Whatever follows the function may be what a fence or a volatile access is for.
    pub fn end(&self, lane: usize) -> Result<(), Lapse> {
        let awaited = self.stated.has_caller.then_some(self.awaited);
        let gates = [self.loading, self.volatile].into_iter().flatten().chain(awaited);
        gates.fold(self.ending, Gate::and).admit(self.after, self.after.end())?;
        if self.stated.rules.drains_at_barriers() {
            self.after.drains_at_barriers()?;
        }
        self.doubt.or_else(|| self.handover.late_load(self.after, lane)).map_or(Ok(()), Err)
    }

    /// What is ordered after some accesses has to pass these.
    fn beyond(&self, reach: &Reach, order: Synchronization) -> Gates {
        let waits = self.stated.rules.row(order.scope).waits;
        Walk::beyond_global(reach, order, if waits { reach.finished } else { reach.issued }[GLOBAL])
    }

    /// The same, given the gate for those in global memory.
    fn beyond_global(reach: &Reach, order: Synchronization, global: Gate) -> Gates {
        let lds = if order.is_one_space { reach.issued } else { reach.finished }[LDS];
        let [global, lds] = [(order.orders_global, global), (order.orders_lds, lds)]
            .map(|(applies, gate)| if applies && order.scope > Scope::Wavefront { gate } else { Gate::OPEN });
        if order.is_one_space { [global, lds] } else { [global.and(lds); 2] }
    }

    fn release(&self, at: usize, order: Synchronization, is_awaited: bool) -> Gates {
        let since = self.stored.and(self.last_barrier()).and(self.reads.issued[GLOBAL]);
        let write_back = self.stated.rules.row(order.scope).write_back;
        let written = write_back.map_or(Gate::OPEN, |effects| self.after.written_back(since, effects, is_awaited));
        let earlier =
            if self.stated.rules.release_waits(order.scope) { self.earlier.finished } else { self.earlier.issued };
        Walk::beyond_global(&self.earlier, order, earlier[GLOBAL].and(written)).map(|gate| gate.by(at))
    }

    fn acquire(&mut self, at: usize, order: Synchronization, sources: &Reach, barrier: Gate) {
        if order.scope == Scope::Wavefront {
            return;
        }
        let ready = self.beyond(sources, order).map(|gate| gate.and(barrier).by(at));
        for (space, _) in
            [order.orders_global, order.orders_lds].into_iter().enumerate().filter(|&(_, applies)| applies)
        {
            self.storing[space].raise(ready[space]);
            self.loading[space].raise(ready[space]);
        }
        if order.orders_global {
            let invalidations = self.stated.rules.invalidations(order.scope);
            let fresh = invalidations.fold(ready[GLOBAL], |gate, effects| self.after.invalidated(gate, effects));
            // The waves that a release lets go on may share the cache.
            let has_invalidated = (ready[GLOBAL].position.saturating_add(1)..NEVER).contains(&fresh.position);
            if has_invalidated && self.stated.rules.release_awaits_invalidations() {
                self.earlier.finished[GLOBAL].raise(self.after.finished(fresh.position, Space::Global));
            }
            self.loading[GLOBAL].raise(fresh.by(at));
            self.acquired = self.acquired.max(Acquired::new(at, order.scope, self.has_read, self.barriers > 0));
        }
    }

    /// A count above zero is of instructions, which the IR does not fix. So any wait for as few will do.
    fn wait(&mut self, at: usize, counts: Counts) {
        for (space, count) in counts.into_iter().enumerate().filter_map(|(space, count)| Some((space, count?))) {
            let mut gate = self.counted.finished[space];
            if count > 0 {
                let wait = self.after.wait_after(self.counted.issued[space].position, SPACES[space], count);
                gate.position = gate.position.min(wait);
            }
            self.awaited.raise(gate.by(at));
        }
    }

    pub fn fence(&mut self, at: usize) {
        self.wait(at, self.stated.facts.get(at).map_or([None; 2], |it| it.counts));
        let Some(order) = self.stated.facts.get(at).filter(|it| it.is_fence).and_then(|it| it.synchronization) else {
            return;
        };
        if order.releases {
            let gates = self.release(at, order, true);
            let [global, lds] = self.release(at, order, self.stated.awaits_last_write_back);
            self.ending.raise(global.and(lds));
            self.handover.release(order);
            (0..2).for_each(|space| self.publishing[space].raise(gates[space]));
        }
        if order.acquires {
            self.acquire(at, order, &self.reads.clone(), self.last_barrier());
        }
    }

    pub fn access(&mut self, wanted: &Wanted, is_constant: bool) -> Result<(), Lapse> {
        let (at, is_write) = (wanted.instruction(), writes(wanted.access));
        let (fact, space) = (&self.stated.facts[at], usize::from(wanted.access.space == Space::Lds));
        if wanted.access.action != Action::Store {
            let is_plain = !fact.is_volatile && fact.synchronization.is_none();
            self.handover.read(wanted, is_plain && fact.is_shared && !fact.is_steady && !is_constant);
        }
        if !is_write && (fact.is_steady || is_constant) {
            self.keep_policy(wanted, fact.bits)?;
            self.matcher.pass(wanted, &[]);
            return Ok(());
        }
        let order = fact.synchronization.filter(|it| !it.is_unordered).map(|it| narrowed(it, space));
        let mut gate = if is_write { self.storing[space] } else { self.loading[space] };
        match order {
            Some(order) if order.releases => gate.raise(self.release(at, order, true)[space]),
            Some(order) if order.is_sequential => gate.raise(self.beyond(&self.sequential, order)[space].by(at)),
            None if fact.is_volatile => gate.raise(self.volatile[space]),
            _ => {}
        }
        if order.is_some() && is_write {
            gate.raise(self.publishing[space]);
        }

        let is_kept = order.is_some() || fact.is_volatile;
        // A load of what no other thread writes may move across a wait.
        let is_pinned = is_write || is_kept || fact.is_shared;
        if is_pinned {
            gate.raise(self.awaited);
        }

        let find = |gate: Gate| match is_kept {
            true => self.find_kept(wanted, wanted.access.action, order, gate).or_else(|lapse| {
                let as_load =
                    fact.may_be_load.then(|| self.find_kept(&wanted.as_load(), Action::Load, order, gate).ok());
                as_load.flatten().ok_or(lapse)
            }),
            false => self.find_plain(wanted, gate),
        };
        let found = find(gate)?;
        // The loop may wait for another wave's answer to an earlier write.
        let may_poll = is_kept && fact.is_in_loop && wanted.access.action != Action::Store;
        let unannounced = may_poll.then(|| find(gate.and(self.announced)).err()).flatten();
        self.doubt = self.doubt.or(unannounced.map(Lapse::doubtful));
        if fact.synchronization.is_some() {
            let made: Vec<Made> = found.iter().map(|it| it.made).collect();
            let torn = self.matcher.torn(wanted, true, &made, self.after);
            torn.map_or(Ok(()), |made| Err(Lapse::of_access(made, Problem::Torn, at)))?;
        }
        self.matcher.pass(wanted, if is_kept { &found } else { &[] });

        let mut own = Reach::NOTHING;
        own.add(self.after, &found);
        self.earlier.add(self.after, &found);
        if is_write {
            self.stored.raise(own.issued[GLOBAL]);
        }
        if is_write && is_kept {
            self.announced.raise(own.issued[space].by(at));
        }
        if is_pinned && (space == LDS || !is_write || self.stated.counts_stores) {
            self.counted.add(self.after, &found);
        }
        let Some(order) = order else {
            if fact.is_volatile && fact.synchronization.is_none() {
                self.copied[GLOBAL].raise(own.finished[GLOBAL].and(own.issued[LDS]).by(at));
                self.copied[LDS].raise(own.issued[space].by(at));
                if is_write || !fact.is_copy {
                    self.volatile = self.copied;
                }
            }
            return Ok(());
        };
        if let Some(first) = found.first().filter(|_| is_write && order.scope > Scope::Wavefront) {
            if order.releases {
                self.handover.release(order);
            }
            self.handover.publish(first.made.position);
        }
        if order.is_sequential {
            self.sequential.add(self.after, &found);
        }
        if wanted.access.action != Action::Store {
            self.reads.add(self.after, &found);
            self.has_read = true;
        }
        if order.acquires {
            self.acquire(at, order, &own, Gate::OPEN);
        }
        Ok(())
    }

    /// GlobalISel drops the policy where it makes the load a vector one, which does not use the scalar cache.
    fn keep_policy(&self, wanted: &Wanted, bits: u32) -> Result<(), Lapse> {
        let offers = if bits == 0 { Vec::new() } else { self.matcher.offers(wanted, true) };
        let cached = offers.iter().filter(|it| it.is_complete).find_map(|offer| {
            let has_bits = offer.first(|it| !it.is_scalar || bits & !it.coherence == 0).is_some();
            offer.candidates.first().filter(|_| !has_bits)
        });
        cached.map_or(Ok(()), |&made| Err(Lapse::of_access(made, Problem::CacheBits, wanted.instruction())))
    }

    /// For an access that is atomic or volatile.
    fn find_kept(
        &self,
        wanted: &Wanted,
        action: Action,
        order: Option<Synchronization>,
        gate: Gate,
    ) -> Result<Vec<Match<'r>>, Lapse> {
        let rules = self.stated.rules;
        let row = match (order, self.stated.facts[wanted.instruction()].synchronization) {
            (Some(order), _) => rules.row(order.scope),
            (None, Some(_)) => rules.row(Scope::Wavefront),
            (None, None) => rules.volatile(),
        };
        let bits = if wanted.access.space == Space::Global { row.bits(action) } else { 0 };
        let allocation = self.stated.facts[wanted.instruction()].allocation;
        let is_lossy = |op| {
            wanted.access.space == Space::Global && order.is_some_and(|it| !rules.can_update(op, it.scope, allocation))
        };
        let flaw = |made: &Made| match (action, made.access.action) {
            _ if made.is_scalar => Some(Problem::Scalar),
            (Action::Atomic(_), Action::Store) => Some(Problem::NotAtomic),
            (Action::Atomic(_), Action::Atomic(op)) if is_lossy(op) => Some(Problem::NativeAtomic),
            // An exchange may stand for a store.
            (Action::Store, own) if wanted.access.space == Space::Global => {
                (row.bits(own) & !made.coherence != 0).then_some(Problem::CacheBits)
            }
            _ => (bits & !made.coherence != 0).then_some(Problem::CacheBits),
        };
        let mut found = Vec::new();
        for offer in self.matcher.offers(wanted, true) {
            if let Some(right) = offer.first(|it| flaw(it).is_none() && it.position > gate.position) {
                found.push(right);
            } else if wanted.access.uniform && !offer.is_complete {
                // The IR makes it once for the wave, and this lane need not have taken part.
            } else if let Some(early) = offer.first(|it| flaw(it).is_none()) {
                gate.admit(self.after, early.made.position)?;
            } else if let Some((made, problem)) = offer.candidates.iter().find_map(|it| Some((*it, flaw(it)?))) {
                return Err(Lapse::of_access(made, problem, wanted.instruction()));
            } else if order.is_some() {
                let missing = Gate::new(self.after.end(), Problem::Missing).by(wanted.instruction());
                missing.admit(self.after, self.after.end()).map_err(Lapse::doubtful)?;
            }
        }
        Ok(found)
    }

    fn find_plain(&self, wanted: &Wanted, gate: Gate) -> Result<Vec<Match<'r>>, Lapse> {
        let mut found = Vec::new();
        for offer in self.matcher.offers(wanted, false) {
            let is_in_time = |it: &Made| it.position > gate.position;
            if let Some(made) = offer.only_scalar(is_in_time) {
                let staleness = (offer.is_complete && !writes(wanted.access)).then(|| self.staleness(wanted)).flatten();
                staleness.map_or(Ok(()), |is_certain| {
                    Err(Lapse { is_certain, ..Lapse::of_access(made, Problem::Scalar, wanted.instruction()) })
                })?;
            } else if let Some(right) = offer.first(|it| !it.is_scalar && is_in_time(it)) {
                found.push(right);
            } else if let Some(early) = offer.candidates.last().filter(|_| offer.is_complete) {
                gate.admit(self.after, early.position)?;
            }
        }
        Ok(found)
    }

    /// Whether it is certain that a scalar load would be stale. `None` if it cannot be.
    fn staleness(&self, wanted: &Wanted) -> Option<bool> {
        let (function, at) = (self.sides.subjects[0].as_ir()?.function, wanted.instruction());
        let body = function.body.as_ref().ok()?;
        if body.instructions[at].has(Flags::NOCLOBBER) {
            return None;
        } else if self.stated.has_caller {
            return Some(true);
        }
        let acquired = self.acquired?;
        let exposure = self.stated.facts[at]
            .exposure
            .get_or_init(|| Exposure::of(function, body, self.sides.memory.aliasing(0), at));
        exposure.staleness(acquired)
    }
}

/// No wave outside a work-group sees its LDS, and a `one-as` access orders only its own memory.
fn narrowed(order: Synchronization, space: usize) -> Synchronization {
    Synchronization {
        scope: if space == LDS { order.scope.min(Scope::Workgroup) } else { order.scope },
        orders_global: !order.is_one_space || space == GLOBAL,
        orders_lds: !order.is_one_space || space == LDS,
        ..order
    }
}
