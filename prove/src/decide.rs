//! The order in which ways of proving a claim are tried.

use waveproof_uop::{Bit, Builder, Folding, Id};

use crate::budget::{Budget, GaveUp};
use crate::claim::{Claim, Detail};
use crate::guess::Guess;
use crate::lower::{Lowering, Question};
use crate::solve::{Answer, solve};
use crate::terms::{Model, Terms};
use crate::{Settings, smt};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Proved,
    /// The caller confirmed an input.
    Refuted,
}

impl<'b> Claim<'_, 'b> {
    /// `confirm` says whether the claim really fails on an input.
    pub fn decide(
        &self,
        settings: &Settings,
        budget: &Budget,
        confirm: &mut dyn FnMut(&Guess) -> bool,
    ) -> Result<Outcome, GaveUp> {
        let question = self.question();
        if question.failures.is_empty() && self.accesses_alike() {
            return Ok(Outcome::Proved);
        }
        self.ask(&question, &Detail::ALL, settings, budget, confirm)
    }

    /// Looks for an input that meets the hypotheses and this condition. [`Outcome::Proved`] says that there is none.
    pub fn find(
        &self,
        condition: Bit<'b>,
        settings: &Settings,
        budget: &Budget,
        confirm: &mut dyn FnMut(&Guess) -> bool,
    ) -> Result<Outcome, GaveUp> {
        let question = Question { failures: vec![(condition.id(), String::new())], compares_memory: false };
        self.ask(&question, &Detail::ALL, settings, budget, confirm)
    }

    /// Whether the second side plainly makes the first's stores, and none but its loads.
    fn accesses_alike(&self) -> bool {
        let [before, after] = &self.runs;
        before.histories == after.histories
            && !self.memory.model.makes_promises(1)
            && self.unmatched(1).next().is_none()
    }

    /// Whether it is proved that no input runs a loop for longer than it was unrolled.
    pub fn loops_end(&self, settings: &Settings, budget: &Budget) -> bool {
        let question = Question { failures: self.unfinished().collect(), compares_memory: false };
        let details = [Detail::OneLane, Detail::Witnesses];
        question.failures.is_empty() || self.ask(&question, &details, settings, budget, &mut |_| false).is_ok()
    }

    /// The claim's negation as SMT-LIB, with as many lanes as have been needed so far, and no algebra applied.
    pub fn smt_lib(&self, budget: &Budget) -> Result<String, GaveUp> {
        let builder = Builder::new(Folding::On);
        let mut lowering = Lowering::new(self, Terms::new(&builder, false), self.detail.get(), budget);
        let formula = lowering.formula(&self.question(), None)?;
        Ok(smt::script(&lowering.terms, &formula))
    }

    fn unfinished(&self) -> impl Iterator<Item = (Id, String)> {
        let unfinished = self.runs.iter().flat_map(|run| &run.unfinished);
        unfinished.map(|(_, reached)| (reached.id(), "a loop goes on".to_owned()))
    }

    fn question(&self) -> Question {
        Question { failures: self.unfinished().chain(self.failures.iter().cloned()).collect(), compares_memory: true }
    }

    /// Adds lanes for as long as the models do not replay and more lanes could help.
    fn ask(
        &self,
        question: &Question,
        details: &[Detail],
        settings: &Settings,
        budget: &Budget,
        confirm: &mut dyn FnMut(&Guess) -> bool,
    ) -> Result<Outcome, GaveUp> {
        let (mut obstacle, mut wanted) = (GaveUp::OutOfBudget, Detail::OneLane);
        for &detail in details {
            if detail < wanted {
                continue;
            }
            self.detail.set(self.detail.get().max(detail));
            let (outcome, better) = self.ask_in(detail, question, settings, budget, confirm);
            match (outcome, better) {
                (Ok(outcome), _) => return Ok(outcome),
                (Err(why @ (GaveUp::Unconfirmed(_) | GaveUp::Unsupported(_))), Some(next)) => {
                    (obstacle, wanted) = (why, next)
                }
                (Err(GaveUp::OutOfBudget), _)
                    if detail != Detail::OneLane && matches!(obstacle, GaveUp::Unconfirmed(_)) =>
                {
                    break;
                }
                (Err(why), _) => return Err(why),
            }
        }
        Err(obstacle)
    }

    /// Also gives the least detail that would have known more, if any would.
    fn ask_in(
        &self,
        detail: Detail,
        question: &Question,
        settings: &Settings,
        budget: &Budget,
        confirm: &mut dyn FnMut(&Guess) -> bool,
    ) -> (Result<Outcome, GaveUp>, Option<Detail>) {
        let mut better = None;
        // With the outcome, whether it rests on the failing lane's being active, or inactive.
        let mut case = |is_active: Option<bool>| {
            let builder = Builder::new(Folding::On);
            let mut lowering = Lowering::new(self, Terms::new(&builder, true), detail, budget);
            let formula = lowering.formula(question, is_active);
            better = better.into_iter().chain(lowering.better).min();
            let Lowering { mut terms, labels, .. } = lowering;
            let mut confirm = |model: &Model| confirm(&Guess::of(model, self.wave()));
            match solve(&mut terms, formula?, settings, budget, &mut confirm)? {
                Answer::Impossible => Ok((Outcome::Proved, terms.used_assumption)),
                Answer::Confirmed => Ok((Outcome::Refuted, false)),
                Answer::Unconfirmed(label) => Err(GaveUp::Unconfirmed(labels[label].clone())),
            }
        };
        // Most code does nothing in an inactive lane, and is plain arithmetic in an active one.
        let outcome = match case((detail != Detail::EveryLane).then_some(false)) {
            Ok((Outcome::Proved, true)) => case(Some(true)),
            settled => settled,
        };
        (outcome.map(|(outcome, _)| outcome), better)
    }
}
