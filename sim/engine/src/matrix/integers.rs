//! The sums that are worked out in integers: those of integers, and those of hardware's float adders.

use fearless_simd::Simd;
use waveproof_uop::matrix::Product;
use waveproof_uop::{Dot, Element, Signed, Step, Term};

use super::{Accumulator, Bits, Pair};
use crate::WAVES;
use crate::vector::{Vector, vector, words};

pub(super) struct Aligned<S> {
    pub token: S,
    pub dot: Dot,
    pub run: usize,
    pub saturates: Pair,
}

impl<S: Simd> Accumulator for Aligned<S> {
    type Factor = Term<Vector<S, 2>>;
    type Total = Signed<Vector<S, 2>>;

    #[inline(always)]
    fn run(&self) -> usize {
        self.run
    }

    #[inline(always)]
    fn element(&self, matrix: usize) -> Element {
        if matrix == 2 { self.dot.result } else { self.dot.factors[matrix] }
    }

    #[inline(always)]
    fn factor(&self, matrix: usize, bits: Bits) -> Self::Factor {
        self.dot.factor(matrix, vector(self.token, bits[0]))
    }

    #[inline(always)]
    fn choose(&self, words: Pair, bit: u32, if_set: Self::Factor, if_clear: Self::Factor) -> Self::Factor {
        if_set.unless((vector(self.token, words) & 1 << bit).eq(0), if_clear)
    }

    #[inline(always)]
    fn start(&self, addend: Bits) -> Self::Total {
        vector(self.token, addend[0])
    }

    #[inline(always)]
    fn step(&self, addend: Self::Total, factors: [&[Self::Factor]; 2], scales: Option<[Pair; 2]>) -> Self::Total {
        #[expect(clippy::manual_map, reason = "a closure would not be compiled for the vector width")]
        let scales = match scales {
            Some([a, b]) => Some([vector(self.token, a), vector(self.token, b)]),
            None => None,
        };
        self.dot.step(&Step { factors, addend, scales, saturates: vector(self.token, self.saturates) })
    }

    #[inline(always)]
    fn finish(&self, total: Self::Total) -> Bits {
        [words(total), [[0; WAVES]; 2]]
    }
}

pub(super) struct Integers<'p, S> {
    pub token: S,
    pub product: &'p Product,
    pub run: usize,
    pub saturates: Pair,
}

impl<S: Simd> Accumulator for Integers<'_, S> {
    type Factor = Signed<Vector<S, 2>>;
    type Total = Signed<Vector<S, 2>>;

    #[inline(always)]
    fn run(&self) -> usize {
        self.run
    }

    #[inline(always)]
    fn element(&self, matrix: usize) -> Element {
        self.product.element(matrix)
    }

    #[inline(always)]
    fn factor(&self, matrix: usize, bits: Bits) -> Self::Factor {
        let (element, word) = (self.product.factors[matrix], vector(self.token, bits[0]));
        let unused = 32 - element.bits() as i32;
        if element.is_unsigned() { word & (u32::MAX >> unused) as i32 } else { word << unused >> unused }
    }

    #[inline(always)]
    fn choose(&self, words: Pair, bit: u32, if_set: Self::Factor, if_clear: Self::Factor) -> Self::Factor {
        if_set.unless((vector(self.token, words) & 1 << bit).eq(0), if_clear)
    }

    #[inline(always)]
    fn start(&self, addend: Bits) -> Self::Total {
        vector(self.token, addend[0])
    }

    #[inline(always)]
    fn step(&self, total: Self::Total, [a, b]: [&[Self::Factor]; 2], _: Option<[Pair; 2]>) -> Self::Total {
        let mut products = total.holding(0);
        for (&a, &b) in a.iter().zip(b) {
            products = products + a * b;
        }
        let sum = total + products;
        let overflows = ((sum ^ total) & (sum ^ products) & -vector(self.token, self.saturates)).lt(0);
        sum.unless(overflows, total >> 31 ^ i32::MAX)
    }

    #[inline(always)]
    fn finish(&self, total: Self::Total) -> Bits {
        [words(total ^ self.product.flipped_bits() as i32), [[0; WAVES]; 2]]
    }
}
