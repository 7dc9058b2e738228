//! What all the instructions of a block share.

use std::cell::RefCell;

use waveproof_asm::{Module, Resources};
use waveproof_reg::Reg;
use waveproof_uop::{Bit, Builder, Event, Halt, HaltKind, Int, Op};

use super::{AsmStub, Driver, Options, Registers};

#[derive(Clone, Copy)]
pub struct Scope<'b> {
    pub module: &'b Module,
    pub options: &'b Options,
    pub resources: &'b Resources,
    pub(crate) registers: &'b Registers<'b>,
    pub halts: &'b RefCell<Vec<Halt>>,
}

impl<'b> Scope<'b> {
    pub fn builder(self) -> &'b Builder {
        self.registers.builder
    }

    /// A register as the current instruction found it.
    pub fn old(self, reg: Reg) -> Int<'b> {
        self.registers.peek(reg)
    }

    /// A register that no instruction can name.
    pub fn hidden(self, reg: Reg) -> Int<'b> {
        self.registers.latest(reg)
    }

    pub fn set_hidden(self, reg: Reg, value: Int<'b>) {
        self.registers.poke(reg, value);
    }

    pub(crate) fn asm_stub(self, asm_stub: &AsmStub) {
        let registers = self.registers;
        let exec = registers.peek(Reg::ExecLo).join(registers.peek(Reg::ExecHi));
        let active = exec.resize(self.module.target.wave().mask_words()).lane_bit();
        match asm_stub {
            AsmStub::Define(moves) => moves.iter().for_each(|&(to, from)| {
                let value = registers.read(from);
                registers.write(to, if to.is_vector() { active.select(value, registers.peek(to)) } else { value });
            }),
            AsmStub::Use(regs) => regs.iter().for_each(|&reg| {
                registers.builder.add(Op::Emit(Event::Use), &[registers.read(reg).id(), active.id()]);
            }),
        }
    }

    pub fn driver(self) -> Driver<impl Fn(Reg) -> Int<'b> + Copy> {
        Driver { target: self.module.target, registers: move |reg| self.registers.peek(reg) }
    }

    /// Stops the wave if `condition` holds in any lane.
    pub fn halt_if(self, condition: Bit<'b>, kind: HaltKind, reason: &str, instruction: usize) {
        if condition.constant() == Some(false) {
            return;
        }
        let mut halts = self.halts.borrow_mut();
        let condition = condition.any(self.module.target.wave());
        self.registers.builder.add(Op::Halt(halts.len() as u32), &[condition.id()]);
        halts.push(Halt { kind, reason: reason.to_owned(), instruction });
    }
}
