//! Scalar loads.

use super::buffer::Resource;
use super::{Data, LOADS, Route, load, names, offset};
use crate::asm::{Modifier, OperandKind};
use crate::isa::Table;
use crate::lift::Inst;
use crate::target::Generation;
use crate::uop::{Int, Space};

pub(super) fn define(t: &mut Table) {
    for (suffixes, data) in LOADS {
        t.define(&names("s_load", suffixes), move |i| {
            let address = i.plain(1) + byte_offset(i);
            let always = i.builder().bit(true);
            load(i, data, &|offset, bytes| {
                vec![Route { space: Space::Global, address: aligned(address, bytes) + offset, lanes: always }]
            });
            use_known_contents(i, data, address);
        });
        t.define(&names("s_buffer_load", suffixes), move |i| {
            let (resource, start) = (Resource(i.plain(1)), byte_offset(i));
            let size = resource.records().widening_mul(resource.stride().max(1));
            load(i, data, &|offset, bytes| {
                let at = aligned(start, bytes) + offset;
                vec![Route { space: Space::Global, address: aligned(resource.base(), bytes) + at, lanes: at.lt(size) }]
            });
        });
    }
}

fn byte_offset<'b>(i: &Inst<'b>) -> Int<'b> {
    // gfx6 and gfx7 count an immediate in dwords.
    let unit = if i.generation() < Generation::Gfx8 { 4 } else { 1 };
    let operand = match i.instruction().operands.get(2).map(|operand| &operand.kind) {
        None => i.builder().long(0),
        Some(OperandKind::Field(_)) => i.builder().long((i.field(2) * unit) as u64),
        Some(OperandKind::Literal(_)) => i.plain(2).long() * unit as u64,
        Some(_) => i.plain(2).long(),
    };
    operand + offset(i, Modifier::Offset)
}

/// The scalar cache ignores the low bits of an address.
fn aligned(address: Int, bytes: u8) -> Int {
    address & !(u64::from(bytes) - 1)
}

/// A load from the file's own constant data, such as the global offset table, has a known result. That makes the
/// target of a call known.
fn use_known_contents<'b>(i: &Inst<'b>, data: Data, address: Int<'b>) {
    let (Data::Words, Some(address)) = (data, address.constant()) else { return };
    let destination = i.tuple(0);
    let bytes = i.module().data.iter().filter(|segment| !segment.writable).find_map(|segment| {
        let start = usize::try_from((address & !3).checked_sub(segment.address)?).ok()?;
        segment.bytes.get(start..)?.get(..4 * usize::from(destination.count))
    });
    for (reg, word) in destination.regs().zip(bytes.unwrap_or_default().as_chunks().0) {
        i.set_reg(reg, i.word(u32::from_le_bytes(*word)));
    }
}
