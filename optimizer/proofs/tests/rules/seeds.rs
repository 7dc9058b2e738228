//! The five rewrites that the project began with, and their near misses.

use crate::{assert_unchanged, optimized, result};

#[test]
fn a_uniform_select_stays_scalar_only_if_the_first_lane_is_covered() {
    let detour = |arms: &str| {
        format!("s_cselect_b64 s[2:3], {arms}\nv_cndmask_b32 v3, 7, 42, s[2:3]\nv_readfirstlane_b32 s9, v3")
    };
    for (arms, assumed, wanted) in [
        ("-1, 0", "exec != 0", "42, 7"),
        ("0, -1", "exec != 0", "7, 42"),
        ("exec, 0", "exec != 0", "42, 7"),
        ("1, 0", "(exec & 1) == 1", "42, 7"),
        ("16, 0", "exec == 0xf0", "42, 7"),
    ] {
        assert_eq!(result("gfx900", &format!("s9;{assumed}"), &detour(arms)), [format!("s_cselect_b32 s9, {wanted}")]);
    }
    assert_unchanged("gfx900", "s9", &detour("-1, 0"));
    assert_unchanged("gfx900", "s9;exec != 0", &detour("1, 0"));
    assert_unchanged("gfx900", "s9,v3;exec != 0", &detour("-1, 0"));

    let wave32 =
        "s_cselect_b32 s0, -1, 0\ns_add_u32 s5, s5, s6\nv_cndmask_b32 v0, s7, 12, s0\nv_readfirstlane_b32 s0, v0";
    assert_unchanged(
        "gfx1100",
        "s0,s5;exec != 0",
        &format!("{}\ns_add_u32 s0, s0, 1", wave32.replace("s5, s5", "s7, s5")),
    );
    assert_eq!(result("gfx1100", "s0,s5;exec != 0", wave32), ["s_cselect_b32 s0, 12, s7", "s_add_u32 s5, s5, s6"]);
}

#[test]
fn a_function_has_an_active_lane_until_exec_is_narrowed_and_again_once_it_is_restored() {
    let function = |between: &str| {
        format!(
            "f:\ns_waitcnt 0\ns_and_saveexec_b64 s[4:5], vcc\n{between}\ns_cselect_b64 s[6:7], -1, 0
            v_cndmask_b32 v1, 7, 42, s[6:7]\nv_readfirstlane_b32 s6, v1\ns_or_b64 exec, exec, s[4:5]
            v_add_u32 v0, s6, v0\n.Lend:\ns_or_b64 exec, exec, s[4:5]\ns_setpc_b64 s[30:31]"
        )
    };
    assert_unchanged("gfx900", "v0", &function(""));
    for between in ["s_or_b64 exec, exec, s[4:5]", "s_cbranch_execz .Lend"] {
        assert!(result("gfx900", "v0", &function(between)).contains(&"s_cselect_b32 s6, 42, 7".into()));
    }
}

#[test]
fn negated_masks_fuse_unless_the_inner_result_is_used() {
    for (inner, fused) in [("or", "nor"), ("and", "nand"), ("xor", "xnor")] {
        let text = format!("s_{inner}_b64 s[4:5], vcc, s[2:3]\nv_not_b32 v0, v0\ns_xor_b64 vcc, -1, s[4:5]");
        assert_eq!(
            result("gfx1030/64", "vcc,scc,v0", &text),
            ["v_not_b32 v0, v0".into(), format!("s_{fused}_b64 vcc, vcc, s[2:3]")]
        );
        assert_unchanged("gfx1030/64", "vcc,s5", &text);
        assert_unchanged("gfx1030/64", "vcc,v0", &text.replace("v0, v0", "v0, s4"));
    }
    assert_eq!(result("gfx1200", "s0", "s_xor_b32 s2, s1, -1\ns_or_b32 s0, s2, s0"), ["s_or_not1_b32 s0, s0, s1"]);
}

#[test]
fn any_number_of_shifted_terms_becomes_one_test() {
    for terms in [1, 2, 5, 12, 30] {
        let shifts: Vec<u32> = (1..=terms).map(|n| 7 * n % 64).collect();
        let mask = shifts.iter().fold(1u32, |mask, &shift| mask | 1u32.wrapping_shl(shift));
        let step = |(n, shift): (usize, &u32)| {
            format!("v_lshrrev_b32 v1, {shift}, v9\nv_or_b32 v0, v1, v{}\n", if n == 0 { 9 } else { 0 })
        };
        let vector =
            shifts.iter().enumerate().map(step).collect::<String>() + "v_and_b32 v0, 1, v0\nv_cmp_ne_u32 vcc, 0, v0";
        assert_eq!(
            result("gfx803", "vcc", &vector),
            [format!("v_and_b32 v0, {mask:#x}, v9"), "v_cmp_ne_u32 vcc, 0, v0".into()]
        );

        let step = |(n, shift): (usize, &u32)| {
            format!("s_lshr_b32 s1, s9, {shift}\ns_or_b32 s0, s{}, s1\n", if n == 0 { 9 } else { 0 })
        };
        let scalar =
            shifts.iter().enumerate().map(step).collect::<String>() + "s_and_b32 s0, s0, 1\ns_cmp_eq_u32 s0, 0";
        assert_eq!(
            result("gfx1100", "scc", &scalar),
            [format!("s_and_b32 s0, s9, {mask:#x}"), "s_cmp_eq_u32 s0, 0".into()]
        );
    }
}

#[test]
fn a_bit_test_needs_one_source_that_survives() {
    let text = "v_lshrrev_b32 v1, 10, v2\nv_lshrrev_b32 v0, 28, v2\nv_or3_b32 v0, v2, v1, v0\nv_not_b32 v2, v3
        v_and_b32 v0, 0x3ff, v0\nv_cmp_eq_u32 vcc, 0, v0";
    assert_eq!(
        result("gfx900", "vcc,v2", text),
        ["v_and_b32 v0, 0xf00fffff, v2", "v_cmp_eq_u32 vcc, 0, v0", "v_not_b32 v2, v3"]
    );
    assert_unchanged("gfx1100", "vcc", &text.replace("28, v2", "28, v3").replace("vcc", "vcc_lo"));
    assert_unchanged("gfx900", "vcc,v0", text);
}

#[test]
fn moves_pair_up_where_the_target_can() {
    let text = "v_mov_b32 v9, v2\nv_not_b32 v4, v4\nv_mov_b32 v8, v7";
    assert_eq!(result("gfx942", "", text), ["v_not_b32 v4, v4", "v_pk_mov_b32 v[8:9], v[6:7], v[2:3] op_sel:[1,0]"]);
    assert_unchanged("gfx908", "", text);
    assert_unchanged("gfx942", "", "v_mov_b32 v1, v5\nv_mov_b32 v2, v6");
    assert_unchanged("gfx942", "", "v_mov_b32 v0, v1\nv_mov_b32 v1, v0");
}

#[test]
fn byte_logic_becomes_a_perm() {
    let text = "v_or_b32 v2, 0xff00ff00, v0\nv_or_b32 v3, 0xff00ff, v1\nv_and_b32 v2, v2, v3";
    assert_eq!(result("gfx900", "v2", text), ["s_mov_b32 s0, 0x3060104", "v_perm_b32 v2, v0, v1, s0"]);
    assert_eq!(result("gfx1100", "v2", text), ["v_perm_b32 v2, v0, v1, 0x3060104"]);

    let chain = "v_lshrrev_b32 v2, 8, v0\nv_and_b32 v2, 0xff00, v2\nv_lshlrev_b32 v3, 24, v1\nv_or_b32 v2, v2, v3
        v_or_b32 v2, 0xff, v2";
    assert_eq!(result("gfx1100", "v2", chain), ["v_perm_b32 v2, v0, v1, 0xc06ff"]);
    let same_source =
        "v_lshlrev_b32 v2, 24, v0\nv_lshrrev_b32 v3, 24, v0\nv_or_b32 v2, v2, v3\nv_and_b32 v3, 0xff00, v1
        v_or_b32 v2, v2, v3";
    assert_eq!(result("gfx1100", "v2", same_source), ["v_perm_b32 v2, v0, v1, 0x40c0107"]);
    let sign_fill = "v_ashrrev_i32 v0, 24, v0\nv_and_or_b32 v0, v1, 0xffffff00, v0";
    assert_unchanged("gfx1100", "v0", sign_fill);
}

#[test]
fn known_bits_pass_through_a_perm() {
    let text = |mask| {
        format!("v_and_b32 v1, 0xff, v1\ns_mov_b32 s4, 0x0c0c000c\nv_perm_b32 v2, v0, v1, s4\nv_and_b32 v3, {mask}, v2")
    };
    assert_eq!(result("gfx900", "v1,v2,v3", &text("0xff0f"))[3], "v_mov_b32 v3, v2");
    assert_eq!(result("gfx900", "v1,v2,v3", &text("0xf00ff"))[3], "v_mov_b32 v3, 0");
    assert_unchanged("gfx900", "v1,v2,v3", &text("0xf00"));
    let zero = optimized("gfx1100", "v2;v1 < 256", "v_perm_b32 v2, v0, v1, 0x0c03010c");
    assert_eq!(zero.text, "v_mov_b32_e32 v2, 0");
}
