//! Lifting one instruction into a block.

use waveproof_asm::Instruction;

use crate::context::{Flow, Inst, Scope};
use crate::isa;

/// Adds an instruction's micro-ops to the block, or says why it is not modelled.
pub(super) fn lift(scope: Scope, index: usize) -> Result<Flow, String> {
    scope.builder().set_origin(index);
    let instruction = &scope.module.instructions[index];
    scope.require_registers(instruction, index);
    let first = scope.builder().graph().len();
    let flow = apply_definition(scope, index, instruction)?;
    if let Some(second) = &instruction.dual {
        apply_definition(scope, index, second)?;
    }
    if let Some(asm_stub) = scope.options.asm_stubs.get(&index) {
        scope.asm_stub(asm_stub);
    }
    if let Some(instrumentation) = &scope.options.instrumentation {
        instrumentation.follow(scope, index, first);
    }
    scope.registers.commit();
    Ok(flow)
}

fn apply_definition<'b>(scope: Scope<'b>, index: usize, instruction: &'b Instruction) -> Result<Flow, String> {
    match isa::definition(instruction.mnemonic, scope.module.target) {
        Some(definition) => Inst::new(scope, index, instruction).apply(&*definition.meaning),
        None => Err(format!("`{}` is not modelled", instruction.mnemonic)),
    }
}
