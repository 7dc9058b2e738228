//! The types of values.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Bit,
    Word,
    /// Two words as one operand of an f64 operation or a 64-bit atomic.
    Double,
    /// The operands or the results of a matrix product: more words than a micro-op has room for.
    List,
    /// What an effect yields.
    Nothing,
}
