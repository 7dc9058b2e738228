//! Matrix products: MFMA and SMFMAC on CDNA, WMMA and SWMMAC on RDNA.
//!
//! They read and write every lane, whatever exec is. The product itself is one micro-op, and what the modifiers do to
//! its operands is ordinary ones.

mod layouts;
mod sums;

use waveproof_asm::opcode::{Matrix, MatrixUnit};
use waveproof_asm::target::{Feature, Target};
use waveproof_asm::{Instruction, Modifier, OperandKind};
use waveproof_uop::matrix::Product;
use waveproof_uop::{Element, Float, Format, Int};

use crate::context::{Inst, Ty, element_of, packed, unpacked};
use crate::isa::Table;

pub(super) fn define(t: &mut Table) {
    t.define_matrix(MatrixUnit::Mfma, false, |i, matrix, product| {
        let [mut a, mut b, mut c] = [i.words(1), i.words(2), addend(i, matrix)];
        if product.result == Element::F64 {
            let negated =
                |n: usize, words: &[_]| flipped(words, [0, u64::from(i.modifier_bit(Modifier::Neg, n)) << 31]);
            [a, b, c] = [negated(0, &a), negated(1, &b), negated(2, &c)];
        } else if product.factors[0] == Element::F32 && i.has(Feature::Cdna2) {
            a.iter_mut().chain(&mut b).for_each(|word| *word = Float::new(*word, Format::F32, i.mode()).input().bits());
        }
        let [cbsz, abid, blgp] =
            [Modifier::Cbsz, Modifier::Abid, Modifier::Blgp].map(|it| i.modifier(it).unwrap_or(0) as u64);
        if matrix.has_mixed_formats {
            if cbsz.max(blgp) >= Matrix::MIXED_FORMATS.len() as u64 {
                i.refuse("this format");
            }
        } else if product.result != Element::F64 {
            // One block's A stands for those of 2^cbsz blocks.
            let shared = ((1 << cbsz) - 1) & (matrix.blocks as u64 - 1);
            let (block_bits, chosen) = (shared * matrix.size as u64, (abid & shared) * matrix.size as u64);
            a = from_lanes(&a, if shared == 0 { i.lane_id() } else { i.lane_id() & !block_bits | chosen });
            b = from_lanes(
                &b,
                if sums::has_lane_groups(matrix, i.target()) { lane_group(i, blgp) } else { i.lane_id() },
            );
        }
        let scales = (0..2).take(if matrix.is_scaled { 2 } else { 0 }).map(|n| scale(i, n)).collect();
        set_all_lanes(i, &multiply(i, &product, [a, b, c, scales]));
    });

    t.define_matrix(MatrixUnit::Mfma, true, |i, _, product| {
        // A register may hold several sets of indices.
        let [cbsz, abid] = [Modifier::Cbsz, Modifier::Abid].map(|it| i.modifier(it).unwrap_or(0) as usize);
        let set = if cbsz & 3 == 0 { abid % (16 / product.slots(0)) } else { 0 };
        set_all_lanes(i, &multiply(i, &product, [i.words(1), i.words(2), i.words(0), index(i, &product, set)]));
    });

    t.define_matrix(MatrixUnit::Wmma, false, |i, matrix, product| {
        let [a, b] = [0, 1].map(|n| flipped(&i.words(1 + n), [negations(i, &product, n); 2]));
        let (mut c, half) = (addend(i, matrix), spread_half(i.instruction(), i.target()));
        if let Some(half) = half {
            i.accept_bit(Modifier::OpSel, 2);
            c = packed(&c.iter().map(|word| word.half(half)).collect::<Vec<_>>(), 16);
        }
        let mut d = multiply(i, &product, [a, b, with_sign_modifiers(i, &product, &c), Vec::new()]);
        if let Some(half) = half {
            let kept = i.tuple(0).regs().map(|reg| i.kept_in_all_lanes(reg));
            d = kept.zip(unpacked(&d, 16)).map(|(kept, element)| kept.with_field(16 * half, 16, element)).collect();
        }
        set_all_lanes(i, &d);
    });

    t.define_matrix(MatrixUnit::Wmma, true, |i, _, product| {
        let set = i.modifier(Modifier::IndexKey).unwrap_or(0) as usize;
        // B's signs go by the element of A that it meets.
        let a = flipped(&i.words(1), [negations(i, &product, 0) ^ negations(i, &product, 1); 2]);
        set_all_lanes(i, &multiply(i, &product, [a, i.words(2), i.words(0), index(i, &product, set)]));
    });
}

/// What an instruction multiplies and where its elements are, if it is a matrix instruction.
pub fn product(instruction: &Instruction, target: Target) -> Option<Product> {
    let matrix @ Matrix { blocks, size, depth, is_sparse, .. } = instruction.matrix()?;
    let (sum, is_captured) = sums::sum(matrix, target);
    let undocumented = sums::undocumented(instruction, matrix, target);
    Some(Product {
        blocks,
        size,
        depth,
        factors: matrix.factors.map(|ty| element_of(ty, target)),
        result: element_of(matrix.result, target),
        layouts: layouts::of(matrix, target),
        is_sparse,
        scales: matrix.is_scaled.then(|| layouts::of_scales(matrix)),
        sum,
        is_approximate: !is_captured || undocumented != 0,
        undocumented,
    })
}

/// gfx11 gives each 16-bit element of C and D a register, in the half that `op_sel` picks.
pub fn spread_half(instruction: &Instruction, target: Target) -> Option<u32> {
    let is_spread = instruction.matrix()?.spreads_halves(target);
    is_spread.then(|| instruction.modifier(Modifier::OpSel).unwrap_or(0) as u32 >> 2 & 1)
}

fn multiply<'b>(i: &Inst<'b>, product: &Product, operands: [Vec<Int<'b>>; 4]) -> Vec<Int<'b>> {
    if i.options().has_whole_waves {
        let is_partial = !i.active() & i.exec().ne(0);
        i.undefined_if(is_partial, "a matrix instruction reads an inactive lane");
    }
    let is_governed_by_mode = match product.result {
        Element::F16 => true,
        Element::F32 | Element::I32 => i.has(Feature::Cdna3) && product.factors[0] != Element::F32,
        _ => false,
    };
    let saturates =
        if is_governed_by_mode { i.mode().saturates_f16() } else { i.builder().bit(i.flag(Modifier::Clamp)) };
    i.builder().matrix_product(product, operands.into_iter().flatten().chain([saturates.int()]))
}

fn addend<'b>(i: &Inst<'b>, matrix: Matrix) -> Vec<Int<'b>> {
    i.words_or_constant(3, matrix.result, i.tuple(0).count.into())
}

fn set_all_lanes<'b>(i: &Inst<'b>, words: &[Int<'b>]) {
    i.tuple(0).regs().zip(words).for_each(|(reg, &word)| i.set_reg(reg, word));
}

/// Flips bits of the even and of the odd words.
fn flipped<'b>(words: &[Int<'b>], masks: [u64; 2]) -> Vec<Int<'b>> {
    words
        .iter()
        .zip(masks.into_iter().cycle())
        .map(|(&word, mask)| if mask == 0 { word } else { word ^ mask })
        .collect()
}

fn from_lanes<'b>(words: &[Int<'b>], lane: Int<'b>) -> Vec<Int<'b>> {
    let is_own = lane.id() == lane.builder().lane_id().id();
    words.iter().map(|&word| if is_own { word } else { word.read_lane(lane) }).collect()
}

/// The lane whose B a lane takes.
fn lane_group<'b>(i: &Inst<'b>, blgp: u64) -> Int<'b> {
    let lane = i.lane_id();
    match blgp {
        0 => lane,
        1 | 2 => lane & 31 | (32 * (blgp - 1)),
        3 => lane + 16,
        _ => lane & 15 | (16 * (blgp - 4)),
    }
}

/// A byte of a register, or the exponent of a float constant.
fn scale<'b>(i: &Inst<'b>, factor: usize) -> Int<'b> {
    let [low, high] = [Modifier::OpSel, Modifier::OpSelHi]
        .map(|select| i.modifier(select).is_some_and(|list| list >> factor & 1 == 1));
    let word = i.words_or_constant(4 + factor, Ty::F32, 1)[0];
    match i.operand(4 + factor).kind {
        OperandKind::InlineFloat(_) => word.field(23, 8),
        _ => word.byte(u32::from(low) + 2 * u32::from(high)),
    }
}

fn index<'b>(i: &Inst<'b>, product: &Product, set: usize) -> Vec<Int<'b>> {
    let bits = 2 * product.slots(0);
    if (set + 1) * bits > 32 {
        return i.refuse_with("this `index_key`", vec![i.word(0)]);
    }
    vec![i.words(3)[0].field((set * bits) as u32, bits as u32)]
}

/// The sign bits to flip in each word of a factor. For an integer, `neg_lo` has chosen the format.
fn negations(i: &Inst, product: &Product, factor: usize) -> u64 {
    match product.factors[factor] {
        Element::F16 | Element::Bf16 => {
            let [low, high] = [Modifier::NegLo, Modifier::NegHi].map(|it| u64::from(i.modifier_bit(it, factor)));
            low << 15 | high << 31
        }
        element if element.is_float() => 0,
        _ => {
            i.accept_bit(Modifier::NegLo, factor);
            0
        }
    }
}

/// For C, `neg_hi` takes the magnitude. Hardware ignores both modifiers beside 8-bit floats.
fn with_sign_modifiers<'b>(i: &Inst<'b>, product: &Product, words: &[Int<'b>]) -> Vec<Int<'b>> {
    if !product.result.is_float() {
        return words.to_vec();
    }
    let signs = match (product.factors[0].bits(), product.result.bits()) {
        (8, _) => 0,
        (_, 16) => 0x8000_8000,
        _ => 0x8000_0000,
    };
    let [negated, cleared] = [Modifier::NegLo, Modifier::NegHi].map(|it| if i.modifier_bit(it, 2) { signs } else { 0 });
    words.iter().map(|&word| word & !cleared ^ negated).collect()
}
