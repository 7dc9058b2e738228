//! Every form of every instruction set, with random operands and modifiers: lifting does not panic, and folding
//! changes no result. `WAVEPROOF_VARIANTS` sets how many variants of each form are tried.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use proptest::prelude::{Rng, RngExt};
use proptest::test_runner::{RngAlgorithm, TestRng};
use rayon::prelude::*;
use waveproof_sim::asm::{self, Module};
use waveproof_sim::lift;
use waveproof_sim::reg::Reg;
use waveproof_sim::state::State;
use waveproof_sim::target::{Target, Wave};
use waveproof_sim::uop::Folding;

use super::{parse, run};

const OPERANDS: &str = "0 1 -1 31 64 -16 0.5 -4.0 0.15915494 0x8000 0x7fffffff 0x80000000 s8 s[8:9] vcc vcc_lo exec \
    exec_lo m0 null off scc vccz shared_base lds_direct ttmp2 flat_scratch a0 v0 v[0:1] v255 v1.l v1.h -@ |@| sext(@)";
const MODIFIERS: &str = "clamp mul:2 div:2 op_sel:[1] op_sel:[0,1] op_sel:[0,0,1] op_sel:[0,0,0,1] op_sel_hi:[0,1] \
    neg_lo:[1,0] neg_hi:[0,1] high byte_sel:2 bitop3:0x96 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:WORD_1 \
    src1_sel:BYTE_3 row_mask:0x5 bank_mask:0x3 bound_ctrl:1 fi:1 offset:6 offset:-4 offset:0xc123 offset1:3 offen \
    idxen addr64 glc sc0 gds tfe lds th:TH_ATOMIC_RETURN done compr";
const WORDS: [u32; 12] =
    [0, 1, 2, 31, 0x7c00, 0x3c00_8001, 0x3f80_0000, 0x7f80_0001, 0x7ff0_0000, 0x7fff_ffff, 0x8000_0000, u32::MAX];

fn pick<'a>(rng: &mut TestRng, words: &'a str) -> &'a str {
    let words: Vec<_> = words.split_whitespace().collect();
    words[rng.random_range(0..words.len())]
}

/// The sample with one operand replaced, or a modifier added. It need not be legal.
fn variant(rng: &mut TestRng, sample: &str) -> String {
    let mut words: Vec<String> = sample.split(' ').map(str::to_owned).collect();
    let place = rng.random_range(1..words.len());
    if rng.random() {
        let old = words[place].trim_end_matches(',');
        words[place] = words[place].replace(old, &pick(rng, OPERANDS).replace('@', old));
    } else {
        words.push(pick(rng, MODIFIERS).into());
    }
    words.join(" ")
}

fn random_state(rng: &mut TestRng, module: &Module) -> State {
    let mut state = State::new(module.target.wave());
    let usage = lift::usage(module, 0).unwrap_or_default();
    for &reg in usage.reads.iter().chain(&usage.writes) {
        for lane in 0..state.lanes_of(reg) {
            let word = WORDS.get(rng.random_range(0..2 * WORDS.len())).copied().unwrap_or_else(|| rng.next_u32());
            state.set_lane(reg, lane, if reg == Reg::Scc { word & 1 } else { word });
        }
    }
    state.set(Reg::Mode, rng.next_u32() & 0x3ff);
    state
}

/// Whether the instruction ran to its end.
fn compare(rng: &mut TestRng, module: &Module) -> bool {
    let state = random_state(rng, module);
    let [folded, unfolded] = [Folding::On, Folding::Off].map(|folding| {
        let outcome = run(module, &state, folding).ok()?;
        let values: Vec<_> = outcome.changed.iter().map(|&reg| (reg, outcome.state.values(reg))).collect();
        Some((values, outcome.state.memory, outcome.events, outcome.ending))
    });
    assert_eq!(folded, unfolded);
    folded.is_some()
}

#[test]
fn every_form_lifts_alike_folded_and_unfolded() {
    let rounds = std::env::var("WAVEPROOF_VARIANTS").map_or(3, |count| count.parse().unwrap());
    // Instruction sets of one generation share most of their forms.
    let mut seen = BTreeSet::new();
    let wide = Target::representatives().filter_map(|target| target.with_wave(Wave::W64).ok());
    let samples: Vec<_> = (Target::representatives().chain(wide))
        .flat_map(|target| asm::samples(target).into_iter().map(move |sample| (target, sample)))
        .filter(|(target, sample)| seen.insert((target.generation(), target.wave().lanes(), sample.clone())))
        .collect();
    let results = samples.par_iter().enumerate().flat_map_iter(|(index, (target, sample))| {
        let mut rng = TestRng::from_seed(RngAlgorithm::ChaCha, &[index.to_le_bytes(); 4].concat());
        (0..=rounds).filter_map(move |round| {
            let text = if round == 0 { sample.clone() } else { variant(&mut rng, sample) };
            let module = match parse(*target, &text) {
                Err(error) if round == 0 => return Some(Err(format!("{target}: {text}: {error}"))),
                result => result.ok()?,
            };
            Some(catch_unwind(AssertUnwindSafe(|| compare(&mut rng, &module))).map_err(|_| format!("{target}: {text}")))
        })
    });
    let results: Vec<_> = results.collect();
    let failures: Vec<_> = results.iter().filter_map(|result| result.clone().err()).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(results.iter().filter(|result| **result == Ok(true)).count() > samples.len(), "too few instructions ran");
}
