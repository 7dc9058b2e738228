//! A campaign on disk.
//!
//! `campaign.json` is written once, and `journal.jsonl` only grows, by a line for each unit. A line counts once its
//! newline is there. Every other file is derived from those two, and is written afresh when the folder is opened.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use waveproof_sim::diagnostic::{Diagnostic, Source};

use super::record::Record;
use super::{Finding, Fuzzer, Summary, Work, page};
use crate::Result;

const VERSION: u64 = 1;
const MANIFEST: &str = "campaign.json";
const JOURNAL: &str = "journal.jsonl";
/// How stale the summary and the page may get.
const REFRESH: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manifest {
    version: u64,
    pub seed: u64,
    /// How many programs a unit has.
    pub unit: u32,
    pub settings: BTreeMap<String, String>,
}

impl Manifest {
    pub fn new(fuzzer: &dyn Fuzzer, seed: u64, unit: u32) -> Manifest {
        Manifest { version: VERSION, seed, unit, settings: fuzzer.settings() }
    }

    pub fn read(folder: &Path) -> Result<Manifest> {
        let path = folder.join(MANIFEST);
        if !path.exists() {
            return Err(Diagnostic::new(format!("{} is not a campaign: it has no {MANIFEST}", folder.display())));
        }
        let source = Source::read(&path)?;
        let invalid = |error| invalid(&path, 0, &error);
        let version = serde_json::from_str::<Value>(source.text()).map_err(invalid)?["version"].take();
        if version != VERSION {
            let problem = format!("{} has version {version}, and this release reads version {VERSION}", path.display());
            return Err(Diagnostic::new(problem).help("open it with the release that wrote it, or a later one"));
        }
        match serde_json::from_str(source.text()).map_err(invalid)? {
            Manifest { unit: 0, .. } => Err(Diagnostic::new(format!("{}: a unit has no programs", path.display()))),
            manifest => Ok(manifest),
        }
    }

    pub(super) fn entries(&self) -> BTreeMap<String, String> {
        let numbers = [("seed".into(), self.seed.to_string()), ("unit".into(), self.unit.to_string())];
        self.settings.clone().into_iter().chain(numbers).collect()
    }

    fn must_match(&self, folder: &Path) -> Result<()> {
        let (wanted, found) = (self.entries(), Manifest::read(folder)?.entries());
        let Some(name) = wanted.keys().chain(found.keys()).find(|&name| wanted.get(name) != found.get(name)) else {
            return Ok(());
        };
        let [wanted, found] = [&wanted, &found].map(|it| it.get(name).map_or("", String::as_str));
        let problem = format!("{} is another campaign: its {name} is `{found}`, not `{wanted}`", folder.display());
        Err(Diagnostic::new(problem).help("use the settings that it was started with, or another folder"))
    }
}

/// An open campaign, which no other process can open.
pub struct Folder {
    path: PathBuf,
    manifest: Manifest,
    journal: File,
    summary: Summary,
    published: Instant,
}

impl Folder {
    /// Starts a campaign in a new or empty folder, or goes on with the same campaign.
    pub fn open(path: &Path, manifest: Manifest) -> Result<Folder> {
        let failed = |error| cannot("open", path, &error);
        fs::create_dir_all(path).map_err(failed)?;
        let is_ours = |entry: fs::DirEntry| [JOURNAL, "campaign.json.part"].iter().any(|it| entry.file_name() == *it);
        if !path.join(MANIFEST).exists() && !fs::read_dir(path).map_err(failed)?.flatten().all(is_ours) {
            return Err(Diagnostic::new(format!("{} is neither empty nor a campaign", path.display())));
        }
        let journal = File::options().append(true).create(true).open(path.join(JOURNAL)).map_err(failed)?;
        // Some cluster file systems have no locks, which is no reason to stop.
        if let Err(TryLockError::WouldBlock) = journal.try_lock() {
            let problem = format!("another campaign is running in {}", path.display());
            return Err(Diagnostic::new(problem).help("give each shard its own folder, and merge them afterwards"));
        }
        if !path.join(MANIFEST).exists() && journal.metadata().map_err(failed)?.len() == 0 {
            replace(&path.join(MANIFEST), &format!("{:#}\n", serde_json::json!(manifest)))?;
        }
        manifest.must_match(path)?;
        let mut summary = Summary::default();
        let whole_lines = read_journal(path, |record| {
            summary.add(record);
            Ok(())
        })?;
        journal.set_len(whole_lines).map_err(failed)?;
        let mut folder = Folder { path: path.to_owned(), manifest, journal, summary, published: Instant::now() };
        folder.publish()?;
        Ok(folder)
    }

    /// Adds to the folder at `path` the units of others that it lacks. They are only read, and may still be running.
    pub fn merge(path: &Path, others: &[PathBuf]) -> Result<Folder> {
        let manifest = Manifest::read(others.first().map_or(path, PathBuf::as_path))?;
        others.iter().try_for_each(|other| manifest.must_match(other))?;
        let mut folder = Folder::open(path, manifest)?;
        let mut units = folder.units()?;
        for other in others {
            read_journal(other, |mut record| {
                if !units.insert(record.unit) {
                    // Its programs are counted already, but that run may have chosen others to shrink.
                    let mut causes = folder.summary.causes.clone();
                    record.cases.retain(|case| causes.add(case));
                    (record.work, record.sightings) = (Work::default(), BTreeMap::new());
                }
                if record.work.programs == 0 && record.cases.is_empty() { Ok(()) } else { folder.enter(record) }
            })?;
        }
        folder.publish()?;
        Ok(folder)
    }

    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    pub fn page(&self) -> PathBuf {
        self.path.join("index.html")
    }

    pub fn place_of(&self, finding: &Finding) -> PathBuf {
        self.path.join("findings").join(finding.id())
    }

    /// The numbers of the units that are done.
    pub(super) fn units(&self) -> Result<BTreeSet<u64>> {
        let mut units = BTreeSet::new();
        read_journal(&self.path, |record| {
            units.extend((record.work.programs > 0).then_some(record.unit));
            Ok(())
        })?;
        Ok(units)
    }

    pub(super) fn enter(&mut self, mut record: Record) -> Result<()> {
        self.summary.trim(&mut record);
        let line = format!("{}\n", serde_json::json!(record));
        let failed = |error| cannot("write", &self.path.join(JOURNAL), &error);
        self.journal.write_all(line.as_bytes()).map_err(failed)?;
        let changed: BTreeSet<String> = record.cases.iter().map(|case| case.cause.clone()).collect();
        let earlier = self.summary.causes.findings.clone();
        self.summary.add(record);
        for cause in &changed {
            let finding = &self.summary.causes.findings[cause];
            // A smaller case may be of another kind, which is part of the folder's name.
            if let Some(old) = earlier.get(cause).filter(|old| old.id() != finding.id()) {
                _ = fs::rename(self.place_of(old), self.place_of(finding));
            }
            self.write_finding(finding)?;
        }
        if self.published.elapsed() > REFRESH { self.write_overview() } else { Ok(()) }
    }

    /// Brings every derived file up to date.
    pub(super) fn publish(&mut self) -> Result<()> {
        self.summary.causes.findings.values().try_for_each(|finding| self.write_finding(finding))?;
        self.write_overview()
    }

    fn write_overview(&mut self) -> Result<()> {
        self.published = Instant::now();
        self.journal.sync_data().map_err(|error| cannot("write", &self.path.join(JOURNAL), &error))?;
        replace(&self.path.join("summary.json"), &format!("{:#}\n", self.summary.to_json()))?;
        replace(&self.page(), &page::html(&self.manifest, &self.summary))
    }

    fn write_finding(&self, finding: &Finding) -> Result<()> {
        let (place, case) = (self.place_of(finding), finding.best());
        fs::create_dir_all(&place).map_err(|error| cannot("make", &place, &error))?;
        case.files.iter().try_for_each(|(name, text)| replace(&place.join(name), text))?;
        for (other, number) in finding.cases[1..].iter().zip(1..) {
            replace(&place.join(format!("similar-{number}-{}", other.program)), &other.files[&other.program])?;
        }
        let script = place.join("reproduce.sh");
        replace(&script, &format!("#!/bin/sh\ncd \"$(dirname \"$0\")\" || exit 2\n{}\n", case.command))?;
        // Some file systems have no modes, and `sh reproduce.sh` works there too.
        #[cfg(unix)]
        let _ = fs::set_permissions(&script, std::os::unix::fs::PermissionsExt::from_mode(0o755));
        replace(&place.join("report.md"), &page::report(case))
    }
}

/// Visits each whole line, and returns their length in bytes.
fn read_journal(folder: &Path, mut visit: impl FnMut(Record) -> Result<()>) -> Result<u64> {
    let path = folder.join(JOURNAL);
    let failed = |error| cannot("read", &path, &error);
    let mut reader = BufReader::new(File::open(&path).map_err(failed)?);
    let (mut line, mut length) = (Vec::new(), 0);
    for before in 0.. {
        line.clear();
        let read = reader.by_ref().take(Source::MAX_BYTES).read_until(b'\n', &mut line).map_err(failed)? as u64;
        if !line.ends_with(b"\n") && read < Source::MAX_BYTES {
            break;
        }
        length += read;
        let text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii_end();
        if text.is_empty() {
            continue;
        }
        let record: Record = serde_json::from_slice(text).map_err(|error| invalid(&path, before, &error))?;
        if !record.cases.iter().all(|case| case.is_well_formed()) {
            return Err(Diagnostic::new(format!("{}:{}:1: a case has a bad file name", path.display(), before + 1)));
        }
        visit(record)?;
    }
    Ok(length)
}

/// Replaces a file all at once, if it differs. The next attempt reuses what a kill leaves behind.
fn replace(path: &Path, text: &str) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
        return Ok(());
    }
    let part = path.with_added_extension("part");
    fs::write(&part, text).and_then(|()| fs::rename(&part, path)).map_err(|error| cannot("write", path, &error))
}

fn cannot(verb: &str, path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot {verb} {}: {error}", path.display()))
}

fn invalid(path: &Path, lines_before: usize, error: &serde_json::Error) -> Diagnostic {
    let message = error.to_string();
    let message = message.rsplit_once(" at line ").map_or(&*message, |(start, _)| start);
    Diagnostic::new(format!("{}:{}:{}: {message}", path.display(), lines_before + error.line(), error.column()))
}
