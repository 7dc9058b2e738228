//! An instruction that stands for two may promise only what both did, and one that is speculated, nothing.

use rustc_hash::{FxHashMap, FxHashSet};

use super::LICENCES;
use super::instructions::{fingerprint, holds_of_instruction};
use crate::address_space::{CONSTANT, CONSTANT_32};
use crate::{Body, Flags, Instruction, Opcode, Prim};

/// More instructions than this that look alike are not compared with each other.
const MAX_TWINS: usize = 64;

/// Instructions that compute the same, each with its block.
type Twins<'b> = Vec<(usize, &'b Instruction)>;

/// A promise of AFTER's that some of BEFORE's like instructions lacked, where fewer of AFTER's do.
pub fn unshared_promise(bodies: [&Body; 2]) -> Option<String> {
    let [old, new] = bodies.map(twins);
    bodies[1].instructions.iter().find_map(|merged| {
        let key = fingerprint(merged, bodies[1]);
        let (old, new) = (old.get(&key).filter(|it| (2..=MAX_TWINS).contains(&it.len()))?, new.get(&key)?);
        let is_unshared = |makes: &dyn Fn(&Instruction) -> bool| {
            let is_covered = |block| old.iter().any(|&(other, it)| (other == block || other == 0) && makes(it));
            let lacking = old.iter().filter(|&&(block, it)| !makes(it) && !is_covered(block)).count();
            old.iter().any(|(_, it)| makes(it)) && new.iter().filter(|(_, it)| !makes(it)).count() < lacking
        };
        let mut licences = LICENCES.into_iter().filter(|&(_, flag)| merged.has(flag));
        let mut metadata = merged
            .attributes
            .keys()
            .filter(|name| name.starts_with('!') && !holds_of_instruction(name, merged, bodies[1]));
        let implies_type = |it: &Instruction| it.facts.alias_tags.implies_type_of(&merged.facts.alias_tags);
        let name = (licences.find(|&(_, flag)| is_unshared(&|it| it.has(flag))).map(|(name, _)| name))
            .or_else(|| metadata.find(|&name| is_unshared(&|it| it.attributes.contains_key(name))).map(String::as_str))
            .or_else(|| is_unshared(&implies_type).then_some("!tbaa"))?;
        Some(format!("has `{name:.80}` on an instruction that stands for one of BEFORE's without it"))
    })
}

/// Metadata of a load that AFTER always makes, and BEFORE only on some paths.
pub fn speculated_promise(bodies: [&Body; 2]) -> Option<String> {
    let [old, new] = bodies.map(twins);
    let is_mutable =
        |it: &Instruction| !matches!(it.operands[0].ty.prim(), Some(Prim::Pointer(CONSTANT | CONSTANT_32)));
    let loads = bodies[1].instructions.iter().filter(|it| it.opcode == Opcode::Load && is_mutable(it));
    loads.flat_map(|load| load.attributes.keys().map(move |name| (load, name))).find_map(|(load, name)| {
        let is_unchecked = name.starts_with('!') && !holds_of_instruction(name, load, bodies[1]);
        (is_unchecked && !load.has(Flags::NOCLOBBER)).then_some(())?;
        let key = fingerprint(load, bodies[1]);
        let is_always_made = |twins: &Twins, body| {
            let promising = twins.iter().filter(|(_, it)| it.attributes.contains_key(name));
            !returns_without(body, promising.map(|&(block, _)| block).collect())
        };
        (is_always_made(new.get(&key)?, bodies[1]) && !is_always_made(old.get(&key)?, bodies[0]))
            .then(|| format!("keeps `{name:.80}` on a load that it speculates"))
    })
}

/// Whether some path to a return goes through none of these blocks.
fn returns_without(body: &Body, mut closed: FxHashSet<usize>) -> bool {
    let mut worklist = vec![0];
    while let Some(block) = worklist.pop() {
        match body.instructions[body.blocks[block].clone()].last().map(|it| &it.opcode) {
            _ if !closed.insert(block) => {}
            Some(Opcode::Branch(targets)) => worklist.extend(targets),
            Some(Opcode::Return) => return true,
            _ => {}
        }
    }
    false
}

fn twins(body: &Body) -> FxHashMap<u64, Twins<'_>> {
    let (users, mut twins) = (body.users(), FxHashMap::<_, Twins>::default());
    for (block, range) in body.blocks.iter().enumerate() {
        for it in &body.instructions[range.clone()] {
            let is_live = it.has_effect() || it.result.is_none_or(|local| !users[local].is_empty());
            if is_live && !matches!(it.opcode, Opcode::Phi(_) | Opcode::Branch(_)) {
                twins.entry(fingerprint(it, body)).or_default().push((block, it));
            }
        }
    }
    twins
}
