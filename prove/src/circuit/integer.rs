//! Integer arithmetic in gates, at any width. The lowest bit comes first.
//!
//! The low bits of a sum or product are wired from the operands' low bits alone, and alike for either order of
//! operands. Two computations that differ only in the garbage above a narrow value thus share their gates.

use std::collections::VecDeque;

use super::{Circuit, Wire};

pub type Bits = Vec<Wire>;

pub fn constant(value: u64, width: usize) -> Bits {
    (0..width as u32).map(|n| Wire::constant(value.unbounded_shr(n) & 1 == 1)).collect()
}

/// Truncates, or extends with zeros.
pub fn resize(bits: &[Wire], width: usize) -> Bits {
    (0..width).map(|n| bits.get(n).copied().unwrap_or(Wire::FALSE)).collect()
}

pub fn invert(bits: &[Wire]) -> Bits {
    bits.iter().map(|&bit| !bit).collect()
}

pub fn reverse(bits: &[Wire]) -> Bits {
    bits.iter().rev().copied().collect()
}

pub fn top(bits: &[Wire]) -> Wire {
    bits[bits.len() - 1]
}

impl Circuit {
    pub fn bitwise(&mut self, a: &[Wire], b: &[Wire], mut gate: impl FnMut(&mut Self, Wire, Wire) -> Wire) -> Bits {
        debug_assert_eq!(a.len(), b.len());
        a.iter().zip(b).map(|(&a, &b)| gate(self, a, b)).collect()
    }

    pub fn select(&mut self, condition: Wire, a: &[Wire], b: &[Wire]) -> Bits {
        self.bitwise(a, b, |circuit, a, b| circuit.mux(condition, a, b))
    }

    pub fn any(&mut self, bits: &[Wire]) -> Wire {
        bits.iter().fold(Wire::FALSE, |any, &bit| self.or(any, bit))
    }

    pub fn all(&mut self, bits: &[Wire]) -> Wire {
        !self.any(&invert(bits))
    }

    pub fn equal(&mut self, a: &[Wire], b: &[Wire]) -> Wire {
        let differences = self.bitwise(a, b, Circuit::xor);
        !self.any(&differences)
    }

    pub fn less(&mut self, a: &[Wire], b: &[Wire], signed: bool) -> Wire {
        let flips = |n: usize| signed && n + 1 == a.len();
        (0..a.len())
            .fold(Wire::FALSE, |lower, n| self.majority(!a[n].inverted_if(flips(n)), b[n].inverted_if(flips(n)), lower))
    }

    pub fn add(&mut self, a: &[Wire], b: &[Wire], mut carry: Wire) -> Bits {
        self.bitwise(a, b, |circuit, a, b| {
            let sum;
            (sum, carry) = circuit.full_adder(a, b, carry);
            sum
        })
    }

    pub fn subtract(&mut self, a: &[Wire], b: &[Wire]) -> Bits {
        self.add(a, &invert(b), Wire::TRUE)
    }

    pub fn increment_if(&mut self, condition: Wire, a: &[Wire]) -> Bits {
        self.add(a, &constant(0, a.len()), condition)
    }

    pub fn negate_if(&mut self, condition: Wire, a: &[Wire]) -> Bits {
        let flipped: Bits = a.iter().map(|&bit| self.xor(bit, condition)).collect();
        self.increment_if(condition, &flipped)
    }

    /// The low `width` bits of the unsigned product.
    pub fn multiply(&mut self, a: &[Wire], b: &[Wire], width: usize) -> Bits {
        let mut columns = vec![Vec::new(); width];
        for (i, &a) in a.iter().enumerate() {
            b.iter().zip(columns.iter_mut().skip(i)).for_each(|(&b, column)| column.push(self.and(a, b)));
        }
        columns.iter_mut().for_each(|column| column.sort_unstable());
        self.add_columns(columns)
    }

    pub fn count_ones(&mut self, bits: &[Wire]) -> Bits {
        let mut columns = vec![Vec::new(); bits.len().ilog2() as usize + 1];
        columns[0] = bits.to_vec();
        self.add_columns(columns)
    }

    /// The shifted bits, and whether a set bit fell off the end.
    pub fn shift_right(&mut self, bits: &[Wire], amount: &[Wire], fill: Wire) -> (Bits, Wire) {
        let (mut bits, mut lost) = (bits.to_vec(), Wire::FALSE);
        for (stage, &shifts) in amount.iter().enumerate() {
            let (dropped, kept) = bits.split_at(bits.len().min(1 << stage));
            let moved: Bits = kept.iter().copied().chain(dropped.iter().map(|_| fill)).collect();
            let drops_one = self.any(dropped);
            let loses = self.and(shifts, drops_one);
            (bits, lost) = (self.select(shifts, &moved, &bits), self.or(lost, loses));
        }
        (bits, lost)
    }

    /// Shifts left until the top bit is set, and says how far. For zero, the count is all ones.
    pub fn normalise(&mut self, bits: &[Wire]) -> (Bits, Bits) {
        let (mut bits, mut count) = (bits.to_vec(), Vec::new());
        for stage in (0..=(bits.len() - 1).ilog2()).rev() {
            let (kept, leaving) = bits.split_at(bits.len() - (1 << stage));
            let shifts = !self.any(leaving);
            bits = self.select(shifts, &[&constant(0, leaving.len()), kept].concat(), &bits);
            count.insert(0, shifts);
        }
        (bits, count)
    }

    /// The width, which is a power of two, if no bit is set.
    pub fn leading_zeros(&mut self, bits: &[Wire]) -> Bits {
        let (normal, count) = self.normalise(bits);
        count.into_iter().map(|bit| self.and(bit, top(&normal))).chain([!top(&normal)]).collect()
    }

    fn full_adder(&mut self, a: Wire, b: Wire, c: Wire) -> (Wire, Wire) {
        let partial = self.xor(a, b);
        (self.xor(partial, c), self.majority(a, b, c))
    }

    /// The sum of bits, of which those in column n are worth 2^n.
    fn add_columns(&mut self, columns: Vec<Bits>) -> Bits {
        let mut carries = Vec::new();
        let add_column = |column: Bits| {
            let mut queue: VecDeque<Wire> =
                column.into_iter().chain(carries.drain(..)).filter(|&bit| bit != Wire::FALSE).collect();
            while queue.len() > 1 {
                let [a, b, c] = [(); 3].map(|()| queue.pop_front().unwrap_or(Wire::FALSE));
                let (sum, carry) = self.full_adder(a, b, c);
                queue.push_back(sum);
                carries.push(carry);
            }
            queue.pop_front().unwrap_or(Wire::FALSE)
        };
        columns.into_iter().map(add_column).collect()
    }
}
