//! The steps as a stream of words, which `model.js` reads.
//!
//! The stream starts with every register's first value. Then each step has its instruction, its branch (0 for none,
//! 1 for not taken, 2 for taken), its route plus one, and its numbers of changes and of stores. A change is a register's
//! offset, two words of changed lanes, and the bits that flipped in each. A store is its space, its lane, two
//! words of address, its value and its mask.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use waveproof_sim::reg::Reg;
use waveproof_sim::uop::RegSet;

use crate::listing::Recording;
use crate::trace::Trace;

/// Higher levels take several times as long, and gain little on steps that repeat.
const COMPRESSION_LEVEL: u8 = 1;

/// Where each register's lanes are in one array of words.
pub struct Layout {
    offsets: BTreeMap<Reg, usize>,
    pub size: usize,
}

impl Layout {
    pub fn new(recording: &Recording) -> Layout {
        let mut layout = Layout { offsets: BTreeMap::new(), size: 0 };
        for reg in recording.listing.registers.iter().flat_map(|operand| operand.range.regs()).collect::<RegSet>() {
            layout.offsets.insert(reg, layout.size);
            layout.size += recording.trace.start.lanes(reg).len();
        }
        layout
    }

    pub fn offset(&self, reg: Reg) -> usize {
        self.offsets.get(&reg).copied().unwrap_or(self.size)
    }
}

/// Deflated, in base 64.
pub fn encode(trace: &Trace, layout: &Layout) -> String {
    let mut bytes = Vec::new();
    let mut put = |words: &[u32]| bytes.extend(words.iter().flat_map(|word| word.to_le_bytes()));
    layout.offsets.keys().for_each(|&reg| put(trace.start.lanes(reg)));
    for step in &trace.steps {
        let (changes, stores) = (trace.changes(step), trace.stores(step));
        let (branch, route) = (step.taken.map_or(0, |taken| 1 + usize::from(taken)), step.route.map_or(0, |n| n + 1));
        put(&[step.instruction.unwrap_or(usize::MAX), branch, route, changes.len(), stores.len()].map(|n| n as u32));
        for change in changes {
            put(&[layout.offset(change.reg) as u32, change.lanes as u32, (change.lanes >> 32) as u32]);
            put(trace.flips(change));
        }
        for store in stores {
            let (lane, address) = (store.lane.into(), store.at.address);
            put(&[store.at.space as u32, lane, address as u32, (address >> 32) as u32, store.value, store.mask]);
        }
    }
    STANDARD.encode(miniz_oxide::deflate::compress_to_vec(&bytes, COMPRESSION_LEVEL))
}
