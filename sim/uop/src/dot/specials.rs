//! What a step gives if it meets an infinity or a NaN.

use super::term::{INFINITE, NAN, Term, ZERO};
use super::{Adder, Dot, POINT, Step};
use crate::{Signed, Word};

impl Dot {
    /// `finite` is the result if there is none.
    #[inline(always)]
    pub(super) fn with_specials<W: Word>(self, step: &Step<W>, addend: Term<W>, finite: Signed<W>) -> Signed<W> {
        let is_cdna = matches!(self.adder, Adder::Cdna3 | Adder::Cdna4);
        let never = finite.lt(finite);
        let (mut has_nan_factor, mut is_invalid, mut rises, mut falls) = (never, never, never, never);
        for (a, b) in step.factors[0].iter().zip(step.factors[1]) {
            let product = a.times(b);
            let leading = product.exponent + (product.significand.abs() >> (POINT + 1));
            let is_infinite = leading.gt(if is_cdna { 127 } else { INFINITE / 4 });
            has_nan_factor = has_nan_factor | a.exponent.max(b.exponent).eq(NAN);
            is_invalid = is_invalid | product.exponent.eq(INFINITE + ZERO);
            (rises, falls) = (rises | is_infinite & product.sign.eq(0), falls | is_infinite & product.sign.lt(0));
        }
        if let Some([a, b]) = step.scales {
            has_nan_factor = has_nan_factor | a.max(b).eq(0xff);
        }
        let (is_invalid, is_infinite) = (is_invalid | rises & falls, addend.exponent.eq(INFINITE));
        let (rises, falls) = (rises | is_infinite & addend.sign.eq(0), falls | is_infinite & addend.sign.lt(0));

        let encoding = self.result.encoding();
        let (sign, infinity) = (encoding.sign() as i32, encoding.largest() as i32 + 1);
        let quiet = 1 << (encoding.fraction_bits - 1);
        let (invalid, number) =
            (sign | infinity | quiet, finite.unless(rises, infinity).unless(falls, sign | infinity));
        if is_cdna {
            let is_nan = has_nan_factor | is_invalid | rises & falls | addend.exponent.eq(NAN);
            let saturated = number.unless((number & i32::MAX).eq(infinity), number - step.saturates);
            return saturated.unless(is_nan, (step.saturates - 1) & invalid);
        }
        let from_factor = invalid | 0xa3d & (quiet - 1);
        let invalid = if self.widest() == 8 { from_factor } else { invalid };
        let own = step.addend & (u32::MAX >> (32 - self.result.bits())) as i32 | quiet;
        let result = number.unless(rises & falls, invalid).unless(addend.exponent.eq(NAN), own);
        result.unless(is_invalid, invalid).unless(has_nan_factor, from_factor)
    }
}
