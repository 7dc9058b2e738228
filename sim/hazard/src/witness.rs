//! A fault that only a comparison shows, as its counterexample carries it to `run`.
//!
//! Code alone does not say which of its accesses must be ordered. So the state says where the order is lost, and in which
//! code. It says nothing of any other code, such as the original or a repair.

use serde_json::{Value, json};
use waveproof_asm::{Function, Module};

use super::graph::with_callees;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Witness {
    code: u64,
    /// From the function's first instruction. A callee may come before it.
    offset: i64,
    pub reason: String,
}

impl Witness {
    pub fn new(module: &Module, function: &Function, instruction: usize, reason: String) -> Witness {
        Witness { code: digest(module, function), offset: instruction as i64 - function.range.start as i64, reason }
    }

    /// The instruction that comes too early, if this is the code.
    pub fn instruction_in(&self, module: &Module, function: &Function) -> Option<usize> {
        function.range.start.checked_add_signed(self.offset as isize).filter(|_| self.code == digest(module, function))
    }

    pub fn to_json(&self) -> Value {
        json!({ "code": format!("{:016x}", self.code), "instruction": self.offset, "reason": self.reason })
    }

    pub fn from_json(value: &Value) -> Option<Witness> {
        Some(Witness {
            code: u64::from_str_radix(value.get("code")?.as_str()?, 16).ok()?,
            offset: value.get("instruction")?.as_i64()?,
            reason: value.get("reason")?.as_str()?.replace(char::is_control, " "),
        })
    }
}

/// FNV-1a of the words of its instructions and its callees'. States are stored, so this must not change.
fn digest(module: &Module, function: &Function) -> u64 {
    let instructions = with_callees(module, function).into_iter().flat_map(|it| it.range.clone());
    let texts = instructions.filter_map(|index| module.source.text().get(module.instructions[index].span.clone()));
    let bytes = texts.flat_map(str::bytes).filter(|byte| !byte.is_ascii_whitespace());
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}
