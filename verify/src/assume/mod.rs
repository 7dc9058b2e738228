//! `--assume`: C expressions over registers.
//!
//! Registers are unsigned, and an operation is as wide as its wider operand and signed only if both are. An
//! expression that names a vector register must hold in every lane, active or not.

mod parse;
mod repair;

use waveproof_sim::diagnostic::{Diagnostic, Source};
use waveproof_sim::reg::{Reg, RegRange};
use waveproof_sim::target::Wave;
use waveproof_sim::uop::{Bit, Builder, Int};

pub(crate) use repair::Repair;

#[derive(Clone, Debug)]
pub struct Assumption {
    text: String,
    expr: Expr,
}

#[derive(Clone, Debug, PartialEq)]
enum Expr {
    Number(i128),
    Regs(RegRange),
    Lane,
    Cast { signed: bool, words: usize, value: Box<Expr> },
    Binary(Operator, Box<Expr>, Box<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Operator {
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

impl Assumption {
    pub fn parse(source: &Source, wave: Wave) -> Result<Assumption, Diagnostic> {
        Ok(Assumption { text: source.text().trim().to_owned(), expr: parse::parse(source, wave)? })
    }

    pub fn some_lane_is_active(wave: Wave) -> Assumption {
        let exec = Expr::Regs(RegRange { first: Reg::ExecLo, count: wave.mask_words() as u8 });
        Assumption {
            text: "exec != 0".into(),
            expr: Expr::Binary(Operator::NotEqual, exec.into(), Expr::Number(0).into()),
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn registers(&self) -> impl Iterator<Item = Reg> {
        self.expr
            .leaves()
            .into_iter()
            .filter_map(|leaf| if let Expr::Regs(range) = leaf { Some(range.regs()) } else { None })
            .flatten()
    }

    /// The low words of its numbers.
    pub fn numbers(&self) -> impl Iterator<Item = u32> {
        self.expr
            .leaves()
            .into_iter()
            .filter_map(|leaf| if let Expr::Number(number) = leaf { Some(*number as u32) } else { None })
    }

    /// Whether it holds in this lane.
    pub fn holds<'b>(&self, builder: &'b Builder, registers: Registers<'_, 'b>) -> Bit<'b> {
        self.expr.value(builder, registers).ne(0)
    }
}

impl Expr {
    fn leaves(&self) -> Vec<&Expr> {
        match self {
            Expr::Cast { value, .. } => value.leaves(),
            Expr::Binary(_, a, b) => [a.leaves(), b.leaves()].concat(),
            _ => vec![self],
        }
    }

    fn value<'b>(&self, builder: &'b Builder, registers: Registers<'_, 'b>) -> Int<'b> {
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
        }
    }
}

/// C's usual arithmetic conversions.
fn balance<'b>(a: Int<'b>, b: Int<'b>) -> (Int<'b>, Int<'b>) {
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
