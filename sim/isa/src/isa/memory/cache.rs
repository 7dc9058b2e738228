//! Cache control. It changes nothing that one wave sees, and so only leaves a mark for a checker to compare.

pub use waveproof_asm::cache::*;
use waveproof_uop::Event;

use crate::context::Inst;
use crate::isa::Table;

pub(super) fn define(t: &mut Table) {
    for (_, names) in CONTROLS {
        t.define(names, |i| {
            i.accept_everything();
            fence(i, i.instruction().cache_effects());
        });
    }
}

pub(in crate::isa) fn fence(i: &Inst, effects: u32) {
    i.emit(Event::Fence, i.word(effects), i.builder().bit(true));
}
