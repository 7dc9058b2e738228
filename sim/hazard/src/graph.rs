//! A function as the analyses see it, and the fixed point of a forward analysis over it.

use std::collections::{BTreeMap, BTreeSet};

use waveproof_asm::cfg::{ControlFlowGraph, Transfer};
use waveproof_asm::opcode::{Control, Trait};
use waveproof_asm::target::Target;
use waveproof_asm::{Descriptor, Function, FunctionFeatures, Instruction, Module};

use super::machine_instr::MachineInstr;
use super::resource::{Resource, ResourceSet};

pub(super) struct Graph<'m> {
    pub target: Target,
    pub instrs: Vec<MachineInstr<'m>>,
    pub cfg: ControlFlowGraph,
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
    pub resource: Resource,
    /// The least that has come since on any path, in the analysis's own units.
    pub age: u8,
    /// The same, in transcendental instructions.
    pub transcendentals: u8,
    /// A position.
    pub producer: Option<usize>,
}

/// Paths join by union and by least age, and there is one entry for each kind and resource. So a state's size is bounded
/// whatever the program's, and each block is visited a bounded number of times.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct State<K> {
    pub pending: Vec<Pending<K>>,
    /// For each hazard of three instructions, the resources on which the first has happened.
    pub primed: Vec<ResourceSet>,
}

impl<K: Copy + Ord> State<K> {
    pub fn begin(&mut self, kind: K, resources: ResourceSet, producer: Option<usize>) {
        self.pending.retain(|it| it.kind != kind || !resources.has(it.resource));
        self.pending.extend(resources.iter().map(|resource| Pending {
            kind,
            resource,
            age: 0,
            transcendentals: 0,
            producer,
        }));
    }

    fn joined(&self, other: &State<K>) -> State<K> {
        let mut pending = [&self.pending[..], &other.pending].concat();
        pending.sort_by_key(|it| (it.kind, it.resource, it.age));
        pending.dedup_by(|older, kept| {
            let is_same = (older.kind, older.resource) == (kept.kind, kept.resource);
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
        let instrs: Vec<MachineInstr> = function.range.clone().map(|index| MachineInstr::new(module, index)).collect();
        let cfg = ControlFlowGraph::with_control(module, function, control);
        let leaves = cfg.transfers.iter().any(|it| matches!(it, Transfer::Return | Transfer::TailCall));
        let is_callable = leaves && function.descriptor.is_none();
        let is_snippet = function.name.is_none() && !leaves && !cfg.transfers.contains(&Transfer::Stop);
        let (descriptor, features, end) = (function.descriptor.as_ref(), function.features, function.range.end);
        let mut graph =
            Graph { target: module.target, instrs, cfg, is_callable, is_snippet, descriptor, features, end };
        graph.features.is_tg_split |= graph.field("tg_split") == Some(1);
        graph
    }

    /// A field of its kernel descriptor.
    pub fn field(&self, name: &str) -> Option<u64> {
        self.descriptor?.fields.get(name).copied()
    }

    /// Whether only `s_nop` and messages stand between an instruction and the end of the wave.
    pub fn ends_wave_after(&self, instr: &MachineInstr) -> bool {
        let mut later = self.instrs[instr.index - self.instrs[0].index + 1..].iter();
        later
            .find(|it| !it.is(Trait::ScalarNop) && !it.is(Trait::Message))
            .is_some_and(|it| it.opcode.control == Control::End)
    }

    /// What `visit` finds once the states are stable. It also gets the position after the last instruction.
    pub fn solve<K: Copy + Ord, T>(
        &self,
        entry: State<K>,
        visit: impl Fn(&mut State<K>, usize, &mut Vec<T>),
    ) -> Vec<T> {
        let mut is_target = vec![false; self.instrs.len() + 1];
        self.cfg.branch_targets().for_each(|target| is_target[target] = true);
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
                visit(&mut state, at, &mut found);
                let transfer = self.cfg.transfers.get(at).copied().unwrap_or(Transfer::Stop);
                if let Some(target) = transfer.target() {
                    reach(target, &state);
                }
                if !transfer.falls_through() {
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
    pub fn between(&self, from: usize, to: usize) -> Option<&[MachineInstr<'m>]> {
        let falls = self.cfg.transfers.get(from..to)?.iter().all(|transfer| transfer.falls_through());
        self.instrs.get(from + 1..to).filter(|_| falls)
    }
}

/// A trap handler may resume the wave, and hardware does not run on through padding.
fn control(instruction: &Instruction) -> Control {
    match instruction.opcode.control {
        Control::Trap => Control::Next,
        _ if instruction.is(Trait::CodeEnd) => Control::End,
        control => control,
    }
}

/// A function, and then every function whose address it takes, directly or not.
pub(super) fn with_callees<'m>(module: &'m Module, function: &'m Function) -> Vec<&'m Function> {
    let (mut functions, mut starts, mut done) = (vec![function], BTreeSet::from([function.range.start]), 0);
    while let Some(caller) = functions.get(done) {
        let relocations =
            module.instructions_of(caller).iter().flat_map(Instruction::symbols).filter(|it| it.contains('@'));
        let callees = relocations.filter_map(|it| module.function_of_symbol(it)).map(|index| &module.functions[index]);
        functions.extend(callees.filter(|callee| starts.insert(callee.range.start)));
        done += 1;
    }
    functions
}
