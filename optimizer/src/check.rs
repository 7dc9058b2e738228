//! What the optimizer asks of whoever checks its rewrites.

use waveproof_sim::asm::Instruction;
use waveproof_sim::reg::Reg;
use waveproof_sim::target::Target;
use waveproof_sim::uop::{KnownBits, RegSet};

use crate::rules::Rule;

/// One rewrite, with its instructions gathered from among the others of their block.
#[derive(Clone, Debug)]
pub struct Rewrite<'r> {
    /// `None` for the removal of dead code.
    pub rule: Option<&'r Rule>,
    pub target: Target,
    pub before: Vec<Instruction>,
    pub after: Vec<Instruction>,
    /// The registers that they write and that are read afterwards. Of any other, only inactive lanes must be kept.
    pub observed: RegSet,
    /// What it relies on of the registers beforehand.
    pub known: Vec<(Reg, KnownBits)>,
    pub some_lane_active: bool,
}

/// A checker's answer. The last two give their reasons.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Check {
    Proved,
    Tested,
    /// There was no checker.
    Unchecked,
    Different(String),
    Unknown(String),
}

impl Check {
    /// Why the rewrite may not be applied.
    pub fn objection(&self) -> Option<&str> {
        match self {
            Check::Different(reason) | Check::Unknown(reason) => Some(reason),
            _ => None,
        }
    }

    /// Its name in a report.
    pub fn verdict(&self) -> &'static str {
        match self {
            Check::Proved => "proved",
            Check::Tested => "tested",
            Check::Unchecked => "unchecked",
            Check::Different(_) => "different",
            Check::Unknown(_) => "unknown",
        }
    }
}

/// Is asked about each rewrite before it is applied. `waveproof_verify::rules::RewriteChecker` tests and proves them.
pub trait Checker: Sync {
    fn check(&self, rewrite: &Rewrite) -> Check;
}

impl<F: Fn(&Rewrite) -> Check + Sync> Checker for F {
    fn check(&self, rewrite: &Rewrite) -> Check {
        self(rewrite)
    }
}
