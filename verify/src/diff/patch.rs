//! Recovering both versions of each test from a patch.
//!
//! A patch seldom holds a whole function, let alone the RUN lines. The rest comes from the file that it names, whether
//! that has the patch applied or not, or else from git.

use std::path::{Component, Path};

use diffy::Patch;
use diffy::patch_set::{FileOperation, ParseOptions, PatchSet};
use rustc_hash::FxHashMap;
use waveproof_sim::diagnostic::{Diagnostic, Source};

use super::{Versions, git};

/// The tests that a patch changes. `folder` is where to look for them.
pub fn changed_tests(source: &Source, folder: &Path) -> Result<Vec<Versions>, Diagnostic> {
    source.require_plain_text()?;
    let mut text = source.text().replace("\r\n", "\n");
    // Where a file lacks its last newline, a patch says so in a line of its own.
    text.extend((!text.ends_with('\n')).then_some('\n'));
    let options = if text.lines().any(|line| line.starts_with("diff --git ")) {
        ParseOptions::gitdiff()
    } else {
        ParseOptions::unidiff()
    };
    let files = PatchSet::parse(&text, options).collect::<Result<Vec<_>, _>>();
    let files = files.map_err(|error| {
        Diagnostic::new(format!("{} is not a patch: {error}", source.name()))
            .help("for two versions of a test, pass both")
    })?;
    let blobs = old_blobs(&text);
    let mut all: Vec<Versions> = Vec::new();
    for file in &files {
        let (old_path, new_path) = match file.operation() {
            FileOperation::Create(path) => (None, path),
            FileOperation::Modify { original: from, modified: to }
            | FileOperation::Rename { from, to }
            | FileOperation::Copy { from, to } => (Some(from), to),
            FileOperation::Delete(_) => continue,
        };
        let (Some(patch), true) = (file.patch().as_text(), new_path.ends_with(".ll")) else { continue };
        let name = new_path.strip_prefix("b/").unwrap_or(new_path);
        // A series of patches may change a test more than once.
        if let Some(earlier) = all.iter_mut().find(|it| it.new.name() == name) {
            let text = diffy::apply(earlier.new.text(), patch).map_err(|_| lacks_context(source, name))?;
            earlier.new = earlier.new.with_text(&text);
            continue;
        }
        let found = match old_path {
            None => diffy::apply("", patch).ok().map(|new| (String::new(), new)),
            Some(old_path) => both_versions(patch, [old_path, new_path], blobs.get(&**old_path).copied(), folder),
        };
        let (old, new) = found.ok_or_else(|| lacks_context(source, name))?;
        all.push(Versions {
            old: old_path.map(|_| Source::new(&format!("{name} (old)"), &old)),
            new: Source::new(name, &new),
        });
    }
    Ok(all)
}

fn lacks_context(patch: &Source, name: &str) -> Diagnostic {
    Diagnostic::new(format!("{} holds only parts of {name}, and no file here matches them", patch.name())).help(
        "run this in the tree that the patch is for, or pass OLD.ll NEW.ll, or make the patch with `git diff -U99999`",
    )
}

/// By path, the hash that git's `index` line gives for the old version.
fn old_blobs(patch: &str) -> FxHashMap<&str, &str> {
    let (mut blobs, mut hash) = (FxHashMap::default(), None);
    for line in patch.lines() {
        if let Some((old, _)) = line.strip_prefix("index ").and_then(|rest| rest.split_once("..")) {
            hash = Some(old).filter(|old| old.chars().all(|c| c.is_ascii_hexdigit()));
        } else if let Some(path) = line.strip_prefix("--- ") {
            blobs.extend(hash.take().map(|hash| (path.trim_end(), hash)));
        }
    }
    blobs
}

fn both_versions(patch: &Patch<str>, paths: [&str; 2], blob: Option<&str>, folder: &Path) -> Option<(String, String)> {
    let forwards = |old: String| diffy::apply(&old, patch).ok().map(|new| (old, new));
    let backwards = |new: String| diffy::apply(&new, &patch.reverse()).ok().map(|old| (old, new));
    let folders = [Some(folder.to_owned()), git::root(folder).ok()];
    // The file is looked for by ever shorter ends of its path, and never outside these folders.
    let on_disk = |path: &str| {
        let parts: Vec<_> = Path::new(path).components().filter(|part| matches!(part, Component::Normal(_))).collect();
        let ends: Vec<std::path::PathBuf> = (0..parts.len()).map(|start| parts[start..].iter().collect()).collect();
        let files: Vec<_> =
            ends.iter().flat_map(|end| folders.iter().flatten().map(move |folder| folder.join(end))).collect();
        files
            .into_iter()
            .filter(|file| file.is_file())
            .filter_map(|file| Source::read(&file).ok())
            .map(|it| it.text().replace("\r\n", "\n"))
    };
    // A patch that only adds lines would apply a second time, so it is first tried as one that was applied.
    let only_removes =
        patch.hunks().iter().flat_map(|hunk| hunk.lines()).all(|line| !matches!(line, diffy::Line::Insert(_)));
    let applied = || on_disk(paths[1]).find_map(backwards);
    let pending = || on_disk(paths[0]).find_map(forwards);
    blob.and_then(|hash| forwards(git::blob(folder, hash).ok()?))
        .or_else(|| if only_removes { pending().or_else(applied) } else { applied().or_else(pending) })
        .or_else(|| whole_file(patch).and_then(forwards))
}

/// The old version, if the patch's one hunk seems to be all of it: from the first line, and with every function whole.
fn whole_file(patch: &Patch<str>) -> Option<String> {
    let [hunk] = patch.hunks() else { return None };
    let old_line = |line: &diffy::Line<'_, str>| match line {
        diffy::Line::Context(text) | diffy::Line::Delete(text) => (*text).to_owned(),
        diffy::Line::Insert(_) => String::new(),
    };
    let old: String = hunk.lines().iter().map(old_line).collect();
    let module = waveproof_ir::parse(&Source::new("", &old)).ok()?;
    // The attributes come last, and without them the functions would mean something else.
    let is_defined = |group: &str| old.contains(&format!("attributes {group} "));
    let headers = old.lines().filter(|line| line.starts_with("define ")).flat_map(str::split_whitespace);
    let has_attributes = headers.filter(|word| word.starts_with('#')).all(is_defined);
    (hunk.old_range().start() <= 1 && !module.functions.is_empty() && has_attributes).then_some(old)
}
