//! Checks that two AMD GPU programs are equivalent.
//!
//! A [`contract`] says which inputs count and what is observed. [`testing`] runs both sides on inputs chosen to
//! find rare faults, and shrinks what it finds. [`check()`] ties them together into a [`Report`].
//!
//! ```
//! use waveproof_sim::asm::{self, TargetRequest};
//! use waveproof_sim::diagnostic::Source;
//! use waveproof_verify::{Verdict, check_modules};
//!
//! let before = Source::new("before.s", "s_add_u32 s0, s1, s2");
//! let after = Source::new("after.s", "s_add_i32 s0, s1, s2");
//! let modules = asm::parse_pair([&before, &after], &TargetRequest { mcpu: Some("gfx900".into()), wave: None })?;
//! let reports = check_modules(&modules, None, &Default::default(), &Default::default())?;
//! assert_eq!(reports[0].verdict, Verdict::Different); // one leaves the carry in SCC, the other the overflow
//! # Ok::<(), waveproof_sim::diagnostic::Diagnostic>(())
//! ```

pub mod assume;
mod check;
pub mod contract;
mod counterexample;
pub mod diff;
mod endings;
mod faults;
pub mod lit;
mod modules;
pub mod proof;
pub mod refine;
mod report;
mod resources;
pub mod rules;
pub mod signature;
mod subject;
pub mod testing;

pub use check::{Options, check};
pub use counterexample::{Counterexample, Difference};
pub use modules::check_modules;
pub use report::{Report, Verdict};
pub use subject::{Assembly, Pair, SIDES, Subject};
