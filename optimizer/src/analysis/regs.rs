//! A set of hardware registers, as bits.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use waveproof_sim::reg::Reg::{self, *};

const NAMED: [Reg; 11] = [ExecLo, ExecHi, VccLo, VccHi, Scc, M0, Mode, FlatScratchLo, FlatScratchHi, PcLo, PcHi];
const TTMPS: usize = 16;
const SGPRS: usize = 128;
const VGPRS: usize = 256;
const AGPRS: usize = 512;
const WORDS: usize = 12;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Regs([u64; WORDS]);

impl Regs {
    pub const ALL: Regs = Regs([!0; WORDS]);
    pub const VECTOR: Regs = Regs([0, 0, 0, 0, !0, !0, !0, !0, !0, !0, !0, !0]);

    pub fn contains(&self, reg: Reg) -> bool {
        self.0[place(reg) / 64] >> (place(reg) % 64) & 1 == 1
    }

    pub fn insert(&mut self, reg: Reg) {
        self.0[place(reg) / 64] |= 1 << (place(reg) % 64);
    }

    pub fn is_empty(&self) -> bool {
        *self == Regs::default()
    }

    pub fn meets(&self, other: &Regs) -> bool {
        self.0.iter().zip(other.0).any(|(a, b)| a & b != 0)
    }

    pub fn iter(self) -> impl Iterator<Item = Reg> {
        let bits = self.0.into_iter().enumerate().flat_map(|(index, word)| {
            let rest = std::iter::successors(Some(word), |word| Some(word & word.wrapping_sub(1)));
            rest.take_while(|&word| word != 0).map(move |word| 64 * index + word.trailing_zeros() as usize)
        });
        bits.filter_map(|place| match place {
            AGPRS.. => Some(A((place - AGPRS) as u8)),
            VGPRS.. => Some(V((place - VGPRS) as u8)),
            SGPRS.. => S(0).offset((place - SGPRS) as u8),
            TTMPS.. => Ttmp(0).offset((place - TTMPS) as u8),
            _ => NAMED.get(place).copied(),
        })
    }

    fn zip(self, other: Regs, f: impl Fn(u64, u64) -> u64) -> Regs {
        Regs(std::array::from_fn(|index| f(self.0[index], other.0[index])))
    }
}

/// The registers that are not hardware, which no instruction names, share one spare bit.
#[inline]
fn place(reg: Reg) -> usize {
    match reg {
        S(n) => SGPRS + usize::from(n),
        V(n) => VGPRS + usize::from(n),
        A(n) => AGPRS + usize::from(n),
        Ttmp(n) => TTMPS + usize::from(n),
        _ => NAMED.iter().position(|&named| named == reg).unwrap_or(NAMED.len()),
    }
}

impl FromIterator<Reg> for Regs {
    fn from_iter<I: IntoIterator<Item = Reg>>(regs: I) -> Regs {
        let mut set = Regs::default();
        regs.into_iter().for_each(|reg| set.insert(reg));
        set
    }
}

impl FromIterator<Regs> for Regs {
    fn from_iter<I: IntoIterator<Item = Regs>>(sets: I) -> Regs {
        sets.into_iter().fold(Regs::default(), Regs::bitor)
    }
}

impl BitOr for Regs {
    type Output = Regs;

    fn bitor(self, other: Regs) -> Regs {
        self.zip(other, |a, b| a | b)
    }
}

impl BitOrAssign for Regs {
    fn bitor_assign(&mut self, other: Regs) {
        *self = *self | other;
    }
}

impl BitAnd for Regs {
    type Output = Regs;

    fn bitand(self, other: Regs) -> Regs {
        self.zip(other, |a, b| a & b)
    }
}

impl Sub for Regs {
    type Output = Regs;

    fn sub(self, other: Regs) -> Regs {
        self.zip(other, |a, b| a & !b)
    }
}
