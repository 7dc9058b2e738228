//! Which faults a rewrite added.
//!
//! Registers are renamed and instructions replaced, so faults cannot be matched by place. Each fault of the original
//! excuses one of the rewrite, of the same cause and from a producer that looks the same but for its registers. A
//! producer that the rewrite made or changed may take any excuse of its cause that is left.

use std::collections::{BTreeMap, BTreeSet};

use waveproof_asm::opcode::{Counter, Trait, Wait};
use waveproof_asm::{Function, Module, OperandKind};
use waveproof_reg::Reg;

use super::flight::is_barrier;
use super::graph::with_callees;
use super::machine_instr::MachineInstr;
use super::search::findings;
use super::{Cause, Hazard, Use, flat_lds, order};

#[derive(Clone, Debug, Default)]
pub struct Comparison {
    /// The rewrite's own faults, in the order of their consumers.
    pub added: Vec<Hazard>,
    /// Those that the original has too.
    pub shared: Vec<Hazard>,
    /// The faults of the original and of the rewrite that excuse one another, where branches choose which are met. Each
    /// of the rewrite's is its own on an input that meets none of the original's.
    pub on_some_paths: [Vec<Hazard>; 2],
}

/// Sorts the faults of a rewrite. `is_observed` says which registers matter if it runs off its end.
///
/// Beyond [`faults`](super::faults), it is a fault to leave in flight at a barrier or at the end what the original did
/// not, and to drop a wait that kept a store ahead of a later access.
pub fn compare(
    before: (&Module, &Function),
    after: (&Module, &Function),
    is_observed: &dyn Fn(Reg) -> bool,
) -> Comparison {
    let mut comparison = Comparison { added: order::lost(before, after), ..Comparison::default() };
    let (original, rewrite) = (before, after);
    let mut after = Side::new(rewrite);
    after.faults.retain(|it| !matches!(it.cause, Cause::InFlight(_, Use::End)) || it.reg.is_none_or(is_observed));
    if after.faults.is_empty() {
        return comparison;
    }
    let mut before = Side::new(original);
    // A load that the original takes to be global excuses none that it does not.
    before.faults.retain(|it| !it.is_doubtful);
    if !flat_lds::loses_waits(original, rewrite, &after.faults) {
        after.faults.retain(|it| !it.is_doubtful);
    }
    let (excused, is_left_to_later) = (excused(&before, &after), left_to_later_pass(&before, &after));
    let has_branch = before.instrs().any(|instr| instr.is_branch());
    for ((fault, is_excused), is_left) in after.faults.into_iter().zip(excused).zip(is_left_to_later) {
        if !is_excused && !is_left {
            comparison.added.push(fault);
        } else if !fault.is_relative() {
            comparison.on_some_paths[1].extend((has_branch && !is_left).then(|| fault.clone()));
            comparison.shared.push(fault);
        }
    }
    if !comparison.on_some_paths[1].is_empty() {
        comparison.on_some_paths[0] = before.faults.into_iter().filter(|it| !it.is_relative()).collect();
    }
    comparison.added.sort_by_key(|fault| fault.consumer);
    comparison
}

/// A cause, less what a rewrite may change without making anything worse.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    Load(Counter),
    Hazard(&'static str),
}

impl Class {
    fn of(fault: &Hazard) -> Class {
        match fault.cause {
            Cause::InFlight(counter, _) => Class::Load(counter),
            Cause::WaitStates(rule) | Cause::Forbidden(rule) => Class::Hazard(rule),
        }
    }
}

struct Side<'m> {
    module: &'m Module,
    functions: Vec<&'m Function>,
    faults: Vec<Hazard>,
}

impl<'m> Side<'m> {
    fn new((module, function): (&'m Module, &'m Function)) -> Side<'m> {
        let functions = with_callees(module, function);
        Side { module, faults: findings(module, &functions), functions }
    }

    fn instrs(&self) -> impl Iterator<Item = MachineInstr<'m>> {
        self.functions
            .iter()
            .flat_map(|function| function.range.clone())
            .map(|index| MachineInstr::new(self.module, index))
    }

    /// An instruction without its registers.
    fn shape(&self, index: Option<usize>) -> String {
        let Some(instruction) = index.map(|index| &self.module.instructions[index]) else { return String::new() };
        let fields = instruction.operands.iter().map(|it| &it.kind).filter(|it| matches!(it, OperandKind::Field(_)));
        format!("{} {:?} {:?}", instruction.mnemonic, instruction.modifiers, fields.collect::<Vec<_>>())
    }

    fn shapes(&self) -> BTreeMap<String, usize> {
        tally(self.instrs().map(|instr| self.shape(Some(instr.index))))
    }

    /// Each barrier's number, by its instruction.
    fn barriers(&self) -> BTreeMap<usize, usize> {
        self.instrs().filter(is_barrier).map(|instr| instr.index).zip(0..).collect()
    }

    /// The faults that are a use of a register, with their numbers. A load counts once, however many paths use it.
    fn uses(&self) -> impl Iterator<Item = (Vec<usize>, &Hazard)> {
        let mut groups = BTreeMap::new();
        for (number, fault) in self.faults.iter().enumerate() {
            if !matches!(fault.cause, Cause::InFlight(_, Use::End | Use::Barrier { .. })) {
                groups.entry((Class::of(fault), fault.producer, fault.reg)).or_insert((vec![], fault)).0.push(number);
            }
        }
        groups.into_values()
    }
}

/// Code that is written without any waits on both sides leaves them to a later pass.
fn left_to_later_pass(before: &Side, after: &Side) -> Vec<bool> {
    let neither_has =
        |is_wait: fn(&MachineInstr) -> bool| !before.instrs().chain(after.instrs()).any(|instr| is_wait(&instr));
    let no_waits = neither_has(|instr| instr.is_wait() && !is_spacer(instr));
    let no_spacers = neither_has(is_spacer);
    let broken: BTreeSet<Class> = before.faults.iter().filter(|it| !it.is_relative()).map(Class::of).collect();
    let omits_waits = no_waits && broken.iter().any(|class| matches!(class, Class::Load(_)));
    let is_left = |fault: &Hazard| match Class::of(fault) {
        Class::Load(_) => omits_waits,
        hazard => no_spacers && fault.cure.is_some() && broken.contains(&hazard),
    };
    after.faults.iter().map(is_left).collect()
}

/// For each fault of `after`, whether `before` is no better.
fn excused(before: &Side, after: &Side) -> Vec<bool> {
    let mut excused = excused_at_barriers_and_end(before, after);
    let mut alike = tally(before.uses().map(|(_, it)| (Class::of(it), before.shape(it.producer))));
    let mut spare = tally(before.uses().map(|(_, it)| Class::of(it)));
    let (exact, rest): (Vec<_>, Vec<_>) = after.uses().partition(|(_, it)| {
        take(&mut alike, &(Class::of(it), after.shape(it.producer))) && take(&mut spare, &Class::of(it))
    });
    let shapes = [before.shapes(), after.shapes()];
    let loose = rest.into_iter().filter(|(_, it)| {
        let shape = after.shape(it.producer);
        shapes[0].get(&shape) != shapes[1].get(&shape) && take(&mut spare, &Class::of(it))
    });
    exact.into_iter().chain(loose).flat_map(|(numbers, _)| numbers).for_each(|number| excused[number] = true);
    excused
}

/// Observed registers keep their names, and barriers their order, so these faults can be matched by place.
fn excused_at_barriers_and_end(before: &Side, after: &Side) -> Vec<bool> {
    let barriers = [before.barriers(), after.barriers()];
    let number = |side: usize, fault: &Hazard| {
        barriers[side].get(&fault.consumer).copied().filter(|_| barriers[0].len() == barriers[1].len())
    };
    let at_barriers: BTreeSet<_> = before.faults.iter().map(|it| (it.cause, number(0, it))).collect();
    let is_end = |fault: &&Hazard| matches!(fault.cause, Cause::InFlight(_, Use::End));
    let at_end: BTreeSet<_> = before.faults.iter().filter(is_end).map(|it| it.reg).collect();
    let is_excused = |fault: &Hazard| match fault.cause {
        Cause::InFlight(_, Use::End) => at_end.contains(&fault.reg),
        Cause::InFlight(_, Use::Barrier { .. }) => {
            barriers[0].is_empty() || at_barriers.contains(&(fault.cause, number(1, fault)))
        }
        _ => false,
    };
    after.faults.iter().map(is_excused).collect()
}

fn is_spacer(instr: &MachineInstr) -> bool {
    instr.is(Trait::ScalarNop) || instr.is(Trait::VectorNop) || instr.opcode.wait == Some(Wait::Dependencies)
}

fn tally<K: Ord>(keys: impl Iterator<Item = K>) -> BTreeMap<K, usize> {
    let mut counts = BTreeMap::new();
    keys.for_each(|key| *counts.entry(key).or_default() += 1);
    counts
}

/// Uses up one of a key's count, if any is left.
fn take<K: Ord>(counts: &mut BTreeMap<K, usize>, key: &K) -> bool {
    counts.get_mut(key).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
}
