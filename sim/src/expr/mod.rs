//! C expressions over registers: the language of `--assume` and of a rule's conditions and constants.
//!
//! Registers are unsigned, and an operation is as wide as its wider operand and signed only if both are. An
//! expression's value is a graph of micro-ops, so folding, the engine and the prover all give it one meaning.

mod assumed;
mod parse;

use std::sync::Arc;

pub use assumed::Assumed;
pub use parse::{Names, parse};

use crate::reg::{Reg, RegRange};
use crate::target::Wave;
use crate::uop::{Builder, Int};

/// An expression, as [`parse()`] reads it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    Number(i128),
    Regs(RegRange),
    Lane,
    Cast {
        signed: bool,
        words: usize,
        value: Arc<Expr>,
    },
    Binary(Operator, Arc<Expr>, Arc<Expr>),
    Count(Count, Arc<Expr>),
    /// `a ? b : c`
    Choice(Arc<[Expr; 3]>),
}

/// `popcount`, `clz` and `ctz`. In zero, the last two count every bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Count {
    Ones,
    LeadingZeros,
    TrailingZeros,
}

/// C's binary operators. `Either` is `||`, and `Both` is `&&`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Either,
    Both,
    Or,
    Xor,
    And,
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Shl,
    Shr,
    Add,
    Sub,
    Mul,
}

/// Gives a register's value.
pub type Registers<'r, 'b> = &'r dyn Fn(Reg) -> Int<'b>;

impl Expr {
    /// `exec != 0`
    pub fn some_lane_is_active(wave: Wave) -> Expr {
        let exec = Expr::Regs(RegRange::exec(wave));
        Expr::Binary(Operator::NotEqual, exec.into(), Expr::Number(0).into())
    }

    /// `self && other`
    pub fn and(self, other: Expr) -> Expr {
        Expr::Binary(Operator::Both, self.into(), other.into())
    }

    /// `!self`
    pub fn negated(self) -> Expr {
        Expr::Binary(Operator::Equal, self.into(), Expr::Number(0).into())
    }

    /// The same over other registers. A pair goes where its first register does.
    pub fn renamed(&self, new: &dyn Fn(Reg) -> Reg) -> Expr {
        let inner = |part: &Arc<Expr>| Arc::new(part.renamed(new));
        match self {
            Expr::Number(_) | Expr::Lane => self.clone(),
            Expr::Regs(range) => Expr::Regs(RegRange { first: new(range.first), ..*range }),
            &Expr::Cast { signed, words, ref value } => Expr::Cast { signed, words, value: inner(value) },
            Expr::Binary(operator, a, b) => Expr::Binary(*operator, inner(a), inner(b)),
            Expr::Count(count, value) => Expr::Count(*count, inner(value)),
            Expr::Choice(parts) => Expr::Choice(parts.each_ref().map(|part| part.renamed(new)).into()),
        }
    }

    /// The expression and all its parts, from left to right.
    pub fn parts(&self) -> impl Iterator<Item = &Expr> {
        let mut unvisited = vec![self];
        std::iter::from_fn(move || {
            let part = unvisited.pop()?;
            match part {
                Expr::Cast { value, .. } | Expr::Count(_, value) => unvisited.push(value),
                Expr::Binary(_, a, b) => unvisited.extend([&**b, a]),
                Expr::Choice(parts) => unvisited.extend(parts.iter().rev()),
                Expr::Number(_) | Expr::Regs(_) | Expr::Lane => {}
            }
            Some(part)
        })
    }

    pub fn leaves(&self) -> impl Iterator<Item = &Expr> {
        self.parts().filter(|part| matches!(part, Expr::Number(_) | Expr::Regs(_) | Expr::Lane))
    }

    pub fn registers(&self) -> impl Iterator<Item = Reg> {
        self.leaves().filter_map(|leaf| if let Expr::Regs(range) = leaf { Some(range.regs()) } else { None }).flatten()
    }

    /// Builds its micro-ops.
    pub fn value<'b>(&self, builder: &'b Builder, registers: Registers<'_, 'b>) -> Int<'b> {
        match self {
            Expr::Number(number) => {
                let narrow = i32::try_from(*number).is_ok() || u32::try_from(*number).is_ok();
                let signed = if narrow { i32::try_from(*number).is_ok() } else { i64::try_from(*number).is_ok() };
                builder.long(*number as u64).resize(if narrow { 1 } else { 2 }).with_sign(signed)
            }
            Expr::Regs(range) => Int::from_words(builder, range.regs().map(|reg| registers(reg).id())),
            Expr::Lane => builder.lane_id(),
            Expr::Cast { signed, words, value } => value.value(builder, registers).resize(*words).with_sign(*signed),
            Expr::Binary(operator, a, b) => operator.apply(a.value(builder, registers), b.value(builder, registers)),
            Expr::Count(count, value) => {
                let value = value.value(builder, registers);
                let bits = match count {
                    Count::Ones => value.count_ones(),
                    Count::LeadingZeros => value.leading_zeros(),
                    Count::TrailingZeros => value.trailing_zeros(),
                };
                bits.word(0).unsigned()
            }
            Expr::Choice(parts) => {
                let [condition, a, b] = parts.each_ref().map(|part| part.value(builder, registers));
                let (a, b) = balance(a, b);
                condition.ne(0).select(a, b).with_sign(a.is_signed())
            }
        }
    }
}

/// C's usual arithmetic conversions.
pub fn balance<'b>(a: Int<'b>, b: Int<'b>) -> (Int<'b>, Int<'b>) {
    let len = a.len().max(b.len());
    let signed = [a, b].iter().all(|operand| operand.is_signed() || operand.len() < len);
    (a.resize(len).with_sign(signed), b.resize(len).with_sign(signed))
}

impl Operator {
    fn apply<'b>(self, left: Int<'b>, right: Int<'b>) -> Int<'b> {
        let (a, b) = balance(left, right);
        let truth = match self {
            Operator::Or => return a | b,
            Operator::Xor => return a ^ b,
            Operator::And => return a & b,
            Operator::Add => return a + b,
            Operator::Sub => return a - b,
            Operator::Mul => return a * b,
            // Unlike in C, shifting every bit out is defined.
            Operator::Shl => return right.unsigned().lt(u64::from(left.width())).select(left << right, 0),
            Operator::Shr => {
                return right
                    .unsigned()
                    .lt(u64::from(left.width()))
                    .select(left >> right, left >> u64::from(left.width() - 1) >> 1);
            }
            Operator::Either => a.ne(0) | b.ne(0),
            Operator::Both => a.ne(0) & b.ne(0),
            Operator::Equal => a.eq(b),
            Operator::NotEqual => a.ne(b),
            Operator::Less => a.lt(b),
            Operator::AtMost => a.le(b),
            Operator::Greater => a.gt(b),
            Operator::AtLeast => a.ge(b),
        };
        truth.int().signed()
    }
}
