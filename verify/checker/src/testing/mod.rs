//! Looking for a difference by running both sides.
//!
//! Trials go in batches of sixteen, and a batch's inputs follow from the seed and its number alone. Batches run in
//! rounds of a fixed size, and the first difference in batch order is the one reported, so nothing depends on the
//! number of threads.

mod comparator;
mod compiled;
mod contention;
mod contents;
mod dispatch;
mod extra_accesses;
mod footprint;
mod hang;
mod harness;
mod hints;
mod inputs;
mod leap;
mod limits;
mod memory;
mod nan_copies;
mod ordering;
mod other_waves;
mod plain;
mod pool;
mod private_lds;
mod quotients;
mod races;
mod reloads;
mod replay;
mod scene;
mod shrink;
mod spills;
mod stats;
mod trial;
mod unshared;
mod validity;
mod volatile;

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

pub(crate) use leap::test as test_late_rounds;
pub(crate) use private_lds::test as test_private_lds;
use rayon::prelude::*;
pub use replay::Replay;
pub(crate) use replay::forget_constants;
pub use shrink::shrink;
pub use stats::{Finding, TrialStats};
use waveproof_sim::engine::WAVES;
use waveproof_sim::state::State;

use self::compiled::Compiled;
use self::harness::Harness;
use self::hints::Hints;
use self::inputs::Generator;
use self::limits::Limits;
use self::stats::Trials;
use crate::{Options, Pair};

/// Without `--trials`, testing stops at this many trials or this much of [`Harness::work`], about half a second.
const DEFAULT_TRIALS: u64 = 1 << 18;
pub(crate) const DEFAULT_WORK: u64 = 20_000_000;
/// Most differences show within this many trials, and sooner than a solver would find them.
pub(crate) const BRIEF_TRIALS: u64 = 128;
/// A slow program goes on to this many valid trials, if that takes at most so many times the work.
const ENOUGH_TRIALS: u64 = 1024;
/// A kernel may compute one value a wave, and few values show a fault in what is made of an approximation.
const ENOUGH_APPROXIMATIONS: u64 = 8192;
const MAX_OVERTIME: u64 = 4;
/// Less work than this is not worth waking a thread for.
const WORK_PER_TASK: u64 = 20_000;
const TASKS_PER_ROUND: u64 = 64;
/// The sizes of the numbers in long trials, in turn. The first is past what 16 bits can count.
const LONG_SIZE_BITS: [u32; 3] = [17, 13, 10];
/// So many trials have one lane, besides those on each [`plain`] array, and each has these limits.
const ONE_LANE_TRIALS: usize = 1024;
const PLAIN_REPEATS: usize = 3;
const ONE_LANE_STEPS: u32 = 1 << 17;
const ONE_LANE_RECORDS: usize = 1 << 16;
/// How many trials are made around an input that was found in some other way.
const VARIATIONS: u64 = 64;

pub fn test(pair: &Pair, options: &Options) -> TrialStats {
    let hints = Hints::of(pair);
    let compiled = Compiled::new(pair, Some(&hints));
    let generator = Generator::new(&compiled, &hints, options.seed, None);
    let count = options.trials.unwrap_or(DEFAULT_TRIALS);
    let trials = Trials { count, with_other_waves: true, ..Trials::endless(&generator) };
    let mut stats = test_ordinary(&compiled, &trials, options);
    if options.trials.is_none() && stats.finding.is_none() && pair.programs[0].loops().next().is_some() {
        let arrays = plain::arrays(pair);
        for (count, arrays) in [(PLAIN_REPEATS * arrays.len(), arrays), (ONE_LANE_TRIALS, Vec::new())] {
            if stats.finding.is_none() {
                let generator = Generator::short(&compiled, &hints, options.seed).with_arrays(arrays);
                stats.absorb(test_one_lane(&compiled, &generator, count, options));
            }
        }
        if stats.finding.is_none() {
            stats.absorb(test_long(&compiled, &hints, options));
        }
    }
    stats
}

fn test_ordinary(compiled: &Compiled, trials: &Trials, options: &Options) -> TrialStats {
    let (batches, limits) = (trials.count.div_ceil(WAVES as u64), Limits::ordinary(compiled.pair));
    let idle = Mutex::new(Vec::new());
    let run = |range: Range<u64>| {
        let idle = || idle.lock().unwrap_or_else(PoisonError::into_inner);
        let reused = idle().pop();
        let mut harness = reused.unwrap_or_else(|| Harness::new(compiled, limits));
        let stats = TrialStats::of_batches(&mut harness, trials, range);
        idle().push(harness);
        stats
    };
    let enough = match options.work {
        _ if compiled.pair.contract.descriptor.is_some() && compiled.pair.approximates() => ENOUGH_APPROXIMATIONS,
        None => ENOUGH_TRIALS,
        Some(_) => 0,
    };
    let budget = |stats: &TrialStats| {
        let is_short = stats.valid < enough && stats.finding.is_none();
        options.work.unwrap_or(DEFAULT_WORK) * if is_short { MAX_OVERTIME } else { 1 }
    };

    let mut done = batches.min(4);
    let mut stats = run(0..done);
    while done < batches
        && !options.monitor.is_cancelled()
        && !stats.is_refuted()
        && !stats.has_given_up_on_after()
        && (options.trials.is_some() || stats.work < budget(&stats) && !stats.has_given_up_on_before())
    {
        let per_task = (WORK_PER_TASK * done / stats.work.max(1)).max(1);
        let end = batches.min(done + (3 * done).clamp(per_task, per_task * TASKS_PER_ROUND));
        let tasks: Vec<_> =
            (done..end).step_by(per_task as usize).map(|start| start..end.min(start + per_task)).collect();
        let rounds: Vec<TrialStats> = match &tasks[..] {
            [only] => vec![run(only.clone())],
            _ => tasks.into_par_iter().map(run).collect(),
        };
        rounds.into_iter().for_each(|later| stats.absorb(later));
        done = end;
    }
    stats
}

/// A few trials in which loops go round thousands of times, with numbers as large as BEFORE gets through.
fn test_long(compiled: &Compiled, hints: &Hints, options: &Options) -> TrialStats {
    let limits = long_limits(options);
    let mut all: Option<TrialStats> = None;
    for bits in LONG_SIZE_BITS {
        let generator = Generator::new(compiled, hints, options.seed ^ u64::from(bits), Some(bits));
        let (trials, mut harness) =
            (Trials { waves: Limits::LONG_WAVES, ..Trials::endless(&generator) }, Harness::new(compiled, limits));
        let mut is_too_long = false;
        for batch in (0..8).map(|n| n + u64::from(bits)) {
            let stats = TrialStats::of_batches(&mut harness, &trials, batch..batch + 1);
            is_too_long |= stats.endless.contains(&true);
            let stats = stats.without_slow_trials();
            match &mut all {
                Some(all) => all.absorb(stats),
                None => all = Some(stats),
            }
            if harness.work() > limits.work[0] / 2 || all.as_ref().is_some_and(|all| all.finding.is_some()) {
                break;
            }
        }
        if !is_too_long || all.as_ref().is_some_and(|all| all.finding.is_some()) {
            break;
        }
    }
    all.unwrap_or_default()
}

fn long_limits(options: &Options) -> Limits {
    let share = DEFAULT_WORK / options.work.unwrap_or(DEFAULT_WORK).clamp(1, DEFAULT_WORK);
    Limits { work: Limits::LONG.work.map(|limit| limit / share), ..Limits::LONG }
}

/// One lane is quick, and races with no other. It gets small sizes, and time for a loop of a fixed length.
fn test_one_lane(compiled: &Compiled, generator: &Generator, count: usize, options: &Options) -> TrialStats {
    let (one_lane, limits) = (leap::one_lane(compiled.pair), long_limits(options));
    let trials = Trials { given: Some(&one_lane), ..Trials::endless(generator) };
    let mut harness = Harness::new(compiled, Limits { steps: ONE_LANE_STEPS, records: ONE_LANE_RECORDS, ..limits });
    let mut all = TrialStats::of_batches(&mut harness, &trials, 0..1).without_slow_trials();
    if all.finding.is_none() && compiled.has_effects {
        unshared::follow_up(&mut harness, &trials, 0).into_iter().for_each(|found| all.absorb(found));
    }
    for batch in 1..count.div_ceil(WAVES) as u64 {
        if all.finding.is_some() || all.work > limits.work[0] / 2 {
            break;
        }
        all.absorb(TrialStats::of_batches(&mut harness, &trials, batch..batch + 1).without_slow_trials());
    }
    all
}

/// Trials that share what each of these inputs gives, and vary the rest.
pub(crate) fn test_around(pair: &Pair, inputs: &[State], options: &Options) -> Vec<TrialStats> {
    let hints = Hints::of(pair);
    let compiled = Compiled::new(pair, Some(&Hints::default()));
    let (generator, mut harness) =
        (Generator::new(&compiled, &hints, options.seed, None), Harness::new(&compiled, Limits::ordinary(pair)));
    let around = |given| {
        let trials = Trials { given: Some(given), with_other_waves: true, ..Trials::endless(&generator) };
        TrialStats {
            skipped: Default::default(),
            ..TrialStats::of_batches(&mut harness, &trials, 1..1 + VARIATIONS / WAVES as u64)
        }
    };
    inputs.iter().map(around).collect()
}
