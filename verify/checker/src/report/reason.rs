//! Why a verdict is what it is.

use std::fmt;

use derive_more::Display;
use strum::IntoStaticStr;
use waveproof_sim::hazard::{self, Hazard};
use waveproof_sim::reg::Reg;

use super::{Difference, Obligation, OrderLapse, Unproved, Verdict};
use crate::subject::{Assembly, SourcePlace, Subject};

pub(super) const ONLY_IR_TELLS: &str =
    "assembly cannot tell whether that matters to other waves, but `--ir FILE.ll` can";

/// A cause, and the line that it is about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason {
    pub place: Option<SourcePlace>,
    pub cause: Box<Cause>,
}

#[derive(Clone, Debug, Display, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Cause {
    // Passes.
    #[display("equal for every input")]
    Equal,
    #[display("no difference in {_0} trials")]
    NoDifference(u64),
    #[display("{_0}; not proved: {_1}")]
    Unproved(Reason, Unproved),
    #[display("equal for every input, but not proved to wait wherever its addresses need it")]
    WaitsUnproved,
    #[display("the two are the same")]
    Identical,
    #[display("it is local, and is checked as part of its callers")]
    CheckedInCallers,
    #[display("no other module needs it, and AFTER leaves it out")]
    Discarded,
    #[display("the sides differ only where the IR allows it; against the IR, {_0}")]
    AllowedByIr(Reason),
    #[display("AFTER orders memory less than BEFORE, but as the IR asks; against the IR, {_0}")]
    OrderedAsIrAsks(Reason),

    // Differences.
    Differs(Box<Difference>),
    /// What is left of that when its values do not matter.
    #[display("the sides differ")]
    SidesDiffer,
    /// There is no `hazard` where only some addresses or indices need the wait.
    #[display("{problem}")]
    MissingWait {
        hazard: Option<hazard::Cause>,
        problem: String,
    },
    Unordered(OrderLapse),

    // What is beyond the model.
    Unmodelled(String),
    /// No valid input gets here.
    Undefined(String),
    Obligation(Obligation),
    #[display("BEFORE has no defined result on any input that gets to {_0}")]
    UndefinedOriginal(Reason),
    #[display("it is only in {_0}")]
    OnlyIn(String),
    #[display("this address is not made into a symbol's in full, and so the code may not work wherever it is loaded")]
    LooseAddress,
    #[display("the sides differ, but {_0} leads to data that the file does not have")]
    MissingData(SourcePlace),
    #[display("{_0}, but {_1} lacks the kernel's descriptor, which may not be the same")]
    MissingDescriptor(Reason, String),
    #[display("{_0}, and what linking makes of that is not modelled")]
    Linking(Reason),
    #[display("{_0} if a symbol of another file is aligned to only 4 bytes; pass the IR, which declares it, with --ir")]
    ForeignAlignment(Reason),
    #[display("the sides differ, but {_0}")]
    DoubtfulDifference(Reason),
    #[display(
        "{_0} differs, but may be a temporary; name the results with --ir FILE.ll or --live-out, or the temporaries \
         with --dead"
    )]
    MayBeTemporary(Reg),
    #[display(
        "the sides agree only if an approximate instruction is more accurate than AMD says; within its bound, {_0}"
    )]
    NeedsAccuracy(Reason),
    #[display("AMD does not say what these values of `cbsz`, `abid` and `blgp` do in this instruction")]
    UndocumentedModifier,
    #[display("{_0}, but that rests on the last bits of an approximate instruction, which hardware may give otherwise")]
    RestsOnLastBits(Reason),
    #[display("a difference did not replay without folding, which is a fault in waveproof")]
    DidNotReplay,

    // Trials that earn no pass.
    #[display("no valid trial; {_0}")]
    NoValidTrial(Reason),
    #[display("none was asked for")]
    NoneAskedFor,
    #[display("no valid input was found, but {_0}")]
    NoValidInput(Reason),
    #[display("no trial ran this block to a result that could show a difference; --assume can lead there")]
    BlockNotRun,
    #[display("the values agree, but no trial showed how this block orders memory; --assume can lead there")]
    OrderUnseen,
    #[display("on an input on which BEFORE ends, AFTER is still running after {_0} instructions")]
    AfterDidNotEnd(Count),
    #[display("AFTER went past the limit on stores and events")]
    AfterStoredTooMuch,
    #[display(
        "the sides differ once the counters of this loop have gone on by {_0} rounds, and no whole run got that far; \
         --assume can bound the loop"
    )]
    LateRound(Count),

    // Inputs that do not count.
    #[display("{_0} inputs were left out: {_1}")]
    LeftOut(Count, Reason),
    #[display("they do not meet the assumptions")]
    BreaksAssumptions,
    #[display("they do not meet \"{_0}\"")]
    BreaksPrecondition(String),
    #[display("lanes race for the same memory")]
    BeforeRaces,
    #[display("BEFORE was still running after {steps} instructions{}", match after_ends {
        Some(true) => ", but AFTER ends on the first of them",
        Some(false) => ", and AFTER does not end on the first of them either",
        None => "",
    })]
    BeforeDidNotEnd {
        steps: Count,
        after_ends: Option<bool>,
    },
    #[display("BEFORE went past the limit on stores and events")]
    BeforeStoredTooMuch,

    // What other waves may make of AFTER.
    #[display("{_0}; {ONLY_IR_TELLS}")]
    MayNeedWait(Reason),
    #[display("BEFORE may wait in a loop for another wave, and AFTER does not")]
    LostPolling,
    #[display("AFTER lacks a cache instruction or a wait for an event, and what other waves then see is not modelled")]
    LostFence,
    #[display("AFTER lacks this access with its cache bits, and what other waves then see is not modelled")]
    LostCoherence,
    #[display(
        "the other side makes this access across a barrier, a message or a cache instruction, and what other waves \
         then see is not modelled"
    )]
    Crossing,
    #[display("this plain access replaces an atomic, and so may race with other waves")]
    LostAtomic,
    #[display("this compare-and-swap is not in a loop, and so may lose to other waves")]
    LostRetry,
    #[display("this reads a word after its last use, which may have discarded it")]
    ReadAfterLastUse,
    #[display("this load is marked as a last use, unlike BEFORE's, and so may discard what was stored there")]
    NewLastUse,
    #[display("this repeats, widens or speculates a volatile or atomic access")]
    ExtraVolatile,
    #[display("the code lacks this volatile access, or stores another value")]
    LostVolatile,
    #[display("lanes race here that do not in BEFORE, and hardware does not say which wins")]
    AfterRaces,
    #[display("two waves of a group store to the same LDS here, where the IR has private memory")]
    SharedSlot,
    #[display("the sides differ if another wave writes this word {_0}")]
    Contention(Interference),
    #[display("the values are as the IR allows, but AFTER orders memory less than BEFORE")]
    OrdersLess,
    #[display("the IR asks for `{_0:.80}`, and the new body has fewer of it than the old")]
    LostInstruction(String),
    #[display("the new body lacks `{_0}` at that place among its cache instructions and cache bits")]
    LostCacheControl(String),
    #[display("the old body has {old} waits that end accesses to memory, and the new one {new}")]
    LostWaits {
        old: usize,
        new: usize,
    },

    // LLVM IR.
    #[display("this NaN is stored twice, and the copies differ in AFTER")]
    UnlikeCopies,
    #[display("{} and {} overlap, and whether the IR allows that is not modelled", _0[0], _0[1])]
    DoubtfulOverlap([SourcePlace; 2]),
    #[display("{_0}, and a signalling NaN allows several results, but no infinity")]
    SignallingNan(Reason),
    #[display("a volatile store to an `alloca` that nothing reads cannot be checked")]
    UnseenStore,
    #[display("the two functions do not take and return the same things")]
    OtherSignature,
    #[display(
        "the sides differ only where a copy meets poison, as when LLVM makes `llvm.memcpy` a load and a store of an \
         integer, which spreads one byte's to the others"
    )]
    CopiesPoison,
    #[display(
        "AFTER changes an atomic, a fence or a call with side effects, or moves an access across one, and what other \
         waves then see is not modelled"
    )]
    ChangesOrder,
    #[display("the sides differ if `@{_0:.80}` may hold anything and be pointed to, but it is local")]
    LocalVariable(String),
    #[display("the values agree, but AFTER {_0}, which cannot be checked")]
    UncheckedPromise(String),
    #[display(
        "the values agree, but AFTER uses `%{_0}` more often, and each use of undef may differ; mark it `noundef` or \
         freeze it"
    )]
    RepeatsUndef(String),
    #[display("AFTER ends on an input on which BEFORE runs on, in a loop that need not end")]
    OnlyAfterEnds,
    #[display("the values agree, but AFTER changes its linkage")]
    ChangesLinkage,
    #[display("AFTER {_0}, which no run can check")]
    ChangesSymbol(String),

    // LLVM's tests.
    /// Why a test has no code for a function.
    NoCode(String),
    #[display("the assembly cannot be read: {_0}")]
    Unreadable(String),
    #[display("{pass}, against {other} and not the IR, since {why}")]
    ComparedInstead {
        pass: Reason,
        other: String,
        why: Reason,
    },
    #[display("it differs from {other}, and the IR cannot say which is right: {why}")]
    BodiesDiffer {
        other: String,
        why: Reason,
    },
    #[display("its values are right, but it orders memory less than the old body, which no run can judge")]
    OrdersLessThanOld,

    // Rules.
    #[display("{forms} distinct forms on {targets} targets and wave sizes")]
    RuleHolds {
        forms: usize,
        targets: usize,
    },
    #[display("each case holds")]
    ShapeHolds,
    #[display("{_0}: {_1}")]
    InInstance(String, Reason),
    #[display("a case does not imply what its shape means")]
    CaseBreaksShape,
    #[display("it relies on the shape `{_0}`, whose verdict is {_1}")]
    ReliesOnShape(String, Verdict),
    #[display("its registers can coincide in too many ways; keep some apart with `distinct`")]
    TooManyOverlaps,
}

/// When another wave writes a word.
#[derive(Clone, Copy, Debug, Display, PartialEq, Eq)]
pub enum Interference {
    /// After each load that comes before the wave's own write.
    #[display("ahead of the compare-and-swap")]
    BeforeSwap,
    #[display("between two barriers")]
    AtEachBarrier,
    #[display("before it is loaded again")]
    BetweenLoads,
}

/// A number that [`Reason::generalized`] forgets.
#[derive(Clone, Copy, Debug, Display, PartialEq, Eq)]
pub enum Count {
    Exactly(u64),
    #[display("many")]
    Many,
}

impl Cause {
    pub fn at(self, place: impl Into<SourcePlace>) -> Reason {
        Reason { place: Some(place.into()), cause: Box::new(self) }
    }
}

impl From<Cause> for Reason {
    fn from(cause: Cause) -> Reason {
        Reason { place: None, cause: Box::new(cause) }
    }
}

/// The pattern of the causes that rest on another reason.
macro_rules! resting_on {
    ($inner:ident) => {
        Cause::Unproved($inner, _)
            | Cause::AllowedByIr($inner)
            | Cause::OrderedAsIrAsks($inner)
            | Cause::UndefinedOriginal($inner)
            | Cause::MissingDescriptor($inner, _)
            | Cause::Linking($inner)
            | Cause::ForeignAlignment($inner)
            | Cause::DoubtfulDifference($inner)
            | Cause::NeedsAccuracy($inner)
            | Cause::RestsOnLastBits($inner)
            | Cause::NoValidTrial($inner)
            | Cause::NoValidInput($inner)
            | Cause::LeftOut(_, $inner)
            | Cause::MayNeedWait($inner)
            | Cause::SignallingNan($inner)
            | Cause::ComparedInstead { why: $inner, .. }
            | Cause::BodiesDiffer { why: $inner, .. }
            | Cause::InInstance(_, $inner)
    };
}

impl Reason {
    pub fn rests_on_last_bits(&self) -> bool {
        matches!(*self.cause, Cause::RestsOnLastBits(_))
    }

    pub(crate) fn of_hazard(code: Assembly, hazard: &Hazard) -> Reason {
        let cause = Cause::MissingWait { hazard: Some(hazard.cause), problem: hazard.problem(code.module) };
        cause.at(code.location(hazard.instruction()))
    }

    /// The reason that this one rests on.
    pub fn inner(&self) -> Option<&Reason> {
        if let resting_on!(inner) = &*self.cause { Some(inner) } else { None }
    }

    /// Its own place, or else the nearest among what it rests on.
    pub fn nearest_place(&self) -> Option<&SourcePlace> {
        self.place.as_ref().or_else(|| match &*self.cause {
            Cause::Differs(difference) => difference.instruction(),
            Cause::MissingData(place) | Cause::DoubtfulOverlap([place, _]) => Some(place),
            Cause::Unproved(_, Unproved::Loop { place, .. }) => Some(place),
            _ => self.inner()?.nearest_place(),
        })
    }

    /// Without its places, counts and values, so that like ones can be counted.
    pub fn generalized(&self) -> Reason {
        let mut general = Reason { place: None, cause: self.cause.clone() };
        if let resting_on!(inner) = &mut *general.cause {
            *inner = inner.generalized();
        }
        match &mut *general.cause {
            cause @ Cause::Differs(_) => *cause = Cause::SidesDiffer,
            Cause::LeftOut(count, _)
            | Cause::AfterDidNotEnd(count)
            | Cause::LateRound(count)
            | Cause::BeforeDidNotEnd { steps: count, .. } => *count = Count::Many,
            _ => {}
        }
        general
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.place.iter().try_for_each(|place| write!(f, "{place}: "))?;
        write!(f, "{}", self.cause)
    }
}
