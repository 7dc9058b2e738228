//! Choosing a wave of a random dispatch.

use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus as Rng;
use waveproof_sim::asm::Descriptor;
use waveproof_sim::engine::{Machine, WAVES};
use waveproof_sim::lift::max_group_size;
use waveproof_sim::reg::{Dispatch, Reg};
use waveproof_sim::target::Wave;

pub fn set_dispatch(inputs: &Machine, descriptor: &Descriptor, wave_size: Wave, rng: &mut Rng) {
    let lanes = wave_size.lanes() as u32;
    for wave in 0..WAVES {
        let set =
            |field, value| inputs.reg(Reg::Dispatch(field)).into_iter().for_each(|column| column.set(wave, 0, value));
        let size = descriptor.required_group_size.unwrap_or_else(|| group_size(max_group_size(descriptor), lanes, rng));
        let work_items = size.into_iter().fold(1, u32::saturating_mul).max(1);
        set(Dispatch::Wave, if rng.random() { 0 } else { rng.random_range(0..work_items.div_ceil(lanes)) });
        for (axis, size) in (0..).zip(size) {
            let most = if axis == 0 { u32::MAX / size.max(2) } else { 0xffff };
            let groups = [1, 4, rng.random_range(1..=most)][rng.random_range(0..3)];
            set(Dispatch::GroupSize(axis), size);
            set(Dispatch::Groups(axis), groups);
            set(Dispatch::Group(axis), [0, groups - 1, rng.random_range(0..groups)][rng.random_range(0..3)]);
        }
    }
}

fn group_size(limit: u32, lanes: u32, rng: &mut Rng) -> [u32; 3] {
    match rng.random_range(0..8) {
        0 => [1, 1, 1],
        1 | 2 => [lanes.min(limit), 1, 1],
        3 => [limit, 1, 1],
        4 | 5 => [rng.random_range(1..=limit), 1, 1],
        _ => {
            let x = rng.random_range(1..=limit.min(20));
            let y = rng.random_range(1..=(limit / x).min(40));
            let mut size = [x, y, rng.random_range(1..=limit / x / y)];
            size.rotate_left(rng.random_range(0..3));
            size
        }
    }
}
