//! A pair as programs for the engine: one that makes the inputs valid, the two sides, and one that compares them.

use std::sync::{Arc, OnceLock};

use waveproof_ir::lift::NONDET_REASON;
use waveproof_sim::engine::{Code, Home};
use waveproof_sim::reg::{Dispatch, Reg, Temp};
use waveproof_sim::target::Wave;
use waveproof_sim::uop::{Builder, Folding, Program, RegSet};

use super::comparator::{Comparator, Moment};
use super::contention;
use super::hints::Hints;
use crate::Pair;
use crate::assume::Repair;
use crate::contract::{Kind, Precondition, STACK_POINTER};

/// Not zero if the first registers meet the preconditions.
const VALID: Reg = Temp::Valid.scalar(0);

/// A pair, compiled once for all threads.
pub struct Compiled<'a> {
    pub pair: &'a Pair<'a>,
    pub sides: [Arc<Code>; 2],
    /// Holds the inputs, and checks the assumptions.
    pub intake: Arc<Code>,
    pub comparator: Arc<Code>,
    /// Where each side's inputs come from in the intake.
    pub side_copies: [Vec<(Home, Home)>; 2],
    pub comparator_copies: Vec<(Home, Moment, Home)>,
    /// Where each side keeps MODE, and its first value, if that is needed and is no input.
    pub modes: [Option<(Home, u32)>; 2],
    pub valid: Home,
    pub outcome: Home,
    pub inputs: RegSet,
    /// What the sides keep to their ends.
    pub observed: RegSet,
    /// The intake's own random inputs.
    pub noise: Vec<Reg>,
    /// Whether the intake has anything to do.
    pub has_conditions: bool,
    /// Whether either side touches memory or emits anything.
    pub has_effects: bool,
    /// Whether it may matter that other waves write memory.
    pub may_contend: bool,
    /// Whether AFTER ends on the first input on which BEFORE does not, if that is among the first trials.
    pub only_before_is_endless: OnceLock<bool>,
}

impl<'a> Compiled<'a> {
    /// With `hints`, the intake repairs its inputs. Otherwise they stay as given, and the comparator is detailed.
    pub fn new(pair: &'a Pair<'a>, hints: Option<&Hints>) -> Compiled<'a> {
        let (contract, wave) = (pair.contract, pair.contract.target.wave());
        let doubt = contract.refinement.as_ref().map(|_| NONDET_REASON);
        let observed: RegSet = pair.observed.iter().flat_map(|observed| observed.reads(wave)).chain(doubt).collect();
        let sides = pair.programs.each_ref().map(|program| Arc::new(Code::compile(program, &observed)));
        let has_effects = pair.programs.iter().flat_map(Program::ops).any(|op| op.is_ordered());

        let inputs = inputs(pair, &sides, has_effects);
        let (intake, has_conditions) = intake(pair, hints, &inputs);
        let noise = intake.inputs().iter().copied().filter(|&reg| Repair::is_noise(reg)).collect();

        let home = |code: &Code, reg| code.home_of(reg).expect("inputs and observed registers have homes");
        let side_copies = sides
            .each_ref()
            .map(|code| code.inputs().iter().map(|&reg| (home(code, reg), home(&intake, reg))).collect());
        let Comparator { code: comparator, copies } = Comparator::new(pair, hints.is_none());
        let source = |moment| if let Moment::End(side) = moment { &*sides[side] } else { &intake };
        let comparator_copies = copies
            .into_iter()
            .map(|(moment, reg, own)| (home(&comparator, own), moment, home(source(moment), reg)))
            .collect();
        Compiled {
            modes: [0, 1].map(|side| sides[side].home_of(Reg::Mode).zip(pair.mode(side))),
            valid: home(&intake, VALID),
            outcome: home(&comparator, Comparator::OUTCOME),
            pair,
            sides,
            intake: Arc::new(intake),
            comparator,
            side_copies,
            comparator_copies,
            inputs,
            observed,
            may_contend: has_effects && contention::is_possible(pair),
            noise,
            has_conditions,
            has_effects,
            only_before_is_endless: OnceLock::new(),
        }
    }

    /// Where the intake keeps an input.
    pub fn home_of(&self, input: Reg) -> Home {
        self.intake.home_of(input).expect("each input has a home")
    }

    pub fn wave(&self) -> Wave {
        self.pair.contract.target.wave()
    }
}

/// The registers that a trial has to be given.
fn inputs(pair: &Pair, sides: &[Arc<Code>; 2], has_effects: bool) -> RegSet {
    let (contract, wave) = (pair.contract, pair.contract.target.wave());
    let mut inputs: RegSet = sides.iter().flat_map(|code| code.inputs()).copied().collect();
    inputs.extend([Reg::ExecLo, Reg::ExecHi].into_iter().take(wave.mask_words()));
    inputs.extend(pair.preconditions.assumptions().flat_map(|assumption| assumption.registers()));
    inputs.extend(pair.preconditions.constants().map(|(reg, _)| reg));
    if pair.preconditions.iter().any(|it| matches!(it, Precondition::Apertures)) {
        inputs.extend(Dispatch::APERTURES.map(Reg::Dispatch));
    }
    inputs.extend((contract.kind == Kind::Function && has_effects).then_some(STACK_POINTER));
    inputs
}

/// The program that repairs the inputs and tests the preconditions, and whether it has anything to do.
fn intake(pair: &Pair, hints: Option<&Hints>, inputs: &RegSet) -> (Code, bool) {
    let (contract, wave) = (pair.contract, pair.contract.target.wave());
    let builder = Builder::new(Folding::On);
    let repair = Repair::new(&builder);
    if let Some(hints) = hints {
        repair.prefer(&hints.wishes);
        repair.satisfy(pair.preconditions.assumptions());
    }
    let read =
        |reg| pair.mode(0).filter(|_| reg == Reg::Mode).map_or_else(|| repair.read(reg), |mode| builder.word(mode));
    let conditions = pair.preconditions.conditions(contract.target, &builder, &read);
    let has_conditions = !conditions.is_empty() || !repair.changed().is_empty();
    let broken = conditions.into_iter().fold(builder.bit(false), |any, holds| any | !holds);
    let writes = repair
        .changed()
        .into_iter()
        .chain([(VALID, (!broken.any(wave)).int())])
        .map(|(reg, value)| (reg, value.id()))
        .collect();
    let kept = inputs.iter().copied().chain([VALID]).collect();
    (Code::compile(&Program::straight(wave, builder.take(), writes), &kept), has_conditions)
}
