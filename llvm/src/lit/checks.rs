//! Rebuilding assembly from the CHECK lines that `update_llc_test_checks.py` writes.
//!
//! As in FileCheck, a RUN line sees the directives of all its prefixes as one list, which the labels cut into blocks.
//! A block is a function's assembly only if it has the script's shape: a first line, and then every next one.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use waveproof_sim::asm::opcode::{Control, Opcode};
use waveproof_sim::asm::split_suffix;
use waveproof_sim::diagnostic::Source;

use super::{Code, UnreadCheck};

const HAND_WRITTEN: &str = "its CHECK lines are patterns and not whole assembly; compile it with --llc";
const ABSENT: &str = "it has no CHECK lines for this RUN line; compile it with --llc";

const SUFFIXES: [&str; 7] = ["LABEL", "NEXT", "EMPTY", "SAME", "DAG", "NOT", "COUNT"];
const SHADER_RETURN: &str = "; return to shader";

#[derive(Clone, Copy)]
struct Directive<'t> {
    prefix: &'t str,
    suffix: &'t str,
    pattern: &'t str,
    line: usize,
    /// How many bytes of its line come before the pattern.
    indent: usize,
}

/// The directives of a test.
pub struct Checks<'t> {
    source: &'t Source,
    directives: Vec<Directive<'t>>,
    is_generated: bool,
}

/// What one RUN line checks.
pub struct Bodies<'t> {
    /// By function, the prefix of its label and its code.
    labelled: FxHashMap<&'t str, (&'t str, Code)>,
    /// Stands for the code of the others, which the directives under no function's label may describe.
    absent: Code,
    /// The lines that the labelled ones stand for.
    read: Vec<usize>,
}

impl<'t> Checks<'t> {
    pub fn new(source: &'t Source, prefixes: &FxHashSet<&str>) -> Checks<'t> {
        let lines = || source.text().lines();
        Checks {
            source,
            directives: (1..).zip(lines()).filter_map(|(line, text)| Directive::find(text, line, prefixes)).collect(),
            is_generated: lines().take(10).any(|line| line.contains("update_llc_test_checks.py")),
        }
    }

    pub fn bodies(&self, prefixes: &[String], functions: &FxHashSet<&str>) -> Bodies<'t> {
        let seen = self.directives.iter().filter(|it| prefixes.iter().any(|prefix| prefix == it.prefix));
        let seen: Vec<Directive> = seen.copied().collect();
        let (mut labelled, mut strays, mut read) = (FxHashMap::default(), Vec::new(), Vec::new());
        for block in seen.chunk_by(|_, next| next.suffix != "LABEL") {
            match block[0].label().filter(|name| functions.contains(name) && !labelled.contains_key(name)) {
                Some(name) => {
                    let (code, length) = self.code(name, block);
                    read.extend(block[..length].iter().map(|it| it.line));
                    labelled.insert(name, (block[0].prefix, code));
                }
                None => strays.extend(block),
            }
        }
        Bodies { labelled, absent: missing(ABSENT, &strays), read }
    }

    /// The directives that are in none of these bodies.
    pub fn unread(&self, bodies: &[Bodies]) -> Vec<UnreadCheck> {
        let read: FxHashSet<usize> = bodies.iter().flat_map(|it| &it.read).copied().collect();
        let unread = self.directives.iter().filter(|it| !read.contains(&it.line));
        let text = |it: &Directive| format!("{}:{}", it.suffix, it.pattern.trim());
        unread.map(|it| UnreadCheck { line: it.line, prefix: it.prefix.to_owned(), text: text(it) }).collect()
    }

    /// `block` starts with the label. It also gives how many of the directives the code stands for.
    fn code(&self, name: &str, block: &[Directive]) -> (Code, usize) {
        let follows = |it: &&Directive| matches!(it.suffix, "NEXT" | "EMPTY");
        let length = block.iter().skip(1).take(1).chain(block.iter().skip(2).take_while(follows)).count();
        let (chain, rest) = block[1..].split_at(length);
        let is_whole = chain.first().is_some_and(|first| {
            let begins = first.starts("; %bb.0") || self.is_generated && chain.iter().any(|it| it.starts("; %bb."));
            // Unreachable code has no ending, which only the script can be trusted on.
            let ends = ends_function(chain) || self.is_generated && rest.is_empty();
            matches!(first.suffix, "" | "NEXT") && begins && ends && !chain.iter().any(Directive::is_pattern)
        });
        if !is_whole {
            return (missing(HAND_WRITTEN, block), block.len());
        }
        // Blanks take the place of the directives, so that lines and columns stay those of the test.
        let (mut text, mut line) = (format!("\"{name}\":"), block[0].line);
        for directive in chain {
            let gap = directive.line - std::mem::replace(&mut line, directive.line);
            text.extend([&"\n".repeat(gap), &" ".repeat(directive.indent), directive.pattern]);
        }
        (Code::Checks(self.source.with_text(&(text + "\n")).starting_at_line(block[0].line)), 1 + length)
    }
}

impl Bodies<'_> {
    /// A function's code, with the prefix of its label if it has one.
    pub fn of(&self, function: &str) -> (Option<&str>, Code) {
        self.labelled.get(function).map_or((None, self.absent.clone()), |(prefix, code)| (Some(prefix), code.clone()))
    }
}

/// A shader with several returns ends in a branch to the label that follows.
fn ends_function(chain: &[Directive]) -> bool {
    match chain {
        [.., branch, last] if let Some(label) = last.pattern.trim().strip_suffix(':') => {
            branch.control() == Some(Control::Jump) && branch.pattern.split_whitespace().skip(1).eq([label])
        }
        [.., last] if last.starts(SHADER_RETURN) => true,
        [.., last] => matches!(last.control(), Some(Control::End | Control::Jump | Control::IndirectJump)),
        [] => false,
    }
}

fn missing(reason: &str, directives: &[Directive]) -> Code {
    let checks: Vec<_> = directives.iter().map(|it| (it.suffix, it.pattern.trim())).collect();
    Code::Missing { reason: super::no_code(reason), fingerprint: FxBuildHasher.hash_one(checks) }
}

impl<'t> Directive<'t> {
    /// A directive may stand anywhere in a line, unless `COM:` or `RUN:` comes first.
    fn find(text: &'t str, line: usize, prefixes: &FxHashSet<&str>) -> Option<Directive<'t>> {
        let words = text.match_indices(':').map(|(colon, _)| {
            let before = text[..colon].trim_end_matches("{LITERAL}");
            (
                before.rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_').next().unwrap_or(""),
                colon + 1,
            )
        });
        words.take_while(|(word, _)| !["COM", "RUN"].contains(word)).find_map(|(word, indent)| {
            let word = word.split_once("-COUNT-").map_or(word, |(prefix, _)| &word[..prefix.len() + "-COUNT".len()]);
            let (prefix, suffix) = match prefixes.contains(word) {
                true => (word, ""),
                false => {
                    word.rsplit_once('-').filter(|(it, suffix)| prefixes.contains(it) && SUFFIXES.contains(suffix))?
                }
            };
            Some(Directive {
                prefix,
                suffix,
                pattern: text[indent..].trim_end().trim_end_matches("{{$}}"),
                line,
                indent,
            })
        })
    }

    /// The symbol that it names, if it is a label.
    fn label(&self) -> Option<&'t str> {
        let text = self.pattern.trim_start().trim_start_matches("{{^}}");
        let name = match text.strip_prefix('"') {
            Some(quoted) => quoted.split('"').next(),
            None => text.split([':', '{']).next(),
        };
        name.filter(|_| self.suffix == "LABEL")
    }

    /// Where control goes after it, if it is an instruction.
    fn control(&self) -> Option<Control> {
        let word = self.pattern.split_whitespace().next().filter(|it| it.starts_with(char::is_alphabetic))?;
        Some(Opcode::named(split_suffix(word).0)?.control)
    }

    fn starts(&self, text: &str) -> bool {
        self.pattern.trim_start().starts_with(text)
    }

    fn is_pattern(&self) -> bool {
        let code = self.pattern.split(';').next().unwrap_or("");
        code.contains("{{") || code.contains("[[")
    }
}
