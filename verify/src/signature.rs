//! What an LLVM function's `define` line says of its result, and where the calling convention puts that.

use waveproof_sim::diagnostic::{Diagnostic, Source};
use waveproof_sim::reg::Reg;
use waveproof_sim::target::{Generation, Target};
use waveproof_sim::uop::Format;

use crate::contract::{Convention, Kind, Returned};

/// A callable function returns anything larger through memory.
const RETURN_VGPRS: usize = 32;
const MAX_ELEMENTS: usize = 1 << 16;
const MAX_NESTING: usize = 64;

#[derive(Clone, Debug)]
pub struct Signature {
    pub kind: Kind,
    pub convention: Convention,
    pub results: Vec<Returned>,
    /// Whether the function itself writes single lanes, and so may change inactive ones.
    pub writes_lanes: bool,
}

/// A scalar, or a vector of them.
#[derive(Clone, Copy)]
struct Leaf {
    count: usize,
    bits: u32,
    is_float: bool,
    format: Option<Format>,
}

impl Signature {
    /// The signature of the function with this name or, for a snippet without one, of the file's only function.
    pub fn find(ir: &Source, name: Option<&str>, target: Target) -> Result<Signature, Diagnostic> {
        let text = ir.text();
        let starts = text
            .match_indices("define ")
            .map(|(at, _)| at)
            .filter(|&at| text[..at].trim_end_matches([' ', '\t']).ends_with('\n') || at == 0);
        let headers = starts.filter_map(|at| Some((at, text[at..].split_once('@')?)));
        let is_wanted = |rest: &str| {
            name.is_none_or(|name| rest.split('(').next().is_some_and(|found| found.trim().trim_matches('"') == name))
        };
        let [(at, (header, rest))] = headers.filter(|(_, (_, rest))| is_wanted(rest)).collect::<Vec<_>>()[..] else {
            let wanted = name.map_or("exactly one function".to_owned(), |name| format!("@{name}"));
            return Err(Diagnostic::new(format!("{} does not define {wanted}", ir.name())));
        };
        let mut words = words(header);
        let has = |word: &str| words.contains(&word);
        let convention_name = words.iter().find_map(|word| word.strip_prefix("amdgpu_"));
        let kind = match convention_name {
            _ if has("spir_kernel") => Kind::Kernel,
            Some("kernel") => Kind::Kernel,
            None | Some("gfx") => Kind::Function,
            Some(_) => Kind::Shader,
        };
        let convention = if convention_name == Some("gfx") { Convention::Graphics } else { Convention::C };
        let extended = has("zeroext") || has("signext");
        let leaves = Types(text)
            .read_last(&mut words, 0)
            .ok_or_else(|| ir.error(at..at + header.len(), "cannot read this return type"))?;
        let body = rest.split("\n}").next().unwrap_or(rest);
        Ok(Signature {
            kind,
            convention,
            results: assign(&leaves, kind, extended, target),
            writes_lanes: body.contains("llvm.amdgcn.writelane"),
        })
    }
}

fn words(text: &str) -> Vec<&str> {
    let is_punctuation = |c| "<>{}[](),".contains(c);
    let pieces = text.split_whitespace().flat_map(|word| word.split_inclusive(is_punctuation));
    pieces
        .flat_map(|piece| <[&str; 2]>::from(piece.split_at(piece.find(is_punctuation).unwrap_or(0))))
        .filter(|word| !word.is_empty())
        .collect()
}

/// The file, for its named types.
struct Types<'t>(&'t str);

impl Types<'_> {
    /// Reads the type that `words` end with, backwards, which skips the attributes before it.
    fn read_last(&self, words: &mut Vec<&str>, depth: usize) -> Option<Vec<Leaf>> {
        let scalar = |bits, is_float, format| Some(vec![Leaf { count: 1, bits, is_float, format }]);
        match words.pop().filter(|_| depth < MAX_NESTING)? {
            "void" => Some(Vec::new()),
            "half" => scalar(16, true, Some(Format::F16)),
            "bfloat" => scalar(16, true, None),
            "float" => scalar(32, true, Some(Format::F32)),
            "double" => scalar(64, true, Some(Format::F64)),
            "ptr" => scalar(64, false, None),
            ")" => {
                let ["ptr", "addrspace", "(", space] = words.split_off(words.len().checked_sub(4)?)[..] else {
                    return None;
                };
                scalar(
                    *[64, 64, 32, 32, 64, 32, 32, 160, 128, 192].get(space.parse::<usize>().ok()?).unwrap_or(&64),
                    false,
                    None,
                )
            }
            "}" => {
                let mut fields = Vec::new();
                while words.pop_if(|word| *word == "{").is_none() {
                    fields.push(self.read_last(words, depth + 1)?);
                    words.pop_if(|word| *word == ",");
                }
                Some(fields.into_iter().rev().flatten().collect())
                    .filter(|leaves: &Vec<_>| leaves.len() <= MAX_ELEMENTS)
            }
            ">" if words.last() == Some(&"}") => self.read_last(words, depth + 1).filter(|_| words.pop() == Some("<")),
            close @ (">" | "]") => {
                let element = self.read_last(words, depth + 1)?;
                let [_, count, "x"] = words.split_off(words.len().checked_sub(3)?)[..] else { return None };
                let count =
                    count.parse().ok().filter(|&count: &usize| count.saturating_mul(element.len()) <= MAX_ELEMENTS)?;
                Some(if close == "]" { element.repeat(count) } else { vec![Leaf { count, ..*element.first()? }] })
            }
            name if name.starts_with('%') => {
                let definition =
                    self.0.lines().find_map(|line| line.trim().strip_prefix(name)?.trim().strip_prefix("= type"))?;
                self.read_last(&mut self::words(definition.split(';').next()?), depth + 1)
            }
            integer => scalar(
                integer.strip_prefix('i')?.parse().ok().filter(|bits| (1..=1 << 16).contains(bits))?,
                false,
                None,
            ),
        }
    }
}

/// Each element takes whole registers, except that 16-bit elements of a vector go in pairs where hardware has them.
fn assign(leaves: &[Leaf], kind: Kind, extended: bool, target: Target) -> Vec<Returned> {
    let mut results = Vec::new();
    let mut next = [Some(Reg::S(0)), Some(Reg::V(0))];
    let has_halves = target.generation() >= Generation::Gfx8;
    for &Leaf { count, bits, is_float, format } in leaves {
        let (count, bits, format) = match bits {
            16 if has_halves => (1, 16 * count as u32, format),
            16 if format.is_some() => (count, 32, Some(Format::F32)),
            _ => (count, bits, format),
        };
        // A shader returns integers in SGPRs.
        let next = &mut next[usize::from(kind != Kind::Shader || is_float)];
        for word in (0..count).flat_map(|_| 0..bits.div_ceil(32)) {
            let Some(reg) = *next else { break };
            let mask = if extended { !0 } else { !u32::MAX.unbounded_shl(bits - 32 * word) };
            results.push(Returned { reg, mask, format, upper: word % 2 == 1 });
            *next = reg.offset(1);
        }
    }
    if kind == Kind::Function && results.len() > RETURN_VGPRS { Vec::new() } else { results }
}
