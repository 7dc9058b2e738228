//! Checks that two AMD GPU programs are equivalent.
//!
//! A [`contract`] says which inputs count and what is observed. [`testing`] runs both sides on inputs chosen to find
//! rare faults, and shrinks what it finds; [`proof`] covers all inputs. [`check()`] ties them together into a
//! [`Report`], and [`check_modules`] does so for each function of two files.
//!
//! [`refine`] applies the same check to LLVM IR.

pub mod assume;
mod check;
mod code_address;
pub mod contract;
mod counterexample;
mod coverage;
mod descriptor;
mod exits;
mod havoc;
pub mod linkage;
pub mod memory_model;
mod missing_waits;
mod modules;
mod order;
mod pair;
mod placements;
pub mod proof;
pub mod refine;
mod report;
mod signature;
mod subject;
pub mod testing;
mod toolchain;

pub use check::{Options, check};
pub use counterexample::{Counterexample, Difference};
pub use modules::check_modules;
pub use pair::Pair;
pub use report::{Report, Verdict};
pub use subject::{Assembly, SIDES, Subject};
