//! Reads a rule file, a line at a time. What depends on the target waits for `compile`.

use std::collections::BTreeSet;
use std::sync::Arc;

use waveproof_sim::diagnostic::{Diagnostic, Source};
use waveproof_sim::target::{Generation, Target, Wave};

use super::syntax::{Alternatives, Condition, Definition, Limit, Rule, Shape, Signature, Text};

/// Every later release must read the files of this version as this one does.
const VERSION: u32 = 1;
const MAX_LINES: usize = 64;
const MAX_INSTRUCTIONS: usize = 8;
const MAX_SPELLINGS: usize = 256;
const MAX_DEFINITIONS: usize = 256;
const KEYWORDS: [&str; 13] =
    ["version", "goal", "define", "shape", "means", "case", "rule", "for", "on", "if", "let", "dead", "distinct"];

type Result<T> = std::result::Result<T, Diagnostic>;

pub(super) fn file(source: &Source, is_shipped: bool) -> Result<Vec<Rule>> {
    source.require_plain_text()?;
    let mut parser = Parser {
        source,
        is_shipped,
        must_not_grow: false,
        definitions: Arc::default(),
        shapes: Vec::new(),
        names: BTreeSet::new(),
    };
    parser.file().map_err(|error| error.in_source(source))
}

/// A line that is not blank, without its comment.
struct Line {
    whole: Text,
    keyword: Text,
    rest: Text,
}

fn lines(text: &str) -> impl Iterator<Item = Line> {
    let starts = text.split_inclusive('\n').scan(0, |at, line| Some((std::mem::replace(at, *at + line.len()), line)));
    let lines = starts.map(|(start, line)| {
        let code = line.split(';').next().unwrap_or(line);
        let whole = Text { text: code.to_owned(), span: start..start + code.len() }.slice(0..code.len());
        let (keyword, rest) = whole.first_word();
        Line { whole, keyword, rest }
    });
    lines.filter(|line| !line.whole.text.is_empty())
}

struct Parser<'s> {
    source: &'s Source,
    is_shipped: bool,
    must_not_grow: bool,
    definitions: Arc<Vec<Definition>>,
    shapes: Vec<Arc<Shape>>,
    names: BTreeSet<String>,
}

impl Parser<'_> {
    fn file(&mut self) -> Result<Vec<Rule>> {
        let mut lines = lines(self.source.text()).peekable();
        version(lines.next())?;
        let mut rules = Vec::new();
        while let Some(head) = lines.next() {
            let is_inner = |line: &Line| !["goal", "define", "shape", "case", "rule"].contains(&&*line.keyword.text);
            let body: Vec<Line> = std::iter::from_fn(|| lines.next_if(is_inner)).collect();
            match (head.keyword.text.as_str(), &body[..]) {
                ("rule" | "case", _) => rules.push(self.rule(&head, &body)?),
                ("shape", [means]) if means.keyword.text == "means" => self.shape(&head.rest, &means.rest)?,
                ("shape", _) => return Err(head.whole.error("a shape has one `means` line, and then its cases")),
                ("goal", []) if head.rest.text == "size" => self.must_not_grow = true,
                ("goal", []) => return Err(head.whole.error("the only goal is `size`")),
                ("define", []) => self.define(&head.rest)?,
                ("goal" | "define", [stray, ..]) => return Err(stray.whole.error("this line belongs to no rule")),
                _ => return Err(head.keyword.error("expected `rule`, `shape`, `define` or `goal`")),
            }
        }
        if rules.is_empty() { Err(Diagnostic::at(0..0, "this file has no rules")) } else { Ok(rules) }
    }

    fn new_name(&mut self, name: &Text) -> Result<String> {
        let is_plain = name.text.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        if name.text.is_empty() || !is_plain || KEYWORDS.contains(&&*name.text) {
            return Err(name.error("expected a name, made of letters, digits, `-` and `_`"));
        }
        match self.names.insert(name.text.clone()) {
            true => Ok(name.text.clone()),
            false => Err(name.error(format!("this file already has a `{}`", name.text))),
        }
    }

    fn define(&mut self, text: &Text) -> Result<()> {
        let parts = text.split_once("=").and_then(|(head, body)| Some((head.split_once("(")?, body)));
        let Some(((name, parameters), body)) = parts.filter(|((_, parameters), _)| parameters.text.ends_with(')'))
        else {
            return Err(text.error("expected `define name(A, B) = expression`"));
        };
        if self.definitions.len() == MAX_DEFINITIONS {
            return Err(name.error(format!("a file is limited to {MAX_DEFINITIONS} definitions")));
        }
        let parameters = parameters.slice(0..parameters.text.len() - 1).list().into_iter().map(|it| it.text).collect();
        let definition = Definition { name: self.new_name(&name)?, parameters, body };
        Arc::make_mut(&mut self.definitions).push(definition);
        Ok(())
    }

    fn shape(&mut self, head: &Text, meaning: &Text) -> Result<()> {
        let (name, rest) = head.first_word();
        let shape = Shape { name: self.new_name(&name)?, signature: signature(&rest, None)?, meaning: meaning.clone() };
        self.shapes.push(Arc::new(shape));
        Ok(())
    }

    fn rule(&mut self, head: &Line, body: &[Line]) -> Result<Rule> {
        let (name, case_of) = match (head.keyword.text.as_str(), self.shapes.last()) {
            ("rule", _) => (self.new_name(&head.rest)?, None),
            (_, Some(shape)) => (shape.name.clone(), Some((shape.clone(), signature(&head.rest, Some(shape))?))),
            (_, None) => return Err(head.keyword.error("a case belongs after a `shape`")),
        };
        let mut rule = Rule {
            name,
            source: self.source.clone(),
            span: head.whole.span.clone(),
            is_shipped: self.is_shipped,
            must_not_grow: self.must_not_grow,
            case_of,
            definitions: self.definitions.clone(),
            alternatives: Vec::new(),
            limits: Vec::new(),
            pattern: Vec::new(),
            replacement: Vec::new(),
            conditions: Vec::new(),
            dead: Vec::new(),
            distinct: Vec::new(),
        };
        let mut has_arrow = false;
        for line in body {
            if line.whole.text.starts_with("=>") {
                if std::mem::replace(&mut has_arrow, true) || rule.case_of.is_some() {
                    return Err(line.keyword.error("a rule has one `=>`, and a case has none"));
                }
                rule.replacement
                    .extend(Some(line.whole.slice(2..line.whole.text.len())).filter(|it| !it.text.is_empty()));
            } else if !self.clause(line, &mut rule)? {
                if has_arrow { &mut rule.replacement } else { &mut rule.pattern }.push(line.whole.clone());
            }
        }
        let spellings = rule.alternatives.iter().fold(1usize, |count, it| count.saturating_mul(it.choices.len()));
        let problem = if rule.case_of.is_none() && (rule.pattern.is_empty() || !has_arrow) {
            "a rule is a pattern, then `=>`, then its replacement".to_owned()
        } else if body.len() > MAX_LINES || rule.pattern.len().max(rule.replacement.len()) > MAX_INSTRUCTIONS {
            format!("a rule is limited to {MAX_LINES} lines, and each side to {MAX_INSTRUCTIONS} instructions")
        } else if spellings > MAX_SPELLINGS {
            format!("a rule's `for` lines are limited to {MAX_SPELLINGS} combinations")
        } else {
            return Ok(rule);
        };
        Err(head.whole.error(problem))
    }

    /// Adds a line to a rule, unless it is an instruction.
    fn clause(&self, Line { keyword, rest, whole }: &Line, rule: &mut Rule) -> Result<bool> {
        match keyword.text.as_str() {
            "for" => rule.alternatives.push(alternatives(rest)?),
            "on" if !rest.text.is_empty() => {
                rest.list().iter().try_for_each(|word| limit(word).map(|limit| rule.limits.push(limit)))?;
            }
            "if" => rule.conditions.push(Condition::If(rest.clone())),
            "let" => {
                let (name, value) =
                    rest.split_once("=").ok_or_else(|| whole.error("expected `let NAME = expression`"))?;
                rule.conditions.push(Condition::Let(name, value));
            }
            "dead" => rule.dead.extend(rest.list()),
            "distinct" => rule.distinct.push(rest.list()),
            name if let Some(shape) = self.shapes.iter().find(|shape| shape.name == name) => {
                rule.conditions.push(Condition::Shape(shape.clone(), signature(rest, Some(shape))?));
            }
            name if name.contains(['_', '{']) => return Ok(false),
            name => {
                let known = KEYWORDS.into_iter().chain(self.shapes.iter().map(|shape| shape.name.as_str()));
                return Err(keyword.error("expected an instruction, a clause or `=>`").suggest(name, known));
            }
        }
        Ok(true)
    }
}

fn version(first: Option<Line>) -> Result<()> {
    match first {
        Some(Line { keyword, rest, .. }) if keyword.text == "version" => match rest.text.parse::<u32>() {
            Ok(1..=VERSION) => Ok(()),
            Ok(later @ 1..) => Err(rest
                .error(format!("this file has version {later}, and this release reads only version {VERSION}"))
                .help("use a later release of waveproof")),
            _ => Err(rest.error(format!("expected `version {VERSION}`"))),
        },
        other => Err(Diagnostic::at(other.map_or(0..0, |line| line.whole.span), "a rule file starts with its version")
            .help(format!("add the line `version {VERSION}`"))),
    }
}

/// Reads `INPUTS -> OUTPUTS`, which must be like those of `shape`.
fn signature(text: &Text, shape: Option<&Arc<Shape>>) -> Result<Signature> {
    let (inputs, outputs) = text.split_once("->").ok_or_else(|| text.error("expected `%register, .. -> results`"))?;
    let own = Signature { inputs: inputs.list(), outputs: outputs.list() };
    if !own.inputs.first().is_some_and(|first| first.text.starts_with('%')) {
        return Err(text.error("a shape's first input is the `%register` that it describes"));
    }
    let counts = |signature: &Signature| (signature.inputs.len(), signature.outputs.len());
    match shape.map(|shape| (&shape.name, counts(&shape.signature))) {
        Some((name, (inputs, outputs))) if (inputs, outputs) != counts(&own) => {
            Err(text.error(format!("`{name}` has {inputs} inputs and {outputs} results")))
        }
        _ => Ok(own),
    }
}

fn alternatives(text: &Text) -> Result<Alternatives> {
    let parts = text.split_once(" in ").or_else(|| text.split_once("\tin\t"));
    let (names, choices) = parts.ok_or_else(|| text.error("expected `for NAME in first, second`"))?;
    let names: Vec<String> = names.list().into_iter().map(|name| name.text).collect();
    let choice = |choice: Text| {
        let words: Vec<String> = choice.text.split_whitespace().map(String::from).collect();
        let wrong = || choice.error(format!("expected one word for each of {}", names.join(", ")));
        if words.len() == names.len() { Ok(words) } else { Err(wrong()) }
    };
    Ok(Alternatives { choices: choices.list().into_iter().map(choice).collect::<Result<_>>()?, names })
}

fn limit(word: &Text) -> Result<Limit> {
    use Generation::*;
    let generations = [Gfx6, Gfx7, Gfx8, Gfx9, Gfx10, Gfx11, Gfx12];
    let generation = |name: &str| generations.into_iter().find(|it| format!("{it:?}").eq_ignore_ascii_case(name));
    match word.text.as_str() {
        "wave32" => Ok(Limit::Wave(Wave::W32)),
        "wave64" => Ok(Limit::Wave(Wave::W64)),
        name if let Some(only) = generation(name) => Ok(Limit::Generations(only, only)),
        name if let Some(first) = name.strip_suffix('+').and_then(generation) => Ok(Limit::Generations(first, Gfx12)),
        name => Target::new(name, None)
            .map(Limit::Processor)
            .map_err(|message| word.error(message).help("write a list such as `on gfx8, gfx90a, gfx11+, wave64`")),
    }
}
