//! What an instruction asks of memory, the caches and the counters.

use crate::cache::DLC;
use crate::field::Field;
use crate::opcode::{Access, Counter, Trait, Unit, Wait};
use crate::target::{Feature, Target};
use crate::{Encoding, Instruction, Modifier};

impl Instruction {
    /// Whether it is a memory load that goes straight to LDS.
    pub fn loads_to_lds(&self) -> bool {
        self.opcode.unit == Unit::Vmem && (self.is(Trait::ThroughLds) || self.modifier(Modifier::Lds).is_some())
    }

    /// Whether it is an atomic outside LDS, which has the same name whether or not it returns the old value.
    pub fn is_memory_atomic(&self) -> bool {
        self.opcode.access == Some(Access::Atomic) && self.opcode.unit != Unit::Lds
    }

    /// For such an atomic.
    pub fn returns_old_value(&self) -> bool {
        match self.verbatim() {
            Some(text) => ["glc", "sc0", "_RETURN"].iter().any(|flag| text.contains(flag)),
            None => {
                self.modifier(Modifier::Glc).or(self.modifier(Modifier::Sc0)).is_some()
                    || self.modifier(Modifier::TemporalHint).is_some_and(|hint| hint & 1 == 1)
            }
        }
    }

    /// The counter that it raises. A flat access raises that of LDS as well.
    pub fn counter(&self, target: Target) -> Option<Counter> {
        let counter = match self.opcode.counter? {
            _ if self.loads_to_lds() => Counter::Load,
            Counter::Load if self.is_memory_atomic() && !self.returns_old_value() => Counter::Store,
            counter => counter,
        };
        Some(counter.on(target))
    }

    /// How many operations it lets stay in flight, if it waits on this counter.
    pub fn left_in_flight(&self, counter: Counter, target: Target) -> Option<i64> {
        if self.encoding == Encoding::Vinterp && counter == Counter::Export {
            return Some(self.modifier(Modifier::WaitExp).unwrap_or(0));
        }
        match self.opcode.wait? {
            Wait::Idle => Some(0),
            // gfx12 keeps the old instruction, as a wait for everything.
            Wait::Counts if target.has(Feature::ExtendedWaitCounts) => Some(0),
            Wait::Counts => Field::Waitcnt.part(counter.name(target), self.last_field()?, target),
            Wait::WithLds(_) if counter == Counter::Lds => Some(self.last_field()? & 63),
            Wait::WithLds(own) if own == counter => Some(self.last_field()? >> 8 & 63),
            // With a register, the count is not known.
            Wait::One(own) if own == counter && self.named_ranges().next().is_none() => self.last_field(),
            _ => None,
        }
    }

    /// Whether it waits for a dependency counter, such as `depctr_sa_sdst`, to reach zero.
    pub fn drains(&self, counter: &str, target: Target) -> bool {
        match self.opcode.wait {
            Some(Wait::Dependencies) => {
                self.last_field().and_then(|it| Field::Depctr.part(counter, it, target)) == Some(0)
            }
            wait => wait == Some(Wait::Idle),
        }
    }

    /// How many of the following instructions it makes a clause of.
    pub fn clause_length(&self) -> usize {
        if self.is(Trait::Clause) { 1 + (self.last_field().unwrap_or(0) & 63) as usize } else { 0 }
    }

    /// What it writes back or invalidates, and how far, as a set. Empty unless it is a cache instruction.
    pub fn cache_effects(&self) -> u32 {
        match self.opcode.cache_effects {
            0 => 0,
            effects => effects | self.coherence(false),
        }
    }

    /// For a load: whether it lets the cache drop what was stored there without writing it back.
    pub fn is_last_use(&self) -> bool {
        const LAST_USE: i64 = 3;
        const SYSTEM: i64 = 3;
        self.modifier(Modifier::TemporalHint) == Some(LAST_USE) && self.modifier(Modifier::Scope) != Some(SYSTEM)
    }

    /// The caches that its bits take it past, as a set: a wider scope has the bits of each narrower one.
    ///
    /// In an atomic, `glc` and `sc0` only ask for the old value.
    pub fn coherence(&self, is_atomic: bool) -> u32 {
        let has = |modifier| self.modifier(modifier).is_some_and(|value| value != 0);
        let near = !is_atomic && (has(Modifier::Glc) || has(Modifier::Sc0));
        let scope = self.modifier(Modifier::Scope).unwrap_or(i64::from(near) + 2 * i64::from(has(Modifier::Sc1)));
        ((1 << scope) - 1) | if has(Modifier::Dlc) { DLC } else { 0 }
    }
}
