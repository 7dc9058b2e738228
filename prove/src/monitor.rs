//! Following a long job from outside, and stopping it.

use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Its clones are one monitor. The default hears nothing, and cannot be cancelled.
#[derive(Clone, Default)]
pub struct Monitor(Option<Arc<Shared>>);

struct Shared {
    is_cancelled: AtomicBool,
    on_progress: Box<dyn Fn(Progress) + Send + Sync>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    pub stage: Stage,
    pub done: u64,
    pub total: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// The functions of a file are being checked.
    Functions,
    /// Every input of one is being tried.
    Enumeration,
}

impl Monitor {
    /// `on_progress` may be called from any thread.
    pub fn new(on_progress: impl Fn(Progress) + Send + Sync + 'static) -> Monitor {
        Monitor(Some(Arc::new(Shared { is_cancelled: false.into(), on_progress: Box::new(on_progress) })))
    }

    pub fn cancel(&self) {
        self.0.iter().for_each(|shared| shared.is_cancelled.store(true, Ordering::Relaxed));
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.as_ref().is_some_and(|shared| shared.is_cancelled.load(Ordering::Relaxed))
    }

    pub fn report(&self, stage: Stage, done: u64, total: u64) {
        self.0.iter().for_each(|shared| (shared.on_progress)(Progress { stage, done, total }));
    }
}

// A panic leaves nothing of ours half done: there is only a flag.
impl RefUnwindSafe for Shared {}

impl fmt::Debug for Monitor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Monitor").field("is_cancelled", &self.is_cancelled()).finish()
    }
}
