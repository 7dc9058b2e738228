//! The registers of a wave, and their names.

pub mod bit_set;
mod dispatch;
mod temp;
mod wave;

use std::fmt;

pub use dispatch::Dispatch;
pub use temp::Temp;
pub use wave::Wave;

use crate::bit_set::{BitSet, Member};

/// One 32-bit register. SCC counts as one, and holds 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Reg {
    ExecLo,
    ExecHi,
    VccLo,
    VccHi,
    Scc,
    M0,
    Mode,
    FlatScratchLo,
    FlatScratchHi,
    /// Where `s_setpc_b64` returned to. No instruction names it.
    PcLo,
    PcHi,
    /// Bit 0 says that SRAM ECC is off. It counts only where the target leaves that open, and no instruction names it.
    SramEccOff,
    S(u8),
    Ttmp(u8),
    V(u8),
    A(u8),
    /// Not hardware: what the driver chose for the wave. A kernel's first registers follow from these.
    Dispatch(Dispatch),
    /// Not hardware: one word per wave, for programs that do not come from assembly.
    ScalarTemp(Temp, u32),
    /// Not hardware: one word per lane.
    VectorTemp(Temp, u32),
}

/// The registers that have a name of their own, and not a number.
const NAMED: [(&str, Reg); 12] = [
    ("exec_lo", Reg::ExecLo),
    ("exec_hi", Reg::ExecHi),
    ("vcc_lo", Reg::VccLo),
    ("vcc_hi", Reg::VccHi),
    ("scc", Reg::Scc),
    ("m0", Reg::M0),
    ("mode", Reg::Mode),
    ("flat_scratch_lo", Reg::FlatScratchLo),
    ("flat_scratch_hi", Reg::FlatScratchHi),
    ("pc_lo", Reg::PcLo),
    ("pc_hi", Reg::PcHi),
    ("sramecc_off", Reg::SramEccOff),
];

/// The 64-bit registers, by their low halves.
const PAIRS: [(&str, Reg); 4] =
    [("exec", Reg::ExecLo), ("vcc", Reg::VccLo), ("flat_scratch", Reg::FlatScratchLo), ("pc", Reg::PcLo)];

impl Reg {
    /// The most SGPRs that any target has.
    pub const SGPRS: u8 = 106;

    /// Whether each lane has its own value.
    pub fn is_vector(self) -> bool {
        matches!(self, Reg::V(_) | Reg::A(_) | Reg::VectorTemp(..))
    }

    /// What it is for, if it is a temporary.
    pub fn temp(self) -> Option<Temp> {
        match self {
            Reg::ScalarTemp(temp, _) | Reg::VectorTemp(temp, _) => Some(temp),
            _ => None,
        }
    }

    /// The register `n` places further on in a tuple, if there is one.
    pub fn offset(self, n: u8) -> Option<Reg> {
        match (self, n) {
            (_, 0) => Some(self),
            (Reg::S(i), _) => i.checked_add(n).filter(|&i| i < Reg::SGPRS).map(Reg::S),
            (Reg::Ttmp(i), _) => i.checked_add(n).filter(|&i| i < 16).map(Reg::Ttmp),
            (Reg::V(i), _) => i.checked_add(n).map(Reg::V),
            (Reg::A(i), _) => i.checked_add(n).map(Reg::A),
            (Reg::ExecLo, 1) => Some(Reg::ExecHi),
            (Reg::VccLo, 1) => Some(Reg::VccHi),
            (Reg::FlatScratchLo, 1) => Some(Reg::FlatScratchHi),
            (Reg::PcLo, 1) => Some(Reg::PcHi),
            _ => None,
        }
    }

    /// The prefix and number of a numbered register.
    pub fn numbered(self) -> Option<(&'static str, u32)> {
        match self {
            Reg::S(i) => Some(("s", i.into())),
            Reg::Ttmp(i) => Some(("ttmp", i.into())),
            Reg::V(i) => Some(("v", i.into())),
            Reg::A(i) => Some(("a", i.into())),
            Reg::ScalarTemp(_, i) => Some(("%s", i)),
            Reg::VectorTemp(_, i) => Some(("%v", i)),
            _ => None,
        }
    }

    /// The first register of the file with this lower-case prefix: `s`, `v`, `a` or `ttmp`.
    pub fn first_of_file(prefix: &str) -> Option<Reg> {
        match prefix {
            "s" => Some(Reg::S(0)),
            "v" => Some(Reg::V(0)),
            "a" | "acc" => Some(Reg::A(0)),
            "ttmp" => Some(Reg::Ttmp(0)),
            _ => None,
        }
    }
}

impl fmt::Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self, self.numbered()) {
            (Reg::Dispatch(field), _) => field.fmt(f),
            (_, Some((prefix, number))) => write!(f, "{prefix}{number}"),
            _ => f.write_str(NAMED.iter().find(|(_, reg)| reg == self).map_or("", |(name, _)| name)),
        }
    }
}

/// A set of hardware registers. Those that are not hardware, which no instruction names, share one spare bit.
pub type Regs = BitSet<Reg>;

const FIRST_TTMP: usize = 16;
const FIRST_SGPR: usize = 128;
const FIRST_VGPR: usize = 256;
const FIRST_AGPR: usize = 512;

impl Regs {
    /// Every VGPR and accumulation register.
    pub const VECTOR: Regs = Regs::span(FIRST_VGPR..FIRST_AGPR + 256);
}

impl Member for Reg {
    #[inline]
    fn bit(self) -> usize {
        match self {
            Reg::S(n) => FIRST_SGPR + usize::from(n),
            Reg::V(n) => FIRST_VGPR + usize::from(n),
            Reg::A(n) => FIRST_AGPR + usize::from(n),
            Reg::Ttmp(n) => FIRST_TTMP + usize::from(n),
            _ => NAMED.iter().position(|&(_, named)| named == self).unwrap_or(NAMED.len()),
        }
    }

    #[inline]
    fn of_bit(bit: usize) -> Option<Reg> {
        match bit {
            FIRST_AGPR.. => Some(Reg::A((bit - FIRST_AGPR) as u8)),
            FIRST_VGPR.. => Some(Reg::V((bit - FIRST_VGPR) as u8)),
            FIRST_SGPR.. => Reg::S(0).offset((bit - FIRST_SGPR) as u8),
            FIRST_TTMP.. => Reg::Ttmp(0).offset((bit - FIRST_TTMP) as u8),
            _ => NAMED.get(bit).map(|&(_, reg)| reg),
        }
    }
}

/// Consecutive registers, lowest word first: `v3`, `s[4:7]`, `vcc`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RegRange {
    pub first: Reg,
    pub count: u8,
}

impl RegRange {
    /// `None` if the range is empty or runs past the end of its register file.
    pub fn new(first: Reg, count: u8) -> Option<RegRange> {
        first.offset(count.checked_sub(1)?).map(|_| RegRange { first, count })
    }

    /// As much of exec as a wave has.
    pub fn exec(wave: Wave) -> RegRange {
        RegRange { first: Reg::ExecLo, count: wave.mask_words() as u8 }
    }

    pub fn regs(self) -> impl Iterator<Item = Reg> + Clone {
        (0..self.count).filter_map(move |n| self.first.offset(n))
    }

    pub fn contains(self, reg: Reg) -> bool {
        self.regs().any(|own| own == reg)
    }

    /// Reads a lower-case name without brackets: `v3`, `m0`, `exec`. `exec` and `vcc` are both their halves.
    pub fn from_name(name: &str) -> Option<RegRange> {
        let find = |table: &[(&str, Reg)]| table.iter().find(|(known, _)| *known == name).map(|&(_, reg)| reg);
        if let Some(reg) = find(&NAMED) {
            return Some(reg.into());
        }
        if let Some(first) = find(&PAIRS) {
            return RegRange::new(first, 2);
        }
        let (prefix, number) = name.split_at(name.find(|c: char| !c.is_ascii_alphabetic())?);
        let number = number.parse().ok().filter(|_| !number.starts_with('+'))?;
        Reg::first_of_file(prefix)?.offset(number).map(RegRange::from)
    }
}

impl From<Reg> for RegRange {
    fn from(first: Reg) -> RegRange {
        RegRange { first, count: 1 }
    }
}

impl fmt::Display for RegRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.first.numbered() {
            _ if self.count == 1 => self.first.fmt(f),
            Some((prefix, first)) => write!(f, "{prefix}[{first}:{}]", first + u32::from(self.count) - 1),
            None => f.write_str(PAIRS.iter().find(|(_, reg)| *reg == self.first).map_or("", |(name, _)| name)),
        }
    }
}
