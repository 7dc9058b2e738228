//! Whether a kernel's descriptor reserves what its code uses. The simulator gives every wave all there is.

use waveproof_sim::asm::Instruction;
use waveproof_sim::reg::Reg;
use waveproof_sim::uop::{Program, Space};

use crate::{Assembly, Pair};

/// What AFTER uses and does not reserve, where BEFORE reserves it.
pub fn shortfall(pair: &Pair) -> Option<String> {
    let sides = [pair.subjects[0].as_assembly()?, pair.subjects[1].as_assembly()?];
    let field = |side: usize, name: &str| sides[side].function.descriptor.as_ref()?.fields.get(name).copied();
    let [vgprs, sgprs] = [Reg::V, Reg::S].map(|file| sides.map(|side| registers_named(side, file)));
    let counts = [("next_free_vgpr", vgprs), ("next_free_sgpr", sgprs)];
    let is_short = |side: usize, name, used: [u64; 2]| field(side, name).is_some_and(|reserved| reserved < used[side]);
    let registers = counts
        .into_iter()
        .find(|&(name, used)| is_short(1, name, used) && !is_short(0, name, used))
        .map(|(name, _)| name);

    // Both sides use the same LDS addresses, or they would differ. Their scratch is their own affair.
    let uses = |program: &Program, space| program.ops().any(|op| op.space() == Some(space));
    let shrank = |name, to_nothing: bool| {
        field(0, name).zip(field(1, name)).is_some_and(|(before, after)| after < before && (after == 0 || !to_nothing))
    };
    let memories = [("group_segment_fixed_size", Space::Lds), ("private_segment_fixed_size", Space::Scratch)];
    let memory = || {
        memories
            .into_iter()
            .find(|&(name, space)| shrank(name, space == Space::Scratch) && uses(&pair.programs[1], space))
    };
    let name = registers.or_else(|| memory().map(|(name, _)| name))?;
    Some(format!("no difference in values, but AFTER's `.amdhsa_{name}` may not cover what it uses"))
}

/// One more than the highest register of a file that a function names.
fn registers_named(side: Assembly, file: fn(u8) -> Reg) -> u64 {
    let code = side.module.instructions[side.function.range.clone()].iter();
    let last = code.flat_map(Instruction::named_ranges).filter_map(|range| range.regs().last());
    last.filter_map(|reg| reg.numbered().filter(|&(_, n)| reg == file(n as u8)))
        .map(|(_, n)| u64::from(n) + 1)
        .max()
        .unwrap_or(0)
}
