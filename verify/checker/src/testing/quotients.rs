//! The operands on which a division or a square root is most nearly wrong.
//!
//! An expansion estimates its result and then corrects it, so that a fault shows only where the estimate is at its
//! worst or the result is at a step. For integers that takes a large dividend next to a multiple of the divisor, and a
//! divisor that nearly divides a power of two. For floats it takes a result that is all but halfway between two.
//!
//! Nothing says which input is which operand, and so each takes a role at random.

use waveproof_ir::Opcode;
use waveproof_sim::engine::{Home, Machine};
use waveproof_sim::memory::Location;
use waveproof_sim::uop::{FloatOp, Format, Function, KnownBits, Op, SET_UP};

use super::inputs::mix;
use super::scene::Scene;
use crate::Pair;

/// Of the programs' constants, only so many are paired up as the halves of a wider one.
const MAX_HALVES: usize = 24;
const MAX_LANES: usize = 64;
/// The IR's, each with whether it is signed.
const DIVISIONS: [(&str, bool); 4] = [("udiv", false), ("urem", false), ("sdiv", true), ("srem", true)];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Operation {
    Divide {
        bits: u32,
        is_signed: bool,
    },
    /// Of two words each, of which the high ones are zero. The compiler gives those a shorter way.
    DivideLowWords,
    DivideFloats(Format),
    SquareRoot(Format),
}

pub struct Quotients {
    /// Each as often as it should be tried.
    operations: Vec<Operation>,
    /// What the programs may divide by, in one word and in two.
    divisors: [Vec<u64>; 2],
    /// What the IR surely does.
    stated: Vec<u64>,
}

struct SplitMix(u64);

impl SplitMix {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0xa076_1d64_78bd_642f);
        mix(self.0)
    }

    fn below(&mut self, count: u64) -> u64 {
        ((u128::from(self.next()) * u128::from(count)) >> 64) as u64
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len() as u64) as usize]
    }

    /// A number above zero whose length is as likely to be any up to `bits`.
    fn any_length(&mut self, bits: u32) -> u64 {
        (self.next() | 1 << 63) >> (63 - self.below(bits.into()))
    }

    fn sign(&mut self, magnitude: u64) -> u64 {
        if self.below(2) == 0 { magnitude } else { magnitude.wrapping_neg() }
    }
}

impl Quotients {
    /// `None` unless a side looks as if it divides or takes a root.
    pub fn of(pair: &Pair) -> Option<Quotients> {
        let blocks = pair.programs.iter().flat_map(|program| &program.blocks);
        let nodes = blocks.flat_map(|block| block.graph.nodes()).filter(|(_, node)| node.origin as usize != SET_UP);
        let ops: Vec<Op> = nodes.map(|(_, node)| node.op).collect();
        let mut constants: Vec<u32> =
            ops.iter().filter_map(|&op| if let Op::Const(value) = op { Some(value) } else { None }).collect();
        constants.sort_unstable();
        constants.dedup();
        let approximates = |wanted: &[Function], format| {
            ops.iter().filter_map(|op| op.function()).any(|(function, own)| own == format && wanted.contains(&function))
        };
        let bodies = pair.subjects.iter().filter_map(|it| it.as_ir()?.function.body.as_ref().ok());
        let instructions: Vec<_> = bodies.flat_map(|body| &body.instructions).collect();
        let in_ir = |name: &'static str| {
            let named = instructions.iter().filter(move |it| it.opcode == Opcode::Arithmetic(name) || it.calls(name));
            named.filter_map(|it| it.ty.prim())
        };

        let mut operations = Vec::new();
        for (name, is_signed) in DIVISIONS {
            operations.extend(in_ir(name).map(|prim| Operation::Divide { bits: prim.bits().clamp(8, 64), is_signed }));
        }
        let has_reciprocal = approximates(&[Function::Reciprocal], Format::F32);
        let truncates = ops.iter().any(|op| matches!(op, Op::Float(FloatOp::ToInt { .. }, _)));
        let has_high_product = ops.iter().any(|op| matches!(op, Op::MulHi { .. }));
        let has_magic = has_high_product && constants.iter().any(|&it| looks_magic(it));
        if has_reciprocal && truncates || has_magic {
            // A quotient that fits a float needs no wide product, and the operands may be narrower than their type.
            let widths: &[u32] = match (has_high_product, operations.is_empty()) {
                (false, _) => &[16, 23, 24, 24],
                (true, true) => &[32, 32, 64],
                (true, false) => &[32],
            };
            let signs = [false, false, true].into_iter().take(if operations.is_empty() { 3 } else { 1 });
            operations.extend(
                signs.flat_map(|is_signed| widths.iter().map(move |&bits| Operation::Divide { bits, is_signed })),
            );
        }
        let is_wide = |it: &Operation| it.words() == 2;
        if has_reciprocal && operations.iter().any(is_wide) {
            let share = operations.iter().filter(|it| is_wide(it)).count().div_ceil(2);
            operations.extend(std::iter::repeat_n(Operation::DivideLowWords, share));
        }
        for format in [Format::F32, Format::F64] {
            let has = |name| in_ir(name).any(|prim| prim.format() == Some(format));
            let is_refined = ops.contains(&Op::Float(FloatOp::Fma, format)) && (!truncates || format == Format::F64);
            let is_scaled = ops.contains(&Op::Float(FloatOp::FmaScaled, format));
            let divides = has("fdiv") || approximates(&[Function::Reciprocal], format) && (is_refined || is_scaled);
            let takes_root = has("sqrt") || approximates(&[Function::Sqrt, Function::ReciprocalSqrt], format);
            operations.extend(divides.then_some(Operation::DivideFloats(format)));
            operations.extend(takes_root.then_some(Operation::SquareRoot(format)));
        }
        if ops.iter().any(|op| matches!(op, Op::Float(FloatOp::AtBound(..), _))) {
            operations.retain(|it| it.holds_at_bound());
        }
        let divisions =
            instructions.iter().filter(|it| DIVISIONS.iter().any(|(name, _)| it.opcode == Opcode::Arithmetic(name)));
        let stated = divisions.filter_map(|it| Some(it.operands[1].constant()? as u64)).collect();
        (!operations.is_empty()).then(|| Quotients { operations, divisors: divisors_among(&constants), stated })
    }

    /// That of a trial, if it is one of the third that are ours.
    fn operation(&self, scene: Scene) -> Option<(Operation, SplitMix)> {
        let mut rng = SplitMix(scene.0.rotate_left(17));
        (rng.below(3) == 0).then(|| (rng.pick(&self.operations), rng))
    }

    /// Gives each lane of a wave its own operands, in registers that are listed in order.
    pub fn fill(&self, scene: Scene, inputs: &Machine, registers: &[(Home, KnownBits)], wave: usize) {
        let Some((operation, mut rng)) = self.operation(scene) else { return };
        let lanes = registers.iter().map(|&(home, _)| inputs.at(home).0.len()).max().unwrap_or(0);
        // A scalar register has lane 0's.
        let shared = (rng.below(4) == 0).then(|| self.divisor(operation, &mut rng));
        let mut operands = [[0; 2]; MAX_LANES];
        for pair in &mut operands[..lanes] {
            let divisor = shared.unwrap_or_else(|| self.divisor(operation, &mut rng));
            *pair = [operation.dividend(divisor, &mut rng), divisor];
        }
        let (words, roles) = (operation.words(), rng.next());
        let skew = rng.below(words as u64) as usize;
        let alternates = rng.below(2) == 0;
        for (n, &(home, known)) in (skew..).zip(registers) {
            let (value, column) = (n / words, inputs.at(home));
            let role = if alternates { value ^ roles as usize } else { (roles >> (value % 64)) as usize } & 1;
            for (lane, pair) in operands[..column.0.len()].iter().enumerate() {
                column.set(wave, lane, known.impose((pair[role] >> (32 * (n % words))) as u32));
            }
        }
    }

    /// In memory, nothing says which words go together. So either all have one divisor, or each is on its own.
    pub fn word(&self, scene: Scene, at: Location) -> Option<u32> {
        let (operation, mut common) = self.operation(scene)?;
        let (words, index) = (operation.words() as u64, at.address / 4);
        let mut own = SplitMix(mix(scene.0 ^ (index / words) ^ u64::from(at.bank) << 40 ^ (at.space as u64) << 62));
        let divisor = self.divisor(operation, if common.below(2) == 0 { &mut common } else { &mut own });
        let value = if own.below(2) == 0 { divisor } else { operation.dividend(divisor, &mut own) };
        Some((value >> (32 * (index % words))) as u32)
    }

    fn divisor(&self, operation: Operation, rng: &mut SplitMix) -> u64 {
        let known = &self.divisors[operation.words() - 1];
        match operation {
            Operation::Divide { bits, is_signed } => {
                let bits = bits - u32::from(is_signed);
                let top = u64::MAX >> (64 - bits);
                let magnitude = match rng.below(8) {
                    0..4 if !self.stated.is_empty() => rng.pick(&self.stated),
                    // An even divisor's zeros may be shifted out of the dividend first.
                    0..2 if !known.is_empty() => rng.pick(known) << rng.any_length(4).saturating_sub(3),
                    0..3 => rng.any_length(bits),
                    3 => (top / rng.any_length(bits)).wrapping_add(rng.below(3)),
                    4 => (1u64 << rng.below(bits.into()))
                        .wrapping_add(rng.any_length(bits / 2).wrapping_mul(rng.sign(1))),
                    // These have more bits than a float, and a reciprocal that is nearly whole.
                    _ => (top / (1 + rng.below(256))).wrapping_add(rng.pick(&[0, 1, 1, 1, 2])),
                };
                let magnitude = (magnitude & top).max(1);
                if is_signed { rng.sign(magnitude) } else { magnitude }
            }
            Operation::DivideLowWords => self.divisor(Operation::DIVIDE_WORDS, rng),
            Operation::DivideFloats(_) if !known.is_empty() && rng.below(8) == 0 => rng.pick(known),
            Operation::DivideFloats(format) => {
                let near_end = rng.any_length(format.fraction_bits());
                let fraction = [rng.next(), rng.next(), !(near_end - 1), near_end];
                let (fraction, exponent) = (rng.pick(&fraction) & format.fraction_mask(), exponent(format, rng));
                rng.next() & format.sign() | exponent << format.fraction_bits() | fraction
            }
            Operation::SquareRoot(format) => near_square(format, rng),
        }
    }
}

impl Operation {
    const DIVIDE_WORDS: Operation = Operation::Divide { bits: 32, is_signed: false };

    fn words(self) -> usize {
        let bits = match self {
            Operation::Divide { bits, .. } => bits,
            Operation::DivideLowWords => 64,
            Operation::DivideFloats(format) | Operation::SquareRoot(format) => format.bits(),
        };
        bits.div_ceil(32) as usize
    }

    /// LLVM's expansions of the others count on hardware being better than its bound, on just these operands.
    fn holds_at_bound(self) -> bool {
        matches!(self, Operation::DivideFloats(_) | Operation::SquareRoot(Format::F32))
    }

    fn dividend(self, divisor: u64, rng: &mut SplitMix) -> u64 {
        match self {
            Operation::Divide { bits, is_signed } => {
                let divisor = if is_signed { (divisor as i64).unsigned_abs() } else { divisor };
                let top = u64::MAX >> (64 - bits + u32::from(is_signed));
                let near = match rng.below(8) {
                    0..4 => top - (rng.any_length(bits - 1) - 1),
                    4..7 => rng.next() & top,
                    _ => rng.any_length(bits - 1),
                };
                let multiple = near - near % divisor;
                let magnitude = rng.pick(&[
                    near,
                    multiple,
                    multiple,
                    multiple.wrapping_sub(1),
                    multiple.wrapping_sub(1),
                    multiple.wrapping_add(1),
                ]);
                if is_signed { rng.sign(magnitude & top) } else { magnitude & top }
            }
            Operation::DivideLowWords => Operation::DIVIDE_WORDS.dividend(divisor, rng),
            Operation::DivideFloats(format) => near_tie(format, divisor, rng),
            Operation::SquareRoot(_) => divisor,
        }
    }
}

/// A reciprocal has no long runs of equal bits at its top, unlike a count, a mask or a small negative number.
fn looks_magic(constant: u32) -> bool {
    (1 << 16..0xffff_0000).contains(&constant) && !constant.is_power_of_two() && !(constant + 1).is_power_of_two()
}

/// The constants themselves, and the numbers whose reciprocals they are.
fn divisors_among(constants: &[u32]) -> [Vec<u64>; 2] {
    let words: Vec<u64> = constants.iter().map(|&it| it.into()).collect();
    let mut halves = words.clone();
    halves.sort_by_key(|&it| !looks_magic(it as u32));
    halves.truncate(MAX_HALVES);
    let pairs: Vec<u64> = halves.iter().flat_map(|high| halves.iter().map(move |low| high << 32 | low)).collect();
    [(&words, 32), (&pairs, 64)].map(|(numbers, bits)| {
        let inverses: Vec<u64> = numbers.iter().flat_map(|&magic| divisors_with_reciprocal(magic, bits)).collect();
        let plain = numbers.iter().chain(&words).copied().filter(|&it| it > 2);
        // One that leaves a magic number no room to be a chance match is worth more.
        let likely = inverses.iter().copied().filter(|it| it >> (bits - 12) == 0);
        plain.chain(inverses.iter().copied()).chain(likely.cycle().take(numbers.len() + inverses.len())).collect()
    })
}

/// The least divisor for which a multiplier of so many bits is the rounded reciprocal, with and without a hidden top bit.
fn divisors_with_reciprocal(magic: u64, bits: u32) -> impl Iterator<Item = u64> {
    [u128::from(magic), u128::from(magic) + (1 << bits)]
        .into_iter()
        .filter(move |_| magic >> (bits / 2) != 0)
        .filter_map(move |magic| {
            (bits..2 * bits).find_map(|shift| {
                let divisor = ((1 << shift) + magic / 2) / magic;
                let is_near = divisor > 2 && (divisor * magic).abs_diff(1 << shift) <= divisor;
                u64::try_from(divisor).ok().filter(|_| is_near)
            })
        })
}

/// A biased one: mostly moderate, and otherwise any, so that the operands are scaled.
fn exponent(format: Format, rng: &mut SplitMix) -> u64 {
    if rng.below(2) == 0 { format.bias() - 8 + rng.below(16) } else { rng.below(2 * format.bias() + 1) }
}

/// A float with this exponent, whose significand is a number of no more bits than the format has.
fn with_significand(format: Format, significand: u64, exponent: u64) -> u64 {
    let normal = significand.unbounded_shl(significand.leading_zeros()) >> (63 - format.fraction_bits());
    exponent << format.fraction_bits() | normal & format.fraction_mask()
}

/// Modulo 2^64.
fn inverse(odd: u64) -> u64 {
    (0..5).fold(odd, |guess, _| guess.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(guess))))
}

/// A dividend that is within a few units of the divisor times a float, or times the midpoint of two.
fn near_tie(format: Format, divisor: u64, rng: &mut SplitMix) -> u64 {
    let precision = format.fraction_bits() + 1;
    let significand = divisor & format.fraction_mask() | 1 << format.fraction_bits();
    let odd = significand >> significand.trailing_zeros();
    let dropped = odd.ilog2() + 1 + rng.below(2) as u32;
    let low_bits = (1 << dropped) - 1;
    let miss = rng.any_length(precision / 2);
    let quotient =
        (rng.sign(miss).wrapping_mul(inverse(odd)) & low_bits | rng.next() & !low_bits) & ((2 << precision) - 1);
    let quotient = if dropped > precision { quotient } else { quotient | 1 << precision };
    let product = (u128::from(odd) * u128::from(quotient) + (1 << (dropped - 1))) >> dropped;
    rng.next() & format.sign() | with_significand(format, product as u64, exponent(format, rng))
}

/// A float that is within a few units of the square of the midpoint of two.
fn near_square(format: Format, rng: &mut SplitMix) -> u64 {
    let precision = format.fraction_bits() + 1;
    let miss = rng.any_length(precision / 2) - 1;
    // An odd square is 1 modulo 8, and its root is found a bit at a time.
    let residue = (rng.sign(miss) << 3) + 1;
    let lift = |root: u64, bit: u32| root + ((root.wrapping_mul(root) ^ residue) >> 1 & 1 << (bit - 1));
    let root = (3..precision + 2).fold(1, lift);
    let root = if root >> precision == 0 { (2 << precision) - root } else { root };
    let square = u128::from(root) * u128::from(root);
    let dropped = square.ilog2() + 1 - precision;
    // The exponent must be odd if the square's is.
    let exponent =
        (exponent(format, rng) & !1 | (format.bias() + u64::from(square.ilog2())) & 1).min(2 * format.bias());
    with_significand(format, ((square + (1 << (dropped - 1))) >> dropped) as u64, exponent)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of a thousand results are within 2^-12 of a unit in the last place of the midpoint of two f32s.
    fn near_midpoints(mut result: impl FnMut() -> f64) -> usize {
        (0..1000).filter(|_| (result().to_bits() & 0x1fff_ffff).abs_diff(0x1000_0000) < 1 << 17).count()
    }

    #[test]
    fn many_quotients_and_roots_are_all_but_ties() {
        let (rng, value) = (&mut SplitMix(0), |bits| Format::F32.decode(bits));
        assert!(near_midpoints(|| value(near_square(Format::F32, rng)).sqrt()) > 600);
        let quotient = || {
            let divisor = 0x3f80_0000 | rng.below(1 << 23);
            value(near_tie(Format::F32, divisor, rng)) / value(divisor)
        };
        assert!(near_midpoints(quotient) > 200);
    }

    #[test]
    fn a_magic_number_gives_its_divisor_away() {
        assert!(divisors_with_reciprocal(0xcccc_cccd, 32).any(|it| it == 5));
        assert!(divisors_with_reciprocal(0x2492_4925, 32).any(|it| it == 7));
        assert!(divisors_with_reciprocal(0x8970_5f31_12a2_8fe5, 64).any(|it| it == 1_000_000_007));
    }
}
