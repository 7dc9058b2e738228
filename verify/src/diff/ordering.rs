//! What a change may break that no run of one wave shows: the order in which other waves see its memory accesses.
//!
//! Nothing here knows what the memory model asks for. It only notices that the new body has less than the old.

use std::collections::BTreeMap;

use waveproof_ir::{Body, Instruction, Opcode};
use waveproof_sim::hazard;

use crate::Assembly;

/// Something that orders memory in the old body, and that the new one lacks.
pub fn lost(ir: &Body, [old, new]: [Assembly; 2]) -> Option<String> {
    let comparison = hazard::compare((old.module, old.function), (new.module, new.function), &|_| false);
    if let Some(fault) = comparison.added.first() {
        return Some(fault.describe(new.module));
    }
    if let Some(text) = lost_instruction(ir, [old, new]) {
        return Some(format!("the IR asks for `{text:.80}`, and the new body has fewer of it than the old"));
    }
    let is_for_memory = |name: &str| {
        name.starts_with("amdgcn.")
            && ["buffer", "cache", "image", "global", "load", "store"].iter().any(|it| name.contains(it))
    };
    let calls_for_memory = ir.instructions.iter().filter_map(Instruction::intrinsic).any(is_for_memory);
    if !ir.has_atomics() && !ir.has_volatile_accesses() && !calls_for_memory {
        return None;
    }
    let [before, after] = [old, new].map(|code| controls(code, ir.has_atomics()));
    let counts = [&before, &after].map(|controls| {
        let mut counts = BTreeMap::new();
        controls.iter().for_each(|word| *counts.entry(word).or_insert(0) += 1);
        counts
    });
    let fewer = counts[0].iter().find_map(|(word, &count)| {
        let left = counts[1].get(word).copied().unwrap_or(0);
        (left < count).then(|| format!("the old body has {count} of `{word}`, and the new one {left}"))
    });
    fewer.or_else(|| {
        let mut kept = after.iter();
        let moved = before.iter().filter(|word| !is_wait(word)).find(|&word| !kept.any(|other| other == word))?;
        Some(format!("`{moved}` has changed places with another cache bit or cache instruction"))
    })
}

/// One that the IR spells out, as inline assembly or as an intrinsic with its name and a constant.
fn lost_instruction(ir: &Body, codes: [Assembly; 2]) -> Option<String> {
    let plain = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let spelled = |it: &Instruction| match (&it.opcode, it.intrinsic(), &it.operands[..]) {
        (Opcode::Assembly { text, .. }, ..) => text.lines().map(plain).collect(),
        (_, Some(name), [operand])
            if let (Some(stem), Some(value)) = (name.strip_prefix("amdgcn."), operand.constant()) =>
        {
            let mnemonic = stem.replace('.', "_");
            vec![format!("{mnemonic} {value}"), format!("{mnemonic} {value:#x}")]
        }
        _ => Vec::new(),
    };
    let mut asked: BTreeMap<String, usize> = BTreeMap::new();
    ir.instructions.iter().flat_map(spelled).for_each(|text| *asked.entry(text).or_default() += 1);
    let count = |code: Assembly, text: &str| {
        code.instructions().iter().filter(|it| plain(&code.module.source.text()[it.span.clone()]) == text).count()
    };
    let is_lost = |(text, times): &(String, usize)| count(codes[1], text) < count(codes[0], text).min(*times);
    asked.into_iter().find(is_lost).map(|(text, _)| text)
}

fn is_wait(word: &str) -> bool {
    word.starts_with("s_wait") || word.ends_with("cnt(0)")
}

/// In order: the cache bits, the cache instructions, and the waits for stores or, with `all_waits`, for anything.
fn controls(code: Assembly<'_>, all_waits: bool) -> Vec<&str> {
    let is_control = |word: &&str| {
        let starts = |starts: &[&str]| starts.iter().any(|start| word.starts_with(start));
        ["glc", "slc", "dlc", "sc0", "sc1", "nt"].contains(word)
            || starts(&["scope:", "th:", "s_waitcnt_vscnt", "s_wait_storecnt"])
            || starts(&["buffer_", "global_", "s_dcache_"]) && (word.contains("_inv") || word.contains("_wb"))
            || all_waits && starts(&["vmcnt(0)", "lgkmcnt(0)", "s_wait_loadcnt", "s_wait_dscnt"])
    };
    let text = code.module.source.text();
    code.instructions().iter().flat_map(|it| text[it.span.clone()].split_whitespace()).filter(is_control).collect()
}
