//! Which lane holds which element of A, B and C. Each layout lists the bits of a lane's number, from the lowest.

use std::ops::Range;

use waveproof_asm::opcode::{Matrix, MatrixUnit};
use waveproof_asm::target::{Feature, Target, Wave};
use waveproof_uop::matrix::Axis::{self, *};
use waveproof_uop::matrix::Layout;

pub(super) fn of(matrix: Matrix, target: Target) -> [Layout; 3] {
    match matrix.unit {
        MatrixUnit::Mfma => [mfma_factor(matrix, 0), mfma_factor(matrix, 1), mfma_result(matrix)],
        MatrixUnit::Wmma if target.has(Feature::ReplicatedWmmaFactors) => rdna3(target.wave()),
        MatrixUnit::Wmma => rdna4(matrix, target.wave()),
    }
}

pub(super) fn of_scales(matrix: Matrix) -> [Layout; 2] {
    OUTER.map(|outer| Layout::new([(outer, below(matrix.size)), (Depth, 5..matrix.depth.ilog2())]))
}

/// The axis that A, and B, share with D.
const OUTER: [Axis; 2] = [Row, Column];

/// The bits of the numbers below a power of two.
fn below(count: usize) -> Range<u32> {
    0..count.ilog2()
}

/// A lane holds a run of k. In two cases it holds two runs of 128 bits, half of the depth apart.
fn mfma_factor(matrix: Matrix, factor: usize) -> Layout {
    let (groups, bits) = (64 / (matrix.size * matrix.blocks), matrix.factors[factor].bits as usize);
    let run = match (matrix.is_sparse, factor) {
        (true, 0) => matrix.depth / 2 / groups,
        (true, _) => 128 / bits,
        _ if matrix.has_mixed_formats && bits == 8 => 128 / bits,
        _ => matrix.depth / groups,
    };
    let depth = run.ilog2()..(run * groups).ilog2();
    Layout::new([(OUTER[factor], below(matrix.size)), (Block, below(matrix.blocks)), (Depth, depth)])
}

fn mfma_result(matrix: Matrix) -> Layout {
    let columns = (Column, below(matrix.size));
    match (matrix.size, matrix.result.bits) {
        (_, 64) => Layout::new([columns, (Block, below(matrix.blocks)), (Row, 0..2)]),
        (4, _) => Layout::new([columns, (Block, 0..4)]),
        (16, _) => Layout::new([columns, (Row, 2..4)]),
        _ => Layout::new([columns, (Row, 2..3)]),
    }
}

/// Each sixteen lanes hold all of A and B.
fn rdna3(wave: Wave) -> [Layout; 3] {
    let lanes = wave.lanes().ilog2();
    let [a, b] = OUTER.map(|outer| Layout::new([(outer, 0..4), (Copy, 4..lanes)]));
    [a, b, Layout::new([(Column, 0..4), (Row, 0..lanes - 4)])]
}

/// Here k is in the order of accumulation, as AMD's calculator has it.
fn rdna4(matrix: Matrix, wave: Wave) -> [Layout; 3] {
    let terms = if matrix.is_sparse { matrix.depth / 2 } else { matrix.depth };
    // The bits of k that tell the groups of sixteen lanes apart. Wave32 has only the first.
    let a: &[u32] = match (matrix.factors[0].bits, terms) {
        (16, _) => &[2, 3],
        (8, _) => &[3, 2],
        (_, 16) => &[3],
        _ => &[4, 3],
    };
    let b = match matrix.is_sparse {
        true if a.len() == 1 => vec![4, 3],
        true => a.iter().map(|bit| bit + 1).collect(),
        false => a.to_vec(),
    };
    let layout = |low: Axis, high: Axis, bits: &[u32]| {
        let groups = bits.iter().take(wave.mask_words()).map(|&bit| (high, bit..bit + 1));
        Layout::new([(low, 0..4)].into_iter().chain(groups))
    };
    [layout(Row, Depth, a), layout(Column, Depth, &b), layout(Column, Row, &[3, 2])]
}
