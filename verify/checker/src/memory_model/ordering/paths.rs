//! Which blocks of AFTER the trials have run together.
//!
//! A lost wait shows only on a path with both the access and what should have waited for it.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};
use waveproof_sim::memory::Footprint;
use waveproof_sim::uop::{BlockId, Program};

use super::timeline::Role;

/// Each pair costs a question to the solver.
const MAX_PAIRS: usize = 32;

/// The blocks of each run.
#[derive(Default)]
pub struct Paths(Mutex<FxHashSet<BTreeSet<BlockId>>>);

impl Paths {
    pub fn note(&self, run: &Footprint) {
        let blocks = run.blocks.iter().map(|&(block, _)| block as BlockId).collect();
        self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(blocks);
    }

    /// Blocks with a vector access or a barrier, of which the first leads to the second.
    pub fn unseen_pairs(&self, program: &Program, roles: &FxHashMap<usize, Role>) -> Vec<[BlockId; 2]> {
        let seen = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let is_ordered = |at| matches!(roles.get(&at), Some(Role::Access { is_scalar: false, .. } | Role::Barrier));
        let matters = |&id: &BlockId| program.blocks[id].instructions.clone().any(is_ordered);
        let pairs = (0..program.blocks.len())
            .filter(matters)
            .flat_map(|first| reachable(program, first).into_iter().filter(matters).map(move |second| [first, second]));
        let is_seen = |pair: &[BlockId; 2]| seen.iter().any(|path| pair.iter().all(|id| path.contains(id)));
        pairs.filter(|pair| !is_seen(pair)).take(MAX_PAIRS).collect()
    }
}

fn reachable(program: &Program, from: BlockId) -> BTreeSet<BlockId> {
    let (mut found, mut frontier) = (BTreeSet::new(), vec![from]);
    while let Some(id) = frontier.pop() {
        frontier.extend(program.blocks[id].terminator.successors().filter(|&next| found.insert(next)));
    }
    found
}
