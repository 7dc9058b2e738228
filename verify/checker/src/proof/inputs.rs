//! The inputs of a proof, and the states that its models stand for.

use std::collections::BTreeMap;

use waveproof_prove::{Guess, GuessedByte};
use waveproof_sim::expr::Assumed;
use waveproof_sim::memory::Location;
use waveproof_sim::reg::Reg;
use waveproof_sim::state::State;
use waveproof_sim::target::Wave;
use waveproof_sim::uop::{Builder, Int, KnownBits, Space};

use super::pointers;
use crate::Pair;
use crate::assume::Assumption;
use crate::contract::Contract;
use crate::testing::forget_constants;

pub struct Inputs<'a> {
    contract: &'a Contract,
    /// The bits that plain assumptions fix. As constants they simplify far more than as hypotheses.
    assumed: BTreeMap<Reg, KnownBits>,
}

impl<'a> Inputs<'a> {
    pub fn of(contract: &'a Contract) -> Inputs<'a> {
        let assumptions = contract.preconditions.assumptions().map(Assumption::expr);
        Inputs { contract, assumed: Assumed::from(assumptions, contract.target.wave()).bits }
    }

    /// A register at the start of a side with this MODE.
    pub fn start<'b>(&self, builder: &'b Builder, mode: Option<u32>, reg: Reg) -> Int<'b> {
        let known = mode.filter(|_| reg == Reg::Mode).map_or_else(|| self.known_bits(reg), KnownBits::exactly);
        match known.constant() {
            Some(value) => builder.word(value),
            None if known == KnownBits::default() => builder.read(reg),
            None => builder.read(reg) & u64::from(!(known.zeros | known.ones)) | u64::from(known.ones),
        }
    }

    /// The inputs to try for a guess. The lanes that it does not speak of may have to be switched off.
    pub fn candidates(&self, pair: &Pair, guess: &Guess) -> impl Iterator<Item = State> {
        let state = state_of(guess, self.contract.target.wave());
        let failing = guess.failing_lane.map_or(0, |lane| 1 << lane);
        let mut masks = [!0, guess.lanes, failing].map(|kept| state.exec() & kept).to_vec();
        masks.dedup();
        masks.into_iter().flat_map(move |mask| {
            let mut state = state.clone();
            state.set_exec(mask);
            self.complete(pair, state)
        })
    }

    /// The input that a model means, which leaves out whatever the proof took as constant. The prover need not have
    /// used every precondition, so in case that input is not valid, others like it follow.
    fn complete(&self, pair: &Pair, mut state: State) -> Vec<State> {
        let fixed = self.contract.preconditions.bits().keys().chain(self.assumed.keys()).copied();
        for reg in state.regs().chain(fixed).collect::<Vec<_>>() {
            for (lane, value) in state.values(reg).into_iter().enumerate() {
                state.set_lane(reg, lane, self.known_bits(reg).impose(value));
            }
        }
        forget_constants(pair, &mut state);
        let mut plainer = state.clone();
        pair.contract.descriptor.iter().for_each(|descriptor| pointers::separate(descriptor, &mut plainer.memory));
        pointers::move_arguments(pair.contract, &mut plainer);
        // The solver may take a product for any number, and so make up a grid that no launch has.
        let mut usual = plainer.clone();
        let chosen = plainer.regs().filter(|reg| !self.contract.preconditions.bits().contains_key(reg));
        chosen.filter(|reg| matches!(reg, Reg::Dispatch(_))).for_each(|reg| usual.remove(reg));
        let mut states = vec![state, plainer, usual];
        states.dedup();
        states
    }

    /// Where the two disagree no input is valid, and either will do.
    fn known_bits(&self, reg: Reg) -> KnownBits {
        // An assumption may set bits of MODE that are otherwise taken to be clear.
        let is_free = reg == Reg::Mode
            && self.contract.preconditions.assumptions().any(|it| it.registers().any(|other| other == reg));
        let fixed = if is_free { KnownBits::default() } else { self.contract.known_bits(reg) };
        let assumed = self.assumed.get(&reg).copied().unwrap_or_default();
        KnownBits { zeros: fixed.zeros | assumed.zeros & !fixed.ones, ones: fixed.ones | assumed.ones & !fixed.zeros }
    }
}

/// The lanes that a guess does not speak of get the failing lane's values.
fn state_of(guess: &Guess, wave: Wave) -> State {
    let mut state = State::new(wave);
    for &(reg, lane, value) in &guess.registers {
        if !state.has(reg) || lane == guess.failing_lane {
            state.set(reg, value);
        }
    }
    for &(reg, lane, value) in &guess.registers {
        lane.into_iter().for_each(|lane| state.set_lane(reg, lane as usize, value));
    }
    for &GuessedByte { space, address: [low, high], value, is_initial } in &guess.bytes {
        let at = match space {
            Space::Global => Location::global(u64::from(high) << 32 | u64::from(low)),
            _ => Location { space, bank: high, address: low.into() },
        };
        if is_initial || state.memory.word(at.word()).1 >> at.shift() & 1 == 0 {
            state.memory.write(at, &[value]);
        }
    }
    state
}
