//! The registers of a wave, and their names.

use std::fmt;

use crate::bit_set::{BitSet, Member};
use crate::target::Wave;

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
    ScalarTemp(u32),
    /// Not hardware: one word per lane.
    VectorTemp(u32),
}

/// Each of the first four has an axis, from 0 to 2. A 64-bit value has a word, 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Dispatch {
    Groups(u8),
    GroupSize(u8),
    Group(u8),
    /// The size of the last group, if that is not whole.
    Remainder(u8),
    /// The wave's number within its group.
    Wave,
    /// The packet's number in its queue.
    Id(u8),
    /// The low word of the address of the kernel's arguments.
    Kernarg,
    /// Its high word, of which the bits of [`KERNARG_WINDOWS`](crate::layout::KERNARG_WINDOWS) count.
    KernargHigh,
    /// The high word of the flat addresses that reach LDS.
    SharedAperture,
    /// The same for scratch.
    PrivateAperture,
    /// Where the scratch memory of all waves starts. Zero leaves unchecked how a wave finds its own.
    ScratchBase(u8),
    /// How far past that this wave's starts.
    ScratchOffset,
    /// Not zero if the firmware preloads no arguments, and so starts a kernel at the prologue that loads them.
    RunsPrologue,
}

impl Dispatch {
    pub const APERTURES: [Dispatch; 2] = [Dispatch::SharedAperture, Dispatch::PrivateAperture];
    pub const KERNARG: [Dispatch; 2] = [Dispatch::Kernarg, Dispatch::KernargHigh];
    pub const SCRATCH: [Dispatch; 3] = [Dispatch::ScratchBase(0), Dispatch::ScratchBase(1), Dispatch::ScratchOffset];

    pub fn all() -> impl Iterator<Item = Dispatch> {
        let per_axis = [Dispatch::Groups, Dispatch::GroupSize, Dispatch::Group, Dispatch::Remainder];
        let others = [Dispatch::Wave, Dispatch::Id(0), Dispatch::Id(1), Dispatch::RunsPrologue];
        let grid = per_axis.into_iter().flat_map(|field| (0..3).map(field));
        grid.chain(others).chain(Dispatch::KERNARG).chain(Dispatch::APERTURES).chain(Dispatch::SCRATCH)
    }
}

impl fmt::Display for Dispatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (axes, words) = (["_x", "_y", "_z"], ["_lo", "_hi"]);
        let (name, suffix) = match *self {
            Dispatch::Groups(axis) => ("groups", axes[usize::from(axis)]),
            Dispatch::GroupSize(axis) => ("group_size", axes[usize::from(axis)]),
            Dispatch::Group(axis) => ("group", axes[usize::from(axis)]),
            Dispatch::Remainder(axis) => ("remainder", axes[usize::from(axis)]),
            Dispatch::RunsPrologue => ("runs_prologue", ""),
            Dispatch::Wave => ("wave", ""),
            Dispatch::Id(word) => ("id", words[usize::from(word)]),
            Dispatch::Kernarg => ("kernarg", words[0]),
            Dispatch::KernargHigh => ("kernarg", words[1]),
            Dispatch::SharedAperture => ("shared_aperture", ""),
            Dispatch::PrivateAperture => ("private_aperture", ""),
            Dispatch::ScratchBase(word) => ("scratch_base", words[usize::from(word)]),
            Dispatch::ScratchOffset => ("scratch_offset", ""),
        };
        write!(f, "{name}{suffix}")
    }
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
        matches!(self, Reg::V(_) | Reg::A(_) | Reg::VectorTemp(_))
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
            Reg::ScalarTemp(i) => Some(("%s", i)),
            Reg::VectorTemp(i) => Some(("%v", i)),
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
