//! Applying rules within a block.
//!
//! A block is walked from its end, so the live registers are always at hand, and the largest pattern is tried before
//! any part of it. Each instruction in turn is the *root*, which a pattern's last line may match. `matcher` follows
//! def-use chains up from it, `encode` turns the replacement into valid instructions, and `place` finds where these can
//! stand so that every other instruction still reads what it did. Nothing looks further than [`REACH`] instructions
//! up, so the work is linear in the block's length.

mod block;
mod conditions;
mod encode;
mod matcher;
mod place;

use rustc_hash::FxHashMap;
use waveproof_sim::reg::{Reg, RegRange};
use waveproof_sim::target::Target;

pub(crate) use self::block::Rewriter;
pub use self::encode::instantiate;
use crate::line::Line;
use crate::rules::{RuleKind, RuleSet, Variant};

const REACH: usize = 128;

/// What a variable stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Regs(RegRange),
    Constant(u64),
}

/// The variants of some rules on one target.
#[derive(Debug)]
pub(crate) struct Catalogue {
    pub target: Target,
    /// By the mnemonic of the pattern's last line.
    rewrites: FxHashMap<&'static str, Vec<Variant>>,
    cases: Vec<Variant>,
}

impl Catalogue {
    pub fn new(rules: &RuleSet, target: Target) -> Catalogue {
        let mut catalogue = Catalogue { target, rewrites: FxHashMap::default(), cases: Vec::new() };
        for variant in rules.iter().flat_map(|rule| rule.variants(target)) {
            match (variant.rule.kind(), variant.pattern.last()) {
                (RuleKind::Rewrite, Some(last)) => catalogue.rewrites.entry(last.instruction.mnemonic).or_default(),
                _ => &mut catalogue.cases,
            }
            .push(variant);
        }
        catalogue
    }
}

/// A block, up to and including the root.
#[derive(Clone, Copy)]
struct Window<'w> {
    lines: &'w [Line],
}

impl Window<'_> {
    fn root(self) -> usize {
        self.lines.len() - 1
    }

    /// The lines in reach before one, nearest first.
    fn above(self, at: usize) -> impl Iterator<Item = usize> {
        (self.root().saturating_sub(REACH)..at).rev()
    }

    /// The line that wrote what a line finds in a register.
    fn producer(self, reg: Reg, at: usize) -> Option<usize> {
        self.above(at).find(|&index| self.lines[index].effect.writes.has(reg))
    }
}

/// Why a rule did not fire, from the furthest miss to the nearest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Obstacle<'v> {
    /// No instruction matches a line of the pattern, after this many did.
    Line(usize, &'v str),
    /// A clause does not hold, after this many did.
    Clause(usize, &'v str),
    NothingToAbsorb,
    Entangled,
    Fence(&'static str),
    NoFreeRegister,
    Unencodable(&'static str),
    Hazard(&'static str),
    Clobbered(Reg),
    StillUsed(Reg),
    NotSmaller,
    Outdone(&'v str),
    Refused,
}

impl Obstacle<'_> {
    fn describe(self, target: Target) -> String {
        match self {
            Obstacle::Line(0, text) => format!("its operands or modifiers do not match `{text}`"),
            Obstacle::Line(_, text) => format!("no instruction that leads to it matches `{text}`"),
            Obstacle::Clause(_, text) => format!("it is not known that {text}"),
            Obstacle::NothingToAbsorb => "no instruction that leads to it has the rule's shape".into(),
            Obstacle::Entangled => "its instructions share or reuse registers in a way that the rule does not".into(),
            Obstacle::Fence(mnemonic) => format!("`{mnemonic}` stands between its instructions"),
            Obstacle::NoFreeRegister => "no dead register is free within the function's register count".into(),
            Obstacle::Unencodable(mnemonic) => format!("{target} cannot encode `{mnemonic}` with these operands"),
            Obstacle::Hazard(hazard) => format!("the replacement would have a hazard on {target}: {hazard}"),
            Obstacle::Clobbered(reg) => format!("{reg} is overwritten before the replacement could read it"),
            Obstacle::StillUsed(reg) => format!("{reg} has another use"),
            Obstacle::NotSmaller => "the code would not get smaller, which its file asks for with `goal size`".into(),
            Obstacle::Outdone(rule) => format!("`{rule}` was applied instead"),
            Obstacle::Refused => "the rewrite did not pass its check".into(),
        }
    }
}
