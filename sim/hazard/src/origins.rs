//! Where an access's pointer comes from, as far as moves and additions show it.
//!
//! It reads the listing backwards and ignores branches. That is enough to choose which accesses to watch.

use std::collections::BTreeSet;

use waveproof_asm::target::Generation;
use waveproof_asm::{Encoding, Modifier, OperandKind};
use waveproof_reg::Reg;

use super::graph::{Flow, Graph};
use super::places::{Place, Places};
use super::step::Step;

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
    destinations: Vec<Places>,
}

impl<'g> Origins<'g> {
    pub fn new(graph: &'g Graph<'g>) -> Origins<'g> {
        let destination = |step: &Step| match step.is_call() {
            true => Places::ALL,
            false if step.has_destination() => step.operand(0),
            false => Places::NONE,
        };
        Origins { graph, destinations: graph.steps.iter().map(destination).collect() }
    }

    pub fn address(&self, at: usize) -> Sum {
        let step = &self.graph.steps[at];
        let mut sum = Sum { constant: step.instruction.modifier(Modifier::Offset).unwrap_or(0), ..Sum::default() };
        // All operands but the data.
        let data = match step.instruction.encoding {
            Encoding::Flat | Encoding::Global if step.writes_memory() => 1 + usize::from(step.has_destination()),
            _ => 0,
        };
        let positions = usize::from(step.has_destination())..step.instruction.operands.len();
        positions.filter(|&position| position != data).for_each(|position| self.add(&mut sum, at, position, DEPTH));
        sum
    }

    /// Whether a scalar load reads through a pointer that the dispatch gave a kernel, such as that to its arguments.
    pub fn reads_launch_data(&self, at: usize) -> bool {
        let is_preloaded = self.graph.field("user_sgpr_kernarg_preload_length").is_some_and(|length| length > 0);
        let mut base = Sum::default();
        self.add(&mut base, at, 1, DEPTH);
        let loops_back = |flow: &Flow| matches!(*flow, Flow::Jump(to) | Flow::Branch(to) if to <= at);
        let end = self.graph.flows.iter().rposition(loops_back).map_or(at, |end| end.max(at));
        let is_untouched = |&(writer, reg): &Origin| {
            writer.is_none() && !self.destinations[at..end].iter().any(|it| it.meets(Place::all([reg])))
        };
        self.graph.descriptor.is_some() && !is_preloaded && base.terms.iter().all(is_untouched)
    }

    fn add(&self, sum: &mut Sum, at: usize, position: usize, depth: u8) {
        let step = &self.graph.steps[at];
        // gfx6 and gfx7 count a scalar offset in words.
        let unit = if step.is_smem() && step.target().generation() < Generation::Gfx8 { 4 } else { 1 };
        match step.instruction.operands.get(position).map(|operand| &operand.kind) {
            Some(&OperandKind::InlineInt(value)) => sum.constant += i64::from(value),
            Some(&OperandKind::Literal(value)) => sum.constant += i64::from(value as i32) * unit,
            Some(&OperandKind::Field(value)) => sum.constant += value * unit,
            Some(&OperandKind::Regs(range)) => self.add_register(sum, at, range.first, depth),
            _ => {}
        }
    }

    fn add_register(&self, sum: &mut Sum, at: usize, reg: Reg, depth: u8) {
        let place = Place::all([reg]);
        let writer = self.destinations[..at].iter().rposition(|it| it.meets(place));
        let is_low_word = |step: &Step| step.instruction.operands[0].kind.range().is_some_and(|it| it.first == reg);
        let followed = writer.filter(|&at| depth > 0 && is_low_word(&self.graph.steps[at]));
        match followed.and_then(|at| Some((at, addends(&self.graph.steps[at])?))) {
            Some((at, positions)) => positions.into_iter().for_each(|position| self.add(sum, at, position, depth - 1)),
            None => _ = sum.terms.insert((writer, reg)),
        }
    }
}

/// The operands of a move or an addition. Of `a << n` plus `b`, the first stands for its shifted self.
fn addends(step: &Step) -> Option<Vec<usize>> {
    let last = step.instruction.operands.len() - 1;
    match step.name() {
        "s_mov_b32" | "s_mov_b64" | "v_mov_b32" | "v_mov_b64" | "v_pk_mov_b32" | "v_dual_mov_b32" => Some(vec![1]),
        "v_lshl_add_u64" => Some(vec![1, 3]),
        _ if step.starts(&["s_add_", "v_add_co_u32", "v_add_u32", "v_add_i32", "v_add_nc_u32"]) => {
            Some(vec![last - 1, last])
        }
        _ => None,
    }
}
