//! Making a counterexample small: few lanes, and then simple values.

use waveproof_sim::engine::set_bits;
use waveproof_sim::layout;
use waveproof_sim::memory::Location;
use waveproof_sim::reg::{Dispatch, Reg};
use waveproof_sim::state::State;

use super::harness::Harness;
use super::limits::Limits;
use super::replay::Replay;
use crate::Pair;
use crate::memory_model::is_pointer;

/// Shrinking stops after this much of [`Harness::work`], or this many attempts.
const MAX_WORK: u64 = 10_000_000;
const MAX_ATTEMPTS: u32 = 10_000;

struct Shrinker<'a> {
    harness: Harness<'a>,
    best: State,
    /// The [force](super::trial::Trial::force) of the difference, which no change may lessen.
    force: u8,
    attempts: u32,
}

/// A simpler input on which the sides still differ.
pub fn shrink(pair: &Pair, input: State) -> State {
    let replay = Replay::new(pair);
    let (mut harness, trial) = replay.run(&input, false);
    // A change may make a loop endless, and is then of no use.
    let steps = harness.limits.steps - harness.sides[0].steps_left(0).min(harness.limits.steps);
    harness.limits.steps = Limits::ordinary(pair).steps.max(steps.saturating_add(steps / 4));
    let mut shrinker = Shrinker { harness, best: input, force: trial.force().max(1), attempts: 0 };
    // A second pass finds what the first made possible, such as a lower lane.
    for _ in 0..2 {
        shrinker.fewer_lanes();
        shrinker.usual_addresses();
        let regs: Vec<Reg> = shrinker.best.regs().filter(|&reg| !is_exec(reg, &shrinker.best)).collect();
        regs.iter().for_each(|&reg| shrinker.uniform_register(reg));
        shrinker.simpler_memory();
        regs.iter().for_each(|&reg| shrinker.simpler_register(reg));
    }
    shrinker.best
}

fn is_exec(reg: Reg, state: &State) -> bool {
    reg == Reg::ExecLo || reg == Reg::ExecHi && state.wave.mask_words() == 2
}

impl Shrinker<'_> {
    /// Keeps a change if the sides still differ with it.
    fn attempt(&mut self, change: impl FnOnce(&mut State)) -> bool {
        if self.attempts >= MAX_ATTEMPTS || self.harness.work() >= MAX_WORK {
            return false;
        }
        let mut candidate = self.best.clone();
        change(&mut candidate);
        if candidate == self.best {
            return true;
        }
        self.attempts += 1;
        let force = self.harness.trial(&candidate).force();
        if force >= self.force {
            (self.best, self.force) = (candidate, force);
        }
        force == self.force
    }

    fn fewer_lanes(&mut self) {
        if self.harness.compiled.pair.contract.descriptor.is_some() {
            return self.smaller_dispatch();
        }
        let lanes = self.best.wave.lanes();
        if !(0..lanes).any(|lane| self.attempt(|state| state.set_exec(1 << lane))) {
            for lane in (0..lanes).rev() {
                self.attempt(|state| {
                    state.set_exec(Some(state.exec() & !(1 << lane)).filter(|&rest| rest != 0).unwrap_or(state.exec()))
                });
            }
        }
        // A fault that needs an even number of lanes loses none of them singly.
        if self.best.exec().count_ones() > 2 {
            self.attempt(|state| state.set_exec(0b11));
        }
        // Move a lone lane down, with its values.
        if let [from] = set_bits(self.best.exec()).collect::<Vec<_>>()[..] {
            (0..from).any(|to| self.attempt(|state| move_lane(state, from, to)));
        }
    }

    fn smaller_dispatch(&mut self) {
        let set = |state: &mut State, field, value| state.set(Reg::Dispatch(field), value);
        self.attempt(|state| set(state, Dispatch::Wave, 0));
        for axis in (0..3).rev() {
            self.attempt(|state| set(state, Dispatch::Remainder(axis), 0));
            self.attempt(|state| set(state, Dispatch::Group(axis), 0));
            self.attempt(|state| {
                set(state, Dispatch::Groups(axis), state.get(Reg::Dispatch(Dispatch::Group(axis)), 0) + 1)
            });
            let size = self.best.get(Reg::Dispatch(Dispatch::GroupSize(axis)), 0);
            (1..size.min(65)).any(|smaller| self.attempt(|state| set(state, Dispatch::GroupSize(axis), smaller)));
        }
    }

    fn usual_addresses(&mut self) {
        let scratch = Dispatch::SCRATCH.as_slice();
        for fields in [&Dispatch::KERNARG, &Dispatch::APERTURES[..], scratch, &[Dispatch::Id(0), Dispatch::Id(1)]] {
            self.attempt(|state| fields.iter().for_each(|&field| state.remove(Reg::Dispatch(field))));
        }
    }

    /// Tries zero, and then one lane's value in every lane.
    fn uniform_register(&mut self, reg: Reg) {
        if !self.attempt(|state| state.set(reg, 0)) && reg.is_vector() {
            let lanes = set_bits(self.best.exec()).chain(0..self.best.wave.lanes());
            lanes.take(4).any(|lane| self.attempt(|state| state.set(reg, state.get(reg, lane))));
        }
    }

    fn simpler_register(&mut self, reg: Reg) {
        let values = self.best.values(reg);
        if values.iter().all(|&value| value == values[0]) {
            return self.simpler_value(values[0], |state, value| state.set(reg, value));
        }
        let lanes: Vec<usize> = (0..values.len()).collect();
        for lane in self.needed(&lanes, &|state, lane| state.set_lane(reg, lane, 0)) {
            self.simpler_value(values[lane], |state, value| state.set_lane(reg, lane, value));
        }
    }

    fn simpler_memory(&mut self) {
        // A kernel's pointers must stay valid.
        let arguments =
            self.harness.compiled.pair.contract.descriptor.iter().flat_map(|it| it.arguments.iter().flatten());
        let pointers = arguments
            .filter(|it| is_pointer(it))
            .flat_map(|it| (it.offset..it.offset.saturating_add(it.size.min(8))).step_by(4));
        let pinned: Vec<Location> =
            pointers.map(|offset| Location::global(layout::KERNARG + u64::from(offset))).collect();
        let mut words: Vec<Location> =
            self.best.memory.words().map(|(at, ..)| at).filter(|at| !pinned.contains(at)).collect();
        words.sort_unstable();
        for at in self.needed(&words, &|state, at| state.memory.remove_word(at)) {
            let (value, mask) = self.best.memory.word(at);
            self.simpler_value(value, |state, value| state.memory.set_word(at, value, mask));
        }
    }

    /// Clears as many of `places` as it can, by halves, and returns the rest.
    fn needed<T: Copy>(&mut self, places: &[T], clear: &dyn Fn(&mut State, T)) -> Vec<T> {
        match places {
            _ if self.attempt(|state| places.iter().for_each(|&place| clear(state, place))) => Vec::new(),
            [] | [_] => places.to_vec(),
            _ => {
                let (low, high) = places.split_at(places.len() / 2);
                let high = self.needed(high, clear);
                [self.needed(low, clear), high].concat()
            }
        }
    }

    /// Tries the values that are easiest to read, and then clears bits from the top.
    fn simpler_value(&mut self, mut value: u32, set: impl Fn(&mut State, u32)) {
        const ONE_AS_FLOAT: u32 = 0x3f80_0000;
        let floats = !self.harness.compiled.pair.contract.formats.is_empty();
        let plain = [0, 1, 2].into_iter().chain(floats.then_some(ONE_AS_FLOAT)).chain([1 << 31]);
        if plain.into_iter().any(|plain| self.attempt(|state| set(state, plain))) {
            return;
        }
        for bit in (0..32).rev() {
            if value >> bit & 1 == 1 && self.attempt(|state| set(state, value & !(1 << bit))) {
                value &= !(1 << bit);
            }
        }
    }
}

fn move_lane(state: &mut State, from: usize, to: usize) {
    state.set_exec(1 << to);
    for reg in state.regs().filter(|reg| reg.is_vector()).collect::<Vec<_>>() {
        let [moved, displaced] = [from, to].map(|lane| state.get(reg, lane));
        state.set_lane(reg, to, moved);
        state.set_lane(reg, from, displaced);
    }
}
