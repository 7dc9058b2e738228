//! Conversions.

use waveproof_sim::uop::{Float, Format, Int, IntoInt, Rounding};

use super::exact::{Fields, decompose};
use super::integer::limits;
use super::value::{Scalar, exactly, regroup, sign_extended};
use super::{ILL_TYPED, Lifter, Result};
use crate::types::address_space::{CONSTANT, CONSTANT_32, FLAT, GLOBAL, LOCAL, PRIVATE};
use crate::{Flags, Instruction, Prim};

impl<'b> Lifter<'b> {
    pub(super) fn cast(&self, name: &str, instruction: &Instruction) -> Result<Vec<Scalar<'b>>> {
        let (to, operand) = (instruction.ty.prim().ok_or(ILL_TYPED)?, &instruction.operands[0]);
        match name {
            "bitcast" if operand.ty.prim().is_none() || operand.ty.stored_size() != instruction.ty.stored_size() => {
                Err(ILL_TYPED.into())
            }
            "bitcast" => {
                Ok(regroup(self.builder, &self.operand(operand)?, to, instruction.ty.element_count() as usize))
            }
            _ => self
                .escaping_if(name.starts_with("ptrto"), operand)?
                .into_iter()
                .map(|a| self.convert(name, a, to, instruction.facts.flags))
                .collect(),
        }
    }

    fn convert(&self, name: &str, a: Scalar<'b>, to: Prim, flags: Flags) -> Result<Scalar<'b>> {
        let mut result = match name {
            "sext" => Scalar::new(to, self.signed(a)),
            "fpext" | "fptrunc" => self.convert_float(a, to, flags)?,
            "sitofp" => self.int_to_float(self.signed(a), a.width(), to)?,
            "uitofp" => self.int_to_float(self.exact(a), a.width(), to)?,
            "fptosi" | "fptoui" => self.float_to_int(&[a], to, name == "fptosi", false)?,
            "addrspacecast" => self.change_space(a, to)?,
            _ => a.rearranged(to, |bits| bits),
        };
        if flags.has(Flags::NNEG) {
            result = result.poison_if(self.signed(a).is_negative());
        }
        if flags.has(Flags::NUW) {
            result = result.poison_if(self.exact(a).ne(result.bits));
        }
        if flags.has(Flags::NSW) {
            result = result.poison_if(self.signed(a).ne(sign_extended(result.bits, to.bits())));
        }
        Ok(result.poison_if(a.poison))
    }

    fn convert_float(&self, a: Scalar<'b>, to: Prim, flags: Flags) -> Result<Scalar<'b>> {
        let (x, format) = (self.float(a, flags)?, to.format().ok_or(ILL_TYPED)?);
        let in_two_steps = a.prim == Prim::Double && to.bits() == 16 && (flags | self.fast_math).has(Flags::AFN);
        self.doubt_if(self.bit(in_two_steps), "with `afn`, a double may be rounded twice");
        let converted = match (a.prim, to) {
            _ if x.format() == format => x,
            (Prim::Double, Prim::BFloat) => {
                let (significand, exponent) = decompose(x);
                let (single, rounded) =
                    (x.convert(format), Fields::BFLOAT.round(x.sign(), significand, exponent) << 16);
                x.is_finite().select_float(single.with_bits(rounded), single)
            }
            _ if in_two_steps => x.convert(Format::F32).convert(format),
            // Hardware has no conversion from f16 to f64, and a way through f32 is exact.
            (Prim::Half, Prim::Double) => x.convert(Format::F32).convert(format),
            _ => x.convert(format),
        };
        self.doubt_tiny_result(if x.format() == format { x } else { self.unflushed(x).convert(format) }, converted);
        self.float_result(to, converted, &[a], flags)
    }

    fn int_to_float(&self, value: Int<'b>, width: u32, to: Prim) -> Result<Scalar<'b>> {
        let format = to.format().ok_or(ILL_TYPED)?;
        if width <= 32 && to != Prim::BFloat {
            return Ok(Scalar::new(to, Float::from_int(value, format, self.mode()).bits()));
        }
        let fields = if to == Prim::BFloat { Fields::BFLOAT } else { Fields::of(format) };
        let negative = self.bit(value.is_signed()) & value.is_negative();
        Ok(Scalar::new(to, fields.round(negative, negative.select(-value, value), self.word(0))))
    }

    /// Out of range it saturates, and without `saturates` it is then poison.
    pub(super) fn float_to_int(
        &self,
        operands: &[Scalar<'b>],
        to: Prim,
        signed: bool,
        saturates: bool,
    ) -> Result<Scalar<'b>> {
        let [a] = exactly(operands)?;
        let x = self.float(a, Flags::NSZ)?;
        let x = if x.format() == Format::F16 { x.convert(Format::F32) } else { x };
        let value = if to.bits() <= 32 {
            x.to_int(signed)
        } else {
            let (significand, exponent) = decompose(x);
            let significand = significand.resize(to.words().max(2));
            let below_one = x.exponent().lt(x.format().bias());
            let magnitude =
                below_one.select(0, exponent.is_negative().select(significand >> -exponent, significand << exponent));
            x.sign().select(-magnitude, magnitude)
        };
        let (result, whole) = (Scalar::new(to, value), x.round(Rounding::TowardZero));
        let beyond = (0..to.bits() - u32::from(signed)).fold(1.0, |power, _| 2.0 * power);
        let (too_low, too_high) = (whole.lt(x.number(if signed { -beyond } else { 0.0 })), whole.ge(x.number(beyond)));
        let [lowest, highest] = limits(result, signed);
        let result = match saturates {
            true => {
                Scalar::new(to, x.is_nan().select(0, too_low.select(lowest, too_high.select(highest, result.bits))))
            }
            false => result.poison_if(x.is_nan() | too_low | too_high),
        };
        Ok(result.poison_if(a.poison))
    }

    /// The null pointer of LDS and of scratch is all ones.
    fn change_space(&self, pointer: Scalar<'b>, to: Prim) -> Result<Scalar<'b>> {
        let (Prim::Pointer(source), Prim::Pointer(target)) = (pointer.prim, to) else { return Err(ILL_TYPED.into()) };
        let address = self.exact(pointer);
        let aperture = |space| self.driver().apertures()[usize::from(space == PRIVATE)];
        Ok(match (source, target) {
            (FLAT | GLOBAL | CONSTANT, FLAT | GLOBAL | CONSTANT | CONSTANT_32) => Scalar::new(to, address),
            (CONSTANT_32, FLAT | GLOBAL | CONSTANT) => Scalar::new(to, self.widened_constant_address(address)),
            (LOCAL | PRIVATE, FLAT) => {
                self.require_apertures();
                let lacks_base = self.config.function.attribute("amdgpu-no-flat-scratch-init").is_some()
                    && !self.config.abi.flat_scratch;
                self.undefined_if(
                    self.bit(source == PRIVATE && lacks_base),
                    "it makes a flat pointer to scratch, which its attributes say it does not",
                );
                Scalar::new(to, address.eq(!0).select(0.like(address.long()), address.join(aperture(source))))
            }
            (FLAT, LOCAL | PRIVATE) => {
                let is_null = address.eq(0);
                Scalar::new(to, is_null.select(!0, address.word(0)))
            }
            _ => return Err(format!("a cast from address space {source} to {target} is not modelled")),
        })
    }

    pub(super) fn widened_constant_address(&self, address: Int<'b>) -> Int<'b> {
        let high = self.config.function.attribute("amdgpu-32bit-address-high-bits").unwrap_or("0");
        address.join(self.word(waveproof_sim::state::parse_number(high, 32).unwrap_or(0) as u32))
    }
}
