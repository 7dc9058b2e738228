//! The ways in which code orders memory too little.

use std::fmt;

use derive_more::Display;

use super::reason::ONLY_IR_TELLS;
use crate::subject::SourcePlace;

/// `I` stands for one of AFTER's instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OrderProblem<I> {
    /// It does not wait for this operation, or for its caller's.
    InFlight {
        operation: Option<I>,
        in_lds: bool,
    },
    /// It is issued before this one.
    Ahead(I),
    NoWriteBack,
    NoInvalidation,
    CacheBits,
    Torn,
    NotAtomic,
    /// It is an atomic that fine-grained or remote memory may not have.
    NativeAtomic,
    /// It makes an atomic or coherent access more often than BEFORE.
    Repeated,
    /// It loads a word again after this release has given the word to other waves.
    Reloaded(I),
    /// The code has no such access at all.
    Missing,
    Scalar,
    /// It stores a value that BEFORE never stores there, and that is overwritten later.
    Transient,
}

#[derive(Clone, Debug, Display, PartialEq, Eq)]
#[display("the {mnemonic} at {place}")]
pub struct Cited {
    pub mnemonic: &'static str,
    pub place: SourcePlace,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OrderLapse {
    pub problem: OrderProblem<Cited>,
    /// Of AFTER's instruction that has it.
    pub mnemonic: &'static str,
    /// BEFORE's instruction that asks for more.
    pub demand: Option<SourcePlace>,
    pub is_against_ir: bool,
    /// Otherwise BEFORE may order more than it has to.
    pub is_certain: bool,
    /// The wait that is missing.
    pub cure: Option<String>,
}

impl<I> OrderProblem<I> {
    pub(crate) fn map<J>(self, cite: impl FnOnce(I) -> J) -> OrderProblem<J> {
        use OrderProblem::*;
        match self {
            InFlight { operation, in_lds } => InFlight { operation: operation.map(cite), in_lds },
            Ahead(other) => Ahead(cite(other)),
            NoWriteBack => NoWriteBack,
            NoInvalidation => NoInvalidation,
            CacheBits => CacheBits,
            Torn => Torn,
            NotAtomic => NotAtomic,
            NativeAtomic => NativeAtomic,
            Repeated => Repeated,
            Reloaded(release) => Reloaded(cite(release)),
            Missing => Missing,
            Scalar => Scalar,
            Transient => Transient,
        }
    }
}

impl fmt::Display for OrderLapse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use OrderProblem::*;
        let this = self.mnemonic;
        match &self.problem {
            InFlight { operation: None, .. } => {
                write!(f, "an access by the caller may still be in flight at this {this}")
            }
            InFlight { operation: Some(other), .. } => write!(f, "{other} may still be in flight at this {this}"),
            Ahead(other) => write!(f, "this {this} comes before {other}"),
            NoWriteBack => {
                write!(f, "no write-back of the right scope comes between the earlier stores and this {this}")
            }
            NoInvalidation => write!(
                f,
                "no invalidation of the right scope comes after what is acquired is done, and before this {this}"
            ),
            CacheBits => write!(f, "this {this} lacks cache bits, or has too narrow a scope"),
            Torn => write!(f, "this {this} makes only a part of an atomic access"),
            NotAtomic => write!(f, "this {this} is not an atomic read-modify-write"),
            NativeAtomic => write!(
                f,
                "this {this} may lose its update in fine-grained or remote memory, which needs a compare-and-swap"
            ),
            Repeated => write!(f, "this {this} repeats an access that other waves may see or come between"),
            Reloaded(release) => {
                write!(f, "this {this} loads again after {release}, when another wave may have written there")
            }
            Missing => write!(f, "the code comes to this {this} without an atomic access"),
            Transient => write!(f, "this {this} leaves a value for a while that BEFORE never stores there"),
            Scalar => write!(f, "this {this} may read a stale line of the scalar cache, which no acquire invalidates"),
        }?;
        match &self.demand {
            Some(place) if self.is_against_ir => write!(f, ", against what {place} asks for")?,
            Some(place) => write!(f, ", unlike in BEFORE at {place}")?,
            None => {}
        }
        match &self.cure {
            _ if !self.is_certain && !self.is_against_ir => write!(f, "; {ONLY_IR_TELLS}"),
            Some(wait) => write!(f, "; insert `{wait}` between them"),
            None => Ok(()),
        }
    }
}
