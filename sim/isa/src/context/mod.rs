//! What a definition sees of its instruction and of the wave.
//!
//! Everything that many instructions share happens here, once: constants, half selection and input modifiers in
//! `source`; clamp, 16-bit placement and exec in `result`; lane patterns in `dpp`. An operand or modifier that nothing
//! asked for makes the instruction unmodelled, so none can be ignored by accident.

mod bounds;
mod dpp;
mod driver;
mod indexing;
mod inst;
mod options;
mod probe;
mod registers;
mod result;
mod scope;
mod source;
mod wide;

pub use bounds::{DynamicLds, Environment};
pub use driver::{Driver, is_canonical, kernarg_from};
pub use indexing::GPR_INDEX_ENABLE;
pub(crate) use inst::{Flow, Inst};
pub use options::{AsmStub, Instrumentation, Options};
pub use probe::Probe;
pub use registers::Usage;
pub(crate) use registers::{Constants, Registers};
pub use scope::Scope;
pub(crate) use source::Source;
pub use waveproof_asm::opcode::{Kind, Ty};
use waveproof_asm::target::{Feature, Target};
use waveproof_uop::{Adder, Element, Format};
pub(crate) use wide::{packed, unpacked};

/// The format that a type in a mnemonic stands for on a target.
pub fn element_of(ty: Ty, target: Target) -> Element {
    let is_open = target.has(Feature::OcpFp8);
    match (ty.kind, ty.bits) {
        (Kind::Float, 64) => Element::F64,
        (Kind::Float, 32) => Element::F32,
        (Kind::Float, 16) => Element::F16,
        (Kind::Float, 8) if is_open => Element::Fp8,
        (Kind::Float, 8) => Element::Fp8Fnuz,
        (Kind::Float, 6) => Element::Fp6,
        (Kind::Float, _) => Element::Fp4,
        (Kind::BrainFloat, 16) => Element::Bf16,
        (Kind::BrainFloat, 8) if is_open => Element::Bf8,
        (Kind::BrainFloat, 8) => Element::Bf8Fnuz,
        (Kind::BrainFloat, _) => Element::Bf6,
        (Kind::ReducedFloat, _) => Element::Xf32,
        (Kind::Signed, 8) => Element::I8,
        (Kind::Signed, 4) => Element::I4,
        (_, 8) => Element::U8,
        (_, 4) => Element::U4,
        _ => Element::I32,
    }
}

/// The adder that a target's float dot products share with its matrix instructions, where captures show it.
pub fn captured_adder(target: Target) -> Option<Adder> {
    let adders = [(Feature::Rdna3Adder, Adder::Rdna3), (Feature::Rdna4Adder, Adder::Rdna4)];
    adders.into_iter().find(|&(feature, _)| target.has(feature)).map(|(_, adder)| adder)
}

/// The float format of a type's width.
pub fn format_of(ty: Ty) -> Format {
    match ty.bits {
        16 => Format::F16,
        64 => Format::F64,
        _ => Format::F32,
    }
}
