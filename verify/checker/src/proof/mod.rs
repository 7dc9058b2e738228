//! Proving that no input which the contract allows tells two programs apart.
//!
//! This says what [`testing`](crate::testing) calls a difference to a prover that knows only micro-ops. The prover's
//! models are guesses: one counts only if both sides, run on it, really differ.

mod claim;
mod inputs;
mod layout;
pub(crate) mod paths;
mod pointers;

use std::cell::LazyCell;

use waveproof_prove::{Budget, Claim, GaveUp, Guess, Outcome, Side};
pub use waveproof_prove::{Limit, Settings, Solver};
use waveproof_sim::reg::Reg;
use waveproof_sim::state::State;
use waveproof_sim::uop::{BlockId, Builder, Folding, Int};

use self::inputs::Inputs;
use self::layout::AddressSpace;
use crate::report::{Reason, Unproved};
use crate::testing::{Finding, Replay};
use crate::{Options, Pair};

/// How far loops are unrolled, in turn. The last is enough to visit each lane, or each bit of a mask.
const ITERATIONS: [u32; 3] = [2, 8, 65];
/// Where loops go on for longer, the first so many unrollings are each searched with this share of the budget.
const SEARCHED_UNROLLINGS: usize = 2;
const SEARCH_SHARE: u32 = 4;
/// Telling whether assumptions contradict each other takes at most this much work.
const CONTRADICTION: Settings = Settings::within(5_000_000);

/// What came of an attempt.
pub enum Proof {
    Proved,
    /// The sides differ on this input.
    Refuted(State),
    /// On some input they differ in a register that may be a temporary.
    Doubtful(Reason),
    /// Why there is none of these.
    Open(Unproved),
}

/// Whether some input gets a side to a block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    /// This one is valid, and does.
    By(State),
    Never,
    Undecided,
}

/// It may be vacuous: [`check`](crate::check()) first makes sure that some input is valid.
pub fn prove(pair: &Pair, options: &Options) -> Proof {
    let settings = &options.proof.unwrap_or_default();
    let limit = match settings.limit {
        Limit::Work(work) => Limit::Work(work / u64::from(SEARCH_SHARE)),
        Limit::Time(time) => Limit::Time(time / SEARCH_SHARE),
    };
    let search = |claim: &Claim| {
        let budget = Budget::new(limit).watched_by(&options.monitor);
        let found = decide(pair, claim, &Settings { enumeration: 0, limit, ..*settings }, &budget);
        found.ok().filter(|found| !matches!(found, Proof::Proved))
    };
    let whole = |claim: &Claim, budget: &Budget| decide(pair, claim, settings, budget);
    match unroll(pair, options, search, whole).unwrap_or_else(Proof::Open) {
        Proof::Proved if pair.memory.changes_cache_controls() => Proof::Open(Unproved::CacheControls),
        Proof::Proved if !pair.memory.copies.is_empty() => Proof::Open(Unproved::NanCopies),
        proof => proof,
    }
}

/// A script that is `unsat` only if the sides are equal, or the reason that there is none.
pub fn smt_lib(pair: &Pair, options: &Options) -> Result<String, Unproved> {
    let settings = Settings { enumeration: 0, solver: None, ..options.proof.unwrap_or_default() };
    let script = |claim: &Claim, budget: &Budget| {
        // Trying shows how many lanes the formula needs.
        _ = decide(pair, claim, &settings, budget);
        claim.smt_lib(&Budget::new(settings.limit))
    };
    unroll(pair, options, |_| None, script)
}

/// Gives `whole` the claim with its loops unrolled to their ends. On the way, `bounded` gets the claims that are only
/// of the inputs on which loops end early, and may answer in its place.
fn unroll<T>(
    pair: &Pair,
    options: &Options,
    bounded: impl Fn(&Claim) -> Option<T>,
    whole: impl Fn(&Claim, &Budget) -> Result<T, GaveUp>,
) -> Result<T, Unproved> {
    let settings = options.proof.unwrap_or_default();
    let (budget, mut endless) = (Budget::new(settings.limit).watched_by(&options.monitor), None);
    for (attempt, iterations) in ITERATIONS.into_iter().enumerate() {
        let answer = with_claim(pair, options.folding, iterations, &budget, |claim, _| {
            match (0..2).find_map(|side| Some((side, claim.runs[side].unfinished.first()?.0))) {
                Some((side, block)) if !claim.loops_end(&Settings { enumeration: 0, ..settings }, &budget) => {
                    let place = pair.subjects[side].location(pair.programs[side].blocks[block].instructions.start);
                    endless = Some(Unproved::Loop { place, iterations });
                    claim.assume_loops_end();
                    (attempt < SEARCHED_UNROLLINGS).then(|| bounded(claim)).flatten().map(Ok)
                }
                _ => Some(whole(claim, &budget).map_err(Unproved::GaveUp)),
            }
        });
        match answer {
            Ok(Some(answer)) => return answer,
            Ok(None) => {}
            Err(why) => return Err(endless.unwrap_or(Unproved::GaveUp(why))),
        }
    }
    Err(endless.expect("only a loop that goes on leaves no answer"))
}

fn with_claim<T>(
    pair: &Pair,
    folding: Folding,
    iterations: u32,
    budget: &Budget,
    then: impl for<'b> FnOnce(&mut Claim<'_, 'b>, &'b Builder) -> T,
) -> Result<T, GaveUp> {
    let (inputs, builder) = (&Inputs::of(pair.contract), &Builder::new(folding));
    let starts = [0, 1].map(|side| move |reg| inputs.start(builder, pair.mode(side), reg).id());
    let sides = [0, 1].map(|side| Side { program: &pair.programs[side], start: &starts[side] });
    let start = |reg| Int::new(builder, starts[0](reg));
    let layout = AddressSpace::of(pair);
    let mut claim = Claim::new(builder, &sides, claim::memory_rules(pair, &layout, &start), iterations, budget)?;
    claim::state(&mut claim, builder, pair, &start);
    Ok(then(&mut claim, builder))
}

fn decide(pair: &Pair, claim: &Claim, settings: &Settings, budget: &Budget) -> Result<Proof, GaveUp> {
    let (replay, mut found) = (LazyCell::new(|| Replay::new(pair)), None);
    let mut confirm = |guess: &Guess| {
        found = Inputs::of(pair.contract).candidates(pair, guess).find_map(|input| replay.finding(&input));
        found.is_some()
    };
    Ok(match claim.decide(settings, budget, &mut confirm)? {
        Outcome::Proved => Proof::Proved,
        Outcome::Refuted => match found.expect("an input was confirmed") {
            Finding::Different(input) | Finding::Fault(input) => Proof::Refuted(input),
            Finding::Inconclusive(reason) => Proof::Doubtful(reason),
        },
    })
}

/// Asks the solver for inputs that reach blocks of the sides. Each stands for the blocks that it was inlined as.
pub(crate) fn reach(pair: &Pair, targets: &[(usize, Vec<BlockId>)], work: u64) -> Vec<Reach> {
    let (replay, inputs) = (LazyCell::new(|| Replay::new(pair)), Inputs::of(pair.contract));
    let mut answers = vec![Reach::Undecided; targets.len()];
    for iterations in ITERATIONS.into_iter().take(SEARCHED_UNROLLINGS) {
        let open = answers.iter().filter(|answer| **answer == Reach::Undecided).count() as u64;
        let settings = Settings::within(work / open.max(2));
        let is_whole = with_claim(pair, Folding::On, iterations, &Budget::new(Limit::Work(work)), |claim, builder| {
            let is_whole = claim.loops_end(&settings, &Budget::new(settings.limit));
            claim.assume_loops_end();
            for ((side, blocks), answer) in targets.iter().zip(&mut answers).filter(|(_, it)| **it == Reach::Undecided)
            {
                let visits = claim.runs[*side].visits.iter().filter(|(block, _)| blocks.contains(block));
                let is_reached = visits.fold(builder.bit(false), |any, &(_, reached)| any | reached);
                let mut confirm = |guess: &Guess| {
                    let found = inputs.candidates(pair, guess).find(|input| replay.reaches(input, *side, blocks));
                    found.map(|input| *answer = Reach::By(input)).is_some()
                };
                if claim.find(is_reached, &settings, &Budget::new(settings.limit), &mut confirm) == Ok(Outcome::Proved)
                    && is_whole
                {
                    *answer = Reach::Never;
                }
            }
            is_whole
        });
        if is_whole != Ok(false) || !answers.contains(&Reach::Undecided) {
            break;
        }
    }
    answers
}

/// Whether it is proved that no input meets the conditions on the first registers.
pub fn is_contradictory(pair: &Pair) -> bool {
    let mut empty = pair.clone();
    empty.programs.fill(waveproof_sim::uop::Program::straight(
        pair.contract.target.wave(),
        Default::default(),
        Vec::new(),
    ));
    empty.observed.clear();
    find_input(&empty, false, &CONTRADICTION, &mut |_| false) == Ok(Outcome::Proved)
}

/// An input from the solver that is valid, and on which both sides run to their ends.
pub(crate) fn valid_input(pair: &Pair, settings: &Settings) -> Option<State> {
    let (replay, inputs, mut found) = (LazyCell::new(|| Replay::new(pair)), Inputs::of(pair.contract), None);
    // A model says nothing of the other lanes, and so the one that it speaks of had better be active.
    for in_active_lane in [pair.contract.descriptor.is_none(), false] {
        _ = find_input(pair, in_active_lane, settings, &mut |guess| {
            found = inputs.candidates(pair, guess).find(|input| replay.is_valid(input));
            found.is_some()
        });
        if found.is_some() || !in_active_lane {
            break;
        }
    }
    found
}

fn find_input(
    pair: &Pair,
    in_active_lane: bool,
    settings: &Settings,
    confirm: &mut dyn FnMut(&Guess) -> bool,
) -> Result<Outcome, GaveUp> {
    let (budget, inputs) = (Budget::new(settings.limit), Inputs::of(pair.contract));
    with_claim(pair, Folding::On, ITERATIONS[0], &budget, |claim, builder| {
        claim.assume_loops_end();
        let [low, high] = [Reg::ExecLo, Reg::ExecHi].map(|reg| inputs.start(builder, None, reg));
        let is_active = low.join(high).resize(pair.contract.target.wave().mask_words()).lane_bit();
        claim.find(builder.bit(!in_active_lane) | is_active, settings, &budget, confirm)
    })?
}
