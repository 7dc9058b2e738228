//! Checks that two AMD GPU programs are equivalent.
//!
//! A [`contract`] says which inputs count and what is observed. [`testing`] runs both sides on inputs chosen to find
//! rare faults, and shrinks what it finds; [`proof`] covers all inputs. [`check()`] ties them together into a
//! [`Report`], and [`check_modules`] does so for each function of two files.
//!
//! ```
//! use waveproof_sim::asm::{self, TargetRequest};
//! use waveproof_sim::diagnostic::Source;
//! use waveproof_verify::{Options, Verdict, check_modules, contract::Request};
//!
//! let before = Source::new("before.s", "s_add_u32 s0, s1, s2");
//! let after = Source::new("after.s", "s_add_i32 s0, s1, s2");
//! let modules = asm::parse_pair([&before, &after], &TargetRequest { mcpu: Some("gfx900".into()), wave: None })?;
//!
//! // One leaves the carry in SCC, and the other the overflow.
//! let reports = check_modules(&modules, None, &Request::default(), &Options::default())?;
//! assert_eq!(reports[0].verdict, Verdict::Different);
//! assert_eq!(reports[0].counterexample.as_ref().unwrap().differences[0].what, "scc");
//!
//! let request = Request { live_out: vec![Source::new("live-out", "s0")], ..Request::default() };
//! assert_eq!(check_modules(&modules, None, &request, &Options::default())?[0].verdict, Verdict::Proved);
//! # Ok::<(), waveproof_sim::diagnostic::Diagnostic>(())
//! ```
//!
//! The same check stands behind [`refine`] for LLVM IR, and [`rules`] for the optimizer.

pub mod markdown;

pub use waveproof_checker::*;
pub use waveproof_rule_proofs as rules;
