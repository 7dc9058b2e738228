//! Proving the optimizer's rules, and checking its rewrites.
//!
//! Both come down to a `claim`: two short lists of instructions that must agree, which [`check`](waveproof_checker::check())
//! settles. In a rule's claim each constant is an input register, so one proof covers all its values.
//!
//! This adds a rule: it is read, proved, and then applied with a check of each rewrite.
//!
//! ```
//! use waveproof_optimizer::{Optimizer, Options, rules::RuleSet};
//! use waveproof_sim::asm::{self, TargetRequest};
//! use waveproof_sim::diagnostic::Source;
//! use waveproof_rule_proofs::{RewriteChecker, optimize, prove};
//! use waveproof_checker::{Verdict, contract::Request};
//!
//! let text = "version 1
//!     rule double
//!         v_mul_lo_u32 %d, %x, 2
//!     =>  v_add_u32 %d, %x, %x";
//! let mut rules = RuleSet::parse(&Source::new("my.rules", text))?;
//! let program = Source::new("f.s", "v_mul_lo_u32 v0, v1, 2");
//! let module = asm::parse(&program, &TargetRequest { mcpu: Some("gfx900".into()), wave: None })?;
//! assert_eq!(prove(&rules, None, &[module.target], &Default::default())?[0].report.verdict, Verdict::Proved);
//!
//! rules.extend(RuleSet::shipped());
//! let optimizer = Optimizer::new(&rules, module.target);
//! let options = Options { checker: Some(&RewriteChecker::default()), why: None };
//! let outcome = optimize(&optimizer, &module, None, &Request::default(), &options)?;
//! assert_eq!(outcome.text, "v_add_u32_e32 v0, v1, v1");
//! # Ok::<(), waveproof_sim::diagnostic::Diagnostic>(())
//! ```

mod checker;
mod claim;
mod coincide;
mod infer;
mod instance;
mod optimize;
mod prove;

pub use checker::RewriteChecker;
pub use infer::infer;
pub use optimize::{boundary, optimize};
pub use prove::{RuleReport, prove, witness};
