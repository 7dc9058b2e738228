//! Operands of more registers than an [`Int`] has words, and the elements that are packed into them.

use waveproof_asm::OperandKind;
use waveproof_uop::Int;

use super::{Inst, Source, Ty};

impl<'b> Inst<'b> {
    /// Each register of an operand, in all lanes.
    pub fn words(&self, operand: usize) -> Vec<Int<'b>> {
        self.tuple(operand).regs().map(|reg| self.indexed_source(reg.into(), 0)).collect()
    }

    /// The same, unless it is a constant. That is then each of the elements of type `ty` in so many words.
    pub fn words_or_constant(&self, operand: usize, ty: Ty, count: usize) -> Vec<Int<'b>> {
        if matches!(self.operand(operand).kind, OperandKind::Regs(_)) {
            return self.words(operand);
        }
        let constant = Source::new(self, operand, 0).constant(ty);
        let pattern = if ty.bits == 16 { constant.half(0) * 0x1_0001 } else { constant };
        (0..count).map(|n| pattern.word(n % pattern.len())).collect()
    }

    /// Writes each register of the destination, in the active lanes.
    pub fn set_words(&self, words: &[Int<'b>]) {
        self.tuple(0).regs().zip(words).for_each(|(reg, &word)| self.set_indexed_destination(reg, word));
    }
}

/// The elements of so many bits in some words, lowest first. One may straddle two words.
pub fn unpacked<'b>(words: &[Int<'b>], bits: u32) -> Vec<Int<'b>> {
    let element = |start: u32| match (start as usize / 32, start % 32) {
        (word, offset) if offset + bits <= 32 => words[word].unsigned().field(offset, bits),
        (word, offset) => {
            (words[word].unsigned() >> u64::from(offset) | words[word + 1] << u64::from(32 - offset)).field(0, bits)
        }
    };
    (0..32 * words.len() as u32).step_by(bits as usize).map(element).collect()
}

/// The reverse, for elements that have no other bits set.
pub fn packed<'b>(elements: &[Int<'b>], bits: u32) -> Vec<Int<'b>> {
    let mut words = vec![elements[0].builder().word(0); (elements.len() * bits as usize).div_ceil(32)];
    for (element, start) in elements.iter().map(|it| it.unsigned()).zip((0..).step_by(bits as usize)) {
        let (word, offset) = (start as usize / 32, start % 32);
        words[word] = words[word] | element << u64::from(offset);
        if offset + bits > 32 {
            words[word + 1] = element >> u64::from(32 - offset);
        }
    }
    words
}
