//! The set-up of scratch in a kernel or a shader that has no descriptor, so that no run knows where its wave's offset is.

use std::collections::BTreeMap;

use waveproof_sim::asm::Encoding;
use waveproof_sim::lift;
use waveproof_sim::reg::{Reg, RegRange};
use waveproof_sim::target::Feature;
use waveproof_sim::uop::{RegSet, Space};

use super::{Obligation, own_descriptor};
use crate::contract::Kind;
use crate::{Assembly, Pair};

/// The offset is added to a base with a carry. So at the first access, some SGPR that the wave started with must have
/// gone into both of the base's words.
pub fn missing(pair: &Pair, after: Assembly) -> Option<Obligation> {
    let applies = pair.subjects[0].as_ir().is_some()
        && matches!(pair.contract.kind, Kind::Kernel | Kind::Shader)
        && own_descriptor(after).is_none()
        && !after.module.target.has(Feature::ArchitectedScratch);
    let nodes = pair.programs[1].blocks.iter().filter(|_| applies).flat_map(|block| block.graph.nodes());
    let accesses = nodes.filter(|(_, it)| it.op.space() == Some(Space::Scratch)).map(|(_, it)| it.origin as usize);
    let code = &after.module.instructions;
    let first =
        accesses.filter(|at| after.function.range.contains(at) && code[*at].encoding != Encoding::Flat).min()?;

    let mut sources = BTreeMap::<Reg, RegSet>::new();
    let of = |sources: &BTreeMap<Reg, RegSet>, reg: Reg| match sources.get(&reg) {
        Some(known) => known.clone(),
        None => [reg].into_iter().filter(|it| matches!(it, Reg::S(_))).collect(),
    };
    for (at, instruction) in (after.function.range.start..first).zip(after.instructions()) {
        let usage = lift::usage(after.module, at).ok()?;
        let is_load = instruction.encoding == Encoding::Smem;
        let all: RegSet = usage.reads.iter().filter(|_| !is_load).flat_map(|&reg| of(&sources, reg)).collect();
        // A move of a pair keeps its words apart.
        let pairs = instruction.named_ranges().filter(|range| range.count == 2).collect::<Vec<_>>();
        match pairs[..] {
            [to, from] if instruction.encoding == Encoding::Sop1 => {
                let moved: Vec<_> = to.regs().zip(from.regs().map(|reg| of(&sources, reg))).collect();
                sources.extend(moved);
            }
            _ => sources.extend(usage.writes.iter().map(|&reg| (reg, all.clone()))),
        }
    }
    let scalars: Vec<RegRange> = code[first].named_ranges().filter(|it| matches!(it.first, Reg::S(_))).collect();
    let [low, high] = match (code[first].encoding, &scalars[..]) {
        (Encoding::Scratch, _) => [Reg::FlatScratchLo, Reg::FlatScratchHi],
        // Up to LLVM 10, the offset went with each access.
        (_, [_, offset]) if !of(&sources, offset.first).is_empty() => return None,
        (_, [resource, ..]) => [resource.first, resource.first.offset(1)?],
        _ => return None,
    };
    of(&sources, low).is_disjoint(&of(&sources, high)).then_some(Obligation::NoWaveOffset)
}
