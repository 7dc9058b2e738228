//! Every matrix product at each vector width: against the textbook's sum, and against its adder on plain numbers.

use proptest::prelude::*;
use waveproof_sim::engine::{Simd, WAVES};
use waveproof_sim::reg::Reg;
use waveproof_sim::target::{Target, Wave};
use waveproof_sim::uop::matrix::{Index, Product, Sum};
use waveproof_sim::uop::{Builder, Dot, Element, Folding, Program, Signed, Step};
use waveproof_sim::{asm, isa};

use crate::{Words, config, run};

fn products() -> Vec<(Product, Wave)> {
    let wide = ["gfx1100", "gfx1200"].map(|name| Target::new(name, Some(Wave::W64)).unwrap());
    let mut products = Vec::new();
    for target in Target::representatives().chain(wide) {
        let texts = asm::samples(target).into_iter().filter(|text| text.contains("ma"));
        let instructions = texts.filter_map(|text| asm::parse_instruction(&text, target).ok());
        for product in instructions.filter_map(|instruction| isa::product(&instruction, target)) {
            let own = (product, target.wave());
            products.extend((!products.contains(&own)).then_some(own));
        }
    }
    products
}

/// One wave's operands, by word and lane.
struct Operands<'p> {
    product: &'p Product,
    words: Vec<[u32; 64]>,
}

impl Operands<'_> {
    fn new<'p>(product: &'p Product, mut element: impl FnMut(Element) -> u64, words: &mut Words) -> Operands<'p> {
        let mut all = Vec::new();
        for matrix in 0..3 {
            let (first, bits) = (32 * all.len(), product.element(matrix).bits() as usize);
            all.resize(all.len() + product.words(matrix), [0; 64]);
            for (lane, slot) in (0..64).flat_map(|lane| (0..product.slots(matrix)).map(move |slot| (lane, slot))) {
                let value = element(product.element(matrix));
                for (n, bit) in (first + slot * bits..).take(bits).enumerate() {
                    all[bit / 32][lane] |= (value >> n & 1) as u32 * (1 << (bit % 32));
                }
            }
        }
        all.extend(product.is_sparse.then(|| [0; 64].map(|_| words.any())));
        all.extend(product.scales.iter().flatten().map(|_| [0; 64].map(|_| 127 + words.any() % 2)));
        all.push([0; 64]);
        Operands { product, words: all }
    }

    fn word(&self, matrix: usize, word: usize, lane: usize) -> u32 {
        self.words[(0..matrix).map(|earlier| self.product.words(earlier)).sum::<usize>() + word][lane]
    }

    fn element(&self, matrix: usize, index: Index) -> u64 {
        element_in(self.product, matrix, index, |word, lane| self.word(matrix, word, lane))
    }

    /// The factors of each of a result's products, and their scales.
    fn terms(&self, result: Index) -> Vec<([u64; 2], [u32; 2])> {
        let (product, result) = (self.product, Index { reader: self.product.place(2, result).lane, ..result });
        let term = |depth: usize| {
            let (left, place) = (Index { depth, ..result }, product.place(0, Index { depth, ..result }));
            let chosen = || depth / 2 * 4 + (self.word(3, 0, place.lane) >> (2 * place.slot) & 3) as usize;
            let right = Index { depth: if product.is_sparse { chosen() } else { depth }, ..result };
            let scale = |matrix| product.scale_lane(matrix, left).map_or(127, |lane| self.word(3, matrix, lane));
            ([self.element(0, left), self.element(1, right)], [0, 1].map(scale))
        };
        (0..product.terms()).map(term).collect()
    }
}

fn element_in(product: &Product, matrix: usize, index: Index, word: impl Fn(usize, usize) -> u32) -> u64 {
    let (place, bits) = (product.place(matrix, index), product.element(matrix).bits() as usize);
    (place.slot * bits..)
        .take(bits)
        .zip(0..)
        .map(|(bit, n)| u64::from(word(bit / 32, place.lane) >> (bit % 32) & 1) << n)
        .sum()
}

/// Some of the results, with the operands in one wave and zeros in the others.
fn results(operands: &Operands, wave: Wave, words: &mut Words) -> Vec<(Index, u64)> {
    let (product, builder, own) = (operands.product, Builder::new(Folding::Off), words.any() as usize % WAVES);
    let items = builder.matrix_product(product, (0..operands.words.len()).map(|n| builder.read(Reg::V(n as u8))));
    let writes = items.iter().zip(0..).map(|(item, n)| (Reg::A(n), item.id())).collect();
    let program = Program::straight(wave, builder.take(), writes);
    let input = |reg, wave, lane: usize| match reg {
        Reg::V(n) if wave == own => operands.words[usize::from(n)][lane],
        _ => 0,
    };
    let all = |simd| {
        let machine = run(&program, simd, input);
        let word = |n: usize, lane| machine.reg(Reg::A(n as u8)).unwrap().get(own, lane);
        product.results().map(|index| element_in(product, 2, index, word)).collect::<Vec<_>>()
    };
    let widest = all(Simd::widest());
    for simd in Simd::available().skip(1) {
        assert!(all(simd) == widest, "{product:?} differs with {}", simd.name());
    }
    product.results().zip(widest).filter(|_| words.any().is_multiple_of(16)).collect()
}

proptest! {
    #![proptest_config(config(1))]

    #[test]
    fn small_whole_numbers_sum_exactly(seed: [u8; 32]) {
        let (mut words, mut numbers, products) = (Words::new(seed), Words::new(seed), products());
        assert!(products.len() > 150, "{}", products.len());
        for (product, wave) in &products {
            let operands = Operands::new(product, |element| element.whole_number(1 + numbers.any() % 3), &mut words);
            let number = |matrix, bits| match product.element(matrix) {
                element if element.is_float() => element.decode(bits),
                _ => bits as f64,
            };
            for (index, got) in results(&operands, *wave, &mut words) {
                let term = |([a, b], [x, y]): ([u64; 2], [u32; 2])| number(0, a) * number(1, b) * f64::from(1 << (x + y - 254));
                let wanted = number(2, operands.element(2, index)) + operands.terms(index).into_iter().map(term).sum::<f64>();
                assert_eq!(number(2, got), wanted, "{index:?} of {product:?}");
            }
        }
    }

    #[test]
    fn any_bits_sum_as_the_adder_sums_plain_numbers(seed: [u8; 32]) {
        let (mut words, mut numbers) = (Words::new(seed), Words::new(seed));
        for ((product, wave), rarity) in products().iter().flat_map(|it| [(it, 2), (it, 200)]) {
            let Sum::Aligned(adder) = product.sum else { continue };
            let dot = Dot { adder, factors: product.factors, result: product.result };
            let element = |element: Element| match numbers.any() % rarity {
                0 => u64::from(numbers.edgy()),
                _ => element.whole_number(2) ^ u64::from(numbers.any() & (u32::MAX >> (36 - element.bits().max(5)) | 1 << (element.bits() - 1))),
            };
            let operands = Operands::new(product, element, &mut words);
            for (index, got) in results(&operands, *wave, &mut words) {
                let step = |addend, terms: &[([u64; 2], [u32; 2])]| {
                    let [a, b] = [0, 1].map(|n| terms.iter().map(|(factors, _)| dot.factor(n, Signed(factors[n] as i32))).collect::<Vec<_>>());
                    let scales = product.scales.as_ref().map(|_| terms[0].1.map(|scale| Signed(scale as i32)));
                    dot.step(&Step { factors: [&a, &b], addend, scales, saturates: Signed(0) })
                };
                let wanted = operands.terms(index).chunks(dot.step_length()).fold(Signed(operands.element(2, index) as i32), step);
                assert_eq!(got as i32, wanted.0, "{index:?} of {product:?}");
            }
        }
    }
}
