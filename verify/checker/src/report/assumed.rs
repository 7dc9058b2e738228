//! What a verdict takes for granted.

use derive_more::Display;
use strum::IntoStaticStr;
use waveproof_sim::target::Target;

use crate::assume::Assumption;
use crate::contract::{Contract, ModeRule, Precondition, Preconditions, Results};
use crate::subject::{SIDES, Subject};

#[derive(Clone, Debug, Display, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Assumed {
    #[display("{} wave{}", _0.id(), _0.wave().lanes())]
    Target(Target),
    #[display("any MODE")]
    AnyMode,
    #[display("MODE {_0:#x}")]
    Mode(u32),
    #[display("MODE {_0:#x} before and {_1:#x} after")]
    Modes(u32, u32),
    Precondition(Precondition),
    /// One of a rule's.
    #[display("{}", _0.text())]
    Condition(Assumption),
    #[display("any NaN equals any other")]
    NansEqual,
    #[display("{} has the descriptor of {}", SIDES[*_0], SIDES[1 - *_0])]
    BorrowedDescriptor(usize),
    #[display("code and data at one of {_0} placements, aligned as declared")]
    Placements(usize),

    // What was guessed of the way that IR was compiled.
    #[display("arguments from byte {offset} of s[{sgpr}:{}]", sgpr + 1)]
    KernargPointer {
        sgpr: u8,
        offset: u32,
    },
    #[display("`inreg` arguments as for {_0}")]
    InregAsFor(&'static str),
    #[display("`inreg` arguments in the SGPRs of the kernel's inputs, as up to LLVM 19")]
    InregInKernelInputs,
    #[display("`inreg` ignored, as up to LLVM 17")]
    InregIgnored,
    #[display("16-bit floats passed as their bits, as GlobalISel does")]
    RawHalves,
    #[display("a store to poison split into pieces of {_0} bytes, the last first")]
    ReversedPieces(u64),

    // Where the IR was not read as the LangRef has it.
    #[display("no harm from indexing registers to insert an element past the end of its vector")]
    HarmlessIndexing,
    #[display("a bit field's width read as by the scalar instructions")]
    ScalarFieldWidths,
    #[display("other waves as AMDGPUUsage's memory model has them, on the paths that trials took")]
    MemoryModel,
    #[display("no need to invalidate caches, as llc was told")]
    NoInvalidations,
    #[display("a store to poison as an event whose value is compared")]
    StoresToPoison,
    #[display("`; def` as an input and `; use` as an output")]
    AsmComments,
}

impl Assumed {
    pub(crate) fn by(contract: &Contract, subjects: [&dyn Subject; 2], preconditions: &Preconditions) -> Vec<Assumed> {
        let mode = match (contract.mode, subjects.map(|subject| subject.mode())) {
            (ModeRule::Any, _) => Assumed::AnyMode,
            (ModeRule::Own, [before, after]) if before != after => Assumed::Modes(before, after),
            (ModeRule::Given(mode), _) | (ModeRule::Own, [mode, _]) => Assumed::Mode(mode),
        };
        let mut assumed = vec![Assumed::Target(contract.target), mode];
        assumed.extend(preconditions.iter().cloned().map(Assumed::Precondition));
        let has_float_results =
            matches!(&contract.results, Results::Listed(results) if results.iter().any(|it| it.format.is_some()));
        assumed.extend((contract.nans_equal || has_float_results).then_some(Assumed::NansEqual));
        assumed
    }
}
