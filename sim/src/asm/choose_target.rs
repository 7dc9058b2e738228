//! Settles the processor and the wave size from what the files and the user say.

use super::expression::{self, Value};
use super::statement::{Listing, Statement};
use super::{Module, OperandKind, Result, TargetRequest};
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::reg::{Reg, RegRange};
use crate::target::{Target, Wave};

/// What has been said of the target so far, and by whom.
pub(super) struct Claims {
    processor: Option<(Target, String)>,
    wave: Option<(Wave, String)>,
}

impl Claims {
    pub fn new(request: &TargetRequest) -> Result<Claims> {
        let processor =
            request.mcpu.as_ref().map(|mcpu| Target::new(mcpu, None)).transpose().map_err(Diagnostic::new)?;
        Ok(Claims {
            processor: processor.map(|target| (target, "--mcpu".to_owned())),
            wave: request.wave.map(|wave| (wave, "--wave".to_owned())),
        })
    }

    /// Adds what a file says.
    pub fn read(&mut self, listing: &Listing, source: &Source) -> Result<()> {
        let number =
            |span| expression::evaluate(&mut listing.cursor(span), &mut |_, _| Value::Unknown).map(Value::known);
        for statement in &listing.statements {
            match statement {
                Statement::Directive { name: ".amdgcn_target" | ".amd_amdgpu_isa", arguments, .. } => {
                    // The processor follows the four parts of the triple.
                    let id = listing.cursor(arguments).string()?;
                    let mcpu = id.splitn(5, '-').last().unwrap_or(id);
                    if !mcpu.is_empty() && mcpu != "gfx000" {
                        self.claim_processor(mcpu, arguments, source)?;
                    }
                }
                Statement::Directive { name: ".amdhsa_wavefront_size32", arguments, .. }
                    if let Some(is_32) = number(arguments)? =>
                {
                    self.claim_wave(if is_32 == 0 { Wave::W64 } else { Wave::W32 }, arguments, source)?;
                }
                Statement::Assignment { name: "wavefront_size", value } if let Some(log @ (5 | 6)) = number(value)? => {
                    self.claim_wave(if log == 6 { Wave::W64 } else { Wave::W32 }, value, source)?;
                }
                _ => {}
            }
        }
        for span in &listing.flag_comments {
            let mut words = listing.text[span.clone()].split([' ', '\t', '=']).filter(|word| !word.is_empty());
            while let Some(flag) = words.find(|word| matches!(*word, "--mcpu" | "--wave")) {
                match (flag, words.next()) {
                    ("--mcpu", Some(mcpu)) => self.claim_processor(mcpu, span, source)?,
                    (_, Some("32")) => self.claim_wave(Wave::W32, span, source)?,
                    (_, Some("64")) => self.claim_wave(Wave::W64, span, source)?,
                    _ => {
                        return Err(Diagnostic::at(span.clone(), "expected `--mcpu NAME`, `--wave 32` or `--wave 64`"));
                    }
                }
            }
        }
        Ok(())
    }

    fn claim_processor(&mut self, mcpu: &str, span: &Span, source: &Source) -> Result<()> {
        let target = Target::new(mcpu, None).map_err(|message| Diagnostic::at(span.clone(), message))?;
        match &self.processor {
            Some((earlier, by)) if earlier.name() != target.name() => {
                return Err(Diagnostic::at(
                    span.clone(),
                    format!("this code is for {target}, but {by} says {earlier}"),
                )
                .help("one run has one processor: change or drop one of the two"));
            }
            // A bare name adds nothing to a target id.
            Some(_) if !mcpu.contains(':') => {}
            _ => self.processor = Some((target, source.name().to_owned())),
        }
        Ok(())
    }

    fn claim_wave(&mut self, wave: Wave, span: &Span, source: &Source) -> Result<()> {
        let (earlier, by) = self.wave.get_or_insert_with(|| (wave, source.name().to_owned()));
        if *earlier == wave {
            return Ok(());
        }
        let message = format!("this code is for wave{}, but {by} says wave{}", wave.lanes(), earlier.lanes());
        Err(Diagnostic::at(span.clone(), message).help("one run has one wave size: change or drop one of the two"))
    }

    /// Parses the files for the target. Where the wave size is open, their lane masks decide it.
    ///
    /// `parse` fails with the index of the file at fault.
    pub fn parse(
        self,
        name: &str,
        parse: impl Fn(Target) -> Result<Vec<Module>, (usize, Diagnostic)>,
    ) -> Result<Vec<Module>> {
        let Some((target, _)) = self.processor else {
            return Err(Diagnostic::new(format!("{name} does not say which processor it is for"))
                .help("pass --mcpu, as in `--mcpu gfx1100`, or add the comment `; waveproof: --mcpu gfx1100`"));
        };
        let with_wave = |wave| {
            target
                .with_wave(wave)
                .ok_or_else(|| Diagnostic::new(format!("{target} has no wave32: that came with gfx10")))
        };
        let result = match (self.wave, target.wave()) {
            (Some((wave, _)), _) | (None, wave @ Wave::W64) => parse(with_wave(wave)?),
            (None, Wave::W32) => match parse(target) {
                Ok(modules) if !modules.iter().any(names_all_of_exec) => Ok(modules),
                as_32 => match (as_32, parse(with_wave(Wave::W64)?)) {
                    // The wave size under which more of the text makes sense is the one that was meant.
                    (Err(a), Err(b)) if (b.0, b.1.span().map(|it| it.start)) > (a.0, a.1.span().map(|it| it.start)) => {
                        Err(b)
                    }
                    (as_32, as_64) => as_64.or(as_32),
                },
            },
        };
        result.map_err(|(_, error)| error)
    }
}

/// Wave32 code has no use for the upper half of EXEC.
fn names_all_of_exec(module: &Module) -> bool {
    let exec = OperandKind::Regs(RegRange { first: Reg::ExecLo, count: 2 });
    module
        .instructions
        .iter()
        .any(|it| it.mnemonic.ends_with("exec_b64") || it.operands.iter().any(|operand| operand.kind == exec))
}
