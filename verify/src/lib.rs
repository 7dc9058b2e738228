//! Checks that one AMD GPU program may replace another.
//!
//! A [`Job`] does all that the `check` command does, on assembly, code objects and LLVM IR:
//!
//! ```
//! use waveproof_sim::reg::Reg;
//! use waveproof_verify::report::Observable;
//! use waveproof_verify::{Input, Job, Verdict};
//!
//! let before = Input::new("before.s", "; waveproof: --mcpu gfx900\ns_add_u32 s0, s1, s2")?;
//! let after = Input::new("after.s", "s_add_i32 s0, s1, s2")?;
//!
//! // One leaves the carry in SCC, and the other the overflow.
//! let mut job = Job::default();
//! let report = &job.check([&before, &after])?.reports[0];
//! assert_eq!(report.verdict, Verdict::Different);
//! assert_eq!(report.counterexample.as_ref().unwrap().differences[0].what, Observable::Register(Reg::Scc));
//!
//! job.contract.live_out.push("s0".into());
//! assert_eq!(job.check([&before, &after])?.reports[0].verdict, Verdict::Proved);
//! # Ok::<(), waveproof_sim::diagnostic::Diagnostic>(())
//! ```
//!
//! | To | See |
//! |---|---|
//! | Read a verdict's reason, notes and assumptions as data | [`report`] |
//! | Follow a check's progress, or cancel it | [`Monitor`] |
//! | Check files that are already parsed | [`check_modules`], [`refine`] |
//! | Prove the optimizer's rules, and apply them | [`rules`] |

mod code_object;
mod flags;
mod input;
mod job;
pub mod markdown;

pub use flags::ContractFlags;
pub use input::{Input, Language, read_program, require_assembly};
pub use job::{Checked, Code, Job};
pub use waveproof_checker::*;
pub use waveproof_rule_proofs as rules;
