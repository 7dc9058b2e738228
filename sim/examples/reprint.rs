//! Parses assembly and prints it back, for `scripts/conformance-asm`.
//!
//! `reprint MCPU WAVE` answers each line of standard input with `SIZE TEXT`, or with `error: MESSAGE`.
//! `reprint MCPU WAVE FILE..` prints each file's instructions in that way. MCPU and WAVE may be `-`.

use std::error::Error;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use waveproof_sim::asm::{self, TargetRequest};
use waveproof_sim::diagnostic::Source;
use waveproof_sim::target::{Target, Wave};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [mcpu, wave, files @ ..] = &arguments[..] else { return Err("usage: reprint MCPU WAVE [FILE..]".into()) };
    let wave = [Wave::W32, Wave::W64].into_iter().find(|known| known.lanes().to_string() == *wave);
    let mut out = BufWriter::new(io::stdout().lock());
    if files.is_empty() {
        let target = Target::new(mcpu, wave)?;
        for line in io::stdin().lines() {
            match asm::parse_instruction(&line?, target) {
                Ok(instruction) => writeln!(out, "{} {}", instruction.validate(target)?, instruction.display(target))?,
                Err(error) => writeln!(out, "error: {}", error.message())?,
            }
        }
    }
    let request = TargetRequest { mcpu: Some(mcpu.clone()).filter(|mcpu| mcpu != "-"), wave };
    for file in files {
        match Source::read(Path::new(file)).and_then(|source| asm::parse(&source, &request)) {
            Ok(module) => module
                .instructions
                .iter()
                .try_for_each(|it| writeln!(out, "{} {}", it.size, it.display(module.target)))?,
            Err(error) => writeln!(out, "{error}")?,
        }
    }
    Ok(out.flush()?)
}
