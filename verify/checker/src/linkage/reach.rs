//! The symbols that a function can get to.

use std::collections::BTreeSet;

use waveproof_sim::asm::{Definition, Instruction, plain_name};

use crate::Assembly;

/// Those that it names, and in turn those that their code or their contents name. Its own labels are not among them.
pub fn named_by(code: Assembly) -> BTreeSet<String> {
    let module = code.module;
    let (mut found, mut waiting): (BTreeSet<&str>, Vec<&str>) = (BTreeSet::new(), names(code.instructions()).collect());
    while let Some(name) = waiting.pop() {
        let symbol = module.linkage.symbols.get(name);
        if symbol.is_none() && !module.externals.contains_key(name) || !found.insert(name) {
            continue;
        }
        let Some(symbol) = symbol else { continue };
        waiting.extend(symbol.pointers.values().map(|it| it.symbol.as_str()));
        match &symbol.definition {
            Some(Definition::Alias(target)) => waiting.push(&target.symbol),
            Some(Definition::Expression(text)) => waiting.extend(words(text)),
            Some(Definition::Code) => {
                let index = module.function_of_symbol(name);
                let bodies = index.map(|index| module.instructions_of(&module.functions[index]));
                waiting.extend(bodies.into_iter().flat_map(names));
            }
            _ => {}
        }
    }
    found.into_iter().map(|name| plain_name(name).to_owned()).collect()
}

/// The same, with its own symbol and its descriptor's.
pub fn needed_by(code: Assembly) -> BTreeSet<String> {
    let own = code.function.name.iter().flat_map(|name| [name.clone(), format!("{name}.kd")]);
    named_by(code).into_iter().chain(own).collect()
}

fn names(instructions: &[Instruction]) -> impl Iterator<Item = &str> {
    instructions.iter().flat_map(Instruction::symbols).flat_map(words)
}

/// Every piece of an expression that may be a name.
fn words(expression: &str) -> impl Iterator<Item = &str> {
    let is_operator = |it: char| !(it.is_alphanumeric() || "_.$".contains(it));
    expression.split(is_operator).chain(expression.split('"').skip(1).step_by(2)).filter(|it| !it.is_empty())
}
