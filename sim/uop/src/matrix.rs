//! Matrix products across a wave: their shapes, their formats, and which lane and register hold which element.

use std::fmt;
use std::ops::Range;
use std::sync::{LazyLock, RwLock};

use rustc_hash::FxHashMap;

use crate::{Adder, Bound, Element};

/// D = A × B + C, in each of a few blocks. A has `size` rows and `depth` columns, and D is square.
///
/// [`Op::Matrix`](crate::Op::Matrix) takes the words of A, B and C, then the index of a sparse A or the two scales,
/// and last a word that is 1 to saturate and otherwise 0.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Product {
    pub blocks: usize,
    pub size: usize,
    pub depth: usize,
    pub factors: [Element; 2],
    pub result: Element,
    /// Those of A, of B, and of both C and D.
    pub layouts: [Layout; 3],
    /// A holds only two of each four columns. An index has two bits for each of its lane's elements, to say which.
    pub is_sparse: bool,
    /// Where the scale of each 32 elements of a row of A, or a column of B, is. It is the low byte of its word.
    pub scales: Option<[Layout; 2]>,
    pub sum: Sum,
    /// Whether hardware may round otherwise than `sum` does.
    pub is_approximate: bool,
    /// Modifiers whose effect no source gives. At a bound, they change every result.
    pub undocumented: u32,
}

/// How the products are added, in order of k.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sum {
    /// If it saturates, it does so after each run of so many.
    Integer {
        run: usize,
    },
    Aligned(Adder),
    /// Each run is added to the total with one rounding.
    Fused {
        run: usize,
    },
    /// Each run is added as a tree, in f32 and without denormals.
    Pairwise {
        run: usize,
    },
    /// One at a time, erring as far as an approximation may.
    AtBound(Bound),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Axis {
    Block,
    Row,
    Column,
    /// k: a column of A, or a row of B.
    Depth,
    /// The matrix is there several times, and each result is computed from the copy in its own part of the wave.
    Copy,
}

/// Which bit of which index each bit of a lane's number is, from the lowest.
///
/// The other bits of the indices, in the order depth, column, row, block, count the elements within the lane.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Layout(Vec<(Axis, u32)>);

#[derive(Clone, Copy, Debug, Default)]
pub struct Index {
    pub block: usize,
    pub row: usize,
    pub column: usize,
    pub depth: usize,
    /// The lane of the result that it is for.
    pub reader: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub lane: usize,
    /// Elements are packed into a lane's registers from bit 0 of the first on.
    pub slot: usize,
}

impl Layout {
    pub fn new(runs: impl IntoIterator<Item = (Axis, Range<u32>)>) -> Layout {
        Layout(runs.into_iter().flat_map(|(axis, bits)| bits.map(move |bit| (axis, bit))).collect())
    }

    /// `extents` has the number of values of each index.
    fn place(&self, index: Index, extents: Index) -> Place {
        let of = |index: Index, axis| match axis {
            Axis::Block => index.block,
            Axis::Row => index.row,
            Axis::Column => index.column,
            Axis::Depth => index.depth,
            Axis::Copy => index.reader,
        };
        let number = |bits: &mut dyn Iterator<Item = (Axis, u32)>| {
            bits.zip(0..).fold(0, |number, ((axis, bit), place)| number | (of(index, axis) >> bit & 1) << place)
        };
        let axes = [Axis::Depth, Axis::Column, Axis::Row, Axis::Block].into_iter();
        let all = axes.flat_map(|axis| (0..of(extents, axis).ilog2()).map(move |bit| (axis, bit)));
        Place { lane: number(&mut self.0.iter().copied()), slot: number(&mut all.filter(|it| !self.0.contains(it))) }
    }
}

impl Product {
    /// How many products each result sums.
    pub fn terms(&self) -> usize {
        if self.is_sparse { self.depth / 2 } else { self.depth }
    }

    /// At a bound, undocumented modifiers flip these bits of each result, so that it equals no other form's.
    pub fn flipped_bits(&self) -> u32 {
        if self.is_approximate { 0 } else { self.undocumented }
    }

    /// The format of A, B or C.
    pub fn element(&self, matrix: usize) -> Element {
        [self.factors[0], self.factors[1], self.result][matrix]
    }

    /// How far the indices of A, B or C go. For a sparse A, the depth counts the elements that it holds.
    pub fn extents(&self, matrix: usize) -> Index {
        let (size, block) = (self.size, self.blocks);
        let (row, column, depth) = [(size, 1, self.terms()), (1, size, self.depth), (size, size, 1)][matrix];
        Index { block, row, column, depth, reader: 1 }
    }

    pub fn place(&self, matrix: usize, index: Index) -> Place {
        self.layouts[matrix].place(index, self.extents(matrix))
    }

    /// The lane that has the scale for an element of A or B.
    pub fn scale_lane(&self, matrix: usize, index: Index) -> Option<usize> {
        Some(self.scales.as_ref()?[matrix].place(index, self.extents(matrix)).lane)
    }

    /// How many elements of A, B or C a lane holds.
    pub fn slots(&self, matrix: usize) -> usize {
        let Index { block, row, column, depth, .. } = self.extents(matrix);
        (block * row * column * depth) >> self.layouts[matrix].0.iter().filter(|(axis, _)| *axis != Axis::Copy).count()
    }

    pub fn words(&self, matrix: usize) -> usize {
        (self.slots(matrix) * self.element(matrix).bits() as usize).div_ceil(32)
    }

    /// The elements of D, row by row.
    pub fn results(&self) -> impl Iterator<Item = Index> + use<> {
        let size = self.size;
        (0..self.blocks * size * size).map(move |n| Index {
            block: n / size / size,
            row: n / size % size,
            column: n % size,
            ..Index::default()
        })
    }

    pub fn id(&self) -> ProductId {
        if let Some(&id) = PRODUCTS.read().expect("nothing panics under the lock").ids.get(self) {
            return id;
        }
        let Products { ids, all } = &mut *PRODUCTS.write().expect("nothing panics under the lock");
        *ids.entry(self.clone()).or_insert_with(|| {
            all.push(Box::leak(Box::new(self.clone())));
            ProductId(all.len() as u32 - 1)
        })
    }
}

/// A [`Product`] that is small enough to be part of a micro-op. There are only as many as instructions have forms.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ProductId(u32);

#[derive(Default)]
struct Products {
    ids: FxHashMap<Product, ProductId>,
    all: Vec<&'static Product>,
}

static PRODUCTS: LazyLock<RwLock<Products>> = LazyLock::new(RwLock::default);

impl ProductId {
    pub fn get(self) -> &'static Product {
        PRODUCTS.read().expect("nothing panics under the lock").all[self.0 as usize]
    }

    pub(crate) fn at_bound(self, bound: Bound) -> ProductId {
        let product = self.get();
        let sum = if product.result.is_float() { Sum::AtBound(bound) } else { product.sum };
        Product { sum, is_approximate: false, ..product.clone() }.id()
    }
}

impl fmt::Debug for ProductId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Product { size, depth, factors: [a, b], result, .. } = self.get();
        write!(f, "{result}_{size}x{size}x{depth}_{a}_{b}")
    }
}
