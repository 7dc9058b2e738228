//! Recovering both versions of each test from a patch.
//!
//! A patch seldom holds a whole function, let alone the RUN lines. The rest comes from the file that it names, whether
//! that has the patch applied or not, or else from git.
//!
//! Tests repeat themselves, so a hunk may well fit another function than its own, and even backwards. A patch is
//! therefore applied at its own line numbers if it can be, and elsewhere only if each hunk fits in one place.

use std::path::{Component, Path, PathBuf};

use diffy::patch_set::{FileOperation, ParseOptions, PatchSet};
use diffy::{Hunk, Line, Patch};
use rustc_hash::{FxHashMap, FxHashSet};
use waveproof_sim::diagnostic::{Diagnostic, Source};

use super::{ChangedTests, Versions, git, is_test};
use crate::lit::{Omission, Skipped};

/// The tests that a patch changes. `folder` is where to look for them.
pub fn changed_tests(source: &Source, folder: &Path) -> Result<ChangedTests, Diagnostic> {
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
    let (blobs, folders) = (old_blobs(&text), [Some(folder.to_owned()), git::root(folder).ok()]);
    let folders: Vec<PathBuf> = folders.into_iter().flatten().collect();
    // A series of patches may change a test more than once.
    let (mut all, mut skipped, mut read) = (Vec::<Series>::new(), Vec::new(), FxHashSet::default());
    for file in &files {
        let (old_path, new_path) = match file.operation() {
            FileOperation::Create(path) | FileOperation::Delete(path) => (None, &**path),
            FileOperation::Modify { original: from, modified: to }
            | FileOperation::Rename { from, to }
            | FileOperation::Copy { from, to } => (Some(&**from), &**to),
        };
        read.insert(without_side(new_path));
        let patch = file.patch().as_text().filter(|patch| !patch.hunks().is_empty());
        let known_text = |path: &str| {
            let lines = patch.iter().flat_map(|patch| patch.hunks()).flat_map(|hunk| hunk.lines());
            let shown = lines.map(|(Line::Context(text) | Line::Delete(text) | Line::Insert(text))| (*text).to_owned());
            Some(shown.chain(on_disk(path, &folders).take(1)).collect())
        };
        if !old_path.into_iter().chain([new_path]).any(|path| is_test(path, || known_text(path))) {
            continue;
        }
        let outcome = match (file.operation(), patch) {
            (FileOperation::Delete(_), _) => Err(Omission::Deleted),
            (FileOperation::Rename { from, .. } | FileOperation::Copy { from, .. }, None)
                if file.patch().as_text().is_some() =>
            {
                Err(Omission::Renamed(from.to_string()))
            }
            (_, None) => Err(Omission::NoText),
            (_, Some(patch)) => Omission::of_name(new_path).map_or(Ok(patch), Err),
        };
        let patch = match outcome {
            Ok(patch) => patch,
            Err(why) => {
                skipped.push(Skipped::file(without_side(new_path), why));
                continue;
            }
        };
        match all.iter_mut().find(|it| it.new_path == new_path) {
            Some(series) => series.patches.push(patch.clone()),
            None => all.push(Series { old_path, new_path, patches: vec![patch.clone()] }),
        }
    }
    let named = named_files(&text);
    for path in named.iter().map(|path| without_side(path)) {
        if read.insert(path) && is_test(path, || on_disk(path, &folders).next()) {
            skipped.push(Skipped::file(path, Omission::NoText));
        }
    }
    let versions = |series: &Series| {
        let name = without_side(series.new_path);
        let (old, new) = series.both_versions(&blobs, &folders).ok_or_else(|| lacks_context(source, name))?;
        let old = series.old_path.map(|_| Source::new(&format!("{name} (old)"), &old));
        Ok(Versions { old, new: Source::new(name, &new) })
    };
    Ok(ChangedTests { versions: all.iter().map(versions).collect::<Result<_, Diagnostic>>()?, skipped })
}

fn without_side(path: &str) -> &str {
    path.strip_prefix("a/").or(path.strip_prefix("b/")).unwrap_or(path)
}

/// The files in every kind of header, since the parser takes those that it does not know for commentary: the combined
/// diff of a merge, the notes of `diff -r`, and plain diffs among git's.
fn named_files(patch: &str) -> Vec<String> {
    let name = |(above, line): (&str, &str)| {
        if let Some((folder, file)) = line.strip_prefix("Only in ").and_then(|rest| rest.split_once(": ")) {
            return Some(format!("{}/{file}", folder.trim_end_matches('/')));
        }
        let path = (line.strip_prefix("+++ ").filter(|_| above.starts_with("--- ")))
            .or(line.strip_prefix("--- ").filter(|_| above.starts_with("*** ")))
            .or(line.strip_prefix("diff --cc "))
            .or_else(|| Some(line.strip_prefix("Binary files ")?.strip_suffix(" differ")?.split_once(" and ")?.1))?;
        // The parser decodes a quoted name.
        path.split('\t').next().filter(|path| !path.starts_with('"')).map(str::to_owned)
    };
    [""].into_iter().chain(patch.lines()).zip(patch.lines()).filter_map(name).collect()
}

/// The changes to one file, in order.
struct Series<'p> {
    /// A new file has none.
    old_path: Option<&'p str>,
    new_path: &'p str,
    patches: Vec<Patch<'p, str>>,
}

fn lacks_context(patch: &Source, name: &str) -> Diagnostic {
    Diagnostic::new(format!("{} holds only parts of {name}, and no file here matches them", patch.name())).help(
        "run this in the tree that the patch is for, or pass OLD.ll NEW.ll, or make the patch with `git diff -U99999`",
    )
}

/// By path, the hash that git's `index` line gives for the oldest version.
fn old_blobs(patch: &str) -> FxHashMap<&str, &str> {
    let (mut blobs, mut hash) = (FxHashMap::default(), None);
    for line in patch.lines() {
        if let Some((old, _)) = line.strip_prefix("index ").and_then(|rest| rest.split_once("..")) {
            hash = Some(old).filter(|old| old.chars().all(|c| c.is_ascii_hexdigit()));
        } else if let Some(path) = line.strip_prefix("--- ") {
            hash.take().inspect(|hash| _ = blobs.entry(path.trim_end()).or_insert(*hash));
        }
    }
    blobs
}

impl Series<'_> {
    /// `folders` starts with the current one.
    fn both_versions(&self, blobs: &FxHashMap<&str, &str>, folders: &[PathBuf]) -> Option<(String, String)> {
        let forwards = |old: String, fit: Fit| {
            Some((old.clone(), self.patches.iter().try_fold(old, |text, patch| apply(&text, patch, fit))?))
        };
        let backwards = |new: String, fit: Fit| {
            Some((self.patches.iter().try_rfold(new.clone(), |text, patch| apply(&text, &patch.reverse(), fit))?, new))
        };
        let Some(old_path) = self.old_path else { return forwards(String::new(), Fit::InPlace) };
        // A patch that only adds lines would apply a second time, so it is first tried as one that was applied.
        let mut lines = self.patches.iter().flat_map(|patch| patch.hunks()).flat_map(|hunk| hunk.lines());
        let only_removes = lines.all(|line| !matches!(line, Line::Insert(_)));
        let from_disk = |fit: Fit| {
            let applied = || on_disk(self.new_path, folders).find_map(|new| backwards(new, fit));
            let pending = || on_disk(old_path, folders).find_map(|old| forwards(old, fit));
            if only_removes { pending().or_else(applied) } else { applied().or_else(pending) }
        };
        let blob = blobs.get(old_path).and_then(|hash| git::blob(&folders[0], hash).ok());
        blob.and_then(|old| forwards(old.replace("\r\n", "\n"), Fit::InPlace))
            .or_else(|| from_disk(Fit::InPlace))
            .or_else(|| from_disk(Fit::Moved))
            .or_else(|| forwards(whole_file(&self.patches[0])?, Fit::InPlace))
    }
}

/// Where a hunk may be applied.
#[derive(Clone, Copy)]
enum Fit {
    InPlace,
    /// Anywhere, if that is only one place.
    Moved,
}

fn apply(text: &str, patch: &Patch<str>, fit: Fit) -> Option<String> {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let fits = |hunk: &Hunk<str>| {
        let old: Vec<&str> = old_lines(hunk).collect();
        let is_at = |start: usize| lines.get(start..).is_some_and(|rest| rest.starts_with(&old));
        match fit {
            Fit::InPlace => is_at(hunk.old_range().start().saturating_sub(1)),
            Fit::Moved => (0..lines.len()).filter(|&start| is_at(start)).count() == 1,
        }
    };
    patch.hunks().iter().all(fits).then(|| diffy::apply(text, patch).ok())?
}

fn old_lines<'h>(hunk: &'h Hunk<str>) -> impl Iterator<Item = &'h str> {
    hunk.lines().iter().filter_map(|line| match line {
        Line::Context(text) | Line::Delete(text) => Some(*text),
        Line::Insert(_) => None,
    })
}

/// The files that ever shorter ends of a path name, never outside these folders.
fn on_disk(path: &str, folders: &[PathBuf]) -> impl Iterator<Item = String> {
    let parts: Vec<_> = Path::new(path).components().filter(|part| matches!(part, Component::Normal(_))).collect();
    let ends = (0..parts.len()).map(move |start| parts[start..].iter().collect::<PathBuf>());
    ends.flat_map(|end| folders.iter().map(move |folder| folder.join(&end)))
        .filter(|file| file.is_file())
        .filter_map(|file| Source::read(&file).ok())
        .map(|it| it.text().replace("\r\n", "\n"))
}

/// The old version, if the patch's one hunk seems to be all of it: from the first line, and with every function whole.
fn whole_file(patch: &Patch<str>) -> Option<String> {
    let [hunk] = patch.hunks() else { return None };
    let old: String = old_lines(hunk).collect();
    let module = waveproof_ir::parse(&Source::new("", &old)).ok()?;
    // The attributes come last, and without them the functions would mean something else.
    let is_defined = |group: &str| old.contains(&format!("attributes {group} "));
    let headers = old.lines().filter(|line| line.starts_with("define ")).flat_map(str::split_whitespace);
    let has_attributes = headers.filter(|word| word.starts_with('#')).all(is_defined);
    (hunk.old_range().start() <= 1 && !module.functions.is_empty() && has_attributes).then_some(old)
}
