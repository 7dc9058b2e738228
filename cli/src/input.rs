//! Reading a program, which may be a code object.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;

use waveproof_sim::diagnostic::{Diagnostic, Source};

/// A file's text or, for a code object, its disassembly.
pub fn read_program(path: &Path) -> Result<Source, Diagnostic> {
    let source = Source::read(path)?;
    if !source.text().starts_with("\x7fELF") {
        return Ok(source);
    }
    let failed =
        |problem: &str| Diagnostic::new(format!("cannot disassemble the code object {}: {problem}", source.name()));
    // An absolute path cannot be taken for an option.
    let object = std::path::absolute(path).map_err(|error| failed(&error.to_string()))?;
    let chosen = std::env::var_os("LLVM_BIN").map(|folder| Path::new(&folder).join("llvm-objdump"));
    for objdump in chosen.into_iter().chain(["llvm-objdump-22", "llvm-objdump"].map(PathBuf::from)) {
        match Command::new(objdump).arg("-d").arg(&object).output() {
            Ok(output) if output.status.success() => {
                return Ok(Source::new(
                    &format!("{} (disassembled)", source.name()),
                    &String::from_utf8_lossy(&output.stdout),
                ));
            }
            Ok(output) => return Err(failed(String::from_utf8_lossy(&output.stderr).trim())),
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => return Err(failed(&error.to_string())),
        }
    }
    Err(failed("llvm-objdump is not installed")
        .help("install LLVM (Debian: llvm-22), or set LLVM_BIN to its bin folder"))
}
