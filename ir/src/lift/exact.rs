//! The exact operations that no micro-op does: division, remainders, square roots, and rounding from many bits.
//!
//! They are spelled out bit by bit. That is slower than an instruction, and shares nothing with the sequences that
//! compilers expand them into, which is the point.

use waveproof_sim::uop::{Bit, Float, Format, Int, IntoInt};

/// The unsigned quotient and remainder of values of `width` bits. Dividing by zero gives anything.
pub fn divide<'b>(dividend: Int<'b>, divisor: Int<'b>, width: u32) -> (Int<'b>, Int<'b>) {
    if let Some(power) = divisor.constant().filter(|constant| constant.is_power_of_two()) {
        return (dividend >> u64::from(power.ilog2()), dividend & (power - 1));
    }
    let builder = dividend.builder();
    let (mut quotient, mut remainder) = ([builder.word(0); 4], 0.like(dividend));
    for place in (0..width).rev() {
        let (word, bit) = (place as usize / 32, u64::from(place % 32));
        // The remainder is never more than the bits brought down so far, so this cannot overflow.
        let doubled = remainder << 1 | dividend.word(word) >> bit & 1;
        let (difference, borrow) = doubled.borrowing_sub(divisor, builder.bit(false));
        remainder = borrow.select(doubled, difference);
        quotient[word] = quotient[word] | borrow.select(0, 1 << bit);
    }
    (Int::from_words(builder, quotient[..dividend.len()].iter().map(|word| word.id())), remainder)
}

/// The widths of a float's fields.
#[derive(Clone, Copy)]
pub struct Fields {
    pub exponent: u64,
    pub fraction: u64,
}

impl Fields {
    pub const BFLOAT: Fields = Fields { exponent: 8, fraction: 7 };

    pub fn of(format: Format) -> Fields {
        Fields { exponent: format.exponent_bits().into(), fraction: format.fraction_bits().into() }
    }

    /// The bits of the float that is nearest to `significand` × 2^`exponent`, with ties to even. If bits were lost
    /// before, the significand has two more than the result, and its lowest is set.
    pub fn round<'b>(self, negative: Bit<'b>, significand: Int<'b>, exponent: Int<'b>) -> Int<'b> {
        let (words, bias) = (if self.fraction > 30 { 2 } else { 1 }, (1 << (self.exponent - 1)) - 1);
        let significand = significand.unsigned().resize(significand.len().max(words));
        let (width, zeros) = (u64::from(significand.width()), significand.leading_zeros());
        let biased = (exponent + (width - 1 + bias) - zeros).signed();
        // The last bit to keep is at `dropped`, which is higher for a denormal.
        let (normal, dropped) = (significand << zeros, (1.like(biased) - biased).max(0) + (width - 1 - self.fraction));
        let kept = dropped.ge(width).select(0, normal >> dropped);
        let rest = dropped.gt(width).select(0, normal << (width.like(dropped) - dropped));
        let rounds_up = rest.is_negative() & ((rest << 1).ne(0) | kept.bit(0));

        let top = (1 << self.exponent) - 1;
        let field = (biased.min(top).max(1) - 1).unsigned().resize(words) << self.fraction;
        let magnitude = biased.ge(top).select(top << self.fraction, field + kept.resize(words) + rounds_up.int());
        significand.eq(0).select(0, magnitude) | negative.int().resize(words) << (self.exponent + self.fraction)
    }
}

/// A finite, nonzero magnitude as a significand whose top bit is the hidden one, and the exponent of its lowest bit.
pub fn decompose(value: Float) -> (Int, Int) {
    let (format, biased) = (value.format(), value.exponent());
    let fraction = value.bits() & format.fraction_mask();
    let significand = biased.eq(0).select(fraction, fraction | (format.fraction_mask() + 1));
    let shift = significand.leading_zeros() - u64::from(significand.width() - 1 - format.fraction_bits());
    (significand << shift, biased.max(1) - shift - (format.bias() + u64::from(format.fraction_bits())))
}

/// Keeps denormals whatever the mode.
pub fn quotient<'b>(a: Float<'b>, b: Float<'b>) -> Float<'b> {
    let ((mut rest, upper), (divisor, lower)) = (decompose(a), decompose(b));
    let (fields, mut digits) = (Fields::of(a.format()), 0.like(rest));
    let places = fields.fraction + 4;
    for _ in 0..places {
        let fits = rest.ge(divisor);
        (digits, rest) = (digits << 1 | fits.int(), fits.select(rest - divisor, rest) << 1);
    }
    let negative = a.sign() ^ b.sign();
    let cases = [
        (a.is_nan(), a.quiet()),
        (b.is_nan(), b.quiet()),
        (a.is_zero() & b.is_zero() | a.is_infinite() & b.is_infinite(), a.with_bits(a.format().default_nan())),
        (b.is_zero() | a.is_infinite(), a.number(f64::INFINITY).with_sign(negative)),
        (a.is_zero() | b.is_infinite(), a.number(0.0).with_sign(negative)),
    ];
    let ordinary = a.with_bits(fields.round(negative, digits | rest.ne(0).int(), upper - lower - (places - 1)));
    cases.into_iter().rfold(ordinary, |otherwise, (applies, result)| applies.select_float(result, otherwise))
}

/// What is left of `a` after the most whole multiples of `b`, with the sign of `a`. It is always exact.
pub fn remainder<'b>(a: Float<'b>, b: Float<'b>) -> Float<'b> {
    let ((dividend, upper), (divisor, lower)) = (decompose(a), decompose(b));
    let (fields, gap) = (Fields::of(a.format()), upper - lower);
    let reduced = |rest: Int<'b>| rest.ge(divisor).select(rest - divisor, rest);
    let widest_gap = (1 << fields.exponent) + fields.fraction;
    let rest = (0..widest_gap).fold(reduced(dividend), |rest, place| gap.gt(place).select(reduced(rest << 1), rest));
    let cases = [
        (a.is_nan(), a.quiet()),
        (b.is_nan(), b.quiet()),
        (a.is_infinite() | b.is_zero(), a.with_bits(a.format().default_nan())),
        (a.is_zero() | b.is_infinite() | gap.is_negative(), a),
    ];
    let ordinary = a.with_bits(fields.round(a.sign(), rest, lower));
    cases.into_iter().rfold(ordinary, |otherwise, (applies, result)| applies.select_float(result, otherwise))
}

pub fn square_root(a: Float) -> Float {
    let (fields, (significand, exponent)) = (Fields::of(a.format()), decompose(a));
    // With the exponent of the hidden bit made even, the radicand is in [1, 4). One is `unit`.
    let (top, unit) = (exponent + fields.fraction, fields.fraction + 3);
    let (mut rest, mut root) = (significand << ((top & 1) + 3), 0.like(significand));
    for place in (0..=unit).rev() {
        let trial = root << 1 | 1 << place;
        let fits = rest.ge(trial);
        (root, rest) = (fits.select(root | 1 << place, root), fits.select(rest - trial, rest) << 1);
    }
    let ordinary = a.with_bits(fields.round(a.sign(), root | rest.ne(0).int(), (top >> 1) - unit));
    let positive = a.is_infinite().select_float(a, ordinary);
    let number = a.is_zero().select_float(a, a.sign().select_float(a.with_bits(a.format().default_nan()), positive));
    a.is_nan().select_float(a.quiet(), number)
}
