//! Sides that are lifted in another way, in order to find an input with some property.

use std::sync::Arc;

use waveproof_ir::lift::LiftConfig;
use waveproof_sim::asm::Segment;
use waveproof_sim::hazard::Watches;
use waveproof_sim::lift;
use waveproof_sim::state::State;
use waveproof_sim::uop::{Builder, Ending, Program, Terminator};

use self::Alteration::{Edit, Instrument, Watch};
use crate::contract::Contract;
use crate::testing::{self, Finding, Replay};
use crate::{Assembly, Options, Pair, SourcePlace, Subject};

/// How many inputs are tried.
const TRIALS: u64 = 4096;
const BRIEF_TRIALS: u64 = 256;

/// Two programs that do nothing but end differently differ on every valid input.
pub fn any_input(subjects: [&dyn Subject; 2], contract: &Contract, options: &Options) -> Option<State> {
    let ending_by = |ending| {
        move |program: Program| {
            let mut empty = Program::straight(program.wave, Builder::new(options.folding).take(), Vec::new());
            empty.blocks[0].terminator = Terminator::Exit(ending);
            empty
        }
    };
    let (ends, stops) = (ending_by(Ending::RanOffEnd), ending_by(Ending::Unreachable));
    separating_input([&Altered(subjects[0], Edit(&ends)), &Altered(subjects[1], Edit(&stops))], contract, options)
}

pub fn separating_input(subjects: [&dyn Subject; 2], contract: &Contract, options: &Options) -> Option<State> {
    let pair = Pair::new(subjects, contract, options.folding);
    let Finding::Different(input) =
        testing::test(&pair, &Options { trials: Some(TRIALS), ..options.clone() }).finding?
    else {
        return None;
    };
    Some(Replay::new(&pair).counterexample(&testing::shrink(&pair, input))?.state)
}

/// Whether a few trials find anything that stands in the way of a pass.
pub fn fails(subjects: [&dyn Subject; 2], contract: &Contract, options: &Options) -> bool {
    let pair = Pair::new(subjects, contract, options.folding);
    testing::test(&pair, &Options { trials: Some(BRIEF_TRIALS), ..options.clone() }).finding.is_some()
}

/// A subject that is lifted in another way.
pub struct Altered<'a>(pub &'a dyn Subject, pub Alteration<'a>);

pub enum Alteration<'a> {
    /// What results no longer stands for the subject's code.
    Edit(&'a (dyn Fn(Program) -> Program + Sync)),
    Instrument(Arc<dyn lift::Instrumentation>),
    Watch(Option<Arc<Watches>>),
}

impl Subject for Altered<'_> {
    fn lift(&self, options: &lift::Options) -> Program {
        match &self.1 {
            Edit(edit) => edit(self.0.lift(options)),
            Instrument(it) => self.0.lift(&lift::Options { instrumentation: Some(it.clone()), ..options.clone() }),
            Watch(watches) => {
                self.0.lift(&lift::Options { instrumentation: watches.clone().map(|it| it as _), ..options.clone() })
            }
        }
    }

    fn mode(&self) -> u32 {
        self.0.mode()
    }

    fn image(&self) -> Arc<[Segment]> {
        self.0.image()
    }

    fn location(&self, instruction: usize) -> SourcePlace {
        self.0.location(instruction)
    }

    fn as_assembly(&self) -> Option<Assembly<'_>> {
        self.0.as_assembly().filter(|_| !matches!(self.1, Edit(_)))
    }

    fn as_ir(&self) -> Option<&LiftConfig<'_>> {
        self.0.as_ir().filter(|_| !matches!(self.1, Edit(_)))
    }
}
