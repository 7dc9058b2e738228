//! A side's loops, with the registers that may count their rounds and the comparisons that may end them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use waveproof_sim::engine::Code;
use waveproof_sim::reg::{Reg, Temp};
use waveproof_sim::uop::{Block, BlockId, Id, Liveness, Node, Op, Program, RegSet, Slice, Space, Type};

/// A program with more comparisons in its loops makes no leaps.
const MAX_COMPARISONS: usize = 4096;

pub struct Loop {
    pub body: BTreeSet<BlockId>,
    /// The registers that go from one round to the next.
    pub counters: Vec<Reg>,
    /// Those of them that depend on what it loads or multiplies, such as a sum.
    pub data: RegSet,
    pub comparisons: Vec<Comparison>,
    pub branches_on_data: bool,
    pub multiplies_matrices: bool,
    /// Whether exec holds anything at its head.
    pub has_exec: bool,
}

#[derive(Clone, Copy)]
pub struct Comparison {
    pub op: Op,
    /// These keep the operands that it last had.
    pub probes: [Reg; 2],
    /// Whether a branch depends on it.
    pub steers: bool,
}

/// A side that keeps the operands of its loops' comparisons.
pub struct Probed {
    pub code: Arc<Code>,
    /// By their heads.
    pub loops: BTreeMap<BlockId, Loop>,
}

impl Probed {
    pub fn new(program: &Program, observed: &RegSet) -> Option<Probed> {
        let (liveness, bodies) = (Liveness::of(program, observed), program.natural_loops());
        let control = Slice::of(program, |block| block.terminator.condition().into_iter().collect(), |_| true);
        let (mut probed, mut comparisons) = (program.clone(), Vec::new());
        for &id in bodies.values().flatten().collect::<BTreeSet<_>>() {
            let block = &program.blocks[id];
            let (is_live, steers) = (block.live_nodes(&liveness.live_out[id]), steering(block, &control.live_out[id]));
            for (at, node) in block.graph.nodes().filter(|(at, node)| is_live[at.index()] && is_comparison(node)) {
                let probes = [0, 1].map(|n| {
                    let (operand, number) = (node.args()[n], (2 * comparisons.len() + n) as u32);
                    let probe = Temp::Compared.reg(number, !node.uniform);
                    probed.blocks[id].writes.push((probe, operand));
                    probe
                });
                comparisons.push((id, Comparison { op: node.op, probes, steers: steers[at.index()] }));
            }
        }
        (comparisons.len() <= MAX_COMPARISONS).then_some(())?;

        let describe = |(head, body): (BlockId, BTreeSet<BlockId>)| {
            // A carry is masked by exec, and is no more data for that.
            let [data, with_masks] = [false, true].map(|through_exec| Data::of(program, head, &body, through_exec));
            let written: RegSet = body.iter().flat_map(|&id| &program.blocks[id].writes).map(|&(reg, _)| reg).collect();
            let carried = liveness.live_in[head].intersection(&written).copied();
            let branches_on_data = |&id: &BlockId| {
                program.blocks[id].terminator.condition().is_some_and(|it| with_masks.nodes[&id][it.index()])
            };
            let described = Loop {
                counters: carried.collect(),
                data: data.registers[&head].clone(),
                comparisons: comparisons.iter().filter(|(id, _)| body.contains(id)).map(|&(_, it)| it).collect(),
                branches_on_data: body.iter().any(branches_on_data),
                multiplies_matrices: (body.iter().flat_map(|&id| program.blocks[id].graph.nodes()))
                    .any(|(_, node)| matches!(node.op, Op::Matrix(_))),
                has_exec: liveness.live_in[head].contains(&Reg::ExecLo),
                body,
            };
            (head, described)
        };
        let loops = bodies.into_iter().map(describe).collect();
        let kept = comparisons.iter().flat_map(|(_, it)| it.probes).chain(observed.iter().copied()).collect();
        Some(Probed { code: Arc::new(Code::compile(&probed, &kept)), loops })
    }
}

fn is_comparison(node: &Node) -> bool {
    matches!(node.op, Op::Equal | Op::Less { .. })
}

/// For each node, whether the block's branch or one of these registers depends on it.
fn steering(block: &Block, registers: &RegSet) -> Vec<bool> {
    let mut steers = vec![false; block.graph.len()];
    let results = block.writes.iter().filter(|(reg, _)| registers.contains(reg)).map(|&(_, id)| id);
    results.chain(block.terminator.condition()).for_each(|root| steers[root.index()] = true);
    for (id, node) in block.graph.nodes().rev() {
        node.args().iter().for_each(|arg| steers[arg.index()] |= steers[id.index()]);
    }
    steers
}

/// What depends on a loop's own loads and products.
struct Data {
    /// At the start of each of its blocks.
    registers: BTreeMap<BlockId, RegSet>,
    nodes: BTreeMap<BlockId, Vec<bool>>,
}

impl Data {
    fn of(program: &Program, head: BlockId, body: &BTreeSet<BlockId>, through_exec: bool) -> Data {
        let mut data = Data { registers: BTreeMap::from([(head, RegSet::new())]), nodes: BTreeMap::new() };
        let mut worklist = body.clone();
        while let Some(id) = worklist.pop_first() {
            let (block, mut registers) = (&program.blocks[id], data.registers.entry(id).or_default().clone());
            let nodes = dependent_nodes(block, &registers);
            for &(reg, value) in &block.writes {
                let is_data = nodes[value.index()] && (through_exec || !matches!(reg, Reg::ExecLo | Reg::ExecHi));
                _ = if is_data { registers.insert(reg) } else { registers.remove(&reg) };
            }
            for next in block.terminator.successors().filter(|next| body.contains(next)) {
                let entering = data.registers.entry(next).or_default();
                if !registers.is_subset(entering) {
                    entering.extend(&registers);
                    worklist.insert(next);
                }
            }
            data.nodes.insert(id, nodes);
        }
        data
    }
}

fn dependent_nodes(block: &Block, registers: &RegSet) -> Vec<bool> {
    let mut depends: Vec<bool> = Vec::with_capacity(block.graph.len());
    for (_, node) in block.graph.nodes() {
        let any = |args: &[Id]| args.iter().any(|arg| depends[arg.index()]);
        let is_constant = |&arg: &Id| block.graph.constant(arg).is_some();
        let is_dependent = match node.op {
            Op::Read(reg) => registers.contains(&reg),
            // What a loop reloads from scratch is mostly a spill.
            op if op.space().is_some_and(|space| space != Space::Scratch) => node.ty != Type::Nothing,
            // A product may look like a counter for a few rounds, as a remainder in Euclid's algorithm does.
            Op::Mul | Op::MulHi { .. } | Op::Float(..) => true,
            // A write under exec replaces what the register held, whatever exec comes from.
            Op::Select if is_exec(block, node.args()[0]) => any(&node.args()[1..2]),
            Op::Select if !node.args()[1..].iter().all(is_constant) => any(&node.args()[1..]),
            _ => any(node.args()),
        };
        depends.push(is_dependent);
    }
    depends
}

fn is_exec(block: &Block, condition: Id) -> bool {
    let node = &block.graph[condition];
    node.op == Op::LaneBit && block.graph[node.args()[0]].op == Op::Read(Reg::ExecLo)
}
