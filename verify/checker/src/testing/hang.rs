//! Telling an endless loop from a slow one.
//!
//! If all that a side's branches depend on is the same at two visits of a block, the stretch between them repeats for
//! ever. The rest of its state, such as a sum or a pointer, may go on changing.

use waveproof_sim::memory::PerWaveMemory;
use waveproof_sim::uop::{Block, BlockId, Node, Op, Slice, Terminator};

use super::contention::is_ordered;
use super::harness::Harness;

/// The blocks that a loop gets to settle down in, and then the most that its period may have.
const WARM_UP_BLOCKS: u64 = 2048;
const MAX_PERIOD: usize = 4096;

/// A stretch that repeats unless memory changes.
struct Cycle<'p> {
    start: &'p Block,
    blocks: Vec<&'p Block>,
    branches_on_memory: bool,
}

impl Cycle<'_> {
    fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.blocks.iter().flat_map(|block| block.graph.nodes()).map(|(_, node)| node)
    }
}

impl<'a> Harness<'a> {
    /// An instruction of the loop, if a wave of AFTER surely never ends.
    pub fn endless_loop(&mut self, wave: usize) -> Option<usize> {
        let cycle = self.cycle(1, wave)?;
        let is_full = self.memories[1].get(wave).is_some_and(|memory| memory.is_full());
        let writes = cycle.nodes().any(|it| it.op.space().is_some() && it.op.has_effect());
        // Other waves may change memory at a barrier.
        let waits = cycle.blocks.iter().any(|block| matches!(block.terminator, Terminator::Barrier(_)));
        (!cycle.branches_on_memory || !(is_full || writes || waits)).then_some(cycle.start.instructions.start)
    }

    /// Whether a wave of BEFORE is in a loop that only another wave can end.
    pub fn spins(&mut self, wave: usize) -> bool {
        let pair = self.compiled.pair;
        let polls = |node: &Node| match node.op {
            Op::Load { .. } => is_ordered(pair, node.origin as usize),
            op => matches!(op, Op::Atomic { .. }),
        };
        self.cycle(0, wave).is_some_and(|cycle| {
            cycle.branches_on_memory
                && cycle.nodes().any(polls)
                && !cycle.nodes().any(|node| matches!(node.op, Op::Store { .. }))
        })
    }

    fn cycle(&mut self, side: usize, wave: usize) -> Option<Cycle<'a>> {
        let program = &self.compiled.pair.programs[side];
        let control = Slice::of(program, |block| block.terminator.condition().into_iter().collect(), |_| true);
        self.start_side(side, 1 << wave, u32::MAX);
        let start = self.advance(side, WARM_UP_BLOCKS)?;
        let snapshot = |harness: &Harness| -> Vec<u32> {
            let columns = control.live_out[start].iter().filter_map(|&reg| harness.sides[side].reg(reg));
            columns.flat_map(|column| (0..column.0.len()).map(move |lane| column.get(wave, lane))).collect()
        };
        let (first, next) = (snapshot(self), self.advance(side, 1)?);
        let (mut block, mut visited) = (next, vec![next]);
        for _ in 0..MAX_PERIOD {
            let is_same = block == start && snapshot(self) == first;
            block = self.advance(side, 1)?;
            if is_same && block == next {
                return Some(Cycle {
                    start: &program.blocks[start],
                    branches_on_memory: visited.iter().any(|&id| control.reads_memory[id]),
                    blocks: visited.into_iter().map(|id| &program.blocks[id]).collect(),
                });
            }
            visited.push(block);
        }
        None
    }

    /// Runs a side for so many blocks, and returns the last unless it has ended.
    fn advance(&mut self, side: usize, blocks: u64) -> Option<BlockId> {
        let last = self.sides[side].run_blocks(&mut PerWaveMemory(&mut self.memories[side]), blocks).ok()?;
        last.filter(|_| self.sides[side].is_running())
    }
}
