//! The values that find rare faults.

use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::seq::{IndexedRandom, SliceRandom};
use waveproof_sim::engine::{Row, WAVES, Words};
use waveproof_sim::target::Wave;
use waveproof_sim::uop::Format;

pub const POOL: usize = 2048;
pub const NOISE_MASKS: usize = 256;
pub const EXEC_MASKS: usize = 256;
const CHOICES: usize = 64;

/// Shuffled, and padded so that a row can be read from any place.
pub struct Pool {
    pub values: [u32; POOL + WAVES],
    /// Which bits of a value to randomise: mostly none or all.
    pub noise_masks: [u32; NOISE_MASKS + WAVES],
    /// The low and the high words of every single lane, and of a selection of other shapes.
    pub exec_words: [[u32; EXEC_MASKS + WAVES]; 2],
    /// How often something happens in a trial, as a fraction of a word's range: never, now and then, or always.
    pub frequencies: [u32; CHOICES + WAVES],
    /// What to add to a value to get one that is equal to it, or nearly.
    pub nearness: [u32; CHOICES + WAVES],
    random_rows: [Words; CHOICES / 4],
}

impl Pool {
    pub fn new(constants: &[u32], formats: &[Format], wave: Wave, rng: &mut Rng) -> Pool {
        let common = [0, 0, 0, 1, 1, !0, !0, 2, 1 << 31, 1 << 31, !(1 << 31), !1];
        let families = [
            (5, common.to_vec()),
            (2, (0..=65).chain((1..=17).map(u32::wrapping_neg)).collect()),
            (3, bit_patterns()),
            (2, byte_patterns(rng)),
            (if formats.is_empty() { 0 } else { 5 }, formats.iter().flat_map(|&format| floats(format, rng)).collect()),
            (
                if constants.is_empty() { 0 } else { 4 },
                constants.iter().flat_map(|&constant| neighbours(constant)).collect(),
            ),
        ];
        let total: usize = families.iter().map(|(weight, _)| weight).sum();
        let mut values = [0; POOL + WAVES];
        let mut free = values.iter_mut();
        for (weight, mut family) in families {
            // Cycling gives each member of a family a place, which sampling would not.
            family.shuffle(rng);
            family
                .iter()
                .cycle()
                .take((POOL + WAVES) * weight / total)
                .zip(&mut free)
                .for_each(|(&value, slot)| *slot = value);
        }
        values.shuffle(rng);

        let noise_masks = std::array::from_fn(|_| match rng.random_range(0..16) {
            0..8 => 0,
            8..12 => !0,
            12 | 13 => u32::MAX >> rng.random_range(1..32),
            14 => u32::MAX << rng.random_range(1..32),
            _ => 1 << rng.random_range(0..32),
        });
        let exec_masks = exec_masks(wave, rng);
        let exec_words = [0, 32].map(|shift| std::array::from_fn(|n| (exec_masks[n % EXEC_MASKS] >> shift) as u32));
        let mut frequencies = std::array::from_fn(|n| [0, 0, 0, 0, 1 << 30, 1 << 30, 1 << 30, !0][n % 8]);
        let mut nearness = std::array::from_fn(|n| [0, 0, 0, 0, 1, !0, 1 << 31, 1 << rng.random_range(0..32)][n % 8]);
        frequencies.shuffle(rng);
        nearness.shuffle(rng);
        Pool { values, noise_masks, exec_words, frequencies, nearness, random_rows: rng.random() }
    }

    /// A row of uniformly random words, from the top 40 bits of a draw.
    #[inline(always)]
    pub fn noise(&self, draw: u64) -> Words {
        let row = &self.random_rows[(draw >> 24) as usize % self.random_rows.len()];
        Row::each(|wave| row[wave].wrapping_add((draw >> 32) as u32))
    }
}

/// Single bits, the masks below them, and their complements.
fn bit_patterns() -> Vec<u32> {
    (0..32).flat_map(|bit| [1 << bit, (1 << bit) - 1, (1 << bit) + 1]).flat_map(|value: u32| [value, !value]).collect()
}

/// Words whose bytes or halves are each at a boundary.
fn byte_patterns(rng: &mut Rng) -> Vec<u32> {
    let masks = (0..16).map(|set: u32| u32::from_le_bytes([0, 1, 2, 3].map(|byte| 0xff * (set >> byte & 1) as u8)));
    let halves = [0, 1, 0x7f, 0x80, 0xff, 0x7fff, 0x8000, 0xffff];
    let pairs = halves.into_iter().flat_map(|high| halves.map(|low| high << 16 | low));
    let bytes = (0..96).map(|_| {
        u32::from_le_bytes(rng.random::<[u8; 4]>().map(|n| [0, 1, 0x7f, 0x80, 0xff, n % 14][usize::from(n) % 6]))
    });
    masks.chain(pairs).chain(bytes).collect()
}

/// A constant of the programs, as it may be compared with, masked by, shifted by or added to an input.
fn neighbours(constant: u32) -> [u32; 10] {
    let [below, above] = [constant.wrapping_sub(1), constant.wrapping_add(1)];
    let shifted = if constant < 32 { u32::MAX << constant } else { constant ^ 1 << 31 };
    [
        constant,
        constant,
        constant,
        below,
        above,
        !constant,
        constant.wrapping_neg(),
        constant << 16,
        constant >> 16,
        shifted,
    ]
}

/// The special values and rounding boundaries of a format, with both signs. For f64, their high words.
fn floats(format: Format, rng: &mut Rng) -> Vec<u32> {
    let numbers = [
        0.25,
        0.5,
        1.0,
        1.5,
        2.0,
        2.5,
        3.0,
        255.0,
        32768.0,
        65504.0,
        65520.0,
        6.103515625e-5,
        8388608.0,
        2147483648.0,
        4294967296.0,
    ];
    let (infinity, smallest_normal) = (format.infinity(), format.fraction_mask() + 1);
    let special = [
        0,
        infinity,
        infinity | format.quiet_bit(),
        infinity | format.quiet_bit() >> 1,
        smallest_normal,
        format.quiet_bit(),
    ];
    let magnitudes = numbers.map(|number| format.encode(number)).into_iter().chain(special).chain(special);
    let near = magnitudes.flat_map(|bits| [bits, bits, bits + 1, bits.saturating_sub(1)]);
    let words: Vec<u32> = near
        .flat_map(|bits| [bits, bits | format.sign()])
        .map(|bits| (bits >> format.bits().saturating_sub(32)) as u32)
        .collect();
    match format {
        Format::F16 => words.iter().map(|low| low | words.choose(rng).map_or(0, |high| high << 16)).collect(),
        _ => words,
    }
}

fn exec_masks(wave: Wave, rng: &mut Rng) -> [u64; EXEC_MASKS] {
    let (lanes, all) = (wave.lanes(), wave.all_lanes());
    let low_half = all >> (lanes / 2);
    let mut masks: [u64; EXEC_MASKS] = std::array::from_fn(|n| {
        let lane = n % lanes;
        all & match n {
            ..64 => 1 << lane,
            64..128 if rng.random() => all >> lane,
            64..128 => all << lane,
            128..136 => 0,
            136..152 => [low_half, !low_half, 0x5555_5555_5555_5555, 0xaaaa_aaaa_aaaa_aaaa][n % 4],
            152..168 => !(1 << rng.random_range(0..lanes)),
            _ => all,
        }
    });
    masks.shuffle(rng);
    masks
}
