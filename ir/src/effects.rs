//! What attributes say of the memory that a function touches.

use crate::{Attributes, Flags, Function, Instruction, Opcode, Parameter};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effects {
    reads: bool,
    pub writes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    /// What is reached through pointer arguments.
    Arguments,
    Other,
}

impl Effects {
    pub const ALL: Effects = Effects { reads: true, writes: true };

    /// What an instruction does through one of its [`Instruction::addresses`].
    pub fn of(instruction: &Instruction, position: usize) -> Effects {
        match instruction.opcode {
            Opcode::Atomic(_) | Opcode::CompareExchange => Effects::ALL,
            Opcode::Load => Effects { reads: true, writes: false },
            _ => Effects { reads: position > 0, writes: position == 0 },
        }
    }

    pub fn covers(self, other: Effects) -> bool {
        self.and(other) == other
    }

    fn and(self, other: Effects) -> Effects {
        Effects { reads: self.reads && other.reads, writes: self.writes && other.writes }
    }

    fn of_keywords(attributes: &Attributes) -> Effects {
        let lacks = |name| !attributes.contains_key(name) && !attributes.contains_key("readnone");
        Effects { reads: lacks("writeonly"), writes: lacks("readonly") }
    }
}

impl Function {
    /// By `memory(...)`, or by the keywords that it replaced.
    pub(crate) fn effects_on(&self, memory: Memory) -> Effects {
        let entries = || self.attribute("memory").unwrap_or("readwrite").split(',');
        let own = entries().find_map(|it| it.strip_prefix("argmem:")).filter(|_| memory == Memory::Arguments);
        let kind = own.or(entries().find(|it| !it.contains(':'))).unwrap_or("none");
        let barring: &[&str] = match memory {
            Memory::Arguments => &["inaccessiblememonly"],
            Memory::Other => &["inaccessiblememonly", "argmemonly", "inaccessiblemem_or_argmemonly"],
        };
        let is_open = barring.iter().all(|name| self.attribute(name).is_none());
        Effects { reads: is_open && kind.contains("read"), writes: is_open && kind.contains("write") }
            .and(Effects::of_keywords(&self.attributes))
    }

    pub(crate) fn writes_inaccessible_memory(&self) -> bool {
        let entries = || self.attribute("memory").unwrap_or("readwrite").split(',');
        let kind =
            entries().find_map(|it| it.strip_prefix("inaccessiblemem:")).or(entries().find(|it| !it.contains(':')));
        kind.is_some_and(|it| it.contains("write"))
            && self.attribute("argmemonly").is_none()
            && Effects::of_keywords(&self.attributes).writes
    }

    pub(crate) fn effects_through(&self, parameter: usize) -> Effects {
        let parameter = &self.parameters[parameter];
        // LLVM counts no effect for a function's own copy, nor for reading what cannot change.
        let is_invariant = parameter.facts.flags.has(Flags::NOALIAS) && parameter.attributes.contains_key("readonly");
        match parameter.facts.pointee.is_some() || is_invariant {
            true => Effects::of_keywords(&parameter.attributes),
            false => Effects::of_keywords(&parameter.attributes).and(self.effects_on(Memory::Arguments)),
        }
    }
}

impl Parameter {
    /// As in `captures(...)`.
    pub(crate) fn captures(&self) -> &str {
        let unstated = if self.attributes.contains_key("nocapture") { "none" } else { "address,provenance" };
        self.attributes.get("captures").map_or(unstated, String::as_str)
    }
}
