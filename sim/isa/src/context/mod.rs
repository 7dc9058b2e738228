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
use waveproof_uop::Format;

/// The float format of a type's width.
pub fn format_of(ty: Ty) -> Format {
    match ty.bits {
        16 => Format::F16,
        64 => Format::F64,
        _ => Format::F32,
    }
}
