//! One run of assembly, as other waves would have it: what was issued in which order, and when each was done.

use std::ops::Range;

use rustc_hash::FxHashMap;
use waveproof_ir::SIGNALLING_EXPORTS;
use waveproof_sim::asm::{Encoding, Modifier};
use waveproof_sim::hazard::{Completion, Done, NEVER, Position};
use waveproof_sim::memory::{Footprint, Logged};
use waveproof_sim::uop::{Event, Op, Program, Space};

use super::lapse::{Gate, Lapse, Problem};
use super::waits::{self, Counts};
use crate::Assembly;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It `is_paired` if it has two addresses, each with half of its bytes.
    Access {
        coherence: u32,
        is_scalar: bool,
        is_paired: bool,
    },
    Cache {
        effects: u32,
        is_scalar: bool,
    },
    Barrier,
    /// A message, or the export of a position or a primitive, after which other hardware reads what the wave stored.
    Signal,
}

/// What holds for every run.
pub struct Code {
    blocks: Vec<Range<usize>>,
    pub roles: FxHashMap<usize, Role>,
    pub completion: Completion,
    waits: FxHashMap<usize, Counts>,
}

impl Code {
    pub fn new(code: Assembly, program: &Program) -> Code {
        let blocks: Vec<_> = program.blocks.iter().map(|block| block.instructions.clone()).collect();
        let counts = |at| Some((at, waits::of_instruction(code.module.instructions.get(at)?, code.module.target)));
        let waits = blocks.iter().cloned().flatten().filter_map(counts).filter(|(_, it)| *it != [None; 2]).collect();
        Code { blocks, waits, roles: roles(code, program), completion: Completion::new(code.module, code.function) }
    }
}

pub fn roles(code: Assembly, program: &Program) -> FxHashMap<usize, Role> {
    let nodes = program.blocks.iter().flat_map(|block| block.graph.nodes());
    let role = |op: Op, at: usize| {
        let instruction = code.module.instructions.get(at)?;
        let is_scalar = instruction.encoding == Encoding::Smem;
        Some(match op {
            Op::Emit(Event::Fence) => {
                Role::Cache { effects: Some(instruction.cache_effects()).filter(|&it| it != 0)?, is_scalar }
            }
            Op::Emit(Event::Message(_)) => Role::Signal,
            Op::Emit(Event::Export { target }) if SIGNALLING_EXPORTS.contains(&target) => Role::Signal,
            Op::Emit(Event::Barrier | Event::BarrierSignal | Event::BarrierWait) => Role::Barrier,
            _ if op.space().is_some_and(is_shared) => Role::Access {
                coherence: instruction.coherence(matches!(op, Op::Atomic { .. })),
                is_scalar,
                is_paired: [Modifier::Offset0, Modifier::Offset1].iter().any(|&it| instruction.modifier(it).is_some()),
            },
            _ => return None,
        })
    };
    nodes.filter_map(|(_, node)| Some((node.origin as usize, role(node.op, node.origin as usize)?))).collect()
}

pub fn is_shared(space: Space) -> bool {
    matches!(space, Space::Global | Space::Lds)
}

/// A micro-op's access to shared memory.
#[derive(Clone, Copy)]
pub struct Made<'r> {
    pub access: &'r Logged,
    pub position: Position,
    pub coherence: u32,
    pub is_scalar: bool,
    is_paired: bool,
}

pub struct Timeline<'r> {
    pub footprint: &'r Footprint,
    path: Vec<usize>,
    done: Vec<Done>,
    pub accesses: Vec<Made<'r>>,
    /// Each cache instruction, with its effects.
    pub caches: Vec<(Position, u32)>,
    pub barriers: Vec<Position>,
    pub signals: Vec<Position>,
    waits: Vec<(Position, Counts)>,
}

impl<'r> Timeline<'r> {
    pub fn new(code: &Code, footprint: &'r Footprint) -> Timeline<'r> {
        let (mut path, mut accesses, mut since) = (Vec::new(), Vec::new(), 0);
        for &(block, until) in &footprint.blocks {
            let block = &code.blocks[block as usize];
            for access in footprint.accesses[since..until as usize].iter().filter(|it| is_shared(it.space)) {
                let at = access.instruction as usize;
                if let Some(&Role::Access { coherence, is_scalar, is_paired }) =
                    code.roles.get(&at).filter(|_| block.contains(&at))
                {
                    let position = (path.len() + 1 + at - block.start) as Position;
                    accesses.push(Made { access, position, coherence, is_scalar, is_paired });
                }
            }
            path.extend(block.clone());
            since = until as usize;
        }
        let waits = path.iter().zip(1..).filter_map(|(at, position)| Some((position, *code.waits.get(at)?))).collect();
        let (done, [barriers, signals]) = (code.completion.follow(&path), Default::default());
        let mut timeline =
            Timeline { footprint, done, path: Vec::new(), accesses, caches: Vec::new(), barriers, signals, waits };
        for (instruction, position) in path.iter().zip(1..) {
            match code.roles.get(instruction) {
                Some(&Role::Cache { effects, is_scalar }) => {
                    timeline.caches.push((position, effects));
                    if is_scalar {
                        timeline.done[position as usize].global = timeline.wait_after(position, Space::Lds, 0);
                    }
                }
                Some(Role::Barrier) => timeline.barriers.push(position),
                Some(Role::Signal) => timeline.signals.push(position),
                _ => {}
            }
        }
        Timeline { path, ..timeline }
    }

    /// The first wait beyond a position that leaves at most so many operations on the counter of a space.
    pub fn wait_after(&self, position: Position, space: Space, count: i64) -> Position {
        let later = &self.waits[self.waits.partition_point(|&(at, _)| at <= position)..];
        let suffices = |counts: &Counts| counts[usize::from(space == Space::Lds)].is_some_and(|left| left <= count);
        later.iter().find(|(_, counts)| suffices(counts)).map_or(NEVER, |&(at, _)| at)
    }

    /// Whether an access moves so many bytes at once.
    pub fn is_indivisible(&self, made: &Made, bytes: u32) -> bool {
        let later = &self.accesses[self.accesses.partition_point(|it| it.position < made.position)..];
        let parts = later.iter().take_while(|it| it.position == made.position);
        !made.is_paired || parts.map(|it| u32::from(it.access.bytes)).sum::<u32>() >= 2 * bytes
    }

    /// The position after the last instruction.
    pub fn end(&self) -> Position {
        self.path.len() as Position + 1
    }

    /// `None` for the caller. The end counts as the last instruction.
    pub fn instruction(&self, position: Position) -> Option<usize> {
        self.path.get((position as usize).min(self.path.len()).checked_sub(1)?).copied()
    }

    pub fn done_at(&self, position: Position, space: Space) -> Position {
        let done = self.done[position as usize];
        if space == Space::Lds { done.lds } else { done.global }
    }

    /// A gate for what must be issued after this.
    pub fn issued(&self, position: Position) -> Gate {
        self.instruction(position).map_or(Gate::OPEN, |it| Gate::new(position, Problem::Ahead(it)))
    }

    /// A gate for what must wait for this.
    pub fn finished(&self, position: Position, space: Space) -> Gate {
        let problem = Problem::InFlight { operation: self.instruction(position), in_lds: space == Space::Lds };
        Gate::new(self.done_at(position, space), problem)
    }

    /// Fails at the first barrier that an access is in flight at.
    pub fn drains_at_barriers(&self) -> Result<(), Lapse> {
        self.accesses.iter().try_for_each(|made| {
            let next = self.barriers.get(self.barriers.partition_point(|&at| at < made.position));
            next.map_or(Ok(()), |&barrier| self.finished(made.position, made.access.space).admit(self, barrier))
        })
    }

    /// The first cache instruction beyond a position that does at least this.
    pub fn cache_after(&self, position: Position, effects: u32) -> Option<Position> {
        let later = &self.caches[self.caches.partition_point(|&(at, _)| at <= position)..];
        later.iter().find(|&&(_, own)| effects & !own == 0).map(|&(at, _)| at)
    }

    /// A gate for what must follow a write-back of all that came up to `stored`, or wait for it.
    pub fn written_back(&self, stored: Gate, effects: u32, is_awaited: bool) -> Gate {
        let found = self.cache_after(stored.position, effects);
        found.map_or(Gate::new(NEVER, Problem::NoWriteBack), |at| {
            if is_awaited { self.finished(at, Space::Global) } else { self.issued(at) }
        })
    }

    /// A gate for what must follow an invalidation that is itself beyond `ready`.
    pub fn invalidated(&self, ready: Gate, effects: u32) -> Gate {
        let found = self.cache_after(ready.position, effects);
        found.map_or(Gate::new(NEVER, Problem::NoInvalidation), |at| self.issued(at))
    }
}
