//! Inputs on which AFTER runs two given blocks.

use waveproof_prove::{Budget, Guess};
use waveproof_sim::state::State;
use waveproof_sim::uop::{BlockId, Folding};

use super::inputs::Inputs;
use super::{ITERATIONS, Limit, Settings, with_claim};
use crate::Pair;
use crate::testing::Replay;

/// One for each pair of blocks that the solver finds any for.
pub fn through(pair: &Pair, blocks: &[[BlockId; 2]], work: u64) -> Vec<State> {
    if blocks.is_empty() {
        return Vec::new();
    }
    let (replay, inputs) = (Replay::new(pair), Inputs::of(pair.contract));
    let (settings, mut found) = (Settings::within(work / blocks.len().max(2) as u64), Vec::new());
    _ = with_claim(pair, Folding::On, ITERATIONS[0], &Budget::new(Limit::Work(work)), |claim, builder| {
        claim.assume_loops_end();
        for both in blocks {
            let [first, second] = both.map(|wanted| {
                let visits = claim.runs[1].visits.iter().filter(|&&(block, _)| block == wanted);
                visits.fold(builder.bit(false), |any, &(_, reached)| any | reached)
            });
            let mut confirm = |guess: &Guess| {
                let runs_both = |input: &State| both.iter().all(|&block| replay.reaches(input, 1, &[block]));
                inputs.candidates(pair, guess).find(runs_both).map(|input| found.push(input)).is_some()
            };
            _ = claim.find(first & second, &settings, &Budget::new(settings.limit), &mut confirm);
        }
    });
    found
}
