//! What a function's IR says of its target and its callers, which binds its code with or without a descriptor.

use waveproof_ir::lift::LiftConfig;

use super::Obligation;
use crate::{Assembly, Pair};

/// Each feature, and the setting of a target id that is its opposite.
const OPPOSITES: [(&str, &str); 4] =
    [("+xnack", ":xnack-"), ("-xnack", ":xnack+"), ("+sramecc", ":sramecc-"), ("-sramecc", ":sramecc+")];

pub fn findings(pair: &Pair, after: Assembly) -> impl Iterator<Item = Obligation> {
    let ir = pair.subjects[0].as_ir();
    ir.into_iter().flat_map(move |ir| [lacking(ir, after), unsaved_lanes(pair, ir)]).flatten()
}

fn lacking(ir: &LiftConfig, after: Assembly) -> Option<Obligation> {
    let (target, id) = (after.module.target, after.module.target.id());
    let other_wave = if target.wave().lanes() == 32 { "+wavefrontsize64" } else { "+wavefrontsize32" };
    let contradicted = OPPOSITES.into_iter().filter(|(_, setting)| id.contains(setting)).map(|(feature, _)| feature);
    contradicted.chain([other_wave]).find(|it| ir.function.has_feature(it)).map(Obligation::LacksFeature)
}

/// The source's own `writelane` excuses the inactive lanes of one register for each word that it writes.
fn unsaved_lanes(pair: &Pair, ir: &LiftConfig) -> Option<Obligation> {
    let writes = ir.function.body.as_ref().ok()?.instructions.iter().filter(|it| it.calls("amdgcn.writelane"));
    let words: u64 = writes.map(|it| it.ty.elements().iter().map(|prim| prim.words() as u64).sum::<u64>()).sum();
    (pair.contract.lane_written.len() as u64 > words).then_some(Obligation::UnsavedLanes)
}
