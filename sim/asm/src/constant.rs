//! How a number in the text becomes an inline constant or a literal. That depends on the operand's type.

use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert, Status};

use super::{InlineFloat, OperandKind};
use crate::target::{Feature, Target, Wave};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Type {
    /// This many registers. One holds an i32, an f32 or two i16, whose constants are the same.
    Words(u8),
    /// One bit for each lane.
    Mask,
    I16,
    F16,
    Bf16,
    PackedF16,
    /// Two f16, which an inline constant fills both of: `v_pk_fmac_f16` since gfx11.
    SplatF16,
    PackedBf16,
    PackedF32,
    F64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Number {
    Integer(i64),
    Float(f64),
}

impl Type {
    pub fn named(name: &str) -> Type {
        match name {
            "mask" => Type::Mask,
            "i16" => Type::I16,
            "f16" => Type::F16,
            "bf16" => Type::Bf16,
            "v2f16" => Type::PackedF16,
            "splat16" => Type::SplatF16,
            "v2bf16" => Type::PackedBf16,
            "v2f32" => Type::PackedF32,
            "f64" => Type::F64,
            _ => Type::Words(name[1..].parse().map_or(0, |bits: u16| (bits / 32) as u8)),
        }
    }

    pub fn words(self, wave: Wave) -> u8 {
        match self {
            Type::Words(words) => words,
            Type::Mask => wave.mask_words() as u8,
            Type::PackedF32 | Type::F64 => 2,
            _ => 1,
        }
    }

    /// How many bits an integer that stands for this type has.
    pub fn bits(self) -> u32 {
        match self {
            Type::I16 | Type::F16 | Type::Bf16 => 16,
            Type::Words(2) | Type::F64 => 64,
            _ => 32,
        }
    }

    /// The bits of a float as this type. It may lose precision, but not overflow or underflow.
    fn round(self, float: f64) -> Option<i64> {
        fn to<T: Float>(float: f64) -> Option<i64>
        where
            Double: FloatConvert<T>,
        {
            let result = Double::from_bits(float.to_bits().into()).convert(&mut false);
            (!result.status.intersects(Status::OVERFLOW | Status::UNDERFLOW)).then(|| result.value.to_bits() as i64)
        }
        match self {
            Type::F16 | Type::PackedF16 | Type::SplatF16 => to::<Half>(float),
            // The hardware truncates 1/2π, where rounding would go up.
            Type::Bf16 | Type::PackedBf16 if float == 0.15915494 => Some(self.pattern(InlineFloat::InvTwoPi)),
            Type::Bf16 | Type::PackedBf16 => to::<BFloat>(float),
            Type::Words(2) | Type::F64 => Some(float.to_bits() as i64),
            // llvm-mc gives it the bits of an f32, once it has checked the range of an f16.
            Type::I16 => to::<Half>(float).and(to::<Single>(float)),
            _ => to::<Single>(float),
        }
    }

    pub fn pattern(self, constant: InlineFloat) -> i64 {
        let (half, single, double) = constant.bits();
        match self {
            Type::F16 | Type::PackedF16 => half.into(),
            Type::SplatF16 => i64::from(half) * 0x1_0001,
            Type::Bf16 | Type::PackedBf16 => (single >> 16).into(),
            Type::Words(2) | Type::F64 => double as i64,
            _ => single.into(),
        }
    }

    /// The inline constant that has these bits.
    fn inline(self, bits: i64, target: Target) -> Option<OperandKind> {
        let (signed, unsigned) = match self {
            Type::F16 | Type::Bf16 => ((bits as i16).into(), (bits as u16).into()),
            Type::Words(2) | Type::F64 => (bits, bits),
            _ => ((bits as i32).into(), (bits as u32).into()),
        };
        if (-16..=64).contains(&signed) {
            return Some(OperandKind::InlineInt(signed as i8));
        }
        let (constant, _) = InlineFloat::ALL.into_iter().find(|&(constant, _)| self.pattern(constant) == unsigned)?;
        has_constant(target, constant).then_some(OperandKind::InlineFloat(constant))
    }

    /// The operand for a number, or `None` if this type cannot hold it.
    pub fn encode(self, number: Number, must_be_literal: bool, target: Target) -> Option<OperandKind> {
        let fits = |integer: i64, bits: u32| (-1 << (bits - 1)..1 << bits).contains(&integer);
        let inline = |bits: i64| self.inline(bits, target).filter(|_| !must_be_literal);
        let bits = match number {
            Number::Integer(integer) if self.bits() == 64 || fits(integer, self.bits()) => integer,
            Number::Integer(_) => return None,
            Number::Float(float) => self.round(float)?,
        };
        let literal = match (self, number) {
            _ if let Some(constant) = inline(bits) => return Some(constant),
            // This is what llc means by `1.0`, although llvm-mc reads it as a literal for the low half.
            (Type::SplatF16, Number::Float(_)) if let Some(constant) = inline(bits * 0x1_0001) => {
                return Some(constant);
            }
            (Type::F64, Number::Float(_)) => bits >> 32,
            (Type::Words(2), Number::Float(_)) => return None,
            (Type::F64 | Type::Words(2), _) if !fits(bits, 32) => return None,
            (Type::F16 | Type::Bf16, _) if !must_be_literal => bits & 0xffff,
            _ => bits,
        };
        let high_half = if self == Type::F64 { inline(literal << 32) } else { None };
        Some(high_half.unwrap_or(OperandKind::Literal(literal as u32)))
    }

    /// Applies `abs` and then `neg` to a number, for an encoding that has no bits for them.
    pub fn apply_sign(self, number: Number, abs: bool, neg: bool) -> Number {
        let apply = |bits: i64, sign: i64| bits & !(sign * i64::from(abs)) ^ (sign * i64::from(neg));
        match number {
            Number::Float(float) => Number::Float(f64::from_bits(apply(float.to_bits() as i64, i64::MIN) as u64)),
            Number::Integer(integer) => {
                let mask = (u64::MAX >> (64 - self.bits())) as i64;
                Number::Integer(apply(integer & mask, 1 << (self.bits() - 1)))
            }
        }
    }
}

pub(super) fn has_constant(target: Target, constant: InlineFloat) -> bool {
    constant != InlineFloat::InvTwoPi || target.has(Feature::Inv2PiInlineImm)
}
