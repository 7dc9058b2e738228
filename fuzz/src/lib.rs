//! Campaigns that look for miscompilations. `docs/fuzzing.md` is the manual.
//!
//! A [`campaign`] hands numbered units of work to a fuzzer, shrinks and groups what they find, and keeps it in a
//! folder. [`llc`] is the fuzzer for LLVM's code generator, and [`opt`] the one for optimizers of assembly.

pub mod campaign;
pub mod llc;
pub mod opt;
mod rng;
mod targets;
mod tool;
mod verdict;

pub use rng::Rng;
pub use targets::Targets;

type Result<T, E = waveproof_sim::diagnostic::Diagnostic> = std::result::Result<T, E>;
