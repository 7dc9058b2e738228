//! Loads that transpose a tile for a matrix instruction. Each lane loads as usual, and then the elements change lanes.

use waveproof_asm::target::Wave;
use waveproof_uop::Int;

use super::{Addressing, Route, Use, accept_cache_policy, admit, set_words};
use crate::context::{Inst, packed};

/// In each sixteen lanes, what they load is one list, whose elements are then dealt out to them in turn.
pub(super) fn from_lds<'b>(i: &Inst<'b>, bits: u32, place: &dyn Addressing<'b>) {
    let words = u32::from(i.tuple(0).count);
    let (count, lane) = (32 * words / bits, i.lane_id());
    transpose(i, place, words, bits, |slot| {
        let position = (lane & 15) + u64::from(16 * slot);
        (lane & 48 | position >> u64::from(count.ilog2()), position & u64::from(count - 1))
    });
}

/// Each eight lanes transpose eight elements each. In wave64, the lower lanes load for both halves.
pub(super) fn from_global<'b>(i: &Inst<'b>, bits: u32, place: &dyn Addressing<'b>) {
    let (lane, is_wave64) = (i.lane_id(), i.target().wave() == Wave::W64);
    let in_lower_half = |route: Route<'b>| Route { lanes: route.lanes & lane.lt(32), ..route };
    let lower = |offset, bytes| place.routes(offset, bytes).into_iter().map(in_lower_half).collect();
    let first = lane & 24 | lane >> 5 << 2;
    transpose(i, if is_wave64 { &lower } else { place }, bits / 4, bits, |slot| (first + u64::from(slot), lane & 7));
}

/// `source` gives the lane and the element that each element of the result comes from.
fn transpose<'b>(
    i: &Inst<'b>,
    place: &dyn Addressing<'b>,
    words: u32,
    bits: u32,
    source: impl Fn(u32) -> (Int<'b>, Int<'b>),
) {
    accept_cache_policy(i);
    i.undefined_if(!i.active() & i.exec().ne(0), "a transposing load needs every lane");
    admit(i, place, 4 * u64::from(words), Use::Load);
    let loaded = Int::from_words(i.builder(), (0..words.into()).map(|n: u64| place.load(i, 4 * n, 4).id()));
    let element = |slot| {
        let (lane, element) = source(slot);
        (loaded.read_lane(lane) >> (element * u64::from(bits))).word(0).field(0, bits)
    };
    let elements: Vec<_> = (0..32 * u32::from(i.tuple(0).count) / bits).map(element).collect();
    set_words(i, packed(&elements, bits).into_iter());
}
