//! What programs for one target are made from.

use std::sync::OnceLock;

use waveproof_optimizer::Value;
use waveproof_optimizer::rules::{Class, RuleSet, Variant};
use waveproof_sim::asm::opcode::{Trait, Unit};
use waveproof_sim::asm::{self, Encoding, Module, Place};
use waveproof_sim::lift::{self, Control};
use waveproof_sim::target::Target;
use waveproof_verify::{Options, rules};

use crate::{Rng, verdict};

/// The left side of a rule, or a case of a shape.
pub struct Pattern {
    pub variant: Variant,
    witnesses: [OnceLock<Option<Vec<Option<Value>>>>; 3],
}

impl Pattern {
    pub fn asks_for_known_bits(&self) -> bool {
        self.variant.clauses.iter().any(|clause| ["zeros(", "ones("].iter().any(|call| clause.text.contains(call)))
    }

    /// Values for its variables that meet its conditions, if it has any that depend on constants.
    pub fn witness(&self, rng: &mut Rng) -> Option<&[Option<Value>]> {
        let (variant, number) = (&self.variant, rng.below(self.witnesses.len() as u32) as usize);
        let has_constants = variant.variables.iter().any(|it| it.class == Class::Constant && it.definition.is_none());
        let options = Options { seed: number as u64, ..verdict::testing(2048) };
        let find =
            || (has_constants && !variant.clauses.is_empty()).then(|| rules::witness(variant, &options)).flatten();
        self.witnesses[number].get_or_init(find).as_deref()
    }
}

/// A mnemonic, with what its operands may be.
pub type Operation = (&'static str, Vec<Place>);

pub struct Vocabulary {
    pub target: Target,
    /// By rule, so that one with many spellings is not used more: the user's, and those that ship.
    pub own: Vec<Vec<Pattern>>,
    pub shipped: Vec<Vec<Pattern>>,
    /// Every arithmetic instruction that is modelled.
    pub operations: Vec<Operation>,
}

impl Vocabulary {
    pub fn new(own: &RuleSet, target: Target) -> Vocabulary {
        let patterns = |rules: &RuleSet| {
            let pattern = |variant: Variant| {
                (!variant.pattern.is_empty()).then(|| Pattern { variant, witnesses: Default::default() })
            };
            let by_rule =
                rules.iter().map(|rule| rule.variants(target).into_iter().filter_map(pattern).collect::<Vec<_>>());
            by_rule.filter(|patterns| !patterns.is_empty()).collect()
        };
        let operations =
            asm::mnemonics(target).into_iter().filter_map(|mnemonic| operation(mnemonic, target)).collect();
        Vocabulary { target, own: patterns(own), shipped: patterns(&RuleSet::shipped()), operations }
    }
}

fn operation(mnemonic: &'static str, target: Target) -> Option<Operation> {
    let opcode = target.opcode(mnemonic)?;
    let is_candidate = matches!(opcode.unit, Unit::Salu | Unit::Valu) && !opcode.is(Trait::ReachesBeyondOperands);
    let places =
        asm::places(mnemonic, target).ok().filter(|places| is_candidate && places.iter().all(|it| it.words <= 2))?;
    let operand = |place: &Place| match (place.takes_vgpr, place.takes_sgpr, place.words) {
        (true, _, 1) => "v0",
        (true, ..) => "v[0:1]",
        (_, true, 1) => "s0",
        (_, true, _) => "s[0:1]",
        _ => "1",
    };
    let operands: Vec<&str> = places.iter().map(operand).collect();
    let sample = asm::parse_instruction(&format!("{mnemonic} {}", operands.join(", ")), target).ok()?;
    let is_arithmetic = !matches!(sample.encoding, Encoding::Sopp | Encoding::Smem);
    let lifted = lift::single(&Module::of_instructions(target, vec![sample]), 0).ok()?;
    (is_arithmetic && lifted.control == Control::Next).then_some((mnemonic, places))
}
