//! What lies around a rewrite: lanes, branches, register counts and waits.

use waveproof_optimizer::Optimizer;
use waveproof_optimizer::rules::RuleSet;
use waveproof_rule_proofs::optimize;
use waveproof_sim::diagnostic::Source;
use waveproof_sim::expr::{self, Assumed};
use waveproof_sim::reg::Reg;
use waveproof_sim::target::Wave;
use waveproof_sim::uop::KnownBits;

use crate::{assert_equal, assert_unchanged, optimized, parse, request, result, target, unjudged};

const PERM: &str = "v_or_b32 v2, 0xff00ff00, v0\nv_or_b32 v3, 0xff00ff, v1\nv_and_b32 v0, v2, v3";
const FUSABLE: &str = "v_lshlrev_b32 v2, 3, v0\nv_add_u32 v0, v2, v1";

#[test]
fn a_write_under_a_narrower_exec_does_not_end_a_value() {
    let overwritten = "v_not_b32 v2, v1";
    assert_eq!(result("gfx900", "v0,v2", &format!("{FUSABLE}\n{overwritten}")).len(), 2);
    let narrowed = format!("{FUSABLE}\ns_and_saveexec_b64 s[0:1], vcc\n{overwritten}\ns_mov_b64 exec, s[0:1]");
    assert_unchanged("gfx900", "v0,v2", &narrowed);
    assert_eq!(result("gfx900", "v0", &narrowed).len(), 4);
}

#[test]
fn the_callers_inactive_lanes_are_kept() {
    let function =
        |exec: &str| format!("f:\ns_waitcnt 0\ns_{exec}\n{FUSABLE}\ns_mov_b64 exec, s[4:5]\ns_setpc_b64 s[30:31]");
    assert_unchanged("gfx900", "v0", &function("or_saveexec_b64 s[4:5], -1"));
    assert!(
        result("gfx900", "v0", &function("and_saveexec_b64 s[4:5], vcc"))
            .contains(&"v_lshl_add_u32 v0, v0, 3, v1".into())
    );
}

#[test]
fn known_bits_are_of_the_active_lanes() {
    let text = |exec: &str| format!("v_lshrrev_b32 v0, 24, v0\n{exec}\nv_and_b32 v1, 0xff, v0");
    assert_unchanged("gfx900", "", &text("s_mov_b64 exec, -1"));
    assert_eq!(result("gfx900", "", &text("s_and_b64 exec, exec, vcc"))[2], "v_mov_b32 v1, v0");
    assert_eq!(
        result("gfx900", "v2;v0 < 1000;v1 <= 0xffffff", "v_mul_lo_u32 v2, v0, v1"),
        ["v_mul_u32_u24 v2, v0, v1"]
    );
    assert_unchanged("gfx900", "v2;v0 < 1000;v1 <= 0x1000000", "v_mul_lo_u32 v2, v0, v1");
}

#[test]
fn a_loop_keeps_what_its_next_pass_reads() {
    let text =
        |first: &str| format!("s_mov_b32 s0, 3\n.L:\n{first}\n{FUSABLE}\ns_sub_u32 s0, s0, 1\ns_cbranch_scc0 .L");
    assert_unchanged("gfx900", "v0", &text("v_not_b32 v1, v2"));
    assert_eq!(result("gfx900", "v0", &text("v_not_b32 v1, v1")).len(), 5);
}

#[test]
fn only_code_that_becomes_dead_is_removed() {
    let text = "v_not_b32 v5, v6\nv_mul_f32 v1, v1, v1\ns_cbranch_scc0 .L\nv_not_b32 v7, v7\n.L:\nv_lshlrev_b32 v1, 8, v1\nv_and_b32 v0, 0xff, v1";
    assert_eq!(
        result("gfx1100", "v0,v7", text),
        ["v_not_b32 v5, v6", "s_cbranch_scc0 .L", "v_not_b32 v7, v7", "v_mov_b32 v0, 0"]
    );
}

#[test]
fn a_fresh_register_is_dead_and_within_the_count() {
    let kernel = |sgprs: u32, rest: &str| {
        format!(
            "k:\nv_mul_lo_u32 v1, v0, v0\nv_mul_hi_u32 v0, v1, v1\n{PERM}\n{rest}\nv_mov_b32 v4, 0\ns_load_dwordx2 s[0:1], s[0:1], 0\ns_waitcnt 0\nglobal_store_dword v4, v0, s[0:1]\ns_endpgm\n.amdhsa_kernel k
            .amdhsa_user_sgpr_kernarg_segment_ptr 1\n.amdhsa_next_free_vgpr 5\n.amdhsa_next_free_sgpr {sgprs}\n.end_amdhsa_kernel"
        )
    };
    let load = |text: String| result("gfx900", "", &text).into_iter().find(|line| line.ends_with("0x3060104")).unwrap();
    assert_eq!(load(kernel(3, "")), "s_mov_b32 s2, 0x3060104");
    assert_eq!(load(kernel(2, "")), "v_mov_b32 v2, 0x3060104");

    let function = format!("f:\ns_waitcnt 0\n{PERM}\ns_setpc_b64 s[30:31]");
    // s[0:3] is the caller's scratch descriptor, where there is one.
    assert_eq!(result("gfx900", "v0", &function)[1], "s_mov_b32 s4, 0x3060104");
    assert_eq!(result("gfx942", "v0", &function)[1], "s_mov_b32 s0, 0x3060104");
    let loaded = result("gfx900", "v0,s[0:28]", &function);
    assert_eq!(loaded[1], "s_mov_b32 s29, 0x3060104");
    assert_eq!(result("gfx900", "v0,s[0:29]", &function)[1], "v_mov_b32 v2, 0x3060104");
}

#[test]
fn a_wait_state_that_a_removed_instruction_gave_is_restored() {
    let text = "v_cmp_lt_f32 vcc, v4, v5\nv_lshlrev_b32 v2, 3, v0\nv_add_u32 v0, v2, v1\nv_cndmask_b32 v3, v4, v5, vcc";
    let lines =
        ["v_cmp_lt_f32 vcc, v4, v5", "v_lshl_add_u32 v0, v0, 3, v1", "s_nop 0", "v_cndmask_b32 v3, v4, v5, vcc"];
    assert_eq!(result("gfx942", "v0,v3", text), lines);
    assert_eq!(result("gfx900", "v0,v3", text).len(), 3);
}

#[test]
fn a_replacement_does_not_rise_above_the_wait_for_its_input() {
    let text = "global_load_dword v1, v[8:9], off\nv_lshlrev_b32 v2, 3, v0\nv_not_b32 v0, v5\ns_waitcnt vmcnt(0)\nv_add_u32 v3, v2, v1";
    assert_unchanged("gfx900", "v0,v3", text);
    assert_eq!(result("gfx900", "v0,v3", &text.replace("v2, v1", "v2, 7"))[1], "v_lshl_add_u32 v3, v0, 3, 7");
}

#[test]
fn scheduling_hints_follow_their_instructions() {
    let text = "v_not_b32 v0, v0\nv_lshlrev_b32 v2, 3, v4\ns_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_3)
        v_add_nc_u32 v3, v2, v1\nv_not_b32 v0, v0";
    let lines =
        ["v_not_b32 v0, v0", "v_lshl_add_u32 v3, v4, 3, v1", "s_delay_alu instid0(VALU_DEP_2)", "v_not_b32 v0, v0"];
    assert_eq!(result("gfx1100", "v0,v3", text), lines);
}

#[test]
fn code_that_depends_on_its_layout_is_left_alone() {
    let outcome = optimized("gfx900", "v0", &format!("s_cbranch_scc0 2\n{FUSABLE}\nv_not_b32 v0, v0"));
    assert_eq!(
        outcome.functions[0].note.as_deref(),
        Some("left as it was: it branches by a fixed distance, and not to a label")
    );
}

#[test]
fn a_line_that_a_dump_repeats_is_not_edited() {
    assert_unchanged("gfx900", "", "BB0:\nv_add_u32 v0, 1, v0\n(then repeated 2 times)");
    let padded =
        "BB0:\nv_mov_b32 v0, v0\nglobal_store_dword v[2:3], v0, off\ns_endpgm\ns_code_end\n(then repeated 4 times)";
    assert_eq!(optimized("gfx1030", "", padded).text, padded.replace("v_mov_b32 v0, v0\n", ""));
}

#[test]
fn what_is_assumed_does_not_hold_after_a_long_branch_to_the_start() {
    let text = ".L0:\nv_and_b32 v1, 0xff, v0\nv_add_u32 v0, 0x100, v0\ns_sub_u32 s2, s2, 1\ns_cbranch_scc1 .L1
        s_getpc_b64 s[0:1]\n.Lpost:\ns_add_u32 s0, s0, (.L0-.Lpost)&4294967295\ns_addc_u32 s1, s1, (.L0-.Lpost)>>32
        s_setpc_b64 s[0:1]\n.L1:";
    assert_eq!(unjudged("gfx900", "v1;v0 < 256", text).text, text);
}

#[test]
fn a_subroutine_returns_to_code_that_may_read_anything() {
    let text = format!(
        "s_getpc_b64 s[0:1]\ns_add_u32 s0, s0, .Lsub@rel32@lo+4\ns_addc_u32 s1, s1, .Lsub@rel32@hi+12
        s_swappc_b64 s[30:31], s[0:1]\nv_xor_b32 v0, v0, v2\ns_branch .Lend\n.Lsub:\n{FUSABLE}\ns_setpc_b64 s[30:31]\n.Lend:"
    );
    assert_eq!(unjudged("gfx900", "v0", &text).text, text);
}

#[test]
fn a_rule_that_changes_exec_keeps_the_order_of_writes_to_the_lanes_that_it_turns_off() {
    let rule = "version 1\nrule r\nv_xor_b32 %d, -1, %a\ns_and_b64 exec, exec, %m\n=> v_not_b32 %d, %a\ns_and_b64 exec, exec, %m";
    let optimizer = Optimizer::new(&RuleSet::parse(&Source::new("r.rules", rule)).unwrap(), target("gfx900"));
    let text = "v_xor_b32 v0, -1, v1\nv_mov_b32 v0, 7\ns_and_b64 exec, exec, s[0:1]\nv_mov_b32 v0, 9";
    for (text, rewrites) in [(text, 0), (&text.replace("v0, 7", "v2, 7"), 1)] {
        let (module, request) = (parse(text, target("gfx900")), request("v0"));
        let outcome = optimize(&optimizer, &module, None, &request, &Default::default()).unwrap();
        assert_eq!(outcome.steps().count(), rewrites);
        assert_equal(module, &outcome.text, &request);
    }
}

#[test]
fn the_bits_that_are_read_from_an_assumption_follow_from_it() {
    for (text, zeros, ones) in [
        ("s0 < 256", !0xff, 0),
        ("s0 <= 256", !0x1ff, 0),
        ("s0 % 4 == 1 && s0 >> 28 == 9", 0x6000_0002, 0x9000_0001),
        ("(s0 | s1) == 0 || s1 == 3", 0, 0),
        ("!((s0 & 8) == 0 || (~s0 & 6) != 2)", 2, 12),
        ("(s0 & 12) != 0", 0, 0),
        ("(i32)s0 < 256", 0, 0),
        ("s0 > 256", 0, 0),
    ] {
        let found = Assumed::from(&[expr::parse(text, &Wave::W64).unwrap()], Wave::W64);
        assert_eq!(found.bits.get(&Reg::S(0)).copied().unwrap_or_default(), KnownBits { zeros, ones }, "{text}");
    }
}
