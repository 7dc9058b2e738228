//! Verdicts on rules.

use std::sync::Arc;

use rayon::prelude::*;
use waveproof_checker::report::{Assumed, Cause, Note, Observable};
use waveproof_checker::{Options, Report, Verdict};
use waveproof_optimizer::rules::{Class, Rule, RuleKind, RuleSet, Variable, Variant};
use waveproof_optimizer::{Value, instantiate};
use waveproof_sim::diagnostic::Diagnostic;
use waveproof_sim::expr::Expr;
use waveproof_sim::reg::{Reg, RegRange};
use waveproof_sim::state::State;
use waveproof_sim::target::Target;

use super::claim::Claim;
use super::instance::{Instance, instances};

/// The verdict on a rule or a shape.
pub struct RuleReport {
    /// For a shape, its first case that is not proved, or else its first.
    pub rule: Arc<Rule>,
    pub report: Report,
}

/// Checks each rule and shape of a set, or only the one named, on those of the targets where it exists.
///
/// A rule that can never apply is an error.
pub fn prove(
    rules: &RuleSet,
    only: Option<&str>,
    targets: &[Target],
    options: &Options,
) -> Result<Vec<RuleReport>, Diagnostic> {
    let chosen: Vec<Arc<Rule>> =
        only.map_or_else(|| Ok(rules.clone()), |name| rules.only(name))?.iter().cloned().collect();
    let reports: Vec<_> = chosen.par_iter().map(|rule| prove_one(rule, targets, options)).collect();
    let mut all: Vec<RuleReport> = Vec::new();
    for (rule, report) in chosen.into_iter().zip(reports) {
        let Some(mut report) = report? else { continue };
        let mut shapes = all.iter().filter(|shape| shape.rule.is_used_by(&rule) && shape.rule.name != rule.name);
        if let Some(shape) = shapes.find(|shape| shape.report.verdict > report.verdict) {
            let reason = Cause::ReliesOnShape(shape.rule.name.clone(), shape.report.verdict);
            report = Report::new(shape.report.verdict.min(Verdict::Unknown), reason);
        }
        report.name = rule.name.clone();
        match all.iter_mut().find(|earlier| earlier.rule.is_case_beside(&rule)) {
            Some(shape) if report.verdict > shape.report.verdict => *shape = RuleReport { rule, report },
            Some(shape) if shape.report.verdict == Verdict::Proved => shape.report.reason = Cause::ShapeHolds.into(),
            Some(_) => {}
            None => all.push(RuleReport { rule, report }),
        }
    }
    if all.is_empty() { Err(Diagnostic::new("none of these rules exists on that target")) } else { Ok(all) }
}

/// `None` if it is on none of the targets.
fn prove_one(rule: &Arc<Rule>, targets: &[Target], options: &Options) -> Result<Option<Report>, Diagnostic> {
    let never = |why: &str| rule.error(format!("`{}` can never apply: {why}", rule.name));
    let Some(all) = instances(rule, targets) else {
        return Ok(Some(Report::unknown(Cause::TooManyOverlaps)));
    };
    if all.variants.is_empty() {
        return Ok(None);
    } else if rule.kind() == RuleKind::Rewrite && !all.variants.iter().any(|variant| can_be_encoded(variant)) {
        return Err(never("no target can encode both of its sides"));
    }
    let (mut worst, mut trials, mut settled) = (None::<Report>, 0, 0);
    for instance in &all.distinct {
        let Some(report) = instance.claim.check(options) else { continue };
        (trials, settled) = (trials + report.trials, settled + 1);
        if report.verdict > worst.as_ref().map_or(Verdict::Proved, |worst| worst.verdict) {
            worst = Some(in_terms_of_rule(report, instance));
        }
        if worst.as_ref().is_some_and(|worst| worst.verdict == Verdict::Different) {
            break;
        }
    }
    if settled == 0 {
        return Err(never("its conditions contradict each other"));
    }
    let reached = all.variants.chunk_by(|a, b| a.target == b.target).count();
    let proved = || Report::new(Verdict::Proved, Cause::RuleHolds { forms: settled, targets: reached });
    Ok(Some(Report { trials, ..worst.unwrap_or_else(proved) }))
}

/// Says which instance a report is of, and what its registers stand for.
fn in_terms_of_rule(mut report: Report, instance: &Instance) -> Report {
    let location = instance.variant.rule.source.location(instance.variant.rule.span.start);
    // A rule has no flags to leave a corner out with.
    let corner = |note: &Note| if let Note::OutsideCorner { corner, .. } = *note { Some(corner) } else { None };
    report.notes = report.notes.iter().filter_map(corner).map(Note::OnlyInCorner).collect();
    report.observed.clear();
    report.assumed = instance.claim.assumptions.iter().cloned().map(Assumed::Condition).collect();
    if let Some(found) = &mut report.counterexample {
        for difference in &mut found.differences {
            if instance.claim.goal.is_some() {
                difference.what = Observable::ShapeMeaning;
            } else if let Observable::Register(reg) = difference.what
                && let Some((name, ..)) = instance.legend().find(|(_, regs, _)| regs.contains(reg))
            {
                difference.what = Observable::RuleVariable { name: name.to_string(), reg };
            }
        }
        let legend = instance.legend().map(|(name, regs, class)| match class {
            Class::Constant => (name.to_string(), format!("{:#x} ({regs})", value_of(&found.state, regs))),
            _ => (name.to_string(), regs.to_string()),
        });
        report.notes.push(Note::Legend(legend.collect()));
        report.reason = if instance.claim.goal.is_some() { Cause::CaseBreaksShape.into() } else { found.summary() };
        report.notes.extend(instance.shared().next().map(|overlap| Note::NeedsDistinct(overlap.names)));
    }
    Report { reason: Cause::InInstance(instance.describe(), report.reason).at(location), ..report }
}

fn value_of(state: &State, regs: RegRange) -> u64 {
    regs.regs().zip([0, 32]).map(|(reg, shift)| u64::from(state.get(reg, 0)) << shift).sum()
}

/// Tries the scalar inputs as registers, and then as constants, which spare the constant bus.
fn can_be_encoded(variant: &Variant) -> bool {
    let spare: Vec<Reg> = (96..100).flat_map(|number| [Reg::S(number), Reg::V(number)]).collect();
    [false, true].into_iter().any(|as_constants| {
        let value = |(index, variable): (usize, &Variable)| match variable.class {
            Class::Constant => Some(Value::Constant(1)),
            Class::Scalar if as_constants && !variant.is_written(index) => Some(Value::Constant(1)),
            _ => Some(Value::Regs(variable.regs)),
        };
        instantiate(variant, &variant.variables.iter().enumerate().map(value).collect::<Vec<_>>(), &spare).is_some()
    })
}

/// A value for each variable of a variant under which its clauses can hold, for [`instantiate`]. Another seed may give
/// other constants.
pub fn witness(variant: &Variant, options: &Options) -> Option<Vec<Option<Value>>> {
    let all = variant.clauses.iter().map(|clause| clause.holds.clone()).fold(Expr::Number(1), Expr::and);
    let state = Claim::that(variant.target, all.negated()).check(options)?.counterexample?.state;
    let value = |variable: &Variable| match variable.class {
        Class::Constant => Some(Value::Constant(value_of(&state, variable.regs))),
        _ => Some(Value::Regs(variable.regs)),
    };
    Some(variant.variables.iter().map(value).collect())
}
