//! Generating the inputs of a batch.
//!
//! A value is a member of the [`Pool`] with some of its bits randomised, which takes two loads and a hash for a
//! whole row. Each trial also has a theme that all its inputs share: small numbers, so that loops end and pointers
//! meet; floats of like magnitude; lanes that agree; operands that are equal or nearly so.

use std::sync::Arc;

use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::{Rng as _, RngExt, SeedableRng};
use waveproof_sim::asm::{Argument, IMAGE, OperandKind};
use waveproof_sim::engine::{Column, Machine, Row, Simd, WAVES, Words};
use waveproof_sim::layout;
use waveproof_sim::memory::{Filler, Location};
use waveproof_sim::reg::Reg;
use waveproof_sim::target::Wave;
use waveproof_sim::uop::{KnownBits, Op, Space};

use super::bench::Compiled;
use super::dispatch::set_dispatch;
use super::pool::{EXEC_MASKS, NOISE_MASKS, POOL, Pool};
use crate::Pair;

/// The bits that a trial keeps of each value, and those that it sets.
type Theme = (u32, u32);
const THEMES: usize = 32;
const GOLDEN: u32 = 0x9e37_79b9;

pub struct Generator<'a> {
    compiled: &'a Compiled<'a>,
    seed: u64,
    pool: Arc<Pool>,
    themes: [Theme; THEMES],
    /// The registers that take ordinary values, with the bits that the contract fixes.
    data: Vec<(Reg, KnownBits)>,
    pub filler: Filler,
}

/// What the inputs of each trial have in common.
struct Style {
    keep: Words,
    set: Words,
    /// Out of 16: how often a value follows another input's.
    related: Words,
    /// Out of 16: how often a vector register is the same in all lanes.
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
        let data = compiled.inputs.iter().copied().filter(is_data).map(|reg| (reg, contract.known_bits(reg))).collect();
        let arguments = contract.descriptor.iter().flat_map(|descriptor| descriptor.arguments.iter().flatten());
        let pointers: Vec<Argument> = arguments.filter(|argument| is_pointer(argument)).cloned().collect();
        let values = pool.clone();
        let filler = Arc::new(move |seed, at| {
            pointer_word(&pointers, seed, at).unwrap_or_else(|| memory_word(&values, &themes, seed, at))
        });
        Generator { compiled, seed, pool, themes, data, filler }
    }

    /// The seed of one trial's memory.
    pub fn memory_seed(&self, batch: u64, wave: usize) -> u64 {
        mix(mix(self.seed) ^ (batch * WAVES as u64 + wave as u64))
    }

    /// Sets the inputs of the machine that holds them.
    pub fn fill(&self, inputs: &Machine, batch: u64, simd: Simd) {
        let rng = &mut Rng::seed_from_u64(mix(self.seed).wrapping_add(batch));
        let column = |reg| inputs.reg(reg).expect("each input has a home");
        let exec = self.exec_masks(rng);
        for (reg, shift) in [(Reg::ExecLo, 0), (Reg::ExecHi, 32)].into_iter().take(self.compiled.wave().mask_words()) {
            column(reg).row(0).set(Row::each(|wave| (exec[wave] >> shift) as u32));
        }
        if let Some(descriptor) = &self.compiled.pair.contract.descriptor {
            set_dispatch(inputs, descriptor, self.compiled.wave(), rng);
        }
        simd.run(
            #[inline(always)]
            || {
                let style = self.style(rng);
                // A distance of two makes one 64-bit value follow another.
                let distance = [1, 2, 2, rng.random_range(1..=self.data.len().max(1))][batch as usize % 4];
                for (n, &(reg, known)) in self.data.iter().enumerate() {
                    let earlier = n.checked_sub(distance).map_or(Reg::ExecLo, |earlier| self.data[earlier].0);
                    self.fill_column(column(reg), column(earlier), known, &style, rng);
                }
                for &reg in &self.compiled.noise {
                    column(reg).0.iter().for_each(
                        #[inline(always)]
                        |row| row.set(noise(rng.next_u32())),
                    );
                }
            },
        );
    }

    fn exec_masks(&self, rng: &mut Rng) -> [u64; WAVES] {
        let first = rng.next_u32() as usize;
        let mut masks: [u64; WAVES] = std::array::from_fn(|wave| self.pool.exec_masks[(first + wave) % EXEC_MASKS]);
        let [a, b, c, d] = rng.random::<[u64; 4]>();
        masks[WAVES - 4..].copy_from_slice(&[a, b, c & a.rotate_left(7) & b.rotate_left(13), d | c]);
        masks
    }

    #[inline(always)]
    fn style(&self, rng: &mut Rng) -> Style {
        let dice = noise(rng.next_u32());
        let theme = |wave: usize| self.themes[dice[wave] as usize % THEMES];
        // Never in half the trials, always in an eighth, and otherwise now and then.
        let frequency = |die: u32| {
            if die % 8 < 4 {
                0
            } else if die % 8 == 7 {
                16
            } else {
                4
            }
        };
        Style {
            keep: Row::each(|wave| theme(wave).0),
            set: Row::each(|wave| theme(wave).1),
            related: Row::each(|wave| frequency(dice[wave] >> 8)),
            uniform: Row::each(|wave| frequency(dice[wave] >> 16)),
        }
    }

    #[inline(always)]
    fn fill_column(&self, out: Column, earlier: Column, known: KnownBits, style: &Style, rng: &mut Rng) {
        let dice = noise(rng.next_u32());
        let uniform = Row::each(|wave| if dice[wave] % 16 < style.uniform[wave] { !0 } else { 0 });
        // Equal in half the trials; else off by one, or by a bit that may be the sign.
        let flip = Row::each(|wave| {
            if dice[wave] >> 4 & 7 == 7 {
                1u32.wrapping_shl(dice[wave] >> 8 | ((dice[wave] >> 13 & 1) * 31))
            } else {
                0
            }
        });
        let step = Row::each(|wave| if dice[wave] >> 4 & 6 == 4 { (dice[wave] >> 3 & 2).wrapping_sub(1) } else { 0 });
        let mut first = [0; WAVES];
        for (lane, row) in out.0.iter().enumerate() {
            let draw = rng.next_u64();
            let values: &Words = self.pool.values[draw as usize % POOL..].first_chunk().expect("padding");
            let masks: &Words =
                self.pool.noise_masks[(draw >> 16) as usize % NOISE_MASKS..].first_chunk().expect("padding");
            let (noise, other) = (noise((draw >> 32) as u32), earlier.row(lane).get());
            let fresh = Row::each(
                #[inline(always)]
                |wave| {
                    let own = (values[wave] ^ noise[wave] & masks[wave]) & style.keep[wave] | style.set[wave];
                    let follows = noise[wave].wrapping_mul(GOLDEN) >> 28 < style.related[wave];
                    known.impose(if follows { other[wave].wrapping_add(step[wave]) ^ flip[wave] } else { own })
                },
            );
            if lane == 0 {
                first = fresh;
            }
            row.set(Row::each(|wave| first[wave] & uniform[wave] | fresh[wave] & !uniform[wave]));
        }
    }
}

#[inline(always)]
fn noise(seed: u32) -> Words {
    Row::each(
        #[inline(always)]
        |wave| {
            let x = seed.wrapping_add((wave as u32).wrapping_mul(GOLDEN));
            let x = (x ^ x >> 16).wrapping_mul(0x7feb_352d);
            x ^ x >> 15
        },
    )
}

fn mix(x: u64) -> u64 {
    let product = u128::from(x ^ 0x2d35_8dcc_aa6c_78a5) * 0x9e37_79b9_7f4a_7c15;
    let x = product as u64 ^ (product >> 64) as u64;
    (x ^ x >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 1 ^ x
}

fn themes(pair: &Pair) -> [Theme; THEMES] {
    let mut special: Vec<Theme> = vec![(0xf, 0), (0xff, 0), (0xffff, 0)];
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
    std::array::from_fn(|n| special.get(n).copied().unwrap_or((!0, 0)))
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

fn memory_word(pool: &Pool, themes: &[Theme; THEMES], seed: u64, at: Location) -> u32 {
    let place = at.address ^ u64::from(at.bank) << 40 ^ (at.space as u64) << 62;
    let draw = mix(seed ^ place.wrapping_mul(0xa076_1d64_78bd_642f));
    // In one trial of eight, memory holds only a few different words, so that loaded values are often equal.
    let draw = if seed >> 8 & 7 == 0 { mix(seed ^ draw & 3) } else { draw };
    let (keep, set) = themes[seed as usize % THEMES];
    (pool.values[draw as usize % POOL] ^ (draw >> 32) as u32 & pool.noise_masks[(draw >> 16) as usize % NOISE_MASKS])
        & keep
        | set
}

pub(super) fn is_pointer(argument: &Argument) -> bool {
    ["global_buffer", "dynamic_shared_pointer"].contains(&argument.kind.as_str())
}

/// A kernel's pointers each have a region of their own, except that in some trials those without `restrict` share one.
fn pointer_word(pointers: &[Argument], seed: u64, at: Location) -> Option<u32> {
    let offset = at.address.checked_sub(layout::KERNARG).filter(|_| at.space == Space::Global)?;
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
