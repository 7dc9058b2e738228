use waveproof_teach::lessons::LESSONS;

use crate::{Folder, in_repository};

/// A line of `...` stands for any lines, and `...` at the end of a line for the rest of it.
fn matches(shown: &[&str], printed: &[&str]) -> bool {
    match (shown, printed) {
        (["...", rest @ ..], _) => (0..=printed.len()).any(|skipped| matches(rest, &printed[skipped..])),
        ([line, rest @ ..], [first, others @ ..]) => {
            line.strip_suffix("...").map_or(line == first, |start| first.starts_with(start)) && matches(rest, others)
        }
        _ => shown.is_empty() && printed.is_empty(),
    }
}

#[test]
fn every_command_prints_what_its_lesson_shows() {
    assert_eq!(std::fs::read_dir(in_repository("teach/lessons")).unwrap().count(), LESSONS.len());
    for (lesson, number) in LESSONS.iter().zip(1..) {
        let folder = Folder::with(&[]);
        folder.waveproof(&format!("lesson {number} .")).assert(0, &[lesson.title()]);
        let sessions = lesson.blocks().filter(|(opening, _)| *opening == "console");
        let mut marks = Vec::new();
        for exchange in sessions.flat_map(|(_, text)| text.split("$ waveproof ").skip(1)) {
            let (command, shown) = exchange.split_once('\n').unwrap();
            let ran = folder.waveproof(command);
            let [shown, printed] = [shown, &ran.stdout].map(|text| text.lines().collect::<Vec<_>>());
            assert!(matches(&shown, &printed), "{}: {command}\n{}{}", lesson.name, ran.stdout, ran.stderr);
            marks.extend((command.contains("answer.") || command.contains("solution.")).then_some(ran.exit));
        }
        assert_eq!(marks, [1, 0], "{}: the answer must start wrong, and the solution be right", lesson.name);
    }
}

#[test]
fn a_learners_work_is_never_overwritten() {
    let folder = Folder::with(&[("answer.s", "mine")]);
    folder.waveproof("lesson").assert(0, &[" 4  Divergent if and else"]);
    folder.waveproof("lesson 1 .").assert(2, &["answer.s already exists"]);
    assert_eq!(folder.read("answer.s"), b"mine");
    folder.waveproof("lesson 0").assert(2, &["there is no lesson 0"]);
}
