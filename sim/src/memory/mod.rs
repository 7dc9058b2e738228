//! The two memories that the engine runs on: one of its own for each wave, and one that a whole grid shares.

mod bytes;
mod shared;
mod wave;

pub use bytes::{Bytes, Location};
pub(crate) use shared::{Batch, Buffers};
pub use wave::{Emitted, Filler, Separate, Touch, WaveMemory};
