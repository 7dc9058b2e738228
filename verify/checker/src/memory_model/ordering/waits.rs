//! What a wait asks of the two counters that an `s_waitcnt` has for memory.

use waveproof_sim::asm::{self, Instruction};
use waveproof_sim::target::Target;

/// How many operations may stay in flight on vmcnt and on lgkmcnt. `None` where it does not wait.
pub type Counts = [Option<i64>; 2];

const COUNTERS: [&str; 2] = ["vmcnt", "lgkmcnt"];

pub fn of_instruction(wait: &Instruction, target: Target) -> Counts {
    COUNTERS.map(|counter| wait.count(counter, target))
}

/// Those of `s_waitcnt` with this operand.
pub fn of_operand(operand: u16, target: Target) -> Counts {
    let [own, full] = [operand, u16::MAX].map(|operand| {
        let wait = asm::parse_instruction(&format!("s_waitcnt {operand}"), target);
        wait.map_or([None; 2], |wait| of_instruction(&wait, target))
    });
    [0, 1].map(|counter| own[counter].filter(|_| own[counter] != full[counter]))
}
