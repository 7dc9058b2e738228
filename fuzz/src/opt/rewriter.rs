//! The optimizer under test: ours, or any command.

use std::collections::BTreeSet;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use waveproof_optimizer::{Optimizer, Options};
use waveproof_sim::asm::Module;
use waveproof_sim::diagnostic::Diagnostic;
use waveproof_verify::contract::Request;
use waveproof_verify::rules::optimize;

use crate::Result;
use crate::campaign::{Kind, Work};
use crate::tool::{self, End};

pub enum Rewritten {
    /// With the names of the rules that fired, where those are known.
    Text(String, BTreeSet<String>),
    Failed(Kind, String),
}

/// Every rewrite is applied on its rule's word.
pub fn by_optimizer(optimizer: &Optimizer, module: &Module, request: &Request) -> Rewritten {
    match catch_unwind(AssertUnwindSafe(|| optimize(optimizer, module, None, request, &Options::default()))) {
        Ok(Ok(outcome)) => {
            let rules = outcome.steps().map(|step| step.rule.clone()).collect();
            Rewritten::Text(outcome.text, rules)
        }
        Ok(Err(error)) => Rewritten::Failed(Kind::Crash, error.message().to_owned()),
        Err(panic) => {
            let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Rewritten::Failed(Kind::Crash, format!("panic: {}", message.unwrap_or("")))
        }
    }
}

/// A program that prints the rewritten assembly.
#[derive(Clone, Debug)]
pub struct External {
    pub program: String,
    /// In these, `{}` stands for the input's file, and `{mcpu}` for its processor. The input is on stdin too.
    pub arguments: Vec<String>,
    pub time_limit: Duration,
}

impl External {
    fn arguments(&self, file: &str, module: &Module) -> Vec<String> {
        self.arguments.iter().map(|word| word.replace("{mcpu}", module.target.name()).replace("{}", file)).collect()
    }

    /// For a shell, from `before.s` to `new.s`.
    pub(super) fn command(&self, module: &Module) -> String {
        let words = [tool::anchored(&self.program)].into_iter().chain(self.arguments("before.s", module));
        format!("{} < before.s > new.s", tool::quoted(words))
    }

    pub(super) fn rewrite(&self, module: &Module, work: &mut Work) -> Result<Rewritten> {
        let text = module.source.text();
        let file = tempfile::NamedTempFile::with_suffix(".s")
            .and_then(|mut file| file.write_all(text.as_bytes()).map(|()| file));
        let file = file.map_err(|error| Diagnostic::new(format!("cannot write a temporary file: {error}")))?;
        let name = file.path().display().to_string();
        let ran = tool::run(&self.program, &self.arguments(&name, module), text, self.time_limit, work)?;
        Ok(match ran.end {
            End::TimedOut | End::Flooded => Rewritten::Failed(Kind::Hang, "it does not finish in time".into()),
            End::Exited(status) if status.success() => Rewritten::Text(ran.output, BTreeSet::new()),
            End::Exited(status) => Rewritten::Failed(
                Kind::Crash,
                format!("{}\n{status}", ran.errors.replace(&name, "before.s")).trim().into(),
            ),
        })
    }
}
