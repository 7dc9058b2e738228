//! What AFTER owes to its descriptor and its metadata, and does not give.

use std::fmt;

/// What stands in the way of a pass, though no run of one wave shows it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obligation {
    /// The host passes arguments by the metadata, so that any launch is affected.
    Interface {
        what: String,
        values: [String; 2],
    },
    /// A field whose effect is not modelled has changed, or is not at its default.
    Unmodelled {
        field: String,
        value: String,
    },
    /// AFTER promises the runtime more, or asks it for less.
    Narrowed {
        field: String,
        value: String,
    },
    /// The code uses more registers than it declares, though no more than rounding up gives it.
    Undeclared {
        file: &'static str,
        used: u64,
        declared: u64,
    },
    /// A function tells its callers that it needs less than it does.
    Understated {
        field: &'static str,
        used: u64,
        declared: u64,
    },
    /// The code reads a hidden argument that the runtime is not told to fill in.
    UnlistedArgument {
        kind: String,
        offset: u32,
    },
    /// BEFORE leaves it to the linker which definition of this symbol it gets, and AFTER does not.
    BoundEarly(String),
    /// The code counts on more of this function than its calling convention says.
    CountsOnCallee(String),
    /// The code takes this constant to hold what its file says.
    FoldsConstant(String),
    /// This table has changed, and its address gets out.
    HandsOutTable(String),
    /// The code names this symbol in a way that a code object cannot.
    Relocation {
        symbol: String,
        kind: &'static str,
    },
    /// A function stores beyond the frame that it declares.
    Overrun {
        field: &'static str,
        declared: u64,
    },
    /// The IR has this feature, and the code is for the other setting.
    LacksFeature(&'static str),
    /// A function is right only if its callers reach scratch directly, which its IR does not say.
    FlatScratch,
    /// A function uses so many VGPRs that its largest group does not fit.
    TooManyVgprs {
        used: u64,
        work_items: u32,
    },
    /// A function writes lanes of more registers than its IR does, without saving them.
    UnsavedLanes,
    NoWaveOffset,
    /// The code reads this byte, which is past the arguments and their padding.
    PastArguments(u64),
    WritesTrapRegister,
    BranchTooFar,
    NoPreloadPrologue,
    ScalarStore,
    NoMetadata,
    TooFewInitialSgprs(u64),
}

impl fmt::Display for Obligation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Obligation::Interface { what, values: [before, after] } => {
                write!(f, "{what} is {before} before and {after} after")
            }
            Obligation::Unmodelled { field, value } => {
                write!(f, "AFTER's `{field}` is {value}, and the effect of that is not modelled")
            }
            Obligation::Narrowed { field, value } => {
                write!(f, "AFTER's `{field}` is {value}, which does not allow all that BEFORE does")
            }
            Obligation::Undeclared { file, used, declared } => {
                write!(
                    f,
                    "AFTER uses {used} {file} and declares {declared}, so it relies on the count being rounded up"
                )
            }
            Obligation::Understated { field, used, declared } => {
                write!(
                    f,
                    "AFTER sets its `{field}` to {declared} and needs {used}, so its callers may reserve too little"
                )
            }
            Obligation::UnlistedArgument { kind, offset } => {
                write!(
                    f,
                    "AFTER reads `{kind}` at byte {offset} of its arguments, and its metadata does not provide it"
                )
            }
            Obligation::BoundEarly(symbol) => {
                write!(f, "AFTER no longer refers to the weak `{symbol}`, which the linker may replace")
            }
            Obligation::CountsOnCallee(name) => write!(
                f,
                "AFTER keeps a value in a temporary register or above the stack pointer across a call, and another \
                 file's copy of a callee such as `{name:.80}` may overwrite it"
            ),
            Obligation::FoldsConstant(name) => write!(
                f,
                "the sides differ if `{name:.80}` gets other contents, as from the host; only a plain `constant` \
                 in `--ir FILE.ll` rules that out"
            ),
            Obligation::HandsOutTable(name) => {
                write!(f, "AFTER changes the contents of `{name:.80}`, and lets its address out")
            }
            Obligation::Relocation { symbol, kind } => {
                write!(f, "AFTER reaches `{symbol:.80}` by `{kind}`, which a code object cannot; use the GOT")
            }
            Obligation::Overrun { field, declared } => {
                write!(
                    f,
                    "AFTER sets its `{field}` to {declared} and stores beyond that, so its callers may reserve too little"
                )
            }
            Obligation::LacksFeature(feature) => {
                write!(f, "the IR has `{feature}`, and the code is for the other setting")
            }
            Obligation::FlatScratch => f.write_str(
                "AFTER is right only if its callers use flat scratch and keep no descriptor in s[0:3]; if they do, add \
                 `+enable-flat-scratch` to the IR's `target-features`",
            ),
            Obligation::TooManyVgprs { used, work_items } => {
                write!(
                    f,
                    "AFTER uses {used} VGPRs, which leaves no room for a group of {work_items} that the IR allows"
                )
            }
            Obligation::UnsavedLanes => f.write_str(
                "AFTER writes single lanes of more VGPRs than the IR does, and does not save their inactive lanes",
            ),
            Obligation::NoWaveOffset => {
                f.write_str("AFTER reaches scratch without adding its wave's offset, so that all waves would share it")
            }
            Obligation::PastArguments(offset) => {
                write!(f, "AFTER reads byte {offset} of its arguments, which is past their end and may not be mapped")
            }
            Obligation::WritesTrapRegister => {
                f.write_str("AFTER writes a ttmp register, which only a trap handler can")
            }
            Obligation::BranchTooFar => f.write_str("AFTER has a branch whose distance does not fit in 16 bits"),
            Obligation::NoPreloadPrologue => {
                f.write_str("AFTER has its arguments preloaded, and no instruction at byte 256, where it then starts")
            }
            Obligation::ScalarStore => {
                f.write_str("AFTER leaves a scalar store in a cache that its caller may not write back")
            }
            Obligation::NoMetadata => f.write_str("AFTER has no metadata for this kernel, which a runtime needs"),
            Obligation::TooFewInitialSgprs(count) => {
                write!(f, "AFTER has {count} SGPRs set up, and in wave32 this processor gets fewer than 16 wrong")
            }
        }
    }
}
