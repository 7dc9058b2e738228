//! What a file of assembly says of the LLVM that wrote it, and what only a compiler writes.

use std::ops::RangeInclusive;

use waveproof_sim::asm::opcode::Trait;
use waveproof_sim::asm::{Encoding, Instruction, Module};
use waveproof_sim::state::parse_number;

/// Stands for every release to come.
pub const LATEST: u32 = u32::MAX;

/// What is known of the compilation that made some code.
#[derive(Clone, Copy, Debug, Default)]
pub struct Toolchain {
    /// No earlier release of LLVM can have written it.
    earliest_release: u32,
    /// Whether it is for PAL or Mesa.
    pub is_for_graphics: bool,
}

impl Toolchain {
    /// `earliest_release` counts if the file does not show its own.
    pub fn new(module: &Module, triple: Option<&str>, earliest_release: Option<u32>) -> Toolchain {
        Toolchain {
            earliest_release: releases(module).map(|it| *it.start()).or(earliest_release).unwrap_or(0),
            is_for_graphics: triple.is_some_and(|it| it.split('-').any(|part| ["amdpal", "mesa3d"].contains(&part))),
        }
    }

    pub fn is_at_least(self, release: u32) -> bool {
        self.earliest_release >= release
    }
}

/// The releases of LLVM that may have written a file. `None` if it has none of their marks.
pub fn releases(module: &Module) -> Option<RangeInclusive<u32>> {
    // Each function's resource usage follows its code, so that the first one settles this.
    let [text, tail] = head_and_tail(module);
    let first = text.find("NumSgprs:").map(|end| &text[..end]);
    let has = |mark| first.unwrap_or(text).contains(mark);
    let by_format = match first {
        _ if has(".num_named_barrier,") => Some(22..=LATEST),
        _ if has(".numbered_sgpr,") => Some(20..=21),
        Some(_) if has(".AMDGPU.csdata\n") => Some(0..=17),
        Some(start) => Some(if start.ends_with("Total") { 20..=LATEST } else { 15..=19 }),
        None => None,
    };
    // `.ident` names the front end, which may be older than llc.
    let named = front_end(tail)
        .or_else(|| front_end(text))
        .filter(|release| by_format.as_ref().is_none_or(|range| range.contains(release)));
    named.map(|release| release..=release).or(by_format)
}

/// The text ahead of the second function's code, and that behind the last one's. Each function's check asks, and so
/// must not search the whole file.
pub fn head_and_tail(module: &Module) -> [&str; 2] {
    let text = module.source.text();
    let second = module.functions.get(1).and_then(|function| module.instructions.get(function.range.start));
    let (end, start) =
        (second.map_or(text.len(), |it| it.span.start), module.instructions.last().map_or(0, |it| it.span.end));
    [text.get(..end), text.get(start..)].map(|part| part.unwrap_or(text))
}

fn front_end(text: &str) -> Option<u32> {
    let line = text[text.find(".ident")?..].lines().next()?;
    let release = line.split_once("clang version ")?.1.split('.').next()?.parse().ok()?;
    // AMD's builds take changes from the release after the one that they name.
    (!line.contains("AMD clang") || release != 20).then_some(release)
}

/// The triple and processor that a file was compiled for, as in `amdgcn-amd-amdhsa--gfx900`.
pub fn target_id(module: &Module) -> Option<&str> {
    let parts = head_and_tail(module);
    let find = |directive| parts.into_iter().find_map(|text| Some(&text[text.find(directive)?..]));
    find(".amdgcn_target").or_else(|| find(".amd_amdgpu_isa"))?.lines().next()?.split('"').nth(1)
}

/// How many bytes of padding follow the last instruction that is none, for the hardware to prefetch.
pub fn end_padding(module: &Module) -> u64 {
    let fill = |line: &str| {
        let mut numbers = line.trim().strip_prefix(".fill")?.split(',').map(number);
        numbers.next()??.checked_mul(numbers.next().unwrap_or(Some(1))?)
    };
    let is_padding =
        |it: &&Instruction| it.encoding == Encoding::Data || it.is(Trait::CodeEnd) || it.is(Trait::ScalarNop);
    let padding = module.instructions.iter().rev().take_while(is_padding).count();
    let last = module.instructions.iter().rev().nth(padding).map_or(0, |it| it.span.end);
    let spelled = module.instructions.iter().rev().take(padding).filter(|it| it.encoding != Encoding::Data);
    let filled = module.source.text().get(last..).unwrap_or_default().lines().filter_map(fill);
    filled.chain(spelled.map(|it| it.size.into())).fold(0, u64::saturating_add)
}

pub fn number(text: &str) -> Option<u64> {
    parse_number(text.trim(), 64).ok()?.try_into().ok()
}
