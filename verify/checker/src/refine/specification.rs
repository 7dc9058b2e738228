//! A function of LLVM IR as one side of a comparison.

use std::sync::{Arc, Mutex};

use waveproof_ir::abi::Shadow;
use waveproof_ir::lift::{self, Choices, LiftConfig, Lifted, OpenChoices, Oracle, SignallingNans};
use waveproof_ir::{Comment, Instruction};
use waveproof_sim::asm::Segment;
use waveproof_sim::diagnostic::Diagnostic;
use waveproof_sim::reg::Reg;
use waveproof_sim::uop::{Builder, Ending, Folding, Halt, HaltKind, Op, Program, Space, Terminator};

use crate::memory_model::SKIPS_INVALIDATIONS;
use crate::report::{Assumed, Cause, Observable, Reason};
use crate::{Options, Report, SourcePlace, Subject, Verdict};

pub struct Specification<'m> {
    pub config: LiftConfig<'m>,
    open_choices: OpenChoices,
    /// Whether any NaN will do for a NaN. That is more than the IR allows, so another check must see to the rest.
    pub(super) takes_any_nan: bool,
    /// What [`Specification::new`] lifted, until it is asked for.
    lifted: Mutex<Option<(Folding, Program)>>,
}

impl<'m> Specification<'m> {
    /// Fails with the place and the reason if the body is beyond us.
    pub fn new(config: LiftConfig<'m>, options: &Options) -> Result<Specification<'m>, Reason> {
        match lift::lift(&config, &waveproof_sim::lift::Options { folding: options.folding, ..Default::default() }) {
            Ok(Lifted { open_choices, program }) => {
                let lifted = Mutex::new(Some((options.folding, program)));
                Ok(Specification { config, open_choices, takes_any_nan: false, lifted })
            }
            Err(beyond) => Err(Cause::Unmodelled(beyond.reason).at(config.module.source.location(beyond.offset))),
        }
    }

    /// The best report that `check` gives on it under any of the [`Choices`] that it leaves open.
    pub fn decide(
        &self,
        options: &Options,
        check: impl Fn(&Specification) -> Result<Report, Diagnostic>,
    ) -> Result<Report, Diagnostic> {
        let check_under = |choices: &Choices, takes_any_nan| match Specification::new(
            LiftConfig { choices: choices.clone(), ..self.config.clone() },
            options,
        ) {
            Ok(other) => check(&Specification { takes_any_nan, ..other }),
            Err(reason) => Ok(Report::unknown(reason)),
        };
        let with_any_nans = |first: Report, choices: &Choices| {
            let is_lenient = choices.signalling_nans == SignallingNans::Free;
            if first.passes() || !self.open_choices.signalling_nans || is_lenient {
                return Ok(first);
            }
            let with = |signalling_nans| Choices { signalling_nans, ..choices.clone() };
            let lenient = check_under(&with(SignallingNans::Free), false)?;
            if lenient.verdict >= Verdict::Unknown {
                return Ok(lenient);
            }
            // What is left to show is that no NaN has become an infinity.
            let strict = check_under(&with(SignallingNans::Propagated), true)?;
            Ok::<_, Diagnostic>(match strict.verdict {
                Verdict::Different => Report::unknown(Cause::SignallingNan(strict.reason)),
                verdict if verdict > lenient.verdict => Report { assumed: lenient.assumed, ..strict },
                _ => lenient,
            })
        };
        let own = &self.config.choices;
        let mut report = with_any_nans(check(self)?, own)?;
        let with_constant_functions = || Choices { runs_constant_functions: true, ..own.clone() };
        let others = [
            (self.open_choices.fusion, Verdict::Unknown, Choices { fuses: !own.fuses, ..own.clone() }),
            (self.open_choices.field_widths, Verdict::Different, Choices { has_scalar_fields: true, ..own.clone() }),
            (self.open_choices.constant_functions, Verdict::Different, with_constant_functions()),
            (self.open_choices.constant_functions, Verdict::Unknown, with_constant_functions()),
        ];
        for (is_open, verdict, choices) in others {
            if is_open && report.verdict == verdict {
                let other = with_any_nans(check_under(&choices, false)?, &choices)?;
                let is_better = other.verdict < verdict || verdict == Verdict::Unknown && other.verdict > verdict;
                report = if is_better { other } else { report };
            }
        }
        Ok(self.in_terms_of_the_ir(report))
    }

    /// Names the registers of a counterexample that stand for no machine's.
    fn in_terms_of_the_ir(&self, mut report: Report) -> Report {
        let Some(found) = &mut report.counterexample else { return report };
        let is_summary = report.reason == found.summary();
        // Equal bits differ where AFTER leaves them open, and a shadow says better why.
        found.differences.sort_by_key(|it| it.values[0] == it.values[1]);
        for difference in &mut found.differences {
            if self.config.abi.is_abstract && difference.values[0] == difference.values[1] {
                difference.values[1] = "partly unspecified".into();
            }
            let shadow = |reg| self.config.interface.shadows.iter().find(|it| it.register() == reg);
            match difference.what {
                Observable::Memory(at) if at.space == Space::Global && lift::EVENT_LOG.contains(&at.address) => {
                    difference.what = Observable::VolatileAccesses;
                }
                Observable::Register(reg) if let Some(&shadow) = shadow(reg) => {
                    let (what, values) = match shadow {
                        Shadow::Poison(reg) => (Observable::ResultPoison(reg), ["a value", "poison or undef"]),
                        Shadow::StoredPoison => (Observable::StoredPoison, ["a value", "poison"]),
                        Shadow::Twins { regs, .. } => (Observable::Twins(regs), ["equal", "unequal"]),
                    };
                    (difference.what, difference.values) = (what, values.map(Into::into));
                }
                _ => {}
            }
        }
        found
            .state
            .regs()
            .filter(|&reg| Oracle::owns(reg))
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|reg| found.state.remove(reg));
        if is_summary {
            report.reason = found.summary();
        }
        report
    }

    /// What a verdict has to say of the way that the IR was read.
    pub fn departures(&self) -> Vec<Assumed> {
        let Ok(body) = &self.config.function.body else { return Vec::new() };
        let any = |test: &dyn Fn(&Instruction) -> bool| body.instructions.iter().any(test);
        let departures = [
            (self.config.choices.indexed_registers.is_some(), Assumed::HarmlessIndexing),
            (self.config.choices.has_scalar_fields, Assumed::ScalarFieldWidths),
            (body.has_atomics() || body.has_volatile_accesses(), Assumed::MemoryModel),
            (self.config.function.attribute(SKIPS_INVALIDATIONS).is_some(), Assumed::NoInvalidations),
            (any(&|it| it.stores_nowhere(body).is_some()), Assumed::StoresToPoison),
            (
                any(&|it| matches!(it.comment(), Some(Comment::Define { .. } | Comment::Use { .. }))),
                Assumed::AsmComments,
            ),
        ];
        departures.into_iter().filter(|&(applies, _)| applies).map(|(_, assumed)| assumed).collect()
    }
}

impl Subject for Specification<'_> {
    fn lift(&self, options: &waveproof_sim::lift::Options) -> Program {
        // The float modes are those of the attributes.
        let fixed: Vec<_> = options.fixed.iter().copied().filter(|&(reg, _)| reg != Reg::Mode).collect();
        let is_fixed = |op| matches!(op, Op::Read(reg) if fixed.iter().any(|&(other, _)| other == reg));
        let is_same =
            |(folding, program): &mut (Folding, Program)| *folding == options.folding && !program.ops().any(is_fixed);
        if let Some((_, program)) = self.lifted.lock().ok().and_then(|mut lifted| lifted.take_if(is_same)) {
            return program;
        }
        match lift::lift(&self.config, &waveproof_sim::lift::Options { fixed, ..options.clone() }) {
            Ok(lifted) => lifted.program,
            Err(beyond) => {
                let builder = Builder::new(Folding::Off);
                builder.add(Op::Halt(0), &[builder.bit(true).id()]);
                let mut program = Program::straight(self.config.abi.target.wave(), builder.take(), Vec::new());
                program.blocks[0].terminator = Terminator::Exit(Ending::Unreachable);
                program.halts.push(Halt { kind: HaltKind::Unmodelled, reason: beyond.reason, instruction: 0 });
                program
            }
        }
    }

    fn mode(&self) -> u32 {
        self.config.function.mode(self.config.abi.target)
    }

    fn as_ir(&self) -> Option<&LiftConfig<'_>> {
        Some(&self.config)
    }

    fn image(&self) -> Arc<[Segment]> {
        self.config.objects.image.as_slice().into()
    }

    fn location(&self, instruction: usize) -> SourcePlace {
        let function = self.config.function;
        let offset =
            function.body.as_ref().ok().and_then(|body| body.instructions.get(instruction)).map(|it| it.offset);
        self.config.module.source.location(offset.unwrap_or(function.span.start)).into()
    }
}
