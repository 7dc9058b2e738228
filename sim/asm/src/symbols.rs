//! A file's labels and `.set` symbols.

use rustc_hash::FxHashMap;

use super::Result;
use super::cursor::Cursor;
use super::expression::{self, ExprValue, Relocation};
use crate::diagnostic::{Diagnostic, Span};

/// Where a label stands. Offsets are from the start of the function or the object.
#[derive(Clone, Copy, Debug)]
pub(super) enum SymbolSite {
    Code {
        function: usize,
        instruction: usize,
        offset: u64,
        is_entry: bool,
    },
    Data {
        object: usize,
        offset: u64,
    },
    /// An index into the file's LDS variables.
    Lds(usize),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Label<'a> {
    name: &'a str,
    /// How many labels of this name came before.
    repeat: usize,
    /// Where in the text it is defined.
    at: usize,
    pub place: SymbolSite,
}

impl Label<'_> {
    /// A name that no other label has, and that an assembler takes as a branch target.
    pub fn unique_name(&self) -> String {
        match (expression::is_numeric(self.name), self.repeat) {
            (true, repeat) => format!(".L{}${repeat}", self.name),
            (false, 0) => self.name.to_owned(),
            (false, repeat) => format!("{}${repeat}", self.name),
        }
    }

    fn function(&self) -> Option<usize> {
        if let SymbolSite::Code { function, .. } = self.place { Some(function) } else { None }
    }
}

pub(super) struct Symbols<'a> {
    text: &'a str,
    /// The labels of each name, in the order of the text.
    labels: FxHashMap<&'a str, Vec<Label<'a>>>,
    /// The last value of each `.set` symbol.
    values: FxHashMap<&'a str, ExprValue>,
    /// The expressions of those that wait for a label or for a later `.set`.
    waiting: FxHashMap<&'a str, Span>,
}

impl<'a> Symbols<'a> {
    pub fn new(text: &'a str) -> Symbols<'a> {
        Symbols { text, labels: FxHashMap::default(), values: FxHashMap::default(), waiting: FxHashMap::default() }
    }

    pub fn cursor(&self, span: &Span) -> Cursor<'a> {
        Cursor::new(self.text, span.clone())
    }

    /// The scope of the symbols that have been set.
    pub fn constants(&self) -> impl FnMut(&'a str, Option<Relocation>) -> ExprValue {
        |name, relocation| self.value(name).filter(|_| relocation.is_none()).unwrap_or(ExprValue::Unknown)
    }

    /// `None` unless `.set` gave this name a value.
    pub fn value(&self, name: &str) -> Option<ExprValue> {
        self.values.get(name).copied()
    }

    pub fn assign(&mut self, name: &'a str, expression: &Span) -> Result<()> {
        let mut cursor = self.cursor(expression);
        let value = expression::evaluate(&mut cursor, &mut self.constants())?;
        cursor.expect_end()?;
        self.values.insert(name, value);
        match value {
            ExprValue::Unknown => self.waiting.insert(name, expression.clone()),
            _ => self.waiting.remove(name),
        };
        Ok(())
    }

    /// Numeric labels may repeat anywhere, and other labels inside functions once in each.
    pub fn define(&mut self, name: &'a str, span: &Span, place: SymbolSite) -> Result<()> {
        let mut label = Label { name, repeat: 0, at: span.start, place };
        let earlier = self.labels.entry(name).or_insert_with(|| Vec::with_capacity(1));
        let is_inner = |label: &Label| matches!(label.place, SymbolSite::Code { is_entry: false, .. });
        let may_follow = |last: &Label| is_inner(last) && is_inner(&label) && last.function() != label.function();
        if !expression::is_numeric(name) && !earlier.last().is_none_or(may_follow) {
            return Err(
                Diagnostic::at(span.clone(), format!("`{name:.80}` is defined twice")).help("rename one of the two")
            );
        }
        label.repeat = earlier.len();
        earlier.push(label);
        Ok(())
    }

    pub fn labels(&self) -> impl Iterator<Item = &Label<'a>> {
        self.labels.values().flatten()
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.labels.keys().copied()
    }

    /// The label that a name means at this offset of the text, which is in `function`.
    pub fn label(&self, name: &str, at: usize, function: Option<usize>) -> Option<&Label<'a>> {
        let numeric = expression::numeric_label(name);
        let labels = self.labels.get(numeric.map_or(name, |(name, _)| name))?;
        let (before, after) = labels.split_at(labels.partition_point(|label| label.at < at));
        match numeric {
            Some((_, true)) => after.first(),
            Some((_, false)) => before.last(),
            None if labels.len() == 1 => labels.first(),
            None => [before.last(), after.first()].into_iter().flatten().find(|label| label.function() == function),
        }
    }

    /// Evaluates the `.set` symbols that waited, each after those that it names. A cycle leaves them unknown.
    pub fn settle(&mut self, address: impl Fn(SymbolSite) -> ExprValue) -> Result<()> {
        // A stack of our own, since a chain of symbols can be as long as the file.
        let mut stack: Vec<(&str, Option<Span>)> = self.waiting.keys().map(|&name| (name, None)).collect();
        while let Some((name, started)) = stack.pop() {
            let is_first_visit = started.is_none();
            let Some(expression) = started.or_else(|| self.waiting.remove(name)) else { continue };
            if is_first_visit {
                stack.push((name, Some(expression.clone())));
            }
            let value = expression::evaluate(&mut self.cursor(&expression), &mut |other, relocation| {
                stack.extend(self.waiting.contains_key(other).then_some((other, None)));
                let label = || self.label(other, expression.start, None).map(|label| address(label.place));
                self.value(other).or_else(label).filter(|_| relocation.is_none()).unwrap_or(ExprValue::Unknown)
            })?;
            self.values.insert(name, value);
        }
        Ok(())
    }
}
