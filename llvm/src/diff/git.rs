//! Finding the changed tests in a git repository. Git gets an argument list, and nothing of the user's as an option.

use std::path::{Path, PathBuf};
use std::process::Command;

use waveproof_process::{self as process, AMPLE_TIME};
use waveproof_sim::diagnostic::{Diagnostic, Source};

use super::{ChangedTests, Versions, is_test};
use crate::lit::{Omission, Skipped};

fn git(folder: &Path, arguments: &[&str]) -> Result<String, Diagnostic> {
    let ran = process::run(Command::new("git").current_dir(folder).args(arguments), "", AMPLE_TIME);
    let ran = ran.map_err(|error| Diagnostic::new(format!("cannot run git: {error}")))?;
    ran.into_output().map_err(|why| Diagnostic::new(format!("git failed: {why:.500}")))
}

/// The top of the work tree around a folder.
pub fn root(folder: &Path) -> Result<PathBuf, Diagnostic> {
    Ok(git(folder, &["rev-parse", "--show-toplevel"])?.trim_end_matches(['\r', '\n']).into())
}

pub fn blob(folder: &Path, name: &str) -> Result<String, Diagnostic> {
    git(folder, &["cat-file", "blob", "--end-of-options", name])
}

fn commit(root: &Path, revision: &str) -> Result<String, Diagnostic> {
    let name = format!("{}^{{commit}}", if revision.is_empty() { "HEAD" } else { revision });
    let hash = git(root, &["rev-parse", "--verify", "--quiet", "--end-of-options", &name]);
    Ok(hash
        .map_err(|_| Diagnostic::new(format!("`{revision:.80}` is not a commit of {}", root.display())))?
        .trim()
        .to_owned())
}

/// The tests that differ in `BASE..HEAD`, in `BASE...HEAD` since the two parted, or from `BASE` to the work tree.
pub fn changed_tests(folder: &Path, range: &str) -> Result<ChangedTests, Diagnostic> {
    let root = root(folder)?;
    let (base, head) = match (range.split_once("..."), range.split_once("..")) {
        (Some((base, head)), _) => {
            let head = commit(&root, head)?;
            (git(&root, &["merge-base", &commit(&root, base)?, &head])?.trim().to_owned(), Some(head))
        }
        (None, Some((base, head))) => (commit(&root, base)?, Some(commit(&root, head)?)),
        (None, None) => (commit(&root, range)?, None),
    };
    let mut arguments = vec!["diff", "--name-status", "-z", "--find-renames", "--no-ext-diff", &base];
    arguments.extend(head.as_deref().into_iter().chain(["--"]));
    let mut listing = git(&root, &arguments)?;
    if head.is_none() {
        let untracked = git(&root, &["ls-files", "-z", "--others", "--exclude-standard"])?;
        listing.extend(untracked.split_terminator('\0').flat_map(|path| ["A\0", path, "\0"]));
    }
    let (mut fields, mut all) = (listing.split_terminator('\0'), ChangedTests::default());
    while let Some((status, old)) = fields.next().zip(fields.next()) {
        let new = if status.starts_with('R') { fields.next().unwrap_or(old) } else { old };
        let old_text = || blob(&root, &format!("{base}:{old}"));
        let new_text = || match &head {
            Some(head) => blob(&root, &format!("{head}:{new}")),
            None => Source::read(&root.join(new)).map(|source| source.text().to_owned()),
        };
        if !is_test(new, || new_text().ok()) && (status == "A" || !is_test(old, || old_text().ok())) {
            continue;
        }
        let omission = match status {
            "D" => Some(Omission::Deleted),
            "R100" => Some(Omission::Renamed(old.to_owned())),
            _ => Omission::of_name(new),
        };
        if let Some(why) = omission {
            all.skipped.push(Skipped::file(new, why));
            continue;
        }
        // What was no IR test was never checked, so all of the new one is.
        let has_old = status != "A" && Omission::of_name(old).is_none();
        let old = has_old.then(|| old_text().map(|text| Source::new(&format!("{old} (old)"), &text)));
        all.versions.push(Versions { old: old.transpose()?, new: Source::new(new, &new_text()?) });
    }
    Ok(all)
}
