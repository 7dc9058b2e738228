//! Integer arithmetic, at any width up to 128 bits.

use waveproof_sim::uop::{Bit, Int, IntoInt};

use super::exact::divide;
use super::value::{Scalar, alike, exactly, fit, sign_extended};
use super::{ILL_TYPED, Lifter, Result};
use crate::{Flags, Prim};

/// Whether bit `width - 1` is set.
fn top_bit(value: Int, width: u32) -> Bit {
    value.word((width as usize - 1) / 32).bit(u64::from((width - 1) % 32))
}

/// The lowest and the highest value of a type.
pub fn limits(like: Scalar, signed: bool) -> [Int; 2] {
    let all = like.all_ones();
    if signed { [all ^ all >> 1, all >> 1] } else { [0.like(all), all] }
}

impl<'b> Lifter<'b> {
    pub(super) fn integer_arithmetic(&self, name: &str, flags: Flags, operands: &[Scalar<'b>]) -> Result<Scalar<'b>> {
        let [mut a, mut b] = alike(operands)?;
        // Unlike undef, a NaN's bits are the same in each use, so that two of them may cancel.
        if matches!(name, "and" | "or" | "xor") && !self.has_undef && (a.free & b.free).constant() != Some(0) {
            let shared = a.free & b.free;
            self.doubt_if(shared.ne(0) & !a.poison & !b.poison, "the bits of two NaNs may or may not be the same");
            [a, b] = [a, b].map(|it| it.with_free(it.free & !shared));
        }
        let flagged =
            |flag: Flags, broken: &dyn Fn() -> Bit<'b>| if flags.has(flag) { broken() } else { self.bit(false) };
        let result = match name {
            "and" => Scalar::new(a.prim, a.bits & b.bits).with_free(a.free & (b.bits | b.free) | b.free & a.bits),
            "or" => Scalar::new(a.prim, a.bits | b.bits)
                .with_free(a.free & (!b.bits | b.free) | b.free & !a.bits)
                .poison_if(flagged(Flags::DISJOINT, &|| (self.exact(a) & self.exact(b)).ne(0))),
            "xor" => Scalar::new(a.prim, a.bits ^ b.bits).with_free(a.free | b.free),
            "add" | "sub" | "mul"
                if flags == Flags::default()
                    && let Some(result) = self.wrapping_undef(name, [a, b]) =>
            {
                result
            }
            "add" | "sub" | "mul" => {
                let overflows = |flag, signed| flagged(flag, &|| self.overflows(name, signed, a, b));
                self.wrapping(name, a, b).poison_if(overflows(Flags::NUW, false) | overflows(Flags::NSW, true))
            }
            "shl" | "lshr" | "ashr" => {
                let amount = self.exact(b);
                let result = match name {
                    "shl" => a.rearranged(a.prim, |bits| bits << amount),
                    "lshr" => a.rearranged(a.prim, |bits| bits >> amount),
                    _ => Scalar::new(a.prim, self.signed(a) >> amount),
                };
                let changed = |back: Int<'b>| fit(back, a.width()).ne(self.exact(a));
                let lost = flagged(Flags::NUW, &|| changed(result.bits >> amount))
                    | flagged(Flags::NSW, &|| changed(sign_extended(result.bits, a.width()) >> amount))
                    | flagged(Flags::EXACT, &|| changed(result.bits << amount));
                result.poison_if(amount.ge(u64::from(a.width())) | lost)
            }
            _ => {
                let (quotient, remainder) = self.quotient_and_remainder(name.starts_with('s'), a, b);
                Scalar::new(a.prim, if name.ends_with("div") { quotient } else { remainder })
                    .poison_if(flagged(Flags::EXACT, &|| remainder.ne(0)))
            }
        };
        Ok(result.tainted_by(operands))
    }

    pub(super) fn wrapping(&self, name: &str, a: Scalar<'b>, b: Scalar<'b>) -> Scalar<'b> {
        let (x, y) = (self.exact(a), self.exact(b));
        Scalar::new(
            a.prim,
            match name {
                "add" => x + y,
                "sub" => x - y,
                _ => x * y,
            },
        )
    }

    /// Whether `add`, `sub` or `mul` wraps.
    pub(super) fn overflows(&self, name: &str, signed: bool, a: Scalar<'b>, b: Scalar<'b>) -> Bit<'b> {
        let (x, y, result, width) = (a.bits, b.bits, self.wrapping(name, a, b).bits, a.width());
        match (name, signed) {
            ("add", false) => result.lt(x),
            ("sub", false) => x.lt(y),
            ("add", true) => top_bit((x ^ result) & (y ^ result), width),
            ("sub", true) => top_bit((x ^ y) & (x ^ result), width),
            _ if width <= 64 => {
                let widen = |value| {
                    if signed { sign_extended(value, width) } else { value }.resize((2 * width).div_ceil(32) as usize)
                };
                (widen(x) * widen(y)).ne(widen(result))
            }
            _ => {
                // There is no wider type, so compare one magnitude with the largest that the other allows.
                let [x, y] = [x, y].map(|value| if signed { sign_extended(value, width) } else { value });
                let negative = if signed { x.is_negative() ^ y.is_negative() } else { self.bit(false) };
                let [x, y] = [x, y].map(|value| if signed { value.abs().unsigned() } else { value });
                y.ne(0) & x.gt(divide(limits(a, signed)[1] + negative.int(), y, width).0)
            }
        }
    }

    fn quotient_and_remainder(&self, signed: bool, a: Scalar<'b>, b: Scalar<'b>) -> (Int<'b>, Int<'b>) {
        self.undefined_if(b.poison | (b.bits & !b.free).eq(0), "it divides by zero");
        if !signed {
            return divide(self.exact(a), self.exact(b), a.width());
        }
        let overflows = (a.poison | a.bits.eq(limits(a, true)[0])) & b.bits.eq(b.all_ones());
        self.undefined_if(overflows, "a signed division overflows");
        let (x, y) = (self.signed(a), self.signed(b));
        let (quotient, remainder) = divide(x.abs().unsigned(), y.abs().unsigned(), a.width());
        ((x.is_negative() ^ y.is_negative()).select(-quotient, quotient), x.is_negative().select(-remainder, remainder))
    }

    pub(super) fn compare_integers(
        &self,
        predicate: &str,
        flags: Flags,
        operands: &[Scalar<'b>],
    ) -> Result<Scalar<'b>> {
        let [a, b] = alike(operands)?;
        let [x, y] = [a, b].map(|it| if predicate.starts_with('s') { self.signed(it) } else { self.exact(it) });
        let holds = match predicate.trim_start_matches(['s', 'u']) {
            "eq" => x.eq(y),
            "ne" => x.ne(y),
            "lt" => x.lt(y),
            "le" => x.le(y),
            "gt" => x.gt(y),
            _ => x.ge(y),
        };
        let result = Scalar::from_bit(holds).tainted_by(operands);
        Ok(if flags.has(Flags::SAMESIGN) { result.poison_if(top_bit(a.bits ^ b.bits, a.width())) } else { result })
    }

    /// `None` if there is no elementwise integer intrinsic of this name.
    pub(super) fn integer_intrinsic(
        &self,
        name: &str,
        prim: Prim,
        operands: &[Scalar<'b>],
    ) -> Result<Option<Scalar<'b>>> {
        let (signed, width) = (name.starts_with('s'), u64::from(prim.bits()));
        let extended = |value| if signed { self.signed(value) } else { self.exact(value) };
        let spare = 32 * prim.words() as u64 - width;
        let result = match name {
            "smin" | "umin" => alike(operands).map(|[a, b]| Scalar::new(a.prim, extended(a).min(extended(b))))?,
            "smax" | "umax" => alike(operands).map(|[a, b]| Scalar::new(a.prim, extended(a).max(extended(b))))?,
            "scmp" | "ucmp" => {
                let [x, y] = alike(operands)?.map(extended);
                Scalar::new(prim, (x.gt(y).int() - x.lt(y).int()).signed())
            }
            "abs" => {
                let [a, strict] = exactly(operands)?;
                Scalar::new(a.prim, self.signed(a).abs()).poison_if(strict.bits.ne(0) & a.bits.eq(limits(a, true)[0]))
            }
            "ctpop" => exactly(operands).map(|[a]| Scalar::new(a.prim, self.exact(a).count_ones()))?,
            "ctlz" | "cttz" => {
                let [a, strict] = exactly(operands)?;
                let count = if name == "ctlz" {
                    self.exact(a).leading_zeros() - spare
                } else {
                    (self.exact(a) | !a.all_ones()).trailing_zeros()
                };
                Scalar::new(a.prim, count).poison_if(strict.bits.ne(0) & a.bits.eq(0))
            }
            "bitreverse" => exactly(operands).map(|[a]| a.rearranged(a.prim, |bits| bits.reverse_bits() >> spare))?,
            "bswap" => {
                let swap = |word: Int<'b>| {
                    (0..4).fold(self.word(0), |all, n| all | word.byte(n) << u64::from(24 - 8 * n)).id()
                };
                exactly(operands).map(|[a]| {
                    a.rearranged(a.prim, |bits| Int::from_words(self.builder, bits.words().rev().map(swap)) >> spare)
                })?
            }
            "fshl" | "fshr" => {
                let [high, low, amount] = alike(operands)?;
                let amount = divide(self.exact(amount), width.like(amount.bits), amount.width()).1.word(0);
                let rest = (width - 1).like(amount) - amount;
                let funnel = |high: Int<'b>, low: Int<'b>| {
                    if name == "fshl" { high << amount | low >> 1 >> rest } else { high << 1 << rest | low >> amount }
                };
                Scalar::new(high.prim, funnel(high.bits, low.bits)).with_free(funnel(high.free, low.free))
            }
            "sadd.sat" | "uadd.sat" | "ssub.sat" | "usub.sat" => {
                let ([a, b], operation) = (alike(operands)?, &name[1..4]);
                let ([lowest, highest], downwards) =
                    (limits(a, signed), if signed { top_bit(a.bits, a.width()) } else { self.bit(operation == "sub") });
                Scalar::new(
                    a.prim,
                    self.overflows(operation, signed, a, b)
                        .select(downwards.select(lowest, highest), self.wrapping(operation, a, b).bits),
                )
            }
            "sshl.sat" | "ushl.sat" => {
                let [a, b] = alike(operands)?;
                let (shifted, [lowest, highest]) = (Scalar::new(a.prim, a.bits << self.exact(b)), limits(a, signed));
                let limit = (self.bit(signed) & top_bit(a.bits, a.width())).select(lowest, highest);
                Scalar::new(a.prim, (extended(shifted) >> b.bits).eq(extended(a)).select(shifted.bits, limit))
                    .poison_if(b.bits.ge(width))
            }
            // The bits above the mask stay as they are.
            "ptrmask" => exactly(operands).map(|[pointer, mask]| {
                let cleared = (self.exact(mask) ^ mask.all_ones()).resize(pointer.prim.words());
                Scalar::new(pointer.prim, self.exact(pointer) & !cleared)
            })?,
            _ => return Ok(None),
        };
        Ok(Some(result.tainted_by(operands)))
    }

    /// `llvm.uadd.with.overflow` and its kind.
    pub(super) fn with_overflow(&self, name: &str, operands: &[Scalar<'b>]) -> Result<[Scalar<'b>; 2]> {
        let ([a, b], operation) = (alike(operands)?, name.get(1..4).ok_or(ILL_TYPED)?);
        let overflows = Scalar::from_bit(self.overflows(operation, name.starts_with('s'), a, b));
        Ok([self.wrapping(operation, a, b), overflows].map(|part| part.tainted_by(operands)))
    }
}
