//! State files have no version, so each key in `corpus/states` has to keep its meaning.

use serde_json::json;

use crate::{Folder, Ran, repository_file};

/// Runs a kernel with 16 bytes of LDS of its own.
fn run(code: &str, flags: &str) -> Ran {
    let kernel = format!(
        "k:\n{code}\ns_endpgm
        .amdhsa_kernel k
            .amdhsa_user_sgpr_kernarg_segment_ptr 1
            .amdhsa_user_sgpr_dispatch_id 1
            .amdhsa_user_sgpr_flat_scratch_init 1
            .amdhsa_system_sgpr_private_segment_wavefront_offset 1
            .amdhsa_private_segment_fixed_size 4
            .amdhsa_group_segment_fixed_size 16
            .amdhsa_next_free_vgpr 4
            .amdhsa_next_free_sgpr 16
        .end_amdhsa_kernel"
    );
    let folder = Folder::with(&[("k.s", &kernel), ("state.json", &repository_file("corpus/states/environment.json"))]);
    folder.waveproof(&format!("run k.s --mcpu gfx906 --state state.json --json {flags}"))
}

#[test]
fn the_choices_of_the_driver_reach_a_kernel() {
    let code = "s_mov_b64 s[8:9], src_shared_base\ns_mov_b64 s[10:11], src_private_base
        s_load_dword s12, s[0:1], 0\ns_waitcnt lgkmcnt(0)";
    let expected = json!({
        "s0": "0x12345670", "s2": "0x11", "s3": "0x22", "s4": "0x3300", "s5": "0x44", "s7": "0x500",
        "s9": "0x10000", "s11": "0x20000", "s12": "0x12345678",
    });
    assert_eq!(run(code, "--print s0,s2,s3,s4,s5,s7,s9,s11,s12").json()["state"], expected);
}

#[test]
fn a_symbol_is_at_its_address_as_far_as_its_alignment_allows() {
    let code = "s_getpc_b64 s[0:1]\ns_add_u32 s0, s0, t@rel32@lo+4\ns_addc_u32 s1, s1, t@rel32@hi+12
        s_load_dword s2, s[0:1], 4\ns_waitcnt lgkmcnt(0)\n.rodata\n.p2align 2\nt: .long 5, 6";
    let folder = Folder::with(&[("t.s", code), ("state.json", &repository_file("corpus/states/symbols.json"))]);
    let ran = folder.waveproof("run t.s --mcpu gfx900 --state state.json --json --print s0,s1,s2");
    assert_eq!(ran.json()["state"], json!({ "s0": "0xfffffffc", "s1": "0x7e02", "s2": "0x6" }));
}

#[test]
fn the_arguments_move_with_their_high_word() {
    let ran = run("s_load_dword s12, s[0:1], 0\ns_waitcnt lgkmcnt(0)", "--print s1,s12");
    assert_eq!(ran.json()["state"], json!({ "s1": "0x7d05", "s12": "0x12345678" }));
}

#[test]
fn an_unmapped_address_stands_for_its_page() {
    let load = |address: u32| run(&format!("s_mov_b64 s[8:9], {address}\ns_load_dword s8, s[8:9], 0"), "");
    [0x4ffc, 0x6000].into_iter().for_each(|address| load(address).assert(0, &[]));
    [0x5000, 0x5ffc].into_iter().for_each(|address| load(address).assert(2, &["is not mapped"]));
}

#[test]
fn dynamic_lds_adds_to_the_fixed_size() {
    let store = |address: u32| run(&format!("v_mov_b32 v1, {address}\nds_write_b32 v1, v1"), "");
    store(44).assert(0, &[]);
    store(48).assert(2, &["48 bytes of LDS"]);
}

#[test]
fn without_sram_ecc_a_d16_load_keeps_the_other_half() {
    let code = "v_mov_b32 v1, 0\nv_mov_b32 v2, -1\nglobal_load_short_d16 v2, v1, s[0:1]\ns_waitcnt vmcnt(0)";
    assert_eq!(run(code, "--print v2").json()["state"]["v2"][0], "0xffff5678");
    assert_eq!(run(code, "--print v2 --set sramecc_off=0").json()["state"]["v2"][0], "0x5678");
}
