//! Finding the tests in a folder.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;
use waveproof_sim::diagnostic::{Diagnostic, Source};

use super::skipped::{Omission, Skipped, is_test};

/// A file stands for itself. Links to folders within a folder are not followed, so the search ends.
pub fn find_tests(path: &Path, tests: &mut Vec<PathBuf>, skipped: &mut Vec<Skipped>) -> Result<(), Diagnostic> {
    if !path.is_dir() {
        tests.push(path.to_owned());
        return Ok(());
    }
    for entry in WalkDir::new(path).min_depth(1).sort_by_file_name() {
        let entry = entry.map_err(|error| Diagnostic::new(format!("cannot read {}: {error}", path.display())))?;
        let (path, name) = (entry.path(), entry.path().display().to_string());
        if path.is_dir() {
            skipped.extend(entry.path_is_symlink().then(|| Skipped::file(&name, Omission::LinkedFolder)));
        } else if is_test(path, || Some(Source::read(path).ok()?.text().to_owned())) {
            match Omission::of_name(&name) {
                Some(why) => skipped.push(Skipped::file(&name, why)),
                None => tests.push(entry.into_path()),
            }
        }
    }
    Ok(())
}
