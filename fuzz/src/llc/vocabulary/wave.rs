//! Operations that cross lanes.

use waveproof_sim::target::Feature;

use super::only;
use crate::llc::generate::Generator;
use crate::llc::program::{Class, Id, Op, Ty};

/// Each reads a lane that is active, or none.
pub fn lane_move(g: &mut Generator, ty: Ty) -> Option<Id> {
    only(ty.elements == 1 && [16, 32, 64].contains(&ty.bits))?;
    let value = g.value(ty);
    if ty != Ty::WORD || g.rng.percent(50) {
        return Some(g.call("amdgcn.readfirstlane", &[value]));
    }
    let (name, mask) = (g.rng.word("amdgcn.mbcnt.lo amdgcn.mbcnt.hi"), g.value_or_constant(ty, 60));
    Some(g.add(Op::Intrinsic(name, ""), ty, &[mask, value]))
}

pub fn dpp(g: &mut Generator, ty: Ty) -> Option<Id> {
    only(ty.elements == 1 && [32, 64].contains(&ty.bits) && g.target.has(Feature::Dpp))?;
    let (quad_perm, distance) = (g.rng.below(0x100), g.rng.between(1, 15));
    // After the permutation of quads: shifts and a rotation within rows, and the two mirrors.
    let control = g.rng.pick(&[quad_perm, 0x100 + distance, 0x110 + distance, 0x120 + distance, 0x140, 0x141]);
    let [rows, banks] = [0, 1].map(|_| if g.rng.percent(75) { 15 } else { g.rng.below(16) });
    let (source, bound) = (g.value_or_constant(ty, 15), g.rng.below(2));
    let old = if g.rng.percent(40) { g.number(ty, 0u32) } else { g.value_or_constant(ty, 50) };
    let [control, rows, banks] = [control, rows, banks].map(|bits| g.immediate(Ty::WORD, bits));
    let bound = g.immediate(Ty::BOOL, bound);
    Some(g.call("amdgcn.update.dpp", &[old, source, control, rows, banks, bound]))
}

/// One value for all the active lanes.
pub fn wave_wide(g: &mut Generator, ty: Ty) -> Option<Id> {
    only(ty.class == Class::Int && ty.elements == 1 && [32, 64].contains(&ty.bits))?;
    if g.rng.percent(60) {
        let (condition, mask) = (g.value(Ty::BOOL), Ty::int(g.target.wave().lanes() as u32));
        let ballot = g.add(Op::Intrinsic("amdgcn.ballot", "r"), mask, &[condition]);
        return Some(g.resize("zext", ballot, ty));
    }
    let name = g.rng.word(
        "amdgcn.wave.reduce.add amdgcn.wave.reduce.sub amdgcn.wave.reduce.and amdgcn.wave.reduce.or \
         amdgcn.wave.reduce.xor amdgcn.wave.reduce.min amdgcn.wave.reduce.max amdgcn.wave.reduce.umin \
         amdgcn.wave.reduce.umax",
    );
    let operands = [g.value_or_constant(ty, 10), g.immediate(Ty::WORD, 0)];
    Some(g.call(name, &operands))
}
