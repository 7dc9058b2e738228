//! gfx11's partial forwarding: in wave64, a VALU instruction reads two results from the two sides of an EXEC write.
//!
//! It takes four instructions, more than a row of the table can say. So each reader looks back along every path, which
//! ends within eight VALU instructions.

use std::collections::BTreeSet;

use waveproof_asm::target::{Feature, Wave};

use super::graph::Graph;
use super::hazard::assemble;
use super::machine_instr::MachineInstr;
use super::resource::Resource;
use super::roles::{VA_VDST, feeds, half, has_drained_valus};
use super::{Cause, Hazard};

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
    let is_prone = graph.target.has(Feature::ValuPartialForwardingHazard) && graph.target.wave() == Wave::W64;
    if !is_prone || !graph.instrs.iter().any(writes_exec) {
        return Vec::new();
    }
    let predecessors = graph.cfg.predecessors();
    let fault = |(at, reader): (usize, &MachineInstr)| {
        let first = &graph.instrs[first_result(graph, &predecessors, at)?];
        Some(Hazard {
            reg: (first.writes() & reader.reads() & Resource::VGPRS).iter().find_map(|resource| resource.reg()),
            cure: Some(assemble(&format!("s_waitcnt_depctr {VA_VDST}(0)"), graph.target)),
            ..Hazard::new(Cause::WaitStates(NAME), reader.index, Some(first.index))
        })
    };
    graph.instrs.iter().enumerate().filter(|(_, instr)| instr.is_valu()).filter_map(fault).collect()
}

fn writes_exec(instr: &MachineInstr) -> bool {
    instr.is_salu() && instr.writes().meets(Resource::EXEC)
}

/// A tuple is one source, and each named half is its own. To keep the other half of a destination is not to read it.
fn sources(reader: &MachineInstr) -> Vec<usize> {
    let keeps_half = half(reader, 0).is_some() && reader.writes().meets(Resource::VGPRS);
    let positions = usize::from(keeps_half)..reader.operands.len();
    positions.filter(|&source| reader.operand(source).meets(reader.reads() & Resource::VGPRS)).collect()
}

fn first_result(graph: &Graph, predecessors: &[Vec<usize>], at: usize) -> Option<usize> {
    let reader = &graph.instrs[at];
    let sources = Some(sources(reader)).filter(|sources| sources.len() > 1)?;
    let mut frontier: Vec<_> = predecessors[at].iter().map(|&from| (from, Passed::default())).collect();
    let mut seen = BTreeSet::new();
    while let Some((at, mut passed)) = frontier.pop() {
        let instr = &graph.instrs[at];
        if has_drained_valus(instr) || instr.is_call() || !seen.insert((at, passed)) {
            continue;
        }
        if instr.is_valu() {
            let fed = sources.iter().filter(|&&source| feeds(instr, reader, source));
            let written = fed.fold(0, |bits, source| bits | 1 << source) & !passed.sources;
            if written != 0 && passed.has_exec_write {
                return Some(at);
            }
            passed.valus = if written != 0 && passed.sources == 0 { 0 } else { passed.valus + 1 };
            passed.sources |= written;
        }
        passed.has_exec_write |= passed.sources != 0 && writes_exec(instr);
        if passed.valus <= if passed.sources == 0 { MAX_LATER } else { MAX_APART } {
            frontier.extend(predecessors[at].iter().map(|&from| (from, passed)));
        }
    }
    None
}
