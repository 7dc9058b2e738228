//! Keeping `s_delay_alu` in step with the code.
//!
//! It tells the scheduler how far back the producers of one or two later instructions are. A stale one costs only
//! time, but after a rewrite it would name the wrong instruction, or none.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

use waveproof_sim::asm::OperandKind;
use waveproof_sim::asm::opcode::{Trait, Unit};
use waveproof_sim::target::Target;

use crate::line::{Line, Placed};

/// `VALU_DEP_1` to `VALU_DEP_4` are their distances.
const VALU_DEPENDENCIES: RangeInclusive<i64> = 1..=4;
const MAX_SKIP: usize = 5;
/// A hint can depend on no instruction further above it than this.
const LOOK_BACK: usize = 8;

pub(crate) fn retime(lines: Vec<Line>, range: Range<usize>, target: Target) -> Vec<Placed> {
    // Where each place of the text now ends, and whether it is as it was.
    let mut places: Vec<(Option<usize>, bool)> = vec![(None, false); range.len()];
    for (at, line) in lines.iter().enumerate() {
        places[line.placed.home - range.start] = (Some(at), line.placed.is_original);
    }
    let (mut dropped, mut moved) = (vec![false; lines.len()], BTreeMap::new());
    for (at, line) in lines.iter().enumerate().filter(|(_, line)| line.instruction().is(Trait::Delay)) {
        let OperandKind::Field(field) = line.instruction().operands[0].kind else { continue };
        let (place, skip) = (line.placed.home - range.start, (field >> 4 & 7) as usize);
        let Some(nearby) = places.get(place.saturating_sub(LOOK_BACK)..=place + 1 + skip) else { continue };
        if line.placed.is_glued || nearby.iter().all(|&(_, is_original)| is_original) {
            continue;
        }
        let hints = [(place + 1, field & 15), (place + 1 + skip, field >> 7 & 15)].into_iter().filter_map(
            |(place, dependency)| {
                let consumer = places[place].0.filter(|_| dependency != 0)?;
                Some((
                    consumer,
                    if VALU_DEPENDENCIES.contains(&dependency) { valu_distance(&lines, consumer)? } else { dependency },
                ))
            },
        );
        let (first, new_field) = match hints.collect::<Vec<_>>()[..] {
            [(first, a), (second, b)] if second - first <= MAX_SKIP && (first, a) != (second, b) => {
                (first, a | ((second - first) as i64) << 4 | b << 7)
            }
            [(first, a), ..] => (first, a),
            [] => (at, 0),
        };
        dropped[at] = (first, new_field) != (at + 1, field);
        if dropped[at] && new_field != 0 && !lines[first].placed.is_glued {
            let mut hint = line.instruction().clone();
            hint.operands[0].kind = OperandKind::Field(new_field);
            let home = if first == at + 1 { line.placed.home } else { lines[first].placed.home };
            moved.extend(hint.validate(target).is_ok().then(|| (first, Placed::new(hint, home))));
        }
    }
    let kept = lines.into_iter().zip(dropped).map(|(line, dropped)| (!dropped).then_some(line.placed));
    kept.enumerate().flat_map(|(at, line)| [moved.remove(&at), line]).flatten().collect()
}

/// How many vector instructions back the nearest producer of an operand is, if it is near enough to matter.
fn valu_distance(lines: &[Line], consumer: usize) -> Option<i64> {
    let above = lines[..consumer].iter().rev().take(4 * LOOK_BACK);
    let mut vector = above.filter(|line| line.instruction().opcode.unit == Unit::Valu).zip(VALU_DEPENDENCIES);
    vector.find(|(line, _)| line.effect.writes.meets(lines[consumer].effect.reads)).map(|(_, distance)| distance)
}
