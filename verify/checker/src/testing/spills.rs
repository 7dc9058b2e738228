//! Following a value through the stack, as code from `-O0` passes every one.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};
use waveproof_sim::asm::{Encoding, Modifier};
use waveproof_sim::uop::{Block, Id, Node, Op, Program, RegSet, Slice, Space};

use crate::Assembly;

/// A value is rarely copied from slot to slot more often.
const MAX_RELOADS: usize = 4;

/// The inputs that `roots` are computed from, in registers or through spills. A slot is known by its offset alone, so
/// this is a guess.
pub fn sources(
    code: Assembly,
    program: &Program,
    roots: impl Fn(&Block) -> Vec<Id>,
    follows: impl Fn(&Node) -> bool,
) -> RegSet {
    let slots = slots(code, program);
    let slot = |node: &Node| slots.get(&(node.origin, node.op, *node.args().first()?)).copied();
    let mut reloaded = FxHashSet::default();
    for round in 0.. {
        let spilled = |block: &Block| {
            let stores = block.graph.nodes().filter(|(_, node)| matches!(node.op, Op::Store { .. }));
            let wanted = stores.filter(|(_, node)| slot(node).is_some_and(|it| reloaded.contains(&it)));
            wanted.map(|(_, node)| node.args()[3]).chain(roots(block)).collect()
        };
        let found = RefCell::new(reloaded.clone());
        let mut slice = Slice::of(program, spilled, |node| {
            found.borrow_mut().extend(slot(node));
            node.op.space().is_none() && follows(node)
        });
        if *found.borrow() == reloaded || round == MAX_RELOADS {
            return slice.live_in.swap_remove(0);
        }
        reloaded = found.take();
    }
    unreachable!("the rounds are limited")
}

/// The offset of each word that goes to or from the stack, by its instruction, its micro-op and its address.
fn slots(code: Assembly, program: &Program) -> FxHashMap<(u32, Op, Id), i64> {
    let mut slots = FxHashMap::default();
    for block in &program.blocks {
        let accesses: Vec<&Node> =
            block.graph.nodes().map(|it| it.1).filter(|it| it.op.space() == Some(Space::Scratch)).collect();
        for words in accesses.chunk_by(|a, b| a.origin == b.origin) {
            let instruction = code.module.instructions.get(words[0].origin as usize);
            let Some(instruction) = instruction.filter(|it| it.encoding != Encoding::Flat) else { continue };
            let offsets = (instruction.modifier(Modifier::Offset).unwrap_or(0)..).step_by(4);
            slots.extend(words.iter().map(|node| (node.origin, node.op, node.args()[0])).zip(offsets));
        }
    }
    slots
}
