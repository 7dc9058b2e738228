//! Every command's help has an example, and every example works.

use std::path::Path;
use std::process::Command;

use crate::files::clean;
use crate::fuzz::LLC;
use crate::launch::REVERSE;
use crate::llvm::git;
use crate::{Folder, Ran};

/// The lines under one of a help text's headings.
fn section<'h>(help: &'h str, heading: &str) -> impl Iterator<Item = &'h str> {
    let lines = help.lines().skip_while(move |line| !line.starts_with(heading)).skip(1);
    lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().into_iter()
}

/// The examples of a command and of all that are under it, in order.
fn examples(folder: &Folder, command: &str) -> Vec<String> {
    let help = folder.waveproof(&format!("{command} --help")).stdout;
    let own: Vec<String> = section(&help, "Example").map(|line| line.trim().to_owned()).collect();
    assert!(!own.is_empty(), "`waveproof {command} --help` has no example");
    // One that is too long is wrapped, and cannot be pasted.
    assert!(own.iter().all(|line| line.contains(format!("waveproof{command}").as_str())), "{own:?}");
    let names = section(&help, "Commands:").filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let names = names.filter(|name| !["", "help"].contains(name));
    own.into_iter().chain(names.flat_map(|name| examples(folder, &format!("{command} {name}")))).collect()
}

/// The files that the examples name, in a repository whose last commit changes a test.
fn workplace() -> Folder {
    let (folder, test) = (clean(), "llvm/test/CodeGen/AMDGPU/fshl.ll");
    for path in ["llvm/test/CodeGen/AMDGPU", "build/bin", ".local/share/bash-completion/completions"] {
        std::fs::create_dir_all(folder.0.path().join(path)).unwrap();
    }
    git(&folder, "init -q");
    // A campaign's programs would count as new tests.
    folder.write(".gitignore", "findings\n");
    for (version, then) in [("old.ll", "update-ref refs/remotes/origin/main HEAD"), ("t.ll", "status")] {
        folder.write(test, folder.read(version));
        ["add llvm", "commit -qm change", then].into_iter().for_each(|line| _ = git(&folder, line));
    }
    folder.write("snippet.s", "v_add_nc_u32 v1, v0, v1\n".repeat(12));
    folder.write("before.s", "; waveproof: --mcpu gfx900\ns_mul_i32 s0, s0, 2");
    folder.write("after.s", "s_mul_i32 s0, 2, s0");
    folder.write("f.s", folder.read("a.s"));
    folder.write("kernel.s", REVERSE);
    folder.write("a.bin", [0; 2048]);
    folder.write_script("build/bin/llc", LLC);
    folder
}

#[test]
fn each_command_has_examples_that_work() {
    let folder = workplace();
    let binaries = Path::new(env!("CARGO_BIN_EXE_waveproof")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    let shell = |line: &str| {
        Ran::of(
            Command::new("sh")
                .args(["-c", line])
                .current_dir(&folder.0)
                .env("PATH", &path)
                .env("HOME", folder.0.path()),
        )
    };
    let examples = examples(&folder, "");
    assert!(examples.len() >= 17, "{examples:?}");
    for example in examples {
        // A campaign ends after its first unit, which is a small one.
        let line = example.replace("--time ", "--unit 2 --count 4 --time ");
        let ran = shell(&line);
        match line.split(' ').collect::<Vec<_>>()[1..] {
            // It asks for a terminal last, once the rest has been accepted.
            ["step", ..] => ran.assert(2, &["needs a terminal"]),
            // The mock compiles everything wrongly.
            ["fuzz", "llc", ..] => ran.assert(1, &["findings"]),
            _ => assert_eq!(ran.exit, 0, "{line}\n{}{}", ran.stdout, ran.stderr),
        }
        if line.contains("--shard 1/2") {
            shell(&line.replace("shard1", "shard2").replace("1/2", "2/2")).assert(0, &[]);
        }
    }
}
