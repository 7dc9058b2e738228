//! Telling from a test's CHECK lines which LLVM wrote them.
//!
//! One llc wrote them all. So if most bodies take their inputs as they do since LLVM 20, one that takes them as they
//! did before is wrong.

use waveproof_ir::{CallingConvention, Flags};
use waveproof_sim::asm::opcode::{Trait, Unit};
use waveproof_sim::asm::{Operand, parse_instruction};
use waveproof_sim::reg::Reg;
use waveproof_sim::target::Feature;

use super::{Case, Code, Test};

impl Test {
    pub(super) fn earliest_release(&self) -> Option<u32> {
        let votes: Vec<_> = self.cases.iter().filter_map(|case| Some((case.function, self.is_recent(case)?))).collect();
        let count = |wanted| {
            let mut functions: Vec<usize> = votes.iter().filter(|it| it.1 == wanted).map(|it| it.0).collect();
            functions.dedup();
            functions.len()
        };
        (count(true) > count(false)).then_some(20)
    }

    /// Whether a body's arguments come after all the inputs that it could do without, if it shows that.
    fn is_recent(&self, case: &Case) -> Option<bool> {
        let (Code::Checks(source), function, run) =
            (&case.code, &self.ir.functions[case.function], &self.runs[case.runs[0]])
        else {
            return None;
        };
        let is_plain =
            !function.attributes.keys().any(|name| name.starts_with("amdgpu-no-") || name.starts_with("target-"))
                && run.origin.attributes.iter().all(|(name, _)| name != "target-features");
        let &target = run.target.as_ref().ok().filter(|_| is_plain)?;
        let has_buffer = !target.has(Feature::ArchitectedScratch);
        let lines = source.text().lines().filter_map(|line| line.split(';').next());
        let mut code = lines.filter_map(|line| parse_instruction(line.trim(), target).ok());
        let first_sgpr = |operand: &Operand| match operand.kind.range()?.first {
            Reg::S(number) => Some(u64::from(number)),
            _ => None,
        };
        match function.convention {
            CallingConvention::Kernel => {
                let triple = run.origin.triple.as_deref()?;
                let has_buffer = has_buffer && (triple.contains("amdhsa") || triple.contains("mesa3d"));
                let load = code.find(|it| it.opcode.unit == Unit::Smem && !it.is(Trait::ScalarBuffer))?;
                Some(first_sgpr(load.operands.get(1)?) == Some(if has_buffer { 8 } else { 4 }))
            }
            CallingConvention::C if has_buffer => {
                let in_sgprs = function.parameters.iter().filter(|it| it.facts.flags.has(Flags::INREG));
                let words: u64 = in_sgprs.map(|it| it.ty.stored_size().div_ceil(4)).sum();
                // More would reach s16 from the earlier places too.
                let code = (1..=10).contains(&words).then_some(code)?;
                let mut sources = code.flat_map(|it| it.operands.into_iter().skip(1)).filter_map(|it| first_sgpr(&it));
                let holds = |start: u64, sgpr: u64| (start..start + words).contains(&sgpr);
                let first = sources.find(|&sgpr| [4, 6, 16].into_iter().any(|start| holds(start, sgpr)))?;
                Some(holds(16, first))
            }
            _ => None,
        }
    }
}
