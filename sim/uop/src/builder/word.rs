//! Arithmetic that is written for any [`Word`], as expressions.

use super::{Bit, Float, Int, Mode};
use crate::{Binary, Format, Word};

impl<'b> Word for Int<'b> {
    type Bit = Bit<'b>;

    fn holding(self, value: i32) -> Self {
        self.builder().word(value as u32)
    }

    fn binary(self, op: Binary, other: Self) -> Self {
        let (a, b) = (self.signed(), other.signed());
        match op {
            Binary::Add => a + b,
            Binary::Sub => a - b,
            Binary::Mul => a * b,
            Binary::And => a & b,
            Binary::Or => a | b,
            Binary::Xor => a ^ b,
            Binary::Shl => a << b,
            Binary::Ashr => a >> b,
            Binary::Min => a.min(b),
            Binary::Max => a.max(b),
        }
    }

    fn is_less(self, other: Self) -> Bit<'b> {
        self.signed().lt(other.signed())
    }

    fn is_equal(self, other: Self) -> Bit<'b> {
        self.eq(other)
    }

    fn or_else(self, keep: Bit<'b>, other: Self) -> Self {
        keep.select(self, other)
    }

    fn bit_length(self) -> Self {
        self.holding(32) - self.leading_zeros()
    }

    fn to_float(self) -> Self {
        Float::from_int(self.signed(), Format::F32, Mode(self.holding(0))).bits()
    }

    fn may_be_set(bit: Bit<'b>) -> bool {
        bit.constant() != Some(false)
    }
}
