//! The engine's accesses, dealt out to a memory for each wave.

use super::bytes::PAGE_WORDS;
use super::{Action, Location, WaveMemory};
use crate::engine::{Access, Column, Memory, MemoryError, Update, set_bits};
use crate::uop::{Event, Space};

/// Wave `n` of a machine has memory `n`.
pub struct PerWaveMemory<'m>(pub &'m mut [WaveMemory]);

impl PerWaveMemory<'_> {
    /// The waves that take part in an access. An endless loop spends nearly all of its steps with its memory full.
    fn taking_part(&mut self, access: &Access) -> impl Iterator<Item = (usize, &mut WaveMemory)> {
        self.0.iter_mut().enumerate().filter(|(wave, memory)| access.active[*wave] != 0 && !memory.is_full())
    }
}

/// A trial's spill or reload puts every lane's word at one scratch address, and so can go a page at a time. This gives
/// each page and its lanes that take part, if the access is like that.
fn spill_pages(
    memory: &WaveMemory,
    access: &Access,
    wave: usize,
) -> Option<impl Iterator<Item = (Location, u64)> + use<>> {
    let (address, active) = (access.low.get(wave, 0), access.active[wave]);
    let is_spill =
        !memory.logs_spills && access.space == Space::Scratch && access.bytes == 4 && access.low.0.len() == 1;
    let page = move |bank: u32| {
        (Location { space: Space::Scratch, bank, address: address.into() }, active & ((1 << PAGE_WORDS) - 1) << bank)
    };
    let pages = (0..64).step_by(PAGE_WORDS).map(page).filter(|&(_, lanes)| lanes != 0);
    (is_spill && address.is_multiple_of(4) && memory.capacity.is_some()).then_some(pages)
}

fn reload(memory: &mut WaveMemory, first: Location, lanes: u64, mut set: impl FnMut(usize, u32)) {
    let mut rest = lanes;
    if let Some(page) = memory.written.page(first) {
        for lane in set_bits(lanes).filter(|lane| page.masks[lane % PAGE_WORDS] == !0) {
            set(lane, page.values[lane % PAGE_WORDS]);
            rest ^= 1 << lane;
        }
    }
    set_bits(rest).for_each(|lane| set(lane, memory.read(Location { bank: lane as u32, ..first }, 4) as u32));
}

impl Memory for PerWaveMemory<'_> {
    fn load(&mut self, access: &Access, out: Column) -> Result<(), MemoryError> {
        let (mut room, mut words) = ([0; 64], [0; 64]);
        for (wave, memory) in self.taking_part(access) {
            if let Some(pages) = spill_pages(memory, access, wave) {
                pages.for_each(|(first, lanes)| reload(memory, first, lanes, |lane, word| out.set(wave, lane, word)));
                continue;
            }
            let addresses = memory.begin(Action::Load, access, wave, &mut room)?;
            let lanes = set_bits(access.active[wave]).zip(addresses);
            match (access.space == Space::Global).then(|| memory.sole_filler(addresses, access.bytes)).flatten() {
                Some(filler) => {
                    filler.global_words(memory.seed, addresses, &mut words);
                    for ((lane, &address), word) in lanes.zip(words) {
                        let at = Location::global(address);
                        let straddles = at.shift() + 8 * access.bytes as u32 > 32;
                        let next = if straddles { filler.word(memory.seed, at.word().offset(4)) } else { 0 };
                        let value = (u64::from(next) << 32 | u64::from(word)) >> at.shift();
                        out.set(wave, lane, (value & ((1 << (8 * access.bytes)) - 1)) as u32);
                    }
                }
                None => {
                    for (lane, &address) in lanes {
                        let at = Location::in_space(access.space, address, lane, memory.barriers);
                        out.set(wave, lane, memory.read(at, access.bytes) as u32);
                    }
                }
            }
        }
        Ok(())
    }

    fn store(&mut self, access: &Access, value: Column) -> Result<(), MemoryError> {
        let mut room = [0; 64];
        for (wave, memory) in self.taking_part(access) {
            if let Some(pages) = spill_pages(memory, access, wave) {
                memory.written_spaces |= 1 << Space::Scratch as u8;
                for (first, lanes) in pages {
                    let page = memory.written.page_mut(first);
                    for lane in set_bits(lanes) {
                        (page.values[lane % PAGE_WORDS], page.masks[lane % PAGE_WORDS]) = (value.get(wave, lane), !0);
                    }
                }
            } else {
                let addresses = memory.begin(Action::Store, access, wave, &mut room)?;
                for (lane, &address) in set_bits(access.active[wave]).zip(addresses) {
                    let at = Location::in_space(access.space, address, lane, memory.barriers);
                    memory.write(access, at, value.get(wave, lane).into(), lane, false);
                }
            }
            memory.check_limit()?;
        }
        Ok(())
    }

    fn update(&mut self, access: &Access, update: &Update) -> Result<(), MemoryError> {
        let mut room = [0; 64];
        for (wave, memory) in self.taking_part(access) {
            let addresses = memory.begin(Action::Atomic(update.op), access, wave, &mut room)?;
            for (lane, &address) in set_bits(access.active[wave]).zip(addresses) {
                let at = Location::in_space(access.space, address, lane, memory.barriers);
                let old = memory.read(at, access.bytes);
                memory.write(access, at, update.apply(wave, lane, old), lane, true);
            }
            memory.check_limit()?;
        }
        Ok(())
    }

    fn emit(&mut self, wave: usize, event: Event, values: Vec<(u8, u32)>) -> Result<(), MemoryError> {
        self.0[wave].emit(event, values);
        self.0[wave].check_limit()
    }

    fn passes_barrier(&mut self, wave: usize) -> bool {
        self.0[wave].barriers += 1;
        true
    }
}
