//! A second try at a model whose pointers no caller could pass, and which may not be what it is about.

use waveproof_sim::asm::Descriptor;
use waveproof_sim::layout::{KERNARG, RUNTIME};
use waveproof_sim::memory::{Bytes, Location};
use waveproof_sim::state::State;
use waveproof_sim::uop::Space;

use crate::contract::{Contract, Precondition};
use crate::memory_model::is_pointer;

/// Gives each of a kernel's pointers an aligned region of its own, with a copy of what lay around it.
pub fn separate(descriptor: &Descriptor, memory: &mut Bytes) {
    let (old, runs) = (memory.clone(), memory.runs());
    let pointers = descriptor.arguments.iter().flatten().filter(|argument| is_pointer(argument));
    for (argument, region) in pointers.zip(1u64..) {
        let (place, size) = (Location::global(KERNARG + u64::from(argument.offset)), argument.size.min(8) as usize);
        let (space, reach) = if size == 8 { (Space::Global, 1 << 39) } else { (Space::Lds, 1 << 11) };
        let byte =
            |n: usize| u64::from((old.word(place.offset(n as u64).word()).0 >> place.offset(n as u64).shift()) as u8);
        let (from, to) = ((0..size).rfold(0, |high, n| high << 8 | byte(n)), 2 * reach * region);
        memory.write(place, &to.to_le_bytes()[..size]);
        for (start, bytes) in runs.iter().filter(|(start, _)| start.space == space && !RUNTIME.contains(&start.address))
        {
            let moved = start.offset(to.wrapping_sub(from));
            if moved.address.abs_diff(to) < reach {
                memory.write(moved, bytes);
            }
        }
    }
}

/// Moves the arguments of a kernel without a descriptor away from wherever the model aimed its pointers.
pub fn move_arguments(contract: &Contract, state: &mut State) {
    let runs = state.memory.runs();
    for precondition in contract.preconditions.iter() {
        let &Precondition::ArgumentSegment(low) = precondition else { continue };
        let reg = low.offset(1).unwrap_or(low);
        let (from, to) = (state.get(reg, 0), state.get(reg, 0) ^ 8);
        state.set(reg, to);
        for (start, bytes) in runs.iter().filter(|(start, _)| (start.address >> 32).abs_diff(from.into()) <= 1) {
            state.memory.write(start.offset(u64::from(to.wrapping_sub(from)) << 32), bytes);
        }
    }
}
