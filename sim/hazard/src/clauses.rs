//! Clauses that XNACK could not replay.
//!
//! Neighbouring memory instructions of one kind are a clause, which is run again from its start after a page fault. So
//! no result may take the place of an operand, and no store may follow a load, whose bytes it could change.

use waveproof_asm::target::{Feature, Generation};

use super::graph::Graph;
use super::places::Places;
use super::step::Step;
use super::{Cause, Hazard, assemble};

pub(super) const OVERWRITES: &str = "a clause that XNACK may replay overwrites an operand";
pub(super) const STORES: &str = "a clause that XNACK may replay stores after a load";

/// How far back in a clause LLVM looks.
const REACH: usize = 5;

pub(super) fn faults(graph: &Graph) -> Vec<Hazard> {
    if !graph.target.has(Feature::Xnack) || graph.features.lacks_xnack {
        return Vec::new();
    }
    let has_vector_clauses = graph.target.generation() < Generation::Gfx10;
    let is_alike = |a: &Step, b: &Step| a.is_smem() && b.is_smem() || has_vector_clauses && a.is_vmem() && b.is_vmem();
    let mut faults = Vec::new();
    for clause in graph.steps.chunk_by(is_alike) {
        let mut start = 0;
        for (at, step) in clause.iter().enumerate().skip(1) {
            if let Some(fault) = fault(&clause[start.max(at.saturating_sub(REACH))..at], step) {
                faults.push(fault);
                start = at;
            }
        }
    }
    faults
}

fn fault(earlier: &[Step], step: &Step) -> Option<Hazard> {
    let load = earlier.iter().find(|it| !it.writes().is_empty())?;
    let (name, producer, reg) = if step.writes_memory() {
        (STORES, load, None)
    } else {
        let all = || earlier.iter().chain([step]);
        let clobbered = all().fold(Places::NONE, |read, it| read | it.reads())
            & all().fold(Places::NONE, |written, it| written | it.writes());
        let place = clobbered.iter().next()?;
        (OVERWRITES, earlier.iter().find(|it| (it.reads() | it.writes()).has(place)).unwrap_or(load), place.reg())
    };
    let cure = Some(assemble("s_nop 0", step.target()));
    Some(Hazard { reg, cure, ..Hazard::new(Cause::WaitStates(name), step.index, Some(producer.index)) })
}
