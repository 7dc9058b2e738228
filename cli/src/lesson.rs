//! `waveproof lesson`

use std::path::PathBuf;

use waveproof_sim::diagnostic::Diagnostic;
use waveproof_teach::lessons::{LESSONS, Lesson};

use crate::output::{self, Exit};

/// Lists the lessons on how a wave works, or writes one out to work on
#[derive(clap::Args, Debug)]
#[command(after_help = "Examples:\n  waveproof lesson\n  waveproof lesson 1")]
pub struct Args {
    /// The lesson to write out
    number: Option<usize>,
    /// Where to put its page and its programs [default: a new folder with the lesson's name]
    folder: Option<PathBuf>,
}

pub fn main(args: Args) -> Result<Exit, Diagnostic> {
    let Some(number) = args.number else {
        let titles: String =
            LESSONS.iter().zip(1..).map(|(it, number)| format!("{number:2}  {}\n", it.title())).collect();
        output::print(&format!("{titles}\n`waveproof lesson 1` writes the first into a folder.\n"))?;
        return Ok(Exit::Success);
    };
    let lesson = Lesson::numbered(number)?;
    let folder = args.folder.unwrap_or(lesson.name.into());
    if let Some(taken) = lesson.files().map(|(name, _)| folder.join(name)).find(|path| path.symlink_metadata().is_ok())
    {
        return Err(Diagnostic::new(format!("{} already exists", taken.display())).help("name another folder"));
    }
    std::fs::create_dir_all(&folder)
        .map_err(|error| Diagnostic::new(format!("cannot make {}: {error}", folder.display())))?;
    lesson.files().try_for_each(|(name, text)| output::write_file(&folder.join(name), text.as_bytes()))?;
    output::print(&format!("{}: start with {}\n", lesson.title(), folder.join("README.md").display()))?;
    Ok(Exit::Success)
}
