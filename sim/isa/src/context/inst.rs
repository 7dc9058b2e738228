//! What an instruction's definition sees: its operands, its modifiers and the wave's registers.

use std::cell::{Cell, RefCell};

use waveproof_asm::opcode::Trait;
use waveproof_asm::target::{Feature, Target};
use waveproof_asm::{Instruction, Modifier, Module, Operand, OperandKind};
use waveproof_reg::{Reg, RegRange};
use waveproof_uop::{Bit, Builder, Event, Float, HaltKind, Id, Int, Mode, Op};

use super::{Driver, Options, Scope, Source, Ty};

/// Where control goes after an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Next,
    /// To this instruction, if the uniform bit is set.
    Branch(Id, usize),
    Barrier,
    EndProgram,
    /// To the address in PC: a return, a long branch or a tail call.
    Jump,
    /// To the address in PC, which the calling convention reserves for returns.
    Return,
    /// To the address in PC, and back.
    Call,
}

/// One instruction, as its definition sees it.
pub struct Inst<'b> {
    pub(super) scope: Scope<'b>,
    pub(super) instruction: &'b Instruction,
    pub(super) index: usize,
    pub result_type: Ty,
    pub source_type: Ty,
    /// Which element a packed instruction is computing, and the lower one once it has.
    pub(super) element: Cell<Option<u32>>,
    pub(super) lower_element: Cell<Option<Int<'b>>>,
    /// Where the destination's element is in `op_sel`: after those of the sources.
    pub(super) result_select: Cell<usize>,
    /// The lanes that DPP lets write.
    pub(super) dpp_enabled: Cell<Option<Bit<'b>>>,
    /// A bit for each operand, and the bits of each modifier, that nothing has asked for yet.
    unread_operands: Cell<u32>,
    unread_modifiers: RefCell<Vec<(Modifier, i64)>>,
    refusal: RefCell<Option<String>>,
    flow: Cell<Flow>,
}

impl<'b> Inst<'b> {
    pub fn new(scope: Scope<'b>, index: usize, instruction: &'b Instruction) -> Inst<'b> {
        let unread =
            |&(modifier, value): &(Modifier, i64)| (modifier, if is_off_at_zero(modifier) { value } else { !0 });
        Inst {
            scope,
            instruction,
            index,
            result_type: instruction.opcode.result_type,
            source_type: instruction.opcode.source_type,
            element: Cell::new(None),
            lower_element: Cell::new(None),
            result_select: Cell::new(instruction.operands.len().saturating_sub(1)),
            dpp_enabled: Cell::new(None),
            unread_operands: Cell::new(!u32::MAX.unbounded_shl(instruction.operands.len() as u32)),
            unread_modifiers: RefCell::new(instruction.modifiers.iter().map(unread).collect()),
            refusal: RefCell::new(None),
            flow: Cell::new(Flow::Next),
        }
    }

    /// Adds the micro-ops of a definition, unless it refuses or leaves something unread.
    pub fn apply(self, meaning: &dyn Fn(&Inst)) -> Result<Flow, String> {
        let elements: &[_] = if self.instruction.is(Trait::Elementwise) { &[Some(0), Some(1)] } else { &[None] };
        for &element in elements {
            self.element.set(element);
            meaning(&self);
        }
        if let Some((modifier, _)) = self.unread_modifiers.borrow().iter().find(|(_, bits)| *bits != 0) {
            self.refuse(&format!("this `{}`", modifier.name()));
        }
        if self.unread_operands.get() != 0 {
            self.refuse(&format!("operand {}", self.unread_operands.get().trailing_zeros() + 1));
        }
        self.refusal.take().map_or(Ok(self.flow.get()), Err)
    }

    pub fn target(&self) -> Target {
        self.scope.module.target
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.target().has(feature)
    }

    pub fn module(&self) -> &'b Module {
        self.scope.module
    }

    pub fn instruction(&self) -> &'b Instruction {
        self.instruction
    }

    pub fn builder(&self) -> &'b Builder {
        self.scope.registers.builder
    }

    pub fn word(&self, value: u32) -> Int<'b> {
        self.builder().word(value)
    }

    pub fn lane_id(&self) -> Int<'b> {
        self.builder().lane_id()
    }

    pub fn driver(&self) -> Driver<impl Fn(Reg) -> Int<'b> + Copy + use<'b>> {
        self.scope.driver()
    }

    /// The address of the next instruction.
    pub fn next_address(&self) -> u64 {
        self.module().addresses[self.index] + u64::from(self.instruction.size)
    }

    pub fn operand_count(&self) -> usize {
        self.instruction.operands.len()
    }

    pub fn operand(&self, index: usize) -> &'b Operand {
        self.unread_operands.update(|unread| unread & !(1 << index));
        &self.instruction.operands[index]
    }

    /// An operand that is a field of the instruction word.
    pub fn field(&self, index: usize) -> i64 {
        match self.operand(index).kind {
            OperandKind::Field(value) => value,
            OperandKind::InlineInt(value) => value.into(),
            _ => self.refuse_with("this operand", 0),
        }
    }

    /// An operand that is a tuple of registers.
    pub fn tuple(&self, index: usize) -> RegRange {
        match *self.operand(index) {
            Operand { kind: OperandKind::Regs(range), neg: false, abs: false, sext: false, .. } => range,
            _ => self.refuse_with("this operand", Reg::S(0).into()),
        }
    }

    /// The last `N` operands.
    pub fn sources<const N: usize>(&self) -> [Source<'_, 'b>; N] {
        let first = self.operand_count() - N;
        std::array::from_fn(|position| Source::new(self, first + position, position))
    }

    /// An operand that takes no modifiers, such as an address.
    pub fn plain(&self, index: usize) -> Int<'b> {
        Source::new(self, index, 0).unmodified(Ty::B32)
    }

    pub fn ints<const N: usize>(&self) -> [Int<'b>; N] {
        self.sources().map(Source::int)
    }

    pub fn floats<const N: usize>(&self) -> [Float<'b>; N] {
        self.sources().map(Source::float)
    }

    pub fn modifier(&self, modifier: Modifier) -> Option<i64> {
        self.mark_read(modifier, !0);
        self.instruction.modifier(modifier)
    }

    /// Accepts a modifier that has no further effect here.
    pub fn accept(&self, modifier: Modifier) {
        self.mark_read(modifier, !0);
    }

    pub fn flag(&self, modifier: Modifier) -> bool {
        self.modifier(modifier).is_some_and(|value| value != 0)
    }

    /// One element of a list such as `op_sel`.
    pub fn modifier_bit(&self, modifier: Modifier, element: usize) -> bool {
        self.mark_read(modifier, 1 << element);
        self.instruction.modifier(modifier).is_some_and(|list| list >> element & 1 == 1)
    }

    pub fn accept_bit(&self, modifier: Modifier, element: usize) {
        self.mark_read(modifier, 1 << element);
    }

    /// For what changes no value: a wait, a scheduling hint, a cache operation.
    pub fn accept_everything(&self) {
        self.unread_operands.set(0);
        self.unread_modifiers.take();
    }

    fn mark_read(&self, modifier: Modifier, bits: i64) {
        let mut unread = self.unread_modifiers.borrow_mut();
        unread.iter_mut().filter(|(other, _)| *other == modifier).for_each(|(_, unread)| *unread &= !bits);
    }

    pub fn reg(&self, reg: Reg) -> Int<'b> {
        self.scope.registers.read(reg)
    }

    /// Up to four registers, in every lane.
    pub fn regs(&self, range: RegRange) -> Int<'b> {
        Int::from_words(self.builder(), range.regs().map(|reg| self.reg(reg).id()))
    }

    /// Writes every lane, whatever exec is.
    pub fn set_reg(&self, reg: Reg, value: Int<'b>) {
        self.scope.registers.write(reg, value);
    }

    pub fn set_regs(&self, range: RegRange, value: Int<'b>) {
        range.regs().enumerate().for_each(|(n, reg)| self.set_reg(reg, value.word(n)));
    }

    /// EXEC or VCC, as wide as the wave.
    pub fn lane_mask(&self, low: Reg) -> RegRange {
        RegRange { first: low, count: self.target().wave().mask_words() as u8 }
    }

    pub fn exec(&self) -> Int<'b> {
        self.regs(self.lane_mask(Reg::ExecLo))
    }

    pub fn vcc(&self) -> Int<'b> {
        self.regs(self.lane_mask(Reg::VccLo))
    }

    /// Whether this lane's bit of exec is set.
    pub fn active(&self) -> Bit<'b> {
        self.exec().lane_bit()
    }

    pub fn scc(&self) -> Bit<'b> {
        self.reg(Reg::Scc).ne(0)
    }

    pub fn set_scc(&self, value: Bit<'b>) {
        self.set_reg(Reg::Scc, value.int());
    }

    pub fn mode(&self) -> Mode<'b> {
        let mode = self.reg(Reg::Mode);
        let mode = if self.has(Feature::IeeeMode) { Mode(mode) } else { Mode(mode).with_ieee_and_clamp() };
        // Without the bit IEEE, `omod` applies in every mode, and has the operation itself flush its result.
        let has_omod = self.instruction.modifier(Modifier::Omod).is_some_and(|omod| omod != 0);
        if has_omod && !self.has(Feature::IeeeMode) { mode.flushing_outputs() } else { mode }
    }

    pub fn emit(&self, event: Event, value: Int<'b>, lanes: Bit<'b>) {
        self.builder().add(Op::Emit(event), &[value.id(), lanes.id()]);
    }

    pub fn go(&self, flow: Flow) {
        self.flow.set(flow);
    }

    /// Branches to the label in the last operand.
    pub fn branch_if(&self, condition: Bit<'b>) {
        self.go(Flow::Branch(condition.id(), self.label()));
    }

    /// The instruction that the last operand names.
    pub fn label(&self) -> usize {
        let module = self.module();
        let target = match &self.operand(self.operand_count() - 1).kind {
            OperandKind::Symbolic { text, .. } => module.labels.get(text).copied(),
            OperandKind::Field(words) => {
                module.instruction_at(self.next_address().wrapping_add_signed(4 * i64::from(*words as i16)), self.index)
            }
            _ => None,
        };
        target.unwrap_or_else(|| self.refuse_with("a target that is no instruction", self.index))
    }

    /// Declares the instruction unmodelled because of `what`.
    pub fn refuse(&self, what: &str) {
        self.refusal.borrow_mut().get_or_insert_with(|| self.unmodelled_with(what));
    }

    /// Refuses, and gives the caller something to finish with.
    pub fn refuse_with<T>(&self, what: &str, placeholder: T) -> T {
        self.refuse(what);
        placeholder
    }

    /// Declares the instruction unmodelled for the inputs that meet `condition`.
    pub fn refuse_if(&self, condition: Bit<'b>, what: &str) {
        match condition.constant() {
            Some(false) => {}
            Some(true) => self.refuse(what),
            None => self.scope.halt_if(condition, HaltKind::Unmodelled, &self.unmodelled_with(what), self.index),
        }
    }

    pub fn options(&self) -> &'b Options {
        self.scope.options
    }

    /// Rules out the inputs that meet `condition`.
    pub fn undefined_if(&self, condition: Bit<'b>, reason: &str) {
        self.scope.halt_if(condition, HaltKind::Undefined, reason, self.index);
    }

    fn unmodelled_with(&self, what: &str) -> String {
        format!("`{}` is not modelled with {what}", self.instruction.mnemonic)
    }
}

/// Whether writing the modifier with the value 0 is the same as leaving it out.
fn is_off_at_zero(modifier: Modifier) -> bool {
    use Modifier::*;
    !matches!(modifier, OpSelHi | DstSel | Src0Sel | Src1Sel | DppCtrl | Dpp8 | RowMask | BankMask)
}
