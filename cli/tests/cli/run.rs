use serde_json::json;

use crate::{Folder, repository_file};

#[test]
fn prints_what_changed_or_what_was_asked_for() {
    let folder =
        Folder::with(&[("a.s", "s_add_u32 s0, s0, 1\nv_add_u32 v1, s0, v0\ns_mov_b32 s5, 0\nds_write_b16 v2, v1")]);
    let run = |flags: &str| {
        folder.waveproof(&format!("run a.s --mcpu gfx900 --set s0=-1 --set v0=3,4 --set exec=0b10 {flags}"))
    };
    let v1 = [vec!["0x0", "0x4"], vec!["0x0"; 62]].concat();
    assert_eq!(run("--json").json()["state"], json!({ "scc": "0x1", "s0": "0x0", "v1": v1, "lds": { "0x0": "0400" } }));
    assert_eq!(run("--json --print exec,s[4:5]").json()["state"], json!({ "exec": "0x2", "s4": "0x0", "s5": "0x0" }));
    run("").assert(0, &["0x00000004  lane 1", "lanes 2-63"]);
}

#[test]
fn a_state_takes_every_way_of_writing_a_value() {
    let state = r#"{"V0": {"1": 1.5}, "v1": ["-1", 7], "s[2:3]": "0x100000010", "vcc": "0xF0", "memory": {"0x100000010": "78 56 34 12"}}"#;
    let folder = Folder::with(&[("a.s", "s_load_b32 s0, s[2:3], 0\ns_waitcnt lgkmcnt(0)"), ("state.json", state)]);
    let state = &folder
        .waveproof("run a.s --mcpu gfx1100 --state state.json --print s0,v0,v1,vcc,vcc_hi --json")
        .json()["state"];
    let values = [
        &state["s0"],
        &state["v0"][1],
        &state["v1"][0],
        &state["v1"][1],
        &state["v1"][2],
        &state["vcc"],
        &state["vcc_hi"],
    ];
    assert_eq!(values, ["0x12345678", "0x3fc00000", "0xffffffff", "0x7", "0x0", "0xf0", "0x0"]);
}

#[test]
fn floats_are_read_as_scripts_print_them() {
    let state = r#"{"s0": 1e-07, "s1": 1e30, "s2": "-Infinity", "s[4:5]": -2.5E+3}"#;
    let folder = Folder::with(&[("a.s", "s_nop 0"), ("state.json", state)]);
    let ran = folder.waveproof("run a.s --mcpu gfx900 --state state.json --print s0,s1,s2,s5 --json");
    assert_eq!(
        ran.json()["state"],
        json!({ "s0": "0x33d6bf95", "s1": "0x7149f2ca", "s2": "0xff800000", "s5": "0xc0a38800" })
    );
}

/// State files have no version, so each key has to keep its meaning. The stored one may gain keys, but never lose any.
#[test]
fn a_stored_state_with_every_key_keeps_its_meaning() {
    let folder = Folder::with(&[("a.s", "s_nop 0"), ("state.json", &repository_file("corpus/states/every-key.json"))]);
    let lanes = |first: usize, values: &[&'static str]| {
        let mut all = vec!["0x0"; 64];
        all[first..first + values.len()].copy_from_slice(values);
        all
    };
    let expected = json!({
        "exec": "0x100000003", "vcc": "0xf000000005", "scc": "0x1", "m0": "0x1f", "mode": "0x3c0", "ttmp9": "0xffffffff",
        "s4": "0x3fc00000", "s6": "0x55667788", "s7": "0x11223344", "s8": "0x0", "s9": "0xc0000000",
        "v0": vec!["0x7"; 64], "v1": lanes(0, &["0x1", "0x2", "0xfffffffd", "0x7f800000"]),
        "v2": lanes(33, &["0x4"]), "v3": lanes(33, &["0x5"]), "a0": lanes(31, &["0x3f000000"]),
        "dispatch": {
            "groups_x": 2, "groups_y": 3, "groups_z": 4, "group_size_x": 5, "group_size_y": 6, "group_size_z": 7,
            "group_x": 1, "group_y": 2, "group_z": 3, "wave": 1,
        },
        "memory": { "0x1003": "aabb", "0x7d0000100000": "78563412" },
        "lds": { "0x10": "01", "0x10@2": "02" },
        "scratch": { "0x10@5": "0304" },
        "attributes": { "0x44@256": "0000803f" },
    });
    assert_eq!(folder.waveproof("trace a.s a.s --mcpu gfx90a --state state.json --json").json()["input"], expected);
}

#[test]
fn a_bad_state_is_an_error_at_its_line() {
    let folder = Folder::with(&[("a.s", "s_nop 0")]);
    let cases = [
        (r#""q0": 1"#, "`q0` is not a register"),
        (r#""s0": "0x100000000""#, "does not fit in 32 bits"),
        (r#""s0": "deadbeef""#, "is not a 32-bit number"),
        (r#""s0": 1e39"#, "does not fit in a 32-bit float"),
        (r#""s0": [1, 2]"#, "s0 is scalar"),
        (r#""v0": {"32": 1}"#, "only 32 lanes"),
        (r#""memory": {"0": "123"}"#, "expected bytes"),
        (r#""scratch": {"0": "12"}"#, "name one"),
        (r#""s0" 1"#, "expected `:`"),
    ];
    for (entry, message) in cases {
        folder.write("state.json", format!("{{\n\"s1\": 0,\n{entry},\n\"s2\": 0}}"));
        folder.waveproof("run a.s --mcpu gfx1100 --state state.json").assert(2, &["state.json:3:", message]);
    }
}

#[test]
fn what_cannot_be_run_is_unknown() {
    let folder = Folder::with(&[("loop.s", ".L0: s_branch .L0"), ("clock.s", "s_nop 0\ns_memtime s[0:1]")]);
    folder.waveproof("run loop.s --mcpu gfx900 --max-steps 1000").assert(3, &["still running after 1000 instructions"]);
    folder.waveproof("run clock.s --mcpu gfx900").assert(3, &["clock.s:2:1", "`s_memtime` is not modelled"]);
}

#[test]
fn a_missing_wait_is_only_a_warning() {
    let folder = Folder::with(&[("a.s", "global_load_dword v2, v[0:1], off\nv_add_u32 v0, 1, v2")]);
    folder.waveproof("run a.s --mcpu gfx900").assert(0, &["warning: ", "s_waitcnt vmcnt(0)", "0x00000001  every lane"]);
}

#[test]
fn completions_know_the_flags() {
    Folder::with(&[]).waveproof("completions bash").assert(0, &["--live-out", "--group-size"]);
}
