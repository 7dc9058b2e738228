//! The sums that are worked out in the host's floats: chains of IEEE operations, and the bounds of an unknown adder.

use waveproof_uop::matrix::{Product, Sum};
use waveproof_uop::{Bound, Element, Format};

use super::{Accumulator, Bits, Pair};
use crate::WAVES;

/// An f64 holds every element exactly, and every product of two narrower ones.
type Numbers = [f64; 2 * WAVES];

pub(super) struct Floats<'p>(pub &'p Product);

#[inline(always)]
fn each(mut number: impl FnMut(usize) -> f64) -> Numbers {
    let mut numbers = [0.0; 2 * WAVES];
    for (at, slot) in numbers.iter_mut().enumerate() {
        *slot = number(at);
    }
    numbers
}

#[inline(always)]
fn decoded(element: Element, [low, high]: Bits) -> Numbers {
    each(
        #[inline(always)]
        |at| element.decode(u64::from(high.as_flattened()[at]) << 32 | u64::from(low.as_flattened()[at])),
    )
}

impl Accumulator for Floats<'_> {
    type Factor = Numbers;
    type Total = Numbers;

    #[inline(always)]
    fn run(&self) -> usize {
        self.0.terms().min(if let Sum::Fused { run } | Sum::Pairwise { run } = self.0.sum { run } else { 32 })
    }

    #[inline(always)]
    fn element(&self, matrix: usize) -> Element {
        self.0.element(matrix)
    }

    #[inline(always)]
    fn factor(&self, matrix: usize, bits: Bits) -> Numbers {
        let element = self.0.factors[matrix];
        self.as_input(element, decoded(element, bits))
    }

    #[inline(always)]
    fn choose(&self, words: Pair, bit: u32, if_set: Numbers, if_clear: Numbers) -> Numbers {
        each(|at| if words.as_flattened()[at] >> bit & 1 == 1 { if_set[at] } else { if_clear[at] })
    }

    #[inline(always)]
    fn start(&self, addend: Bits) -> Numbers {
        self.as_input(self.0.result, decoded(self.0.result, addend))
    }

    #[inline(always)]
    fn step(&self, total: Numbers, [a, b]: [&[Numbers]; 2], scales: Option<[Pair; 2]>) -> Numbers {
        match self.0.sum {
            Sum::AtBound(bound) => self.at_bound(bound, total, [a, b], scales),
            Sum::Pairwise { .. } => {
                let mut terms = [[0.0; 2 * WAVES]; 4];
                for (term, (a, b)) in terms.iter_mut().zip(a.iter().zip(b)) {
                    *term = each(|at| flushed(a[at] * b[at]));
                }
                let mut sum = each(|at| flushed(terms[0][at] + terms[1][at]));
                if a.len() == 4 {
                    sum = each(|at| flushed(sum[at] + flushed(terms[2][at] + terms[3][at])));
                }
                each(|at| flushed(total[at] + sum[at]))
            }
            _ if a.len() == 1 => self.fma(a[0], b[0], total),
            _ => {
                let mut sum = each(|at| a[0][at] * b[0][at]);
                for (a, b) in a.iter().zip(b).skip(1) {
                    sum = each(|at| sum[at] + a[at] * b[at]);
                }
                each(|at| f64::from((sum[at] + total[at]) as f32))
            }
        }
    }

    #[inline(always)]
    fn finish(&self, total: Numbers) -> Bits {
        let (format, flips) =
            (if self.is_double() { Format::F64 } else { Format::F32 }, u64::from(self.0.flipped_bits()));
        let bits = |number: f64| if number.is_nan() { format.default_nan() } else { format.encode(number) ^ flips };
        let [mut low, mut high]: Bits = Default::default();
        for ((low, high), number) in low.as_flattened_mut().iter_mut().zip(high.as_flattened_mut()).zip(total) {
            (*low, *high) = (bits(number) as u32, (bits(number) >> 32) as u32);
        }
        [low, high]
    }
}

impl Floats<'_> {
    #[inline(always)]
    fn is_double(&self) -> bool {
        self.0.result == Element::F64
    }

    /// An adder without denormals takes each for +0.
    #[inline(always)]
    fn as_input(&self, element: Element, numbers: Numbers) -> Numbers {
        let smallest = f64::from_bits(u64::from(1024 - element.encoding().bias) << 52);
        let is_lost =
            |number: f64| matches!(self.0.sum, Sum::Pairwise { .. }) && number != 0.0 && number.abs() < smallest;
        each(|at| if is_lost(numbers[at]) { 0.0 } else { numbers[at] })
    }

    #[inline(always)]
    fn fma(&self, a: Numbers, b: Numbers, c: Numbers) -> Numbers {
        match self.0.factors[0] {
            Element::F64 => each(|at| a[at].mul_add(b[at], c[at])),
            Element::F32 => each(|at| (a[at] as f32).mul_add(b[at] as f32, c[at] as f32).into()),
            _ => each(|at| f64::from((a[at] * b[at] + c[at]) as f32)),
        }
    }

    /// A chain of fused steps. Unless the bound is [`Bound::Either`], each that rounds is then off by one more unit in
    /// the last place. The last is off by two, so that it matters where one product ends and the next begins.
    #[inline(always)]
    fn at_bound(
        &self,
        bound: Bound,
        mut total: Numbers,
        [a, b]: [&[Numbers]; 2],
        scales: Option<[Pair; 2]>,
    ) -> Numbers {
        let power =
            |byte: u32| if byte == 0xff { f64::NAN } else { f64::from_bits(u64::from(byte + 1023 - 127) << 52) };
        let scale = match scales {
            Some([a, b]) => each(|at| power(a.as_flattened()[at]) * power(b.as_flattened()[at])),
            None => [1.0; 2 * WAVES],
        };
        let (unit, smallest, largest): (i64, _, _) = if self.is_double() {
            (1, f64::MIN_POSITIVE, f64::MAX)
        } else {
            (1 << 29, f32::MIN_POSITIVE.into(), f32::MAX.into())
        };
        let error = match bound {
            Bound::Either => 0,
            Bound::TowardZero => -unit,
            Bound::AwayFromZero => unit,
        };
        for (n, (x, y)) in a.iter().zip(b).enumerate() {
            let (x, error) = (each(|at| x[at] * scale[at]), error << u32::from(n + 1 == a.len()));
            let sum = self.fma(x, *y, total);
            total = each(|at| {
                let is_exact =
                    x[at].mul_add(y[at], total[at] - sum[at]) == 0.0 && x[at].mul_add(y[at], -sum[at]) == -total[at];
                let off = f64::from_bits(sum[at].to_bits().wrapping_add_signed(error));
                let is_in_range = |number: f64| (smallest..=largest).contains(&number.abs());
                if !is_exact && is_in_range(sum[at]) && is_in_range(off) { off } else { sum[at] }
            });
        }
        total
    }
}

/// Rounded to an f32, with a denormal as the zero of its sign.
#[inline(always)]
fn flushed(number: f64) -> f64 {
    let single = number as f32;
    (if single.abs() < f32::MIN_POSITIVE { 0f32.copysign(single) } else { single }).into()
}
