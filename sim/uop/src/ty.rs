//! The types of values.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Bit,
    Word,
    /// Two words as one operand of an f64 operation or a 64-bit atomic.
    Double,
    /// What an effect yields.
    Nothing,
}
