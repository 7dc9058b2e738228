//! An input on which two programs part, and how they do.

use std::borrow::Cow;

use derive_more::Display;
use strum::IntoStaticStr;
use waveproof_sim::memory::Location;
use waveproof_sim::reg::Reg;
use waveproof_sim::state::State;
use waveproof_sim::uop::Event;

use super::{Cause, Reason};
use crate::subject::SourcePlace;

/// It has been shrunk, and replayed on both sides.
#[derive(Clone, Debug)]
pub struct Counterexample {
    /// Exec, the other inputs that are not zero, and every byte that either side reads.
    pub state: State,
    /// Never empty.
    pub differences: Vec<Difference>,
}

/// One observed value that is not the same on both sides.
#[derive(Clone, Debug, Display, PartialEq, Eq)]
#[display("{} is {} before and {} after", self.place(), values[0], values[1])]
pub struct Difference {
    pub what: Observable,
    pub lane: Option<usize>,
    /// Whether it is a register's lane that is inactive from start to end.
    pub inactive: bool,
    /// Before and after.
    pub values: [Seen; 2],
}

#[derive(Clone, Debug, Display, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Observable {
    Register(Reg),
    /// An aligned word.
    Memory(Location),
    /// Events count from 1.
    #[display("event {_0}")]
    Event(usize),
    #[display("event {_0} ({_1})")]
    EventValue(usize, Event),
    #[display("the end")]
    End,
    #[display("the page of {_0}")]
    Page(Location),
    #[display("the overlap of {} and {}", _0[0], _0[1])]
    Overlap([SourcePlace; 2]),
    /// Whether an operation is done with this register, or with whatever it uses.
    #[display("{}", _0.map_or("an earlier operation".to_owned(), |reg| reg.to_string()))]
    Completion(Option<Reg>),
    /// Whether an access to memory is done before a later one.
    #[display("an earlier access")]
    Order,
    /// Something that the file tells the loader or the linker, by its name.
    Interface(String),
    #[display("a word in the list of volatile accesses, with their addresses and values,")]
    VolatileAccesses,
    #[display("the result in {_0}")]
    ResultPoison(Reg),
    #[display("what is stored")]
    StoredPoison,
    #[display("the pair of {} and {}", _0[0], _0[1])]
    Twins([Reg; 2]),
    #[display("{name} ({reg})")]
    RuleVariable {
        name: String,
        reg: Reg,
    },
    #[display("what the shape means")]
    ShapeMeaning,
}

/// What one side makes of an [`Observable`].
#[derive(Clone, Debug, Display, PartialEq, Eq)]
pub enum Seen {
    #[display("{_0:#010x}")]
    Word(u32),
    #[display("{:#x}", u8::from(*_0))]
    Bit(bool),
    Event(Event),
    #[display("undefined ({_0})")]
    Undefined(Box<Reason>),
    #[display("read at {_0}")]
    ReadAt(SourcePlace),
    #[display("written at {_0}")]
    WrittenAt(SourcePlace),
    #[display("never reached from {_0}")]
    LoopsAt(SourcePlace),
    /// A state such as `absent`, or a setting as its file has it.
    Text(Cow<'static, str>),
}

impl Difference {
    pub fn new(what: Observable, values: [impl Into<Seen>; 2]) -> Difference {
        Difference { what, lane: None, inactive: false, values: values.map(Into::into) }
    }

    /// As in `v2 in lane 5`.
    pub fn place(&self) -> String {
        match self.lane {
            Some(lane) => format!("{} in {}lane {lane}", self.what, if self.inactive { "inactive " } else { "" }),
            None => self.what.to_string(),
        }
    }

    /// AFTER's instruction, if one is to blame.
    pub fn instruction(&self) -> Option<&SourcePlace> {
        match (&self.what, &self.values[1]) {
            (_, Seen::ReadAt(place) | Seen::WrittenAt(place) | Seen::LoopsAt(place)) => Some(place),
            (_, Seen::Undefined(why)) => why.place.as_ref(),
            (Observable::Overlap([_, later]), _) => Some(later),
            _ => None,
        }
    }

    /// Whether no value shows it, because it is a matter of when an operation is done.
    pub fn is_missing_wait(&self) -> bool {
        matches!(self.what, Observable::Completion(_) | Observable::Order)
    }
}

impl From<&'static str> for Seen {
    fn from(text: &'static str) -> Seen {
        Seen::Text(text.into())
    }
}

impl From<String> for Seen {
    fn from(text: String) -> Seen {
        Seen::Text(text.into())
    }
}

impl Counterexample {
    /// The first difference.
    pub fn summary(&self) -> Reason {
        Cause::Differs(self.differences[0].clone().into()).into()
    }
}
