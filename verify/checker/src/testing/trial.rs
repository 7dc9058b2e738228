//! How a trial can come out.

use waveproof_sim::engine::set_bits;
use waveproof_sim::memory::Location;

use super::contention::Change;
use crate::memory_model::Lapse;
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
        change: Change,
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
            Fault::Page { address, instruction } => (
                format!("the page of {}", Location::global(address)),
                "untouched",
                format!("read at {}", place(instruction)),
            ),
            Fault::Store { at, instruction } => {
                (at.to_string(), "not written", format!("written at {}", place(instruction)))
            }
            Fault::Overlap([first, second]) => {
                (format!("the overlap of {} and {}", place(first), place(second)), "allowed", "undefined".to_owned())
            }
            Fault::Order(_) => ("an earlier access".to_owned(), "settled", "unordered".to_owned()),
            Fault::Hang(instruction) => {
                ("the end".to_owned(), "reached", format!("never reached from {}", place(instruction)))
            }
        };
        Difference::new(what, [before.to_owned(), after])
    }
}

impl Suspicion {
    pub fn describe(self, pair: &Pair) -> String {
        let place = |side: usize, instruction| pair.subjects[side].location(instruction);
        match self {
            Suspicion::Order(lapse) => lapse.describe(pair),
            Suspicion::LostFence => {
                "AFTER lacks a cache instruction or a wait for an event, and what other waves then see is not modelled"
                    .into()
            }
            Suspicion::LostCoherence(instruction) => format!(
                "{}: AFTER lacks this access with its cache bits, and what other waves then see is not modelled",
                place(0, instruction)
            ),
            Suspicion::Crossing { side, instruction } => format!(
                "{}: the other side makes this access across a barrier, a message or a cache instruction, and what other waves then see is not modelled",
                place(side, instruction)
            ),
            Suspicion::LostAtomic(instruction) => {
                format!(
                    "{}: this plain access replaces an atomic, and so may race with other waves",
                    place(1, instruction)
                )
            }
            Suspicion::LostRetry(instruction) => {
                format!(
                    "{}: this compare-and-swap is not in a loop, and so may lose to other waves",
                    place(1, instruction)
                )
            }
            Suspicion::Discarded(instruction) => {
                format!("{}: this reads a word after its last use, which may have discarded it", place(1, instruction))
            }
            Suspicion::ExtraVolatile(instruction) => {
                format!("{}: this repeats, widens or speculates a volatile or atomic access", place(1, instruction))
            }
            Suspicion::LostVolatile(instruction) => {
                format!("{}: the code lacks this volatile access, or stores another value", place(0, instruction))
            }
            Suspicion::UnlikeCopies(instruction) => {
                format!("{}: this NaN is stored twice, and the copies differ in AFTER", place(0, instruction))
            }
            Suspicion::Race(instruction) => format!(
                "{}: lanes race here that do not in BEFORE, and hardware does not say which wins",
                place(1, instruction)
            ),
            Suspicion::Contention { side, instruction, change } => {
                let when = match change {
                    Change::BeforeSwap => "ahead of the compare-and-swap",
                    Change::AtEachBarrier => "between two barriers",
                    Change::BetweenLoads => "before it is loaded again",
                };
                format!("{}: the sides differ if another wave writes this word {when}", place(side, instruction))
            }
            Suspicion::LateRound { side, instruction, rounds } => format!(
                "{}: the sides differ once the counters of this loop have gone on by {rounds} rounds, and no whole run \
                 got that far; --assume can bound the loop",
                place(side, instruction)
            ),
            Suspicion::Overlap { side, instructions: [first, second] } => format!(
                "{} and {} overlap, and whether the IR allows that is not modelled",
                place(side, first),
                place(side, second)
            ),
        }
    }
}
