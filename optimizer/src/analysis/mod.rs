//! What is true of a function's registers, worked out from micro-ops.

mod effect;
mod facts;
mod live;

pub(crate) use effect::{Effect, Purity, named_registers};
pub(crate) use facts::{Facts, Known};
pub(crate) use live::Live;
pub(crate) use waveproof_sim::reg::Regs;
