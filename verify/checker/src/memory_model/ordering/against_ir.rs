//! The order that the atomics, fences and volatile accesses of IR ask for, by the target's table.

use std::ops::Range;
use std::sync::OnceLock;

use waveproof_ir::address_space::{CONSTANT, CONSTANT_32};
use waveproof_ir::{Flags, Function, Instruction, Opcode, Prim, Scope, Synchronization};
use waveproof_sim::memory::Footprint;
use waveproof_sim::target::Feature;
use waveproof_sim::uop::Space;

use super::Sides;
use super::ir_walk::Walk;
use super::lapse::Lapse;
use super::matching::{Matcher, Wanted};
use super::scalar_loads::Exposure;
use super::timeline::{Role, Timeline, roles};
use crate::contract::Kind;
use crate::memory_model::table::Rules;

/// What an instruction of the IR asks for.
pub struct Fact {
    pub synchronization: Option<Synchronization>,
    pub is_fence: bool,
    pub is_volatile: bool,
    /// It loads what nothing writes, and so may be anywhere.
    pub is_steady: bool,
    /// It is an update that changes nothing and releases nothing, which LLVM makes an atomic load.
    pub may_be_load: bool,
    pub exposure: OnceLock<Exposure>,
}

pub struct Stated {
    pub facts: Vec<Fact>,
    pub rules: Rules,
    /// A kernel's scalar cache starts empty. A function's has whatever its caller left there.
    pub has_caller: bool,
    sees_lds: bool,
    /// LLVM lets a gfx9 kernel end with a write-back in flight, which nothing can then overtake.
    pub awaits_last_write_back: bool,
}

impl Stated {
    /// `None` if it asks for nothing.
    pub fn of(sides: Sides, function: &Function, rules: Rules) -> Option<Stated> {
        let is_one_wave = function.is_one_wave(sides.contract.target.wave());
        let fact = |(at, it): (usize, &Instruction)| {
            let mut synchronization = it.synchronization();
            for own in synchronization.iter_mut().filter(|own| is_one_wave && own.scope == Scope::Workgroup) {
                own.scope = Scope::Wavefront;
            }
            let is_constant = matches!(
                it.addresses().last().and_then(|it| it.ty.prim()),
                Some(Prim::Pointer(CONSTANT | CONSTANT_32))
            );
            Fact {
                synchronization,
                is_fence: it.opcode == Opcode::Fence,
                is_volatile: it.has(Flags::VOLATILE) && matches!(it.opcode, Opcode::Load | Opcode::Store),
                is_steady: is_constant || it.has(Flags::INVARIANT) || sides.memory.aliasing(0).is_invariant(at),
                may_be_load: is_idempotent(it) && synchronization.is_some_and(|it| !it.releases),
                exposure: OnceLock::new(),
            }
        };
        let facts: Vec<Fact> = function.body.as_ref().ok()?.instructions.iter().enumerate().map(fact).collect();
        let has_caller = sides.contract.kind == Kind::Function && !function.convention.is_shader();
        let has_scalar_access = || {
            let roles = sides.subjects[1].as_assembly().map(|code| roles(code, &sides.programs[1])).unwrap_or_default();
            roles.values().any(|it| matches!(it, Role::Access { is_scalar: true, .. }))
        };
        let asks =
            facts.iter().any(|it| it.synchronization.is_some() || it.is_volatile) || has_caller && has_scalar_access();
        let awaits_last_write_back = has_caller || sides.contract.target.has(Feature::Vscnt);
        asks.then_some(Stated { awaits_last_write_back, facts, rules, has_caller, sees_lds: !sides.memory.ignores_lds })
    }

    pub fn lapse(
        &self,
        sides: Sides,
        before: &Footprint,
        after: &Timeline,
        lane: usize,
        steady: &[Range<u64>],
    ) -> Option<Lapse> {
        let mut wanted = Wanted::all(before, lane);
        wanted.retain(|it| it.instruction() < self.facts.len() && (self.sees_lds || it.access.space != Space::Lds));
        for it in wanted.iter_mut().filter(|it| !it.access.uniform) {
            let fact = &self.facts[it.instruction()];
            let is_kept = fact.is_volatile || fact.synchronization.is_some_and(|it| !it.is_unordered);
            it.is_reserved = is_kept && !fact.may_be_load && !fact.is_steady && !it.is_within(steady);
        }
        let mut walk = Walk::new(self, sides, after, Matcher::new(&wanted, after, lane));
        let mut fences = before.fences.iter().filter(|it| it.lanes >> lane & 1 == 1).peekable();
        let mut go = || {
            for access in wanted.iter().map(Some).chain([None]) {
                while let Some(fence) = fences.next_if(|it| access.is_none_or(|access| it.time as usize <= access.time))
                {
                    walk.pass_barriers(fence.phase as usize)?;
                    (fence.effects as usize).checked_sub(1).into_iter().for_each(|at| walk.fence(at));
                }
                walk.pass_barriers(access.map_or(usize::MAX, |it| it.access.phase as usize))?;
                access.map_or(Ok(()), |it| walk.access(it, it.is_within(steady)))?;
            }
            walk.end()
        };
        go().err()
    }
}

fn is_idempotent(instruction: &Instruction) -> bool {
    let (Opcode::Atomic(name), Some(operand)) = (&instruction.opcode, instruction.operands.get(1)) else {
        return false;
    };
    let ones = operand.ty.prim().map_or(0, |prim| u128::MAX >> (128 - prim.bits().clamp(1, 128)));
    match name.as_str() {
        "add" | "sub" | "or" | "xor" => operand.constant() == Some(0),
        "and" => operand.constant().is_some_and(|bits| bits & ones == ones),
        _ => false,
    }
}
