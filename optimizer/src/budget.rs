//! The registers that new instructions may name.

use waveproof_sim::asm::Function;
use waveproof_sim::reg::Reg;
use waveproof_sim::target::Target;

use crate::analysis::{Purity, Regs, named_registers};
use crate::line::Line;

pub(crate) struct Budget {
    pub allowed: Regs,
    /// Those that the function writes anyway, which are the safest to take.
    pub written: Regs,
}

impl Budget {
    /// Any declared count covers the registers that the code names, so only a descriptor can allow more.
    pub fn new(function: &Function, lines: &[Line], target: Target, is_callable: bool) -> Budget {
        let named: Regs = lines.iter().flat_map(|line| named_registers(line.instruction())).collect();
        let modelled = || lines.iter().map(|line| &line.effect).filter(|effect| effect.purity != Purity::Opaque);
        let field =
            |name: &str| function.descriptor.as_ref().and_then(|it| it.fields.get(name)).map(|&count| count as usize);
        let count = |file: fn(u8) -> Reg, size: usize, declared: Option<usize>| {
            let highest = (0..size).rfind(|&number| named.has(file(number as u8)));
            let is_bare = function.name.is_none() && !is_callable;
            let count = if is_bare { size } else { highest.map_or(0, |number| number + 1).max(declared.unwrap_or(0)) };
            (0..count.min(size)).map(move |number| file(number as u8))
        };
        // From `accum_offset` on, the count is of AGPRs.
        let vgprs = field("next_free_vgpr").map(|count| count.min(field("accum_offset").unwrap_or(count)));
        let numbered = count(Reg::S, target.sgprs().into(), field("next_free_sgpr")).chain(count(Reg::V, 256, vgprs));
        let vcc = [Reg::VccLo, Reg::VccHi].into_iter().filter(|_| function.name.is_none());
        let allowed = numbered.chain(vcc).chain([Reg::ExecLo, Reg::ExecHi, Reg::M0]).collect::<Regs>() | named;
        Budget { allowed, written: modelled().map(|effect| effect.writes).collect() }
    }
}
