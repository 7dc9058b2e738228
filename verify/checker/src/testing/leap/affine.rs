//! Words that change by the same step in each round, and sums of those.

use waveproof_sim::uop::{Op, eval};

/// After so many rounds, any such word is back where it was.
pub const PERIOD: u64 = 1 << 32;

#[derive(Clone, Copy, Debug)]
pub struct Affine {
    pub value: u32,
    pub step: u32,
}

impl Affine {
    /// From its values in three rounds, of which the last counts as round zero.
    pub fn through([first, second, third]: [u32; 3]) -> Option<Affine> {
        let step = third.wrapping_sub(second);
        (second.wrapping_sub(first) == step).then_some(Affine { value: third, step })
    }

    pub fn at(self, round: u64) -> u32 {
        self.value.wrapping_add(self.step.wrapping_mul(round as u32))
    }
}

/// A word whose step itself changes by the same amount in each round.
#[derive(Clone, Copy, Debug)]
pub struct Quadratic {
    /// As it would go on without that change.
    pub start: Affine,
    pub bend: u32,
}

impl Quadratic {
    pub fn constant(value: u32) -> Quadratic {
        Quadratic { start: Affine { value, step: 0 }, bend: 0 }
    }

    /// From its values in four rounds, of which the last counts as round zero.
    pub fn through(values: [u32; 4]) -> Option<Quadratic> {
        let steps = Affine::through([0, 1, 2].map(|n| values[n + 1].wrapping_sub(values[n])))?;
        Some(Quadratic { start: Affine { value: values[3], step: steps.value }, bend: steps.step })
    }

    pub fn moves(self) -> bool {
        self.start.step != 0 || self.bend != 0
    }

    pub fn at(self, round: u64) -> u32 {
        let bends = u128::from(round) * u128::from(round + 1) / 2;
        self.start.at(round).wrapping_add(self.bend.wrapping_mul(bends as u32))
    }
}

/// For how many more rounds a comparison surely comes out as it did in rounds -1 and 0.
pub fn steady_rounds(op: Op, [a, b]: [Affine; 2]) -> u64 {
    let outcome = |round| eval(op, [a.at(round).into(), b.at(round).into(), 0, 0, 0]);
    if outcome(PERIOD - 1) != outcome(0) {
        return 0;
    }
    let first_change = match op {
        Op::Less { signed } => {
            let bias = u32::from(signed) << 31;
            let [a, b] = [a, b].map(|it| (i64::from(it.value ^ bias), i64::from(it.step as i32)));
            [wraps_at(a), wraps_at(b), crosses_at(b.0 - a.0, a.1 - b.1)].into_iter().flatten().min()
        }
        _ => meets_at(b.value.wrapping_sub(a.value), a.step.wrapping_sub(b.step)),
    };
    first_change.map_or(PERIOD, |round| round - 1)
}

fn wraps_at((value, step): (i64, i64)) -> Option<u64> {
    let room = if step > 0 { i64::from(u32::MAX) - value } else { value };
    Some(room.checked_div(step.abs())? as u64 + 1)
}

/// The first round in which `gap > 0` changes, if the gap shrinks by `rate` in each.
fn crosses_at(gap: i64, rate: i64) -> Option<u64> {
    match (gap > 0, rate.signum()) {
        (true, 1) => Some((gap as u64).div_ceil(rate as u64)),
        (false, -1) => Some((gap / rate) as u64 + 1),
        _ => None,
    }
}

/// The first round in which `gap == 0` changes, modulo 2^32.
fn meets_at(gap: u32, rate: u32) -> Option<u64> {
    let twos = rate.trailing_zeros();
    if rate == 0 || gap.trailing_zeros() < twos {
        return None;
    }
    // Each of Newton's steps doubles the right bits, of which an odd number has three as its own inverse.
    let odd = rate >> twos;
    let inverse = (0..4).fold(odd, |it, _| it.wrapping_mul(2u32.wrapping_sub(odd.wrapping_mul(it))));
    Some(u64::from((gap >> twos).wrapping_mul(inverse) & u32::MAX >> twos).max(1))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn word() -> impl Strategy<Value = u32> {
        (prop::sample::select(vec![0u32, 1 << 31, 1 << 30]), -300i32..300).prop_map(|(a, b)| a.wrapping_add_signed(b))
    }

    #[test]
    fn a_sum_of_a_counter_is_foreseen() {
        let sum = |rounds: u64| (0..rounds as u32).fold(7u32, |sum, n| sum.wrapping_add(n.wrapping_mul(3)));
        assert_eq!(Quadratic::through([2, 3, 4, 5].map(sum)).unwrap().at(99_995), sum(100_000));
        assert!(Quadratic::through([1, 2, 4, 8]).is_none());
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 4096, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_comparison_stays_as_it_was_for_its_steady_rounds(
            op in prop::sample::select(vec![Op::Equal, Op::Less { signed: false }, Op::Less { signed: true }]),
            values in [word(), word()],
            steps in [-9i32..9, -2i32..3],
        ) {
            let [a, b] = [0, 1].map(|n| Affine { value: values[n], step: steps[n] as u32 });
            let outcome = |round| eval(op, [a.at(round).into(), b.at(round).into(), 0, 0, 0]);
            let rounds = steady_rounds(op, [a, b]);
            prop_assert!((0..=rounds.min(1000)).chain([rounds / 2, rounds]).all(|round| outcome(round) == outcome(0)));
        }
    }

    #[test]
    fn it_stops_just_short_of_the_bound() {
        let (counter, bound) = (Affine { value: 6, step: 6 }, Affine { value: 6_000_000, step: 0 });
        assert_eq!(steady_rounds(Op::Equal, [counter, bound]), 999_998);
        assert_eq!(steady_rounds(Op::Less { signed: true }, [counter, bound]), 999_998);
    }
}
