//! Random snippets in which rules fire, or nearly do.
//!
//! A snippet is a few patterns that feed each other, over so few registers that they often collide. Between their lines
//! come other instructions, changes of exec, and branches. Some lines are bent, some constants miss their conditions,
//! and some temporaries stay live.

use waveproof_optimizer::rules::{Class, Variable};
use waveproof_optimizer::{Value, instantiate};
use waveproof_sim::asm::{self, Instruction, Modifier, OperandKind, Place};
use waveproof_sim::reg::{Reg, RegRange};
use waveproof_sim::target::Wave;

use super::snippet::Snippet;
use super::vocabulary::{Pattern, Vocabulary};
use crate::Rng;

const VGPRS: u32 = 10;
const SGPRS: u32 = 12;
/// For constants that an instruction has no room for.
const SPARE: [Reg; 6] = [Reg::S(12), Reg::S(13), Reg::S(14), Reg::S(15), Reg::V(10), Reg::V(11)];
const ASSUMPTIONS: [&str; 4] = ["exec != 0", "exec != 0", "(exec & 1) == 1", "v0 < 256"];

struct Generator<'g> {
    rng: &'g mut Rng,
    vocabulary: &'g Vocabulary,
    lines: Vec<String>,
    /// What has been computed and not yet used.
    results: Vec<RegRange>,
    /// In percent: how often something comes between two lines.
    noise: u32,
}

pub fn snippet(rng: &mut Rng, vocabulary: &Vocabulary) -> Snippet {
    let mut g = Generator { noise: rng.pick(&[0, 10, 30]), rng, vocabulary, lines: Vec::new(), results: Vec::new() };
    for _ in 0..g.rng.pick(&[0, 0, 1, 1, 2, 3]) {
        if g.rng.percent(50) { g.known_bits() } else { g.pattern(20) }
    }
    while g.lines.is_empty() || g.rng.percent(5) {
        g.known_bits();
    }
    g.pattern(90);
    g.interruption();
    g.control_flow();

    let pool = (0..VGPRS as u8).map(Reg::V).chain((0..SGPRS as u8).map(Reg::S)).chain([Reg::VccLo, Reg::Scc]);
    let liveness = g.rng.pick(&[0, 15, 15, 100]);
    let live_out =
        pool.filter(|_| g.rng.percent(liveness)).chain(g.results.iter().flat_map(|range| range.regs())).collect();
    let assumption = g.rng.percent(35).then(|| g.rng.pick(&ASSUMPTIONS));
    Snippet { target: vocabulary.target, lines: g.lines, live_out, assumption }
}

impl Generator<'_> {
    /// One of the user's in `own` percent of all cases.
    fn pattern(&mut self, own: u32) {
        let vocabulary = self.vocabulary;
        let rules =
            if !vocabulary.own.is_empty() && self.rng.percent(own) { &vocabulary.own } else { &vocabulary.shipped };
        let Some(pattern) = self.rng.choose(rules).and_then(|patterns| self.rng.choose(patterns)) else { return };
        if pattern.asks_for_known_bits() {
            (0..self.rng.below(3)).for_each(|_| self.known_bits());
        }
        let Some(instructions) = (0..4).find_map(|_| self.instance(pattern)) else { return };
        self.results.retain(|&result| {
            !instructions.iter().any(|it| it.operands.iter().any(|it| it.kind == OperandKind::Regs(result)))
        });
        let result = instructions.last().and_then(|last| last.operands.first()).map(|operand| operand.kind.clone());
        for instruction in instructions {
            self.interruption();
            let bent = self.rng.percent(self.noise / 2).then(|| self.bent(instruction.clone())).flatten();
            self.lines.push(bent.unwrap_or(instruction).display(vocabulary.target).to_string());
        }
        self.results.extend(if let Some(OperandKind::Regs(range)) = result { Some(range) } else { None });
    }

    fn instance(&mut self, pattern: &Pattern) -> Option<Vec<Instruction>> {
        let variant = &pattern.variant;
        let witness = self.rng.percent(40).then(|| pattern.witness(self.rng)).flatten();
        let value = |(index, variable): (usize, &Variable)| {
            let (is_vector, words) = (variable.class == Class::Vector, variable.regs.count);
            Some(match variable.class {
                Class::Constant => match (witness.and_then(|values| values[index]), self.rng.percent(10)) {
                    (Some(Value::Constant(bits)), true) => Value::Constant(bits ^ 1 << self.rng.below(32)),
                    (Some(value), _) => value,
                    (None, _) => Value::Constant(self.constant(words)),
                },
                _ if variant.is_written(index) => Value::Regs(self.register(is_vector, words)),
                _ => self.source(is_vector, words),
            })
        };
        let values: Vec<Option<Value>> = variant.variables.iter().enumerate().map(value).collect();
        instantiate(variant, &values, &SPARE).map(|[pattern, _]| pattern)
    }

    /// With two sources swapped, or with a modifier.
    fn bent(&mut self, mut instruction: Instruction) -> Option<Instruction> {
        let last = instruction.operands.len().checked_sub(1).filter(|&last| last > 0)?;
        let source = self.rng.between(1, last as u32) as usize;
        match self.rng.below(4) {
            0 => instruction.operands.swap(source, last - 1),
            1 => instruction.operands[source].neg ^= true,
            2 => instruction.operands[source].abs ^= true,
            _ => instruction.modifiers.push((Modifier::Clamp, 1)),
        }
        instruction.shortest(self.vocabulary.target)
    }

    fn register(&mut self, is_vector: bool, words: u8) -> RegRange {
        let number = (self.rng.below(if is_vector { VGPRS } else { SGPRS }) as u8) / words * words;
        let is_vcc =
            !is_vector && usize::from(words) == self.vocabulary.target.wave().mask_words() && self.rng.percent(15);
        RegRange {
            first: if is_vector {
                Reg::V(number)
            } else if is_vcc {
                Reg::VccLo
            } else {
                Reg::S(number)
            },
            count: words,
        }
    }

    fn source(&mut self, is_vector: bool, words: u8) -> Value {
        let fitting: Vec<_> =
            self.results.iter().filter(|it| it.count == words && (is_vector || !it.first.is_vector())).collect();
        if let Some(&&result) = self.rng.choose(&fitting).filter(|_| self.rng.percent(70)) {
            return Value::Regs(result);
        }
        match self.rng.below(20) {
            0 | 1 => Value::Constant(self.constant(words)),
            2 if !is_vector && usize::from(words) == self.vocabulary.target.wave().mask_words() => {
                Value::Regs(RegRange { first: Reg::ExecLo, count: words })
            }
            2 => Value::Regs(self.register(false, words)),
            // The same input twice is what many rules look for.
            3..=7 if is_vector => Value::Regs(RegRange { first: Reg::V(0), count: words }),
            _ => Value::Regs(self.register(is_vector, words)),
        }
    }

    fn constant(&mut self, words: u8) -> u64 {
        let width = 32 * u32::from(words);
        match self.rng.below(10) {
            0..=2 => self.rng.boundary(32).into(),
            3 | 4 => self.rng.byte_mask(width) as u64,
            // Selectors of `v_perm_b32`.
            5 => (0..4).fold(0, |bytes, _| bytes << 8 | u64::from(self.rng.below(24).min(12))),
            _ => self.rng.integer(width) as u64,
        }
    }

    fn operand(&mut self, place: Place, is_written: bool) -> String {
        let value = match (place.takes_vgpr || place.takes_sgpr, is_written) {
            (false, _) => Value::Constant(self.rng.below(64).into()),
            (true, true) => Value::Regs(self.register(place.takes_vgpr, place.words)),
            (true, false) => self.source(place.takes_vgpr, place.words),
        };
        match value {
            Value::Regs(range) => range.to_string(),
            Value::Constant(bits) => (bits as i32).to_string(),
        }
    }

    /// Adds a line if the target has it.
    fn try_line(&mut self, text: String) -> bool {
        let is_valid = asm::parse_instruction(&text, self.vocabulary.target).is_ok();
        self.lines.extend(is_valid.then_some(text));
        is_valid
    }

    /// An instruction that makes some bits of a register known.
    fn known_bits(&mut self) {
        let is_vector = self.rng.percent(75);
        let (result, source, constant) = (self.register(is_vector, 1), self.register(is_vector, 1), self.constant(1));
        let (mask, distance) = (self.rng.byte_mask(32) as u64, self.rng.boundary(32).into());
        let (mnemonic, constant, has_source) = match is_vector {
            true => self.rng.pick(&[
                ("v_and_b32", mask, true),
                ("v_and_b32", constant, true),
                ("v_or_b32", mask, true),
                ("v_lshrrev_b32", distance, true),
                ("v_lshlrev_b32", distance, true),
            ]),
            false => self.rng.pick(&[
                ("s_and_b32", constant, true),
                ("s_or_b32", constant, true),
                ("s_mov_b32", constant, false),
            ]),
        };
        let source = if has_source { format!(", {source}") } else { String::new() };
        self.lines.push(format!("{mnemonic} {result}, {constant:#x}{source}"));
        self.results.push(result);
    }

    fn interruption(&mut self) {
        while self.rng.percent(self.noise) {
            let (mask, exec, bits) = match self.vocabulary.target.wave() {
                Wave::W32 => (self.register(false, 1), "exec_lo", "b32"),
                Wave::W64 => (self.register(false, 2), "exec", "b64"),
            };
            let (word, address) = (self.register(true, 1), self.register(true, 2));
            match self.rng.below(12) {
                0 => self.lines.push(format!("s_{}_saveexec_{bits} {mask}, {mask}", self.rng.word("and or xor"))),
                1 => self.lines.push(format!("s_{}_{bits} {exec}, {exec}, {mask}", self.rng.word("and or xor"))),
                2 => self.lines.push(format!("s_mov_{bits} {exec}, {}", self.rng.word("-1 0 1 -2"))),
                3 => _ = self.try_line(format!("flat_load_dword {word}, {address}")),
                4 => _ = self.try_line(format!("global_store_dword {address}, {word}, off")),
                5 => {
                    _ = self
                        .try_line(format!("v_mov_b32_dpp {word}, {} row_shr:1 row_mask:15 bank_mask:15", address.first))
                }
                6 => self.lines.push(format!(
                    "v_readlane_b32 s{}, {word}, {}",
                    self.rng.below(SGPRS),
                    self.rng.below(32)
                )),
                _ => _ = (0..4).any(|_| self.any_operation()),
            }
        }
    }

    fn any_operation(&mut self) -> bool {
        let Some((mnemonic, places)) = self.rng.choose(&self.vocabulary.operations) else { return false };
        let operands: Vec<String> =
            places.iter().enumerate().map(|(index, &place)| self.operand(place, index == 0)).collect();
        self.try_line(format!("{mnemonic} {}", operands.join(", ")))
    }

    /// Makes a stretch of the lines conditional, or runs it twice.
    fn control_flow(&mut self) {
        let start = self.rng.below(self.lines.len() as u32);
        let (start, end) = (start as usize, self.rng.between(start + 1, self.lines.len() as u32) as usize);
        let (before, after) = match self.rng.below(20) {
            0..=2 => (format!("s_cbranch_{} skip", self.rng.word("scc0 scc1 vccz vccnz execz execnz")), "skip:"),
            3 => ("s_mov_b32 s20, 1\nagain:".to_owned(), "s_sub_u32 s20, s20, 1\ns_cbranch_scc0 again"),
            _ => return,
        };
        self.lines.splice(end..end, after.lines().map(str::to_owned));
        self.lines.splice(start..start, before.lines().map(str::to_owned));
    }
}
