//! Trying every value of the input bits that a goal depends on, on the engine.
//!
//! Every application counts as an input of its own, and so does the result of an approximate instruction. That can
//! only add inputs, so finding none is a proof.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use waveproof_engine::{Code, Machine, NoMemory, Row, Simd, WAVES};
use waveproof_reg::{Reg, Wave};
use waveproof_uop::{Bit, Builder, Folding, Graph, Id, Int, MAX_ARGS, Op, Program, eval};

use crate::budget::{Budget, GaveUp};
use crate::circuit::width;
use crate::monitor::Stage;
use crate::terms::{Application, Model, Terms};

const MAX_BITS: u32 = 32;
/// One run of the engine tries an input in each lane of each wave.
const LANES: u64 = 64;
const INPUTS_PER_RUN: u64 = LANES * WAVES as u64;
const WORK_PER_STEP: u64 = 4;
const RUNS_PER_TASK: u64 = 1 << 10;
const TASKS_PER_ROUND: u64 = 64;
/// The number of a wave's first input, and the lanes that met the goal.
const FIRST: Reg = Reg::S(0);
const FOUND: [Reg; 2] = [Reg::S(2), Reg::S(3)];

pub struct Enumeration<'a, 't> {
    terms: &'a Terms<'t>,
    /// The goal, and the hypotheses that need no further bits.
    conditions: Vec<Id>,
    /// Children first, each with the bits of it that matter.
    needed: Vec<(Id, u64)>,
}

impl<'a, 't> Enumeration<'a, 't> {
    /// `None` if too many bits matter.
    pub fn plan(terms: &'a Terms<'t>, hypotheses: &[Id], goal: Id) -> Option<Self> {
        let of = |conditions: Vec<Id>| Enumeration { terms, needed: needed_bits(terms, &conditions), conditions };
        let alone = Some(of(vec![goal])).filter(|plan| plan.bits() <= MAX_BITS)?;
        Some(hypotheses.iter().fold(alone, |plan, &hypothesis| {
            let stricter = of([&plan.conditions[..], &[hypothesis]].concat());
            if stricter.inputs().map(|(id, _)| id).eq(plan.inputs().map(|(id, _)| id)) && stricter.bits() <= MAX_BITS {
                return stricter;
            }
            plan
        }))
    }

    pub fn bits(&self) -> u32 {
        self.inputs().map(|(_, mask)| mask.count_ones()).sum()
    }

    pub fn work(&self) -> u64 {
        let graph = self.terms.builder.graph();
        WORK_PER_STEP * self.runs() * self.needed.iter().filter(|&&(id, _)| graph.constant(id).is_none()).count() as u64
    }

    /// The first input that meets the goal.
    pub fn run(&self, budget: &Budget) -> Result<Option<Model>, GaveUp> {
        let code = Arc::new(self.compile());
        let (runs, per_round) = (self.runs(), RUNS_PER_TASK * TASKS_PER_ROUND);
        let progress = |done| (runs > per_round).then(|| budget.monitor.report(Stage::Enumeration, done, runs));
        let (mut found, mut spent) = (None, Ok(()));
        for start in (0..runs).step_by(per_round as usize) {
            progress(start);
            let task = |first: u64| search(&code, first..runs.min(first + RUNS_PER_TASK));
            let tasks: Vec<u64> = (start..runs.min(start + per_round)).step_by(RUNS_PER_TASK as usize).collect();
            found = if let [only] = tasks[..] { task(only) } else { tasks.into_par_iter().find_map_first(task) };
            spent = budget.spend(self.work() / runs.div_ceil(per_round));
            if found.is_some() || start + per_round >= runs {
                spent = Ok(());
            }
            if found.is_some() || spent.is_err() {
                break;
            }
        }
        progress(runs);
        spent.map(|()| found.map(|number| self.model(number)))
    }

    fn runs(&self) -> u64 {
        (1u64 << self.bits()).div_ceil(INPUTS_PER_RUN)
    }

    fn inputs(&self) -> impl Iterator<Item = (Id, u64)> {
        self.needed.iter().copied().filter(|&(id, _)| is_input(self.terms.builder.graph()[id].op))
    }

    /// Deals the bits of an input's number out to the inputs.
    fn deal<'b>(&self, number: Int<'b>) -> FxHashMap<Id, Int<'b>> {
        let mut taken = 0;
        let mut deal = |mut mask: u32| {
            let mut word = number.builder().word(0);
            while mask != 0 {
                let start = mask.trailing_zeros();
                let width = (mask >> start).trailing_ones();
                word = word | number.field(taken, width) << u64::from(start);
                (taken, mask) = (taken + width, mask & u32::MAX.unbounded_shl(start + width));
            }
            word
        };
        let graph = self.terms.builder.graph();
        let words = |id: Id| width(graph[id].ty) / 32;
        self.inputs()
            .map(|(id, mask)| (id, deal(mask as u32).join(deal((mask >> 32) as u32)).resize(words(id))))
            .collect()
    }

    fn compile(&self) -> Code {
        let (graph, builder) = (self.terms.builder.graph(), Builder::new(Folding::On));
        let inputs = self.deal(builder.read(FIRST) | builder.lane_id());
        let needed = self.needed.iter().map(|&(id, _)| id);
        let copies = builder.splice_part(&graph, needed, |id, _| inputs.get(&id).map(|input| input.packed()));
        let met = self.conditions.iter().fold(builder.bit(true), |all, &id| all & Bit::new(&builder, copies[id]));
        let writes = FOUND.into_iter().zip(met.ballot(Wave::W64).words().map(Int::id)).collect();
        Code::compile(&Program::straight(Wave::W64, builder.take(), writes), &FOUND.into_iter().collect())
    }

    fn model(&self, number: u32) -> Model {
        let (graph, builder) = (self.terms.builder.graph(), Builder::new(Folding::On));
        let inputs = self.deal(builder.word(number));
        let (mut values, mut model) = (FxHashMap::<Id, u64>::default(), Model::new());
        for id in self.terms.cone(self.conditions.iter().copied()) {
            let args: Vec<u64> = self.terms.children(id).iter().map(|child| values[child]).collect();
            let mut padded = [0; MAX_ARGS];
            padded[..args.len()].copy_from_slice(&args);
            let value = match is_input(graph[id].op) {
                true => inputs.get(&id).and_then(|input| input.constant()).unwrap_or(0),
                false => eval(graph[id].op, padded) & u64::MAX >> (64 - width(graph[id].ty)),
            };
            values.insert(id, value);
            if let Some(&Application { symbol, .. }) = self.terms.application(id) {
                model.push((
                    Application { symbol, args: args.into_iter().map(|arg| arg as u32).collect() },
                    value as u32,
                ));
            }
        }
        model
    }
}

fn is_input(op: Op) -> bool {
    matches!(op, Op::Read(_)) || op.is_approximate()
}

/// The number of the first input in these runs that meets the goal.
fn search(code: &Arc<Code>, mut runs: Range<u64>) -> Option<u32> {
    let mut machine = Machine::new(code.clone(), Simd::widest());
    let (start, homes) = (code.home_of(FIRST), FOUND.map(|reg| code.home_of(reg).expect("it is observed")));
    runs.find_map(|run| {
        let first = |wave: usize| (run * INPUTS_PER_RUN + wave as u64 * LANES) as u32;
        start.into_iter().for_each(|home| machine.at(home).row(0).set(Row::each(first)));
        machine.start(u16::MAX, u32::MAX);
        machine.run(&mut NoMemory).expect("a program without memory cannot fault");
        let [low, high] = homes.map(|home| machine.at(home).row(0).get());
        let waves = Row::to_mask(Row::each(|wave| low[wave] | high[wave]));
        let wave = (waves != 0).then(|| waves.trailing_zeros() as usize)?;
        Some(first(wave) + (u64::from(high[wave]) << 32 | u64::from(low[wave])).trailing_zeros())
    })
}

/// The terms that some bits depend on, each with those of its own bits that they do.
fn needed_bits(terms: &Terms, roots: &[Id]) -> Vec<(Id, u64)> {
    let graph = terms.builder.graph();
    let mut pending: BTreeMap<Id, u64> = roots.iter().map(|&root| (root, 1)).collect();
    let mut needed = Vec::new();
    while let Some((id, mask)) = pending.pop_last() {
        let mask = mask & u64::MAX >> (64 - width(graph[id].ty));
        needed.push((id, mask));
        for (n, &arg) in graph[id].args().iter().enumerate().filter(|_| !is_input(graph[id].op)) {
            *pending.entry(arg).or_default() |= if mask == 0 { 0 } else { needed_of_operand(&graph, id, n, mask) };
        }
    }
    needed.reverse();
    needed
}

/// Known bits are of no use here, since they would hold only while the bits that they follow from are tried too.
fn needed_of_operand(graph: &Graph, id: Id, operand: usize, mask: u64) -> u64 {
    let node = &graph[id];
    let constant = node.args().get(1).and_then(|&arg| graph.constant(arg)).filter(|_| operand == 0);
    match (node.op, constant) {
        (Op::And, Some(kept)) => mask & kept,
        (Op::Or, Some(set)) => mask & !set,
        (Op::Not | Op::And | Op::Or | Op::Xor | Op::Low, _) => mask,
        (Op::Select, _) if operand > 0 => mask,
        (Op::Add | Op::Sub | Op::Mul, _) => u64::MAX >> mask.leading_zeros(),
        (Op::Shl, Some(by)) => mask >> (by % 32),
        (Op::Lshr, Some(by)) => mask << (by % 32),
        (Op::Ashr, Some(by)) => mask << (by % 32) | 1 << 31,
        (Op::Shl | Op::Lshr | Op::Ashr, _) if operand == 1 => 31,
        _ => u64::MAX,
    }
}
