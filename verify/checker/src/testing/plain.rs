//! Trials on the plainest arrays: one value all along, or one value among zeros.
//!
//! A long loop mixes its data, so that random arrays never bring a sum to a boundary or show a reduction's identity.

use waveproof_sim::uop::{Block, Op};

use crate::Pair;

/// At most so many numbers are taken from the programs.
const MAX_BOUNDS: usize = 24;

#[derive(Clone, Copy)]
pub struct Array {
    pub word: u32,
    /// Whether only the first word has it.
    pub is_sparse: bool,
}

/// The most telling come first.
pub fn arrays(pair: &Pair) -> Vec<Array> {
    let floats = pair.contract.formats.iter().flat_map(|format| {
        let sign = 1 << (format.bits() - 1);
        let words =
            [sign, format.infinity(), sign | format.infinity()].map(|it| it >> format.bits().saturating_sub(32));
        words.map(|word| if format.bits() == 16 { word * 0x1_0001 } else { word } as u32)
    });
    let level = floats.chain([0, !0, 1 << 31, !(1 << 31)]).map(|word| Array { word, is_sparse: false });
    let mut bounds: Vec<u32> = pair.programs.iter().flat_map(|it| &it.blocks).flat_map(compared_numbers).collect();
    // Small numbers are met anyway.
    bounds.retain(|bound| (4..1 << 31).contains(bound));
    bounds.sort_unstable();
    bounds.dedup();
    let around =
        bounds.into_iter().take(MAX_BOUNDS).flat_map(|bound| [(bound, true), (bound + 1, true), (bound, false)]);
    level.chain(around.map(|(word, is_sparse)| Array { word, is_sparse })).collect()
}

fn compared_numbers(block: &Block) -> impl Iterator<Item = u32> {
    let comparisons = block.graph.nodes().filter(|(_, node)| matches!(node.op, Op::Equal | Op::Less { .. }));
    comparisons.flat_map(|(_, node)| node.args()).filter_map(|&arg| Some(block.graph.constant(arg)? as u32))
}
