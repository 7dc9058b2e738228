//! Runs a matrix product.
//!
//! The waves lie side by side, so that this needs no shuffle either: an element is a row, and a product is the
//! textbook's loops over those. A and B are taken apart once, and then each result gets one run of products in turn.

mod floats;
mod integers;
mod wiring;

use fearless_simd::Simd;
use waveproof_uop::Dot;
use waveproof_uop::matrix::{Place, Sum};

use self::floats::Floats;
use self::integers::{Aligned, Integers};
pub(crate) use self::wiring::Wiring;
use crate::simd::Vectorised;
use crate::{Column, Row, WAVES, Words};

/// An element in the low bits of the first word, or an f64 in both.
type Bits = [Words; 2];

/// One way to add products up, for all waves at once.
trait Accumulator {
    type Factor: Copy;
    type Total: Copy;

    /// How many products go into one step.
    fn run(&self) -> usize;
    /// An element of A or B.
    fn factor(&self, matrix: usize, bits: Bits) -> Self::Factor;
    /// `if_set` in the waves whose word has this bit.
    fn choose(&self, words: Words, bit: u32, if_set: Self::Factor, if_clear: Self::Factor) -> Self::Factor;
    fn start(&self, addend: Bits) -> Self::Total;
    fn step(&self, total: Self::Total, factors: [&[Self::Factor]; 2], scales: Option<[Words; 2]>) -> Self::Total;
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
        match product.sum {
            Sum::Aligned(adder) => {
                let dot = Dot { adder, factors: product.factors, result: product.result };
                self.multiply(&Aligned { token, dot, saturates });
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
        let Wiring { product, lines, scale_lanes, cells, first_words } = self.wiring;
        let (terms, depth, extra) = (product.terms(), product.depth, &self.operands[first_words[3]..]);
        let mut factors = [Vec::with_capacity(lines[0].len()), Vec::with_capacity(lines[1].len())];
        for (matrix, places) in lines.iter().enumerate() {
            for &place in places {
                factors[matrix].push(accumulator.factor(matrix, self.read(matrix, place)));
            }
        }
        let mut totals = Vec::with_capacity(cells.len());
        for cell in cells {
            totals.push(accumulator.start(self.read(2, cell.place)));
        }
        let run = accumulator.run().min(terms);
        let mut chosen = factors[1][..run].to_vec();
        for first in (0..terms / run).map(|step| step * run) {
            for (cell, total) in cells.iter().zip(&mut totals) {
                let (a, b) = (cell.row * terms + first, cell.column * depth + first);
                for (n, chosen) in chosen.iter_mut().enumerate().take(if product.is_sparse { run } else { 0 }) {
                    let (place, four) = (lines[0][a + n], &factors[1][b + first + n / 2 * 4..][..4]);
                    let (index, bit) = (extra[0].row(place.lane).get(), 2 * place.slot as u32);
                    let lower = accumulator.choose(index, bit, four[1], four[0]);
                    *chosen =
                        accumulator.choose(index, bit + 1, accumulator.choose(index, bit, four[3], four[2]), lower);
                }
                let scales = match scale_lanes {
                    Some([of_a, of_b]) => Some([extra[0].row(of_a[a]).get(), extra[1].row(of_b[b]).get()]),
                    None => None,
                };
                let column = if product.is_sparse { &chosen[..] } else { &factors[1][b..b + run] };
                *total = accumulator.step(*total, [&factors[0][a..a + run], column], scales);
            }
        }
        for (cell, total) in cells.iter().zip(totals) {
            self.write(cell.place, accumulator.finish(total));
        }
    }

    /// The bits above an element are those of its neighbours.
    #[inline(always)]
    fn read(&self, matrix: usize, place: Place) -> Bits {
        let bits = self.wiring.product.element(matrix).bits() as usize;
        let (word, shift) = (self.wiring.first_words[matrix] + place.slot * bits / 32, place.slot * bits % 32);
        let low = self.operands[word].row(place.lane).get();
        let high = if shift + bits > 32 { self.operands[word + 1].row(place.lane).get() } else { [0; WAVES] };
        [Row::each(|wave| low[wave] >> shift | high[wave] << 1 << (31 - shift)), high]
    }

    /// The lower half of a word comes before its upper half.
    #[inline(always)]
    fn write(&self, Place { lane, slot }: Place, [low, high]: Bits) {
        match self.wiring.product.result.bits() {
            16 if slot % 2 == 1 => {
                let row = self.results[slot / 2].row(lane);
                let lower = row.get();
                row.set(Row::each(|wave| lower[wave] | low[wave] << 16));
            }
            16 => self.results[slot / 2].row(lane).set(low),
            32 => self.results[slot].row(lane).set(low),
            _ => {
                self.results[2 * slot].row(lane).set(low);
                self.results[2 * slot + 1].row(lane).set(high);
            }
        }
    }
}
