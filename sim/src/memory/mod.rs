//! The two memories that the engine runs on: one of its own for each wave, and one that a whole grid shares.

mod buffers;
mod bytes;
mod footprint;
mod grid;
mod per_wave;
#[cfg(test)]
mod tests;
mod wave;

pub(crate) use buffers::Buffers;
pub use bytes::{Bytes, Location};
pub use footprint::{Fence, Footprint, Logged};
pub(crate) use grid::{GridMemory, Private};
pub use per_wave::PerWaveMemory;
pub use wave::{Emitted, Fill, Filler, Touch, WaveMemory, image_word};
pub use waveproof_uop::Action;
