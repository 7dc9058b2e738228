//! What the caller's contract says of memory.

use std::ops::Range;

use waveproof_reg::Reg;
use waveproof_uop::{Id, Space};

use crate::layout::Layout;

/// An instruction's index, and whether its access writes.
pub type Site = (usize, bool);

/// What may be taken for granted of the first side's accesses, and what is asked of the second's.
pub trait MemoryModel {
    /// Whether what a wave leaves in a space is compared.
    fn observes(&self, space: Space) -> bool;

    /// Whether the first side's program order may decide between two accesses of different lanes, with no barrier or
    /// fence between them. If not, stores that meet may win in any order, and a load that meets a store is a race.
    fn orders(&self, space: Space, sites: [Site; 2]) -> bool;

    /// Whether a side promises that a lane's earlier and later access do not meet. The first side's promises are
    /// taken as kept, and the second's have to be.
    fn keeps_apart(&self, side: usize, sites: [Site; 2]) -> bool;

    /// Whether a side makes any such promise.
    fn makes_promises(&self, side: usize) -> bool;

    /// Whether a load of the second side faults on a page that is not mapped.
    fn may_fault(&self, instruction: usize) -> bool;

    /// What is mapped even if the first side does not touch it.
    fn mapped(&self) -> &[Range<u64>];
}

/// The scratch memory that is a function's own.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub start: Id,
    pub bytes: u32,
    /// An address that does not depend on this input is taken to be outside the frame.
    pub pointer: Reg,
}

#[derive(Clone, Copy)]
pub struct MemoryRules<'a> {
    pub model: &'a dyn MemoryModel,
    pub layout: &'a dyn Layout,
    /// Stores to it are not compared.
    pub frame: Option<Frame>,
    /// Whether the hypotheses say that the wave starts with an active lane.
    pub has_active_lane: bool,
}
