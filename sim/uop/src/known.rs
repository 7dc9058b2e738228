//! The bits of a word that are the same for every input.

use waveproof_reg::Reg;

use super::{FloatOp, Format, Op, Type};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KnownBits {
    pub zeros: u32,
    pub ones: u32,
}

impl KnownBits {
    pub const fn exactly(value: u32) -> KnownBits {
        KnownBits::masked(value, !0)
    }

    /// The bits under `mask` are those of `value`.
    pub const fn masked(value: u32, mask: u32) -> KnownBits {
        KnownBits { zeros: !value & mask, ones: value & mask }
    }

    pub const fn at_most(max: u32) -> KnownBits {
        KnownBits { zeros: if max == 0 { !0 } else { !(u32::MAX >> max.leading_zeros()) }, ones: 0 }
    }

    pub fn constant(self) -> Option<u32> {
        (self.zeros | self.ones == !0).then_some(self.ones)
    }

    /// The largest unsigned value, which has every bit set that may be.
    pub fn max(self) -> u32 {
        !self.zeros
    }

    /// The nearest value that has these bits.
    #[inline(always)]
    pub fn impose(self, value: u32) -> u32 {
        value & !self.zeros | self.ones
    }

    fn inverted(self) -> KnownBits {
        KnownBits { zeros: self.ones, ones: self.zeros }
    }

    /// A carry into a bit is known where the smallest and the largest sum agree on it.
    fn sum(self, other: KnownBits, carry: u32) -> KnownBits {
        let largest = self.max().wrapping_add(other.max()).wrapping_add(carry);
        let smallest = self.ones.wrapping_add(other.ones).wrapping_add(carry);
        let carries_known = !(largest ^ self.max() ^ other.max()) | (smallest ^ self.ones ^ other.ones);
        KnownBits::masked(smallest, (self.zeros | self.ones) & (other.zeros | other.ones) & carries_known)
    }

    /// What is known of a word-valued micro-op, given what is known of its operands.
    pub fn of(op: Op, arg: impl Fn(usize) -> KnownBits) -> KnownBits {
        let both = || (arg(0), arg(1));
        let shifted = |shift: fn(u32, u32) -> u32| {
            let (value, amount) = both();
            let by = amount.constant()?;
            Some(KnownBits { zeros: !shift(value.max(), by), ones: shift(value.ones, by) })
        };
        let low_zeros = |count: u32| KnownBits { zeros: !u32::MAX.unbounded_shl(count), ones: 0 };
        match op {
            Op::Const(value) => KnownBits::exactly(value),
            Op::Read(Reg::Scc) => KnownBits::at_most(1),
            Op::Not => arg(0).inverted(),
            Op::And => KnownBits { zeros: arg(0).zeros | arg(1).zeros, ones: arg(0).ones & arg(1).ones },
            Op::Or => KnownBits { zeros: arg(0).zeros & arg(1).zeros, ones: arg(0).ones | arg(1).ones },
            Op::Xor => {
                let (a, b) = both();
                KnownBits::masked(a.ones ^ b.ones, (a.zeros | a.ones) & (b.zeros | b.ones))
            }
            Op::Add => arg(0).sum(arg(1), 0),
            Op::Sub => arg(0).sum(arg(1).inverted(), 1),
            Op::Mul => {
                let (a, b) = both();
                let low = low_zeros(a.zeros.trailing_ones() + b.zeros.trailing_ones());
                KnownBits { zeros: low.zeros | KnownBits::at_most(a.max().saturating_mul(b.max())).zeros, ones: 0 }
            }
            Op::MulHi { signed } if !signed || (arg(0).max() | arg(1).max()) >> 31 == 0 => {
                KnownBits::at_most(((u64::from(arg(0).max()) * u64::from(arg(1).max())) >> 32) as u32)
            }
            Op::Shl => shifted(u32::wrapping_shl).unwrap_or(low_zeros(arg(0).zeros.trailing_ones())),
            Op::Lshr => shifted(u32::wrapping_shr).unwrap_or(KnownBits::at_most(arg(0).max())),
            Op::Ashr => shifted(|value, by| (value as i32).wrapping_shr(by) as u32).unwrap_or_default(),
            Op::CountOnes | Op::LeadingZeros | Op::TrailingZeros => KnownBits::at_most(32),
            Op::LaneId => KnownBits::at_most(63),
            Op::Select => KnownBits { zeros: arg(1).zeros & arg(2).zeros, ones: arg(1).ones & arg(2).ones },
            Op::ReadLane => arg(0),
            Op::Load { bytes, .. } => KnownBits::at_most(u32::MAX >> (32 - 8 * bytes)),
            Op::Dot(dot) => KnownBits::at_most(u32::MAX >> (32 - dot.result.bits())),
            Op::Float(FloatOp::ToInt { .. }, _) => KnownBits::default(),
            Op::Float(_, Format::F16) if op.result_type() == Type::Word => KnownBits::at_most(0xffff),
            _ => KnownBits::default(),
        }
    }
}
