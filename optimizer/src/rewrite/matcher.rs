//! Finding a pattern's instructions.
//!
//! Lines are matched from the last to the first. One whose result a later line reads is the producer of that operand,
//! wherever it stands. Any other is searched for. A variable stands for a *value*, so one register may serve as
//! several variables, and one variable is one register holding one value.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;
use waveproof_sim::asm::{Instruction, Modifier, OperandKind};
use waveproof_sim::reg::{Reg, RegRange};
use waveproof_sim::uop::KnownBits;

use super::conditions::{Question, Solutions};
use super::{Catalogue, Obstacle, Value, Window};
use crate::rules::{Class, Template, Term, Variant};

/// How many instructions may be tried against a line, for one rule at one root. It bounds the search through shapes.
const MAX_ATTEMPTS: usize = 1000;

#[derive(Clone, Debug, Default)]
pub(super) struct Match {
    pub values: Vec<Option<Value>>,
    /// The line of the window for each line of the pattern.
    pub lines: Vec<usize>,
    /// The further lines that shapes have matched.
    pub absorbed: Vec<usize>,
    /// Each of the variant's registers that is an input, with a line that reads it.
    pub entries: Vec<(Reg, usize)>,
    /// The registers that stood for constants, each with its value and the line that reads it.
    pub holders: Vec<(RegRange, u64, usize)>,
    /// The known bits that it depends on, each with the line of which they are known.
    pub relied: Vec<(Reg, KnownBits, usize)>,
}

impl Match {
    pub fn new(variant: &Variant) -> Match {
        Match { values: vec![None; variant.variables.len()], lines: vec![0; variant.pattern.len()], ..Match::default() }
    }

    /// The register that one of the variant's stands for. `None` if it stands for a constant, or for nothing yet.
    pub fn concrete(&self, variant: &Variant, reg: Reg) -> Option<Reg> {
        match variant.variable_of(reg).map(|(variable, word)| (self.values[variable], word)) {
            None => Some(reg),
            Some((Some(Value::Regs(range)), word)) => range.first.offset(word),
            Some(_) => None,
        }
    }

    pub fn entry(&self, reg: Reg) -> Option<usize> {
        self.entries.iter().find(|&&(own, _)| own == reg).map(|&(_, line)| line)
    }

    /// Gives a variable its value, unless it has another or cannot be that.
    pub fn bind(&mut self, variant: &Variant, variable: usize, value: Value) -> bool {
        let own = &variant.variables[variable];
        let fits = match (own.class, value) {
            (Class::Constant, _) => matches!(value, Value::Constant(_)),
            (_, Value::Regs(range)) if range.count != own.regs.count => false,
            (Class::Scalar, Value::Regs(range)) => !range.first.is_vector(),
            (Class::Vector, Value::Regs(range)) if range.first.is_vector() => true,
            _ => !variant.is_written(variable),
        };
        fits && *self.values[variable].get_or_insert(value) == value
    }

    /// All its lines, in their order.
    pub fn all_lines(&self) -> Vec<usize> {
        let mut lines = [&self.lines[..], &self.absorbed].concat();
        lines.sort_unstable();
        lines.dedup();
        lines
    }
}

pub(super) struct Matcher<'w, 'v> {
    pub catalogue: &'v Catalogue,
    pub window: Window<'w>,
    attempts: Cell<usize>,
    /// For each shape, by the place of its first case.
    pub answers: RefCell<FxHashMap<(Option<usize>, Question), Solutions<'v>>>,
    /// The nearest miss of the rule itself.
    pub obstacle: Cell<Option<Obstacle<'v>>>,
}

impl<'w, 'v> Matcher<'w, 'v> {
    pub fn new(catalogue: &'v Catalogue, window: Window<'w>) -> Self {
        Matcher { catalogue, window, attempts: Cell::new(0), answers: RefCell::default(), obstacle: Cell::new(None) }
    }

    /// Every way in which a variant matches with its last line at `at`, and meets its clauses.
    pub fn matches(&self, variant: &'v Variant, start: Match, at: usize) -> Vec<Match> {
        let mut found = Vec::new();
        match variant.pattern.len() {
            0 => found.push(start),
            count => self.try_line(variant, count - 1, at, &start, &mut found),
        }
        self.meet_clauses(variant, found)
    }

    pub fn note(&self, variant: &Variant, obstacle: Obstacle<'v>) {
        if variant.head.is_none() {
            self.obstacle.set(self.obstacle.get().max(Some(obstacle)));
        }
    }

    fn try_line(&self, variant: &'v Variant, index: usize, at: usize, partial: &Match, found: &mut Vec<Match>) {
        let (template, line) = (&variant.pattern[index], &self.window.lines[at]);
        self.note(variant, Obstacle::Line(variant.pattern.len() - 1 - index, &template.text));
        if !is_same_operation(&template.instruction, line.instruction())
            || !line.is_movable()
            || partial.lines[index + 1..].contains(&at)
            || self.attempts.replace(self.attempts.get() + 1) > MAX_ATTEMPTS
        {
            return;
        }
        let differ =
            |&(a, b): &(usize, usize)| line.instruction().operands[a].kind != line.instruction().operands[b].kind;
        for swapped in [Some(None), template.swappable.filter(differ).map(Some)].into_iter().flatten() {
            let mut longer = partial.clone();
            longer.lines[index] = at;
            let place = |operand| match swapped {
                Some((a, b)) if operand == a || operand == b => a + b - operand,
                _ => operand,
            };
            if (0..template.terms.len()).all(|n| self.bind_operand(variant, template, n, (at, place(n)), &mut longer)) {
                self.continue_above(variant, index, longer, found);
            }
        }
    }

    /// Matches the lines before `index`.
    fn continue_above(&self, variant: &'v Variant, index: usize, mut partial: Match, found: &mut Vec<Match>) {
        let Some(next) = index.checked_sub(1) else {
            return match self.follows_data_flow(variant, &mut partial) {
                true => found.push(partial),
                false => self.note(variant, Obstacle::Entangled),
            };
        };
        self.note(variant, Obstacle::Line(variant.pattern.len() - index, &variant.pattern[next].text));
        let consumer = (index..variant.pattern.len()).find_map(|later| {
            let (reg, _) = variant.pattern[later].sources.iter().find(|(_, writer)| *writer == Some(next))?;
            Some((partial.concrete(variant, *reg)?, partial.lines[later]))
        });
        match consumer {
            Some((reg, at)) => {
                self.window
                    .producer(reg, at)
                    .into_iter()
                    .for_each(|at| self.try_line(variant, next, at, &partial, found));
            }
            None => {
                // Of the instructions that write a register, only the nearest can matter at the root.
                let last = partial.lines[variant.pattern.len() - 1];
                let written = variant.pattern[next].writes().filter(|&reg| reg != Reg::Scc);
                let known = written.filter_map(|reg| partial.concrete(variant, reg)).next();
                let candidates = self.window.above(last).filter(|&at| {
                    !partial.lines[index..].contains(&at)
                        && known.is_none_or(|reg| self.window.lines[at].effect.writes.has(reg))
                });
                let count = if known.is_some() { 1 } else { usize::MAX };
                candidates.take(count).for_each(|at| self.try_line(variant, next, at, &partial, found));
            }
        }
    }

    fn bind_operand(
        &self,
        variant: &Variant,
        template: &Template,
        index: usize,
        (at, place): (usize, usize),
        partial: &mut Match,
    ) -> bool {
        let instruction = self.window.lines[at].instruction();
        let (wanted, operand) = (&template.instruction.operands[index], &instruction.operands[place]);
        if (wanted.neg, wanted.abs, wanted.sext) != (operand.neg, operand.abs, operand.sext) {
            return false;
        }
        let constant = |partial: &mut Match| match operand.kind {
            OperandKind::Regs(range) => self.held_constant(variant, range, at, partial),
            _ => instruction.constant(place, variant.target),
        };
        let (variable, value) = match (template.terms[index], &operand.kind) {
            (Term::Fixed, kind) => return *kind == wanted.kind,
            (Term::Number(number), _) => return constant(partial) == Some(number),
            (Term::Word(variable, word), &OperandKind::Regs(range)) => {
                (variable, pair_of(range.first, word).map(Value::Regs))
            }
            (Term::Word(..), _) => return false,
            (Term::Variable(variable), &OperandKind::Regs(range))
                if variant.variables[variable].class != Class::Constant =>
            {
                (variable, Some(Value::Regs(range)))
            }
            (Term::Variable(variable), _) => (variable, constant(partial).map(Value::Constant)),
        };
        value.is_some_and(|value| partial.bind(variant, variable, value))
    }

    /// The value of a register operand, if every bit of it is known.
    fn held_constant(&self, variant: &Variant, range: RegRange, at: usize, partial: &mut Match) -> Option<u64> {
        let mut value = 0;
        for (word, reg) in range.regs().enumerate().take(2) {
            let known = self.known(variant, reg, at);
            value |= u64::from(known.constant()?) << (32 * word);
            partial.relied.push((reg, known, at));
        }
        partial.holders.push((range, value, at));
        Some(value)
    }

    /// What a variant may rely on of a register that a line reads.
    pub fn known(&self, variant: &Variant, reg: Reg, at: usize) -> KnownBits {
        if reg.is_vector() && !variant.is_lanewise {
            KnownBits::default()
        } else {
            self.window.lines[at].known.bits(reg)
        }
    }

    /// Whether each read sees the write that it does in the pattern. It also records the inputs.
    fn follows_data_flow(&self, variant: &Variant, whole: &mut Match) -> bool {
        let mut reads =
            variant.pattern.iter().enumerate().flat_map(|(n, line)| line.sources.iter().map(move |it| (n, it)));
        let flows = reads.all(|(index, &(own, writer))| match (whole.concrete(variant, own), writer) {
            (None, _) => true,
            (Some(reg), Some(writer)) => self.window.producer(reg, whole.lines[index]) == Some(whole.lines[writer]),
            (Some(reg), None) => {
                let is_input =
                    self.window.producer(reg, whole.lines[index]).is_none_or(|at| !whole.lines.contains(&at));
                is_input && self.enter(variant, own, whole.lines[index], whole)
            }
        });
        flows && variant.admits(|own| whole.concrete(variant, own))
    }

    /// Records that a line reads an input, unless another has read a different value there.
    pub fn enter(&self, variant: &Variant, own: Reg, at: usize, partial: &mut Match) -> bool {
        match (partial.concrete(variant, own), partial.entry(own)) {
            (Some(reg), Some(earlier)) => self.window.producer(reg, earlier) == self.window.producer(reg, at),
            _ => {
                partial.entries.push((own, at));
                true
            }
        }
    }
}

fn pair_of(reg: Reg, word: u8) -> Option<RegRange> {
    let first = match reg {
        Reg::V(number) => Reg::V(number.checked_sub(word)?),
        Reg::S(number) => Reg::S(number.checked_sub(word)?),
        _ => return None,
    };
    RegRange::new(first, 2)
}

/// The encoding makes no difference, and nor does a modifier that is written out with its default.
fn is_same_operation(a: &Instruction, b: &Instruction) -> bool {
    let modifiers = |instruction: &Instruction| {
        let writes_part = instruction.modifier(Modifier::DstSel).is_some_and(|select| select != 6);
        let mut given = instruction.modifiers.clone();
        given.retain(|&(modifier, value)| match modifier {
            Modifier::DstSel | Modifier::Src0Sel | Modifier::Src1Sel => value != 6,
            Modifier::DstUnused => writes_part && value != 2,
            Modifier::Clamp | Modifier::Omod | Modifier::OpSel | Modifier::NegLo | Modifier::NegHi => value != 0,
            _ => true,
        });
        given.sort_unstable_by_key(|&(modifier, _)| modifier as u8);
        given
    };
    a.opcode == b.opcode && a.operands.len() == b.operands.len() && b.dual.is_none() && modifiers(a) == modifiers(b)
}
