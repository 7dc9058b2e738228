//! An order for a function's blocks in which every edge goes forwards, but for those to the start of a loop around it.

use std::collections::{BTreeMap, BTreeSet};

use super::Result;
use crate::Body;

const MAX_LOOP_DEPTH: usize = 32;

pub enum BlockStep {
    Block(usize),
    /// Its first step is its header.
    Loop(Vec<BlockStep>),
}

pub fn of(body: &Body) -> Result<Vec<BlockStep>> {
    let successors: Vec<&[usize]> =
        body.blocks.iter().map(|block| body.instructions[block.end - 1].successors()).collect();
    if successors.iter().any(|targets| targets.contains(&0)) {
        return Err("the entry block has a predecessor".into());
    }
    arrange(&successors, 0, &(1..body.blocks.len()).collect(), 0)
}

/// Orders `entry` and what it reaches of `region`, which does not hold it. This is Kosaraju's algorithm, whose
/// components come out in topological order.
fn arrange(successors: &[&[usize]], entry: usize, region: &BTreeSet<usize>, depth: usize) -> Result<Vec<BlockStep>> {
    let (mut finished, mut stack) = (Vec::new(), vec![(entry, 0)]);
    let mut predecessors: BTreeMap<usize, Vec<usize>> = BTreeMap::from([(entry, Vec::new())]);
    while let Some((block, edge)) = stack.pop() {
        let Some(&next) = successors[block].get(edge) else {
            finished.push(block);
            continue;
        };
        stack.push((block, edge + 1));
        if region.contains(&next) {
            stack.extend((!predecessors.contains_key(&next)).then_some((next, 0)));
            predecessors.entry(next).or_default().push(block);
        }
    }
    let (mut steps, mut placed) = (Vec::new(), BTreeSet::new());
    for &header in finished.iter().rev() {
        if !placed.insert(header) {
            continue;
        }
        let (mut members, mut frontier) = (BTreeSet::new(), vec![header]);
        while let Some(block) = frontier.pop() {
            frontier.extend(
                predecessors[&block].iter().filter(|&&earlier| placed.insert(earlier) && members.insert(earlier)),
            );
        }
        if members
            .iter()
            .flat_map(|member| &predecessors[member])
            .any(|from| *from != header && !members.contains(from))
        {
            return Err("irreducible control flow is not modelled".into());
        }
        steps.push(match members.is_empty() && !predecessors[&header].contains(&header) {
            true => BlockStep::Block(header),
            false if depth == MAX_LOOP_DEPTH => {
                return Err(format!("loops nested over {MAX_LOOP_DEPTH} deep are not modelled"));
            }
            false => BlockStep::Loop(arrange(successors, header, &members, depth + 1)?),
        });
    }
    Ok(steps)
}
