//! Sets of registers as bits, with room for the few other things that instructions contend for.

use waveproof_reg::Reg;
use waveproof_reg::bit_set::{BitSet, Member};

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
    /// The wave's own scratch memory, as written.
    pub const SCRATCH: Place = Place(646);
    /// LDS, as a load fills it.
    pub const FILLED: Place = Place(647);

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

impl Member for Place {
    fn bit(self) -> usize {
        self.0.into()
    }

    fn of_bit(bit: usize) -> Option<Place> {
        Some(Place(bit as u16))
    }
}

pub(super) type Places = BitSet<Place>;

impl Place {
    /// With VCC and the trap temporaries.
    pub(super) const SGPRS: Places = Places::span(0..124);
    /// Also M0 and EXEC.
    pub(super) const SCALARS: Places = Places::span(0..128);
    pub(super) const VCC: Places = Places::span(106..108);
    pub(super) const M0: Places = Places::span(124..125);
    pub(super) const SCC: Places = Places::span(125..126);
    pub(super) const FLAT_SCRATCH: Places = Places::span(640..642);
    pub(super) const EXEC: Places = Places::span(126..128);
    /// With the accumulation registers.
    pub(super) const VGPRS: Places = Places::span(128..640);
    pub(super) const WHOLE_WAVE: Places = Places::span(Place::WAVE.0 as usize..Place::WAVE.0 as usize + 1);
    /// s30 and s31 come from the call itself, and s32 is the stack pointer.
    pub(super) const CALL_FRAME: Places = Places::span(30..33);

    pub(super) fn all(regs: impl IntoIterator<Item = Reg>) -> Places {
        regs.into_iter().filter_map(Place::of).collect()
    }

    /// With the other register of each aligned pair.
    pub(super) fn pairs(places: Places) -> Places {
        places.iter().flat_map(|Place(n)| [Place(n), Place(n ^ 1)]).collect()
    }
}
