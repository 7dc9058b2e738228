//! Trials that leap over the middle of each loop, to reach rounds that no run has time for.
//!
//! A loop's *counters* change by the same step in each round, and so their values in any later round can be worked
//! out. Both sides leave out the same iterations: their counters go on, and all else stays as it was. Right code then
//! still agrees, but a counter, an index or a bound that has lost its high bits does not.
//!
//! Some pairs do not survive a leap, such as a loop and its closed form. So sizes start small and grow, and a
//! difference counts only if a whole run shows it too, or else casts doubt only if shorter leaps made none.

mod affine;
mod loops;
mod plan;
mod walk;

use std::cell::Cell;

use waveproof_sim::engine::{Machine, set_bits};
use waveproof_sim::memory::WaveMemory;
use waveproof_sim::reg::{Dispatch, Reg};
use waveproof_sim::state::State;
use waveproof_sim::uop::Space;

use self::loops::Probed;
use self::plan::{Plan, Stride};
pub use self::walk::Leap;
use self::walk::Walk;
use super::DEFAULT_WORK;
use super::compiled::Compiled;
use super::harness::Harness;
use super::hints::Hints;
use super::inputs::{Generator, constants};
use super::limits::Limits;
use super::stats::{Finding, TrialStats, Trials};
use super::trial::{Fault, Suspicion, Trial};
use crate::{Options, Pair};

/// The sizes of the inputs' numbers in turn, each with that of the longest leap. Small high words make the last.
const SIZE_BITS: [[u32; 2]; 14] = [
    [4, 6],
    [5, 7],
    [6, 8],
    [8, 10],
    [9, 11],
    [11, 13],
    [13, 15],
    [15, 17],
    [18, 20],
    [21, 23],
    [26, 28],
    [30, 32],
    [31, 32],
    [2, 35],
];
/// Where a loop is short, the sides may be paired wrongly now and then. Where it has this many rounds, not.
const SURELY_PAIRED: u64 = 256;
/// So many trials must agree to make up for a short leap that made a difference.
const AMENDS: u32 = 4;
/// A kind of trial is given up once so many long leaps have made a difference that was none.
const MAX_FALSE_LEADS: u32 = 3;
/// A loop that its data ends can be tried again on the same input, with a leap that changes next to nothing.
const SHORTEST_LEAP: u64 = 2;
/// How many bytes one round of an unrolled loop may cover.
const UNROLLED_REACH: u64 = 1 << 15;

struct Search<'a> {
    harness: Harness<'a>,
    stats: &'a mut TrialStats,
    sides: [Probed; 2],
    /// The work that is left for this size.
    fuel: Cell<u64>,
    /// In each kind of leap.
    trust: [Trust; 3],
    /// Whether any leap has made a difference that was none.
    has_misled: bool,
    /// The programs' own numbers, for a loop that its data ends to leap to.
    constants: Vec<u32>,
}

/// One kind of leap may mislead where another does not.
#[derive(Clone, Copy)]
enum Kind {
    Approximate,
    Exact,
    /// Over rising data, which the code may mask so that it rises only for a while.
    Rising,
}

impl Kind {
    fn of(is_approximate: bool, trials: &Trials, batch: u64, wave: usize) -> Kind {
        match is_approximate {
            true => Kind::Approximate,
            false if trials.generator.contents.is_ramp(trials.generator.scene(batch, wave)) => Kind::Rising,
            false => Kind::Exact,
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Trust {
    /// The trials that have yet to agree before leaps are trusted again.
    owed: u32,
    false_leads: u32,
}

impl Trust {
    fn is_lost(self) -> bool {
        self.false_leads >= MAX_FALSE_LEADS
    }
}

/// The blocks that leaps get to are added to the `stats`.
pub fn test(pair: &Pair, options: &Options, stats: &mut TrialStats) -> Option<Finding> {
    pair.programs[0].loops().next()?;
    let hints = Hints::of(pair);
    let compiled = Compiled::new(pair, Some(&hints));
    let [before, after] = pair.programs.each_ref().map(|program| Probed::new(program, &compiled.observed));
    let harness = Harness::new(&compiled, Limits::ordinary(pair));
    let (sides, constants) = ([before?, after?], constants(pair));
    let mut search =
        Search { harness, stats, sides, fuel: Cell::new(0), trust: Default::default(), has_misled: false, constants };
    let share = options.work.unwrap_or(DEFAULT_WORK) / SIZE_BITS.len() as u64;
    let (one_lane, ordinary) = (one_lane(pair), Generator::new(&compiled, &hints, options.seed, None));
    let end = SIZE_BITS.into_iter().zip((0..).step_by(3)).try_for_each(|([bits, leap_bits], first_batch)| {
        let sized = Generator::new(&compiled, &hints, options.seed, Some(bits));
        search.fuel.set(share + search.fuel.get() / 2);
        let kinds = [(&sized, Some(&one_lane)), (&ordinary, Some(&one_lane)), (&sized, None)];
        kinds.into_iter().zip(first_batch..).try_for_each(|((generator, given), batch)| {
            search.batch(&Trials { given, ..Trials::endless(generator) }, batch, 1 << leap_bits)
        })
    });
    end.err().map(|finding| *finding)
}

/// Each lane has its own carries and may have its own bound, so one alone is the quickest to follow.
pub(super) fn one_lane(pair: &Pair) -> State {
    let mut state = State::new(pair.contract.target.wave());
    match &pair.contract.descriptor {
        None => state.set_exec(1),
        Some(descriptor) if descriptor.required_group_size.is_some() => {}
        Some(_) => {
            state.set(Reg::Dispatch(Dispatch::Wave), 0);
            for axis in 0..3 {
                state.set(Reg::Dispatch(Dispatch::GroupSize(axis)), 1);
                state.set(Reg::Dispatch(Dispatch::Remainder(axis)), 0);
            }
        }
    }
    state
}

/// Each with its address and its size.
fn global_accesses(memory: &WaveMemory) -> impl Iterator<Item = (u64, u8)> {
    let footprint = memory.footprint();
    let global = footprint.accesses.iter().filter(|access| access.space == Space::Global);
    global.flat_map(|access| footprint.addresses(access).iter().map(|&address| (address, access.bytes)))
}

impl Search<'_> {
    fn batch(&mut self, trials: &Trials, batch: u64, horizon: u64) -> Result<(), Box<Finding>> {
        for wave in set_bits(trials.waves.into()) {
            if self.fuel.get() == 0 {
                break;
            }
            let has_steady_data = trials.generator.contents.is_steady(trials.generator.scene(batch, wave));
            if self.trust[Kind::of(!has_steady_data, trials, batch, wave) as usize].is_lost() {
                continue;
            }
            let stride = Stride { has_steady_data, ..self.stride(horizon, batch, wave as u64) };
            let Some((plan, outcome)) = self.trial(trials, batch, wave, stride) else { continue };
            let trust = &mut self.trust[Kind::of(plan.is_approximate, trials, batch, wave) as usize];
            if outcome == Trial::Equal {
                trust.owed = trust.owed.saturating_sub(1);
                self.stats.note_blocks(&self.harness, 1 << wave);
            } else if !trust.is_lost() {
                self.explain((&plan, outcome), trials, batch, wave, stride)?;
            }
        }
        Ok(())
    }

    fn stride(&self, horizon: u64, batch: u64, wave: u64) -> Stride {
        let near: Vec<u64> =
            self.constants.iter().map(|&it| it.into()).filter(|it| (16..horizon).contains(it)).collect();
        let aim = (wave % 2 == 1 && !near.is_empty()).then(|| near[(batch + wave / 2) as usize % near.len()]);
        Stride {
            horizon,
            open: aim.map_or(horizon.min(1 << 32) / 4 + 2 * wave, |round| round - 3),
            is_aimed: aim.is_some(),
            from_end: false,
            has_steady_data: false,
        }
    }

    /// Which rounds stand for each other is not known, and so the sides agree if they do counting from either end.
    fn trial(&mut self, trials: &Trials, batch: u64, wave: usize, stride: Stride) -> Option<(Plan, Trial)> {
        let first = self.attempt(trials, batch, wave, stride)?;
        if first.1 == Trial::Equal {
            return Some(first);
        }
        self.fuel.set(self.fuel.get().max(DEFAULT_WORK / 16));
        let second = self.attempt(trials, batch, wave, Stride { from_end: true, ..stride });
        let rounds = |plan: &Plan| plan.longest.map_or(0, |(rounds, ..)| rounds);
        let is_alike =
            |plan: &Plan| plan.leaps[0].len() >= first.0.leaps[0].len() && rounds(plan) >= rounds(&first.0) / 2;
        second.filter(|(plan, outcome)| *outcome == Trial::Equal && is_alike(plan)).or(Some(first))
    }

    /// The leaps, and how the trial comes out with them. `None` if there are none, or the input does not count.
    fn attempt(&mut self, trials: &Trials, batch: u64, wave: usize, stride: Stride) -> Option<(Plan, Trial)> {
        let work = self.harness.work();
        trials.fill(&mut self.harness, batch);
        (self.harness.meet_assumptions(1 << wave) != 0).then_some(())?;
        (0..2).for_each(|side| self.harness.start_side(side, 1 << wave, 0));
        let plan = Plan::of([0, 1].map(|side| self.walk(side, wave, stride.horizon)), stride);
        plan.longest.filter(|&(rounds, ..)| rounds <= stride.horizon && self.fuel.get() > 0)?;

        self.harness.leaps.clone_from(&plan.leaps);
        let outcome = trials.run(&mut self.harness, batch, 1 << wave).others.first().map(|&(_, trial)| trial);
        self.harness.leaps = Default::default();
        self.fuel.set(self.fuel.get().saturating_sub(self.harness.work() - work));
        let outcome = outcome.unwrap_or(Trial::Equal);
        let is_ramp = trials.generator.contents.is_ramp(trials.generator.scene(batch, wave));
        let misleads = match outcome {
            Trial::Fault(Fault::Page { address, .. }) => plan.is_uneven && self.is_near_before(wave, address),
            _ => is_ramp && self.splits_words(wave),
        };
        (!outcome.is_left_out() && !misleads).then_some((plan, outcome))
    }

    /// An unrolled loop runs a few more iterations around a leap than the other side does.
    fn is_near_before(&self, wave: usize, address: u64) -> bool {
        global_accesses(&self.harness.memories[0][wave]).any(|(at, _)| at.abs_diff(address) < UNROLLED_REACH)
    }

    /// Parts of rising words rise evenly only for a while.
    fn splits_words(&self, wave: usize) -> bool {
        let mut accesses = self.harness.memories_of(wave).into_iter().flatten().flat_map(global_accesses);
        accesses.any(|(address, bytes)| bytes < 4 || !address.is_multiple_of(4))
    }

    fn walk(&self, side: usize, wave: usize, horizon: u64) -> Walk<'_> {
        let (started, probed) = (&self.harness.sides[side], &self.sides[side]);
        let mut machine = Machine::new(probed.code.clone(), self.harness.simd);
        for (from, to) in probed.code.inputs().iter().filter_map(|&reg| started.reg(reg).zip(machine.reg(reg))) {
            (0..to.0.len()).for_each(|lane| to.set(0, lane, from.get(wave, lane)));
        }
        machine.start(1, self.harness.limits.steps);
        Walk::new(
            probed,
            machine,
            self.harness.memories[side].get(wave).cloned(),
            self.lanes(wave),
            horizon,
            &self.fuel,
        )
    }

    /// All of them, in a kernel whose groups have several.
    fn lanes(&self, wave: usize) -> u64 {
        let input = |reg| self.harness.input(reg, wave);
        if self.harness.compiled.pair.contract.descriptor.is_some() {
            let is_alone = (0..3).all(|axis| input(Reg::Dispatch(Dispatch::GroupSize(axis))).is_none_or(|it| it == 1));
            return if is_alone { 1 } else { !0 };
        }
        u64::from(input(Reg::ExecHi).unwrap_or(0)) << 32 | u64::from(input(Reg::ExecLo).unwrap_or(!0))
    }

    /// Finds out whether it is the leaps or the sides that are to blame for a difference.
    fn explain(
        &mut self,
        (plan, outcome): (&Plan, Trial),
        trials: &Trials,
        batch: u64,
        wave: usize,
        stride: Stride,
    ) -> Result<(), Box<Finding>> {
        let (compiled, (rounds, side, head)) = (self.harness.compiled, plan.longest.unwrap_or_default());
        let mut whole = Harness::new(compiled, Limits::LONG);
        let stats = TrialStats::of_batches(&mut whole, &Trials { waves: 1 << wave, ..*trials }, batch..batch + 1);
        if stats.is_refuted() {
            return stats.finding.map_or(Ok(()), |finding| Err(finding.into()));
        }
        let first_block = &compiled.pair.programs[side].blocks[head].instructions;
        let steps = u64::from(Limits::LONG.steps - whole.sides[side].steps_left(wave));
        let is_contradicted = stats.valid > 0 && steps / first_block.len().max(1) as u64 > rounds;
        let is_invalid = stats.valid == 0 && stats.endless == [false; 2] && !whole.is_full(wave);
        // The rounds that BEFORE left out may have touched the page.
        if is_invalid || is_contradicted && matches!(outcome, Trial::Fault(Fault::Page { .. })) {
            self.fuel.set(self.fuel.get().saturating_sub(stats.work));
            return Ok(());
        }

        // Lanes that end in different rounds are out of step where a loop is unrolled, or where data ends it.
        if !self.lanes(wave).is_power_of_two() && (plan.is_uneven || stats.valid > 0 && !is_contradicted) {
            self.fuel.set(self.fuel.get().saturating_sub(stats.work));
            return Ok(());
        }

        self.fuel.set(self.fuel.get().max(DEFAULT_WORK / 16));
        let differs_sooner = |(short, outcome): (Plan, Trial)| outcome != Trial::Equal && short.longest < plan.longest;
        let shortest = Stride { open: SHORTEST_LEAP, ..stride };
        let is_spurious = is_contradicted || self.trial(trials, batch, wave, shortest).is_some_and(differs_sooner);
        let kind = Kind::of(plan.is_approximate, trials, batch, wave);
        let is_trusted = |kind: Kind| self.trust[kind as usize] == Trust::default();
        // What misleads over level data does so over rising data too.
        let is_trusted = is_trusted(kind) && (!matches!(kind, Kind::Rising) || is_trusted(Kind::Exact));
        // The data may have ended the loop sooner, or the sides may have left out other data.
        let is_weak = stats.valid > 0 || plan.is_uneven && plan.is_approximate;
        if !is_spurious && is_trusted && !(is_weak && self.has_misled) {
            let suspicion = Suspicion::LateRound { side, instruction: first_block.start, rounds };
            return Err(Finding::Inconclusive(suspicion.describe(compiled.pair)).into());
        }
        self.fuel.set(self.fuel.get().saturating_sub(stats.work));
        self.has_misled = true;
        let false_leads = if stats.valid > 0 { u32::from(rounds >= SURELY_PAIRED) } else { MAX_FALSE_LEADS };
        let trust = &mut self.trust[kind as usize];
        *trust = Trust { owed: AMENDS, false_leads: trust.false_leads + false_leads };
        Ok(())
    }
}
