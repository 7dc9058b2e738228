//! A whole file.

use std::collections::BTreeMap;

use rayon::prelude::*;
use waveproof_sim::asm::{self, Function, Module, TargetRequest};
use waveproof_sim::diagnostic::{Diagnostic, Source};
use waveproof_sim::hazard;
use waveproof_sim::target::Target;

use crate::line::Placed;
use crate::listing::{self, Edit};
use crate::references::References;
use crate::rewrite::Catalogue;
use crate::rules::RuleSet;
use crate::{Boundary, FunctionReport, Options, Outcome, Size, function, waits};

/// How often a file is searched for missing waits. A function that still lacks one is left as it was.
const MAX_LOOKS: usize = 8;
/// From this look on, every fault gets its own cure.
const CURE_ALL_FROM_PASS: usize = 3;

/// Rules, compiled for one target. It is worth keeping for many programs.
#[derive(Debug)]
pub struct Optimizer {
    catalogue: Catalogue,
}

/// A function on its way through.
struct Work<'m> {
    function: &'m Function,
    boundary: &'m Boundary,
    /// `None` while it is as it was.
    code: Option<Vec<Placed>>,
    report: FunctionReport,
}

impl Optimizer {
    /// Leaves out the rules that do not exist on the target.
    pub fn new(rules: &RuleSet, target: Target) -> Optimizer {
        Optimizer { catalogue: Catalogue::new(rules, target) }
    }

    /// Optimizes each function of the module that has a boundary at its place in the list.
    pub fn run(
        &self,
        module: &Module,
        boundaries: &[Option<Boundary>],
        options: &Options,
    ) -> Result<Outcome, Diagnostic> {
        if module.target != self.catalogue.target {
            return Err(Diagnostic::new(format!(
                "these rules were compiled for another target than {}",
                module.target
            )));
        }
        let references = References::of(module);
        let start = |(function, boundary)| self.start(module, function, boundary, &references, options);
        let chosen: Vec<_> =
            module.functions.iter().zip(boundaries).filter_map(|(f, it)| Some((f, it.as_ref()?))).collect();
        let mut works: Vec<Work> = match chosen[..] {
            // Starting threads would take longer than a small function.
            [only] => vec![start(only)],
            _ => chosen.into_par_iter().map(start).collect(),
        };
        let (edits, text) = restore_waits(module, &mut works)?;
        Ok(Outcome { text, edits, functions: works.into_iter().map(|work| work.finish(module)).collect() })
    }

    fn start<'m>(
        &self,
        module: &Module,
        function: &'m Function,
        boundary: &'m Boundary,
        references: &References,
        options: &Options,
    ) -> Work<'m> {
        let mut work = Work { function, boundary, code: None, report: FunctionReport::default() };
        match function::optimize(&self.catalogue, (module, function), boundary, references, options) {
            Ok((code, report)) => {
                let has_changed = report.steps.iter().any(|step| step.check.objection().is_none());
                (work.code, work.report) = (has_changed.then_some(code), report);
            }
            Err(reason) => work.abandon(&reason),
        }
        work
    }
}

impl Work<'_> {
    fn abandon(&mut self, reason: &str) {
        self.code = None;
        self.report = FunctionReport { note: Some(format!("left as it was: {reason}")), ..FunctionReport::default() };
    }

    fn finish(self, module: &Module) -> FunctionReport {
        let before = module.instructions_of(self.function).iter().map(Size::of).sum();
        let after = self.code.map_or(before, |code| code.iter().map(|line| Size::of(&line.instruction)).sum());
        FunctionReport { name: self.function.name.clone(), sizes: [before, after], ..self.report }
    }
}

/// Writes the text, reads it back, and adds the waits that it lacks, until it lacks none.
fn restore_waits(module: &Module, works: &mut [Work]) -> Result<(Vec<Edit>, String), Diagnostic> {
    let request = TargetRequest::from(module.target);
    let mut unsettled: Vec<bool> = works.iter().map(|work| work.code.is_some()).collect();
    let mut look = 0;
    loop {
        let changed = works.iter().filter_map(|work| Some((work.function.range.clone(), work.code.as_ref()?)));
        let edits = listing::sorted(changed.flat_map(|(range, code)| listing::edits(module, range, code)).collect());
        let text = listing::apply(&edits, module.source.text());
        if !unsettled.contains(&true) {
            return Ok((edits, text));
        }
        look += 1;
        let output = asm::parse(&Source::new("the optimized file", &text), &request)?;
        let by_name: BTreeMap<_, _> = output.functions.iter().map(|function| (&function.name, function)).collect();
        for (work, unsettled) in works.iter_mut().zip(&mut unsettled).filter(|(_, unsettled)| **unsettled) {
            *unsettled = false;
            let (Some(code), Some(&function)) = (&mut work.code, by_name.get(&work.function.name)) else { continue };
            let is_observed = |reg| work.boundary.live_out.contains(&reg);
            let faults = hazard::compare((module, work.function), (&output, function), &is_observed).added;
            let faults: Vec<_> = faults
                .into_iter()
                .filter(|it| (function.range.start..=function.range.end).contains(&it.consumer))
                .collect();
            let Some(first) = faults.first() else { continue };
            match waits::cure(code, function.range.start, &faults, look >= CURE_ALL_FROM_PASS) {
                added @ 1.. if look < MAX_LOOKS => {
                    (work.report.waits_added, *unsettled) = (work.report.waits_added + added, true)
                }
                _ => work.abandon(&format!("a wait could not be restored: {}", first.describe(&output))),
            }
        }
    }
}
