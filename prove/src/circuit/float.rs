//! IEEE arithmetic in gates.
//!
//! Each operation unpacks its operands, computes a [`Number`] that is exact or ends in a sticky bit, and rounds once.
//! NaN operands are left to [`Circuit::propagate_nans`], so that the rest can be commutative.

use waveproof_uop::{Format, Rounding};

use super::integer::{Bits, constant, resize, top};
use super::{Circuit, Wire};

const EXPONENT_WIDTH: usize = 16;
/// Scaling by more than 2 to the power of this many bits takes any number out of range.
const SCALE_WIDTH: usize = 13;
/// Below the exponent of any number, so that a normalised zero is the smaller operand of a sum.
const ZERO_EXPONENT: i64 = -(1 << 13);

#[derive(Clone)]
pub struct Number {
    negative: Wire,
    /// Signed. The top bit of the significand is worth two to this power.
    exponent: Bits,
    significand: Bits,
    infinite: Wire,
    /// An invalid operation made it.
    invalid: Wire,
}

fn exponent(value: i64) -> Bits {
    constant(value as u64, EXPONENT_WIDTH)
}

fn width(format: Format) -> usize {
    format.bits() as usize
}

fn fraction_width(format: Format) -> usize {
    format.fraction_bits() as usize
}

/// The fraction, the exponent field and the sign.
fn fields(format: Format, bits: &[Wire]) -> (&[Wire], &[Wire], Wire) {
    let (fraction, field) = bits[..width(format) - 1].split_at(fraction_width(format));
    (fraction, field, bits[width(format) - 1])
}

/// The same fraction, with zeros below it or with its low bits dropped.
fn align_top(bits: &[Wire], width: usize) -> Bits {
    [&constant(0, width.saturating_sub(bits.len())), &bits[bits.len().saturating_sub(width)..]].concat()
}

impl Circuit {
    pub fn is_nan(&mut self, format: Format, bits: &[Wire]) -> Wire {
        let (fraction, field, _) = fields(format, bits);
        let (special, has_payload) = (self.all(field), self.any(fraction));
        self.and(special, has_payload)
    }

    /// The first operand that is a NaN, quieted and converted, or else `result`. A third operand is an addend, which an
    /// invalid product goes ahead of.
    pub fn propagate_nans(&mut self, from: Format, to: Format, operands: &[Bits], result: Bits) -> Bits {
        let mut operands = operands.to_vec();
        if let [a, b, addend] = &mut operands[..] {
            let [a, b] = [a, b].map(|factor| self.unpack(from, factor));
            let is_invalid = self.is_invalid_product(&a, &b);
            *addend = self.select(is_invalid, &constant(from.default_nan(), width(from)), addend);
        }
        operands.iter().rfold(result, |later, operand| {
            let (payload, _, sign) = fields(from, operand);
            let payload = align_top(payload, fraction_width(to));
            let ones = constant(!0, to.exponent_bits() as usize + 1);
            let is_nan = self.is_nan(from, operand);
            self.select(is_nan, &[&payload[..payload.len() - 1], &ones, &[sign]].concat(), &later)
        })
    }

    pub fn flush(&mut self, format: Format, bits: &[Wire]) -> Bits {
        let (fraction, field, sign) = fields(format, bits);
        let is_normal = self.any(field);
        fraction.iter().map(|&bit| self.and(bit, is_normal)).chain(field.iter().copied()).chain([sign]).collect()
    }

    /// Whether `a` is less than `b`, and whether they are equal.
    pub fn compare_floats(&mut self, format: Format, a: &[Wire], b: &[Wire]) -> (Wire, Wire) {
        let [(a_sign, a_size), (b_sign, b_size)] = [a, b].map(|bits| (top(bits), &bits[..bits.len() - 1]));
        let nans = [a, b].map(|bits| self.is_nan(format, bits));
        let nonzero = [a_size, b_size].map(|size| self.any(size));
        let (ordered, both_zero) = (!self.any(&nans), !self.any(&nonzero));
        let (smaller, larger) = (self.less(a_size, b_size, false), self.less(b_size, a_size, false));
        let (if_negative, if_positive) = (self.or(!b_sign, larger), self.and(!b_sign, smaller));
        let below = self.mux(a_sign, if_negative, if_positive);
        let identical = self.equal(a, b);
        let same = self.or(identical, both_zero);
        (self.all(&[ordered, !both_zero, below]), self.and(ordered, same))
    }

    /// A NaN counts as an infinity.
    pub fn unpack(&mut self, format: Format, bits: &[Wire]) -> Number {
        let (fraction, field, negative) = fields(format, bits);
        let is_normal = self.any(field);
        let mut biased = resize(field, EXPONENT_WIDTH);
        biased[0] = self.or(biased[0], !is_normal);
        Number {
            negative,
            exponent: self.subtract(&biased, &exponent(format.bias() as i64)),
            significand: [fraction, &[is_normal]].concat(),
            infinite: self.all(field),
            invalid: Wire::FALSE,
        }
    }

    pub fn integer(&mut self, bits: &[Wire], signed: bool) -> Number {
        let negative = if signed { top(bits) } else { Wire::FALSE };
        let (significand, exponent) = (self.negate_if(negative, bits), exponent(bits.len() as i64 - 1));
        Number { negative, exponent, significand, infinite: Wire::FALSE, invalid: Wire::FALSE }
    }

    fn is_invalid_product(&mut self, a: &Number, b: &Number) -> Wire {
        let [a_zero, b_zero] = [a, b].map(|factor| !self.any(&factor.significand));
        let ways = [self.and(a.infinite, b_zero), self.and(b.infinite, a_zero)];
        self.any(&ways)
    }

    pub fn product(&mut self, a: &Number, b: &Number) -> Number {
        Number {
            negative: self.xor(a.negative, b.negative),
            exponent: self.add(&a.exponent, &b.exponent, Wire::TRUE),
            significand: self.multiply(&a.significand, &b.significand, 2 * a.significand.len()),
            infinite: self.or(a.infinite, b.infinite),
            invalid: self.is_invalid_product(a, b),
        }
    }

    /// Both are normalised, or both are as unpacked.
    pub fn sum(&mut self, a: &Number, b: &Number, rounding: &[Wire]) -> Number {
        // Three more bits: where the smaller loses any, the difference cancels at most one.
        let width = a.significand.len().max(b.significand.len()) + 3;
        let [x, y] = [a, b].map(|term| [&align_top(&term.significand, width)[..], &term.exponent].concat());
        let swaps = self.less(&x, &y, true);
        let (larger, smaller) = (self.select(swaps, &y, &x), self.select(swaps, &x, &y));
        let distance = self.subtract(&larger[width..], &smaller[width..]);
        let mut aligned = self.shift_right_sticky(&smaller[..width], &distance);
        aligned.push(Wire::FALSE);

        let subtracts = self.xor(a.negative, b.negative);
        let addend: Bits = aligned.into_iter().map(|bit| self.xor(bit, subtracts)).collect();
        let significand = self.add(&resize(&larger[..width], width + 1), &addend, subtracts);
        let is_zero = !self.any(&significand);
        let (cancels, down) = (self.and(subtracts, is_zero), self.rounds(rounding, Rounding::Down));
        let sign_of_larger = self.mux(swaps, b.negative, a.negative);
        let finite_sign = self.mux(cancels, down, sign_of_larger);
        let sign_unless_a_is_infinite = self.mux(b.infinite, b.negative, finite_sign);
        let opposed = self.all(&[a.infinite, b.infinite, subtracts]);
        Number {
            negative: self.mux(a.infinite, a.negative, sign_unless_a_is_infinite),
            exponent: self.increment_if(Wire::TRUE, &larger[width..]),
            significand,
            infinite: self.or(a.infinite, b.infinite),
            invalid: self.any(&[a.invalid, b.invalid, opposed]),
        }
    }

    /// Multiplies by two to the power of a signed word.
    pub fn scaled(&mut self, number: Number, power: &[Wire]) -> Number {
        let sign = top(power);
        let fits = self.equal(&power[SCALE_WIDTH..], &vec![sign; power.len() - SCALE_WIDTH]);
        let mut clamped = self.select(fits, &power[..SCALE_WIDTH], &[!sign; SCALE_WIDTH]);
        clamped.resize(EXPONENT_WIDTH, sign);
        Number { exponent: self.add(&number.exponent, &clamped, Wire::FALSE), ..number }
    }

    pub fn normalised(&mut self, number: &Number) -> Number {
        let (significand, shift) = self.normalise(&number.significand);
        let lowered = self.subtract(&number.exponent, &resize(&shift, EXPONENT_WIDTH));
        let exponent = self.select(top(&significand), &lowered, &exponent(ZERO_EXPONENT));
        Number { exponent, significand, ..*number }
    }

    pub fn round(&mut self, number: &Number, format: Format, rounding: &[Wire]) -> Bits {
        let Number { negative, exponent: power, significand, infinite, invalid } = self.normalised(number);
        let (bias, precision) = (format.bias() as i64, fraction_width(format) + 1);
        let mut short = align_top(&significand, precision + 2);
        short[0] = self.any(&significand[..significand.len().saturating_sub(precision + 1)]);

        let is_tiny = self.less(&power, &exponent(1 - bias), true);
        let shortfall = self.subtract(&exponent(1 - bias), &power);
        let is_flushed = match rounding[Rounding::FLUSH.ilog2() as usize] {
            Wire::FALSE => Wire::FALSE,
            flushes => {
                let is_just_below = self.equal(&power, &exponent(-bias));
                let carries = [is_just_below, self.all(&short[2..]), self.rounds_away(rounding, negative, &short)];
                let becomes_normal = self.all(&carries);
                self.all(&[flushes, is_tiny, !becomes_normal])
            }
        };
        let shift = self.select(is_tiny, &shortfall, &exponent(0));
        let short = self.shift_right_sticky(&short, &shift);
        let biased = self.add(&power, &exponent(bias), Wire::FALSE);
        let field = self.select(is_tiny, &exponent(0), &biased);
        let truncated = [&short[2..=precision], &field[..format.exponent_bits() as usize]].concat();
        let goes_up = self.rounds_away(rounding, negative, &short);
        // A carry out of the fraction raises the exponent, up to infinity.
        let rounded = self.increment_if(goes_up, &truncated);

        let overflows = self.less(&exponent(bias), &power, true);
        let passes_largest = self.rounds_away(rounding, negative, &[Wire::TRUE; 3]);
        let [largest, infinity] = [1, 0].map(|less| constant(format.infinity() - less, width(format) - 1));
        let limit = self.select(passes_largest, &infinity, &largest);
        let finite = self.select(overflows, &limit, &rounded);
        let finite = self.select(is_flushed, &constant(0, finite.len()), &finite);
        let mut bits = self.select(infinite, &infinity, &finite);
        bits.push(negative);
        self.select(invalid, &constant(format.default_nan(), width(format)), &bits)
    }

    pub fn round_to_integral(&mut self, format: Format, bits: &[Wire], rounding: Rounding) -> Bits {
        let (number, rounding) = (self.unpack(format, bits), constant(rounding as u64, 3));
        let last_place_is_one = exponent(fraction_width(format) as i64);
        let has_fraction = self.less(&number.exponent, &last_place_is_one, true);
        let shift = self.subtract(&last_place_is_one, &number.exponent);
        let shifted = self.shift_right_sticky(&align_top(&number.significand, number.significand.len() + 2), &shift);
        let goes_up = self.rounds_away(&rounding, number.negative, &shifted);
        let whole =
            Number { exponent: last_place_is_one, significand: self.increment_if(goes_up, &shifted[2..]), ..number };
        let packed = self.round(&whole, format, &rounding);
        self.select(has_fraction, &packed, bits)
    }

    /// Truncates and saturates to a word. NaN gives zero.
    pub fn float_to_word(&mut self, format: Format, bits: &[Wire], signed: bool) -> Bits {
        let number = self.unpack(format, bits);
        let shift = self.subtract(&exponent(31), &number.exponent);
        let (size, _) = self.shift_right(&align_top(&number.significand, 32), &shift, Wire::FALSE);
        let is_large = self.less(&exponent(31 - i64::from(signed)), &number.exponent, true);
        let saturates = self.or(is_large, number.infinite);
        let (value, limit) = match signed {
            true => {
                (self.negate_if(number.negative, &size), [&[!number.negative; 31][..], &[number.negative]].concat())
            }
            false => (size, constant(!0, 32)),
        };
        let word = self.select(saturates, &limit, &value);
        let is_nan = self.is_nan(format, bits);
        let is_zero = self.or(is_nan, if signed { Wire::FALSE } else { number.negative });
        self.select(is_zero, &constant(0, 32), &word)
    }

    fn rounds(&mut self, rounding: &[Wire], mode: Rounding) -> Wire {
        self.equal(&rounding[..2], &constant(mode as u64, 2))
    }

    /// Whether a magnitude rounds up. It starts with a sticky bit, the half's bit and the last place.
    fn rounds_away(&mut self, rounding: &[Wire], negative: Wire, magnitude: &[Wire]) -> Wire {
        let (sticky, half, odd) = (magnitude[0], magnitude[1], magnitude[2]);
        let [nearest, up, down] =
            [Rounding::NearestEven, Rounding::Up, Rounding::Down].map(|it| self.rounds(rounding, it));
        let (breaks_tie, inexact) = (self.or(sticky, odd), self.or(sticky, half));
        let outward = self.mux(negative, down, up);
        let reasons = [self.all(&[nearest, half, breaks_tie]), self.and(outward, inexact)];
        self.any(&reasons)
    }

    /// The lowest bit also says whether anything was lost.
    fn shift_right_sticky(&mut self, bits: &[Wire], amount: &[Wire]) -> Bits {
        let (near, far) = amount.split_at(bits.len().ilog2() as usize + 1);
        let amount = [near, &[self.any(far)]].concat();
        let (mut shifted, lost) = self.shift_right(bits, &amount, Wire::FALSE);
        shifted[0] = self.or(shifted[0], lost);
        shifted
    }
}
