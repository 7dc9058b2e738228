//! `check` with LLVM IR, `lit` and `diff`.

use std::process::Command;

use crate::Folder;

const IR: &str = "define i32 @f(i32 %a, i32 %b) {\n  %r = sub i32 %a, %b\n  ret i32 %r\n}\n";
const RIGHT: &str = "v_sub_u32_e32 v0, v0, v1";
const ALSO_RIGHT: &str = "v_subrev_u32_e32 v0, v1, v0";
const WRONG: &str = "v_sub_u32_e32 v0, v1, v0";
const ALSO_WRONG: &str = "v_add_u32_e32 v0, v1, v0";

/// A test with a function for each name and instruction.
fn test(functions: &[(&str, &str)]) -> String {
    let function = |&(name, instruction): &(&str, &str)| {
        let checks = format!(
            "{{\n; GFX9-LABEL: \"{name}\":\n; GFX9:       ; %bb.0:\n; GFX9-NEXT:    s_waitcnt 0\n; GFX9-NEXT:    {instruction}\n; GFX9-NEXT:    s_setpc_b64 s[30:31]\n"
        );
        IR.replace("@f", &format!("@\"{name}\"")).replace("{\n", &checks)
    };
    let run = "; RUN: llc -mtriple=amdgcn -mcpu=gfx900 \\\n; RUN:   < %s | FileCheck -check-prefixes=GCN,GFX9 %s\n";
    functions.iter().map(function).fold(run.to_owned(), |text, function| text + &function)
}

pub fn git(folder: &Folder, line: &str) -> String {
    let identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"];
    let output = Command::new("git").current_dir(&folder.0).args(identity).args(line.split(' ')).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn check_takes_ir_on_either_side() {
    let [right, wrong] = [RIGHT, WRONG].map(|it| format!("f:\ns_waitcnt 0\n{it}\ns_setpc_b64 s[30:31]"));
    let folder = Folder::with(&[
        ("f.ll", IR),
        ("g.ll", &IR.replace("sub", "sub nsw")),
        ("right.s", &right),
        ("wrong.s", &wrong),
    ]);
    let check = |files: &str| folder.waveproof(&format!("check {files} --mcpu gfx900 --trials 256"));
    check("f.ll right.s").assert(0, &["inputs on which the IR is defined"]);
    check("right.s f.ll").assert(0, &[]);
    check("f.ll wrong.s").assert(1, &["%a", "%b"]);
    check("g.ll f.ll").assert(0, &[]);
    check("f.ll g.ll").assert(1, &[]);
    folder.write("bad.ll", IR.replace("%b\n", "%c\n"));
    check("bad.ll right.s").assert(2, &["bad.ll:2:20", "`%c` is not defined"]);
}

#[test]
fn a_page_shows_the_code_on_the_input_that_the_ir_refutes() {
    let code = format!("f:\ns_waitcnt 0\n{WRONG}\ns_setpc_b64 s[30:31]");
    let folder = Folder::with(&[("f.ll", IR), ("wrong.s", &code)]);
    let ran = folder.waveproof("check f.ll wrong.s --mcpu gfx900 --html page.html --json");
    let (page, report) = (String::from_utf8(folder.read("page.html")).unwrap(), &ran.json()["results"][0]);
    let headline = format!(r#""headline":"different: {}""#, report["reason"].as_str().unwrap());
    assert!(ran.exit == 1 && page.contains(&headline) && page.contains("s_setpc_b64"), "{headline}");
    folder.waveproof("check f.ll f.ll --mcpu gfx900 --html page.html").assert(2, &["both files are LLVM IR"]);
}

#[test]
fn an_inreg_argument_in_a_vgpr_may_be_taken_as_uniform() {
    let folder = Folder::with(&[
        ("f.ll", "define i32 @f(<18 x i32> inreg %fills_the_sgprs, i32 inreg %a) { ret i32 %a }"),
        ("right.s", "f:\ns_waitcnt 0\nv_readfirstlane_b32 s4, v0\nv_mov_b32 v0, s4\ns_setpc_b64 s[30:31]"),
        ("wrong.s", "f:\ns_waitcnt 0\nv_mov_b32 v0, 0\ns_setpc_b64 s[30:31]"),
    ]);
    let check = |code: &str| folder.waveproof(&format!("check f.ll {code} --mcpu gfx1100 --trials 1024 --no-prove"));
    check("right.s").assert(3, &["lanes disagree on a value that must be uniform"]);
    check("wrong.s").assert(1, &[]);
}

#[test]
fn ir_excuses_only_the_differences_that_it_leaves_undefined() {
    let code = |text: &str| format!("f:\ns_waitcnt 0\n{text}\ns_setpc_b64 s[30:31]");
    let folder = Folder::with(&[
        ("shl.ll", &IR.replace("sub", "shl")),
        ("call.ll", &IR.replace("sub i32 %a, %b", "call i32 @g(i32 %a)")),
        ("wraps.s", &code("v_lshlrev_b32 v0, v1, v0")),
        ("saturates.s", &code("v_min_u32 v1, 31, v1\nv_lshlrev_b32 v0, v1, v0")),
        ("wrong.s", &code("v_min_u32 v1, 30, v1\nv_lshlrev_b32 v0, v1, v0")),
    ]);
    let check = |rest: &str| folder.waveproof(&format!("check wraps.s {rest} --mcpu gfx900 --trials 1024"));
    check("saturates.s --ir shl.ll").assert(0, &["only where the IR allows it"]);
    check("wrong.s --ir shl.ll").assert(1, &["AFTER does what the IR does not allow"]);
    check("wraps.s --ir call.ll").assert(0, &[]);
    check("saturates.s --ir call.ll").assert(1, &["the IR may leave this undefined"]);
}

#[test]
fn lit_gives_a_result_for_each_body() {
    let patterns = "v_sub_u32_e32 v{{[0-9]+}}, v0, v1";
    let text = test(&[("right", RIGHT), ("wrong", WRONG), ("loose", patterns), ("typo", "v_sbu_u32 v0, v0, v1")]);
    let folder = Folder::with(&[
        ("t.ll", &text),
        ("crlf.ll", &format!("\u{feff}{}", text.replace('\n', "\r\n"))),
        ("bare.ll", IR),
    ]);
    for file in ["t.ll", "crlf.ll"] {
        let ran = folder.waveproof(&format!("lit {file} --no-prove --json"));
        let verdicts: Vec<_> =
            ran.json()["results"].as_array().unwrap().iter().map(|it| it["verdict"].clone()).collect();
        assert_eq!(verdicts, ["tested", "different", "unknown", "unknown"]);
        ran.assert(1, &["are patterns", &format!("{file}:34:17: the assembly cannot be read")]);
    }
    folder.waveproof("lit t.ll --function right").assert(0, &[]);
    folder.waveproof("lit bare.ll").assert(2, &["nothing to check"]);
}

#[test]
fn lit_compares_bodies_with_each_other_when_the_ir_is_beyond_us() {
    let with_other = |instruction: &str| {
        let first = test(&[("f", RIGHT)]).replace("sub i32 %a, %b", "call i32 @g(i32 %a)");
        let other = format!(
            "; OTHER-LABEL: f:\n; OTHER: ; %bb.0:\n; OTHER-NEXT: s_waitcnt 0\n; OTHER-NEXT: {instruction}\n; OTHER-NEXT: s_setpc_b64 s[30:31]\n"
        );
        format!(
            "; RUN: llc -global-isel -mtriple=amdgcn -mcpu=gfx900 < %s | FileCheck --check-prefix OTHER %s\n{first}{other}"
        )
    };
    let folder = Folder::with(&[("same.ll", &with_other(ALSO_RIGHT)), ("other.ll", &with_other(WRONG))]);
    folder.waveproof("lit same.ll -v").assert(0, &["against the OTHER body and not the IR"]);
    folder
        .waveproof("lit other.ll")
        .assert(3, &["1 unknown: it differs from the OTHER body", "a call to `@g` is not modelled"]);
}

/// The verdict on each body, and its reason.
fn results(text: &str) -> String {
    let json = Folder::with(&[("t.ll", text)]).waveproof("lit t.ll --no-prove --trials 64 --json").json();
    json["results"].as_array().unwrap().iter().map(|it| format!("{} {}\n", it["verdict"], it["reason"])).collect()
}

#[test]
fn lit_reads_check_lines_as_filecheck_does() {
    let (line, right) = (format!("; GFX9-NEXT:    {RIGHT}"), test(&[("f", RIGHT)]));
    let generated = format!("; NOTE: Assertions have been autogenerated by utils/update_llc_test_checks.py\n{right}");
    for (text, expected) in [
        (right.replace(&line, &line.replace("GFX9", "GCN")), "tested"),
        (right.replace(&line, &format!(";{line}")), "tested"),
        (right.replace(&line, &format!("{line}\n; COM: GFX9-NEXT: {WRONG}")), "tested"),
        (right.replace(&line, &format!("{line}\n; GCN-NEXT: {WRONG}")), "different"),
        (right.replace("\"f\":", "{{^}}f:") + "; GCN: .amdhsa_next_free_vgpr 2\n", "tested"),
        (right.replace("; GFX9-NEXT:    s_setpc_b64 s[30:31]\n", ""), "are patterns"),
        (generated.replace("-NEXT", ""), "are patterns"),
        (right.replace("GFX9-", "GFX8-"), "no CHECK lines for this RUN line"),
        (right.replace("amdgcn -mcpu=gfx900", "amdgpu9.00"), "tested"),
    ] {
        let found = results(&text);
        assert!(found.contains(expected) && found.lines().count() == 1, "{text}\n{found}");
    }
}

#[cfg(unix)]
#[test]
fn llc_gets_only_harmless_flags() {
    use std::os::unix::fs::PermissionsExt;

    let flags = "-mcpu=gfx900 -load=x.so -o out.s -stats-file=x -global-isel ; touch y";
    let script =
        format!("#!/bin/sh\necho \"$@\" > flags\nprintf 'f:\\ns_waitcnt 0\\n{RIGHT}\\ns_setpc_b64 s[30:31]\\n'\n");
    let folder = Folder::with(&[("t.ll", &test(&[("f", WRONG)]).replace("-mcpu=gfx900", flags)), ("llc", &script)]);
    std::fs::set_permissions(folder.0.path().join("llc"), std::fs::Permissions::from_mode(0o755)).unwrap();
    folder.waveproof("lit t.ll --llc ./llc --json").assert(0, &["llc did not get -load=x.so -stats-file=x"]);
    assert_eq!(folder.read("flags"), b"-mtriple=amdgcn -mcpu=gfx900 -global-isel -o -\n");
    folder.waveproof("lit t.ll --llc ./none").assert(2, &["cannot run ./none"]);
}

#[test]
fn diff_tells_a_regression_from_a_fix() {
    let old = test(&[("a", RIGHT), ("b", WRONG), ("c", WRONG), ("d", RIGHT), ("e", WRONG)]);
    let new = test(&[("a", WRONG), ("b", RIGHT), ("c", ALSO_WRONG), ("d", ALSO_RIGHT), ("e", WRONG), ("g", WRONG)]);
    let all = ["1 regression, 1 wrong, 1 both wrong, 1 fix, 1 right; 1 unchanged", "regression: t.ll: a ["];
    let folder = Folder::with(&[("t.ll", &old)]);
    git(&folder, "init -q");
    git(&folder, "add t.ll");
    git(&folder, "commit -qm old");
    folder.waveproof("diff --git HEAD").assert(3, &["nothing was checked"]);
    folder.write("t.ll", &new);
    folder.waveproof("diff --git HEAD").assert(1, &all);
    let (patch, whole) = (git(&folder, "diff"), git(&folder, "diff -U9999"));
    git(&folder, "commit -qam new");
    folder.waveproof("diff --git HEAD~1..HEAD").assert(1, &all);
    folder.waveproof("diff --git=--output=x").assert(2, &["is not a commit"]);

    let elsewhere = Folder::with(&[("p.diff", &patch), ("whole.diff", &whole), ("old.ll", &old)]);
    elsewhere.waveproof("diff p.diff").assert(2, &["holds only parts of t.ll", "OLD.ll NEW.ll"]);
    elsewhere.waveproof("diff whole.diff").assert(1, &all);
    for version in [&old, &new] {
        elsewhere.write("t.ll", version);
        elsewhere.waveproof("diff p.diff").assert(1, &all);
    }
    elsewhere.waveproof("diff old.ll t.ll").assert(1, &all);
    elsewhere.waveproof("diff old.ll old.ll").assert(0, &["none of the 5 bodies changed"]);
    elsewhere.waveproof("diff old.ll").assert(2, &["is not a patch"]);
}

#[track_caller]
fn assert_diff(old: &str, new: &str, exit: i32, says: &str) {
    let folder = Folder::with(&[("old.ll", old), ("new.ll", new)]);
    folder.waveproof("diff old.ll new.ll --no-prove --trials 256 -v").assert(exit, &[says]);
}

#[test]
fn diff_overlooks_no_change() {
    let [loose, other] = [RIGHT, WRONG].map(|code| test(&[("f", &code.replacen("v0", "{{v[0-9]+}}", 1))]));
    assert_diff(&loose, &other, 3, "1 unknown: its CHECK lines are patterns");
    let right = test(&[("f", RIGHT)]);
    assert_diff(&right, &right.replace("; GFX9", "; OLD"), 3, "1 unknown: it has no CHECK lines");
    assert_diff(&loose.replace("-LABEL", ""), &other.replace("-LABEL", ""), 3, "1 unknown");

    let constant = test(&[("f", "v_mov_b32 v0, 1")]);
    let table =
        constant.replace("sub i32 %a, %b", "load i32, ptr addrspace(4) @t") + "@t = addrspace(4) constant i32 1\n";
    assert_diff(&table, &table.replace("i32 1", "i32 2"), 1, "1 regression");
    assert_diff(&table, &format!("{table}@unused = constant i32 2\n"), 0, "none of the 1 bodies changed");
    let ranged =
        constant.replace("sub i32 %a, %b", "call i32 @llvm.ctpop.i32(i32 %a), !range !0") + "!0 = !{i32 1, i32 2}\n";
    assert_diff(&ranged, &ranged.replace("i32 2}", "i32 3}"), 1, "1 regression");
}

#[test]
fn diff_follows_each_run_line() {
    let run = "; RUN: llc -mtriple=amdgcn -mcpu=gfx900 -amdgpu-new-pass < %s | FileCheck -check-prefix=NEW %s\n";
    let checks: String =
        test(&[("f", WRONG)]).lines().filter(|it| it.starts_with("; GFX9")).map(|it| format!("{it}\n")).collect();
    let both = [run, &test(&[("f", RIGHT)]), &checks.replace("GFX9", "NEW")].concat();
    assert_diff(&both, &both, 0, "none of the 2 bodies changed");
    assert_diff(&both, &both.replace("amdgcn -mcpu=gfx900", "amdgpu9.00"), 0, "none of the 2 bodies changed");
    assert_diff(&both, &both.replace(WRONG, RIGHT), 0, "1 fix");
}

#[test]
fn diff_does_not_pass_a_body_that_orders_memory_less() {
    let with = |load: &str, bits: &str| {
        let code = format!("global_load_dword v0, v[0:1], off {bits}\n; GFX9-NEXT: s_waitcnt vmcnt(0)");
        let text = test(&[("f", &code)]).replace("i32 %a, i32 %b", "ptr addrspace(1) %p");
        text.replace("sub i32 %a, %b", &format!("load {load}"))
    };
    let [atomic, plain] = ["atomic i32, ptr addrspace(1) %p monotonic, align 4", "i32, ptr addrspace(1) %p"];
    assert_diff(&with(atomic, "glc"), &with(atomic, ""), 1, "lacks cache bits");
    assert_diff(&with(atomic, ""), &with(atomic, "glc"), 0, "1 fix");
    assert_diff(&with(plain, "glc"), &with(plain, ""), 0, "1 right");
}

#[test]
fn a_patch_is_applied_to_its_own_function() {
    // Backwards, the hunk fits `b`, in which there is then nothing wrong.
    let [old, new] = [RIGHT, WRONG].map(|code| test(&[("a", code), ("b", WRONG)]));
    let line = 1 + old.lines().position(|line| line.contains(RIGHT)).unwrap();
    let hunk = |from: &str, to: &str| {
        format!("--- a/t.ll\n+++ b/t.ll\n@@ -{line} +{line} @@\n-; GFX9-NEXT:    {from}\n+; GFX9-NEXT:    {to}\n")
    };
    let series = hunk(RIGHT, ALSO_RIGHT) + &hunk(ALSO_RIGHT, WRONG);
    let folder = Folder::with(&[("one.diff", &hunk(RIGHT, WRONG)), ("two.diff", &series)]);
    for version in [&old, &new, &old.replace('\n', "\r\n")] {
        folder.write("t.ll", version);
        for patch in ["one.diff", "two.diff"] {
            folder.waveproof(&format!("diff {patch} --no-prove")).assert(1, &["regression: t.ll: a ["]);
        }
    }
    folder.write("t.ll", format!("\n{new}"));
    folder.waveproof("diff one.diff").assert(2, &["no file here matches"]);
}

#[test]
fn other_tests_in_a_range_do_not_stop_diff() {
    let folder = Folder::with(&[("t.ll", &test(&[("f", RIGHT)]))]);
    ["init -q", "add t.ll", "commit -qm old"].into_iter().for_each(|line| _ = git(&folder, line));
    folder.write("t.ll", test(&[("f", ALSO_RIGHT)]));
    folder.write("invalid.ll", "; RUN: not llvm-as < %s\ndefine oops");
    folder.waveproof("diff --git HEAD").assert(3, &["1 right", "not checked: invalid.ll: no RUN line"]);
    folder.write("broken.ll", test(&[("f", RIGHT)]) + "define oops");
    folder.waveproof("diff --git HEAD --markdown").assert(2, &["1 right", "1 could not be read", "broken.ll:"]);
}

const MIR: &str =
    "# RUN: llc -mtriple=amdgcn -run-pass=si-fold-operands %s -o - | FileCheck %s\n# CHECK: S_MOV_B32 1\n";
const R600: &str = "; RUN: llc -mtriple=r600 < %s | FileCheck -check-prefix=EG %s\n; EG: SUB_INT\n";
const AFTER_ISEL: &str =
    "; RUN: llc -mtriple=amdgcn -stop-after=finalize-isel < %s | FileCheck -check-prefix=MI %s\n; MI: V_SUB\n";

#[test]
fn diff_names_each_changed_test_that_it_does_not_check() {
    let other = |name: &str| test(&[(name, RIGHT)]) + &format!("; {name}\n").repeat(100);
    let folder = Folder::with(&[
        ("t.ll", &test(&[("f", RIGHT)])),
        ("m.mir", MIR),
        ("gone.ll", &other("gone")),
        ("from.ll", &other("moved")),
        ("r600.ll", &format!("{R600}{IR}")),
        ("mc.s", "// RUN: llvm-mc %s\n"),
        ("pass.cpp", "int a;\n"),
    ]);
    ["init -q", "add .", "commit -qm old", "rm -q gone.ll", "mv from.ll to.ll"]
        .into_iter()
        .for_each(|line| _ = git(&folder, line));
    folder.write("t.ll", test(&[("f", ALSO_RIGHT)]));
    folder.write("m.mir", MIR.replace("B32 1", "B32 2"));
    folder.write("r600.ll", format!("{R600}{IR}").replace("SUB_INT", "ADD_INT"));
    folder.write("mc.s", "// RUN: llvm-mc %s\ns_nop 0\n");
    folder.write("pass.cpp", "int b;\n");
    folder.write("added.mir", "---\n");
    git(&folder, "add .");
    folder.write("p.diff", git(&folder, "diff HEAD"));
    for source in ["--git HEAD", "p.diff"] {
        let ran = folder.waveproof(&format!("diff {source} --no-prove --json"));
        let json = ran.json();
        let mut files: Vec<_> =
            json["unchecked"].as_array().unwrap().iter().flat_map(|it| it["file"].as_str()).collect();
        files.sort_unstable();
        assert_eq!((ran.exit, files), (3, vec!["added.mir", "gone.ll", "m.mir", "mc.s", "r600.ll", "to.ll"]));
        folder.waveproof(&format!("diff {source}")).assert(3, &["1 right", "not checked: m.mir: MIR", "6 not checked"]);
        folder.waveproof(&format!("diff {source} --markdown")).assert(3, &["| `gone.ll` | `it is deleted` |"]);
    }
    let right = git(&folder, "diff HEAD t.ll pass.cpp");
    for (header, exit) in
        [("", 0), ("diff --cc x.ll\n", 3), ("Only in new: x.ll\n", 3), ("--- a/x.ll\n+++ b/x.ll\n", 3)]
    {
        folder.write("p.diff", format!("{header}{right}"));
        folder
            .waveproof("diff p.diff")
            .assert(exit, &["1 right", if exit == 0 { "" } else { "x.ll: the patch has no" }]);
    }
}

#[test]
fn diff_names_each_changed_part_that_it_does_not_check() {
    let old = format!("{R600}{AFTER_ISEL}{}; GCN: NumVgprs: 2\n", test(&[("f", RIGHT), ("g", RIGHT)]));
    let new = old.replacen(RIGHT, ALSO_RIGHT, 1);
    assert_diff(&old, &new, 0, "1 right; 1 unchanged\n");
    for (from, to, says) in [
        ("SUB_INT", "ADD_INT", "new.ll:1: this RUN line checks no amdgcn assembly"),
        ("V_SUB", "V_ADD", "new.ll:3: this RUN line checks amdgcn code in another form"),
        ("sub i32", "sub nsw i32", "new.ll:3: this RUN line"),
        ("NumVgprs: 2", "NumVgprs: 1", "new.ll:25: GCN lines outside"),
        ("\"g\"", "\"h\"", "the function `g` is removed"),
        ("; EG:", "; RUN: llc -mtriple=amdgcn < %s\n; EG:", "new.ll:2: this RUN line has no FileCheck"),
    ] {
        assert_diff(&old, &new.replace(from, to), 3, says);
    }
}

#[test]
fn lit_names_what_it_does_not_check() {
    let right = test(&[("f", RIGHT)]);
    let folder = Folder::with(&[
        ("t.ll", &format!("{R600}{right}; GCN: NumVgprs: 2\n")),
        ("isel.ll", &format!("{AFTER_ISEL}{right}")),
        ("m.mir", MIR),
        ("bare.ll", IR),
        ("mc.s", "// RUN: llvm-mc %s\n"),
    ]);
    folder.waveproof("lit t.ll").assert(0, &["not checked: t.ll:1: this RUN line", "t.ll:14: GCN lines outside"]);
    folder.waveproof("lit isel.ll").assert(3, &["not checked: isel.ll:1:"]);
    folder.waveproof("lit t.ll bare.ll --json").assert(3, &[r#""file":"bare.ll""#]);
    folder.waveproof("lit m.mir").assert(3, &["not checked: m.mir: MIR"]);
    folder.waveproof("lit .").assert(3, &["m.mir: MIR", "bare.ll: no RUN line", "mc.s: it is not a test in LLVM IR"]);
}

#[test]
fn markdown_keeps_names_as_text() {
    let name = "`<img src=x>";
    let [old, new] = [RIGHT, WRONG].map(|code| test(&[(name, code)]).replace("%a", "%\"a|b\""));
    let folder = Folder::with(&[("old.ll", &old), ("new.ll", &new)]);
    folder
        .waveproof("diff old.ll new.ll --markdown")
        .assert(1, &["regression: `` `<img src=x> `` in `new.ll`", "| `%a\\|b` |"]);
}

#[test]
fn the_known_faults_of_llvm_are_found() {
    let folder = crate::in_repository("corpus/llvm");
    let ran = Folder::with(&[])
        .waveproof(&format!("lit {} --no-prove --json", shlex::try_quote(folder.to_str().unwrap()).unwrap()));
    let json = ran.json();
    let results = json["results"].as_array().unwrap();
    let is_test = |entry: &std::fs::DirEntry| entry.path().extension().is_some_and(|it| it == "ll");
    assert_eq!(results.len(), folder.read_dir().unwrap().flatten().filter(is_test).count());
    results.iter().for_each(|result| assert_eq!(result["verdict"], "different", "{}", result["file"]));
}

/// A test of one function for gfx900, with `|` between its instructions.
fn test_of(header: &str, code: &str, body: &str) -> String {
    let checks = format!("s_waitcnt 0|{code}|s_waitcnt 0|s_setpc_b64 s[30:31]").replace('|', "\n; CHECK-NEXT: ");
    format!(
        "; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 < %s | FileCheck %s\n{header} {{\n\
         ; CHECK-LABEL: f:\n; CHECK: ; %bb.0:\n; CHECK-NEXT: {checks}\n{body}\n}}\n"
    )
}

#[test]
fn check_lines_read_the_tables_of_the_ir() {
    let header = "@t = internal addrspace(4) constant [2 x i32] [i32 1, i32 2]\ndefine i32 @f()";
    let code = |offset: u32| {
        format!(
            "s_getpc_b64 s[4:5]|s_add_u32 s4, s4, t@rel32@lo+4|s_addc_u32 s5, s5, t@rel32@hi+12|\
             s_load_dword s4, s[4:5], {offset}|s_waitcnt 0|v_mov_b32 v0, s4"
        )
    };
    let [right, wrong] = [0, 4].map(|it| test_of(header, &code(it), "%r = load i32, ptr addrspace(4) @t\nret i32 %r"));
    let folder = Folder::with(&[("right.ll", &right), ("wrong.ll", &wrong)]);
    folder.waveproof("lit right.ll").assert(0, &[]);
    folder.waveproof("lit wrong.ll").assert(1, &[]);
}

#[test]
fn diff_keeps_what_the_old_body_shows() {
    let diff = |header: &str, codes: [&str; 2], body: &str| {
        let [old, new] = codes.map(|code| test_of(header, code, body));
        Folder::with(&[("old.ll", &old), ("new.ll", &new)]).waveproof("diff old.ll new.ll -v")
    };
    diff("define i32 @f(i32 inreg %x, i32 inreg %y)", ["v_mov_b32 v0, s16", "v_mov_b32 v0, s4"], "ret i32 %x")
        .assert(1, &["regression"]);
    diff("define void @f()", ["s_setprio 1", "s_setprio 2"], "call void @llvm.amdgcn.s.setprio(i16 1)\nret void")
        .assert(3, &["s_setprio 1"]);
    let load = "global_load_dword v0, v[0:1], off glc|s_waitcnt vmcnt(0)";
    let codes = [format!("{load}|buffer_wbinvl1_vol"), format!("buffer_wbinvl1_vol|{load}")];
    let body = "%r = load atomic i32, ptr addrspace(1) %p acquire, align 4\nret i32 %r";
    diff("define i32 @f(ptr addrspace(1) %p)", [&codes[0], &codes[1]], body).assert(1, &["no invalidation"]);
    // The check against IR does not place an access to scratch.
    let codes = ["glc", ""].map(|bits| format!("buffer_load_dword v0, v0, s[0:3], 0 offen {bits}"));
    let body = "%r = load volatile i32, ptr addrspace(5) %p\nret i32 %r";
    diff("define i32 @f(ptr addrspace(5) %p)", [&codes[0], &codes[1]], body)
        .assert(3, &["the new body lacks `buffer_load"]);
}

#[test]
fn the_ir_excuses_no_other_abi_and_no_other_nan() {
    let check = |mcpu: &str, ir: &str, codes: [&str; 2]| {
        let [before, after] = codes.map(|it| format!("f:\ns_waitcnt 0\n{it}\ns_setpc_b64 s[30:31]"));
        let folder = Folder::with(&[("f.ll", ir), ("a.s", &before), ("b.s", &after)]);
        folder.waveproof(&format!("check a.s b.s --ir f.ll --mcpu {mcpu} --trials 1024"))
    };
    let same = "define i32 @f(i32 inreg %x) {\nret i32 %x\n}";
    check("gfx900", same, ["v_mov_b32 v0, s16", "v_mov_b32 v0, s4"]).assert(1, &[]);
    check("gfx900", same, ["v_mov_b32 v0, s16", "v_mov_b32 v0, s16\ns_mov_b32 s0, 0"]).assert(1, &["s0"]);
    let negated = "define float @f(float %x) {\n%r = fneg float %x\nret float %r\n}";
    check("gfx900", negated, ["v_xor_b32 v0, 0x80000000, v0", "v_max_f32 v0, -v0, -v0"]).assert(1, &[]);
    check("gfx900", negated, ["v_xor_b32 v0, 0x80000000, v0", "v_add_u32 v0, 0x80000000, v0"]).assert(0, &[]);
}
