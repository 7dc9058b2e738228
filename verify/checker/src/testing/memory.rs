//! Comparing what two runs stored and emitted.

use std::ops::Range;

use waveproof_prove::MemoryModel as _;
use waveproof_sim::memory::{Bytes, Emitted, Location, WaveMemory};
use waveproof_sim::uop::{Builder, Folding, Format, Space, unrefined_bits};

use super::races::Races;
use crate::contract::{Contract, nans_match};
use crate::report::{Observable, Seen};
use crate::{Difference, Pair};

/// The first event that differs, and then the words of memory that do, in order of address. `races` are BEFORE's.
pub fn differences<'a>(
    pair: &'a Pair,
    frame: Range<u64>,
    memories: [&'a WaveMemory; 2],
    races: &'a Races,
) -> impl Iterator<Item = Difference> {
    let contract = pair.contract;
    let is_observed =
        |at: Location| pair.memory.observes(at.space) && !(at.space == Space::Scratch && frame.contains(&at.address));
    // Equal stores differ only where AFTER leaves bits free, which compiled code never does.
    let [before, after] = memories.map(WaveMemory::written);
    let nothing = Bytes::default();
    let may_be_looser = memories[1].has_written(Space::UndefBits) && before != after;
    let may_be_observed =
        |page: Location| !matches!(page.space, Space::Scratch | Space::UndefBits) || is_observed(page);
    let written = [[before, after], [after, before]]
        .into_iter()
        .flat_map(|[own, other]| own.words_unlike(if may_be_looser { &nothing } else { other }, may_be_observed))
        .map(|(at, ..)| at);
    let differs = |at: Location| {
        let free =
            |memory: &WaveMemory| contract.refinement.as_ref().map_or(0, |_| memory.written().word(at.undef_bits()).0);
        unrefined_bits(memories.map(|memory| memory.word(at)), memories.map(free)) != 0
    };
    let mut places: Vec<Location> = written.filter(|&at| is_observed(at) && differs(at)).collect();
    places.sort_unstable();
    places.dedup();
    let is_real = move |&at: &Location| !both_nan(contract, memories, at) && !is_only_a_race(memories, races, at);
    let describe =
        move |at: Location| Difference::new(Observable::Memory(at), memories.map(|memory| Seen::Word(memory.word(at))));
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
    (0..before.len().max(after.len())).find_map(|n| match (before.get(n), after.get(n)) {
        (Some(a), Some(b)) if a.event == b.event => {
            let value = |emitted: &Emitted, lane| {
                emitted.values.iter().find(|(other, _)| *other == lane).map(|&(_, value)| value)
            };
            let differs = |&lane: &u8| {
                let (builder, values) = (Builder::new(Folding::Off), [value(a, lane), value(b, lane)]);
                let (active, words) =
                    (values.map(|it| builder.bit(it.is_some())), values.map(|it| builder.word(it.unwrap_or(0))));
                contract.events_differ([a.event, b.event], active, words).constant() == Some(true)
            };
            let lane = a.values.iter().chain(&b.values).filter(|_| a != b).map(|&(lane, _)| lane).find(differs)?;
            let values = [a, b].map(|emitted| value(emitted, lane).map_or("absent".into(), Seen::Word));
            Some(Difference {
                lane: Some(lane.into()),
                ..Difference::new(Observable::EventValue(n + 1, a.event), values)
            })
        }
        (a, b) => Some(Difference::new(
            Observable::Event(n + 1),
            [a, b].map(|it| it.map_or("absent".into(), |it| Seen::Event(it.event))),
        )),
    })
}

/// Whether each byte that differs does so only because lanes raced to store it, and another lane won.
fn is_only_a_race([before, after]: [&WaveMemory; 2], races: &Races, at: Location) -> bool {
    let is_as_free = after.written().word(at.undef_bits()).0 & !free_bits(before, races, at) == 0;
    races.0.contains_key(&at) && is_as_free && may_hold(before, races, at, !0, after.word(at))
}

/// Whether BEFORE may leave these bits of a word with this value.
pub fn may_hold(before: &WaveMemory, races: &Races, at: Location, mask: u32, value: u32) -> bool {
    let contenders = races.0.get(&at).map_or(&[][..], Vec::as_slice);
    let holds = |free: u32| {
        [0xff, 0xff00, 0xff_0000, 0xff00_0000].into_iter().all(|byte: u32| {
            let mut values =
                contenders.iter().filter(|it| it.mask & byte != 0).map(|it| it.value).chain([before.word(at)]);
            values.any(|own| (own ^ value) & byte & mask & !free == 0)
        })
    };
    holds(0) || holds(free_bits(before, races, at))
}

/// The bits of a word that its last store, or any that contends with it, leaves free.
fn free_bits(before: &WaveMemory, races: &Races, at: Location) -> u32 {
    let contenders = races.0.get(&at).into_iter().flatten().filter(|_| before.has_written(Space::UndefBits));
    // A store's free bits are stored straight after it.
    let stored = contenders.flat_map(|contender| {
        let later = &before.stores()[before.stores().partition_point(|store| store.time <= contender.time)..];
        let next = later.iter().take_while(move |store| store.time == contender.time + 1);
        next.filter(move |store| store.at == at.undef_bits() && store.lane == contender.lane)
    });
    stored.fold(before.written().word(at.undef_bits()).0, |free, store| free | store.value)
}
