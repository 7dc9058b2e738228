//! What a GPU needs and the simulator does not, so that `check` would not notice its loss.

use crate::{assert_unchanged, optimized, result};

#[test]
fn a_write_that_brings_vccz_up_to_date_stays() {
    let text = |before: &str| format!("{before}\ns_mov_b64 vcc, vcc\ns_cbranch_vccz .L\nv_not_b32 v0, v0\n.L:");
    let (half, load) = (text("s_mov_b32 vcc_lo, s0"), text("s_load_dword s2, s[0:1], 0\ns_waitcnt 0"));
    assert_unchanged("gfx900", "", &half);
    assert_unchanged("gfx700", "", &load);
    assert_eq!(result("gfx1030/64", "", &half).len(), 3);
    assert_eq!(result("gfx900", "", &load).len(), 4);
}

#[test]
fn clauses_are_joined_only_if_xnack_could_replay_them_as_one() {
    let between = |mcpu: &str, second: &str| {
        let text = format!("global_load_dword v0, v[2:3], off\nv_mov_b32 v9, v9\n{second}\ns_waitcnt 0");
        result(mcpu, "", &text)[1].clone()
    };
    let (harmless, overwrites) = ("global_load_dword v1, v[4:5], off", "global_load_dword v2, v[4:5], off");
    assert_eq!(between("gfx900", harmless), harmless);
    assert_eq!(between("gfx900", overwrites), "s_nop 0");
    assert_eq!(between("gfx942", "global_store_dword v[4:5], v6, off"), "s_nop 0");
    assert_eq!(between("gfx1030", overwrites), overwrites);
    assert_eq!(between("gfx900:xnack-", overwrites), overwrites);
}

#[test]
fn vector_memory_keeps_its_distance_from_v_cmpx() {
    let text = "v_cmp_eq_u32 vcc, v2, v3\ns_and_b64 exec, exec, vcc\nglobal_store_dword v[0:1], v2, off";
    assert_eq!(result("gfx900", "v0", text)[1], "s_nop 4");
}

#[test]
fn no_rewrite_makes_an_instruction_that_the_target_gets_wrong() {
    let shift = "v_mov_b32 v8, v8\nv_lshlrev_b64 v[0:1], v7, v[2:3]";
    assert_unchanged("gfx90a", "v[0:1]", shift);
    assert_eq!(result("gfx942", "v[0:1]", shift).len(), 1);
}

#[test]
fn a_mask_after_a_d16_load_goes_only_if_sram_ecc_is_on() {
    let text = "global_load_short_d16 v0, v[2:3], off\ns_waitcnt vmcnt(0)\nv_and_b32 v1, 0xffff, v0";
    assert_unchanged("gfx906", "v1", text);
    assert!(result("gfx906:sramecc+", "v1", text).iter().all(|line| !line.contains("v_and")));
}

#[test]
fn the_wait_states_of_a_matrix_instruction_stay() {
    let text = "v_mfma_f32_4x4x1f32 v[4:7], v0, v1, v[4:7]\ns_nop 3\nv_mov_b32 v9, v9\nv_not_b32 v0, v4";
    let lines = result("gfx90a", "v0", text);
    let wait_states = |line: &String| line.strip_prefix("s_nop ").map_or(1, |count| count.parse::<u32>().unwrap() + 1);
    assert!(lines.iter().all(|line| !line.contains("v_mov")), "{lines:?}");
    assert!(lines[1..lines.len() - 1].iter().map(wait_states).sum::<u32>() >= 5, "{lines:?}");
    assert_eq!(optimized("gfx90a", "", "v_accvgpr_write_b32 a0, v0\nv_mov_b32 v9, v9").steps().count(), 1);
}

#[test]
fn an_address_that_the_simulator_made_up_is_no_constant() {
    let relative = "s_getpc_b64 s[0:1]\ns_add_u32 s0, s0, table@rel32@lo+4\ns_addc_u32 s1, s1, table@rel32@hi+12";
    for address in [
        "s_mov_b64 s[0:1], src_shared_base",
        "s_getreg_b32 s1, hwreg(HW_REG_SH_MEM_BASES)",
        "s_mov_b32 s1, table@abs32@lo",
        "s_mov_b32 s1, SCRATCH_RSRC_DWORD1",
        relative,
    ] {
        assert_unchanged("gfx900", "v0", &format!("{address}\nv_xor_b32 v1, s1, v0\nv_xor_b32 v0, 5, v1"));
    }
    assert_eq!(result("gfx900", "v0", "s_mov_b32 s1, 3\nv_xor_b32 v1, s1, v0\nv_xor_b32 v0, 5, v1").len(), 1);
}

#[test]
fn a_trap_handler_may_read_any_register() {
    let text = "s_or_b32 s0, s2, s3\ns_not_b32 s4, s0\ns_trap 2";
    assert_unchanged("gfx803", "s4", text);
}
