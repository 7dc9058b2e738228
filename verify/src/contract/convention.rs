//! LLVM 22's calling conventions for functions.

use waveproof_sim::reg::Reg;
use waveproof_sim::target::{Feature, Target};
use waveproof_sim::uop::KnownBits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Convention {
    C,
    /// `amdgpu_gfx`
    Graphics,
}

impl Convention {
    /// Whether the caller expects a register back as it was. The high registers alternate in stripes of eight.
    pub fn preserves(self, reg: Reg, target: Target) -> bool {
        match (reg, self) {
            (Reg::ExecLo | Reg::Mode | Reg::FlatScratchLo | Reg::FlatScratchHi | Reg::Ttmp(_), _) => true,
            (Reg::ExecHi, _) => target.wave().mask_words() == 2,
            (Reg::S(n), Convention::C) => n >= 30 && (n < 40 || n / 8 % 2 == 0 || n >= 96),
            (Reg::S(n), Convention::Graphics) => (4..=34).contains(&n) || n >= 64,
            (Reg::V(n), _) => n >= 40 && n / 8 % 2 == 1,
            (Reg::A(n), _) => n >= 32 && target.has(Feature::Cdna2),
            _ => false,
        }
    }
}

/// A stack pointer that is 16-byte aligned, and far from any pointer that is generated.
pub fn stack_pointer_bits(shift: u32) -> KnownBits {
    KnownBits::masked(0x0135_0000 << shift, !(0xfff0 << shift))
}
