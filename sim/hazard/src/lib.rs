//! Missing waits: faults that change no value in a simulator, and any value on hardware.
//!
//! Two forward analyses run over one control-flow `graph`. `flight` follows memory operations until a wait on their
//! `counters` covers them. `spacing` follows the producers in the table of `rules` until enough has come between.
//! `clauses` and `forwarding` are two hazards that fit no row, and `forbidden` is the table of what no wait cures. All
//! ask what *may* happen on *some* path, and know nothing of values. `compare` says which faults a rewrite added,
//! and `order` and `flat_lds` which waits it lost that only the original shows to be needed.
//!
//! Some pairs of instructions are a fault only at the same address. `suspects` finds those, and `watch` lifts a test
//! for each with the code. `completion` follows the counters along the path of one run, for the memory model.
//!
//! ```
//! use waveproof_asm::{self as asm, diagnostic::Source};
//! use waveproof_hazard as hazard;
//!
//! let source = Source::new("load.s", "global_load_dword v2, v[0:1], off\n v_not_b32 v0, v2");
//! let module = asm::parse(&source, &asm::TargetRequest { mcpu: Some("gfx900".into()), wave: None })?;
//! let faults = hazard::faults(&module, &module.functions[0]);
//! let cure = faults[0].cure.as_ref().map(|cure| cure.display(module.target).to_string());
//! assert_eq!((faults[0].consumer, cure.as_deref()), (1, Some("s_waitcnt vmcnt(0)")));
//! # Ok::<(), waveproof_asm::diagnostic::Diagnostic>(())
//! ```

mod clauses;
mod compare;
mod completion;
mod counters;
mod flat_lds;
mod flight;
mod forbidden;
mod forwarding;
mod graph;
mod order;
mod origins;
mod places;
mod roles;
mod rules;
mod spacing;
mod step;
mod suspects;
#[cfg(test)]
mod tests;
mod watch;
mod witness;

use std::collections::BTreeSet;

pub use compare::{Comparison, compare};
pub use completion::{Completion, Done, NEVER, Position};
pub use counters::Counter;
pub use order::{deliberate_waits, ordering_waits};
pub use suspects::Baseline;
pub use watch::Watches;
use waveproof_asm::target::Target;
use waveproof_asm::{self as asm, Function, Instruction, Module, OperandKind};
use waveproof_reg::Reg;
use waveproof_uop::{Action, AtomicOp};
pub use witness::Witness;

use self::graph::Graph;

#[derive(Clone, Debug, PartialEq)]
pub struct Hazard {
    pub cause: Cause,
    /// The instruction that comes too early, as an index into [`Module::instructions`]. For [`Use::End`], the end of
    /// the function's range.
    pub consumer: usize,
    /// The instruction that it should wait for. `None` is a load by the function's caller.
    pub producer: Option<usize>,
    pub reg: Option<Reg>,
    /// What to insert directly before the consumer, after any label. One cure often serves several faults. `None` if
    /// the code itself has to change.
    pub cure: Option<Instruction>,
    /// It is a fault only if a flat address is in LDS, on a target where flat is also the way to global memory.
    is_doubtful: bool,
    /// Some right compilers do this.
    is_disputed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Cause {
    InFlight(Counter, Use),
    /// A row of the hazard table, by its description.
    WaitStates(&'static str),
    /// A row of the table of what a target cannot run. The instruction is both producer and consumer.
    Forbidden(&'static str),
}

/// What happens while an operation is in flight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Use {
    Read,
    Overwrite,
    Return,
    /// The program runs off its end.
    End,
    /// The wave reaches a barrier or a cache invalidation, with a load or with a store.
    Barrier {
        store: bool,
    },
    /// The wave releases its VGPRs, ends a geometry shader's output, or takes its turn in GDS.
    Signal,
    /// Shared memory is accessed, where the original had waited for a store.
    Overtake,
}

/// The faults of a function and of those in its file that it calls, in the order of their consumers.
///
/// To repair code, insert the first fault's cure and ask again. To keep a rewrite valid, use [`compare`].
pub fn faults(module: &Module, function: &Function) -> Vec<Hazard> {
    let mut faults = findings(module, &with_callees(module, function));
    faults.retain(|fault| !fault.is_relative());
    faults
}

/// The loads into `is_result` registers that are still in flight where a shader runs on into its epilog.
pub fn unfinished_results(module: &Module, function: &Function, is_result: &dyn Fn(Reg) -> bool) -> Vec<Hazard> {
    let mut faults = flight::faults(&Graph::new(module, function));
    faults.retain(|it| {
        matches!(it.cause, Cause::InFlight(_, Use::End)) && !it.is_doubtful && it.reg.is_some_and(is_result)
    });
    faults
}

/// Why a target cannot be trusted with an instruction in code that names no other registers, if it cannot.
pub fn forbids(instruction: &Instruction, target: Target) -> Option<&'static str> {
    let module = Module::of_instructions(target, vec![instruction.clone()]);
    let faults = forbidden::faults(&Graph::new(&module, &module.functions[0]));
    faults.first().and_then(|fault| if let Cause::Forbidden(name) = fault.cause { Some(name) } else { None })
}

/// What an instruction does in vector memory, even if it is not modelled. Every atomic counts as an exchange.
pub fn action(module: &Module, instruction: usize) -> Option<Action> {
    let step = Some(step::Step::new(module, instruction)).filter(step::Step::is_vmem)?;
    Some(match step.writes_memory() && !step.loads_to_lds() {
        true if step.is_atomic() => Action::Atomic(AtomicOp::Swap),
        true => Action::Store,
        false => Action::Load,
    })
}

/// Relative faults too.
fn findings(module: &Module, functions: &[&Function]) -> Vec<Hazard> {
    let mut found = Vec::new();
    for function in functions {
        let graph = Graph::new(module, function);
        let analyses = [flight::faults, spacing::faults, clauses::faults, forwarding::faults, forbidden::faults];
        found.extend(analyses.into_iter().flat_map(|analysis| analysis(&graph)));
    }
    found.sort_by_key(|fault| fault.consumer);
    found
}

/// A function, and then every function whose address it takes, directly or not.
fn with_callees<'m>(module: &'m Module, function: &'m Function) -> Vec<&'m Function> {
    let (mut functions, mut starts, mut done) = (vec![function], BTreeSet::from([function.range.start]), 0);
    while let Some(caller) = functions.get(done) {
        for operand in module.instructions_of(caller).iter().flat_map(|it| &it.operands) {
            if let OperandKind::Symbolic { text, .. } = &operand.kind
                && let Some((name, _)) = text.split_once('@')
                && let Some(&start) = module.labels.get(name)
                && starts.insert(start)
            {
                let found = module.functions.binary_search_by_key(&start, |callee| callee.range.start);
                functions.extend(found.map(|number| &module.functions[number]));
            }
        }
        done += 1;
    }
    functions
}

fn assemble(cure: &str, target: Target) -> Instruction {
    asm::parse_instruction(cure, target).expect("a cure is valid on the targets that need it")
}

impl Hazard {
    fn new(cause: Cause, consumer: usize, producer: Option<usize>) -> Hazard {
        Hazard { cause, consumer, producer, reg: None, cure: None, is_doubtful: false, is_disputed: false }
    }

    /// Correct code may do this too, so it is a fault only in a rewrite of code that did not.
    pub fn is_relative(&self) -> bool {
        self.is_doubtful
            || self.is_disputed
            || matches!(self.cause, Cause::InFlight(_, Use::End | Use::Barrier { .. } | Use::Overtake))
    }

    /// Whether it is an access to global memory that is in flight at a barrier, and not at a cache instruction.
    pub fn is_global_at_barrier(&self, module: &Module) -> bool {
        let is_global = |step: step::Step| step.instruction.encoding != asm::Encoding::Flat && !step.loads_to_lds();
        matches!(self.cause, Cause::InFlight(counter, Use::Barrier { .. }) if counter != Counter::Lds)
            && module.instructions[self.consumer].cache_effects() == 0
            && self.producer.is_some_and(|index| is_global(step::Step::new(module, index)))
    }

    /// The place, the register, the producer's place and the cure, in one line.
    pub fn describe(&self, module: &Module) -> String {
        format!("{}: {}", place(module, self.instruction()), self.problem(module))
    }

    /// The instruction to point at: the consumer or, where that is the end of the code, the last one.
    pub fn instruction(&self) -> usize {
        self.consumer - usize::from(matches!(self.cause, Cause::InFlight(_, Use::End)))
    }

    /// What [`Hazard::describe`] says after the place.
    pub fn problem(&self, module: &Module) -> String {
        let producer = self.producer.map_or("a load by the caller".to_owned(), |index| {
            format!("the {} at {}", module.instructions[index].mnemonic, place(module, index))
        });
        let fills_lds = self.producer.is_some_and(|index| step::Step::new(module, index).loads_to_lds());
        let reg = self.reg.map_or((if fills_lds { "LDS" } else { "a register" }).to_owned(), |reg| reg.to_string());
        let consumer = || module.instructions[self.consumer].mnemonic;
        let problem = match self.cause {
            Cause::InFlight(_, Use::End) => format!("the code ends while {producer} may still write {reg}"),
            Cause::InFlight(_, Use::Read) => format!("{reg} is read while {producer} may still be in flight"),
            Cause::InFlight(_, Use::Overwrite) => {
                format!("{reg} is overwritten while {producer} may still be in flight")
            }
            Cause::InFlight(_, Use::Return) if self.reg.is_none() && self.producer.is_some() => {
                format!("the function returns while {producer} may still be in flight, and its caller will not wait")
            }
            Cause::InFlight(_, Use::Return) => format!("the function returns while {producer} may still use {reg}"),
            Cause::InFlight(_, Use::Barrier { .. } | Use::Signal) => {
                format!("{producer} may still be in flight at this {}", consumer())
            }
            Cause::InFlight(_, Use::Overtake) => {
                format!("this {} may overtake {producer}, which the original waits for", consumer())
            }
            Cause::WaitStates(rule) => {
                let through = self.reg.map_or(String::new(), |reg| format!(" on {reg}"));
                format!("{} has a hazard{through} with {producer} ({rule})", consumer())
            }
            Cause::Forbidden(ban) => format!("{} has a hazard on {} ({ban})", consumer(), module.target),
        };
        match (self.cure.as_ref().map(|cure| cure.display(module.target)), self.cause) {
            (Some(cure), Cause::InFlight(_, Use::End)) => format!("{problem}; add `{cure}` at the end"),
            (Some(cure), _) => format!("{problem}; insert `{cure}` before it"),
            (None, _) => problem,
        }
    }
}

fn place(module: &Module, instruction: usize) -> String {
    module.location(instruction).map_or_else(|| module.source.name().to_owned(), |it| it.to_string())
}
