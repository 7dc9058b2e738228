//! What AFTER owes to its descriptor and its metadata.
//!
//! Most of it shows in a run, since the lifter sets a kernel up from its descriptor and halts where code leaves what
//! that reserves. [`environment`] tells the lifter what only the other side knows, and [`findings`] lists the rest.

mod arguments;
mod environment;
mod fields;
mod hidden;
mod pixel_inputs;
mod privileges;
mod registers;
mod symbols;

use std::fmt;

pub use environment::environment;
pub use hidden::{aperture_arguments, hidden_arguments};
use waveproof_ir::lift::LiftConfig;
use waveproof_sim::asm::Descriptor;
use waveproof_sim::lift::DynamicLds;
use waveproof_sim::run;
use waveproof_sim::state::State;
use waveproof_sim::uop::{Ending, HaltKind, Op, Terminator};

use crate::contract::Contract;
use crate::{Assembly, Counterexample, Difference, Options, Pair, Report, Subject, Verdict};

/// More instructions than a trial may execute.
const REPLAY_STEPS: u32 = 10_000_000;

/// What stands in the way of a pass, though no run of one wave shows it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Finding {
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
    /// The code reads this byte, which is past the arguments and their padding.
    PastArguments(u64),
    WritesTrapRegister,
    BranchTooFar,
    NoPreloadPrologue,
    ScalarStore,
    NoMetadata,
    TooFewInitialSgprs(u64),
    /// An instruction of BEFORE has no defined result whatever the input, so a pass would say nothing of its paths.
    UndefinedOriginal(String),
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Finding::Interface { what, values: [before, after] } => {
                write!(f, "{what} is {before} before and {after} after")
            }
            Finding::Unmodelled { field, value } => {
                write!(f, "AFTER's `{field}` is {value}, and the effect of that is not modelled")
            }
            Finding::Narrowed { field, value } => {
                write!(f, "AFTER's `{field}` is {value}, which does not allow all that BEFORE does")
            }
            Finding::Undeclared { file, used, declared } => {
                write!(
                    f,
                    "AFTER uses {used} {file} and declares {declared}, so it relies on the count being rounded up"
                )
            }
            Finding::Understated { field, used, declared } => {
                write!(
                    f,
                    "AFTER sets its `{field}` to {declared} and needs {used}, so its callers may reserve too little"
                )
            }
            Finding::UnlistedArgument { kind, offset } => {
                write!(
                    f,
                    "AFTER reads `{kind}` at byte {offset} of its arguments, and its metadata does not provide it"
                )
            }
            Finding::BoundEarly(symbol) => {
                write!(f, "AFTER no longer refers to the weak `{symbol}`, which the linker may replace")
            }
            Finding::PastArguments(offset) => {
                write!(f, "AFTER reads byte {offset} of its arguments, which is past their end and may not be mapped")
            }
            Finding::WritesTrapRegister => f.write_str("AFTER writes a ttmp register, which only a trap handler can"),
            Finding::BranchTooFar => f.write_str("AFTER has a branch whose distance does not fit in 16 bits"),
            Finding::NoPreloadPrologue => {
                f.write_str("AFTER has its arguments preloaded, and no instruction at byte 256, where it then starts")
            }
            Finding::ScalarStore => {
                f.write_str("AFTER leaves a scalar store in a cache that its caller may not write back")
            }
            Finding::NoMetadata => f.write_str("AFTER has no metadata for this kernel, which a runtime needs"),
            Finding::TooFewInitialSgprs(count) => {
                write!(f, "AFTER has {count} SGPRs set up, and in wave32 this processor gets fewer than 16 wrong")
            }
            Finding::UndefinedOriginal(reason) => {
                write!(f, "BEFORE has no defined result on any input that gets to {reason}")
            }
        }
    }
}

/// BEFORE, in either of its forms.
#[derive(Clone, Copy)]
enum Before<'a> {
    Code(Assembly<'a>),
    Ir(&'a LiftConfig<'a>),
}

impl<'a> Before<'a> {
    fn of(subject: &'a dyn Subject) -> Option<Before<'a>> {
        subject.as_assembly().map(Before::Code).or_else(|| subject.as_ir().map(Before::Ir))
    }
}

/// The descriptor that a side's own file gives it.
fn own_descriptor(side: Assembly<'_>) -> Option<&Descriptor> {
    side.function.descriptor.as_ref().filter(|it| !it.is_borrowed && side.function.config.is_empty())
}

/// The surest come first.
pub fn findings<'p>(pair: &'p Pair) -> &'p [Finding] {
    pair.findings.get_or_init(|| search(pair))
}

fn search(pair: &Pair) -> Vec<Finding> {
    let (Some(before), Some(after)) = (Before::of(pair.subjects[0]), pair.subjects[1].as_assembly()) else {
        return Vec::new();
    };
    let mut findings = arguments::compare(before, after);
    findings.extend(symbols::findings(pair, after));
    findings.extend(pixel_inputs::against_ir(before, after));
    findings.extend(undefined_original(pair));
    findings.extend(fields::compare(before, after));
    findings.extend(registers::shortfalls(pair));
    findings.extend(hidden::findings(before, after));
    findings.extend(privileges::findings(pair, after));
    findings.sort_by_key(|finding| !matches!(finding, Finding::Interface { .. }));
    findings
}

/// Makes an `unknown` report `different` if AFTER has another interface, and completes a counterexample's launch.
pub fn account_for(subjects: [&dyn Subject; 2], contract: &Contract, options: &Options, mut report: Report) -> Report {
    let (Some(before), Some(after)) = (Before::of(subjects[0]), subjects[1].as_assembly()) else { return report };
    if let Some(found) = &mut report.counterexample
        && environment(subjects, 1).dynamic_lds != DynamicLds::Any
        && faults_without_dynamic_lds(after, &found.state)
    {
        found.state.dynamic_lds = Some(0);
    }
    if report.verdict != Verdict::Unknown {
        return report;
    }
    let changes = arguments::compare(before, after).into_iter().filter_map(|finding| match finding {
        Finding::Interface { what, values } => Some(Difference::new(what, values)),
        _ => None,
    });
    let differences: Vec<Difference> = changes.collect();
    match (!differences.is_empty()).then(|| crate::missing_waits::any_input(subjects, contract, options)).flatten() {
        Some(state) => {
            let found = Counterexample { state, differences };
            Report { verdict: Verdict::Different, reason: found.summary(), counterexample: Some(found), ..report }
        }
        None => report,
    }
}

/// Unless a state says otherwise, a run has as much LDS as it uses.
fn faults_without_dynamic_lds(code: Assembly, state: &State) -> bool {
    let stop = |dynamic_lds| {
        let mut state = state.clone();
        state.dynamic_lds = dynamic_lds;
        let options = run::Options { step_limit: REPLAY_STEPS, ..run::Options::default() };
        run::run(code.module, code.function, &state, options).err()
    };
    code.function.resources.lds_bytes.is_some() && stop(Some(0)) != stop(None)
}

fn undefined_original(pair: &Pair) -> Option<Finding> {
    pair.subjects[0].as_assembly()?;
    let program = &pair.programs[0];
    // A dead end is where the compiler knew that no valid input gets to.
    let blocks = program.blocks.iter().filter(|block| block.terminator != Terminator::Exit(Ending::Unreachable));
    let mut certain = blocks.flat_map(|block| {
        block.graph.nodes().filter_map(|(_, node)| match node.op {
            Op::Halt(index) if block.graph.constant(node.args()[0]) == Some(1) => Some(&program.halts[index as usize]),
            _ => None,
        })
    });
    let halt = certain.find(|halt| halt.kind == HaltKind::Undefined)?;
    Some(Finding::UndefinedOriginal(pair.describe(0, halt)))
}
