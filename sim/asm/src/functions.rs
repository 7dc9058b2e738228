//! Finding a module's functions and instructions.

use crate::diagnostic::{Diagnostic, SourceLocation};
use crate::{Function, Instruction, Module};

impl Module {
    /// An empty file is more likely a failed build than a program, so no command takes one.
    pub fn require_instructions(&self) -> Result<(), Diagnostic> {
        if !self.instructions.is_empty() {
            return Ok(());
        }
        let error = Diagnostic::new(format!("{} has no instructions", self.source.name()));
        Err(error.help("for a program that does nothing, write `s_nop 0`"))
    }

    /// The function with this name. Without a name: the only function, or else the only kernel.
    pub fn choose_function(&self, name: Option<&str>) -> Result<&Function, Diagnostic> {
        self.require_instructions()?;
        let is_wanted = |function: &&Function| match name {
            Some(_) => function.name.as_deref() == name,
            None => self.functions.len() == 1 || function.descriptor.is_some(),
        };
        let file = self.source.name();
        let problem = match (&self.functions.iter().filter(is_wanted).collect::<Vec<_>>()[..], name) {
            (&[function], _) => return Ok(function),
            (_, Some(name)) => format!("{file} has no function `{name}`"),
            (_, None) => format!("{file} has several functions"),
        };
        Err(Diagnostic::new(problem).help(format!("choose with --function from {}", self.function_names())))
    }

    pub fn instructions_of(&self, function: &Function) -> &[Instruction] {
        &self.instructions[function.range.clone()]
    }

    /// Where an instruction stands, unless the index is that of no instruction.
    pub fn location(&self, instruction: usize) -> Option<SourceLocation> {
        Some(self.source.location(self.instructions.get(instruction)?.span.start))
    }

    /// The index of the function that has this instruction.
    pub fn function_containing(&self, instruction: usize) -> Option<usize> {
        let index = self.functions.partition_point(|function| function.range.end <= instruction);
        self.functions.get(index)?.range.contains(&instruction).then_some(index)
    }

    /// The index of the function that a symbol names, with or without a relocation, as in `f@rel32@lo+4`. Any label of
    /// its first instruction will do.
    pub fn function_of_symbol(&self, symbol: &str) -> Option<usize> {
        let start = *self.labels.get(symbol.split('@').next()?)?;
        self.function_containing(start).filter(|&index| self.functions[index].range.start == start)
    }

    /// The index of the instruction at an address, or the index after the one that ends there. It is likeliest in the
    /// function of the instruction `near`.
    pub fn instruction_at(&self, address: u64, near: usize) -> Option<usize> {
        let search = |function: &Function| {
            let index =
                function.range.start + self.addresses[function.range.clone()].partition_point(|&at| at < address);
            let starts_there = index < function.range.end && self.addresses[index] == address;
            let ends_there = |last: usize| self.addresses[last] + u64::from(self.instructions[last].size) == address;
            (starts_there || index > function.range.start && ends_there(index - 1)).then_some(index)
        };
        self.function_containing(near)
            .map(|own| &self.functions[own])
            .into_iter()
            .chain(&self.functions)
            .find_map(search)
    }

    /// The first few names, for a message.
    pub fn function_names(&self) -> String {
        const SHOWN: usize = 8;
        let names =
            self.functions.iter().take(SHOWN).map(|function| function.name.as_deref().unwrap_or("a nameless snippet"));
        names.chain((self.functions.len() > SHOWN).then_some("...")).collect::<Vec<_>>().join(", ")
    }
}
