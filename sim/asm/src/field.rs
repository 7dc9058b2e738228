//! Operands that are a field of the instruction word and have a syntax of their own, read and written.

use std::fmt;
use std::ops::RangeInclusive;

use super::cursor::lower_case;
use super::expression::{self, Value};
use super::forms::InstructionSet;
use super::reader::Reader;
use super::{Instruction, OperandKind, Result};
use crate::diagnostic::Diagnostic;
use crate::target::Generation::*;
use crate::target::{Feature, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Field {
    Signed,
    Unsigned,
    Label,
    HardwareRegister,
    Message,
    Waitcnt,
    Depctr,
    Delay,
    IndexMode,
    Version,
    Attribute,
    InterpolationSlot,
    ExportTarget,
}

const INDEX_MODES: [&str; 4] = ["SRC0", "SRC1", "SRC2", "DST"];
const INTERPOLATION_SLOTS: [&str; 3] = ["p10", "p20", "p0"];
const CHANNELS: [&str; 4] = ["x", "y", "z", "w"];
#[rustfmt::skip]
const DEPENDENCIES: &[&str] = &[
    "NO_DEP", "VALU_DEP_1", "VALU_DEP_2", "VALU_DEP_3", "VALU_DEP_4", "TRANS32_DEP_1", "TRANS32_DEP_2", "TRANS32_DEP_3",
    "FMA_ACCUM_CYCLE_1", "SALU_CYCLE_1", "SALU_CYCLE_2", "SALU_CYCLE_3",
];
const SKIPS: &[&str] = &["SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"];
const VERSIONS: [(&str, i64); 7] = [
    ("UC_VERSION_GFX7", 0),
    ("UC_VERSION_GFX10", 4),
    ("UC_VERSION_GFX11", 6),
    ("UC_VERSION_GFX12", 9),
    ("UC_VERSION_W64_BIT", 0x2000),
    ("UC_VERSION_W32_BIT", 0x4000),
    ("UC_VERSION_MDP_BIT", 0x8000),
];

/// Some bits of a field, written as `name(value)`.
#[derive(Clone, Copy)]
struct Part {
    name: &'static str,
    mask: u16,
    /// The names of its values. Without any, it is a counter, and all ones when left out.
    values: &'static [&'static str],
}

impl Part {
    fn bits(self) -> impl Iterator<Item = (usize, usize)> {
        (0..16).filter(move |bit| self.mask >> bit & 1 == 1).enumerate()
    }

    fn get(self, field: i64) -> i64 {
        self.bits().map(|(own, bit)| (field >> bit & 1) << own).sum()
    }

    fn set(self, field: i64, value: i64) -> i64 {
        field & !i64::from(self.mask) | self.bits().map(|(own, bit)| (value >> own & 1) << bit).sum::<i64>()
    }
}

fn default_of(parts: &[Part]) -> i64 {
    parts.iter().filter(|part| part.values.is_empty()).map(|part| i64::from(part.mask)).sum()
}

impl Field {
    pub fn named(name: &str) -> Field {
        match name {
            "simm16" => Field::Signed,
            "label" => Field::Label,
            "hwreg" => Field::HardwareRegister,
            "sendmsg" => Field::Message,
            "waitcnt" => Field::Waitcnt,
            "depctr" => Field::Depctr,
            "delay" => Field::Delay,
            "gpr_idx" => Field::IndexMode,
            "version" => Field::Version,
            "attr" => Field::Attribute,
            "slot" => Field::InterpolationSlot,
            "target" => Field::ExportTarget,
            _ => Field::Unsigned,
        }
    }

    /// The values that the field holds.
    pub fn range(self) -> RangeInclusive<i64> {
        match self {
            Field::IndexMode => 0..=15,
            Field::Attribute => 0..=4 * 32 + 3,
            Field::InterpolationSlot => 0..=2,
            Field::ExportTarget => 0..=63,
            _ => 0..=0xffff,
        }
    }

    fn parts(self, target: Target) -> &'static [Part] {
        const fn counter(name: &'static str, mask: u16) -> Part {
            Part { name, mask, values: &[] }
        }
        const fn waitcnt(vm: u16, exp: u16, lgkm: u16) -> [Part; 3] {
            [counter("vmcnt", vm), counter("expcnt", exp), counter("lgkmcnt", lgkm)]
        }
        const DEPCTR: &[Part] = &[
            counter("depctr_hold_cnt", 0x80),
            counter("depctr_sa_sdst", 0x1),
            counter("depctr_va_vdst", 0xf000),
            counter("depctr_va_sdst", 0xe00),
            counter("depctr_va_ssrc", 0x100),
            counter("depctr_va_vcc", 0x2),
            counter("depctr_vm_vsrc", 0x1c),
        ];
        match (self, target.generation()) {
            (Field::Waitcnt, Gfx6 | Gfx7 | Gfx8) => &const { waitcnt(0xf, 0x70, 0xf00) },
            (Field::Waitcnt, Gfx9) => &const { waitcnt(0xc00f, 0x70, 0xf00) },
            (Field::Waitcnt, Gfx10) => &const { waitcnt(0xc00f, 0x70, 0x3f00) },
            (Field::Waitcnt, _) => &const { waitcnt(0xfc00, 0x7, 0x3f0) },
            (Field::Depctr, _) => &DEPCTR[usize::from(!target.has(Feature::Rdna2))..],
            (Field::Delay, _) => &[
                Part { name: "instid0", mask: 0xf, values: DEPENDENCIES },
                Part { name: "instskip", mask: 0x70, values: SKIPS },
                Part { name: "instid1", mask: 0x780, values: DEPENDENCIES },
            ],
            _ => &[],
        }
    }

    pub fn write(self, value: i64, target: Target, f: &mut fmt::Formatter) -> fmt::Result {
        let constant = |prefix, number| InstructionSet::of(target).constants(prefix).find(|&(_, own)| own == number);
        let text = match self {
            Field::Waitcnt | Field::Depctr | Field::Delay => spell_parts(self.parts(target), value),
            Field::HardwareRegister => {
                let (id, offset, width) = (value & 63, value >> 6 & 31, (value >> 11) + 1);
                let name = constant("HW_REG_", id).map_or(id.to_string(), |(name, _)| name.to_owned());
                Some(if (offset, width) == (0, 32) {
                    format!("hwreg({name})")
                } else {
                    format!("hwreg({name}, {offset}, {width})")
                })
            }
            // A message that needs an operation is not valid by its name alone.
            Field::Message => constant("MSG_", value)
                .filter(|(name, _)| !matches!(*name, "MSG_GS" | "MSG_GS_DONE" | "MSG_SYSMSG"))
                .map(|(name, _)| format!("sendmsg({name})")),
            Field::IndexMode => {
                let modes: Vec<_> = (0..4).filter(|bit| value >> bit & 1 == 1).map(|bit| INDEX_MODES[bit]).collect();
                Some(format!("gpr_idx({})", modes.join(",")))
            }
            Field::Attribute => Some(format!("attr{}.{}", value >> 2, CHANNELS[value as usize & 3])),
            Field::InterpolationSlot => INTERPOLATION_SLOTS.get(value as usize).map(|&name| name.to_owned()),
            Field::ExportTarget => export_targets(target).find(|&(_, own)| own == value).map(|(name, _)| name),
            _ => None,
        };
        match text {
            Some(text) => f.write_str(&text),
            None if value <= 64 => write!(f, "{value}"),
            None => write!(f, "{value:#x}"),
        }
    }
}

impl Instruction {
    /// What an `s_waitcnt` or a dependency wait gives for one of its counters, such as `vmcnt` or `depctr_va_vdst`.
    pub fn count(&self, counter: &str, target: Target) -> Option<i64> {
        let field = match self.mnemonic {
            "s_waitcnt" => Field::Waitcnt,
            "s_waitcnt_depctr" | "s_wait_alu" => Field::Depctr,
            _ => return None,
        };
        let OperandKind::Field(value) = self.operands.first()?.kind else { return None };
        field.parts(target).iter().find(|part| part.name == counter).map(|part| part.get(value))
    }
}

/// `None` if the parts cannot express the value.
fn spell_parts(parts: &[Part], value: i64) -> Option<String> {
    let default = default_of(parts);
    let given = parts.iter().filter(|part| part.get(value) != part.get(default));
    let spelled = given.clone().map(|part| match part.values {
        [] => Some(format!("{}({})", part.name, part.get(value))),
        names => Some(format!("{}({})", part.name, names.get(part.get(value) as usize)?)),
    });
    let text = spelled.collect::<Option<Vec<_>>>()?.join(if default == 0 { " | " } else { " " });
    let encoded = given.fold(default, |field, part| part.set(field, part.get(value)));
    (encoded == value && !text.is_empty()).then_some(text)
}

fn export_targets(target: Target) -> impl Iterator<Item = (String, i64)> {
    let (since_gfx10, since_gfx11) = (i64::from(target.generation() >= Gfx10), i64::from(target.generation() >= Gfx11));
    // The name, the first number and how many there are.
    let families = [
        ("mrt", 0, 8),
        ("mrtz", 8, 1),
        ("null", 9, 1 - since_gfx11),
        ("pos", 12, 4 + since_gfx10),
        ("prim", 20, since_gfx10),
        ("dual_src_blend", 21, 2 * since_gfx11),
        ("param", 32, 32 * (1 - since_gfx11)),
    ];
    families.into_iter().flat_map(|(name, first, count)| {
        (0..count).map(move |n| (if count == 1 { name.to_owned() } else { format!("{name}{n}") }, first + n))
    })
}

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
                Value::Number(offset) if (-0x8000..=0xffff).contains(&offset) => offset & 0xffff,
                Value::Number(offset) => {
                    return Err(expression::out_of_range(self.cursor.since(start), offset, -0x8000..=0xffff));
                }
                _ => return Ok(self.symbolic(start)),
            },
            Field::Waitcnt | Field::Depctr | Field::Delay if is_call => self.parts(field.parts(self.target))?,
            Field::HardwareRegister if self.cursor.eat_call("hwreg") => self.hardware_register()?,
            Field::Message if self.cursor.eat_call("sendmsg") => self.message()?,
            Field::IndexMode if self.cursor.eat_call("gpr_idx") => self.index_modes()?,
            Field::Version => {
                let mut scope = |name, relocation| match VERSIONS.iter().find(|(known, _)| *known == name) {
                    Some(&(_, value)) => Value::Number(value),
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
        let id = self.constant("MSG_", if self.target.generation() >= Gfx11 { 255 } else { 15 })?;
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
        let modes = if self.target.generation() >= Gfx9 { &MODES[..] } else { &MODES[..5] };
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
