//! One instruction, as the analyses see it: in its module, with the registers that it touches.

use std::cell::OnceCell;
use std::ops::Deref;

use waveproof_asm::Encoding::*;
use waveproof_asm::opcode::{Access, Control, Counter, Implicit, Unit};
use waveproof_asm::target::Target;
use waveproof_asm::{Instruction, Modifier, Module};
use waveproof_isa::lift;
use waveproof_reg::RegRange;

use super::resource::{Resource, ResourceSet};

pub(super) struct MachineInstr<'m> {
    module: &'m Module,
    pub index: usize,
    instruction: &'m Instruction,
    /// It costs a lift, and most instructions of most programs are never asked.
    usage: OnceCell<Box<[ResourceSet; 2]>>,
}

impl Deref for MachineInstr<'_> {
    type Target = Instruction;

    fn deref(&self) -> &Instruction {
        self.instruction
    }
}

impl<'m> MachineInstr<'m> {
    pub fn new(module: &'m Module, index: usize) -> MachineInstr<'m> {
        MachineInstr { module, index, instruction: &module.instructions[index], usage: OnceCell::new() }
    }

    pub fn target(&self) -> Target {
        self.module.target
    }

    pub fn has(&self, modifier: Modifier) -> bool {
        self.modifier(modifier).is_some()
    }

    pub fn is_valu(&self) -> bool {
        self.opcode.unit == Unit::Valu
    }

    pub fn is_salu(&self) -> bool {
        self.opcode.unit == Unit::Salu
    }

    pub fn is_smem(&self) -> bool {
        self.opcode.unit == Unit::Smem
    }

    pub fn is_vmem(&self) -> bool {
        self.opcode.unit == Unit::Vmem
    }

    pub fn is_lds(&self) -> bool {
        self.opcode.unit == Unit::Lds
    }

    pub fn is_export(&self) -> bool {
        self.opcode.unit == Unit::Export
    }

    pub fn is_call(&self) -> bool {
        self.opcode.control.is_call()
    }

    pub fn is_branch(&self) -> bool {
        matches!(self.opcode.control, Control::Jump | Control::Branch)
    }

    pub fn is_wait(&self) -> bool {
        self.opcode.wait.is_some()
    }

    pub fn is_scalar_store(&self) -> bool {
        self.is_smem() && self.opcode.access == Some(Access::Store)
    }

    /// Whether it is a scalar or vector memory instruction that stores, or that fills LDS.
    pub fn writes_memory(&self) -> bool {
        self.sends_data() && !self.is_lds() || self.loads_to_lds()
    }

    fn sends_data(&self) -> bool {
        matches!(self.opcode.access, Some(Access::Store | Access::Atomic))
    }

    pub fn has_destination(&self) -> bool {
        self.result_count() > 0
    }

    /// A branch's offset in words, where that is already encoded. An assembler may still pad a branch to a label.
    pub fn encoded_branch_offset(&self) -> Option<u64> {
        let label = self.symbols().next().filter(|_| self.encoding == Sopp)?;
        let (addresses, goal) = (&self.module.addresses, *self.module.labels.get(label)?);
        let last = goal.checked_sub(1).filter(|&last| last > self.index)?;
        let bytes = addresses[last] + u64::from(self.module.instructions[last].size) - addresses[self.index + 1];
        let is_written = self.module.source.text()[self.span.clone()].contains(label);
        (!is_written || self.module.lacks_data).then_some(bytes / 4)
    }

    /// How many operations it lets stay in flight, if it waits on this counter.
    pub fn leaves(&self, counter: Counter) -> Option<i64> {
        self.left_in_flight(counter, self.target())
    }

    pub fn drains(&self, dependency_counter: &str) -> bool {
        self.instruction.drains(dependency_counter, self.target())
    }

    pub fn operand(&self, position: usize) -> ResourceSet {
        registers(self.operands.get(position).and_then(|operand| operand.kind.range()))
    }

    /// The registers that its operands name, from this position on.
    pub fn operands_from(&self, position: usize) -> ResourceSet {
        let operands = self.halves().flat_map(|half| &half.operands);
        registers(operands.skip(position).filter_map(|operand| operand.kind.range()))
    }

    /// Itself, and the second of a dual-issue pair.
    fn halves(&self) -> impl Iterator<Item = &Instruction> {
        [self.instruction].into_iter().chain(self.dual.as_deref())
    }

    /// Whether it may touch an SGPR or VCC. It is cheaper than asking which.
    pub fn may_touch_sgprs(&self) -> bool {
        self.halves().any(|half| half.opcode.implicit_reads.contains(&Implicit::Vcc))
            || self.operands_from(0).meets(Resource::SGPRS)
    }

    pub fn reads(&self) -> ResourceSet {
        self.usage()[0]
    }

    pub fn writes(&self) -> ResourceSet {
        self.usage()[1]
    }

    /// The VGPRs whose values a vector store or atomic sends to memory.
    pub fn store_data(&self) -> ResourceSet {
        match self.encoding {
            _ if !self.sends_data() => ResourceSet::NONE,
            Mubuf | Mtbuf => self.operand(0) & Resource::VGPRS,
            Image => registers(self.operand_ranges(self.target()).first().copied().flatten()),
            Flat | Global | Scratch => self.operand(1 + self.result_count()) & Resource::VGPRS,
            _ => ResourceSet::NONE,
        }
    }

    /// Reads and writes.
    pub fn usage(&self) -> &[ResourceSet; 2] {
        self.usage.get_or_init(|| {
            let lifted = lift::usage(self.module, self.index).map(|it| [it.reads, it.writes].map(Resource::all));
            // A hint lifts to nothing, but still reads its operands.
            let [reads, writes] =
                lifted.ok().filter(|&it| it != [ResourceSet::NONE; 2]).unwrap_or_else(|| self.usage_by_opcode());
            Box::new([reads | self.held_by_memory(), writes])
        })
    }

    /// What a memory instruction reads even where the simulator has no need of it. That is all of EXEC, in any wave.
    fn held_by_memory(&self) -> ResourceSet {
        if self.is_salu() || self.is_valu() {
            return ResourceSet::NONE;
        }
        let implicit = Resource::all(self.implicit_reads(self.target()));
        if implicit.meets(Resource::EXEC) { implicit | Resource::EXEC } else { implicit }
    }

    /// For an instruction that is not modelled.
    fn usage_by_opcode(&self) -> [ResourceSet; 2] {
        let (target, mut reads, mut writes) = (self.target(), Vec::new(), Vec::new());
        for half in self.halves() {
            reads.extend(half.implicit_reads(target));
            writes.extend(half.implicit_writes(target));
            for (position, range) in half.operand_ranges(target).into_iter().enumerate() {
                let (role, regs) = (half.role(position), range.into_iter().flat_map(RegRange::regs));
                reads.extend(regs.clone().filter(|_| role.reads()));
                writes.extend(regs.filter(|_| role.writes()));
            }
        }
        [reads, writes].map(Resource::all)
    }
}

fn registers(ranges: impl IntoIterator<Item = RegRange>) -> ResourceSet {
    Resource::all(ranges.into_iter().flat_map(RegRange::regs))
}
