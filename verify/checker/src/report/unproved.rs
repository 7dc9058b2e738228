//! Why a pass is only `tested`.

use derive_more::Display;
use waveproof_prove::GaveUp;

use crate::subject::SourcePlace;

#[derive(Clone, Debug, Display, PartialEq, Eq)]
pub enum Unproved {
    #[display("{}", match _0 {
        GaveUp::OutOfBudget => "the prover ran out of budget; --timeout SECONDS gives it longer".to_owned(),
        GaveUp::Enumerable { bits } => {
            format!("the prover ran out of budget, but only {bits} input bits matter; --exhaustive tries them all")
        }
        GaveUp::Unconfirmed(failure) => format!("the prover could not rule out that {failure}"),
        GaveUp::Unsupported(what) => what.clone(),
    })]
    GaveUp(GaveUp),
    #[display("the loop at {place} may go round more than {iterations} times")]
    Loop { place: SourcePlace, iterations: u32 },
    #[display("only trials let other waves write what is read again")]
    Rereads,
    #[display("the sides' cache controls differ, and only trials compare those")]
    CacheControls,
    #[display("a float is stored twice, and only trials check that the copies of a NaN are alike")]
    NanCopies,
}
