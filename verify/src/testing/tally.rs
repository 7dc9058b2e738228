//! What a stretch of trials found.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use waveproof_sim::engine::WAVES;
use waveproof_sim::state::State;

use super::bench::{Bench, Outcomes, Skip, Trial};
use super::inputs::Generator;
use crate::Pair;

/// The work that is spent on programs that do not end, in the hope of a better answer than that.
const ENDLESS_WORK: u64 = 2_000_000;

#[derive(Clone, Debug)]
pub enum Finding {
    Different(State),
    /// Something stands in the way of a pass.
    Inconclusive(String),
}

#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// How many inputs both sides ran on to the end.
    pub valid: u64,
    /// The first difference or, without one, the first obstacle.
    pub finding: Option<Finding>,
    /// How many inputs did not count, by reason.
    pub skipped: BTreeMap<String, u64>,
    pub work: u64,
    /// Whether each side was still running on some input.
    endless: [bool; 2],
    reached: [Vec<bool>; 2],
}

impl Tally {
    /// Runs batches up to the first difference. Only the first `trials` trials of all exist.
    pub(super) fn of_batches(bench: &mut Bench, generator: &Generator, batches: Range<u64>, trials: u64) -> Tally {
        let (pair, work_before) = (bench.compiled.pair, bench.work());
        let mut tally = Tally {
            reached: pair.programs.each_ref().map(|program| vec![false; program.blocks.len()]),
            ..Tally::default()
        };
        let mut skipped: BTreeMap<Skip, u64> = BTreeMap::new();
        let is_first = batches.start == 0;
        'batches: for batch in batches {
            let count = (trials - batch * WAVES as u64).min(WAVES as u64) as usize;
            let outcomes = run_batch(bench, generator, batch, ((1u32 << count) - 1) as u16);
            let mut equal = outcomes.equal;
            let endless = [Trial::Skipped(Skip::BeforeDidNotEnd), Trial::AfterDidNotEnd]
                .map(|wanted| outcomes.others.iter().find(|(_, outcome)| *outcome == wanted).map(|&(wave, _)| wave));
            for (wave, outcome) in outcomes.others {
                match outcome {
                    Trial::Skipped(why) => *skipped.entry(why).or_default() += 1,
                    Trial::Different => {
                        equal &= (1 << wave) - 1;
                        tally.valid += u64::from(equal.count_ones()) + 1;
                        tally.finding = Some(Finding::Different(capture(bench, generator, batch, wave)));
                        break 'batches;
                    }
                    _ => _ = tally.finding.get_or_insert_with(|| Finding::Inconclusive(obstacle(bench, outcome))),
                }
            }
            tally.valid += u64::from(equal.count_ones());
            for (reached, machine) in tally.reached.iter_mut().zip(&bench.sides) {
                reached.iter_mut().zip(machine.reached()).for_each(|(reached, waves)| *reached |= waves & equal != 0);
            }
            if let Some(wave) = endless[0].filter(|_| is_first) {
                let compiled = bench.compiled;
                let after_ends = || {
                    bench.run_side(1, 1 << wave, compiled.step_limits[0]).is_some_and(|ended| ended >> wave & 1 == 1)
                };
                compiled.only_before_is_endless.get_or_init(after_ends);
            }
            tally.endless = [0, 1].map(|side| tally.endless[side] || endless[side].is_some());
            tally.work = bench.work() - work_before;
            if tally.has_given_up_on_after() {
                break;
            }
        }
        skipped
            .into_iter()
            .for_each(|(why, count)| *tally.skipped.entry(describe_skip(bench, why)).or_default() += count);
        Tally { work: bench.work() - work_before, ..tally }
    }

    pub fn is_refuted(&self) -> bool {
        matches!(self.finding, Some(Finding::Different(_)))
    }

    /// Once AFTER has failed to end there can be no pass, and each such trial is a long one.
    pub(super) fn has_given_up_on_after(&self) -> bool {
        self.endless[1] && self.work > ENDLESS_WORK
    }

    pub(super) fn has_given_up_on_before(&self) -> bool {
        self.endless[0] && self.valid == 0 && self.work > ENDLESS_WORK
    }

    /// Adds the trials that come next, unless a difference has ended the search.
    pub(super) fn absorb(&mut self, later: Tally) {
        if self.is_refuted() {
            return;
        }
        if self.finding.is_none() || later.is_refuted() {
            self.finding = later.finding;
        }
        self.valid += later.valid;
        self.work += later.work;
        self.endless = [0, 1].map(|side| self.endless[side] || later.endless[side]);
        later.skipped.into_iter().for_each(|(why, count)| *self.skipped.entry(why).or_default() += count);
        self.reached
            .iter_mut()
            .flatten()
            .zip(later.reached.iter().flatten())
            .for_each(|(reached, later)| *reached |= later);
    }

    /// The first instruction of each block that no valid trial entered.
    pub fn unreached(&self, pair: &Pair, side: usize) -> impl Iterator<Item = usize> {
        let blocks = pair.programs[side]
            .blocks
            .iter()
            .zip(&self.reached[side])
            .filter(|(block, _)| !block.instructions.is_empty());
        // An inlined block is there once for each call.
        let [missed, entered]: [BTreeSet<usize>; 2] = [false, true].map(|wanted| {
            blocks
                .clone()
                .filter(|(_, reached)| **reached == wanted)
                .map(|(block, _)| block.instructions.start)
                .collect()
        });
        (&missed - &entered).into_iter()
    }
}

fn run_batch(bench: &mut Bench, generator: &Generator, batch: u64, waves: u16) -> Outcomes {
    generator.fill(&bench.gate, batch, bench.simd);
    for (wave, memory) in bench.memories.iter_mut().flat_map(|memories| memories.iter_mut().enumerate()) {
        memory.filler.get_or_insert_with(|| generator.filler.clone());
        memory.seed = generator.memory_seed(batch, wave);
    }
    bench.run(waves)
}

/// Runs a trial again to learn which bytes it reads, and returns its whole input.
fn capture(bench: &mut Bench, generator: &Generator, batch: u64, wave: usize) -> State {
    bench.record_reads(wave);
    run_batch(bench, generator, batch, 1 << wave);
    let mut state = State::new(bench.compiled.wave());
    state.read_from(&bench.gate, wave, bench.compiled.inputs.iter().copied());
    state.memory = bench.take_reads(wave);
    state
}

pub(super) fn obstacle(bench: &Bench, outcome: Trial) -> String {
    let pair = bench.compiled.pair;
    match outcome {
        Trial::Doubtful(index) => format!(
            "{} differs, but may be a temporary; name the results with --ir FILE.ll or --live-out, or the temporaries with --dead",
            pair.observed[index].reg
        ),
        Trial::Unmodelled { side, halt } => pair.describe(side, &pair.programs[side].halts[halt]),
        Trial::AfterDidNotEnd => format!(
            "on an input on which BEFORE ends, AFTER is still running after {} instructions",
            bench.compiled.step_limits[1]
        ),
        _ => "AFTER went past the limit on stores and events".to_owned(),
    }
}

fn describe_skip(bench: &Bench, why: Skip) -> String {
    let pair = bench.compiled.pair;
    match why {
        Skip::Assumption => "they do not meet the assumptions".to_owned(),
        Skip::Undefined(halt) => pair.describe(0, &pair.programs[0].halts[halt]),
        Skip::BeforeDidNotEnd => {
            let after = match bench.compiled.only_before_is_endless.get() {
                Some(true) => ", but AFTER ends on the first of them",
                Some(false) => ", and AFTER does not end on the first of them either",
                None => "",
            };
            format!("BEFORE was still running after {} instructions{after}", bench.compiled.step_limits[0])
        }
        Skip::TooManyStores => "BEFORE went past the limit on stores and events".to_owned(),
        Skip::Race => "lanes raced for the same memory".to_owned(),
    }
}
