//! Flat, global and scratch instructions.

use super::{ATOMICS, LOADS, Place, Route, STORES, load, names, offset, store, vector_atomic};
use crate::asm::{Encoding, Modifier};
use crate::isa::Table;
use crate::layout::{PRIVATE_APERTURE, SHARED_APERTURE};
use crate::lift::Inst;
use crate::uop::Space;

pub(super) fn define(t: &mut Table) {
    for (suffixes, data) in LOADS {
        t.define(&names("{flat,global,scratch}_load", suffixes), move |i| load(i, data, &place(i, 1)));
    }
    for (suffixes, data) in STORES {
        t.define(&names("{flat,global,scratch}_store", suffixes), move |i| store(i, data, 1, &place(i, 0)));
    }
    for (suffixes, op) in ATOMICS {
        t.define(&names("{flat,global}_atomic", suffixes), move |i| {
            // The old value, if it is wanted, is an extra first operand.
            let address = i.operand_count() - if i.instruction().encoding == Encoding::Flat { 2 } else { 3 };
            vector_atomic(i, op, address + 1, address == 1, &place(i, address));
        });
    }
}

fn place<'b>(i: &Inst<'b>, vector_operand: usize) -> impl Place<'b> {
    let encoding = i.instruction().encoding;
    let vector = i.plain(vector_operand);
    let base = if encoding == Encoding::Flat { vector } else { i.plain(i.operand_count() - 1) + vector };
    let (start, active) = (offset(i, Modifier::Offset), i.active());
    move |offset: u64, _| {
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
                // The aperture is that of the address before the offset is added.
                let [shared, private] =
                    [SHARED_APERTURE, PRIVATE_APERTURE].map(|aperture| base.word(1).eq(u64::from(aperture)));
                let global = active & !shared & !private;
                vec![
                    route(Space::Global, global),
                    route(Space::Lds, active & shared),
                    route(Space::Scratch, active & private),
                ]
            }
        }
    }
}
