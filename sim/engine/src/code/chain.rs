//! Runs the cheapest micro-ops without going to memory between them.
//!
//! A loop over a column spends its time on loads and stores, not on an addition. So a run of such micro-ops becomes a
//! chain of [`Link`]s for an accumulator, which holds as many rows as fit in the host's vector registers. The whole
//! chain runs on those lanes, and then on the next ones. That is sound because no link looks at another lane, and a
//! chain over columns writes no uniform row.
//!
//! Choosing a NaN's bits costs far more than the arithmetic. A chain of f32 operations leaves that out, and gives up if
//! it ends in a NaN, as it must if there was one on the way.
//!
//! The links are written as vector operations and not through `eval`, which would take the compiler minutes to
//! vectorise. A property test holds them to the plain definitions.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x16, i32x16, mask32x16, u32x16};

use crate::code::Slot;
use crate::code::link::{Action, Link};
use crate::{Row, Simd as Width};

/// Runs a chain on the first `lanes` rows of its columns: one if it is uniform, and otherwise the wave's size. False
/// if it gave up.
#[inline(always)]
pub(crate) fn run(width: Width, rows: &[Row], links: &[Link], lanes: usize) -> bool {
    // Half of the registers are left for operands.
    match width {
        #[cfg(target_arch = "x86_64")]
        Width::Avx512(token) => run_with::<_, 16>(token, rows, links, lanes),
        #[cfg(target_arch = "x86_64")]
        Width::Avx2(token) => run_with::<_, 4>(token, rows, links, lanes),
        Width::Baseline => run_on_baseline(rows, links, lanes),
    }
}

#[inline(never)]
fn run_on_baseline(rows: &[Row], links: &[Link], lanes: usize) -> bool {
    #[cfg(target_arch = "x86_64")]
    return run_with::<_, 2>(Level::baseline().as_sse2().expect("x86-64 has SSE2"), rows, links, lanes);
    #[cfg(not(target_arch = "x86_64"))]
    return fearless_simd::dispatch!(Level::baseline(), token => run_with::<_, 4>(token, rows, links, lanes));
}

#[inline(always)]
fn run_with<S: Simd, const N: usize>(token: S, rows: &[Row], links: &[Link], lanes: usize) -> bool {
    if lanes == 1 { in_turns::<S, 1>(token, rows, links, 1) } else { in_turns::<S, N>(token, rows, links, lanes) }
}

#[inline(always)]
fn in_turns<S: Simd, const N: usize>(token: S, rows: &[Row], links: &[Link], lanes: usize) -> bool {
    token.vectorize(
        #[inline(always)]
        move || {
            let mut accumulator = Accumulator { held: [u32x16::simd_from(token, 0); N], rows, first_lane: 0 };
            while accumulator.first_lane < lanes {
                for link in links {
                    // Deciding this first keeps the compiler from merging the two, which takes twice the registers.
                    let went_on = match N > 1 && link.operand.per_lane {
                        true => accumulator.follow::<true>(link),
                        false => accumulator.follow::<false>(link),
                    };
                    if !went_on {
                        return false;
                    }
                }
                accumulator.first_lane += N;
            }
            true
        },
    )
}

struct Accumulator<'m, S: Simd, const N: usize> {
    /// Vectors, since the compiler would keep arrays of words in memory.
    held: [u32x16<S>; N],
    rows: &'m [Row],
    first_lane: usize,
}

/// Repeats `$body` for each `$n` below `$count`. A loop that stayed a loop would push the accumulator into memory.
macro_rules! unrolled {
    ($n:ident < $count:ident, $body:expr) => {
        unrolled!($n < $count, $body, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    };
    ($n:ident < $count:ident, $body:expr, $($index:literal)*) => {{
        $(if const { $index < $count } {
            let $n = $index % $count;
            $body;
        })*
    }};
}

impl<'m, S: Simd, const N: usize> Accumulator<'m, S, N> {
    /// `COLUMN` is whether the link's operand is one.
    #[inline(always)]
    fn follow<const COLUMN: bool>(&mut self, link: &Link) -> bool {
        let token = self.held[0].simd;
        /// Sets each held row, whose index is `$n`, from it and the operand's row.
        macro_rules! set {
            (|$n:ident, $held:pat_param, $operand:pat_param| $value:expr) => {{
                let operand = self.operand::<COLUMN>(link.operand);
                unrolled!($n < N, {
                    let ($held, $operand) = (self.held[$n], read(token, operand, $n));
                    self.held[$n] = ($value).bitcast();
                });
            }};
            (|$held:pat_param, $operand:pat_param| $value:expr) => {
                set!(|n, $held, $operand| $value)
            };
        }
        macro_rules! choose {
            (|$held:ident, $operand:ident| $if_set:expr, $if_clear:expr) => {{
                // A uniform bit is set or clear in every lane, so lane 0 speaks for it.
                let mask = self.mask(link) >> (self.first_lane % 32) as u32;
                set!(|n, $held, $operand| (mask & 1 << n).simd_eq(0).select($if_clear, $if_set))
            }};
        }
        macro_rules! fma {
            ($column:literal, |$held:ident, $operand:ident, $extra:ident| $a:ident * $b:ident + $c:ident) => {{
                let extra = self.operand::<$column>(link.extra[0]);
                set!(|n, $held, $operand| {
                    let $extra = read(token, extra, n);
                    float($a).mul_add_precise(float($b), float($c))
                })
            }};
        }
        match link.action {
            Action::Load => set!(|_, b| b),
            Action::Store if const { COLUMN || N == 1 } => self.store(link.operand),
            // Most often this is a write under a full exec mask.
            Action::KeepIf if N > 1 && self.mask(link).simd_eq(!0).all_true() => {}
            Action::KeepIf => choose!(|a, b| a, b),
            Action::ReplaceIf => choose!(|a, b| b, a),
            Action::Not => set!(|a, _| !a),
            Action::And => set!(|a, b| a & b),
            Action::Or => set!(|a, b| a | b),
            Action::Xor => set!(|a, b| a ^ b),
            Action::Add => set!(|a, b| a + b),
            Action::Sub => set!(|a, b| a - b),
            Action::Mul => set!(|a, b| a * b),
            Action::Shl => set!(|a, b| a << (b & 31)),
            Action::Lshr => set!(|a, b| a >> (b & 31)),
            Action::Ashr => set!(|a, b| signed(a) >> signed(b & 31)),
            Action::Equal if const { N == 1 } => set!(|a, b| all_lanes(a.simd_eq(b))),
            Action::Below if const { N == 1 } => set!(|a, b| all_lanes(a.simd_lt(b))),
            Action::Less if const { N == 1 } => set!(|a, b| all_lanes(signed(a).simd_lt(signed(b)))),
            Action::FloatAdd if const { N > 1 } => set!(|a, b| float(a) + float(b)),
            Action::FloatMul if const { N > 1 } => set!(|a, b| float(a) * float(b)),
            Action::TimesPlusRow if const { N > 1 } => fma!(false, |a, b, c| a * b + c),
            Action::TimesPlusColumn if const { N > 1 } => fma!(true, |a, b, c| a * b + c),
            Action::PlusTimesRow if const { N > 1 } => fma!(false, |a, b, c| b * c + a),
            Action::PlusTimesColumn if const { N > 1 } => fma!(true, |a, b, c| b * c + a),
            Action::StoreUnlessNan if const { COLUMN } => match self.has_nan() {
                true => return false,
                false => self.store(link.operand),
            },
            _ => unreachable!("no such link is made for this kind of chain"),
        }
        true
    }

    /// The word of a choice's mask that has the held lanes.
    #[inline(always)]
    fn mask(&self, link: &Link) -> u32x16<S> {
        read(self.held[0].simd, self.operand::<false>(link.extra[self.first_lane / 32 % 2]), 0)
    }

    /// A sum is a NaN if a term is. Infinities of both signs make one too, which only costs time.
    #[inline(always)]
    fn has_nan(&self) -> bool {
        let mut sums = [f32x16::splat(self.held[0].simd, 0.0); 4];
        unrolled!(n < N, sums[n % 4] += float(self.held[n]));
        let sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
        sum.simd_eq(sum).any_false()
    }

    #[inline(always)]
    fn store(&self, out: Slot) {
        let rows = self.operand::<true>(out);
        unrolled!(n < N, rows[n].set(self.held[n].into()));
    }

    /// The rows of a slot that go with the held ones.
    #[inline(always)]
    fn operand<const COLUMN: bool>(&self, slot: Slot) -> &'m [Row] {
        if COLUMN { &self.rows[slot.first() + self.first_lane..][..N] } else { &self.rows[slot.first()..][..1] }
    }
}

#[inline(always)]
fn read<S: Simd>(token: S, rows: &[Row], n: usize) -> u32x16<S> {
    u32x16::simd_from(token, rows[n % rows.len()].get())
}

#[inline(always)]
fn signed<S: Simd>(words: u32x16<S>) -> i32x16<S> {
    words.bitcast()
}

#[inline(always)]
fn float<S: Simd>(words: u32x16<S>) -> f32x16<S> {
    words.bitcast()
}

/// A uniform bit as a lane mask.
#[inline(always)]
fn all_lanes<S: Simd>(bit: mask32x16<S>) -> u32x16<S> {
    bit.select(u32x16::splat(bit.token(), !0), u32x16::splat(bit.token(), 0))
}
