//! Runs micro-ops on sixteen waves at once.
//!
//! The waves lie side by side: a [`Row`] holds one word of each, and fills a 512-bit vector. A uniform word is one
//! row and a per-lane word is a column of one row per lane. A bit is stored as its lane mask. With that layout
//! nothing needs a shuffle: a uniform operand is a column of stride zero, a ballot is already there, and a
//! permutation of lanes moves whole rows. A cheap micro-op is a link of a chain that stays in vector registers. Any
//! other is a plain loop over [`eval`](waveproof_uop::eval), compiled for each vector width.
//!
//! Each wave has its own program counter. The lowest block that any wave waits at runs next, for all of them, and
//! only those that are there take its effects and results.

mod access;
mod code;
mod machine;
mod matrix;
mod row;
mod simd;
mod vector;

pub use access::{Access, Memory, MemoryError, NoMemory, Update};
pub use code::{Code, Home};
pub use machine::{Machine, Status};
pub use row::{Column, Row, WAVES, Words, set_bits};
pub use simd::Simd;
