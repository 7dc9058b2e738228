//! What memory starts with, a kernel's arguments included.

use std::ops::Range;
use std::sync::Arc;

use waveproof_sim::layout;
use waveproof_sim::memory::{Fill, Location};
use waveproof_sim::uop::Space;

use super::hints::{Hints, Home, Pointer};
use super::inputs::{THEMES, Themes, mix, tame_floats, thresholds};
use super::plain::Array;
use super::pool::{NOISE_MASKS, POOL, Pool};
use super::quotients::Quotients;
use super::scene::{Aim, Scene, Topic};
use crate::Pair;
use crate::contract::Kind;

/// The kinds of run that never end.
const LEVEL: u64 = 4;
const RAMP: u64 = 5;

pub struct Contents {
    pool: Arc<Pool>,
    themes: Themes,
    pub pointers: Vec<Pointer>,
    pub quotients: Option<Quotients>,
    variables: Vec<Range<u64>>,
    frame_at_zero: bool,
    has_pointers_in_lds: bool,
    /// For a kernel: the themes of the floats in its buffers, and the offsets of its numbers' high words.
    floats: Vec<(u32, u32)>,
    high_words: Vec<u64>,
    size_bits: Option<u32>,
    thresholds: Vec<u32>,
    /// A scene's wish for realism is granted only if these bits of it are clear.
    realism_mask: u64,
    has_branches: bool,
    has_loops: bool,
    /// If there are any, each trial has one of these in memory.
    pub arrays: Vec<Array>,
}

impl Contents {
    pub fn new(pair: &Pair, hints: &Hints, pool: Arc<Pool>, themes: Themes, size_bits: Option<u32>) -> Contents {
        let contract = pair.contract;
        let arguments = contract.descriptor.iter().flat_map(|descriptor| descriptor.arguments.iter().flatten());
        let has_loops = pair.programs[0].loops().next().is_some();
        let formats = contract.formats.iter().filter(|_| has_loops || contract.kind == Kind::Kernel);
        let mut blocks = pair.programs.iter().flat_map(|program| &program.blocks);
        let has_branches = blocks.any(|block| block.terminator.condition().is_some());
        Contents {
            realism_mask: if has_loops {
                0
            } else if has_branches {
                1 << 22
            } else {
                3 << 22
            },
            has_branches,
            has_loops,
            arrays: Vec::new(),
            thresholds: thresholds(pair, size_bits),
            pool,
            themes,
            pointers: hints.pointers.clone(),
            quotients: size_bits.is_none().then(|| Quotients::of(pair)).flatten(),
            variables: pair.memory.variables.clone(),
            has_pointers_in_lds: (pair.subjects[0].as_ir())
                .is_some_and(|it| it.function.body.as_ref().is_ok_and(|body| body.loads_flat_pointer_from_lds())),
            frame_at_zero: contract.kind != Kind::Function,
            floats: formats.map(|&format| tame_floats(format)[0]).collect(),
            high_words: arguments.filter(|it| it.size == 8).map(|it| u64::from(it.offset) + 4).collect(),
            size_bits,
        }
    }

    /// Whether memory's words differ by the same step all along, as in some long trials.
    pub fn is_steady(&self, scene: Scene) -> bool {
        self.size_bits.is_some() && matches!(kind_of_run(scene), LEVEL | RAMP)
    }

    pub fn is_ramp(&self, scene: Scene) -> bool {
        self.size_bits.is_some() && kind_of_run(scene) == RAMP
    }

    pub fn aim(&self, scene: Scene, pointer: usize) -> Option<Aim> {
        scene.aim(pointer, self.pointers[pointer], &self.variables, self.frame_at_zero, self.has_loops)
    }

    fn argument(&self, scene: Scene, offset: u64) -> Option<u32> {
        let within = |pointer: &Pointer| match pointer.home {
            Home::Kernarg(start) => offset.checked_sub(start.into()).filter(|&it| it < pointer.reaches.bytes().into()),
            Home::Registers(..) => None,
        };
        if let Some((index, byte)) = self.pointers.iter().enumerate().find_map(|(index, it)| Some((index, within(it)?)))
        {
            return Some((self.aim(scene, index)?.start >> (8 * byte)) as u32);
        }
        if let Some(position) = scene.far_position().filter(|_| self.size_bits.is_none() && self.has_branches) {
            let is_far = !self.high_words.contains(&offset) && scene.choices(Topic::Argument(!offset)).below(4) != 0;
            return self.size(scene, offset).map(|size| if is_far { position.wrapping_add(size) } else { size });
        }
        self.is_realistic(scene).then(|| self.size(scene, offset)).flatten()
    }

    /// The fewer branches a kernel has, the less use it has for sizes, and the more for boundary values.
    #[inline(always)]
    fn is_realistic(&self, scene: Scene) -> bool {
        self.size_bits.is_some() || scene.is_realistic() && scene.0 & self.realism_mask == 0
    }

    /// A number that would do as a size, a stride or a count. Now and then it is a float, or left as any word.
    fn size(&self, scene: Scene, offset: u64) -> Option<u32> {
        let (mut shared, mut own) = (scene.choices(Topic::Size), scene.choices(Topic::Argument(offset)));
        let bits = self.size_bits.unwrap_or_else(|| shared.among([3, 4, 5, 6, 7, 7, 8, 8, 10]));
        let (common, any) = (1 + shared.below(1 << bits) as u32, own.below(1 << bits) as u32);
        match own.below(16) {
            _ if self.high_words.contains(&offset) => (own.below(8) != 0).then_some(0),
            0 => None,
            _ if !self.thresholds.is_empty() && shared.below(2) == 0 => {
                Some(self.thresholds[shared.below(self.thresholds.len() as u64) as usize] + shared.among([0, 0, 1, 3]))
            }
            1 | 2 if let Some(&(keep, set)) = self.floats.last() => Some(own.below(1 << 32) as u32 & keep | set),
            3 => Some(own.among([0, 1, 1, 2])),
            4..8 => Some(common),
            8..11 => Some(1 << (bits - own.below(3) as u32)),
            11 => Some(any.next_multiple_of(16)),
            _ => Some(any),
        }
    }

    #[inline(always)]
    fn theme(&self, scene: Scene) -> (u32, u32) {
        let is_tame = !self.floats.is_empty() && self.is_realistic(scene) && scene.0 >> 24 & 3 != 0;
        match is_tame {
            true => self.floats[(scene.0 >> 26) as u8 as usize % self.floats.len()],
            false => (self.themes.keep[scene.0 as usize % THEMES], self.themes.set[scene.0 as usize % THEMES]),
        }
    }

    #[inline(always)]
    fn ordinary(&self, seed: u64, at: Location, (keep, set): (u32, u32)) -> u32 {
        let place = at.address ^ u64::from(at.bank) << 40 ^ (at.space as u64) << 62;
        let draw = mix(seed ^ place.wrapping_mul(0xa076_1d64_78bd_642f));
        // In one trial of eight, memory holds only a few different words, so that loaded values are often equal.
        let draw = if seed >> 8 & 7 == 0 { mix(seed ^ draw & 3) } else { draw };
        let noise = (draw >> 32) as u32 & self.pool.noise_masks[(draw >> 16) as usize % NOISE_MASKS];
        (self.pool.values[draw as usize % POOL] ^ noise) & keep | set
    }

    #[inline(always)]
    fn themed(&self, seed: u64, at: Location, theme: (u32, u32)) -> u32 {
        if self.has_pointers_in_lds && at.space == Space::Lds && seed >> 12 & 3 == 0 {
            return if at.address & 4 == 0 { self.ordinary(seed, at, (0xff0, 0)) } else { Scene(seed).apertures()[0] };
        }
        let is_argument = at.space == Space::Global && (layout::KERNARG..layout::RUNTIME.end).contains(&at.address);
        let argument = is_argument.then(|| self.argument(Scene(seed), at.address - layout::KERNARG)).flatten();
        if let Some(array) = self.arrays.get(Scene(seed).turn()).filter(|_| !is_argument) {
            let is_first = |pointer| self.aim(Scene(seed), pointer).is_some_and(|aim| aim.start & !3 == at.address);
            return if array.is_sparse && !(0..self.pointers.len()).any(is_first) { 0 } else { array.word };
        }
        let in_run = || self.size_bits.and_then(|bits| word_of_run(Scene(seed), bits, at));
        let operand = || self.quotients.as_ref()?.word(Scene(seed), at);
        argument.or_else(in_run).or_else(operand).unwrap_or_else(|| self.ordinary(seed, at, theme))
    }
}

fn kind_of_run(scene: Scene) -> u64 {
    scene.0 >> 40 & 7
}

/// In most of the long trials, memory holds long runs of equal or rising words, for loops that their data ends.
fn word_of_run(scene: Scene, bits: u32, at: Location) -> Option<u32> {
    let place = (at.address >> 2) as u32 & ((1 << bits) - 1);
    let common = || 1 + scene.choices(Topic::Size).below(1 << bits) as u32;
    match kind_of_run(scene) {
        // A loop over bytes needs those to be level too.
        LEVEL if scene.0 >> 43 & 3 == 0 => Some(0x0101_0101 * [0xff, 0x7f][(scene.0 >> 45 & 1) as usize]),
        LEVEL => Some(common()),
        RAMP => Some((at.address >> 2) as u32),
        6.. => None,
        _ if place + 1 == 1 << bits => Some(0),
        0 => Some(place + 1),
        1 => Some(0x0101_0101),
        _ => Some(common()),
    }
}

impl Fill for Contents {
    fn word(&self, seed: u64, at: Location) -> u32 {
        self.themed(seed, at, self.theme(Scene(seed)))
    }

    fn global_words(&self, seed: u64, addresses: &[u64], words: &mut [u32]) {
        let theme = self.theme(Scene(seed));
        words
            .iter_mut()
            .zip(addresses)
            .for_each(|(word, &address)| *word = self.themed(seed, Location::global(address).word(), theme));
    }
}
