//! Checks LLVM's own tests: [`lit`] holds each body of a test to its IR, and [`diff`] judges a change to tests.

pub mod diff;
pub mod lit;
