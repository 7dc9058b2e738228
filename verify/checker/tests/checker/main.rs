//! One binary, since linking takes longer than most of these tests.

mod descriptors;
mod ir_pairs;
mod missing_waits;
mod refine;
