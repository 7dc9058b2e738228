//! The ways in which code orders memory too little, and their words.

use waveproof_sim::hazard::{Completion, Position};

use super::timeline::Timeline;
use crate::Pair;

/// The instructions are AFTER's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Problem {
    /// It does not wait for this operation, or for its caller's.
    InFlight {
        operation: Option<usize>,
        in_lds: bool,
    },
    /// It is issued before this one.
    Ahead(usize),
    NoWriteBack,
    NoInvalidation,
    CacheBits,
    Torn,
    NotAtomic,
    /// The code has no such access at all.
    Missing,
    Scalar,
    /// It stores a value that BEFORE never stores there, and that is overwritten later.
    Transient,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lapse {
    pub problem: Problem,
    /// AFTER's instruction that has it.
    pub instruction: usize,
    /// BEFORE's instruction that asks for more.
    pub demand: Option<usize>,
    /// Otherwise BEFORE may order more than it has to.
    pub is_certain: bool,
}

/// A position in AFTER's run that something has to come after, with what is wrong if it does not.
#[derive(Clone, Copy, Debug)]
pub struct Gate {
    pub position: Position,
    problem: Problem,
    demand: Option<usize>,
}

impl Gate {
    pub const OPEN: Gate = Gate::new(0, Problem::Missing);

    pub const fn new(position: Position, problem: Problem) -> Gate {
        Gate { position, problem, demand: None }
    }

    /// The same, as this instruction of BEFORE asks for it.
    pub fn by(self, demand: usize) -> Gate {
        Gate { demand: Some(demand), ..self }
    }

    pub fn and(self, other: Gate) -> Gate {
        if other.position > self.position { other } else { self }
    }

    pub fn raise(&mut self, other: Gate) {
        *self = self.and(other);
    }

    /// For what AFTER does at a position.
    pub fn admit(self, after: &Timeline, position: Position) -> Result<(), Lapse> {
        match after.instruction(position) {
            Some(instruction) if position <= self.position => {
                Err(Lapse { problem: self.problem, instruction, demand: self.demand, is_certain: true })
            }
            _ => Ok(()),
        }
    }
}

impl Lapse {
    pub fn transient(instruction: usize) -> Lapse {
        Lapse { problem: Problem::Transient, instruction, demand: None, is_certain: false }
    }

    pub fn doubtful(self) -> Lapse {
        Lapse { is_certain: false, ..self }
    }

    pub fn describe(self, pair: &Pair) -> String {
        let Some(code) = pair.subjects[1].as_assembly() else { return String::new() };
        let (place, name) = (|at| pair.subjects[1].location(at), |at: usize| code.module.instructions[at].mnemonic);
        let the = |at| format!("the {} at {}", name(at), place(at));
        let this = name(self.instruction);
        let problem = match self.problem {
            Problem::InFlight { operation: None, .. } => {
                format!("an access by the caller may still be in flight at this {this}")
            }
            Problem::InFlight { operation: Some(at), .. } => {
                format!("{} may still be in flight at this {this}", the(at))
            }
            Problem::Ahead(at) => format!("this {this} comes before {}", the(at)),
            Problem::NoWriteBack => {
                format!("no write-back of the right scope comes between the earlier stores and this {this}")
            }
            Problem::NoInvalidation => {
                format!(
                    "no invalidation of the right scope comes after what is acquired is done, and before this {this}"
                )
            }
            Problem::CacheBits => format!("this {this} lacks cache bits, or has too narrow a scope"),
            Problem::Torn => format!("this {this} makes only a part of an atomic access"),
            Problem::NotAtomic => format!("this {this} is not an atomic read-modify-write"),
            Problem::Missing => format!("the code comes to this {this} without an atomic access"),
            Problem::Transient => format!("this {this} leaves a value for a while that BEFORE never stores there"),
            Problem::Scalar => {
                format!("this {this} may read a stale line of the scalar cache, which no acquire invalidates")
            }
        };
        let asked = self.demand.map_or(String::new(), |at| {
            let place = pair.subjects[0].location(at);
            match pair.subjects[0].as_ir() {
                Some(_) => format!(", against what {place} asks for"),
                None => format!(", unlike in BEFORE at {place}"),
            }
        });
        let advice = match self.problem {
            _ if !self.is_certain && pair.subjects[0].as_assembly().is_some() => {
                Some(crate::order::ONLY_IR_TELLS.to_owned())
            }
            Problem::InFlight { operation: Some(at), in_lds } => {
                let wait = Completion::new(code.module, code.function).wait_for(at, in_lds);
                wait.map(|wait| format!("insert `{wait}` between them"))
            }
            _ => None,
        };
        format!("{}: {problem}{asked}{}", place(self.instruction), advice.map_or(String::new(), |it| format!("; {it}")))
    }
}
