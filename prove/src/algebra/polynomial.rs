//! Polynomials with integer coefficients. An operation whose result would be too large gives `None`.

use std::ops::RangeInclusive;

const MAX_DEGREE: usize = 4;
const MAX_MONOMIALS: usize = 256;

/// A variable, numbered from one.
pub type Atom = u32;

/// Atoms in falling order, padded with zeros.
type Monomial = [Atom; MAX_DEGREE];
const ONE: Monomial = [0; MAX_DEGREE];

/// Monomials in rising order, each with a coefficient other than zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Polynomial(Vec<(Monomial, i128)>);

impl Polynomial {
    pub fn constant(value: i128) -> Polynomial {
        Polynomial((value != 0).then_some((ONE, value)).into_iter().collect())
    }

    pub fn atom(atom: Atom) -> Polynomial {
        Polynomial(vec![([atom, 0, 0, 0], 1)])
    }

    pub fn monomials(&self) -> usize {
        self.0.len()
    }

    /// The part without atoms.
    pub fn offset(&self) -> i128 {
        self.0.first().filter(|(monomial, _)| *monomial == ONE).map_or(0, |&(_, value)| value)
    }

    pub fn without_offset(&self) -> Polynomial {
        Polynomial(self.0.iter().copied().filter(|(monomial, _)| *monomial != ONE).collect())
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.0.iter().all(|(monomial, _)| *monomial == ONE).then(|| self.offset())
    }

    /// The atoms that are added once, by themselves.
    pub fn summands(&self) -> impl Iterator<Item = Atom> {
        let alone = self.0.iter().filter(|(monomial, factor)| *factor == 1 && monomial[0] != 0 && monomial[1] == 0);
        alone.map(|(monomial, _)| monomial[0])
    }

    /// The highest power of two that divides all but the offset.
    pub fn common_zeros(&self) -> u32 {
        self.without_offset().0.iter().fold(0, |all, (_, factor)| all | factor).trailing_zeros()
    }

    /// `self + factor × other`
    pub fn plus(&self, factor: i128, other: &Polynomial) -> Option<Polynomial> {
        let scaled = other.0.iter().map(|&(monomial, own)| Some((monomial, own.checked_mul(factor)?)));
        Polynomial::collect(self.0.iter().copied().map(Some).chain(scaled))
    }

    pub fn scaled(&self, factor: i128) -> Option<Polynomial> {
        Polynomial::default().plus(factor, self)
    }

    pub fn times(&self, other: &Polynomial) -> Option<Polynomial> {
        let product = |(a, x): (Monomial, i128), (b, y): (Monomial, i128)| {
            let mut atoms = [a, b];
            let atoms = atoms.as_flattened_mut();
            atoms.sort_unstable_by(|a, b| b.cmp(a));
            Some((*atoms.first_chunk().filter(|_| atoms[MAX_DEGREE] == 0)?, x.checked_mul(y)?))
        };
        if self.0.len() * other.0.len() > MAX_MONOMIALS {
            return None;
        }
        Polynomial::collect(self.0.iter().flat_map(|&a| other.0.iter().map(move |&b| product(a, b))))
    }

    /// The `(quotient, rest)` for which this is 2^bits × quotient + rest. The rest's offset is not negative, and its
    /// other coefficients are as near to zero as can be.
    pub fn divide(&self, bits: u32) -> (Polynomial, Polynomial) {
        let parts = self.0.iter().map(|&(monomial, factor)| {
            let rest = factor & ((1 << bits) - 1);
            let rounds_up = i128::from(monomial != ONE && 2 * rest > 1 << bits);
            [(monomial, (factor >> bits) + rounds_up), (monomial, rest - (rounds_up << bits))]
        });
        let part =
            |n: usize| Polynomial(parts.clone().map(|pair| pair[n]).filter(|(_, factor)| *factor != 0).collect());
        (part(0), part(1))
    }

    /// Bounds on its value, given those of the atoms.
    pub fn range(&self, of_atom: impl Fn(Atom) -> RangeInclusive<i128>) -> Option<RangeInclusive<i128>> {
        self.0.iter().try_fold(0..=0, |sum: RangeInclusive<i128>, &(monomial, factor)| {
            let mut atoms = monomial.into_iter().filter(|&atom| atom != 0).map(&of_atom);
            let (low, high) = atoms.try_fold((factor, factor), |(low, high), range| {
                let by = |end: i128| Some([low.checked_mul(end)?, high.checked_mul(end)?]);
                let corners = [by(*range.start())?, by(*range.end())?];
                Some((*corners.as_flattened().iter().min()?, *corners.as_flattened().iter().max()?))
            })?;
            Some(sum.start().checked_add(low)?..=sum.end().checked_add(high)?)
        })
    }

    fn collect(parts: impl Iterator<Item = Option<(Monomial, i128)>>) -> Option<Polynomial> {
        let mut parts: Vec<_> = parts.collect::<Option<_>>()?;
        parts.sort_by_key(|&(monomial, _)| monomial);
        let mut sum = Vec::with_capacity(parts.len());
        for like in parts.chunk_by(|a, b| a.0 == b.0) {
            let factor = like.iter().try_fold(0i128, |sum, &(_, factor)| sum.checked_add(factor))?;
            sum.extend((factor != 0).then_some((like[0].0, factor)));
        }
        (sum.len() <= MAX_MONOMIALS).then_some(Polynomial(sum))
    }
}
