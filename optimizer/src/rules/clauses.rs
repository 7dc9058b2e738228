//! Compiling a rule's `if`, `let` and shape lines, and the head of a case.

use std::sync::Arc;

use waveproof_sim::expr::Expr;

use super::compile::{Compiler, Result, inputs, written};
use super::operands::is_constant_name;
use super::syntax::{Condition, Shape, Signature, Text};
use super::variant::{Clause, Head, Template, Test, Yield};
use super::{Class, names};

impl Compiler<'_> {
    pub fn condition(&mut self, condition: &Condition) -> Result<()> {
        match condition {
            Condition::If(text) => {
                self.clauses.push(Clause { text: self.spell(text).text, holds: self.expr(text)?, test: Test::Decide });
            }
            Condition::Let(name, _) if !is_constant_name(&name.text) || self.expr(name).is_ok() => {
                return Err(name.error("expected a new name that starts with a capital"));
            }
            Condition::Let(name, value) => match value.split_once("(") {
                Some((query, rest)) if ["zeros", "ones"].contains(&&*query.text) && rest.text.ends_with(')') => {
                    self.known_bits(name, &rest.slice(0..rest.text.len() - 1), query.text == "ones")?;
                }
                _ => self.values.push((name.text.clone(), self.expr(value)?)),
            },
            Condition::Shape(shape, signature) => self.use_shape(shape, signature)?,
        }
        Ok(())
    }

    fn input(&self, name: &Text) -> Result<usize> {
        self.expr(name)?;
        self.find(&name.text).ok_or_else(|| name.error("expected a register that the pattern reads"))
    }

    fn known_bits(&mut self, name: &Text, register: &Text, ones: bool) -> Result<()> {
        let of = self.input(register)?;
        let constant = self.declare(name, Class::Constant, self.variables[of].regs.count)?;
        self.give_value(constant);
        let text = format!("({} & {}) == {}", register.text, name.text, if ones { &name.text } else { "0" });
        let holds = self.expr(&Text { text: text.clone(), ..name.clone() })?;
        self.clauses.push(Clause { text, holds, test: Test::KnownBits { constant, of, ones } });
        Ok(())
    }

    fn use_shape(&mut self, shape: &Arc<Shape>, Signature { inputs, outputs }: &Signature) -> Result<()> {
        let subject = self.input(&inputs[0]).and_then(|_| self.shape_variable(&inputs[0]))?;
        let arguments = inputs[1..].iter().map(|text| self.constant(text, 1)).collect::<Result<Vec<_>>>()?;
        let results = outputs.iter().map(|name| self.shape_variable(name)).collect::<Result<Vec<_>>>()?;
        results.iter().for_each(|&variable| self.give_value(variable));
        let regs = |&variable: &usize| Expr::Regs(self.variables[variable].regs);
        let values = [regs(&subject)].into_iter().chain(arguments.clone()).chain(results.iter().map(regs));
        let holds = self.meaning(shape, values)?;
        let text = format!("{} has the shape `{}`", inputs[0].text, shape.name);
        self.clauses.push(Clause {
            text,
            holds,
            test: Test::Shape { shape: shape.clone(), subject, arguments, results },
        });
        Ok(())
    }

    /// What a shape says of these inputs and results.
    fn meaning(&self, shape: &Shape, values: impl Iterator<Item = Expr>) -> Result<Expr> {
        let names = shape.signature.inputs.iter().chain(&shape.signature.outputs).map(|name| name.text.clone());
        names::parse(&shape.meaning, &names.zip(values).collect::<Vec<_>>(), &self.rule.definitions, self.target.wave())
    }

    pub fn head(&self, subject: usize, parameters: Vec<usize>, pattern: &[Template]) -> Result<Head> {
        let (shape, signature) = self.rule.case_of.as_ref().expect("only a case has a subject");
        let own = self.variables[subject].regs.first;
        if pattern.last().is_some_and(|last| !last.effect.writes.has(own)) || inputs(pattern).meets(written(pattern)) {
            return Err(
                signature.inputs[0].error("a case's last instruction writes this, and none overwrites an input")
            );
        }
        let result = |text: &Text| match text.text.starts_with('%') {
            true => self.input(text).map(Yield::Variable),
            false => self.constant(text, 1).map(Yield::Constant),
        };
        let results = signature.outputs.iter().map(result).collect::<Result<Vec<_>>>()?;
        let regs = |&variable: &usize| Expr::Regs(self.variables[variable].regs);
        let yielded = results.iter().map(|result| match result {
            Yield::Variable(variable) => regs(variable),
            Yield::Constant(expr) => expr.clone(),
        });
        let claim = self.meaning(shape, [subject].iter().chain(&parameters).map(regs).chain(yielded))?;
        Ok(Head { subject, parameters, results, claim })
    }
}
