//! Which blocks lie on every path to which, and the loops that follow from that.

use std::collections::{BTreeMap, BTreeSet};

use super::{BlockId, Program};

/// The dominator tree, by the iteration of Cooper, Harvey and Kennedy.
pub struct Dominators {
    /// Each block's immediate dominator. The entry is its own, and a block that cannot be reached has none.
    parents: Vec<Option<BlockId>>,
    /// Each block's place in postorder, where it comes before its dominators.
    ranks: Vec<usize>,
}

impl Dominators {
    pub fn of(program: &Program) -> Dominators {
        let (order, predecessors) = (postorder(program), program.predecessors());
        let mut tree = Dominators { parents: vec![None; predecessors.len()], ranks: vec![0; predecessors.len()] };
        order.iter().enumerate().for_each(|(rank, &id)| tree.ranks[id] = rank);
        tree.parents[0] = Some(0);
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &id in order.iter().rev().skip(1) {
                let placed = predecessors[id].iter().copied().filter(|&earlier| tree.parents[earlier].is_some());
                let parent = placed.reduce(|a, b| tree.nearest_common(a, b));
                has_changed |= std::mem::replace(&mut tree.parents[id], parent) != parent;
            }
        }
        tree
    }

    /// Whether every path from the entry to `block` goes through `dominator`. A block dominates itself.
    pub fn dominates(&self, dominator: BlockId, mut block: BlockId) -> bool {
        while let Some(parent) = self.parents[block].filter(|_| self.ranks[block] < self.ranks[dominator]) {
            block = parent;
        }
        block == dominator
    }

    fn nearest_common(&self, mut a: BlockId, mut b: BlockId) -> BlockId {
        while a != b {
            let lower = if self.ranks[a] < self.ranks[b] { &mut a } else { &mut b };
            *lower = self.parents[*lower].expect("the ancestors of a placed block are placed");
        }
        a
    }
}

fn postorder(program: &Program) -> Vec<BlockId> {
    let frame = |id: BlockId| (id, program.blocks[id].terminator.successors());
    let (mut stack, mut order) = (vec![frame(0)], Vec::new());
    let mut is_seen = vec![false; program.blocks.len()];
    is_seen[0] = true;
    while let Some((_, successors)) = stack.last_mut() {
        match successors.find(|&next| !std::mem::replace(&mut is_seen[next], true)) {
            Some(next) => stack.push(frame(next)),
            None => order.extend(stack.pop().map(|(id, _)| id)),
        }
    }
    order
}

impl Program {
    /// The blocks of each natural loop, by its head. A cycle with a second entry is none.
    pub fn natural_loops(&self) -> BTreeMap<BlockId, BTreeSet<BlockId>> {
        let (dominators, predecessors) = (Dominators::of(self), self.predecessors());
        let body = |head: BlockId| {
            let is_latch = |&block: &BlockId| dominators.dominates(head, block);
            let mut worklist: Vec<BlockId> = predecessors[head].iter().copied().filter(is_latch).collect();
            let mut body = BTreeSet::from([worklist.first().and(Some(head))?]);
            while let Some(id) = worklist.pop() {
                if body.insert(id) {
                    worklist.extend(&predecessors[id]);
                }
            }
            Some((head, body))
        };
        (0..self.blocks.len()).filter_map(body).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use waveproof_reg::Wave;

    use super::*;
    use crate::{Block, Graph, Id, Terminator};

    fn program(edges: &[[BlockId; 2]]) -> Program {
        let block = |&[taken, otherwise]: &[BlockId; 2]| Block {
            graph: Graph::default(),
            writes: Vec::new(),
            terminator: Terminator::Branch { condition: Id::default(), taken, otherwise },
            instructions: 0..0,
        };
        Program { wave: Wave::W32, blocks: edges.iter().map(block).collect(), halts: Vec::new() }
    }

    fn reached_without(edges: &[[BlockId; 2]], avoided: Option<BlockId>) -> BTreeSet<BlockId> {
        let (mut reached, mut worklist) = (BTreeSet::new(), vec![0]);
        while let Some(id) = worklist.pop() {
            if Some(id) != avoided && reached.insert(id) {
                worklist.extend(edges[id]);
            }
        }
        reached
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_dominator_cuts_off_what_it_dominates(edges in prop::collection::vec([0..9usize, 0..9usize], 9)) {
            let (dominators, reached) = (Dominators::of(&program(&edges)), reached_without(&edges, None));
            for &cut in &reached {
                let left = reached_without(&edges, Some(cut));
                prop_assert!(reached.iter().all(|&block| dominators.dominates(cut, block) != left.contains(&block)));
            }
        }
    }

    #[test]
    fn loops_nest_and_a_cycle_with_two_entries_is_none() {
        let loops = program(&[[1, 1], [2, 2], [2, 3], [1, 4], [5, 6], [6, 6], [5, 5]]).natural_loops();
        assert_eq!(loops, BTreeMap::from([(1, BTreeSet::from([1, 2, 3])), (2, BTreeSet::from([2]))]));
    }
}
