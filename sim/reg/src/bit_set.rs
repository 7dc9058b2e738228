//! Sets of registers, and of things like them, that are cheap to copy and to combine.

use std::marker::PhantomData;
use std::ops::{BitAnd, BitOr, BitOrAssign, Range, Sub};

const WORDS: usize = 12;

/// What a [`BitSet`] can hold: something with a bit of its own, below 768.
pub trait Member: Copy {
    fn bit(self) -> usize;

    /// `None` for a bit that stands for nothing.
    fn of_bit(bit: usize) -> Option<Self>;
}

/// `|`, `&` and `-` are union, intersection and difference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitSet<T>([u64; WORDS], PhantomData<T>);

impl<T: Member> BitSet<T> {
    pub const NONE: Self = Self::span(0..0);
    pub const ALL: Self = Self::span(0..64 * WORDS);

    pub const fn span(Range { mut start, end }: Range<usize>) -> Self {
        let mut words = [0; WORDS];
        while start < end {
            words[start / 64] |= 1 << (start % 64);
            start += 1;
        }
        BitSet(words, PhantomData)
    }

    #[inline]
    pub fn has(&self, member: T) -> bool {
        let bit = member.bit();
        self.0[bit / 64] >> (bit % 64) & 1 == 1
    }

    pub fn is_empty(&self) -> bool {
        self.0 == [0; WORDS]
    }

    /// Whether the two have a member in common.
    pub fn meets(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    /// In the order of their bits.
    pub fn iter(self) -> impl Iterator<Item = T> {
        let bits = |(word, base): (u64, usize)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| base + rest.trailing_zeros() as usize)
        };
        self.0.into_iter().zip((0..).step_by(64)).flat_map(bits).filter_map(T::of_bit)
    }

    fn zip(self, other: Self, op: impl Fn(u64, u64) -> u64) -> Self {
        BitSet(std::array::from_fn(|n| op(self.0[n], other.0[n])), PhantomData)
    }
}

impl<T: Member> Default for BitSet<T> {
    fn default() -> Self {
        Self::NONE
    }
}

impl<T: Member> FromIterator<T> for BitSet<T> {
    fn from_iter<I: IntoIterator<Item = T>>(members: I) -> Self {
        let mut set = Self::NONE;
        members.into_iter().map(T::bit).for_each(|bit| set.0[bit / 64] |= 1 << (bit % 64));
        set
    }
}

/// The union.
impl<T: Member> FromIterator<Self> for BitSet<T> {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        sets.into_iter().fold(Self::NONE, Self::bitor)
    }
}

impl<T: Member> BitAnd for BitSet<T> {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        self.zip(other, |a, b| a & b)
    }
}

impl<T: Member> BitOr for BitSet<T> {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.zip(other, |a, b| a | b)
    }
}

impl<T: Member> BitOrAssign for BitSet<T> {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl<T: Member> Sub for BitSet<T> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.zip(other, |a, b| a & !b)
    }
}
