//! Short lessons, built into the program.
//!
//! A lesson is one Markdown page. A fenced block whose opening line ends in a file name is that file, so the text that
//! a learner reads is the text that runs.

use waveproof_sim::diagnostic::Diagnostic;

#[derive(Clone, Copy, Debug)]
pub struct Lesson {
    /// Such as `04-if-and-else`.
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! lessons {
    ($($name:literal)*) => {
        &[$(Lesson { name: $name, text: include_str!(concat!("../lessons/", $name, ".md")) }),*]
    };
}

pub const LESSONS: &[Lesson] = lessons![
    "01-lanes-and-exec"
    "02-scalar-and-vector"
    "03-scc-and-vcc"
    "04-if-and-else"
    "05-loops"
    "06-wave32-and-wave64"
    "07-first-active-lane"
    "08-lane-masks"
    "09-byte-selectors"
    "10-dpp-reduction"
    "11-write-a-rule"
];

impl Lesson {
    /// They count from 1.
    pub fn numbered(number: usize) -> Result<Lesson, Diagnostic> {
        let lesson = number.checked_sub(1).and_then(|index| LESSONS.get(index)).copied();
        lesson
            .ok_or_else(|| Diagnostic::new(format!("there is no lesson {number}: they go from 1 to {}", LESSONS.len())))
    }

    pub fn title(self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches("# ")
    }

    /// Each fenced block: its opening line, and what is in it.
    pub fn blocks(self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
    }

    /// The page and the files in it, by name.
    pub fn files(self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let named = self.blocks().filter_map(|(opening, text)| Some((opening.trim_end().split_once(' ')?.1, text)));
        [("README.md", self.text)].into_iter().chain(named)
    }
}
