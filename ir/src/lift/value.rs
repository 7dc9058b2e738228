//! One element of a value, with what is unspecified about it.

use waveproof_sim::uop::{Bit, Builder, Int};

use super::{ILL_TYPED, Lifter, Result};
use crate::Prim;

/// Above the type's width, `bits` and `free` are zero.
#[derive(Clone, Copy, Debug)]
pub struct Scalar<'b> {
    pub prim: Prim,
    pub bits: Int<'b>,
    /// The bits that may as well be anything else.
    pub free: Int<'b>,
    pub poison: Bit<'b>,
}

/// A constant of so many words.
pub fn number(builder: &Builder, value: u128, words: usize) -> Int<'_> {
    Int::from_words(builder, (0..words).map(|n| builder.word((value >> (32 * n)) as u32).id()))
}

/// The low `width` bits of as many words as they need.
pub fn ones(builder: &Builder, width: u32) -> Int<'_> {
    number(builder, u128::MAX >> (128 - width), width.div_ceil(32) as usize)
}

/// Extends as the value's sign says, or truncates, and clears what is above `width`.
pub fn fit(value: Int, width: u32) -> Int {
    let resized = value.resize(width.div_ceil(32) as usize).unsigned();
    if width.is_multiple_of(32) { resized } else { resized & ones(value.builder(), width) }
}

/// Fills the top word with bit `width - 1`.
pub fn sign_extended(value: Int, width: u32) -> Int {
    let (top, spare) = (value.len() - 1, u64::from(value.width() - width));
    let word = |n| if n == top && spare > 0 { (value.word(n) << spare).signed() >> spare } else { value.word(n) };
    Int::from_words(value.builder(), (0..=top).map(|n| word(n).id())).signed()
}

pub fn check_width(prim: Prim) -> Result<Prim> {
    if prim.bits() <= 128 { Ok(prim) } else { Err("a value of over 128 bits is not modelled".into()) }
}

impl<'b> Scalar<'b> {
    /// A value with nothing unspecified.
    pub fn new(prim: Prim, bits: Int<'b>) -> Self {
        let builder = bits.builder();
        Scalar {
            prim,
            bits: fit(bits, prim.bits()),
            free: number(builder, 0, prim.words()),
            poison: builder.bit(false),
        }
    }

    pub fn from_bit(bit: Bit<'b>) -> Self {
        Scalar::new(Prim::BOOL, bit.int())
    }

    pub fn constant(builder: &'b Builder, prim: Prim, bits: u128) -> Self {
        Scalar::new(prim, number(builder, bits, prim.words()))
    }

    pub fn poison(builder: &'b Builder, prim: Prim) -> Self {
        Scalar::constant(builder, prim, 0).poison_if(builder.bit(true))
    }

    pub fn width(self) -> u32 {
        self.prim.bits()
    }

    pub fn all_ones(self) -> Int<'b> {
        ones(self.bits.builder(), self.width())
    }

    pub fn poison_if(self, condition: Bit<'b>) -> Self {
        Scalar { poison: self.poison | condition, ..self }
    }

    /// Poison if one of these is.
    pub fn tainted_by(self, operands: &[Scalar<'b>]) -> Self {
        operands.iter().fold(self, |result, operand| result.poison_if(operand.poison))
    }

    pub fn with_free(self, free: Int<'b>) -> Self {
        Scalar { free: fit(free, self.width()), ..self }
    }

    /// Moves its bits and their freedom alike.
    pub fn rearranged(self, prim: Prim, f: impl Fn(Int<'b>) -> Int<'b>) -> Self {
        Scalar { prim, bits: fit(f(self.bits), prim.bits()), free: fit(f(self.free), prim.bits()), ..self }
    }

    /// As memory or a register holds it, where poison is just free bits.
    pub fn settled(self) -> Self {
        Scalar { free: self.poison.select(self.all_ones(), self.free), poison: self.bits.builder().bit(false), ..self }
    }

    pub fn choose(condition: Bit<'b>, a: Self, b: Self) -> Self {
        let poison = if a.poison.id() == b.poison.id() { a.poison } else { condition.select_bit(a.poison, b.poison) };
        Scalar { prim: a.prim, bits: condition.select(a.bits, b.bits), free: condition.select(a.free, b.free), poison }
    }
}

/// The same bits, lowest first, as `count` elements of another type. Past the end they are free.
pub fn regroup<'b>(builder: &'b Builder, source: &[Scalar<'b>], prim: Prim, count: usize) -> Vec<Scalar<'b>> {
    let size = source.first().map_or(1, |first| first.width());
    let gather = |start: u32, width: u32| {
        let (mut word, mut done) = (Scalar::constant(builder, Prim::WORD, 0), 0);
        while done < width {
            let Some(&element) = source.get(((start + done) / size) as usize) else {
                return word.with_free(word.free | ones(builder, width - done) << u64::from(done));
            };
            let within = (start + done) % size;
            let length = (width - done).min(size - within).min(32 - within % 32);
            let part = |value: Int<'b>| value.word(within as usize / 32).field(within % 32, length) << u64::from(done);
            word = Scalar { bits: word.bits | part(element.bits), free: word.free | part(element.free), ..word };
            (word, done) = (word.poison_if(element.poison), done + length);
        }
        word
    };
    let element = |index: u32| {
        let starts = (0..prim.bits()).step_by(32);
        let words: Vec<_> = starts.map(|at| gather(index * prim.bits() + at, (prim.bits() - at).min(32))).collect();
        let joined = |part: fn(&Scalar<'b>) -> Int<'b>| Int::from_words(builder, words.iter().map(|it| part(it).id()));
        Scalar { prim, bits: joined(|it| it.bits), free: joined(|it| it.free), poison: builder.bit(false) }
            .tainted_by(&words)
    };
    (0..count as u32).map(element).collect()
}

impl<'b> Lifter<'b> {
    /// Its bits, for an operation that cannot say which bits of its result stay free.
    pub(super) fn exact(&self, value: Scalar<'b>) -> Int<'b> {
        let reason = "arithmetic on undef or on the bits of a NaN allows several results";
        self.doubt_if(value.free.ne(0) & !value.poison, reason);
        value.bits
    }

    pub(super) fn signed(&self, value: Scalar<'b>) -> Int<'b> {
        sign_extended(self.exact(value), value.width())
    }
}

/// The operands, if there are `N` of one type.
pub fn alike<'b, const N: usize>(operands: &[Scalar<'b>]) -> Result<[Scalar<'b>; N]> {
    let all: [Scalar; N] = exactly(operands)?;
    if all.iter().all(|operand| operand.prim == all[0].prim) { Ok(all) } else { Err(ILL_TYPED.into()) }
}

pub fn exactly<'b, const N: usize>(operands: &[Scalar<'b>]) -> Result<[Scalar<'b>; N]> {
    operands.try_into().map_err(|_| ILL_TYPED.into())
}
