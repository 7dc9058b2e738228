//! Whether AFTER orders memory as BEFORE asks, on one trial.
//!
//! Values cannot show this, but a run shows which access stands for which. AFTER's run becomes a `timeline` of accesses,
//! waits and cache instructions. Then one lane's accesses in BEFORE are gone through in order, and each is matched with
//! the earliest of AFTER's that would do. Whatever must come first only raises a *gate*, a position that the match must
//! lie beyond. So the earliest match is the best, and if it fails, no other way to match them would do.
//!
//! `against_ir` and `ir_walk` take gates from the [`table`](super::table). `against_assembly` has to infer them.

mod against_assembly;
mod against_ir;
mod handover;
mod ir_walk;
mod lapse;
mod matching;
mod paths;
mod repeats;
mod scalar_loads;
mod timeline;
mod waits;

use std::collections::BTreeSet;
use std::ops::Range;

pub use lapse::Lapse;
use waveproof_sim::memory::{Footprint, WaveMemory};
use waveproof_sim::uop::{BlockId, DECLARED, Event, Op, Program, Space, Type};

use self::against_assembly::Inferred;
use self::against_ir::Stated;
use self::paths::Paths;
use self::timeline::{Code, Timeline};
use super::MemoryModel;
use super::table::Rules;
use crate::Subject;
use crate::contract::Contract;

/// Lanes that make different accesses are followed apart, up to so many in a trial.
const LANES: usize = 3;

/// What is being checked.
#[derive(Clone, Copy)]
pub struct Sides<'a> {
    pub subjects: [&'a dyn Subject; 2],
    pub contract: &'a Contract,
    pub programs: &'a [Program; 2],
    pub memory: &'a MemoryModel,
}

/// What BEFORE asks of the order of AFTER's accesses.
pub struct Demands {
    before: Before,
    after: Code,
    paths: Paths,
}

enum Before {
    Ir(Box<Stated>),
    Assembly(Box<Inferred>),
}

impl Demands {
    /// `None` if there is nothing to ask. Otherwise the programs have to be [prepared](Demands::prepare).
    pub fn of(sides: Sides) -> Option<Demands> {
        let code = sides.subjects[1].as_assembly()?;
        let ir = sides.subjects[0].as_ir().map(|config| config.function);
        let rules = Rules::of(code, ir).compiled_by(sides.subjects[1].toolchain());
        let before = match sides.subjects[0].as_assembly() {
            Some(before) => Before::Assembly(Box::new(Inferred::of(sides, before, rules)?)),
            None => Before::Ir(Box::new(Stated::of(sides, ir?, rules)?)),
        };
        Some(Demands { before, after: Code::new(code, &sides.programs[1]), paths: Paths::default() })
    }

    /// Makes the programs log their paths.
    pub fn prepare(&self, programs: &mut [Program; 2]) {
        let traced = if matches!(self.before, Before::Ir(_)) { 1..2 } else { 0..2 };
        programs[traced].iter_mut().for_each(mark_block_ends);
        // A load may acquire though nothing uses its value.
        programs.iter_mut().flat_map(|it| &mut it.blocks).for_each(|block| block.graph.keep_loads(Space::Lds));
    }

    /// Pairs of AFTER's blocks whose order may matter, and that no trial so far has run both of.
    pub fn unseen_pairs(&self, after: &Program) -> Vec<[BlockId; 2]> {
        match &self.before {
            Before::Ir(stated) if stated.orders_accesses() => self.paths.unseen_pairs(after, &self.after.roles),
            _ => Vec::new(),
        }
    }

    /// For a trial in which both sides ended. Nothing writes the `steady` addresses while they run.
    pub fn lapse(&self, sides: Sides, memories: [&WaveMemory; 2], steady: &[Range<u64>]) -> Option<Lapse> {
        let (before, after) = (memories[0].footprint(), Timeline::new(&self.after, memories[1].footprint()));
        self.paths.note(after.footprint);
        let lanes = unlike_lanes(before, matches!(self.before, Before::Ir(_))).into_iter();
        let lapses: Vec<Lapse> = match &self.before {
            Before::Ir(stated) => lanes.filter_map(|lane| stated.lapse(sides, before, &after, lane, steady)).collect(),
            Before::Assembly(inferred) => {
                let before = inferred.timeline(before);
                let repeated = repeats::of_marked_access([&before, &after], |it| inferred.is_marked(it));
                lanes.filter_map(|lane| inferred.lapse([&before, &after], lane, steady)).chain(repeated).collect()
            }
        };
        lapses.into_iter().min_by_key(|it| !it.is_certain)
    }
}

/// The instructions that are in some loop.
fn looped(program: &Program) -> BTreeSet<usize> {
    let nodes = program.loops().flatten().flat_map(|id| program.blocks[id].graph.nodes());
    nodes.map(|(_, node)| node.origin as usize).collect()
}

fn mark_block_ends(program: &mut Program) {
    for (id, block) in program.blocks.iter_mut().enumerate() {
        block.graph.set_origin(DECLARED);
        let args = [block.graph.add_constant(Type::Word, id as u64), block.graph.add_constant(Type::Bit, 1)];
        block.graph.add(Op::Emit(Event::BlockEnd), &args);
    }
}

/// One lane from each of the first few sets that differ in what they take part in.
fn unlike_lanes(footprint: &Footprint, with_fences: bool) -> Vec<usize> {
    let accesses = footprint.accesses.iter().filter(|it| !it.uniform).map(|it| it.lanes);
    let masks = accesses.chain(footprint.fences.iter().filter(|_| with_fences).map(|it| it.lanes));
    let mut sets = vec![masks.clone().fold(0, |all, mask| all | mask)];
    for mask in masks {
        if sets.len() < LANES
            && let Some(set) = sets.iter_mut().find(|set| **set & mask != 0 && **set & !mask != 0)
        {
            let rest = *set & !mask;
            *set &= mask;
            sets.push(rest);
        }
    }
    sets.into_iter().map(|set| set.trailing_zeros() as usize % 64).collect()
}
