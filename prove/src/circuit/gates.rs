//! A circuit of single bits, in which equal gates are one gate.

use std::ops::Not;

use rustc_hash::FxHashMap;

/// A gate's output, or its inverse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Wire(u32);

impl Wire {
    pub const FALSE: Wire = Wire(0);
    pub const TRUE: Wire = Wire(1);

    pub fn constant(value: bool) -> Wire {
        Wire(value.into())
    }

    pub fn gate(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn is_inverted(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn inverted_if(self, invert: bool) -> Wire {
        Wire(self.0 ^ u32::from(invert))
    }

    pub fn plain(self) -> Wire {
        Wire(self.0 & !1)
    }

    /// Its value in 64 runs at once, given its gate's.
    pub fn read(self, gate: u64) -> u64 {
        if self.is_inverted() { !gate } else { gate }
    }
}

impl Not for Wire {
    type Output = Wire;

    fn not(self) -> Wire {
        self.inverted_if(true)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gate {
    False,
    Input,
    And([Wire; 2]),
    Xor([Wire; 2]),
    /// `[condition, if set, if clear]`
    Mux([Wire; 3]),
    Majority([Wire; 3]),
}

impl Gate {
    pub fn operands(&self) -> &[Wire] {
        match self {
            Gate::False | Gate::Input => &[],
            Gate::And(wires) | Gate::Xor(wires) => wires,
            Gate::Mux(wires) | Gate::Majority(wires) => wires,
        }
    }

    /// Its value in 64 runs at once, given those of the earlier gates. An input has none.
    #[inline]
    pub fn evaluate(self, earlier: &[u64]) -> Option<u64> {
        let read = |wire: Wire| wire.read(earlier[wire.gate()]);
        Some(match self {
            Gate::Input => return None,
            Gate::False => 0,
            Gate::And([a, b]) => read(a) & read(b),
            Gate::Xor([a, b]) => read(a) ^ read(b),
            Gate::Mux([condition, a, b]) => read(condition) & read(a) | !read(condition) & read(b),
            Gate::Majority([a, b, c]) => read(a) & read(b) | read(c) & (read(a) | read(b)),
        })
    }
}

pub struct Circuit {
    gates: Vec<Gate>,
    shared: FxHashMap<Gate, Wire>,
}

impl Default for Circuit {
    fn default() -> Circuit {
        Circuit { gates: vec![Gate::False], shared: FxHashMap::default() }
    }
}

impl Circuit {
    /// Operands come before their users.
    pub fn gates(&self) -> &[Gate] {
        &self.gates
    }

    pub fn input(&mut self) -> Wire {
        self.gates.push(Gate::Input);
        Wire(2 * (self.gates.len() as u32 - 1))
    }

    pub fn and(&mut self, a: Wire, b: Wire) -> Wire {
        match (a.min(b), a.max(b)) {
            (Wire::FALSE, _) => Wire::FALSE,
            (Wire::TRUE, other) => other,
            _ if a == b => a,
            _ if a == !b => Wire::FALSE,
            (a, b) => self.intern(Gate::And([a, b])),
        }
    }

    pub fn or(&mut self, a: Wire, b: Wire) -> Wire {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Wire, b: Wire) -> Wire {
        let plain = match (a.min(b).plain(), a.max(b).plain()) {
            (Wire::FALSE, other) => other,
            (a, b) if a == b => Wire::FALSE,
            (a, b) => self.intern(Gate::Xor([a, b])),
        };
        plain.inverted_if(a.is_inverted() != b.is_inverted())
    }

    pub fn mux(&mut self, condition: Wire, a: Wire, b: Wire) -> Wire {
        match condition {
            _ if condition.is_inverted() => self.mux(!condition, b, a),
            Wire::FALSE => b,
            _ if a == b => a,
            _ if a == !b => self.xor(condition, b),
            _ if a == Wire::TRUE || a == condition => self.or(condition, b),
            _ if a == Wire::FALSE || a == !condition => self.and(!condition, b),
            _ if b == Wire::FALSE || b == condition => self.and(condition, a),
            _ if b == Wire::TRUE || b == !condition => self.or(!condition, a),
            _ if a.is_inverted() => !self.intern(Gate::Mux([condition, !a, !b])),
            _ => self.intern(Gate::Mux([condition, a, b])),
        }
    }

    pub fn majority(&mut self, a: Wire, b: Wire, c: Wire) -> Wire {
        let mut sorted = [a, b, c];
        sorted.sort_unstable();
        match sorted {
            [Wire::FALSE, b, c] => self.and(b, c),
            [Wire::TRUE, b, c] => self.or(b, c),
            [a, b, c] if a == b || b == !c => a,
            [a, b, c] if b == c || a == !b => c,
            [a, ..] if a.is_inverted() => !self.intern(Gate::Majority(sorted.map(Not::not))),
            _ => self.intern(Gate::Majority(sorted)),
        }
    }

    fn intern(&mut self, gate: Gate) -> Wire {
        *self.shared.entry(gate).or_insert_with(|| {
            self.gates.push(gate);
            Wire(2 * (self.gates.len() as u32 - 1))
        })
    }
}
