//! Generating the inputs of a batch.
//!
//! A value is a member of the [`Pool`] with some of its bits randomised, which takes three loads for a whole
//! row. Each trial also has a theme that all its inputs share: small numbers, so that loops end and pointers
//! meet; floats of like magnitude; lanes that agree; operands that are equal or nearly so.

use std::sync::Arc;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus as Rng;
use waveproof_sim::asm::{Argument, IMAGE, OperandKind};
use waveproof_sim::engine::{Column, Home, Machine, Row, Simd, WAVES, Words};
use waveproof_sim::layout;
use waveproof_sim::memory::{Fill, Filler, Location};
use waveproof_sim::reg::Reg;
use waveproof_sim::target::Wave;
use waveproof_sim::uop::{KnownBits, Op, Space};

use super::bench::Compiled;
use super::dispatch::set_dispatch;
use super::pool::{EXEC_MASKS, NOISE_MASKS, POOL, Pool};
use crate::Pair;

const THEMES: usize = 32;

/// The bits that a trial keeps of each value, and those that it sets. The first row comes again at the end.
#[derive(Clone, Copy)]
struct Themes {
    keep: [u32; THEMES + WAVES],
    set: [u32; THEMES + WAVES],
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
    pub filler: Filler,
}

/// What the inputs of each trial have in common.
struct Style {
    keep: Words,
    set: Words,
    /// How often a value follows another input's, as a fraction of a word's range.
    related: Words,
    /// How often a vector register is the same in all lanes.
    uniform: Words,
}

impl<'a> Generator<'a> {
    pub fn new(compiled: &'a Compiled<'a>, seed: u64) -> Generator<'a> {
        let (pair, contract) = (compiled.pair, compiled.pair.contract);
        let pool = Arc::new(Pool::new(
            &constants(pair),
            &contract.formats,
            contract.target.wave(),
            &mut Rng::seed_from_u64(seed),
        ));
        let themes = themes(pair);
        let is_data = |reg: &Reg| {
            !matches!(reg, Reg::ExecLo | Reg::Dispatch(_)) && (*reg != Reg::ExecHi || compiled.wave() == Wave::W32)
        };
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
        let arguments = contract.descriptor.iter().flat_map(|descriptor| descriptor.arguments.iter().flatten());
        let pointers: Vec<Argument> = arguments.filter(|argument| is_pointer(argument)).cloned().collect();
        let filler = Arc::new(Contents { pool: pool.clone(), themes, pointers });
        Generator { compiled, seed, pool, themes, exec, data, noise, filler }
    }

    /// The seed of one trial's memory.
    pub fn memory_seed(&self, batch: u64, wave: usize) -> u64 {
        mix(mix(self.seed) ^ (batch * WAVES as u64 + wave as u64))
    }

    /// Sets the inputs of the machine that holds them.
    pub fn fill(&self, inputs: &Machine, batch: u64, simd: Simd) {
        let seed = mix(self.seed ^ mix(batch));
        if let Some(descriptor) = &self.compiled.pair.contract.descriptor {
            set_dispatch(inputs, descriptor, self.compiled.wave(), &mut Rng::seed_from_u64(seed));
        }
        simd.run(
            #[inline(always)]
            || {
                let dice = &mut Dice { pool: &self.pool, state: seed };
                self.fill_exec(inputs, dice);
                let style = self.style(dice);
                // A distance of two makes one 64-bit value follow another.
                let distance =
                    [1, 2, 2, 1 + (((dice.next() >> 32) * self.data.len() as u64) >> 32) as usize][batch as usize % 4];
                for (n, &(home, known)) in self.data.iter().enumerate() {
                    let earlier = n.checked_sub(distance).map_or(self.exec[0], |earlier| self.data[earlier].0);
                    fill_column(inputs.at(home), inputs.at(earlier), known, &style, dice);
                }
                for row in self.noise.iter().flat_map(|&home| inputs.at(home).0) {
                    row.set(dice.row());
                }
            },
        );
    }

    /// Three quarters come from the pool, and the rest are random: even, sparse and dense.
    #[inline(always)]
    fn fill_exec(&self, inputs: &Machine, dice: &mut Dice) {
        let first = dice.next() as usize % EXEC_MASKS;
        for (&home, words) in self.exec.iter().zip(&self.pool.exec_words) {
            let row = inputs.at(home).row(0);
            row.set(window(words, first));
            let [a, b, c, d] = [dice.next(), dice.next(), dice.next(), dice.next()].map(|draw| draw as u32);
            row.cells()
                .iter()
                .zip([a, b, c & a.rotate_left(7) & b.rotate_left(13), d | c])
                .for_each(|(cell, mask)| cell.set(mask));
        }
    }

    #[inline(always)]
    fn style(&self, dice: &mut Dice) -> Style {
        let first = dice.next() as usize % THEMES;
        let frequencies = [dice.pick(&self.pool.frequencies), dice.pick(&self.pool.frequencies)];
        Style {
            keep: window(&self.themes.keep, first),
            set: window(&self.themes.set, first),
            related: frequencies[0],
            uniform: frequencies[1],
        }
    }
}

#[inline(always)]
fn fill_column(out: Column, earlier: Column, known: KnownBits, style: &Style, dice: &mut Dice) {
    let (pool, chance) = (dice.pool, dice.row());
    let uniform = Row::each(|wave| if chance[wave] < style.uniform[wave] { !0 } else { 0 });
    let nearness = dice.pick(&pool.nearness);
    let mut first = [0; WAVES];
    let mut shared = [0; WAVES];
    for (lane, row) in out.0.iter().enumerate() {
        let draw = dice.next();
        let (values, masks) = (
            window(&pool.values, draw as usize % POOL),
            window(&pool.noise_masks, (draw >> 12) as usize % NOISE_MASKS),
        );
        let (noise, other) = (pool.noise(draw), earlier.row(lane).get());
        let words = Row::each(
            #[inline(always)]
            |wave| {
                let own = (values[wave] ^ noise[wave] & masks[wave]) & style.keep[wave] | style.set[wave];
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
struct Dice<'p> {
    pool: &'p Pool,
    state: u64,
}

impl Dice<'_> {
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
fn mix(x: u64) -> u64 {
    fold_product(fold_product(x ^ 0x2d35_8dcc_aa6c_78a5, 0x9e37_79b9_7f4a_7c15), 0xd6e8_feb8_6659_fd93)
}

fn themes(pair: &Pair) -> Themes {
    let mut special: Vec<(u32, u32)> = vec![(0xf, 0), (0xff, 0), (0xffff, 0)];
    let mut jumps = pair.programs.iter().flat_map(|program| program.blocks.iter().enumerate());
    if jumps.any(|(id, block)| block.terminator.successors().any(|next| next <= id)) {
        special.extend([(0x3, 0), (0x7, 0), (0xf, 0), (0x1f, 0), (0x3f, 0), (0x3f, 0)]);
    }
    if pair.programs.iter().flat_map(|program| program.ops()).any(|op| op.space().is_some()) {
        special.extend([(!3, 0), (!15, 0), (0x1c, 0)]);
    }
    // The top bits of the exponent are set, so that sums cancel and products neither overflow nor vanish.
    special.extend(pair.contract.formats.iter().flat_map(|format| match format.bits() {
        16 => [(0x8fff_8fff, 0x3000_3000), (0x87ff_87ff, 0x4000_4000)],
        32 => [(0x81ff_ffff, 0x3e00_0000), (0x87ff_ffff, 0x4000_0000)],
        _ => [(0x803f_ffff, 0x3fc0_0000), (0x81ff_ffff, 0x4000_0000)],
    }));
    let theme = |n: usize| special.get(n % THEMES).copied().unwrap_or((!0, 0));
    Themes { keep: std::array::from_fn(|n| theme(n).0), set: std::array::from_fn(|n| theme(n).1) }
}

/// The numbers that the programs and the assumptions mention.
fn constants(pair: &Pair) -> Vec<u32> {
    let ops = pair.programs.iter().flat_map(|program| program.ops());
    let mut constants: Vec<u32> =
        ops.filter_map(|op| if let Op::Const(value) = op { Some(value) } else { None }).collect();
    // Every flat access mentions the apertures, but a pointer is in one only if the code was written to expect it.
    let instructions = pair
        .subjects
        .iter()
        .filter_map(|it| it.as_assembly())
        .flat_map(|it| &it.module.instructions[it.function.range.clone()]);
    if !instructions
        .flat_map(|it| &it.operands)
        .any(|it| matches!(it.kind, OperandKind::Special(name) if name.ends_with("_base")))
    {
        constants.retain(|value| ![layout::SHARED_APERTURE, layout::PRIVATE_APERTURE].contains(value));
    }
    constants.retain(|&value| value != (layout::RUNTIME.start >> 32) as u32 && value != (IMAGE.start >> 32) as u32);
    constants.extend(pair.contract.assumptions.iter().flat_map(|assumption| assumption.numbers()));
    constants.sort_unstable();
    constants.dedup();
    constants
}

/// What memory starts with.
struct Contents {
    pool: Arc<Pool>,
    themes: Themes,
    /// Among a kernel's arguments.
    pointers: Vec<Argument>,
}

impl Fill for Contents {
    #[inline(always)]
    fn word(&self, seed: u64, at: Location) -> u32 {
        let offset = at.address.checked_sub(layout::KERNARG).filter(|&it| it >> 33 == 0 && at.space == Space::Global);
        let pointer = offset.and_then(|offset| pointer_word(&self.pointers, seed, offset));
        pointer.unwrap_or_else(|| memory_word(&self.pool, &self.themes, seed, at))
    }
}

#[inline(always)]
fn memory_word(pool: &Pool, themes: &Themes, seed: u64, at: Location) -> u32 {
    let place = at.address ^ u64::from(at.bank) << 40 ^ (at.space as u64) << 62;
    let draw = mix(seed ^ place.wrapping_mul(0xa076_1d64_78bd_642f));
    // In one trial of eight, memory holds only a few different words, so that loaded values are often equal.
    let draw = if seed >> 8 & 7 == 0 { mix(seed ^ draw & 3) } else { draw };
    let (keep, set) = (themes.keep[seed as usize % THEMES], themes.set[seed as usize % THEMES]);
    (pool.values[draw as usize % POOL] ^ (draw >> 32) as u32 & pool.noise_masks[(draw >> 16) as usize % NOISE_MASKS])
        & keep
        | set
}

pub(crate) fn is_pointer(argument: &Argument) -> bool {
    ["global_buffer", "dynamic_shared_pointer"].contains(&argument.kind.as_str())
}

/// A kernel's pointers each have a region of their own, except that in some trials those without `restrict` share one.
fn pointer_word(pointers: &[Argument], seed: u64, offset: u64) -> Option<u32> {
    let covers = |argument: &Argument| offset.wrapping_sub(argument.offset.into()) < argument.size.into();
    let index = pointers.iter().position(covers)?;
    let shares = !pointers[index].is_restrict && seed >> 12 & 3 == 0 && mix(seed ^ index as u64) & 3 != 0;
    let region = if shares { 0 } else { 1 + index as u32 };
    let draw = mix(seed.rotate_left(17) ^ u64::from(region));
    Some(match (pointers[index].size, offset - u64::from(pointers[index].offset)) {
        (4, _) => (region + 1) << 16,
        // Now and then just below a carry into the high word.
        (_, 0) => [0, 0xffff_ff80, (draw >> 32) as u32 & !15, 0x1000][draw as usize % 4],
        _ => 0x100 * (region + 1),
    })
}
