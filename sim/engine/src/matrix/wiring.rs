//! A product's layouts, worked out into the places that each result reads.

use rustc_hash::FxHashMap;
use waveproof_uop::matrix::{Index, Place, Product};

/// So many pairs of elements of B stay in the first-level cache while the rows of A pass by.
const CACHED_PAIRS: usize = 64;

#[derive(Debug)]
pub(crate) struct Wiring {
    pub product: &'static Product,
    /// The rows of A and the pairs of columns of B, one after another. A matrix that is there twice has each line twice.
    pub(super) lines: [Vec<[Field; 2]>; 2],
    /// For each of those elements.
    pub(super) scale_lanes: Option<[Vec<[u8; 2]>; 2]>,
    pub(super) cells: Vec<Cell>,
    /// Where C, and what follows it, start among the operands.
    pub(super) addend: usize,
    pub(super) extra: usize,
}

/// Where an element is among the operands.
#[derive(Clone, Copy, Debug)]
pub(super) struct Field {
    pub word: u8,
    pub shift: u8,
    pub lane: u8,
    pub slot: u8,
}

/// Two neighbours in a row of C and D, with the numbers of their lines.
#[derive(Debug)]
pub(super) struct Cell {
    pub row: u16,
    pub column: u16,
    pub fields: [Field; 2],
}

impl Wiring {
    pub fn of(product: &'static Product) -> Wiring {
        let (mut lines, mut scale_lanes) = ([Vec::new(), Vec::new()], [Vec::new(), Vec::new()]);
        let first_word = |matrix: usize| (0..matrix).map(|earlier| product.words(earlier)).sum::<usize>();
        let both = |index: Index| [index, Index { column: index.column + 1, ..index }];
        let field = |matrix: usize, index: Index| {
            let Place { lane, slot } = product.place(matrix, index);
            let bit = 32 * first_word(matrix) + slot * product.element(matrix).bits() as usize;
            Field { word: (bit / 32) as u8, shift: (bit % 32) as u8, lane: lane as u8, slot: slot as u8 }
        };
        let mut numbers = [FxHashMap::default(), FxHashMap::default()];
        let mut line = |matrix: usize, index: Index| {
            let next = numbers[matrix].len() as u16;
            *numbers[matrix].entry(product.place(matrix, index)).or_insert_with(|| {
                let elements = (0..product.extents(matrix).depth).map(|depth| Index { depth, ..index });
                lines[matrix].extend(elements.clone().map(|it| both(it).map(|it| field(matrix, it))));
                let scale_lane = |it| product.scale_lane(matrix, it).unwrap_or(0) as u8;
                scale_lanes[matrix].extend(elements.map(|it| both(it).map(scale_lane)));
                next
            })
        };
        let cell = |index: Index| {
            let fields = both(index).map(|it| field(2, it));
            let index = Index { reader: fields[0].lane.into(), ..index };
            Cell { row: line(0, index), column: line(1, index), fields }
        };
        let mut cells: Vec<_> = product.results().step_by(2).map(cell).collect();
        cells.sort_by_key(|cell| usize::from(cell.column) * product.depth / CACHED_PAIRS);
        let scale_lanes = product.scales.is_some().then_some(scale_lanes);
        Wiring { product, lines, scale_lanes, cells, addend: first_word(2), extra: first_word(3) }
    }

    /// What it adds to [`Machine::work`](crate::Machine::work): a product takes about sixteen operations on a row.
    pub fn work(&self) -> u64 {
        (self.cells.len() * self.product.terms()) as u64
    }
}
