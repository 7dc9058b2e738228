//! Micro-ops as gates. Each circuit is tested against [`eval`](waveproof_uop::eval).

mod float;
mod gates;
mod integer;
#[cfg(test)]
mod tests;

pub use gates::{Circuit, Gate, Wire};
pub use integer::{Bits, constant, resize};
use integer::{invert, reverse, top};
use waveproof_uop::{FloatOp, Format, Op, Type};

/// The number of wires for a value.
pub fn width(ty: Type) -> usize {
    match ty {
        Type::Bit | Type::List | Type::Nothing => 1,
        Type::Word => 32,
        Type::Double => 64,
    }
}

impl Circuit {
    /// A lanewise micro-op other than a dot product or a transcendental function.
    pub fn micro_op(&mut self, op: Op, args: &[Bits]) -> Bits {
        let [a, b, c] = [0, 1, 2].map(|n| args.get(n).map_or(&[][..], |bits| bits));
        match op {
            Op::Const(value) => constant(value.into(), 32),
            Op::Bool(value) => vec![Wire::constant(value)],
            Op::Not => invert(a),
            Op::And => self.bitwise(a, b, Circuit::and),
            Op::Or => self.bitwise(a, b, Circuit::or),
            Op::Xor => self.bitwise(a, b, Circuit::xor),
            Op::Add => self.add(a, b, Wire::FALSE),
            Op::Sub => self.subtract(a, b),
            Op::Mul => self.multiply(a, b, 32),
            Op::MulHi { signed: false } => self.multiply(a, b, 64).split_off(32),
            Op::MulHi { signed: true } => {
                let high = self.micro_op(Op::MulHi { signed: false }, args);
                let [x, y] = [(a, b), (b, a)].map(|(signed, other)| self.select(top(signed), other, &constant(0, 32)));
                let excess = self.add(&x, &y, Wire::FALSE);
                self.subtract(&high, &excess)
            }
            Op::Shl => reverse(&self.shift_right(&reverse(a), &b[..5], Wire::FALSE).0),
            Op::Lshr => self.shift_right(a, &b[..5], Wire::FALSE).0,
            Op::Ashr => self.shift_right(a, &b[..5], top(a)).0,
            Op::CountOnes => resize(&self.count_ones(a), 32),
            Op::LeadingZeros => resize(&self.leading_zeros(a), 32),
            Op::TrailingZeros => resize(&self.leading_zeros(&reverse(a)), 32),
            Op::Reverse => reverse(a),
            Op::Equal => vec![self.equal(a, b)],
            Op::Less { signed } => vec![self.less(a, b, signed)],
            Op::Select => self.select(a[0], b, c),
            Op::Join => [a, b].concat(),
            Op::Low => a[..32].to_vec(),
            Op::High => a[32..].to_vec(),
            Op::Float(float, format) => resize(&self.float_op(float, format, args), width(op.result_type())),
            _ => unreachable!("{op:?} is not a function of its operands"),
        }
    }

    fn float_op(&mut self, op: FloatOp, format: Format, args: &[Bits]) -> Bits {
        let from = if let FloatOp::Convert { from } = op { from } else { format };
        let floats: Vec<Bits> =
            args[..float_operands(op)].iter().map(|arg| resize(arg, from.bits() as usize)).collect();
        let result = match op {
            FloatOp::Less => return vec![self.compare_floats(format, &floats[0], &floats[1]).0],
            FloatOp::Equal => return vec![self.compare_floats(format, &floats[0], &floats[1]).1],
            FloatOp::Flush => return self.flush(format, &floats[0]),
            FloatOp::ToInt { signed } => return self.float_to_word(format, &floats[0], signed),
            FloatOp::RoundToIntegral(rounding) => self.round_to_integral(format, &floats[0], rounding),
            _ => self.arithmetic(op, format, args),
        };
        self.propagate_nans(from, format, &floats, result)
    }

    /// An operation that rounds, on operands that are not NaNs. The result is as wide as its format.
    pub fn arithmetic(&mut self, op: FloatOp, format: Format, args: &[Bits]) -> Bits {
        let from = if let FloatOp::Convert { from } = op { from } else { format };
        let mut numbers: Vec<_> = args[..float_operands(op)].iter().map(|arg| self.unpack(from, arg)).collect();
        let rounding = &args[args.len() - 1];
        let mut exact = match op {
            FloatOp::Add => self.sum(&numbers[0], &numbers[1], rounding),
            FloatOp::Mul => self.product(&numbers[0], &numbers[1]),
            FloatOp::Fma | FloatOp::FmaScaled => {
                let product = self.product(&numbers[0], &numbers[1]);
                let [product, addend] = [&product, &numbers[2]].map(|term| self.normalised(term));
                self.sum(&product, &addend, rounding)
            }
            FloatOp::Scale | FloatOp::Convert { .. } => numbers.remove(0),
            FloatOp::FromInt { signed } => self.integer(&args[0], signed),
            _ => unreachable!("{op:?} has no circuit that rounds"),
        };
        if matches!(op, FloatOp::Scale | FloatOp::FmaScaled) {
            exact = self.scaled(exact, &args[args.len() - 2]);
        }
        self.round(&exact, format, rounding)
    }
}

/// How many of the first operands are floats.
pub fn float_operands(op: FloatOp) -> usize {
    match op {
        FloatOp::FromInt { .. } => 0,
        FloatOp::Add | FloatOp::Mul | FloatOp::Less | FloatOp::Equal => 2,
        FloatOp::Fma | FloatOp::FmaScaled => 3,
        _ => 1,
    }
}
