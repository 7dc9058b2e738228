//! The formats of the elements of dot products and matrices.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    F64,
    F32,
    /// An f32 whose low 13 bits do not count.
    Xf32,
    F16,
    Bf16,
    // The Open Compute Project's formats, which it calls E4M3, E5M2, E2M3, E3M2 and E2M1.
    Fp8,
    Bf8,
    Fp6,
    Bf6,
    Fp4,
    // gfx942's: finite, with one NaN and an unsigned zero.
    Fp8Fnuz,
    Bf8Fnuz,
    I32,
    I8,
    U8,
    I4,
    U4,
}

/// How a float is encoded, in the top bits of its element.
#[derive(Clone, Copy, Debug)]
pub struct Encoding {
    pub exponent_bits: u32,
    pub fraction_bits: u32,
    pub bias: u32,
    pub specials: Specials,
}

/// Which codes are not finite numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Specials {
    /// The top exponent is for infinity and NaNs.
    Ieee,
    /// The greatest magnitude is a NaN.
    TopIsNan,
    NegativeZeroIsNan,
    None,
}

impl Element {
    #[inline(always)]
    pub const fn bits(self) -> u32 {
        use Element::*;
        match self {
            F64 => 64,
            F32 | Xf32 | I32 => 32,
            F16 | Bf16 => 16,
            Fp8 | Bf8 | Fp8Fnuz | Bf8Fnuz | I8 | U8 => 8,
            Fp6 | Bf6 => 6,
            Fp4 | I4 | U4 => 4,
        }
    }

    pub const fn is_float(self) -> bool {
        !matches!(self, Element::I32 | Element::I8 | Element::U8 | Element::I4 | Element::U4)
    }

    pub const fn is_unsigned(self) -> bool {
        matches!(self, Element::U8 | Element::U4)
    }

    /// Panics for an integer.
    #[inline(always)]
    pub const fn encoding(self) -> Encoding {
        let (exponent_bits, fraction_bits, bias, specials) = match self {
            Element::F64 => (11, 52, 1023, Specials::Ieee),
            Element::F32 => (8, 23, 127, Specials::Ieee),
            Element::Xf32 => (8, 10, 127, Specials::Ieee),
            Element::F16 => (5, 10, 15, Specials::Ieee),
            Element::Bf16 => (8, 7, 127, Specials::Ieee),
            Element::Fp8 => (4, 3, 7, Specials::TopIsNan),
            Element::Bf8 => (5, 2, 15, Specials::Ieee),
            Element::Fp6 => (2, 3, 1, Specials::None),
            Element::Bf6 => (3, 2, 3, Specials::None),
            Element::Fp4 => (2, 1, 1, Specials::None),
            Element::Fp8Fnuz => (4, 3, 8, Specials::NegativeZeroIsNan),
            Element::Bf8Fnuz => (5, 2, 16, Specials::NegativeZeroIsNan),
            _ => panic!("an integer has no exponent"),
        };
        Encoding { exponent_bits, fraction_bits, bias, specials }
    }

    /// The bits of a positive number that the format can hold exactly.
    pub fn whole_number(self, number: u32) -> u64 {
        if !self.is_float() {
            return number.into();
        }
        let encoding @ Encoding { fraction_bits, bias, .. } = self.encoding();
        let code = (u64::from(number.ilog2() + bias - 1) << fraction_bits)
            + (u64::from(number) << fraction_bits >> number.ilog2());
        code << (self.bits() - 1 - encoding.sign().ilog2())
    }

    /// The exact value of a float in the low bits. A NaN stays some NaN.
    #[inline(always)]
    pub fn decode(self, bits: u64) -> f64 {
        let encoding @ Encoding { fraction_bits, bias, specials, .. } = self.encoding();
        let code = bits >> (self.bits() - 1 - encoding.sign().ilog2());
        let (is_negative, magnitude) = (code & encoding.sign() != 0, code & (encoding.sign() - 1));
        let finite = f64::from_bits(magnitude << (52 - fraction_bits)) * f64::from_bits(u64::from(2046 - bias) << 52);
        let value = match magnitude {
            0 if is_negative && specials == Specials::NegativeZeroIsNan => f64::NAN,
            _ if magnitude <= encoding.largest() => finite,
            _ if magnitude == encoding.largest() + 1 && specials == Specials::Ieee => f64::INFINITY,
            _ => f64::NAN,
        };
        if is_negative { -value } else { value }
    }
}

impl Encoding {
    #[inline(always)]
    pub const fn sign(self) -> u64 {
        1 << (self.exponent_bits + self.fraction_bits)
    }

    /// The code of the largest finite number. The next is infinity, if there is one.
    #[inline(always)]
    pub const fn largest(self) -> u64 {
        match self.specials {
            Specials::Ieee => self.sign() - (1 << self.fraction_bits) - 1,
            Specials::TopIsNan => self.sign() - 2,
            Specials::NegativeZeroIsNan | Specials::None => self.sign() - 1,
        }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

#[cfg(test)]
mod tests {
    use super::Element::*;

    #[test]
    fn each_small_float_has_its_published_range() {
        let largest =
            [(Fp8, 448.0), (Bf8, 57344.0), (Fp8Fnuz, 240.0), (Bf8Fnuz, 57344.0), (Fp6, 7.5), (Bf6, 28.0), (Fp4, 6.0)];
        for (element, value) in largest {
            assert_eq!(element.decode(element.encoding().largest()), value, "{element}");
        }
        assert_eq!([Fp8, Bf8, Fp4].map(|it| it.decode(1)), [1.0 / 512.0, 1.0 / 65536.0, 0.5]);
        assert!(Fp8.decode(0xff).is_nan() && Fp8Fnuz.decode(0x80).is_nan() && Bf8.decode(0x7d).is_nan());
        assert_eq!([Bf8.decode(0xfc), Xf32.decode(0x7f80_1fff)], [f64::NEG_INFINITY, f64::INFINITY]);
    }
}
