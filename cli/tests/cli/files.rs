//! Files as editors, web pages and other tools leave them, through each command that reads them.

use crate::launch::REVERSE;
use crate::{Folder, Ran};

const BEFORE: &str = "; first\nf:\n  s_waitcnt 0\n  v_mul_lo_u32 v0, v0, 4 ; scale\n  s_setpc_b64 s[30:31]\n";
const RULES: &str = "; first\nversion 1\nrule drop-or\n  v_or_b32 %d, 0, %a\n  => v_mov_b32 %d, %a\n";
const TEST: &str = "; first
; RUN: llc -mtriple=amdgcn -mcpu=gfx900 < %s | FileCheck %s
define i32 @f(i32 %x) {
; CHECK-LABEL: f:
; CHECK:       ; %bb.0:
; CHECK-NEXT:    s_waitcnt 0
; CHECK-NEXT:    v_mul_lo_u32 v0, v0, 4
; CHECK-NEXT:    s_setpc_b64 s[30:31]
  %y = shl i32 %x, 2
  ret i32 %y
}
";

/// A file, and a command that reads it and succeeds.
pub const READERS: [(&str, &str); 14] = [
    ("a.s", "check a.s b.s --mcpu gfx900 --live-out v0"),
    ("b.s", "check a.s b.s --mcpu gfx900 --live-out v0"),
    ("a.s", "check t.ll a.s --mcpu gfx900"),
    ("a.s", "run a.s --mcpu gfx900 --set v0=3"),
    ("a.s", "trace a.s --mcpu gfx900 --set v0=3"),
    ("a.s", "opt a.s --mcpu gfx900 --steps -o out.s"),
    ("t.ll", "check t.ll a.s --mcpu gfx900"),
    ("t.ll", "lit t.ll old.ll -v"),
    ("t.ll", "diff old.ll t.ll -v"),
    ("old.ll", "diff old.ll t.ll -v"),
    ("t.patch", "diff t.patch -v"),
    ("my.rules", "prove my.rules --mcpu gfx900"),
    ("my.rules", "opt a.s --mcpu gfx900 --rules my.rules"),
    ("state.json", "run a.s --mcpu gfx900 --state state.json"),
];

pub fn clean() -> Folder {
    let shifted = |text: &str| text.replace("v_mul_lo_u32 v0, v0, 4", "v_lshlrev_b32 v0, 2, v0");
    let line = |text: &str| text.lines().nth(6).unwrap().to_owned();
    let patch = format!("--- a/t.ll\n+++ b/t.ll\n@@ -7 +7 @@\n-{}\n+{}\n", line(&shifted(TEST)), line(TEST));
    Folder::with(&[
        ("a.s", BEFORE),
        ("b.s", &shifted(BEFORE)),
        ("t.ll", TEST),
        ("old.ll", &shifted(TEST)),
        ("t.patch", &patch),
        ("my.rules", RULES),
        ("state.json", "{\n  \"v0\": [1, -2, 1.5]\n}\n"),
    ])
}

fn run_on(file: &str, line: &str, change: impl Fn(&str) -> Vec<u8>) -> Ran {
    let folder = clean();
    folder.write(file, change(str::from_utf8(&folder.read(file)).unwrap()));
    folder.waveproof(line)
}

const HARMLESS: [fn(&str) -> Vec<u8>; 6] = [
    |text| text.replace('\n', "\r\n").into(),
    |text| format!("\u{feff}{text}").into(),
    |text| text.trim_end().into(),
    |text| text.replace("\n  ", "\n\t\t").into(),
    |text| text.replace("first", "größer 更大 ✅").into(),
    // A comment in Latin-1.
    |text| text.replace("first", "gr~sser").bytes().map(|byte| if byte == b'~' { 0xf6 } else { byte }).collect(),
];

#[test]
fn how_a_file_was_saved_changes_no_result() {
    for (file, line) in READERS {
        let expected = clean().waveproof(line);
        expected.assert(0, &[]);
        for (number, change) in HARMLESS.iter().enumerate() {
            let ran = run_on(file, line, change);
            let same = (ran.exit, &ran.stdout, &ran.stderr) == (0, &expected.stdout, &expected.stderr);
            assert!(same, "change {number} to {file} in `{line}`:\n{}{}", ran.stdout, ran.stderr);
        }
    }
}

#[test]
fn opt_gives_a_file_back_as_it_was_saved() {
    let folder = clean();
    let optimized = folder.waveproof("opt a.s --mcpu gfx900").stdout;
    assert!(optimized.contains("v_lshlrev_b32") && optimized.contains("; scale"), "{optimized}");
    for change in HARMLESS {
        folder.write("a.s", change(BEFORE));
        folder.waveproof("opt a.s --mcpu gfx900 -o out.s").assert(0, &[]);
        assert_eq!(folder.read("out.s"), change(&optimized));
    }
}

#[test]
fn what_is_not_plain_text_is_refused_with_the_cause() {
    for (file, line) in READERS {
        let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        run_on(file, line, utf16).assert(2, &["UTF-16"]);
        run_on(file, line, |text| format!("\x1b[1m{text}").into()).assert(2, &["colour codes"]);
        run_on(file, line, |_| b"BC\xc0\xde\x35\x14\0\0".into()).assert(2, &["llvm-dis"]);
        // JSON allows it as a space.
        if file != "state.json" {
            run_on(file, line, |text| text.replace('\n', "\r").into()).assert(2, &["carriage return"]);
        }
    }
}

#[test]
fn an_empty_file_is_never_a_pass() {
    for (file, line) in READERS {
        for text in ["", " \r\n"] {
            run_on(file, line, |_| text.into()).assert(2, &[file]);
        }
        if file.ends_with(".s") {
            run_on(file, line, |_| "; no code\nf:\n.Lfunc_end0:\n".into()).assert(2, &["has no instructions"]);
        }
    }
}

#[test]
fn files_with_no_function_in_common_are_never_a_pass() {
    let folder = clean();
    folder.write("g.s", BEFORE.replace("f:", "g:"));
    folder.write("g.ll", TEST.replace("f:", "g:").replace("@f", "@g"));
    for files in ["check a.s g.s", "trace a.s g.s", "check t.ll g.s", "check a.s g.ll", "check t.ll g.ll"] {
        folder.waveproof(&format!("{files} --mcpu gfx900")).assert(2, &["no function"]);
    }
    folder.waveproof("diff t.ll g.ll").assert(2, &["no function in common"]);
}

#[test]
fn ir_is_known_by_its_name_and_never_taken_for_assembly() {
    let folder = clean();
    folder.write("T.LL", TEST);
    folder.write("t.txt", TEST);
    folder.waveproof("check T.LL a.s --mcpu gfx900").assert(0, &["proved"]);
    for line in ["run t.ll", "opt t.ll", "trace t.ll", "check t.txt a.s"] {
        folder.waveproof(&format!("{line} --mcpu gfx900")).assert(2, &["is LLVM IR, not assembly"]);
    }
}

#[test]
fn a_literal_that_waits_for_the_linker_is_not_zero() {
    let relocation = "\n\t\t0000000000000004:  R_AMDGPU_ABS32_LO\ttable";
    for (operand, rest) in [("0", ""), ("lit(0x0)", ""), ("0", relocation)] {
        let code = format!("\tv_mov_b32_e32 v0, {operand} // 000000000000: 7E0002FF 00000000{rest}");
        let listing = format!("Disassembly\u{a0}of section .text:\n{code}");
        let folder = Folder::with(&[("a.s", "v_mov_b32 v0, 0"), ("listing.s", &listing)]);
        folder.waveproof("check a.s listing.s --mcpu gfx900").assert(3, &["listing.s:2:", "relocated"]);
    }
}

/// The parts of [`REVERSE`]: its listing and its metadata.
fn reverse_in_parts() -> [String; 2] {
    let between = |start, end| REVERSE.split_once(start).unwrap().1.split_once(end).unwrap().0.to_owned();
    let code = between("reverse:\n", "\n.rodata");
    let lines = code.lines().zip((0..).step_by(8)).map(|(line, address)| format!("{line} // {address:012X}: 0\n"));
    let listing =
        format!("\nk.o:\tfile format elf64-amdgpu\n0000000000000000 <reverse>:\n{}", String::from_iter(lines));
    [listing, between("---\n", "...")]
}

#[test]
fn a_kernel_without_its_descriptor_gets_the_other_sides() {
    let [listing, _] = reverse_in_parts();
    let wrong = listing.replace("v2, s8, v2", "v2, s9, v2");
    let cut_out: String = wrong.lines().skip(3).flat_map(|line| [line.split("//").next().unwrap(), "\n"]).collect();
    let folder = Folder::with(&[("k.s", REVERSE), ("listing.s", &listing), ("wrong.s", &wrong), ("cut.s", &cut_out)]);
    let check = |files: &str| folder.waveproof(&format!("check {files} --no-prove --trials 64"));
    check("k.s listing.s").assert(0, &["AFTER has the descriptor of BEFORE"]);
    check("listing.s k.s").assert(0, &["BEFORE has the descriptor of AFTER"]);
    check("k.s wrong.s").assert(3, &["wrong.s lacks the kernel's descriptor"]);
    check("k.s cut.s").assert(1, &["memory["]);
}

#[test]
fn a_code_object_brings_its_target_descriptor_and_arguments() {
    let ([listing, metadata], folder) = (reverse_in_parts(), Folder::with(&[("k.o", "\x7fELF")]));
    folder.write("listing", &listing);
    let constants = "0000000000000040 g     O .rodata\t0000000000000040 reverse.kd
Contents of section .rodata:
 0040 00100000 00000000 18000000 00000000  ................
 0050 00000000 00000000 00000000 00000000  ................
 0060 00000000 00000000 00000000 00000000  ................
 0070 4000af60 84000000 08040000 00000000  @..`............";
    folder.write("constants", constants);
    folder
        .write("notes", format!("AMDGPU Metadata:\n  ---\n{metadata}amdhsa.target: amdgcn-amd-amdhsa--gfx1100\n...\n"));
    folder.write_script("llvm-readelf", "#!/bin/sh\ncat notes");
    folder.write_script("llvm-objdump", "#!/bin/sh\nif [ $1 = -d ]; then cat listing; else cat constants; fi");
    folder.write("in.bin", [1, 0, 0, 0, 2, 0, 0, 0]);
    let mut launch = folder.command("run k.o --groups 1 --group-size 2 --arg in:in.bin --arg out:out.bin:8 --arg 5");
    Ran::of(launch.env("LLVM_BIN", folder.0.path())).assert(0, &[]);
    assert_eq!(folder.read("out.bin"), [7, 0, 0, 0, 6, 0, 0, 0]);

    folder.write("listing", listing.replace("amdgpu", "x86-64"));
    Ran::of(&mut launch).assert(2, &["k.o is not code for an AMD GPU"]);
    Ran::of(launch.env_remove("LLVM_BIN").env("PATH", "absent"))
        .assert(2, &["llvm-readelf is not installed", "llvm-22"]);
}
