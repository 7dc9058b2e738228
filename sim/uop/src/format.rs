//! The layout of IEEE floats.

use super::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    F16,
    F32,
    F64,
}

/// Numbered as in MODE.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    NearestEven = 0,
    Up = 1,
    Down = 2,
    TowardZero = 3,
}

impl Rounding {
    /// Added to a mode's code, this makes a tiny result the zero of its sign. A result is tiny if it is below the
    /// smallest normal number once it is rounded to full precision, as if the exponent had no bound.
    pub const FLUSH: u32 = 4;
    pub const ALL: [Rounding; 4] = [Rounding::NearestEven, Rounding::Up, Rounding::Down, Rounding::TowardZero];

    #[inline(always)]
    pub const fn from_code(code: u64) -> Rounding {
        Rounding::ALL[code as usize % 4]
    }
}

impl Format {
    pub const ALL: [Format; 3] = [Format::F16, Format::F32, Format::F64];

    #[inline(always)]
    pub const fn bits(self) -> u32 {
        match self {
            Format::F16 => 16,
            Format::F32 => 32,
            Format::F64 => 64,
        }
    }

    #[inline(always)]
    pub const fn fraction_bits(self) -> u32 {
        match self {
            Format::F16 => 10,
            Format::F32 => 23,
            Format::F64 => 52,
        }
    }

    #[inline(always)]
    pub const fn exponent_bits(self) -> u32 {
        self.bits() - 1 - self.fraction_bits()
    }

    #[inline(always)]
    pub const fn bias(self) -> u64 {
        (1 << (self.exponent_bits() - 1)) - 1
    }

    #[inline(always)]
    pub const fn ty(self) -> Type {
        if matches!(self, Format::F64) { Type::Double } else { Type::Word }
    }

    #[inline(always)]
    pub const fn sign(self) -> u64 {
        1 << (self.bits() - 1)
    }

    #[inline(always)]
    pub const fn fraction_mask(self) -> u64 {
        (1 << self.fraction_bits()) - 1
    }

    /// Also the mask of the exponent field.
    #[inline(always)]
    pub const fn infinity(self) -> u64 {
        self.sign() - 1 - self.fraction_mask()
    }

    #[inline(always)]
    pub const fn quiet_bit(self) -> u64 {
        1 << (self.fraction_bits() - 1)
    }

    /// What an invalid operation on numbers yields.
    #[inline(always)]
    pub const fn default_nan(self) -> u64 {
        self.sign() | self.infinity() | self.quiet_bit()
    }

    #[inline(always)]
    pub const fn is_nan(self, bits: u64) -> bool {
        bits & (self.sign() - 1) > self.infinity()
    }

    /// The nearest number of this format.
    #[inline(always)]
    pub fn encode(self, value: f64) -> u64 {
        match self {
            Format::F16 => encode_half(value).into(),
            Format::F32 => (value as f32).to_bits().into(),
            Format::F64 => value.to_bits(),
        }
    }

    /// The exact value. A NaN stays some NaN.
    #[inline(always)]
    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Format::F16 => decode_half(bits as u32).into(),
            Format::F32 => f32::from_bits(bits as u32).into(),
            Format::F64 => f64::from_bits(bits),
        }
    }
}

// The `half` crate's conversions branch, or call per element; these two become vector code inside a column loop.

#[inline(always)]
fn decode_half(bits: u32) -> f32 {
    let magnitude = bits & 0x7fff;
    let widened = match magnitude {
        ..0x400 => (magnitude as f32 / (1 << 24) as f32).to_bits(),
        0x400..0x7c00 => (magnitude << 13) + ((127 - 15) << 23),
        _ => magnitude << 13 | 0x7f80_0000,
    };
    f32::from_bits((bits & 0x8000) << 16 | widened)
}

#[inline(always)]
fn encode_half(value: f64) -> u32 {
    const SMALLEST_NORMAL: f64 = 1.0 / (1 << 14) as f64;
    const OVERFLOW: f64 = 65536.0;
    let magnitude = if value.abs() < OVERFLOW { value.abs() } else { OVERFLOW };
    let scale = if magnitude < SMALLEST_NORMAL { SMALLEST_NORMAL } else { magnitude };
    let exponent = scale.to_bits() >> 52;
    // Adding a number whose last place is the half's last place makes the host do the rounding.
    let significand = (magnitude + f64::from_bits((exponent + 52 - 10) << 52)).to_bits() as u32;
    let finite = ((exponent as u32 - (1023 - 14)) << 10) + significand;
    (value.to_bits() >> 48) as u32 & 0x8000 | if value.is_nan() { 0x7e00 } else { finite }
}
