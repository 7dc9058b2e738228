//! Numbers, masks and rows of lanes as text.

use std::fmt::Write;
use std::ops::Range;

use waveproof_sim::uop::Format;

/// How the user wants to read values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Radix {
    /// Floats where the instruction works on them, small integers in decimal, and the rest in hex.
    #[default]
    Auto,
    Hex,
    Int,
    Float,
}

/// How the values of one register are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Hex { words: u8 },
    Int { words: u8 },
    Float(Format),
}

/// Beyond this, a number is more likely a pattern of bits than a quantity.
pub const LARGEST_DECIMAL: u64 = 9999;

impl Radix {
    pub const ALL: [(Radix, &str); 4] =
        [(Radix::Auto, "auto"), (Radix::Hex, "hex"), (Radix::Int, "int"), (Radix::Float, "float")];

    /// `float` is the format in which the instruction takes the values, if any.
    pub fn notation(self, values: &[u64], words: u8, float: Option<Format>) -> Notation {
        let all = |test: &dyn Fn(u64) -> bool| values.iter().all(|&value| test(value));
        // An exponent or a class mask among floats would read as a denormal, and a packed pair as one half.
        let is_plain = |format: Format, value: u64| {
            value == 0 || value > format.fraction_mask() && value.unbounded_shr(format.bits()) == 0
        };
        match (self, float) {
            (Radix::Float, _) => Notation::Float(float.unwrap_or(if words == 2 { Format::F64 } else { Format::F32 })),
            (Radix::Int, _) => Notation::Int { words },
            (Radix::Auto, Some(format)) if all(&|value| is_plain(format, value)) => Notation::Float(format),
            (Radix::Auto, _) if all(&|value| signed(value, words).unsigned_abs() <= LARGEST_DECIMAL) => {
                Notation::Int { words }
            }
            _ => Notation::Hex { words },
        }
    }
}

impl Notation {
    pub fn show(self, value: u64) -> String {
        let mut text = String::from(if matches!(self, Notation::Hex { .. }) { "0x" } else { "" });
        self.write_bare(value, &mut text);
        text
    }

    /// Without `0x`, for a grid in which every number has all its digits.
    pub fn write_bare(self, value: u64, out: &mut String) {
        match self {
            Notation::Hex { words } => {
                let digit = |n: u8| char::from(b"0123456789abcdef"[(value >> (4 * n)) as usize & 15]);
                out.extend((0..8 * words).rev().map(digit));
            }
            Notation::Int { words } => _ = write!(out, "{}", signed(value, words)),
            Notation::Float(Format::F64) => _ = write!(out, "{:?}", f64::from_bits(value)),
            Notation::Float(format) => {
                _ = write!(out, "{:?}", format.decode(value & u64::MAX >> (64 - format.bits())) as f32)
            }
        }
    }
}

fn signed(value: u64, words: u8) -> i64 {
    if words == 1 { (value as i32).into() } else { value as i64 }
}

/// Some lanes of a mask in groups of eight, lowest first, with `#` for a set bit.
pub fn dots(mask: u64, lanes: Range<usize>) -> String {
    let mut text = String::new();
    for lane in lanes.clone() {
        text.extend((lane % 8 == 0 && lane != lanes.start).then_some(' '));
        text.push(if mask >> lane & 1 == 1 { '#' } else { '.' });
    }
    text
}

/// A mask as labelled rows of 32 lanes.
pub fn picture(mask: u64, lanes: usize) -> Vec<String> {
    let row =
        |first: usize| format!("{}  {}", dots(mask, first..first + 32), name_lanes(first..first + 32, usize::MAX));
    (0..lanes).step_by(32).map(row).collect()
}

/// Each stretch of neighbouring lanes that have the same value.
pub fn stretches<T: PartialEq>(values: impl IntoIterator<Item = (usize, T)>) -> Vec<(Range<usize>, T)> {
    let mut stretches: Vec<(Range<usize>, T)> = Vec::new();
    for (lane, value) in values {
        match stretches.last_mut() {
            Some((lanes, same)) if lanes.end == lane && *same == value => lanes.end += 1,
            _ => stretches.push((lane..lane + 1, value)),
        }
    }
    stretches
}

/// `lane 3`, `lanes 4-7` or `every lane`.
pub fn name_lanes(lanes: Range<usize>, all: usize) -> String {
    match lanes.len() {
        1 => format!("lane {}", lanes.start),
        count if count == all => "every lane".to_owned(),
        _ => format!("lanes {}-{}", lanes.start, lanes.end - 1),
    }
}
