//! A function's instructions as basic blocks, unless its control flow or its layout cannot be followed.

use std::collections::BTreeSet;
use std::ops::Range;

use waveproof_sim::asm::{Encoding, Instruction, Module, OperandKind};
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
    /// How far after `s_getpc_b64` the additions to its result may stand.
    const ADDRESS_REACH: usize = 6;
    let (mut lines, mut glued_until) = (Vec::with_capacity(range.len()), range.start);
    for home in range.clone() {
        let (instruction, effect) = (&module.instructions[home], Effect::in_module(module, home));
        let name = instruction.mnemonic;
        let is_unknown_flow = ["branch", "s_call", "s_subvector", "s_rfe"].iter().any(|part| name.contains(part))
            && !matches!(effect.control, Control::Branch { .. });
        let is_repeated = home > range.start && instruction.span == module.instructions[home - 1].span;
        if instruction.encoding == Encoding::Data {
            return Err("it has data among its instructions".into());
        } else if is_repeated && name != "s_code_end" {
            return Err("one line of its text stands for several instructions".into());
        } else if is_unknown_flow || name.contains("gpr_idx") || ["s_setvskip", "s_singleuse_vdst"].contains(&name) {
            return Err(format!("the effect of `{name}` on other instructions is not followed"));
        } else if hardware::has_unknown_hazards(instruction, module.target) {
            return Err(format!("the wait states around `{name}` are not known"));
        } else if matches!(effect.control, Control::Branch { .. }) && !names_label(instruction, module) {
            return Err("it branches by a fixed distance, and not to a label".into());
        }
        let placed =
            Placed { is_original: true, is_glued: home < glued_until, ..Placed::new(instruction.clone(), home) };
        lines.push(Line::new(placed, effect));

        let following = &module.instructions[home + 1..range.end.min(home + 1 + ADDRESS_REACH)];
        glued_until = glued_until.max(match (name, instruction.operands.first().map(|operand| &operand.kind)) {
            ("s_clause", Some(&OperandKind::Field(length))) => home + 2 + (length & 63) as usize,
            ("s_getpc_b64", _) => {
                match following.iter().rposition(|later| symbol(later).is_some() && later.encoding != Encoding::Sopp) {
                    Some(last) => home + 2 + last,
                    None => return Err("it computes addresses from its own layout".into()),
                }
            }
            _ => 0,
        });
    }
    hardware::pin_vccz_updates(&mut lines, module.target);
    Ok(lines)
}

pub(crate) fn split(lines: Vec<Line>, range: Range<usize>, references: &References) -> Result<Vec<Block>, String> {
    if references.is_branched_into(range.clone()) {
        return Err("another function branches into it".into());
    }
    // A long branch adds a difference of labels to the program counter.
    let has_long_branch =
        lines.iter().any(|line| line.placed.is_glued && symbol(line.instruction()).is_some_and(|it| !it.contains('@')));
    // Then any label may be reached through a register, and what looks like a return may stay in the function.
    let holds_own_address = has_long_branch || references.has_inner_entry(range.clone());
    // Any other jump is a tail call, or goes through a table.
    let jumps = lines.iter().any(|line| line.effect.control == Control::Jump);
    let is_open = |&at: &usize| holds_own_address || jumps && at != range.start;
    let open: BTreeSet<usize> = references.labels(range.clone()).filter(is_open).collect();
    let mut starts: BTreeSet<usize> = open.iter().copied().chain([range.start, range.end]).collect();
    for line in &lines {
        match line.effect.control {
            Control::Next | Control::Call => continue,
            Control::Branch { target, .. } if (range.start..=range.end).contains(&target) => _ = starts.insert(target),
            Control::Branch { .. } => return Err("it branches into another function".into()),
            _ => {}
        }
        starts.insert(line.placed.home + 1);
    }
    let starts: Vec<usize> = starts.into_iter().collect();
    let mut lines = lines.into_iter();
    let block = |(index, bounds): (usize, &[usize])| {
        let lines: Vec<Line> = lines.by_ref().take(bounds[1] - bounds[0]).collect();
        let control = match lines[lines.len() - 1].effect.control {
            Control::Return if holds_own_address => Control::Jump,
            control => control,
        };
        let successors = match control {
            Control::Next | Control::Call => vec![index + 1],
            Control::Branch { target, always } => [starts.partition_point(|&start| start < target)]
                .into_iter()
                .chain((!always).then_some(index + 1))
                .collect(),
            Control::EndProgram | Control::Return | Control::Jump => Vec::new(),
        };
        Block { lines, control, successors, is_open: open.contains(&bounds[0]) }
    };
    Ok(starts.windows(2).enumerate().map(block).collect())
}
