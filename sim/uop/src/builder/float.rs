//! Floats under a MODE, as expressions.

use std::ops::{Add, Mul, Neg, Sub};

use crate::{Bit, FloatOp, Format, Function, Id, Int, IntoInt, MAX_ARGS, Op, Rounding};

/// The MODE register's float controls.
#[derive(Clone, Copy, Debug)]
pub struct Mode<'b>(pub Int<'b>);

impl<'b> Mode<'b> {
    /// f32 has the lower field of each pair; f16 and f64 share the upper.
    fn field(format: Format) -> u32 {
        if format == Format::F32 { 0 } else { 2 }
    }

    pub fn rounding(self, format: Format) -> Int<'b> {
        self.0.field(Mode::field(format), 2)
    }

    pub fn keeps_denormal_inputs(self, format: Format) -> Bit<'b> {
        self.0.bit(u64::from(4 + Mode::field(format)))
    }

    pub fn keeps_denormal_outputs(self, format: Format) -> Bit<'b> {
        self.0.bit(u64::from(5 + Mode::field(format)))
    }

    pub fn dx10_clamp(self) -> Bit<'b> {
        self.0.bit(8)
    }

    /// Whether arithmetic quiets a signalling NaN.
    pub fn ieee(self) -> Bit<'b> {
        self.0.bit(9)
    }

    /// FP16_OVFL: an f16 result that overflows becomes the largest finite number.
    pub fn saturates_f16(self) -> Bit<'b> {
        self.0.bit(23)
    }

    /// What a target without the bits IEEE and DX10_CLAMP behaves like.
    pub fn with_ieee_and_clamp(self) -> Self {
        Mode(self.0 | 0x300)
    }

    pub fn keeping_denormal_inputs(self) -> Self {
        Mode(self.0 | 0x50)
    }

    pub fn flushing_outputs(self) -> Self {
        Mode(self.0 & !0xa0)
    }

    /// The last operand of an operation that rounds by one format's field to a result in another.
    fn code(self, field: Format, result: Format) -> Int<'b> {
        self.rounding(field) | self.keeps_denormal_outputs(result).select(0, u64::from(Rounding::FLUSH))
    }

    pub fn with_rounding_of(self, format: Format) -> Self {
        Mode(self.0.with_field(0, 4, self.rounding(format) * 0b0101))
    }

    pub fn with_rounding(self, rounding: Rounding) -> Self {
        Mode(self.0.with_field(0, 4, rounding as u64 * 0b0101))
    }

    pub fn with_denormals(self, format: Format, keep: bool) -> Self {
        Mode(self.0.with_field(4 + Mode::field(format), 2, if keep { 3 } else { 0 }))
    }
}

/// Arithmetic rounds and flushes as the left operand's mode says. An f16 has a clear high half.
#[derive(Clone, Copy, Debug)]
pub struct Float<'b> {
    bits: Int<'b>,
    format: Format,
    mode: Mode<'b>,
}

impl<'b> Float<'b> {
    pub fn new(bits: Int<'b>, format: Format, mode: Mode<'b>) -> Self {
        let bits = if format == Format::F16 { bits.unsigned().half(0) } else { bits.unsigned() };
        Float { bits, format, mode }
    }

    /// Converts a word, as signed or unsigned as it is.
    pub fn from_int(value: Int<'b>, format: Format, mode: Mode<'b>) -> Self {
        let like = Float { bits: value, format, mode };
        like.saturated(like.rounded(FloatOp::FromInt { signed: value.is_signed() }, &[value.id()]), &[])
    }

    pub fn bits(self) -> Int<'b> {
        self.bits
    }

    pub fn format(self) -> Format {
        self.format
    }

    pub fn mode(self) -> Mode<'b> {
        self.mode
    }

    pub fn with_mode(self, mode: Mode<'b>) -> Self {
        Float { mode, ..self }
    }

    /// Other bits, in this format and mode.
    pub fn with_bits(self, bits: impl IntoInt<'b>) -> Self {
        Float { bits: bits.like(self.bits).unsigned(), ..self }
    }

    /// A constant in this format and mode.
    pub fn number(self, value: f64) -> Self {
        self.with_bits(self.format.encode(value))
    }

    pub fn abs(self) -> Self {
        self.with_bits(self.bits & (self.format.sign() - 1))
    }

    pub fn with_sign(self, negative: Bit<'b>) -> Self {
        negative.select_float(-self.abs(), self.abs())
    }

    pub fn quiet(self) -> Self {
        self.with_bits(self.bits | self.format.quiet_bit())
    }

    /// The biased exponent, as a signed word.
    pub fn exponent(self) -> Int<'b> {
        self.bits.field(self.format.fraction_bits(), self.format.exponent_bits()).word(0).signed()
    }

    pub fn sign(self) -> Bit<'b> {
        self.bits.bit(u64::from(self.format.bits() - 1))
    }

    pub fn is_nan(self) -> Bit<'b> {
        self.abs().bits.gt(self.format.infinity())
    }

    pub fn is_signalling(self) -> Bit<'b> {
        self.is_nan() & (self.bits & self.format.quiet_bit()).eq(0)
    }

    pub fn is_infinite(self) -> Bit<'b> {
        self.abs().bits.eq(self.format.infinity())
    }

    pub fn is_finite(self) -> Bit<'b> {
        self.abs().bits.lt(self.format.infinity())
    }

    pub fn is_zero(self) -> Bit<'b> {
        self.abs().bits.eq(0)
    }

    pub fn is_denormal(self) -> Bit<'b> {
        self.exponent().eq(0) & !self.is_zero()
    }

    /// As arithmetic reads it.
    pub fn input(self) -> Self {
        self.flush_unless(self.mode.keeps_denormal_inputs(self.format))
    }

    /// As arithmetic writes it.
    pub fn output(self) -> Self {
        self.flush_unless(self.mode.keeps_denormal_outputs(self.format))
    }

    /// False if either is NaN.
    pub fn lt(self, other: Self) -> Bit<'b> {
        self.compare(FloatOp::Less, other)
    }

    /// False if either is NaN.
    pub fn eq(self, other: Self) -> Bit<'b> {
        self.compare(FloatOp::Equal, other)
    }

    /// False if either is NaN.
    pub fn ge(self, other: Self) -> Bit<'b> {
        other.lt(self) | self.eq(other)
    }

    pub fn fma(self, factor: Self, addend: Self) -> Self {
        self.unquieted(self.arithmetic(FloatOp::Fma, &[self, factor, addend], None), &[self, factor, addend])
    }

    /// (self × factor + addend) × 2^exponent, rounded once.
    pub fn fma_scaled(self, factor: Self, addend: Self, exponent: Int<'b>) -> Self {
        self.arithmetic(FloatOp::FmaScaled, &[self, factor, addend], Some(exponent))
    }

    /// self × 2^exponent.
    pub fn scale(self, exponent: impl IntoInt<'b>) -> Self {
        self.arithmetic(FloatOp::Scale, &[self], Some(exponent.like(self.bits.word(0))))
    }

    pub fn round(self, rounding: Rounding) -> Self {
        self.node(FloatOp::RoundToIntegral(rounding), &[self.operand()])
    }

    /// A function as hardware has it: to the last bit if it `is_captured`, and otherwise to within a bound.
    pub fn evaluate(self, function: Function, is_captured: bool) -> Self {
        let is_exact = is_captured && self.format != Format::F64;
        let op = if is_exact { FloatOp::Captured(function) } else { FloatOp::Approximate(function) };
        self.unquieted(self.saturated(self.node(op, &[self.operand()]), &[self]).output(), &[self])
    }

    pub fn convert(self, format: Format) -> Self {
        // Every narrowing involves f16 or f64, and takes their rounding field. A widening is exact.
        let narrows = format.bits() < self.format.bits();
        let rounding = if narrows { self.mode.code(Format::F64, format) } else { self.bits.builder().word(0) };
        let like = Float { format, ..self };
        let result = like.node(FloatOp::Convert { from: self.format }, &[self.operand(), rounding.id()]);
        like.saturated(result, &[self]).output()
    }

    /// Truncates and saturates to a word. NaN gives zero.
    pub fn to_int(self, signed: bool) -> Int<'b> {
        self.node(FloatOp::ToInt { signed }, &[self.operand()]).bits.with_sign(signed)
    }

    fn flush_unless(self, keep: Bit<'b>) -> Self {
        if keep.constant() == Some(true) {
            return self;
        }
        keep.select_float(self, self.node(FloatOp::Flush, &[self.bits.packed()]))
    }

    fn operand(self) -> Id {
        self.input().bits.packed()
    }

    fn node(self, op: FloatOp, args: &[Id]) -> Self {
        let builder = self.bits.builder();
        Float { bits: Int::unpack(builder, builder.add(Op::Float(op, self.format), args)), ..self }
    }

    fn compare(self, op: FloatOp, other: Self) -> Bit<'b> {
        let args = [self.operand(), other.with_mode(self.mode).operand()];
        Bit::new(self.bits.builder(), self.node(op, &args).bits.id())
    }

    fn rounded(self, op: FloatOp, operands: &[Id]) -> Self {
        // A tiny sum is exact, and no integer is tiny.
        let is_plain = matches!(op, FloatOp::Add | FloatOp::FromInt { .. });
        let code = if is_plain { self.mode.rounding(self.format) } else { self.mode.code(self.format, self.format) };
        let mut args = [code.id(); MAX_ARGS];
        args[..operands.len()].copy_from_slice(operands);
        self.node(op, &args[..=operands.len()])
    }

    fn arithmetic(self, op: FloatOp, operands: &[Self], exponent: Option<Int<'b>>) -> Self {
        let floats = operands.iter().map(|operand| operand.with_mode(self.mode).operand());
        let args: Vec<Id> = floats.chain(exponent.map(Int::id)).collect();
        self.saturated(self.rounded(op, &args), operands).output()
    }

    /// With IEEE off, a signalling NaN comes through as it is.
    fn unquieted(self, result: Self, operands: &[Self]) -> Self {
        if self.mode.ieee().constant() == Some(true) {
            return result;
        }
        let first = operands.iter().rfold(result, |later, &operand| operand.is_nan().select_float(operand, later));
        let came_through = first.is_nan() & first.quiet().bits.eq(result.bits);
        result.with_bits((came_through & !self.mode.ieee()).select(first.bits, result.bits))
    }

    /// Applies FP16_OVFL, which leaves an infinity that came from an operand alone.
    fn saturated(self, result: Self, operands: &[Self]) -> Self {
        if self.format != Format::F16 || self.mode.saturates_f16().constant() == Some(false) {
            return result;
        }
        let saturates = self.mode.saturates_f16() & result.is_infinite();
        let overflowed = operands.iter().fold(saturates, |all, operand| all & operand.is_finite());
        result.with_bits(result.bits - overflowed.int())
    }
}

impl Neg for Float<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.with_bits(self.bits ^ self.format.sign())
    }
}

impl Add for Float<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.unquieted(self.arithmetic(FloatOp::Add, &[self, other], None), &[self, other])
    }
}

impl Sub for Float<'_> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.add(-other)
    }
}

impl Mul for Float<'_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        self.unquieted(self.arithmetic(FloatOp::Mul, &[self, other], None), &[self, other])
    }
}
