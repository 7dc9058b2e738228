//! What each instruction does, as micro-ops.
//!
//! [`isa`] is the table of definitions, and `context` is what they are written in. [`lift`] applies the table to a
//! function, and [`layout`] says where things are in memory.

mod context;
pub mod isa;
pub mod layout;
pub mod lift;
