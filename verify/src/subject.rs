//! The two programs under comparison.

use std::sync::Arc;

use waveproof_ir::lift::Setting;
use waveproof_sim::asm::{Function, Module, Segment};
use waveproof_sim::lift;
use waveproof_sim::reg::Reg;
use waveproof_sim::run;
use waveproof_sim::uop::{Folding, Halt, Program, RegSet};

use crate::contract::{Contract, ModeRule, Observed};
use crate::endings;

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

    fn as_ir(&self) -> Option<&Setting<'_>> {
        None
    }
}

/// One function of a parsed file, as a side of a check.
#[derive(Clone, Copy, Debug)]
pub struct Assembly<'m> {
    pub module: &'m Module,
    pub function: &'m Function,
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
        run::location(self.module, instruction).unwrap_or_else(|| self.module.source.name().to_owned())
    }

    fn as_assembly(&self) -> Option<Assembly<'_>> {
        Some(*self)
    }
}

/// Two subjects, lifted under a contract.
pub struct Pair<'a> {
    pub subjects: [&'a dyn Subject; 2],
    pub contract: &'a Contract,
    pub programs: [Program; 2],
    /// The contract's observations that either side may change. The others cannot differ.
    pub observed: Vec<Observed>,
}

impl<'a> Pair<'a> {
    /// `nudge` is as in [`lift::Options`].
    pub fn new(subjects: [&'a dyn Subject; 2], contract: &'a Contract, folding: Folding, nudge: i32) -> Pair<'a> {
        let mut programs = [0, 1].map(|side| {
            let (subject, environment) = (subjects[side], crate::descriptor::environment(subjects, side));
            let constants = contract.fixed.iter().filter_map(|(&reg, known)| Some((reg, known.constant()?)));
            let fixed = constants.chain(mode_of(subject, contract).map(|mode| (Reg::Mode, mode))).collect();
            subject.lift(&lift::Options { folding, fixed, nudge, environment, ..Default::default() })
        });
        endings::settle(&mut programs, contract);
        let written: RegSet = programs.iter().flat_map(Program::written).collect();
        let mut observed = contract.observations(&written);
        observed.extend(endings::return_address(&programs[0], contract));
        Pair { subjects, contract, programs, observed }
    }

    /// The MODE that a side starts with, unless that is an input.
    pub fn mode(&self, side: usize) -> Option<u32> {
        mode_of(self.subjects[side], self.contract)
    }

    /// A halt's reason, with its place.
    pub fn describe(&self, side: usize, halt: &Halt) -> String {
        format!("{}: {}", self.subjects[side].location(halt.instruction), halt.reason)
    }
}

pub(crate) fn mode_of(subject: &dyn Subject, contract: &Contract) -> Option<u32> {
    match contract.mode {
        ModeRule::Own => Some(subject.mode()),
        ModeRule::Given(mode) => Some(mode),
        ModeRule::Any => None,
    }
}
