//! A float taken apart, and put together again.

use crate::{Element, Encoding, Signed, Specials, Word};

/// The exponents of zero, infinity and NaN. Each is still told from a number's when it is added to any other.
pub const ZERO: i32 = -2_000;
pub const INFINITE: i32 = 4_000;
pub const NAN: i32 = 16_000;

/// `significand` × 2^`exponent`, with the point at a place that the user chose. A denormal is not normalised.
#[derive(Clone, Copy)]
pub struct Term<W> {
    /// -1 or 0. A zero has one too.
    pub(super) sign: Signed<W>,
    pub(super) exponent: Signed<W>,
    pub(super) significand: Signed<W>,
}

impl<W: Word> Term<W> {
    /// Reads the low bits, and leaves `point` bits after the point.
    #[inline(always)]
    pub(super) fn unpack(element: Element, bits: Signed<W>, point: u32, flushes: bool) -> Term<W> {
        let encoding @ Encoding { fraction_bits, bias, specials, .. } = element.encoding();
        let (sign_bit, largest) = (encoding.sign().ilog2() as i32, encoding.largest() as i32);
        let code = bits >> (element.bits() as i32 - 1 - sign_bit);
        let (sign, magnitude) = (code << (31 - sign_bit) >> 31, code & (encoding.sign() - 1) as i32);
        let field = (magnitude >> fraction_bits as i32).max(1);
        let is_zero = magnitude.lt(if flushes { 1 << fraction_bits } else { 1 });
        let significand = (magnitude - ((field - 1) << fraction_bits as i32)).unless(is_zero, 0);
        let exponent = (field - bias as i32).unless(is_zero, ZERO).unless(magnitude.gt(largest), NAN);
        let exponent = match specials {
            Specials::Ieee => exponent.unless(magnitude.eq(largest + 1), INFINITE),
            Specials::NegativeZeroIsNan => exponent.unless(is_zero & sign.lt(0), NAN),
            Specials::TopIsNan | Specials::None => exponent,
        };
        Term { sign, exponent, significand: (significand << (point - fraction_bits) as i32).with_sign(sign) }
    }

    /// A shorter way for an f32, if it is certain to be zero or normal.
    #[inline(always)]
    pub(super) fn unpack_ordinary(bits: Signed<W>, point: u32) -> Option<Term<W>> {
        let (magnitude, sign) = (bits & i32::MAX, bits >> 31);
        let is_zero = magnitude.eq(0);
        if W::may_be_set(!is_zero & (magnitude + (1 << 23)).lt(2 << 23)) {
            return None;
        }
        let significand = ((bits & 0x7f_ffff | 1 << 23) << (point - 23) as i32).with_sign(sign).unless(is_zero, 0);
        Some(Term { sign, exponent: ((magnitude >> 23) - 127).unless(is_zero, ZERO), significand })
    }

    /// Twice as many bits follow its point.
    #[inline(always)]
    pub(super) fn times(&self, other: &Term<W>) -> Term<W> {
        let (sign, exponent) = (self.sign ^ other.sign, self.exponent + other.exponent);
        Term { sign, exponent, significand: self.significand * other.significand }
    }

    /// `other` where the bit is set.
    #[inline(always)]
    pub fn unless(self, bit: W::Bit, other: Term<W>) -> Term<W> {
        Term {
            sign: self.sign.unless(bit, other.sign),
            exponent: self.exponent.unless(bit, other.exponent),
            significand: self.significand.unless(bit, other.significand),
        }
    }
}

/// `total` × 2^`grid`, rounded to nearest even. The total's magnitude is below 2^30, and every zero is +0.
///
/// If it `flushes`, what is below the smallest normal number after rounding is zero. If `saturates` is 1, what
/// overflows is the largest number.
#[inline(always)]
pub fn pack<W: Word>(to: Element, total: Signed<W>, grid: Signed<W>, flushes: bool, saturates: Signed<W>) -> Signed<W> {
    if to == Element::F32 && !W::may_be_set(!total.eq(0) & grid.lt(-126) | grid.gt(127 - 31)) {
        return (total.to_float() + (grid << 23)).unless(total.eq(0), 0);
    }
    let encoding = to.encoding();
    let (fraction_bits, highest) = (encoding.fraction_bits as i32, encoding.bias as i32);
    let (lowest, sign, magnitude) = (1 - highest, total >> 31, total.abs());
    let length = magnitude.bit_length();
    let (leading, normalised) = (grid + length - 1, magnitude << (total.holding(30) - length));
    let exponent = leading.max(if flushes { lowest - 2 } else { lowest });
    let dropped = (exponent - leading + (29 - fraction_bits)).min(31);
    let rounded = (normalised + ((total.holding(1) << (dropped - 1)) - 1) + (normalised >> dropped & 1)) >> dropped;
    let code = ((exponent - lowest) << fraction_bits) + rounded;
    let limit = total.holding(encoding.largest() as i32 + 1) - saturates;
    let finite = code.min(limit).unless(leading.gt(highest), limit);
    let is_zero = magnitude.eq(0) | finite.lt(if flushes { 1 << fraction_bits } else { 1 });
    (finite | sign & encoding.sign() as i32).unless(is_zero, 0)
}
