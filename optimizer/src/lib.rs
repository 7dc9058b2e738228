//! A peephole optimizer for AMD GPU assembly.
//!
//! [`rules`] reads the rule language, and the `rules` folder holds those that ship. An [`Optimizer`] takes each
//! function through `analysis`, lets `rewrite` apply rules in each block, asks a [`Checker`] about each rewrite,
//! restores `waits`, and edits the file's text in `listing`. `hardware` keeps what a GPU needs beyond values and waits.
//! [`shuffle`] stands apart: it lowers a mask to moves.
//!
//! ```
//! use waveproof_optimizer::{Boundary, Optimizer, Options, rules::RuleSet};
//! use waveproof_sim::{asm, diagnostic::Source, reg::Reg};
//!
//! let source = Source::new("nor.s", "s_or_b32 s2, s0, s1\ns_xor_b32 s0, s2, -1 ; not\n");
//! let module = asm::parse(&source, &asm::TargetRequest { mcpu: Some("gfx1100".into()), wave: None })?;
//! let optimizer = Optimizer::new(&RuleSet::shipped(), module.target);
//! let outcome = optimizer.run(&module, &[Some(Boundary::snippet([Reg::S(0)]))], &Options::default())?;
//! assert_eq!(outcome.text, "s_nor_b32 s0, s0, s1 ; not\n");
//! # Ok::<(), waveproof_sim::diagnostic::Diagnostic>(())
//! ```

mod analysis;
mod blocks;
mod boundary;
mod budget;
mod check;
mod delays;
mod flow;
mod function;
mod hardware;
mod line;
mod listing;
mod optimizer;
mod options;
mod references;
mod report;
mod rewrite;
pub mod rules;
pub mod shuffle;
mod waits;

pub use boundary::Boundary;
pub use check::{Check, Checker, Rewrite};
pub use optimizer::Optimizer;
pub use options::Options;
pub use report::{FunctionReport, Miss, Outcome, Size, Step};
pub use rewrite::{Value, instantiate};
