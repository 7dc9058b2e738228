//! Conditions, as expressions.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use waveproof_reg::Wave;

use crate::{Builder, Float, Id, Int, IntoInt, Op};

#[derive(Clone, Copy, Debug)]
pub struct Bit<'b> {
    builder: &'b Builder,
    id: Id,
}

impl<'b> Bit<'b> {
    pub fn new(builder: &'b Builder, id: Id) -> Bit<'b> {
        Bit { builder, id }
    }

    pub fn id(self) -> Id {
        self.id
    }

    pub fn constant(self) -> Option<bool> {
        self.builder.graph().constant(self.id).map(|value| value == 1)
    }

    /// The word 1 or 0.
    pub fn int(self) -> Int<'b> {
        self.select(1, 0)
    }

    pub fn select(self, if_set: impl IntoInt<'b>, if_clear: impl IntoInt<'b>) -> Int<'b> {
        let like = if_set.as_int().or(if_clear.as_int()).unwrap_or_else(|| self.builder.word(0));
        if_set.like(like).zip(if_clear, |a, b| self.builder.add(Op::Select, &[self.id, a, b]))
    }

    pub fn select_float(self, if_set: Float<'b>, if_clear: Float<'b>) -> Float<'b> {
        if_set.with_bits(self.select(if_set.bits(), if_clear.bits()))
    }

    pub fn select_bit(self, if_set: Bit<'b>, if_clear: Bit<'b>) -> Bit<'b> {
        self & if_set | !self & if_clear
    }

    /// This condition in every lane, active or not, as a lane mask.
    pub fn ballot(self, wave: Wave) -> Int<'b> {
        let words = (0..wave.mask_words() as u8).map(|word| self.builder.add(Op::Ballot { word }, &[self.id]));
        Int::from_words(self.builder, words)
    }

    /// Whether it holds in any lane, active or not.
    pub fn any(self, wave: Wave) -> Bit<'b> {
        let uniform = self.builder.graph()[self.id].uniform;
        if uniform { self } else { self.ballot(wave).ne(0) }
    }
}

impl Not for Bit<'_> {
    type Output = Self;

    fn not(self) -> Self {
        Bit { id: self.builder.add(Op::Not, &[self.id]), ..self }
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $op:ident),*) => {$(
        impl $trait for Bit<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Bit { id: self.builder.add(Op::$op, &[self.id, other.id]), ..self }
            }
        }
    )*};
}

operators!(BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor);
