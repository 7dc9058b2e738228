use std::process::{Command, Stdio};

use serde_json::Value;

use crate::{Folder, in_repository, repository_file};

const WAVEPROOF: &str = env!("CARGO_BIN_EXE_waveproof");

/// Compiles every function to a bare return, but crashes on a division. With `-hang`, any instruction hangs it.
pub const LLC: &str = r#"#!/bin/sh
[ "$1" = --version ] && exec echo 'mock version 1'
[ "$2" = -bad ] && echo 'llc: unknown argument' >&2 && exit 1
[ "$2" = -old ] && echo 'llc: error: llc: <stdin>:2:16: error: expected type' >&2 && exit 1
exec awk -v flag="$2" '/^define/ { split($0, parts, /[@(]/); name = parts[2]
                      printf ".type %s,@function\n%s:\ns_waitcnt 0\n%s\n", name, name, /kernel/ ? "s_endpgm" : "s_setpc_b64 s[30:31]" }
          /= [us](div|rem) / { print "LLVM ERROR: no division in function " name > "/dev/stderr"; exit 1 }
          /  %/ && flag == "-hang" { while (1) {} }'
"#;

/// Compiles every function to `$2` and a return. Its assembler refuses everything, unless `$3` is `-lenient`.
const ONE_LINE_LLC: &str = r#"#!/bin/sh
[ "$1" = --version ] && exec echo 'mock version 1'
[ "$3" = -filetype=obj ] && echo '<inline asm>:1:1: error: invalid operand' >&2 && exit 1
exec awk -v line="$2" '/^define/ { split($0, parts, /[@(]/); name = parts[2]; last = /kernel/ ? "s_endpgm" : "s_setpc_b64 s[30:31]"; body = "" }
          /  %/ { body = substr(line, 8) }
          /^}/ { printf ".type %s,@function\n%s:\ns_waitcnt 0\n%s\n%s\n", name, name, body, last }'
"#;

fn with_script(name: &str, text: &str) -> Folder {
    let folder = Folder::with(&[]);
    folder.write_script(name, text);
    folder
}

fn findings(summary: &Value) -> &[Value] {
    summary["findings"].as_array().unwrap()
}

/// The exit status of a finding's own script, with this binary as `waveproof`.
fn reproduce(folder: &Folder, campaign: &str, finding: &Value) -> Option<i32> {
    let script = folder.0.path().join(campaign).join(finding["folder"].as_str().unwrap()).join("reproduce.sh");
    let path = format!("{}:{}", WAVEPROOF.rsplit_once('/').unwrap().0, std::env::var("PATH").unwrap());
    Command::new(script).env("PATH", path).output().unwrap().status.code()
}

#[test]
fn each_unsound_rule_is_found_shrunk_and_reproduced() {
    for entry in std::fs::read_dir(in_repository("corpus/rules")).unwrap() {
        let path = entry.unwrap().path();
        let folder = Folder::with(&[("own.rules", &std::fs::read_to_string(&path).unwrap())]);
        let ran = folder.waveproof("fuzz opt --rules own.rules --mcpu gfx900 --count 2000 --out c --json");
        ran.assert(1, &[]);
        let summary = ran.json();
        let [finding] = findings(&summary) else { panic!("{summary}") };
        assert_eq!(finding["cause"].as_str(), path.file_stem().unwrap().to_str());
        assert!(finding["instructions"].as_u64().unwrap() <= 6, "{finding}");
        assert_eq!(reproduce(&folder, "c", finding), Some(1));
    }
}

#[test]
fn the_shipped_rules_fire_and_pass() {
    let ran = Folder::with(&[]).waveproof("fuzz opt --count 2000 --out c --json");
    ran.assert(0, &[]);
    assert!(ran.json()["coverage"]["rules"].as_u64().unwrap() > 30, "{}", ran.stdout);
}

#[test]
fn a_killed_campaign_resumes() {
    let folder = Folder::with(&[("own.rules", &repository_file("corpus/rules/cselect-any-mask.rules"))]);
    let line =
        |out: &str| format!("fuzz opt --rules own.rules --mcpu gfx900 --unit 20 --count 1500 --json --out {out}");
    let journal = || std::fs::metadata(folder.0.path().join("killed/journal.jsonl")).map_or(0, |file| file.len());
    for _ in 0..3 {
        let (before, mut command) = (journal(), Command::new(WAVEPROOF));
        let mut child =
            command.args(line("killed").split(' ')).current_dir(&folder.0).stdout(Stdio::null()).spawn().unwrap();
        while journal() <= before && child.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        child.kill().unwrap();
        child.wait().unwrap();
    }
    let [resumed, whole] = ["killed --threads 3", "whole --threads 1"].map(|out| folder.waveproof(&line(out)).json());
    assert_eq!(findings(&whole).len(), 1);
    ["programs", "findings", "coverage"].into_iter().for_each(|key| assert_eq!(resumed[key], whole[key]));
}

#[test]
fn an_interrupted_campaign_ends_with_its_summary() {
    let (folder, mut command) = (Folder::with(&[]), Command::new(WAVEPROOF));
    command.args("fuzz opt --mcpu gfx900 --unit 20 --json --out c".split(' ')).current_dir(&folder.0);
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let read = |name: &str| std::fs::read_to_string(folder.0.path().join("c").join(name)).unwrap_or_default();
    while read("journal.jsonl").is_empty() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    let ran = child.wait_with_output().unwrap();
    let printed: Value = serde_json::from_slice(&ran.stdout).unwrap();
    assert_eq!(ran.status.code(), Some(0));
    assert_eq!(printed["programs"], 20 * read("journal.jsonl").lines().count());
    assert_eq!(printed, serde_json::from_str::<Value>(&read("summary.json")).unwrap());
}

#[test]
fn an_external_command_is_run_without_a_shell() {
    let folder = with_script("my $tool", "#!/bin/sh\n[ \"$1\" = '$HOME;' ] && exec sed s/s_xor_/s_or_/ \"$2\"\n");
    let ran =
        folder.waveproof("fuzz opt --mcpu gfx900 --unit 60 --count 60 --out c --json -- './my $tool' '$HOME;' {}");
    let summary = ran.json();
    assert!(!findings(&summary).is_empty());
    for finding in findings(&summary) {
        assert!(
            finding["kind"] == "miscompilation" && finding["cause"].as_str().unwrap().contains("s_xor_"),
            "{finding}"
        );
        assert_eq!(reproduce(&folder, "c", finding), Some(1));
    }
    let small = "fuzz opt --mcpu gfx900 --unit 2 --count 2";
    folder.waveproof(&format!("{small} --out same -- cat")).assert(0, &["2 came back unchanged"]);
    folder.waveproof(&format!("{small} --out hung --timeout 0.02 -- sleep 60")).assert(1, &["hang"]);
    folder.waveproof(&format!("{small} --out junk -- echo junk")).assert(1, &["its output is invalid"]);
    folder.waveproof(&format!("{small} --out none -- ./absent")).assert(2, &["cannot run ./absent"]);
}

#[test]
fn a_crash_of_llc_costs_no_other_function_its_check() {
    let folder = with_script("an llc", LLC);
    let summary =
        folder.waveproof("fuzz llc --llc './an llc' --mcpu gfx900 --flags= --unit 60 --count 60 --out c --json").json();
    let seen = |kind: &str| {
        findings(&summary).iter().filter(|it| it["kind"] == kind).map(|it| it["seen"].as_u64().unwrap()).sum::<u64>()
    };
    assert!(seen("crash") > 0 && seen("miscompilation") > 45, "{summary}");
    for finding in findings(&summary) {
        assert!(finding["instructions"].as_u64().unwrap() <= 3, "{finding}");
    }
    let ends = [findings(&summary).first().unwrap(), findings(&summary).last().unwrap()];
    assert_eq!(ends.map(|finding| reproduce(&folder, "c", finding)), [Some(1); 2]);
}

#[test]
fn code_that_cannot_be_read_is_a_finding_only_if_llc_refuses_it_too() {
    let folder = with_script("llc", ONE_LINE_LLC);
    let campaign = |more: &str| {
        let flags = "--flags '\"-print=v_add_f32_e32 v0, s1, s2\"";
        folder.waveproof(&format!("fuzz llc --llc ./llc --mcpu gfx900 --unit 8 --count 8 --json {flags} {more}")).json()
    };
    let (refused, accepted) = (campaign("' --out a"), campaign("-lenient' --out b"));
    let [finding] = findings(&refused) else { panic!("{refused}") };
    assert_eq!(finding["symptom"], "llc's own assembler refuses `v_add_f32_e32 v0, s1, s2`: invalid operand");
    assert_eq!([&finding["seen"], &finding["instructions"]], [8, 2]);
    assert_eq!(reproduce(&folder, "a", finding), Some(2));
    assert!(findings(&accepted).is_empty() && accepted["left_out"].as_object().unwrap().values().eq([8]), "{accepted}");
}

#[test]
fn an_llc_before_20_gets_no_arguments_in_sgprs() {
    for (version, gets_them) in [("19.1.7", false), ("20.0.0git", true)] {
        let llc = LLC.replace("mock version 1", &format!("LLVM version {version}"));
        let folder = with_script("llc", &llc.replace("exec awk", "tee -a input | awk"));
        folder
            .waveproof("fuzz llc --llc ./llc --mcpu gfx900 --flags= --unit 8 --count 8 --threads 1 --out c")
            .assert(1, &[]);
        assert_eq!(std::fs::read_to_string(folder.0.path().join("input")).unwrap().contains("inreg"), gets_them);
    }
}

#[test]
fn a_hang_of_llc_is_a_finding() {
    let line = "fuzz llc --llc ./llc --mcpu gfx900 --flags -hang --timeout 1 --unit 1 --count 1 --out c";
    with_script("llc", LLC).waveproof(line).assert(1, &["hang: ", "does not finish in time"]);
}

#[test]
fn bad_settings_are_refused_before_a_folder_is_made() {
    let folder = with_script("llc", LLC);
    let refused = |flags: &str, says: &str| folder.waveproof(&format!("fuzz llc --out c {flags}")).assert(2, &[says]);
    refused("--llc ./absent", "cannot run");
    refused("--llc ./llc --mcpu gfx900 --flags -bad", "cannot compile a trivial function: llc: unknown argument");
    refused("--llc ./llc --flags=-filetype=obj", "would not print assembly");
    refused("--llc ./llc --mcpu gfx9000", "gfx9000");
    refused("--shard 3/2", "expected I/N");
    refused("--time -1", "-1");
    refused("--timeout 0", "above zero");
    refused("--llc ./llc --flags -old", "does not read the IR of LLVM 15");
    folder.waveproof("fuzz report c").assert(2, &["c is not a campaign"]);
    assert!(!folder.0.path().join("c").exists());
}
