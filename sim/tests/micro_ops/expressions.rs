//! Folding changes no value, known bits are true, and wide integers add up.

use proptest::prelude::*;
use waveproof_sim::engine::Simd;
use waveproof_sim::reg::Reg;
use waveproof_sim::target::Wave;
use waveproof_sim::uop::{Bit, Builder, Float, Folding, Format, Int, KnownBits, Mode, Program};

use crate::{Inputs, Words, config, places, run, waves};

/// Builds the same random expressions for either setting. Operands are mostly recent values and a few constants, so
/// that the shapes that fold are common.
fn expressions(seed: [u8; 32], wave: Wave, folding: Folding) -> (Program, Vec<KnownBits>) {
    const CONSTANTS: [u32; 14] = [0, 1, 2, 8, 16, 24, 31, 32, 63, 0xff, 0xffff, 0xffff_0000, 1 << 31, !0];
    let (builder, mut random) = (Builder::new(folding), Words::new(seed));
    let mut pick = |count: usize| random.any() as usize % count;
    let mut uniform = vec![builder.read(Reg::S(0)), builder.read(Reg::S(1)), builder.word(0), builder.word(!0)];
    let mut words = vec![builder.read(Reg::V(0)), builder.read(Reg::V(1)), uniform[0], builder.lane_id()];
    let mut bits = vec![builder.bit(true), builder.bit(false), uniform[1].bit(0), words[0].bit(0)];
    for _ in 0..60 {
        let mut word = || match pick(8) {
            0..3 => builder.word(CONSTANTS[pick(CONSTANTS.len())]),
            3..6 => words[words.len() - 1 - pick(2)],
            _ => words[pick(words.len())],
        };
        let [a, b, c] = [word(), word(), word()];
        let [p, q]: [Bit; 2] = [bits[bits.len() - 1 - pick(3)], bits[pick(bits.len())]];
        let flushing = Mode(builder.word(0));
        match pick(28) {
            n @ 0..16 => words.push(
                [
                    a & b,
                    a & b,
                    a | b,
                    a | b,
                    a ^ b,
                    !a,
                    a + b,
                    a - b,
                    a * b,
                    a << b,
                    a << b,
                    a >> b,
                    a >> b,
                    (a.signed() >> b).unsigned(),
                    p.select(a, b),
                    p.select(q.select(a, c), b),
                ][n],
            ),
            16 => words.push(
                [a.count_ones(), a.leading_zeros(), a.widening_mul(b).word(1), a.signed().widening_mul(b).word(1)]
                    [pick(4)],
            ),
            17 => words.push(a.read_lane(b)),
            18 => words.push(Float::new(a.join(b), Format::F64, flushing).input().input().bits().word(pick(2))),
            19 => words.push(Float::new(a, Format::F16, flushing).input().bits()),
            20 | 21 => {
                uniform.extend(p.ballot(wave).words());
                words.push(uniform[uniform.len() - 1]);
            }
            22 | 23 => {
                let first = if pick(2) == 0 { uniform.len() - wave.mask_words() } else { pick(uniform.len()) };
                let high = uniform[if pick(4) == 0 { first } else { uniform.len() - 1 }];
                bits.push(uniform[first].join(high).resize(wave.mask_words()).lane_bit());
            }
            _ => bits.push([a.eq(b), a.lt(b), a.signed().lt(b), p & q, p | q, p ^ q, !p][pick(7)]),
        }
    }
    words.extend(bits.into_iter().map(Bit::int));
    let (writes, known) = (0..).zip(words).map(|(n, word)| ((Reg::A(n), word.id()), word.known())).unzip();
    (Program::straight(wave, builder.take(), writes), known)
}

fn wide(builder: &Builder, value: u128, words: usize, signed: bool) -> Int<'_> {
    builder.long(value as u64).join(builder.long((value >> 64) as u64)).resize(words).with_sign(signed)
}

fn edgy_u128() -> impl Strategy<Value = u128> {
    let word = prop_oneof![Just(0), Just(1), Just(u32::MAX), Just(1 << 31), any::<u32>()];
    [word.clone(), word.clone(), word.clone(), word]
        .prop_map(|words| words.into_iter().fold(0, |high, word| high << 32 | u128::from(word)))
}

proptest! {
    #![proptest_config(config(3000))]

    #[test]
    fn folding_keeps_every_value_and_known_bits_hold(seed: [u8; 32], wave in waves()) {
        static INPUTS: std::sync::LazyLock<Inputs> = std::sync::LazyLock::new(|| {
            let mut words = Words::new([7; 32]);
            Inputs::new(|| words.edgy())
        });
        let [(folded, known), (unfolded, _)] = [Folding::On, Folding::Off].map(|folding| expressions(seed, wave, folding));
        let machines = [&folded, &unfolded].map(|program| run(program, Simd::widest(), |reg, wave, lane| INPUTS.get(reg, wave, lane)));
        for (n, known) in (0..).zip(known) {
            let [got, expected] = machines.each_ref().map(|machine| machine.reg(Reg::A(n)).unwrap());
            let holds = |(wave, lane)| got.get(wave, lane) == expected.get(wave, lane) && known.impose(got.get(wave, lane)) == got.get(wave, lane);
            prop_assert!(places(wave.lanes()).all(holds), "value {}", n);
        }
    }

    #[test]
    fn wide_integers_agree_with_rust(x in edgy_u128(), y in edgy_u128(), words in prop::sample::select(&[1usize, 2, 4]), signed: bool, amount: u8) {
        let builder = Builder::new(Folding::On);
        let (a, b, bits) = (wide(&builder, x, words, signed), wide(&builder, y, words, signed), 32 * words as u32);
        let value = |int: Int| int.words().rfold(0, |high, word| high << 32 | u128::from(word.constant().unwrap()));
        let (x, y, all) = (value(a), value(b), u128::MAX >> (128 - bits));
        let extended = |value: u128| (value << (128 - bits)) as i128 >> (128 - bits);
        let (n, by) = (builder.word(amount.into()), u32::from(amount) % bits);
        let right = if signed { (extended(x) >> by) as u128 } else { x >> by };
        let expected = [x.wrapping_add(y), x.wrapping_sub(y), x.wrapping_mul(y), x << by, right, x.reverse_bits() >> (128 - bits)];
        prop_assert_eq!([a + b, a - b, a * b, a << n, a >> n, a.reverse_bits()].map(value), expected.map(|value| value & all));
        let counts = [x.count_ones(), x.leading_zeros() - (128 - bits), x.trailing_zeros().min(bits)];
        prop_assert_eq!([a.count_ones(), a.leading_zeros(), a.trailing_zeros()].map(value), counts.map(u128::from));
        let (set, less) = (builder.bit(true), if signed { extended(x) < extended(y) } else { x < y });
        let conditions = [a.lt(b), a.eq(b), a.carrying_add(b, set).1, a.borrowing_sub(b, set).1];
        prop_assert_eq!(conditions.map(Bit::constant), [less, x == y, x >= all - y, x <= y].map(Some));
    }
}
