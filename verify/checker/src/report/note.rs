//! What a report says besides its reason.

use derive_more::Display;
use strum::IntoStaticStr;

use super::{Reason, Unproved, Verdict};
use crate::subject::{SIDES, SourcePlace};

#[derive(Clone, Debug, Display, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Note {
    /// A further reason, which is a sentence by itself.
    Also(Reason),
    #[display("no trial reached these blocks of {}: {}", SIDES[*side], join(places, ", "))]
    BlocksNotRun { side: usize, places: Vec<SourcePlace> },
    #[display("there is no SMT-LIB for it: {_0}")]
    NoSmtLib(Unproved),

    #[display("a difference was found only {_0}")]
    OnlyInCorner(Corner),
    /// The corner is the last of those that were `excluded` for this verdict.
    #[display(
        "{}; with {} the verdict is {verdict}",
        Note::OnlyInCorner(*corner),
        join(excluded.iter().map(Corner::flag), " ")
    )]
    OutsideCorner { corner: Corner, excluded: Vec<Corner>, verdict: Verdict },
    #[display("no difference was found with code and data on page boundaries")]
    OnlyWhenPlaced,

    #[display("both sides lack waits, such as {_0}")]
    BothLackWaits(Reason),
    #[display("AFTER also lacks a wait: {_0}")]
    AlsoLacksWait(Reason),
    #[display("AFTER lacks a wait at {_0} more places")]
    MoreWaitsLost(usize),
    #[display("no trial reached the fault, so the input is merely a valid one")]
    MerelyValid,

    #[display("the IR may leave this undefined, but {_0}")]
    IrUnsupported(Reason),
    #[display("{} does what the IR does not allow", SIDES[*_0])]
    BreaksIr(usize),
    #[display("both sides order memory less than the IR asks, as in {_0}")]
    BothUnordered(Reason),

    #[display("`before` is the IR, and `after` is the code")]
    BeforeIsIr,
    #[display("{_0} is `before`: {_1}")]
    BeforeIsBody(String, Reason),
    #[display("llc did not get {}", _0.join(" "))]
    FlagsWithheld(Vec<String>),

    /// What each of a rule's variables is in the counterexample.
    #[display("{}", join(_0.iter().map(|(name, value)| format!("{name} is {value}")), ", "))]
    Legend(Vec<(String, String)>),
    #[display("`distinct {}` keeps the rule from applying there", _0.join(", "))]
    NeedsDistinct([String; 2]),
    #[display("it is proved with this line added: if {_0}")]
    NeedsCondition(String),
    #[display("no condition was found under which it can be proved")]
    NoCondition,
}

/// Inputs or results that the user may not care about.
#[derive(Clone, Copy, Debug, Display, PartialEq, Eq)]
pub enum Corner {
    #[display("when exec == 0")]
    NoActiveLane,
    #[display("in inactive lanes")]
    InactiveLanes,
    #[display("between one NaN and another")]
    Nans,
}

impl Corner {
    /// What leaves it out.
    fn flag(&self) -> &'static str {
        match self {
            Corner::NoActiveLane => "--assume 'exec != 0'",
            Corner::InactiveLanes => "--active-lanes",
            Corner::Nans => "--nan-equal",
        }
    }
}

impl Note {
    pub fn place(&self) -> Option<&SourcePlace> {
        match self {
            Note::BlocksNotRun { places, .. } => places.first(),
            Note::Also(reason)
            | Note::BothLackWaits(reason)
            | Note::AlsoLacksWait(reason)
            | Note::IrUnsupported(reason)
            | Note::BothUnordered(reason)
            | Note::BeforeIsBody(_, reason) => reason.nearest_place(),
            _ => None,
        }
    }
}

fn join(items: impl IntoIterator<Item: ToString>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}
