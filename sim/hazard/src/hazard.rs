//! A fault, and how to say it.

use waveproof_asm::opcode::Counter;
use waveproof_asm::target::Target;
use waveproof_asm::{self as asm, Instruction, Module};
use waveproof_reg::Reg;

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
    pub(crate) is_doubtful: bool,
    /// Some right compilers do this.
    pub(crate) is_disputed: bool,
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

pub(super) fn assemble(cure: &str, target: Target) -> Instruction {
    asm::parse_instruction(cure, target).expect("a cure is valid on the targets that need it")
}

impl Hazard {
    pub(super) fn new(cause: Cause, consumer: usize, producer: Option<usize>) -> Hazard {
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
        let is_global = |it: &Instruction| it.encoding != asm::Encoding::Flat && !it.loads_to_lds();
        matches!(self.cause, Cause::InFlight(counter, Use::Barrier { .. }) if counter != Counter::Lds)
            && module.instructions[self.consumer].cache_effects() == 0
            && self.producer.is_some_and(|index| is_global(&module.instructions[index]))
    }

    /// The place, the register, the producer's place and the cure, in one line.
    pub fn describe(&self, module: &Module) -> String {
        format!("{}: {}", location(module, self.instruction()), self.problem(module))
    }

    /// The instruction to point at: the consumer or, where that is the end of the code, the last one.
    pub fn instruction(&self) -> usize {
        self.consumer - usize::from(matches!(self.cause, Cause::InFlight(_, Use::End)))
    }

    /// What [`Hazard::describe`] says after the place.
    pub fn problem(&self, module: &Module) -> String {
        let producer = self.producer.map_or("a load by the caller".to_owned(), |index| {
            format!("the {} at {}", module.instructions[index].mnemonic, location(module, index))
        });
        let fills_lds = self.producer.is_some_and(|index| module.instructions[index].loads_to_lds());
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

pub(super) fn location(module: &Module, instruction: usize) -> String {
    module.location(instruction).map_or_else(|| module.source.name().to_owned(), |it| it.to_string())
}
