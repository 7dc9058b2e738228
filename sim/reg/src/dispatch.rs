//! What the driver chooses for a wave.

use std::fmt;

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
    /// Its high word, of which only the lowest few bits count.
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
