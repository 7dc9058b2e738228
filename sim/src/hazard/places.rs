//! Sets of registers as bits, with room for the few other things that instructions contend for.

use std::ops::{BitAnd, BitOr, Range, Sub};

use crate::reg::Reg;

/// A bit of [`Places`]. Scalar registers have the numbers that encodings give them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place(u16);

const NAMED: [(u16, Reg); 8] = [
    (106, Reg::VccLo),
    (107, Reg::VccHi),
    (124, Reg::M0),
    (125, Reg::Scc),
    (126, Reg::ExecLo),
    (127, Reg::ExecHi),
    (640, Reg::FlatScratchLo),
    (641, Reg::FlatScratchHi),
];

impl Place {
    /// For a hazard that involves no register.
    pub const WAVE: Place = Place(642);
    /// Whichever registers the caller was loading.
    pub const CALLERS: Place = Place(643);
    /// Memory that other waves can see, as read and as written.
    pub const LOADED: Place = Place(644);
    pub const STORED: Place = Place(645);

    /// The register that a `hwreg(..)` field names.
    pub fn hardware(field: i64) -> Place {
        Place(704 + (field & 63) as u16)
    }

    pub fn of(reg: Reg) -> Option<Place> {
        Some(Place(match reg {
            Reg::S(n) => n.into(),
            Reg::Ttmp(n) => 108 + u16::from(n),
            Reg::V(n) => 128 + u16::from(n),
            Reg::A(n) => 384 + u16::from(n),
            _ => NAMED.iter().find(|&&(_, named)| named == reg)?.0,
        }))
    }

    pub fn reg(self) -> Option<Reg> {
        match self.0 {
            n @ 0..106 => Some(Reg::S(n as u8)),
            n @ 108..124 => Some(Reg::Ttmp((n - 108) as u8)),
            n @ 128..384 => Some(Reg::V((n - 128) as u8)),
            n @ 384..640 => Some(Reg::A((n - 384) as u8)),
            n => NAMED.iter().find(|&&(number, _)| number == n).map(|&(_, reg)| reg),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Places([u64; 12]);

impl Places {
    pub const NONE: Places = Places::span(0..0);
    pub const ALL: Places = Places::span(0..768);
    /// With VCC and the trap temporaries.
    pub const SGPRS: Places = Places::span(0..124);
    /// Also M0 and EXEC.
    pub const SCALARS: Places = Places::span(0..128);
    pub const VCC: Places = Places::span(106..108);
    pub const M0: Places = Places::span(124..125);
    pub const EXEC: Places = Places::span(126..128);
    /// With the accumulation registers.
    pub const VGPRS: Places = Places::span(128..640);
    pub const WAVE: Places = Places::span(Place::WAVE.0..Place::WAVE.0 + 1);
    /// s30 and s31 come from the call itself, and s32 is the stack pointer.
    pub const CALL_FRAME: Places = Places::span(30..33);

    const fn span(Range { mut start, end }: Range<u16>) -> Places {
        let mut words = [0; 12];
        while start < end {
            words[start as usize / 64] |= 1 << (start % 64);
            start += 1;
        }
        Places(words)
    }

    pub fn of(regs: impl IntoIterator<Item = Reg>) -> Places {
        regs.into_iter().filter_map(Place::of).collect()
    }

    pub fn has(&self, Place(n): Place) -> bool {
        self.0[usize::from(n / 64)] >> (n % 64) & 1 == 1
    }

    pub fn meets(self, other: Places) -> bool {
        self & other != Places::NONE
    }

    pub fn iter(self) -> impl Iterator<Item = Place> {
        let bits = |(word, base): (u64, u16)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| Place(base + rest.trailing_zeros() as u16))
        };
        self.0.into_iter().zip((0..).step_by(64)).flat_map(bits)
    }

    /// With the other register of each aligned pair.
    pub fn pairs(self) -> Places {
        self.iter().flat_map(|Place(n)| [Place(n), Place(n ^ 1)]).collect()
    }

    fn zip(self, other: Places, op: impl Fn(u64, u64) -> u64) -> Places {
        Places(std::array::from_fn(|n| op(self.0[n], other.0[n])))
    }
}

impl FromIterator<Place> for Places {
    fn from_iter<I: IntoIterator<Item = Place>>(places: I) -> Places {
        let mut set = Places::NONE;
        places.into_iter().for_each(|Place(n)| set.0[usize::from(n / 64)] |= 1 << (n % 64));
        set
    }
}

impl BitAnd for Places {
    type Output = Places;
    fn bitand(self, other: Places) -> Places {
        self.zip(other, |a, b| a & b)
    }
}

impl BitOr for Places {
    type Output = Places;
    fn bitor(self, other: Places) -> Places {
        self.zip(other, |a, b| a | b)
    }
}

impl Sub for Places {
    type Output = Places;
    fn sub(self, other: Places) -> Places {
        self.zip(other, |a, b| a & !b)
    }
}
