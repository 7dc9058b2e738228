//! Micro-ops: the one language in which every instruction is described.
//!
//! Integers are 32-bit words, and anything wider is spelled out word by word. A 64-bit add and a carry chain are
//! therefore the same graph, and an unused half is dead code. A value is *uniform* (one per wave) or per-lane (one
//! node for all lanes); only [`Op::LaneId`], `LaneBit`, `Ballot`, `ReadLane`, `Scatter`, `Matrix` and memory know of
//! lanes.
//!
//! [`Builder`] and its handles [`Int`], [`Bit`] and [`Float`] write graphs as ordinary expressions:
//!
//! ```
//! use waveproof_uop::{Builder, Folding};
//!
//! let builder = Builder::new(Folding::On);
//! let sum = builder.long(0xffff_ffff) + 1;
//! assert_eq!(sum.constant(), Some(1 << 32));
//! ```

mod approximate;
mod bound;
mod builder;
mod dominators;
mod dot;
mod element;
mod eval;
mod format;
mod graph;
mod ieee;
mod known;
mod liveness;
pub mod matrix;
mod op;
mod program;
mod refinement;
mod slice;
mod transcendental;
mod ty;
mod word;

pub use bound::Bound;
pub use builder::{Bit, Builder, Copies, Float, Int, IntoInt, Mode};
pub use dominators::Dominators;
pub use dot::{Adder, Dot, Step, Term};
pub use element::{Element, Encoding, Specials};
pub use eval::eval;
pub use format::{Format, Rounding};
pub use graph::{DECLARED, Folding, Graph, Id, Node, SET_UP};
pub use known::KnownBits;
pub use liveness::Liveness;
pub use op::{Action, AtomicOp, Event, FloatOp, Function, MAX_ARGS, Op, Space};
pub use program::{Block, BlockId, Ending, Halt, HaltKind, Program, RegSet, Terminator};
pub use refinement::unrefined_bits;
pub use slice::Slice;
pub use ty::Type;
pub use word::{Binary, Signed, Word};
