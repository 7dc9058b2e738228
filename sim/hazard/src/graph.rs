//! A function's control flow, and the fixed point of a forward analysis over it.

use std::collections::{BTreeMap, BTreeSet};

use waveproof_asm::target::Target;
use waveproof_asm::{Descriptor, Function, FunctionFeatures, Module, OperandKind};
use waveproof_reg::Reg;

use super::places::{Place, Places};
use super::step::Step;

/// How far the `s_getpc_b64` of a long branch may be from its `s_setpc_b64`, waits included.
const LONG_BRANCH: usize = 8;

/// Where control goes after an instruction. Positions count from the function's start.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flow {
    Next,
    Jump(usize),
    Branch(usize),
    Return,
    TailCall,
    Stop,
}

impl Flow {
    fn falls_through(self) -> bool {
        matches!(self, Flow::Next | Flow::Branch(_))
    }
}

pub(super) struct Graph<'m> {
    pub target: Target,
    pub steps: Vec<Step<'m>>,
    pub flows: Vec<Flow>,
    /// Whether it starts in whatever state its caller left.
    pub is_callable: bool,
    /// Whether it is a piece of some function, and not a compiler's whole output.
    pub is_snippet: bool,
    pub descriptor: Option<&'m Descriptor>,
    pub features: FunctionFeatures,
    pub end: usize,
}

/// Something that an earlier instruction began and that may not be over.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Pending<K> {
    pub kind: K,
    pub place: Place,
    /// The least that has come since on any path, in the analysis's own units.
    pub age: u8,
    /// The same, in transcendental instructions.
    pub transcendentals: u8,
    /// A position.
    pub producer: Option<usize>,
}

/// Paths join by union and by least age, and there is one entry for each kind and place. So a state's size is bounded
/// whatever the program's, and each block is visited a bounded number of times.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct State<K> {
    pub pending: Vec<Pending<K>>,
    /// For each hazard of three instructions, the places on which the first has happened.
    pub primed: Vec<Places>,
}

impl<K: Copy + Ord> State<K> {
    pub fn begin(&mut self, kind: K, places: Places, producer: Option<usize>) {
        self.pending.retain(|it| it.kind != kind || !places.has(it.place));
        self.pending.extend(places.iter().map(|place| Pending { kind, place, age: 0, transcendentals: 0, producer }));
    }

    fn joined(&self, other: &State<K>) -> State<K> {
        let mut pending = [&self.pending[..], &other.pending].concat();
        pending.sort_by_key(|it| (it.kind, it.place, it.age));
        pending.dedup_by(|older, kept| {
            let is_same = (older.kind, older.place) == (kept.kind, kept.place);
            if is_same {
                kept.transcendentals = kept.transcendentals.min(older.transcendentals);
            }
            is_same
        });
        State { pending, primed: self.primed.iter().zip(&other.primed).map(|(&a, &b)| a | b).collect() }
    }
}

impl<'m> Graph<'m> {
    pub fn new(module: &'m Module, function: &'m Function) -> Graph<'m> {
        let steps: Vec<Step> = function.range.clone().map(|index| Step::new(module, index)).collect();
        let flows: Vec<Flow> = (0..steps.len()).map(|at| flow(module, function, &steps[..=at])).collect();
        let leaves = flows.iter().any(|flow| matches!(flow, Flow::Return | Flow::TailCall));
        let is_callable = leaves && function.descriptor.is_none();
        let is_snippet = function.name.is_none() && !leaves && !flows.contains(&Flow::Stop);
        let (descriptor, features, end) = (function.descriptor.as_ref(), function.features, function.range.end);
        let mut graph =
            Graph { target: module.target, steps, flows, is_callable, is_snippet, descriptor, features, end };
        graph.features.is_tg_split |= graph.field("tg_split") == Some(1);
        graph
    }

    /// A field of its kernel descriptor.
    pub fn field(&self, name: &str) -> Option<u64> {
        self.descriptor?.fields.get(name).copied()
    }

    pub fn successors(&self, at: usize) -> impl Iterator<Item = usize> + use<> {
        let flow = self.flows[at];
        let target = if let Flow::Jump(target) | Flow::Branch(target) = flow { Some(target) } else { None };
        target.into_iter().chain(flow.falls_through().then_some(at + 1))
    }

    pub fn predecessors(&self) -> Vec<Vec<usize>> {
        let mut predecessors = vec![Vec::new(); self.steps.len() + 1];
        (0..self.steps.len()).for_each(|at| self.successors(at).for_each(|next| predecessors[next].push(at)));
        predecessors
    }

    pub fn has_loop(&self) -> bool {
        (0..self.steps.len()).any(|at| self.successors(at).any(|next| next <= at))
    }

    /// Whether only `s_nop` and messages stand between an instruction and the end of the wave.
    pub fn ends_wave_after(&self, step: &Step) -> bool {
        let mut later = self.steps[step.index - self.steps[0].index + 1..].iter();
        later.find(|it| !it.starts(&["s_nop", "s_sendmsg"])).is_some_and(|it| it.starts(&["s_endpgm"]))
    }

    /// What `step` finds once the states are stable. It also gets the position after the last instruction.
    pub fn solve<K: Copy + Ord, T>(&self, entry: State<K>, step: impl Fn(&mut State<K>, usize, &mut Vec<T>)) -> Vec<T> {
        let mut is_target = vec![false; self.steps.len() + 1];
        for flow in &self.flows {
            if let Flow::Jump(target) | Flow::Branch(target) = *flow {
                is_target[target] = true;
            }
        }
        let mut entries = BTreeMap::from([(0, entry)]);
        let mut stale = BTreeSet::from([0]);
        // A block's last visit is with its final state.
        let mut faults = BTreeMap::new();
        // Sweeping on to the end lets a loop's head wait for all its back edges.
        let mut resume = 0;
        while let Some(&start) = stale.range(resume..).next().or(stale.first()) {
            stale.remove(&start);
            resume = start + 1;
            let (mut state, mut found) = (entries[&start].clone(), Vec::new());
            let mut reach = |target: usize, state: &State<K>| {
                let joined = entries.get(&target).unwrap_or(state).joined(state);
                if entries.get(&target) != Some(&joined) {
                    entries.insert(target, joined);
                    stale.insert(target);
                }
            };
            for at in start.. {
                step(&mut state, at, &mut found);
                let flow = self.flows.get(at).copied().unwrap_or(Flow::Stop);
                if let Flow::Jump(target) | Flow::Branch(target) = flow {
                    reach(target, &state);
                }
                if !flow.falls_through() {
                    break;
                }
                if is_target[at + 1] {
                    reach(at + 1, &state);
                    break;
                }
            }
            faults.insert(start, found);
        }
        faults.into_values().flatten().collect()
    }

    /// The instructions between two positions, if control can fall from the one to the other.
    pub fn between(&self, from: usize, to: usize) -> Option<&[Step<'m>]> {
        let falls = self.flows.get(from..to)?.iter().all(|flow| flow.falls_through());
        self.steps.get(from + 1..to).filter(|_| falls)
    }
}

/// The flow of the last of these steps.
fn flow(module: &Module, function: &Function, steps: &[Step]) -> Flow {
    let step = &steps[steps.len() - 1];
    let label = || {
        let OperandKind::Symbolic { text, .. } = &step.instruction.operands.last()?.kind else { return None };
        module.labels.get(text)?.checked_sub(function.range.start).filter(|&at| at <= function.range.len())
    };
    match step.name() {
        _ if !step.is_salu() => Flow::Next,
        "s_branch" => label().map_or(Flow::Stop, Flow::Jump),
        "s_setpc_b64" => match long_branch(module, function, steps) {
            Some(target) => Flow::Jump(target),
            None if step.operand(0) == Place::all([Reg::S(30), Reg::S(31)]) => Flow::Return,
            None => Flow::TailCall,
        },
        _ if step.starts(&["s_cbranch", "s_subvector_loop"]) => label().map_or(Flow::Next, Flow::Branch),
        _ if step.starts(&["s_endpgm", "s_rfe", "s_code_end"]) => Flow::Stop,
        _ => Flow::Next,
    }
}

/// Where `s_getpc_b64`, an addition and `s_setpc_b64` lead, if that is inside the function.
fn long_branch(module: &Module, function: &Function, steps: &[Step]) -> Option<usize> {
    let recent = &steps[steps.len().saturating_sub(LONG_BRANCH)..];
    let address = steps[steps.len() - 1].operand(0);
    let start = recent.iter().rposition(|step| step.name() == "s_getpc_b64" && step.operand(0) == address)?;
    let addition = recent[start..].iter().find(|step| step.starts(&["s_add_"]))?;
    let distance = match addition.instruction.operands.last()?.kind {
        OperandKind::Symbolic { ref text, value } if !text.contains('@') => value? as i32,
        OperandKind::Literal(value) => value as i32,
        OperandKind::InlineInt(value) => value.into(),
        _ => return None,
    };
    let target = module.addresses[recent[start].index + 1].wrapping_add_signed(distance.into());
    module.addresses[function.range.clone()].binary_search(&target).ok()
}
