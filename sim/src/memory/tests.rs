//! A launch's memory against a plain map of bytes.

use std::collections::HashMap;

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, RngSeed, TestRng};

use super::{Buffers, GridMemory, Private};
use crate::engine::{Access, Column, Memory, Row, Simd, Update, WAVES, set_bits};
use crate::uop::{AtomicOp, Space};

const BUFFER_BYTES: u64 = 600;
/// The last does not start on a word.
const BUFFERS: [u64; 3] = [1 << 32, (2 << 32) + 4096, (2 << 32) + 8193];

/// Who shares a byte: everyone, a group of two waves, or one lane.
fn owner(space: Space, wave: usize, lane: usize) -> usize {
    match space {
        Space::Lds => wave / 2,
        Space::Scratch => 64 * wave + lane,
        _ => 0,
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn accesses_of_any_shape_reach_the_right_bytes(seed: [u8; 32], space in prop::sample::select(&[Space::Global, Space::Lds, Space::Scratch])) {
        let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &seed);
        let mut buffers = Buffers::default();
        BUFFERS.iter().for_each(|&address| buffers.add(address, &[0; BUFFER_BYTES as usize]).unwrap());
        let (mut lds, mut scratch) = <([Private; WAVES], [Private; WAVES])>::default();
        let mut memory = GridMemory::new(&buffers, &mut lds, std::array::from_fn(|wave| wave / 2), &mut scratch);
        let mut expected: HashMap<(usize, u64), u8> = HashMap::new();
        let rows = vec![Row::default(); 4 * 64];
        let [low, high, data, old] = [0, 1, 2, 3].map(|n| Column(&rows[64 * n..][..64]));
        for turn in 0..12 {
            let mut below = |limit: u64| random.next_u64() % limit;
            let bytes = 1 << below(3);
            let active = [(); WAVES].map(|()| [0, 1, u32::MAX.into(), u64::MAX, below(u64::MAX)][below(5) as usize]);
            for (wave, lanes) in active.into_iter().enumerate() {
                let (aligned, mixed, usual) = (below(4) != 0, below(4) == 0, below(3));
                for lane in 0..64 {
                    let start = if space == Space::Global { BUFFERS[if mixed { below(3) } else { usual } as usize] } else { 0 };
                    let address = start + (below(BUFFER_BYTES - bytes + 1) & !if aligned { bytes - 1 } else { 0 });
                    let address = if lanes >> lane & 1 == 1 { address } else { below(u64::MAX) };
                    low.set(wave, lane, address as u32);
                    high.set(wave, lane, (address >> 32) as u32);
                    data.set(wave, lane, below(1 << 32) as u32);
                }
            }
            let access = Access { space, bytes: bytes as usize, low, high, active, uniform: false, simd: Simd::widest(), instruction: 0, visit: 0 };
            let adds = turn % 4 == 2 && bytes == 4;
            match turn % 2 {
                0 if adds => memory.update(&access, &Update { op: AtomicOp::Add, double: false, operands: [[data; 2]; 2], out: [old; 2] }),
                0 => memory.store(&access, data),
                _ => memory.load(&access, data),
            }.unwrap();
            for (wave, lane) in (0..WAVES).flat_map(|wave| set_bits(active[wave]).map(move |lane| (wave, lane))) {
                let keys = (0..bytes).map(|n| (owner(space, wave, lane), access.address(wave, lane) + n));
                let held = keys.clone().rfold(0, |high, key| high << 8 | u32::from(expected.get(&key).copied().unwrap_or(0)));
                prop_assert!(!adds || old.get(wave, lane) == held);
                if turn % 2 == 0 {
                    expected.extend(keys.zip(data.get(wave, lane).wrapping_add(if adds { held } else { 0 }).to_le_bytes()));
                } else {
                    prop_assert_eq!(data.get(wave, lane), held, "wave {}, lane {}", wave, lane);
                }
            }
        }

        // One stray lane among good ones is a fault: just below, just past, or in another 4 GiB.
        let start = if space == Space::Global { BUFFERS[1] } else { 0 };
        let past = if space == Space::Global { BUFFER_BYTES } else { 160 << 10 };
        for stray in [start.wrapping_sub(4), start + past, start + (1 << 32)] {
            for (lane, address) in [start, stray].into_iter().enumerate() {
                low.set(0, lane, address as u32);
                high.set(0, lane, (address >> 32) as u32);
            }
            let active = std::array::from_fn(|wave| if wave == 0 { 3 } else { 0 });
            let access = Access { space, bytes: 4, low, high, active, uniform: false, simd: Simd::widest(), instruction: 0, visit: 0 };
            prop_assert!(memory.load(&access, data).is_err() && memory.store(&access, data).is_err());
        }
    }
}
