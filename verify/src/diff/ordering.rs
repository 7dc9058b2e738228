//! What a change may break that no run of one wave shows: the order in which other waves see its memory accesses.
//!
//! Nothing here knows what the memory model asks for. It only notices that the new body has less than the old.

use std::collections::BTreeMap;

use waveproof_ir::Body;
use waveproof_sim::hazard;

use crate::Assembly;

/// Something that orders memory in the old body, and that the new one lacks.
pub fn lost(ir: &Body, [old, new]: [Assembly; 2]) -> Option<String> {
    let comparison = hazard::compare((old.module, old.function), (new.module, new.function), &|_| false);
    if let Some(fault) = comparison.added.first() {
        return Some(fault.describe(new.module));
    }
    if !ir.has_atomics() && !ir.has_volatile_accesses() {
        return None;
    }
    let [before, after] = [old, new].map(|code| controls(code, ir.has_atomics()));
    before.into_iter().find_map(|(word, count)| {
        let left = after.get(word).copied().unwrap_or(0);
        (left < count).then(|| format!("the old body has {count} of `{word}`, and the new one {left}"))
    })
}

/// Counts the cache bits, the cache instructions, and the waits for stores or, with `all_waits`, for anything.
fn controls(code: Assembly<'_>, all_waits: bool) -> BTreeMap<&str, usize> {
    let is_control = |word: &&str| {
        let starts = |starts: &[&str]| starts.iter().any(|start| word.starts_with(start));
        ["glc", "slc", "dlc", "sc0", "sc1", "nt"].contains(word)
            || starts(&["scope:", "th:", "s_waitcnt_vscnt", "s_wait_storecnt"])
            || starts(&["buffer_", "global_", "s_dcache_"]) && (word.contains("_inv") || word.contains("_wb"))
            || all_waits && starts(&["vmcnt(0)", "lgkmcnt(0)", "s_wait_loadcnt", "s_wait_dscnt"])
    };
    let (text, mut counts) = (code.module.source.text(), BTreeMap::new());
    for instruction in &code.module.instructions[code.function.range.clone()] {
        let words = text[instruction.span.clone()].split_whitespace();
        words.filter(is_control).for_each(|word| *counts.entry(word).or_default() += 1);
    }
    counts
}
