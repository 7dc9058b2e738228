//! Restoring the waits and wait states that a rewrite has made necessary.

use std::collections::{BTreeMap, BTreeSet};

use waveproof_sim::hazard::Hazard;

use crate::line::Placed;

/// Inserts cures for the faults of some code, whose first instruction is `start` in its module, and counts them.
///
/// One cure often serves a producer's later consumers too, so unless `all` is set, those wait for the next look.
pub(crate) fn cure(code: &mut Vec<Placed>, start: usize, faults: &[Hazard], all: bool) -> usize {
    let (mut cures, mut producers) = (BTreeMap::new(), BTreeSet::new());
    let own = faults
        .iter()
        .filter_map(|fault| Some((fault.consumer.checked_sub(start).filter(|&at| at <= code.len())?, fault)));
    for (consumer, fault) in own.filter(|(_, fault)| producers.insert(fault.producer) || all) {
        let at = (0..=consumer).rfind(|&at| code.get(at).is_none_or(|line| !line.is_glued)).unwrap_or(0);
        if let Some((cure, neighbour)) = fault.cure.as_ref().zip(code.get(at).or(code.last())) {
            cures.entry(at).or_insert_with(|| Placed::new(cure.clone(), neighbour.home));
        }
    }
    let count = cures.len();
    let lines = std::mem::take(code).into_iter().map(Some).chain([None]);
    code.extend(lines.enumerate().flat_map(|(at, line)| [cures.remove(&at), line]).flatten());
    count
}
