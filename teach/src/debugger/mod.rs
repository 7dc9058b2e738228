//! A debugger for the terminal. It moves through a recorded trace, and records it again after an edit.

mod screen;
mod session;

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use ratatui::crossterm::event::{self, Event, KeyEventKind};
pub use session::Session;
use signal_hook::consts::TERM_SIGNALS;

/// How often to look whether a signal has come.
const POLL: Duration = Duration::from_millis(200);

/// Takes over the terminal until the user quits, and gives it back however that ends: ratatui's hook sees to a panic.
pub fn interact(session: &mut Session) -> io::Result<()> {
    let signalled = Arc::new(AtomicBool::new(false));
    for &signal in TERM_SIGNALS {
        signal_hook::flag::register(signal, Arc::clone(&signalled))?;
    }
    let result = ratatui::try_init().and_then(|mut terminal| {
        while !session.has_quit && !signalled.load(Ordering::Relaxed) {
            terminal.draw(|frame| screen::draw(frame, session))?;
            if event::poll(POLL)?
                && let Event::Key(key) = event::read()?
                && key.kind != KeyEventKind::Release
            {
                session.press(key);
            }
        }
        Ok(())
    });
    result.and(ratatui::try_restore())
}
