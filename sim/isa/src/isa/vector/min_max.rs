//! Float minimum, maximum and median. The generations differ in what a NaN operand does.

use waveproof_asm::target::Feature;
use waveproof_uop::Float;

use crate::context::Inst;
use crate::isa::Table;

#[derive(Clone, Copy)]
enum Nans {
    /// Up to gfx11: the number wins, except over a signalling NaN in IEEE mode.
    ByMode,
    /// IEEE 754-2019 `minimumNumber`: the number wins.
    Lose,
    /// IEEE 754-2019 `minimum`: the NaN wins.
    Win,
}

#[derive(Clone, Copy)]
enum Pick {
    Min,
    Max,
}

pub(super) fn define(t: &mut Table) {
    use Pick::{Max, Min};
    for (min, max, suffix, nans) in
        [("min", "max", "", Nans::ByMode), ("min", "max", "_num", Nans::Lose), ("minimum", "maximum", "", Nans::Win)]
    {
        let chains: [(String, &'static [Pick]); 6] = [
            (min.into(), &[Min]),
            (max.into(), &[Max]),
            (format!("{min}3"), &[Min, Min]),
            (format!("{max}3"), &[Max, Max]),
            (format!("{min}{max}"), &[Min, Max]),
            (format!("{max}{min}"), &[Max, Min]),
        ];
        for (name, chain) in chains {
            t.define(&format!("{{v,v_pk,s}}_{name}{suffix}_{{f16,f32,f64}}"), move |i| {
                let sources = if chain.len() == 1 { operands::<2>(i).to_vec() } else { operands::<3>(i).to_vec() };
                let steps = chain.iter().zip(&sources[1..]);
                i.set_float(steps.fold(sources[0], |a, (&which, &b)| pick(i, which, nans, a, b)).with_mode(i.mode()));
            });
        }
    }
    for (name, nans) in [("v_med3_{f16,f32}", Nans::ByMode), ("v_med3_num_{f16,f32}", Nans::Lose)] {
        t.define(name, move |i| {
            let [a, b, c] = operands(i);
            let (min, max) = (|x, y| pick(i, Min, nans, x, y), |x, y| pick(i, Max, nans, x, y));
            let greatest = max(max(a, b), c);
            // The pseudocode takes -0 for +0 here, but RDNA hardware tells them apart.
            let is_exact = i.has(Feature::Med3OrdersZeros);
            let [is_a, is_b] = [a, b].map(|x| if is_exact { greatest.bits().eq(x.bits()) } else { greatest.eq(x) });
            let median = is_a.select_float(max(b, c), is_b.select_float(max(a, c), max(a, b)));
            i.set_float(
                (a.is_nan() | b.is_nan() | c.is_nan()).select_float(min(min(a, b), c), median).with_mode(i.mode()),
            );
        });
    }
    t.floats("v_min_legacy_f32", |[a, b]| a.lt(b).select_float(a, b));
    t.floats("v_max_legacy_f32", |[a, b]| a.ge(b).select_float(a, b));
}

/// The result is one of these, and is not flushed again. Before gfx9 these instructions keep
/// denormals whatever MODE says, though MODE still decides whether `omod` applies.
fn operands<'b, const N: usize>(i: &Inst<'b>) -> [Float<'b>; N] {
    let obeys_mode = i.has(Feature::MinMaxDenormModes);
    i.floats().map(|x| if obeys_mode { x.input() } else { x.with_mode(x.mode().with_denormals(x.format(), true)) })
}

fn pick<'b>(i: &Inst<'b>, which: Pick, nans: Nans, a: Float<'b>, b: Float<'b>) -> Float<'b> {
    // -0 counts as less than +0.
    let less = |x: Float<'b>, y: Float<'b>| x.lt(y) | x.eq(y) & x.sign();
    let first_wins = match which {
        Pick::Min => less(a, b),
        Pick::Max => less(b, a),
    };
    // Of two NaNs, gfx11 takes the first and its elders the second.
    let second_loses = if i.has(Feature::MinMaxPrefersFirstNan) { b.is_nan() } else { b.is_nan() & !a.is_nan() };
    let number = (first_wins | second_loses).select_float(a, b);
    match nans {
        Nans::ByMode => {
            let signals = |x: Float<'b>| i.mode().ieee() & x.is_signalling();
            signals(a).select_float(a.quiet(), signals(b).select_float(b.quiet(), number))
        }
        Nans::Lose => (a.is_nan() & b.is_nan()).select_float(a.quiet(), number),
        Nans::Win => a.is_nan().select_float(a.quiet(), b.is_nan().select_float(b.quiet(), number)),
    }
}
