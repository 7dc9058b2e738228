//! Where a wave's accesses went, and in which order.

use super::Location;
use crate::engine::{Access, set_bits};
use crate::uop::{Action, Space};

/// One micro-op, for all the lanes that took part.
#[derive(Clone, Copy, Debug)]
pub struct Logged {
    pub action: Action,
    pub space: Space,
    pub bytes: u8,
    pub instruction: u32,
    /// The same for the micro-ops of one execution of an instruction, and rising.
    pub step: u32,
    /// How many barriers the wave had passed.
    pub phase: u32,
    /// Lane 0 stands in for the wave in a uniform access.
    pub lanes: u64,
    pub uniform: bool,
    first_address: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Fence {
    /// How many accesses came before it.
    pub time: u32,
    pub phase: u32,
    pub lanes: u64,
    /// What it does to the caches, as a set. In IR, one more than the index of its instruction.
    pub effects: u32,
}

/// An access's *time* is its index in [`Footprint::accesses`].
#[derive(Clone, Debug, Default)]
pub struct Footprint {
    pub accesses: Vec<Logged>,
    pub fences: Vec<Fence>,
    /// Each block that ran, if the program marks their ends, with how many accesses there had been by its end.
    pub blocks: Vec<(u32, u32)>,
    addresses: Vec<u64>,
    visit: u64,
}

impl Footprint {
    pub(super) fn clear(&mut self) {
        self.accesses.clear();
        self.fences.clear();
        self.blocks.clear();
        self.addresses.clear();
    }

    /// About how many stores would take as much memory.
    pub(super) fn records(&self) -> usize {
        self.accesses.len() + self.fences.len() + self.addresses.len() / 4
    }

    /// `addresses` has one for each of the wave's lanes that take part.
    pub(super) fn push(&mut self, action: Action, access: &Access, wave: usize, phase: u32, addresses: &[u64]) {
        let &Access { space, uniform, instruction, visit, .. } = access;
        let is_new = |last: &Logged| last.instruction != instruction || self.visit != visit;
        let step = self.accesses.last().map_or(0, |last| last.step + u32::from(is_new(last)));
        let (bytes, lanes, first_address) = (access.bytes as u8, access.active[wave], self.addresses.len() as u32);
        self.accesses.push(Logged { action, space, bytes, instruction, step, phase, lanes, uniform, first_address });
        self.addresses.extend_from_slice(addresses);
        self.visit = visit;
    }

    /// One for each lane that took part.
    pub fn addresses(&self, access: &Logged) -> &[u64] {
        &self.addresses[access.first_address as usize..][..access.lanes.count_ones() as usize]
    }

    /// The aligned words that one lane touched, with the mask of the bits there. A uniform access is every lane's.
    pub fn words_of(&self, access: &Logged, lane: usize) -> impl Iterator<Item = (Location, u32)> + use<> {
        let lane = if access.uniform { 0 } else { lane };
        let (rank, bytes) = ((access.lanes & ((1 << lane) - 1)).count_ones() as usize, access.bytes.into());
        let first = (access.lanes >> lane & 1 == 1)
            .then(|| Location::in_space(access.space, self.addresses(access)[rank], lane, access.phase));
        first.into_iter().flat_map(move |first| first.pieces(bytes)).map(|(word, _, mask)| (word, mask))
    }

    /// Each lane that took part, with each aligned word that it touched and the mask of the bits there.
    pub fn words(&self, access: &Logged) -> impl Iterator<Item = (usize, Location, u32)> {
        set_bits(access.lanes).zip(self.addresses(access)).flat_map(move |(lane, &address)| {
            let first = Location::in_space(access.space, address, lane, access.phase);
            first.pieces(access.bytes.into()).map(move |(word, _, mask)| (lane, word, mask))
        })
    }
}
