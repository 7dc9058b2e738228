//! Whether a function puts back the registers that it borrows.

use std::sync::Arc;

use waveproof_sim::asm::{Segment, StackAccess};
use waveproof_sim::lift;
use waveproof_sim::reg::Temp;
use waveproof_sim::uop::{Block, Folding, Graph, Op, Program, Terminator};

use crate::contract::{Contract, Results};
use crate::{Assembly, Options, Pair, SourcePlace, Subject, testing};

const TRIALS: u64 = 256;

/// Whether no trial sees it return with s0 to s3 changed.
pub fn scratch_descriptor(code: Assembly, contract: &Contract) -> bool {
    let results = Results::Listed(Vec::new());
    let contract = Contract { keeps_scratch_descriptor: true, results, ..contract.clone() }.with_active_lane();
    let restoring = Restoring(code);
    let pair = Pair::new([&code, &restoring], &contract, Folding::On);
    let stats = testing::test(&pair, &Options { trials: Some(TRIALS), ..Options::default() });
    stats.valid > 0 && stats.finding.is_none()
}

/// The same code, but sure to end with the descriptor that it started with.
struct Restoring<'m>(Assembly<'m>);

impl Subject for Restoring<'_> {
    fn lift(&self, options: &lift::Options) -> Program {
        let mut program = self.0.lift(options);
        let copies = StackAccess::DESCRIPTOR.regs().zip((0..).map(|number| Temp::SavedDescriptor.scalar(number)));
        for block in &mut program.blocks {
            block.terminator = block.terminator.renumbered(|id| id + 1);
            if matches!(block.terminator, Terminator::Exit(_)) {
                block.writes.retain(|&(reg, _)| !StackAccess::DESCRIPTOR.contains(reg));
                block.writes.extend(copies.clone().map(|(reg, copy)| (reg, block.graph.add(Op::Read(copy), &[]))));
            }
        }
        let mut graph = Graph::new(Folding::On);
        let writes = copies.map(|(reg, copy)| (copy, graph.add(Op::Read(reg), &[]))).collect();
        program.blocks.insert(0, Block { graph, writes, terminator: Terminator::Jump(1), instructions: 0..0 });
        program
    }

    fn mode(&self) -> u32 {
        self.0.mode()
    }

    fn image(&self) -> Arc<[Segment]> {
        self.0.image()
    }

    fn location(&self, instruction: usize) -> SourcePlace {
        self.0.location(instruction)
    }
}
