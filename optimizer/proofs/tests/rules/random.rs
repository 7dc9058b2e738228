//! What no single rewrite's check sees: liveness, known bits and placement. Patterns are interleaved in a handful of
//! registers, among exec changes and branches, optimized unchecked, and the whole is then checked.

use std::collections::BTreeSet;

use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use waveproof_optimizer::rules::{Class, RuleSet, Variable, Variant};
use waveproof_optimizer::{Value, instantiate};
use waveproof_rule_proofs::optimize;
use waveproof_sim::reg::{Reg, RegRange};
use waveproof_sim::target::Wave;

use crate::{assert_equal, parse, request, shipped, target};

const REGISTERS: u8 = 6;
const CONSTANTS: [u64; 12] = [0, 1, 8, 16, 24, 31, 40, 0xff, 0xff00, 0xffff, 0xff00_ff00, 0x0c05_0c02];
const NOISE: [&str; 12] = [
    "s_and_saveexec_MASK SAVED, VCC",
    "s_or_MASK EXEC, EXEC, SAVED",
    "s_mov_MASK EXEC, -1",
    "s_cbranch_scc1 .Lend",
    "s_cbranch_execz .Lend",
    "v_readlane_b32 s#, v#, 3",
    "v_writelane_b32 v#, s#, 5",
    "v_mov_b32 v#, v# row_shr:1",
    "v_not_b32 v#, v#",
    "v_lshrrev_b32 v#, 16, v#",
    "s_movk_i32 s#, 0xff",
    "s_addc_u32 s#, s#, s#",
];

fn pattern(variant: &Variant, rng: &mut Rng) -> Vec<String> {
    let mut value = |variable: &Variable| {
        let (count, file) = (variable.regs.count, if variable.class == Class::Vector { Reg::V } else { Reg::S });
        Some(match variable.class {
            Class::Constant => Value::Constant(*CONSTANTS.choose(rng)?),
            _ => Value::Regs(RegRange { first: file(rng.random_range(0..REGISTERS) / count * count), count }),
        })
    };
    let values: Vec<_> = variant.variables.iter().map(&mut value).collect();
    let [lines, _] = instantiate(variant, &values, &[Reg::S(6), Reg::S(7), Reg::V(6)]).unwrap_or_default();
    lines.iter().map(|line| line.display(variant.target).to_string()).collect()
}

fn noise(wave: Wave, rng: &mut Rng) -> String {
    let names = if wave == Wave::W32 { ["b32", "s8", "vcc_lo", "exec_lo"] } else { ["b64", "s[8:9]", "vcc", "exec"] };
    let line = ["MASK", "SAVED", "VCC", "EXEC"]
        .into_iter()
        .zip(names)
        .fold(NOISE.choose(rng).unwrap().to_string(), |line, (name, text)| line.replace(name, text));
    line.chars().map(|c| if c == '#' { char::from(b'0' + rng.random_range(0..REGISTERS)) } else { c }).collect()
}

#[test]
fn whole_programs_stay_equal() {
    let programs = std::env::var("PROGRAMS").map_or(400, |count| count.parse().unwrap());
    let (rng, mut fired) = (&mut Rng::seed_from_u64(5), BTreeSet::new());
    for target in ["gfx803", "gfx942", "gfx1030", "gfx1200/64"].map(target) {
        let rules: Vec<Vec<Variant>> =
            RuleSet::shipped().iter().map(|rule| rule.variants(target)).filter(|all| !all.is_empty()).collect();
        for _ in 0..programs {
            let mut lines: Vec<String> = Vec::new();
            for _ in 0..rng.random_range(1..5) {
                let mut at = rng.random_range(0..=lines.len());
                for line in pattern(rules.choose(rng).unwrap().choose(rng).unwrap(), rng) {
                    at = rng.random_range(at..=lines.len().min(at + 1));
                    lines.insert(at, line);
                    at += 1;
                }
            }
            for _ in 0..rng.random_range(1..4) {
                lines.insert(rng.random_range(0..=lines.len()), noise(target.wave(), rng));
            }
            let ending = if rng.random_bool(0.3) { "s_setpc_b64 s[30:31]" } else { "s_nop 0" };
            let text = format!(
                "{}\n.Lend:\n{}\n{ending}",
                lines.join("\n"),
                noise(target.wave(), rng).replace(".Lend", ".Lout\n.Lout:")
            );
            let regs =
                (0..REGISTERS).flat_map(|number| [format!("s{number}"), format!("v{number}")]).chain(["scc".into()]);
            let live: Vec<String> = regs.filter(|_| rng.random_bool(0.4)).chain(["exec".into()]).collect();
            let (module, request) = (parse(&text, target), request(&live.join(",")));
            let outcome = optimize(&shipped(target), &module, None, &request, &Default::default()).unwrap();
            assert_eq!(outcome.functions[0].note, None, "{text}");
            fired.extend(outcome.steps().map(|step| step.rule.clone()));
            assert_equal(module, &outcome.text, &request);
        }
    }
    assert!(fired.len() > 50, "only {fired:?} fired");
}
