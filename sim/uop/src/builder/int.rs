//! Integers of one to four words, as expressions.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Shl, Shr, Sub};

use crate::{Bit, Builder, Folding, Id, KnownBits, Op};

const MAX_WORDS: usize = 4;

/// Arithmetic wraps. The left operand's signedness decides comparisons and right shifts, and the narrower of two
/// operands is extended by its own.
#[derive(Clone, Copy, Debug)]
pub struct Int<'b> {
    builder: &'b Builder,
    words: [Id; MAX_WORDS],
    len: u8,
    signed: bool,
}

/// An [`Int`], or a number that takes the type of the operand beside it.
pub trait IntoInt<'b>: Copy {
    fn as_int(self) -> Option<Int<'b>>;
    fn like(self, other: Int<'b>) -> Int<'b>;
}

impl<'b> IntoInt<'b> for Int<'b> {
    fn as_int(self) -> Option<Int<'b>> {
        Some(self)
    }

    fn like(self, _: Int<'b>) -> Int<'b> {
        self
    }
}

impl<'b> IntoInt<'b> for u64 {
    fn as_int(self) -> Option<Int<'b>> {
        None
    }

    fn like(self, other: Int<'b>) -> Int<'b> {
        other.rebuild(other.len(), |n| other.builder.word(self.unbounded_shr(32 * n as u32) as u32))
    }
}

impl<'b> Int<'b> {
    /// An unsigned word.
    pub fn new(builder: &'b Builder, id: Id) -> Int<'b> {
        Int { builder, words: [id; MAX_WORDS], len: 1, signed: false }
    }

    /// An unsigned integer, lowest word first.
    pub fn from_words(builder: &'b Builder, words: impl IntoIterator<Item = Id>) -> Int<'b> {
        let mut int = Int { builder, words: Default::default(), len: 0, signed: false };
        for word in words {
            int.words[int.len()] = word;
            int.len += 1;
        }
        int
    }

    pub fn builder(self) -> &'b Builder {
        self.builder
    }

    /// The node of the lowest word.
    pub fn id(self) -> Id {
        self.words[0]
    }

    /// The width in words.
    #[expect(clippy::len_without_is_empty, reason = "an integer is never empty")]
    pub fn len(self) -> usize {
        self.len.into()
    }

    pub fn width(self) -> u32 {
        32 * u32::from(self.len)
    }

    /// The value, if it is a constant of at most two words.
    pub fn constant(self) -> Option<u64> {
        let graph = self.builder.graph();
        let words = Some(&self.words[..self.len()]).filter(|words| words.len() <= 2)?;
        words.iter().rev().try_fold(0, |high, &word| Some(high << 32 | graph.constant(word)?))
    }

    /// What is known of the lowest word.
    pub fn known(self) -> KnownBits {
        self.builder.graph()[self.id()].known
    }

    pub fn is_signed(self) -> bool {
        self.signed
    }

    pub fn with_sign(self, signed: bool) -> Self {
        Int { signed, ..self }
    }

    pub fn signed(self) -> Self {
        self.with_sign(true)
    }

    pub fn unsigned(self) -> Self {
        self.with_sign(false)
    }

    /// Word `n`, unsigned. Past the top it is the extension.
    #[inline]
    pub fn word(self, n: usize) -> Self {
        if n < self.len() { Int::new(self.builder, self.words[n]) } else { self.extension() }
    }

    fn extension(self) -> Self {
        if self.signed { (self.word(self.len() - 1).signed() >> 31).unsigned() } else { self.builder.word(0) }
    }

    pub fn words(self) -> impl DoubleEndedIterator<Item = Self> {
        (0..self.len()).map(move |n| self.word(n))
    }

    /// Truncates or extends to `len` words.
    pub fn resize(self, len: usize) -> Self {
        if len == self.len() { self } else { self.rebuild(len, |n| self.word(n)) }
    }

    /// Extends to two words.
    pub fn long(self) -> Self {
        self.resize(2)
    }

    /// Puts `high` above these words.
    pub fn join(self, high: Self) -> Self {
        Int::from_words(self.builder, self.words().chain(high.words()).map(Int::id))
    }

    /// Two words as one [`Type::Double`](crate::Type::Double) node, or else the one word's node.
    pub fn packed(self) -> Id {
        if self.len == 2 { self.builder.add(Op::Join, &self.words[..2]) } else { self.id() }
    }

    /// The inverse of [`Int::packed`].
    pub fn unpack(builder: &'b Builder, id: Id) -> Self {
        let ty = builder.graph()[id].ty;
        match ty {
            crate::Type::Double => Int::from_words(builder, [Op::Low, Op::High].map(|half| builder.add(half, &[id]))),
            _ => Int::new(builder, id),
        }
    }

    /// `width` bits from `offset` up, zero- or sign-extended as the type says.
    pub fn field(self, offset: u32, width: u32) -> Self {
        let above = self.width() - offset - width;
        match self.signed || above == 0 {
            true => self << u64::from(above) >> u64::from(above + offset),
            false => self >> u64::from(offset) & (u64::MAX >> (64 - width)),
        }
    }

    pub fn byte(self, n: u32) -> Self {
        self.field(8 * n, 8)
    }

    pub fn half(self, n: u32) -> Self {
        self.field(16 * n, 16)
    }

    /// Replaces `width` bits from `offset` up with the low bits of `value`.
    pub fn with_field(self, offset: u32, width: u32, value: impl IntoInt<'b>) -> Self {
        let mask = u64::MAX >> (64 - width);
        self & !(mask << offset) | (value.like(self).resize(self.len()) & mask) << u64::from(offset)
    }

    /// Bit `n`, modulo the width.
    pub fn bit(self, n: impl IntoInt<'b>) -> Bit<'b> {
        ((self >> n).word(0) & 1).ne(0)
    }

    pub fn is_negative(self) -> Bit<'b> {
        self.word(self.len() - 1).signed().lt(0)
    }

    pub fn eq(self, other: impl IntoInt<'b>) -> Bit<'b> {
        let (a, b) = self.align(other);
        let equal = |n: usize| a.word(n).test(Op::Equal, b.word(n));
        (1..a.len()).fold(equal(0), |lower, n| lower & equal(n))
    }

    pub fn ne(self, other: impl IntoInt<'b>) -> Bit<'b> {
        !self.eq(other)
    }

    pub fn lt(self, other: impl IntoInt<'b>) -> Bit<'b> {
        let (a, b) = self.align(other);
        let less = |n: usize| a.word(n).test(Op::Less { signed: a.signed && n + 1 == a.len() }, b.word(n));
        (1..a.len()).fold(less(0), |lower, n| less(n) | a.word(n).eq(b.word(n)) & lower)
    }

    pub fn gt(self, other: impl IntoInt<'b>) -> Bit<'b> {
        let (a, b) = self.align(other);
        b.lt(a)
    }

    pub fn le(self, other: impl IntoInt<'b>) -> Bit<'b> {
        !self.gt(other)
    }

    pub fn ge(self, other: impl IntoInt<'b>) -> Bit<'b> {
        !self.lt(other)
    }

    pub fn min(self, other: impl IntoInt<'b>) -> Self {
        self.lt(other).select(self, other)
    }

    pub fn max(self, other: impl IntoInt<'b>) -> Self {
        self.gt(other).select(self, other)
    }

    pub fn abs(self) -> Self {
        self.is_negative().select(-self, self)
    }

    /// Clamps to the range of a narrower type, of at most 32 bits.
    pub fn saturate(self, bits: u32, signed: bool) -> Self {
        let max = (1u64 << (bits - u32::from(signed))) - 1;
        let floored = if self.signed { self.max(if signed { !max } else { 0 }) } else { self };
        floored.min(max)
    }

    /// The sum, and the carry out of its top bit.
    pub fn carrying_add(self, other: impl IntoInt<'b>, mut carry: Bit<'b>) -> (Self, Bit<'b>) {
        let (a, b) = self.align(other);
        let sum = a.rebuild(a.len(), |n| {
            let (x, y) = (a.word(n), b.word(n));
            let partial = x.apply(Op::Add, y);
            let whole = partial.apply(Op::Add, carry.int());
            // Comparing with the later node gives a + b and b + a the same carry.
            carry = partial.lt(if x.id() > y.id() { x } else { y }) | whole.lt(partial);
            whole
        });
        (sum, carry)
    }

    /// The difference, and the borrow out of its top bit.
    pub fn borrowing_sub(self, other: impl IntoInt<'b>, mut borrow: Bit<'b>) -> (Self, Bit<'b>) {
        let (a, b) = self.align(other);
        let difference = a.rebuild(a.len(), |n| {
            let (partial, taken) = (a.word(n).apply(Op::Sub, b.word(n)), borrow.int());
            borrow = a.word(n).lt(b.word(n)) | partial.lt(taken);
            partial.apply(Op::Sub, taken)
        });
        (difference, borrow)
    }

    /// The two-word product of two words.
    pub fn widening_mul(self, other: Self) -> Self {
        self.apply(Op::Mul, other).join(self.apply(Op::MulHi { signed: self.signed }, other)).with_sign(self.signed)
    }

    pub fn count_ones(self) -> Self {
        self.words().map(|word| word.apply_unary(Op::CountOnes)).fold(self.builder.word(0), Add::add)
    }

    /// The width if no bit is set.
    pub fn leading_zeros(self) -> Self {
        Int::count_zeros(self.words(), Op::LeadingZeros)
    }

    /// The width if no bit is set.
    pub fn trailing_zeros(self) -> Self {
        Int::count_zeros(self.words().rev(), Op::TrailingZeros)
    }

    pub fn reverse_bits(self) -> Self {
        self.rebuild(self.len(), |n| self.word(self.len() - 1 - n).apply_unary(Op::Reverse))
    }

    /// This lane's bit of a uniform mask, which is as wide as the wave.
    pub fn lane_bit(self) -> Bit<'b> {
        let node = self.builder.graph()[self.id()];
        if self.len == 1 && node.op == (Op::Ballot { word: 0 }) && self.builder.folding() == Folding::On {
            return Bit::new(self.builder, node.args()[0]);
        }
        self.test(Op::LaneBit, self.word(self.len() - 1))
    }

    /// This value in another lane, modulo the wave size.
    pub fn read_lane(self, lane: Self) -> Self {
        self.rebuild(self.len(), |n| self.word(n).apply(Op::ReadLane, lane))
    }

    /// Entry `self` of a table, or zero past its end.
    pub fn lookup(self, table: impl IntoIterator<Item = Self>) -> Self {
        let entries = table.into_iter().zip(0..);
        entries.fold(self.builder.word(0), |rest, (entry, index)| self.eq(index).select(entry, rest))
    }

    /// Applies `f` to the nodes of corresponding words.
    pub(crate) fn zip(self, other: impl IntoInt<'b>, f: impl Fn(Id, Id) -> Id) -> Self {
        let (a, b) = self.align(other);
        a.rebuild(a.len(), |n| Int::new(a.builder, f(a.words[n], b.words[n])))
    }

    fn align(self, other: impl IntoInt<'b>) -> (Self, Self) {
        let other = other.like(self);
        let len = self.len().max(other.len());
        (self.resize(len), other.resize(len).with_sign(self.signed))
    }

    fn rebuild(self, len: usize, mut word: impl FnMut(usize) -> Self) -> Self {
        Int::from_words(self.builder, (0..len).map(|n| word(n).id())).with_sign(self.signed)
    }

    /// A micro-op on the lowest words.
    fn apply(self, op: Op, other: Self) -> Self {
        Int::new(self.builder, self.builder.add(op, &[self.id(), other.id()]))
    }

    fn apply_unary(self, op: Op) -> Self {
        Int::new(self.builder, self.builder.add(op, &[self.id()]))
    }

    fn test(self, op: Op, other: Self) -> Bit<'b> {
        Bit::new(self.builder, self.apply(op, other).id())
    }

    /// `words` run towards the end that the count starts from.
    fn count_zeros(mut words: impl Iterator<Item = Self>, op: Op) -> Self {
        let farthest = words.next().expect("an integer has a word").apply_unary(op);
        words.fold(farthest, |rest, word| word.eq(0).select(rest + 32, word.apply_unary(op)))
    }

    fn wrapping_add(self, other: impl IntoInt<'b>) -> Self {
        match self.align(other) {
            (a, b) if a.len == 1 => a.apply(Op::Add, b).with_sign(a.signed),
            (a, b) => a.carrying_add(b, self.builder.bit(false)).0,
        }
    }

    fn wrapping_sub(self, other: impl IntoInt<'b>) -> Self {
        match self.align(other) {
            (a, b) if a.len == 1 => a.apply(Op::Sub, b).with_sign(a.signed),
            (a, b) => a.borrowing_sub(b, self.builder.bit(false)).0,
        }
    }

    fn wrapping_mul(self, other: impl IntoInt<'b>) -> Self {
        let (a, b) = self.align(other);
        let partial_product = |(i, j): (usize, usize)| {
            let product = a.word(i).widening_mul(b.word(j));
            a.rebuild(a.len(), |n| n.checked_sub(i + j).map_or(a.builder.word(0), |n| product.word(n)))
        };
        let pairs = (0..a.len()).flat_map(|i| (0..a.len() - i).map(move |j| (i, j)));
        pairs.map(partial_product).reduce(Add::add).expect("an integer has a word")
    }

    /// Shifts by bits within words, then by one word and by two. The amount counts modulo the width.
    fn shift(self, amount: impl IntoInt<'b>, left: bool) -> Self {
        let amount = amount.like(self.word(0)).word(0);
        let top = if self.signed { Op::Ashr } else { Op::Lshr };
        // Two shifts, so that an amount of zero brings nothing in from the neighbour.
        let spill = |word: Self, op| match amount.constant() {
            Some(by) if by % 32 != 0 => word.apply(op, -amount),
            _ => word.apply(op, self.builder.word(1)).apply(op, !amount),
        };
        let mut shifted = self.rebuild(self.len(), |n| match (left, self.word(n)) {
            (true, word) if n == 0 => word.apply(Op::Shl, amount),
            (true, word) => word.apply(Op::Shl, amount) | spill(self.word(n - 1), Op::Lshr),
            (false, word) if n + 1 == self.len() => word.apply(top, amount),
            (false, word) => word.apply(Op::Lshr, amount) | spill(self.word(n + 1), Op::Shl),
        });
        for step in [1, 2].into_iter().filter(|&step| step < self.len()) {
            let moved = shifted.rebuild(self.len(), |n| match left {
                true => n.checked_sub(step).map_or(self.builder.word(0), |n| shifted.word(n)),
                false if n + step < self.len() => shifted.word(n + step),
                false => self.word(self.len()),
            });
            shifted = (amount & (32 * step as u64)).ne(0).select(moved, shifted);
        }
        shifted
    }
}

impl Not for Int<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.rebuild(self.len(), |n| self.word(n).apply_unary(Op::Not))
    }
}

impl Neg for Int<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        0.like(self) - self
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident |$a:ident, $b:ident| $body:expr;)*) => {$(
        impl<'b, T: IntoInt<'b>> $trait<T> for Int<'b> {
            type Output = Self;

            fn $method(self, $b: T) -> Self {
                let $a = self;
                $body
            }
        }
    )*};
}

operators! {
    Add add |a, b| a.wrapping_add(b);
    Sub sub |a, b| a.wrapping_sub(b);
    Mul mul |a, b| a.wrapping_mul(b);
    Shl shl |a, b| a.shift(b, true);
    Shr shr |a, b| a.shift(b, false);
    BitAnd bitand |a, b| a.zip(b, |x, y| a.builder.add(Op::And, &[x, y]));
    BitOr bitor |a, b| a.zip(b, |x, y| a.builder.add(Op::Or, &[x, y]));
    BitXor bitxor |a, b| a.zip(b, |x, y| a.builder.add(Op::Xor, &[x, y]));
}
