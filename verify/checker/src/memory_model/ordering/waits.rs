//! What a wait asks of the two counters that an `s_waitcnt` has for memory.

use waveproof_sim::asm::{self, Instruction};
use waveproof_sim::hazard::Counter;
use waveproof_sim::target::Target;

/// How many operations may stay in flight on vmcnt and on lgkmcnt. `None` where it does not wait.
pub type Counts = [Option<i64>; 2];

pub fn of_instruction(wait: &Instruction, target: Target) -> Counts {
    let left = |counter: Counter| wait.left_in_flight(counter, target).filter(|&it| it <= counter.limit(target).into());
    [Counter::Load, Counter::Lds].map(left)
}

/// Those of `s_waitcnt` with this operand.
pub fn of_operand(operand: u16, target: Target) -> Counts {
    let wait = asm::parse_instruction(&format!("s_waitcnt {operand}"), target);
    wait.map_or([None; 2], |wait| of_instruction(&wait, target))
}
