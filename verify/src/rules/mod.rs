//! Proving the optimizer's rules, and checking its rewrites.
//!
//! Both come down to a `claim`: two short lists of instructions that must agree, which [`check`](crate::check())
//! settles. In a rule's claim each constant is an input register, so one proof covers all its values.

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
