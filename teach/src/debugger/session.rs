//! What each key does.

use std::collections::BTreeSet;

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use waveproof_sim::diagnostic::{Diagnostic, Source};
use waveproof_sim::reg::Reg;
use waveproof_sim::state::{State, parse_assignment};

use crate::lanes::Radix;
use crate::listing::{Listing, Recording, Site};
use crate::text::Look;
use crate::trace::{Cursor, Edit};

/// How many lines of registers a page key moves.
const PAGE: usize = 8;

pub(super) const KEYS: [(&str, &str); 12] = [
    ("right, left", "one step forwards or back (also n, p)"),
    ("c, r", "continue forwards or back to a breakpoint"),
    ("Home, End, g", "go to the start, the end or a step"),
    ("up, down", "choose a line"),
    ("b", "set or clear a breakpoint on it"),
    ("x", "explain its instruction"),
    ("l", "focus on a lane, or on none"),
    (", .", "focus on the previous or the next lane"),
    ("e", "edit a register or exec; going back undoes it"),
    ("f", "values as auto, hex, int or float"),
    ("PgUp, PgDn", "scroll the registers"),
    ("q", "quit"),
];

pub struct Session<'m> {
    pub(super) recording: Recording<'m>,
    pub(super) cursor: Cursor,
    pub(super) look: Look,
    pub(super) breakpoints: BTreeSet<usize>,
    /// The number of the chosen line.
    pub(super) line: usize,
    pub(super) registers_scroll: usize,
    pub(super) mode: Mode,
    pub(super) message: String,
    pub(super) has_quit: bool,
    edits: Vec<Edit>,
}

pub(super) enum Mode {
    Stepping,
    Help,
    Explaining,
    /// With what has been typed so far.
    Asking(Question, String),
}

#[derive(Clone, Copy)]
pub(super) enum Question {
    Step,
    Lane,
    Edit,
}

impl<'m> Session<'m> {
    pub fn new(recording: Recording<'m>, look: Look) -> Session<'m> {
        let mut session = Session {
            cursor: Cursor::new(&recording.trace),
            recording,
            look: Look { colour: false, ..look },
            breakpoints: BTreeSet::new(),
            line: 0,
            registers_scroll: 0,
            mode: Mode::Stepping,
            message: String::new(),
            has_quit: false,
            edits: Vec::new(),
        };
        session.go(0);
        session
    }

    pub fn toggle_breakpoint(&mut self, line: usize) -> Result<(), Diagnostic> {
        if self.recording.listing.sites.values().all(|site| site.line != line) {
            return Err(Diagnostic::new(format!("line {line} has no instruction of this function")));
        }
        if !self.breakpoints.remove(&line) {
            self.breakpoints.insert(line);
        }
        Ok(())
    }

    /// The instruction that runs from a position on.
    pub(super) fn site_at(&self, position: usize) -> Option<&Site> {
        self.recording.trace.steps.get(position..)?.iter().find_map(|step| self.recording.site(step))
    }

    pub(super) fn press(&mut self, key: KeyEvent) {
        self.message.clear();
        if key.modifiers.contains(KeyModifiers::CONTROL) {
            self.has_quit = matches!(key.code, KeyCode::Char('c' | 'd'));
            return;
        }
        let outcome = match std::mem::replace(&mut self.mode, Mode::Stepping) {
            Mode::Stepping => self.command(key.code),
            Mode::Asking(question, text) if key.code == KeyCode::Enter => self.answer(question, text.trim()),
            Mode::Asking(question, mut text) if key.code != KeyCode::Esc => {
                text.extend(key.code.as_char());
                if key.code == KeyCode::Backspace {
                    text.pop();
                }
                self.mode = Mode::Asking(question, text);
                Ok(())
            }
            _ => Ok(()),
        };
        if let Err(error) = outcome {
            self.message = error.message().to_owned();
        }
    }

    fn command(&mut self, key: KeyCode) -> Result<(), Diagnostic> {
        use KeyCode::*;
        let (position, lanes) = (self.cursor.position(), self.cursor.after.wave.lanes());
        let lines = self.recording.listing.sites.values().map(|site| site.line);
        match key {
            Right | Char('n' | ' ') | Enter => self.go(position + 1),
            Left | Char('p') => self.go(position.saturating_sub(1)),
            Home => self.go(0),
            End => self.go(usize::MAX),
            Char('c') => self.go((position + 1..self.recording.trace.steps.len())
                .find(|&at| self.breaks_at(at))
                .unwrap_or(usize::MAX)),
            Char('r') => self.go((0..position).rfind(|&at| self.breaks_at(at)).unwrap_or(0)),
            Up | Char('k') => self.line = lines.filter(|&line| line < self.line).max().unwrap_or(self.line),
            Down | Char('j') => self.line = lines.filter(|&line| line > self.line).min().unwrap_or(self.line),
            Char('b') => self.toggle_breakpoint(self.line)?,
            Char(',') => self.look.lane = Some((self.look.lane.unwrap_or(0) + lanes - 1) % lanes),
            Char('.') => self.look.lane = Some(self.look.lane.map_or(0, |lane| (lane + 1) % lanes)),
            Char('f') => self.look.radix = Radix::ALL[(self.look.radix as usize + 1) % Radix::ALL.len()].0,
            PageUp => self.registers_scroll = self.registers_scroll.saturating_sub(PAGE),
            PageDown => self.registers_scroll += PAGE,
            Char('g') => self.mode = Mode::Asking(Question::Step, String::new()),
            Char('l') => self.mode = Mode::Asking(Question::Lane, String::new()),
            Char('e') => self.mode = Mode::Asking(Question::Edit, String::new()),
            Char('x') => self.mode = Mode::Explaining,
            Char('?' | 'h') => self.mode = Mode::Help,
            Char('q') => self.has_quit = true,
            _ => {}
        }
        Ok(())
    }

    fn answer(&mut self, question: Question, text: &str) -> Result<(), Diagnostic> {
        let below = |limit: usize| {
            let number = text.parse().ok().filter(|&number: &usize| number < limit);
            number.ok_or_else(|| Diagnostic::new(format!("expected a number from 0 to {}", limit - 1)))
        };
        match question {
            Question::Lane if text.is_empty() => self.look.lane = None,
            Question::Lane => self.look.lane = Some(below(self.cursor.after.wave.lanes())?),
            Question::Step => self.go(below(self.recording.trace.steps.len() + 1)?),
            Question::Edit => self.edit(text)?,
        }
        Ok(())
    }

    /// A breakpoint stops before its instruction.
    fn breaks_at(&self, position: usize) -> bool {
        self.recording
            .site(&self.recording.trace.steps[position])
            .is_some_and(|site| self.breakpoints.contains(&site.line))
    }

    fn go(&mut self, position: usize) {
        self.cursor.seek(&self.recording.trace, position);
        let position = self.cursor.position();
        let nearest = self.site_at(position).or_else(|| self.site_at(position.saturating_sub(1)));
        self.line = nearest.map_or(self.line, |site| site.line);
        if position == self.recording.trace.steps.len() {
            self.message = self.recording.trace.conclusion();
        }
    }

    /// Replaces all that came after this position, later edits included.
    fn edit(&mut self, assignment: &str) -> Result<(), Diagnostic> {
        let (source, now, position) = (Source::new("", assignment), &self.cursor.after, self.cursor.position());
        let mut state = State::new(now.wave);
        parse_assignment(&source, &mut state)?;
        // A list covers the first few lanes, and one value the lane in focus or else all.
        let listed = assignment.split(',').count();
        let is_set =
            |lane: usize| if listed > 1 { lane < listed } else { self.look.lane.is_none_or(|own| own == lane) };
        let values = |reg: Reg| {
            let value = |(lane, &old)| if is_set(lane) || !reg.is_vector() { state.get(reg, lane) } else { old };
            (reg, now.lanes(reg).iter().enumerate().map(value).collect())
        };
        let edit = Edit { position, values: state.regs().map(values).collect() };
        self.edits.retain(|earlier| earlier.position < position);
        self.edits.push(edit);
        let Recording { run, trace, listing } = &mut self.recording;
        *trace = run.record(&self.edits);
        *listing = Listing::new(run, trace);
        self.cursor = Cursor::new(trace);
        self.go(position + 1);
        Ok(())
    }
}
