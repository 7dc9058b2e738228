//! The scalar ALU. Its float instructions and its comparisons are defined with their vector twins.

mod arithmetic;
mod bits;
mod logic;
mod moves;

pub(super) use bits::{extract, quads};

pub(super) fn define(t: &mut super::Table) {
    for define in [arithmetic::define, bits::define, logic::define, moves::define] {
        define(t);
    }
}
