//! Registers that are not hardware.

use crate::Reg;

/// What a temporary is for. Each purpose numbers its own from zero, so those of two purposes never meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Temp {
    /// Known only to whoever built the program, which is then handed to no one else.
    Local,
    /// A value of a program in SSA form.
    Variable,
    /// Whether an argument is poison, and the like.
    Shadow,
    /// A reason to doubt any difference.
    Nondeterminism,
    /// The bits of a result that a specification leaves free.
    UndefBits,
    /// The same for a shadow.
    UndefShadowBits,
    /// An input that picks an address to watch.
    AddressProbe,
    /// An input that stands for a register beyond the end of its file.
    PastTheFile,
    /// An input that stands for what inline assembly defines.
    AsmResult,
    /// What a memory operation in flight touches.
    InFlight,
    /// The last operand of a comparison in a loop.
    Compared,
    /// An input that settles what poison, undef or `freeze` leaves open.
    Oracle,
    /// An input that stands for whatever a loop has made of a register.
    Havoc,
    /// The scratch descriptor as it was at the start.
    SavedDescriptor,
    /// The start of the frame, likewise.
    SavedFrame,
    /// The return address, likewise.
    SavedReturn,
    /// Whether an input meets the preconditions.
    Valid,
    /// An input that must be uniformly random.
    Noise,
    /// Whether a rule's condition holds.
    Goal,
    /// How many barriers, events or fences a wave has passed.
    Count,
}

impl Temp {
    /// One word for the wave.
    pub const fn scalar(self, number: u32) -> Reg {
        Reg::ScalarTemp(self, number)
    }

    /// One word for each lane.
    pub const fn vector(self, number: u32) -> Reg {
        Reg::VectorTemp(self, number)
    }

    pub const fn reg(self, number: u32, is_vector: bool) -> Reg {
        if is_vector { self.vector(number) } else { self.scalar(number) }
    }
}
