use crate::Folder;

/// Reverses each group's words through LDS, and adds its last argument.
pub const REVERSE: &str = r#"
.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
.type reverse,@function
reverse:
    s_load_b128 s[4:7], s[0:1], 0x0
    s_load_b64 s[8:9], s[0:1], 0x10
    s_waitcnt lgkmcnt(0)
    s_and_b32 s9, s9, 0xffff
    s_mul_i32 s2, s2, s9
    v_add_lshl_u32 v1, s2, v0, 2
    global_load_b32 v2, v1, s[4:5]
    v_lshlrev_b32 v3, 2, v0
    v_sub_nc_u32 v0, s9, v0
    v_lshl_add_u32 v0, v0, 2, -4
    s_waitcnt vmcnt(0)
    ds_store_b32 v3, v2
    s_waitcnt lgkmcnt(0)
    s_barrier
    ds_load_b32 v2, v0
    s_waitcnt lgkmcnt(0)
    v_add_nc_u32 v2, s8, v2
    global_store_b32 v1, v2, s[6:7]
    s_endpgm
.rodata
.amdhsa_kernel reverse
    .amdhsa_group_segment_fixed_size 4096
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_wavefront_size32 1
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 10
.end_amdhsa_kernel
.amdgpu_metadata
---
amdhsa.kernels:
  - .name: reverse
    .symbol: reverse.kd
    .max_flat_workgroup_size: 1024
    .args:
      - { .name: from, .offset: 0, .size: 8, .value_kind: global_buffer }
      - { .name: to, .offset: 8, .size: 8, .value_kind: global_buffer }
      - { .name: addend, .offset: 16, .size: 4, .value_kind: by_value }
      - { .offset: 20, .size: 2, .value_kind: hidden_group_size_x }
...
.end_amdgpu_metadata
"#;

fn bytes(words: impl Iterator<Item = u32>) -> Vec<u8> {
    words.flat_map(u32::to_le_bytes).collect()
}

#[test]
fn groups_of_any_size_meet_at_barriers() {
    let folder = Folder::with(&[("reverse.s", REVERSE)]);
    // Part of a wave, several groups to a machine, whole batches, and a group that spans two machines.
    for (groups, size, threads) in [(1, 5, 1), (11, 100, 2), (16, 64, 2), (3, 1000, 3)] {
        folder.write("in.bin", bytes(0..groups * size));
        let arguments = format!("--arg in:in.bin --arg out:out.bin:{} --arg -1", 4 * groups * size);
        folder
            .waveproof(&format!("run reverse.s --groups {groups} --group-size {size} --threads {threads} {arguments}"))
            .assert(0, &[]);
        let expected =
            (0..groups).flat_map(|group| (group * size..(group + 1) * size).rev()).map(|word| word.wrapping_sub(1));
        assert!(folder.read("out.bin") == bytes(expected), "{groups} groups of {size}");
    }
}

#[test]
fn a_failed_launch_says_why_and_keeps_the_old_output() {
    let folder = Folder::with(&[("reverse.s", REVERSE), ("in.bin", "short"), ("out.bin", "precious")]);
    let run = |flags: &str| {
        folder.waveproof(&format!("run reverse.s --groups 16 --arg in:in.bin --arg out:out.bin:4096 {flags}"))
    };
    run("--group-size 32 --arg 0").assert(2, &["reverse.s:11:5", "outside every buffer"]);
    run("--group-size 32").assert(2, &["takes 3 arguments, not 2", "addend"]);
    run("--group-size 2000 --arg 0").assert(2, &["limit of 1024"]);
    run("--group-size 32 --arg 0x100000000").assert(2, &["argument 3", "does not fit"]);
    assert_eq!(folder.read("out.bin"), b"precious");
}

#[test]
fn kernels_compare_by_memory_wherever_their_arguments_arrive() {
    let moved = REVERSE
        .replace("s[0:1]", "s[2:3]")
        .replace("s_mul_i32 s2, s2", "s_mul_i32 s2, s10")
        .replace("next_free_sgpr 10", "next_free_sgpr 11")
        .replace("reverse:\n", "reverse:\n s_mov_b32 s10, s4\n");
    let moved =
        moved.replace(".amdhsa_user_sgpr_kernarg", ".amdhsa_user_sgpr_dispatch_ptr 1\n.amdhsa_user_sgpr_kernarg");
    let folder =
        Folder::with(&[("a.s", REVERSE), ("moved.s", &moved), ("wrong.s", &moved.replace("v2, s8, v2", "v2, s9, v2"))]);
    folder.waveproof("check a.s moved.s --trials 2000").assert(0, &["the dispatch is invalid"]);
    folder.waveproof("check a.s wrong.s --save found.json").assert(1, &["memory["]);
    let [before, same, after] = ["a.s", "moved.s", "wrong.s"].map(|file| {
        folder.waveproof(&format!("run {file} --state found.json --json")).json()["state"]["memory"].clone()
    });
    assert!(before.is_object() && before == same && before != after);
}
