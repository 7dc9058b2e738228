//! Reading a function's blocks, and resolving the names in them.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::tokens::Token;
use super::{Parser, Result};
use crate::{Body, Opcode, Type};

/// The values and labels of one function, numbered in the order that they are first mentioned.
#[derive(Default)]
pub struct Names<'t> {
    local_numbers: FxHashMap<Cow<'t, str>, usize>,
    locals: Vec<Local<'t>>,
    label_numbers: FxHashMap<Cow<'t, str>, usize>,
    labels: Vec<(Token<'t>, Option<Range<usize>>)>,
    /// What the next thing without a name is called.
    next_unnamed: u64,
}

struct Local<'t> {
    ty: Type,
    first_mention: Token<'t>,
    /// Once it is defined: by which instruction, if not as a parameter.
    definition: Option<Option<usize>>,
}

impl<'t> Names<'t> {
    pub fn name_or_number(&mut self, name: Option<&'t str>) -> Cow<'t, str> {
        let name = name.map_or_else(|| self.next_unnamed.to_string().into(), Cow::Borrowed);
        self.next_unnamed = name.parse().map_or(self.next_unnamed, |number: u32| u64::from(number) + 1);
        name
    }

    pub fn mention(&mut self, name: Cow<'t, str>, ty: &Type, token: Token<'t>) -> Result<usize> {
        let number = *self.local_numbers.entry(name).or_insert(self.locals.len());
        if number == self.locals.len() {
            self.locals.push(Local { ty: ty.clone(), first_mention: token, definition: None });
        }
        if self.locals[number].ty == *ty {
            Ok(number)
        } else {
            Err(token.error("this value has another type elsewhere"))
        }
    }

    pub fn define(&mut self, name: Cow<'t, str>, ty: &Type, by: Option<usize>, token: Token<'t>) -> Result<usize> {
        let number = self.mention(name, ty, token)?;
        match self.locals[number].definition.replace(by) {
            Some(_) => Err(token.error("this value is defined twice")),
            None => Ok(number),
        }
    }

    pub fn label(&mut self, name: Cow<'t, str>, token: Token<'t>) -> usize {
        let number = *self.label_numbers.entry(name).or_insert(self.labels.len());
        if number == self.labels.len() {
            self.labels.push((token, None));
        }
        number
    }
}

impl Parser<'_> {
    pub(super) fn body(&mut self) -> Result<Body> {
        let mut body = Body::default();
        self.at.expect("{")?;
        while body.instructions.is_empty() || !self.at.eat("}") {
            self.block(&mut body)?;
        }
        let undefined = |token: Token| token.error(format!("`{:.80}` is not defined", token.text));
        let Names { locals, labels, .. } = std::mem::take(&mut self.names);
        let definitions =
            locals.into_iter().map(|local| local.definition.ok_or_else(|| undefined(local.first_mention)));
        body.definitions = definitions.collect::<Result<_>>()?;
        body.blocks =
            labels.into_iter().map(|(token, range)| range.ok_or_else(|| undefined(token))).collect::<Result<_>>()?;
        Ok(body)
    }

    fn block(&mut self, body: &mut Body) -> Result<()> {
        let (first, start) = (self.at.peek(), body.instructions.len());
        let name = (self.at.ahead(1) == ":").then(|| [self.at.next(), self.at.next()][0].name());
        let name = self.names.name_or_number(name);
        let label = self.names.label(name, first);
        loop {
            while self.at.peek().text.starts_with("#dbg_") {
                self.at.next();
                self.at.skip_line()?;
            }
            let token = self.at.peek();
            let name = (self.at.ahead(1) == "=").then(|| [self.at.next(), self.at.next()][0].name());
            let mut instruction = self.instruction()?;
            if instruction.ty != Type::Void || name.is_some() {
                let name = self.names.name_or_number(name);
                instruction.result =
                    Some(self.names.define(name, &instruction.ty, Some(body.instructions.len()), token)?);
            }
            let ends = matches!(instruction.opcode, Opcode::Branch(_) | Opcode::Return | Opcode::Unreachable);
            body.instructions.push(instruction);
            if ends {
                return match self.names.labels[label].1.replace(start..body.instructions.len()) {
                    Some(_) => Err(first.error("this label is defined twice")),
                    None => Ok(()),
                };
            }
        }
    }
}
