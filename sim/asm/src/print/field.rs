//! Prints the operands that are a field of the instruction word.

use std::fmt;

use crate::field::{CHANNELS, Field, INDEX_MODES, INTERPOLATION_SLOTS, Part, default_of, export_targets};
use crate::forms::InstructionSet;
use crate::target::Target;

impl Field {
    pub(super) fn write(self, value: i64, target: Target, f: &mut fmt::Formatter) -> fmt::Result {
        let constant = |prefix, number| InstructionSet::of(target).constants(prefix).find(|&(_, own)| own == number);
        let text = match self {
            Field::Waitcnt | Field::Depctr | Field::Delay => spell_parts(&self.parts(target), value),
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
