//! Decides whether one AMD GPU program may replace another.
//!
//! A [`contract`] says which inputs count and what is observed. [`testing`] runs both sides on inputs chosen to find
//! rare faults, and shrinks what it finds; [`proof`] covers all inputs. [`check()`] ties them together into a
//! [`Report`], [`check_modules`] does so for each function of two files, and [`refine`] applies it to LLVM IR.
//!
//! | Layer | Modules |
//! |---|---|
//! | What is checked | `subject`, `contract`, `memory_model`, `pair` |
//! | What is said of it | `report` |
//! | Runs | `testing`, `proof`, `coverage`, and `decide`, which takes them in turn |
//! | What no run shows | `missing_waits`, `order`, `descriptor`, `linkage`, `callees`, `tables` |
//! | Whole files | `inference`, `placements`, `modules`, `refine` |

mod altered;
mod approximation;
pub mod assume;
mod callees;
mod check;
mod code_address;
pub mod contract;
mod coverage;
mod decide;
mod descriptor;
mod environment;
mod exits;
mod functions;
mod havoc;
mod inference;
pub mod linkage;
pub mod memory_model;
mod missing_waits;
mod modules;
mod options;
mod order;
mod pair;
mod placements;
pub mod proof;
pub mod refine;
pub mod report;
mod subject;
mod tables;
pub mod testing;
mod toolchain;

pub use check::check;
pub use modules::check_modules;
pub use options::Options;
pub use pair::Pair;
pub use report::{Counterexample, Difference, Report, Verdict};
pub use subject::{Assembly, SIDES, SourcePlace, Subject};
pub use toolchain::Toolchain;
pub use waveproof_prove::{Monitor, Progress, Stage};
