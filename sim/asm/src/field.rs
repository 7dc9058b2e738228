//! Operands that are a field of the instruction word and have a syntax of their own.

use std::borrow::Cow;
use std::ops::RangeInclusive;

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

pub(super) const INDEX_MODES: [&str; 4] = ["SRC0", "SRC1", "SRC2", "DST"];
pub(super) const INTERPOLATION_SLOTS: [&str; 3] = ["p10", "p20", "p0"];
pub(super) const CHANNELS: [&str; 4] = ["x", "y", "z", "w"];
#[rustfmt::skip]
const DEPENDENCIES: &[&str] = &[
    "NO_DEP", "VALU_DEP_1", "VALU_DEP_2", "VALU_DEP_3", "VALU_DEP_4", "TRANS32_DEP_1", "TRANS32_DEP_2", "TRANS32_DEP_3",
    "FMA_ACCUM_CYCLE_1", "SALU_CYCLE_1", "SALU_CYCLE_2", "SALU_CYCLE_3",
];
const SKIPS: &[&str] = &["SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"];

/// Some bits of a field, written as `name(value)`.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub name: &'static str,
    pub mask: u16,
    /// The names of its values. Without any, it is a counter, and all ones when left out.
    pub values: &'static [&'static str],
}

impl Part {
    fn bits(self) -> impl Iterator<Item = (usize, usize)> {
        (0..16).filter(move |bit| self.mask >> bit & 1 == 1).enumerate()
    }

    pub fn get(self, field: i64) -> i64 {
        self.bits().map(|(own, bit)| (field >> bit & 1) << own).sum()
    }

    pub fn set(self, field: i64, value: i64) -> i64 {
        field & !i64::from(self.mask) | self.bits().map(|(own, bit)| (value >> own & 1) << bit).sum::<i64>()
    }
}

pub(super) fn default_of(parts: &[Part]) -> i64 {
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

    pub fn parts(self, target: Target) -> Cow<'static, [Part]> {
        const fn counter(name: &'static str, mask: u16) -> Part {
            Part { name, mask, values: &[] }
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
        const DELAY: &[Part] = &[
            Part { name: "instid0", mask: 0xf, values: DEPENDENCIES },
            Part { name: "instskip", mask: 0x70, values: SKIPS },
            Part { name: "instid1", mask: 0x780, values: DEPENDENCIES },
        ];
        let [vm, exp, lgkm] = target.waitcnt_masks();
        match self {
            Field::Waitcnt => vec![counter("vmcnt", vm), counter("expcnt", exp), counter("lgkmcnt", lgkm)].into(),
            Field::Depctr => DEPCTR[usize::from(!target.has(Feature::Rdna2))..].into(),
            Field::Delay => DELAY.into(),
            _ => Cow::default(),
        }
    }

    /// One part of a value, such as `vmcnt`.
    pub fn part(self, name: &str, value: i64, target: Target) -> Option<i64> {
        self.parts(target).iter().find(|part| part.name == name).map(|part| part.get(value))
    }
}

pub(super) fn export_targets(target: Target) -> impl Iterator<Item = (String, i64)> {
    let [parameters, primitives, dual_source] =
        [Feature::ParameterExports, Feature::PrimitiveExports, Feature::DualSourceBlendExports]
            .map(|feature| i64::from(target.has(feature)));
    // The name, the first number and how many there are.
    let families = [
        ("mrt", 0, 8),
        ("mrtz", 8, 1),
        ("null", 9, parameters),
        ("pos", 12, 4 + primitives),
        ("prim", 20, primitives),
        ("dual_src_blend", 21, 2 * dual_source),
        ("param", 32, 32 * parameters),
    ];
    families.into_iter().flat_map(|(name, first, count)| {
        (0..count).map(move |n| (if count == 1 { name.to_owned() } else { format!("{name}{n}") }, first + n))
    })
}
