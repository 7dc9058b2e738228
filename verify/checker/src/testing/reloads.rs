//! Trials that show a value to be kept where the IR loads it anew, or loaded twice where the IR loads it once.
//!
//! A count of loads would not do, since a compiler may drop a load whose value is not needed, or add one. So another
//! wave writes one byte, just ahead of BEFORE's last load of it. Either AFTER's last load stands for that one and
//! sees the write too, or the value is not needed. The trial is run both ways, and one of them has to agree.

use std::collections::BTreeMap;

use waveproof_ir::{Body, Function, Instruction, Scope};
use waveproof_sim::engine::{Access, Column, Memory, MemoryError, Update, WAVES, set_bits};
use waveproof_sim::memory::{Action, Footprint, Logged, PerWaveMemory, WaveMemory};
use waveproof_sim::uop::{DECLARED, Event, Space};

use super::contention::bytes;
use super::harness::Harness;
use super::trial::{Outcomes, Suspicion};
use super::volatile::is_shared;
use crate::Pair;
use crate::contract::Kind;
use crate::report::Interference;

/// Of the fences between two accesses, only so many are looked at.
const MAX_FENCES: usize = 16;
/// Longer trials would cost much, and show no more.
const MAX_ACCESSES: u32 = 1024;
const NEVER: usize = usize::MAX;

/// A byte, and how many barriers the wave has passed.
type Byte = ((Space, u64), u32);

/// Another wave's write in one trial.
#[derive(Clone, Copy)]
pub struct Overwrite {
    byte: Byte,
    flipped_bits: u8,
    /// The time of each side's first load that sees it.
    from: [usize; 2],
    /// The same for the second run.
    or_from: [usize; 2],
    suspicion: Suspicion,
}

/// For each wave, or none.
pub type Overwrites = Vec<Option<Overwrite>>;

fn ir<'p>(pair: &Pair<'p>) -> Option<(&'p Function, &'p Body)> {
    let function = pair.subjects[0].as_ir()?.function;
    Some((function, function.body.as_ref().ok()?))
}

fn is_unordered(instruction: &Instruction) -> bool {
    instruction.synchronization().is_some_and(|it| it.is_unordered)
}

/// Whether an instruction releases a space to other waves, and whether it acquires it.
fn exchange(instruction: &Instruction, space: Space) -> [bool; 2] {
    let order = instruction.synchronization().filter(|it| it.scope > Scope::Wavefront);
    let order = order.filter(|it| if space == Space::Lds { it.orders_lds } else { it.orders_global });
    order.map_or([instruction.clobbers_memory(); 2], |it| [it.releases, it.acquires])
}

/// Whether AFTER is code, and BEFORE may acquire other than at a barrier.
fn may_acquire(pair: &Pair, body: &Body) -> bool {
    let any = |test: fn(&Instruction) -> bool| body.instructions.iter().any(test);
    let has_flag = pair.contract.kind == Kind::Function
        || any(|it| it.clobbers_memory() || it.synchronization().is_some() && it.result.is_some());
    pair.subjects[1].as_assembly().is_some()
        && has_flag
        && any(|it| exchange(it, Space::Global)[1] || exchange(it, Space::Lds)[1])
}

/// False if no trial of a pair has such a byte.
fn is_possible(pair: &Pair) -> bool {
    ir(pair).is_some_and(|(_, body)| may_acquire(pair, body) || body.instructions.iter().any(is_unordered))
}

/// For the trials of a batch that have just agreed.
pub fn plan(harness: &Harness, batch: u64, equal: u16) -> Overwrites {
    let pair = harness.compiled.pair;
    let of_wave = |wave: usize| {
        let memories = harness.memories_of(wave).filter(|_| equal >> wave & 1 == 1)?;
        let (all, turn) = (candidates(pair, memories)?, batch as usize * WAVES + wave);
        // All bits and single ones in turn, so that some results stay defined.
        let flipped_bits = if wave.is_multiple_of(2) { !0 } else { 1 << (wave / 2 % 8) };
        Some(Overwrite { flipped_bits, ..*all.get((turn + turn / 2).checked_rem(all.len())?)? })
    };
    let planned: Overwrites = if is_possible(pair) { (0..WAVES).map(of_wave).collect() } else { Vec::new() };
    if planned.iter().any(Option::is_some) { planned } else { Vec::new() }
}

/// `run` repeats the trials of some waves.
pub fn judge(
    harness: &mut Harness,
    plan: Overwrites,
    run: impl Fn(&mut Harness, u16) -> Outcomes,
) -> Option<Suspicion> {
    let mut waves = (0..plan.len()).filter(|&wave| plan[wave].is_some()).fold(0, |all, wave| all | 1 << wave);
    let other_way = plan.iter().map(|it| it.map(|it| Overwrite { from: it.or_from, ..it })).collect();
    for overwrites in [plan.clone(), other_way] {
        (waves != 0).then_some(())?;
        harness.overwrites = overwrites;
        let differing = run(harness, waves).others.into_iter().filter(|&(_, trial)| !trial.is_left_out());
        waves = differing.fold(0, |all, (wave, _)| all | 1 << wave);
        harness.overwrites.clear();
    }
    Some(plan[set_bits(waves.into()).next()?]?.suspicion)
}

/// An access to a byte, with the lanes that make it.
struct Touch<'f> {
    time: usize,
    access: &'f Logged,
    lanes: u64,
}

fn histories<'f>(pair: &Pair, footprint: &'f Footprint) -> BTreeMap<Byte, Vec<Touch<'f>>> {
    let mut all: BTreeMap<Byte, Vec<Touch>> = BTreeMap::new();
    for (time, access) in footprint.accesses.iter().enumerate() {
        if (access.instruction as usize) < DECLARED && footprint.words(access).all(|(_, at, _)| is_shared(pair, at)) {
            for (lane, &address) in set_bits(access.lanes).zip(footprint.addresses(access)) {
                for byte in bytes(access.space, address, access.bytes.into()) {
                    let history = all.entry((byte, access.phase)).or_default();
                    match history.last_mut() {
                        Some(last) if last.time == time => last.lanes |= 1 << lane,
                        _ => history.push(Touch { time, access, lanes: 1 << lane }),
                    }
                }
            }
        }
    }
    all
}

fn candidates(pair: &Pair, memories: [&WaveMemory; 2]) -> Option<Vec<Overwrite>> {
    let ((function, body), footprint) = (ir(pair)?, memories[0].footprint());
    let size = |memory: &WaveMemory| memory.footprint().accesses.iter().map(|it| it.lanes.count_ones()).sum::<u32>();
    memories.into_iter().all(|it| size(it) <= MAX_ACCESSES).then_some(())?;
    let ([before, after], may_acquire) = (memories.map(|it| histories(pair, it.footprint())), may_acquire(pair, body));
    let instruction = |touch: &Touch| body.instructions.get(touch.access.instruction as usize);
    let is_load = |touch: &&Touch| touch.access.action == Action::Load;
    let candidate = |(&byte, own): (&Byte, &Vec<Touch>)| {
        let other = after.get(&byte).map_or(&[][..], Vec::as_slice);
        let [old, new] = [&own[..], other].map(|history| history.iter().filter(is_load).collect::<Vec<_>>());
        let (last, theirs) = (*old.last()?, new.last().map_or(NEVER, |it| it.time));
        let (side, from, or_from) = if new.len() > old.len() {
            old.iter().all(|it| instruction(it).is_some_and(is_unordered)).then_some(())?;
            (1, last, [NEVER, theirs])
        } else {
            (may_acquire && new.len() < old.len() && own.len() > 1).then_some(())?;
            let fresh = fresh_loads(body, footprint, own);
            let &first = fresh.last().filter(|it| it.time > own[0].time && new.len() < fresh.len())?;
            // Otherwise several of AFTER's may have to see it.
            (new.len() <= 1 || first.time == last.time).then_some(())?;
            (0, first, [first.time, NEVER])
        };
        // Loads are told apart by their order, and a store that AFTER drops may be of the very value that was loaded.
        let mut lanes = own.iter().chain(other).filter(|it| !it.access.uniform).map(|it| it.lanes);
        let is_comparable = lanes.next().is_none_or(|first| lanes.all(|it| it == first))
            && own.iter().chain(other).all(|it| !matches!(it.access.action, Action::Atomic(_)))
            && (own.last()?.time == last.time || own.len() - old.len() <= other.len() - new.len());
        (is_comparable && function.reads_shared_memory(instruction(from)?)).then_some(())?;
        let load = if side == 0 { from } else { new.last()? };
        let (instruction, change) = (load.access.instruction as usize, Interference::BetweenLoads);
        let suspicion = Suspicion::Contention { side, instruction, change };
        Some(Overwrite { byte, flipped_bits: 0, from: [from.time, theirs], or_from, suspicion })
    };
    Some(before.iter().filter_map(candidate).collect())
}

/// The loads that no earlier access can give their value: an acquire comes between, and after a store a release too.
fn fresh_loads<'h, 'f>(body: &Body, footprint: &Footprint, history: &'h [Touch<'f>]) -> Vec<&'h Touch<'f>> {
    let (mut fresh, mut is_owned) = (Vec::new(), false);
    for (turn, touch) in history.iter().enumerate() {
        let mut is_stale = turn == 0;
        let since = history[turn.saturating_sub(1)].time;
        let fences = &footprint.fences[footprint.fences.partition_point(|it| it.time as usize <= since)..];
        for fence in fences.iter().take_while(|it| it.time as usize <= touch.time).take(MAX_FENCES) {
            let instruction = body.instructions.get((fence.effects as usize).wrapping_sub(1));
            let instruction = instruction.filter(|_| touch.access.uniform || touch.lanes & !fence.lanes == 0);
            let [releases, acquires] = instruction.map_or([false; 2], |it| exchange(it, touch.access.space));
            is_owned &= !releases;
            is_stale |= acquires && !is_owned;
        }
        match touch.access.action {
            Action::Load => fresh.extend(is_stale.then_some(touch)),
            _ => is_owned = true,
        }
    }
    fresh
}

/// The memories of a batch, with those writes.
pub struct Overwritten<'m> {
    own: PerWaveMemory<'m>,
    overwrites: &'m [Option<Overwrite>],
    side: usize,
    barriers: [u32; WAVES],
    /// The waves that have stored to the byte since.
    replaced: u16,
}

impl<'m> Overwritten<'m> {
    pub fn new(own: PerWaveMemory<'m>, overwrites: &'m [Option<Overwrite>], side: usize) -> Overwritten<'m> {
        Overwritten { own, overwrites, side, barriers: [0; WAVES], replaced: 0 }
    }

    /// The wave, the lane and the bits of each part of an access that meets another wave's write.
    fn meetings(&self, access: &Access) -> Vec<(usize, usize, u32)> {
        let mut found = Vec::new();
        for (wave, it) in self.overwrites.iter().enumerate().filter_map(|(wave, it)| Some((wave, (*it)?))) {
            let has_begun = self.own.0[wave].footprint().accesses.len() >= it.from[self.side];
            if has_begun && self.replaced >> wave & 1 == 0 && self.barriers[wave] == it.byte.1 {
                found.extend(set_bits(access.active[wave]).filter_map(|lane| {
                    let n =
                        bytes(access.space, access.address(wave, lane), access.bytes).position(|at| at == it.byte.0)?;
                    Some((wave, lane, u32::from(it.flipped_bits).checked_shl(8 * n as u32)?))
                }));
            }
        }
        found
    }
}

impl Memory for Overwritten<'_> {
    fn load(&mut self, access: &Access, out: Column) -> Result<(), MemoryError> {
        let meetings = self.meetings(access);
        self.own.load(access, out)?;
        meetings.into_iter().for_each(|(wave, lane, bits)| out.set(wave, lane, out.get(wave, lane) ^ bits));
        Ok(())
    }

    fn store(&mut self, access: &Access, value: Column) -> Result<(), MemoryError> {
        self.meetings(access).into_iter().for_each(|(wave, ..)| self.replaced |= 1 << wave);
        self.own.store(access, value)
    }

    fn update(&mut self, access: &Access, update: &Update) -> Result<(), MemoryError> {
        self.own.update(access, update)
    }

    fn emit(&mut self, wave: usize, event: Event, values: Vec<(u8, u32)>) -> Result<(), MemoryError> {
        self.own.emit(wave, event, values)
    }

    fn passes_barrier(&mut self, wave: usize) -> bool {
        self.barriers[wave] += 1;
        self.own.passes_barrier(wave)
    }
}
