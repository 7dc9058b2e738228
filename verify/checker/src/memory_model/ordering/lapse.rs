//! Where a run orders memory too little.

use waveproof_sim::hazard::{Completion, Position};

use super::timeline::{Made, Timeline};
use crate::Subject;
use crate::report::{Cause, Cited, OrderLapse, OrderProblem, Reason};

pub type Problem = OrderProblem<usize>;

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

    /// For an access of AFTER, against this instruction of BEFORE.
    pub fn of_access(made: Made, problem: Problem, demand: usize) -> Lapse {
        Lapse { problem, instruction: made.access.instruction as usize, demand: Some(demand), is_certain: true }
    }

    pub fn doubtful(self) -> Lapse {
        Lapse { is_certain: false, ..self }
    }

    pub fn describe(self, [before, after]: [&dyn Subject; 2]) -> Reason {
        let code = after.as_assembly().expect("only assembly has lapses");
        let cite = |at: usize| Cited { mnemonic: code.module.instructions[at].mnemonic, place: after.location(at) };
        let cure = match self.problem {
            Problem::InFlight { operation: Some(at), in_lds } => {
                Completion::new(code.module, code.function).wait_for(at, in_lds)
            }
            _ => None,
        };
        let Cited { mnemonic, place } = cite(self.instruction);
        let lapse = OrderLapse {
            problem: self.problem.map(cite),
            mnemonic,
            demand: self.demand.map(|at| before.location(at)),
            is_against_ir: before.as_ir().is_some(),
            is_certain: self.is_certain,
            cure,
        };
        Cause::Unordered(lapse).at(place)
    }
}
