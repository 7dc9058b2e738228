//! Deciding a rule's clauses for a match.
//!
//! An expression is built as micro-ops, with each register's known bits in place, and holds if it folds to true. What
//! does not fold is not known, and the rule does not fire.

use std::collections::hash_map::Entry;
use std::rc::Rc;

use waveproof_sim::expr::Expr;
use waveproof_sim::reg::Reg;
use waveproof_sim::uop::{Builder, Folding, Graph, Id, Int, KnownBits, Op};

use super::matcher::{Match, Matcher};
use super::{Obstacle, Value};
use crate::rules::{Clause, Head, Test, Variant, Yield};

/// How many different results of a shape are followed up.
const MAX_SOLUTIONS: usize = 8;

/// A value, the line that reads it, and the constants that a shape is given.
pub(super) type Question = (Value, usize, Vec<u64>);
/// Each with the case that it meets.
pub(super) type Solutions<'v> = Rc<[(&'v Variant, Match)]>;

impl<'v> Matcher<'_, 'v> {
    pub fn meet_clauses(&self, variant: &'v Variant, mut found: Vec<Match>) -> Vec<Match> {
        let last_shape = variant.clauses.iter().rposition(|clause| matches!(clause.test, Test::Shape { .. }));
        for (number, clause) in variant.clauses.iter().enumerate() {
            if found.is_empty() {
                break;
            }
            self.note(variant, Obstacle::Clause(number, &clause.text));
            found = found.into_iter().flat_map(|partial| self.meet(variant, clause, partial)).collect();
            // Every register has a shape of its own, trivially. A rule that used only that would fire for ever.
            if last_shape == Some(number) && variant.head.is_none() && !found.is_empty() {
                found.retain(|partial| !partial.absorbed.is_empty());
                found.is_empty().then(|| self.note(variant, Obstacle::NothingToAbsorb));
            }
        }
        found
    }

    fn meet(&self, variant: &'v Variant, clause: &Clause, mut partial: Match) -> Vec<Match> {
        match &clause.test {
            Test::Decide if self.decide(variant, &clause.holds, &mut partial) => vec![partial],
            Test::Decide => Vec::new(),
            &Test::KnownBits { constant, of, ones } => {
                let regs: Vec<Reg> = variant.variables[of].regs.regs().collect();
                let words = regs.into_iter().rev().map(|own| self.rely_on(variant, own, &mut partial));
                let bits =
                    words.fold(0, |high, known| high << 32 | u64::from(if ones { known.ones } else { known.zeros }));
                partial.values[constant] = Some(Value::Constant(bits));
                vec![partial]
            }
            Test::Shape { subject, arguments, results, .. } => {
                let arguments: Vec<u64> =
                    arguments.iter().map(|expr| evaluate(variant, expr, &partial.values)).collect();
                let at = partial.entry(variant.variables[*subject].regs.first);
                let Some((value, at)) = partial.values[*subject].zip(at.or(partial.lines.first().copied())) else {
                    return Vec::new();
                };
                let solutions = self.solutions(clause, (value, at, arguments));
                let extended =
                    solutions.iter().filter_map(|(case, inner)| self.adopt(variant, &partial, results, case, inner));
                let mut distinct: Vec<Match> = Vec::new();
                for candidate in extended {
                    if distinct
                        .iter()
                        .all(|other| (&other.values, &other.absorbed) != (&candidate.values, &candidate.absorbed))
                    {
                        distinct.push(candidate);
                    }
                }
                distinct.truncate(MAX_SOLUTIONS);
                distinct
            }
        }
    }

    /// The ways in which a value meets a clause's shape. Each order of a commutative line asks again, so they are kept.
    fn solutions(&self, clause: &Clause, question: Question) -> Solutions<'v> {
        let cases = || self.catalogue.cases.iter().filter(|case| clause.uses(&case.rule));
        let key = (self.catalogue.cases.iter().position(|case| clause.uses(&case.rule)), question);
        // While it is being answered the answer is none, so a case that asks the same again gets no further.
        match self.answers.borrow_mut().entry(key.clone()) {
            Entry::Occupied(answer) => return answer.get().clone(),
            Entry::Vacant(place) => _ = place.insert(Solutions::default()),
        }
        let (value, at, arguments) = &key.1;
        let solve = |case| self.solve(case, *value, *at, arguments).into_iter().map(move |found| (case, found));
        let solutions: Solutions = cases().flat_map(solve).collect();
        self.answers.borrow_mut().insert(key, solutions.clone());
        solutions
    }

    /// The ways in which a value that the line `at` reads meets one case of a shape.
    fn solve(&self, case: &'v Variant, value: Value, at: usize, arguments: &[u64]) -> Vec<Match> {
        let Some(Head { subject, parameters, .. }) = &case.head else { return Vec::new() };
        let last = match (case.pattern.last(), value) {
            (None, _) => Some(at),
            (Some(last), Value::Regs(range)) => {
                let producer = self.window.producer(range.first, at);
                producer.filter(|&at| self.window.lines[at].instruction().opcode == last.instruction.opcode)
            }
            (Some(_), Value::Constant(_)) => None,
        };
        let Some(last) = last else { return Vec::new() };
        let mut start = Match::new(case);
        if case.pattern.is_empty() {
            start.entries.push((case.variables[*subject].regs.first, at));
        }
        let given = parameters.iter().zip(arguments).map(|(&variable, &number)| (variable, Value::Constant(number)));
        let fits = given.chain([(*subject, value)]).all(|(variable, value)| start.bind(case, variable, value));
        // A case without instructions could go on asking about one value for ever, with other constants.
        let is_circular = case.pattern.is_empty() && case.clauses.iter().any(|it| it.uses(&case.rule));
        if fits && !is_circular { self.matches(case, start, last) } else { Vec::new() }
    }

    /// A match, with the results of a case bound to `results` and its lines taken over.
    fn adopt(
        &self,
        variant: &Variant,
        outer: &Match,
        results: &[usize],
        case: &Variant,
        inner: &Match,
    ) -> Option<Match> {
        let mut outer = outer.clone();
        for (&variable, yielded) in results.iter().zip(&case.head.as_ref()?.results) {
            let (value, at) = match yielded {
                Yield::Constant(expr) => (Value::Constant(evaluate(case, expr, &inner.values)), None),
                &Yield::Variable(own) => (inner.values[own]?, inner.entry(case.variables[own].regs.first)),
            };
            let own = variant.variables[variable].regs.first;
            if !outer.bind(variant, variable, value) || at.is_some_and(|at| !self.enter(variant, own, at, &mut outer)) {
                return None;
            }
        }
        variant.admits(|own| outer.concrete(variant, own)).then_some(())?;
        outer.absorbed.extend(inner.all_lines());
        outer.absorbed.sort_unstable();
        outer.absorbed.dedup();
        add_new(&mut outer.holders, &inner.holders);
        add_new(&mut outer.relied, &inner.relied);
        Some(outer)
    }

    /// What is known of one of the variant's registers before the pattern. The match then depends on it.
    fn rely_on(&self, variant: &Variant, own: Reg, partial: &mut Match) -> KnownBits {
        if let Some(word) = constant_word(variant, own, &partial.values) {
            return KnownBits::exactly(word);
        }
        let is_shared = matches!(own, Reg::ExecLo | Reg::ExecHi | Reg::Mode);
        let at = if is_shared { Some(self.first_line(partial)) } else { partial.entry(own) };
        let Some((reg, at)) = partial.concrete(variant, own).zip(at) else { return KnownBits::default() };
        let known = self.known(variant, reg, at);
        partial.relied.extend((known != KnownBits::default()).then_some((reg, known, at)));
        known
    }

    fn first_line(&self, partial: &Match) -> usize {
        partial.lines.iter().copied().min().unwrap_or(self.window.root())
    }

    fn decide(&self, variant: &Variant, condition: &Expr, partial: &mut Match) -> bool {
        let builder = Builder::new(Folding::On);
        let some_lane_active = Expr::some_lane_is_active(variant.target.wave());
        let asks_of_exec = condition.registers().any(|reg| matches!(reg, Reg::ExecLo | Reg::ExecHi));
        let mut values: Vec<(Reg, Int)> = Vec::new();
        for own in condition.registers().chain(some_lane_active.registers().filter(|_| asks_of_exec)) {
            if values.iter().all(|&(other, _)| other != own) {
                let KnownBits { zeros, ones } = self.rely_on(variant, own, partial);
                let unknown = builder.read(partial.concrete(variant, own).unwrap_or(own));
                values.push((own, unknown & u64::from(!(zeros | ones)) | u64::from(ones)));
            }
        }
        let read =
            |own: Reg| values.iter().find(|&&(other, _)| other == own).map_or(builder.read(own), |&(_, value)| value);
        let truth = |expr: &Expr| expr.value(&builder, &read).ne(0).id();
        let is_active = asks_of_exec && self.window.lines[self.first_line(partial)].known.some_lane_active;
        let given = is_active.then(|| {
            let exec = Int::from_words(&builder, some_lane_active.registers().map(|half| read(half).id()));
            [exec.ne(0).id(), (exec & -exec).ne(0).id()]
        });
        let goal = truth(condition);
        follows(&builder.take(), goal, given.as_ref().map_or(&[], |given| given))
    }
}

fn add_new<T: Copy + PartialEq>(list: &mut Vec<T>, more: &[T]) {
    for item in more {
        if !list.contains(item) {
            list.push(*item);
        }
    }
}

fn follows(graph: &Graph, goal: Id, given: &[Id]) -> bool {
    match (graph[goal].op, graph[goal].args()) {
        _ if given.contains(&goal) => true,
        (Op::And, &[a, b]) => follows(graph, a, given) && follows(graph, b, given),
        (Op::Or, &[a, b]) => follows(graph, a, given) || follows(graph, b, given),
        (op, _) => op == Op::Bool(true),
    }
}

fn constant_word(variant: &Variant, own: Reg, values: &[Option<Value>]) -> Option<u32> {
    let (variable, word) = variant.variable_of(own)?;
    if let Some(Value::Constant(value)) = values[variable] { Some((value >> (32 * word)) as u32) } else { None }
}

/// The value of an expression over constants that all have values.
pub(super) fn evaluate(variant: &Variant, expr: &Expr, values: &[Option<Value>]) -> u64 {
    let builder = Builder::new(Folding::On);
    let value = expr.value(&builder, &|own| builder.word(constant_word(variant, own, values).unwrap_or(0)));
    value.constant().expect("an expression over constants folds")
}
