//! Working out a [`Contract`](crate::contract::Contract) from BEFORE, the ABI and what the user said.

mod of_assembly;
mod of_ir;
mod restores;
pub mod signature;
mod stack;

pub use of_ir::descriptor_of;
