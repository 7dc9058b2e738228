//! Which registers an instruction reads and writes.

use waveproof_reg::{Reg, Wave};

use crate::opcode::{Control, Implicit, Role, Trait, Unit};
use crate::target::{Feature, Target};
use crate::{Instruction, Modifier, OperandKind};

impl Instruction {
    /// Those of its first operands, which are its results.
    fn result_roles(&self) -> &'static [Role] {
        let roles = self.opcode.roles;
        match self.operands.len() {
            _ if self.loads_to_lds() || self.is_memory_atomic() && !self.returns_old_value() => &[],
            // Since gfx10, `v_cmpx` writes only EXEC.
            2 if self.is(Trait::Compare) => &[],
            // Since gfx9, `v_add_u32` and its kin have no carry out.
            3 if roles.len() == 2 => &roles[..1],
            _ => roles,
        }
    }

    /// How many of its first operands it writes.
    pub fn result_count(&self) -> usize {
        self.result_roles().len().min(self.operands.len())
    }

    pub fn role(&self, operand: usize) -> Role {
        self.result_roles().get(operand).copied().unwrap_or(Role::Read)
    }

    /// What hardware reads although no operand names it. The simulator may not need all of it.
    pub fn implicit_reads(&self, target: Target) -> impl Iterator<Item = Reg> + use<> {
        let (opcode, wave) = (self.opcode, self.mask_width(target));
        let runs_in_lanes = !matches!(opcode.unit, Unit::Salu | Unit::Smem | Unit::None)
            && !self.operands.is_empty()
            && !self.is(Trait::SelectsLane);
        let is_bounded = opcode.unit == Unit::Lds && opcode.access.is_some() && target.has(Feature::LdsRequiresM0Init);
        let uses_m0 = is_bounded || self.modifier(Modifier::Gds).is_some() || self.loads_to_lds();
        let more = [runs_in_lanes.then_some(Implicit::Exec), uses_m0.then_some(Implicit::M0)].into_iter().flatten();
        opcode.implicit_reads.iter().copied().chain(more).flat_map(move |it| it.registers(wave).regs())
    }

    pub fn implicit_writes(&self, target: Target) -> impl Iterator<Item = Reg> + use<> {
        let wave = self.mask_width(target);
        self.opcode.implicit_writes.iter().flat_map(move |it| it.registers(wave).regs())
    }

    /// The wave whose lane masks it takes. A `saveexec` goes by its type.
    fn mask_width(&self, target: Target) -> Wave {
        match (self.opcode.unit, self.opcode.control, self.opcode.result_type.bits) {
            (Unit::Salu, Control::Next, 64) => Wave::W64,
            (Unit::Salu, Control::Next, _) => Wave::W32,
            _ => target.wave(),
        }
    }

    /// Whether it asks if VCC is zero, which hardware keeps in a bit of its own.
    pub fn reads_vccz(&self) -> bool {
        self.opcode.control == Control::Branch && self.opcode.implicit_reads.contains(&Implicit::Vcc)
            || self.operands.iter().any(|operand| operand.kind == OperandKind::Special("src_vccz"))
    }
}
