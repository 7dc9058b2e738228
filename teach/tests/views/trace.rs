use waveproof_sim::reg::Reg;
use waveproof_sim::run;
use waveproof_teach::text::{self, Look};
use waveproof_teach::trace::{ByteSource, Cursor, Edit, End, Route, Run, byte_sources};

use crate::{LOOP, parse, record};

#[test]
fn a_trace_ends_as_a_run_does_and_can_be_walked_back() {
    let module = parse("gfx1100", LOOP);
    let recording = record(&module, &["exec=0xf0f0f0ff", "v1=5"]);
    let outcome = run::run(&module, &module.functions[0], &recording.run.state, Default::default()).unwrap();
    let (trace, mut cursor) = (&recording.trace, Cursor::new(&recording.trace));
    let regs = [Reg::ExecLo, Reg::S(0), Reg::V(0), Reg::V(1)];
    let mut history = Vec::new();
    for position in 0..=trace.steps.len() {
        cursor.seek(trace, position);
        history.push(regs.map(|reg| cursor.after.lanes(reg).to_vec()));
    }
    assert_eq!(history.last(), Some(&regs.map(|reg| outcome.state.values(reg))));
    for position in [50, 3, 0, 99, 98, 1] {
        cursor.seek(trace, position);
        assert_eq!(regs.map(|reg| cursor.after.lanes(reg).to_vec()), history[position]);
        assert_eq!(regs.map(|reg| cursor.before.lanes(reg).to_vec()), history[position.saturating_sub(1)]);
    }
}

#[test]
fn a_write_that_nothing_reads_is_recorded() {
    let module = parse("gfx900", "s_mov_b32 s0, 1\ns_mov_b32 s0, 2");
    let trace = record(&module, &[]).trace;
    let mut cursor = Cursor::new(&trace);
    cursor.seek(&trace, 1);
    assert_eq!(cursor.after.lanes(Reg::S(0)), [1]);
}

#[test]
fn an_edit_reaches_a_register_that_held_a_constant() {
    let module = parse("gfx900", "s_mov_b32 s0, 1\ns_cmp_eq_u32 s0, 1\ns_cbranch_scc1 end\ns_add_u32 s1, s0, 1\nend:");
    let trace = record(&module, &[]).run.record(&[Edit { position: 1, values: vec![(Reg::S(0), vec![7])] }]);
    let mut cursor = Cursor::new(&trace);
    cursor.seek(&trace, usize::MAX);
    assert_eq!((cursor.after.lanes(Reg::S(1)), trace.steps[3].taken), (&[8][..], Some(false)));
}

#[test]
fn routes_name_only_the_lanes_that_were_read() {
    let sources = |instruction: &str, assignments: &[&str]| {
        let module = parse("gfx900", instruction);
        match &record(&module, assignments).trace.routes[..] {
            [Route::Each(sources)] => sources[..6].iter().map(|lane| lane.map_or(-1, i32::from)).collect(),
            [Route::One(lane)] => vec![i32::from(*lane)],
            routes => panic!("{routes:?}"),
        }
    };
    assert_eq!(sources("v_add_u32 v0, v1, v2 row_shr:1", &["exec=0x3b"]), [-1, 0, -1, -1, 3, 4]);
    assert_eq!(sources("v_max_u32 v0, v1, v2 quad_perm:[1,0,3,2] bank_mask:1", &[]), [1, 0, 3, 2, -1, -1]);
    assert_eq!(sources("v_mov_b32 v0, v1 wave_ror:1", &[]), [63, 0, 1, 2, 3, 4]);
    assert_eq!(sources("ds_bpermute_b32 v0, v1, v2", &["v1=8,4,160", "exec=0x10000000007"]), [2, 1, 40, -1, -1, -1]);
    assert_eq!(sources("ds_permute_b32 v0, v1, v2", &["v1=8,8,4", "exec=7"]), [-1, 2, 1, -1, -1, -1]);
    assert_eq!(sources("v_readfirstlane_b32 s0, v0", &["exec=0x100000000"]), [32]);
    assert_eq!(sources("v_readfirstlane_b32 s0, v0", &["exec=0"]), [0]);
}

#[test]
fn byte_selectors_are_those_of_the_manual() {
    use ByteSource::*;
    let wanted = [Byte(7), Sign(1), Sign(3), Sign(5), Sign(7), Constant(0), Constant(0xff)];
    assert_eq!(
        (byte_sources()[0], &byte_sources()[7..14], byte_sources()[255]),
        (Byte(0), &wanted[..], Constant(0xff))
    );
}

#[test]
fn a_kernel_starts_as_its_dispatch_sets_it_up() {
    let kernel = ".type k,@function\nk: v_mov_b32 v1, v0\ns_endpgm\n.rodata\n.amdhsa_kernel k
        .amdhsa_next_free_vgpr 2\n.amdhsa_next_free_sgpr 8\n.end_amdhsa_kernel";
    let module = parse("gfx900", kernel);
    let trace = record(&module, &[]).trace;
    assert_eq!((trace.steps.len(), trace.start.lanes(Reg::V(0))[9]), (2, 9));
}

#[test]
fn a_branch_to_the_next_instruction_can_be_taken() {
    let module = parse("gfx900", "s_cbranch_scc1 next\nnext: s_nop 0");
    assert_eq!(["scc=0", "scc=1"].map(|scc| record(&module, &[scc]).trace.steps[0].taken), [Some(false), Some(true)]);
}

#[test]
fn an_endless_loop_is_cut() {
    let module = parse("gfx900", "again: s_branch again");
    let trace = Run { step_limit: 10, ..record(&module, &[]).run }.record(&[]);
    assert_eq!((trace.steps.len(), trace.end), (10, End::OutOfSteps));
}

#[test]
fn wide_values_in_wave64_fit_80_columns() {
    let program = "v_mbcnt_lo_u32_b32 v0, -1, 0\nv_mbcnt_hi_u32_b32 v0, -1, v0\nv_mul_lo_u32 v1, v0, s0
        v_cvt_f64_u32 v[2:3], v1\nv_rcp_f32 v4, v1\nv_cmp_lt_u32 s[100:101], v1, v0\nv_lshlrev_b64 v[2:3], v0, v[2:3]";
    let module = parse("gfx900", program);
    for exec in ["exec=-1", "exec=0x5555aaaa0000ff01"] {
        let text: String = text::listing(&record(&module, &["s0=0x9e3779b9", exec]), Look::default()).collect();
        assert!(text.lines().count() > 50 && text.lines().all(|line| line.len() <= 80), "{text}");
    }
}

#[test]
fn a_known_branch_to_the_next_instruction_is_not_said_to_fall_through() {
    let module = parse("gfx900", "s_cmp_eq_u32 1, 1\ns_cbranch_scc1 next\nnext:\ns_cbranch_scc0 end\ns_nop 0\nend:");
    let steps = record(&module, &[]).trace.steps;
    assert_ne!(steps[1].taken, Some(false));
    assert_eq!(steps[2].taken, Some(false));
}
