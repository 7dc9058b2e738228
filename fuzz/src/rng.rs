//! Random choices that are the same on every host.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

pub struct Rng(Xoshiro256PlusPlus);

impl Rng {
    /// Each seed has its own unrelated streams.
    pub fn new(seed: u64, stream: u64) -> Rng {
        let base: u64 = Xoshiro256PlusPlus::seed_from_u64(seed).random();
        Rng(Xoshiro256PlusPlus::seed_from_u64(base ^ stream))
    }

    pub fn bits(&mut self) -> u64 {
        self.0.random()
    }

    pub fn below(&mut self, limit: u32) -> u32 {
        self.0.random_range(0..limit)
    }

    /// Both ends are included.
    pub fn between(&mut self, low: u32, high: u32) -> u32 {
        self.0.random_range(low..=high)
    }

    pub fn percent(&mut self, chance: u32) -> bool {
        self.below(100) < chance
    }

    pub fn choose<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len().max(1) as u32) as usize)
    }

    /// One of a list that is not empty.
    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len() as u32) as usize]
    }

    /// One of the words of a text.
    pub fn word(&mut self, words: &'static str) -> &'static str {
        self.pick(&words.split(' ').collect::<Vec<_>>())
    }

    /// A number of `width` bits, of the kinds that compilers treat specially.
    pub fn integer(&mut self, width: u32) -> u128 {
        let power = 1u128 << self.boundary(width);
        let value = match self.below(12) {
            0 => self.pick(&[0, 1, u128::MAX]),
            1 | 2 => self.between(1, 65).into(),
            3 => u128::from(self.between(1, 17)).wrapping_neg(),
            4 => power,
            5 | 6 => power - 1,
            7 => power.wrapping_neg(),
            8 => (power - 1) << self.boundary(width),
            9 => self.byte_mask(width),
            10 => self.pick(&[1, u128::MAX]).wrapping_mul(u128::from(self.bits()) % power),
            _ => u128::from(self.bits()) << 64 | u128::from(self.bits()),
        };
        value & u128::MAX >> (128 - width)
    }

    /// Each byte is all zeros or all ones.
    pub fn byte_mask(&mut self, width: u32) -> u128 {
        (0..width.div_ceil(8)).fold(0, |mask, _| mask << 8 | self.pick(&[0, 0xff])) & u128::MAX >> (128 - width)
    }

    /// A bit's position, often at or beside the end of a byte.
    pub fn boundary(&mut self, width: u32) -> u32 {
        let byte = 8 * self.between(1, width.div_ceil(8));
        let any = self.below(width);
        Some(self.pick(&[byte, byte, byte - 1, any, any])).filter(|&bit| bit < width).unwrap_or(any)
    }
}

/// FNV-1a, for names that must stay the same in every release.
pub fn digest(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}
