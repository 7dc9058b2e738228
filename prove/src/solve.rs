//! Deciding a formula: the cheap ways first, and each dearer one only on the goals that are left.

use waveproof_uop::Id;

use crate::Settings;
use crate::blast::{Arithmetic, Blaster, Search};
use crate::budget::{Budget, GaveUp, Limit};
use crate::enumerate::Enumeration;
use crate::terms::{Formula, Model, Terms};

/// What plain SAT gets for all the goals together, and what an enumeration may take ahead of sweeping.
const QUICK_WORK: u64 = 200_000;
const QUICK_ENUMERATION: u64 = 4_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Impossible,
    Confirmed,
    /// The goal with this label has a model that the engine does not bear out.
    Unconfirmed(usize),
}

struct Solver<'a, 't> {
    terms: &'a mut Terms<'t>,
    /// Holds the goals that are still open.
    formula: Formula,
    settings: &'a Settings,
    budget: &'a Budget,
    confirm: &'a mut dyn FnMut(&Model) -> bool,
}

pub fn solve(
    terms: &mut Terms,
    mut formula: Formula,
    settings: &Settings,
    budget: &Budget,
    confirm: &mut dyn FnMut(&Model) -> bool,
) -> Result<Answer, GaveUp> {
    formula.goals.retain(|&(goal, _)| terms.builder.graph().constant(goal) != Some(0));
    if formula.goals.is_empty() {
        return Ok(Answer::Impossible);
    }
    if let Some(solver) = settings.solver {
        return solver.solve(terms, &formula, budget, confirm);
    }
    let mut solver = Solver { terms, formula, settings, budget, confirm };
    match solver.by_circuits() {
        Err(GaveUp::OutOfBudget) => solver.by_long_enumeration(),
        answer => answer,
    }
}

impl Solver<'_, '_> {
    fn by_circuits(&mut self) -> Result<Answer, GaveUp> {
        if let Some(answer) = self.by_sat(Blaster::new(Arithmetic::Abstract, self.budget), QUICK_WORK)? {
            return Ok(answer);
        }
        // A deadline leaves no time for a last resort.
        let early = QUICK_ENUMERATION.max(self.budget.deadline().map_or(0, |_| self.settings.enumeration));
        if let Some(answer) = self.by_enumeration(early.min(self.budget.left()), self.budget)? {
            return Ok(answer);
        }
        for arithmetic in [Arithmetic::Abstract, Arithmetic::Exact] {
            let mut blaster = Blaster::new(arithmetic, self.budget);
            blaster.sweep(self.terms, &mut self.formula.goals)?;
            let is_last = !blaster.abstracted;
            // Some of the budget is kept for the exact circuits.
            let work = if is_last { u64::MAX } else { self.budget.left() / 2 };
            if let Some(answer) = self.by_sat(blaster, work)? {
                return Ok(answer);
            }
            if is_last {
                break;
            }
        }
        Err(GaveUp::OutOfBudget)
    }

    /// `None` if goals are left.
    fn by_sat(&mut self, mut blaster: Blaster, work: u64) -> Result<Option<Answer>, GaveUp> {
        let Formula { hypotheses, goals } = self.formula.clone();
        let stop_at = self.budget.left().saturating_sub(work);
        for (goal, label) in goals {
            let mut search = |blaster: &mut Blaster, work: u64| {
                let work = work.min(self.budget.left().saturating_sub(stop_at));
                blaster.search(self.terms, &hypotheses, goal, work, self.confirm)
            };
            let mut found = search(&mut blaster, QUICK_WORK)?;
            if matches!(found, Search::Undecided) && work > QUICK_WORK {
                blaster.constrain(self.terms, &hypotheses)?;
                found = search(&mut blaster, work)?;
            }
            match found {
                Search::Impossible => self.close(goal),
                Search::Confirmed => return Ok(Some(Answer::Confirmed)),
                Search::Unconfirmed if !blaster.abstracted => return Ok(Some(Answer::Unconfirmed(label))),
                Search::Unconfirmed | Search::Undecided => {}
            }
        }
        Ok(self.formula.goals.is_empty().then_some(Answer::Impossible))
    }

    /// Enumerates the goals for which that fits in `work`. `None` if goals are left.
    fn by_enumeration(&mut self, mut work: u64, budget: &Budget) -> Result<Option<Answer>, GaveUp> {
        for (goal, _) in self.formula.goals.clone() {
            let enumeration = Enumeration::plan(self.terms, &self.formula.hypotheses, goal);
            let Some(enumeration) = enumeration.filter(|it| it.work() <= work) else { continue };
            work -= enumeration.work();
            match enumeration.run(budget)? {
                None => self.close(goal),
                Some(model) if (self.confirm)(&model) => return Ok(Some(Answer::Confirmed)),
                Some(_) => {}
            }
        }
        Ok(self.formula.goals.is_empty().then_some(Answer::Impossible))
    }

    /// The last resort has a budget of its own, since its cost is known before it starts.
    fn by_long_enumeration(&mut self) -> Result<Answer, GaveUp> {
        let plan = |&(goal, _): &(Id, usize)| Enumeration::plan(self.terms, &self.formula.hypotheses, goal);
        let plans: Vec<_> = self.formula.goals.iter().map(plan).collect::<Option<_>>().ok_or(GaveUp::OutOfBudget)?;
        if plans.iter().map(Enumeration::work).sum::<u64>() > self.settings.enumeration {
            return Err(GaveUp::Enumerable { bits: plans.iter().map(Enumeration::bits).max().unwrap_or(0) });
        }
        if self.budget.deadline().is_some() {
            return Err(GaveUp::OutOfBudget);
        }
        self.by_enumeration(u64::MAX, &Budget::new(Limit::Work(u64::MAX)).watched_by(&self.budget.monitor))?
            .ok_or(GaveUp::OutOfBudget)
    }

    fn close(&mut self, goal: Id) {
        self.formula.goals.retain(|&(open, _)| open != goal);
    }
}
