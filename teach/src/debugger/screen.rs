//! Drawing a session. Panes give way as the terminal shrinks, the source last.

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Borders, Paragraph, Wrap};

use super::session::{KEYS, Mode, Question, Session};
use crate::explain::Meaning;
use crate::lanes::{Radix, dots};
use crate::listing::printable;
use crate::text::{self, Look};

/// From this width on, the registers are beside the source.
const WIDE: u16 = 124;
/// Below these heights there is no room for the registers, and then for the last step.
const REGISTERS_HEIGHT: u16 = 18;
const STEP_HEIGHT: u16 = 7;

pub(super) fn draw(frame: &mut Frame, session: &mut Session) {
    let area = frame.area();
    let [title, exec, body, status] = Layout::vertical([Length(1), Length(1), Fill(1), Length(1)]).areas(area);
    frame.render_widget(heading(session), title);
    frame.render_widget(exec_line(session, area.width), exec);
    frame.render_widget(status_line(session), status);
    match session.mode {
        Mode::Help => {
            let lines = KEYS.map(|(keys, action)| Line::from(vec![format!("{keys:13}").bold(), action.into()]));
            frame.render_widget(pane("Keys", lines.into()), body);
        }
        Mode::Explaining => frame.render_widget(explanation(session).wrap(Wrap { trim: false }), body),
        _ => {
            let [source, step, registers] = arrange(body, area, session.recording.listing.lines.len());
            frame.render_widget(self::source(session, source), source);
            frame.render_widget(last_step(session, step), step);
            frame.render_widget(self::registers(session, registers), registers);
        }
    }
}

fn arrange(body: Rect, whole: Rect, source_lines: usize) -> [Rect; 3] {
    if whole.width >= WIDE {
        let [source, rest] = Layout::horizontal([Fill(1), Length(81)]).spacing(1).areas(body);
        let [step, registers] = Layout::vertical([Fill(2), Fill(3)]).areas(rest);
        return [source, step, registers];
    }
    let [step, registers] = [STEP_HEIGHT, REGISTERS_HEIGHT].map(|least| u16::from(whole.height >= least));
    let source = (body.height / (1 + step + registers)).min(source_lines.min(1000) as u16 + 1);
    let share = |is_shown: u16| if is_shown == 1 { Fill(1) } else { Length(0) };
    Layout::vertical([Length(source), share(step), share(registers)]).areas(body)
}

fn pane<'a>(title: &str, lines: Vec<Line<'a>>) -> Paragraph<'a> {
    Paragraph::new(lines).block(Block::new().borders(Borders::TOP).title(format!("{title} ").bold()))
}

fn heading(session: &Session) -> Line<'static> {
    let (recording, look) = (&session.recording, session.look);
    let lane = look.lane.map_or(String::new(), |lane| format!("  lane {lane}"));
    let position = format!("step {} of {}{lane}", session.cursor.position(), recording.trace.steps.len());
    let radix = Radix::ALL[look.radix as usize].1;
    Line::from(vec![position.bold(), format!("  {}  values: {radix}", recording.target()).dim()])
}

fn exec_line(session: &Session, width: u16) -> Line<'static> {
    let (exec, lanes) = (session.cursor.after.exec(), session.cursor.after.wave.lanes());
    let picture = dots(exec, 0..lanes);
    let text = if picture.len() + "exec ".len() <= width.into() { picture } else { format!("{exec:#x}") };
    Line::from(vec!["exec ".into(), text.green()])
}

fn status_line(session: &Session) -> Line<'static> {
    match &session.mode {
        Mode::Asking(question, text) => {
            let prompt = match (question, session.look.lane) {
                (Question::Step, _) => "go to step: ".to_owned(),
                (Question::Lane, _) => "lane (empty for all): ".to_owned(),
                (Question::Edit, Some(lane)) => format!("REG=VALUE in lane {lane}: "),
                (Question::Edit, None) => "REG=VALUE: ".to_owned(),
            };
            Line::from(vec![prompt.bold(), printable(text).into(), " ".reversed()])
        }
        Mode::Help | Mode::Explaining => "any key goes back".dim().into(),
        Mode::Stepping if session.message.is_empty() => {
            "? keys  q quit  n next  p back  c continue  b break  l lane  e edit  x explain".dim().into()
        }
        Mode::Stepping => printable(&session.message).yellow().into(),
    }
}

/// `>` marks the next instruction and `*` a breakpoint.
fn source(session: &Session, area: Rect) -> Paragraph<'static> {
    let (lines, height) = (&session.recording.listing.lines, usize::from(area.height.saturating_sub(1)));
    let chosen = lines.partition_point(|(number, _)| *number < session.line);
    let first = chosen.saturating_sub(height / 2).min(lines.len().saturating_sub(height));
    let next = session.site_at(session.cursor.position()).map(|site| site.line);
    let line = |(number, text): &(usize, String)| {
        let stop = if session.breakpoints.contains(number) { "*" } else { " " };
        let (arrow, text) = if next == Some(*number) { (">", text.clone().bold()) } else { (" ", text.clone().into()) };
        let gutter = format!("{number:4}");
        let gutter = if *number == session.line { gutter.reversed() } else { gutter.dim() };
        Line::from(vec![stop.red().bold(), gutter, arrow.cyan().bold(), " ".into(), text])
    };
    pane(&session.recording.file(), lines.iter().skip(first).take(height).map(line).collect())
}

fn last_step(session: &Session, area: Rect) -> Paragraph<'static> {
    let Some(step) = session.cursor.step(&session.recording.trace) else { return pane("Nothing has run yet", vec![]) };
    let title = session.recording.site(step).map_or("Edited".to_owned(), |site| format!("Just ran: {}", site.text));
    let text = text::step(&session.recording, &session.cursor, Look { width: area.width.into(), ..session.look });
    // Where it does not all fit, the results matter more than the inputs.
    let hidden = text.lines().count().saturating_sub(area.height.saturating_sub(1).into());
    let results = text.lines().position(|line| line.starts_with("  out")).unwrap_or(usize::MAX);
    pane(&title, text.lines().skip(hidden.min(results)).map(dim_inactive).collect())
}

fn registers(session: &mut Session, area: Rect) -> Paragraph<'static> {
    let look = Look { width: area.width.into(), ..session.look };
    // Exec has its own line.
    let registers = session.recording.listing.registers.iter().skip(1);
    let text: String = registers.map(|operand| text::register(operand, &session.cursor, look)).collect();
    let hidden = text.lines().count().saturating_sub(area.height.saturating_sub(1).into());
    session.registers_scroll = session.registers_scroll.min(hidden);
    let lines = text.lines().skip(session.registers_scroll).take(area.height.into()).map(dim_inactive);
    pane(if hidden > 0 { "Registers (PgUp, PgDn)" } else { "Registers" }, lines.collect())
}

/// The text view puts inactive lanes in parentheses, or says that they are.
fn dim_inactive(line: &str) -> Line<'static> {
    let span = |word: &str| {
        let is_inactive =
            line.ends_with("inactive") || word.ends_with(") ") && !word.starts_with("sign") || word.ends_with(')');
        if is_inactive { word.to_owned().dim() } else { Span::from(word.to_owned()) }
    };
    line.split_inclusive(' ').map(span).collect()
}

fn explanation(session: &Session) -> Paragraph<'static> {
    let mut sites = session.recording.listing.sites.iter();
    let Some((&index, site)) = sites.find(|(_, site)| site.line == session.line) else {
        return pane("No instruction", vec![]);
    };
    let lines = match Meaning::of(session.recording.run.module, index) {
        Ok(meaning) => [meaning.lines, vec![String::new(), format!("exec is {}", meaning.exec)]].concat(),
        Err(reason) => vec![reason],
    };
    pane(&site.text, lines.into_iter().map(Line::from).collect())
}
