//! The ends of the range in which an approximate result may lie.

/// Which way an approximation errs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bound {
    TowardZero,
    AwayFromZero,
    /// One way or the other, as the operand's bits decide.
    Either,
}

impl Bound {
    pub const ALL: [Bound; 3] = [Bound::Either, Bound::TowardZero, Bound::AwayFromZero];
}
