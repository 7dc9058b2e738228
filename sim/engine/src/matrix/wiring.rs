//! A product's layouts, worked out into the places that each result reads.

use rustc_hash::FxHashMap;
use waveproof_uop::matrix::{Index, Place, Product};

#[derive(Debug)]
pub(crate) struct Wiring {
    pub product: &'static Product,
    /// The rows of A and the columns of B, one after another. A matrix that is there twice has each line twice.
    pub(super) lines: [Vec<Place>; 2],
    /// For each of those elements.
    pub(super) scale_lanes: Option<[Vec<usize>; 2]>,
    pub(super) cells: Vec<Cell>,
    /// Where A, B, C and what follows them start among the operands.
    pub(super) first_words: [usize; 4],
}

/// An element of C and D, with the numbers of its lines.
#[derive(Debug)]
pub(super) struct Cell {
    pub row: usize,
    pub column: usize,
    pub place: Place,
}

impl Wiring {
    pub fn of(product: &'static Product) -> Wiring {
        let (mut lines, mut scale_lanes) = ([Vec::new(), Vec::new()], [Vec::new(), Vec::new()]);
        let mut numbers = [FxHashMap::default(), FxHashMap::default()];
        let mut line = |matrix: usize, index: Index| {
            let next = numbers[matrix].len();
            *numbers[matrix].entry(product.place(matrix, index)).or_insert_with(|| {
                let elements = (0..product.extents(matrix).depth).map(|depth| Index { depth, ..index });
                lines[matrix].extend(elements.clone().map(|it| product.place(matrix, it)));
                scale_lanes[matrix].extend(elements.filter_map(|it| product.scale_lane(matrix, it)));
                next
            })
        };
        let cell = |index: Index| {
            let place = product.place(2, index);
            let index = Index { reader: place.lane, ..index };
            Cell { row: line(0, index), column: line(1, index), place }
        };
        let cells = product.results().map(cell).collect();
        let first_words = [0, 1, 2, 3].map(|matrix| (0..matrix).map(|earlier| product.words(earlier)).sum());
        Wiring { product, lines, scale_lanes: product.scales.is_some().then_some(scale_lanes), cells, first_words }
    }

    /// What it adds to [`Machine::work`](crate::Machine::work): a product takes about sixteen operations on a row.
    pub fn work(&self) -> u64 {
        (self.cells.len() * self.product.terms() / 2) as u64
    }
}
