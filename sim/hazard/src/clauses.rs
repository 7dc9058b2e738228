//! Clauses that XNACK could not replay.
//!
//! Neighbouring memory instructions of one kind are a clause, which is run again from its start after a page fault. So
//! no result may take the place of an operand, and no store may follow a load, whose bytes it could change.

use waveproof_asm::target::Feature;

use super::graph::Graph;
use super::hazard::assemble;
use super::machine_instr::MachineInstr;
use super::resource::ResourceSet;
use super::{Cause, Hazard};

pub(super) const OVERWRITES: &str = "a clause that XNACK may replay overwrites an operand";
pub(super) const STORES: &str = "a clause that XNACK may replay stores after a load";

/// How far back in a clause LLVM looks.
const REACH: usize = 5;

pub(super) fn faults(graph: &Graph) -> Vec<Hazard> {
    if !graph.target.has(Feature::Xnack) || graph.features.lacks_xnack {
        return Vec::new();
    }
    let has_vector_clauses = graph.target.has(Feature::VmemSoftClauses);
    let is_alike = |a: &MachineInstr, b: &MachineInstr| {
        a.is_smem() && b.is_smem() || has_vector_clauses && a.is_vmem() && b.is_vmem()
    };
    let mut faults = Vec::new();
    for clause in graph.instrs.chunk_by(is_alike) {
        let mut start = 0;
        for (at, instr) in clause.iter().enumerate().skip(1) {
            if let Some(fault) = fault(&clause[start.max(at.saturating_sub(REACH))..at], instr) {
                faults.push(fault);
                start = at;
            }
        }
    }
    faults
}

fn fault(earlier: &[MachineInstr], instr: &MachineInstr) -> Option<Hazard> {
    let load = earlier.iter().find(|it| !it.writes().is_empty())?;
    let (name, producer, reg) = if instr.writes_memory() {
        (STORES, load, None)
    } else {
        let all = || earlier.iter().chain([instr]);
        let clobbered = all().fold(ResourceSet::NONE, |read, it| read | it.reads())
            & all().fold(ResourceSet::NONE, |written, it| written | it.writes());
        let resource = clobbered.iter().next()?;
        (OVERWRITES, earlier.iter().find(|it| (it.reads() | it.writes()).has(resource)).unwrap_or(load), resource.reg())
    };
    let cure = Some(assemble("s_nop 0", instr.target()));
    Some(Hazard { reg, cure, ..Hazard::new(Cause::WaitStates(name), instr.index, Some(producer.index)) })
}
