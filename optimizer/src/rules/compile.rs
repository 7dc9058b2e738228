//! From a rule's text to its variants on a target.

use std::sync::Arc;

use waveproof_sim::asm::{self, OperandKind, Place};
use waveproof_sim::diagnostic::Diagnostic;
use waveproof_sim::expr::{Expr, Operator};
use waveproof_sim::reg::{Reg, RegRange};
use waveproof_sim::state::parse_range;
use waveproof_sim::target::Target;

use super::operands::{self, Parsed, Written, is_constant_name, is_name};
use super::syntax::{Condition, Rule, Text};
use super::variant::{Class, Clause, Template, Term, Test, Variable, Variant};
use super::{families, names, swappable};
use crate::analysis::{Effect, Purity, Regs};

/// Each takes two registers' places.
const MAX_VARIABLES: usize = 48;

pub(super) type Result<T> = std::result::Result<T, Diagnostic>;

impl Rule {
    /// The spellings of this rule that exist on a target.
    pub fn variants(self: &Arc<Rule>, target: Target) -> Vec<Variant> {
        let spellings = if self.claims(target) { self.spellings() } else { Vec::new() };
        let compilers = spellings.iter().map(|spelling| Compiler::new(self, spelling, target));
        compilers.filter(Compiler::has_mnemonics).filter_map(|compiler| compiler.compile().ok()).collect()
    }

    /// Checks that each spelling exists on some target that the rule claims.
    pub(super) fn validate(self: &Arc<Rule>) -> Result<()> {
        let targets: Vec<Target> = families().filter(|&target| self.claims(target)).collect();
        for spelling in self.spellings() {
            let compilers = || targets.iter().rev().map(|&target| Compiler::new(self, &spelling, target));
            if compilers().filter(Compiler::has_mnemonics).all(|compiler| compiler.compile().is_err()) {
                let closest = compilers().find(Compiler::has_mnemonics).or(compilers().next());
                let error = closest.and_then(|compiler| compiler.compile().err());
                let never = || self.error(format!("`{}` can never apply: no target meets its `on` line", self.name));
                return Err(error.map_or_else(never, |error| error.in_source(&self.source)));
            }
        }
        Ok(())
    }
}

pub(super) struct Compiler<'r> {
    pub rule: &'r Arc<Rule>,
    spelling: &'r [(&'r str, &'r str)],
    pub target: Target,
    pub variables: Vec<Variable>,
    /// What expressions can name so far.
    pub values: Vec<(String, Expr)>,
    pub clauses: Vec<Clause>,
}

impl<'r> Compiler<'r> {
    fn new(rule: &'r Arc<Rule>, spelling: &'r [(&'r str, &'r str)], target: Target) -> Self {
        Compiler { rule, spelling, target, variables: Vec::new(), values: Vec::new(), clauses: Vec::new() }
    }

    /// Fills in each `{NAME}`.
    pub fn spell(&self, written: &Text) -> Text {
        let mask = ("mask", ["b32", "b64"][self.target.wave().mask_words() - 1]);
        let names = self.spelling.iter().chain([&mask]).filter(|_| written.text.contains('{'));
        let text = names.fold(written.text.clone(), |text, (name, value)| text.replace(&format!("{{{name}}}"), value));
        Text { text, span: written.span.clone() }
    }

    /// Saves the work of explaining why a mnemonic is missing.
    fn has_mnemonics(&self) -> bool {
        let mut lines = self.rule.pattern.iter().chain(&self.rule.replacement);
        lines.all(|line| self.target.has_mnemonic(asm::split_suffix(&self.spell(line).first_word().0.text).0))
    }

    fn compile(mut self) -> Result<Variant> {
        let rule = self.rule;
        let parse = |lines: &[Text]| -> Result<Vec<Parsed>> {
            lines.iter().map(|line| operands::parse(&self.spell(line), self.target)).collect()
        };
        let (pattern, replacement) = (parse(&rule.pattern)?, parse(&rule.replacement)?);
        self.declare_registers(pattern.iter().chain(&replacement))?;
        let (subject, parameters) = self.declare_parameters()?;
        let mut expected = Vec::new();
        let mut pattern = self.templates(&pattern, |own, text, place| own.matched_value(text, place, &mut expected))?;
        self.name_inputs(&pattern, subject);
        rule.conditions.iter().try_for_each(|condition| self.condition(condition))?;
        expected.into_iter().try_for_each(|(variable, text)| self.expect_value(variable, &text))?;
        let mut replacement = self.templates(&replacement, Compiler::computed_value)?;
        self.find_fresh(&pattern, &replacement)?;

        let head = subject.map(|subject| self.head(subject, parameters, &pattern)).transpose()?;
        let results = self.results(&pattern, &replacement)?;
        for side in [&mut pattern, &mut replacement] {
            side.iter_mut().rev().fold(results, |undelivered, line| {
                line.delivers = undelivered & line.effect.writes;
                undelivered - line.delivers
            });
        }
        let is_lanewise =
            pattern.iter().chain(&replacement).all(|it| !it.effect.crosses_lanes && !it.effect.changes_exec());
        if !is_lanewise && (head.is_some() || self.clauses.iter().any(|it| matches!(it.test, Test::Shape { .. }))) {
            return Err(rule.error("a shape cannot be used where lanes are crossed or exec changes"));
        }
        let choices: Vec<String> = self.spelling.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        Ok(Variant {
            rule: rule.clone(),
            target: self.target,
            spelling: choices.join(", "),
            distinct: self.distinct()?,
            variables: self.variables,
            pattern,
            replacement,
            clauses: self.clauses,
            names: self.values,
            results,
            head,
            is_lanewise,
        })
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.variables.iter().position(|variable| variable.name == name)
    }

    pub fn declare(&mut self, name: &Text, class: Class, words: u8) -> Result<usize> {
        let index = self.variables.len();
        if index == MAX_VARIABLES || words > 2 {
            return Err(name.error(format!("a rule is limited to {MAX_VARIABLES} operands of at most 64 bits")));
        }
        let first = if class == Class::Vector { Reg::V } else { Reg::S }(2 * index as u8);
        let regs = RegRange { first, count: words };
        self.variables.push(Variable { name: name.text.clone(), class, regs, definition: None, is_fresh: false });
        Ok(index)
    }

    /// Lets expressions name a variable.
    pub fn give_value(&mut self, variable: usize) {
        let Variable { name, regs, .. } = &self.variables[variable];
        self.values.push((name.clone(), Expr::Regs(*regs)));
    }

    pub fn expr(&self, text: &Text) -> Result<Expr> {
        names::parse(&self.spell(text), &self.values, &self.rule.definitions, self.target.wave())
    }

    /// A register is a vector if every operand that names it can be.
    fn declare_registers<'p>(&mut self, lines: impl Iterator<Item = &'p Parsed>) -> Result<()> {
        let mut uses: Vec<(&Text, u8, bool)> = Vec::new();
        for (written, place) in lines.flat_map(|line| &line.operands) {
            let Written::Register(name, word) = written else { continue };
            if !place.takes_vgpr && !place.takes_sgpr || word.is_some() && place.words != 1 {
                return Err(name.error("this operand cannot be that register"));
            }
            uses.push((name, if word.is_some() { 2 } else { place.words }, place.takes_vgpr));
        }
        for &(name, words, _) in &uses {
            let is_vector = uses.iter().all(|(other, _, takes_vgpr)| other.text != name.text || *takes_vgpr);
            match self.find(&name.text).map(|earlier| self.variables[earlier].regs.count) {
                None => _ = self.declare(name, if is_vector { Class::Vector } else { Class::Scalar }, words)?,
                Some(earlier) if earlier == words => {}
                Some(_) => return Err(name.error(format!("`{}` has another width elsewhere", name.text))),
            }
        }
        Ok(())
    }

    /// A variable of one word that a shape takes or yields.
    pub fn shape_variable(&mut self, name: &Text) -> Result<usize> {
        let class = match name.text.strip_prefix('%') {
            Some(rest) if is_name(rest) => Class::Vector,
            None if is_constant_name(&name.text) => Class::Constant,
            _ => return Err(name.error("expected a name, such as `%x` or `K`")),
        };
        match self.find(&name.text) {
            Some(index) if self.variables[index].regs.count == 1 => Ok(index),
            Some(_) => Err(name.error("a shape's registers and constants have 32 bits")),
            None => self.declare(name, class, 1),
        }
    }

    fn declare_parameters(&mut self) -> Result<(Option<usize>, Vec<usize>)> {
        let inputs = self.rule.case_of.iter().flat_map(|(_, signature)| &signature.inputs);
        let mut variables = inputs.map(|name| self.shape_variable(name)).collect::<Result<Vec<_>>>()?.into_iter();
        Ok((variables.next(), variables.collect()))
    }

    fn templates(
        &mut self,
        lines: &[Parsed],
        mut value: impl FnMut(&mut Self, &Text, Place) -> Result<usize>,
    ) -> Result<Vec<Template>> {
        let mut templates: Vec<Template> = Vec::new();
        for line in lines {
            let (mut instruction, mut terms) = (line.instruction.clone(), Vec::new());
            for (index, (written, place)) in line.operands.iter().enumerate() {
                let term = match written {
                    Written::Fixed(_) => Term::Fixed,
                    Written::Register(name, word) => {
                        let variable = self.find(&name.text).expect("every register was declared");
                        word.map_or(Term::Variable(variable), |word| Term::Word(variable, word))
                    }
                    Written::Value(text) => match self.expr(text) {
                        Ok(Expr::Number(number)) if place.words > 1 => Term::Number(number as u64),
                        Ok(Expr::Number(number @ -0x8000_0000..=0xffff_ffff)) => Term::Number((number as u32).into()),
                        Ok(Expr::Number(_)) => return Err(text.error("this operand has only 32 bits")),
                        _ => Term::Variable(value(self, text, *place)?),
                    },
                };
                instruction.operands[index].kind = match (term, written) {
                    (Term::Variable(variable), _) => OperandKind::Regs(self.variables[variable].regs),
                    (Term::Word(variable, word), _) => {
                        let first = self.variables[variable].regs.first;
                        OperandKind::Regs(first.offset(word).unwrap_or(first).into())
                    }
                    (_, Written::Fixed(kind)) => kind.clone(),
                    (Term::Number(number), _)
                        if let Some(kind) = instruction.constant_for(index, number, self.target) =>
                    {
                        kind
                    }
                    _ => return Err(line.text.error(format!("operand {} cannot be that constant", index + 1))),
                };
                terms.push(term);
            }
            let effect = Effect::of(&instruction, self.target);
            let is_constant = |term: &Term| match *term {
                Term::Variable(variable) => self.variables[variable].class == Class::Constant,
                other => matches!(other, Term::Number(_)),
            };
            let writes_constant =
                self.variables.iter().any(|it| it.class == Class::Constant && effect.writes.has(it.regs.first));
            if writes_constant || effect.purity == Purity::Opaque && terms.first().is_some_and(is_constant) {
                return Err(line.text.error("a result is a register, such as `%d`"));
            } else if effect.purity != Purity::Pure {
                return Err(line.text.error("a rule is made of modelled instructions that only compute registers"));
            }
            let writer = |reg| templates.iter().rposition(|earlier| earlier.effect.writes.has(reg));
            let sources = effect.reads.iter().map(|reg| (reg, writer(reg))).collect();
            let swappable = swappable(&instruction);
            templates.push(Template {
                text: line.text.text.clone(),
                instruction,
                terms,
                effect,
                swappable,
                sources,
                delivers: Regs::default(),
            });
        }
        Ok(templates)
    }

    /// A constant of the pattern. If it is an expression, that is compared with it once every name has a value.
    fn matched_value(&mut self, text: &Text, place: Place, expected: &mut Vec<(usize, Text)>) -> Result<usize> {
        let is_let = |it: &Condition| matches!(it, Condition::Let(name, _) if name.text == text.text);
        if !is_constant_name(&text.text) || self.rule.conditions.iter().any(is_let) {
            let hidden = Text { text: format!("the operand `{}`", text.text), ..text.clone() };
            let variable = self.declare(&hidden, Class::Constant, place.words)?;
            expected.push((variable, text.clone()));
            return Ok(variable);
        }
        match self.find(&text.text) {
            None => self.declare(text, Class::Constant, place.words),
            Some(earlier) if self.variables[earlier].regs.count == place.words => Ok(earlier),
            Some(_) => Err(text.error(format!("`{}` has another width elsewhere", text.text))),
        }
    }

    fn expect_value(&mut self, variable: usize, text: &Text) -> Result<()> {
        let Variable { name, regs, .. } = &self.variables[variable];
        let holds =
            Expr::Binary(Operator::Equal, Expr::Regs(*regs).into(), resized(self.expr(text)?, regs.count).into());
        self.clauses.push(Clause { text: format!("{name} has that value"), holds, test: Test::Decide });
        Ok(())
    }

    fn computed_value(&mut self, text: &Text, place: Place) -> Result<usize> {
        let definition = self.constant(text, place.words)?;
        let same = |variable: &Variable| definition == resized(Expr::Regs(variable.regs), place.words);
        if let Some(plain) = self.variables.iter().position(|it| it.regs.count == place.words && same(it)) {
            return Ok(plain);
        }
        let variable = self.declare(text, Class::Constant, place.words)?;
        self.variables[variable].definition = Some(definition);
        Ok(variable)
    }

    /// An expression that a match can evaluate.
    pub fn constant(&self, text: &Text, words: u8) -> Result<Expr> {
        let expr = self.expr(text)?;
        let is_constant = |reg| self.variables.iter().any(|it| it.class == Class::Constant && it.regs.contains(reg));
        if !expr.registers().all(is_constant) {
            return Err(text
                .error("a constant cannot depend on a register")
                .help("use `let Z = zeros(%x)` or `ones(%x)`"));
        }
        Ok(resized(expr, words))
    }

    /// Expressions speak of values from before the pattern, so they can name only what it reads first.
    fn name_inputs(&mut self, pattern: &[Template], subject: Option<usize>) {
        let inputs = inputs(pattern);
        for (index, variable) in self.variables.clone().into_iter().enumerate() {
            let is_read = variable.regs.regs().any(|reg| inputs.has(reg));
            if is_read || variable.class == Class::Constant || pattern.is_empty() && subject == Some(index) {
                self.give_value(index);
            }
        }
    }

    fn find_fresh(&mut self, pattern: &[Template], replacement: &[Template]) -> Result<()> {
        let (in_pattern, read_first) = (inputs(pattern) | written(pattern), inputs(replacement));
        for variable in self.variables.iter_mut().filter(|variable| variable.class != Class::Constant) {
            let regs: Regs = variable.regs.regs().collect();
            let has_value = self.values.iter().any(|(name, _)| *name == variable.name);
            if regs.meets(read_first) && !has_value {
                let message = format!("the replacement reads `{}`, which is no input of the pattern", variable.name);
                return Err(self.rule.error(message));
            }
            variable.is_fresh = !has_value && !regs.meets(in_pattern);
        }
        Ok(())
    }

    /// What both sides write, and what the pattern's last instruction is there for.
    fn results(&self, pattern: &[Template], replacement: &[Template]) -> Result<Regs> {
        let last = pattern.last().map_or(Regs::default(), |last| last.effect.writes);
        let beyond_scc = last - [Reg::Scc].into_iter().collect();
        let mut results =
            written(pattern) & written(replacement) | if beyond_scc.is_empty() { last } else { beyond_scc };
        for name in &self.rule.dead {
            results = results - self.register(name)?.regs().collect();
        }
        Ok(results)
    }

    /// A variable, or a register with a name of its own.
    fn register(&self, name: &Text) -> Result<RegRange> {
        let fixed = parse_range(&name.text, self.target.wave()).ok().filter(|range| range.first.numbered().is_none());
        let named = self.find(&name.text).map(|variable| self.variables[variable].regs);
        named.or(fixed).ok_or_else(|| name.error("expected a register of this rule"))
    }

    fn distinct(&self) -> Result<Vec<(RegRange, RegRange)>> {
        let mut pairs = Vec::new();
        for names in &self.rule.distinct {
            let group = names.iter().map(|name| self.register(name)).collect::<Result<Vec<_>>>()?;
            pairs.extend(group.iter().enumerate().flat_map(|(n, &a)| group[..n].iter().map(move |&b| (a, b))));
        }
        Ok(pairs)
    }
}

fn resized(value: Expr, words: u8) -> Expr {
    Expr::Cast { signed: false, words: words.into(), value: value.into() }
}

/// The registers that some lines read before they write them.
pub(super) fn inputs(lines: &[Template]) -> Regs {
    lines.iter().flat_map(|line| &line.sources).filter(|(_, writer)| writer.is_none()).map(|&(reg, _)| reg).collect()
}

pub(super) fn written(lines: &[Template]) -> Regs {
    lines.iter().map(|line| line.effect.writes).collect()
}
