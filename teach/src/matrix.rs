//! Which lane and register hold which element of a matrix instruction's operands.

use std::collections::{BTreeMap, BTreeSet};

use waveproof_sim::asm::{Instruction, OperandKind};
use waveproof_sim::isa;
use waveproof_sim::reg::RegRange;
use waveproof_sim::target::Target;
use waveproof_sim::uop::Element;
use waveproof_sim::uop::matrix::Index;

use crate::lanes::name_lanes;
use crate::trace::Registers;

/// An example shows so many of a matrix's rows and columns.
const CORNER: [usize; 2] = [4, 8];

/// A, B, C or D.
pub struct Map {
    pub name: char,
    /// Whether it is a D that is also C.
    pub accumulates: bool,
    pub element: Element,
    pub registers: RegRange,
    /// Its blocks, rows and columns. A sparse A has only the columns that it keeps.
    pub shape: [usize; 3],
    pub is_sparse: bool,
    /// Block by block and row by row, where each copy of an element is.
    pub cells: Vec<Vec<Cell>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Cell {
    pub lane: usize,
    /// Counted from bit 0 of the first register.
    pub bit: usize,
}

impl Map {
    /// None, unless it is a matrix instruction.
    pub fn all(instruction: &Instruction, target: Target) -> Vec<Map> {
        let Some(product) = isa::product(instruction, target) else { return Vec::new() };
        let accumulates = product.is_sparse || instruction.operands[3].kind == instruction.operands[0].kind;
        let map = |(matrix, name, operand): (usize, char, usize)| {
            let OperandKind::Regs(registers) = instruction.operands[operand].kind else { return None };
            let (element, size) = (product.element(matrix), product.size);
            let shape @ [blocks, rows, columns] = match matrix {
                0 => [product.blocks, size, product.terms()],
                1 => [product.blocks, product.depth, size],
                _ => [product.blocks, size, size],
            };
            let half = isa::spread_half(instruction, target).filter(|_| matrix == 2);
            let copies = |n: usize| {
                let (block, row, column) = (n / columns / rows, n / columns % rows, n % columns);
                let depth = if matrix == 0 { column } else { row };
                let mut cells: Vec<Cell> = (0..target.wave().lanes())
                    .step_by(16)
                    .map(|reader| product.place(matrix, Index { block, row, column, depth, reader }))
                    .map(|place| Cell {
                        lane: place.lane,
                        bit: half
                            .map_or(place.slot * element.bits() as usize, |half| 32 * place.slot + 16 * half as usize),
                    })
                    .collect();
                cells.dedup();
                cells
            };
            let cells = (0..blocks * rows * columns).map(copies).collect();
            let (accumulates, is_sparse) = (accumulates && name == 'D', product.is_sparse && matrix == 0);
            Some(Map { name, accumulates, element, registers, shape, is_sparse, cells })
        };
        let operands = [(0, 'A', 1), (1, 'B', 2), (2, 'C', 3), (2, 'D', 0)];
        operands.into_iter().filter(|&(_, name, _)| name != 'C' || !accumulates).filter_map(map).collect()
    }

    /// The value of an element's bits.
    pub fn number(&self, bits: u64) -> String {
        let unused = 64 - self.element.bits();
        match self.element {
            Element::F64 => format!("{:?}", f64::from_bits(bits)),
            element if element.is_float() => format!("{:?}", element.decode(bits) as f32),
            element if element.is_unsigned() => bits.to_string(),
            _ => ((bits << unused) as i64 >> unused).to_string(),
        }
    }

    /// The values in the first rows and columns of its first block.
    pub fn corner(&self, registers: &Registers) -> Vec<String> {
        let [_, rows, columns] = self.shape;
        let value = |Cell { lane, bit }: Cell| {
            let words = self.registers.regs().skip(bit / 32).take(2).map(|reg| registers.value(reg.into(), lane));
            let bits = words.zip([0, 32]).map(|(word, shift)| word << shift).sum::<u64>() >> (bit % 32);
            self.number(bits & u64::MAX >> (64 - self.element.bits()))
        };
        let row = |row: &[Vec<Cell>]| row.iter().take(CORNER[1]).map(|copies| value(copies[0])).collect();
        aligned(&self.cells.chunks(columns).take(rows.min(CORNER[0])).map(row).collect::<Vec<_>>())
    }

    pub fn title(&self) -> String {
        let [blocks, rows, columns] = self.shape;
        let blocks = if blocks > 1 { format!("{blocks} blocks of ") } else { String::new() };
        let kept = if self.is_sparse { ", which the index spreads over twice the columns" } else { "" };
        let name = if self.accumulates { "C and D".to_owned() } else { self.name.to_string() };
        format!("{name}: {blocks}{rows} x {columns} {}{kept}", self.element)
    }

    /// A table of registers against runs of lanes. Within a run, `n` counts the rows of A or the columns of the others.
    pub fn table(&self) -> Vec<String> {
        let [blocks, rows, columns] = self.shape;
        let run = if self.name == 'A' { rows } else { columns };
        let mut held: BTreeMap<(usize, usize), (usize, Vec<usize>)> = BTreeMap::new();
        for (n, copies) in self.cells.iter().enumerate() {
            let other = if self.name == 'A' { n % columns } else { n / columns % rows };
            for cell in copies.iter().filter(|cell| cell.lane % run == 0) {
                held.entry((cell.bit / 32, cell.lane)).or_insert((n / columns / rows, Vec::new())).1.push(other);
            }
        }
        let text = |word: usize, lane: usize| {
            let Some((block, others)) = held.get(&(word, lane)) else { return "-".to_owned() };
            let block = if blocks > 1 { block.to_string() } else { String::new() };
            let span = match others[..] {
                [first, .., last] => format!("{first}:{last}"),
                _ => others[0].to_string(),
            };
            if self.name == 'A' { format!("A{block}[n][{span}]") } else { format!("{}{block}[{span}][n]", self.name) }
        };
        let (words, lanes): (BTreeSet<usize>, BTreeSet<usize>) = held.keys().copied().unzip();
        let heading = lanes.iter().map(|&lane| name_lanes(lane..lane + run, usize::MAX));
        let mut table = vec![[String::new()].into_iter().chain(heading).collect::<Vec<_>>()];
        for (word, reg) in self.registers.regs().enumerate().filter(|(word, _)| words.contains(word)) {
            let name = if self.element.bits() == 64 { RegRange { first: reg, count: 2 } } else { reg.into() };
            table.push([name.to_string()].into_iter().chain(lanes.iter().map(|&lane| text(word, lane))).collect());
        }
        if lanes.len() > 4 {
            table = (0..=lanes.len()).map(|n| table.iter().map(|row| row[n].clone()).collect()).collect();
        }
        aligned(&table)
    }
}

/// What a sparse instruction's index, or a scaled one's scales, belong to.
pub fn further_operands(instruction: &Instruction, target: Target) -> Vec<String> {
    let Some(product) = isa::product(instruction, target) else { return Vec::new() };
    let index = "The index has two bits for each element of A in its lane: which of four rows of B that meets.";
    let lane_of = |depth| product.scale_lane(0, Index { block: 0, row: 0, column: 0, depth, reader: 0 });
    let depths: Vec<usize> = (0..product.depth).collect();
    let scales = depths.chunk_by(|&a, &b| lane_of(a) == lane_of(b)).filter_map(|run| {
        let (lane, span) = (lane_of(run[0])?, format!("{}:{}", run[0], run[run.len() - 1]));
        Some(format!(
            "The scales in {} are those of A[n][{span}] and B[{span}][n].",
            name_lanes(lane..lane + product.size, usize::MAX)
        ))
    });
    product.is_sparse.then(|| index.to_owned()).into_iter().chain(scales).collect()
}

fn aligned(table: &[Vec<String>]) -> Vec<String> {
    let width = |n: usize| table.iter().map(|row| row[n].len()).max().unwrap_or(0) + 2;
    let line =
        |row: &Vec<String>| row.iter().enumerate().map(|(n, text)| format!("{text:0$}", width(n))).collect::<String>();
    table.iter().map(|row| line(row).trim_end().to_owned()).collect()
}
