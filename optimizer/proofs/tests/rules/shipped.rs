//! The rules that ship. `waveproof prove` proves them on every target.

use std::collections::BTreeSet;

use waveproof_checker::contract::Contract;
use waveproof_checker::{Assembly, Options, Verdict, check};
use waveproof_optimizer::rules::{RuleKind, RuleSet, SHIPPED, families, swappable};
use waveproof_optimizer::{Boundary, Optimizer, instantiate};
use waveproof_rule_proofs::{prove, witness};
use waveproof_sim::asm::{self, Instruction, Module};
use waveproof_sim::diagnostic::Source;
use waveproof_sim::reg::{Reg, RegRange};
use waveproof_sim::target::Target;

use crate::{parse, target};

fn targets() -> [Target; 3] {
    ["gfx900", "gfx90a", "gfx1030"].map(target)
}

#[test]
fn each_condition_is_needed() {
    let mut count = 0;
    for (file, text) in SHIPPED {
        let (lines, mut name): (Vec<&str>, _) = (text.lines().collect(), "");
        for (number, line) in lines.iter().enumerate() {
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                ["rule" | "shape", own, ..] => name = own,
                ["if" | "dead" | "distinct", ..] => {
                    let without = [&lines[..number], &lines[number + 1..]].concat().join("\n");
                    let rules = RuleSet::parse(&Source::new(file, &without)).unwrap();
                    let has_it = |&target: &Target| !rules.find(name).unwrap().variants(target).is_empty();
                    let target = targets().into_iter().chain(families()).find(has_it).unwrap();
                    let reports = prove(&rules, Some(name), &[target], &Options::default()).unwrap();
                    let own = reports.iter().find(|it| it.report.name == name).unwrap();
                    assert_eq!(own.report.verdict, Verdict::Different, "{name} without `{line}`");
                    count += 1;
                }
                _ => {}
            }
        }
    }
    assert!(count > 30);
}

/// A rule whose conditions are about registers, or that needs a shape, has its cases in `seeds` and `flow`.
#[test]
fn each_rule_fires_on_its_own_pattern() {
    let spare = [Reg::S(98), Reg::S(99), Reg::V(99)];
    let (mut expected, mut fired) = (BTreeSet::new(), BTreeSet::new());
    for (file, text) in SHIPPED {
        let rules = RuleSet::parse(&Source::new(file, &text.replace("goal size", ""))).unwrap();
        for (rule, target) in rules.iter().flat_map(|rule| targets().map(|target| (rule, target))) {
            let Some(variant) = rule.variants(target).into_iter().next().filter(|_| rule.kind() == RuleKind::Rewrite)
            else {
                continue;
            };
            let is_constant =
                |reg| variant.variable_of(reg).is_some_and(|(it, _)| !variant.variables[it].name.starts_with('%'));
            if !variant.clauses.iter().flat_map(|clause| clause.holds.registers()).all(is_constant) {
                continue;
            }
            expected.insert(rule.name.clone());
            let values = witness(&variant, &Options::default()).unwrap();
            let Some([pattern, _]) = instantiate(&variant, &values, &spare) else { continue };
            let lines: Vec<String> = pattern.iter().map(|it| it.display(target).to_string()).collect();
            let optimizer = Optimizer::new(&rules.only(&rule.name).unwrap(), target);
            let boundary = Boundary::snippet(variant.results());
            let outcome =
                optimizer.run(&parse(&lines.join("\n"), target), &[Some(boundary)], &Default::default()).unwrap();
            fired.extend(outcome.steps().map(|step| step.rule.clone()));
        }
    }
    assert_eq!(expected.difference(&fired).collect::<Vec<_>>(), Vec::<&String>::new());
    assert!(expected.len() > 60);
}

#[test]
fn the_operands_that_are_swapped_commute() {
    let mut seen = BTreeSet::new();
    for target in ["gfx600", "gfx803", "gfx942", "gfx1200"].map(target) {
        for mnemonic in asm::mnemonics(target) {
            let operand = |(n, place): (usize, &asm::Place)| {
                let file = if place.takes_vgpr { Reg::V } else { Reg::S };
                RegRange { first: file(4 * n as u8), count: place.words }.to_string()
            };
            let Ok(places) = asm::places(mnemonic, target) else { continue };
            if places.iter().any(|place| place.words == 0) {
                continue;
            }
            let operands: Vec<String> = places.iter().enumerate().map(operand).collect();
            let Ok(instruction) = asm::parse_instruction(&format!("{mnemonic} {}", operands.join(", ")), target) else {
                continue;
            };
            let Some((a, b)) = swappable(&instruction).filter(|_| seen.insert((mnemonic, operands.len()))) else {
                continue;
            };
            let mut swapped: Instruction = instruction.clone();
            swapped.operands.swap(a, b);
            let modules = [instruction, swapped].map(|it| Module::of_instructions(target, vec![it]));
            let sides = modules.each_ref().map(|module| Assembly { module, function: &module.functions[0] });
            let report = check([&sides[0], &sides[1]], &Contract::snippet(target), &Options::default()).unwrap();
            assert_eq!(report.verdict, Verdict::Proved, "{mnemonic} on {target}: {}", report.reason);
        }
    }
    assert!(seen.len() > 60);
}
