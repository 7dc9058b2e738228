//! Running a program on every input at once, into one graph without branches.
//!
//! Paths that reach a block merge there, so the graph grows with the program and not with its paths. Loops unroll.
//! Lanes are still implicit, and a load is a node that remembers the stores before it. Both sides share the graph and
//! the list of stores, so what they do alike is one node.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use waveproof_reg::{Reg, Temp};
use waveproof_uop::{
    Bit, Block, BlockId, Builder, Ending, Event, Id, Int, MAX_ARGS, Node, Op, Program, SET_UP, Space, Terminator, Type,
};

use crate::budget::{Budget, GaveUp};
use crate::memory_rules::Site;
use crate::products::Products;

const MAX_NODES: usize = 1_000_000;
/// Not hardware: how many barriers, events and fences the wave has passed.
const BARRIERS: Reg = Temp::Count.scalar(2);
const EVENTS: Reg = Temp::Count.scalar(1);
const FENCES: Reg = Temp::Count.scalar(0);

pub struct Side<'a> {
    pub program: &'a Program,
    /// Each register at the start, in terms of the inputs, which are the builder's own registers.
    pub start: &'a dyn Fn(Reg) -> Id,
}

/// The latest store to a space, as an index into [`Accesses::stores`].
pub type History = Option<usize>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub op: Op,
    /// As the micro-op takes them, but active only on the path to it. LDS has its bank as the high word.
    pub args: [Id; MAX_ARGS],
    pub previous: History,
    /// The number of stores and atomics to its space so far, itself included.
    pub stores: u32,
    pub after_atomic: bool,
    /// Whether each lane makes its own access.
    pub per_lane: bool,
    /// For a load: the side whose constants it sees.
    pub side: usize,
}

/// An access as one side makes it. The two sides may share the [`Access`] itself.
#[derive(Clone, Copy, Debug)]
pub struct Made {
    pub access: Access,
    pub instruction: usize,
    /// The same for the accesses of one execution of an instruction, and rising.
    pub step: u32,
    /// How many barriers, and how many fences, came before it.
    pub phase: Id,
    pub fences: Id,
}

impl Made {
    pub fn site(&self) -> Site {
        (self.instruction, self.access.op.has_effect())
    }
}

#[derive(Default)]
pub struct Accesses {
    pub stores: Vec<Access>,
    /// The access behind each node that yields something from memory. An atomic's `previous` is itself.
    pub results: FxHashMap<Id, Access>,
    /// What each side's set-up stored for the kernel: the address, the number of bytes and the value.
    pub presets: [Vec<([Id; 2], u8, Id)>; 2],
    shared_stores: FxHashMap<Access, usize>,
    shared_results: FxHashMap<Access, Id>,
}

pub struct Emitted<'b> {
    pub event: Event,
    pub happens: Bit<'b>,
    pub position: Int<'b>,
    pub value: Int<'b>,
    pub active: Bit<'b>,
}

/// What one side does. Past a halt, or past the limit on loops, the rest means nothing.
#[derive(Default)]
pub struct Run<'b> {
    /// Each halt, with whether it is the one that stops the wave.
    pub halts: Vec<(usize, Bit<'b>)>,
    /// Each block at which unrolling stopped, with whether the wave gets there.
    pub unfinished: Vec<(BlockId, Bit<'b>)>,
    pub endings: Vec<(Ending, Bit<'b>)>,
    pub events: Vec<Emitted<'b>>,
    /// Each time that a block is run, with whether the wave gets there.
    pub visits: Vec<(BlockId, Bit<'b>)>,
    pub(crate) made: Vec<Made>,
    pub histories: BTreeMap<Space, usize>,
    /// The registers that differ from the start: once the code proper is entered, and at the end.
    pub entered: Registers,
    pub registers: Registers,
}

impl Run<'_> {
    pub(crate) fn made_in(&self, space: Space) -> impl Iterator<Item = &Made> + Clone {
        self.made.iter().filter(move |made| made.access.op.space() == Some(space))
    }
}

pub type Registers = Rc<BTreeMap<Reg, Id>>;

#[derive(Clone, Default)]
struct Path {
    /// All of these hold on it.
    conditions: Vec<Id>,
    registers: Registers,
}

/// The rounds of a loop that count against the limit. One that a constant counter alone decides is free.
#[derive(Default)]
struct Rounds {
    count: u32,
    first_reached: Option<Id>,
    last_constants: Option<Vec<(Reg, Id)>>,
}

impl Rounds {
    fn enter(&mut self, reached: Bit, path: &Path, builder: &Builder) -> u32 {
        let registers = path.registers.iter().map(|(&reg, &id)| (reg, id));
        let constants = Some(registers.filter(|&(_, id)| builder.graph().constant(id).is_some()).collect());
        let depends_on_input = *self.first_reached.get_or_insert(reached.id()) != reached.id();
        self.count += u32::from(depends_on_input || constants == self.last_constants);
        self.last_constants = constants;
        self.count
    }
}

pub struct Executor<'a, 'b> {
    pub builder: &'b Builder,
    pub accesses: Accesses,
    pub products: Products,
    pub budget: &'a Budget,
    /// How often a loop may go round where that depends on the input.
    pub iterations: u32,
    pub has_same_constants: bool,
}

impl<'b> Executor<'_, 'b> {
    pub fn run(&mut self, sides: &[Side; 2], index: usize) -> Result<Run<'b>, GaveUp> {
        let (side, builder) = (&sides[index], self.builder);
        let mut run = Run::default();
        let mut waiting = BTreeMap::from([(0, Path::default())]);
        let (mut ended, mut halted) = (None, builder.bit(false));
        let mut rounds: FxHashMap<BlockId, Rounds> =
            side.program.loops().map(|blocks| (*blocks.start(), Rounds::default())).collect();
        let has_set_up = side.program.blocks[0].instructions.is_empty() && !rounds.contains_key(&0);
        while let Some((id, mut path)) = waiting.pop_first() {
            let (block, reached) = (&side.program.blocks[id], self.all(&path.conditions));
            if rounds.get_mut(&id).is_some_and(|rounds| rounds.enter(reached, &path, builder) > self.iterations) {
                run.unfinished.push((id, reached));
                continue;
            }
            self.budget.spend(Budget::TERM * (block.graph.len() + path.conditions.len() + 1) as u64 / 4)?;
            if builder.graph().len() + self.accesses.stores.len() > MAX_NODES {
                return Err(GaveUp::Unsupported(format!("it unrolls to over {MAX_NODES} micro-ops")));
            }
            run.visits.push((id, reached));
            let mut step = BlockRun {
                executor: self,
                sides,
                index,
                run: &mut run,
                path: &mut path,
                reached,
                halted,
                last_origin: None,
            };
            let condition = step.block(block);
            halted = step.halted;
            if id == 0 && has_set_up && side.program.blocks.len() > 1 {
                run.entered = path.registers.clone();
            }

            let mut go = |next: BlockId, condition: Bit<'b>| {
                let mut path = path.clone();
                match condition.constant() {
                    Some(false) => return,
                    Some(true) => {}
                    None => path.conditions.push(condition.id()),
                }
                let merged = self.merge(side, waiting.remove(&next), path);
                waiting.insert(next, merged);
            };
            match block.terminator {
                Terminator::Jump(next) | Terminator::Barrier(next) => go(next, builder.bit(true)),
                Terminator::Branch { taken, otherwise, .. } => {
                    go(taken, condition);
                    go(otherwise, !condition);
                }
                Terminator::Exit(Ending::Unreachable) => {}
                Terminator::Exit(ending) => {
                    run.endings.push((ending, reached));
                    ended = Some(self.merge(side, ended, path));
                }
            }
        }
        run.registers = ended.unwrap_or_default().registers;
        Ok(run)
    }

    fn all(&self, conditions: &[Id]) -> Bit<'b> {
        conditions.iter().fold(self.builder.bit(true), |all, &id| all & Bit::new(self.builder, id))
    }

    fn merge(&self, side: &Side, first: Option<Path>, second: Path) -> Path {
        let Some(first) = first else { return second };
        let common = first.conditions.iter().zip(&second.conditions).take_while(|(a, b)| a == b).count();
        let [on_first, on_second] = [&first, &second].map(|path| self.all(&path.conditions[common..]));
        let mut conditions = first.conditions[..common].to_vec();
        conditions.extend(Some(on_first | on_second).filter(|either| either.constant().is_none()).map(Bit::id));
        let choose = |&reg: &Reg| {
            let [a, b] = [&first, &second].map(|path| side.read(self.builder, &path.registers, reg));
            (reg, if a.id() == b.id() { a.id() } else { on_first.select(a, b).id() })
        };
        let registers = first.registers.keys().chain(second.registers.keys()).map(choose).collect();
        Path { conditions, registers: Rc::new(registers) }
    }
}

impl Side<'_> {
    /// A register's value, given those that have changed.
    pub fn read<'b>(&self, builder: &'b Builder, changed: &Registers, reg: Reg) -> Int<'b> {
        match changed.get(&reg) {
            Some(&id) => Int::new(builder, id),
            None if [BARRIERS, EVENTS, FENCES].contains(&reg) => builder.word(0),
            None => Int::new(builder, (self.start)(reg)),
        }
    }

    pub fn event_count<'b>(&self, builder: &'b Builder, run: &Run) -> Int<'b> {
        self.read(builder, &run.registers, EVENTS)
    }
}

/// One block, on one path.
struct BlockRun<'s, 'a, 'b> {
    executor: &'s mut Executor<'a, 'b>,
    sides: &'s [Side<'s>; 2],
    index: usize,
    run: &'s mut Run<'b>,
    path: &'s mut Path,
    reached: Bit<'b>,
    halted: Bit<'b>,
    /// The instruction of the block's latest access.
    last_origin: Option<usize>,
}

impl<'b> BlockRun<'_, '_, 'b> {
    /// Returns the condition of its branch.
    fn block(&mut self, block: &Block) -> Bit<'b> {
        let builder = self.executor.builder;
        let roots = block.writes.iter().map(|&(_, id)| id).chain(block.terminator.condition());
        let live = block.graph.reachable_from(roots);
        let live_nodes = block.graph.nodes().map(|(id, _)| id).filter(|id| live[id.index()]);
        let values = builder.splice_part(&block.graph, live_nodes, |id, args| self.node(&block.graph[id], args));
        Rc::make_mut(&mut self.path.registers).extend(block.writes.iter().map(|&(reg, id)| (reg, values[id])));
        if matches!(block.terminator, Terminator::Barrier(_)) {
            self.write(BARRIERS, self.read(BARRIERS) + 1);
        }
        block.terminator.condition().map_or(builder.bit(true), |id| Bit::new(builder, values[id]))
    }

    /// What takes the place of a node that is more than a function of its operands.
    fn node(&mut self, node: &Node, args: &[Id]) -> Option<Id> {
        let builder = self.executor.builder;
        match node.op {
            Op::Read(reg) => return Some(self.read(reg).id()),
            // Folding sees through a wave32 ballot only when it is told the wave size.
            Op::LaneBit if self.sides[0].program.wave.mask_words() == 1 => {
                return Some(Int::new(builder, args[0]).lane_bit().id());
            }
            Op::Halt(halt) => {
                let halts = self.reached & Bit::new(builder, args[0]);
                self.run.halts.push((halt as usize, halts & !self.halted));
                self.halted = self.halted | halts;
            }
            Op::Matrix(product) => {
                return Some(self.executor.products.node(builder, self.index, product, args[0], self.reached));
            }
            Op::Emit(Event::Fence) => self.write(FENCES, self.read(FENCES) + 1),
            Op::Emit(Event::BlockEnd) => {}
            Op::Emit(event) => self.emit(event, Int::new(builder, args[0]), Bit::new(builder, args[1])),
            Op::Store { bytes, .. } if node.origin as usize == SET_UP => {
                self.executor.accesses.presets[self.index].push(([args[0], args[1]], bytes, args[3]));
            }
            op => {
                let padded = std::array::from_fn(|n| args.get(n).copied().unwrap_or_default());
                return op.space().map(|space| self.access(node, space, padded));
            }
        }
        // An effect has no value.
        Some(Id::default())
    }

    fn read(&self, reg: Reg) -> Int<'b> {
        self.sides[self.index].read(self.executor.builder, &self.path.registers, reg)
    }

    fn write(&mut self, reg: Reg, value: Int<'b>) {
        Rc::make_mut(&mut self.path.registers).insert(reg, value.id());
    }

    fn emit(&mut self, event: Event, value: Int<'b>, active: Bit<'b>) {
        let position = self.read(EVENTS);
        self.run.events.push(Emitted { event, happens: self.reached, position, value, active });
        self.write(EVENTS, position + 1);
    }

    fn record(&mut self, access: Access, instruction: usize) {
        let is_new = self.last_origin.replace(instruction) != Some(instruction);
        let step = self.run.made.last().map_or(0, |last| last.step + u32::from(is_new));
        let [phase, fences] = [BARRIERS, FENCES].map(|count| self.read(count).id());
        self.run.made.extend((instruction != SET_UP).then_some(Made { access, instruction, step, phase, fences }));
    }

    fn access(&mut self, node: &Node, space: Space, mut args: [Id; MAX_ARGS]) -> Id {
        let (builder, op, per_lane) = (self.executor.builder, node.op, !node.uniform);
        match space {
            Space::Lds => args[1] = self.read(BARRIERS).id(),
            Space::Scratch => args[1] = builder.word(0).id(),
            Space::Global | Space::Attribute | Space::UndefBits => {}
        }
        let active = Bit::new(builder, args[2]) & self.reached;
        if active.constant() == Some(false) {
            return if op.result_type() == Type::Double { builder.long(0).packed() } else { builder.word(0).id() };
        }
        args[2] = active.id();

        let (has_same_constants, accesses) = (self.executor.has_same_constants, &mut self.executor.accesses);
        let previous = self.run.histories.get(&space).copied();
        let last = previous.map(|index| accesses.stores[index]);
        let stores = last.map_or(0, |last| last.stores) + u32::from(op.has_effect());
        let after_atomic = matches!(op, Op::Atomic { .. }) || last.is_some_and(|last| last.after_atomic);
        let sees_the_same = space != Space::Global || has_same_constants && accesses.presets[0] == accesses.presets[1];
        let side = if sees_the_same || op.has_effect() { 0 } else { self.index };
        let mut access = Access { op, args, previous, stores, after_atomic, per_lane, side };
        self.record(access, node.origin as usize);
        let accesses = &mut self.executor.accesses;
        if op.has_effect() {
            let index = *accesses.shared_stores.entry(access).or_insert_with(|| {
                accesses.stores.push(access);
                accesses.stores.len() - 1
            });
            self.run.histories.insert(space, index);
            access.previous = Some(index);
        }
        if matches!(op, Op::Store { .. }) {
            return Id::default();
        }
        *accesses.shared_results.entry(access).or_insert_with(|| {
            let id = builder.add(op, &args[..op.arity()]);
            accesses.results.insert(id, access);
            id
        })
    }
}
