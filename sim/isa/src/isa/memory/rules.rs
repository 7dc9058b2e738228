//! The addresses that LLVM or Mesa say a target gets wrong. An access that breaks a rule has no defined result.
//!
//! An input on which the original breaks one is left out of a check, so each condition is as narrow as its source.

use waveproof_asm::Encoding::{self, *};
use waveproof_asm::target::Feature::*;
use waveproof_uop::{Bit, Int, Space};

use super::{Addressing, Parts, Route};
use crate::context::Inst;

/// No wave has this much scratch. An address from here up is invalid however it is put together.
const SCRATCH_END: u64 = 1 << 26;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Load,
    Store,
    Atomic,
}

/// The whole of one access, in one of the memories that it may reach.
struct Access<'b> {
    route: Route<'b>,
    parts: Parts<'b>,
    bytes: u64,
    usage: Use,
}

struct Rule {
    applies: fn(&Inst) -> bool,
    encodings: &'static [Encoding],
    spaces: &'static [Space],
    /// The lanes that break it. One that the instruction's text alone breaks is broken whatever exec is.
    is_broken: for<'b> fn(&Access<'b>) -> Bit<'b>,
    reason: &'static str,
}

const RULES: [Rule; 16] = [
    // AMDGPU.td, FeatureFlatSegmentOffsetBug; Mesa's README-ISA.md.
    Rule {
        applies: |i| i.has(FlatSegmentOffsetBug),
        encodings: &[Flat],
        spaces: &[Space::Global],
        is_broken: |a| a.always(a.parts.immediate != 0),
        reason: "gfx10.1 ignores the offset of a flat instruction",
    },
    // getSMRDEncodedOffset and isSOffsetLegalWithImmOffset.
    Rule {
        applies: |i| !i.has(DisputedNegativeSmemOffset),
        encodings: &[Smem],
        spaces: &[Space::Global],
        is_broken: goes_backwards,
        reason: "the offsets of a scalar access may not add up to less than zero",
    },
    // isFlatScratchBaseLegal, and its forms for two bases.
    Rule {
        applies: |i| !i.has(SignedScratchOffsets),
        encodings: &[Scratch],
        spaces: &[Space::Scratch],
        is_broken: |a| a.has_negative(a.parts.vector) | a.has_negative(a.parts.scalar),
        reason: "before gfx12, neither base of a scratch address may be negative",
    },
    // AMDGPU.td, FeatureNegativeScratchOffsetBug.
    Rule {
        applies: |i| i.has(NegativeScratchOffsetBug),
        encodings: &[Scratch],
        spaces: &[Space::Scratch],
        is_broken: |a| a.always(a.parts.scalar.is_some() && a.parts.immediate < 0),
        reason: "on gfx9, a negative scratch offset from an SGPR faults",
    },
    // AMDGPU.td, FeatureNegativeUnalignedScratchOffsetBug.
    Rule {
        applies: |i| i.has(NegativeUnalignedScratchOffsetBug),
        encodings: &[Scratch],
        spaces: &[Space::Scratch],
        is_broken: |a| a.always(a.parts.vector.is_some() && a.parts.immediate < 0 && a.parts.immediate % 4 != 0),
        reason: "on gfx10.1, a negative scratch offset from a VGPR must be a multiple of 4",
    },
    // checkFlatScratchSVSSwizzleBug.
    Rule {
        applies: |i| i.has(FlatScratchSvsSwizzleBug),
        encodings: &[Scratch],
        spaces: &[Space::Scratch],
        is_broken: |a| match (a.parts.vector, a.parts.scalar) {
            (Some(vector), Some(scalar)) => {
                a.route.lanes & ((vector & 3) + ((scalar + a.parts.immediate as u64) & 3)).ge(4)
            }
            _ => a.always(false),
        },
        reason: "on gfx11, adding the VGPR of a scratch address to the rest may not carry into bit 2",
    },
    // SelectMUBUFScratchOffen, and privateMemoryResourceIsRangeChecked.
    Rule {
        applies: |i| i.has(RangeCheckedScratch),
        encodings: &[Mubuf],
        spaces: &[Space::Scratch],
        is_broken: |a| a.has_negative(a.parts.vector),
        reason: "before gfx9, a negative VGPR offset into scratch fails the range check",
    },
    // splitMUBUFOffset; Mesa's README-ISA.md.
    Rule {
        applies: |i| i.has(BufferScalarOffsetBug),
        encodings: &[Mubuf, Mtbuf],
        spaces: &[Space::Global],
        is_broken: |a| a.parts.is_pushed_out.unwrap_or(a.always(false)),
        reason: "on gfx6 and gfx7, a buffer's bounds check is wrong about the scalar offset",
    },
    // splitMUBUFOffset. Before gfx8, llc itself puts any constant part of a global address there.
    Rule {
        applies: |i| !i.has(BufferScalarOffsetBug),
        encodings: &[Mubuf],
        spaces: &[Space::Global],
        is_broken: |a| match a.parts.scalar.filter(|_| a.usage == Use::Atomic) {
            Some(scalar) => a.route.lanes & (scalar & 3).ne(0),
            None => a.always(false),
        },
        reason: "the scalar offset of a buffer atomic must be aligned by itself",
    },
    // allowsMisalignedMemoryAccessesImpl, here and in the four that follow.
    Rule {
        applies: |i| !i.has(UnalignedDsAccess) || i.environment().requires_alignment,
        encodings: &[Ds],
        spaces: &[Space::Lds],
        is_broken: |a| a.is_misaligned(a.bytes.next_power_of_two()),
        reason: "this target needs an LDS access to be aligned to its size",
    },
    Rule {
        applies: |i| !i.has(UnalignedScratchAccess) || i.environment().requires_alignment,
        encodings: &[Mubuf, Flat, Scratch],
        spaces: &[Space::Scratch, Space::Lds],
        is_broken: |a| a.is_misaligned(a.bytes.min(4)),
        reason: "this target needs an access to scratch, or a flat one to LDS, to be aligned to its size or to 4",
    },
    Rule {
        applies: |i| !i.has(UnalignedBufferAccess) || i.environment().requires_alignment,
        encodings: &[Mubuf, Flat, Global],
        spaces: &[Space::Global],
        is_broken: |a| a.is_misaligned(a.bytes.min(4)),
        reason: "this target needs an access to global memory to be aligned to its size or to 4",
    },
    // AMDGPU.td, FeatureLdsMisalignedBug; Mesa's README-ISA.md.
    Rule {
        applies: |i| i.has(LdsMisalignedBug) && i.is_wgp_mode(),
        encodings: &[Ds, Flat],
        spaces: &[Space::Lds],
        is_broken: |a| if a.bytes > 4 { a.is_misaligned(a.bytes.next_power_of_two()) } else { a.always(false) },
        reason: "in WGP mode, gfx10.1 needs an LDS access of several words to be aligned to its size",
    },
    // AtomicExpandPass, which refuses any other.
    Rule {
        applies: |_| true,
        encodings: &[Ds, Mubuf, Flat, Global],
        spaces: &[Space::Global, Space::Lds],
        is_broken: |a| if a.usage == Use::Atomic { a.is_misaligned(a.bytes.min(8)) } else { a.always(false) },
        reason: "an atomic must be aligned to its size",
    },
    // shouldExpandAtomicRMWInIR.
    Rule {
        applies: |_| true,
        encodings: &[Flat],
        spaces: &[Space::Scratch],
        is_broken: |a| a.route.lanes & a.always(a.usage == Use::Atomic && a.bytes == 8),
        reason: "a 64-bit flat atomic does not work on scratch",
    },
    // hasMultiDwordFlatScratchAddressing.
    Rule {
        applies: |i| !i.has(MultiDwordFlatScratch),
        encodings: &[Flat],
        spaces: &[Space::Scratch],
        is_broken: |a| a.route.lanes & a.always(a.bytes > 4 && a.usage != Use::Atomic),
        reason: "before gfx9, a flat access to scratch may move only one word",
    },
];

/// LLVM forbids these, and tests that were written for hardware do them. A run goes on, and a check gives no verdict.
const DISPUTED: [Rule; 1] = [Rule {
    applies: |i| i.has(DisputedNegativeSmemOffset) && i.environment().is_cautious,
    encodings: &[Smem],
    spaces: &[Space::Global],
    is_broken: goes_backwards,
    reason: "offsets that add up to less than zero, which LLVM forbids",
}];

fn goes_backwards<'b>(a: &Access<'b>) -> Bit<'b> {
    match u64::try_from(a.parts.immediate.saturating_neg()) {
        Ok(backwards @ 1..) => a.parts.scalar.map_or(a.always(true), |forwards| forwards.lt(backwards)),
        _ => a.always(false),
    }
}

impl<'b> Access<'b> {
    fn always(&self, value: bool) -> Bit<'b> {
        self.route.address.builder().bit(value)
    }

    fn is_misaligned(&self, alignment: u64) -> Bit<'b> {
        self.route.lanes & (self.route.address.word(0) & (alignment - 1)).ne(0)
    }

    /// Whether a valid scratch address has a part that is negative.
    fn has_negative(&self, part: Option<Int<'b>>) -> Bit<'b> {
        match part.filter(|part| part.id() != self.route.address.id()) {
            Some(part) => self.route.lanes & part.is_negative() & self.route.address.lt(SCRATCH_END),
            None => self.always(false),
        }
    }
}

/// Rules out the inputs on which moving `bytes` at a place breaks a rule, or leaves the memory that is reserved.
pub fn admit<'b>(i: &Inst<'b>, place: &dyn Addressing<'b>, bytes: u64, usage: Use) {
    if usage == Use::Store && i.environment().has_stray_stores {
        return;
    }
    let parts = place.parts(bytes as u8);
    parts.resource.inspect(|resource| resource.probe_settings(i, bytes));
    for route in place.routes(0, bytes.min(4) as u8) {
        let access = Access { route, parts, bytes, usage };
        let covers = |rule: &&Rule| {
            rule.encodings.contains(&i.instruction().encoding)
                && rule.spaces.contains(&route.space)
                && (rule.applies)(i)
        };
        RULES.iter().filter(covers).for_each(|rule| i.undefined_if((rule.is_broken)(&access), rule.reason));
        DISPUTED.iter().filter(covers).for_each(|rule| i.refuse_if((rule.is_broken)(&access), rule.reason));
        i.require_reserved(route.space, route.address, bytes, route.lanes, usage == Use::Load);
    }
}
