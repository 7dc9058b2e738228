//! Applying the hazard table: instructions that follow one another more closely than hardware can handle.

use waveproof_asm::opcode::Trait;
use waveproof_asm::target::Feature;

use super::graph::{Graph, Pending, State};
use super::hazard::assemble;
use super::machine_instr::MachineInstr;
use super::resource::ResourceSet;
use super::roles::half;
use super::rule::{Cure, Encounter, Role, Rule, Window};
use super::{Cause, Hazard, matrix, rules};

/// A rule's number, the half of a register that its producer wrote if it named one, and the producer's passes. Where
/// paths join, a later producer thus does not hide one that takes longer.
type RuleKey = (usize, Option<bool>, u8);

/// [`Encounter::between`] is left empty over a longer distance, which keeps the analysis linear.
const MAX_BETWEEN: usize = 64;

pub(super) fn faults(graph: &Graph) -> Vec<Hazard> {
    let occurs = |role: Role| graph.instrs.iter().any(role.0);
    let applies = |rule: &&Rule| rule.targets.include(graph.target) && occurs(rule.consumer) && occurs(rule.producer);
    let rules: Vec<&Rule> = rules::RULES.iter().filter(applies).collect();
    if rules.is_empty() {
        return Vec::new();
    }
    let primed_by_others = |others_ran: bool| {
        let all = |rule: &&Rule| others_ran && rule.primer.is_some_and(|primer| primer.is_lasting);
        rules.iter().map(|rule| if all(rule) { ResourceSet::ALL } else { ResourceSet::NONE }).collect()
    };
    graph.solve(
        State { pending: Vec::new(), primed: primed_by_others(graph.is_callable) },
        |state: &mut State<RuleKey>, at, faults| {
            let Some(instr) = graph.instrs.get(at) else { return };
            for (kind, rule) in rules.iter().enumerate() {
                if state.pending.iter().any(|it| it.kind.0 == kind) {
                    faults.extend(consume(graph, at, rule, kind, state));
                    age(instr, rule, kind, state);
                }
                produce(instr, at, rule, kind, state);
            }
            if instr.is_call() {
                *state = State { pending: Vec::new(), primed: primed_by_others(true) };
            }
        },
    )
}

/// Each producer is held against its first consumer only.
fn consume(graph: &Graph, at: usize, rule: &Rule, kind: usize, state: &mut State<RuleKey>) -> Vec<Hazard> {
    let consumer = &graph.instrs[at];
    let resources = rule.consumer.resources(consumer);
    let is_hit = |pending: &mut Pending<RuleKey>| {
        let Some(from) = pending.producer.filter(|_| pending.kind.0 == kind && resources.has(pending.resource)) else {
            return false;
        };
        let between = (at <= from + MAX_BETWEEN).then(|| graph.between(from, at)).flatten().unwrap_or_default();
        let producer = &graph.instrs[from];
        wait_states_needed(rule, producer, consumer).is_none_or(|needed| pending.age < needed)
            && (rule.only_if)(&Encounter { producer, consumer, age: pending.age, between })
    };
    let fault = |pending: Pending<RuleKey>| Hazard {
        reg: pending.resource.reg(),
        cure: (pending.producer.and_then(|from| cure(rule, &graph.instrs[from], consumer, pending.age)))
            .map(|cure| assemble(&cure, graph.target)),
        is_disputed: rule.is_disputed,
        ..Hazard::new(
            Cause::WaitStates(rule.name),
            consumer.index,
            pending.producer.map(|from| graph.instrs[from].index),
        )
    };
    state.pending.extract_if(.., is_hit).map(fault).collect()
}

fn age(instr: &MachineInstr, rule: &Rule, kind: usize, state: &mut State<RuleKey>) {
    let is_closed = (rule.closed_by)(instr);
    state.pending.retain_mut(|pending| {
        if pending.kind.0 != kind || is_closed {
            return pending.kind.0 != kind;
        }
        let (passed, length) = match rule.window {
            Window::WaitStates(length) => (wait_states(instr), length),
            Window::Passes(_) => (wait_states(instr), matrix::LONGEST),
            Window::Valus(length) => (instr.is_valu().into(), length),
            Window::ValusOrTwoTranscendentals(length) => {
                pending.transcendentals += u8::from(instr.is(Trait::Transcendental));
                (instr.is_valu().into(), length)
            }
            Window::UntilRewritten => return !(instr.may_touch_sgprs() && instr.writes().has(pending.resource)),
            Window::Forever => return true,
        };
        pending.age += passed;
        pending.age < length && pending.transcendentals < 2
    });
}

fn produce(instr: &MachineInstr, at: usize, rule: &Rule, kind: usize, state: &mut State<RuleKey>) {
    let mut resources = rule.producer.resources(instr);
    if let Some(primer) = rule.primer {
        let (earlier, own) = (state.primed[kind], primer.role.resources(instr));
        resources = resources & if primer.is_lasting { earlier | own } else { earlier };
        let undone = if earlier == ResourceSet::NONE { earlier } else { (primer.undone_by)(instr) };
        state.primed[kind] = (earlier - undone) | own;
    }
    if resources != ResourceSet::NONE {
        let half = half(instr, 0).map(|(_, is_high)| is_high);
        state.pending.retain(|it| (it.kind.0, it.kind.1) != (kind, half) || !resources.has(it.resource));
        state.begin((kind, half, matrix::passes(instr)), resources, Some(at));
    }
}

fn wait_states(instr: &MachineInstr) -> u8 {
    if instr.is(Trait::ScalarNop) { 1 + (instr.last_field().unwrap_or(0) & instr.target().nop_mask()) as u8 } else { 1 }
}

fn wait_states_needed(rule: &Rule, producer: &MachineInstr, consumer: &MachineInstr) -> Option<u8> {
    match rule.window {
        Window::WaitStates(length) => Some(length),
        Window::Passes(length) => Some(length(producer, consumer)),
        _ => None,
    }
}

/// One `s_nop` may be too few.
fn cure(rule: &Rule, producer: &MachineInstr, consumer: &MachineInstr, age: u8) -> Option<String> {
    Some(match (rule.cure, wait_states_needed(rule, producer, consumer)) {
        (Cure::None, _) => return None,
        (Cure::Nops, Some(length)) => {
            format!("s_nop {}", i64::from(length - age - 1).min(consumer.target().nop_mask()))
        }
        (Cure::Nops, _) => unreachable!("only wait states are cured by s_nop"),
        (Cure::Drain(counter), _) if consumer.target().has(Feature::ExtendedWaitCounts) => {
            format!("s_wait_alu {counter}(0)")
        }
        (Cure::Drain(counter), _) => format!("s_waitcnt_depctr {counter}(0)"),
        (Cure::Insert(text), _) => text.to_owned(),
        (Cure::IdleMove, _) => {
            let source =
                consumer.operand(1).iter().find_map(|resource| resource.reg()).expect("a permlane reads a VGPR");
            format!("v_mov_b32 {source}, {source}")
        }
    })
}
