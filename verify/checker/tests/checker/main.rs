//! One binary, since linking takes longer than most of these tests.

mod descriptors;
mod faults;
mod ir_pairs;
mod refine;
