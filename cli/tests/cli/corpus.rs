//! The runner of `corpus/cases`.

use std::path::PathBuf;

use rayon::prelude::*;

use crate::{Folder, in_repository};

fn cases() -> Vec<PathBuf> {
    let entries = |folder: PathBuf| folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    entries(in_repository("corpus/cases")).flat_map(entries).collect()
}

fn check(text: &str, flags: &str) -> Result<(), String> {
    let values = |key: &'static str| text.lines().filter_map(move |line| line.strip_prefix(key));
    let (before, after) = text.split_once("; after:\n").ok_or("no `; after:` line")?;
    let flag_lines: String = values("; waveproof:").map(|flags| format!("; waveproof:{flags}\n")).collect();
    let folder = Folder::with(&[("before.s", before), ("after.s", after), ("after-alone.s", &(flag_lines + after))]);
    let ran = folder.waveproof(&format!("check before.s after.s --json --save found.json {flags}"));
    let output = format!("{}{}", ran.stdout, ran.stderr);

    let verdict = if ran.exit == 2 { "error".into() } else { ran.json()["results"][0]["verdict"].clone() };
    let (allowed, exit): (&[&str], _) = match values("; expect: ").next().ok_or("no `; expect:` line")? {
        "proved" => (&["proved"], 0),
        "equivalent" => (&["proved", "tested"], 0),
        "different" => (&["different"], 1),
        "error" => (&["error"], 2),
        "unknown" => (&["unknown"], 3),
        other => return Err(format!("`{other}` is no verdict")),
    };
    if !allowed.iter().any(|allowed| verdict == *allowed)
        || ran.exit != exit
        || !values("; says: ").all(|text| output.contains(text))
    {
        return Err(output);
    }
    if verdict == "different" {
        let [before, after] = ["before.s", "after-alone.s"]
            .map(|file| folder.waveproof(&format!("run {file} --state found.json --json")));
        if (before.exit, after.exit) != (0, 0) || before.stdout == after.stdout {
            return Err(format!("the counterexample does not replay: {output}{}{}", before.stderr, after.stderr));
        }
    }
    Ok(())
}

fn check_all(flags: &str) {
    let cases = cases();
    let fault = |path: &PathBuf| {
        Some(format!("{}: {}", path.display(), check(&std::fs::read_to_string(path).unwrap(), flags).err()?))
    };
    let faults: Vec<String> = cases.par_iter().filter_map(fault).collect();
    assert!(
        cases.len() > 100 && faults.is_empty(),
        "{} of {} cases fail:\n{}",
        faults.len(),
        cases.len(),
        faults.join("\n")
    );
}

#[test]
fn every_case_has_its_verdict() {
    check_all("");
}

#[test]
fn every_case_has_its_verdict_without_folding() {
    check_all("--no-fold");
}
