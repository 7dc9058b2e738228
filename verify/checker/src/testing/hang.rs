//! Telling an endless loop from a slow one.
//!
//! If all that AFTER's branches depend on is the same at two visits of a block, the stretch between them repeats for
//! ever. The rest of its state, such as a sum or a pointer, may go on changing.

use waveproof_sim::memory::PerWaveMemory;
use waveproof_sim::uop::{BlockId, Program, Slice, Terminator};

use super::harness::Harness;

/// The blocks that a loop gets to settle down in, and then the most that its period may have.
const WARM_UP_BLOCKS: u64 = 2048;
const MAX_PERIOD: usize = 4096;

impl Harness<'_> {
    /// An instruction of the loop, if a wave of AFTER surely never ends.
    pub fn endless_loop(&mut self, wave: usize) -> Option<usize> {
        let program = &self.compiled.pair.programs[1];
        let control = Slice::of(program, |block| block.terminator.condition().into_iter().collect(), |_| true);
        self.start_side(1, 1 << wave, u32::MAX);
        let start = self.advance(WARM_UP_BLOCKS)?;
        let snapshot = |harness: &Harness| -> Vec<u32> {
            let columns = control.live_out[start].iter().filter_map(|&reg| harness.sides[1].reg(reg));
            columns.flat_map(|column| (0..column.0.len()).map(move |lane| column.get(wave, lane))).collect()
        };
        let (first, next) = (snapshot(self), self.advance(1)?);
        let (mut block, mut reads_memory, mut visited) = (next, false, vec![next]);
        for _ in 0..MAX_PERIOD {
            reads_memory |= control.reads_memory[block];
            let is_same = block == start && snapshot(self) == first;
            block = self.advance(1)?;
            if is_same && block == next {
                let writes = |&id: &BlockId| {
                    program.blocks[id].graph.nodes().any(|(_, it)| it.op.space().is_some() && it.op.has_effect())
                };
                let is_full = self.memories[1].get(wave).is_some_and(|memory| memory.is_full());
                let may_change =
                    reads_memory && (is_full || visited.iter().any(|id| writes(id) || waits(program, *id)));
                return (!may_change).then_some(program.blocks[start].instructions.start);
            }
            visited.push(block);
        }
        None
    }

    /// Runs AFTER for so many blocks, and returns the last unless it has ended.
    fn advance(&mut self, blocks: u64) -> Option<BlockId> {
        let last = self.sides[1].run_blocks(&mut PerWaveMemory(&mut self.memories[1]), blocks).ok()?;
        last.filter(|_| self.sides[1].is_running())
    }
}

/// Other waves may change memory at a barrier.
fn waits(program: &Program, block: BlockId) -> bool {
    matches!(program.blocks[block].terminator, Terminator::Barrier(_))
}
