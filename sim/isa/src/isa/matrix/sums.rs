//! How each generation adds a matrix's products up, and how well that is known.

use waveproof_asm::opcode::{Kind, Matrix, MatrixUnit, Ty};
use waveproof_asm::target::{Feature, Target, Wave};
use waveproof_asm::{Instruction, Modifier};
use waveproof_uop::Adder;
use waveproof_uop::matrix::Sum;

use crate::context::captured_adder;

/// With whether the sum is exact, as one of integers is and one that reproduces captures.
pub(super) fn sum(matrix: Matrix, target: Target) -> (Sum, bool) {
    let Matrix { factors: [factor, _], depth, is_sparse, .. } = matrix;
    let terms = if is_sparse { depth / 2 } else { depth };
    // The older bf16 forms add half as many at a time.
    let run = if factor.kind == Kind::BrainFloat && matrix.size * depth * matrix.blocks == 128 { 2 } else { 4 };
    match (factor, captured_adder(target)) {
        (Ty { kind: Kind::Signed | Kind::Unsigned, bits }, adder) => {
            let run = match adder {
                Some(Adder::Rdna3) => 16 / bits as usize,
                Some(_) => terms / 2,
                None if target.has(Feature::Cdna4) => terms.min(16),
                None => terms,
            };
            (Sum::Integer { run }, true)
        }
        // SWMMAC was captured only in wave32, and the order of the steps depends on the wave size.
        (_, Some(adder)) => (Sum::Aligned(adder), !is_sparse || target.wave() == Wave::W32),
        (Ty { kind: Kind::Float, bits: 32.. }, _) => (Sum::Fused { run: 1 }, false),
        _ if target.has(Feature::Cdna4) => (Sum::Aligned(Adder::Cdna4), false),
        _ if target.has(Feature::Cdna3) => (Sum::Aligned(Adder::Cdna3), !is_sparse && target.has(Feature::Cdna3Adder)),
        _ if target.has(Feature::Cdna2) => (Sum::Pairwise { run }, false),
        _ => (Sum::Fused { run }, false),
    }
}

/// Whether `blgp` moves B between lanes.
pub(super) fn has_lane_groups(matrix: Matrix, target: Target) -> bool {
    let Ty { kind, bits } = matrix.factors[0];
    bits != 64 && (!target.has(Feature::Cdna3) || matrix.blocks > 1 || (kind, bits) == (Kind::Float, 32))
}

/// The values of `cbsz`, `abid` and `blgp` side by side, if AMD does not say what they do in this form.
pub(super) fn undocumented(instruction: &Instruction, matrix: Matrix, target: Target) -> u32 {
    let [cbsz, abid, blgp] =
        [Modifier::Cbsz, Modifier::Abid, Modifier::Blgp].map(|it| instruction.modifier(it).unwrap_or(0) as u32);
    let has_broadcast = matrix.unit == MatrixUnit::Mfma && !matrix.is_sparse && !matrix.has_mixed_formats;
    let is_legal = matrix.result.bits == 64 || 1 << cbsz <= matrix.blocks && abid < 1 << cbsz;
    if !has_broadcast || is_legal && (blgp == 0 || has_lane_groups(matrix, target)) {
        0
    } else {
        cbsz << 7 | abid << 3 | blgp
    }
}
