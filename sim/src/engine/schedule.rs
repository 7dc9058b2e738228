//! Turns a block into steps, and gives their values slots.
//!
//! Slots are reused as soon as their last reader has run, most recent first, so that a block stays in the cache.

use rustc_hash::FxHashMap;

use super::code::{BlockCode, Code, Slot, Step};
use super::kernels::{self, Kernel};
use crate::reg::Reg;
use crate::uop::{Block, Id, MAX_ARGS, Node, Op, RegSet, Type};

/// An index into [`Scheduler::values`].
type ValueId = usize;
type Parts = [ValueId; 2];

/// One row or column of results, before it has a slot.
struct Value {
    slot: Option<Slot>,
    per_lane: bool,
    lifetime: Lifetime,
    readers: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Lifetime {
    Temporary,
    /// Depends on no input, as a DPP pattern does, and so is computed once.
    Constant,
    Register,
}

struct Planned {
    op: Op,
    /// The kernel of `op` and of the micro-op that computes its first operand, if they are one step.
    fused: Option<Kernel>,
    uniform: bool,
    out: Option<Parts>,
    args: Vec<Parts>,
    origin: u32,
}

pub(super) struct Scheduler<'c> {
    code: &'c mut Code,
    constants: FxHashMap<Op, Slot>,
    /// Free rows, and free columns.
    free: [Vec<Slot>; 2],
    values: Vec<Value>,
    plan: Vec<Planned>,
}

impl<'c> Scheduler<'c> {
    pub fn new(code: &'c mut Code) -> Self {
        Scheduler { code, constants: FxHashMap::default(), free: Default::default(), values: vec![], plan: vec![] }
    }

    pub fn compile(&mut self, block: &Block, live_out: &RegSet) {
        self.values.clear();
        self.plan_block(block, live_out);
        self.fuse();
        let mut steps = Vec::with_capacity(self.plan.len());
        for planned in std::mem::take(&mut self.plan) {
            self.place(&planned, &mut steps);
        }
        let instructions = block.instructions.len().max(1) as u32;
        self.code.blocks.push(BlockCode { steps, terminator: block.terminator, instructions });
    }

    fn plan_block(&mut self, block: &Block, live_out: &RegSet) {
        let graph = &block.graph;
        // A write under exec selects between the new value and the register. The commit can do that itself.
        let split = |&(reg, id): &(Reg, Id)| match (graph[id].op, graph[id].args()) {
            (Op::Select, &[when, new, old]) if graph[old].op == Op::Read(reg) => (reg, new, Some(when)),
            _ => (reg, id, None),
        };
        let writes: Vec<_> = block.writes.iter().filter(|(reg, _)| live_out.contains(reg)).map(split).collect();
        let roots = writes.iter().flat_map(|&(_, new, when)| [Some(new), when]).flatten();
        let live = graph.reachable_from(roots.chain(block.terminator.condition()));

        let mut parts = vec![Parts::default(); graph.len()];
        for (id, node) in graph.nodes().filter(|(id, _)| live[id.index()]) {
            parts[id.index()] = self.plan_node(node, node.args().iter().map(|arg| parts[arg.index()]).collect());
        }
        if let Some(condition) = block.terminator.condition() {
            let taken = self.fixed(Slot::TAKEN, Lifetime::Register);
            self.push(Op::Or, true, Some([taken; 2]), vec![parts[condition.index()]; 2], 0);
        }
        let writes = writes.iter().map(|&(reg, new, when)| (reg, parts[new.index()], when.map(|id| parts[id.index()])));
        self.plan_commit(writes.collect());
    }

    fn plan_node(&mut self, node: &Node, args: Vec<Parts>) -> Parts {
        match node.op {
            Op::Bool(value) => self.constant(Op::Const(if value { u32::MAX } else { 0 })),
            Op::Const(_) | Op::LaneId => self.constant(node.op),
            Op::Read(reg) => {
                let home = self.code.home(reg);
                [self.fixed(home, Lifetime::Register); 2]
            }
            // These only rename parts.
            Op::Join | Op::LaneBit => [args[0][0], args[1][0]],
            Op::Low => [args[0][0]; 2],
            Op::High => [args[0][1]; 2],
            Op::Ballot { word } => [args[0][usize::from(word)]; 2],
            op if node.ty == Type::Bit && op.is_logical() => self.plan_mask_logic(op, &args),
            op => {
                let lifetime = if op.is_lanewise() { self.lifetime_from(&args) } else { Lifetime::Temporary };
                let per_lane = !node.uniform && node.ty != Type::Bit;
                let two_masks = node.ty == Type::Bit && !node.uniform && self.code.wave.mask_words() == 2;
                let first = self.fresh(per_lane, lifetime);
                let second = if node.ty == Type::Double || two_masks { self.fresh(per_lane, lifetime) } else { first };
                self.push(op, node.uniform, (node.ty != Type::Nothing).then_some([first, second]), args, node.origin);
                [first, second]
            }
        }
    }

    /// Logic on bits is logic on their masks: one row for 32 lanes.
    fn plan_mask_logic(&mut self, op: Op, args: &[Parts]) -> Parts {
        let lifetime = self.lifetime_from(args);
        let mut word = |half: usize| {
            let out = self.fresh(false, lifetime);
            self.push(op, true, Some([out; 2]), args.iter().map(|arg| [arg[half]; 2]).collect(), 0);
            out
        };
        let low = word(0);
        [low, if args.iter().all(|arg| arg[0] == arg[1]) { low } else { word(1) }]
    }

    /// Writes `(register, value, lanes)` for the running waves, as if all at once.
    fn plan_commit(&mut self, mut writes: Vec<(Reg, Parts, Option<Parts>)>) {
        let running = [self.fixed(Slot::RUNNING, Lifetime::Register); 2];
        let homes: Vec<Slot> = writes.iter().map(|&(reg, ..)| self.code.home(reg)).collect();
        let mut masks = FxHashMap::default();
        for (_, value, lanes) in &mut writes {
            let Value { slot, per_lane, lifetime, .. } = self.values[value[0]];
            if lifetime == Lifetime::Register && slot.is_some_and(|slot| homes.contains(&slot)) {
                let copy = [self.fresh(per_lane, Lifetime::Temporary); 2];
                self.push(Op::Or, !per_lane, Some(copy), vec![*value; 2], 0);
                *value = copy;
            }
            *lanes = lanes.map(|it| *masks.entry(it).or_insert_with(|| self.plan_mask_logic(Op::And, &[it, running])));
        }
        for ((_, value, lanes), home) in writes.into_iter().zip(homes) {
            let old = [self.fixed(home, Lifetime::Register); 2];
            self.push(Op::Select, !home.per_lane, Some(old), vec![lanes.unwrap_or(running), value, old], 0);
        }
    }

    fn constant(&mut self, op: Op) -> Parts {
        let slot = *self.constants.entry(op).or_insert_with(|| {
            let uniform = op != Op::LaneId;
            let out = [self.code.allocate(!uniform); 2];
            self.code.setup.push(Step {
                op,
                kernel: None,
                rounding: None,
                uniform,
                out,
                args: Default::default(),
                origin: 0,
            });
            out[0]
        });
        [self.fixed(slot, Lifetime::Constant); 2]
    }

    fn lifetime_from(&self, args: &[Parts]) -> Lifetime {
        let constant = args.as_flattened().iter().all(|&value| self.values[value].lifetime == Lifetime::Constant);
        if constant { Lifetime::Constant } else { Lifetime::Temporary }
    }

    fn fixed(&mut self, slot: Slot, lifetime: Lifetime) -> ValueId {
        let value = self.fresh(slot.per_lane, lifetime);
        self.values[value].slot = Some(slot);
        value
    }

    fn fresh(&mut self, per_lane: bool, lifetime: Lifetime) -> ValueId {
        self.values.push(Value { slot: None, per_lane, lifetime, readers: 0 });
        self.values.len() - 1
    }

    fn push(&mut self, op: Op, uniform: bool, out: Option<Parts>, args: Vec<Parts>, origin: u32) {
        // A step counts as a reader of its own result, so that an unused one is freed too.
        for &value in args.iter().chain(&out).flatten() {
            self.values[value].readers += 1;
        }
        self.plan.push(Planned { op, fused: None, uniform, out, args, origin });
    }

    /// Joins each step with the one that computes an operand for it alone, where there is a kernel for the two.
    fn fuse(&mut self) {
        let mut plan: Vec<Option<Planned>> = Vec::with_capacity(self.plan.len());
        let mut producers: Vec<Option<usize>> = vec![None; self.values.len()];
        for mut planned in std::mem::take(&mut self.plan) {
            let candidate = |n: usize| {
                let place = producers[planned.args.get(n)?[0]]?;
                let inner = plan[place].as_ref().filter(|inner| inner.fused.is_none() && !inner.uniform)?;
                // Both parts are counted, once where the value is made and once where it is read.
                let Value { readers: 4, lifetime: Lifetime::Temporary, .. } = self.values[planned.args[n][0]] else {
                    return None;
                };
                Some((n, place, kernels::fused(planned.op, inner.op)?))
            };
            if let Some((n, place, kernel)) = candidate(0).or_else(|| candidate(1)) {
                let inner = plan[place].take().map(|inner| inner.args).unwrap_or_default();
                planned = Planned { fused: Some(kernel), args: [inner, vec![planned.args[1 - n]]].concat(), ..planned };
            }
            planned.out.into_iter().for_each(|parts| producers[parts[0]] = Some(plan.len()));
            plan.push(Some(planned));
        }
        self.plan = plan.into_iter().flatten().collect();
    }

    fn place(&mut self, planned: &Planned, steps: &mut Vec<Step>) {
        let &Planned { op, fused, uniform, out, origin, .. } = planned;
        let mut args = [[Slot::default(); 2]; MAX_ARGS];
        for (slots, parts) in args.iter_mut().zip(&planned.args) {
            *slots = parts.map(|value| self.slot(value));
        }
        // A kernel reads each row before it writes it, so it may overwrite a column that it is the last to read.
        let read = planned.args.as_flattened().iter().copied();
        let (early, late): (Vec<_>, Vec<_>) = read.partition(|&value| op.is_lanewise() && self.values[value].per_lane);
        early.into_iter().for_each(|value| self.release(value));
        let out_slots = out.map_or_else(Default::default, |parts| parts.map(|value| self.slot(value)));
        late.into_iter().chain(out.into_iter().flatten()).for_each(|value| self.release(value));

        let constant = out.is_some_and(|parts| self.values[parts[0]].lifetime == Lifetime::Constant);
        let halves = if uniform { 1 } else { self.code.wave.mask_words() };
        let steps = if constant { &mut self.code.setup } else { steps };
        let rounding = matches!(op, Op::Float(float, _) if float.rounds()).then(|| args[op.arity() - 1][0]);
        let step = Step { op, kernel: None, rounding, uniform, out: out_slots, args, origin };
        if !op.is_lanewise() {
            return steps.push(step);
        }
        let kernel = fused.or_else(|| Some(kernels::vectorised(op)));
        steps.extend((0..halves).map(|half| {
            let part =
                |ty, slots: [Slot; 2]| if ty == Type::Bit { [slots[half]; 2] } else { slots.map(|s| s.half(half)) };
            let args = std::array::from_fn(|n| part(op.arg_type(n), args[n]));
            Step { kernel, out: part(op.result_type(), out_slots), args, ..step }
        }));
    }

    fn slot(&mut self, value: ValueId) -> Slot {
        let Value { slot, per_lane, lifetime, .. } = &mut self.values[value];
        *slot.get_or_insert_with(|| {
            let free = &mut self.free[usize::from(*per_lane)];
            free.pop_if(|_| *lifetime == Lifetime::Temporary).unwrap_or_else(|| self.code.allocate(*per_lane))
        })
    }

    fn release(&mut self, value: ValueId) {
        let value = &mut self.values[value];
        value.readers -= 1;
        if value.readers == 0 && value.lifetime == Lifetime::Temporary {
            self.free[usize::from(value.per_lane)].extend(value.slot);
        }
    }
}
