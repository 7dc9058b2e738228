//! What some of a program's values are computed from, whatever else it does.

use std::collections::BTreeSet;

use super::{Block, BlockId, Id, Node, Op, Program, RegSet};

/// A backward slice. Unlike [`Liveness`](super::Liveness), it keeps no effect for its own sake.
pub struct Slice {
    pub live_in: Vec<RegSet>,
    pub live_out: Vec<RegSet>,
    /// For each block, whether a value of the slice comes from memory there.
    pub reads_memory: Vec<bool>,
}

impl Slice {
    /// The slice starts at each block's `roots`, and goes on through the nodes that it `follows`.
    pub fn of(program: &Program, roots: impl Fn(&Block) -> Vec<Id>, follows: impl Fn(&Node) -> bool) -> Slice {
        let (count, predecessors) = (program.blocks.len(), program.predecessors());
        let (live_in, live_out) = (vec![RegSet::new(); count], vec![RegSet::new(); count]);
        let mut slice = Slice { live_in, live_out, reads_memory: vec![false; count] };
        let mut worklist: BTreeSet<BlockId> = (0..count).collect();
        while let Some(id) = worklist.pop_last() {
            let (block, mut live) = (&program.blocks[id], slice.live_out[id].clone());
            let mut is_needed = vec![false; block.graph.len()];
            let results: Vec<Id> = block.writes.iter().filter(|(reg, _)| live.remove(reg)).map(|&(_, id)| id).collect();
            results.into_iter().chain(roots(block)).for_each(|root| is_needed[root.index()] = true);
            for (at, node) in block.graph.nodes().rev() {
                match node.op {
                    _ if !is_needed[at.index()] || !follows(node) => {}
                    Op::Read(reg) => _ = live.insert(reg),
                    op => {
                        slice.reads_memory[id] |= op.space().is_some();
                        node.args().iter().for_each(|arg| is_needed[arg.index()] = true);
                    }
                }
            }
            for &earlier in &predecessors[id] {
                if !live.is_subset(&slice.live_out[earlier]) {
                    slice.live_out[earlier].extend(&live);
                    worklist.insert(earlier);
                }
            }
            slice.live_in[id] = live;
        }
        slice
    }
}
