//! The adders of dot products and matrix instructions, bit for bit.
//!
//! None of them is a chain of IEEE operations. One step multiplies a few pairs exactly, shifts the products and the
//! addend to a common grid, drops what falls below it, adds, and rounds once. The generations differ in where the grid
//! is and in which way bits are dropped. A product's exponent is the sum of its factors', and is not normalised.

mod specials;
mod term;

pub use self::term::Term;
use self::term::{ZERO, pack};
use crate::{Element, Signed, Word};

/// How many bits follow the point of a factor, and so of a product.
const FACTOR_POINT: u32 = 12;
const POINT: i32 = 2 * FACTOR_POINT as i32;
/// RDNA keeps this many bits below the addend's leading one.
const ADDEND_POINT: i32 = 26;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Adder {
    Rdna3,
    Rdna4,
    Cdna3,
    Cdna4,
}

/// Sums of products of these factors, added to a number in the result's format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dot {
    pub adder: Adder,
    pub factors: [Element; 2],
    pub result: Element,
}

/// What one step adds up.
pub struct Step<'a, W> {
    /// Equally long.
    pub factors: [&'a [Term<W>]; 2],
    pub addend: Signed<W>,
    /// Two E8M0 bytes, which scale the sum of the products.
    pub scales: Option<[Signed<W>; 2]>,
    /// FP16_OVFL, as 0 or 1.
    pub saturates: Signed<W>,
}

/// Products that are aligned to the greatest exponent among them, with [`POINT`] bits after the point.
#[derive(Clone, Copy)]
struct Group<W> {
    exponent: Signed<W>,
    sum: Signed<W>,
}

impl Dot {
    /// How many products a matrix instruction adds in one step, if it has so many.
    #[inline(always)]
    pub fn step_length(self) -> usize {
        match (self.adder, self.widest()) {
            (Adder::Rdna3, _) => 2,
            (Adder::Rdna4, bits) => 64 / bits as usize,
            (_, ..8) => 32,
            (_, bits) => 128 / bits as usize,
        }
    }

    #[inline(always)]
    fn widest(self) -> u32 {
        self.factors[0].bits().max(self.factors[1].bits())
    }

    /// The first or the second factor, from the low bits.
    #[inline(always)]
    pub fn factor<W: Word>(self, which: usize, bits: Signed<W>) -> Term<W> {
        let element = self.factors[which];
        Term::unpack(element, bits, FACTOR_POINT, self.adder == Adder::Rdna3 && element == Element::Bf16)
    }

    /// One step on the elements of two words, as [`Op::Dot`](crate::Op::Dot) takes them.
    #[inline(always)]
    pub fn of_words<W: Word>(self, [a, b, addend, saturates]: [W; 4]) -> W {
        let (bits, mut factors) = (self.widest() as usize, [[self.factor(0, Signed(a)); 4]; 2]);
        for (which, word) in [a, b].into_iter().enumerate() {
            for (n, factor) in factors[which][..32 / bits].iter_mut().enumerate() {
                *factor = self.factor(which, Signed(word) >> (n * bits) as i32);
            }
        }
        let factors = [&factors[0][..32 / bits], &factors[1][..32 / bits]];
        self.step(&Step { factors, addend: Signed(addend), scales: None, saturates: Signed(saturates) }).0
    }

    /// The result is in the low bits.
    #[inline(always)]
    pub fn step<W: Word>(self, step: &Step<W>) -> Signed<W> {
        // A bf16 is summed as an f32, and then truncated.
        let (format, unused) = if self.result == Element::Bf16 { (Element::F32, 16) } else { (self.result, 0) };
        let flushes = self.adder == Adder::Rdna3 && format == Element::F32;
        let addend = self.addend(format, step.addend << unused, flushes);
        let (total, grid, greatest) = match self.adder {
            Adder::Rdna3 => rdna3(step, addend, format),
            Adder::Rdna4 => self.rdna4(step, addend, format),
            Adder::Cdna3 | Adder::Cdna4 => self.cdna(step, addend),
        };
        let finite = match format {
            Element::F16 => pack(Element::F16, total, grid, false, step.saturates),
            _ => pack(Element::F32, total, grid, flushes, total.holding(0)) >> unused & (u32::MAX >> unused) as i32,
        };
        let may_overflow = greatest.max(addend.exponent).max(grid + 31).gt(125);
        if W::may_be_set(may_overflow) || step.scales.is_some() {
            // Only these parts are moved out of line, so that the usual case can keep them in registers.
            let &Step { factors, addend, scales, saturates } = step;
            Signed(finite.0.rarely(
                #[inline(always)]
                move || {
                    let step = Step { factors, addend, scales, saturates };
                    self.with_specials(&step, self.addend(format, addend << unused, flushes), finite).0
                },
            ))
        } else {
            finite
        }
    }

    /// RDNA has its leading one at [`ADDEND_POINT`], and CDNA leaves a denormal as it is.
    #[inline(always)]
    fn addend<W: Word>(self, format: Element, bits: Signed<W>, flushes: bool) -> Term<W> {
        let is_cdna = matches!(self.adder, Adder::Cdna3 | Adder::Cdna4);
        let point = if is_cdna { POINT } else { ADDEND_POINT };
        let addend = match format {
            Element::F16 => Term::unpack(Element::F16, bits, point as u32, false),
            _ if let Some(addend) = Term::unpack_ordinary(bits, point as u32) => return addend,
            _ => Term::unpack(Element::F32, bits, point as u32, flushes),
        };
        if is_cdna {
            return addend;
        }
        let shortfall = -addend.significand.abs().bit_length() + (ADDEND_POINT + 1);
        Term { exponent: addend.exponent - shortfall, significand: addend.significand << shortfall, ..addend }
    }

    /// Returns the total, its grid, and the greatest exponent of a product. So do the other two.
    #[inline(always)]
    fn rdna4<W: Word>(self, step: &Step<W>, addend: Term<W>, format: Element) -> (Signed<W>, Signed<W>, Signed<W>) {
        let (length, lowest) = (32 / self.widest() as usize, 1 - format.encoding().bias as i32);
        let first = group(step, 0, 1, length, None);
        let second = match step.factors[0].len() > length {
            true => group(step, length, 1, length, None),
            false => Group { sum: first.sum.holding(0), ..first },
        };
        let greatest = first.exponent.max(second.exponent);
        let grid = (greatest - POINT).max(addend.exponent.max(lowest) - ADDEND_POINT);
        let dropped = grid - addend.exponent + ADDEND_POINT;
        let is_negligible = dropped.gt(ADDEND_POINT) & grid.gt(lowest);
        let products =
            first.sum.floor(grid - first.exponent + POINT) + second.sum.floor(grid - second.exponent + POINT);
        (products + addend.significand.floor(dropped).unless(is_negligible, 0), grid, greatest)
    }

    #[inline(always)]
    fn cdna<W: Word>(self, step: &Step<W>, addend: Term<W>) -> (Signed<W>, Signed<W>, Signed<W>) {
        let (count, is_narrow) = (step.factors[0].len(), self.widest() <= 8);
        // gfx942 sums the even and the odd products of bytes apart, and gfx950 each run of eight.
        let (groups, spacing, stride, precision) = match self.adder {
            _ if !is_narrow => (1, 0, 1, POINT),
            Adder::Cdna3 => (2, 1, 2, POINT),
            _ => (count / 8, 8, 1, 13),
        };
        let mut all = group(step, 0, stride, count / groups, Some(precision));
        for n in 1..groups {
            let next = group(step, n * spacing, stride, count / groups, Some(precision));
            let exponent = all.exponent.max(next.exponent);
            all = Group {
                exponent,
                sum: all.sum.floor(exponent - all.exponent) + next.sum.floor(exponent - next.exponent),
            };
        }
        let scaled = if let Some([a, b]) = step.scales { all.exponent + a + b - 254 } else { all.exponent };
        let own = addend.exponent.max(-126);
        let exponent = scaled.max(own);
        let (gap, kept) = (exponent - scaled, addend.significand.floor(exponent - own));
        let kept = if is_narrow { kept.unless((exponent - own).gt(25), 0) } else { kept };

        // The products keep eight bits more than the addend, which makes too many for one word.
        let whole = all.sum.floor(gap) + kept;
        let below = (all.sum << (-gap + 8).max(0)).floor((gap - 8).max(0)) & 0xff;
        let (high, low) = (whole >> 2, (whole & 3) << 8 | below);
        let length = (high ^ high >> 31).unless(high.lt(0) & low.eq(0), -high).bit_length() + 10;
        // The total is cut to 32 bits before it is rounded. After that, one sticky bit does for the last few.
        let cut = (length - 32).max(-exponent - 125).max(0);
        let (low, excess) = (low >> cut << cut, (length - 29).max(0));
        let total = (high << (-excess + 10)) + (low >> excess);
        let sticky = (low - (low >> excess << excess)).min(1);
        (total | sticky, exponent - (POINT + 8) + excess, all.exponent)
    }
}

/// A term whose sign is not the addend's is inverted, with no carry to make that a negation.
#[inline(always)]
fn rdna3<W: Word>(step: &Step<W>, addend: Term<W>, format: Element) -> (Signed<W>, Signed<W>, Signed<W>) {
    let [a, b] = step.factors;
    let products = [a[0].times(&b[0]), a[1].times(&b[1])];
    let greatest = products[0].exponent.max(products[1].exponent);
    let leading = if format == Element::F16 { addend.exponent.max(-14) } else { addend.exponent };
    let grid = (greatest - POINT).max(leading - ADDEND_POINT);
    let mut total = addend.significand.abs().floor(grid - addend.exponent + ADDEND_POINT);
    for product in products {
        total = total + (product.significand.abs().floor(grid - product.exponent + POINT) ^ product.sign ^ addend.sign);
    }
    let are_all_zero = greatest.max(addend.exponent).lt(ZERO / 2);
    (total.with_sign(addend.sign).unless(are_all_zero, 0), grid, greatest)
}

/// Sums `count` products, `stride` apart. Each is truncated to some bits after the point, or else rounded down.
#[inline(always)]
fn group<W: Word>(step: &Step<W>, first: usize, stride: usize, count: usize, truncated_to: Option<i32>) -> Group<W> {
    let end = first + stride * (count - 1) + 1;
    let (a, b) = (&step.factors[0][first..end], &step.factors[1][first..end]);
    let (mut exponent, mut sum) = (a[0].exponent + b[0].exponent, step.addend.holding(0));
    let mut n = stride;
    while n < a.len() {
        exponent = exponent.max(a[n].exponent + b[n].exponent);
        n += stride;
    }
    let unused = POINT - truncated_to.unwrap_or(POINT);
    let (grid, mut n) = (exponent + unused, 0);
    while n < a.len() {
        let product = a[n].times(&b[n]);
        let (significand, dropped) = (product.significand, grid - product.exponent);
        let magnitude = significand.abs().floor(dropped);
        sum = match truncated_to {
            Some(_) => (sum + magnitude).unless(significand.lt(0), sum - magnitude),
            None => sum + significand.floor(dropped),
        };
        n += stride;
    }
    Group { exponent, sum: sum << unused }
}
