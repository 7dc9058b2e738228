//! One spelling of a rule, for one target.

use std::sync::Arc;

use waveproof_sim::asm::Instruction;
use waveproof_sim::diagnostic::Diagnostic;
use waveproof_sim::expr::Expr;
use waveproof_sim::reg::{Reg, RegRange};
use waveproof_sim::target::Target;
use waveproof_sim::uop::RegSet;

use super::syntax::{Shape, Text};
use super::{Rule, names};
use crate::analysis::{Effect, Regs};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// VGPRs. Where it is only read, also SGPRs or a constant, which are vectors whose lanes agree.
    Vector,
    /// Scalar registers. Where it is only read, also a constant.
    Scalar,
    /// A constant, or a register whose value is known.
    Constant,
}

#[derive(Clone, Debug)]
pub struct Variable {
    /// As it was written. For a computed operand, the expression.
    pub name: String,
    pub class: Class,
    /// The registers that stand for it, from twice its index on, in the variant's instructions and expressions.
    pub regs: RegRange,
    /// The value of an operand that the replacement computes.
    pub definition: Option<Expr>,
    /// Whether only the replacement names it, which then takes a dead register for it.
    pub is_fresh: bool,
}

/// What an operand of a [`Template`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    Variable(usize),
    /// One register of a pair.
    Word(usize, u8),
    Number(u64),
    /// Itself: `exec`, `vcc`, `null`.
    Fixed,
}

#[derive(Clone, Debug)]
pub struct Template {
    pub text: String,
    /// It lifts, but no target need be able to encode it.
    pub instruction: Instruction,
    pub terms: Vec<Term>,
    pub(crate) effect: Effect,
    pub(crate) swappable: Option<(usize, usize)>,
    /// Each register that it reads, with the earlier line that wrote it.
    pub(crate) sources: Vec<(Reg, Option<usize>)>,
    /// The [results](Variant::results) that no later line writes.
    pub(crate) delivers: Regs,
}

impl Template {
    pub fn reads(&self) -> impl Iterator<Item = Reg> + use<> {
        self.effect.reads.iter()
    }

    pub fn writes(&self) -> impl Iterator<Item = Reg> + use<> {
        self.effect.writes.iter()
    }
}

/// Something that a match must meet. Each may bind variables for the later ones.
#[derive(Clone, Debug)]
pub struct Clause {
    pub text: String,
    /// What then holds, and what a proof may therefore assume.
    pub holds: Expr,
    pub(crate) test: Test,
}

impl Clause {
    /// Whether it names the shape of which a rule is a case.
    pub(crate) fn uses(&self, case: &Rule) -> bool {
        matches!((&self.test, &case.case_of), (Test::Shape { shape, .. }, Some((own, _))) if Arc::ptr_eq(shape, own))
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Test {
    /// That `holds` follows from what is known.
    Decide,
    /// Binds a constant to the bits of a variable that are known to be ones, or zeros.
    KnownBits {
        constant: usize,
        of: usize,
        ones: bool,
    },
    Shape {
        shape: Arc<Shape>,
        subject: usize,
        arguments: Vec<Expr>,
        results: Vec<usize>,
    },
}

/// What a case of a shape takes and yields.
#[derive(Clone, Debug)]
pub(crate) struct Head {
    pub subject: usize,
    pub parameters: Vec<usize>,
    pub results: Vec<Yield>,
    /// The shape's meaning, for these.
    pub claim: Expr,
}

#[derive(Clone, Debug)]
pub(crate) enum Yield {
    Variable(usize),
    Constant(Expr),
}

#[derive(Clone, Debug)]
pub struct Variant {
    pub rule: Arc<Rule>,
    pub target: Target,
    /// The choices from the rule's `for` lines, as in `OP = or, B = b32`.
    pub spelling: String,
    pub variables: Vec<Variable>,
    pub pattern: Vec<Template>,
    pub replacement: Vec<Template>,
    pub clauses: Vec<Clause>,
    /// Pairs of variables or named registers that may not overlap.
    pub(super) distinct: Vec<(RegRange, RegRange)>,
    /// What its expressions can name.
    pub(super) names: Vec<(String, Expr)>,
    pub(crate) results: Regs,
    pub(crate) head: Option<Head>,
    /// Whether each active lane keeps to itself, under one exec. Only then does what is known of VGPRs count.
    pub(crate) is_lanewise: bool,
}

impl Variant {
    /// The registers that the replacement must leave as the pattern does. Any other that either writes must be dead.
    pub fn results(&self) -> RegSet {
        self.results.iter().collect()
    }

    /// For a case of a shape: the register that it describes, and what it claims once the pattern has run.
    pub fn claim(&self) -> Option<(RegRange, &Expr)> {
        self.head.as_ref().map(|head| (self.variables[head.subject].regs, &head.claim))
    }

    /// The variables that a condition can name.
    pub fn inputs(&self) -> impl Iterator<Item = &Variable> {
        let is_named = |variable: &&Variable| self.names.iter().any(|(name, _)| *name == variable.name);
        self.variables.iter().filter(is_named).filter(|variable| !variable.name.contains(' '))
    }

    /// Reads an expression as if it were on a last `if` line.
    pub fn condition(&self, text: &str) -> Result<Expr, Diagnostic> {
        let text = Text { text: text.to_owned(), span: 0..text.len() };
        names::parse(&text, &self.names, &self.rule.definitions, self.target.wave())
    }

    /// The variable that a register stands for, and which word of it.
    pub fn variable_of(&self, reg: Reg) -> Option<(usize, u8)> {
        let (Reg::S(number) | Reg::V(number)) = reg else { return None };
        Some((usize::from(number / 2), number % 2))
    }

    /// The mnemonic of a line that the pattern's last reads from. Where no operand comes from one, nothing can match.
    pub(crate) fn feeder(&self) -> Option<&'static str> {
        let writer = self.pattern.last()?.sources.iter().find_map(|&(_, writer)| writer)?;
        Some(self.pattern[writer].instruction.mnemonic)
    }

    /// Whether the rule applies with its registers in these places. The matcher asks this, and the prover covers all
    /// that it admits.
    pub fn admits(&self, place: impl Fn(Reg) -> Option<Reg>) -> bool {
        let places = |regs: RegRange| regs.regs().filter_map(&place).collect::<Regs>();
        let lines = || self.pattern.iter().chain(&self.replacement);
        let is_exec = |reg: Reg| matches!(reg, Reg::ExecLo | Reg::ExecHi);
        let uses_exec = lines().any(|line| line.reads().chain(line.writes()).any(is_exec));
        let temporaries = lines().map(|line| line.effect.writes).collect::<Regs>() - self.results;
        // Where exec matters it is no temporary. And once it changes, no VGPR is known to be dead.
        let may_be_exec =
            |reg: Reg| !uses_exec || self.head.is_none() && !temporaries.has(reg) && !temporaries.meets(Regs::VECTOR);
        let mut written = lines().flat_map(Template::writes).filter(|&reg| self.variable_of(reg).is_some());
        written.all(|reg| !place(reg).is_some_and(is_exec) || may_be_exec(reg))
            && self.distinct.iter().all(|&(a, b)| !places(a).meets(places(b)))
    }

    pub fn is_written(&self, variable: usize) -> bool {
        let mut lines = self.pattern.iter().chain(&self.replacement);
        lines.any(|line| self.variables[variable].regs.regs().any(|reg| line.effect.writes.has(reg)))
    }
}
