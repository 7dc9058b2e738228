//! The two memories that the engine runs on: one of its own for each wave, and one that a whole grid shares.

mod batch;
mod buffers;
mod bytes;
mod footprint;
mod separate;
#[cfg(test)]
mod tests;
mod wave;

pub(crate) use batch::{Batch, Private};
pub(crate) use buffers::Buffers;
pub use bytes::{Bytes, Location};
pub use footprint::{Fence, Footprint, Logged};
pub use separate::Separate;
pub use wave::{Emitted, Fill, Filler, Touch, WaveMemory, image_word};
pub use waveproof_uop::Action;
