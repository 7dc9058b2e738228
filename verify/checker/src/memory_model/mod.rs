//! What the contract says of memory: which of it is compared, which accesses are ordered, and what AFTER may touch.
//!
//! Trials apply this to the accesses that they log, and the prover to its symbolic ones.

mod caches;
mod ordering;
mod sources;
mod table;
pub mod weakening;

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashMap;
use waveproof_ir::{Aliasing, Flags, Opcode, Overlap, StoredCopy, stored_copies};
use waveproof_prove::Site;
use waveproof_sim::asm::{Argument, Encoding, Instruction};
use waveproof_sim::layout::{self, PAGE_BYTES};
use waveproof_sim::reg::{Dispatch, Reg};
use waveproof_sim::target::Feature;
use waveproof_sim::uop::{AtomicOp, DECLARED, Node, Op, Program, SET_UP, Space};

use self::caches::Caches;
pub use self::ordering::{Demands, Lapse, Sides};
use self::sources::Sources;
pub use self::table::{Rules, SKIPS_INVALIDATIONS};
use crate::contract::{Contract, Kind, Precondition};
use crate::{Assembly, Subject, code_address};

/// Where a function gets its work-item's ids.
const WORK_ITEM_IDS: Reg = Reg::V(31);

/// Whether, with no barrier or fence between them, the earlier of two lanes' accesses comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Always,
    /// If some lane makes both. Otherwise they are on two arms of a branch, which a compiler may lay out either way.
    WithCommonLane,
    /// Unless the caller made two of the kernel's buffers overlap.
    WithBuffersApart,
    Never,
}

enum Lanes {
    /// Each is a thread, and only these volatile and atomic instructions keep their order.
    Threads(BTreeSet<usize>),
    /// They run in lockstep. But where their addresses meet only by chance, the source did not count on that.
    Lockstep(FxHashMap<usize, Sources>),
}

pub struct MemoryModel {
    kind: Kind,
    ignores_lds: bool,
    lanes: Lanes,
    aliasing: [Aliasing; 2],
    /// Whether each side has a compare-and-swap in a loop.
    pub retries: [bool; 2],
    /// Only between two sides of assembly.
    caches: Option<[Caches; 2]>,
    /// AFTER's loads that a descriptor declares to be mapped, as far as they are in bounds.
    bounded_loads: BTreeSet<usize>,
    /// Each side's loads that may discard what they read, if they are loads.
    pub last_uses: [BTreeSet<usize>; 2],
    /// Whole pages.
    mapped: Vec<Range<u64>>,
    /// What BEFORE may only read.
    pub constants: Vec<Range<u64>>,
    /// The global variables that either side names.
    pub variables: Vec<Range<u64>>,
    /// The floats that BEFORE, if it is IR, stores more than once.
    pub copies: Vec<StoredCopy>,
    /// Whether trials are judged for what other waves see, which is a pass of its own.
    pub checks_order: bool,
    pub demands: Option<Demands>,
}

impl MemoryModel {
    pub fn new(subjects: [&dyn Subject; 2], programs: &[Program; 2], contract: &Contract) -> MemoryModel {
        let extent = |start: u64, bytes: usize| start..start + bytes as u64;
        let uses_memory = programs.iter().flat_map(Program::ops).any(|op| op.space().is_some());
        let reads_image = |side: &usize| uses_memory && code_address::reads_image(subjects[*side]);
        let mut constants: Vec<_> = contract.descriptor.iter().map(|_| layout::RUNTIME).collect();
        let mut variables = Vec::new();
        for subject in (0..2).filter(reads_image).map(|side| subjects[side]) {
            constants.extend(subject.image().iter().map(|segment| extent(segment.address, segment.bytes.len())));
            variables.extend(subject.variables());
        }
        let pages = |range: &Range<u64>| range.start & !(PAGE_BYTES - 1)..range.end.next_multiple_of(PAGE_BYTES);
        let lanes = match subjects[0].as_ir().and_then(|config| config.function.body.as_ref().ok()) {
            Some(body) => {
                let keeps_order = |&at: &usize| {
                    let instruction = &body.instructions[at];
                    instruction.has(Flags::VOLATILE | Flags::ATOMIC)
                        || matches!(instruction.opcode, Opcode::Atomic(_) | Opcode::CompareExchange)
                };
                Lanes::Threads((0..body.instructions.len()).filter(keeps_order).collect())
            }
            None if !uses_memory => Lanes::Lockstep(FxHashMap::default()),
            None => Lanes::Lockstep(sources::of_addresses(
                &programs[0],
                (contract.kind == Kind::Function).then_some(WORK_ITEM_IDS),
            )),
        };
        let has_descriptor = |it: &Instruction| {
            it.encoding == Encoding::Smem
                && it.operands.get(1).and_then(|base| base.kind.range()).is_some_and(|base| base.count == 4)
        };
        let bounded_loads = subjects[1].as_assembly().into_iter().flat_map(|after| {
            let instructions = programs[1].blocks.iter().flat_map(|block| block.instructions.clone());
            instructions.filter(move |&at| has_descriptor(&after.module.instructions[at]))
        });
        MemoryModel {
            kind: contract.kind,
            ignores_lds: contract.refinement.as_ref().is_some_and(|it| it.ignores_lds),
            lanes,
            aliasing: subjects
                .map(|it| it.as_ir().map_or_else(Aliasing::default, |config| Aliasing::of(config.function))),
            last_uses: subjects.map(|subject| subject.as_assembly().map_or(BTreeSet::new(), last_uses)),
            retries: programs.each_ref().map(retries),
            caches: (subjects[0].as_assembly().zip(subjects[1].as_assembly()))
                .map(|(before, after)| [Caches::of(before, &programs[0]), Caches::of(after, &programs[1])]),
            bounded_loads: bounded_loads.collect(),
            mapped: constants.iter().chain(&variables).map(pages).collect(),
            copies: subjects[0].as_ir().and_then(|it| it.function.body.as_ref().ok()).map_or(Vec::new(), stored_copies),
            constants,
            variables,
            checks_order: false,
            demands: None,
        }
    }

    /// Those that follow from what the programs do with memory.
    pub fn preconditions(
        &self,
        before: &dyn Subject,
        programs: &[Program; 2],
        contract: &Contract,
    ) -> Vec<Precondition> {
        let own = || {
            programs[0]
                .blocks
                .iter()
                .flat_map(|block| block.graph.nodes())
                .filter(|(_, it)| (it.origin as usize) < DECLARED)
        };
        let touches = |space| own().any(|(_, node)| node.op.space() == Some(space));
        let writes = |space| own().any(|(_, node)| node.op.space() == Some(space) && node.op.has_effect());
        let mut nodes = programs.iter().flat_map(|program| &program.blocks).flat_map(|block| block.graph.nodes());
        let has_apertures = nodes.any(|(_, node)| {
            let is_aperture = Dispatch::APERTURES.iter().any(|&it| node.op == Op::Read(Reg::Dispatch(it)));
            is_aperture && (node.origin as usize != SET_UP || !contract.target.has(Feature::ApertureRegs))
        });
        let is_assembly = matches!(self.lanes, Lanes::Lockstep(_));
        let has_buffers = contract.descriptor.iter().flat_map(|it| it.arguments.iter().flatten()).any(is_pointer);
        let candidates = [
            (has_apertures, Precondition::Apertures),
            (!self.constants.is_empty() && writes(Space::Global), Precondition::ConstantsStay),
            (is_assembly && has_buffers, Precondition::BufferArguments),
            (is_assembly && self.kind == Kind::Function && touches(Space::Scratch), Precondition::OwnFrame),
            (is_assembly && self.kind == Kind::Kernel && has_apertures, Precondition::OwnSegments),
            (!self.aliasing[0].is_empty(), Precondition::AliasPromises),
            (writes(Space::Global) || writes(Space::Lds), Precondition::NoRaces),
            (code_address::reads_image(before), Precondition::FixedImage),
        ];
        candidates.into_iter().filter_map(|(applies, precondition)| applies.then_some(precondition)).collect()
    }

    /// For two of BEFORE's accesses, of which at least one writes.
    pub fn order(&self, space: Space, sites: [Site; 2]) -> Order {
        match &self.lanes {
            Lanes::Threads(ordered) if sites.iter().all(|(at, _)| ordered.contains(at)) => Order::WithCommonLane,
            Lanes::Threads(_) => Order::Never,
            Lanes::Lockstep(sources) => {
                let [a, b] = sites.map(|(at, _)| sources.get(&at).copied().unwrap_or_default());
                let (both, has_load) = (a.join(b), !(sites[0].1 && sites[1].1));
                match (self.kind, space) {
                    _ if !both.meet_by_chance() => Order::Always,
                    _ if !has_load => Order::Never,
                    (Kind::Function, Space::Lds) if both.has_lane_id => Order::Always,
                    (Kind::Function, _) => Order::Never,
                    (Kind::Kernel, Space::Global) => Order::WithBuffersApart,
                    _ => Order::Always,
                }
            }
        }
    }

    /// For two of BEFORE's atomics.
    pub fn order_of_atomics(&self) -> Order {
        if self.kind == Kind::Snippet { Order::Always } else { Order::WithCommonLane }
    }

    /// Whether every load in a space keeps its place among the stores.
    pub fn orders_all_loads(&self, space: Space, are_buffers_apart: bool) -> bool {
        let may_overlap = self.kind == Kind::Kernel && space == Space::Global && !are_buffers_apart;
        matches!(self.lanes, Lanes::Lockstep(_)) && self.kind != Kind::Function && !may_overlap
    }

    /// Whether a loop of BEFORE reads what other waves may write, and AFTER has no loop that reads anything.
    pub fn drops_polling(&self, programs: &[Program; 2]) -> bool {
        let reads = |node: &Node| matches!(node.op, Op::Load { space, .. } | Op::Atomic { space, .. } if space != Space::Scratch);
        let polls = |node: &Node| match &self.lanes {
            Lanes::Threads(ordered) => ordered.contains(&(node.origin as usize)),
            Lanes::Lockstep(_) => {
                node.op.has_effect()
                    || node.op.space() == Some(Space::Lds)
                    || self.coherence(0, node.origin as usize) != 0
            }
        };
        is_in_loop(&programs[0], |node| reads(node) && polls(node)) && !is_in_loop(&programs[1], reads)
    }

    /// Whether other waves may use the word that an instruction of BEFORE stores to, at the same time.
    pub fn is_public(&self, instruction: usize) -> bool {
        match &self.lanes {
            Lanes::Threads(ordered) => ordered.contains(&instruction),
            Lanes::Lockstep(sources) => {
                let is_common = |it: &Sources| !it.has_lane_id && (self.kind == Kind::Kernel || !it.meet_by_chance());
                self.kind != Kind::Snippet && sources.get(&instruction).is_some_and(is_common)
                    || self.coherence(0, instruction) != 0
            }
        }
    }

    /// Whether BEFORE stores to such a word, and AFTER may store twice.
    pub fn may_overwrite_public(&self, programs: &[Program; 2]) -> bool {
        let is_store = |node: &Node| {
            matches!(node.op, Op::Store { space: Space::Global | Space::Lds, .. }) && (node.origin as usize) < DECLARED
        };
        let stores = |side: usize| {
            let nodes = programs[side].blocks.iter().flat_map(|block| block.graph.nodes());
            nodes.filter(|(_, node)| is_store(node)).map(|(_, node)| node.origin as usize).collect::<BTreeSet<_>>()
        };
        stores(0).into_iter().any(|it| self.is_public(it))
            && (stores(1).len() > 1 || is_in_loop(&programs[1], is_store))
    }

    pub fn compares_caches(&self) -> bool {
        self.caches.is_some()
    }

    /// As [`Instruction::coherence`], where that is compared.
    pub fn coherence(&self, side: usize, instruction: usize) -> u32 {
        self.caches.as_ref().and_then(|caches| caches[side].accesses.get(&instruction).copied()).unwrap_or(0)
    }

    /// Whether BEFORE has cache controls, and AFTER's text does not have the same in the same order.
    pub fn changes_cache_controls(&self) -> bool {
        self.caches
            .as_ref()
            .is_some_and(|[before, after]| !before.in_order.is_empty() && before.in_order != after.in_order)
    }

    pub fn aliasing(&self, side: usize) -> &Aliasing {
        &self.aliasing[side]
    }

    /// A kernel's lanes share their arguments, and so the promises that are made of them.
    pub fn promises_span_lanes(&self) -> bool {
        self.kind == Kind::Kernel
    }
}

impl waveproof_prove::MemoryModel for MemoryModel {
    fn observes(&self, space: Space) -> bool {
        match space {
            Space::Scratch => matches!(self.kind, Kind::Snippet | Kind::Function),
            Space::Lds => !self.ignores_lds,
            Space::UndefBits => false,
            Space::Global | Space::Attribute => true,
        }
    }

    fn orders(&self, space: Space, sites: [Site; 2]) -> bool {
        self.order(space, sites) != Order::Never
    }

    fn keeps_apart(&self, side: usize, [earlier, later]: [Site; 2]) -> bool {
        // What is unsure can be neither assumed of BEFORE nor forgiven in AFTER.
        self.aliasing[side].overlap(earlier, later) >= [Overlap::Undefined, Overlap::Unsure][side]
    }

    fn makes_promises(&self, side: usize) -> bool {
        !self.aliasing[side].is_empty()
    }

    fn may_fault(&self, instruction: usize) -> bool {
        !self.bounded_loads.contains(&instruction)
    }

    fn mapped(&self) -> &[Range<u64>] {
        &self.mapped
    }
}

fn last_uses(code: Assembly) -> BTreeSet<usize> {
    code.function.range.clone().filter(|&at| code.module.instructions[at].is_last_use()).collect()
}

fn retries(program: &Program) -> bool {
    is_in_loop(program, |node| matches!(node.op, Op::Atomic { op: AtomicOp::CompareSwap, .. }))
}

fn is_in_loop(program: &Program, is_wanted: impl Fn(&Node) -> bool) -> bool {
    let has_one = |&id: &usize| program.blocks[id].graph.nodes().any(|(_, node)| is_wanted(node));
    let having: Vec<usize> = (0..program.blocks.len()).filter(has_one).collect();
    program.loops().any(|blocks| having.iter().any(|id| blocks.contains(id)))
}

pub fn is_pointer(argument: &Argument) -> bool {
    ["global_buffer", "dynamic_shared_pointer"].contains(&argument.kind.as_str())
}
