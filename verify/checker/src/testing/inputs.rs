//! Generating the inputs of a batch.
//!
//! A value is a member of the [`Pool`] with some of its bits randomised, which takes three loads for a whole
//! row. Each trial also has a theme that all its inputs share: small numbers, so that loops end and pointers
//! meet; floats of like magnitude; lanes that agree; operands that are equal or nearly so.

use std::sync::Arc;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus as Rng;
use waveproof_sim::asm::IMAGE;
use waveproof_sim::engine::{Column, Home, Machine, Row, Simd, WAVES, Words};
use waveproof_sim::layout;
use waveproof_sim::reg::Reg;
use waveproof_sim::target::Wave;
use waveproof_sim::uop::{Format, KnownBits, Op};

use super::compiled::Compiled;
use super::contents::Contents;
use super::dispatch;
use super::hints::{self, Hints};
use super::plain::Array;
use super::pool::{EXEC_MASKS, NOISE_MASKS, POOL, Pool};
use super::scene::{Scene, Topic};
use crate::Pair;
use crate::contract::{Kind, STACK_POINTER};

pub const THEMES: usize = 32;
const SHORT_SIZE_BITS: u32 = 6;

/// The bits that a trial keeps of each value, and those that it sets. The first row comes again at the end.
#[derive(Clone, Copy)]
pub struct Themes {
    pub keep: [u32; THEMES + WAVES],
    pub set: [u32; THEMES + WAVES],
}

pub struct Generator<'a> {
    compiled: &'a Compiled<'a>,
    seed: u64,
    pool: Arc<Pool>,
    themes: Themes,
    exec: Vec<Home>,
    /// The registers that take ordinary values, with the bits that the contract fixes.
    data: Vec<(Home, KnownBits)>,
    noise: Vec<Home>,
    /// Whether any register depends on the trial's [`Scene`].
    has_scenes: bool,
    least_group_size: u32,
    pub contents: Arc<Contents>,
}

/// What the inputs of each trial have in common.
struct Style {
    keep: Words,
    set: Words,
    /// How often a value follows another input's, as a fraction of a word's range.
    related: Words,
    /// How often a vector register is the same in all lanes.
    uniform: Words,
    /// How often a register is wholly random, so that its lanes lead to addresses that do not meet.
    scattered: Words,
}

impl<'a> Generator<'a> {
    /// With `size_bits`, most numbers have up to so many bits, for loops to run long.
    pub fn new(compiled: &'a Compiled<'a>, hints: &Hints, seed: u64, size_bits: Option<u32>) -> Generator<'a> {
        let (pair, contract) = (compiled.pair, compiled.pair.contract);
        let pool = Arc::new(Pool::new(
            &constants(pair),
            &contract.formats,
            contract.target.wave(),
            &mut Rng::seed_from_u64(seed),
        ));
        let themes = themes(pair, size_bits);
        let is_chosen = |reg: &Reg| matches!(reg, Reg::Dispatch(_)) && !pair.preconditions.bits().contains_key(reg);
        let is_data =
            |reg: &Reg| !is_chosen(reg) && *reg != Reg::ExecLo && (*reg != Reg::ExecHi || compiled.wave() == Wave::W32);
        let data = compiled
            .inputs
            .iter()
            .copied()
            .filter(is_data)
            .map(|reg| (compiled.home_of(reg), contract.known_bits(reg)))
            .collect();
        let exec = [Reg::ExecLo, Reg::ExecHi][..compiled.wave().mask_words()]
            .iter()
            .map(|&reg| compiled.home_of(reg))
            .collect();
        let noise = compiled.noise.iter().map(|&reg| compiled.home_of(reg)).collect();
        let has_scenes =
            !hints.pointers.is_empty() || compiled.inputs.iter().any(|reg| is_chosen(reg) || *reg == STACK_POINTER);
        let contents = Arc::new(Contents::new(pair, hints, pool.clone(), themes, size_bits));
        let least_group_size = pair.subjects[0].as_ir().map_or(1, |ir| ir.function.group_sizes()[0]);
        Generator { compiled, seed, pool, themes, exec, data, noise, has_scenes, least_group_size, contents }
    }

    /// For loops that surely end soon: no number but a pointer has more than a few bits.
    pub fn short(compiled: &'a Compiled<'a>, hints: &Hints, seed: u64) -> Generator<'a> {
        let mut generator = Generator::new(compiled, hints, seed, Some(SHORT_SIZE_BITS));
        let free = generator.data.iter_mut().filter(|(_, known)| *known == KnownBits::default());
        free.for_each(|(_, known)| *known = KnownBits::at_most((1 << SHORT_SIZE_BITS) - 1));
        generator
    }

    pub fn scene(&self, batch: u64, wave: usize) -> Scene {
        let number = batch * WAVES as u64 + wave as u64;
        let scene = Scene(mix(mix(self.seed) ^ number));
        (number as usize).checked_rem(self.contents.arrays.len()).map_or(scene, |turn| scene.in_turn(turn))
    }

    /// The same, but memory holds each of these in turn.
    pub fn with_arrays(mut self, arrays: Vec<Array>) -> Generator<'a> {
        Arc::get_mut(&mut self.contents).expect("no trial has used it yet").arrays = arrays;
        self
    }

    /// Sets the inputs of the machine that holds them.
    pub fn fill(&self, inputs: &Machine, batch: u64, simd: Simd) {
        let seed = mix(self.seed ^ mix(batch));
        simd.run(
            #[inline(always)]
            || {
                let rng = &mut ValueRng { pool: &self.pool, state: seed };
                self.fill_exec(inputs, rng);
                let style = self.style(rng);
                // A distance of two makes one 64-bit value follow another.
                let distance =
                    [1, 2, 2, 1 + (((rng.next() >> 32) * self.data.len() as u64) >> 32) as usize][batch as usize % 4];
                for (n, &(home, known)) in self.data.iter().enumerate() {
                    let earlier = n.checked_sub(distance).map_or(self.exec[0], |earlier| self.data[earlier].0);
                    fill_column(inputs.at(home), inputs.at(earlier), known, &style, rng);
                }
                for row in self.noise.iter().flat_map(|&home| inputs.at(home).0) {
                    row.set(rng.row());
                }
            },
        );
        if let Some(quotients) = &self.contents.quotients {
            (0..WAVES).for_each(|wave| quotients.fill(self.scene(batch, wave), inputs, &self.data, wave));
        }
        (0..WAVES).take_while(|_| self.has_scenes).for_each(|wave| self.stage(inputs, self.scene(batch, wave), wave));
    }

    /// Sets a wave's registers that depend on its scene.
    fn stage(&self, inputs: &Machine, scene: Scene, wave: usize) {
        let contract = self.compiled.pair.contract;
        let set = |reg: Reg, value_in: &dyn Fn(u64) -> u32| {
            let Some(column) = inputs.reg(reg) else { return };
            let known = contract.known_bits(reg);
            (0..column.0.len()).for_each(|lane| column.set(wave, lane, known.impose(value_in(lane as u64))));
        };
        dispatch::choose(
            scene,
            contract.descriptor.as_ref(),
            self.least_group_size,
            contract.target,
            &self.pool.values,
            |field, value| set(Reg::Dispatch(field), &|_| value),
        );
        for (index, pointer) in self.contents.pointers.iter().enumerate() {
            let (hints::Home::Registers(low, high), Some(aim)) = (pointer.home, self.contents.aim(scene, index)) else {
                continue;
            };
            let address = |lane: u64| aim.start.wrapping_add(lane * aim.stride);
            set(low, &|lane| address(lane) as u32);
            high.into_iter().for_each(|high| set(high, &|lane| (address(lane) >> 32) as u32));
        }
        if contract.kind == Kind::Function && contract.preconditions.bits().contains_key(&STACK_POINTER) {
            // Mostly above the small numbers, which then point into the callers' frames.
            let mut choices = scene.choices(Topic::Stack);
            let (offset, floor) = (choices.below(1 << 20) as u32, if choices.below(8) == 0 { 0 } else { 1 << 16 });
            set(STACK_POINTER, &|_| (offset | floor) << contract.stack_shift);
        }
    }

    /// Three quarters come from the pool, and the rest are random: even, sparse and dense.
    #[inline(always)]
    fn fill_exec(&self, inputs: &Machine, rng: &mut ValueRng) {
        let first = rng.next() as usize % EXEC_MASKS;
        for (&home, words) in self.exec.iter().zip(&self.pool.exec_words) {
            let row = inputs.at(home).row(0);
            row.set(window(words, first));
            let [a, b, c, d] = [rng.next(), rng.next(), rng.next(), rng.next()].map(|draw| draw as u32);
            row.cells()
                .iter()
                .zip([a, b, c & a.rotate_left(7) & b.rotate_left(13), d | c])
                .for_each(|(cell, mask)| cell.set(mask));
        }
    }

    #[inline(always)]
    fn style(&self, rng: &mut ValueRng) -> Style {
        let first = rng.next() as usize % THEMES;
        let frequencies = [rng.pick(&self.pool.frequencies), rng.pick(&self.pool.frequencies)];
        Style {
            keep: window(&self.themes.keep, first),
            set: window(&self.themes.set, first),
            related: frequencies[0],
            uniform: frequencies[1],
            scattered: if self.compiled.has_effects { rng.pick(&self.pool.frequencies) } else { [0; WAVES] },
        }
    }
}

#[inline(always)]
fn fill_column(out: Column, earlier: Column, known: KnownBits, style: &Style, rng: &mut ValueRng) {
    let (pool, chance) = (rng.pool, rng.row());
    let uniform = Row::each(|wave| if chance[wave] < style.uniform[wave] { !0 } else { 0 });
    let scattered = Row::each(|wave| if !chance[wave] < style.scattered[wave] { !0 } else { 0 });
    let nearness = rng.pick(&pool.nearness);
    let mut first = [0; WAVES];
    let mut shared = [0; WAVES];
    for (lane, row) in out.0.iter().enumerate() {
        let draw = rng.next();
        let (values, masks) = (
            window(&pool.values, draw as usize % POOL),
            window(&pool.noise_masks, (draw >> 12) as usize % NOISE_MASKS),
        );
        let (noise, other) = (pool.noise(draw), earlier.row(lane).get());
        let words = Row::each(
            #[inline(always)]
            |wave| {
                let own =
                    (values[wave] ^ noise[wave] & (masks[wave] | scattered[wave])) & style.keep[wave] | style.set[wave];
                let fresh =
                    if noise[wave] < style.related[wave] { other[wave].wrapping_add(nearness[wave]) } else { own };
                first[wave] & shared[wave] | known.impose(fresh) & !shared[wave]
            },
        );
        row.set(words);
        (first, shared) = (words, uniform);
        Row::end_of_row();
    }
}

/// A random number generator that takes one multiplication for a whole row.
struct ValueRng<'p> {
    pool: &'p Pool,
    state: u64,
}

impl ValueRng<'_> {
    #[inline(always)]
    fn next(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0xa076_1d64_78bd_642f);
        fold_product(self.state, self.state ^ 0xe703_7ed1_a0b4_28db)
    }

    #[inline(always)]
    fn row(&mut self) -> Words {
        self.pool.noise(self.next())
    }

    /// A row from a random place in a table.
    #[inline(always)]
    fn pick<const N: usize>(&mut self, table: &[u32; N]) -> Words {
        window(table, self.next() as usize % (N - WAVES))
    }
}

#[inline(always)]
fn window<const N: usize>(table: &[u32; N], first: usize) -> Words {
    *table[first..].first_chunk().expect("tables are padded by a row")
}

#[inline(always)]
fn fold_product(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}

#[inline(always)]
pub fn mix(x: u64) -> u64 {
    fold_product(fold_product(x ^ 0x2d35_8dcc_aa6c_78a5, 0x9e37_79b9_7f4a_7c15), 0xd6e8_feb8_6659_fd93)
}

/// The top bits of the exponent are set, so that sums cancel and products neither overflow nor vanish.
pub fn tame_floats(format: Format) -> [(u32, u32); 2] {
    match format.bits() {
        16 => [(0x8fff_8fff, 0x3000_3000), (0x87ff_87ff, 0x4000_4000)],
        32 => [(0x81ff_ffff, 0x3e00_0000), (0x87ff_ffff, 0x4000_0000)],
        _ => [(0x803f_ffff, 0x3fc0_0000), (0x81ff_ffff, 0x4000_0000)],
    }
}

fn themes(pair: &Pair, size_bits: Option<u32>) -> Themes {
    let mut special: Vec<(u32, u32)> = vec![(0xf, 0), (0xff, 0), (0xffff, 0)];
    if pair.programs.iter().any(|program| program.loops().next().is_some()) {
        special.extend([(0x3, 0), (0x7, 0), (0xf, 0), (0x1f, 0), (0x3f, 0), (0x3f, 0)]);
    }
    if pair.programs.iter().flat_map(|program| program.ops()).any(|op| op.space().is_some()) {
        special.extend([(!3, 0), (!15, 0), (0x1c, 0)]);
    }
    special.extend(pair.contract.formats.iter().copied().flat_map(tame_floats));
    let thresholds = thresholds(pair, size_bits);
    let theme = |n: usize| match size_bits {
        Some(_) if n % 4 == 2 && !thresholds.is_empty() => {
            let threshold = thresholds[n / 8 % thresholds.len()];
            if n % 8 == 2 { (0, threshold) } else { (7, (threshold + 1).next_multiple_of(8)) }
        }
        Some(bits) if !n.is_multiple_of(4) => ((1 << bits) - 1, if n % 2 == 1 { 1 << (bits - 1) } else { 0 }),
        _ => special.get(n % THEMES).copied().unwrap_or((!0, 0)),
    };
    Themes { keep: std::array::from_fn(|n| theme(n).0), set: std::array::from_fn(|n| theme(n).1) }
}

/// The programs' own numbers that a long trial can take as a size, and an ordinary one hardly.
pub fn thresholds(pair: &Pair, size_bits: Option<u32>) -> Vec<u32> {
    let Some(bits) = size_bits else { return Vec::new() };
    constants(pair).into_iter().filter(|number| (256..1 << bits).contains(number)).collect()
}

/// The numbers that the programs and the assumptions mention.
pub fn constants(pair: &Pair) -> Vec<u32> {
    let ops = pair.programs.iter().flat_map(|program| program.ops());
    let mut constants: Vec<u32> =
        ops.filter_map(|op| if let Op::Const(value) = op { Some(value) } else { None }).collect();
    if pair.contract.kind != Kind::Kernel && pair.programs.iter().any(hints::has_flat_accesses) {
        constants.extend([layout::SHARED_APERTURE, layout::PRIVATE_APERTURE]);
    }
    constants.retain(|&value| value != (layout::RUNTIME.start >> 32) as u32 && value != (IMAGE.start >> 32) as u32);
    constants.extend(pair.preconditions.assumptions().flat_map(|assumption| assumption.numbers()));
    constants.sort_unstable();
    constants.dedup();
    constants
}
