//! Applying the hazard table: instructions that follow one another more closely than hardware can handle.

use waveproof_asm::target::{Generation, Target};

use super::graph::{Graph, Pending, State};
use super::places::Places;
use super::roles::half;
use super::step::Step;
use super::{Cause, Hazard, assemble, rules};

pub(super) struct Rule {
    pub name: &'static str,
    pub targets: fn(Target) -> bool,
    /// An instruction that must come first for the producer to count.
    pub primer: Option<Primer>,
    pub producer: Role,
    pub consumer: Role,
    pub window: Window,
    /// An instruction that closes the window early.
    pub closed_by: fn(&Step) -> bool,
    pub only_if: fn(&Encounter) -> bool,
    pub cure: Cure,
    /// Only some releases of LLVM avoid it.
    pub is_disputed: bool,
}

/// A rule's number, and the half of a register that its producer wrote, if it named one.
type Kind = (usize, Option<bool>);

/// Which instructions play a part, and with which of their places. The test is cheap, and the places may not be.
#[derive(Clone, Copy)]
pub(super) struct Role(pub fn(&Step) -> bool, pub fn(&Step) -> Places);

#[derive(Clone, Copy)]
pub(super) struct Primer {
    pub role: Role,
    /// The places that an instruction makes safe again.
    pub undone_by: fn(&Step) -> Places,
    /// Whether it counts however long ago it was: in the producer itself, or in a caller or callee.
    pub is_lasting: bool,
}

/// How much must come between producer and consumer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Window {
    /// Any instruction is one, and `s_nop N` is N + 1.
    WaitStates(u8),
    Valus(u8),
    /// So many VALU instructions, or two transcendental ones.
    ValusOrTwoTranscendentals(u8),
    /// No distance is enough, but a newer write of the register takes the producer's place.
    UntilRewritten,
    Forever,
}

#[derive(Clone, Copy)]
pub(super) enum Cure {
    Nops,
    /// A wait for this dependency counter to reach zero.
    Drain(&'static str),
    Insert(&'static str),
    /// A move of the consumer's source to itself.
    IdleMove,
    /// No instruction before the consumer helps.
    None,
}

/// A consumer within the window of a producer, on one of its places.
pub(super) struct Encounter<'a> {
    pub producer: &'a Step<'a>,
    pub consumer: &'a Step<'a>,
    pub age: u8,
    /// Empty if a branch is taken on the way.
    pub between: &'a [Step<'a>],
}

/// [`Encounter::between`] is left empty over a longer distance, which keeps the analysis linear.
const MAX_BETWEEN: usize = 64;

impl Role {
    fn places(self, step: &Step) -> Places {
        if self.0(step) { self.1(step) } else { Places::NONE }
    }
}

pub(super) fn faults(graph: &Graph) -> Vec<Hazard> {
    let occurs = |role: Role| graph.steps.iter().any(role.0);
    let applies = |rule: &&Rule| (rule.targets)(graph.target) && occurs(rule.consumer) && occurs(rule.producer);
    let rules: Vec<&Rule> = rules::RULES.iter().filter(applies).collect();
    if rules.is_empty() {
        return Vec::new();
    }
    let primed_by_others = |others_ran: bool| {
        let all = |rule: &&Rule| others_ran && rule.primer.is_some_and(|primer| primer.is_lasting);
        rules.iter().map(|rule| if all(rule) { Places::ALL } else { Places::NONE }).collect()
    };
    graph.solve(
        State { pending: Vec::new(), primed: primed_by_others(graph.is_callable) },
        |state: &mut State<Kind>, at, faults| {
            let Some(step) = graph.steps.get(at) else { return };
            for (kind, rule) in rules.iter().enumerate() {
                if state.pending.iter().any(|it| it.kind.0 == kind) {
                    faults.extend(consume(graph, at, rule, kind, state));
                    age(step, rule, kind, state);
                }
                produce(step, at, rule, kind, state);
            }
            if step.is_call() {
                *state = State { pending: Vec::new(), primed: primed_by_others(true) };
            }
        },
    )
}

/// Each producer is held against its first consumer only.
fn consume(graph: &Graph, at: usize, rule: &Rule, kind: usize, state: &mut State<Kind>) -> Vec<Hazard> {
    let consumer = &graph.steps[at];
    let places = rule.consumer.places(consumer);
    let is_hit = |pending: &mut Pending<Kind>| {
        let Some(from) = pending.producer.filter(|_| pending.kind.0 == kind && places.has(pending.place)) else {
            return false;
        };
        let between = (at <= from + MAX_BETWEEN).then(|| graph.between(from, at)).flatten().unwrap_or_default();
        (rule.only_if)(&Encounter { producer: &graph.steps[from], consumer, age: pending.age, between })
    };
    let fault = |pending: Pending<Kind>| Hazard {
        reg: pending.place.reg(),
        cure: cure(rule, consumer, pending.age).map(|cure| assemble(&cure, graph.target)),
        is_disputed: rule.is_disputed,
        ..Hazard::new(
            Cause::WaitStates(rule.name),
            consumer.index,
            pending.producer.map(|from| graph.steps[from].index),
        )
    };
    state.pending.extract_if(.., is_hit).map(fault).collect()
}

fn age(step: &Step, rule: &Rule, kind: usize, state: &mut State<Kind>) {
    let is_closed = (rule.closed_by)(step);
    state.pending.retain_mut(|pending| {
        if pending.kind.0 != kind || is_closed {
            return pending.kind.0 != kind;
        }
        let (passed, length) = match rule.window {
            Window::WaitStates(length) => (wait_states(step), length),
            Window::Valus(length) => (step.is_valu().into(), length),
            Window::ValusOrTwoTranscendentals(length) => {
                pending.transcendentals += u8::from(step.is_transcendental());
                (step.is_valu().into(), length)
            }
            Window::UntilRewritten => return !(step.may_touch_sgprs() && step.writes().has(pending.place)),
            Window::Forever => return true,
        };
        pending.age += passed;
        pending.age < length && pending.transcendentals < 2
    });
}

fn produce(step: &Step, at: usize, rule: &Rule, kind: usize, state: &mut State<Kind>) {
    let mut places = rule.producer.places(step);
    if let Some(primer) = rule.primer {
        let (earlier, own) = (state.primed[kind], primer.role.places(step));
        places = places & if primer.is_lasting { earlier | own } else { earlier };
        let undone = if earlier == Places::NONE { earlier } else { (primer.undone_by)(step) };
        state.primed[kind] = (earlier - undone) | own;
    }
    if places != Places::NONE {
        state.begin((kind, half(step, 0).map(|(_, is_high)| is_high)), places, Some(at));
    }
}

fn wait_states(step: &Step) -> u8 {
    let bits = if step.target().generation() >= Generation::Gfx8 { 15 } else { 7 };
    if step.name() == "s_nop" { 1 + (step.field().unwrap_or(0) & bits) as u8 } else { 1 }
}

fn cure(rule: &Rule, consumer: &Step, age: u8) -> Option<String> {
    Some(match (rule.cure, rule.window) {
        (Cure::None, _) => return None,
        (Cure::Nops, Window::WaitStates(length)) => format!("s_nop {}", length - age - 1),
        (Cure::Nops, _) => unreachable!("only wait states are cured by s_nop"),
        (Cure::Drain(counter), _) if consumer.target().generation() >= Generation::Gfx12 => {
            format!("s_wait_alu {counter}(0)")
        }
        (Cure::Drain(counter), _) => format!("s_waitcnt_depctr {counter}(0)"),
        (Cure::Insert(text), _) => text.to_owned(),
        (Cure::IdleMove, _) => {
            let source = consumer.operand(1).iter().find_map(|place| place.reg()).expect("a permlane reads a VGPR");
            format!("v_mov_b32 {source}, {source}")
        }
    })
}
