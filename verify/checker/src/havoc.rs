//! A program without loops that does all that a program with them does.

use std::collections::BTreeSet;

use waveproof_sim::reg::{Reg, Temp};
use waveproof_sim::uop::{
    AtomicOp, Block, BlockId, Builder, Ending, Folding, Op, Program, RegSet, Space, Terminator, Type,
};

/// Each loop runs one round, which starts with any values in what the loop writes. So a block that the result never
/// reaches, the program does not either. Also gives each block's new number.
pub fn havoc_loops(program: &Program, side: usize) -> (Program, Vec<BlockId>) {
    let bodies = program.natural_loops();
    let numbers: Vec<BlockId> = (0..program.blocks.len()).map(|id| id + bodies.range(..=id).count()).collect();
    let dead_end = program.blocks.len() + bodies.len();
    // The sides take turns, so that they share none.
    let mut unknowns = (side as u32..).step_by(2);
    let mut blocks = Vec::new();
    for (id, block) in program.blocks.iter().enumerate() {
        if let Some(body) = bodies.get(&id) {
            blocks.push(havoc(body.iter().map(|&id| &program.blocks[id]), numbers[id], &mut unknowns));
        }
        let target = |next| match bodies.get(&next) {
            Some(body) if body.contains(&id) => dead_end,
            head => numbers[next] - usize::from(head.is_some()),
        };
        blocks.push(Block { terminator: block.terminator.renumbered(target), ..block.clone() });
    }
    if let Some(set_up) = blocks.first_mut().filter(|block| block.instructions.is_empty() && !bodies.contains_key(&0)) {
        loosen_exec(set_up, &mut unknowns);
    }
    let terminator = Terminator::Exit(Ending::Terminated);
    blocks.push(Block { graph: Default::default(), writes: Vec::new(), terminator, instructions: 0..0 });
    (Program { blocks, ..program.clone() }, numbers)
}

/// A kernel's lane 0 is active, which is far easier to see in a word than in the ballot that the set-up makes.
fn loosen_exec(set_up: &mut Block, unknowns: &mut impl Iterator<Item = u32>) {
    let masks = set_up.writes.iter_mut().filter(|(reg, _)| matches!(reg, Reg::ExecLo | Reg::ExecHi));
    for ((reg, value), number) in masks.zip(unknowns) {
        let unknown = set_up.graph.add(Op::Read(Temp::Havoc.scalar(number)), &[]);
        let first_lane = set_up.graph.add_constant(Type::Word, (*reg == Reg::ExecLo).into());
        *value = set_up.graph.add(Op::Or, &[unknown, first_lane]);
    }
}

fn havoc<'p>(
    body: impl Iterator<Item = &'p Block> + Clone,
    head: BlockId,
    unknowns: &mut impl Iterator<Item = u32>,
) -> Block {
    let builder = Builder::new(Folding::On);
    let mut unknown = |per_lane: bool| {
        let number = unknowns.next().expect("there are more numbers than registers");
        builder.read(Temp::Havoc.reg(number, per_lane)).id()
    };
    let written: RegSet = body.clone().flat_map(|block| &block.writes).map(|&(reg, _)| reg).collect();
    let writes = written.into_iter().map(|reg| (reg, unknown(reg.is_vector()))).collect();

    let effects = body.clone().flat_map(|block| block.graph.nodes()).filter(|(_, node)| node.op.has_effect());
    let barriers = body.filter(|block| matches!(block.terminator, Terminator::Barrier(_))).map(|_| Space::Lds);
    for space in effects.filter_map(|(_, node)| node.op.space()).chain(barriers).collect::<BTreeSet<_>>() {
        // The prover knows nothing of a space once it has had an atomic.
        let [low, high, value] = [(); 3].map(|()| unknown(true));
        let op = Op::Atomic { space, op: AtomicOp::Swap, double: false };
        builder.add(op, &[low, high, builder.bit(true).id(), value, value]);
    }
    Block { graph: builder.take(), writes, terminator: Terminator::Jump(head), instructions: 0..0 }
}
