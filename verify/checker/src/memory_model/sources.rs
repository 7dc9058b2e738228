//! What the address of each access is computed from.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use waveproof_sim::reg::Reg;
use waveproof_sim::uop::{Id, Op, Program, SET_UP, Type};

/// The inputs that the low word of an address depends on. The lane and the dispatch are none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Inputs {
    #[default]
    None,
    Register(Reg),
    /// What this node of this block loaded.
    Loaded(usize, Id),
    /// Several, or one that each lane has for itself.
    Several,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sources {
    inputs: Inputs,
    pub has_lane_id: bool,
}

impl Sources {
    pub fn join(self, other: Sources) -> Sources {
        let inputs = match (self.inputs, other.inputs) {
            (Inputs::None, only) | (only, Inputs::None) => only,
            (a, b) => {
                if a == b {
                    a
                } else {
                    Inputs::Several
                }
            }
        };
        Sources { inputs, has_lane_id: self.has_lane_id || other.has_lane_id }
    }

    /// Whether it is up to the input that two lanes' addresses meet. With one base, it is the program's doing.
    pub fn meet_by_chance(self) -> bool {
        self.inputs == Inputs::Several
    }
}

/// The sources of each instruction's addresses. `lane_ids` is the VGPR, if any, in which the caller numbers the lanes.
pub fn of_addresses(program: &Program, lane_ids: Option<Reg>) -> FxHashMap<usize, Sources> {
    let is_launched = program.blocks[0].graph.nodes().any(|(_, node)| node.origin as usize == SET_UP);
    let of = |inputs| Sources { inputs, has_lane_id: false };
    let at_start = |reg: Reg| match reg {
        _ if Some(reg) == lane_ids => Sources { has_lane_id: true, ..Sources::default() },
        Reg::Dispatch(_) | Reg::ExecLo | Reg::ExecHi | Reg::Mode => Sources::default(),
        _ if is_launched => Sources::default(),
        _ => of(if reg.is_vector() { Inputs::Several } else { Inputs::Register(reg) }),
    };
    let mut entering: Vec<Option<BTreeMap<Reg, Sources>>> = vec![None; program.blocks.len()];
    entering[0] = Some(BTreeMap::new());
    let (mut found, mut worklist) = (FxHashMap::<usize, Sources>::default(), BTreeSet::from([0]));
    while let Some(id) = worklist.pop_first() {
        let (block, mut written) = (&program.blocks[id], entering[id].clone().unwrap_or_default());
        let mut values: Vec<Sources> = Vec::with_capacity(block.graph.len());
        for (at, node) in block.graph.nodes() {
            // What a write under exec keeps of a fresh register is in lanes that do not use it.
            let is_fresh = |arg: Id| matches!(block.graph[arg].op, Op::Read(reg) if reg.is_vector() && !written.contains_key(&reg));
            let args = match (node.op, node.args()) {
                (Op::Select, args @ &[_, _, kept]) if is_fresh(kept) => &args[..2],
                (_, args) => args,
            };
            if node.op.space().is_some() {
                let known = found.entry(node.origin as usize).or_default();
                *known = known.join(values[args[0].index()]);
            }
            values.push(match node.op {
                Op::Read(reg) => written.get(&reg).copied().unwrap_or_else(|| at_start(reg)),
                Op::LaneId => Sources { has_lane_id: true, ..Sources::default() },
                op if op.space().is_some() => of(if node.uniform { Inputs::Loaded(id, at) } else { Inputs::Several }),
                _ if node.ty == Type::Bit => Sources::default(),
                _ => args.iter().fold(Sources::default(), |all, arg| all.join(values[arg.index()])),
            });
        }
        written.extend(block.writes.iter().map(|&(reg, value)| (reg, values[value.index()])));
        for next in block.terminator.successors() {
            let merged = entering[next].as_ref().map_or_else(
                || written.clone(),
                |earlier| {
                    let value =
                        |map: &BTreeMap<Reg, Sources>, reg| map.get(&reg).copied().unwrap_or_else(|| at_start(reg));
                    earlier
                        .keys()
                        .chain(written.keys())
                        .map(|&reg| (reg, value(earlier, reg).join(value(&written, reg))))
                        .collect()
                },
            );
            if entering[next].replace(merged) != entering[next] {
                worklist.insert(next);
            }
        }
    }
    found
}
