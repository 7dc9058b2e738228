//! Whether code works at any address.
//!
//! The simulator loads it at one. That loses nothing where each program counter that is read goes straight into a
//! full 64-bit sum with a relocation, since that gives the symbol's address wherever the code is.

use waveproof_sim::asm::opcode::Trait;
use waveproof_sim::asm::{Instruction, OperandKind};
use waveproof_sim::lift;
use waveproof_sim::reg::Reg;
use waveproof_sim::target::Feature;

use crate::{Assembly, Subject};

/// The sum has to be finished within so many instructions.
const WINDOW: usize = 12;

fn reads_pc(instruction: &Instruction) -> bool {
    instruction.is(Trait::ReadsPc)
}

pub fn takes_addresses(code: Assembly) -> bool {
    let is_relocated = |it: &Instruction| it.symbols().any(|symbol| symbol.contains('@'));
    code.instructions().iter().any(|it| reads_pc(it) || is_relocated(it))
}

/// The instructions that read the program counter, and do not go on to such a sum.
pub fn loose_reads(code: Assembly) -> Vec<usize> {
    let reads = code.function.range.clone().filter(|&at| reads_pc(&code.module.instructions[at]));
    reads.filter(|&at| !is_completed(code, at)).collect()
}

fn is_completed(Assembly { module, function }: Assembly, read: usize) -> bool {
    let Some(pair) = module.instructions[read].operands[0].kind.range() else { return false };
    let (low, high) = (pair.first, pair.first.offset(1).unwrap_or(pair.first));
    let (mut is_extended, mut low_sum) = (!module.target.has(Feature::GetPcZeroExtension), None::<&Instruction>);
    for at in (read + 1..function.range.end).take(WINDOW) {
        let (instruction, Ok(usage)) = (&module.instructions[at], lift::usage(module, at)) else { return false };
        let uses = |reg| usage.reads.contains(&reg);
        match low_sum {
            _ if instruction.is(Trait::ExtendsHalf) && uses(high) && usage.writes.contains(&high) => is_extended = true,
            None if instruction.is(Trait::LowWordSum) && uses(low) => low_sum = Some(instruction),
            Some(low_sum) if instruction.is(Trait::HighWordSum) && uses(high) => {
                let relocation =
                    |it: &Instruction| it.symbols().find_map(|symbol| Some(symbol.split_once('@')?.0.to_owned()));
                let is_symbolic = low_sum.operands.iter().any(|it| matches!(it.kind, OperandKind::Symbolic { .. }));
                // gfx12 reads the counter without its sign bits, which a jump does not need.
                let is_jump = relocation(low_sum).is_none_or(|name| module.labels.contains_key(&name));
                return is_symbolic && relocation(low_sum) == relocation(instruction) && (is_extended || is_jump);
            }
            Some(_) if usage.writes.contains(&Reg::Scc) => return false,
            _ if uses(high)
                || usage.writes.contains(&high)
                || low_sum.is_none() && (uses(low) || usage.writes.contains(&low)) =>
            {
                return false;
            }
            _ => {}
        }
    }
    false
}

/// Whether a side takes the address of its own code or data.
pub fn reads_image(subject: &dyn Subject) -> bool {
    let in_ir = subject.as_ir().is_some_and(|it| !it.objects.image.is_empty() || !it.objects.variables.is_empty());
    in_ir || subject.as_assembly().is_some_and(takes_addresses)
}
