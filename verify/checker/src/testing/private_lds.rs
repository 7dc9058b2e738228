//! Where a compiler has moved a kernel's `alloca` into LDS, each wave of a group needs a part of its own.

use rustc_hash::FxHashSet;
use waveproof_prove::MemoryModel as _;
use waveproof_sim::engine::{WAVES, set_bits};
use waveproof_sim::memory::WaveMemory;
use waveproof_sim::reg::{Dispatch, Reg};
use waveproof_sim::uop::{Program, Space};

use super::DEFAULT_WORK;
use super::compiled::Compiled;
use super::harness::Harness;
use super::hints::Hints;
use super::inputs::Generator;
use super::limits::Limits;
use super::stats::{Finding, Trials};
use crate::report::Cause;
use crate::{Options, Pair};

/// Trials end at so many batches, or once so many pairs of waves have been compared.
const MAX_BATCHES: u64 = 256;
const ENOUGH_PAIRS: u32 = 64;

/// Runs each input as two waves of one group, and finds a byte of LDS that AFTER writes in both.
pub fn test(pair: &Pair, options: &Options) -> Option<Finding> {
    let uses_lds = |program: &Program| program.ops().any(|op| op.has_effect() && op.space() == Some(Space::Lds));
    (!pair.memory.observes(Space::Lds) && uses_lds(&pair.programs[1])).then_some(())?;
    let hints = Hints::of(pair);
    let compiled = Compiled::new(pair, Some(&hints));
    let generator = Generator::new(&compiled, &hints, options.seed, None);
    let (trials, mut harness) = (Trials::endless(&generator), Harness::new(&compiled, Limits::ordinary(pair)));
    let mut compared = 0;
    for batch in 0..MAX_BATCHES {
        let first = trials.run(&mut harness, batch, !0).equal;
        let taken: Vec<FxHashSet<u64>> =
            harness.memories[1].iter().map(|it| bytes(it).map(|(at, _)| at).collect()).collect();
        trials.fill(&mut harness, batch);
        // A wave that its group does not have is no valid input.
        let number = harness.intake.reg(Reg::Dispatch(Dispatch::Wave))?;
        (0..WAVES).for_each(|wave| number.set(wave, 0, number.get(wave, 0) ^ 1 << (batch % 4)));
        let both = harness.run(first).equal;
        for wave in set_bits(both.into()) {
            if let Some((_, instruction)) = bytes(&harness.memories[1][wave]).find(|(at, _)| taken[wave].contains(at)) {
                return Some(Finding::Inconclusive(Cause::SharedSlot.at(pair.subjects[1].location(instruction))));
            }
        }
        compared += both.count_ones();
        if compared >= ENOUGH_PAIRS || harness.work() > options.work.unwrap_or(DEFAULT_WORK) {
            break;
        }
    }
    None
}

/// Each byte of LDS that was stored to, with the instruction.
fn bytes(memory: &WaveMemory) -> impl Iterator<Item = (u64, usize)> {
    let stores = memory.stores().iter().filter(|store| store.at.space == Space::Lds);
    stores.flat_map(|store| {
        let instruction = memory.footprint().accesses[store.time as usize].instruction as usize;
        (0..4).filter(|byte| store.mask >> (8 * byte) & 1 == 1).map(move |byte| (store.at.address + byte, instruction))
    })
}
