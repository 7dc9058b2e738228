//! Orders a block's operations into steps, and gives their values slots.
//!
//! An operation moves down to its only reader where the two can be links of one chain, and its result then needs no
//! slot. Slots are reused as soon as their last reader has run, most recent first, so that a block stays in the cache.

use rustc_hash::FxHashSet;
use waveproof_uop::{MAX_ARGS, Op, Type};

use crate::code::link::{Action, Link, LinkKind};
use crate::code::plan::{Lifetime, Plan, PlanValue, Planned, PlannedProduct, ValueId};
use crate::code::{Code, Operation, PlanStep, Slot, Steps, kernels};

/// How many operations move down together. Their other operands stay live meanwhile.
const MAX_MOVED: u8 = 16;

/// The operation that hands its result to this one in the accumulator.
#[derive(Clone, Copy)]
struct Feeder {
    index: usize,
    /// Which operand that result is.
    position: usize,
    /// How many operations feed this one, through each other.
    depth: u8,
}

#[derive(Default)]
pub(crate) struct Scheduler {
    /// Free rows, and free columns.
    free: [Vec<Slot>; 2],
}

impl Scheduler {
    pub fn schedule(&mut self, plan: Plan, code: &mut Code) -> Steps {
        let feeders = feeders(&plan);
        let mut moved = vec![false; feeders.len()];
        feeders.iter().flatten().for_each(|feeder| moved[feeder.index] = true);
        let mut placer =
            Placer { code, free: &mut self.free, plan, feeders, steps: Steps::default(), group: Vec::new() };
        (0..moved.len()).filter(|&index| !moved[index]).for_each(|index| placer.place(index));
        placer.steps
    }
}

fn feeders(plan: &Plan) -> Vec<Option<Feeder>> {
    let mut feeders: Vec<Option<Feeder>> = Vec::with_capacity(plan.operations.len());
    let mut producers = vec![None; plan.values.len()];
    let mut overwritten = FxHashSet::default();
    for (index, planned) in plan.operations.iter().enumerate() {
        let candidate = |position: usize| {
            let value = planned.args()[position][0];
            // Both parts are counted, once where the value is made and once where it is read.
            let PlanValue { mentions: 4, lifetime: Lifetime::Temporary, .. } = plan.values[value] else { return None };
            let index: usize = producers[value]?;
            let depth = feeders[index].map_or(1, |feeder| feeder.depth + 1);
            let mut read = with_feeders(&feeders, index).flat_map(|index| plan.operations[index].args().as_flattened());
            let stale = !overwritten.is_empty() && read.any(|&value| overwritten.contains(&plan.values[value].slot));
            let alike = plan.operations[index].kind == planned.kind;
            (alike && !stale && depth <= MAX_MOVED).then_some(Feeder { index, position, depth })
        };
        let positions = if planned.kind.is_some() { Link::positions(planned.op) } else { 0..0 };
        feeders.push(positions.filter_map(candidate).max_by_key(|feeder| feeder.index));
        let (Some([out, _]), Some(_)) = (planned.out, planned.kind) else { continue };
        producers[out] = Some(index);
        if plan.values[out].lifetime == Lifetime::Register {
            overwritten.insert(plan.values[out].slot);
        }
    }
    feeders
}

/// An operation, then its feeder, and so on.
fn with_feeders(feeders: &[Option<Feeder>], index: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(index), |&index| feeders[index].map(|feeder| feeder.index))
}

struct Placer<'c> {
    code: &'c mut Code,
    free: &'c mut [Vec<Slot>; 2],
    plan: Plan,
    feeders: Vec<Option<Feeder>>,
    steps: Steps,
    /// The operations that are being placed together, kept to spare an allocation for each.
    group: Vec<usize>,
}

impl Placer<'_> {
    fn place(&mut self, index: usize) {
        let planned = self.plan.operations[index];
        if let Some(product) = self.plan.products.pop_front_if(|_| matches!(planned.op, Op::Matrix(_))) {
            return self.place_product(product);
        }
        let (Some(kind), Some([out, _])) = (planned.kind, planned.out) else { return self.place_single(&planned) };
        let mut group = std::mem::take(&mut self.group);
        group.clear();
        group.extend(with_feeders(&self.feeders, index));
        group.reverse();
        match kind {
            LinkKind::Floats => self.place_floats(&group, &planned, out),
            LinkKind::Rows | LinkKind::Columns => self.place_words(&group, &planned, out),
        }
        self.group = group;
    }

    fn place_words(&mut self, group: &[usize], last: &Planned, out: ValueId) {
        let lanes = if last.uniform { 1 } else { self.code.wave.lanes() };
        let just_stored = self.steps_of(last).last_link(lanes).map(|link| link.operand);
        self.links(group, just_stored, |steps, link| steps.push_link(link, lanes));
        // A link reads its rows before the store writes them, so the result may take an operand's place.
        for &index in group {
            let planned = self.plan.operations[index];
            planned.args().as_flattened().iter().for_each(|&value| self.release(value));
        }
        let store = Link::new(Action::Store, self.slot(out));
        self.steps_of(last).push_link(store, lanes);
        [out; 2].into_iter().for_each(|value| self.release(value));
    }

    /// An attempt at the group, and then its operations one by one, for when that meets a NaN.
    fn place_floats(&mut self, group: &[usize], last: &Planned, out: ValueId) {
        // The result has a slot of its own, since the attempt may give up when it has stored some lanes.
        let store = Link::new(Action::StoreUnlessNan, self.slot(out));
        let first = self.steps_of(last).links.len();
        self.links(group, None, |steps, link| steps.links.push(link));
        let instead_of = group.len() * self.code.wave.mask_words();
        let steps = self.steps_of(last);
        steps.links.push(store);
        steps.list.push(PlanStep::Attempt { links: first..steps.links.len(), instead_of });
        group.iter().for_each(|&index| self.place_single(&{ self.plan.operations[index] }));
    }

    /// The links that leave a group's result in the accumulator, which holds `held` to begin with.
    fn links(&mut self, group: &[usize], held: Option<Slot>, add: impl Fn(&mut Steps, Link)) {
        for &index in group {
            let planned = self.plan.operations[index];
            let slots = |placer: &mut Self, position: usize| planned.args()[position].map(|value| placer.slot(value));
            let position = self.feeders[index].map(|feeder| feeder.position).unwrap_or_else(|| {
                let choices = Link::positions(planned.op).map(|position| (position, slots(self, position)[0]));
                let (position, slot) =
                    choices.min_by_key(|&(_, slot)| (Some(slot) != held, !slot.per_lane)).expect("an operand");
                if Some(slot) != held {
                    add(self.steps_of(&planned), Link::new(Action::Load, slot));
                }
                position
            });
            let link = Link::of(planned.op, position, |position| slots(self, position));
            add(self.steps_of(&planned), link);
        }
    }

    fn place_product(&mut self, PlannedProduct { wiring, operands, results }: PlannedProduct) {
        let values = [operands, results];
        let [operands, results] = values.each_ref().map(|values| values.iter().map(|&it| self.slot(it)).collect());
        values.into_iter().flatten().for_each(|value| self.release(value));
        self.steps.list.push(PlanStep::Matrix { wiring, operands, results });
    }

    fn place_single(&mut self, planned: &Planned) {
        let &Planned { op, uniform, out, origin, .. } = planned;
        let mut args = [[Slot::default(); 2]; MAX_ARGS];
        for (slots, parts) in args.iter_mut().zip(planned.args()) {
            *slots = parts.map(|value| self.slot(value));
        }
        // A kernel reads each row before it writes it, so it may overwrite a column that it is the last to read.
        let release_where = |placer: &mut Self, early: bool| {
            for &value in planned.args().as_flattened() {
                if early == (op.is_lanewise() && placer.plan.values[value].per_lane) {
                    placer.release(value);
                }
            }
        };
        release_where(self, true);
        let out_slots = out.map_or_else(Default::default, |parts| parts.map(|value| self.slot(value)));
        release_where(self, false);
        out.into_iter().flatten().for_each(|value| self.release(value));

        let halves = if uniform { 1 } else { self.code.wave.mask_words() };
        let steps = &mut self.steps_of(planned).list;
        let rounding = matches!(op, Op::Float(float, _) if float.rounds()).then(|| args[op.arity() - 1][0]);
        let whole = Operation { op, kernel: None, rounding, uniform, out: out_slots, args, origin };
        if !op.is_lanewise() {
            return steps.push(PlanStep::Single(whole));
        }
        let kernel = Some(kernels::vectorised(op));
        steps.extend((0..halves).map(|half| {
            let part =
                |ty, slots: [Slot; 2]| if ty == Type::Bit { [slots[half]; 2] } else { slots.map(|s| s.half(half)) };
            let args = std::array::from_fn(|n| part(op.arg_type(n), args[n]));
            PlanStep::Single(Operation { kernel, out: part(op.result_type(), out_slots), args, ..whole })
        }));
    }

    fn steps_of(&mut self, planned: &Planned) -> &mut Steps {
        if self.plan.is_constant(planned) { &mut self.code.setup } else { &mut self.steps }
    }

    fn slot(&mut self, value: ValueId) -> Slot {
        let PlanValue { slot, per_lane, lifetime, .. } = &mut self.plan.values[value];
        *slot.get_or_insert_with(|| {
            let free = &mut self.free[usize::from(*per_lane)];
            free.pop_if(|_| *lifetime == Lifetime::Temporary).unwrap_or_else(|| self.code.allocate(*per_lane))
        })
    }

    fn release(&mut self, value: ValueId) {
        let value = &mut self.plan.values[value];
        value.mentions -= 1;
        if value.mentions == 0 && value.lifetime == Lifetime::Temporary {
            self.free[usize::from(value.per_lane)].extend(value.slot);
        }
    }
}
