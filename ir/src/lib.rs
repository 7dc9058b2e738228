//! LLVM IR for AMD GPUs, as a program that the simulator can run.
//!
//! [`parse()`] reads the text, [`abi`] says where a function's arguments and results are, and [`lift`] turns its body
//! into micro-ops with the same register interface as its compiled code.
//!
//! ```
//! use waveproof_sim::diagnostic::Source;
//!
//! let module = waveproof_ir::parse(&Source::new("f.ll", "define i32 @f(i32 %x) { ret i32 %x }"))?;
//! assert_eq!(module.functions[0].parameters[0].name, "x");
//! # Ok::<(), waveproof_sim::diagnostic::Diagnostic>(())
//! ```

pub mod abi;
mod alias;
mod analysis;
mod attributes;
mod copies;
mod effects;
mod identity;
mod initializer;
mod inline;
pub mod lift;
mod module;
mod parse;
mod progress;
mod promises;
mod symbols;
mod synchronization;
mod types;
mod uses;

pub use alias::{AliasTags, Aliasing, Overlap};
pub use analysis::{Comment, Root};
pub use attributes::CallingConvention;
pub use copies::{StoredCopy, stored_copies};
pub use identity::are_identical;
pub use initializer::Part;
pub use module::*;
pub use parse::parse;
pub use promises::unchecked_promise;
pub use symbols::{Linkage, Symbol, symbol_changes};
pub use synchronization::{SIGNALLING_EXPORTS, Scope, Synchronization};
pub use types::{Prim, Type, address_space};
pub use uses::{always_branches_on, most_uses, most_uses_of_a_load};
