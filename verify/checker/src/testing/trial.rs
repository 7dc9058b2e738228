//! How a trial can come out.

use waveproof_sim::engine::set_bits;
use waveproof_sim::memory::Location;

use crate::memory_model::Lapse;
use crate::report::{Cause, Count, Interference, Observable, Reason, Seen};
use crate::{Difference, Pair};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trial {
    Equal,
    /// Something that is observed differs.
    Different,
    /// Nothing that is observed differs, but AFTER does what BEFORE gives it no right to.
    Fault(Fault),
    Suspect(Suspicion),
    /// Only this doubtful observation, and perhaps later ones, differ.
    Doubtful(usize),
    /// This side stopped at this halt, which is not modelled.
    Unmodelled {
        side: usize,
        halt: usize,
    },
    AfterDidNotEnd,
    AfterStoredTooMuch,
    Skipped(Skip),
}

impl Trial {
    /// Whether it says nothing of AFTER.
    pub fn is_left_out(self) -> bool {
        matches!(self, Trial::Skipped(_) | Trial::Unmodelled { side: 0, .. })
    }

    /// Above zero for a counterexample, and highest for the kind that is easiest to understand.
    pub fn force(self) -> u8 {
        match self {
            Trial::Different => 2,
            Trial::Fault(_) => 1,
            _ => 0,
        }
    }
}

/// The instructions are AFTER's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// It reads a page that BEFORE does not touch, and that may not be mapped.
    Page {
        address: u64,
        instruction: usize,
    },
    /// It writes a byte that BEFORE does not, and that another wave may be using.
    Store {
        at: Location,
        instruction: usize,
    },
    /// Two accesses meet that it promises to keep apart.
    Overlap([usize; 2]),
    /// A loop comes back to the same state, at this instruction.
    Hang(usize),
    Order(Lapse),
}

/// What may make AFTER wrong, for all that one wave's values can tell. The instructions are AFTER's unless a side is
/// given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Suspicion {
    /// The other side makes this access to global memory between other barriers or cache instructions.
    Crossing {
        side: usize,
        instruction: usize,
    },
    /// It lacks one of BEFORE's cache instructions.
    LostFence,
    /// This access of BEFORE goes past a cache, and AFTER has none like it.
    LostCoherence(usize),
    /// It makes a plain access to a word that BEFORE only updates atomically.
    LostAtomic(usize),
    /// It does not try this compare-and-swap again, as BEFORE does if another wave gets in between.
    LostRetry(usize),
    /// It reads what a load with `TH_LOAD_LU` may have discarded.
    Discarded(usize),
    /// It loads global memory with `TH_LOAD_LU`, where BEFORE does not.
    NewLastUse(usize),
    /// It lacks this volatile access of BEFORE's.
    LostVolatile(usize),
    /// It repeats, widens or speculates a volatile or atomic access.
    ExtraVolatile(usize),
    /// This store of BEFORE's writes a NaN that another does too, and AFTER's two differ.
    UnlikeCopies(usize),
    /// Its lanes race, where BEFORE's do not.
    Race(usize),
    /// The sides differ if other waves write what this side loads here.
    Contention {
        side: usize,
        instruction: usize,
        change: Interference,
    },
    /// They differ after a leap over so many rounds of this side's loop.
    LateRound {
        side: usize,
        instruction: usize,
        rounds: u64,
    },
    /// Two accesses meet that this side may have promised to keep apart.
    Overlap {
        side: usize,
        instructions: [usize; 2],
    },
    Order(Lapse),
}

/// Why an input does not count. Each is decided from BEFORE alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Skip {
    Assumption,
    /// BEFORE stopped at this halt.
    Undefined(usize),
    /// It breaks the precondition at this place among the pair's.
    Invalid(usize),
    /// This instruction's access races with another lane's.
    Race(usize),
    BeforeDidNotEnd,
    TooManyStores,
}

/// How a batch came out.
pub struct Outcomes {
    /// The mask of waves.
    pub equal: u16,
    pub others: Vec<(usize, Trial)>,
}

impl Outcomes {
    pub fn of(waves: u16, mut outcome: impl FnMut(usize) -> Trial) -> Outcomes {
        let trials = set_bits(waves.into()).map(|wave| (wave, outcome(wave)));
        let others: Vec<_> = trials.filter(|&(_, trial)| trial != Trial::Equal).collect();
        Outcomes { equal: others.iter().fold(waves, |equal, (wave, _)| equal & !(1 << wave)), others }
    }
}

impl Fault {
    pub fn describe(self, pair: &Pair) -> Difference {
        let place = |instruction| pair.subjects[1].location(instruction);
        let (what, before, after) = match self {
            Fault::Page { address, instruction } => {
                (Observable::Page(Location::global(address)), "untouched", Seen::ReadAt(place(instruction)))
            }
            Fault::Store { at, instruction } => {
                (Observable::Memory(at), "not written", Seen::WrittenAt(place(instruction)))
            }
            Fault::Overlap(instructions) => {
                (Observable::Overlap(instructions.map(place)), "allowed", "undefined".into())
            }
            Fault::Order(_) => (Observable::Order, "settled", "unordered".into()),
            Fault::Hang(instruction) => (Observable::End, "reached", Seen::LoopsAt(place(instruction))),
        };
        Difference::new(what, [before.into(), after])
    }
}

impl Suspicion {
    pub fn describe(self, pair: &Pair) -> Reason {
        let place = |side: usize, instruction| pair.subjects[side].location(instruction);
        match self {
            Suspicion::Order(lapse) => lapse.describe(pair.subjects),
            Suspicion::LostFence => Cause::LostFence.into(),
            Suspicion::LostCoherence(at) => Cause::LostCoherence.at(place(0, at)),
            Suspicion::Crossing { side, instruction } => Cause::Crossing.at(place(side, instruction)),
            Suspicion::LostAtomic(at) => Cause::LostAtomic.at(place(1, at)),
            Suspicion::LostRetry(at) => Cause::LostRetry.at(place(1, at)),
            Suspicion::Discarded(at) => Cause::ReadAfterLastUse.at(place(1, at)),
            Suspicion::NewLastUse(at) => Cause::NewLastUse.at(place(1, at)),
            Suspicion::ExtraVolatile(at) => Cause::ExtraVolatile.at(place(1, at)),
            Suspicion::LostVolatile(at) => Cause::LostVolatile.at(place(0, at)),
            Suspicion::UnlikeCopies(at) => Cause::UnlikeCopies.at(place(0, at)),
            Suspicion::Race(at) => Cause::AfterRaces.at(place(1, at)),
            Suspicion::Contention { side, instruction, change } => {
                Cause::Contention(change).at(place(side, instruction))
            }
            Suspicion::LateRound { side, instruction, rounds } => {
                Cause::LateRound(Count::Exactly(rounds)).at(place(side, instruction))
            }
            Suspicion::Overlap { side, instructions } => {
                Cause::DoubtfulOverlap(instructions.map(|at| place(side, at))).into()
            }
        }
    }
}
