//! The analyses across blocks: facts forwards, and liveness backwards.

use std::collections::BTreeSet;

use waveproof_sim::asm::opcode::Trait;
use waveproof_sim::lift::Control;
use waveproof_sim::target::Target;

use crate::Boundary;
use crate::analysis::{Facts, Live, Regs};
use crate::blocks::Block;
use crate::line::Line;

/// How often a block's facts may shrink before they are given up wholesale.
const VISITS_BEFORE_WIDENING: usize = 2;

/// Sets what is known at each line. Nothing is known in a block that no path reaches.
pub(crate) fn learn_facts(blocks: &mut [Block], at_entry: Facts, target: Target) {
    let first = |(index, block): (usize, &Block)| match block.is_open {
        true => Some(Facts::nothing(target.wave())),
        false => (index == 0).then(|| at_entry.clone()),
    };
    let mut entries: Vec<Option<Facts>> = blocks.iter().enumerate().map(first).collect();
    let mut stale: BTreeSet<usize> = (0..blocks.len()).filter(|&index| entries[index].is_some()).collect();
    let mut visits = vec![0; blocks.len()];
    while let Some(index) = stale.pop_first() {
        let Some(mut facts) = entries[index].clone() else { continue };
        visits[index] += 1;
        for line in &mut blocks[index].lines {
            line.known = facts.known(&line.effect);
            facts.apply(&line.effect);
        }
        let Block { lines, successors, .. } = &blocks[index];
        let last = lines[lines.len() - 1].instruction();
        for (edge, &next) in successors.iter().enumerate().filter(|&(_, &next)| next < blocks.len()) {
            let mut facts = facts.clone();
            facts.some_lane_active |= last.is(if edge == 0 { Trait::BranchIfActive } else { Trait::BranchIfInactive });
            let changed = match &mut entries[next] {
                Some(entry) => entry.join(&facts, visits[next] >= VISITS_BEFORE_WIDENING),
                unvisited => unvisited.replace(facts).is_none(),
            };
            stale.extend(changed.then_some(next));
        }
    }
}

/// What is live where the function ends.
pub(crate) struct Exits {
    live: Live,
    is_callable: bool,
}

impl Exits {
    /// A caller in the same file may have been compiled knowing which registers the function writes.
    pub fn new(boundary: &Boundary, written_if_called: Option<Regs>) -> Exits {
        let untouched = written_if_called.map_or(Regs::default(), |written| Regs::ALL - written);
        let [active, inactive] = [&boundary.live_out, &boundary.live_out_inactive]
            .map(|regs| regs.iter().copied().collect::<Regs>() | untouched);
        Exits { live: Live::new(active, inactive & Regs::VECTOR), is_callable: boundary.is_callable }
    }

    pub fn step_back(&self, live: Live, line: &Line) -> Live {
        let mut live = live.before(&line.effect);
        // Lanes that the caller had turned off may be on, and all that they hold is the caller's.
        if self.is_callable
            && !line.known.within_entry
            && (line.effect.changes_exec() || line.effect.control == Control::Return)
        {
            live.active |= Regs::VECTOR;
        }
        live
    }

    pub fn live_out(&self, blocks: &[Block]) -> Vec<Live> {
        let at_exit = |block: &Block| match block.control {
            Control::Return => self.live,
            Control::Jump => Live::ALL,
            _ if block.successors.contains(&blocks.len()) => {
                if self.is_callable {
                    Live::ALL
                } else {
                    self.live
                }
            }
            _ => Live::none(),
        };
        let mut live_out: Vec<Live> = blocks.iter().map(at_exit).collect();
        let mut predecessors = vec![Vec::new(); blocks.len() + 1];
        for (index, block) in blocks.iter().enumerate() {
            block.successors.iter().for_each(|&next| predecessors[next].push(index));
        }
        let mut stale: BTreeSet<usize> = (0..blocks.len()).filter(|&index| !predecessors[index].is_empty()).collect();
        while let Some(index) = stale.pop_last() {
            let live_in =
                blocks[index].lines.iter().rev().fold(live_out[index], |live, line| self.step_back(live, line));
            for &earlier in &predecessors[index] {
                let more = live_out[earlier].union(live_in);
                stale.extend((std::mem::replace(&mut live_out[earlier], more) != more).then_some(earlier));
            }
        }
        live_out
    }
}
