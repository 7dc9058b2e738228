//! Which registers and nodes can reach an effect or an observed register.

use std::collections::BTreeSet;

use super::{Block, BlockId, Op, Program, RegSet, Terminator};

#[derive(Clone, Debug)]
pub struct Liveness {
    pub live_in: Vec<RegSet>,
    pub live_out: Vec<RegSet>,
}

impl Liveness {
    /// `observed` is what matters when the program ends.
    pub fn of(program: &Program, observed: &RegSet) -> Liveness {
        let blocks = &program.blocks;
        let at_exit = |block: &Block| match block.terminator {
            Terminator::Exit(_) => observed.clone(),
            _ => RegSet::new(),
        };
        let mut live_out: Vec<RegSet> = blocks.iter().map(at_exit).collect();
        let mut live_in = vec![RegSet::new(); blocks.len()];
        let predecessors = program.predecessors();
        let mut worklist: BTreeSet<BlockId> = (0..blocks.len()).collect();
        while let Some(id) = worklist.pop_last() {
            live_in[id] = blocks[id].live_in(&live_out[id]);
            for &earlier in &predecessors[id] {
                if !live_in[id].is_subset(&live_out[earlier]) {
                    live_out[earlier].extend(&live_in[id]);
                    worklist.insert(earlier);
                }
            }
        }
        Liveness { live_in, live_out }
    }

    /// The registers whose first values matter.
    pub fn inputs(&self) -> &RegSet {
        &self.live_in[0]
    }
}

impl Block {
    /// For each node, whether an effect, the branch or a register in `live_out` depends on it.
    pub fn live_nodes(&self, live_out: &RegSet) -> Vec<bool> {
        let results = self.writes.iter().filter(|(reg, _)| live_out.contains(reg)).map(|&(_, id)| id);
        self.graph.reachable_from(results.chain(self.terminator.condition()))
    }

    fn live_in(&self, live_out: &RegSet) -> RegSet {
        let live = self.live_nodes(live_out);
        let mut regs = live_out.clone();
        for (reg, _) in &self.writes {
            regs.remove(reg);
        }
        regs.extend(self.graph.nodes().filter_map(|(id, node)| match node.op {
            Op::Read(reg) if live[id.index()] => Some(reg),
            _ => None,
        }));
        regs
    }
}
