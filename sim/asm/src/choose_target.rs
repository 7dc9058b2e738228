//! Settles the processor and the wave size from what the files and the user say.

use std::fmt::Display;

use waveproof_reg::{Reg, RegRange};

use super::expression::{self, ExprValue};
use super::statement::{Listing, Statement};
use super::{Module, OperandKind, Result, TargetRequest};
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::target::{Target, Wave};

/// What has been said of the target so far, and by whom.
pub(super) struct Claims {
    processor: Option<(Target, String)>,
    /// Whether a file has given its target id. A rewrite cannot then settle what the original leaves open.
    is_declared: bool,
    wave: Option<(Wave, String)>,
    /// Whether the first file is a listing by Mesa's ACO, whose drivers leave XNACK off.
    is_from_aco: Option<bool>,
}

impl Claims {
    pub fn new(request: &TargetRequest) -> Result<Claims> {
        let processor =
            request.mcpu.as_ref().map(|mcpu| Target::new(mcpu, None)).transpose().map_err(Diagnostic::new)?;
        Ok(Claims {
            processor: processor.map(|target| (target, "--mcpu".to_owned())),
            is_declared: false,
            wave: request.wave.map(|wave| (wave, "--wave".to_owned())),
            is_from_aco: None,
        })
    }

    pub fn has_processor(&self) -> bool {
        self.processor.is_some()
    }

    /// Adds what a file says.
    pub fn read(&mut self, listing: &Listing, source: &Source) -> Result<()> {
        let number = |span| {
            expression::evaluate(&mut listing.cursor(span), &mut |_, _| ExprValue::Unknown).map(ExprValue::known)
        };
        let starts_aco = |statement: &Statement| matches!(statement, Statement::Label { name: "BB0", .. });
        self.is_from_aco.get_or_insert_with(|| listing.statements.iter().any(starts_aco));
        for statement in &listing.statements {
            match statement {
                Statement::Directive { name: ".amdgcn_target" | ".amd_amdgpu_isa", arguments, .. } => {
                    // The processor follows the four parts of the triple.
                    let id = listing.cursor(arguments).string()?;
                    match id.splitn(5, '-').last().unwrap_or(id) {
                        "" | "gfx000" => {}
                        // Code objects of version 2 gave a processor with XNACK a number of its own.
                        "gfx901" => self.claim_processor("gfx900", arguments, source)?,
                        mcpu => self.declare_processor(mcpu, arguments, source)?,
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
        let (earlier, by) = self.processor.get_or_insert_with(|| (target, source.name().to_owned()));
        *earlier = earlier.narrowed_by(target).ok_or_else(|| conflict(span, target.id(), by, earlier.id()))?;
        Ok(())
    }

    fn declare_processor(&mut self, id: &str, span: &Span, source: &Source) -> Result<()> {
        let declared = self.processor.clone().filter(|_| self.is_declared);
        self.claim_processor(id, span, source)?;
        (self.processor, self.is_declared) = (declared.or(self.processor.take()), true);
        Ok(())
    }

    fn claim_wave(&mut self, wave: Wave, span: &Span, source: &Source) -> Result<()> {
        let (earlier, by) = self.wave.get_or_insert_with(|| (wave, source.name().to_owned()));
        let name = |wave: Wave| format!("wave{}", wave.lanes());
        if *earlier == wave { Ok(()) } else { Err(conflict(span, name(wave), by, name(*earlier))) }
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
        let target = if self.is_from_aco == Some(true) { target.without_xnack() } else { target };
        let with_wave = |wave| target.with_wave(wave).map_err(Diagnostic::new);
        // The wave size under which more of the text makes sense is the one that was meant.
        let progress = |(file, error): &(usize, Diagnostic)| (*file, error.span().map(|span| span.start));
        let result = match (self.wave, target.wave()) {
            (Some((wave, _)), _) | (None, wave @ Wave::W64) => parse(with_wave(wave)?),
            (None, Wave::W32) => match parse(target) {
                Ok(modules) if !modules.iter().any(names_all_of_exec) => Ok(modules),
                as_32 => match (as_32, parse(with_wave(Wave::W64)?)) {
                    (Err(as_32), Err(as_64)) if progress(&as_64) > progress(&as_32) => Err(as_64),
                    (as_32, as_64) => as_64.or(as_32),
                },
            },
        };
        result.map_err(|(_, error)| error)
    }
}

fn conflict(span: &Span, claim: impl Display, by: &str, earlier: impl Display) -> Diagnostic {
    Diagnostic::at(span.clone(), format!("this code is for {claim}, but {by} says {earlier}"))
        .help("one run has one target: change or drop one of the two")
}

/// Wave32 code has no use for the upper half of EXEC.
fn names_all_of_exec(module: &Module) -> bool {
    let exec = OperandKind::Regs(RegRange { first: Reg::ExecLo, count: 2 });
    module
        .instructions
        .iter()
        .any(|it| it.mnemonic.ends_with("exec_b64") || it.operands.iter().any(|operand| operand.kind == exec))
}
