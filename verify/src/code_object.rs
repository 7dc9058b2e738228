//! Turning a code object into assembly, with LLVM's tools.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::NamedTempFile;
use waveproof_process::{self as process, AMPLE_TIME, End};
use waveproof_sim::asm::CodeObject;
use waveproof_sim::diagnostic::Diagnostic;

const INSTALL: &str = "install LLVM 22 (Debian: llvm-22), or set LLVM_BIN to its bin folder";

pub fn disassemble(name: &str, bytes: &[u8]) -> Result<String, Diagnostic> {
    let copy = NamedTempFile::new().and_then(|mut file| file.write_all(bytes).map(|()| file));
    let object = Object { name, file: copy.map_err(|error| failure(name, &error.to_string()))? };
    let notes = &object.run("llvm-readelf", &["--notes"])?;
    // llvm-objdump takes RDNA code for wave32, and prints lane masks accordingly.
    let is_wave64 = notes.lines().any(|line| line.split_whitespace().eq([".wavefront_size:", "64"]));
    let listing = &object.run("llvm-objdump", if is_wave64 { &["-d", "--mattr=+wavefrontsize64"] } else { &["-d"] })?;
    if !listing.lines().take(3).any(|line| line.ends_with("elf64-amdgpu")) {
        let error = Diagnostic::new(format!("{name} is not code for an AMD GPU"));
        return Err(error.help("compile for the device alone, as with `--offload-device-only`"));
    }
    let constants = &object.run("llvm-objdump", &["-t", "-s", "-j", ".rodata"])?;
    Ok(CodeObject { listing, notes, constants }.to_assembly())
}

struct Object<'a> {
    name: &'a str,
    file: NamedTempFile,
}

impl Object<'_> {
    /// What one of LLVM's tools prints for it.
    fn run(&self, tool: &str, flags: &[&str]) -> Result<String, Diagnostic> {
        let named =
            |text: String| text.replace(&self.file.path().display().to_string(), &self.name.escape_debug().to_string());
        let chosen = std::env::var_os("LLVM_BIN").map(|folder| Path::new(&folder).join(tool));
        for program in chosen.into_iter().chain([format!("{tool}-22"), tool.to_owned()].map(PathBuf::from)) {
            match process::run(Command::new(&program).args(flags).arg(self.file.path()), "", AMPLE_TIME) {
                // That is how an old one meets a processor that it does not know.
                Ok(ran) if matches!(ran.end, End::Exited(status) if status.code().is_none()) => {
                    return Err(failure(self.name, &format!("{} crashed", program.display())).help(INSTALL));
                }
                Ok(ran) => return ran.into_output().map(named).map_err(|why| failure(self.name, &named(why))),
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => return Err(failure(self.name, &error.to_string())),
            }
        }
        Err(failure(self.name, &format!("{tool} is not installed")).help(INSTALL))
    }
}

fn failure(name: &str, problem: &str) -> Diagnostic {
    Diagnostic::new(format!("cannot disassemble the code object {name}: {problem}"))
}
