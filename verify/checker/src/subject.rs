//! The two programs under comparison.

use std::ops::Range;
use std::sync::Arc;

use derive_more::Display;
use waveproof_ir::lift::LiftConfig;
use waveproof_sim::asm::{Function, Instruction, Module, Segment};
use waveproof_sim::diagnostic::SourceLocation;
use waveproof_sim::layout::PAGE_BYTES;
use waveproof_sim::uop::Program;
use waveproof_sim::{lift, run};

use crate::toolchain::{self, Toolchain};

/// What messages call the two sides.
pub const SIDES: [&str; 2] = ["BEFORE", "AFTER"];

/// Where an instruction is written.
#[derive(Clone, Debug, Display, PartialEq, Eq)]
pub enum SourcePlace {
    Line(SourceLocation),
    /// What has no line of its own: a whole file, or an instruction that was put together from a rule.
    Named(String),
}

impl From<SourceLocation> for SourcePlace {
    fn from(location: SourceLocation) -> SourcePlace {
        SourcePlace::Line(location)
    }
}

/// Anything that lifts to micro-ops.
pub trait Subject: Sync {
    fn lift(&self, options: &lift::Options) -> Program;

    /// The MODE that it starts with unless the contract sets one.
    fn mode(&self) -> u32;

    /// Its constant data.
    fn image(&self) -> Arc<[Segment]>;

    fn location(&self, instruction: usize) -> SourcePlace;

    fn as_assembly(&self) -> Option<Assembly<'_>> {
        None
    }

    fn as_ir(&self) -> Option<&LiftConfig<'_>> {
        None
    }

    fn toolchain(&self) -> Toolchain {
        let of = |code: Assembly| Toolchain::new(code.module, toolchain::target_id(code.module), None);
        self.as_assembly().map(of).unwrap_or_default()
    }
}

impl dyn Subject + '_ {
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

    fn location(&self, instruction: usize) -> SourcePlace {
        let file = || SourcePlace::Named(self.module.source.name().to_owned());
        self.module.location(instruction).map_or_else(file, SourcePlace::Line)
    }

    fn as_assembly(&self) -> Option<Assembly<'_>> {
        Some(*self)
    }
}

/// BEFORE, in either of its forms.
#[derive(Clone, Copy)]
pub(crate) enum Before<'a> {
    Code(Assembly<'a>),
    Ir(&'a LiftConfig<'a>),
}

impl<'a> Before<'a> {
    pub fn of(subject: &'a dyn Subject) -> Option<Before<'a>> {
        subject.as_assembly().map(Before::Code).or_else(|| subject.as_ir().map(Before::Ir))
    }
}
