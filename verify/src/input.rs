//! One side of a check, as a file or its contents.

use std::path::{Path, PathBuf};

use waveproof_sim::diagnostic::{Diagnostic, Source};

use crate::code_object::disassemble;

#[derive(Clone, Debug)]
pub struct Input {
    pub source: Source,
    pub language: Language,
    /// Paths in its comments are relative to this.
    pub folder: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Assembly,
    Ir,
}

impl Input {
    /// A file whose name ends in `.ll` is LLVM IR. Any other is assembly, or a code object.
    pub fn read(path: &Path) -> Result<Input, Diagnostic> {
        let (source, bytes) = Source::read_with_bytes(path)?;
        Input::of(path, source, &bytes)
    }

    /// The same for contents that are at hand. Messages call them by the name.
    pub fn new(name: &str, contents: impl AsRef<[u8]>) -> Result<Input, Diagnostic> {
        let bytes = contents.as_ref();
        Input::of(Path::new(name), Source::new(name, &String::from_utf8_lossy(bytes)), bytes)
    }

    fn of(path: &Path, source: Source, bytes: &[u8]) -> Result<Input, Diagnostic> {
        let folder = path.parent().unwrap_or(Path::new("")).to_owned();
        Ok(match path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ll")) {
            true => Input { source, language: Language::Ir, folder },
            false => Input { source: assembly_of(source, bytes)?, language: Language::Assembly, folder },
        })
    }
}

/// A file's assembly or, for a code object, its disassembly.
pub fn read_program(path: &Path) -> Result<Source, Diagnostic> {
    let (source, bytes) = Source::read_with_bytes(path)?;
    assembly_of(source, &bytes)
}

fn assembly_of(source: Source, bytes: &[u8]) -> Result<Source, Diagnostic> {
    if bytes.starts_with(b"\x7fELF") {
        return Ok(Source::new(&format!("{} (disassembled)", source.name()), &disassemble(source.name(), bytes)?));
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
