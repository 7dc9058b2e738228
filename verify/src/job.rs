//! All that the `check` command does.

use waveproof_checker::{Options, Report, check_modules, refine};
use waveproof_sim::asm::{self, Module, TargetRequest};
use waveproof_sim::diagnostic::Diagnostic;

use crate::flags::ContractFlags;
use crate::input::{Input, Language};

/// What to check, and how. The default is that of the command with no flags.
#[derive(Clone, Debug, Default)]
pub struct Job {
    pub target: TargetRequest,
    /// Only the function with this name.
    pub function: Option<String>,
    /// These come after the flags in the files' own comments.
    pub contract: ContractFlags,
    pub options: Options,
}

#[derive(Debug)]
pub struct Checked {
    /// One for each function, after any that are about a file as a whole.
    pub reports: Vec<Report>,
    pub code: Code,
}

/// The sides that are assembly, as they were parsed.
#[derive(Debug)]
pub enum Code {
    Both(Box<[Module; 2]>),
    One(Box<Module>),
    None,
}

impl Job {
    /// Checks that the second program may replace the first. Where only one is LLVM IR, that is the specification.
    ///
    /// It fails on bad input, or once [`Options::monitor`] is cancelled.
    pub fn check(&self, [before, after]: [&Input; 2]) -> Result<Checked, Diagnostic> {
        match (before.language, after.language) {
            (Language::Assembly, Language::Assembly) => self.check_assembly([before, after]),
            (Language::Ir, Language::Assembly) => self.check_against_ir(before, after),
            (Language::Assembly, Language::Ir) => self.check_against_ir(after, before),
            (Language::Ir, Language::Ir) => self.check_ir([before, after]),
        }
    }

    fn check_assembly(&self, inputs: [&Input; 2]) -> Result<Checked, Diagnostic> {
        let sources = inputs.map(|input| &input.source);
        let mut modules = asm::parse_pair(sources, &self.target)?;
        let request = self.contract.request(inputs.iter().map(|input| &*input.folder).zip(&modules))?;
        let wave = self.target.wave.or(request.ir.as_ref().and_then(waveproof_ir::Module::wave));
        if wave.is_some_and(|wave| wave != modules[0].target.wave()) {
            modules = asm::parse_pair(sources, &TargetRequest { wave, ..self.target.clone() }).unwrap_or(modules);
        }
        let reports = check_modules(&modules, self.function.as_deref(), &request, &self.options)?;
        Ok(Checked { reports, code: Code::Both(modules.into()) })
    }

    fn check_against_ir(&self, ir: &Input, code: &Input) -> Result<Checked, Diagnostic> {
        let ir = waveproof_ir::parse(&ir.source)?;
        let own_mcpu = || Some(ir.functions.first()?.attribute("target-cpu")?.to_owned());
        let target = TargetRequest { mcpu: self.target.mcpu.clone().or_else(own_mcpu), ..self.target };
        // Code that makes sense only in the other wave size gets a verdict that says so.
        let as_in_ir = TargetRequest { wave: target.wave.or(ir.wave()), ..target.clone() };
        let parse = |target| refine::parse_compiled(&code.source, target);
        let module =
            parse(&as_in_ir).or_else(|error| if as_in_ir.wave == target.wave { Err(error) } else { parse(&target) })?;
        let request = self.contract.request([(&*code.folder, &module)])?;
        let reports = refine::check_against_ir(&ir, &module, self.function.as_deref(), &request, &self.options)?;
        Ok(Checked { reports, code: Code::One(module.into()) })
    }

    fn check_ir(&self, [before, after]: [&Input; 2]) -> Result<Checked, Diagnostic> {
        let modules = [&waveproof_ir::parse(&before.source)?, &waveproof_ir::parse(&after.source)?];
        let (only, request) = (self.function.as_deref(), self.contract.request([])?);
        let reports = refine::check_ir_pair(modules, &self.target, only, &request, &self.options)?;
        Ok(Checked { reports, code: Code::None })
    }
}
