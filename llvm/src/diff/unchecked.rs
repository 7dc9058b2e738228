//! The parts of a change to one test that no changed body stands for.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::lit::{Omission, Skipped, Test, UnreadCheck};

/// `has_new_ir` says whether any function is new or changed.
pub fn parts(old: Option<&Test>, new: &Test, has_new_ir: bool) -> Vec<Skipped> {
    let Some(old) = old else { return new.skipped() };
    let at = |line, why| Skipped { line, ..Skipped::file(new.ir.source.name(), why) };
    let mut changed = changed_prefixes(old, new);
    let mut all = Vec::new();
    for command in &new.other_commands {
        let is_affected = command.prefixes.iter().any(|prefix| has_new_ir || changed.contains_key(&**prefix));
        if is_affected || old.other_commands.iter().all(|was| was.text != command.text) {
            all.push(at(Some(command.line), command.why.clone()));
        }
    }
    all.dedup();
    let is_named = |prefix: &str| new.other_commands.iter().flat_map(|it| &it.prefixes).any(|it| it == prefix);
    changed.retain(|prefix, _| new.is_own_prefix(prefix) || !is_named(prefix));
    all.extend(changed.into_iter().map(|(prefix, line)| at(line, Omission::OutsideBodies(prefix.to_owned()))));

    let checked_runs = |test: &Test| test.runs.iter().filter(|run| !run.prefixes.is_empty()).count();
    all.extend((checked_runs(new) < checked_runs(old)).then(|| at(None, Omission::RemovedRunLine)));
    let kept: FxHashSet<&str> = new.ir.functions.iter().map(|function| &*function.name).collect();
    let removed = old.ir.functions.iter().filter(|function| !kept.contains(&*function.name));
    all.extend(removed.map(|function| at(None, Omission::RemovedFunction(function.name.to_string()))));
    all
}

/// The prefixes whose unread directives differ, each with the line of the first new one that does.
fn changed_prefixes<'t>(old: &'t Test, new: &'t Test) -> BTreeMap<&'t str, Option<usize>> {
    let mut by_prefix: BTreeMap<&str, [Vec<&UnreadCheck>; 2]> = BTreeMap::new();
    for (side, test) in [old, new].into_iter().enumerate() {
        test.unread_checks.iter().for_each(|check| by_prefix.entry(&check.prefix).or_default()[side].push(check));
    }
    let changed = by_prefix.into_iter().filter_map(|(prefix, [old, new])| {
        let common = old.iter().zip(&new).take_while(|(old, new)| old.text == new.text).count();
        (common < old.len().max(new.len())).then(|| (prefix, new.get(common).map(|check| check.line)))
    });
    changed.collect()
}
