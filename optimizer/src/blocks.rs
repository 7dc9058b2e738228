//! A function's instructions as basic blocks, unless its control flow or its layout cannot be followed.

use std::collections::BTreeSet;
use std::ops::Range;

use waveproof_sim::asm::cfg::ControlFlowGraph;
use waveproof_sim::asm::opcode::Trait;
use waveproof_sim::asm::{Encoding, Function, Instruction, Module};
use waveproof_sim::lift::Control;

use crate::analysis::Effect;
use crate::hardware;
use crate::line::{Line, Placed};
use crate::references::References;

pub(crate) struct Block {
    pub lines: Vec<Line>,
    pub control: Control,
    /// The block after the last stands for running off the end.
    pub successors: Vec<usize>,
    /// Whether control may arrive from somewhere that the branches do not show.
    pub is_open: bool,
}

fn symbol(instruction: &Instruction) -> Option<&str> {
    instruction.symbols().next()
}

/// The parser makes up a label for a branch by a number, which the text would go on using.
fn names_label(branch: &Instruction, module: &Module) -> bool {
    symbol(branch)
        .is_some_and(|label| !label.contains('$') || module.source.text()[branch.span.clone()].contains(label))
}

pub(crate) fn read_lines(module: &Module, range: Range<usize>) -> Result<Vec<Line>, String> {
    use waveproof_sim::asm::opcode::Control::{Branch, Call, Jump, ReturnFromTrap, SubvectorLoop};
    /// How far after `s_getpc_b64` the additions to its result may stand.
    const ADDRESS_REACH: usize = 6;
    let (mut lines, mut glued_until) = (Vec::with_capacity(range.len()), range.start);
    for home in range.clone() {
        let (instruction, effect) = (&module.instructions[home], Effect::in_module(module, home));
        let name = instruction.mnemonic;
        let is_unknown_flow =
            matches!(instruction.opcode.control, Jump | Branch | SubvectorLoop | Call | ReturnFromTrap)
                && !matches!(effect.control, Control::Branch { .. });
        let is_repeated = home > range.start && instruction.span == module.instructions[home - 1].span;
        if instruction.encoding == Encoding::Data {
            return Err("it has data among its instructions".into());
        } else if is_repeated && !instruction.is(Trait::CodeEnd) {
            return Err("one line of its text stands for several instructions".into());
        } else if is_unknown_flow || instruction.is(Trait::AltersLaterInstructions) {
            return Err(format!("the effect of `{name}` on other instructions is not followed"));
        } else if matches!(effect.control, Control::Branch { .. }) && !names_label(instruction, module) {
            return Err("it branches by a fixed distance, and not to a label".into());
        }
        let placed =
            Placed { is_original: true, is_glued: home < glued_until, ..Placed::new(instruction.clone(), home) };
        lines.push(Line::new(placed, effect));

        glued_until = glued_until.max(home + 1 + instruction.clause_length());
        if instruction.is(Trait::ReadsPc) {
            let following = &module.instructions[home + 1..range.end.min(home + 1 + ADDRESS_REACH)];
            let last = following.iter().rposition(|later| symbol(later).is_some() && later.encoding != Encoding::Sopp);
            glued_until = glued_until.max(home + 2 + last.ok_or("it computes addresses from its own layout")?);
        }
    }
    hardware::pin_vccz_updates(&mut lines, module.target);
    Ok(lines)
}

pub(crate) fn split(
    lines: Vec<Line>,
    (module, function): (&Module, &Function),
    references: &References,
) -> Result<Vec<Block>, String> {
    let range = function.range.clone();
    let leaves = |line: &Line| match line.effect.control {
        Control::Branch { target, .. } => !(range.start..=range.end).contains(&target),
        _ => false,
    };
    if references.is_branched_into(range.clone()) {
        return Err("another function branches into it".into());
    } else if lines.iter().any(leaves) {
        return Err("it branches into another function".into());
    }
    // Whatever it does with a distance between labels that it adds to the program counter, any label may then be
    // reached through a register, and what looks like a return may stay in the function.
    let adds_distance =
        |line: &Line| line.placed.is_glued && symbol(line.instruction()).is_some_and(|it| !it.contains('@'));
    let holds_own_address = lines.iter().any(adds_distance) || references.has_inner_entry(range.clone());
    // Any other jump is a tail call, or goes through a table.
    let jumps = lines.iter().any(|line| line.effect.control == Control::Jump);
    let labels = references.labels(range.clone()).map(|index| index - range.start);
    let open: BTreeSet<usize> = labels.filter(|&at| holds_own_address || jumps && at != 0).collect();

    let cfg = ControlFlowGraph::new(module, function);
    let bounds: Vec<usize> = cfg.block_bounds().union(&open).copied().collect();
    let mut lines = lines.into_iter();
    let block = |&[start, end]: &[usize; 2]| {
        let lines: Vec<Line> = lines.by_ref().take(end - start).collect();
        let control = match lines[lines.len() - 1].effect.control {
            Control::Return if holds_own_address => Control::Jump,
            control => control,
        };
        let successors = cfg.successors(end - 1).map(|next| bounds.partition_point(|&bound| bound < next)).collect();
        Block { lines, control, successors, is_open: open.contains(&start) }
    };
    Ok(bounds.array_windows().map(block).collect())
}
