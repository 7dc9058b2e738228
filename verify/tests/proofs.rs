//! No pair that testing can separate is ever proved. The prover runs alone here, without the tests that `check` puts
//! before it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use waveproof_process::{self as process, End};
use waveproof_sim::asm::{self, TargetRequest};
use waveproof_sim::diagnostic::Source;
use waveproof_sim::target::Wave;
use waveproof_sim::uop::Folding;
use waveproof_verify::contract::Contract;
use waveproof_verify::proof::{self, Proof, Settings};
use waveproof_verify::testing::{self, Finding};
use waveproof_verify::{Assembly, ContractFlags, Options, Pair};

/// `V` and `S` are registers, `M` a mask, `K` a constant, and `A` the address of one of a few bytes.
const INSTRUCTIONS: &str = "\
    v_add_nc_u32 V, V, V | v_sub_nc_u32 V, S, V | v_and_b32 V, K, V | v_mov_b32 V, S | v_mul_lo_u32 V, V, V
    v_lshrrev_b32 V, K, V | v_max_i32 V, V, V | v_add_f32 V, V, V | v_cndmask_b32_e64 V, V, V, M
    v_add_co_u32 V, M, V, V | v_add_co_ci_u32_e64 V, M, V, K, M | v_mbcnt_lo_u32_b32 V, S, 0
    v_cmp_lt_u32_e64 M, V, V | v_cmp_eq_u32_e64 M, K, V | v_cmpx_gt_i32_e64 V, K
    s_and_bW M, M, M | s_or_bW M, M, EXEC | s_andn2_bW M, EXEC, M | s_xor_bW M, M, -1 | s_cselect_bW M, M, 0
    s_and_saveexec_bW M, M | s_mov_bW EXEC, M | s_mov_bW EXEC, -1 | s_bcnt1_i32_bW S, M | s_ff1_i32_bW S, M
    s_add_u32 S, S, K | s_addc_u32 S, S, S | s_cmp_eq_u32 S, K | s_cselect_b32 S, S, K | s_mul_hi_i32 S, S, S
    s_cbranch_execz .Lskip | s_cbranch_scc1 .Lskip | s_cbranch_scc0 .Lend | s_cbranch_vccnz .Lend
    v_readfirstlane_b32 S, V | v_readlane_b32 S, V, S | v_writelane_b32 V, S, 1 | ds_permute_b32 V, V, V
    v_mov_b32_dpp V, V row_shr:1 | v_mov_b32_dpp V, V quad_perm:[1,0,3,2] | ds_bpermute_b32 V, V, V
    global_store_b32 v[4:5], V, off offset:A | global_store_b8 V, V, s[8:9] offset:A | s_load_b32 S, s[8:9], 4
    global_load_b32 V, v[4:5], off offset:A | global_load_u16 V, v6, s[8:9] offset:A
    global_store_b16 v6, V, s[8:9] offset:A | global_atomic_add_u32 V, v[4:5], V, off glc
    scratch_store_b32 off, V, s32 offset:A | scratch_load_b32 V, off, s32 offset:A | scratch_store_b16 v6, V, off
    ds_store_b32 v6, V offset:A | ds_load_b32 V, v6 offset:A | s_barrier | exp mrt0 V, off, off, off";

const SETTINGS: Settings = Settings::within(1_000_000);

#[derive(Clone, Debug, Default)]
struct Case {
    sides: [String; 2],
    target: TargetRequest,
    flags: ContractFlags,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Judged {
    Invalid,
    Proved,
    Refuted,
    Open,
}

fn proving() -> Options {
    Options { proof: Some(SETTINGS), ..Options::default() }
}

impl Case {
    /// `None` if it is not valid assembly.
    fn with_pair<T>(&self, then: impl FnOnce(&Pair) -> T) -> Option<T> {
        let files = self.sides.each_ref().map(|text| Source::new("case", text));
        let modules = asm::parse_pair(files.each_ref(), &self.target).ok()?;
        let [before, after] =
            modules.each_ref().map(|module| Some(Assembly { module, function: module.functions.first()? }));
        let request = self.flags.request(modules.iter().map(|module| (Path::new(""), module))).ok()?;
        let (before, after) = (before?, after?);
        let contract = Contract::infer([before, after], &request).ok()?;
        Some(then(&Pair::new([&before, &after], &contract, Folding::On)))
    }

    fn judge(&self) -> Judged {
        let judge = |pair: &Pair| match proof::prove(pair, &proving()) {
            Proof::Proved => {
                let trials = if pair.programs[0].ops().any(|op| op.space().is_some()) { 512 } else { 32_768 };
                match testing::test(pair, &Options { trials: Some(trials), ..Options::default() }).finding {
                    None => Judged::Proved,
                    Some(Finding::Different(_) | Finding::Fault(_)) => panic!("proved, but different: {self:#?}"),
                    Some(Finding::Inconclusive(why)) => panic!("proved, but {why}: {self:#?}"),
                }
            }
            Proof::Refuted(_) => Judged::Refuted,
            Proof::Doubtful(_) | Proof::Open(_) => Judged::Open,
        };
        self.with_pair(judge).unwrap_or(Judged::Invalid)
    }

    /// Drops, repeats or moves one line of AFTER, or changes one digit in it.
    fn mutant(&self, rng: &mut Rng) -> Case {
        let mut lines: Vec<String> = self.sides[1].lines().map(str::to_owned).collect();
        let [at, other] = [(); 2].map(|()| rng.random_range(0..lines.len()));
        let operands = lines[at]
            .trim_start()
            .find(' ')
            .map_or(usize::MAX, |space| space + lines[at].len() - lines[at].trim_start().len());
        let digits: Vec<usize> =
            lines[at].match_indices(|c: char| c.is_ascii_digit()).map(|(n, _)| n).filter(|&n| n > operands).collect();
        match (rng.random_range(0..6), digits.choose(rng)) {
            (0, _) => lines[at] = "s_nop 0".into(),
            (1, _) => lines.insert(other, lines[at].clone()),
            (2, _) | (_, None) => lines.swap(at, at.saturating_sub(1)),
            (_, Some(&n)) => lines[at].replace_range(n..=n, &rng.random_range(0..4).to_string()),
        }
        Case { sides: [self.sides[0].clone(), lines.join("\n")], ..self.clone() }
    }
}

/// Judges a number of cases, times `WAVEPROOF_MUTANTS` if that is set, and requires each verdict to be common.
fn judge_all(count: u64, case: impl Fn(&mut Rng) -> Case + Sync) {
    let count = count * std::env::var("WAVEPROOF_MUTANTS").map_or(1, |factor| factor.parse().unwrap());
    let judge = |seed| case(&mut Rng::seed_from_u64(seed)).judge();
    let mut counts = BTreeMap::new();
    (0..count)
        .into_par_iter()
        .map(judge)
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|it| *counts.entry(it).or_insert(0) += 1);
    println!("{counts:?}");
    assert!([Judged::Proved, Judged::Refuted].iter().all(|it| counts[it] > count / 20), "{counts:?}");
}

/// A case of the corpus, if its sides are equivalent assembly.
fn from_corpus(text: &str) -> Option<Case> {
    let (before, after) = text.split_once("; after:\n").filter(|_| !text.contains("define "))?;
    text.lines().find(|line| ["; expect: proved", "; expect: equivalent"].contains(line))?;
    let case = Case { sides: [before, after].map(str::to_owned), ..Case::default() };
    case.with_pair(|_| ()).map(|()| case)
}

fn random_program(rng: &mut Rng) -> Case {
    let wave = if rng.random() { Wave::W32 } else { Wave::W64 };
    let (exec, masks) = match wave {
        Wave::W32 => ("exec_lo", ["s0", "s2", "vcc_lo"]),
        Wave::W64 => ("exec", ["s[0:1]", "s[2:3]", "vcc"]),
    };
    let templates: Vec<&str> = INSTRUCTIONS.split(['|', '\n']).map(str::trim).collect();
    // Neighbours in the list are related, and a program is more telling if its instructions are.
    let near = rng.random_range(0..templates.len() - 10);
    let mut lines: Vec<String> = Vec::new();
    for _ in 0..rng.random_range(2..9) {
        let template = if rng.random() { &templates[near..=near + 10] } else { &templates }.choose(rng).unwrap();
        let fill = |letter: char| match letter {
            'V' => format!("v{}", rng.random_range(0..3)),
            'S' => format!("s{}", rng.random_range(0..4)),
            'M' => masks.choose(rng).unwrap().to_string(),
            'K' => [0, 1, 3, 31, -1].choose(rng).unwrap().to_string(),
            'A' => [0, 0, 2, 4].choose(rng).unwrap().to_string(),
            'W' => wave.lanes().to_string(),
            _ => letter.to_string(),
        };
        lines.push(template.replace("EXEC", exec).chars().map(fill).collect());
    }
    lines.insert(
        rng.random_range(lines.iter().rposition(|it| it.contains(".Lskip")).map_or(0, |n| n + 1)..=lines.len()),
        ".Lskip:".into(),
    );
    let is_function = rng.random_ratio(1, 4);
    let program =
        format!("{}\n.Lend:\n{}", lines.join("\n"), if is_function { "s_setpc_b64 s[30:31]" } else { "s_nop 0" });
    let live_out = if is_function { &["v0", "v1"][..] } else { &["v0", "v1", "s0", "s3", "scc", "vcc", "exec"] };
    let assumptions = [None, None, Some("exec != 0"), Some("v0 < 8"), Some("v1 != v2 && (s0 & 3) == 1")];
    Case {
        sides: [program.clone(), program],
        target: TargetRequest { mcpu: Some("gfx1100".into()), wave: Some(wave) },
        flags: ContractFlags {
            live_out: (0..rng.random_range(1..6)).map(|_| live_out.choose(rng).unwrap().to_string()).collect(),
            assume: assumptions.choose(rng).unwrap().iter().map(|text| text.to_string()).collect(),
            ..ContractFlags::default()
        },
    }
}

fn corpus() -> Vec<Case> {
    let entries = |folder: &Path| folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect::<Vec<_>>();
    let folders = entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus/cases"));
    let mut paths: Vec<_> = folders.iter().flat_map(|folder| entries(folder)).collect();
    paths.sort();
    paths.iter().filter_map(|path| from_corpus(&std::fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn no_mutant_of_a_corpus_pair_is_wrongly_proved() {
    let cases = corpus();
    judge_all(500, |rng| cases.choose(rng).unwrap().mutant(rng));
}

#[test]
fn no_mutant_of_a_random_program_is_wrongly_proved() {
    judge_all(1000, |rng| random_program(rng).mutant(rng));
}

/// Only distinct questions count, and none that folding settles.
#[test]
#[ignore = "it needs Z3, or the solver that WAVEPROOF_SOLVER names"]
fn another_solver_agrees_with_the_proofs() {
    let count = std::env::var("WAVEPROOF_PROOFS").map_or(1000, |count| count.parse().unwrap());
    let (cases, solver) = (corpus(), std::env::var("WAVEPROOF_SOLVER").unwrap_or("z3".into()));
    let (rng, mut agreed) = (&mut Rng::seed_from_u64(4711), BTreeSet::new());
    let question = |pair: &Pair| {
        let is_proved = matches!(proof::prove(pair, &proving()), Proof::Proved);
        proof::smt_lib(pair, &proving()).ok().filter(|script| is_proved && !script.contains("(assert false)"))
    };
    let (file, mut slow) = (Path::new(env!("CARGO_TARGET_TMPDIR")).join("question.smt2"), BTreeSet::new());
    while agreed.len() < count {
        let case = if rng.random_ratio(1, 4) { cases.choose(rng).unwrap().clone() } else { random_program(rng) };
        let case = case.mutant(rng).mutant(rng);
        let is_new = |script: &String| !agreed.contains(script) && !slow.contains(script);
        let Some(script) = case.with_pair(question).flatten().filter(is_new) else { continue };
        std::fs::write(&file, &script).unwrap();
        let ran = process::run(Command::new(&solver).arg(&file), "", Duration::from_secs(2)).unwrap();
        match (ran.end, ran.output.trim()) {
            (_, "unsat") => agreed.insert(script),
            (End::TimedOut, _) => slow.insert(script),
            (_, answer) => panic!("{solver} says `{answer}` of {case:#?}"),
        };
    }
    println!("{solver} agrees with {} proofs, and ran out of time on {}", agreed.len(), slow.len());
}
