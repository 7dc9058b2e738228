//! What people read: a campaign's page, and a finding's report.

use waveproof_verify::markdown::{block, sentence, span};

use super::summary::Sample;
use super::{Case, Finding, Manifest, Summary};

const STYLE: &str = "\
body { font: 15px/1.5 system-ui, sans-serif; max-width: 64em; margin: 2em auto; padding: 0 1em; color-scheme: light dark }
td { padding: 0.1em 1.5em 0.1em 0; vertical-align: top }
pre { background: #8882; padding: 0.7em; overflow-x: auto }
summary { cursor: pointer }
figure { display: inline-block; margin: 0 1.5em 1em 0 }
svg text { font-size: 11px; fill: currentColor }
";

pub fn html(manifest: &Manifest, summary: &Summary) -> String {
    let row = |(name, value): (String, String)| format!("<tr><td>{}<td>{}\n", escaped(&name), escaped(&value));
    let settings: String = manifest.entries().into_iter().map(row).collect();
    let left_out: String =
        summary.left_out().iter().map(|&(why, count)| row((count.to_string(), why.into()))).collect();
    let timeline = summary.timeline();
    let charts: String = (0..Sample::NAMES.len()).filter_map(|series| chart(&timeline, series)).collect();
    let findings: Vec<String> = summary.findings().into_iter().map(|(it, seen)| entry(it, seen)).collect();
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<title>waveproof campaign</title>\n\
         <style>\n{STYLE}</style>\n<h1>waveproof campaign</h1>\n<p>{}.\n<p>Reached {}.\n\
         <h2>Findings: {}</h2>\n{}<h2>Coverage over time</h2>\n{charts}\
         <h2>Programs without a verdict</h2>\n<table>\n{left_out}</table>\n<h2>Settings</h2>\n<table>\n{settings}</table>\n",
        summary.effort(),
        summary.coverage(),
        findings.len(),
        findings.concat(),
    )
}

fn entry(finding: &Finding, seen: u64) -> String {
    let case = finding.best();
    let [cause, symptom, program, command] =
        [&case.cause, &case.symptom, &case.files[&case.program], &case.command].map(|text| escaped(text));
    format!(
        "<details><summary><b>{}</b>: {cause} (seen {seen} times)</summary>\n<p>{symptom}. \
         <a href=\"findings/{}/report.md\">Report</a>\n<pre>{program}</pre>\n<pre>{command}</pre>\n</details>\n",
        case.kind.name(),
        finding.id(),
    )
}

/// `None` for a series that stays at zero.
fn chart(timeline: &[Sample], series: usize) -> Option<String> {
    let last = timeline.last().filter(|last| last.counts[series] > 0)?;
    let (seconds, most, name) = (last.seconds.max(f64::MIN_POSITIVE), last.counts[series], Sample::NAMES[series]);
    let point = |it: &Sample| {
        format!(
            "{:.1},{:.1} ",
            45.0 + 240.0 * it.seconds / seconds,
            130.0 - 120.0 * it.counts[series] as f64 / most as f64
        )
    };
    Some(format!(
        "<figure><figcaption>{name}</figcaption><svg width=\"290\" height=\"150\" role=\"img\" aria-label=\"{name}\">\
         <path d=\"M45 10V130H285\" fill=\"none\" stroke=\"#888\"/>\
         <polyline points=\"{}\" fill=\"none\" stroke=\"#27c\" stroke-width=\"2\"/>\
         <g text-anchor=\"end\"><text x=\"40\" y=\"15\">{most}</text><text x=\"40\" y=\"134\">0</text>\
         <text x=\"285\" y=\"145\">{seconds:.0} s of work</text></g></svg></figure>\n",
        timeline.iter().map(point).collect::<String>(),
    ))
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// Markdown that can be filed as it is. Any part of a case may come from the tool under test, and stays text.
pub fn report(case: &Case) -> String {
    let others = case.files.iter().filter(|(name, _)| name.ends_with(".s") || name.ends_with(".txt"));
    let listings = case.files.get_key_value(&case.program).into_iter().chain(others.filter(|it| *it.0 != case.program));
    // Directives and llc's statistics are in the file, for those who want them.
    let is_code = |line: &&str| line.starts_with(".LBB") || line.trim_start().starts_with(|c| !".;".contains(c));
    let listing = |(name, text): (&String, &String)| {
        let code = text.lines().take_while(|line| !line.starts_with(".Lfunc_end")).filter(is_code);
        format!("{}:\n\n{}\n", span(name), block(&code.collect::<Vec<_>>().join("\n")))
    };
    format!(
        "# {}: {}\n\n{}\n{}\n\n{}To reproduce it in this folder:\n\n{}",
        case.kind.name(),
        span(&case.cause),
        block(&case.symptom),
        case.notes.iter().map(|note| sentence(note)).collect::<Vec<_>>().join("\n"),
        listings.map(listing).collect::<String>(),
        block(&case.command),
    )
}
