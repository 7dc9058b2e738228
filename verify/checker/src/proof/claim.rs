//! The contract, in the prover's terms. It may assume less and ask more than a trial does, and never the reverse.

use waveproof_prove::{Claim, Emitted, Frame, Layout, MemoryRules};
use waveproof_sim::expr::Assumed;
use waveproof_sim::reg::Reg;
use waveproof_sim::uop::{Builder, Ending, HaltKind, Int};

use crate::assume::Assumption;
use crate::contract::{Contract, FRAME_BYTES, Kind, STACK_POINTER};
use crate::{Pair, SIDES};

const MAX_EVENT_PAIRS: usize = 1024;

/// Here and below, `start` gives BEFORE's registers at the start.
pub fn memory_rules<'p, 'b>(pair: &'p Pair, layout: &'p dyn Layout, start: &dyn Fn(Reg) -> Int<'b>) -> MemoryRules<'p> {
    let contract = pair.contract;
    let frame = || Frame {
        start: (start(STACK_POINTER) >> u64::from(contract.stack_shift)).id(),
        bytes: FRAME_BYTES as u32,
        pointer: STACK_POINTER,
    };
    let assumed = Assumed::from(pair.preconditions.assumptions().map(Assumption::expr), contract.target.wave());
    MemoryRules {
        model: &*pair.memory,
        layout,
        frame: (contract.kind == Kind::Function).then(frame),
        has_active_lane: assumed.some_lane_active || contract.descriptor.is_some(),
    }
}

pub fn state<'b>(claim: &mut Claim<'_, 'b>, builder: &'b Builder, pair: &Pair, start: &dyn Fn(Reg) -> Int<'b>) {
    let contract = pair.contract;
    pair.preconditions.conditions(contract.target, builder, start).into_iter().for_each(|holds| claim.assume(holds));
    halts(claim, pair);

    let ends_by = |claim: &Claim<'_, 'b>, side: usize, ending| {
        let ways = claim.runs[side].endings.iter();
        // A wave that ends in no other way has halted or is still running, which is a failure of its own.
        match ways.clone().all(|&(other, _)| other == ending) {
            true => builder.bit(true),
            false => ways.filter(|&&(other, _)| other == ending).fold(builder.bit(false), |any, &(_, path)| any | path),
        }
    };
    for ending in [Ending::RanOffEnd, Ending::Returned, Ending::Terminated] {
        claim.fails_if(ends_by(claim, 0, ending) ^ ends_by(claim, 1, ending), || "the sides end differently".into());
    }
    let has_registers = !ends_by(claim, 0, Ending::Terminated);
    for observed in &pair.observed {
        let differs =
            observed.differs(contract.target.wave(), start, [&|reg| claim.end(0, reg), &|reg| claim.end(1, reg)]);
        claim.fails_if(has_registers & differs, || format!("{} differs", observed.reg));
    }
    events(claim, builder, contract);
}

/// An input on which BEFORE is undefined does not count. Any other halt stands in the way of a proof.
fn halts(claim: &mut Claim, pair: &Pair) {
    let mut excluded = Vec::new();
    for (side, name) in SIDES.into_iter().enumerate() {
        for (index, stops) in claim.runs[side].halts.clone() {
            let halt = &pair.programs[side].halts[index];
            if side == 0 && halt.kind == HaltKind::Undefined {
                claim.assume(!stops);
                excluded.push(stops.id());
            } else if !excluded.contains(&stops.id()) {
                claim.fails_if(stops, || format!("{name} stops at {}", pair.describe(side, halt)));
            }
        }
    }
}

/// Events that take the same place in their sides' orders must be alike.
fn events<'b>(claim: &mut Claim<'_, 'b>, builder: &'b Builder, contract: &Contract) {
    let unlike = |a: &Emitted<'b>, b: &Emitted<'b>| {
        contract.events_differ([a.event, b.event], [a.active, b.active], [a.value, b.value])
    };
    let mut failures = vec![claim.event_count(0).ne(claim.event_count(1))];
    let [before, after] = claim.runs.each_ref().map(|run| &run.events);
    if before.len() * after.len() > MAX_EVENT_PAIRS {
        // Being alike one by one is more than is needed, and quicker to say.
        failures.push(builder.bit(before.len() != after.len()));
        failures.extend(before.iter().zip(after).map(|(a, b)| a.happens ^ b.happens | a.happens & unlike(a, b)));
    } else {
        for (a, b) in before.iter().flat_map(|a| after.iter().map(move |b| (a, b))) {
            let meet = a.position.eq(b.position) & a.happens & b.happens;
            failures.extend((meet.constant() != Some(false)).then(|| meet & unlike(a, b)));
        }
    }
    failures.into_iter().for_each(|failure| claim.fails_if(failure, || "the events differ".into()));
}
