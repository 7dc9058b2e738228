//! Changing random inputs so that they meet the assumptions.
//!
//! Filtering would never find `s0 == 0x1234`. So, where a comparison is false, one side is given a value that makes
//! it true, and that value is pushed down through masks, shifts and sums to a register. This is best effort: the
//! assumptions are checked again afterwards.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use waveproof_sim::expr::{Expr, Operator, balance};
use waveproof_sim::reg::{Reg, Temp};
use waveproof_sim::uop::{Bit, Builder, Int, IntoInt};

use super::Assumption;

pub struct Repair<'b> {
    builder: &'b Builder,
    changed: RefCell<BTreeMap<Reg, Int<'b>>>,
    noise_used: Cell<u32>,
}

impl<'b> Repair<'b> {
    pub fn new(builder: &'b Builder) -> Self {
        Repair { builder, changed: RefCell::default(), noise_used: Cell::new(0) }
    }

    pub fn is_noise(reg: Reg) -> bool {
        reg.temp() == Some(Temp::Noise)
    }

    /// A register's value after the repairs so far.
    pub fn read(&self, reg: Reg) -> Int<'b> {
        self.changed.borrow().get(&reg).copied().unwrap_or_else(|| self.builder.read(reg))
    }

    pub fn changed(&self) -> Vec<(Reg, Int<'b>)> {
        self.changed.borrow().iter().map(|(&reg, &value)| (reg, value)).collect()
    }

    pub fn satisfy<'a>(&self, assumptions: impl Iterator<Item = &'a Assumption> + Clone) {
        // One repair can undo another, so several get further rounds, which start from what is by then nearly right.
        let comparisons: usize =
            assumptions.clone().map(|assumption| assumption.expr.leaves().count().div_ceil(2)).sum();
        for _ in 0..if comparisons > 1 { 8 } else { 1 } {
            assumptions.clone().for_each(|assumption| self.make(&assumption.expr, true, self.builder.bit(true)));
        }
    }

    /// Meets these in seven trials of eight.
    pub fn prefer(&self, wishes: &[Assumption]) {
        let mut is_granted = None;
        for wish in wishes {
            self.make(&wish.expr, true, *is_granted.get_or_insert_with(|| (self.noise(false) & 7).ne(0)));
        }
    }

    fn value(&self, expr: &Expr) -> Int<'b> {
        expr.value(self.builder, &|reg| self.read(reg))
    }

    fn noise(&self, per_lane: bool) -> Int<'b> {
        let number = self.noise_used.replace(self.noise_used.get() + 1);
        self.builder.read(Temp::Noise.reg(number, per_lane))
    }

    /// Gives `expr` the truth value `wanted`, where `when` is set.
    fn make(&self, expr: &Expr, wanted: bool, when: Bit<'b>) {
        use Operator::*;
        let wrong = || when & if wanted { self.value(expr).eq(0) } else { self.value(expr).ne(0) };
        match expr {
            Expr::Binary(operator @ (Both | Either), a, b) if (*operator == Both) == wanted => {
                self.make(a, wanted, when);
                self.make(b, wanted, when);
            }
            Expr::Binary(Both | Either, a, b) => {
                let (wrong, first) = (wrong(), self.noise(false).bit(0));
                self.make(a, wanted, wrong & first);
                self.make(b, wanted, wrong & !first);
            }
            Expr::Binary(Equal, inner, zero) if **zero == Expr::Number(0) => self.make(inner, !wanted, when),
            Expr::Binary(operator @ (Equal | NotEqual | Less | AtMost | Greater | AtLeast), a, b) => {
                let pairs = [(Equal, NotEqual), (Less, AtLeast), (Greater, AtMost)];
                let negated = pairs.into_iter().flat_map(|(x, y)| [(x, y), (y, x)]).find(|(from, _)| from == operator);
                self.relate(negated.filter(|_| !wanted).map_or(*operator, |(_, to)| to), a, b, wrong());
            }
            _ => self.relate(if wanted { NotEqual } else { Equal }, expr, &Expr::Number(0), wrong()),
        }
    }

    /// Makes `a operator b` true.
    fn relate(&self, operator: Operator, a: &Expr, b: &Expr, when: Bit<'b>) {
        use Operator::*;
        let swapped = rank(b) > rank(a);
        let (free, other) = if swapped { (b, a) } else { (a, b) };
        let (current, bound) = balance(self.value(free), self.value(other));
        let per_lane = rank(free) == 2;
        let random = (1..bound.len()).fold(self.noise(per_lane), |low, _| low.join(self.noise(per_lane)));
        let shift = self.noise(per_lane);
        let target = match operator {
            Equal => bound,
            // One bit from the bound or, in case a mask hides that one, any other value.
            NotEqual if matches!(free, Expr::Regs(_)) => current ^ 1.like(current) << shift,
            NotEqual => shift.bit(8).select(!current, current ^ random),
            _ => {
                // Distances of every order of magnitude, so that the bound's neighbours are common.
                let downwards = matches!(operator, Less | AtMost) != swapped;
                let lowest =
                    if bound.is_signed() { 1.like(bound) << u64::from(bound.width() - 1) } else { 0.like(bound) };
                let strict = u64::from(matches!(operator, Less | Greater));
                let room = (if downwards { bound - lowest } else { !lowest - bound } - strict).unsigned();
                let distance = (random
                    >> room.leading_zeros().min(u64::from(bound.width() - 1))
                    >> shift.bit(8).select(shift, shift & 1))
                .min(room)
                    + strict;
                if downwards { bound - distance } else { bound + distance }
            }
        };
        self.set(free, target, when);
    }

    /// Changes one register so that `expr` has the value `target`, as far as it can.
    fn set(&self, expr: &Expr, target: Int<'b>, when: Bit<'b>) {
        match expr {
            Expr::Regs(range) => {
                for (n, reg) in range.regs().enumerate() {
                    let value = when.select(if reg == Reg::Scc { target & 1 } else { target }.word(n), self.read(reg));
                    if reg.is_vector() || self.builder.graph()[value.id()].uniform {
                        self.changed.borrow_mut().insert(reg, value);
                    }
                }
            }
            Expr::Cast { value, .. } => self.set(value, target, when),
            Expr::Binary(operator, a, b) => {
                let swapped = rank(b) > rank(a);
                let (free, other) = if swapped { (b, a) } else { (a, b) };
                let (old, k) = (self.value(free), self.value(other));
                let merge = |mask: Int<'b>, bits: Int<'b>| old & !mask | bits & mask;
                let all = (!0).like(old).unsigned();
                let needed = match (operator, swapped) {
                    (Operator::And, _) => merge(k, target),
                    (Operator::Or, _) => merge(!k, target),
                    (Operator::Xor, _) => target ^ k,
                    (Operator::Add, _) => target - k,
                    (Operator::Sub, false) => target + k,
                    (Operator::Sub, true) => k - target,
                    (Operator::Shl, false) => merge(all >> k, target.unsigned() >> k),
                    (Operator::Shr, false) => merge(all << k, target << k),
                    _ => return,
                };
                self.set(free, needed, when);
            }
            Expr::Number(_) | Expr::Lane | Expr::Count(..) | Expr::Choice(_) => {}
        }
    }
}

/// How free an expression is to change: 2 with a vector register, 1 with only scalar ones, 0 with none.
fn rank(expr: &Expr) -> u8 {
    let of_leaf = |leaf: &Expr| if let Expr::Regs(range) = leaf { 1 + u8::from(range.first.is_vector()) } else { 0 };
    expr.leaves().map(of_leaf).max().unwrap_or(0)
}
