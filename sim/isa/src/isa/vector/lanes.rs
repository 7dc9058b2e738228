//! Instructions that move values between lanes. DPP, which many instructions can have, is in `lift`.

use waveproof_asm::Modifier;
use waveproof_asm::target::{Feature, Wave};
use waveproof_uop::{Int, Op};

use crate::context::{Inst, Source};
use crate::isa::Table;

pub(super) fn define(t: &mut Table) {
    t.define("v_readfirstlane_b32", |i| {
        // With exec empty, the count is the wave size, which is lane 0.
        let [value] = i.sources();
        i.set(all_lanes(value).read_lane(i.exec().trailing_zeros()));
    });
    t.define("v_readlane_b32", |i| {
        let [value, lane] = i.sources();
        i.set(all_lanes(value).read_lane(lane.int()));
    });
    t.define("v_writelane_b32", |i| {
        let [value, lane] = i.ints();
        i.set_in_lanes(i.tuple(0).first, i.lane_id().eq(lane & last_lane(i)), value);
    });
    for (name, word) in [("v_mbcnt_lo_u32_b32", 0), ("v_mbcnt_hi_u32_b32", 1)] {
        t.define(name, move |i| {
            let [mask, addend] = i.ints();
            let lower_lanes = (i.builder().long(1) << i.lane_id()) - 1;
            i.set((mask & lower_lanes.word(word)).count_ones() + addend);
        });
    }

    for (name, other_row) in [("v_permlane16", 0), ("v_permlanex16", 16)] {
        t.define(&format!("{name}_b32"), move |i| {
            let [value, low, high] = i.sources();
            permute_row(i, value, low.int().join(high.int()) >> ((i.lane_id() & 15) * 4), other_row);
        });
        t.define(&format!("{name}_var_b32"), move |i| {
            let [value, column] = i.sources();
            permute_row(i, value, column.int(), other_row);
        });
    }
    t.define("v_permlane64_b32", |i| {
        let ([value], destination) = (i.sources().map(all_lanes), i.tuple(0).first);
        if i.target().wave() == Wave::W64 {
            i.set_in_lanes(destination, i.active(), value.read_lane(i.lane_id() ^ 32));
        }
    });
    for (name, distance) in [("v_permlane16_swap_b32", 16), ("v_permlane32_swap_b32", 32)] {
        t.define(name, move |i| {
            let ([a, b], lane) = (i.sources().map(all_lanes), i.lane_id());
            // The manual does not say what happens between an active lane and an inactive one.
            i.refuse_if(i.active() & !i.exec().bit(lane ^ distance), "only one lane of a pair active");
            let upper = (lane & distance).ne(0);
            i.modifier(Modifier::FetchInactive);
            i.modifier(Modifier::BoundCtrl);
            i.set_in_lanes(i.tuple(0).first, i.active() & upper, b.read_lane(lane ^ distance));
            i.set_in_lanes(i.tuple(1).first, i.active() & !upper, a.read_lane(lane ^ distance));
        });
    }

    t.define("ds_swizzle_b32", |i| {
        let [value] = i.sources();
        i.set(from_active(i, value, swizzle(i, i.modifier(Modifier::Offset).unwrap_or(0) as u64)));
    });
    t.define("ds_bpermute_b32", |i| {
        let [address, value] = i.sources();
        i.set(from_active(i, value, addressed_lane(i, address)));
    });
    t.define("ds_bpermute_fi_b32", |i| {
        let [address, value] = i.sources();
        i.set(all_lanes(value).read_lane(addressed_lane(i, address)));
    });
    t.define("ds_permute_b32", |i| {
        let [address, value] = i.sources();
        let args = [value.int().id(), addressed_lane(i, address).id(), i.active().id()];
        i.set(Int::new(i.builder(), i.builder().add(Op::Scatter, &args)));
    });
}

fn all_lanes<'b>(source: Source<'_, 'b>) -> Int<'b> {
    source.in_all_lanes().int()
}

fn last_lane(i: &Inst) -> u64 {
    i.target().wave().lanes() as u64 - 1
}

/// The value in another lane, or zero if that lane is inactive.
fn from_active<'b>(i: &Inst<'b>, value: Source<'_, 'b>, lane: Int<'b>) -> Int<'b> {
    i.exec().bit(lane).select(value.int().read_lane(lane), 0)
}

/// Here `op_sel` holds the fetch-inactive and bound-control bits.
fn permute_row<'b>(i: &Inst<'b>, value: Source<'_, 'b>, column: Int<'b>, other_row: u64) {
    let from = (i.lane_id() & !15 ^ other_row) | column.word(0) & 15;
    let readable = i.builder().bit(i.modifier_bit(Modifier::OpSel, 0)) | i.exec().bit(from);
    let otherwise = if i.modifier_bit(Modifier::OpSel, 1) { i.word(0) } else { i.kept(i.tuple(0).first) };
    i.set(readable.select(all_lanes(value).read_lane(from), otherwise));
}

/// On gfx10 and gfx11, each half of a wave64 permutes on its own.
fn addressed_lane<'b>(i: &Inst<'b>, address: Source<'_, 'b>) -> Int<'b> {
    let lane = (address.int() + i.modifier(Modifier::Offset).unwrap_or(0) as u64) >> 2;
    let in_halves = !i.has(Feature::WaveWideBpermute);
    if in_halves { i.lane_id() & 32 | lane & 31 } else { lane & last_lane(i) }
}

fn swizzle<'b>(i: &Inst<'b>, pattern: u64) -> Int<'b> {
    let (lane, fixed) = (i.lane_id(), pattern & 31);
    let within_half = match pattern {
        // FFT
        0xe000.. if i.has(Feature::SwizzleFftRotate) => {
            lane.reverse_bits() >> 27 >> u64::from(fixed.count_ones()) | lane & fixed
        }
        // Rotate
        0xc000.. if i.has(Feature::SwizzleFftRotate) => {
            let rotated = if pattern & 0x400 == 0 { lane + (pattern >> 5) } else { lane - (pattern >> 5) };
            lane & fixed | rotated & !fixed
        }
        // Quad permute
        0x8000.. => lane & !3 | i.word(pattern as u32) >> ((lane & 3) * 2) & 3,
        // And, or, xor
        _ => (lane & fixed | pattern >> 5) ^ pattern >> 10,
    };
    lane & 32 | within_half & 31
}
