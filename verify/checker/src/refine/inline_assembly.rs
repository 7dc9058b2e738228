//! Inline assembly that is only a comment, and what it does to registers.

use std::collections::BTreeMap;

use waveproof_ir::lift::definition_register;
use waveproof_ir::{Body, Comment, Instruction, Opcode};
use waveproof_sim::asm::{self, Module, TargetRequest};
use waveproof_sim::diagnostic::{Diagnostic, Source};
use waveproof_sim::lift::AsmStub;
use waveproof_sim::reg::{Reg, RegRange};
use waveproof_sim::state::parse_range;
use waveproof_sim::uop::RegSet;

use crate::Assembly;

/// Holds the place of a comment, which no branch may then skip or enter by mistake.
const PLACEHOLDER: &str = "s_nop 0 ";
const START: &str = ";;#ASMSTART";
const END: &str = ";;#ASMEND";
/// The number of the definition that stands for whatever a clobbered register holds.
const GARBAGE: usize = 1 << 16;

/// Parses assembly in which inline assembly counts even if it is only a comment.
pub fn parse_compiled(source: &Source, request: &TargetRequest) -> Result<Module, Diagnostic> {
    if !source.text().contains(START) {
        return asm::parse(source, request);
    }
    let (mut text, mut previous) = (String::new(), "");
    for line in source.text().split_inclusive('\n') {
        let counts = previous == START && line.trim_start().starts_with(';');
        text.extend([if counts { PLACEHOLDER } else { "" }, line]);
        previous = line.trim();
    }
    asm::parse(&source.with_text(&text), request)
}

/// Each placeholder's index, with the words of its comment.
fn placeholders(code: Assembly<'_>) -> impl Iterator<Item = (usize, Vec<&str>)> {
    code.function.range.clone().filter_map(move |index| {
        let (instruction, text) = (&code.module.instructions[index], code.module.source.text());
        let line = text[instruction.span.start..].strip_prefix(PLACEHOLDER)?.lines().next()?;
        let follows_start = text[..instruction.span.start].trim_end().ends_with(START);
        follows_start.then(|| (index, line.split_whitespace().filter(|&word| word != END).collect()))
    })
}

fn registers(name: &str, code: Assembly) -> Option<RegRange> {
    RegRange::from_name(name).or_else(|| parse_range(name, code.module.target.wave()).ok())
}

/// The index of each `; def` and `; use`, whether it defines, and its registers.
pub fn comments(code: Assembly) -> impl Iterator<Item = (usize, bool, RegRange)> {
    placeholders(code).filter_map(move |(index, words)| {
        let [";", kind @ ("def" | "use"), name] = words[..] else { return None };
        Some((index, kind == "def", registers(name, code)?))
    })
}

/// What each comment of the code does.
pub fn asm_stubs(body: Option<&Body>, code: Assembly) -> BTreeMap<usize, AsmStub> {
    let mut asm_stubs = body.map(|body| clobbers(body, code)).unwrap_or_default();
    let mut definitions = 0..;
    for (index, defines, range) in comments(code) {
        let asm_stub = match defines.then(|| definitions.next()).flatten() {
            Some(number) => {
                let input = |(word, reg): (usize, Reg)| (reg, definition_register(number, word, reg.is_vector()));
                AsmStub::Define(range.regs().enumerate().map(input).collect())
            }
            None => AsmStub::Use(range.regs().collect()),
        };
        asm_stubs.insert(index, asm_stub);
    }
    asm_stubs
}

/// A comment without operands leaves anything in the registers that its constraints name as clobbered.
fn clobbers(body: &Body, code: Assembly) -> BTreeMap<usize, AsmStub> {
    fn described<'i>(instruction: &'i Instruction, code: Assembly) -> Option<(Vec<&'i str>, RegSet)> {
        let (Opcode::Assembly { text, constraints }, Comment::Idle) = (&instruction.opcode, instruction.comment()?)
        else {
            return None;
        };
        let names = constraints.split(',').filter_map(|it| it.trim().strip_prefix("~{")?.strip_suffix('}'));
        let regs = names.filter_map(|name| registers(name, code)).flat_map(RegRange::regs);
        // llc does not keep the registers that it reserves, whatever inline assembly says.
        let is_allocatable = |reg: &Reg| matches!(reg, Reg::V(_) | Reg::A(_) | Reg::S(4..=31 | 35..));
        Some((text.split_whitespace().collect(), regs.filter(is_allocatable).collect()))
    }
    let mut in_ir: BTreeMap<Vec<&str>, Vec<RegSet>> = BTreeMap::new();
    for (words, regs) in body.instructions.iter().filter_map(|it| described(it, code)) {
        in_ir.entry(words).or_default().push(regs);
    }
    let mut in_code: BTreeMap<Vec<&str>, Vec<usize>> = BTreeMap::new();
    placeholders(code).for_each(|(index, words)| in_code.entry(words).or_default().push(index));

    let mut asm_stubs = BTreeMap::new();
    for (indices, lists) in in_code.iter().filter_map(|(words, indices)| Some((indices, in_ir.get(words)?))) {
        // Where comments of one text cannot be told apart, only what they all clobber is certain.
        let are_in_order = body.blocks.len() == 1 && indices.len() == lists.len();
        let common = lists.iter().fold(lists[0].clone(), |common, regs| &common & regs);
        for (n, &index) in indices.iter().enumerate() {
            let regs = if are_in_order { &lists[n] } else { &common };
            let garbage = regs.iter().map(|&reg| (reg, definition_register(GARBAGE, 0, reg.is_vector())));
            asm_stubs.insert(index, AsmStub::Define(garbage.collect()));
        }
    }
    asm_stubs
}
