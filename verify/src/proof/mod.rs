//! Proving that no input which the contract allows tells two programs apart.
//!
//! This says what [`testing`](crate::testing) calls a difference to a prover that knows only micro-ops. The prover's
//! models are guesses: one counts only if both sides, run on it, really differ.

mod claim;
mod inputs;
mod pointers;

use std::cell::LazyCell;

use waveproof_prove::{Budget, Claim, GaveUp, Outcome, Side};
pub use waveproof_prove::{Limit, Progress, Settings, Solver};
use waveproof_sim::layout;
use waveproof_sim::state::State;
use waveproof_sim::uop::{Builder, Folding, Graph, Int, Program};

use self::inputs::Inputs;
use crate::contract::Contract;
use crate::subject::mode_of;
use crate::testing::{Finding, Replay};
use crate::{Pair, Subject};

/// How far loops are unrolled, in turn. The last is enough to visit each lane, or each bit of a mask.
const ITERATIONS: [u32; 3] = [2, 8, 65];
/// Telling whether assumptions contradict each other takes at most this much work.
const CONTRADICTION: Settings = Settings::within(5_000_000);

/// What came of an attempt.
pub enum Proof {
    Proved,
    /// The sides differ on this input.
    Refuted(State),
    /// On some input they differ in a register that may be a temporary.
    Doubtful(String),
    /// Why there is none of these.
    Open(String),
}

/// It may be vacuous: [`check`](crate::check()) first makes sure that some input is valid.
pub fn prove(pair: &Pair, folding: Folding, settings: &Settings) -> Proof {
    with_claim(pair, folding, settings, |claim, budget| decide(pair, claim, settings, budget))
        .unwrap_or_else(Proof::Open)
}

/// A script that is `unsat` only if the sides are equal, or the reason that there is none.
pub fn smt_lib(pair: &Pair, folding: Folding, settings: &Settings) -> Result<String, String> {
    with_claim(pair, folding, settings, |claim, budget| {
        // Trying shows how many lanes the formula needs.
        _ = decide(pair, claim, &Settings { enumeration: 0, solver: None, ..*settings }, budget);
        claim.smt_lib(&Budget::new(settings.limit))
    })
}

/// States the claim, with its loops unrolled to their ends.
fn with_claim<T>(
    pair: &Pair,
    folding: Folding,
    settings: &Settings,
    then: impl FnOnce(&Claim, &Budget) -> Result<T, GaveUp>,
) -> Result<T, String> {
    let (inputs, budget, mut endless) = (&Inputs::of(pair.contract), Budget::new(settings.limit), String::new());
    for iterations in ITERATIONS {
        let builder = &Builder::new(folding);
        let starts = [0, 1].map(|side| move |reg| inputs.start(builder, pair.mode(side), reg).id());
        let sides = [0, 1].map(|side| Side {
            program: &pair.programs[side],
            start: &starts[side],
            image: pair.subjects[side].image(),
            runtime: if pair.contract.descriptor.is_some() { layout::RUNTIME } else { 0..0 },
        });
        let mut claim = match Claim::new(builder, &sides, iterations, &budget) {
            Ok(claim) => claim,
            Err(why) => return Err(if endless.is_empty() { explain(why) } else { endless }),
        };
        claim::state(&mut claim, builder, pair, &|reg| Int::new(builder, starts[0](reg)));
        match (0..2).find_map(|side| Some((side, claim.runs[side].unfinished.first()?.0))) {
            Some((side, block)) if !claim.loops_end(&Settings { enumeration: 0, ..*settings }, &budget) => {
                let place = pair.subjects[side].location(pair.programs[side].blocks[block].instructions.start);
                endless = format!("the loop at {place} may go round more than {iterations} times");
            }
            _ => return then(&claim, &budget).map_err(explain),
        }
    }
    Err(endless)
}

fn decide(pair: &Pair, claim: &Claim, settings: &Settings, budget: &Budget) -> Result<Proof, GaveUp> {
    let (replay, mut found) = (LazyCell::new(|| Replay::new(pair)), None);
    let mut confirm = |guess: State| {
        let input = Inputs::of(pair.contract).complete(pair, guess);
        found = input.and_then(|input| replay.finding(&input));
        found.is_some()
    };
    Ok(match claim.decide(settings, budget, &mut confirm)? {
        Outcome::Proved => Proof::Proved,
        Outcome::Refuted => match found.expect("an input was confirmed") {
            Finding::Different(input) => Proof::Refuted(input),
            Finding::Inconclusive(reason) => Proof::Doubtful(reason),
        },
    })
}

/// Whether it is proved that no input meets the assumptions.
pub fn is_contradictory(before: &dyn Subject, contract: &Contract) -> bool {
    meet_assumptions(before, contract, &CONTRADICTION, &mut |_| false) == Ok(Outcome::Proved)
}

/// Whether the solver finds an input that meets the assumptions, and on which both sides run to their ends.
pub(crate) fn finds_valid_input(pair: &Pair, settings: &Settings) -> bool {
    let (replay, inputs) = (LazyCell::new(|| Replay::new(pair)), Inputs::of(pair.contract));
    let mut is_valid = |guess| inputs.complete(pair, guess).is_some_and(|input| replay.is_valid(&input));
    meet_assumptions(pair.subjects[0], pair.contract, settings, &mut is_valid) == Ok(Outcome::Refuted)
}

/// Decides the claim that no input meets the assumptions.
fn meet_assumptions(
    before: &dyn Subject,
    contract: &Contract,
    settings: &Settings,
    confirm: &mut dyn FnMut(State) -> bool,
) -> Result<Outcome, GaveUp> {
    let (builder, inputs, budget) = (&Builder::new(Folding::On), Inputs::of(contract), Budget::new(settings.limit));
    let program = Program::straight(contract.target.wave(), Graph::default(), Vec::new());
    let start = |reg| inputs.start(builder, mode_of(before, contract), reg);
    let start_id = |reg| start(reg).id();
    let sides =
        [(); 2].map(|()| Side { program: &program, start: &start_id, image: Default::default(), runtime: 0..0 });
    let mut claim = Claim::new(builder, &sides, 0, &budget)?;
    contract.assumptions.iter().for_each(|assumption| claim.assume(assumption.holds(builder, &start)));
    claim.fails_if(builder.bit(true), String::new);
    claim.decide(settings, &budget, confirm)
}

fn explain(why: GaveUp) -> String {
    match why {
        GaveUp::OutOfBudget => "the prover ran out of budget; --timeout SECONDS gives it longer".into(),
        GaveUp::Enumerable { bits } => {
            format!("the prover ran out of budget, but only {bits} input bits matter; --exhaustive tries them all")
        }
        GaveUp::Unconfirmed(failure) => format!("the prover could not rule out that {failure}"),
        GaveUp::Unsupported(reason) => reason,
    }
}
