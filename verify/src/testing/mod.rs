//! Looking for a difference by running both sides.
//!
//! Trials go in batches of sixteen, and a batch's inputs follow from the seed and its number alone. Batches run in
//! rounds of a fixed size, and the first difference in batch order is the one reported, so nothing depends on the
//! number of threads.

mod bench;
mod dispatch;
mod inputs;
mod judge;
mod memory;
mod pool;
mod replay;
mod shrink;
mod tally;

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
pub use replay::Replay;
pub use shrink::shrink;
pub use tally::{Finding, Tally};
use waveproof_sim::engine::WAVES;

use self::bench::{Bench, Compiled};
use self::inputs::Generator;
pub(crate) use self::inputs::is_pointer;
use crate::{Options, Pair};

/// Without `--trials`, testing stops at this many trials or this much of [`Bench::work`], about half a second.
const DEFAULT_TRIALS: u64 = 1 << 18;
const DEFAULT_WORK: u64 = 20_000_000;
/// Less work than this is not worth waking a thread for.
const WORK_PER_TASK: u64 = 20_000;
const TASKS_PER_ROUND: u64 = 64;

pub fn test(pair: &Pair, options: &Options) -> Tally {
    let compiled = Compiled::new(pair, true);
    let generator = Generator::new(&compiled, options.seed);
    let trials = options.trials.unwrap_or(DEFAULT_TRIALS);
    let batches = trials.div_ceil(WAVES as u64);
    let idle = Mutex::new(Vec::new());
    let run = |range: Range<u64>| {
        let idle = || idle.lock().unwrap_or_else(PoisonError::into_inner);
        let reused = idle().pop();
        let mut bench = reused.unwrap_or_else(|| Bench::new(&compiled));
        let tally = Tally::of_batches(&mut bench, &generator, range, trials);
        idle().push(bench);
        tally
    };

    let mut done = batches.min(4);
    let mut tally = run(0..done);
    while done < batches
        && !tally.is_refuted()
        && !tally.has_given_up_on_after()
        && (options.trials.is_some()
            || tally.work < options.work.unwrap_or(DEFAULT_WORK) && !tally.has_given_up_on_before())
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
