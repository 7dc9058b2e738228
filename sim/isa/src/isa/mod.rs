//! What each instruction means, one small file to a family.
//!
//! A definition lists every spelling that the instruction has on any target, with braces for alternatives. The
//! types in the name that was used say how sources are read and the result is written, so
//!
//! ```text
//! t.ints("v_{,pk_}min_{i16,u16} v_min_{i32,u32}", |[a, b]| a.min(b));
//! ```
//!
//! covers signed and unsigned, two widths and the packed forms, with their constants, SDWA, DPP, `op_sel` and exec.
//! Which target has which instruction is the parser's business.

mod control;
mod graphics;
mod matrix;
mod memory;
mod scalar;
mod table;
mod vector;

use std::sync::LazyLock;

pub use matrix::{product, spread_half};
pub use memory::cache;
pub(crate) use table::Definition;
use table::Table;
use waveproof_asm::target::Target;

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    for define in [scalar::define, vector::define, matrix::define, control::define, memory::define, graphics::define] {
        define(&mut table);
    }
    table
});

pub(crate) fn definition(mnemonic: &str, target: Target) -> Option<&'static Definition> {
    match mnemonic.strip_prefix("v_dual_") {
        Some(name) => TABLE.find(&format!("v_{name}"), target),
        None => TABLE.find(mnemonic, target),
    }
}

/// Whether some form of the instruction is modelled.
pub fn is_defined(mnemonic: &str, target: Target) -> bool {
    definition(mnemonic, target).is_some()
}

/// Tells definitions apart: the mnemonics of a family that is written once share a number.
pub fn definition_number(mnemonic: &str, target: Target) -> Option<usize> {
    definition(mnemonic, target).map(|definition| definition.number)
}
