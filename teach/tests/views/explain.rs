use waveproof_sim::asm::{self, TargetRequest};
use waveproof_sim::isa;
use waveproof_sim::target::{Target, Wave};
use waveproof_teach::explain::Explanation;
use waveproof_teach::text::Look;
use waveproof_teach::trace::End;

fn explain(text: &str) -> Explanation {
    Explanation::new(text, &TargetRequest::default()).unwrap_or_else(|error| panic!("{}", error.render(false)))
}

#[test]
fn pseudocode_is_what_a_person_would_write() {
    let cases = [
        ("v_add3_u32", "v0 = v3 + v1 + v2"),
        ("s_and_saveexec_b64", "t0 = s[2:3] & exec; s[0:1] = exec; exec = t0; scc = t0 != 0"),
        ("s_nor_b64 s[0:1], s[2:3], vcc", "t0 = ~(s[2:3] | vcc); s[0:1] = t0; scc = t0 != 0"),
        ("s_lshl_b64", "s[0:1] = s[2:3] << s4; scc = (s[2:3] << s4) != 0"),
        ("v_swap_b32", "t0 = v0; v0 = v1; v1 = t0"),
        ("s_cbranch_execz skip", "if exec == 0: goto skip"),
        ("v_cmp_lt_i32 vcc, v0, v1", "vcc = ballot(v0 <s v1 && exec[lane])"),
        ("v_fma_f32 v0, -v1, v2, 0.5", "v0 = fma_f32(neg(v1), v2, 0.5)"),
        ("global_store_b32 v[0:1], v2, off offset:8", "global_b32[v[0:1] + 8] = v2"),
        ("v_mov_b32 v0, v1 row_shr:1", "v0 = (lane & 15) >= 1 && exec[lane - 1] ? read_lane(v1, lane - 1) : v0"),
        ("s_cselect_b32", "s0 = scc ? s1 : s2"),
        ("v_wmma_f32_16x16x16_f16", "v[0:7] = matmul_add_f32_16x16x16_f16_f16(v[8:15], v[16:23], v[24:31])"),
    ];
    let meaning = |text| explain(text).meaning.unwrap().lines.join("; ");
    assert_eq!(cases.map(|(text, _)| (text, meaning(text))), cases.map(|(text, wanted)| (text, wanted.to_owned())));
}

#[test]
fn tells_whether_exec_is_obeyed() {
    let exec = |text| explain(text).meaning.unwrap().exec.split([':', ' ']).next().unwrap();
    let texts = ["v_mov_b32", "global_store_b8", "v_cmp_eq_u32", "v_readfirstlane_b32", "v_writelane_b32", "s_mov_b32"];
    assert_eq!(texts.map(exec), ["obeyed", "obeyed", "obeyed", "read", "ignored", "ignored"]);
}

#[test]
fn draws_where_the_elements_of_matrices_are() {
    let explanation = explain("v_mfma_f32_32x32x8_f16 a[0:15], v[2:3], v[4:5], 0");
    let text = explanation.text(&explanation.example(explanation.example_input()), Look::default());
    let lines: Vec<String> = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    for wanted in [
        "A: 32 x 8 f16",
        "lanes 0-31 lanes 32-63",
        "v3 A[n][2:3] A[n][6:7]",
        "v4 B[0:1][n] B[4:5][n]",
        "a5 D[9][n] D[13][n]",
        "A 1.0 2.0 3.0 1.0 2.0 3.0 1.0 2.0",
    ] {
        assert!(lines.contains(&wanted.to_owned()), "no `{wanted}` in\n{text}");
    }
}

/// What is wrong with a mnemonic's explanation, if anything.
fn fault(mnemonic: &str, target: Target) -> Option<String> {
    let explanation = match Explanation::on(mnemonic, target) {
        Ok(explanation) => explanation,
        Err(error) => return Some(error.message().to_owned()),
    };
    let example = explanation.example(explanation.example_input());
    let text = explanation.text(&example, Look::default());
    match (&explanation.meaning, &example.trace.end) {
        (Err(reason), _) => Some(reason.clone()),
        (_, End::Stopped(stopped)) => Some(stopped.reason.clone()),
        _ => text.lines().find(|line| line.len() > 80).map(|line| format!("too wide: {line}")),
    }
}

#[test]
fn every_modelled_mnemonic_has_an_example_that_runs() {
    let wide = Target::new("gfx1200", Some(Wave::W64)).unwrap();
    let mut faults = Vec::new();
    for target in Target::representatives().chain([wide]) {
        let exists = |mnemonic: &str| target.wave() == Wave::W32 || !mnemonic.starts_with("v_dual_");
        for mnemonic in asm::mnemonics(target).into_iter().filter(|it| isa::is_defined(it, target) && exists(it)) {
            faults.extend(fault(mnemonic, target).map(|fault| format!("{mnemonic} on {target}: {fault}")));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
