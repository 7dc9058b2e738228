//! Flat, global and scratch instructions.

use waveproof_asm::opcode::Trait;
use waveproof_asm::{Encoding, Modifier, OperandKind};
use waveproof_reg::Reg;
use waveproof_uop::{Bit, Space};

use super::{
    ATOMICS, Addressing, Data, LOADS, Parts, Route, STORES, Use, accept_cache_policy, admit, atomic, load, load_to_lds,
    names, offset, set_words, store, transpose,
};
use crate::context::Inst;
use crate::isa::Table;

pub(super) fn define(t: &mut Table) {
    for (suffixes, data) in LOADS {
        t.define(&names("{flat,global,scratch}_load{,_lds}", suffixes), move |i| {
            match i.flag(Modifier::Lds) || i.instruction().is(Trait::ThroughLds) {
                true => load_to_lds(i, data, &place(i, 0)),
                false => load(i, data, &place(i, 1)),
            }
        });
    }
    for (suffixes, data) in STORES {
        t.define(&names("{flat,global,scratch}_store", suffixes), move |i| store(i, data, 1, &place(i, 0)));
    }
    for (suffixes, op) in ATOMICS {
        t.define(&names("{flat,global}_atomic", suffixes), move |i| {
            // The old value, if it is wanted, is an extra first operand.
            let address = i.operand_count() - if i.instruction().encoding == Encoding::Flat { 2 } else { 3 };
            let old = atomic(i, op, address + 1, &place(i, address));
            if address == 1 {
                set_words(i, old.words());
            }
        });
    }
    t.define("global_load_tr_{b64,b128}", |i| transpose::from_global(i, i.source_type.bits / 8, &place(i, 1)));
    t.define("global_load_{dword_addtid,addtid_b32}", |i| load(i, Data::Words, &by_lane(i)));
    t.define("global_store_{dword_addtid,addtid_b32}", |i| store(i, Data::Words, 0, &by_lane(i)));

    t.define("{global,scratch}_load_block", |i| {
        block(i, Use::Load, |reg, chosen, place| i.set_in_lanes(reg, i.active() & chosen, place.load(i, 0, 4)));
    });
    t.define("{global,scratch}_store_block", |i| block(i, Use::Store, |reg, _, place| place.store(0, 4, i.reg(reg))));
}

fn by_lane<'b>(i: &Inst<'b>) -> impl Addressing<'b> {
    if i.operand(1).kind == OperandKind::Off {
        i.refuse("no base");
    }
    let (start, lanes) = (i.plain(1).long() + offset(i, Modifier::Offset) + i.lane_id() * 4, i.active());
    move |offset: u64, _| vec![Route { space: Space::Global, address: start + offset, lanes }]
}

/// Each bit of M0 chooses whether one of 32 registers is moved.
fn block<'b>(i: &Inst<'b>, usage: Use, transfer: impl Fn(Reg, Bit<'b>, &dyn Addressing<'b>)) {
    accept_cache_policy(i);
    let (data, address) = if usage == Use::Load { (0, 1) } else { (1, 0) };
    let whole = place(i, address);
    for (reg, n) in i.tuple(data).regs().zip(0..) {
        let chosen = i.reg(Reg::M0).bit(n);
        let if_chosen = |route: Route<'b>| Route { lanes: route.lanes & chosen, ..route };
        let word = |_, bytes| whole.routes(4 * n, bytes).into_iter().map(if_chosen).collect();
        admit(i, &word, 4, usage);
        transfer(reg, chosen, &word);
    }
}

fn place<'b>(i: &Inst<'b>, vector_operand: usize) -> impl Addressing<'b> {
    let encoding = i.instruction().encoding;
    let vector = i.plain(vector_operand);
    let base = if encoding == Encoding::Flat { vector } else { i.plain(i.operand_count() - 1) + vector };
    let (start, active) = (offset(i, Modifier::Offset), i.active());
    let [shared, private] = match encoding {
        // The aperture is that of the address before the offset is added.
        Encoding::Flat => i.driver().in_apertures(base.word(1)),
        _ => [false, encoding == Encoding::Scratch].map(|is_so| i.builder().bit(is_so)),
    };
    if private.constant() != Some(false) {
        i.undefined_if(active & private & i.driver().lacks_flat_scratch(), "FLAT_SCRATCH is not this wave's scratch");
    }
    let part = |operand| (i.operand(operand).kind != OperandKind::Off).then(|| i.plain(operand));
    let scalar = if encoding == Encoding::Flat { None } else { part(i.operand_count() - 1) };
    let parts = Parts { vector: part(vector_operand), scalar, immediate: start as i64, ..Parts::default() };
    let routes = move |offset: u64, _| {
        let address = base + start.wrapping_add(offset);
        let route = |space, lanes| Route {
            space,
            address: if space == Space::Global { address } else { address.word(0) },
            lanes,
        };
        match encoding {
            Encoding::Global => vec![route(Space::Global, active)],
            Encoding::Scratch => vec![route(Space::Scratch, active)],
            _ => {
                let global = active & !shared & !private;
                vec![
                    route(Space::Global, global),
                    route(Space::Lds, active & shared),
                    route(Space::Scratch, active & private),
                ]
            }
        }
    };
    (parts, routes)
}
