//! Turns a block into operations on rows and columns, whose values have no slots yet.
//!
//! Registers are written last, and only for the waves that are running. Until then an operation may move.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use waveproof_reg::{Reg, Wave};
use waveproof_uop::matrix::ProductId;
use waveproof_uop::{Block, Id, MAX_ARGS, Node, Op, RegSet, Type};

use crate::code::link::LinkKind;
use crate::code::{Code, Slot};
use crate::matrix::Wiring;

/// About how many times longer an operation takes when each lane goes to memory.
const MEMORY_WORK: u64 = 200;
/// The same for a dot product.
const DOT_WORK: u64 = 50;

/// An index into [`Plan::values`].
pub(crate) type ValueId = usize;
pub(crate) type Parts = [ValueId; 2];

/// One row or column of results.
pub(crate) struct PlanValue {
    pub slot: Option<Slot>,
    pub per_lane: bool,
    pub lifetime: Lifetime,
    /// How often an operation names it, as either part of an operand or of its result.
    pub mentions: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Lifetime {
    Temporary,
    /// Depends on no input, as a DPP pattern does, and so is computed once.
    Constant,
    Register,
}

#[derive(Clone, Copy)]
pub(crate) struct Planned {
    pub op: Op,
    pub uniform: bool,
    /// `None` if it cannot be a link of a chain.
    pub kind: Option<LinkKind>,
    pub out: Option<Parts>,
    args: [Parts; MAX_ARGS],
    pub origin: u32,
}

impl Planned {
    pub fn args(&self) -> &[Parts] {
        &self.args[..self.op.arity()]
    }
}

/// What a matrix product reads and writes, for which its [`Planned`] has no room.
pub(crate) struct PlannedProduct {
    pub wiring: Arc<Wiring>,
    pub operands: Vec<ValueId>,
    pub results: Vec<ValueId>,
}

pub(crate) struct Plan {
    pub values: Vec<PlanValue>,
    pub operations: Vec<Planned>,
    /// In the order of their operations.
    pub products: VecDeque<PlannedProduct>,
}

impl Plan {
    pub fn of(block: &Block, live_out: &RegSet, code: &mut Code) -> Plan {
        let room = block.graph.len();
        let (values, plan) = (Vec::with_capacity(room), Vec::with_capacity(room));
        let mut planner = Planner { code, values, plan, products: VecDeque::new() };
        planner.block(block, live_out);
        Plan { values: planner.values, operations: planner.plan, products: planner.products }
    }

    /// Whether the operation's result is computed once for a machine.
    pub fn is_constant(&self, planned: &Planned) -> bool {
        planned.out.is_some_and(|parts| self.values[parts[0]].lifetime == Lifetime::Constant)
    }

    /// The cost of one run, the same on every host.
    pub fn work(&self, wave: Wave) -> u64 {
        let cost = |planned: &Planned| match planned.op.space() {
            _ if planned.uniform => 1,
            Some(_) => MEMORY_WORK,
            None if matches!(planned.op, Op::Dot(_)) => DOT_WORK * wave.mask_words() as u64,
            None => wave.mask_words() as u64,
        };
        let products = self.products.iter().map(|product| product.wiring.work());
        self.operations.iter().filter(|planned| !self.is_constant(planned)).map(cost).chain(products).sum::<u64>() + 1
    }
}

struct Planner<'c> {
    code: &'c mut Code,
    values: Vec<PlanValue>,
    plan: Vec<Planned>,
    products: VecDeque<PlannedProduct>,
}

impl Planner<'_> {
    fn block(&mut self, block: &Block, live_out: &RegSet) {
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
            let args = operands(node.args().iter().map(|arg| parts[arg.index()]));
            parts[id.index()] = match node.op {
                Op::Matrix(product) => {
                    let words = graph.items(node.args()[0]).into_iter().map(|word| parts[word.index()][0]);
                    self.product(product, words.collect(), node.origin)
                }
                _ => self.node(node, &args[..node.args().len()]),
            };
        }
        if let Some(condition) = block.terminator.condition() {
            let taken = self.fixed(Slot::TAKEN, Lifetime::Register);
            self.copy(parts[condition.index()], taken);
        }
        let writes = writes.iter().map(|&(reg, new, when)| (reg, parts[new.index()], when.map(|id| parts[id.index()])));
        self.commit(writes.collect());
    }

    fn node(&mut self, node: &Node, args: &[Parts]) -> Parts {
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
            Op::Item(n) => [args[0][0] + usize::from(n); 2],
            Op::EmptyList | Op::Append => Parts::default(),
            op if node.ty == Type::Bit && op.is_logical() => self.mask_logic(op, args),
            op => {
                let lifetime = if op.is_lanewise() { self.lifetime_from(args) } else { Lifetime::Temporary };
                let per_lane = !node.uniform && node.ty != Type::Bit;
                let two_masks = node.ty == Type::Bit && !node.uniform && self.code.wave.mask_words() == 2;
                let first = self.fresh(per_lane, lifetime);
                let second = if node.ty == Type::Double || two_masks { self.fresh(per_lane, lifetime) } else { first };
                self.push(op, node.uniform, (node.ty != Type::Nothing).then_some([first, second]), args, node.origin);
                [first, second]
            }
        }
    }

    /// Returns the first result. The others follow it.
    fn product(&mut self, product: ProductId, operands: Vec<ValueId>, origin: u32) -> Parts {
        let results: Vec<_> = (0..product.get().words(2)).map(|_| self.fresh(true, Lifetime::Temporary)).collect();
        operands.iter().chain(&results).for_each(|&value| self.values[value].mentions += 1);
        self.push(Op::Matrix(product), false, None, &[], origin);
        let first = results[0];
        self.products.push_back(PlannedProduct { wiring: self.code.wiring(product), operands, results });
        [first; 2]
    }

    /// Logic on bits is logic on their masks: one row for 32 lanes.
    fn mask_logic(&mut self, op: Op, args: &[Parts]) -> Parts {
        let lifetime = self.lifetime_from(args);
        let mut word = |half: usize| {
            let out = self.fresh(false, lifetime);
            self.push(op, true, Some([out; 2]), &operands(args.iter().map(|arg| [arg[half]; 2]))[..args.len()], 0);
            out
        };
        let low = word(0);
        [low, if args.iter().all(|arg| arg[0] == arg[1]) { low } else { word(1) }]
    }

    /// Writes `(register, value, lanes)` for the running waves, as if all at once.
    fn commit(&mut self, mut writes: Vec<(Reg, Parts, Option<Parts>)>) {
        // Columns first, so that they form one chain.
        writes.sort_by_key(|(reg, ..)| !reg.is_vector());
        let running = [self.fixed(Slot::RUNNING, Lifetime::Register); 2];
        let homes: Vec<Slot> = writes.iter().map(|&(reg, ..)| self.code.home(reg)).collect();
        let mut masks = FxHashMap::default();
        for (_, value, lanes) in &mut writes {
            let PlanValue { slot, per_lane, lifetime, .. } = self.values[value[0]];
            if lifetime == Lifetime::Register && slot.is_some_and(|slot| homes.contains(&slot)) {
                let copy = self.fresh(per_lane, Lifetime::Temporary);
                self.copy(*value, copy);
                *value = [copy; 2];
            }
            *lanes = lanes.map(|it| *masks.entry(it).or_insert_with(|| self.mask_logic(Op::And, &[it, running])));
        }
        for ((_, value, lanes), home) in writes.into_iter().zip(homes) {
            let old = [self.fixed(home, Lifetime::Register); 2];
            self.push(Op::Select, !home.per_lane, Some(old), &[lanes.unwrap_or(running), value, old], 0);
        }
    }

    fn copy(&mut self, from: Parts, to: ValueId) {
        let zero = self.constant(Op::Const(0));
        self.push(Op::Or, !self.values[to].per_lane, Some([to; 2]), &[from, zero], 0);
    }

    fn constant(&mut self, op: Op) -> Parts {
        let slot = self.code.constant(op);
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
        self.values.push(PlanValue { slot: None, per_lane, lifetime, mentions: 0 });
        self.values.len() - 1
    }

    fn push(&mut self, op: Op, uniform: bool, out: Option<Parts>, args: &[Parts], origin: u32) {
        args.iter().chain(&out).flatten().for_each(|&value| self.values[value].mentions += 1);
        let is_zero = |parts: &Parts| {
            self.values[parts[0]].slot.is_some_and(|slot| self.code.constants.get(&Op::Const(0)) == Some(&slot))
        };
        let kind = LinkKind::of(op, uniform, matches!(op, Op::Float(..)) && args.last().is_some_and(is_zero));
        self.plan.push(Planned { op, uniform, kind, out, args: operands(args.iter().copied()), origin });
    }
}

fn operands(given: impl Iterator<Item = Parts>) -> [Parts; MAX_ARGS] {
    let mut all = [Parts::default(); MAX_ARGS];
    all.iter_mut().zip(given).for_each(|(place, parts)| *place = parts);
    all
}
