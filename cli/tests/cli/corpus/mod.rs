//! The runner of `corpus/cases`, whose format is in `corpus/README.md`.

mod replay;
mod states;

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use replay::Replay;

use crate::{Folder, in_repository};

fn cases() -> Vec<PathBuf> {
    let entries = |folder: PathBuf| folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    entries(in_repository("corpus/cases")).flat_map(entries).collect()
}

fn is_ir(side: &str) -> bool {
    side.lines().any(|line| line.starts_with("define "))
}

struct Case<'a> {
    text: &'a str,
    extension: &'a str,
}

impl<'a> Case<'a> {
    fn values(&self, key: &'static str) -> impl Iterator<Item = &'a str> {
        self.text.lines().filter_map(move |line| line.strip_prefix(key))
    }

    /// The flags go last, so that the side's lines keep their numbers.
    fn with_flags(&self, side: &str) -> String {
        self.values("; waveproof:").fold(side.to_owned(), |side, flags| format!("{side}; waveproof:{flags}\n"))
    }

    /// Writes the files that the command takes. Returns its arguments, and the sides that `run` can take.
    fn lay_out(&self, command: &str, folder: &Folder) -> Result<(String, [Option<String>; 2]), String> {
        if !command.starts_with("check") {
            let name = format!("case.{}", self.extension);
            folder.write(&name, self.text);
            return Ok((name, [None, None]));
        }
        let (pair, ir) = self.text.split_once("; ir:\n").map_or((self.text, None), |(pair, ir)| (pair, Some(ir)));
        let (before, after) = pair.split_once("; after:\n").ok_or("no `; after:` line")?;
        let [before_name, after_name] = [("before", before), ("after", after)]
            .map(|(name, side)| format!("{name}.{}", if is_ir(side) { "ll" } else { "s" }));
        folder.write(&before_name, before);
        folder.write(&after_name, if is_ir(before) { self.with_flags(after) } else { after.to_owned() });
        let mut arguments = format!("{before_name} {after_name}");
        if let Some(ir) = ir {
            folder.write("source.ll", ir);
            arguments += " --ir source.ll";
        }
        let code = [(!is_ir(before)).then(|| before.to_owned()), (!is_ir(after)).then(|| self.with_flags(after))];
        Ok((arguments + " --save found.json", code))
    }

    fn check(&self, flags: &str) -> Result<(), String> {
        let (allowed, exit): (&[&str], _) = match self.values("; expect: ").next().ok_or("no `; expect:` line")? {
            "proved" => (&["proved"], 0),
            "equivalent" => (&["proved", "tested"], 0),
            "different" => (&["different"], 1),
            "error" => (&["error"], 2),
            "unknown" => (&["unknown"], 3),
            other => return Err(format!("`{other}` is no verdict")),
        };
        let (folder, command) = (Folder::with(&[]), self.values("; command: ").next().unwrap_or("check"));
        let (arguments, code) = self.lay_out(command, &folder)?;
        let ran = folder.waveproof(&format!("{command} {arguments} --json {flags}"));
        let output = format!("{}{}", ran.stdout, ran.stderr);

        let verdict = if ran.exit == 2 { "error".into() } else { ran.json()["results"][0]["verdict"].clone() };
        if !allowed.iter().any(|allowed| verdict == *allowed)
            || ran.exit != exit
            || !self.values("; says: ").all(|text| output.contains(text))
        {
            return Err(output);
        }
        if verdict != "different" {
            return Ok(());
        }
        let state = code.iter().any(Option::is_some).then(|| folder.read("found.json"));
        Replay::new(&ran.json()["results"][0], code, state.unwrap_or_default())
            .check()
            .map_err(|fault| format!("the counterexample does not replay: {fault}\n{output}"))
    }
}

fn check_file(path: &Path, flags: &str) -> Result<(), String> {
    let text = std::fs::read_to_string(path).unwrap();
    Case { text: &text, extension: path.extension().unwrap().to_str().unwrap() }.check(flags)
}

fn check_all(flags: &str) {
    let cases = cases();
    let fault = |path: &PathBuf| Some(format!("{}: {}", path.display(), check_file(path, flags).err()?));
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
