//! The table of opcodes and the table of definitions are written apart. They have to agree on every modelled form.

use std::collections::BTreeSet;

use waveproof_asm::diagnostic::Source;
use waveproof_asm::opcode::{self, Access, Unit};
use waveproof_asm::target::{Target, Wave};
use waveproof_asm::{self as asm, Instruction};
use waveproof_isa::lift::{self, Control, Single};
use waveproof_reg::{Reg, RegRange};
use waveproof_uop::{Op, Space};

fn for_every_form(check: impl Fn(&Instruction, &Single, Target) -> Result<(), String>) {
    let (mut failures, mut modelled) = (BTreeSet::new(), 0);
    let narrow = Target::representatives().filter(|target| target.wave() == Wave::W32);
    for target in Target::representatives().flat_map(|target| target.with_wave(Wave::W64)).chain(narrow) {
        for sample in asm::samples(target) {
            let module = asm::parse(&Source::new("sample", &sample), &target.into()).unwrap();
            let Ok(single) = lift::single(&module, 0) else { continue };
            // It does nothing in wave32.
            if module.instructions[0].mnemonic == "v_permlane64_b32" && target.wave() == Wave::W32 {
                continue;
            }
            modelled += 1;
            failures.extend(check(&module.instructions[0], &single, target).err().map(|it| format!("{sample}: {it}")));
        }
    }
    assert!(modelled > 20_000 && failures.is_empty(), "{modelled} forms, of which these fail: {failures:#?}");
}

fn agree<T: PartialEq + std::fmt::Debug>(what: &str, described: T, lifted: T) -> Result<(), String> {
    if described == lifted { Ok(()) } else { Err(format!("{what} {described:?}, but lifts to {lifted:?}")) }
}

/// Of the registers that an opcode describes.
fn listed(regs: impl IntoIterator<Item = Reg>) -> BTreeSet<Reg> {
    let is_listed = |reg: &Reg| !matches!(reg, Reg::Mode | Reg::PcLo | Reg::PcHi | Reg::SramEccOff);
    regs.into_iter().filter(is_listed).collect()
}

fn halves(instruction: &Instruction) -> impl Iterator<Item = &Instruction> {
    [instruction].into_iter().chain(instruction.dual.as_deref())
}

fn operands(instruction: &Instruction, has_role: fn(opcode::Role) -> bool) -> impl Iterator<Item = Reg> {
    let ranges = halves(instruction).flat_map(move |half| {
        let chosen = half.operands.iter().enumerate().filter(move |&(position, _)| has_role(half.role(position)));
        chosen.filter_map(|(_, operand)| operand.kind.range())
    });
    ranges.flat_map(RegRange::regs)
}

#[test]
fn an_opcode_names_the_registers_that_its_definition_writes() {
    for_every_form(|instruction, single, target| {
        let described = operands(instruction, opcode::Role::writes).chain(instruction.implicit_writes(target));
        // The lifter counts only the first of the registers that an index chooses from.
        let count = if instruction.opcode.indexed_operands.len() == 1 { 1 } else { usize::MAX };
        let first = |regs: BTreeSet<Reg>| regs.into_iter().take(count).collect::<Vec<_>>();
        agree("writes", first(listed(described)), first(listed(single.usage.writes.iter().copied())))
    });
}

#[test]
fn an_opcode_names_the_registers_that_its_definition_reads() {
    for_every_form(|instruction, single, target| {
        let implicit = halves(instruction).flat_map(|half| half.implicit_reads(target));
        let mut described = listed(operands(instruction, opcode::Role::reads).chain(implicit));
        let lifted = listed(single.usage.reads.iter().copied());
        // Hardware reads more than the simulator needs: a hint's operands, and what only sets up an access.
        let is_hint = single.usage == lift::Usage::default();
        let sets_up = |reg: &Reg| matches!(reg, Reg::FlatScratchLo | Reg::FlatScratchHi);
        // A matrix instruction waits for exec, and then runs in every lane.
        let is_overruled = |reg: &Reg| instruction.opcode.matrix.is_some() && matches!(reg, Reg::ExecLo | Reg::ExecHi);
        described.retain(|reg| lifted.contains(reg) || !is_hint && !sets_up(reg) && !is_overruled(reg));
        agree("reads", described, lifted)
    });
}

#[test]
fn an_opcode_says_where_its_definition_goes_on() {
    use opcode::Control::*;
    for_every_form(|instruction, single, _| {
        let lifted: &[_] = match single.control {
            Control::Next => &[Next, Barrier, BarrierSignal, BarrierWait],
            Control::Branch { always: true, .. } => &[Jump],
            Control::Branch { always: false, .. } => &[Branch],
            Control::EndProgram => &[End, Trap],
            Control::Call => &[Call, IndirectCall],
            Control::Return | Control::Jump => &[IndirectJump],
        };
        agree("has the right control:", lifted.contains(&instruction.opcode.control), true)
    });
}

#[test]
fn an_opcode_says_what_its_definition_does_in_memory() {
    for_every_form(|instruction, single, _| {
        // A load to LDS loads first.
        let lifted = single.graph.nodes().find_map(|(_, node)| match node.op {
            Op::Load { space: Space::Attribute, .. } if instruction.opcode.unit == Unit::Valu => None,
            Op::Load { .. } => Some(Access::Load),
            Op::Store { .. } => Some(Access::Store),
            Op::Atomic { .. } => Some(Access::Atomic),
            _ => None,
        });
        agree("accesses by", instruction.opcode.access, lifted)
    });
}
