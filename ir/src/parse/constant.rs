//! Reading operands and constants.

use waveproof_sim::uop::Format;

use super::instruction::is_opcode;
use super::tokens::Token;
use super::{Parser, Result};
use crate::{Operand, Prim, Type, Value};

/// The size of the largest constant that is kept.
const MAX_DATA_BYTES: u64 = 1 << 22;

pub fn is_constant_keyword(word: &str) -> bool {
    const WORDS: [&str; 11] =
        ["true", "false", "null", "none", "zeroinitializer", "undef", "poison", "splat", "c", "asm", "blockaddress"];
    WORDS.contains(&word) || is_opcode(word) || ["u0x", "s0x", "f0x"].iter().any(|start| word.starts_with(start))
}

impl Parser<'_> {
    /// A type and a value.
    pub(super) fn operand(&mut self) -> Result<Operand> {
        let ty = self.value_type()?;
        self.value(ty)
    }

    pub(super) fn value(&mut self, ty: Type) -> Result<Operand> {
        let first = self.at.peek();
        if first.text.starts_with('%') {
            self.at.next();
            return Ok(Operand { value: Value::Local(self.names.mention(first.name().into(), &ty, first)?), ty });
        }
        let value = self.nested(|parser| parser.constant(&ty))?;
        Ok(Operand { ty, value })
    }

    fn constant(&mut self, ty: &Type) -> Result<Value> {
        let (start, first) = (self.at, self.at.next());
        let mismatch = || first.error("this constant does not have the type before it");
        let elements = match first.text {
            "false" | "null" | "none" | "zeroinitializer" => return Ok(Value::Bits(0)),
            "true" => return Ok(Value::Bits(1)),
            "undef" => return Ok(Value::Undef),
            "poison" => return Ok(Value::Poison),
            "blockaddress" | "dso_local_equivalent" => return Err(self.unsupported(first, "the address of code")),
            name if name.starts_with('@') => return Ok(Value::Global(first.name().to_owned())),
            word if is_opcode(word) => {
                let expression = self.expression(first)?;
                return if expression.ty == *ty { Ok(Value::Expression(expression.into())) } else { Err(mismatch()) };
            }
            "splat" => {
                self.at.expect("(")?;
                let (element, &Type::Vector(count, _)) = (self.member()?, ty) else { return Err(mismatch()) };
                self.at.expect(")")?;
                self.expand(first, count as usize)?;
                vec![element; count as usize]
            }
            "c" => {
                let byte = |byte: u8| Operand { ty: Type::Scalar(Prim::Int(8)), value: Value::Bits(byte.into()) };
                self.at.starting_with('"', "a string")?.bytes().into_iter().map(byte).collect()
            }
            "<" if self.at.eat("{") => {
                self.list("}", Parser::member).and_then(|all| self.at.expect(">").map(|()| all))?
            }
            "<" => self.list(">", Parser::member)?,
            "[" => self.list("]", Parser::member)?,
            "{" => self.list("}", Parser::member)?,
            _ => {
                let bits = match *ty {
                    Type::Scalar(Prim::Int(129..)) => {
                        return Err(self.unsupported(first, "an integer of over 128 bits"));
                    }
                    Type::Scalar(Prim::Int(bits)) => integer(first).map(|value| value & u128::MAX >> (128 - bits)),
                    Type::Scalar(prim) if prim.is_float() => float(first.text, prim).map(u128::from),
                    _ => None,
                };
                return bits.map(Value::Bits).ok_or_else(|| start.expected("a value of the type before it"));
            }
        };
        let types = elements.iter().map(|element| &element.ty);
        let fits = match *ty {
            Type::Vector(count, prim) => types.eq(std::iter::repeat_n(&Type::Scalar(prim), count as usize)),
            _ => matches!(ty, Type::Aggregate(_)) && types.eq(ty.members().map(|(_, ty)| ty)),
        };
        if fits { Ok(Value::Elements(elements)) } else { Err(mismatch()) }
    }

    fn member(&mut self) -> Result<Operand> {
        let ty = self.ty()?;
        Ok(Operand { value: self.nested(|parser| parser.constant(&ty))?, ty })
    }
}

pub fn integer(token: Token) -> Option<u128> {
    match token.text.split_once("0x") {
        Some(("u", digits)) => u128::from_str_radix(digits, 16).ok(),
        // The highest bit that is set is the sign.
        Some(("s", digits)) => u128::from_str_radix(digits, 16)
            .ok()
            .map(|bits| bits | bits.checked_ilog2().map_or(0, |top| u128::MAX << top)),
        _ => token.text.parse().ok().or_else(|| token.text.parse().ok().map(i128::cast_unsigned)),
    }
}

/// A literal is the type's own bits after a letter, or else a double that the type can hold.
fn float(text: &str, prim: Prim) -> Option<u64> {
    if let Some(digits) = ["0xH", "0xR", "f0x"].iter().find_map(|prefix| text.strip_prefix(prefix)) {
        return u64::from_str_radix(digits, 16).ok().filter(|bits| bits.unbounded_shr(prim.bits()) == 0);
    }
    let double = match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok()?,
        None => text.parse::<f64>().ok()?.to_bits(),
    };
    let format = prim.format()?;
    let bits = if Format::F64.is_nan(double) {
        let payload = (double & Format::F64.fraction_mask()) >> (52 - format.fraction_bits());
        ((double >> 63) * format.sign()) | format.infinity() | payload
    } else {
        format.encode(f64::from_bits(double))
    };
    Some(bits >> (format.bits() - prim.bits()))
}

/// A constant's bytes in memory, if it is plain data.
pub fn bytes_of(constant: &Operand) -> Option<Vec<u8>> {
    let mut bytes = vec![0; Some(constant.ty.size()).filter(|&size| size <= MAX_DATA_BYTES)? as usize];
    write(constant, &mut bytes).map(|()| bytes)
}

fn write(Operand { ty, value }: &Operand, bytes: &mut [u8]) -> Option<()> {
    match (value, ty) {
        (Value::Bits(0), _) => {}
        (Value::Bits(bits), _) => {
            bytes.iter_mut().zip(bits.to_le_bytes()).take(ty.stored_size() as usize).for_each(|(to, byte)| *to = byte)
        }
        (Value::Elements(elements), Type::Vector(_, prim)) if prim.bits() % 8 == 0 => {
            let places = bytes.chunks_mut(prim.bits() as usize / 8);
            elements.iter().zip(places).try_for_each(|(element, place)| write(element, place))?;
        }
        (Value::Elements(elements), Type::Aggregate(_)) => {
            for (element, (offset, _)) in elements.iter().zip(ty.members()) {
                write(element, &mut bytes[offset as usize..])?;
            }
        }
        _ => return None,
    }
    Some(())
}
