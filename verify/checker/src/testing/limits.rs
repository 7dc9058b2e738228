//! How long a trial may run.

use crate::Pair;

/// How many instructions a trial may execute, beyond a few times the length of its program.
const STEPS: u32 = 20_000;
const LONG_STEPS: u32 = 1 << 22;
/// AFTER gets this many times as many, since failing to end is held against it.
const AFTER_ALLOWANCE: u32 = 32;
/// Room for 2^17 stores and their footprint, which bounds a thread's memory to a few hundred megabytes.
const RECORDS: usize = 5 << 15;
/// The most work that BEFORE, and AFTER, may take in a batch of long trials.
const LONG_WORK: [u64; 2] = [12_000_000, 48_000_000];

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub steps: u32,
    pub work: [u64; 2],
    pub records: usize,
}

impl Limits {
    /// A batch of long trials has only these waves, so that it needs no more memory than another.
    pub const LONG_WAVES: u16 = 0xff;
    pub const LONG: Limits = Limits { steps: LONG_STEPS, work: LONG_WORK, records: 2 * RECORDS };

    pub fn ordinary(pair: &Pair) -> Limits {
        let blocks = pair.programs.iter().flat_map(|program| &program.blocks);
        let length: usize = blocks.map(|block| block.instructions.len()).sum();
        Limits { steps: STEPS.saturating_add(4 * length as u32), work: [u64::MAX; 2], records: RECORDS }
    }

    /// Enough for any trial that ended, ordinary or long.
    pub fn widest(pair: &Pair) -> Limits {
        let ordinary = Limits::ordinary(pair);
        let work = if pair.programs.iter().any(|program| program.loops().next().is_some()) {
            LONG_WORK
        } else {
            ordinary.work
        };
        Limits { steps: ordinary.steps.max(LONG_STEPS), work: [work[1], work[1].saturating_mul(4)], ..Limits::LONG }
    }

    pub fn after_steps(self) -> u32 {
        self.steps.saturating_mul(AFTER_ALLOWANCE)
    }
}
