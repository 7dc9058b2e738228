//! The library's figures for `scripts/bench`, as JSON. Each is the best of several runs, on one thread.

use std::hint::black_box;
use std::time::Instant;

use serde_json::json;
use waveproof_sim::asm::{self, TargetRequest};
use waveproof_sim::diagnostic::Source;
use waveproof_sim::engine::Simd;
use waveproof_verify::contract::Request;
use waveproof_verify::{Options, Verdict, check_modules};

const SNIPPET: &str = "
    s_add_i32 s2, s0, s1
    s_lshr_b32 s3, s2, 3
    s_xor_b32 s2, s2, s3
    v_add_nc_u32 v3, s2, v0
    v_lshlrev_b32 v4, 3, v1
    v_xor_b32 v3, v3, v4
    v_mul_lo_u32 v4, v3, v2
    v_cmp_lt_u32 vcc_lo, v3, v4
    v_cndmask_b32 v3, v3, v4, vcc_lo
    v_lshl_add_u32 v4, v3, SHIFT, v0";

/// The same results by other steps, none of which folds into the snippet's.
const EQUIVALENT: &str = "
    s_not_b32 s3, s1
    s_sub_i32 s2, s0, s3
    s_add_i32 s2, s2, -1
    s_bfe_u32 s3, s2, 0x1d0003
    s_xnor_b32 s2, s3, s2
    v_subrev_nc_u32 v3, s2, v0
    v_add_nc_u32 v3, -1, v3
    v_alignbit_b32 v4, v1, 0, 29
    v_xor_b32 v3, v4, v3
    v_mul_lo_u32 v4, v2, v3
    v_max_u32 v3, v3, v4
    v_mul_lo_u32 v4, 1 << SHIFT, v3
    v_add_nc_u32 v4, v0, v4";

/// Parses and checks a pair. Each `shift` makes a different one.
fn check(shift: u32, trials: u64) {
    let [before, after] =
        [SNIPPET, EQUIVALENT].map(|text| Source::new("bench.s", &text.replace("SHIFT", &shift.to_string())));
    let modules =
        asm::parse_pair([&before, &after], &TargetRequest { mcpu: Some("gfx1200".into()), wave: None }).unwrap();
    let request = Request { live_out: vec![Source::new("--live-out", "v3,v4")], ..Request::default() };
    let options = Options { trials: Some(trials), seed: shift.into(), proof: None, ..Options::default() };
    let reports = check_modules(&modules, None, &request, &options).unwrap();
    assert_eq!((reports[0].verdict, reports[0].trials), (Verdict::Tested, trials));
}

/// The snippet as vector code, once for each of `waves` waves, on inputs that are already in the cache.
#[inline(always)]
fn run_natively(waves: u32) {
    let (scalars, vectors) = ([1u32; 3], [[1u32; 32]; 5]);
    let mut results = [[0; 32]; 2];
    for _ in 0..waves {
        let ([s0, s1, exec], [v0, v1, v2, v3, v4]) = (*black_box(&scalars), black_box(&vectors));
        let sum = s0.wrapping_add(s1);
        for lane in 0..32 {
            let x = (sum ^ sum >> 3).wrapping_add(v0[lane]) ^ v1[lane] << 3;
            let x = x.max(x.wrapping_mul(v2[lane]));
            let active = (exec >> lane & 1).wrapping_neg();
            results[0][lane] = x & active | v3[lane] & !active;
            results[1][lane] = (x << 7).wrapping_add(v0[lane]) & active | v4[lane] & !active;
        }
        black_box(&results);
    }
}

fn best_seconds(runs: u32, mut work: impl FnMut(u32)) -> f64 {
    let time = |run| {
        let start = Instant::now();
        work(run);
        start.elapsed().as_secs_f64()
    };
    (0..runs).map(time).fold(f64::INFINITY, f64::min)
}

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    let simd = Simd::widest();
    const WAVES: u32 = 10_000;
    let native = best_seconds(2000, |_| {
        simd.run(
            #[inline(always)]
            || run_natively(black_box(WAVES)),
        );
    });
    const TRIALS: u64 = 50_000;
    let figures = json!({
        "simd": simd.name(),
        "native_runs_per_second": f64::from(WAVES) / native,
        "trials_per_second": TRIALS as f64 / best_seconds(200, |_| check(7, TRIALS)),
        "new_pair_seconds": best_seconds(1000, |run| check(1 + run % 30, 1000)),
    });
    println!("{figures}");
}
