//! Choosing rounds that both sides leave out, and that stand for the same iterations of the source.

use super::affine::PERIOD;
use super::walk::{Forecast, Leap, Walk};

/// How many rounds of one side a round of the other may stand for.
const UNROLL_FACTORS: [u64; 12] = [1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 32, 64];
/// A loop with fewer rounds may have been unrolled in full, and so have no partner.
const MOST_UNROLLED: u64 = 512;
/// The rounds that are still run before a loop ends.
const LAST_ROUNDS: u64 = 2;
/// A forecast does not know the few rounds around a carry, and so this many are tried.
const LANDINGS: usize = 64;
/// An input is given up if its data does not end a loop within so many rounds of a leap.
const PATIENCE: u64 = 48;

#[derive(Clone, Default)]
pub struct Plan {
    pub leaps: [Vec<Leap>; 2],
    /// The longest of BEFORE's leaps, or of AFTER's: its rounds, its side, and the head of its loop.
    pub longest: Option<(u64, usize, usize)>,
    /// Whether some loop has more rounds on one side than on the other.
    pub is_uneven: bool,
    /// Whether some leap leaves a register as it was, and so lands where no run would.
    pub is_approximate: bool,
}

/// The lengths of leaps.
#[derive(Clone, Copy)]
pub struct Stride {
    /// No leap is longer. A loop that is not counted, and could go round more often, is ended by its data.
    pub horizon: u64,
    /// How far such a loop leaps.
    pub open: u64,
    /// Whether that is short of a number in the programs, and so holds for any loop that is not counted.
    pub is_aimed: bool,
    /// Whether the rounds that one side has over come first, as when a loop is peeled, and not last.
    pub from_end: bool,
    /// Whether memory's words differ by the same step all along, so that sums of them are counters too.
    pub has_steady_data: bool,
}

impl Plan {
    /// Pairs the sides' loops in the order in which they are run.
    pub fn of(mut walks: [Walk; 2], stride: Stride) -> Plan {
        let mut plan = Plan::default();
        let mut next = walks.each_mut().map(Walk::next_forecast);
        while let Some(before) = &next[0] {
            let is_done = match &next[1] {
                Some(after) => plan.pair(&mut walks, [before, after], stride),
                None => plan.alone(&mut walks, 0, before).map(|()| [true, false]),
            };
            let Some(is_done) = is_done else { return Plan::default() };
            (0..2).filter(|&side| is_done[side]).for_each(|side| next[side] = walks[side].next_forecast());
        }
        plan
    }

    /// Says which sides are done with their loops.
    fn pair(&mut self, walks: &mut [Walk; 2], forecasts: [&Forecast; 2], stride: Stride) -> Option<[bool; 2]> {
        let reaches = forecasts.map(|it| it.reach);
        let least = if stride.is_aimed { stride.open } else { stride.horizon.min(PERIOD / 2) };
        let is_open = forecasts.iter().any(|it| !it.is_counted && it.reach > least);
        let shorter = usize::from(reaches[1] < reaches[0]);
        let unrolled = unroll_factor(reaches[1 - shorter], reaches[shorter]);
        // A loop that branches on its data may still have a bound, which then shows how it was unrolled.
        let is_bounded = reaches[1 - shorter] < PERIOD / 2;
        let factor = if is_open { unrolled.filter(|_| is_bounded).or(Some(1)) } else { unrolled };
        self.is_uneven |= !is_open && reaches[0].abs_diff(reaches[1]) > 1 || factor > Some(1);
        match factor {
            None if reaches[shorter] < MOST_UNROLLED => return Some([shorter == 0, shorter == 1]),
            None if forecasts.iter().all(|it| it.is_counted) => {
                self.alone(walks, 0, forecasts[0])?;
                self.alone(walks, 1, forecasts[1])?;
            }
            _ => {
                let rounds_each = [0, 1].map(|side| if side == shorter { 1 } else { factor.unwrap_or(1) });
                let farthest =
                    if is_open && reaches[shorter] > least { stride.open / factor.unwrap_or(1) } else { u64::MAX };
                self.together(
                    walks,
                    forecasts,
                    rounds_each,
                    Stride { from_end: stride.from_end && !is_open, ..stride },
                    farthest,
                )?;
                if is_open && walks[0].clone().run_to(walks[0].place()?.1 + PATIENCE).is_some() {
                    return None;
                }
            }
        }
        Some([true, true])
    }

    /// A unit is one round of the side that has fewer.
    fn together(
        &mut self,
        walks: &mut [Walk; 2],
        forecasts: [&Forecast; 2],
        rounds_each: [u64; 2],
        Stride { from_end, has_steady_data, .. }: Stride,
        most_units: u64,
    ) -> Option<()> {
        let units = (0..2).map(|side| (forecasts[side].reach + 1) / rounds_each[side]).min()?;
        let leads = [0, 1].map(|side| if from_end { forecasts[side].reach + 1 - units * rounds_each[side] } else { 0 });
        let round = |side: usize, unit: u64| leads[side] + unit * rounds_each[side];
        let firsts =
            [0, 1].map(|side| Some(walks[side].place()?.1.saturating_sub(leads[side]).div_ceil(rounds_each[side])));
        let from = firsts[0]?.max(firsts[1]?);
        // An even number keeps in step whatever alternates, such as two buffers.
        let longest = units.saturating_sub(from + LAST_ROUNDS).min(most_units) / 2;
        let mut landings = (1..=longest).rev().take(LANDINGS).map(|pairs| from + 2 * pairs);
        let landing = landings.find(|&unit| (0..2).all(|side| forecasts[side].knows(round(side, unit))));
        if let Some(landing) = landing.filter(|_| forecasts.iter().any(|it| it.moves())) {
            for side in 0..2 {
                walks[side].run_to(round(side, from))?;
                let with_data = has_steady_data && forecasts.iter().all(|it| it.knows_all());
                self.leap(walks, side, forecasts[side], round(side, landing), with_data)?;
            }
        }
        Some(())
    }

    /// The other side has no such loop. Unless this one is short, that is itself worth a trial.
    fn alone(&mut self, walks: &mut [Walk; 2], side: usize, forecast: &Forecast) -> Option<()> {
        let landing = (MOST_UNROLLED..=forecast.reach).rev().take(LANDINGS).find(|&round| forecast.knows(round));
        if let Some(landing) = landing.filter(|_| forecast.is_counted) {
            self.leap(walks, side, forecast, landing, false)?;
        }
        Some(())
    }

    fn leap(
        &mut self,
        walks: &mut [Walk; 2],
        side: usize,
        forecast: &Forecast,
        landing: u64,
        with_data: bool,
    ) -> Option<()> {
        let (head, round) = walks[side].place()?;
        self.is_approximate |= !with_data;
        self.leaps[side].push(walks[side].leap(forecast, landing, with_data)?);
        if self.longest.is_none_or(|(rounds, ..)| rounds < landing - round) {
            self.longest = Some((landing - round, side, head));
        }
        Some(())
    }
}

/// The rounds that are left over, or that come before a loop's test, are at most a few of the unrolled ones.
fn unroll_factor(more: u64, fewer: u64) -> Option<u64> {
    let miss = |factor: u64| more.abs_diff(factor.saturating_mul(fewer).saturating_add(factor + factor / 2 - 1));
    UNROLL_FACTORS.into_iter().filter(|&factor| miss(factor) <= 2 * factor).min_by_key(|&factor| miss(factor))
}
