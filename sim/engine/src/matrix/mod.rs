//! Runs a matrix product.
//!
//! The waves lie side by side, so that this needs no shuffle either: an element is a row, and a product is the
//! textbook's loops over those. A and B are taken apart once, and each result then sums its products a run at a time.

mod floats;
mod integers;
mod wiring;

use fearless_simd::Simd;
use waveproof_uop::matrix::Sum;
use waveproof_uop::{Adder, Dot, Element};

use self::floats::Floats;
use self::integers::{Aligned, Integers};
use self::wiring::Field;
pub(crate) use self::wiring::Wiring;
use crate::simd::Vectorised;
use crate::{Column, Row, WAVES, Words};

/// A word for each of two results, which are worked out together.
type Pair = [Words; 2];
/// An element in the low bits of the first word, or an f64 in both.
type Bits = [Pair; 2];

/// One way to add products up, for all waves at once.
trait Accumulator {
    type Factor: Copy;
    type Total: Copy;

    /// How many products go into one step.
    fn run(&self) -> usize;
    /// The format of A, B or C.
    fn element(&self, matrix: usize) -> Element;
    /// An element of A or B.
    fn factor(&self, matrix: usize, bits: Bits) -> Self::Factor;
    /// `if_set` in the waves whose word has this bit.
    fn choose(&self, words: Pair, bit: u32, if_set: Self::Factor, if_clear: Self::Factor) -> Self::Factor;
    fn start(&self, addend: Bits) -> Self::Total;
    fn step(&self, total: Self::Total, factors: [&[Self::Factor]; 2], scales: Option<[Pair; 2]>) -> Self::Total;
    fn finish(&self, total: Self::Total) -> Bits;
}

pub(crate) struct Multiplication<'m> {
    pub wiring: &'m Wiring,
    pub operands: &'m [Column<'m>],
    /// None of them is an operand.
    pub results: &'m [Column<'m>],
}

impl Vectorised for Multiplication<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, token: S) {
        let product = self.wiring.product;
        let saturates = self.operands[self.operands.len() - 1].row(0).get();
        let saturates = [saturates; 2];
        match product.sum {
            Sum::Aligned(adder) => {
                let dot = Dot { adder, factors: product.factors, result: product.result };
                let run = dot.step_length().min(product.terms());
                // Where `dot` is a constant, a step is unrolled and has no choices left in it.
                macro_rules! specialised {
                    ($($adder:ident: $($factor:ident)*;)*) => {$($({
                        const DOT: Dot = Dot { adder: Adder::$adder, factors: [Element::$factor; 2], result: Element::F32 };
                        if dot == DOT && run == DOT.step_length() {
                            return token.vectorize(
                                #[inline(always)]
                                || self.multiply(&Aligned { token, dot: DOT, run: DOT.step_length(), saturates }),
                            );
                        }
                    })*)*};
                }
                // These are what real kernels spend their time in. Narrow vectors would gain little for their code.
                if const { size_of::<S::u32s>() >= 32 } {
                    specialised!(Rdna3: F16 Bf16; Rdna4: F16 Bf16 Fp8; Cdna3: F16 Bf16 Fp8Fnuz; Cdna4: F16 Bf16;);
                }
                self.multiply(&Aligned { token, dot, run, saturates });
            }
            Sum::Integer { run } => self.multiply(&Integers { token, product, run, saturates }),
            Sum::Fused { .. } | Sum::Pairwise { .. } | Sum::AtBound(_) => self.multiply(&Floats(product)),
        }
    }
}

impl Multiplication<'_> {
    /// Loops stand in for iterators here, which would not be compiled for the vector width.
    #[inline(always)]
    fn multiply<A: Accumulator>(&self, accumulator: &A) {
        let (Wiring { product, lines, cells, .. }, run) = (self.wiring, accumulator.run());
        let (a, b) = (self.factors(accumulator, 0), self.factors(accumulator, 1));
        let (terms, mut chosen) = (product.terms(), b[..run].to_vec());
        for cell in cells {
            let mut total = accumulator.start(self.read(cell.fields, accumulator.element(2)));
            for first in (0..terms / run).map(|step| step * run) {
                let (row, column) =
                    (usize::from(cell.row) * terms + first, usize::from(cell.column) * product.depth + first);
                let mut right = &b[column..];
                if product.is_sparse {
                    self.choose(accumulator, &lines[0][row..], &right[first..], &mut chosen);
                    right = &chosen;
                }
                let scales = match &self.wiring.scale_lanes {
                    // Only the narrow formats have any, and so the others' loops need no test.
                    Some([of_a, of_b]) if accumulator.element(0).bits() <= 8 => {
                        Some([self.extra(0, of_a[row]), self.extra(1, of_b[column])])
                    }
                    _ => None,
                };
                total = accumulator.step(total, [&a[row..][..run], &right[..run]], scales);
            }
            let [low, high] = accumulator.finish(total);
            self.write(cell.fields[0], accumulator.element(2), [low[0], high[0]]);
            self.write(cell.fields[1], accumulator.element(2), [low[1], high[1]]);
        }
    }

    #[inline(always)]
    fn factors<A: Accumulator>(&self, accumulator: &A, matrix: usize) -> Vec<A::Factor> {
        let mut factors = Vec::with_capacity(self.wiring.lines[matrix].len());
        for &fields in &self.wiring.lines[matrix] {
            factors.push(accumulator.factor(matrix, self.read(fields, accumulator.element(matrix))));
        }
        factors
    }

    /// The elements of a column of B that those of a sparse row of A meet.
    #[inline(always)]
    fn choose<A: Accumulator>(
        &self,
        accumulator: &A,
        row: &[[Field; 2]],
        column: &[A::Factor],
        chosen: &mut [A::Factor],
    ) {
        for (n, (chosen, [field, _])) in chosen.iter_mut().zip(row).enumerate() {
            let (index, bit) = (self.extra(0, [field.lane; 2]), 2 * u32::from(field.slot));
            let four = &column[n / 2 * 4..][..4];
            let (lower, upper) =
                (accumulator.choose(index, bit, four[1], four[0]), accumulator.choose(index, bit, four[3], four[2]));
            *chosen = accumulator.choose(index, bit + 1, upper, lower);
        }
    }

    #[inline(always)]
    fn extra(&self, word: usize, lanes: [u8; 2]) -> Pair {
        let column = self.operands[self.wiring.extra + word];
        [column.row(lanes[0].into()).get(), column.row(lanes[1].into()).get()]
    }

    #[inline(always)]
    fn read(&self, fields: [Field; 2], element: Element) -> Bits {
        let (first, second) = (self.read_one(fields[0], element), self.read_one(fields[1], element));
        [[first[0], second[0]], [first[1], second[1]]]
    }

    /// The bits above an element are those of its neighbours.
    #[inline(always)]
    fn read_one(&self, field: Field, element: Element) -> [Words; 2] {
        let (word, lane, shift) = (usize::from(field.word), usize::from(field.lane), u32::from(field.shift) % 32);
        let low = self.operands[word].row(lane).get();
        if 32 % element.bits() == 0 || shift + element.bits() <= 32 {
            return [Row::each(|wave| low[wave] >> shift), [0; WAVES]];
        }
        let high = self.operands[word + 1].row(lane).get();
        [Row::each(|wave| low[wave] >> shift | high[wave] << 1 << (31 - shift)), high]
    }

    /// The lower half of a word comes before its upper half.
    #[inline(always)]
    fn write(&self, field: Field, element: Element, [low, high]: [Words; 2]) {
        let (word, lane) = (usize::from(field.word) - self.wiring.addend, usize::from(field.lane));
        let row = self.results[word].row(lane);
        if element.bits() == 16 && field.shift == 16 {
            let lower = row.get();
            return row.set(Row::each(|wave| lower[wave] | low[wave] << 16));
        }
        row.set(low);
        if element.bits() == 64 {
            self.results[word + 1].row(lane).set(high);
        }
    }
}
