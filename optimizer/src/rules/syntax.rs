//! A rule as it was written.

use std::sync::Arc;

use waveproof_sim::diagnostic::{Diagnostic, Source, Span};
use waveproof_sim::target::{Generation, Target, Wave};

/// A piece of a rule file, without white space around it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Text {
    pub text: String,
    /// Where it was written. After a `{NAME}` has been filled in, the two may differ in length.
    pub span: Span,
}

impl Text {
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::at(self.span.clone(), message)
    }

    pub fn slice(&self, range: Span) -> Text {
        let text = &self.text[range.clone()];
        let start = self.span.start + range.end - text.trim_start().len();
        let is_as_written = self.text.len() == self.span.len();
        let span = if is_as_written { start..start + text.trim().len() } else { self.span.clone() };
        Text { text: text.trim().to_owned(), span }
    }

    pub fn split_once(&self, separator: &str) -> Option<(Text, Text)> {
        let at = self.text.find(separator)?;
        Some((self.slice(0..at), self.slice(at + separator.len()..self.text.len())))
    }

    /// What comes before the first white space outside brackets, and the rest.
    pub fn first_word(&self) -> (Text, Text) {
        let end = self.outside_brackets(char::is_whitespace).next().unwrap_or(self.text.len());
        (self.slice(0..end), self.slice(end..self.text.len()))
    }

    /// The items between the commas outside brackets.
    pub fn list(&self) -> Vec<Text> {
        let ends = self.outside_brackets(|c| c == ',').chain((!self.text.is_empty()).then_some(self.text.len()));
        ends.scan(0, |start, end| Some(self.slice(std::mem::replace(start, end + 1)..end))).collect()
    }

    fn outside_brackets(&self, is_wanted: impl Fn(char) -> bool) -> impl Iterator<Item = usize> {
        let mut depth = 0isize;
        self.text.char_indices().filter_map(move |(at, c)| {
            depth += isize::from("([{".contains(c)) - isize::from(")]}".contains(c));
            (depth == 0 && is_wanted(c)).then_some(at)
        })
    }
}

/// `define NAME(PARAMETERS) = BODY`
#[derive(Clone, Debug)]
pub(super) struct Definition {
    pub name: String,
    pub parameters: Vec<String>,
    pub body: Text,
}

/// `INPUTS -> OUTPUTS`. The first input is the register that a shape describes.
#[derive(Clone, Debug)]
pub(super) struct Signature {
    pub inputs: Vec<Text>,
    pub outputs: Vec<Text>,
}

#[derive(Clone, Debug)]
pub(crate) struct Shape {
    pub name: String,
    pub(super) signature: Signature,
    pub(super) meaning: Text,
}

#[derive(Clone, Debug)]
pub(super) enum Condition {
    If(Text),
    Let(Text, Text),
    Shape(Arc<Shape>, Signature),
}

/// `for NAMES in CHOICES`
#[derive(Clone, Debug)]
pub(super) struct Alternatives {
    pub names: Vec<String>,
    pub choices: Vec<Vec<String>>,
}

/// A word of an `on` line.
#[derive(Clone, Copy, Debug)]
pub(super) enum Limit {
    Generations(Generation, Generation),
    Processor(Target),
    Wave(Wave),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleKind {
    Rewrite,
    /// One way in which the shape of this name is met.
    Case,
}

/// A rule, or a case of a shape, for any target. [`Rule::variants`] compiles it for one.
#[derive(Clone, Debug)]
pub struct Rule {
    pub name: String,
    pub source: Source,
    /// Its first line.
    pub span: Span,
    /// Whether it is built in.
    pub is_shipped: bool,
    /// Whether its file says `goal size`.
    pub must_not_grow: bool,
    pub(super) case_of: Option<(Arc<Shape>, Signature)>,
    pub(super) definitions: Arc<Vec<Definition>>,
    pub(super) alternatives: Vec<Alternatives>,
    pub(super) limits: Vec<Limit>,
    pub(super) pattern: Vec<Text>,
    pub(super) replacement: Vec<Text>,
    pub(super) conditions: Vec<Condition>,
    pub(super) dead: Vec<Text>,
    pub(super) distinct: Vec<Vec<Text>>,
}

impl Rule {
    pub fn kind(&self) -> RuleKind {
        if self.case_of.is_some() { RuleKind::Case } else { RuleKind::Rewrite }
    }

    /// Whether this is a case of a shape that `user` names.
    pub fn is_used_by(&self, user: &Rule) -> bool {
        let Some((own, _)) = &self.case_of else { return false };
        user.conditions.iter().any(|it| matches!(it, Condition::Shape(shape, _) if Arc::ptr_eq(shape, own)))
    }

    /// Whether both are cases of one shape.
    pub fn is_case_beside(&self, other: &Rule) -> bool {
        matches!((&self.case_of, &other.case_of), (Some((a, _)), Some((b, _))) if Arc::ptr_eq(a, b))
    }

    /// An error that points at its first line.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.source.error(self.span.clone(), message)
    }

    /// Whether its `on` lines allow a target.
    pub(super) fn claims(&self, target: Target) -> bool {
        let is_met = |limit: &Limit| match *limit {
            Limit::Generations(first, last) => (first..=last).contains(&target.generation()),
            Limit::Processor(processor) => processor.has_instructions_of(target),
            Limit::Wave(wave) => wave == target.wave(),
        };
        let (waves, processors): (Vec<_>, Vec<_>) = self.limits.iter().partition(|it| matches!(it, Limit::Wave(_)));
        [waves, processors].into_iter().all(|limits| limits.is_empty() || limits.into_iter().any(is_met))
    }

    /// Each way to choose from its `for` lines, as the value of each name.
    pub(super) fn spellings(&self) -> Vec<Vec<(&str, &str)>> {
        self.alternatives.iter().fold(vec![Vec::new()], |earlier, Alternatives { names, choices }| {
            let pairs = earlier.iter().flat_map(|chosen| choices.iter().map(move |choice| (chosen, choice)));
            let longer = pairs.map(|(chosen, choice)| {
                let named = names.iter().zip(choice).map(|(name, value)| (name.as_str(), value.as_str()));
                chosen.iter().copied().chain(named).collect()
            });
            longer.collect()
        })
    }
}
