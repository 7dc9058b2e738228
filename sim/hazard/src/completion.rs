//! When each memory operation of one run is known to be done.
//!
//! `flight` asks what may be in flight on some path. This follows the one path that a wave took, by the same `counters`.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use waveproof_asm::opcode::Counter;
use waveproof_asm::target::{Feature, Target};
use waveproof_asm::{Function, Module};

use super::counters::{Order, Queue, issued_by};
use super::graph::{Graph, with_callees};
use super::machine_instr::MachineInstr;

/// A place in a run: 0 is all that the caller did, and the instructions that ran count from 1.
pub type Position = u32;

/// Where an operation is done that no wait covers.
pub const NEVER: Position = Position::MAX;

/// The position of the wait that covers an operation. A flat access has one for each memory that it may reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Done {
    pub global: Position,
    pub lds: Position,
}

/// What each instruction does to the counters.
pub struct Completion {
    target: Target,
    joins: FxHashMap<usize, Vec<Queue>>,
    waits: FxHashMap<usize, Vec<(Counter, i64)>>,
    callers: Vec<Queue>,
}

impl Completion {
    /// For a function and those that it calls.
    pub fn new(module: &Module, function: &Function) -> Completion {
        use Counter::*;
        let (target, graph) = (module.target, Graph::new(module, function));
        let own: &[Counter] = if target.has(Feature::Vscnt) { &[Load, Store, Lds] } else { &[Load, Lds] };
        let callers = own.iter().filter(|_| graph.is_callable).map(|&it| Queue::new(it, Order::Any)).collect();
        let mut completion = Completion { target, joins: FxHashMap::default(), waits: FxHashMap::default(), callers };
        for index in with_callees(module, function).into_iter().flat_map(|it| it.range.clone()) {
            let instr = MachineInstr::new(module, index);
            if instr.is_wait() {
                let counts = [Load, Store, Sample, Bvh, Lds].map(|counter| Some((counter, instr.leaves(counter)?)));
                let counts =
                    counts.into_iter().flatten().filter(|&(counter, left)| left <= counter.limit(target).into());
                completion.waits.insert(index, counts.collect());
            } else if instr.is_vmem() || instr.is_lds() {
                let mut queues: Vec<Queue> =
                    issued_by(&instr, graph.features).into_iter().map(|it| it.0).filter(|it| !it.is_reading).collect();
                // A write-back does not count for what came before it, but vmcnt(0) does wait for it.
                queues.extend(queues.is_empty().then(|| Queue::new(Load, Order::Any)));
                completion.joins.insert(index, queues);
            }
        }
        completion
    }

    /// For the caller, and then for each of the instructions that ran. What is no memory operation is done at once.
    pub fn follow(&self, path: &[usize]) -> Vec<Done> {
        let mut done: Vec<Done> = (0..=path.len() as Position).map(|at| Done { global: at, lds: at }).collect();
        let mut flying: Vec<(Queue, VecDeque<Position>)> = self.callers.iter().map(|&it| (it, [0].into())).collect();
        let mut finish = |queue: Queue, operation: Position, at: Position| {
            let issued = operation.checked_sub(1).map_or(&self.callers, |n| &self.joins[&path[n as usize]]);
            let done = &mut done[operation as usize];
            if queue.counter != Counter::Lds {
                done.global = done.global.max(at);
            }
            // A load straight to LDS is on no counter but its own.
            if queue.counter == Counter::Lds || issued.iter().all(|it| it.counter != Counter::Lds) {
                done.lds = done.lds.max(at);
            }
        };
        for (index, at) in path.iter().zip(1..) {
            for &(counter, left) in self.waits.get(index).into_iter().flatten() {
                for (queue, operations) in flying.iter_mut().filter(|(queue, _)| queue.counter == counter) {
                    let kept = if queue.order == Order::Any && left > 0 { operations.len() } else { left as usize };
                    operations.drain(..operations.len().saturating_sub(kept)).for_each(|it| finish(*queue, it, at));
                }
            }
            for &queue in self.joins.get(index).into_iter().flatten() {
                let is_same = |other: Queue| (other.counter, other.order) == (queue.counter, queue.order);
                let slot = flying.iter().position(|&(other, _)| is_same(other)).unwrap_or_else(|| {
                    flying.push((queue, VecDeque::new()));
                    flying.len() - 1
                });
                let operations = &mut flying[slot].1;
                let room = queue.counter.full_at(self.target).filter(|_| queue.order != Order::Any);
                if room.is_some_and(|age| operations.len() > age.into()) {
                    operations.pop_front().into_iter().for_each(|oldest| finish(queue, oldest, at - 1));
                }
                operations.push_back(at);
            }
        }
        for (queue, operations) in flying {
            operations.into_iter().for_each(|it| finish(queue, it, NEVER));
        }
        done
    }

    /// The instruction that waits for an operation in LDS, or in global memory.
    pub fn wait_for(&self, instruction: usize, in_lds: bool) -> Option<String> {
        let queues = self.joins.get(&instruction)?;
        let queue = queues.iter().find(|it| (it.counter == Counter::Lds) == in_lds).or(queues.first())?;
        Some(queue.counter.wait(0, self.target))
    }
}

#[cfg(test)]
mod tests {
    use waveproof_asm::diagnostic::Source;
    use waveproof_asm::{self as asm, TargetRequest};

    use super::*;

    fn follow(mcpu: &str, code: &str) -> Vec<(Position, Position)> {
        let request = TargetRequest { mcpu: Some(mcpu.into()), wave: None };
        let module = asm::parse(&Source::new("a.s", code), &request).unwrap();
        let path: Vec<usize> = (0..module.instructions.len()).collect();
        Completion::new(&module, &module.functions[0]).follow(&path).iter().map(|it| (it.global, it.lds)).collect()
    }

    #[test]
    fn a_count_leaves_the_youngest_and_a_write_back_needs_zero() {
        let store = "global_store_dword v[0:1], v2, off";
        let done = follow("gfx942", &format!("{store}\nbuffer_wbl2 sc1\n{store}\ns_waitcnt vmcnt(1)"));
        assert_eq!([done[1].0, done[2].0, done[3].0], [4, NEVER, NEVER]);
    }

    #[test]
    fn a_flat_store_and_the_caller_are_done_in_each_memory_apart() {
        let code = "flat_store_dword v[0:1], v2\ns_waitcnt vmcnt(0) lgkmcnt(0)\ns_waitcnt_vscnt null, 0
            s_setpc_b64 s[30:31]";
        assert_eq!(follow("gfx1030", code)[..2], [(3, 2), (3, 2)]);
    }
}
