//! Makes one instruction's block into a program that also tells which way it branched and which lanes it read.
//!
//! The lanes are the operands of its own `ReadLane` and `Scatter` micro-ops, so nothing here knows what DPP means. A
//! lane counts as read only where the selects and masks after it let the value through.

use std::sync::Arc;

use waveproof_sim::engine::{Code, Machine, Simd};
use waveproof_sim::reg::{Reg, Temp};
use waveproof_sim::target::Wave;
use waveproof_sim::uop::{Block, Graph, Id, Op, Program, Type};

use super::Route;

const CONDITION: Reg = Temp::Local.scalar(0);
const ONE_SOURCE: Reg = Temp::Local.scalar(1);
const SOURCES: Reg = Temp::Local.vector(0);
const DESTINATIONS: Reg = Temp::Local.vector(1);
const NO_LANE: u32 = u32::MAX;

pub(super) struct Probed(pub Machine);

impl Probed {
    pub fn new(block: &Block, wave: Wave) -> Probed {
        let (mut graph, mut writes) = (block.graph.clone(), block.writes.clone());
        writes.extend(lane_probe(&mut graph, block));
        if let Some(condition) = block.terminator.condition() {
            let [one, zero] = [1, 0].map(|value| graph.add_constant(Type::Word, value));
            writes.push((CONDITION, graph.add(Op::Select, &[condition, one, zero])));
        }
        let program = Program::straight(wave, graph, writes);
        Probed(Machine::new(Arc::new(Code::compile(&program, &program.written())), Simd::widest()))
    }

    pub fn condition(&self) -> bool {
        self.0.reg(CONDITION).is_some_and(|column| column.get(0, 0) == 1)
    }

    pub fn route(&self, wave: Wave) -> Option<Route> {
        let lanes_in = |reg: Reg| {
            let column = self.0.reg(reg)?;
            let lanes = (0..wave.lanes()).map(move |lane| column.get(0, lane));
            Some(lanes.map(move |lane| (lane != NO_LANE).then_some(lane as u8 % wave.lanes() as u8)))
        };
        if let Some(destinations) = lanes_in(DESTINATIONS) {
            let mut sources = vec![None; wave.lanes()];
            for (destination, sender) in destinations.zip(0..).filter_map(|(to, from)| Some((to?, from))) {
                sources[usize::from(destination)] = Some(sender);
            }
            return Some(Route::Each(sources));
        }
        lanes_in(SOURCES)
            .map(|sources| Route::Each(sources.collect()))
            .or_else(|| lanes_in(ONE_SOURCE)?.next()?.map(Route::One))
    }
}

/// The write that records the other lane of the block's cross-lane micro-ops, if it has any.
fn lane_probe(graph: &mut Graph, block: &Block) -> Option<(Reg, Id)> {
    let mut crossings =
        block.graph.nodes().filter(|(_, node)| matches!(node.op, Op::ReadLane | Op::Scatter)).peekable();
    crossings.peek()?;
    let used = where_used(graph, block);
    let (mut reg, mut lane) = (None, graph.add_constant(Type::Word, NO_LANE.into()));
    for (id, node) in crossings {
        let Some(used) = used[id.index()] else { continue };
        let (probe, counts) = match node.op {
            Op::Scatter => (DESTINATIONS, node.args()[2]),
            _ if block.writes.iter().any(|&(reg, value)| value == id && !reg.is_vector()) => (ONE_SOURCE, used),
            _ => (SOURCES, used),
        };
        let last_lane = graph.add_constant(Type::Word, 63);
        let other = graph.add(Op::And, &[node.args()[1], last_lane]);
        (reg, lane) = (Some(probe), graph.add(Op::Select, &[counts, other, lane]));
    }
    Some((reg?, lane))
}

/// For each node that holds a value from another lane, the lanes in which that reaches a register.
fn where_used(graph: &mut Graph, block: &Block) -> Vec<Option<Id>> {
    let mut crossed = vec![false; block.graph.len()];
    for (id, node) in block.graph.nodes() {
        crossed[id.index()] =
            matches!(node.op, Op::ReadLane | Op::Scatter) || node.args().iter().any(|arg| crossed[arg.index()]);
    }
    let always = graph.add_constant(Type::Bit, 1);
    let mut used = vec![None; block.graph.len()];
    block.writes.iter().for_each(|(_, id)| used[id.index()] = Some(always));
    for (id, node) in block.graph.nodes().rev() {
        let (Some(user), args) = (used[id.index()], node.args()) else { continue };
        for (place, arg) in args.iter().enumerate().filter(|(_, arg)| crossed[arg.index()]) {
            let gate = match (node.op, place) {
                (Op::Select, 1) if !crossed[args[0].index()] => args[0],
                (Op::Select, 2) if !crossed[args[0].index()] => graph.add(Op::Not, &[args[0]]),
                (Op::And, _) if node.ty == Type::Bit && !crossed[args[1 - place].index()] => args[1 - place],
                _ => always,
            };
            let here = graph.add(Op::And, &[user, gate]);
            used[arg.index()] = Some(used[arg.index()].map_or(here, |before| graph.add(Op::Or, &[before, here])));
        }
    }
    used
}
