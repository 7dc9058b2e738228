//! Checking compiled code against the LLVM IR that it came from.
//!
//! The IR becomes a [`Subject`] with the register interface of the code, so that testing, shrinking
//! and proving are those of any other pair. Some facts about the code are written nowhere, such as the register of a
//! bare kernel's argument pointer. Each way to settle them is a *guess*. The code is right if it is right under one
//! guess, and wrong only if it is wrong under all.

mod abi_guesses;
mod arguments;
mod compiled;
mod files;
mod inline_assembly;
mod ir_modules;
mod ir_pair;
mod specification;

use std::borrow::Cow;

pub use files::check_against_ir;
pub use inline_assembly::parse_compiled;
pub use ir_modules::check_ir_pair;
use waveproof_ir::abi::{Abi, Interface};
use waveproof_ir::lift::{Choices, LiftConfig, Objects};
use waveproof_ir::{self as ir, CallingConvention};
use waveproof_sim::asm::Placement;
use waveproof_sim::diagnostic::Diagnostic;
use waveproof_sim::state::State;

use self::abi_guesses::AbiGuess;
use self::compiled::Compiled;
use self::specification::Specification;
use crate::check::{check_code, check_runs};
use crate::contract::{Contract, Kind, ModeRule, Refinement, Request, Results};
use crate::inference::descriptor_of;
use crate::placements::{self, Side};
use crate::report::{Cause, Obligation, Reason};
use crate::{Assembly, Options, Report, Subject, Verdict, check};

/// What is known of the way that code was compiled. What is not known is inferred from the code.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    pub triple: Option<String>,
    /// `None` also if it may have fallen back on SelectionDAG.
    pub global_isel: Option<bool>,
    /// No earlier release of LLVM can have written the code.
    pub earliest_release: Option<u32>,
    /// Whether the code is only a function's body, so that the tables which it names are the IR's.
    pub lacks_tables: bool,
    /// The function attributes that llc's flags stand for.
    pub attributes: Vec<(String, String)>,
}

/// A function of LLVM IR, as the specification of its compiled code.
#[derive(Clone, Debug)]
pub struct IrFunction<'m> {
    module: &'m ir::Module,
    function: Cow<'m, ir::Function>,
    origin: &'m Origin,
    suspect: Option<State>,
    /// Where its globals are, if the other side is IR too.
    placement: Placement,
    /// The guess of other code, whose callers this code must suit.
    peer: Option<AbiGuess>,
    /// Whether callers keep their scratch descriptor in s0 to s3, if other code shows that.
    pub(crate) keeps_scratch_descriptor: Option<bool>,
}

/// The report on a function, and whether the IR had any part in it.
#[derive(Clone, Debug)]
pub struct Refined {
    pub report: Report,
    /// The verdict is `unknown` because the IR is beyond us, whatever the code.
    pub is_unsupported: bool,
    /// The one under which the code passes.
    guess: Option<AbiGuess>,
}

impl<'m> IrFunction<'m> {
    pub fn new(module: &'m ir::Module, function: &'m ir::Function, origin: &'m Origin) -> IrFunction<'m> {
        let mut function = match module.inlined(function) {
            Some(body) => Cow::Owned(ir::Function { body: Ok(body), ..function.clone() }),
            None => Cow::Borrowed(function),
        };
        for (name, value) in &origin.attributes {
            let entry = function.to_mut().attributes.entry(name.clone());
            entry
                .and_modify(|own| own.extend([",", value].into_iter().filter(|_| name == "target-features")))
                .or_insert(value.clone());
        }
        IrFunction {
            module,
            function,
            origin,
            suspect: None,
            placement: Placement::default(),
            peer: None,
            keeps_scratch_descriptor: None,
        }
    }

    /// The same, but its checks try this input first.
    pub(crate) fn suspecting(self, input: Option<&State>) -> IrFunction<'m> {
        IrFunction { suspect: input.cloned(), ..self }
    }

    /// Checks two compilations, which must be right under one and the same guess at the ABI.
    pub fn check_both(
        &self,
        codes: [Assembly; 2],
        request: &Request,
        options: &Options,
    ) -> Result<[Refined; 2], Diagnostic> {
        let like = |other: &Refined| IrFunction { peer: other.guess.clone(), ..self.clone() };
        let before = self.check(codes[0], request, options)?;
        let after = like(&before).check(codes[1], request, options)?;
        // The first may be right under several.
        if after.guess.is_none() && before.guess.is_some() && abi_guesses::of(self, codes[1]).len() > 1 {
            let alone = self.check(codes[1], request, options)?;
            if alone.guess.is_some()
                && let again @ Refined { guess: Some(_), .. } = like(&alone).check(codes[0], request, options)?
            {
                return Ok([again, alone]);
            }
        }
        Ok([before, after])
    }

    /// Checks that `code` does only what the IR allows. It must come from [`parse_compiled`] if it has inline assembly.
    pub fn check(&self, code: Assembly, request: &Request, options: &Options) -> Result<Refined, Diagnostic> {
        let refined = self.check_in_place(code, request, options)?;
        if !code.module.placement.0.is_empty() {
            return Ok(refined);
        }
        let sides = [Side::Ir(self.module, &self.function), Side::Code(code)];
        let report = placements::sweep(sides, None, options, refined.report, |placement, options| {
            let placed = IrFunction { peer: refined.guess.clone(), ..self.clone() };
            placements::with_placed([code], placement, |[code]| {
                Ok(placed.check_in_place(code, request, options)?.report)
            })
        })?;
        Ok(Refined { guess: refined.guess.filter(|_| report.passes()), report, ..refined })
    }

    fn check_in_place(&self, code: Assembly, request: &Request, options: &Options) -> Result<Refined, Diagnostic> {
        let refined = self.check_in_one_mode(code, request, options)?;
        let inherits_mode = code.function.mode.is_none() && request.mode == ModeRule::Own;
        let is_called = matches!(self.function.convention, CallingConvention::C | CallingConvention::Graphics);
        let flushing = self.function.flushing_where_dynamic().filter(|_| inherits_mode && is_called);
        let Some(flushing) = flushing.filter(|_| refined.report.passes()) else { return Ok(refined) };
        let flushed =
            IrFunction { function: Cow::Owned(flushing), ..self.clone() }.check_in_one_mode(code, request, options)?;
        Ok(if flushed.report.verdict > refined.report.verdict { flushed } else { refined })
    }

    /// The code passes under the first guess that it can. Otherwise it gets the best of the reports.
    fn check_in_one_mode(&self, code: Assembly, request: &Request, options: &Options) -> Result<Refined, Diagnostic> {
        let refined = |report, is_unsupported, guess| Ok(Refined { report: self.named(report), is_unsupported, guess });
        let mut failures = Vec::new();
        for guess in abi_guesses::of(self, code) {
            let report = match self.check_under(&guess, code, request, options)? {
                Ok(report) => report,
                Err(reason) => return refined(Report::unknown(reason), true, None),
            };
            if report.passes() {
                let unseen = self.function.body.as_ref().ok().and_then(ir::Body::unseen_store);
                let unseen = unseen.map(|store| Cause::UnseenStore.at(self.module.source.location(store.offset)));
                return refined(unseen.map_or(report, Report::unknown), false, Some(guess));
            }
            failures.push(report);
        }
        refined(failures.into_iter().min_by_key(|it| it.verdict).expect("there is always a guess"), false, None)
    }

    /// The inner error says why the IR is beyond us.
    fn check_under(
        &self,
        guess: &AbiGuess,
        code: Assembly,
        request: &Request,
        options: &Options,
    ) -> Result<Result<Report, Reason>, Diagnostic> {
        let compiled = Compiled::new(self, code, Some(guess));
        let specify = || {
            let config = LiftConfig { choices: guess.choices.clone(), ..self.config(guess.abi, Some(code))? };
            compiled.obstacle(self).map_or_else(|| Specification::new(config, options), Err)
        };
        let mut report = match specify() {
            Ok(specification) => specification.decide(options, |it| self.refine(it, &compiled, request, options))?,
            Err(reason) => return Ok(Err(reason)),
        };
        report.assumed.extend(guess.assumed.clone());
        if let (Verdict::Different, Some(doubt)) = (report.verdict, guess.doubt) {
            let reason = Cause::DoubtfulDifference(Cause::Unmodelled(doubt.into()).into());
            report = Report { trials: report.trials, ..Report::unknown(reason) };
        }
        if guess.is_unfounded && report.passes() {
            report = report.failing(Obligation::FlatScratch);
        }
        Ok(Ok(report))
    }

    /// Compares two compilations with each other, for IR that is beyond us. They may differ and both be right.
    pub fn compare(&self, codes: [Assembly; 2], options: &Options) -> Result<Report, Diagnostic> {
        let report = self.compare_in_place(codes, options)?;
        placements::sweep(codes.map(Side::Code), Some(self.module), options, report, |placement, options| {
            placements::with_placed(codes, placement, |codes| self.compare_in_place(codes, options))
        })
    }

    fn compare_in_place(&self, codes: [Assembly; 2], options: &Options) -> Result<Report, Diagnostic> {
        let abi_guesses = codes.map(|code| abi_guesses::of(self, code).swap_remove(0));
        let sides = [0, 1].map(|side| Compiled::new(self, codes[side], Some(&abi_guesses[side])));
        let report = match self.config(abi_guesses[0].abi, Some(codes[0])) {
            Ok(config) => {
                check([&sides[0], &sides[1]], &Contract::of_ir(&config, &codes, &Request::default())?, options)?
            }
            Err(reason) => Report::unknown(reason),
        };
        Ok(self.named(report))
    }

    pub(crate) fn is_modelled(&self, code: Assembly, options: &Options) -> bool {
        let config = self.config(Abi::new(code.module.target), Some(code));
        config.and_then(|it| Specification::new(it, options)).is_ok()
    }

    fn config(&self, abi: Abi, code: Option<Assembly>) -> Result<LiftConfig<'_>, Reason> {
        let (module, function) = (self.module, &*self.function);
        let interface = Interface::of(function, &abi)
            .map_err(|reason| Cause::Unmodelled(reason).at(module.source.location(function.span.start)))?;
        let own = code.and_then(|code| code.function.descriptor.as_ref());
        let descriptor =
            (function.convention == CallingConvention::Kernel).then(|| descriptor_of(function, &interface, own));
        let objects = Objects::new(
            module,
            function,
            code.map(|code| code.module),
            code.map_or(&self.placement, |code| &code.module.placement),
        );
        Ok(LiftConfig {
            module,
            function,
            abi,
            interface,
            objects,
            descriptor,
            choices: Choices::default(),
            is_exhaustive: false,
        })
    }

    fn refine(
        &self,
        specification: &Specification,
        after: &dyn Subject,
        request: &Request,
        options: &Options,
    ) -> Result<Report, Diagnostic> {
        let config = &specification.config;
        let mut contract = Contract::of_ir(config, after.as_assembly().as_slice(), request)?;
        let has_descriptor = contract.kind == Kind::Function && !config.abi.flat_scratch;
        contract.keeps_scratch_descriptor |= self.keeps_scratch_descriptor.unwrap_or(has_descriptor);
        contract.refinement = Some(Refinement::of(config.function, &config.interface));
        if specification.takes_any_nan {
            // Memory has no types, and the infinity of one format may be a NaN of another.
            let types: Vec<_> = config.function.body.iter().flat_map(ir::Body::float_types).collect();
            contract.nans_equal |= matches!(types[..], [only] if only != ir::Prim::BFloat);
        } else if let Results::Listed(results) = &mut contract.results {
            // The IR says which NaNs are free, and which are not.
            results.iter_mut().for_each(|result| result.format = None);
        }
        let report = check_runs([specification, after], &contract, options, self.suspect.as_ref())?;
        // Waits and ordering are the same wherever the code is linked.
        let is_placed = after.as_assembly().is_some_and(|code| !code.module.placement.0.is_empty());
        let mut report =
            if is_placed { report } else { check_code([specification, after], &contract, options, report) };
        report.assumed.extend(specification.departures());
        report.arguments = report.counterexample.iter().flat_map(|found| arguments::of(config, found)).collect();
        Ok(report)
    }

    fn named(&self, report: Report) -> Report {
        report.named(&self.function.name)
    }
}
