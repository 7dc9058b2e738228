//! Verdicts and states, for people.

use anstyle::{AnsiColor, Style};
use waveproof_sim::memory::Emitted;
use waveproof_sim::reg::Reg;
use waveproof_sim::state::{Named, State};
use waveproof_teach::lanes::{name_lanes, picture, stretches};
use waveproof_verify::{Counterexample, Report, Verdict};

const HEADING: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
/// How many lines of memory or of differences a counterexample shows. `--json` has them all.
const MAX_LINES: usize = 12;

fn style_of(verdict: Verdict) -> Style {
    let colour = match verdict {
        Verdict::Proved | Verdict::Tested => AnsiColor::Green,
        Verdict::Unknown => AnsiColor::Yellow,
        Verdict::Different => AnsiColor::Red,
    };
    colour.on_default().bold()
}

pub fn reports(reports: &[Report]) -> String {
    let mut text: Vec<String> = reports.iter().map(report).collect();
    if reports.len() > 1 {
        text.push(totals(reports.iter().map(|report| report.verdict), "functions"));
    }
    text.join("\n")
}

/// One line that counts each verdict.
pub fn totals(all: impl Iterator<Item = Verdict> + Clone, noun: &str) -> String {
    let count = |verdict| all.clone().filter(|&it| it == verdict).count();
    let verdicts = [Verdict::Proved, Verdict::Tested, Verdict::Unknown, Verdict::Different];
    let counts = verdicts.into_iter().filter(|&it| count(it) > 0).map(|it| format!("{} {it}", count(it)));
    format!("{HEADING}{} {noun}:{HEADING:#} {}\n", all.clone().count(), counts.collect::<Vec<_>>().join(", "))
}

pub fn report(report: &Report) -> String {
    let style = style_of(report.verdict);
    let mut lines = vec![format!("{}: {style}{}{style:#}: {}", report.name, report.verdict, report.reason)];
    if !report.arguments.is_empty() {
        let rows: Vec<_> = report.arguments.iter().map(|(name, value)| vec![name.clone(), value.clone()]).collect();
        lines.extend([String::new(), format!("  {HEADING}arguments{HEADING:#}")]);
        lines.extend(table(&rows).into_iter().map(|line| format!("    {line}")));
    }
    lines.extend(report.counterexample.iter().flat_map(counterexample));
    lines.extend(report.notes.iter().map(|note| format!("  {HEADING}note:{HEADING:#} {note}")));
    let assumed = report.assumed.iter().map(ToString::to_string).collect();
    for (label, items) in [("observed", &report.observed), ("assumed", &assumed)] {
        lines.extend((!items.is_empty()).then(|| format!("  {DIM}{label}: {}{DIM:#}", items.join("; "))));
    }
    lines.join("\n") + "\n"
}

fn counterexample(found: &Counterexample) -> Vec<String> {
    let state = &found.state;
    let mut inputs = registers(state, &Named::all(state.regs(), state.wave));
    let symbols = state.symbols.0.iter().map(|(name, address)| vec![format!("&{name:.80}"), format!("{address:#x}")]);
    inputs.extend(abridged(symbols.collect()));
    inputs.extend(abridged(memory(state)));
    let mut lines = vec![String::new(), format!("  {HEADING}input{HEADING:#} {DIM}(all else is zero){DIM:#}")];
    lines.extend(table(&inputs).into_iter().map(|line| format!("    {line}")));

    let results =
        found.differences.iter().map(|it| vec![it.place(), it.values[0].to_string(), it.values[1].to_string()]);
    let heading = ["result", "before", "after"].map(String::from).to_vec();
    let mut results = table(&[vec![heading], abridged(results.map(indented).collect())].concat()).into_iter();
    lines.extend(results.next().map(|heading| format!("  {HEADING}{heading}{HEADING:#}")));
    lines.extend(results.map(|line| format!("  {line}")));
    lines.push(String::new());
    lines
}

fn indented(mut row: Vec<String>) -> Vec<String> {
    row[0].insert_str(0, "  ");
    row
}

/// What `run` prints.
pub fn outcome(state: &State, names: &[Named], events: &[Emitted]) -> String {
    let mut rows = [registers(state, names), memory(state)].concat();
    for emitted in events {
        let lanes = emitted.values.iter().map(|&(lane, value)| (usize::from(lane), u64::from(value)));
        rows.extend(by_lane(&emitted.event.to_string(), lanes, state.wave.lanes()));
    }
    if rows.is_empty() { "nothing changed\n".into() } else { table(&rows).join("\n") + "\n" }
}

fn registers(state: &State, names: &[Named]) -> Vec<Vec<String>> {
    let rows = |named: &Named| {
        let (name, value) = (named.name.clone(), named.value(state, 0));
        let digits = 2 + 8 * usize::from(named.range.count);
        match named.range.first {
            Reg::ExecLo | Reg::VccLo if usize::from(named.range.count) == state.wave.mask_words() => {
                let indent = " ".repeat(digits);
                let mut pictures = picture(value, state.wave.lanes()).into_iter();
                let first = pictures.next().map(|picture| vec![name, format!("{value:#0digits$x}  {picture}")]);
                first
                    .into_iter()
                    .chain(pictures.map(|picture| vec![String::new(), format!("{indent}  {picture}")]))
                    .collect()
            }
            Reg::Scc | Reg::Dispatch(_) => vec![vec![name, value.to_string()]],
            reg if reg.is_vector() => {
                by_lane(&name, (0..state.wave.lanes()).map(|lane| (lane, named.value(state, lane))), state.wave.lanes())
            }
            _ => vec![vec![name, format!("{value:#0digits$x}")]],
        }
    };
    names.iter().flat_map(rows).collect()
}

/// One row for each stretch of lanes with the same value.
fn by_lane(name: &str, values: impl Iterator<Item = (usize, u64)>, lanes: usize) -> Vec<Vec<String>> {
    let stretches =
        stretches(values).into_iter().map(|(own, value)| format!("{value:#010x}  {}", name_lanes(own, lanes)));
    let mut rows: Vec<Vec<String>> = stretches.map(|text| vec![String::new(), text]).collect();
    rows.resize(rows.len().max(1), vec![String::new()]);
    rows[0][0] = name.to_owned();
    rows
}

fn memory(state: &State) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    for (start, bytes) in state.memory.runs() {
        for (line, offset) in bytes.chunks(16).zip((0..).step_by(16)) {
            let word =
                |bytes: &[u8]| bytes.iter().rev().fold("0x".to_owned(), |text, byte| format!("{text}{byte:02x}"));
            rows.push(vec![start.offset(offset).to_string(), line.chunks(4).map(word).collect::<Vec<_>>().join(" ")]);
        }
    }
    rows
}

fn abridged(mut rows: Vec<Vec<String>>) -> Vec<Vec<String>> {
    if rows.len() > MAX_LINES {
        rows.truncate(MAX_LINES - 1);
        rows.push(vec!["  ...".into()]);
    }
    rows
}

/// Pads each column to its widest cell.
fn table(rows: &[Vec<String>]) -> Vec<String> {
    let width = |column: usize| rows.iter().filter_map(|row| row.get(column)).map(String::len).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
    let line = |row: &Vec<String>| {
        row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}  ")).collect::<String>()
    };
    rows.iter().map(|row| line(row).trim_end().to_owned()).collect()
}
