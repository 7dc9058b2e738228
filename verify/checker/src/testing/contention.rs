//! Trials in which other waves write what this one reads.
//!
//! A trial that agrees is run again, and a load then sees another value wherever BEFORE gives other waves the chance:
//! after a barrier, between two ordered loads, and ahead of a compare-and-swap. Atomics and the final memory see none
//! of those values, so a compare-and-swap fails once, and then goes on as the atomic that it stands for would.

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};
use waveproof_sim::engine::{Access, Column, Memory, MemoryError, Update, WAVES, set_bits};
use waveproof_sim::memory::{Action, Location, Logged, PerWaveMemory, WaveMemory};
use waveproof_sim::uop::{AtomicOp, DECLARED, Event, Op, Space, Terminator};

use super::footprint::site;
use super::other_waves::changing_words;
use super::trial::Suspicion;
use crate::Pair;
use crate::memory_model::Order;
use crate::report::Interference;

/// Other waves' values are those that the filler has in the banks from here on.
const FIRST_BANK: u32 = 1 << 20;

/// The most loads that one round of a polling loop is taken to have.
const POLLS_IN_A_ROUND: usize = 8;

/// The words that other waves write in one trial.
pub type Contended = FxHashMap<(Space, u64), Interference>;

/// False if no trial of a pair has any such word.
pub fn is_possible(pair: &Pair) -> bool {
    let nodes = || pair.programs[0].blocks.iter().flat_map(|block| block.graph.nodes()).map(|(_, node)| node);
    let loads = || nodes().filter(|node| matches!(node.op, Op::Load { .. }) && (node.origin as usize) < DECLARED);
    let orders = nodes().any(|node| node.op == Op::Emit(Event::Fence))
        || pair.programs[0].blocks.iter().any(|block| matches!(block.terminator, Terminator::Barrier(_)));
    let mut ops = pair.programs.iter().flat_map(|program| program.ops());
    ops.any(|op| matches!(op, Op::Atomic { op, .. } if is_swap(op)))
        || loads().any(|node| orders || is_ordered(pair, node.origin as usize))
}

/// From a trial's run without them.
pub fn contended(pair: &Pair, memories: [&WaveMemory; 2]) -> Contended {
    let swapped = memories.into_iter().flat_map(|memory| {
        let swaps = shared(memory).filter(|(_, it)| matches!(it.action, Action::Atomic(op) if is_swap(op)));
        // A 64-bit value may change in one word alone.
        let changes = |swap: &Logged, at: Location| swap.bytes <= 4 || memory.seed % 3 != at.address / 4 % 2;
        let words = swaps.flat_map(|(_, swap)| memory.footprint().words(swap).map(move |(_, at, _)| (swap, at)));
        words.filter(move |&(swap, at)| changes(swap, at)).map(|(_, at)| at)
    });
    let mut all: Vec<(Location, Interference)> = Vec::new();
    all.extend(reloaded(pair, memories).into_iter().map(|at| (at, Interference::BetweenLoads)));
    all.extend(read_after_barrier(pair, memories[0]).into_iter().map(|at| (at, Interference::AtEachBarrier)));
    all.extend(swapped.map(|at| (at, Interference::BeforeSwap)));
    all.into_iter().map(|(at, change)| ((at.space, at.address), change)).collect()
}

/// The words that BEFORE has kept loading afresh and never written, from a run that did not end.
pub fn polled(pair: &Pair, before: &WaveMemory) -> Contended {
    let footprint = before.footprint();
    let words = |access| footprint.words(access).map(|(_, at, _)| (at.space, at.address));
    let is_poll = |it: &&Logged| it.action == Action::Load && is_ordered(pair, it.instruction as usize);
    let accesses = || shared(before).map(|(_, it)| it);
    let polls: Vec<_> = accesses().filter(is_poll).collect();
    let (earlier, latest) = polls.split_at(polls.len().saturating_sub(POLLS_IN_A_ROUND));
    let repeated: FxHashSet<_> = earlier.iter().rev().take(POLLS_IN_A_ROUND).flat_map(|&it| words(it)).collect();
    let mut polled: FxHashSet<_> = latest.iter().flat_map(|&it| words(it)).filter(|at| repeated.contains(at)).collect();
    if !polled.is_empty() {
        accesses().filter(|it| site(it).1).flat_map(words).for_each(|at| _ = polled.remove(&at));
    }
    polled.into_iter().map(|at| (at, Interference::BetweenLoads)).collect()
}

/// The load to name, for a trial whose sides differ only with contention.
pub fn first_load(memories: [&WaveMemory; 2], contended: &Contended) -> Option<Suspicion> {
    (0..2).find_map(|side| {
        let mut loads = shared(memories[side]).filter(|(_, it)| it.action == Action::Load);
        loads.find_map(|(_, load)| {
            let mut words = memories[side].footprint().words(load);
            let &change = words.find_map(|(_, at, _)| contended.get(&(at.space, at.address)))?;
            Some(Suspicion::Contention { side, instruction: load.instruction as usize, change })
        })
    })
}

fn is_swap(op: AtomicOp) -> bool {
    matches!(op, AtomicOp::CompareSwap | AtomicOp::FloatCompareSwap)
}

/// Whether one of BEFORE's loads is volatile or atomic, or goes past a cache.
pub fn is_ordered(pair: &Pair, instruction: usize) -> bool {
    pair.memory.coherence(0, instruction) != 0
        || pair.memory.order(Space::Global, [(instruction, false); 2]) == Order::WithCommonLane
}

/// The accesses to memory that other waves have too, with their times.
fn shared(memory: &WaveMemory) -> impl Iterator<Item = (u32, &Logged)> {
    let is_shared = |it: &Logged| matches!(it.space, Space::Global | Space::Lds) && it.instruction as usize != DECLARED;
    (0..).zip(&memory.footprint().accesses).filter(move |(_, it)| is_shared(it))
}

/// The global words that BEFORE loads though it touched them before some barrier. LDS changes there in every trial.
fn read_after_barrier(pair: &Pair, before: &WaveMemory) -> FxHashSet<Location> {
    let (mut first_phases, mut found) = (FxHashMap::default(), FxHashSet::default());
    let global = || shared(before).map(|(_, it)| it).filter(|it| it.space == Space::Global);
    if global().any(|it| it.action == Action::Load && it.phase > 0) {
        for (access, at) in global().flat_map(|it| before.footprint().words(it).map(move |(_, at, _)| (it, at))) {
            if *first_phases.entry(at).or_insert(access.phase) < access.phase && access.action == Action::Load {
                found.insert(at);
            }
        }
    }
    if !found.is_empty() {
        let changing = changing_words(pair, before);
        found.retain(|at| changing.contains(at));
        let atomics = global().filter(|it| matches!(it.action, Action::Atomic(_)));
        atomics.flat_map(|it| before.footprint().words(it)).for_each(|(_, at, _)| _ = found.remove(&at));
    }
    found
}

/// The words that BEFORE only loads, more than once and each time afresh, and that AFTER loads as often.
fn reloaded(pair: &Pair, memories: [&WaveMemory; 2]) -> FxHashSet<Location> {
    let (before, footprint) = (memories[0], memories[0].footprint());
    let is_fresh = |access: &Logged| is_ordered(pair, access.instruction as usize);
    if footprint.fences.is_empty() && !shared(before).any(|(_, it)| is_fresh(it)) {
        return FxHashSet::default();
    }
    let [own, other] = memories.map(turns);
    let fences_before = |time: u32| footprint.fences.partition_point(|fence| fence.time <= time);
    let are_ordered = |&[earlier, later]: &[u32; 2]| {
        let accesses = [earlier, later].map(|time| &footprint.accesses[time as usize]);
        accesses.into_iter().all(is_fresh) || fences_before(earlier) < fences_before(later)
    };
    let word = |(space, address): (Space, u64)| Location { space, bank: 0, address }.word();
    let (mut found, mut spoiled) = (FxHashSet::default(), FxHashSet::default());
    for (byte, times) in &own {
        let is_matched = other.get(byte).is_some_and(|others| others.len() == times.len());
        if !is_matched || !times.array_windows().all(are_ordered) {
            spoiled.insert(word(*byte));
        } else if times.len() > 1 {
            found.insert(word(*byte));
        }
    }
    let written = shared(before).filter(|(_, it)| site(it).1).flat_map(|(_, it)| footprint.words(it));
    spoiled.extend(written.map(|(_, at, _)| Location { bank: 0, ..at }));
    let changing = LazyCell::new(|| changing_words(pair, before));
    found.retain(|at| !spoiled.contains(at) && (at.space == Space::Lds || changing.contains(at)));
    found
}

/// For each byte, the time of the first load that is some lane's first of it, its second, and so on.
fn turns(memory: &WaveMemory) -> FxHashMap<(Space, u64), Vec<u32>> {
    let (mut loads, mut turns) = (Loads::default(), FxHashMap::<_, Vec<u32>>::default());
    for (time, load) in shared(memory).filter(|(_, it)| it.action == Action::Load) {
        for (lane, &address) in set_bits(load.lanes).zip(memory.footprint().addresses(load)) {
            for byte in bytes(load.space, address, load.bytes.into()) {
                let (turn, times) =
                    (loads.count(byte, (!load.uniform).then_some(lane)), turns.entry(byte).or_default());
                times.resize(times.len().max(turn as usize + 1), time);
            }
        }
    }
    turns
}

pub fn bytes(space: Space, address: u64, count: usize) -> impl Iterator<Item = (Space, u64)> {
    (0..count as u64).map(move |n| (space, Location { space, bank: 0, address }.offset(n).address))
}

/// How often each byte has been loaded by each lane, and by the wave as a whole.
#[derive(Default)]
struct Loads {
    by_lane: FxHashMap<((Space, u64), usize), u32>,
    /// The least count that any lane has, and the most.
    bounds: FxHashMap<(Space, u64), [u32; 2]>,
}

impl Loads {
    /// Returns how many came before. A scalar load has no lane.
    fn count(&mut self, byte: (Space, u64), lane: Option<usize>) -> u32 {
        let [least, most] = self.bounds.entry(byte).or_default();
        let count = match lane {
            Some(lane) => self.by_lane.entry((byte, lane)).or_default(),
            None => &mut { *most },
        };
        *count = (*count).max(*least) + 1;
        *most = (*most).max(*count);
        *least = if lane.is_none() { *count } else { *least };
        *count - 1
    }
}

/// The memories of a batch, as other waves change them.
pub struct Shared<'m> {
    own: PerWaveMemory<'m>,
    contended: &'m [Contended],
    waves: [Progress; WAVES],
}

#[derive(Default)]
struct Progress {
    barriers: u32,
    /// The contended bytes that the wave has written since the last of them.
    written: FxHashSet<(Space, u64)>,
    loads: Loads,
}

impl<'m> Shared<'m> {
    pub fn new(own: PerWaveMemory<'m>, contended: &'m [Contended]) -> Shared<'m> {
        Shared { own, contended, waves: Default::default() }
    }

    /// Visits each contended byte of an access, with its wave, its lane and its place in the value.
    fn each_byte(&mut self, access: &Access, mut visit: impl FnMut(&mut Self, [usize; 3], (Space, u64), Interference)) {
        for (wave, contended) in self.contended.iter().enumerate().filter(|(_, it)| !it.is_empty()) {
            for lane in set_bits(access.active[wave]) {
                for (n, byte) in bytes(access.space, access.address(wave, lane), access.bytes).enumerate() {
                    contended
                        .get(&(byte.0, byte.1 & !3))
                        .inspect(|&&change| visit(self, [wave, lane, n], byte, change));
                }
            }
        }
    }

    fn note_write(&mut self, access: &Access) {
        self.each_byte(access, |shared, [wave, ..], byte, _| _ = shared.waves[wave].written.insert(byte));
    }
}

impl Memory for Shared<'_> {
    fn load(&mut self, access: &Access, out: Column) -> Result<(), MemoryError> {
        self.own.load(access, out)?;
        self.each_byte(access, |shared, [wave, lane, n], byte @ (space, address), change| {
            let (progress, memory) = (&mut shared.waves[wave], &shared.own.0[wave]);
            let version = match change {
                _ if progress.written.contains(&byte) => 0,
                Interference::BeforeSwap => progress.barriers + 1,
                Interference::AtEachBarrier => progress.barriers,
                Interference::BetweenLoads => progress.loads.count(byte, (!access.uniform).then_some(lane)),
            };
            if let Some(filler) = memory.filler.as_ref().filter(|_| version > 0) {
                let at = Location { space, bank: FIRST_BANK + version, address };
                let value = filler.word(memory.seed, at.word()) >> at.shift() & 0xff;
                out.set(wave, lane, out.get(wave, lane) & !(0xff << (8 * n)) | value << (8 * n));
            }
        });
        Ok(())
    }

    fn store(&mut self, access: &Access, value: Column) -> Result<(), MemoryError> {
        self.note_write(access);
        self.own.store(access, value)
    }

    fn update(&mut self, access: &Access, update: &Update) -> Result<(), MemoryError> {
        self.note_write(access);
        self.own.update(access, update)
    }

    fn emit(&mut self, wave: usize, event: Event, values: Vec<(u8, u32)>) -> Result<(), MemoryError> {
        self.own.emit(wave, event, values)
    }

    fn passes_barrier(&mut self, wave: usize) -> bool {
        self.waves[wave].barriers += 1;
        self.waves[wave].written.clear();
        self.own.passes_barrier(wave)
    }
}
