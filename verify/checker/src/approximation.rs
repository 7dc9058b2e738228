//! Keeping a verdict from resting on the last bits of an instruction that is known only within a bound.

use waveproof_sim::state::State;
use waveproof_sim::uop::matrix::ProductId;
use waveproof_sim::uop::{Bound, Function, Op};

use crate::report::{Cause, Counterexample, Reason, Seen};
use crate::testing::{self, BRIEF_TRIALS, DEFAULT_WORK, Finding, Replay};
use crate::{Difference, Options, Pair};

/// Each bound gets this share of the work, or of the trials.
const BOUND_SHARE: u64 = 8;

/// A pass has to hold however hardware's approximations err. That it does not is no proof that some hardware fails.
pub fn fails_at_bound(pair: &Pair, options: &Options) -> Option<Reason> {
    let work = Some(options.work.unwrap_or(DEFAULT_WORK) / BOUND_SHARE);
    let trials = options.trials.map(|count| (count / BOUND_SHARE).max(count.min(BRIEF_TRIALS)));
    Bound::ALL.into_iter().filter(|_| pair.approximates()).find_map(|bound| {
        let worse = pair.at_bound(bound, !pair.approximates_constant());
        let detail = match testing::test(&worse, &Options { work, trials, ..options.clone() }).finding? {
            Finding::Different(input) | Finding::Fault(input) => Replay::new(&worse).counterexample(&input)?.summary(),
            Finding::Inconclusive(reason) => reason,
        };
        Some(undocumented_modifier(pair).unwrap_or_else(|| Cause::NeedsAccuracy(detail).into()))
    })
}

/// The difference on an input, if hardware may not show it.
pub fn uncertain_difference(pair: &Pair, input: &State) -> Option<Reason> {
    pair.approximates().then_some(())?;
    let found = Replay::new(pair).counterexample(input)?;
    let at_bound = |bound| Replay::new(&pair.at_bound(bound, true)).counterexample(input);
    let at_bounds: Option<Vec<_>> = Bound::ALL.into_iter().map(at_bound).collect();
    // Sums in two orders part at every bound, but a wider adder might bring them together.
    let has_sums = pair.programs.iter().flat_map(|program| program.ops()).any(is_approximate_sum);
    let is_certain =
        at_bounds.is_some_and(|others| !has_sums || found.differences.iter().any(|own| ranges_are_apart(own, &others)));
    (!is_certain).then(|| found.summary())
}

fn is_approximate_sum(op: Op) -> bool {
    op.is_approximate() && matches!(op.function(), None | Some((Function::DotProduct, _)))
}

/// Whether the values that one side has there, at each bound, all lie below the other side's.
fn ranges_are_apart(own: &Difference, at_bounds: &[Counterexample]) -> bool {
    let is_same_place = |other: &&Difference| (&other.what, other.lane) == (&own.what, own.lane);
    let all = at_bounds.iter().map(|found| found.differences.iter().find(is_same_place)).chain([Some(own)]);
    let Some(all) = all.collect::<Option<Vec<_>>>() else { return false };
    let numbers = all.iter().map(|difference| match difference.values {
        [Seen::Word(before), Seen::Word(after)] => Some([before, after].map(f32::from_bits)),
        _ => None,
    });
    let Some(numbers) = numbers.collect::<Option<Vec<_>>>() else { return true };
    let is_below = |low: usize| numbers.iter().all(|a| numbers.iter().all(|b| a[low].total_cmp(&b[1 - low]).is_lt()));
    is_below(0) || is_below(1)
}

/// A matrix instruction with such a modifier that the other side does not have too.
fn undocumented_modifier(pair: &Pair) -> Option<Reason> {
    let products = |side: usize| {
        let nodes = pair.programs[side].blocks.iter().flat_map(|block| block.graph.nodes());
        nodes
            .filter_map(|(_, node)| if let Op::Matrix(product) = node.op { Some((product, node.origin)) } else { None })
    };
    [1, 0].into_iter().find_map(|side| {
        let is_unmatched = |own: ProductId| products(1 - side).all(|(other, _)| other != own);
        let (_, origin) = products(side).find(|&(own, _)| own.get().undocumented != 0 && is_unmatched(own))?;
        Some(Cause::UndocumentedModifier.at(pair.subjects[side].location(origin as usize)))
    })
}
