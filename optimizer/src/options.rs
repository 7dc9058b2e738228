//! What a caller may ask of a run.

use crate::Checker;

/// The default checks nothing.
#[derive(Clone, Copy, Default)]
pub struct Options<'o> {
    /// Without one, every rewrite is applied on its rule's word.
    pub checker: Option<&'o dyn Checker>,
    /// The rule whose [misses](crate::FunctionReport::misses) to report.
    pub why: Option<&'o str>,
}
