//! The operands that may change places. A pattern matches either order, and a replacement takes the shorter.

use waveproof_sim::asm::Instruction;
use waveproof_sim::asm::opcode::Trait;

/// Two operands of an instruction whose order makes no difference.
pub fn swappable(instruction: &Instruction) -> Option<(usize, usize)> {
    let count = instruction.operands.len();
    match instruction.modifiers[..] {
        [] if instruction.is(Trait::Commutative) => Some((count - 2, count - 1)),
        [] if instruction.is(Trait::CommutativeFirstTwo) => Some((count - 3, count - 2)),
        _ => None,
    }
}
