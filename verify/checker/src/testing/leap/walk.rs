//! Running one side from one loop head to the next, and foreseeing a loop's counters.

use std::cell::Cell;

use waveproof_sim::engine::Machine;
use waveproof_sim::memory::{PerWaveMemory, WaveMemory};
use waveproof_sim::reg::Reg;
use waveproof_sim::uop::BlockId;

use super::affine::{Affine, PERIOD, Quadratic, steady_rounds};
use super::loops::{Loop, Probed};

/// A loop is watched from its second round on, until four have shown its steps.
const WATCHED_ROUNDS: usize = 4;
/// A forecast goes past so many carries and other changes.
const MAX_STRETCHES: usize = 300;

/// Wave 0 of a side, part of the way through.
#[derive(Clone)]
pub struct Walk<'a> {
    side: &'a Probed,
    machine: Machine,
    memory: Vec<WaveMemory>,
    /// The loops that it is in, outermost first.
    visits: Vec<Visit>,
    /// Those that it started with, if that is known.
    lanes: u64,
    /// A forecast stops once it is past this round.
    horizon: u64,
    /// How many blocks it has run.
    pub blocks: u64,
    /// The work that is left for this walk and those that are cloned from it.
    fuel: &'a Cell<u64>,
}

#[derive(Clone)]
struct Visit {
    head: BlockId,
    /// How many rounds are behind it.
    round: u64,
    /// The latest few rounds, or `None` once it has no more use for them.
    watched: Option<Vec<Snapshot>>,
}

/// Each lane of a loop's counters, and of its comparisons' two operands.
#[derive(Clone)]
struct Snapshot {
    counters: Vec<u32>,
    operands: [Vec<u32>; 2],
}

/// Rounds in which every comparison comes out the same.
struct Stretch {
    first_round: u64,
    rounds: u64,
    counters: Vec<Quadratic>,
    /// Exec, where that is known.
    lanes: u64,
}

/// What a loop's counters will hold.
pub struct Forecast {
    stretches: Vec<Stretch>,
    /// The last round that it got to.
    pub reach: u64,
    /// For each lane of each counter, whether it is one.
    counts: Vec<bool>,
    /// Whether the counters alone decide when the loop ends, and it does.
    pub is_counted: bool,
}

/// Registers to set, after a side has run so many blocks.
#[derive(Clone, Debug)]
pub struct Leap {
    pub blocks: u64,
    pub words: Vec<(Reg, usize, u32)>,
}

impl Forecast {
    pub fn knows(&self, round: u64) -> bool {
        self.stretch_of(round).is_some()
    }

    /// Whether even its sums go up by the same step in each round.
    pub fn knows_all(&self) -> bool {
        self.counts.iter().all(|&counts| counts)
    }

    pub fn moves(&self) -> bool {
        self.stretches.iter().any(|it| it.counters.iter().zip(&self.counts).any(|(it, &counts)| counts && it.moves()))
    }

    /// `is_data` is for each lane of each counter.
    fn has_other_lanes_than(&self, other: &Forecast, is_data: impl Iterator<Item = bool>) -> bool {
        self.stretches.first().zip(other.stretches.first()).is_some_and(|(first, later)| {
            let mut counters = first.counters.iter().zip(&later.counters).zip(other.counts.iter().zip(is_data));
            first.lanes != later.lanes
                || counters.any(|((a, b), (&counts, is_data))| counts && !is_data && a.moves() && !b.moves())
        })
    }

    fn stretch_of(&self, round: u64) -> Option<&Stretch> {
        self.stretches.iter().find(|it| (it.first_round..=it.first_round + it.rounds).contains(&round))
    }
}

impl<'a> Walk<'a> {
    pub fn new(
        side: &'a Probed,
        machine: Machine,
        memory: Option<WaveMemory>,
        lanes: u64,
        horizon: u64,
        fuel: &'a Cell<u64>,
    ) -> Walk<'a> {
        Walk {
            side,
            machine,
            memory: memory.into_iter().collect(),
            visits: Vec::new(),
            lanes,
            horizon,
            blocks: 0,
            fuel,
        }
    }

    /// The head and the round of the innermost loop that it is in.
    pub fn place(&self) -> Option<(BlockId, u64)> {
        self.visits.last().map(|visit| (visit.head, visit.round))
    }

    /// Goes on until a loop has been watched for long enough, and says what will come of it. `None` at the end.
    pub fn next_forecast(&mut self) -> Option<Forecast> {
        loop {
            self.next_head()?;
            // Both sides ask in the same round, whatever carries they have seen, and so stay in step.
            if self.visits.last()?.watched.as_ref().is_some_and(|rounds| rounds.len() == WATCHED_ROUNDS) {
                let forecast = self.clone().forecast();
                self.visits.last_mut()?.watched = None;
                return Some(forecast);
            }
        }
    }

    /// Goes on to a later round of the innermost loop.
    pub fn run_to(&mut self, round: u64) -> Option<()> {
        let (depth, (head, _)) = (self.visits.len(), self.place()?);
        while self.visits.len() > depth || self.visits[depth - 1].round < round {
            self.next_head()?;
            self.visits.get(depth - 1).filter(|visit| visit.head == head)?;
        }
        Some(())
    }

    /// Leaves out the innermost loop's rounds up to one that the forecast knows. Sums go on only `with_data`.
    pub fn leap(&mut self, forecast: &Forecast, round: u64, with_data: bool) -> Option<Leap> {
        let (stretch, (_, own)) = (forecast.stretch_of(round)?, self.innermost()?);
        let words = self.counter_lanes()?.zip(&stretch.counters).zip(&forecast.counts);
        let words = words.filter(|&(((reg, _), _), &counts)| counts && (with_data || !own.data.contains(&reg)));
        let words = words.map(|(((reg, lane), it), _)| (reg, lane, it.at(round - stretch.first_round)));
        let leap = Leap { blocks: self.blocks, words: words.collect() };
        leap.apply(&self.machine, 0);
        self.visits.last_mut()?.round = round;
        Some(leap)
    }

    /// Runs the innermost loop to its end, and leaps over each stretch of it and of the loops within.
    fn forecast(mut self) -> Forecast {
        let (depth, head) = (self.visits.len(), self.place().map(|(head, _)| head));
        let mut whole = Forecast { stretches: Vec::new(), reach: 0, counts: Vec::new(), is_counted: true };
        while self.visits.get(depth - 1).map(|visit| visit.head) == head && whole.stretches.len() < MAX_STRETCHES {
            if let Some(mut part) = self.stretch() {
                // A lane that leaves in mid-leap would run its last iterations on one side only.
                if self.visits.len() == depth && whole.has_other_lanes_than(&part, self.data_lanes()) {
                    whole.is_counted = false;
                    break;
                }
                self.leap(&part, part.reach, part.knows_all());
                self.visits.last_mut().into_iter().for_each(|visit| visit.watched = Some(Vec::new()));
                if self.visits.len() == depth {
                    whole.counts.resize(part.counts.len(), true);
                    whole.counts.iter_mut().zip(&part.counts).for_each(|(always, now)| *always &= now);
                    whole.is_counted &= part.is_counted;
                    whole.stretches.append(&mut part.stretches);
                }
            }
            whole.reach = self.visits[depth - 1].round;
            whole.is_counted &= whole.reach <= self.horizon.max(PERIOD);
            if !whole.is_counted && whole.reach >= PERIOD || self.next_head().is_none() {
                break;
            }
        }
        whole.is_counted &= self.fuel.get() > 0 && whole.stretches.len() < MAX_STRETCHES;
        whole
    }

    /// The stretch that the innermost loop is at the start of, if its latest rounds show one.
    fn stretch(&self) -> Option<Forecast> {
        let (visit, own) = self.innermost()?;
        let watched: &[Snapshot; WATCHED_ROUNDS] = visit.watched.as_deref()?.try_into().ok()?;
        let (mut rounds, mut is_counted, mut index) = (PERIOD, !own.branches_on_data, 0);
        let (active, mut are_foreseen) = (self.active_lanes(own), true);
        for comparison in &own.comparisons {
            for lane in self.lanes_of(comparison.probes[0]) {
                let [a, b] = [0, 1].map(|n| Affine::through([1, 2, 3].map(|round| watched[round].operands[n][index])));
                match a.zip(b) {
                    _ if comparison.probes[0].is_vector() && active >> lane & 1 == 0 => {}
                    Some(operands) => rounds = rounds.min(steady_rounds(comparison.op, operands.into())),
                    None => (is_counted, are_foreseen) = (is_counted && !comparison.steers, false),
                }
                index += 1;
            }
        }
        let latest = &watched[WATCHED_ROUNDS - 1].counters;
        let foresee = |n: usize| {
            let values = watched.each_ref().map(|it| it.counters[n]);
            let affine = Affine::through([values[1], values[2], values[3]]).map(|start| Quadratic { start, bend: 0 });
            // A sum's carry into another word is a comparison that cannot be foreseen.
            affine.or_else(|| Quadratic::through(values).filter(|_| are_foreseen))
        };
        // The bits of a matrix's sums rise evenly for a few rounds at most.
        let foreseen = self
            .data_lanes()
            .enumerate()
            .map(|(n, is_data)| foresee(n).filter(|_| !(is_data && own.multiplies_matrices)));
        let (counters, counts) = (foreseen.zip(latest))
            .map(|(counter, &value)| counter.map_or((Quadratic::constant(value), false), |counter| (counter, true)))
            .unzip();
        let stretches = vec![Stretch { first_round: visit.round, rounds, counters, lanes: active }];
        (rounds > 0).then_some(Forecast { stretches, reach: visit.round + rounds, counts, is_counted })
    }

    fn next_head(&mut self) -> Option<()> {
        let side = self.side;
        let head = loop {
            let work = self.machine.work();
            self.machine.run_blocks(&mut PerWaveMemory(&mut self.memory), 1).ok()??;
            self.blocks += 1;
            self.spend(self.machine.work() - work)?;
            let next = self.machine.next_block()?;
            self.visits.retain(|visit| side.loops[&visit.head].body.contains(&next));
            if side.loops.contains_key(&next) {
                break next;
            }
        };
        let Some(index) = self.visits.iter().position(|visit| visit.head == head) else {
            self.visits.push(Visit { head, round: 0, watched: Some(Vec::new()) });
            return Some(());
        };
        self.visits.truncate(index + 1);
        self.visits[index].round += 1;
        if let Some(mut watched) = self.visits[index].watched.take() {
            watched.drain(..(watched.len() + 1).saturating_sub(WATCHED_ROUNDS));
            watched.push(self.snapshot(&side.loops[&head])?);
            self.visits[index].watched = Some(watched);
        }
        Some(())
    }

    fn snapshot(&self, own: &Loop) -> Option<Snapshot> {
        let words = |regs: &mut dyn Iterator<Item = Reg>| -> Vec<u32> {
            regs.filter_map(|reg| self.machine.reg(reg)).flat_map(|it| it.0).map(|row| row.cells()[0].get()).collect()
        };
        let operands = [0, 1].map(|n| words(&mut own.comparisons.iter().map(|it| it.probes[n])));
        let counters = words(&mut own.counters.iter().copied());
        self.spend((counters.len() + 2 * operands[0].len()) as u64 / 8)?;
        Some(Snapshot { counters, operands })
    }

    fn spend(&self, work: u64) -> Option<()> {
        self.fuel.set(self.fuel.get().saturating_sub(work + 1));
        (self.fuel.get() > 0).then_some(())
    }

    fn innermost(&self) -> Option<(&Visit, &'a Loop)> {
        self.visits.last().map(|visit| (visit, &self.side.loops[&visit.head]))
    }

    fn counter_lanes(&self) -> Option<impl Iterator<Item = (Reg, usize)>> {
        Some(self.innermost()?.1.counters.iter().flat_map(|&reg| self.lanes_of(reg).map(move |lane| (reg, lane))))
    }

    fn data_lanes(&self) -> impl Iterator<Item = bool> {
        let is_data = |(reg, _)| self.innermost().is_some_and(|(_, own)| own.data.contains(&reg));
        self.counter_lanes().into_iter().flatten().map(is_data)
    }

    fn lanes_of(&self, reg: Reg) -> std::ops::Range<usize> {
        0..self.machine.reg(reg).map_or(0, |column| column.0.len())
    }

    fn active_lanes(&self, own: &Loop) -> u64 {
        let word = |reg| self.machine.reg(reg).filter(|_| own.has_exec).map_or(u32::MAX, |column| column.get(0, 0));
        (u64::from(word(Reg::ExecHi)) << 32 | u64::from(word(Reg::ExecLo))) & self.lanes
    }
}

impl Leap {
    pub fn apply(&self, machine: &Machine, wave: usize) {
        for &(reg, lane, value) in &self.words {
            machine.reg(reg).into_iter().for_each(|column| column.set(wave, lane, value));
        }
    }
}
