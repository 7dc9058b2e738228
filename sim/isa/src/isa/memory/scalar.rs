//! Scalar loads, stores and atomics.

use waveproof_asm::opcode::Trait;
use waveproof_asm::target::Feature;
use waveproof_asm::{Modifier, OperandKind};
use waveproof_uop::{Bit, Int, Space};

use super::resource::Resource;
use super::{
    ATOMICS, Addressing, Data, LOADS, Parts, Route, STORES, atomic, load, names, offset, returns_old, set_words, store,
};
use crate::context::Inst;
use crate::isa::Table;

pub(super) fn define(t: &mut Table) {
    for (suffixes, data) in LOADS {
        t.define(&names("s_{,buffer_}load", suffixes), move |i| {
            let place = place(i, i.builder().bit(true));
            load(i, data, &place);
            if !i.instruction().is(Trait::ScalarBuffer) {
                if i.options().aligned_scalar_bases && matches!(data, Data::Words) {
                    i.undefined_if((i.plain(1).word(0) & 3).ne(0), "the base of a scalar load is not aligned");
                }
                use_known_contents(i, data, place.routes(0, 4)[0].address);
            }
        });
    }
    // These happen once, whatever exec is, and so lane 0 stands in for the scalar unit.
    for (suffixes, data) in STORES {
        t.define(&names("s_{,buffer_}store", suffixes), move |i| store(i, data, 0, &place(i, i.lane_id().eq(0))));
    }
    for (suffixes, op) in ATOMICS {
        t.define(&names("s_{,buffer_}atomic", suffixes), move |i| {
            let old = atomic(i, op, 0, &place(i, i.lane_id().eq(0)));
            if returns_old(i) {
                set_words(i, old.read_lane(i.word(0)).words());
            }
        });
    }
}

fn place<'b>(i: &Inst<'b>, lanes: Bit<'b>) -> impl Addressing<'b> + use<'b> {
    let (operand, offsets) = (i.plain(1), [operand_offset(i), i.builder().long(offset(i, Modifier::Offset))]);
    let buffer = i.instruction().is(Trait::ScalarBuffer).then_some(Resource(operand));
    buffer.inspect(|buffer| buffer.probe_use(i, i.builder().bit(true)));
    let immediate = offset(i, Modifier::Offset) as i64;
    let parts = match i.instruction().operands.get(2).map(|operand| &operand.kind) {
        Some(&OperandKind::Field(field)) => Parts { immediate: immediate + field, ..Parts::default() },
        // A buffer's immediate offset is unsigned, whatever is added to it.
        _ => Parts { immediate, scalar: buffer.is_none().then_some(offsets[0]), ..Parts::default() },
    };
    let routes = move |offset: u64, bytes: u8| {
        // The scalar cache ignores the low bits of each part of an address.
        let aligned = |part: Int<'b>| part & !(u64::from(bytes.min(4)) - 1);
        let within = aligned(offsets[0]) + aligned(offsets[1]) + offset;
        let fits = |buffer: Resource<'b>| within.lt(buffer.records().widening_mul(buffer.stride().max(1)));
        let address = aligned(buffer.map_or(operand, Resource::base)).long() + within;
        vec![Route { space: Space::Global, address, lanes: buffer.map_or(lanes, |buffer| lanes & fits(buffer)) }]
    };
    (parts, routes)
}

fn operand_offset<'b>(i: &Inst<'b>) -> Int<'b> {
    let unit = if i.has(Feature::SmemByteOffset) { 1 } else { 4 };
    match i.instruction().operands.get(2).map(|operand| &operand.kind) {
        None => i.builder().long(0),
        Some(OperandKind::Field(_)) => i.builder().long((i.field(2) * unit) as u64),
        Some(OperandKind::Literal(_)) => i.plain(2).long() * unit as u64,
        Some(_) => i.plain(2).long(),
    }
}

/// A load from the file's own constant data, such as the global offset table, has a known result. That makes the
/// target of a call known.
fn use_known_contents<'b>(i: &Inst<'b>, data: Data, address: Int<'b>) {
    let (Data::Words, Some(address)) = (data, address.constant()) else { return };
    let destination = i.tuple(0);
    let bytes = i.module().constants.iter().find_map(|segment| {
        let start = usize::try_from(address.checked_sub(segment.address)?).ok()?;
        segment.bytes.get(start..)?.get(..4 * usize::from(destination.count))
    });
    for (reg, word) in destination.regs().zip(bytes.unwrap_or_default().as_chunks().0) {
        i.set_reg(reg, i.word(u32::from_le_bytes(*word)));
    }
}
