//! The two programs under comparison.

use std::ops::Range;
use std::sync::Arc;

use waveproof_ir::lift::LiftConfig;
use waveproof_sim::asm::{Function, Instruction, Module, Segment};
use waveproof_sim::layout::PAGE_BYTES;
use waveproof_sim::uop::Program;
use waveproof_sim::{lift, run};

/// What messages call the two sides.
pub const SIDES: [&str; 2] = ["BEFORE", "AFTER"];

/// Anything that lifts to micro-ops.
pub trait Subject: Sync {
    fn lift(&self, options: &lift::Options) -> Program;

    /// The MODE that it starts with unless the contract sets one.
    fn mode(&self) -> u32;

    /// Its constant data.
    fn image(&self) -> Arc<[Segment]>;

    /// `file:line:column` of an instruction.
    fn location(&self, instruction: usize) -> String;

    fn as_assembly(&self) -> Option<Assembly<'_>> {
        None
    }

    fn as_ir(&self) -> Option<&LiftConfig<'_>> {
        None
    }
}

impl dyn Subject + '_ {
    /// Whether it takes the address of its own code or data.
    pub(crate) fn reads_image(&self) -> bool {
        let in_ir = self.as_ir().is_some_and(|it| !it.objects.image.is_empty() || !it.objects.variables.is_empty());
        in_ir || self.as_assembly().is_some_and(crate::code_address::takes_addresses)
    }

    /// The addresses of its variables in global memory. Of one that its file does not define, only a page is known.
    pub(crate) fn variables(&self) -> Vec<Range<u64>> {
        let Some(Assembly { module, .. }) = self.as_assembly() else {
            return self.as_ir().map_or(Vec::new(), |config| config.objects.variables.clone());
        };
        let defined =
            module.data.iter().filter(|it| it.writable).map(|it| it.address..it.address + it.bytes.len() as u64);
        defined.chain(module.externals.values().map(|&start| start..start + PAGE_BYTES)).collect()
    }
}

/// One function of a parsed file, as a side of a check.
#[derive(Clone, Copy, Debug)]
pub struct Assembly<'m> {
    pub module: &'m Module,
    pub function: &'m Function,
}

impl<'m> Assembly<'m> {
    pub fn instructions(self) -> &'m [Instruction] {
        self.module.instructions_of(self.function)
    }
}

impl Subject for Assembly<'_> {
    fn lift(&self, options: &lift::Options) -> Program {
        lift::lift(self.module, self.function, options)
    }

    fn mode(&self) -> u32 {
        run::entry_mode(self.module, self.function)
    }

    fn image(&self) -> Arc<[Segment]> {
        // A variable may hold anything by the time that the function runs.
        self.module.constants.clone()
    }

    fn location(&self, instruction: usize) -> String {
        self.module.location(instruction).map_or_else(|| self.module.source.name().to_owned(), |it| it.to_string())
    }

    fn as_assembly(&self) -> Option<Assembly<'_>> {
        Some(*self)
    }
}
