//! The options of a check's search.

use waveproof_prove::{Monitor, Settings};
use waveproof_sim::diagnostic::Diagnostic;
use waveproof_sim::uop::Folding;

/// How hard to look. The default tests briefly, tries a proof, and tests in full if that fails.
#[derive(Clone, Debug)]
pub struct Options {
    pub seed: u64,
    /// Exactly this many inputs are generated. Without it, a few before a proof, and failing that as many as fit a
    /// fixed amount of work.
    pub trials: Option<u64>,
    /// That amount, if not the default of about half a second.
    pub work: Option<u64>,
    pub folding: Folding,
    /// `None` only tests.
    pub proof: Option<Settings>,
    /// Whether to fill in [`Report::smt_lib`](crate::Report::smt_lib).
    pub smt_lib: bool,
    pub monitor: Monitor,
}

impl Default for Options {
    fn default() -> Options {
        let proof = Some(Settings::default());
        Options {
            seed: 0,
            trials: None,
            work: None,
            folding: Folding::On,
            proof,
            smt_lib: false,
            monitor: Monitor::default(),
        }
    }
}

impl Options {
    /// Runs part of a check. A search that was cut short has earned nothing, so cancelling makes it an error.
    pub(crate) fn unless_cancelled<T>(&self, work: impl FnOnce() -> Result<T, Diagnostic>) -> Result<T, Diagnostic> {
        let go_on =
            || if self.monitor.is_cancelled() { Err(Diagnostic::new("the check was cancelled")) } else { Ok(()) };
        go_on()?;
        let result = work();
        go_on().and(result)
    }
}
