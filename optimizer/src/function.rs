//! One function: its analyses, and the rounds of rewriting.

use waveproof_sim::asm::{Function, Module};

use crate::analysis::Facts;
use crate::blocks::{read_lines, split};
use crate::budget::Budget;
use crate::flow::{Exits, learn_facts};
use crate::line::Placed;
use crate::references::References;
use crate::rewrite::{Catalogue, Rewriter};
use crate::{Boundary, FunctionReport, Options, delays};

/// A rewrite can uncover another below it or in an earlier block, which the next round finds.
const MAX_ROUNDS: usize = 8;
const REWRITES_PER_INSTRUCTION: usize = 4;

/// Optimizes a function, or says why it cannot.
pub(crate) fn optimize(
    catalogue: &Catalogue,
    (module, function): (&Module, &Function),
    boundary: &Boundary,
    references: &References,
    options: &Options,
) -> Result<(Vec<Placed>, FunctionReport), String> {
    let lines = read_lines(module, function.range.clone())?;
    let budget = Budget::new(function, &lines, module.target, boundary.is_callable);
    let mut blocks = split(lines, (module, function), references)?;
    learn_facts(
        &mut blocks,
        Facts::at_entry(module.target.wave(), &boundary.assumptions, boundary.mode),
        module.target,
    );

    let exits = Exits::new(boundary, references.is_called(function.range.clone()).then_some(budget.written));
    let mut live_out = exits.live_out(&blocks);
    for (block, &live) in blocks.iter_mut().zip(&live_out) {
        block.lines.iter_mut().rev().fold(live, |live, line| {
            line.was_dead = live.ignores(&line.effect);
            exits.step_back(live, line)
        });
    }
    let fuel = REWRITES_PER_INSTRUCTION * (function.range.len() + 4);
    let mut rewriter = Rewriter::new(catalogue, options, &budget, fuel);
    let mut stale = vec![true; blocks.len()];
    for _ in 0..MAX_ROUNDS {
        for ((block, &live), stale) in blocks.iter_mut().zip(&live_out).zip(&mut stale).rev() {
            *stale = *stale && rewriter.block(&mut block.lines, live, |live, line| exits.step_back(live, line));
        }
        if !stale.contains(&true) {
            break;
        }
        let earlier = std::mem::replace(&mut live_out, exits.live_out(&blocks));
        stale.iter_mut().zip(earlier.iter().zip(&live_out)).for_each(|(stale, (old, new))| *stale |= old != new);
    }
    let note =
        (rewriter.fuel == 0).then(|| format!("rewriting stopped after {fuel} steps: do some rules undo each other?"));
    let lines = blocks.into_iter().flat_map(|block| block.lines).collect();
    let (misses, steps) = (rewriter.misses(), rewriter.steps);
    let report = FunctionReport { misses, steps, note, ..FunctionReport::default() };
    Ok((delays::retime(lines, function.range.clone(), module.target), report))
}
