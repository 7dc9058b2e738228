//! The files, and parts of files, that get no verdict. Each is named in the report.

use std::fmt;
use std::path::Path;

use serde_json::{Value, json};
use waveproof_sim::diagnostic::Source;

use super::Test;

/// Those that LLVM and clang run as tests, besides `.ll` and `.mir`.
const OTHER_SUFFIXES: [&str; 12] = ["s", "c", "cl", "cpp", "cu", "hip", "hlsl", "mlir", "td", "test", "txt", "yaml"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skipped {
    pub file: String,
    pub line: Option<usize>,
    pub why: Omission,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Omission {
    Mir,
    NotIr,
    NoRunLine,
    NoFunction,
    LinkedFolder,
    Deleted,
    /// From this path, with no other change.
    Renamed(String),
    /// A patch names it, in a form that gives no lines.
    NoText,
    /// A RUN line checks amdgcn code that is not assembly.
    OtherOutput,
    /// A RUN line for another architecture or tool, or for a failure.
    OtherCommand,
    NoFileCheck,
    RemovedRunLine,
    RemovedFunction(String),
    /// Directives of this prefix.
    OutsideBodies(String),
}

/// A directive that is part of no case.
#[derive(Clone, Debug)]
pub struct UnreadCheck {
    pub line: usize,
    pub prefix: String,
    /// Its suffix and its pattern.
    pub text: String,
}

impl Skipped {
    pub fn file(file: &str, why: Omission) -> Skipped {
        Skipped { file: file.to_owned(), line: None, why }
    }

    /// As in "t.ll:3".
    pub fn place(&self) -> String {
        self.line.map_or(self.file.clone(), |line| format!("{}:{line}", self.file))
    }

    pub fn to_json(&self) -> Value {
        json!({ "file": self.file, "line": self.line, "reason": self.why.to_string() })
    }
}

impl Omission {
    /// Why a file that is a test cannot be read as IR, going by its name.
    pub fn of_name(name: &str) -> Option<Omission> {
        match Path::new(name).extension().and_then(|suffix| suffix.to_str()) {
            Some("ll") => None,
            Some("mir") => Some(Omission::Mir),
            _ => Some(Omission::NotIr),
        }
    }

    /// Whether what is left out may be the amdgcn code of a function, and not just a remark on code that is checked.
    pub fn may_hide_code(&self) -> bool {
        !matches!(self, Omission::OtherCommand | Omission::NoFileCheck | Omission::OutsideBodies(_))
    }
}

/// Whether a file is a test of any kind. Its text is asked for only if its name does not tell.
pub fn is_test(path: &Path, text: impl FnOnce() -> Option<String>) -> bool {
    let is_run_line = |line: &str| line.trim_start_matches([';', '#', '/', '*', ' ', '\t']).starts_with("RUN:");
    match path.extension().and_then(|suffix| suffix.to_str()) {
        Some("ll" | "mir") => true,
        Some(suffix) if OTHER_SUFFIXES.contains(&suffix) => text().is_some_and(|text| text.lines().any(is_run_line)),
        _ => false,
    }
}

/// Reads a test that has something to check, or else says why it has not.
pub fn read_or_skip<E>(
    source: &Source,
    read: impl FnOnce(&Source) -> Result<Option<Test>, E>,
) -> Result<Result<Test, Skipped>, E> {
    let test = match Omission::of_name(source.name()) {
        Some(Omission::Mir) => Err(Omission::Mir),
        _ => match read(source)? {
            None => Err(Omission::NoRunLine),
            Some(test) if test.ir.functions.is_empty() => Err(Omission::NoFunction),
            Some(test) if test.cases.is_empty() => Err(Omission::NoRunLine),
            Some(test) => Ok(test),
        },
    };
    Ok(test.map_err(|why| Skipped::file(source.name(), why)))
}

impl Test {
    /// The RUN lines and directives that no case stands for.
    pub fn skipped(&self) -> Vec<Skipped> {
        let at = |line, why| Skipped { line: Some(line), ..Skipped::file(self.ir.source.name(), why) };
        let mut all: Vec<Skipped> = self.other_commands.iter().map(|it| at(it.line, it.why.clone())).collect();
        all.dedup();
        for check in self.unread_checks.iter().filter(|check| self.is_own_prefix(&check.prefix)) {
            let why = Omission::OutsideBodies(check.prefix.clone());
            if all.iter().all(|earlier| earlier.why != why) {
                all.push(at(check.line, why));
            }
        }
        all
    }

    pub(crate) fn is_own_prefix(&self, prefix: &str) -> bool {
        self.runs.iter().flat_map(|run| &run.prefixes).any(|own| own == prefix)
    }
}

impl fmt::Display for Omission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Omission::Mir => write!(f, "MIR tests are not read"),
            Omission::NotIr => write!(f, "it is not a test in LLVM IR"),
            Omission::NoRunLine => write!(f, "no RUN line checks amdgcn assembly from llc"),
            Omission::NoFunction => write!(f, "it defines no function"),
            Omission::LinkedFolder => write!(f, "a link to a folder is followed only if it is an argument"),
            Omission::Deleted => write!(f, "it is deleted"),
            Omission::Renamed(from) => write!(f, "it is {from} under a new name; `waveproof lit` checks it"),
            Omission::NoText => write!(f, "the patch has no plain hunk for it"),
            Omission::OtherOutput => write!(f, "this RUN line checks amdgcn code in another form than assembly"),
            Omission::OtherCommand => write!(f, "this RUN line checks no amdgcn assembly from llc"),
            Omission::NoFileCheck => write!(f, "this RUN line has no FileCheck; compile it with `lit --llc`"),
            Omission::RemovedRunLine => write!(f, "a RUN line for amdgcn is removed"),
            Omission::RemovedFunction(name) => write!(f, "the function `{name}` is removed"),
            Omission::OutsideBodies(prefix) => write!(f, "{prefix} lines outside the functions' bodies"),
        }
    }
}
