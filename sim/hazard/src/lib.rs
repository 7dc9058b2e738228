//! Missing waits: faults that change no value in a simulator, and any value on hardware.
//!
//! Two forward analyses run over one control-flow `graph`. `flight` follows memory operations until a wait on their
//! `counters` covers them. `spacing` follows the producers in the table of `rules` until enough has come between.
//! `clauses` and `forwarding` are two hazards that fit no row, and `forbidden` is the table of what no wait cures. All
//! ask what *may* happen on *some* path, and know nothing of values. `compare` says which faults a rewrite added,
//! and `order` and `flat_lds` which waits it lost that only the original shows to be needed.
//!
//! Some pairs of instructions are a fault only at the same address. `suspects` finds those, and `watch` lifts a test
//! for each with the code. `completion` follows the counters along the path of one run, for the memory model.
//!
//! ```
//! use waveproof_asm::{self as asm, diagnostic::Source};
//! use waveproof_hazard as hazard;
//!
//! let source = Source::new("load.s", "global_load_dword v2, v[0:1], off\n v_not_b32 v0, v2");
//! let module = asm::parse(&source, &asm::TargetRequest { mcpu: Some("gfx900".into()), wave: None })?;
//! let faults = hazard::faults(&module, &module.functions[0]);
//! let cure = faults[0].cure.as_ref().map(|cure| cure.display(module.target).to_string());
//! assert_eq!((faults[0].consumer, cure.as_deref()), (1, Some("s_waitcnt vmcnt(0)")));
//! # Ok::<(), waveproof_asm::diagnostic::Diagnostic>(())
//! ```

mod clauses;
mod compare;
mod completion;
mod counters;
mod flat_lds;
mod flight;
mod forbidden;
mod forwarding;
mod graph;
mod hazard;
mod machine_instr;
mod matrix;
mod order;
mod origins;
mod resource;
mod roles;
mod rule;
mod rules;
mod search;
mod spacing;
mod suspects;
#[cfg(test)]
mod tests;
mod watch;
mod witness;

pub use compare::{Comparison, compare};
pub use completion::{Completion, Done, NEVER, Position};
pub use hazard::{Cause, Hazard, Use};
pub use order::{deliberate_waits, ordering_waits};
pub use search::{action, faults, forbids, unfinished_results};
pub use suspects::Baseline;
pub use watch::Watches;
pub use waveproof_asm::opcode::Counter;
pub use witness::Witness;
