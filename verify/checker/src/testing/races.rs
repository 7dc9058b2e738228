//! Finding where a wave's lanes race, from its footprint alone.
//!
//! Two lanes' accesses to a byte are ordered by a barrier, by a fence that both pass, or by the program's order where
//! that binds. Stores that are not ordered *contend*, and any may win. A load that is not ordered with another lane's
//! store has no one value, unless its own lane stores the same there. Each byte is followed through time with at most
//! one contender for each lane, so that the time is in proportion to the accesses.

use rustc_hash::FxHashMap;
use waveproof_sim::memory::{Action, Footprint, Location, Logged, WaveMemory};
use waveproof_sim::uop::{DECLARED, Space};

/// Of the fences between two accesses, only so many are looked at for one that both lanes passed.
const MAX_FENCES: usize = 8;

/// What orders two accesses, besides barriers and fences.
pub trait ProgramOrder {
    fn binds(&self, earlier: &Logged, later: &Logged) -> bool;

    /// Whether it binds every load of a space.
    fn binds_loads(&self, space: Space) -> bool;
}

/// One lane's part in an access to a word.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub time: u32,
    pub lane: u8,
    pub mask: u32,
    /// What it stored.
    pub value: u32,
}

/// The stores that may be the last to each word, where there are several.
#[derive(Clone, Debug, Default)]
pub struct Races(pub FxHashMap<Location, Vec<Part>>);

/// Fails with the instruction of an access, if some load has no one value.
pub fn find(memory: &WaveMemory, order: &dyn ProgramOrder) -> Result<Races, usize> {
    let (mut races, footprint) = (Races::default(), memory.footprint());
    let mut parts = shared_parts(memory, order);
    parts.sort_by_key(|&(at, part)| (at, part.time));
    for word in parts.chunk_by(|a, b| a.0 == b.0) {
        let is_whole = word.iter().all(|(_, part)| part.mask == word[0].1.mask);
        let units: &[u32] = if is_whole { &[word[0].1.mask] } else { &[0xff, 0xff00, 0xff_0000, 0xff00_0000] };
        for &unit in units {
            let within = word.iter().filter(|(_, part)| part.mask & unit != 0);
            let history: Vec<Part> =
                within.map(|&(_, part)| Part { mask: unit, value: part.value & unit, ..part }).collect();
            let mut timeline = Timeline { footprint, order, contenders: Vec::new(), loads: Vec::new() };
            for access in history.chunk_by(|a, b| a.time == b.time) {
                timeline.step(access).ok_or(footprint.accesses[access[0].time as usize].instruction as usize)?;
            }
            if timeline.contenders.len() > 1 {
                races.0.entry(word[0].0).or_default().extend(timeline.contenders);
            }
        }
    }
    Ok(races)
}

/// The accesses to each word that is stored to, and that more than one lane touches.
fn shared_parts(memory: &WaveMemory, order: &dyn ProgramOrder) -> Vec<(Location, Part)> {
    let footprint = memory.footprint();
    let mut parts = Vec::new();
    for (access, time) in footprint.accesses.iter().zip(0..) {
        let Logged { space, .. } = *access;
        let matters = access.action == Action::Load
            && matches!(space, Space::Global | Space::Lds)
            && access.instruction as usize != DECLARED
            && memory.has_written(space)
            && (memory.has_rewritten(space) || !order.binds_loads(space));
        let near_store = |&address: &u64| {
            space == Space::Lds || memory.may_have_changed(address) || memory.may_have_changed(address.wrapping_add(3))
        };
        if matters && footprint.addresses(access).iter().any(near_store) {
            let stored = footprint.words(access).filter(|&(_, at, mask)| memory.written().word(at).1 & mask != 0);
            parts.extend(stored.map(|(lane, at, mask)| (at, Part { time, lane: lane as u8, mask, value: 0 })));
        }
    }
    if parts.is_empty() && !memory.has_rewritten(Space::Global) && !memory.has_rewritten(Space::Lds) {
        return parts;
    }
    let stores = memory.stores().iter().filter(|store| matches!(store.at.space, Space::Global | Space::Lds));
    parts.extend(stores.map(|it| (it.at, Part { time: it.time, lane: it.lane, mask: it.mask, value: it.value })));
    let mut lanes: FxHashMap<Location, u64> = FxHashMap::default();
    lanes.reserve(parts.len());
    for &(at, part) in &parts {
        let is_uniform = footprint.accesses[part.time as usize].uniform;
        *lanes.entry(at).or_default() |= if is_uniform { !0 } else { 1 << part.lane };
    }
    parts.retain(|(at, _)| !lanes[at].is_power_of_two());
    parts
}

/// What has happened so far to some bytes that are always accessed together.
struct Timeline<'a> {
    footprint: &'a Footprint,
    order: &'a dyn ProgramOrder,
    contenders: Vec<Part>,
    /// For each instruction that loaded them: when it last did, and its lanes since the last barrier or fence.
    loads: Vec<(u32, u64)>,
}

impl Timeline<'_> {
    fn access(&self, time: u32) -> &Logged {
        &self.footprint.accesses[time as usize]
    }

    /// Whether a barrier, or a fence that these lanes passed, stands between two accesses.
    fn is_synchronized(&self, earlier: u32, later: u32, lanes: u64) -> bool {
        let fences = &self.footprint.fences[self.footprint.fences.partition_point(|fence| fence.time <= earlier)..];
        let mut between = fences.iter().take_while(|fence| fence.time <= later).take(MAX_FENCES);
        self.access(earlier).phase != self.access(later).phase || between.any(|fence| lanes & !fence.lanes == 0)
    }

    fn is_ordered(&self, earlier: u32, later: u32, lanes: u64) -> bool {
        let (first, second) = (self.access(earlier), self.access(later));
        first.step != second.step && (self.is_synchronized(earlier, later, lanes) || self.order.binds(first, second))
    }

    /// Takes the parts of the next access. `None` for a race that leaves some load without one value.
    fn step(&mut self, parts: &[Part]) -> Option<()> {
        let (time, lanes) = (parts[0].time, parts.iter().fold(0u64, |lanes, part| lanes | 1 << part.lane));
        let access = *self.access(time);
        let unordered: Vec<Part> = (self.contenders.chunk_by(|a, b| a.time == b.time))
            .filter(|earlier| {
                !self.is_ordered(earlier[0].time, time, earlier.iter().fold(lanes, |all, it| all | 1 << it.lane))
            })
            .flatten()
            .copied()
            .collect();
        let is_disputed = self.contenders.iter().any(|contender| contender.value != self.contenders[0].value);
        if access.action != Action::Store && is_disputed {
            return None;
        }
        if access.action == Action::Load {
            let storing = self.contenders.iter().fold(0, |lanes, contender| lanes | 1 << contender.lane);
            if !unordered.is_empty() && (access.uniform || lanes & !storing != 0) {
                return None;
            }
            // A uniform load is as much the storing lane's as any other's.
            if !access.uniform {
                let same =
                    self.loads.iter().position(|&(other, _)| self.access(other).instruction == access.instruction);
                let earlier = same.map(|index| self.loads.swap_remove(index));
                let pending = earlier.filter(|&(other, others)| !self.is_synchronized(other, time, others));
                self.loads.push((time, lanes | pending.map_or(0, |(_, others)| others)));
            }
            return Some(());
        }
        if self
            .loads
            .iter()
            .any(|&(load, loading)| loading & !lanes != 0 && !self.is_ordered(load, time, loading | lanes))
        {
            return None;
        }
        let mut survivors: Vec<Part> = unordered.into_iter().filter(|other| lanes >> other.lane & 1 == 0).collect();
        let is_atomic = |time: u32| matches!(self.access(time).action, Action::Atomic(_));
        if survivors.iter().any(|other| is_atomic(time) || is_atomic(other.time)) {
            return None;
        }
        // An atomic's lanes take turns, and so all leave what the last one does.
        let last = parts[parts.len() - 1].value;
        survivors
            .extend(parts.iter().map(|&part| Part { value: if is_atomic(time) { last } else { part.value }, ..part }));
        self.contenders = survivors;
        Some(())
    }
}
