//! When one value may stand in for another that has unspecified bits.

use std::ops::{BitAnd, BitOr, BitXor, Not};

/// The bits in which the second value is not one of those that the first allows. Each side has a mask of the bits that
/// it leaves `free`. It takes numbers for a trial and nodes for a proof, so that the two cannot disagree.
pub fn unrefined_bits<T>([before, after]: [T; 2], [free_before, free_after]: [T; 2]) -> T
where
    T: BitAnd<Output = T> + BitOr<Output = T> + BitXor<Output = T> + Not<Output = T>,
{
    ((before ^ after) | free_after) & !free_before
}
