//! The simulator's address space, as the prover is told of it.

use std::ops::Range;
use std::sync::Arc;

use waveproof_prove::{Layout, Runtime};
use waveproof_sim::asm::{IMAGE, Segment};
use waveproof_sim::layout::{KERNARG, PAGE_BYTES, RUNTIME};
use waveproof_sim::lift::kernarg_from;
use waveproof_sim::memory::image_word;
use waveproof_sim::reg::{Dispatch, Reg};

use crate::Pair;

pub struct AddressSpace {
    images: [Arc<[Segment]>; 2],
    is_launched: bool,
}

impl AddressSpace {
    pub fn of(pair: &Pair) -> AddressSpace {
        AddressSpace { images: pair.subjects.map(|side| side.image()), is_launched: pair.contract.descriptor.is_some() }
    }
}

impl Layout for AddressSpace {
    fn page_bytes(&self) -> u64 {
        PAGE_BYTES
    }

    fn private_windows(&self) -> &[Range<u64>] {
        &[IMAGE, RUNTIME]
    }

    fn constants(&self, side: usize) -> Vec<Range<u64>> {
        self.images[side].iter().map(|it| it.address..it.address + it.bytes.len() as u64).collect()
    }

    fn constant_word(&self, side: usize, address: u64) -> u32 {
        image_word(&self.images[side], address).unwrap_or(0)
    }

    fn has_same_constants(&self) -> bool {
        self.images[0] == self.images[1]
    }

    fn runtime(&self) -> Option<Runtime> {
        let pointer = Dispatch::KERNARG.map(Reg::Dispatch);
        self.is_launched.then_some(Runtime { range: RUNTIME, arguments: KERNARG, pointer, address: kernarg_from })
    }
}
