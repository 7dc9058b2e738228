use crate::{Folder, repository_file};

const NOR: &str = "s_or_b32 s2, s0, s1\ns_xor_b32 s0, s2, -1\n";

#[test]
fn everything_but_the_rewritten_instructions_is_kept() {
    let folder = Folder::with(&[]);
    let file = |code: &[u8]| [b"\xef\xbb\xbf; caf\xe9\r\n\t.text\r\nf:\r\n", code, b"\t.p2align 2 ; \xff"].concat();
    folder.write("p.s", file(b"  v_or_b32 v2, 0xff00ff00, v0\r\n  v_or_b32 v3, 0xff00ff, v1 ; odd\r\n  v_and_b32 v2, v2, v3 ; all\r\n  S_NOP  0\r\n  s_mov_b32 s1, s1\r\n"));
    folder
        .waveproof("opt p.s -o p.s --mcpu gfx900 --live-out v2,s1")
        .assert(0, &["2 proved", "saved 2 of 5 instructions and 8 of 28 bytes"]);
    assert_eq!(
        folder.read("p.s"),
        file(b"   ; odd\r\n  s_mov_b32 s0, 0x3060104\r\n  v_perm_b32 v2, v0, v1, s0 ; all\r\n  S_NOP  0\r\n")
    );
}

#[test]
fn check_lines_stay_check_lines() {
    let folder = Folder::with(&[("p.s", "; GFX11-NEXT: s_or_b32 s2, s0, s1\n; GFX11-NEXT: s_xor_b32 s0, s2, -1\n")]);
    assert_eq!(folder.waveproof("opt p.s --mcpu gfx1100 --live-out s0").stdout, "; GFX11-NEXT: s_nor_b32 s0, s0, s1\n");
}

#[test]
fn a_failed_run_leaves_the_output_as_it_was() {
    let folder =
        Folder::with(&[("p.s", NOR), ("bad.s", "v_nonsense v0"), ("bad.rules", "version 9"), ("out.s", "precious")]);
    for arguments in ["bad.s", "p.s --rules bad.rules", "p.s --live-out q7", "p.s --why nro", "p.s --function g"] {
        folder.waveproof(&format!("opt {arguments} --mcpu gfx1100 -o out.s")).assert(2, &["error"]);
        assert_eq!(folder.read("out.s"), b"precious");
    }
}

#[test]
fn a_rewrite_that_fails_its_check_is_reported_and_not_applied() {
    let program = "s_cselect_b64 s[0:1], 1, 0\nv_cndmask_b32 v0, 7, 42, s[0:1]\nv_readfirstlane_b32 s0, v0\n";
    let folder =
        Folder::with(&[("p.s", program), ("r.rules", &repository_file("corpus/rules/cselect-any-mask.rules"))]);
    let line = "opt p.s --rules r.rules --mcpu gfx900 --live-out s0 --assume 'exec != 0'";
    let ran = folder.waveproof(line);
    ran.assert(0, &["p.s:3: cselect-any-mask: different, so not applied: s0 is", "1 refused"]);
    assert_eq!(ran.stdout, program);
    assert_eq!(folder.waveproof(&format!("{line} --no-check")).stdout, "s_cselect_b32 s0, 42, 7\n");
}

#[test]
fn steps_are_shown_as_diffs_and_as_json() {
    let folder = Folder::with(&[("p.s", &format!("; waveproof: --mcpu gfx1100 --live-out s0\n{NOR}"))]);
    let diff = "p.s:3: nor: proved\n  - s_or_b32 s2, s0, s1\n  - s_xor_b32 s0, s2, -1\n  + s_nor_b32 s0, s0, s1\n";
    folder.waveproof("opt p.s --steps").assert(0, &[diff]);
    let report = folder.waveproof("opt p.s --json").json();
    assert_eq!(report["functions"][0]["steps"][0]["after"][0], "s_nor_b32 s0, s0, s1");
    assert_eq!((&report["before"]["bytes"], &report["after"]["bytes"]), (&8.into(), &4.into()));
}

#[test]
fn why_names_the_nearest_obstacle() {
    let select = "s_cselect_b32 s0, -1, 0\nv_cndmask_b32 v0, 7, 42, s0\nv_readfirstlane_b32 s0, v0";
    for (program, flags, says) in [
        (NOR, "--why nor", "p.s:2: `nor` did not fire: s2 has another use"),
        (&NOR.replace("-1", "-2"), "--why nor", "do not match `s_xor_b32 %d, %t, -1`"),
        (&NOR.replace("s_or", "s_lshl"), "--why nor", "no instruction that leads to it matches"),
        (&NOR.replace('\n', "\ns_mov_b32 exec_lo, s9\n"), "--why nor --live-out s0", "`s_mov_b32` stands between"),
        (select, "--why cselect-readfirstlane --live-out s0", "it is not known that has_first_lane(%x)"),
        (NOR, "--why blend", "no instruction is like the last of its pattern"),
        (NOR, "--why pk-mov", "it does not exist on gfx1100 in wave32"),
    ] {
        Folder::with(&[("p.s", program)]).waveproof(&format!("opt p.s --mcpu gfx1100 {flags}")).assert(0, &[says]);
    }
}

#[test]
fn rules_that_undo_each_other_come_to_an_end() {
    let rules = "version 1\nrule a\nv_mov_b32 %d, %x\n=> v_or_b32 %d, 0, %x\n";
    let folder = Folder::with(&[("p.s", "v_mov_b32 v0, v1"), ("r.rules", rules)]);
    folder.waveproof("opt p.s --mcpu gfx900 --rules r.rules").assert(0, &["do some rules undo each other?"]);
}

/// An operand is an and or an or with a mask of some but not all bytes, or a shift by whole bytes.
#[test]
fn the_posted_and_combine_is_wrong_for_most_of_the_shapes_that_it_accepts() {
    let mask = |bytes: u32| (0..4).map(|n| (bytes >> n & 1) * (0xff << (8 * n))).sum::<u32>();
    let masks = (1..15).flat_map(|bytes| ["and", "or"].map(|op| (op, mask(bytes))));
    let operands: Vec<_> =
        masks.chain([8, 16, 24].into_iter().flat_map(|by| [("lshlrev", by), ("lshrrev", by)])).collect();
    let pairs = operands.iter().enumerate().flat_map(|(n, left)| operands[n..].iter().map(move |right| (left, right)));
    let code = pairs.map(|((left, a), (right, b))| {
        format!("v_{left}_b32 v2, {a}, v0\nv_{right}_b32 v3, {b}, v1\nv_and_b32 v2, v2, v3\nds_store_b32 v4, v2\n")
    });
    let folder = Folder::with(&[
        ("p.s", &code.collect::<String>()),
        ("r.rules", &repository_file("corpus/rules/perm-and-combine.rules")),
    ]);
    let ran = folder.waveproof("opt p.s -o out.s --mcpu gfx1100 --live-out v4 --rules r.rules --no-default-rules");
    ran.assert(0, &["24 proved, 117 refused"]);
}
