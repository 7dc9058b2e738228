//! One wave's run, an instruction at a time.
//!
//! A step keeps only the lanes that it changed, each as the XOR of its old and new value. Applying a step twice
//! therefore undoes it, and a [`Cursor`] moves backwards as easily as forwards. *Position* `n` is the state after `n`
//! steps.

mod bytes;
mod probe;
mod record;
mod registers;

use std::ops::Range;

pub use bytes::{ByteSource, byte_sources};
pub use record::{Edit, Run};
pub use registers::Registers;
use waveproof_sim::engine::set_bits;
use waveproof_sim::memory::{Emitted, Touch};
use waveproof_sim::reg::Reg;
use waveproof_sim::run::Stopped;
use waveproof_sim::uop::Ending;

/// How many steps are recorded unless the user asks for more.
pub const DEFAULT_STEP_LIMIT: u32 = 200_000;
pub const MAX_STEP_LIMIT: u32 = 2_000_000;
/// The most bytes of changed values and stores that a trace holds.
pub const MAX_BYTES: usize = 256 << 20;

pub struct Trace {
    /// For a kernel, as the dispatch has set them up.
    pub start: Registers,
    pub steps: Vec<Step>,
    pub end: End,
    /// Each distinct route, which steps refer to.
    pub routes: Vec<Route>,
    changes: Vec<Change>,
    flips: Vec<u32>,
    stores: Vec<Touch>,
    events: Vec<Emitted>,
}

#[derive(Clone, Debug)]
pub struct Step {
    /// An index into the module's instructions, or `None` for an [`Edit`].
    pub instruction: Option<usize>,
    /// As the instruction found it.
    pub exec: u64,
    /// Whether a branch was taken.
    pub taken: Option<bool>,
    /// An index into [`Trace::routes`].
    pub route: Option<usize>,
    changes: Range<usize>,
    stores: Range<usize>,
    events: Range<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct Change {
    pub reg: Reg,
    /// The lanes whose value changed. A scalar register has only lane 0.
    pub lanes: u64,
    first_flip: usize,
}

/// Where a cross-lane instruction took its values from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Route {
    /// One lane's value went to a scalar register.
    One(u8),
    /// For each lane, the lane that it read, if any.
    Each(Vec<Option<u8>>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum End {
    Finished(Ending),
    /// At an instruction that is not modelled or not valid, which is not among the steps.
    Stopped(Stopped),
    OutOfSteps,
    OutOfSpace,
}

impl Trace {
    pub fn changes(&self, step: &Step) -> &[Change] {
        &self.changes[step.changes.clone()]
    }

    /// For each changed lane in turn, the bits that flipped.
    pub fn flips(&self, change: &Change) -> &[u32] {
        &self.flips[change.first_flip..][..change.lanes.count_ones() as usize]
    }

    pub fn stores(&self, step: &Step) -> &[Touch] {
        &self.stores[step.stores.clone()]
    }

    pub fn events(&self, step: &Step) -> &[Emitted] {
        &self.events[step.events.clone()]
    }

    pub fn route(&self, step: &Step) -> Option<&Route> {
        step.route.map(|index| &self.routes[index])
    }

    /// How it ended, in a sentence.
    pub fn conclusion(&self) -> String {
        let steps = format!("{} step{}", self.steps.len(), if self.steps.len() == 1 { "" } else { "s" });
        match &self.end {
            End::Finished(Ending::Returned) => format!("returned after {steps}"),
            End::Finished(_) => format!("ended after {steps}"),
            End::Stopped(stopped) => format!("stopped after {steps}: {stopped}"),
            End::OutOfSteps => format!("cut at the limit of {steps}; --max-steps raises it, up to {MAX_STEP_LIMIT}"),
            End::OutOfSpace => format!("cut after {steps}, at the limit of {} MiB of values", MAX_BYTES >> 20),
        }
    }

    /// Does a step, or undoes it.
    fn toggle(&self, step: &Step, registers: &mut Registers) {
        for change in self.changes(step) {
            let values = registers.lanes_mut(change.reg);
            set_bits(change.lanes).zip(self.flips(change)).for_each(|(lane, flip)| values[lane] ^= flip);
        }
    }
}

/// The registers on both sides of the step that led to a position.
#[derive(Clone)]
pub struct Cursor {
    position: usize,
    pub before: Registers,
    pub after: Registers,
}

impl Cursor {
    pub fn new(trace: &Trace) -> Cursor {
        Cursor { position: 0, before: trace.start.clone(), after: trace.start.clone() }
    }

    pub fn position(&self) -> usize {
        self.position
    }

    /// The step that led here.
    pub fn step<'t>(&self, trace: &'t Trace) -> Option<&'t Step> {
        trace.steps.get(self.position.checked_sub(1)?)
    }

    /// Goes to a position, or to the end if there is none so late.
    pub fn seek(&mut self, trace: &Trace, position: usize) {
        let position = position.min(trace.steps.len());
        let between = self.position.min(position)..self.position.max(position);
        let earlier = between.start.saturating_sub(1)..between.end.saturating_sub(1);
        trace.steps[between].iter().for_each(|step| trace.toggle(step, &mut self.after));
        trace.steps[earlier].iter().for_each(|step| trace.toggle(step, &mut self.before));
        self.position = position;
    }
}
