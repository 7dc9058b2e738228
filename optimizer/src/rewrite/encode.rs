//! Turning a side of a rule into instructions that the target can encode.
//!
//! A constant for which no encoding has room goes to a register: one that already holds it, or a dead one.

use waveproof_sim::asm::{self, Instruction, OperandKind};
use waveproof_sim::reg::{Reg, RegRange};
use waveproof_sim::target::Target;

use super::conditions::evaluate;
use super::matcher::Match;
use super::{Obstacle, Value};
use crate::Size;
use crate::analysis::Regs;
use crate::rules::{Class, Template, Term, Variant};

/// The registers that a replacement may take, in the order in which it should.
pub(super) struct Spare(pub [Regs; 3]);

impl Spare {
    fn take(&self, is_vector: bool, words: u8, busy: Regs) -> Option<RegRange> {
        let free = self.0.iter().copied().collect::<Regs>() - busy;
        let firsts = self.0.iter().flat_map(|&regs| (regs & free).iter()).filter(|reg| match *reg {
            Reg::V(number) => is_vector && number % words == 0,
            Reg::S(number) => !is_vector && number % words == 0,
            _ => false,
        });
        firsts.filter_map(|first| RegRange::new(first, words)).find(|range| range.regs().all(|reg| free.has(reg)))
    }
}

#[derive(Clone)]
pub(super) struct Encoded {
    pub instruction: Instruction,
    /// The line of the rule that it is. `None` if it loads a constant for the next.
    pub template: Option<usize>,
    /// The [holders](Match::holders) that it reads, each with a line that did.
    pub held: Vec<(RegRange, usize)>,
}

/// A variant's pattern and replacement as valid instructions, given a value for each variable that is not computed.
///
/// Constants that must be in registers go to `spare` ones. The conditions are not looked at, so this also makes near
/// misses. `None` if the target cannot encode a side with these values.
pub fn instantiate(variant: &Variant, values: &[Option<Value>], spare: &[Reg]) -> Option<[Vec<Instruction>; 2]> {
    let mut whole = Match::new(variant);
    for (variable, (own, &value)) in variant.variables.iter().zip(values).enumerate() {
        (own.definition.is_some() || whole.bind(variant, variable, value?)).then_some(())?;
    }
    let spare = Spare([spare.iter().copied().collect(), Regs::default(), Regs::default()]);
    let [pattern, replacement] = [&variant.pattern, &variant.replacement].map(|side| {
        let lines = encode(variant, side, &mut whole, &spare).ok()?;
        Some(lines.into_iter().map(|line| line.instruction).collect())
    });
    Some([pattern?, replacement?])
}

/// It gives the computed and the fresh variables their values.
pub(super) fn encode(
    variant: &Variant,
    side: &[Template],
    whole: &mut Match,
    spare: &Spare,
) -> Result<Vec<Encoded>, Obstacle<'static>> {
    // What is written anywhere, or still to be read.
    let busy = |whole: &Match, from: usize| -> Regs {
        let own = side.iter().flat_map(Template::writes).chain(side[from..].iter().flat_map(Template::reads));
        own.filter_map(|own| whole.concrete(variant, own)).collect()
    };
    for (index, variable) in variant.variables.iter().enumerate() {
        let first_write = side.iter().position(|line| line.writes().any(|reg| variable.regs.contains(reg)));
        whole.values[index] = match (&variable.definition, first_write) {
            (Some(definition), _) => Some(Value::Constant(evaluate(variant, definition, &whole.values))),
            (None, Some(line)) if whole.values[index].is_none() => {
                let regs = spare.take(variable.class == Class::Vector, variable.regs.count, busy(whole, line + 1));
                Some(Value::Regs(regs.ok_or(Obstacle::NoFreeRegister)?))
            }
            _ => continue,
        };
    }
    let mut lines = Vec::new();
    for (index, template) in side.iter().enumerate() {
        let (instruction, constants) = fill(template, &whole.values);
        let encoder = Encoder { variant, template, spare, holders: &whole.holders };
        let line = Encoded { instruction, template: Some(index), held: Vec::new() };
        lines.extend(encoder.cheapest(line, &constants, busy(whole, index))?);
    }
    Ok(lines)
}

/// The instruction with its registers in place, and the operands that are constants.
fn fill(template: &Template, values: &[Option<Value>]) -> (Instruction, Vec<(usize, u64)>) {
    let (mut instruction, mut constants) = (template.instruction.clone(), Vec::new());
    for (index, &term) in template.terms.iter().enumerate() {
        let value = match term {
            Term::Fixed => None,
            Term::Number(number) => Some(Value::Constant(number)),
            Term::Variable(variable) => values[variable],
            Term::Word(variable, word) => values[variable].and_then(|value| match value {
                Value::Regs(pair) => Some(Value::Regs(pair.first.offset(word)?.into())),
                Value::Constant(pair) => Some(Value::Constant(pair >> (32 * word) & 0xffff_ffff)),
            }),
        };
        match value {
            Some(Value::Regs(range)) => instruction.operands[index].kind = OperandKind::Regs(range),
            Some(Value::Constant(constant)) => constants.push((index, constant)),
            None => {}
        }
    }
    (instruction, constants)
}

struct Encoder<'e> {
    variant: &'e Variant,
    template: &'e Template,
    spare: &'e Spare,
    holders: &'e [(RegRange, u64, usize)],
}

impl Encoder<'_> {
    /// The shortest way to give an instruction these constants.
    fn cheapest(
        &self,
        line: Encoded,
        constants: &[(usize, u64)],
        busy: Regs,
    ) -> Result<Vec<Encoded>, Obstacle<'static>> {
        let target = self.variant.target;
        let Some((&(operand, value), rest)) = constants.split_first() else {
            let instruction =
                self.shortest(line.instruction).ok_or(Obstacle::Unencodable(self.template.instruction.mnemonic))?;
            return Ok(vec![Encoded { instruction, ..line }]);
        };
        let with = |kind: OperandKind| {
            let mut line = line.clone();
            line.instruction.operands[operand].kind = kind;
            line
        };
        let immediate = line.instruction.constant_for(operand, value, target);
        let mut options = Vec::from_iter(immediate.map(|kind| self.cheapest(with(kind), rest, busy)));
        if let [Ok(lines)] = &options[..]
            && lines.len() == 1
        {
            return options.remove(0);
        }
        let place = asm::places(line.instruction.mnemonic, target).ok().and_then(|places| places.get(operand).copied());
        let words = place.map_or(1, |place| place.words);
        if let Some(&(range, _, at)) =
            self.holders.iter().find(|&&(range, held, _)| held == value && range.count == words)
        {
            let mut line = with(OperandKind::Regs(range));
            line.held.push((range, at));
            options.push(self.cheapest(line, rest, busy | range.regs().collect()));
        }
        for is_vector in [false, true].into_iter().take(if self.variant.is_lanewise { 2 } else { 1 }) {
            let Some(range) = self.spare.take(is_vector, words, busy) else {
                options.extend((!is_vector).then_some(Err(Obstacle::NoFreeRegister)));
                continue;
            };
            let Some(instruction) = load(range, value, target) else { continue };
            let lines = self.cheapest(with(OperandKind::Regs(range)), rest, busy | range.regs().collect());
            let first = Encoded { instruction, template: None, held: Vec::new() };
            options.push(lines.map(|lines| [vec![first], lines].concat()));
        }
        let size = |lines: &Vec<Encoded>| lines.iter().map(|line| Size::of(&line.instruction)).sum::<Size>();
        let best = options.into_iter().min_by_key(|option| option.as_ref().map(size).map_err(|&obstacle| obstacle));
        best.unwrap_or(Err(Obstacle::Unencodable(line.instruction.mnemonic)))
    }

    fn shortest(&self, instruction: Instruction) -> Option<Instruction> {
        let swapped = self.template.swappable.map(|(a, b)| {
            let mut swapped = instruction.clone();
            swapped.operands.swap(a, b);
            swapped
        });
        let orders = [instruction].into_iter().chain(swapped);
        orders.filter_map(|order| order.shortest(self.variant.target)).min_by_key(|order| order.size)
    }
}

fn load(range: RegRange, value: u64, target: Target) -> Option<Instruction> {
    let moves: &[&str] = match (range.first.is_vector(), range.count) {
        (true, 1) => &["v_mov_b32"],
        (false, 1) => &["s_mov_b32", "s_movk_i32"],
        (false, _) => &["s_mov_b64"],
        (true, _) => &[],
    };
    let loads = moves.iter().filter_map(|mnemonic| {
        let mut instruction = asm::parse_instruction(&format!("{mnemonic} {range}, 0"), target).ok()?;
        instruction.operands[1].kind = instruction.constant_for(1, value, target)?;
        instruction.shortest(target)
    });
    loads.min_by_key(|instruction| instruction.size)
}
