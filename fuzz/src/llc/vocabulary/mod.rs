//! The productions that programs are made of, in themes. To teach the fuzzer an operation, add one to a theme.

mod choice;
mod float;
mod integer;
mod shape;
mod wave;

pub use choice::comparison;
pub use shape::conversion;

use super::generate::Generator;
use super::program::{Class, Id, Ty};

/// Makes a value of a type. If it has none for that type or for the target, it says so before it does anything.
pub type Production = fn(&mut Generator, Ty) -> Option<Id>;

/// A production that is there twice is used twice as often.
pub const THEMES: &[&[Production]] = {
    use self::choice::*;
    use self::float::*;
    use self::integer::*;
    use self::shape::*;
    use self::wave::*;
    &[
        &[logic, logic, logic, logic, not],
        &[sum, sum, product, shift, high_product],
        &[shift, field, narrow, funnel, logic],
        &[byte_merge, byte_merge, byte_move, byte_move, part],
        &[sum_of_products, narrow_product, sum, narrow],
        &[division, division, narrow],
        &[extremum, clamp, saturating, resized],
        &[carry, carry, overflow, flag, sum, select],
        &[count, select, narrow, logic],
        &[resized, conversion, narrow, part, sum],
        &[select, select, comparison, flag, logic],
        &[branch, branch, repeat, sum, arithmetic],
        &[insert, extract, shuffle, reduce, conversion],
        &[word_intrinsic, word_intrinsic, narrow, field],
        &[lane_move, lane_move, dpp, wave_wide, sum, saturating, narrow],
        &[arithmetic, arithmetic, sign, fused, precision],
        &[float_extremum, float_extremum, float_clamp, sign, arithmetic],
        &[rounding, float_intrinsic, sign, conversion, precision, quotient],
        &[select, sign, classify, arithmetic],
    ]
};

fn only(holds: bool) -> Option<()> {
    holds.then_some(())
}

/// An integer that is more than a truth value.
fn only_number(ty: Ty) -> Option<()> {
    only(ty.class == Class::Int && ty.bits > 1)
}

fn only_float(ty: Ty) -> Option<()> {
    only(ty.class == Class::Float)
}
