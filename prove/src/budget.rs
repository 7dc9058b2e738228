//! How much work a proof may take, counted the same way on every host.

use std::cell::Cell;
use std::time::{Duration, Instant};

use crate::monitor::Monitor;

/// One unit of work is one tick of the SAT solver, about ten nanoseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Work(u64),
    /// Unlike work, this makes the verdict depend on the host.
    Time(Duration),
}

/// Why there is neither a proof nor a counterexample.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GaveUp {
    OutOfBudget,
    /// The budget ran out, but this few input bits matter, and trying them all would settle it.
    Enumerable {
        bits: u32,
    },
    /// The failure with this label happens under the prover's abstractions, but did not on the engine.
    Unconfirmed(String),
    Unsupported(String),
}

#[derive(Debug)]
pub struct Budget {
    left: Cell<u64>,
    deadline: Option<Instant>,
    pub(crate) monitor: Monitor,
}

impl Budget {
    pub const GATE: u64 = 4;
    pub const TERM: u64 = 40;

    pub fn new(limit: Limit) -> Budget {
        let (left, deadline) = match limit {
            Limit::Work(work) => (work, None),
            Limit::Time(time) => (u64::MAX, Instant::now().checked_add(time)),
        };
        Budget { left: left.into(), deadline, monitor: Monitor::default() }
    }

    /// It runs out at once when the monitor is cancelled.
    pub fn watched_by(self, monitor: &Monitor) -> Budget {
        Budget { monitor: monitor.clone(), ..self }
    }

    pub fn left(&self) -> u64 {
        self.left.get()
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.deadline
    }

    pub fn spend(&self, work: u64) -> Result<(), GaveUp> {
        self.left.set(self.left().saturating_sub(work));
        if must_stop(self.deadline, &self.monitor) {
            self.left.set(0);
        }
        if self.left() == 0 { Err(GaveUp::OutOfBudget) } else { Ok(()) }
    }
}

pub(crate) fn must_stop(deadline: Option<Instant>, monitor: &Monitor) -> bool {
    monitor.is_cancelled() || deadline.is_some_and(|deadline| Instant::now() >= deadline)
}
