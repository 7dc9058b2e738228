//! gfx11's partial forwarding: in wave64, a VALU instruction reads two results from the two sides of an EXEC write.
//!
//! It takes four instructions, more than a row of the table can say. So each reader looks back along every path, which
//! ends within eight VALU instructions.

use std::collections::BTreeSet;

use super::graph::Graph;
use super::places::Place;
use super::roles::{VA_VDST, feeds, half, has_drained_valus};
use super::rules::GFX11_WAVE64;
use super::step::Step;
use super::{Cause, Hazard, assemble};

pub(super) const NAME: &str = "VGPRs written on both sides of an EXEC write, then a read of both";

/// The most VALU instructions that may stand between the two results, and between the second and the reader.
const MAX_APART: u8 = 2;
const MAX_LATER: u8 = 4;

/// What has been passed on the way back from the reader.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Passed {
    /// A bit for each operand whose last write it was.
    sources: u32,
    /// VALU instructions since the reader or, once `sources` has a bit, since the second result.
    valus: u8,
    has_exec_write: bool,
}

pub(super) fn faults(graph: &Graph) -> Vec<Hazard> {
    if !GFX11_WAVE64(graph.target) || !graph.steps.iter().any(writes_exec) {
        return Vec::new();
    }
    let predecessors = graph.predecessors();
    let fault = |(at, reader): (usize, &Step)| {
        let first = &graph.steps[first_result(graph, &predecessors, at)?];
        Some(Hazard {
            reg: (first.writes() & reader.reads() & Place::VGPRS).iter().find_map(|place| place.reg()),
            cure: Some(assemble(&format!("s_waitcnt_depctr {VA_VDST}(0)"), graph.target)),
            ..Hazard::new(Cause::WaitStates(NAME), reader.index, Some(first.index))
        })
    };
    graph.steps.iter().enumerate().filter(|(_, step)| step.is_valu()).filter_map(fault).collect()
}

fn writes_exec(step: &Step) -> bool {
    step.is_salu() && step.writes().meets(Place::EXEC)
}

/// A tuple is one source, and each named half is its own. To keep the other half of a destination is not to read it.
fn sources(reader: &Step) -> Vec<usize> {
    let keeps_half = half(reader, 0).is_some() && reader.writes().meets(Place::VGPRS);
    let positions = usize::from(keeps_half)..reader.instruction.operands.len();
    positions.filter(|&source| reader.operand(source).meets(reader.reads() & Place::VGPRS)).collect()
}

fn first_result(graph: &Graph, predecessors: &[Vec<usize>], at: usize) -> Option<usize> {
    let reader = &graph.steps[at];
    let sources = Some(sources(reader)).filter(|sources| sources.len() > 1)?;
    let mut frontier: Vec<_> = predecessors[at].iter().map(|&from| (from, Passed::default())).collect();
    let mut seen = BTreeSet::new();
    while let Some((at, mut passed)) = frontier.pop() {
        let step = &graph.steps[at];
        if has_drained_valus(step) || step.is_call() || !seen.insert((at, passed)) {
            continue;
        }
        if step.is_valu() {
            let fed = sources.iter().filter(|&&source| feeds(step, reader, source));
            let written = fed.fold(0, |bits, source| bits | 1 << source) & !passed.sources;
            if written != 0 && passed.has_exec_write {
                return Some(at);
            }
            passed.valus = if written != 0 && passed.sources == 0 { 0 } else { passed.valus + 1 };
            passed.sources |= written;
        }
        passed.has_exec_write |= passed.sources != 0 && writes_exec(step);
        if passed.valus <= if passed.sources == 0 { MAX_LATER } else { MAX_APART } {
            frontier.extend(predecessors[at].iter().map(|&from| (from, passed)));
        }
    }
    None
}
