//! The vector ALU.

mod arithmetic;
mod bits;
mod compare;
mod convert;
mod division;
mod dot;
mod elementary;
mod float;
mod lanes;
mod min_max;
mod small_floats;

pub(super) fn define(t: &mut super::Table) {
    let integers = [arithmetic::define, bits::define, compare::define, dot::define, lanes::define];
    let floats =
        [float::define, min_max::define, convert::define, small_floats::define, division::define, elementary::define];
    integers.into_iter().chain(floats).for_each(|define| define(t));
}
