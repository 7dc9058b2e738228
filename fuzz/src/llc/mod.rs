//! Looking for functions that llc compiles wrongly.
//!
//! A unit picks a target and flags, and calls llc a few times with many functions. Each function's code is checked
//! against its IR. Those whose code shows an opcode, or a pair of them, that is new to the unit are built upon in the
//! next call. Nothing is learnt from other units, so that a unit's programs follow from its number.

mod cause;
mod compiler;
mod generate;
mod print;
mod program;
mod reduce;
mod shrink;
mod vocabulary;

use std::collections::BTreeMap;
use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};
use waveproof_sim::asm::{Operand, OperandKind};
use waveproof_sim::diagnostic::Diagnostic;

use self::compiler::{Compiled, Compiler, Outcome};
use self::generate::{Generator, MAX_PARENT};
use self::program::Program;
use self::shrink::Shrinker;
use crate::campaign::{Fuzzer, OPCODES, PAIRS, Suspect, Work};
use crate::{Result, Rng, Targets, tool, verdict};

/// The flags that are tried if the user gives none. What most people use is there twice.
const DEFAULT_FLAGS: [&[&str]; 5] = [&[], &[], &["-O1"], &["-O0"], &["-global-isel"]];
/// An earlier llc ignores `inreg` in a function, or chooses its SGPRs by what else the function needs.
const FIRST_WITH_FIXED_INREG: u32 = 20;
const CALLS_PER_UNIT: u32 = 4;
/// In percent, after a unit's first call.
const BUILT_UPON: u32 = 35;

pub struct Settings {
    pub llc: String,
    pub targets: Targets,
    /// Each unit takes one of these lists.
    pub flags: Vec<Vec<String>>,
    pub trials: u64,
    /// For one call of llc.
    pub time_limit: Duration,
}

pub struct LlcFuzzer {
    settings: Settings,
    version: String,
    compilers: Vec<Compiler>,
}

impl LlcFuzzer {
    /// Fails unless llc runs and takes the flags. Of the default targets, those that it does not know are left out.
    pub fn new(settings: Settings) -> Result<LlcFuzzer> {
        let (llc, work) = (tool::anchored(&settings.llc), &mut Work::default());
        let banner = tool::run(&llc, &["--version".into()], "", settings.time_limit, work)?.output;
        let version =
            banner.lines().find(|line| line.contains("version")).unwrap_or("an unnamed llc").trim().to_owned();
        let major = version.split_once("LLVM version ").and_then(|(_, rest)| rest.split('.').next()?.parse().ok());
        let takes_inreg = major.is_none_or(|major: u32| major >= FIRST_WITH_FIXED_INREG);
        let defaults = DEFAULT_FLAGS.map(|flags| flags.iter().map(|&flag| flag.to_owned()).collect());
        let lists = if settings.flags.is_empty() { &defaults[..] } else { &settings.flags };
        let mut compilers = Vec::new();
        for target in settings.targets.all()? {
            let own = lists.iter().map(|flags| Compiler::new(&llc, target, flags, takes_inreg, settings.time_limit));
            let own = own.collect::<Result<Vec<_>>>()?;
            // The user's flags are tried on the first target, and after that only the targets are in question.
            let tried = if compilers.is_empty() { &own[..] } else { &own[..1] };
            match tried.iter().map(|it| complaint(it, work)).find_map(Result::transpose).transpose()? {
                None => compilers.extend(own),
                Some(text) if settings.targets.names.is_empty() && text.contains("not a recognized processor") => {}
                Some(text) => return Err(Diagnostic::new(text)),
            }
        }
        if compilers.is_empty() {
            return Err(Diagnostic::new(format!("{llc} knows none of the targets")));
        }
        Ok(LlcFuzzer { settings, version, compilers })
    }
}

/// What is wrong with a compiler, if it cannot compile even a function that does nothing.
fn complaint(compiler: &Compiler, work: &mut Work) -> Result<Option<String>> {
    let source = format!("target triple = \"{}\"\ndefine void @f(ptr %unused) {{\n  ret void\n}}\n", print::TRIPLE);
    let call = compiler.call(&source, work)?;
    let unknown = call.errors.lines().find(|line| line.contains("not a recognized")).map(str::to_owned);
    let problem = unknown.or_else(|| match call.outcome() {
        Outcome::Compiled(_) => None,
        Outcome::Crashed(text) | Outcome::Unreadable(text) | Outcome::Invalid { complaint: text, .. } => {
            Some(text.trim().lines().next().unwrap_or("").to_owned())
        }
        Outcome::Refused(_) => Some("it does not read the IR of LLVM 15 or later; name another with --llc".into()),
        Outcome::Hung => Some("it does not finish in time".into()),
    });
    let command = tool::quoted([&compiler.llc].into_iter().chain(&compiler.flags));
    Ok(problem.map(|problem| format!("`{command}` cannot compile a trivial function: {problem:.200}")))
}

impl Fuzzer for LlcFuzzer {
    fn settings(&self) -> BTreeMap<String, String> {
        let flags: Vec<String> = self.settings.flags.iter().map(|flags| format!("[{}]", flags.join(" "))).collect();
        let own = [
            ("fuzzer", "llc".to_owned()),
            ("llc", self.version.clone()),
            ("flags", if flags.is_empty() { "default".into() } else { flags.join(" ") }),
            ("targets", self.settings.targets.to_string()),
            ("trials", self.settings.trials.to_string()),
        ];
        own.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
    }

    fn explore(&self, rng: &mut Rng, programs: u32, work: &mut Work) -> Result<Vec<Suspect<'_>>> {
        let compiler = rng.choose(&self.compilers).expect("there is a compiler");
        let (mut seen, mut parents, mut suspects) = (Coverage::default(), Vec::new(), Vec::new());
        for call in 0..CALLS_PER_UNIT {
            let generate = |_| match rng.choose(&parents).filter(|_| rng.percent(BUILT_UPON)) {
                Some(parent) => Generator::new(rng, compiler.target).around(parent),
                None => Generator::new(rng, compiler.target).fresh(),
            };
            let batch: Vec<Program> = (call..programs).step_by(CALLS_PER_UNIT as usize).map(generate).collect();
            parents.clear();
            for (outcome, program) in compiler.compile(&batch, work)?.into_iter().zip(batch) {
                work.programs += 1;
                work.refused += u64::from(matches!(outcome, Outcome::Refused(_)));
                let is_new = matches!(&outcome, Outcome::Compiled(code) if seen.add(code));
                match outcome.failure(&verdict::testing(self.settings.trials)) {
                    Err(reason) => work.leave_out(reason),
                    Ok(None) => parents.extend((is_new && program.instructions() <= MAX_PARENT).then_some(program)),
                    Ok(Some(failure)) => {
                        let features = failure.features(compiler, &program, &outcome);
                        let options = verdict::retesting(self.settings.trials);
                        let shrinker = Shrinker { compiler, version: &self.version, failure, options };
                        suspects.push(Suspect::new(features, move |work| shrinker.case(&program, work)));
                    }
                }
            }
        }
        work.cover(OPCODES, seen.opcodes);
        work.cover(PAIRS, seen.pairs.into_iter().map(|pair| pair.join(" ")));
        Ok(suspects)
    }
}

#[derive(Default)]
struct Coverage {
    opcodes: FxHashSet<&'static str>,
    /// The second reads a register that the first had as its first operand.
    pairs: FxHashSet<[&'static str; 2]>,
}

impl Coverage {
    /// Whether the code has anything new.
    fn add(&mut self, code: &Compiled) -> bool {
        let (before, mut writers) = (self.opcodes.len() + self.pairs.len(), FxHashMap::default());
        let register = |operand: &Operand| match operand.kind {
            OperandKind::Regs(range) => Some(range.first),
            OperandKind::Half { reg, .. } => Some(reg),
            _ => None,
        };
        for instruction in code.instructions() {
            self.opcodes.insert(instruction.mnemonic);
            let sources = instruction.operands.iter().skip(1).filter_map(register);
            self.pairs.extend(sources.filter_map(|reg| Some([*writers.get(&reg)?, instruction.mnemonic])));
            writers.extend(instruction.operands.first().and_then(register).map(|reg| (reg, instruction.mnemonic)));
        }
        self.opcodes.len() + self.pairs.len() > before
    }
}
