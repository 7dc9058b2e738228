//! The operands that may change places. A pattern matches either order, and a replacement takes the shorter.

use waveproof_sim::asm::Instruction;

/// Only integer operations: between floats, the order picks the NaN.
const OPERATIONS: [&str; 20] = [
    "and", "or", "xor", "nand", "nor", "xnor", "add", "add_nc", "mul", "mul_lo", "mul_hi", "min", "max", "cmp_eq",
    "cmp_ne", "cmp_lg", "and_or", "or3", "xor3", "add3",
];
const TYPES: [&str; 10] = ["b32", "b64", "i32", "u32", "i64", "u64", "u16", "i16", "u32_u24", "i32_i24"];

/// Two operands of an instruction whose order makes no difference.
pub fn swappable(instruction: &Instruction) -> Option<(usize, usize)> {
    let name = instruction.mnemonic.get(2..)?;
    let is = |operation: &&str| {
        name.strip_prefix(operation).and_then(|rest| rest.strip_prefix('_')).is_some_and(|ty| TYPES.contains(&ty))
    };
    let operation = OPERATIONS.into_iter().find(is).filter(|_| instruction.modifiers.is_empty())?;
    // Their SCC says which operand won.
    if instruction.mnemonic.starts_with("s_") && matches!(operation, "min" | "max") {
        return None;
    }
    let last = instruction.operands.len().checked_sub(if operation == "and_or" { 2 } else { 1 })?;
    Some((last.checked_sub(1)?, last))
}
