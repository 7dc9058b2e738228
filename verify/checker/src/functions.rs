//! Checking the functions of a file side by side.

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;
use waveproof_prove::Stage;
use waveproof_sim::diagnostic::Diagnostic;

use crate::{Options, Report};

/// The error is that of the first function that has one, whatever the number of threads.
pub fn check_each<T: Sync>(
    functions: &[T],
    options: &Options,
    check: impl Fn(&T) -> Result<Report, Diagnostic> + Sync,
) -> Result<Vec<Report>, Diagnostic> {
    let done = AtomicU64::new(0);
    let check_one = |function| {
        let report = options.unless_cancelled(|| check(function));
        options.monitor.report(Stage::Functions, done.fetch_add(1, Ordering::Relaxed) + 1, functions.len() as u64);
        report
    };
    match functions {
        // Starting threads would take longer than a small check.
        [only] => Ok(vec![check_one(only)?]),
        _ => functions.par_iter().map(check_one).collect::<Vec<_>>().into_iter().collect(),
    }
}
