//! The cache controls in a side's code.

use rustc_hash::FxHashMap;
use waveproof_sim::uop::{Event, Op, Program, Space};

use crate::Assembly;

#[derive(Default)]
pub struct Caches {
    /// The coherence of each access to global memory that has any.
    pub accesses: FxHashMap<usize, u32>,
    /// The same for each such access, and the effects of each cache instruction, with whether it is a load.
    pub in_order: Vec<(u32, bool)>,
}

impl Caches {
    pub fn of(code: Assembly, program: &Program) -> Caches {
        let mut caches = Caches::default();
        for graph in program.blocks.iter().map(|block| &block.graph) {
            for (_, node) in graph.nodes() {
                let Some(instruction) = code.module.instructions.get(node.origin as usize) else { continue };
                if node.op == Op::Emit(Event::Fence) {
                    caches.in_order.extend(
                        graph
                            .constant(node.args()[0])
                            .filter(|&effects| effects != 0)
                            .map(|effects| (effects as u32, false)),
                    );
                } else if node.op.space() == Some(Space::Global)
                    && let bits @ 1.. = instruction.coherence(matches!(node.op, Op::Atomic { .. }))
                    && caches.accesses.insert(node.origin as usize, bits).is_none()
                {
                    caches.in_order.push((bits, !node.op.has_effect()));
                }
            }
        }
        caches
    }
}
