//! Looking for a difference by running both sides.
//!
//! Trials go in batches of sixteen, and a batch's inputs follow from the seed and its number alone. Batches run in
//! rounds of a fixed size, and the first difference in batch order is the one reported, so nothing depends on the
//! number of threads.

mod bench;
mod compiled;
mod contention;
mod contents;
mod dispatch;
mod extra_accesses;
mod footprint;
mod hang;
mod hints;
mod inputs;
mod judge;
mod leap;
mod limits;
mod memory;
mod nan_copies;
mod ordering;
mod other_waves;
mod pool;
mod quotients;
mod races;
mod replay;
mod scene;
mod shrink;
mod tally;
mod trial;
mod validity;
mod volatile;

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

pub(crate) use leap::test as test_late_rounds;
use rayon::prelude::*;
pub use replay::Replay;
pub(crate) use replay::forget_constants;
pub use shrink::shrink;
pub use tally::{Finding, Tally};
use waveproof_sim::engine::WAVES;
use waveproof_sim::state::State;

use self::bench::Bench;
use self::compiled::Compiled;
use self::hints::Hints;
use self::inputs::Generator;
use self::limits::Limits;
use self::tally::Trials;
use crate::{Options, Pair};

/// Without `--trials`, testing stops at this many trials or this much of [`Bench::work`], about half a second.
const DEFAULT_TRIALS: u64 = 1 << 18;
pub(crate) const DEFAULT_WORK: u64 = 20_000_000;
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
/// How many trials are made around an input that was found in some other way.
const VARIATIONS: u64 = 64;

pub fn test(pair: &Pair, options: &Options) -> Tally {
    let hints = Hints::of(pair);
    let compiled = Compiled::new(pair, Some(&hints));
    let generator = Generator::new(&compiled, &hints, options.seed, None);
    let count = options.trials.unwrap_or(DEFAULT_TRIALS);
    let trials = Trials { count, with_other_waves: true, ..Trials::endless(&generator) };
    let mut tally = test_ordinary(&compiled, &trials, options);
    if options.trials.is_none() && tally.finding.is_none() && pair.programs[0].loops().next().is_some() {
        tally.absorb(test_long(&compiled, &hints, options));
    }
    tally
}

fn test_ordinary(compiled: &Compiled, trials: &Trials, options: &Options) -> Tally {
    let (batches, limits) = (trials.count.div_ceil(WAVES as u64), Limits::ordinary(compiled.pair));
    let idle = Mutex::new(Vec::new());
    let run = |range: Range<u64>| {
        let idle = || idle.lock().unwrap_or_else(PoisonError::into_inner);
        let reused = idle().pop();
        let mut bench = reused.unwrap_or_else(|| Bench::new(compiled, limits));
        let tally = Tally::of_batches(&mut bench, trials, range);
        idle().push(bench);
        tally
    };
    let enough = match options.work {
        _ if compiled.pair.contract.descriptor.is_some() && compiled.pair.approximates() => ENOUGH_APPROXIMATIONS,
        None => ENOUGH_TRIALS,
        Some(_) => 0,
    };
    let budget = |tally: &Tally| {
        let is_short = tally.valid < enough && tally.finding.is_none();
        options.work.unwrap_or(DEFAULT_WORK) * if is_short { MAX_OVERTIME } else { 1 }
    };

    let mut done = batches.min(4);
    let mut tally = run(0..done);
    while done < batches
        && !tally.is_refuted()
        && !tally.has_given_up_on_after()
        && (options.trials.is_some() || tally.work < budget(&tally) && !tally.has_given_up_on_before())
    {
        let per_task = (WORK_PER_TASK * done / tally.work.max(1)).max(1);
        let end = batches.min(done + (3 * done).clamp(per_task, per_task * TASKS_PER_ROUND));
        let tasks: Vec<_> =
            (done..end).step_by(per_task as usize).map(|start| start..end.min(start + per_task)).collect();
        let tallies: Vec<Tally> = match &tasks[..] {
            [only] => vec![run(only.clone())],
            _ => tasks.into_par_iter().map(run).collect(),
        };
        tallies.into_iter().for_each(|later| tally.absorb(later));
        done = end;
    }
    tally
}

/// A few trials in which loops go round thousands of times, with numbers as large as BEFORE gets through.
fn test_long(compiled: &Compiled, hints: &Hints, options: &Options) -> Tally {
    let work = options.work.unwrap_or(DEFAULT_WORK);
    let limits = Limits {
        work: Limits::LONG.work.map(|limit| limit / (DEFAULT_WORK / work.clamp(1, DEFAULT_WORK))),
        ..Limits::LONG
    };
    let mut all: Option<Tally> = None;
    for bits in LONG_SIZE_BITS {
        let generator = Generator::new(compiled, hints, options.seed ^ u64::from(bits), Some(bits));
        let (trials, mut bench) =
            (Trials { waves: Limits::LONG_WAVES, ..Trials::endless(&generator) }, Bench::new(compiled, limits));
        let mut is_too_long = false;
        for batch in (0..8).map(|n| n + u64::from(bits)) {
            let mut tally = Tally::of_batches(&mut bench, &trials, batch..batch + 1);
            is_too_long |= tally.endless.contains(&true);
            // That AFTER is slower than BEFORE shows only here, and says nothing against it.
            tally.finding =
                tally.finding.filter(|finding| !tally.endless[1] || !matches!(finding, Finding::Inconclusive(_)));
            (tally.endless, tally.skipped) = Default::default();
            match &mut all {
                Some(all) => all.absorb(tally),
                None => all = Some(tally),
            }
            if bench.work() > limits.work[0] / 2 || all.as_ref().is_some_and(|all| all.finding.is_some()) {
                break;
            }
        }
        if !is_too_long || all.as_ref().is_some_and(|all| all.finding.is_some()) {
            break;
        }
    }
    all.unwrap_or_default()
}

/// Trials that share what each of these inputs gives, and vary the rest.
pub(crate) fn test_around(pair: &Pair, inputs: &[State], options: &Options) -> Vec<Tally> {
    let hints = Hints::of(pair);
    let compiled = Compiled::new(pair, Some(&Hints::default()));
    let (generator, mut bench) =
        (Generator::new(&compiled, &hints, options.seed, None), Bench::new(&compiled, Limits::ordinary(pair)));
    let around = |given| {
        let trials = Trials { given: Some(given), with_other_waves: true, ..Trials::endless(&generator) };
        Tally {
            skipped: Default::default(),
            ..Tally::of_batches(&mut bench, &trials, 1..1 + VARIATIONS / WAVES as u64)
        }
    };
    inputs.iter().map(around).collect()
}
