//! Reading a program, which may be a code object.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;

use waveproof_sim::asm::CodeObject;
use waveproof_sim::diagnostic::{Diagnostic, Source};

pub fn is_ir(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ll"))
}

/// A file's assembly or, for a code object, its disassembly.
pub fn read_program(path: &Path) -> Result<Source, Diagnostic> {
    let source = Source::read(path)?;
    if source.text().starts_with("\x7fELF") {
        let text = disassemble(path)?;
        return Ok(Source::new(&format!("{} (disassembled)", source.name()), &text));
    }
    require_assembly(&source).map(|()| source)
}

/// The assembler's own complaint about IR would be of an unknown instruction.
pub fn require_assembly(source: &Source) -> Result<(), Diagnostic> {
    let first = source.text().lines().map(str::trim_start).find(|line| !line.is_empty() && !line.starts_with(';'));
    let openers = ["define ", "declare ", "target ", "source_filename ", "@", "%"];
    if first.is_some_and(|line| openers.iter().any(|opener| line.starts_with(opener))) {
        let error = Diagnostic::new(format!("{} is LLVM IR, not assembly", source.name()));
        return Err(error.help("compile it with llc, or give it to `waveproof check` under a name that ends in .ll"));
    }
    Ok(())
}

fn disassemble(object: &Path) -> Result<String, Diagnostic> {
    let listing = &run_tool("llvm-objdump", &["-d"], object)?;
    if !listing.lines().take(3).any(|line| line.ends_with("elf64-amdgpu")) {
        let error = Diagnostic::new(format!("{} is not code for an AMD GPU", object.display()));
        return Err(error.help("compile for the device alone, as with `--offload-device-only`"));
    }
    let notes = &run_tool("llvm-readelf", &["--notes"], object)?;
    let constants = &run_tool("llvm-objdump", &["-t", "-s", "-j", ".rodata"], object)?;
    Ok(CodeObject { listing, notes, constants }.to_assembly())
}

/// What one of LLVM's tools prints for a code object.
fn run_tool(name: &str, flags: &[&str], object: &Path) -> Result<String, Diagnostic> {
    let failed =
        |problem: &str| Diagnostic::new(format!("cannot disassemble the code object {}: {problem}", object.display()));
    let install = "install LLVM 22 (Debian: llvm-22), or set LLVM_BIN to its bin folder";
    // An absolute path cannot be taken for an option.
    let absolute = std::path::absolute(object).map_err(|error| failed(&error.to_string()))?;
    let chosen = std::env::var_os("LLVM_BIN").map(|folder| Path::new(&folder).join(name));
    for tool in chosen.into_iter().chain([format!("{name}-22"), name.to_owned()].map(PathBuf::from)) {
        match Command::new(&tool).args(flags).arg(&absolute).output() {
            Ok(output) if output.status.success() => return Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
            // That is how an old one meets a processor that it does not know.
            Ok(output) if output.status.code().is_none() => {
                return Err(failed(&format!("{} crashed", tool.display())).help(install));
            }
            Ok(output) => return Err(failed(String::from_utf8_lossy(&output.stderr).trim())),
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => return Err(failed(&error.to_string())),
        }
    }
    Err(failed(&format!("{name} is not installed")).help(install))
}
