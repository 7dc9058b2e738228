//! Comparing what two runs stored and emitted.

use rustc_hash::FxHashMap;
use waveproof_sim::layout;
use waveproof_sim::memory::{Bytes, Emitted, Location, Touch, WaveMemory};
use waveproof_sim::uop::{Builder, Event, Folding, Format, Space};

use crate::Difference;
use crate::contract::{Contract, FRAME_BYTES, Kind, nans_match};

/// The first event that differs, and then the words of memory that do, in order of address.
pub fn differences<'a>(
    contract: &'a Contract,
    stack_pointer: u32,
    memories: [&'a WaveMemory; 2],
) -> impl Iterator<Item = Difference> {
    let frame = u64::from(stack_pointer >> contract.stack_shift);
    let is_observed = |at: Location| match (at.space, contract.kind) {
        (Space::Global, _) => contract.descriptor.is_none() || !layout::RUNTIME.contains(&at.address),
        (Space::Scratch, Kind::Function) => !(frame..frame + FRAME_BYTES).contains(&at.address),
        (Space::Scratch, kind) => kind == Kind::Snippet,
        (Space::Lds, _) => !contract.refinement.as_ref().is_some_and(|it| it.ignores_lds),
        (Space::Slack, _) => false,
        _ => true,
    };
    // Equal stores differ only where AFTER leaves bits free, which compiled code never does.
    let [before, after] = memories.map(WaveMemory::written);
    let nothing = Bytes::default();
    let may_be_looser = memories[1].has_written(Space::Slack) && before != after;
    let may_be_observed = |page: Location| !matches!(page.space, Space::Scratch | Space::Slack) || is_observed(page);
    let written = [[before, after], [after, before]]
        .into_iter()
        .flat_map(|[own, other]| own.words_unlike(if may_be_looser { &nothing } else { other }, may_be_observed))
        .map(|(at, ..)| at);
    let differs = |at: Location| {
        let slack = |side: usize| memories[side].written().word(at.slack()).0;
        let suspect =
            (memories[0].word(at) ^ memories[1].word(at)) | if contract.refinement.is_some() { slack(1) } else { 0 };
        suspect != 0 && suspect & !slack(0) != 0
    };
    let mut places: Vec<Location> = written.filter(|&at| is_observed(at) && differs(at)).collect();
    places.sort_unstable();
    places.dedup();
    let is_real = move |&at: &Location| !both_nan(contract, memories, at) && !is_only_a_race(memories, at);
    let describe = move |at: Location| Difference::new(at, memories.map(|memory| format!("{:#010x}", memory.word(at))));
    event_difference(contract, memories.map(WaveMemory::events))
        .into_iter()
        .chain(places.into_iter().filter(is_real).map(describe))
}

fn words_are_nans(format: Format, values: [u64; 2]) -> bool {
    let builder = Builder::new(Folding::Off);
    nans_match(format, values.map(|value| builder.long(value).resize(format.bits().div_ceil(32) as usize))).constant()
        == Some(true)
}

fn both_nan(contract: &Contract, memories: [&WaveMemory; 2], at: Location) -> bool {
    contract.loose_formats().iter().any(|&format| {
        let value_at = |low: Location| {
            memories.map(|memory| u64::from(memory.word(low.offset(4))) << 32 | u64::from(memory.word(low)))
        };
        words_are_nans(format, value_at(at))
            || format == Format::F64 && words_are_nans(format, value_at(at.offset(4u64.wrapping_neg())))
    })
}

fn event_difference(contract: &Contract, [before, after]: [&[Emitted]; 2]) -> Option<Difference> {
    let same_value = |event, a: u32, b: u32| {
        let is_data = matches!(event, Event::ExportChannel { .. });
        a == b || is_data && contract.loose_formats().iter().any(|&format| words_are_nans(format, [a.into(), b.into()]))
    };
    (0..before.len().max(after.len())).find_map(|n| match (before.get(n), after.get(n)) {
        (Some(a), Some(b)) if a.event == b.event => {
            let value = |emitted: &Emitted, lane| {
                emitted.values.iter().find(|(other, _)| *other == lane).map(|&(_, value)| value)
            };
            let differs =
                |&lane: &u8| value(a, lane).zip(value(b, lane)).is_none_or(|(x, y)| !same_value(a.event, x, y));
            let lane = a.values.iter().chain(&b.values).filter(|_| a != b).map(|&(lane, _)| lane).find(differs)?;
            let values =
                [a, b].map(|emitted| value(emitted, lane).map_or("absent".into(), |value| format!("{value:#010x}")));
            Some(Difference {
                lane: Some(lane.into()),
                ..Difference::new(format!("event {} ({})", n + 1, a.event), values)
            })
        }
        (a, b) => Some(Difference::new(
            format!("event {}", n + 1),
            [a, b].map(|it| it.map_or("absent".into(), |it| it.event.to_string())),
        )),
    })
}

/// Whether each byte that differs does so only because lanes raced to store it, and another lane won.
fn is_only_a_race(memories: [&WaveMemory; 2], at: Location) -> bool {
    [0xff, 0xff00, 0xff_0000, 0xff00_0000].into_iter().all(|whole: u32| {
        let slack =
            |side: usize| contenders(memories[side], at.slack(), whole).iter().fold(0, |all, it| all | it.value);
        let byte = whole & !slack(0);
        let [first, second] = memories.map(|memory| memory.word(at) & byte);
        if first == second {
            return byte & slack(1) == 0;
        }
        let [before, after] = memories.map(|memory| contenders(memory, at, byte));
        let (Some(winner), false) = (before.first(), after.is_empty()) else { return false };
        let stored = |stores: &[Touch], value: u32| stores.iter().any(|store| store.value & byte == value);
        // One instruction's lanes may win in any order. Separate stores may only have changed places.
        let together = before.iter().take_while(|store| store.time == winner.time).count();
        stored(&before[..together], second) || stored(&before, second) && stored(&after, first)
    })
}

/// Each lane's last store to a byte, latest first. There are none if an atomic touched it.
fn contenders(memory: &WaveMemory, at: Location, byte: u32) -> Vec<Touch> {
    let mut last: Vec<Touch> = Vec::new();
    for &store in memory.stores().iter().rev().filter(|store| store.at == at && store.mask & byte != 0) {
        if store.is_atomic {
            return Vec::new();
        }
        if last.iter().all(|later| later.lane != store.lane) {
            last.push(store);
        }
    }
    last
}

/// Whether the same lanes made atomic updates to some word on both sides, but in another order. Lanes that took
/// different branches may get there in any.
pub fn atomics_reordered(memories: [&WaveMemory; 2]) -> bool {
    let updates = |memory: &WaveMemory| {
        let mut updates: Vec<_> = memory.stores().iter().filter(|it| it.is_atomic).map(|it| (it.at, it.lane)).collect();
        updates.sort_by_key(|&(at, _)| at);
        updates
    };
    let [mut before, mut after] = memories.map(updates);
    let in_other_order = before != after;
    before.sort_unstable();
    after.sort_unstable();
    in_other_order && before == after
}

/// Whether some lane loaded what another had stored, and not what it had stored there itself.
pub fn lanes_communicate(memory: &WaveMemory) -> bool {
    let mut stores: FxHashMap<Location, Vec<&Touch>> = FxHashMap::default();
    memory.stores().iter().for_each(|store| stores.entry(store.at).or_default().push(store));
    memory.reloads().iter().any(|load| {
        let earlier = stores[&load.at].iter().filter(|store| store.time <= load.time);
        let own = earlier.filter(|store| store.is_atomic || store.lane == load.lane);
        let (value, mask) =
            own.fold((0, 0), |(value, mask), store| (value & !store.mask | store.value, mask | store.mask));
        load.mask & (!mask | value ^ load.value) != 0
    })
}
