//! Choosing what the driver chooses: a wave of a random dispatch, and where things are.

use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::{RngExt, SeedableRng};
use waveproof_sim::asm::Descriptor;
use waveproof_sim::layout::{KERNARG, KERNARG_WINDOWS};
use waveproof_sim::lift::{allows_partial_groups, max_group_size, max_groups};
use waveproof_sim::reg::Dispatch;
use waveproof_sim::target::Target;

use super::scene::Scene;

/// `notable` are the numbers that the programs mention, and other boundaries.
pub fn choose(
    scene: Scene,
    descriptor: Option<&Descriptor>,
    least_group_size: u32,
    target: Target,
    notable: &[u32],
    mut set: impl FnMut(Dispatch, u32),
) {
    Dispatch::APERTURES.into_iter().zip(scene.apertures()).for_each(|(field, value)| set(field, value));
    let Some(descriptor) = descriptor else { return };
    let (rng, lanes) = (&mut Rng::seed_from_u64(scene.0), target.wave().lanes() as u32);
    let limit = max_group_size(descriptor);
    let size = descriptor.required_group_size.unwrap_or_else(|| group_size(limit, lanes, rng));
    let size = if size.into_iter().fold(1, u32::saturating_mul) < least_group_size { [limit, 1, 1] } else { size };
    let is_early = scene.is_realistic() && rng.random_ratio(7, 8);
    let (may_be_partial, mut work_items) = (allows_partial_groups(descriptor) && rng.random_ratio(1, 4), 1u32);
    for (axis, size) in (0..).zip(size) {
        let most = (u32::MAX / size.max(1)).min(max_groups(target, axis.into()));
        let mut groups = [1, 4, rng.random_range(1..=most)][rng.random_range(0..3)];
        let group = match (scene.far_position(), rng.random_range(0..4)) {
            _ if is_early => [0, 0, 0, 1, 2][rng.random_range(0..5)] % groups,
            (Some(position), _) if axis == 0 => position / size.max(1),
            (_, 0) => notable[rng.random_range(0..notable.len())].min(most - 1),
            (_, choice) => [0, groups - 1, rng.random_range(0..groups)][choice - 1],
        };
        groups = groups.max(group + 1);
        let remainder = if may_be_partial { rng.random_range(0..size.max(1)) } else { 0 };
        work_items = work_items.saturating_mul(if remainder > 0 && group + 1 == groups { remainder } else { size });
        set(Dispatch::GroupSize(axis), size);
        set(Dispatch::Groups(axis), groups);
        set(Dispatch::Group(axis), group);
        set(Dispatch::Remainder(axis), remainder);
    }
    let waves = work_items.max(1).div_ceil(lanes);
    set(Dispatch::Wave, if rng.random_ratio(1, 3) { 0 } else { rng.random_range(0..waves) });
    // Each of these is now and then just below a carry into its high word.
    let mut low_word = |lowest: u32| {
        [lowest, rng.random_range(lowest..=u32::MAX), u32::MAX - rng.random_range(0..256)][rng.random_range(0..3)]
    };
    let lowest = [(Dispatch::Kernarg, KERNARG as u32), (Dispatch::Id(0), 0), (Dispatch::ScratchBase(0), 0)];
    lowest.into_iter().for_each(|(field, lowest)| set(field, low_word(lowest)));
    set(Dispatch::RunsPrologue, rng.random_range(0..2));
    set(Dispatch::Id(1), [0, 1, rng.random()][rng.random_range(0..3)]);
    set(Dispatch::ScratchBase(1), rng.random_range(1..0x7fff));
    set(Dispatch::ScratchOffset, [0, 0x400, rng.random_range(0..1 << 30)][rng.random_range(0..3)]);
    set(Dispatch::KernargHigh, (KERNARG >> 32) as u32 | rng.random_range(0..=KERNARG_WINDOWS));
}

fn group_size(limit: u32, lanes: u32, rng: &mut Rng) -> [u32; 3] {
    match rng.random_range(0..8) {
        0 => [1, 1, 1],
        1 | 2 => [lanes.min(limit), 1, 1],
        3 | 4 => [limit, 1, 1],
        5 => [rng.random_range(1..=limit), 1, 1],
        _ => {
            let x = rng.random_range(1..=limit.min(20));
            let y = rng.random_range(1..=(limit / x).min(40));
            let mut size = [x, y, rng.random_range(1..=limit / x / y)];
            size.rotate_left(rng.random_range(0..3));
            size
        }
    }
}
