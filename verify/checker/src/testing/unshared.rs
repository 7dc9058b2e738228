//! Trials aimed at a word that only one side loads, as at the end of a loop that is too short or too long.
//!
//! If only BEFORE loads it, it is made the one word that differs from the rest. If only AFTER does, the array is moved
//! so that the word starts a page.

use std::collections::BTreeSet;

use waveproof_sim::engine::set_bits;
use waveproof_sim::layout::{KERNARG, PAGE_BYTES};
use waveproof_sim::memory::{Location, WaveMemory};
use waveproof_sim::state::State;
use waveproof_sim::uop::DECLARED;

use super::footprint;
use super::harness::Harness;
use super::hints::Home;
use super::stats::{TrialStats, Trials};

/// So many trials of a batch are followed up.
const FOLLOWED: usize = 8;
/// A word is taken to belong to an array that starts at most this far below it.
const ARRAY_BYTES: u64 = 1 << 24;

/// Runs a batch, and then the trials that its equal ones suggest, up to the first finding.
pub fn follow_up(harness: &mut Harness, trials: &Trials, batch: u64) -> Option<TrialStats> {
    let equal = trials.run(harness, batch, trials.waves).equal;
    let aimed =
        |wave: usize| suggestions(trials, batch, wave, harness.memories_of(wave)).into_iter().map(move |it| (wave, it));
    let inputs: Vec<(usize, State)> = set_bits(equal.into()).flat_map(aimed).take(FOLLOWED).collect();
    let mut outcomes = inputs.iter().map(|(wave, given)| {
        TrialStats::of_batches(harness, &Trials { given: Some(given), waves: 1 << wave, ..*trials }, batch..batch + 1)
    });
    outcomes.find(TrialStats::is_refuted).map(TrialStats::without_slow_trials)
}

fn suggestions(trials: &Trials, batch: u64, wave: usize, memories: Option<[&WaveMemory; 2]>) -> Vec<State> {
    let (Some(memories), Some(given)) = (memories, trials.given) else { return Vec::new() };
    let [before, after] = memories.map(words);
    let odd_one = before.difference(&after).last().map(|&address| {
        let (at, mut input) = (Location::global(address), given.clone());
        input.memory.set_word(at, !memories[0].first_value(at), !0);
        input
    });
    let on_new_page = after.difference(&before).last().and_then(|&address| {
        let (contents, scene) = (&trials.generator.contents, trials.generator.scene(batch, wave));
        let starts = (0..contents.pointers.len()).filter_map(|index| Some((contents.aim(scene, index)?.start, index)));
        let (start, index) = starts.filter(|&(start, _)| address.wrapping_sub(start) < ARRAY_BYTES).max()?;
        Some(with_pointer(given, contents.pointers[index].home, start + address.wrapping_neg() % PAGE_BYTES))
    });
    odd_one.into_iter().chain(on_new_page).collect()
}

/// The global words at which a side's accesses start.
fn words(memory: &WaveMemory) -> BTreeSet<u64> {
    let made = footprint::global(memory).filter(|access| access.instruction as usize != DECLARED);
    made.flat_map(|access| memory.footprint().addresses(access)).map(|address| address & !3).collect()
}

fn with_pointer(input: &State, home: Home, address: u64) -> State {
    let mut input = input.clone();
    match home {
        Home::Registers(low, high) => {
            input.set(low, address as u32);
            high.into_iter().for_each(|high| input.set(high, (address >> 32) as u32));
        }
        Home::Kernarg(offset) => {
            input.memory.write(Location::global(KERNARG + u64::from(offset)), &address.to_le_bytes())
        }
    }
    input
}
