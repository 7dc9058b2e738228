//! Telling that a rewrite left a function as it was.

use crate::{Function, Instruction, Module, Opcode, Parameter};

/// Whether they are the same but for names and layout, and so are all that they name. Their callees must be inlined.
pub fn are_identical(modules: [&Module; 2], functions: [&Function; 2]) -> bool {
    let [Ok(before), Ok(after)] = functions.map(|it| it.body.as_ref()) else { return false };
    let headers = functions.map(|it| {
        let parameters: Vec<_> = it.parameters.iter().chain([&it.result]).map(nameless).collect();
        format!("{parameters:?} {:?} {:?}", it.attributes, it.required_group_size)
    });
    let is_same_global = |name: &&str| match modules.map(|it| it.globals.get(*name).zip(it.symbols.get(*name))) {
        [Some((old, was)), Some((new, is))] => {
            (&old.ty, old.align, &was.linkage, &was.definition) == (&new.ty, new.align, &is.linkage, &is.definition)
                && !was.definition.iter().any(|word| word.starts_with('@'))
        }
        _ => false,
    };
    let is_same = |(old, new)| text(old).is_some_and(|old| Some(old) == text(new));
    headers[0] == headers[1]
        && (&before.blocks, &before.definitions) == (&after.blocks, &after.definitions)
        && before.instructions.iter().zip(&after.instructions).all(is_same)
        && functions[0].named_globals().iter().all(is_same_global)
}

fn nameless(parameter: &Parameter) -> Parameter {
    Parameter { name: String::new(), ..parameter.clone() }
}

/// `None` if its meaning depends on more than itself.
fn text(instruction: &Instruction) -> Option<String> {
    let is_call = matches!(instruction.opcode, Opcode::Call(_)) && instruction.intrinsic().is_none();
    let has_metadata = !instruction.facts.alias_tags.is_empty()
        || instruction.facts.alias_tags.field_types.is_some()
        || instruction.attributes.values().any(|it| it.contains('!'))
        || instruction.operands.iter().any(|it| it.ty == crate::Type::Void);
    let mut bare = Instruction { offset: 0, ..instruction.clone() };
    bare.attributes.retain(|name, _| name != "tail" || !instruction.addresses().is_empty());
    (!is_call && !has_metadata).then(|| format!("{bare:?}"))
}
