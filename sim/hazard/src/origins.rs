//! Where an access's pointer comes from, as far as moves and additions show it.
//!
//! It reads the listing backwards and ignores branches. That is enough to choose which accesses to watch.

use std::collections::BTreeSet;

use waveproof_asm::cfg::Transfer;
use waveproof_asm::opcode::Trait;
use waveproof_asm::target::Feature;
use waveproof_asm::{Encoding, Modifier, OperandKind};
use waveproof_reg::Reg;

use super::graph::Graph;
use super::machine_instr::MachineInstr;
use super::resource::{Resource, ResourceSet};

/// How many moves and additions are followed.
const DEPTH: u8 = 8;

/// A register as an instruction left it, or with `None` as the function found it.
type Origin = (Option<usize>, Reg);

/// The low word of an address, as a sum.
#[derive(Default, PartialEq, Eq)]
pub(super) struct Sum {
    terms: BTreeSet<Origin>,
    constant: i64,
}

impl Sum {
    /// Whether it is the other plus something.
    pub fn extends(&self, other: &Sum) -> bool {
        self.terms.is_superset(&other.terms)
    }
}

pub(super) struct Origins<'g> {
    graph: &'g Graph<'g>,
    destinations: Vec<ResourceSet>,
}

impl<'g> Origins<'g> {
    pub fn new(graph: &'g Graph<'g>) -> Origins<'g> {
        let destination = |instr: &MachineInstr| match instr.is_call() {
            true => ResourceSet::ALL,
            false if instr.has_destination() => instr.operand(0),
            false => ResourceSet::NONE,
        };
        Origins { graph, destinations: graph.instrs.iter().map(destination).collect() }
    }

    pub fn address(&self, at: usize) -> Sum {
        let instr = &self.graph.instrs[at];
        let mut sum = Sum { constant: instr.modifier(Modifier::Offset).unwrap_or(0), ..Sum::default() };
        // All operands but the data.
        let data = match instr.encoding {
            Encoding::Flat | Encoding::Global if instr.writes_memory() => 1 + instr.result_count(),
            _ => 0,
        };
        let positions = instr.result_count()..instr.operands.len();
        positions.filter(|&position| position != data).for_each(|position| self.add(&mut sum, at, position, DEPTH));
        sum
    }

    /// Whether a scalar load reads through a pointer that the dispatch gave a kernel, such as that to its arguments.
    pub fn reads_launch_data(&self, at: usize) -> bool {
        let is_preloaded = self.graph.field("user_sgpr_kernarg_preload_length").is_some_and(|length| length > 0);
        let mut base = Sum::default();
        self.add(&mut base, at, 1, DEPTH);
        let loops_back = |transfer: &Transfer| transfer.target().is_some_and(|to| to <= at);
        let end = self.graph.cfg.transfers.iter().rposition(loops_back).map_or(at, |end| end.max(at));
        let is_untouched = |&(writer, reg): &Origin| {
            writer.is_none() && !self.destinations[at..end].iter().any(|it| it.meets(Resource::all([reg])))
        };
        self.graph.descriptor.is_some() && !is_preloaded && base.terms.iter().all(is_untouched)
    }

    fn add(&self, sum: &mut Sum, at: usize, position: usize, depth: u8) {
        let instr = &self.graph.instrs[at];
        let unit = if instr.is_smem() && !instr.target().has(Feature::SmemByteOffset) { 4 } else { 1 };
        match instr.operands.get(position).map(|operand| &operand.kind) {
            Some(&OperandKind::InlineInt(value)) => sum.constant += i64::from(value),
            Some(&OperandKind::Literal(value)) => sum.constant += i64::from(value as i32) * unit,
            Some(&OperandKind::Field(value)) => sum.constant += value * unit,
            Some(&OperandKind::Regs(range)) => self.add_register(sum, at, range.first, depth),
            _ => {}
        }
    }

    fn add_register(&self, sum: &mut Sum, at: usize, reg: Reg, depth: u8) {
        let resource = Resource::all([reg]);
        let writer = self.destinations[..at].iter().rposition(|it| it.meets(resource));
        let is_low_word = |instr: &MachineInstr| instr.operands[0].kind.range().is_some_and(|it| it.first == reg);
        let followed = writer.filter(|&at| depth > 0 && is_low_word(&self.graph.instrs[at]));
        match followed.and_then(|at| Some((at, addends(&self.graph.instrs[at])?))) {
            Some((at, positions)) => positions.into_iter().for_each(|position| self.add(sum, at, position, depth - 1)),
            None => _ = sum.terms.insert((writer, reg)),
        }
    }
}

/// The operands of a move or an addition. Of `a << n` plus `b`, the first stands for its shifted self.
fn addends(instr: &MachineInstr) -> Option<Vec<usize>> {
    let last = instr.operands.len() - 1;
    if instr.is(Trait::Move) {
        Some(vec![1])
    } else if instr.is(Trait::WideShiftAdd) {
        Some(vec![1, 3])
    } else {
        instr.is(Trait::Add).then(|| vec![last - 1, last])
    }
}
