//! One register's lanes: a number, a mask, a few stretches of equal lanes, or a grid.

use std::fmt::Write;

use anstyle::Style;
use waveproof_sim::reg::Reg;

use super::{CHANGED, DIM, Look};
use crate::lanes::{Notation, name_lanes, picture, stretches};
use crate::listing::Operand;
use crate::trace::Registers;

/// With more stretches of equal lanes than this, a grid is easier to read.
const MAX_STRETCHES: usize = 4;
/// In a grid, a stretch of equal lanes takes one row if it is at least this long.
const SHORTEST_FOLD: usize = 12;
/// The columns before a value, and before the first cell of a grid.
const VALUE_INDENT: usize = 16;
const GRID_INDENT: usize = 7;

/// Lane masks.
#[derive(Clone, Copy)]
pub(super) struct Marks {
    pub active: u64,
    pub changed: u64,
}

#[derive(Clone, Copy, PartialEq)]
struct Cell {
    value: Option<u64>,
    is_active: bool,
}

pub(super) fn row(out: &mut String, label: &str, name: &str, value: &str) {
    *out += format!("  {label:5} {name:7} {value}").trim_end();
    out.push('\n');
}

impl Look {
    /// Returns whether it took a grid.
    pub(super) fn operand(
        self,
        out: &mut String,
        label: &str,
        operand: &Operand,
        registers: &Registers,
        marks: Marks,
    ) -> bool {
        let (values, lanes) = (registers.values(operand.range), registers.wave.lanes());
        let style = |changed: u64| if changed != 0 { CHANGED } else { Style::new() };
        let mut rows = Vec::new();
        if let Some(lane) = self.lane.filter(|_| operand.is_mask || values.len() > 1) {
            let text = self.one_lane(operand, registers, lane, marks.active);
            let place = if operand.is_mask { String::new() } else { format!("  lane {lane}") };
            rows.push(self.paint(style(marks.changed >> (lane % values.len()) & 1), &text) + &place);
        } else if operand.is_mask {
            let number = Notation::Hex { words: operand.range.count }.show(values[0]);
            for (index, dots) in picture(values[0], lanes).into_iter().enumerate() {
                let number = if index == 0 { number.clone() } else { " ".repeat(number.len()) };
                rows.push(format!("{} {}", self.paint(style(marks.changed), &number), dots.replace("lanes ", "")));
            }
        } else if values.len() == 1 {
            rows.push(self.paint(style(marks.changed), &self.one_lane(operand, registers, 0, !0)));
        } else {
            let notation = self.radix.notation(&values, operand.range.count, operand.float);
            let cell =
                |(&value, lane): (&u64, usize)| Cell { value: Some(value), is_active: marks.active >> lane & 1 == 1 };
            let cells: Vec<Cell> = values.iter().zip(0..).map(cell).collect();
            let stretches = stretches(cells.iter().enumerate());
            if stretches.len() > MAX_STRETCHES {
                row(out, label, &operand.name, if matches!(notation, Notation::Hex { .. }) { "in hex" } else { "" });
                self.grid(out, &cells, notation, marks.changed);
                return true;
            }
            let numbers: Vec<_> = stretches.iter().map(|(lanes, _)| notation.show(values[lanes.start])).collect();
            let width = numbers.iter().map(String::len).max().unwrap_or(0);
            for ((own, cell), number) in stretches.into_iter().zip(numbers) {
                let changed = marks.changed >> own.start & u64::MAX >> (64 - own.len());
                let text = format!("{number:width$}  {}", name_lanes(own, lanes));
                rows.push(match cell.is_active {
                    true => self.paint(style(changed), &text),
                    false => self.paint(DIM, &format!("{text}, inactive")),
                });
            }
        }
        for (index, text) in rows.iter().enumerate() {
            match index {
                0 => row(out, label, &operand.name, text),
                _ => _ = writeln!(out, "{:VALUE_INDENT$}{text}", ""),
            }
        }
        false
    }

    /// A value as one lane sees it, in parentheses if the lane is inactive. A mask is followed by the lane's bit.
    pub(super) fn one_lane(self, operand: &Operand, registers: &Registers, lane: usize, active: u64) -> String {
        let (value, words) = (registers.value(operand.range, lane), operand.range.count);
        match operand.range.first {
            _ if operand.is_mask => format!("{value:#x}, bit {} in lane {lane}", value >> lane & 1),
            Reg::Scc => value.to_string(),
            reg => {
                let text = self.radix.notation(&[value], words, operand.float).show(value);
                if reg.is_vector() && active >> lane & 1 == 0 { format!("({text})") } else { text }
            }
        }
    }

    /// The lane that each lane read.
    pub(super) fn sources(self, out: &mut String, sources: &[Option<u8>]) {
        if let Some(lane) = self.lane {
            return row(out, "from", &sources[lane].map_or("no lane".into(), |source| format!("lane {source}")), "");
        }
        row(out, "from", "lane", "");
        let cells: Vec<_> = sources.iter().map(|lane| Cell { value: lane.map(u64::from), is_active: true }).collect();
        self.grid(out, &cells, Notation::Int { words: 1 }, 0);
    }

    /// As many lanes to a row as fit, and a long stretch of equal lanes as one. Inactive lanes are in parentheses.
    fn grid(self, out: &mut String, cells: &[Cell], notation: Notation, changed: u64) {
        let (mut digits, mut ends) = (String::new(), vec![0]);
        for cell in cells {
            match cell.value {
                Some(value) => notation.write_bare(value, &mut digits),
                None => digits.push('-'),
            }
            ends.push(digits.len());
        }
        let texts: Vec<&str> = ends.windows(2).map(|ends| &digits[ends[0]..ends[1]]).collect();
        let widest = texts.iter().map(|text| text.len()).max().unwrap_or(0);
        let has_inactive = cells.iter().any(|cell| !cell.is_active);
        let room = self.width.saturating_sub(GRID_INDENT) / (widest + 1 + usize::from(has_inactive));
        let per_row = 1 << room.clamp(1, 16).ilog2();

        let mut first = 0;
        while first < cells.len() {
            let equal_from = |start: usize| cells[start..].iter().take_while(|cell| **cell == cells[start]).count();
            let is_folded = equal_from(first) >= SHORTEST_FOLD;
            let row_end = (first / per_row + 1) * per_row;
            let end = match is_folded {
                true => first + equal_from(first),
                false => (first..row_end).find(|&lane| equal_from(lane) >= SHORTEST_FOLD).unwrap_or(row_end),
            };
            let lanes = std::mem::replace(&mut first, end)..end;
            *out += &self.paint(DIM, &format!("{:6}:", lanes.start));
            for lane in lanes.clone().take(if is_folded { 1 } else { per_row }) {
                let (open, close, style) = match cells[lane].is_active {
                    true => (' ', ' ', (changed >> lane & 1 == 1).then_some(CHANGED)),
                    false => ('(', ')', Some(DIM)),
                };
                let style = style.filter(|_| self.colour);
                out.extend(std::iter::repeat_n(' ', widest - texts[lane].len()));
                style.inspect(|style| _ = write!(out, "{style}"));
                out.push(open);
                *out += texts[lane];
                out.extend(has_inactive.then_some(close));
                style.inspect(|style| _ = write!(out, "{style:#}"));
            }
            out.truncate(out.trim_end().len());
            if is_folded {
                *out += &self.paint(DIM, &format!(" in {}", name_lanes(lanes.clone(), cells.len())));
            }
            out.push('\n');
        }
    }
}
