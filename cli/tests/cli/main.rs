//! The binary, as users call it.

mod check;
mod corpus;
mod files;
mod fuzz;
mod help;
mod interrupts;
mod launch;
mod lesson;
mod limits;
mod llvm;
mod opt;
mod proofs;
mod prove;
mod run;
mod trace;

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// A folder to run in.
struct Folder(TempDir);

struct Ran {
    exit: i32,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.0.path().join(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }

    fn write_script(&self, name: &str, text: &str) {
        self.write(name, text);
        std::fs::set_permissions(self.0.path().join(name), PermissionsExt::from_mode(0o755)).unwrap();
    }

    /// `line` is split as a shell would.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_waveproof"));
        command.args(shlex::split(line).unwrap()).current_dir(&self.0);
        command
    }

    fn waveproof(&self, line: &str) -> Ran {
        Ran::of(&mut self.command(line))
    }
}

impl Ran {
    fn of(command: &mut Command) -> Ran {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran { exit: output.status.code().unwrap(), stdout, stderr }
    }

    #[track_caller]
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON: {}{}", self.stdout, self.stderr))
    }

    #[track_caller]
    fn assert(&self, exit: i32, says: &[&str]) {
        let output = format!("{}{}", self.stdout, self.stderr);
        assert!(
            self.exit == exit && says.iter().all(|text| output.contains(text)),
            "exit {}, wanted {exit} and {says:?}:\n{output}",
            self.exit
        );
    }
}

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

fn repository_file(path: &str) -> String {
    std::fs::read_to_string(in_repository(path)).unwrap()
}
