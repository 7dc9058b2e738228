//! What one instruction does, in the terms that the analyses need.

use waveproof_sim::asm::opcode::{self, Trait};
use waveproof_sim::asm::{Encoding, Instruction, Module, Operand, OperandKind};
use waveproof_sim::lift::{self, Control, Single};
use waveproof_sim::reg::{Reg, RegRange};
use waveproof_sim::target::{Target, Wave};
use waveproof_sim::uop::{Graph, Id, Node, Op};

use super::{Facts, Regs};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purity {
    /// It computes registers from registers, and may be moved or removed.
    Pure,
    /// It touches memory, waits, branches or depends on its address.
    Fixed,
    /// It may read and write any register.
    Opaque,
}

#[derive(Clone, Debug)]
pub struct Effect {
    pub purity: Purity,
    pub control: Control,
    /// Includes a destination of which an active lane keeps a part.
    pub reads: Regs,
    pub writes: Regs,
    /// Whether it reads or writes vector registers other than each active lane's own.
    pub crosses_lanes: bool,
    /// Whether it may turn lanes on.
    pub enables_lanes: bool,
    /// Whether it may turn lanes off.
    pub disables_lanes: bool,
    pub(super) nodes: Vec<Node>,
    /// What the registers that it writes then hold in the active lanes, where the nodes say so for every MODE and
    /// wherever things are placed in memory.
    pub(super) values: Vec<(Reg, Id)>,
}

impl Effect {
    pub fn of(instruction: &Instruction, target: Target) -> Effect {
        Effect::in_module(&Module::of_instructions(target, vec![instruction.clone()]), 0)
    }

    pub fn in_module(module: &Module, index: usize) -> Effect {
        let instruction = &module.instructions[index];
        // Its usage names only the first of the registers that it chooses from.
        let is_indexed = !instruction.opcode.indexed_operands.is_empty();
        match lift::single(module, index) {
            Ok(single) if matches!(single.control, Control::Call | Control::Jump) => Effect::opaque(single.control),
            // A trap handler may read any register, as HSA's does the queue's address.
            Ok(single) if instruction.opcode.control == opcode::Control::Trap => Effect::opaque(single.control),
            Ok(single) if !is_indexed => Effect::modelled(instruction, single, module.target.wave()),
            _ => Effect::opaque(Control::Next),
        }
    }

    fn opaque(control: Control) -> Effect {
        Effect {
            purity: Purity::Opaque,
            control,
            reads: Regs::ALL,
            writes: Regs::ALL,
            crosses_lanes: true,
            enables_lanes: true,
            disables_lanes: true,
            nodes: Vec::new(),
            values: Vec::new(),
        }
    }

    fn modelled(instruction: &Instruction, Single { usage, graph, writes, control, .. }: Single, wave: Wave) -> Effect {
        let in_active_lanes = |&(reg, id): &(Reg, Id)| {
            if reg.is_vector() { masked_value(&graph, reg, id).map(|id| (reg, id)) } else { Some((reg, id)) }
        };
        let values: Vec<(Reg, Id)> = writes.iter().filter_map(in_active_lanes).collect();
        let used = graph.reachable_from(writes.iter().map(|write| in_active_lanes(write).unwrap_or(*write).1));
        let ops = || graph.nodes().filter(|(id, _)| used[id.index()]).map(|(_, node)| node.op);

        let written: Regs = usage.writes.iter().copied().collect();
        // A write that changes nothing has no value, and a hint's operands are read by no micro-op.
        let unchanged = written - writes.iter().map(|&(reg, _)| reg).collect();
        let unwritten = named_registers(instruction).collect::<Regs>() - written;
        let read_nodes = ops().filter_map(|op| if let Op::Read(reg) = op { Some(reg) } else { None });
        let reads = read_nodes.chain(usage.reads).collect::<Regs>() | unchanged | unwritten;

        let is_pure = is_arithmetic(instruction) && !written.is_empty() && !ops().any(Op::is_ordered);
        let mut effect = Effect {
            purity: if is_pure && control == Control::Next { Purity::Pure } else { Purity::Fixed },
            control,
            reads,
            writes: written,
            crosses_lanes: values.len() < writes.len()
                || ops().any(|op| matches!(op, Op::ReadLane | Op::Scatter | Op::Matrix(_))),
            enables_lanes: false,
            disables_lanes: false,
            nodes: graph.nodes().map(|(_, node)| *node).collect(),
            values,
        };
        if reads.has(Reg::Mode) || yields_address(instruction) {
            effect.values.clear();
        }
        if written.has(Reg::ExecLo) || written.has(Reg::ExecHi) {
            let mut facts = Facts::unknown(wave);
            facts.apply(&effect);
            (effect.enables_lanes, effect.disables_lanes) = (!facts.is_within_entry(), !facts.covers_entry());
        }
        effect
    }

    pub fn changes_exec(&self) -> bool {
        self.enables_lanes || self.disables_lanes
    }
}

/// The value that a write gives the active lanes, if the others keep theirs.
fn masked_value(graph: &Graph, reg: Reg, write: Id) -> Option<Id> {
    let (Op::Select, &[lanes, value, kept]) = (graph[write].op, graph[write].args()) else { return None };
    let is_exec = graph[lanes].op == Op::LaneBit && graph[graph[lanes].args()[0]].op == Op::Read(Reg::ExecLo);
    (is_exec && graph[kept].op == Op::Read(reg)).then_some(value)
}

fn is_arithmetic(instruction: &Instruction) -> bool {
    use Encoding::*;
    let has_symbol = instruction.symbols().next().is_some();
    matches!(instruction.encoding, Sop1 | Sop2 | Sopc | Sopk | Vop1 | Vop2 | Vopc | Vop3 | Vop3p | Vopd)
        && !has_symbol
        && ![Trait::ReadsPc, Trait::ReadsHwreg, Trait::WritesHwreg].into_iter().any(|it| instruction.is(it))
}

/// Whether it takes a value that the linker or the driver chooses. The simulator's is a constant, but a made-up one.
fn yields_address(instruction: &Instruction) -> bool {
    let is_aperture = |operand: &Operand| match operand.kind {
        OperandKind::Special(name) => !["src_scc", "src_vccz", "src_execz"].contains(&name),
        _ => false,
    };
    instruction.symbols().next().is_some()
        || instruction.operands.iter().any(is_aperture)
        || instruction.is(Trait::ReadsPc)
        || instruction.is(Trait::ReadsHwreg)
}

/// The registers that an instruction's text names.
pub fn named_registers(instruction: &Instruction) -> impl Iterator<Item = Reg> {
    instruction.named_ranges().flat_map(RegRange::regs)
}
