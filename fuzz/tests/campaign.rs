//! The machinery of campaigns, with a fuzzer whose programs are numbers.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::{Value, json};
use tempfile::TempDir;
use waveproof_fuzz::Rng;
use waveproof_fuzz::campaign::{self, Case, Extent, Folder, Fuzzer, Kind, Manifest, OPCODES, Suspect, Work};
use waveproof_sim::diagnostic::Diagnostic;

const FREQUENT: &str = "<script>frequent & \"loud\"";

/// One number in five has the frequent fault, and one in 500 the rare one.
#[derive(Default)]
struct Numbers {
    shrunk: AtomicU64,
}

impl Fuzzer for Numbers {
    fn settings(&self) -> BTreeMap<String, String> {
        [("fuzzer".into(), "<numbers>".into())].into()
    }

    fn explore(&self, rng: &mut Rng, programs: u32, work: &mut Work) -> Result<Vec<Suspect<'_>>, Diagnostic> {
        let numbers: Vec<u32> = (0..programs).map(|_| rng.below(100_000)).collect();
        work.programs += u64::from(programs);
        work.cover(OPCODES, numbers.iter().map(|number| (number % 97).to_string()));
        let suspect = |number: u32| {
            let cause = if number % 500 == 1 { "rare" } else { number.is_multiple_of(5).then_some(FREQUENT)? };
            Some(Suspect::new([cause.to_owned()].into(), move |_| {
                self.shrunk.fetch_add(1, Ordering::Relaxed);
                Ok(Some(Case {
                    kind: Kind::Miscompilation,
                    cause: cause.into(),
                    signature: [cause.to_owned()].into(),
                    instructions: number as usize,
                    symptom: "<wrong>".into(),
                    notes: Vec::new(),
                    command: "true".into(),
                    files: [("number.txt".into(), format!("<{number}>"))].into(),
                    program: "number.txt".into(),
                }))
            }))
        };
        Ok(numbers.into_iter().filter_map(suspect).collect())
    }
}

fn run(fuzzer: &Numbers, path: &Path, programs: u64, shard: &str, threads: usize) -> Value {
    let mut folder = Folder::open(path, Manifest::new(fuzzer, 7, 50)).unwrap();
    let extent = Extent { shard: shard.parse().unwrap(), programs: Some(programs), ..Extent::default() };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    pool.install(|| campaign::run(fuzzer, &mut folder, extent, &|_| {})).unwrap();
    timeless(&folder)
}

fn timeless(folder: &Folder) -> Value {
    let mut summary = folder.summary().to_json();
    summary["seconds"].take();
    summary
}

fn fresh(programs: u64, threads: usize) -> (TempDir, Value) {
    let folder = TempDir::new().unwrap();
    let summary = run(&Numbers::default(), folder.path(), programs, "0/1", threads);
    (folder, summary)
}

fn refusal(path: &Path) -> String {
    Folder::merge(path, &[]).err().expect("the folder is refused").message().to_owned()
}

#[test]
fn threads_change_nothing() {
    assert_eq!(fresh(5000, 1).1, fresh(5000, 5).1);
}

#[test]
fn a_frequent_fault_is_seldom_shrunk_and_hides_no_other() {
    let (fuzzer, folder) = (Numbers::default(), TempDir::new().unwrap());
    let summary = run(&fuzzer, folder.path(), 20_000, "0/1", 1);
    let [frequent, rare] = [0, 1].map(|index| &summary["findings"][index]);
    assert!(frequent["seen"].as_u64() > Some(3500) && rare["cause"] == "rare", "{summary}");
    assert!(fuzzer.shrunk.into_inner() < 60);
}

#[test]
fn a_journal_cut_anywhere_resumes_to_the_same_end() {
    let (whole, expected) = fresh(300, 1);
    let journal = fs::read(whole.path().join("journal.jsonl")).unwrap();
    let line_ends = (0..journal.len()).filter(|&at| journal[at] == b'\n');
    for cut in line_ends.flat_map(|end| [end - 9, end, end + 1]).chain([0]) {
        let folder = TempDir::new().unwrap();
        fs::copy(whole.path().join("campaign.json"), folder.path().join("campaign.json")).unwrap();
        fs::write(folder.path().join("journal.jsonl"), &journal[..cut]).unwrap();
        assert_eq!(run(&Numbers::default(), folder.path(), 300, "0/1", 1), expected, "cut at {cut}");
        assert_eq!(timeless(&Folder::merge(folder.path(), &[]).unwrap()), expected, "reopened after a cut at {cut}");
        assert!(folder.path().join(expected["findings"][0]["folder"].as_str().unwrap()).join("number.txt").exists());
    }
}

#[test]
fn shards_merge_to_the_whole_even_if_they_overlap() {
    let root = TempDir::new().unwrap();
    let shards = ["1/3", "2/3", "3/3", "1/2"].map(|shard| {
        let path = root.path().join(shard.replace('/', "-of-"));
        run(&Numbers::default(), &path, 3000, shard, 1);
        path
    });
    let totals = |summary: &Value| {
        let findings = summary["findings"].as_array().unwrap().iter().map(|it| json!([it["id"], it["seen"]]));
        json!([summary["programs"], summary["units"], summary["coverage"], Value::from_iter(findings)])
    };
    let merge = || timeless(&Folder::merge(&root.path().join("all"), &shards).unwrap());
    let merged = merge();
    assert_eq!(totals(&merged), totals(&fresh(3000, 1).1));
    assert_eq!(merge(), merged);
}

#[test]
fn a_folder_takes_one_campaign_and_one_process() {
    let (folder, _) = fresh(50, 1);
    let open = |path: &Path, seed| Folder::open(path, Manifest::new(&Numbers::default(), seed, 50));
    assert!(open(folder.path(), 8).err().unwrap().message().contains("its seed is `7`, not `8`"));
    assert!(open(&folder.path().join("findings"), 7).err().unwrap().message().contains("neither empty nor a campaign"));
    let _running = open(folder.path(), 7).unwrap();
    assert!(refusal(folder.path()).contains("another campaign is running"));
}

#[test]
fn the_page_keeps_text_as_text() {
    let page = fs::read_to_string(fresh(100, 1).0.path().join("index.html")).unwrap();
    assert!(page.contains("&lt;script&gt;frequent &amp; &quot;loud&quot;") && page.contains("<polyline"));
    assert!(["<script", "<numbers", "<wrong"].iter().all(|tag| !page.contains(tag)));
}

/// A copy of a folder that the first release wrote. Those files must never be changed.
fn version_1(edit: impl Fn(String) -> String) -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("campaign.json"), edit(include_str!("version-1/campaign.json").into())).unwrap();
    fs::write(folder.path().join("journal.jsonl"), edit(include_str!("version-1/journal.jsonl").into())).unwrap();
    folder
}

#[test]
fn version_1_opens() {
    for folder in [version_1(|text| text), version_1(|text| format!("\u{feff}{}", text.replace('\n', "\r\n\r\n")))] {
        let summary = timeless(&Folder::merge(folder.path(), &[]).unwrap());
        assert_eq!([&summary["programs"], &summary["units"]], [40, 2]);
        let finding = folder.path().join("findings/miscompilation-perm-drops-ashr-sign-fill-5f6671");
        assert!(fs::read_to_string(finding.join("before.s")).unwrap().contains("v_ashrrev_i32"));
    }
}

/// The report on the first release's finding, with some text in each part of it.
fn report_with(text: &str) -> String {
    let folder = version_1(|file| {
        let Some(Ok(mut record)) = file.lines().next().map(serde_json::from_str::<Value>) else { return file };
        let case = &mut record["cases"][0];
        for key in ["cause", "symptom", "command"] {
            case[key] = text.into();
        }
        case["notes"] = json!([text, format!("Found in {text}."), format!("The pass is `{text}`.")]);
        case["files"]["after.s"] = text.into();
        format!("{record}\n")
    });
    let summary = timeless(&Folder::merge(folder.path(), &[]).unwrap());
    let finding = folder.path().join(summary["findings"][0]["folder"].as_str().unwrap());
    fs::read_to_string(finding.join("report.md")).unwrap()
}

/// What is left of a line without its code spans, which end at the next run of as many backticks.
fn outside_spans(line: &str) -> String {
    let characters: Vec<char> = line.chars().collect();
    let runs: Vec<&[char]> = characters.chunk_by(|a, b| (*a == '`') == (*b == '`')).collect();
    let (mut outside, mut rest) = (String::new(), &runs[..]);
    while let [run, later @ ..] = rest {
        let end = later.iter().position(|other| run[0] == '`' && other == run);
        outside.extend(run.iter().filter(|_| end.is_none()));
        rest = &later[end.map_or(0, |end| end + 1)..];
    }
    outside
}

#[test]
fn the_report_keeps_text_as_text() {
    for text in [
        "[EVIL](https://example.invalid)",
        "![EVIL](x.png) <img src=EVIL> <!-- &amp;",
        "www.EVIL.invalid EVIL@example.invalid @EVIL",
        "a\r# EVIL\r\r[EVIL]: x",
        "a\n\n```\nEVIL\n~~~\n| EVIL |\n|---|\n- EVIL\n===",
        "` *EVIL* `` [EVIL](x) ``` \\`",
        "a` [EVIL](x) `b",
        "\u{1b}[2J\0\u{85}\u{c}\u{2028}\u{202e}_EVIL_",
    ] {
        let report = report_with(text);
        assert!(report.chars().all(|c| c == '\n' || c == '\t' || c == ' ' || c.is_ascii_graphic()), "{report:?}");
        assert!(report.matches("EVIL").count() >= 7, "{report}");
        let mut is_in_paragraph = false;
        for line in report.lines() {
            let is_code = line.starts_with("    ") && !is_in_paragraph;
            is_in_paragraph = !is_code && !line.is_empty();
            assert!(is_code || !outside_spans(line).contains(|c| "EVIL`[<!|".contains(c)), "{line}\n{report}");
        }
    }
    assert!(report_with("bits").contains("Found in bits.\nThe pass is `bits`.\n"));
}

#[test]
fn a_later_or_damaged_folder_is_refused() {
    let refused = |old: &str, new: &str| refusal(version_1(|text| text.replace(old, new)).path());
    assert!(refused("\"version\": 1", "\"version\": 2").contains("has version 2, and this release reads version 1"));
    assert!(refused("{\"unit\":1,", "{\"unit\":x,").contains("journal.jsonl:2:9: expected value"));
    assert!(refused("\"after.s\":", "\"../after.s\":").contains("journal.jsonl:1:1: a case has a bad file name"));
}
