//! The promises that instructions make: metadata, and the attributes of calls.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::is_checked;
use crate::{Attributes, Body, CallingConvention, Flags, Function, Instruction, Module, Opcode, Operand, Root, Value};

/// How deeply the operands of two instructions are compared.
const MAX_DEPTH: usize = 5;
/// The lifted program has their meaning for the function that it is of, but not for a call.
pub const EFFECTS: [&str; 7] = [
    "memory",
    "readnone",
    "readonly",
    "writeonly",
    "argmemonly",
    "inaccessiblememonly",
    "inaccessiblemem_or_argmemonly",
];

pub fn unchecked(modules: [&Module; 2], functions: [&Function; 2], bodies: [&Body; 2]) -> Option<String> {
    // An address that wraps is poison with either flag, and the size of its object is not known.
    if !addresses(bodies[0], false).is_disjoint(&(&addresses(bodies[1], true) - &addresses(bodies[0], true))) {
        return Some("adds `inbounds`".into());
    }
    let [old, new] = [0, 1].map(|side| {
        let own_and_inlined = functions[side].body.iter().chain([bodies[side]]);
        own_and_inlined.flat_map(|body| promises(modules[side], body)).collect::<BTreeSet<_>>()
    });
    let is_unclobbered =
        functions[1].convention == CallingConvention::Kernel && super::accesses::are_unclobbered(bodies[1]);
    new.difference(&old)
        .find(|(name, _)| !(is_unclobbered && *name == "!amdgpu.noclobber"))
        .map(|(name, _)| format!("has `{name:.80}` on an instruction where BEFORE has none"))
}

/// A hash of each `getelementptr` that does not wrap, and that is `inbounds` or is not.
fn addresses(body: &Body, are_inbounds: bool) -> BTreeSet<u64> {
    let is_wanted = |it: &&Instruction| {
        matches!(it.opcode, Opcode::Address(_))
            && it.has(Flags::NSW)
            && it.attributes.contains_key("inbounds") == are_inbounds
    };
    body.instructions.iter().filter(is_wanted).map(|it| fingerprint(it, body)).collect()
}

/// A hash of what an instruction computes.
pub fn fingerprint(instruction: &Instruction, body: &Body) -> u64 {
    let mut hasher = FxHasher::default();
    hash_instruction(instruction, body, MAX_DEPTH, &mut hasher);
    hasher.finish()
}

/// Each by name, with a hash of its value and of what the instruction computes.
fn promises<'b>(module: &Module, body: &'b Body) -> BTreeSet<(&'b str, u64)> {
    let mut promises = BTreeSet::new();
    for instruction in &body.instructions {
        let callee = if let Opcode::Call(name) = &instruction.opcode { module.function(name) } else { None };
        // What a callee says of itself is checked with it.
        let repeats = |said: Option<&Attributes>, name: &String, value| said.and_then(|it| it.get(name)) == Some(value);
        let own = instruction.attributes.iter().filter(|&(name, value)| {
            !repeats(callee.map(|it| &it.attributes), name, value)
                && !repeats(callee.map(|it| &it.result.attributes), name, value)
                && !holds_of_instruction(name, instruction, body)
        });
        let of_arguments = instruction.arguments.iter().enumerate().flat_map(|(position, argument)| {
            let parameter = callee.and_then(|it| Some(&it.parameters.get(position)?.attributes));
            let is_open = move |&(name, value): &(&String, &String)| {
                parameter.and_then(|it| it.get(name)) != Some(value)
                    && !holds_of_argument(name, value, position, instruction)
            };
            argument.attributes.iter().filter(is_open).map(move |it| (position, it))
        });
        for (position, (name, value)) in own.map(|it| (usize::MAX, it)).chain(of_arguments) {
            let mut hasher = FxHasher::default();
            (position, value).hash(&mut hasher);
            hash_instruction(instruction, body, MAX_DEPTH, &mut hasher);
            promises.insert((name.as_str(), hasher.finish()));
        }
    }
    promises
}

pub fn holds_of_instruction(name: &str, instruction: &Instruction, body: &Body) -> bool {
    let is_intrinsic = instruction.intrinsic().is_some();
    match name {
        "willreturn" | "nosync" | "speculatable" => is_intrinsic,
        "tail" => !may_reach_frame(instruction, body),
        "noalias" | "noreturn" => false,
        _ if EFFECTS.contains(&name) => is_intrinsic && instruction.result.is_some(),
        _ => is_checked(name),
    }
}

/// The attributes of a function's arguments are lost when it is inlined.
fn holds_of_argument(name: &str, value: &str, position: usize, call: &Instruction) -> bool {
    let length = call.operands.get(2).and_then(Operand::constant).filter(|_| !call.addresses().is_empty());
    let is_address = position < call.addresses().len();
    call.intrinsic().is_some()
        && match name {
            "nocapture" | "captures" => call.result.is_none(),
            "dereferenceable" => length.zip(value.parse().ok()).is_some_and(|(length, size)| length >= size),
            "readonly" | "writeonly" | "readnone" => !is_address || name == ["writeonly", "readonly"][position],
            "noalias" => !call.calls("memmove"),
            "returned" => false,
            _ => is_checked(name),
        }
}

/// Whether a callee may access one of its caller's allocas.
fn may_reach_frame(call: &Instruction, body: &Body) -> bool {
    let is_own = |it: &Operand| body.roots(it).iter().any(|root| matches!(root, Root::Alloca(_)));
    let lets_escape = |it: &Instruction| match it.opcode {
        Opcode::Store | Opcode::Atomic(_) | Opcode::CompareExchange => it.operands[1..].iter().any(is_own),
        Opcode::Cast("ptrtoint") | Opcode::InsertElement | Opcode::InsertValue(_) => it.operands.iter().any(is_own),
        _ => false,
    };
    let is_intrinsic = call.intrinsic().is_some();
    let reached = if is_intrinsic { call.addresses() } else { &call.operands };
    let follows_others = !is_intrinsic || reached.iter().any(|it| body.roots(it).contains(&Root::Unknown));
    body.has_allocas() && (reached.iter().any(is_own) || follows_others && body.instructions.iter().any(lets_escape))
}

fn hash_instruction(instruction: &Instruction, body: &Body, depth: usize, hasher: &mut FxHasher) {
    match &instruction.opcode {
        Opcode::Phi(_) | Opcode::Branch(_) => return,
        opcode => format!("{opcode:?} {:?}", instruction.ty).hash(hasher),
    }
    for operand in instruction.operands.iter().take(4) {
        let operand = body.original(operand);
        match (&operand.value, body.definition(operand)) {
            (_, Some(_)) if depth == 0 => {}
            (_, Some(inner)) => hash_instruction(inner, body, depth - 1, hasher),
            (Value::Expression(inner), _) => hash_instruction(inner, body, depth, hasher),
            (value, _) => format!("{value:?}").hash(hasher),
        }
    }
}
