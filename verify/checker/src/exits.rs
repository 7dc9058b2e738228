//! The cases in which how a program ends is not what it seems.

use waveproof_sim::reg::{Reg, Temp};
use waveproof_sim::uop::{Block, Ending, Folding, Graph, Halt, HaltKind, Op, Program, Terminator};

use crate::contract::{Contract, Kind, Lanes, Observed, Results};

const RETURN_ADDRESS: [Reg; 2] = [Reg::S(30), Reg::S(31)];
/// Where a function's first return address is kept, whatever it does with s[30:31].
const SAVED: [Reg; 2] = [Temp::SavedReturn.scalar(0), Temp::SavedReturn.scalar(1)];

pub fn normalize_exits(programs: &mut [Program; 2], contract: &Contract) {
    if contract.kind == Kind::Function {
        refuse_tail_calls(&mut programs[0]);
    }
    // Registers die with the wave. But if it always ends so and they were asked for, `s_endpgm` only marks the end.
    let names_registers =
        contract.kind == Kind::Snippet || matches!(&contract.results, Results::Listed(listed) if !listed.is_empty());
    if names_registers
        && ![Ending::RanOffEnd, Ending::Returned].into_iter().any(|ending| programs[0].can_end_by(ending))
    {
        let blocks = programs.iter_mut().flat_map(|program| &mut program.blocks);
        blocks
            .filter(|block| block.terminator == Terminator::Exit(Ending::Terminated))
            .for_each(|block| block.terminator = Terminator::Exit(Ending::RanOffEnd));
    }
}

/// Where a snippet or a shader jumps away to. A function's contract has that already.
pub fn return_address(before: &Program, contract: &Contract) -> impl Iterator<Item = Observed> {
    let is_observed = contract.kind != Kind::Function && before.can_end_by(Ending::Returned);
    [Reg::PcLo, Reg::PcHi].into_iter().filter(move |_| is_observed).map(|reg| Observed::whole(reg, Lanes::All))
}

/// A jump to anywhere but the caller is a tail call through a pointer. Its arguments are not among the results.
fn refuse_tail_calls(program: &mut Program) {
    let returns = |block: &Block| block.terminator == Terminator::Exit(Ending::Returned);
    let target = |block: &Block, half: Reg| block.writes.iter().find(|(reg, _)| *reg == half).map(|&(_, id)| id);
    let plainly = |block: &Block| {
        let is_half = |(pc, address)| target(block, pc).is_none_or(|id| block.graph[id].op == Op::Read(address));
        [Reg::PcLo, Reg::PcHi].into_iter().zip(RETURN_ADDRESS).all(is_half)
    };
    let written = program.written();
    if RETURN_ADDRESS.iter().all(|reg| !written.contains(reg))
        && program
            .blocks
            .iter()
            .filter(|block| returns(block))
            .all(|block| plainly(block) && (target(block, Reg::PcLo).is_some() || !written.contains(&Reg::PcLo)))
    {
        return;
    }
    for block in &mut program.blocks {
        block.terminator = block.terminator.renumbered(|id| id + 1);
        if returns(block) {
            let [low, high] = [(Reg::PcLo, SAVED[0]), (Reg::PcHi, SAVED[1])].map(|(pc, saved)| {
                let pc = target(block, pc).unwrap_or_else(|| block.graph.add(Op::Read(pc), &[]));
                let saved = block.graph.add(Op::Read(saved), &[]);
                block.graph.add(Op::Equal, &[pc, saved])
            });
            let to_caller = block.graph.add(Op::And, &[low, high]);
            let elsewhere = block.graph.add(Op::Not, &[to_caller]);
            block.graph.add(Op::Halt(program.halts.len() as u32), &[elsewhere]);
            let reason =
                "a jump to anywhere but the caller, such as a tail call through a pointer, is not modelled".into();
            let instruction = block.instructions.end.saturating_sub(usize::from(!block.instructions.is_empty()));
            program.halts.push(Halt { kind: HaltKind::Unmodelled, reason, instruction });
        }
    }
    let mut graph = Graph::new(Folding::On);
    let writes = SAVED.into_iter().zip(RETURN_ADDRESS.map(|reg| graph.add(Op::Read(reg), &[]))).collect();
    program.blocks.insert(0, Block { graph, writes, terminator: Terminator::Jump(1), instructions: 0..0 });
}
