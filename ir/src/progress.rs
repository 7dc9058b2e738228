//! Whether a loop may rightly run for ever.

use std::collections::BTreeSet;

use crate::lift::order::{self, BlockStep};
use crate::{Body, Function, Instruction, Opcode, Operand, Root};

impl Function {
    pub(crate) fn must_progress(&self) -> bool {
        self.attribute("mustprogress").or(self.attribute("willreturn")).is_some()
    }

    /// Whether it has a loop that need not end, and that does not plainly count to a bound.
    pub fn may_spin(&self) -> bool {
        let Ok(body) = &self.body else { return false };
        !self.must_progress() && !body.spinning_blocks().is_empty()
    }
}

fn must_progress(branch: &Instruction) -> bool {
    branch.attributes.get("!llvm.loop").is_some_and(|it| it == "mustprogress")
}

fn blocks_of(steps: &[BlockStep]) -> Vec<usize> {
    let blocks = |step: &BlockStep| match step {
        BlockStep::Block(block) => vec![*block],
        BlockStep::Loop(inner) => blocks_of(inner),
    };
    steps.iter().flat_map(blocks).collect()
}

impl Body {
    pub(crate) fn has_loop_that_must_progress(&self) -> bool {
        self.instructions.iter().any(must_progress)
    }

    /// Those of the loops that need not end, unless the function must.
    pub(crate) fn spinning_blocks(&self) -> BTreeSet<usize> {
        let steps = (!self.blocks.is_empty()).then(|| order::of(self).ok()).flatten();
        self.spinning_among(&steps.unwrap_or_default())
    }

    fn spinning_among(&self, steps: &[BlockStep]) -> BTreeSet<usize> {
        let of_step = |step: &BlockStep| {
            let BlockStep::Loop(inner) = step else { return BTreeSet::new() };
            let blocks = blocks_of(inner);
            let ends = |branch: &Instruction| {
                let exits = branch.successors().iter().any(|next| !blocks.contains(next));
                must_progress(branch) && branch.successors().contains(&blocks[0])
                    || exits && branch.operands.first().is_some_and(|it| self.tests_counter(it))
            };
            match blocks.iter().any(|&block| ends(&self.instructions[self.blocks[block].end - 1])) {
                true => self.spinning_among(inner),
                false => blocks.iter().copied().collect(),
            }
        };
        steps.iter().flat_map(of_step).collect()
    }

    fn tests_counter(&self, condition: &Operand) -> bool {
        let Some(Instruction { opcode: Opcode::IntCompare(predicate), operands, .. }) = self.definition(condition)
        else {
            return false;
        };
        // An even step may pass its bound by.
        let is_step = |it: &Instruction| {
            let step = it.operands.last().and_then(Operand::constant);
            matches!(it.opcode, Opcode::Arithmetic("add" | "sub") | Opcode::Address(_))
                && (!["eq", "ne"].contains(predicate) || step.is_some_and(|step| step % 2 == 1))
        };
        let is_counter = |it: &Instruction| match it.opcode {
            Opcode::Phi(_) => it.operands.iter().filter_map(|it| self.definition(it)).any(is_step),
            Opcode::Load => {
                let roots = self.roots(&it.operands[0]);
                let steps = |store: &Instruction| {
                    store.opcode == Opcode::Store
                        && self.roots(&store.operands[0]) == roots
                        && self.definition(&store.operands[1]).is_some_and(is_step)
                };
                roots.iter().all(|root| matches!(root, Root::Alloca(_))) && self.instructions.iter().any(steps)
            }
            _ => false,
        };
        let counts = |it: &Instruction| {
            is_counter(it) || is_step(it) && self.definition(&it.operands[0]).is_some_and(is_counter)
        };
        operands.iter().filter_map(|it| self.definition(it)).any(counts)
    }
}
