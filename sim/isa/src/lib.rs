//! What each instruction does, as micro-ops.
//!
//! [`isa`] is the table of definitions. [`lift`] applies it to a function, and [`layout`] says where things are in
//! memory.

pub mod isa;
pub mod layout;
pub mod lift;
