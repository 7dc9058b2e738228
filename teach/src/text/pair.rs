//! Two traces side by side, as one lane sees them.

use std::fmt::Write;

use anstyle::Style;
use waveproof_checker::Verdict;
use waveproof_sim::reg::Reg;

use super::values::Marks;
use super::{ALARM, BOLD, Look, effects};
use crate::comparison::Comparison;
use crate::listing::{Operand, Recording, printable};
use crate::trace::{Cursor, Route};

type Column = Vec<(Style, String)>;

/// In pieces, as [`listing`](super::listing) is.
pub fn side_by_side<'c>(comparison: &'c Comparison, look: Look) -> impl Iterator<Item = String> + 'c {
    let lane = look.lane.unwrap_or_else(|| comparison.telling_lane());
    let focused = Look { lane: Some(lane), ..look };
    let mut cursors = comparison.sides.each_ref().map(|side| Cursor::new(&side.trace));
    let rows = comparison.rows.iter().map(move |steps| {
        let [left, right] = [0, 1].map(|side| {
            let Some(step) = steps[side] else { return Column::new() };
            cursors[side].seek(&comparison.sides[side].trace, step + 1);
            let mut column = column(&comparison.sides[side], &cursors[side], focused);
            let own = comparison.partings.iter().filter(|parting| parting.steps[side] == Some(step));
            // One step may settle a register in many lanes.
            let first = own.min_by_key(|parting| parting.difference.lane != Some(lane)).map(|it| &it.difference);
            column.extend(first.map(|it| (ALARM, format!("  ^ {} ends as {}", it.place(), it.values[side]))));
            column
        });
        let same_instruction =
            left.first().zip(right.first()).is_some_and(|(a, b)| without_number(&a.1) == without_number(&b.1));
        let parts = |column: &Column| column.iter().any(|(style, _)| *style == ALARM);
        let differs = parts(&left) || parts(&right) || same_instruction && left[1..] != right[1..];
        columns([left, right], if differs { '!' } else { '|' }, look)
    });
    let ends = comparison.sides.each_ref().map(|side| vec![(Style::new(), printable(&side.trace.conclusion()))]);
    [heading(comparison, look, lane)].into_iter().chain(rows).chain([columns(ends, '|', look)])
}

fn heading(comparison: &Comparison, look: Look, lane: usize) -> String {
    let first = &comparison.sides[0];
    let (state, start) = (&first.run.state, &first.trace.start);
    let style = if comparison.verdict == Some(Verdict::Different) { ALARM } else { BOLD };
    let mut text = format!("{}\n\n", look.paint(style, &printable(&comparison.headline)));
    for operand in Operand::all([Reg::ExecLo].into_iter().chain(state.regs()), state.wave) {
        look.operand(&mut text, "in", &operand, start, Marks { active: start.exec(), changed: 0 });
    }
    if !state.memory.is_empty() {
        _ = writeln!(text, "  in    {} words of memory", state.memory.words().count());
    }
    _ = writeln!(text, "\n{}, as lane {lane} sees it; `!` marks where the sides part\n", first.target());
    text + &columns(comparison.sides.each_ref().map(|side| vec![(BOLD, side.file())]), '|', look)
}

fn column(recording: &Recording, cursor: &Cursor, look: Look) -> Column {
    let (Some(step), Some(lane)) = (cursor.step(&recording.trace), look.lane) else { return Column::new() };
    let title = recording.site(step).map_or(String::new(), |site| format!("{}: {}", site.line, site.text));
    let source = recording.trace.route(step).and_then(|route| match route {
        Route::One(source) => Some(*source),
        Route::Each(sources) => sources[lane],
    });
    let value = |it: Operand| format!("{} = {}", it.name, look.one_lane(&it, &cursor.after, lane, step.exec));
    let from = source.map(|source| format!("from lane {source}"));
    let lines =
        from.into_iter().chain(recording.written(step).into_iter().map(value)).chain(effects(recording, step, look));
    [(BOLD, title)].into_iter().chain(lines.map(|line| (Style::new(), format!("    {line}")))).collect()
}

fn without_number(title: &str) -> &str {
    title.split_once(' ').map_or(title, |(_, text)| text)
}

fn columns(columns: [Column; 2], gutter: char, look: Look) -> String {
    let width = look.width.saturating_sub(3).max(32) / 2;
    let [left, right]: [Column; 2] = columns.map(|column| {
        column.iter().flat_map(|(style, text)| wrap(text, width).into_iter().map(|line| (*style, line))).collect()
    });
    let gutter = look.paint(if gutter == '|' { Style::new() } else { ALARM }, &gutter.to_string());
    let mut text = String::new();
    for row in 0..left.len().max(right.len()) {
        let (style, line) = left.get(row).cloned().unwrap_or_default();
        let other = right.get(row).map_or(String::new(), |(style, line)| format!(" {}", look.paint(*style, line)));
        _ = writeln!(text, "{} {gutter}{other}", look.paint(style, &format!("{line:width$}")));
    }
    text
}

/// Breaks at spaces where it can, and indents what follows.
pub(crate) fn wrap(text: &str, width: usize) -> Vec<String> {
    const INDENT: &str = "      ";
    let (mut lines, mut rest) = (Vec::new(), text.to_owned());
    while let Some((limit, _)) = rest.char_indices().nth(width) {
        let end = rest[..limit].rfind(' ').filter(|&space| space > INDENT.len()).unwrap_or(limit);
        lines.push(rest[..end].to_owned());
        rest = format!("{INDENT}{}", rest[end..].trim_start());
    }
    lines.push(rest);
    lines
}
