//! Finding the function that a user means.

use crate::asm::{Function, Module};
use crate::diagnostic::Diagnostic;

impl Module {
    /// The function with this name. Without a name: the only function, or else the only kernel.
    pub fn choose_function(&self, name: Option<&str>) -> Result<&Function, Diagnostic> {
        let is_wanted = |function: &&Function| match name {
            Some(_) => function.name.as_deref() == name,
            None => self.functions.len() == 1 || function.descriptor.is_some(),
        };
        let file = self.source.name();
        let problem = match (&self.functions.iter().filter(is_wanted).collect::<Vec<_>>()[..], name) {
            (&[function], _) => return Ok(function),
            _ if self.functions.is_empty() => return Err(Diagnostic::new(format!("{file} has no instructions"))),
            (_, Some(name)) => format!("{file} has no function `{name}`"),
            (_, None) => format!("{file} has several functions"),
        };
        Err(Diagnostic::new(problem).help(format!("choose with --function from {}", self.function_names())))
    }

    /// The first few names, for a message.
    pub fn function_names(&self) -> String {
        const SHOWN: usize = 8;
        let names =
            self.functions.iter().take(SHOWN).map(|function| function.name.as_deref().unwrap_or("a nameless snippet"));
        names.chain((self.functions.len() > SHOWN).then_some("...")).collect::<Vec<_>>().join(", ")
    }
}
