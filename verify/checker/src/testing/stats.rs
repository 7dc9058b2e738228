//! What a stretch of trials found.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use waveproof_sim::engine::{WAVES, set_bits};
use waveproof_sim::memory::{Bytes, WaveMemory};
use waveproof_sim::state::State;
use waveproof_sim::uop::Space;

use super::contention::Contended;
use super::harness::Harness;
use super::inputs::Generator;
use super::trial::{Outcomes, Skip, Trial};
use super::{contention, reloads};
use crate::contract::Contract;
use crate::report::{Cause, Count, Interference, Reason};

/// In so many of the first batches, the trials that BEFORE does not end are looked into.
const SPINNING_BATCHES: u64 = 4;

/// The work that is spent on programs that do not end, in the hope of a better answer than that.
const ENDLESS_WORK: u64 = 2_000_000;

#[derive(Clone, Debug)]
pub enum Finding {
    Different(State),
    /// The values agree on this input, but AFTER faults or hangs.
    Fault(State),
    /// Something stands in the way of a pass.
    Inconclusive(Reason),
}

impl Finding {
    fn force(&self) -> u8 {
        match self {
            Finding::Different(_) => 2,
            Finding::Fault(_) => 1,
            Finding::Inconclusive(_) => 0,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct TrialStats {
    /// How many inputs both sides ran on to the end.
    pub valid: u64,
    /// The first of the most forceful kind.
    pub finding: Option<Finding>,
    /// How many inputs did not count, by reason.
    pub(crate) skipped: Vec<(Reason, u64)>,
    pub work: u64,
    /// Whether each side was still running on some input.
    pub(crate) endless: [bool; 2],
    /// Whether AFTER ended on the first input on which BEFORE did not.
    pub only_after_ends: bool,
    /// Whether BEFORE read a word again that other waves may have written meanwhile.
    pub(crate) rereads: bool,
    /// For each side and block, whether a valid trial ran it and could have shown a difference.
    pub(crate) reached: [Vec<bool>; 2],
}

/// Which trials to run.
#[derive(Clone, Copy)]
pub(super) struct Trials<'a> {
    pub generator: &'a Generator<'a>,
    /// Only so many exist in all, and each batch has only these waves.
    pub count: u64,
    pub waves: u16,
    /// What every trial is given. The rest of its input is generated.
    pub given: Option<&'a State>,
    /// Whether some are run again, with other waves writing what they read.
    pub with_other_waves: bool,
}

impl TrialStats {
    /// Runs batches up to the first difference.
    pub(super) fn of_batches(harness: &mut Harness, trials: &Trials, batches: Range<u64>) -> TrialStats {
        let (pair, work_before, is_first) = (harness.compiled.pair, harness.work(), batches.start == 0);
        let reached = pair.programs.each_ref().map(|program| vec![false; program.blocks.len()]);
        let (mut stats, mut skipped) = (TrialStats { reached, ..TrialStats::default() }, BTreeMap::<Skip, u64>::new());
        for batch in batches {
            let Outcomes { equal, others } = trials.run(harness, batch, trials.waves_of(batch));
            stats.note_agreement(harness, trials, batch, equal);
            if trials.with_other_waves && harness.compiled.may_contend && batch < SPINNING_BATCHES {
                stats.judge_spinning(harness, trials, batch, &others);
            }
            stats.note_endless(harness, &others, is_first);
            for (wave, outcome) in others {
                let why = stats.note_outcome(harness, outcome, |harness| trials.capture(harness, batch, wave));
                why.into_iter().for_each(|why| *skipped.entry(why).or_default() += 1);
            }
            stats.work = harness.work() - work_before;
            if stats.is_settled() || stats.has_given_up_on_after() {
                break;
            }
        }
        stats.only_after_ends = harness.compiled.only_before_is_endless.get() == Some(&true);
        skipped.into_iter().for_each(|(why, count)| stats.leave_out(describe_skip(harness, why), count));
        stats
    }

    fn note_agreement(&mut self, harness: &mut Harness, trials: &Trials, batch: u64, equal: u16) {
        self.valid += u64::from(equal.count_ones());
        self.note_blocks(harness, equal);
        if trials.with_other_waves && harness.compiled.may_contend && (batch < 8 || batch.is_multiple_of(4)) {
            let plan = reloads::plan(harness, batch, equal);
            self.contend(harness, trials, batch, equal);
            self.rereads |= !plan.is_empty();
            let suspicion = reloads::judge(harness, plan, |harness, waves| trials.run(harness, batch, waves));
            let found = suspicion.map(|it| Finding::Inconclusive(it.describe(harness.compiled.pair)));
            self.finding = self.finding.take().or(found);
        }
    }

    /// Where BEFORE waits for another wave, AFTER must wait too, and agree with it once that wave has written.
    fn judge_spinning(&mut self, harness: &mut Harness, trials: &Trials, batch: u64, outcomes: &[(usize, Trial)]) {
        let pair = harness.compiled.pair;
        let endless = outcomes.iter().filter(|(_, outcome)| *outcome == Trial::Skipped(Skip::BeforeDidNotEnd));
        let endless = endless.fold(0, |all, (wave, _)| all | 1 << wave);
        if endless == 0 || self.finding.is_some() {
            return;
        }
        let memory = |wave: usize| harness.memories[0].get(wave).filter(|_| endless >> wave & 1 == 1);
        let polled = (0..WAVES).map(|wave| memory(wave).map(|it| contention::polled(pair, it)).unwrap_or_default());
        let polled: Vec<_> = polled.collect();
        let ended = harness.run_side(1, endless, harness.limits.steps);
        if ended != 0 && harness.spins(ended.trailing_zeros() as usize) {
            self.finding = Some(Finding::Inconclusive(Cause::LostPolling.into()));
        } else {
            self.run_contended(harness, trials, batch, polled);
        }
    }

    /// Among the first trials, it also sees whether AFTER ends where BEFORE does not.
    fn note_endless(&mut self, harness: &mut Harness, outcomes: &[(usize, Trial)], is_first: bool) {
        let [before, after] = [Trial::Skipped(Skip::BeforeDidNotEnd), Trial::AfterDidNotEnd]
            .map(|wanted| outcomes.iter().find(|(_, outcome)| *outcome == wanted));
        if let Some((wave, _)) = before.filter(|_| is_first) {
            let (compiled, steps) = (harness.compiled, harness.limits.steps);
            compiled.only_before_is_endless.get_or_init(|| harness.run_side(1, 1 << wave, steps) != 0);
        }
        self.endless = [self.endless[0] || before.is_some(), self.endless[1] || after.is_some()];
    }

    /// Keeps what a trial found, if that beats the finding so far, or says why its input does not count.
    fn note_outcome(
        &mut self,
        harness: &mut Harness,
        outcome: Trial,
        capture: impl FnOnce(&mut Harness) -> State,
    ) -> Option<Skip> {
        if let Trial::Skipped(why) = outcome {
            return Some(why);
        }
        if self.finding.as_ref().is_some_and(|it| it.force() >= outcome.force()) {
            return None;
        }
        let input = capture(harness);
        let stray = harness.stray_pointer(&input);
        if stray.is_none() {
            self.valid += u64::from(outcome.force() > 0);
            self.finding = finding(harness, input, outcome);
        }
        stray
    }

    fn leave_out(&mut self, why: Reason, count: u64) {
        match self.skipped.iter_mut().find(|(known, _)| *known == why) {
            Some((_, total)) => *total += count,
            None => self.skipped.push((why, count)),
        }
    }

    /// How many inputs did not count for each reason, in the order of the reasons' words.
    pub fn left_out(&self) -> Vec<Reason> {
        let mut skipped = self.skipped.clone();
        skipped.sort_by_cached_key(|(why, _)| why.to_string());
        skipped.into_iter().map(|(why, count)| Cause::LeftOut(Count::Exactly(count), why).into()).collect()
    }

    /// Runs the trials of a batch that agreed again, with other waves writing what they may.
    fn contend(&mut self, harness: &mut Harness, trials: &Trials, batch: u64, equal: u16) {
        let pair = harness.compiled.pair;
        let words = |wave: usize| harness.memories_of(wave).filter(|_| equal >> wave & 1 == 1);
        let contended: Vec<_> =
            (0..WAVES).map(|wave| words(wave).map(|it| contention::contended(pair, it)).unwrap_or_default()).collect();
        self.run_contended(harness, trials, batch, contended);
    }

    fn run_contended(&mut self, harness: &mut Harness, trials: &Trials, batch: u64, contended: Vec<Contended>) {
        let pair = harness.compiled.pair;
        let waves = (0..WAVES).filter(|&wave| !contended[wave].is_empty()).fold(0, |all, wave| all | 1 << wave);
        if waves == 0 {
            return;
        }
        self.rereads |= contended.iter().flat_map(|words| words.values()).any(|&it| it != Interference::BeforeSwap);
        harness.contended = contended;
        let Outcomes { equal, others } = trials.run(harness, batch, waves);
        self.note_blocks(harness, equal);
        let contended = std::mem::take(&mut harness.contended);
        if let Some(&(wave, trial)) = others.iter().find(|(_, trial)| !trial.is_left_out() && self.finding.is_none()) {
            let suspicion = match trial {
                Trial::Suspect(suspicion) => Some(suspicion),
                _ => harness.memories_of(wave).and_then(|it| contention::first_load(it, &contended[wave])),
            };
            self.finding = suspicion.map(|it| Finding::Inconclusive(it.describe(pair)));
        }
    }

    /// A loop whose sums have all become NaN would end the same whatever it did, and so does not count as run.
    pub(super) fn note_blocks(&mut self, harness: &Harness, equal: u16) {
        let pair = harness.compiled.pair;
        let is_new = |side: usize| {
            self.reached[side]
                .iter()
                .zip(harness.sides[side].reached())
                .any(|(&seen, waves)| !seen && waves & equal != 0)
        };
        if !is_new(0) && !is_new(1) {
            return;
        }
        let is_swamped =
            |&wave: &usize| harness.memories[0].get(wave).is_some_and(|it| is_mostly_nan(it, pair.contract));
        let telling = set_bits(equal.into()).filter(is_swamped).fold(equal, |waves, wave| waves & !(1 << wave));
        for (side, reached) in self.reached.iter_mut().enumerate() {
            let mut counting = vec![equal; reached.len()];
            pair.programs[side].loops().for_each(|blocks| counting[blocks].fill(telling));
            let entered =
                harness.sides[side].reached().iter().zip(counting).map(|(waves, counting)| waves & counting != 0);
            reached.iter_mut().zip(entered).for_each(|(reached, entered)| *reached |= entered);
        }
    }

    /// For trials that are meant to be long. That AFTER is slower than BEFORE shows only there, and is no fault.
    pub(super) fn without_slow_trials(self) -> TrialStats {
        let finding = self.finding.filter(|it| !self.endless[1] || !matches!(it, Finding::Inconclusive(_)));
        TrialStats { finding, endless: [false; 2], skipped: Vec::new(), ..self }
    }

    /// Whether there is a counterexample of any kind.
    pub fn is_refuted(&self) -> bool {
        self.finding.as_ref().is_some_and(|finding| finding.force() > 0)
    }

    fn is_settled(&self) -> bool {
        matches!(self.finding, Some(Finding::Different(_))) || self.is_refuted() && self.work > ENDLESS_WORK
    }

    /// Once AFTER has failed to end there can be no pass, and each such trial is a long one.
    pub(super) fn has_given_up_on_after(&self) -> bool {
        self.endless[1] && self.work > ENDLESS_WORK
    }

    pub(super) fn has_given_up_on_before(&self) -> bool {
        self.endless[0] && self.valid == 0 && self.work > ENDLESS_WORK
    }

    /// Adds the trials that come next, unless a difference has ended the search.
    pub(crate) fn absorb(&mut self, later: TrialStats) {
        if matches!(self.finding, Some(Finding::Different(_))) {
            return;
        }
        if later.finding.as_ref().map(Finding::force) > self.finding.as_ref().map(Finding::force) {
            self.finding = later.finding;
        }
        self.valid += later.valid;
        self.only_after_ends |= later.only_after_ends;
        self.rereads |= later.rereads;
        self.work += later.work;
        self.endless = [0, 1].map(|side| self.endless[side] || later.endless[side]);
        later.skipped.into_iter().for_each(|(why, count)| self.leave_out(why, count));
        let blocks = self.reached.iter_mut().flatten().zip(later.reached.iter().flatten());
        blocks.for_each(|(reached, later)| *reached |= later);
    }
}

impl<'a> Trials<'a> {
    pub fn endless(generator: &'a Generator<'a>) -> Trials<'a> {
        Trials { generator, count: u64::MAX, waves: !0, given: None, with_other_waves: false }
    }

    fn waves_of(&self, batch: u64) -> u16 {
        let count = (self.count - batch * WAVES as u64).min(WAVES as u64);
        ((1u32 << count) - 1) as u16 & self.waves
    }

    pub fn run(&self, harness: &mut Harness, batch: u64, waves: u16) -> Outcomes {
        self.fill(harness, batch);
        harness.run(waves)
    }

    /// Gives the intake and the memories a batch's inputs.
    pub fn fill(&self, harness: &mut Harness, batch: u64) {
        self.generator.fill(&harness.intake, batch, harness.simd);
        for (wave, memory) in harness.memories.iter_mut().flat_map(|memories| memories.iter_mut().enumerate()) {
            if !memory.filler.as_ref().is_some_and(|it| std::ptr::addr_eq(Arc::as_ptr(it), &*self.generator.contents)) {
                memory.filler = Some(self.generator.contents.clone());
            }
            memory.seed = self.generator.scene(batch, wave).0;
            memory.give(self.given.map_or(&Bytes::default(), |given| &given.memory));
        }
        for (given, wave) in self.given.iter().flat_map(|given| (0..WAVES).map(move |wave| (given, wave))) {
            for (reg, column) in given.regs().filter_map(|reg| Some((reg, harness.intake.reg(reg)?))) {
                given.values(reg).into_iter().enumerate().for_each(|(lane, value)| column.set(wave, lane, value));
            }
        }
    }

    /// Runs a trial again to learn which bytes it reads, and returns its whole input.
    fn capture(&self, harness: &mut Harness, batch: u64, wave: usize) -> State {
        harness.record_reads(wave);
        self.run(harness, batch, 1 << wave);
        let mut state = State::new(harness.compiled.wave());
        state.read_from(&harness.intake, wave, harness.compiled.inputs.iter().copied());
        state.memory = harness.take_reads(wave);
        state
    }
}

fn is_mostly_nan(memory: &WaveMemory, contract: &Contract) -> bool {
    let words =
        memory.written().words_where(|page| page.space == Space::Global).filter(|_| !contract.formats.is_empty());
    let (nans, all) =
        words.fold((0, 0), |(nans, all), (_, word, _)| (nans + usize::from(contract.may_be_nan(word)), all + 1));
    // Only every other word of an f64 looks like one.
    nans > 0 && 2 * nans >= all
}

/// What a trial on an input shows, if anything.
pub(super) fn finding(harness: &Harness, input: State, outcome: Trial) -> Option<Finding> {
    let pair = harness.compiled.pair;
    Some(Finding::Inconclusive(match outcome {
        Trial::Equal | Trial::Skipped(_) => return None,
        Trial::Different => return Some(Finding::Different(input)),
        Trial::Fault(_) => return Some(Finding::Fault(input)),
        Trial::Suspect(suspicion) => suspicion.describe(pair),
        Trial::Doubtful(index) => Cause::MayBeTemporary(pair.observed[index].reg).into(),
        Trial::Unmodelled { side, halt } => pair.describe(side, &pair.programs[side].halts[halt]),
        Trial::AfterDidNotEnd => Cause::AfterDidNotEnd(Count::Exactly(harness.limits.after_steps().into())).into(),
        Trial::AfterStoredTooMuch => Cause::AfterStoredTooMuch.into(),
    }))
}

fn describe_skip(harness: &Harness, why: Skip) -> Reason {
    let pair = harness.compiled.pair;
    match why {
        Skip::Assumption => Cause::BreaksAssumptions.into(),
        Skip::Undefined(halt) => pair.describe(0, &pair.programs[0].halts[halt]),
        Skip::Invalid(index) => {
            Cause::BreaksPrecondition(pair.preconditions.iter().nth(index).expect("it is the pair's").to_string())
                .into()
        }
        Skip::Race(instruction) => Cause::BeforeRaces.at(pair.subjects[0].location(instruction)),
        Skip::BeforeDidNotEnd => {
            let after_ends = harness.compiled.only_before_is_endless.get().copied();
            Cause::BeforeDidNotEnd { steps: Count::Exactly(harness.limits.steps.into()), after_ends }.into()
        }
        Skip::TooManyStores => Cause::BeforeStoredTooMuch.into(),
    }
}
