//! Two subjects, lifted under a contract.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use waveproof_sim::layout::PAGE_BYTES;
use waveproof_sim::lift;
use waveproof_sim::reg::{Dispatch, Reg};
use waveproof_sim::uop::{Bound, DECLARED, Folding, Halt, HaltKind, Op, Program, RegSet, Space, Type};

use crate::contract::{Contract, FRAME_BYTES, Kind, ModeRule, Observed, Precondition, Preconditions};
use crate::environment::environment;
use crate::memory_model::{MemoryModel, Sides};
use crate::report::{Cause, Reason};
use crate::{Subject, exits};

/// All that tests and proofs know of a check.
#[derive(Clone)]
pub struct Pair<'a> {
    pub subjects: [&'a dyn Subject; 2],
    pub contract: &'a Contract,
    pub programs: [Program; 2],
    /// The contract's observations that either side may change. The others cannot differ.
    pub observed: Vec<Observed>,
    /// The contract's, and those that follow from what BEFORE does.
    pub preconditions: Preconditions,
    pub(crate) memory: Arc<MemoryModel>,
    /// What AFTER's descriptor puts in the way of a pass, once that has been asked.
    pub(crate) obstacle: OnceLock<Option<Reason>>,
}

impl<'a> Pair<'a> {
    pub fn new(subjects: [&'a dyn Subject; 2], contract: &'a Contract, folding: Folding) -> Pair<'a> {
        let mut programs = [0, 1].map(|side| {
            // Only a kernel's descriptor or a function's stack says where the wave's scratch is.
            let no_scratch =
                Dispatch::SCRATCH.iter().filter(|_| contract.descriptor.is_none()).map(|&it| (Reg::Dispatch(it), 0));
            let mode = mode_of(subjects[side], contract).map(|mode| (Reg::Mode, mode));
            let given = no_scratch.filter(|(reg, _)| !contract.preconditions.bits().contains_key(reg));
            let fixed = given.chain(contract.preconditions.constants()).chain(mode).collect();
            let aligned_scalar_bases = side == 0 && contract.kind != Kind::Snippet;
            let frame_bytes = (contract.kind == Kind::Function).then_some(FRAME_BYTES as u32);
            let environment = lift::Environment { frame_bytes, ..environment(subjects, side) };
            subjects[side].lift(&lift::Options {
                folding,
                fixed,
                aligned_scalar_bases,
                has_whole_waves: side == 0 && contract.kind != Kind::Snippet,
                environment,
                ..Default::default()
            })
        });
        exits::normalize_exits(&mut programs, contract);
        declare_argument_segments(&mut programs[0], contract);
        programs
            .iter_mut()
            .flat_map(|program| &mut program.blocks)
            .for_each(|block| block.graph.keep_loads(Space::Global));

        let written: RegSet = programs.iter().flat_map(Program::written).collect();
        let mut observed = contract.observations(&written);
        observed.extend(exits::return_address(&programs[0], contract));
        let (memory, mut preconditions) =
            (MemoryModel::new(subjects, &programs, contract), contract.preconditions.clone());
        preconditions.extend(definedness(subjects[0], &programs[0]));
        preconditions.extend(memory.preconditions(subjects[0], &programs, contract));
        Pair {
            subjects,
            contract,
            programs,
            observed,
            preconditions,
            memory: Arc::new(memory),
            obstacle: OnceLock::new(),
        }
    }

    /// The MODE that a side starts with, unless that is an input.
    pub fn mode(&self, side: usize) -> Option<u32> {
        mode_of(self.subjects[side], self.contract)
    }

    /// A halt's reason, with its place.
    pub fn describe(&self, side: usize, halt: &Halt) -> Reason {
        let cause = if halt.kind == HaltKind::Undefined { Cause::Undefined } else { Cause::Unmodelled };
        cause(halt.reason.clone()).at(self.subjects[side].location(halt.instruction))
    }

    pub(crate) fn sides(&self) -> Sides<'_> {
        Sides { subjects: self.subjects, contract: self.contract, programs: &self.programs, memory: &self.memory }
    }

    pub(crate) fn approximates(&self) -> bool {
        self.programs.iter().flat_map(Program::ops).any(Op::is_approximate)
    }

    /// If BEFORE does, AFTER may have worked the value out exactly.
    pub(crate) fn approximates_constant(&self) -> bool {
        self.programs[0].blocks.iter().any(|block| {
            (block.graph.nodes())
                .any(|(_, node)| node.op.is_approximate() && block.graph.constant(node.args()[0]).is_some())
        })
    }

    /// The same pair on hardware whose approximations are as bad as they may be.
    pub(crate) fn at_bound(&self, bound: Bound, of_constants_too: bool) -> Pair<'a> {
        let mut worse = self.clone();
        let blocks = worse.programs.iter_mut().flat_map(|program| &mut program.blocks);
        blocks.for_each(|block| block.graph.worsen_approximations(bound, of_constants_too));
        worse
    }
}

pub(crate) fn mode_of(subject: &dyn Subject, contract: &Contract) -> Option<u32> {
    match contract.mode {
        ModeRule::Own => Some(subject.mode()),
        ModeRule::Given(mode) => Some(mode),
        ModeRule::Any => None,
    }
}

fn definedness(before: &dyn Subject, program: &Program) -> Vec<Precondition> {
    if before.as_ir().is_some() {
        return vec![Precondition::Defined(None)];
    }
    let halts = program
        .ops()
        .filter_map(|op| if let Op::Halt(index) = op { Some(&program.halts[index as usize]) } else { None });
    let reasons: BTreeSet<&String> = halts
        .filter(|halt| halt.kind == HaltKind::Undefined && halt.reason != lift::Probe::MET)
        .map(|halt| &halt.reason)
        .collect();
    reasons.into_iter().map(|reason| Precondition::Defined(Some(reason.clone()))).collect()
}

/// How many arguments a kernel has is not written without its descriptor, and so a page's worth is taken as mapped.
fn declare_argument_segments(before: &mut Program, contract: &Contract) {
    for precondition in contract.preconditions.iter() {
        let &Precondition::ArgumentSegment(first) = precondition else { continue };
        let graph = &mut before.blocks[0].graph;
        graph.set_origin(DECLARED);
        let [low, high] = [first, first.offset(1).unwrap_or(first)].map(|reg| graph.add(Op::Read(reg), &[]));
        let [zero, one, page] = [0, 1, PAGE_BYTES].map(|value| graph.add_constant(Type::Word, value));
        let (next, always) = (graph.add(Op::Add, &[low, page]), graph.add_constant(Type::Bit, 1));
        let carries = graph.add(Op::Less { signed: false }, &[next, low]);
        let carry = graph.add(Op::Select, &[carries, one, zero]);
        for [low, high] in [[low, high], [next, graph.add(Op::Add, &[high, carry])]] {
            graph.add(Op::Load { space: Space::Global, bytes: 1 }, &[low, high, always]);
        }
    }
}
