//! Whether the trials ran the code that matters, and the search for more where they did not.

use std::cell::{LazyCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use waveproof_sim::asm::Instruction;
use waveproof_sim::lift;
use waveproof_sim::uop::{Block, BlockId, RegSet, Slice};

use crate::havoc::havoc_loops;
use crate::proof::{self, Reach};
use crate::report::{Cause, Note, Reason};
use crate::testing::{self, DEFAULT_WORK, TrialStats};
use crate::{Assembly, Options, Pair};

/// A stretch of a side's instructions that no trial ran.
struct Gap {
    side: usize,
    instructions: std::ops::Range<usize>,
    /// An inlined block is there once for each call.
    blocks: Vec<BlockId>,
}

/// What is left when the search ends.
#[derive(Default)]
pub struct Coverage {
    /// Why the trials have not earned a pass, if they have not.
    pub obstacle: Option<Reason>,
    pub notes: Vec<Note>,
}

/// Asks the solver for an input that runs each block which no trial has, and adds trials around those to the stats.
pub fn complete(pair: &Pair, stats: &mut TrialStats, options: &Options) -> Coverage {
    let gaps = gaps(pair, stats);
    if gaps.is_empty() {
        return Coverage::default();
    }
    let targets: Vec<_> = gaps.iter().map(|gap| (gap.side, gap.blocks.clone())).collect();
    let work = 2 * options.work.unwrap_or(DEFAULT_WORK).max(DEFAULT_WORK / 4);
    let answers = proof::reach(pair, &targets, work);
    let inputs: Vec<_> =
        answers.iter().filter_map(|it| if let Reach::By(input) = it { Some(input.clone()) } else { None }).collect();
    testing::test_around(pair, &inputs, options).into_iter().for_each(|more| stats.absorb(more));

    let is_open = |(gap, answer): &(&Gap, &Reach)| {
        **answer != Reach::Never && !gap.blocks.iter().any(|&it| stats.reached[gap.side][it])
    };
    let open = without_dead(pair, gaps.iter().zip(&answers).filter(is_open).map(|(gap, _)| gap).collect(), work);
    let place = |gap: &&Gap| pair.subjects[gap.side].location(gap.instructions.start);
    let notes = (0..2).filter_map(|side| {
        let places: Vec<_> = open.iter().filter(|gap| gap.side == side).map(place).collect();
        (!places.is_empty()).then_some(Note::BlocksNotRun { side, places })
    });
    let altered = LazyCell::new(|| Altered::of(pair));
    let changed = open.iter().find(|gap| {
        !is_unchanged(pair, gap) || reads_any(pair, gap, &altered.registers) || has_other_guard(pair, gap, &altered)
    });
    let obstacle = changed.map(|gap| Cause::BlockNotRun.at(place(gap)));
    Coverage { obstacle, notes: notes.collect() }
}

/// Unrolling cannot show that a block in or after a loop is never run, as those that llc leaves for exec == 0 are not.
fn without_dead<'g>(pair: &Pair, gaps: Vec<&'g Gap>, work: u64) -> Vec<&'g Gap> {
    if gaps.is_empty() || pair.programs.iter().all(|program| program.loops().next().is_none()) {
        return gaps;
    }
    let [(before, in_before), (after, in_after)] = [0, 1].map(|side| havoc_loops(&pair.programs[side], side));
    let renumbered =
        |gap: &&Gap| (gap.side, gap.blocks.iter().map(|&id| [&in_before, &in_after][gap.side][id]).collect());
    let targets: Vec<_> = gaps.iter().map(renumbered).collect();
    let answers = proof::reach(&Pair { programs: [before, after], ..pair.clone() }, &targets, work);
    gaps.into_iter().zip(answers).filter(|(_, answer)| *answer != Reach::Never).map(|(gap, _)| gap).collect()
}

fn gaps(pair: &Pair, stats: &TrialStats) -> Vec<Gap> {
    let mut gaps = Vec::new();
    for (side, program) in pair.programs.iter().enumerate() {
        let mut copies: BTreeMap<(usize, usize), Vec<BlockId>> = BTreeMap::new();
        for (id, block) in program.blocks.iter().enumerate().filter(|(_, block)| !block.instructions.is_empty()) {
            copies.entry((block.instructions.start, block.instructions.end)).or_default().push(id);
        }
        let missed = copies.into_iter().filter(|(_, blocks)| !blocks.iter().any(|&id| stats.reached[side][id]));
        gaps.extend(missed.map(|((start, end), blocks)| Gap { side, instructions: start..end, blocks }));
    }
    gaps
}

/// Whether the other side has the same instructions, in a row.
fn is_unchanged(pair: &Pair, gap: &Gap) -> bool {
    let [Some(own), Some(other)] = [gap.side, 1 - gap.side].map(|side| pair.subjects[side].as_assembly()) else {
        return false;
    };
    let text = |instruction: &Instruction| instruction.display(own.module.target).to_string();
    let wanted: Vec<String> = own.module.instructions[gap.instructions.clone()].iter().map(text).collect();
    let blocks = pair.programs[1 - gap.side].blocks.iter().filter(|block| block.instructions.len() == wanted.len());
    blocks
        .map(|block| &other.module.instructions[block.instructions.clone()])
        .any(|code| code.iter().map(text).eq(wanted.iter().cloned()))
}

/// The instructions of which the sides do not have equally many.
struct Altered {
    texts: BTreeSet<String>,
    /// The numbered registers that they write.
    registers: RegSet,
}

impl Altered {
    fn of(pair: &Pair) -> Altered {
        let mut surplus: BTreeMap<String, (i32, Assembly, usize)> = BTreeMap::new();
        for (subject, sign) in pair.subjects.into_iter().zip([1, -1]) {
            let Some(code) = subject.as_assembly() else { continue };
            for at in code.function.range.clone() {
                let text = code.module.instructions[at].display(code.module.target).to_string();
                surplus.entry(text).or_insert((0, code, at)).0 += sign;
            }
        }
        surplus.retain(|_, it| it.0 != 0);
        let usages = surplus.values().flat_map(|&(_, code, at)| lift::usage(code.module, at));
        let registers = usages.flat_map(|usage| usage.writes).filter(|reg| reg.numbered().is_some()).collect();
        Altered { texts: surplus.into_keys().collect(), registers }
    }
}

/// Whether something altered has a part in the branches that lead to it.
fn has_other_guard(pair: &Pair, gap: &Gap, altered: &Altered) -> bool {
    let Some(code) = pair.subjects[gap.side].as_assembly() else { return true };
    let leads_there = |block: &Block| block.terminator.successors().any(|next| gap.blocks.contains(&next));
    let guard = |block: &Block| block.terminator.condition().filter(|_| leads_there(block)).into_iter().collect();
    let instructions = RefCell::new(BTreeSet::new());
    Slice::of(&pair.programs[gap.side], guard, |node| {
        instructions.borrow_mut().insert(node.origin as usize);
        true
    });
    instructions.take().into_iter().filter(|&at| at < code.module.instructions.len()).any(|at| {
        altered.texts.contains(&code.module.instructions[at].display(code.module.target).to_string())
            || lift::usage(code.module, at).is_ok_and(|usage| !usage.reads.is_disjoint(&altered.registers))
    })
}

fn reads_any(pair: &Pair, gap: &Gap, regs: &RegSet) -> bool {
    let Some(code) = pair.subjects[gap.side].as_assembly() else { return true };
    let mut written = RegSet::new();
    gap.instructions.clone().flat_map(|at| lift::usage(code.module, at)).any(|usage| {
        let reads_one = usage.reads.difference(&written).any(|reg| regs.contains(reg));
        written.extend(usage.writes);
        reads_one
    })
}
