//! Reads the operands that are a field of the instruction word.

use std::ops::RangeInclusive;

use super::Reader;
use crate::cursor::lower_case;
use crate::diagnostic::Diagnostic;
use crate::expression::{self, ExprValue};
use crate::field::{CHANNELS, Field, INDEX_MODES, INTERPOLATION_SLOTS, Part, default_of, export_targets};
use crate::forms::InstructionSet;
use crate::target::Feature;
use crate::{OperandKind, Result};

const VERSIONS: [(&str, i64); 7] = [
    ("UC_VERSION_GFX7", 0),
    ("UC_VERSION_GFX10", 4),
    ("UC_VERSION_GFX11", 6),
    ("UC_VERSION_GFX12", 9),
    ("UC_VERSION_W64_BIT", 0x2000),
    ("UC_VERSION_W32_BIT", 0x4000),
    ("UC_VERSION_MDP_BIT", 0x8000),
];

impl Reader<'_, '_> {
    pub fn field(&mut self, field: Field) -> Result<OperandKind> {
        let start = self.cursor.at();
        let mut ahead = self.cursor;
        let is_call = !ahead.word().is_empty() && ahead.eat("(");
        let value = match field {
            Field::Label if self.register()?.is_some() => {
                return Err(Diagnostic::at(self.cursor.since(start), "expected a label")
                    .help("`s_setpc_b64` jumps through registers"));
            }
            Field::Label => match expression::evaluate(&mut self.cursor, self.scope)? {
                ExprValue::Number(offset) if (-0x8000..=0xffff).contains(&offset) => offset & 0xffff,
                ExprValue::Number(offset) => {
                    return Err(expression::out_of_range(self.cursor.since(start), offset, -0x8000..=0xffff));
                }
                _ => return Ok(self.symbolic(start)),
            },
            Field::Waitcnt | Field::Depctr | Field::Delay if is_call => self.parts(&field.parts(self.target))?,
            Field::HardwareRegister if self.cursor.eat_call("hwreg") => self.hardware_register()?,
            Field::Message if self.cursor.eat_call("sendmsg") => self.message()?,
            Field::IndexMode if self.cursor.eat_call("gpr_idx") => self.index_modes()?,
            Field::Version => {
                let mut scope = |name, relocation| match VERSIONS.iter().find(|(known, _)| *known == name) {
                    Some(&(_, value)) => ExprValue::Number(value),
                    None => (self.scope)(name, relocation),
                };
                expression::integer(&mut self.cursor, &mut scope, field.range())?
            }
            Field::Attribute => self.word_as("an attribute such as `attr0.x`", |word| {
                let (number, channel) = word.strip_prefix("attr")?.split_once('.')?;
                Some(4 * i64::from(number.parse::<u8>().ok()?) + CHANNELS.iter().position(|&it| it == channel)? as i64)
            })?,
            Field::InterpolationSlot => self.cursor.one_of(&INTERPOLATION_SLOTS)? as i64,
            Field::ExportTarget => {
                let mut targets = export_targets(self.target);
                let what = format!("an export target of {}, such as `mrt0` or `pos0`", self.target);
                self.word_as(&what, |word| targets.find(|(name, _)| name == word).map(|(_, number)| number))?
            }
            Field::Unsigned | Field::IndexMode | Field::HardwareRegister | Field::Message => {
                self.integer(field.range())?
            }
            _ => self.integer(-0x8000..=0xffff)? & 0xffff,
        };
        Ok(OperandKind::Field(value))
    }

    fn word_as(&mut self, what: &str, meaning: impl FnOnce(&str) -> Option<i64>) -> Result<i64> {
        let value = meaning(&lower_case(self.cursor.peek_word())).ok_or_else(|| self.cursor.expected(what))?;
        self.cursor.word();
        Ok(value)
    }

    fn parts(&mut self, parts: &[Part]) -> Result<i64> {
        let mut field = default_of(parts);
        while !self.cursor.is_done() {
            let before = self.cursor;
            let word = self.cursor.keyword();
            let name = word.strip_suffix("_sat").unwrap_or(&word);
            let part = parts.iter().find(|part| part.name == name).ok_or_else(|| {
                before
                    .expected(&format!("one of {}", parts.iter().map(|part| part.name).collect::<Vec<_>>().join(", ")))
            })?;
            self.cursor.expect("(")?;
            let most = (1 << part.mask.count_ones()) - 1;
            let value = match part.values {
                [] if name != word => self.integer(0..=i64::MAX)?.min(most),
                [] => self.integer(0..=most)?,
                names => self.cursor.one_of(names)? as i64,
            };
            field = part.set(field, value);
            self.cursor.expect(")")?;
            _ = self.cursor.eat("&") || self.cursor.eat("|") || self.cursor.eat(",");
        }
        Ok(field)
    }

    /// One of the table's constants that start with `prefix`, or a number up to `most`.
    pub fn constant(&mut self, prefix: &str, most: i64) -> Result<i64> {
        let start = self.cursor.at();
        let name = self.cursor.peek_word().to_ascii_uppercase();
        if !name.starts_with(prefix) {
            return self.integer(0..=most);
        }
        self.cursor.word();
        let constants = || InstructionSet::of(self.target).constants(prefix);
        constants().find(|(known, _)| *known == name).map(|(_, value)| value).ok_or_else(|| {
            Diagnostic::at(self.cursor.since(start), format!("{} has no `{name}`", self.target))
                .suggest(&name, constants().map(|(known, _)| known))
        })
    }

    fn hardware_register(&mut self) -> Result<i64> {
        let id = self.constant("HW_REG_", 63)?;
        let (offset, width) =
            if self.cursor.eat(",") { (self.integer(0..=31)?, self.argument(1..=32)?) } else { (0, 32) };
        self.cursor.expect(")")?;
        Ok(id | offset << 6 | (width - 1) << 11)
    }

    fn message(&mut self) -> Result<i64> {
        const SYSTEM_MESSAGE: i64 = 15;
        let id = self.constant("MSG_", if self.target.has(Feature::DeallocVgprs) { 255 } else { 15 })?;
        let operations = if id == SYSTEM_MESSAGE { "SYSMSG_OP_" } else { "GS_OP_" };
        let operation = if self.cursor.eat(",") { self.constant(operations, 7)? } else { 0 };
        let stream = if self.cursor.eat(",") { self.integer(0..=3)? } else { 0 };
        self.cursor.expect(")")?;
        Ok(id | operation << 4 | stream << 8)
    }

    fn index_modes(&mut self) -> Result<i64> {
        let mut modes = 0;
        while !self.cursor.eat(")") {
            modes |= 1 << self.cursor.one_of(&INDEX_MODES)?;
            self.cursor.eat(",");
        }
        Ok(modes)
    }

    /// What follows `swizzle(`, as the offset of `ds_swizzle_b32`.
    pub fn swizzle(&mut self) -> Result<i64> {
        const MODES: [&str; 7] = ["QUAD_PERM", "BITMASK_PERM", "BROADCAST", "SWAP", "REVERSE", "FFT", "ROTATE"];
        let modes = if self.target.has(Feature::SwizzleFftRotate) { &MODES[..] } else { &MODES[..5] };
        let bitmask = |and: i64, or: i64, xor: i64| and | or << 5 | xor << 10;
        let offset = match MODES[self.cursor.one_of(modes)?] {
            "QUAD_PERM" => (0..4).try_fold(0x8000, |offset, lane| Ok(offset | self.argument(0..=3)? << (2 * lane)))?,
            "BITMASK_PERM" => {
                self.cursor.expect(",")?;
                let before = self.cursor;
                let mask = lower_case(self.cursor.string()?);
                if mask.len() != 5 || !mask.chars().all(|letter| "01pi".contains(letter)) {
                    return Err(before.expected("five of the letters 0, 1, p and i"));
                }
                let bits = |letters: &str| mask.chars().fold(0, |bits, it| bits << 1 | i64::from(letters.contains(it)));
                bitmask(bits("pi"), bits("1"), bits("i"))
            }
            "BROADCAST" => {
                let size = self.group_size(2..=32)?;
                bitmask(32 - size, self.argument(0..=size - 1)?, 0)
            }
            "SWAP" => bitmask(31, 0, self.group_size(1..=16)?),
            "REVERSE" => bitmask(31, 0, self.group_size(2..=32)? - 1),
            "FFT" => 0xe000 | self.argument(0..=31)?,
            _ => 0xc000 | self.argument(0..=1)? << 10 | self.argument(0..=31)? << 5,
        };
        self.cursor.expect(")")?;
        Ok(offset)
    }

    fn group_size(&mut self, range: RangeInclusive<i64>) -> Result<i64> {
        let start = self.cursor.at();
        let size = self.argument(range)?;
        let is_power_of_two = size.count_ones() == 1;
        is_power_of_two
            .then_some(size)
            .ok_or_else(|| Diagnostic::at(self.cursor.since(start), "the size of a group is a power of two"))
    }

    /// A comma and a number.
    fn argument(&mut self, range: RangeInclusive<i64>) -> Result<i64> {
        self.cursor.expect(",")?;
        self.integer(range)
    }
}
