//! On gfx7 and gfx8 flat is also the way to global memory, and assembly does not say which pointers may be to LDS.
//!
//! The original's waits are the evidence: one on lgkmcnt that ends nothing but flat accesses shows that one of them may
//! be to LDS. At `-O0` a fence leaves such a wait too, so between two compilations it must also guard an ALU's use.

use std::collections::BTreeSet;

use waveproof_asm::opcode::{Counter, Trait};
use waveproof_asm::{Encoding, Function, Module};

use super::graph::Graph;
use super::machine_instr::MachineInstr;
use super::{Hazard, flight};

/// Whether a rewrite covers fewer flat loads by lgkmcnt than the original shows to need it.
pub(super) fn loses_waits(before: (&Module, &Function), after: (&Module, &Function), faults: &[Hazard]) -> bool {
    let uncovered: BTreeSet<_> = faults.iter().filter(|it| it.is_doubtful).map(|it| it.producer).collect();
    if uncovered.is_empty() {
        return false;
    }
    let graphs = [before, after].map(|(module, function)| Graph::new(module, function));
    let [old, new] = graphs.each_ref().map(|graph| graph.instrs.iter().filter(|it| !is_idle(it)).map(|it| it.opcode));
    let needed = evidence(&graphs[0], old.eq(new));
    let [old_loads, new_loads] =
        graphs.each_ref().map(|graph| graph.instrs.iter().filter(|it| is_flat_load(it)).count());
    let covered = new_loads.saturating_sub(uncovered.len());
    // Loads that were merged need fewer waits.
    covered < if new_loads < old_loads { needed.min(1) } else { needed }
}

fn is_idle(instr: &MachineInstr) -> bool {
    instr.is_wait() || instr.is(Trait::ScalarNop)
}

fn is_flat_load(instr: &MachineInstr) -> bool {
    instr.encoding == Encoding::Flat && instr.has_destination()
}

/// How many waits show that a flat load may be from LDS.
fn evidence(graph: &Graph, is_same_code: bool) -> usize {
    let waits = flight::pending_at(graph, |instr| flight::covers(instr, Counter::Lds, 0));
    let mut loads = BTreeSet::new();
    for (index, pending) in waits {
        let ended = || pending.iter().filter(|it| it.kind.counter == Counter::Lds);
        let next = graph.instrs[index - graph.instrs[0].index..].iter().find(|it| !is_idle(it));
        let is_guarded = |resource| is_same_code || next.is_some_and(|it| it.is_valu() && it.reads().has(resource));
        if ended().all(|it| it.kind.is_doubtful) {
            loads.extend(
                ended().find(|it| it.resource.reg().is_some() && is_guarded(it.resource)).map(|it| it.producer),
            );
        }
    }
    loads.len()
}
