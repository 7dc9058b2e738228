//! What an input has to meet to count.
//!
//! These come from BEFORE, the ABI and the user, and from nowhere else. Tests enforce each of them, proofs may use any,
//! and a verdict's `assumed` is this list in words. What merely steers the trials is private to [`crate::testing`].

use std::collections::BTreeMap;
use std::fmt;

use waveproof_sim::diagnostic::SourceLocation;
use waveproof_sim::expr::Registers;
use waveproof_sim::lift::Driver;
use waveproof_sim::reg::{Reg, RegRange};
use waveproof_sim::target::Target;
use waveproof_sim::uop::{Bit, Builder, KnownBits};

use crate::assume::Assumption;

#[derive(Clone, Debug)]
pub enum Precondition {
    Holds(Assumption),
    /// Registers start with these bits, which amounts to `meaning`.
    Bits {
        registers: Vec<(Reg, KnownBits)>,
        meaning: String,
    },
    /// BEFORE does not stop as undefined, for this reason or, if it is LLVM IR, for any.
    Defined(Option<String>),
    /// The apertures are apart from global memory, so that no global access of BEFORE goes to one.
    Apertures,
    /// BEFORE does not write constant data, or what the runtime hands a kernel.
    ConstantsStay,
    /// A kernel without a descriptor has its arguments behind this pair of registers, and BEFORE does not write them.
    ArgumentSegment(Reg),
    /// A kernel's pointer arguments are as [`crate::testing`] checks them.
    BufferArguments,
    /// No pointer that a function is given leads into its own frame.
    OwnFrame,
    /// No flat pointer that a kernel is given leads to LDS or scratch.
    OwnSegments,
    /// BEFORE keeps the promises of its `noalias`, its metadata and its constant address space.
    AliasPromises,
    /// No lane of BEFORE loads a byte whose value depends on a race.
    NoRaces,
    /// Code and data are at the addresses that they were linked for. A check of files goes on to try others.
    FixedImage,
}

impl Precondition {
    pub fn bits(reg: Reg, known: KnownBits) -> Precondition {
        let meaning = match known.constant() {
            Some(value) => format!("{reg} == {value:#x}"),
            None => format!("({reg} & {:#x}) == {:#x}", known.zeros | known.ones, known.ones),
        };
        Precondition::Bits { registers: vec![(reg, known)], meaning }
    }

    /// The comment that asks for it, if one does.
    pub fn origin(&self) -> Option<&SourceLocation> {
        if let Precondition::Holds(assumption) = self { assumption.origin() } else { None }
    }
}

impl fmt::Display for Precondition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let in_lanes = |is_vector| if is_vector { " in every lane" } else { "" };
        match self {
            Precondition::Holds(it) => write!(f, "{}{}", it.text(), in_lanes(it.registers().any(Reg::is_vector))),
            Precondition::Bits { registers, meaning } => {
                write!(f, "{meaning}{}", in_lanes(registers.iter().any(|(reg, _)| reg.is_vector())))
            }
            Precondition::Defined(Some(reason)) => write!(f, "no input on which {reason}"),
            Precondition::Defined(None) => f.write_str("inputs on which the IR is defined"),
            Precondition::Apertures => f.write_str("no global pointer into an aperture"),
            Precondition::ConstantsStay => f.write_str("no pointer to constant data or to the kernel's arguments"),
            &Precondition::ArgumentSegment(first) => {
                write!(f, "{} points to the arguments, and no other pointer does", RegRange { first, count: 2 })
            }
            Precondition::BufferArguments => f.write_str(
                "buffers below 2^47, apart if `restrict`, and aligned to 16 bytes or for each of BEFORE's accesses",
            ),
            Precondition::OwnFrame => f.write_str("no given pointer into the function's frame"),
            Precondition::OwnSegments => f.write_str("no given flat pointer to LDS or scratch"),
            Precondition::AliasPromises => f.write_str("no aliasing that the IR rules out"),
            Precondition::NoRaces => f.write_str("no lane loads from a race, and any lane may win one to store"),
            Precondition::FixedImage => f.write_str("code and data on page boundaries, within one 4 GiB window"),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Preconditions {
    list: Vec<Precondition>,
    bits: BTreeMap<Reg, KnownBits>,
}

impl Preconditions {
    /// Adds one, unless it is there already.
    pub fn add(&mut self, precondition: Precondition) {
        let is_same = |other: &Precondition| match (other, &precondition) {
            (Precondition::Holds(a), Precondition::Holds(b)) => a.text() == b.text(),
            (Precondition::Defined(a), Precondition::Defined(b)) => a == b,
            _ => false,
        };
        if self.list.iter().any(is_same) {
            return;
        }
        if let Precondition::Bits { registers, .. } = &precondition {
            self.bits.extend(registers.iter().copied());
        }
        self.list.push(precondition);
    }

    /// Takes back the bits that were given for a register.
    pub fn release(&mut self, reg: Reg) {
        self.bits.remove(&reg);
        self.list.retain_mut(|precondition| match precondition {
            Precondition::Bits { registers, .. } => {
                registers.retain(|&(own, _)| own != reg);
                !registers.is_empty()
            }
            _ => true,
        });
    }

    pub fn iter(&self) -> impl Iterator<Item = &Precondition> {
        self.list.iter()
    }

    pub fn assumptions(&self) -> impl Iterator<Item = &Assumption> + Clone {
        self.list.iter().filter_map(|it| if let Precondition::Holds(assumption) = it { Some(assumption) } else { None })
    }

    pub fn bits(&self) -> &BTreeMap<Reg, KnownBits> {
        &self.bits
    }

    /// The registers whose every bit is given.
    pub fn constants(&self) -> impl Iterator<Item = (Reg, u32)> {
        self.bits.iter().filter_map(|(&reg, known)| Some((reg, known.constant()?)))
    }

    /// What they say of the first registers, besides their [`bits`](Preconditions::bits).
    pub fn conditions<'b>(&self, target: Target, builder: &'b Builder, start: Registers<'_, 'b>) -> Vec<Bit<'b>> {
        let condition = |precondition: &Precondition| match precondition {
            Precondition::Holds(assumption) => Some(assumption.holds(builder, start)),
            Precondition::Apertures => Some(Driver { target, registers: start }.has_valid_apertures()),
            _ => None,
        };
        self.list.iter().filter_map(condition).collect()
    }
}

impl Extend<Precondition> for Preconditions {
    fn extend<I: IntoIterator<Item = Precondition>>(&mut self, more: I) {
        more.into_iter().for_each(|precondition| self.add(precondition));
    }
}

impl FromIterator<Precondition> for Preconditions {
    fn from_iter<I: IntoIterator<Item = Precondition>>(all: I) -> Preconditions {
        let mut preconditions = Preconditions::default();
        preconditions.extend(all);
        preconditions
    }
}
