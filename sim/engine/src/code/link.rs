//! The instructions of a [chain](crate::code::chain), and which micro-op each stands for.

use waveproof_uop::{FloatOp, Format, Op, Type};

use crate::code::Slot;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    pub action: Action,
    pub operand: Slot,
    /// The mask of a choice, for lanes 0 to 31 and 32 to 63, or the third operand of a multiply-add.
    pub extra: [Slot; 2],
}

/// What a link does with the accumulator and its operand. One flat list makes one jump table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Load,
    Store,
    StoreUnlessNan,
    KeepIf,
    ReplaceIf,
    Not,
    And,
    Or,
    Xor,
    Add,
    Sub,
    Mul,
    Shl,
    Lshr,
    Ashr,
    Equal,
    Below,
    Less,
    FloatAdd,
    FloatMul,
    // accumulator × operand + extra, and accumulator + operand × extra.
    TimesPlusRow,
    TimesPlusColumn,
    PlusTimesRow,
    PlusTimesColumn,
}

fn word_action(op: Op) -> Option<Action> {
    Some(match op {
        Op::Not => Action::Not,
        Op::And => Action::And,
        Op::Or => Action::Or,
        Op::Xor => Action::Xor,
        Op::Add => Action::Add,
        Op::Sub => Action::Sub,
        Op::Mul => Action::Mul,
        Op::Shl => Action::Shl,
        Op::Lshr => Action::Lshr,
        Op::Ashr => Action::Ashr,
        Op::Equal => Action::Equal,
        Op::Less { signed: false } => Action::Below,
        Op::Less { signed: true } => Action::Less,
        _ => return None,
    })
}

/// Links of one kind can follow each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LinkKind {
    Rows,
    Columns,
    /// Columns of f32, rounded to nearest.
    Floats,
}

impl LinkKind {
    /// `None` if `op` cannot be a link.
    pub fn of(op: Op, uniform: bool, rounds_to_nearest: bool) -> Option<LinkKind> {
        match op {
            Op::Float(FloatOp::Add | FloatOp::Mul | FloatOp::Fma, Format::F32) => {
                (!uniform && rounds_to_nearest).then_some(LinkKind::Floats)
            }
            _ if op != Op::Select && word_action(op).is_none() => None,
            _ if uniform => Some(LinkKind::Rows),
            _ => (op.result_type() != Type::Bit).then_some(LinkKind::Columns),
        }
    }
}

impl Link {
    pub fn new(action: Action, operand: Slot) -> Link {
        Link { action, operand, extra: Default::default() }
    }

    /// Which operands of `op` can be the one in the accumulator.
    pub fn positions(op: Op) -> std::ops::Range<usize> {
        match op {
            Op::Select => 1..3,
            Op::Float(..) => 0..op.arity() - 1,
            _ if op.is_commutative() => 0..2,
            _ => 0..1,
        }
    }

    /// The link for `op` with operand `held` in the accumulator. `slots` is asked about the others.
    pub fn of(op: Op, held: usize, mut slots: impl FnMut(usize) -> [Slot; 2]) -> Link {
        let (action, operand, extra) = match op {
            Op::Select => (if held == 1 { Action::KeepIf } else { Action::ReplaceIf }, 3 - held, slots(0)),
            Op::Float(FloatOp::Fma, _) if held == 2 => {
                let factor = slots(1);
                (if factor[0].per_lane { Action::PlusTimesColumn } else { Action::PlusTimesRow }, 0, factor)
            }
            Op::Float(FloatOp::Fma, _) => {
                let addend = slots(2);
                (if addend[0].per_lane { Action::TimesPlusColumn } else { Action::TimesPlusRow }, 1 - held, addend)
            }
            Op::Float(FloatOp::Add, _) => (Action::FloatAdd, 1 - held, Default::default()),
            Op::Float(..) => (Action::FloatMul, 1 - held, Default::default()),
            Op::Not => return Link::new(Action::Not, Slot::default()),
            _ => (word_action(op).expect("the micro-op has a kind"), 1 - held, Default::default()),
        };
        Link { action, operand: slots(operand)[0], extra }
    }
}
