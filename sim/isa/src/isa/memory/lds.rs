//! The local data share.

use waveproof_asm::Modifier;
use waveproof_asm::target::Feature;
use waveproof_reg::Reg;
use waveproof_uop::{AtomicOp, Int, Space};

use super::{
    Addressing, Data, LOADS, Route, STORES, Use, admit, denormals_by_mode, load, names, offset, set_words, store,
    transpose,
};
use crate::context::{Inst, format_of};
use crate::isa::Table;

/// Each name, and the types that follow it.
const ATOMICS: [(&str, &str, AtomicOp); 22] = [
    ("{wrxchg,storexchg}", "{b32,b64}", AtomicOp::Swap),
    ("{cmpst,cmpstore}", "{b32,b64}", AtomicOp::CompareSwap),
    ("{cmpst,cmpstore}", "{f32,f64}", AtomicOp::FloatCompareSwap),
    ("add", "{u32,u64}", AtomicOp::Add),
    ("sub", "{u32,u64}", AtomicOp::Sub),
    ("rsub", "{u32,u64}", AtomicOp::ReverseSub),
    ("cond_sub", "u32", AtomicOp::ConditionalSub),
    ("sub_clamp", "u32", AtomicOp::SaturatingSub),
    ("wrap", "b32", AtomicOp::Wrap),
    ("inc", "{u32,u64}", AtomicOp::Increment),
    ("dec", "{u32,u64}", AtomicOp::Decrement),
    ("min", "{i32,i64}", AtomicOp::Min { signed: true }),
    ("min", "{u32,u64}", AtomicOp::Min { signed: false }),
    ("max", "{i32,i64}", AtomicOp::Max { signed: true }),
    ("max", "{u32,u64}", AtomicOp::Max { signed: false }),
    ("and", "{b32,b64}", AtomicOp::And),
    ("or", "{b32,b64}", AtomicOp::Or),
    ("xor", "{b32,b64}", AtomicOp::Xor),
    ("mskor", "{b32,b64}", AtomicOp::MaskOr),
    ("add", "{f32,f64}", AtomicOp::FloatAdd),
    ("min{,_num}", "{f32,f64}", AtomicOp::FloatMin),
    ("max{,_num}", "{f32,f64}", AtomicOp::FloatMax),
];

pub(super) fn define(t: &mut Table) {
    for (suffixes, data) in LOADS {
        t.define(&names("ds_{read,load}", suffixes), move |i| load(i, data, &at(i, 1, offset(i, Modifier::Offset))));
    }
    for (suffixes, data) in STORES {
        t.define(&names("ds_{write,store}", suffixes), move |i| {
            store(i, data, 1, &at(i, 0, offset(i, Modifier::Offset)))
        });
    }
    t.define("ds_read_{b64_tr_b4,b96_tr_b6,b64_tr_b8,b64_tr_b16}", |i| {
        transpose::from_lds(i, i.source_type.bits, &at(i, 1, offset(i, Modifier::Offset)))
    });
    t.define("ds_{read,load}_addtid_b32", |i| load(i, Data::Words, &from_m0(i, i.lane_id() * 4)));
    t.define("ds_{write,store}_addtid_b32", |i| store(i, Data::Words, 0, &from_m0(i, i.lane_id() * 4)));

    for (suffix, stride) in [("{2,_2addr}", 1), ("{2st64,_2addr_stride64}", 64)] {
        t.define(&format!("ds_{{read,load}}{suffix}_{{b32,b64}}"), move |i| {
            let words = 0..i.source_type.words() as u64;
            let places = two_places(i, 1, stride);
            places.iter().for_each(|place| admit(i, place, 4 * words.end, Use::Load));
            set_words(i, places.iter().flat_map(|place| words.clone().map(|n| place.load(i, 4 * n, 4))));
        });
        t.define(&format!("ds_{{write,store}}{suffix}_{{b32,b64}}"), move |i| {
            if offset(i, Modifier::Offset0) == offset(i, Modifier::Offset1) {
                // The manuals' text has only the first stored, and their pseudocode the second over it.
                i.refuse_if(i.active() & i.plain(1).ne(i.plain(2)), "two values for one offset");
            }
            two_places(i, 0, stride).iter().zip(1..).for_each(|(place, operand)| store(i, Data::Words, operand, place));
        });
        t.define(&format!("ds_{{wrxchg,storexchg}}{suffix}_rtn_{{b32,b64}}"), move |i| {
            let swap = |(place, operand): (&_, usize)| {
                Addressing::atomic(place, i, 0, AtomicOp::Swap, i.plain(operand), i.plain(operand))
            };
            let places = two_places(i, 1, stride);
            places.iter().for_each(|place| admit(i, place, 4 * i.source_type.words() as u64, Use::Atomic));
            set_words(i, places.iter().zip(2..).map(swap).flat_map(Int::words));
        });
    }

    let packed = [("pk_add", "f16", AtomicOp::PackedHalfAdd), ("pk_add", "bf16", AtomicOp::PackedBFloatAdd)];
    for (name, types, op) in ATOMICS.into_iter().chain(packed) {
        t.define(&format!("ds_{name}_{types}"), move |i| _ = atomic(i, op, 0));
        t.define(&format!("ds_{name}_rtn_{types}"), move |i| set_words(i, atomic(i, op, 1).words()));
    }
    for (name, op) in [("ds_append", AtomicOp::Add), ("ds_consume", AtomicOp::Sub)] {
        t.define(name, move |i| {
            if i.has(Feature::DisputedAppendBase) {
                // LLVM adds M0 here, and the pseudocode does not.
                i.refuse_if(i.reg(Reg::M0).half(0).ne(0), "a base in M0");
            }
            // Each active lane counts one, and all get what the first found.
            let counter = from_m0(i, i.word(0));
            admit(i, &counter, 4, Use::Atomic);
            let old = counter.atomic(i, 0, op, i.word(1), i.word(0));
            set_words(i, old.read_lane(i.exec().trailing_zeros()).words());
        });
    }
}

/// Before gfx9, M0 bounds the address. Compilers set it to all ones.
fn at<'b>(i: &Inst<'b>, address: usize, offset: u64) -> impl Addressing<'b> + use<'b> {
    if !i.has(Feature::UsableDsOffset) && offset != 0 {
        // LLVM knows that this does not work, but not what it does.
        i.refuse_if(i.active() & i.plain(address).is_negative(), "an offset from a negative address");
    }
    let limit = if i.has(Feature::LdsRequiresM0Init) { i.reg(Reg::M0) } else { i.word(u32::MAX) };
    let (start, active) = (i.plain(address) + offset, i.active());
    move |offset: u64, _| {
        let address = start + offset;
        vec![Route { space: Space::Lds, address, lanes: active & (limit.eq(!0) | address.lt(limit)) }]
    }
}

fn from_m0<'b>(i: &Inst<'b>, lane_offset: Int<'b>) -> impl Addressing<'b> + use<'b> {
    let (start, lanes) = (i.reg(Reg::M0).half(0) + offset(i, Modifier::Offset) + lane_offset, i.active());
    move |offset: u64, _| vec![Route { space: Space::Lds, address: start + offset, lanes }]
}

/// The offsets of the two-address forms count elements.
fn two_places<'b>(i: &Inst<'b>, address: usize, stride: u64) -> [impl Addressing<'b> + use<'b>; 2] {
    let unit = stride * u64::from(i.source_type.bits / 8);
    [Modifier::Offset0, Modifier::Offset1].map(|modifier| at(i, address, offset(i, modifier) * unit))
}

fn atomic<'b>(i: &Inst<'b>, op: AtomicOp, address: usize) -> Int<'b> {
    let first = i.plain(address + 1);
    let second = match i.operand_count() - address {
        3 => i.plain(address + 2),
        // `ds_add_f64` keeps denormals whatever MODE says.
        _ if op == AtomicOp::FloatAdd && first.len() == 2 => !i.builder().long(0),
        _ => denormals_by_mode(i, format_of(i.source_type)).resize(first.len()),
    };
    // `cmpst` has the expected value first; gfx11's `cmpstore` has it second.
    let (value, second) =
        if i.instruction().mnemonic.starts_with("ds_cmpst_") { (second, first) } else { (first, second) };
    let place = at(i, address, offset(i, Modifier::Offset));
    admit(i, &place, 4 * value.len() as u64, Use::Atomic);
    place.atomic(i, 0, op, value, second)
}
