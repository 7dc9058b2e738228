//! A reader that goes away, and Ctrl-C. `scripts/conformance-limits` tries both on a terminal.

use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use signal_hook::consts::SIGINT;

use crate::files::{READERS, clean};
use crate::launch::REVERSE;
use crate::{Folder, Ran};

#[test]
fn a_closed_pipe_changes_no_exit_status() {
    let others = [
        "check a.s b.s --mcpu gfx900 --json",
        "check a.s absent.s",
        "explain v_perm_b32",
        "lesson",
        "fuzz opt --count 10 --unit 10 --mcpu gfx900 --out campaign",
        "fuzz report campaign",
        "completions bash",
        "--help",
        "--no-such-flag",
    ];
    let folder = clean();
    for line in READERS.map(|(_, line)| line).into_iter().chain(others) {
        let closed = || std::io::pipe().unwrap().1;
        let expected = folder.waveproof(line).exit;
        let ran = Ran::of(folder.command(line).stdout(closed()));
        assert!(ran.exit == expected && !ran.stderr.contains("pipe"), "{line}: {}", ran.stderr);
        assert_eq!(Ran::of(folder.command(line).stdout(closed()).stderr(closed())).exit, expected, "{line}");
    }
}

#[test]
fn ctrl_c_while_a_file_is_written_leaves_all_of_it_and_nothing_else() {
    const BYTES: usize = 64 << 20;
    let folder = Folder::with(&[("k.s", REVERSE), ("in.bin", "word"), ("out.bin", "old")]);
    let file_count = || folder.0.path().read_dir().unwrap().count();
    let line = format!("run k.s --groups 1 --group-size 1 --arg in:in.bin --arg out:out.bin:{BYTES} --arg 0");
    let mut child = folder.command(&line).stdout(Stdio::null()).spawn().unwrap();
    // Started beforehand, since a new process could come too late.
    let script = format!("read go && kill -INT {}", child.id());
    let mut keyboard = std::process::Command::new("sh").args(["-c", &script]).stdin(Stdio::piped()).spawn().unwrap();
    while file_count() == 3 && folder.0.path().join("out.bin").metadata().unwrap().len() == 3 {
        assert!(child.try_wait().unwrap().is_none_or(|status| status.success()));
        std::thread::yield_now();
    }
    if child.try_wait().unwrap().is_none() {
        std::io::Write::write_all(keyboard.stdin.as_mut().unwrap(), b"\n").unwrap();
    }
    keyboard.wait().unwrap();
    let status = child.wait().unwrap();
    assert!(status.success() || status.signal() == Some(SIGINT), "{status}");
    assert_eq!((file_count(), folder.read("out.bin").len()), (3, BYTES));
}
