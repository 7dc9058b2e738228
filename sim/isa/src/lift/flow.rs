//! Lifting a function block by block, along its branches and into its calls.
//!
//! Blocks are lifted with the registers that are constant on entry, and again whenever another path shows one of
//! them not to be. That is how MODE, descriptors and call targets stay known across branches. A call is inlined: a
//! block is an instruction *in a call stack*.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use waveproof_asm::cfg::ControlFlowGraph;
use waveproof_asm::{Function, Instruction, Module};
use waveproof_reg::Reg;
use waveproof_uop::{Block, BlockId, Builder, Ending, Halt, HaltKind, Id, Int, Program, Terminator};

use super::{dispatch, instruction};
use crate::context::{Constants, Flow, Options, Registers, Scope};

const MAX_CALL_DEPTH: usize = 16;
/// Inlining can multiply a program's size, so only so many call sites are followed.
const MAX_CALLS: usize = 2000;

/// The start of a block. Sites sort in the order that an inlined listing would have.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Site {
    /// The instruction of each call that led here, and then this block's own.
    path: Vec<usize>,
    stage: Stage,
    /// An index into [`Module::functions`], or `None` in the function that is being lifted.
    callee: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Dispatch,
    Code,
    /// After the jump at this instruction: is its target the function at this place among the candidates?
    Candidate {
        place: usize,
        is_call: bool,
    },
}

impl Site {
    fn instruction(&self) -> usize {
        self.path[self.path.len() - 1]
    }

    fn calls(&self) -> &[usize] {
        &self.path[..self.path.len() - 1]
    }

    fn at(&self, instruction: usize, stage: Stage) -> Site {
        Site { path: [self.calls(), &[instruction]].concat(), stage, callee: self.callee }
    }
}

struct Lifter<'m> {
    module: &'m Module,
    function: &'m Function,
    options: &'m Options,
    /// The instructions that some branch goes to.
    leaders: BTreeSet<usize>,
    ids: BTreeMap<Site, BlockId>,
    blocks: Vec<(Constants, Option<Block>)>,
    stale: BTreeSet<Site>,
    calls: usize,
}

pub(super) fn lift(module: &Module, function: &Function, options: &Options) -> Program {
    let mut options = options.clone();
    options.environment.is_one_wave |= function.is_one_wave(module.target);
    let options = &options;
    let leaders = branch_targets(module, function);
    let mut lifter = Lifter {
        module,
        function,
        options,
        leaders,
        ids: BTreeMap::new(),
        blocks: vec![],
        stale: BTreeSet::new(),
        calls: 0,
    };
    let stage =
        if function.descriptor.is_some() || options.instrumentation.is_some() { Stage::Dispatch } else { Stage::Code };
    lifter
        .edge(Site { path: vec![function.range.start], stage, callee: None }, options.fixed.iter().copied().collect());

    let halts = RefCell::default();
    while let Some(site) = lifter.stale.pop_first() {
        let id = lifter.ids[&site];
        let builder = Builder::new(options.folding);
        let constants = lifter.blocks[id].0.clone();
        let registers = Registers::new(&builder, &constants);
        let scope = Scope { module, options, resources: &function.resources, registers: &registers, halts: &halts };
        let (terminator, end) = lifter.block(scope, &site);
        let (writes, instructions) = (registers.writes(), site.instruction()..end);
        lifter.blocks[id].1 = Some(Block { graph: builder.take().finished(id), writes, terminator, instructions });
    }
    lifter.finish(halts.take())
}

impl<'m> Lifter<'m> {
    /// Lifts one block, and returns how it ends and the index after its last instruction.
    fn block(&mut self, scope: Scope, site: &Site) -> (Terminator, usize) {
        let start = site.instruction();
        match site.stage {
            Stage::Dispatch => {
                if self.function.descriptor.is_some() {
                    dispatch::set_up(scope, self.function);
                    scope.require_sound_descriptor(start);
                }
                self.options.instrumentation.iter().for_each(|it| it.start(scope));
                scope.registers.commit();
                let entry = dispatch::preloaded_entry(self.module, self.function).unwrap_or(start);
                let [prologue, entry] = [start, entry].map(|index| site.at(index, Stage::Code));
                (self.branch(scope, dispatch::runs_prologue(scope, self.function).id(), prologue, entry), start)
            }
            Stage::Candidate { place, is_call } => (self.try_candidates(scope, site, place, is_call), start),
            Stage::Code => {
                for index in start..self.function_of(site).range.end {
                    if index != start && (self.options.block_per_instruction || self.leaders.contains(&index)) {
                        return (self.jump(scope, site.at(index, Stage::Code)), index);
                    }
                    match instruction::lift(scope, index) {
                        Ok(Flow::Next) => {}
                        Ok(flow) => return (self.follow(scope, &site.at(index, Stage::Code), flow), index + 1),
                        Err(reason) => return (dead_end(scope, HaltKind::Unmodelled, &reason, index), index + 1),
                    }
                }
                let end = self.function_of(site).range.end;
                match site.callee {
                    None => (Terminator::Exit(Ending::RanOffEnd), end),
                    Some(_) => {
                        (dead_end(scope, HaltKind::Undefined, "a called function runs off its end", end - 1), end)
                    }
                }
            }
        }
    }

    fn follow(&mut self, scope: Scope, site: &Site, flow: Flow) -> Terminator {
        let next = site.at(site.instruction() + 1, Stage::Code);
        match flow {
            Flow::Next => self.jump(scope, next),
            Flow::Barrier => Terminator::Barrier(self.edge(next, scope.registers.constants())),
            Flow::EndProgram => Terminator::Exit(Ending::Terminated),
            Flow::Branch(_, target) if !self.contains(site, target) => dead_end(
                scope,
                HaltKind::Unmodelled,
                "a branch into another function is not modelled",
                site.instruction(),
            ),
            Flow::Branch(condition, target) => self.branch(scope, condition, site.at(target, Stage::Code), next),
            Flow::Return if pc(scope).constant().is_none() || !site.calls().is_empty() => self.leave(scope, site),
            Flow::Return | Flow::Jump | Flow::Call => {
                let target =
                    pc(scope).constant().and_then(|address| self.module.instruction_at(address, site.instruction()));
                match target.filter(|&target| flow != Flow::Call && self.function_of(site).range.contains(&target)) {
                    Some(target) => self.jump(scope, site.at(target, Stage::Code)),
                    None => self.try_candidates(scope, site, 0, flow == Flow::Call),
                }
            }
        }
    }

    /// Compares PC with each function whose address the code takes, from `place` on.
    fn try_candidates(&mut self, scope: Scope, site: &Site, place: usize, is_call: bool) -> Terminator {
        let jump = site.instruction();
        for (place, callee) in self.candidates(site).into_iter().enumerate().skip(place) {
            let entry = self.module.functions[callee].range.start;
            let matches = pc(scope).eq(self.module.addresses[entry]);
            if matches.constant() == Some(false) {
                continue;
            }
            self.calls += 1;
            if site.path.len() > MAX_CALL_DEPTH || self.calls > MAX_CALLS {
                let reason =
                    format!("calls nested over {MAX_CALL_DEPTH} deep, or over {MAX_CALLS} in all, are not modelled");
                return dead_end(scope, HaltKind::Unmodelled, &reason, jump);
            }
            self.leaders.extend(branch_targets(self.module, &self.module.functions[callee]));
            let calls = if is_call { &site.path } else { site.calls() };
            let inside = Site { path: [calls, &[entry]].concat(), stage: Stage::Code, callee: Some(callee) };
            if matches.constant() == Some(true) {
                return self.jump(scope, inside);
            }
            let rest = site.at(jump, Stage::Candidate { place: place + 1, is_call });
            let [taken, otherwise] = [inside, rest].map(|to| self.edge(to, scope.registers.constants()));
            return Terminator::Branch { condition: matches.id(), taken, otherwise };
        }
        let address = pc(scope).constant();
        if !is_call && (address.is_none() || address == self.return_address(site)) {
            return self.leave(scope, site);
        }
        let reason = match self.module.externals.iter().find(|&(_, &external)| Some(external) == address) {
            Some((name, _)) => format!("a call to `{name}`, which this file does not define, is not modelled"),
            None => "a jump to an address outside this file is not modelled".to_owned(),
        };
        dead_end(scope, HaltKind::Unmodelled, &reason, jump)
    }

    fn candidates(&self, site: &Site) -> Vec<usize> {
        let owners = site.calls().iter().filter_map(|&call| self.module.function_containing(call));
        let ranges = owners.map(|owner| &self.module.functions[owner]).chain([self.function_of(site)]);
        let symbols = ranges.flat_map(|it| self.module.instructions_of(it)).flat_map(Instruction::symbols);
        // A branch may go to another label of a function's first instruction.
        let by_own_name = |symbol: &str| {
            let index = self.module.function_of_symbol(symbol)?;
            (self.module.functions[index].name.as_deref() == symbol.split('@').next()).then_some(index)
        };
        symbols.filter_map(by_own_name).collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn leave(&mut self, scope: Scope, site: &Site) -> Terminator {
        let (Some((&call, outer)), Some(address)) = (site.calls().split_last(), self.return_address(site)) else {
            return Terminator::Exit(Ending::Returned);
        };
        let astray = pc(scope).ne(address);
        scope.halt_if(
            astray,
            HaltKind::Undefined,
            "a called function returns to the wrong address",
            site.instruction(),
        );
        let in_root = outer.is_empty() && self.function.range.contains(&call);
        let callee = self.module.function_containing(call).filter(|_| !in_root);
        self.jump(scope, Site { path: [outer, &[call + 1]].concat(), stage: Stage::Code, callee })
    }

    fn return_address(&self, site: &Site) -> Option<u64> {
        site.calls().last().map(|&call| self.module.addresses[call] + u64::from(self.module.instructions[call].size))
    }

    fn function_of(&self, site: &Site) -> &'m Function {
        site.callee.map_or(self.function, |callee| &self.module.functions[callee])
    }

    fn contains(&self, site: &Site, label: usize) -> bool {
        let range = &self.function_of(site).range;
        (range.start..=range.end).contains(&label)
    }

    fn branch(&mut self, scope: Scope, condition: Id, taken: Site, otherwise: Site) -> Terminator {
        let known = scope.registers.builder.graph().constant(condition);
        match known {
            Some(outcome) => self.jump(scope, if outcome == 1 { taken } else { otherwise }),
            None => {
                let [taken, otherwise] = [taken, otherwise].map(|to| self.edge(to, scope.registers.constants()));
                Terminator::Branch { condition, taken, otherwise }
            }
        }
    }

    fn jump(&mut self, scope: Scope, to: Site) -> Terminator {
        Terminator::Jump(self.edge(to, scope.registers.constants()))
    }

    /// Records that control reaches a site with these constants.
    fn edge(&mut self, to: Site, mut constants: Constants) -> BlockId {
        self.options.volatile.iter().for_each(|reg| _ = constants.remove(reg));
        let Some(&id) = self.ids.get(&to) else {
            self.blocks.push((constants, None));
            self.stale.insert(to.clone());
            self.ids.insert(to, self.blocks.len() - 1);
            return self.blocks.len() - 1;
        };
        let known = &mut self.blocks[id].0;
        let count = known.len();
        known.retain(|reg, value| constants.get(reg) == Some(value));
        if known.len() < count {
            self.stale.insert(to);
        }
        id
    }

    /// Drops the blocks that only an outdated constant led to, and numbers the rest in the order of their sites.
    fn finish(self, halts: Vec<Halt>) -> Program {
        let mut blocks: Vec<Option<Block>> = self.blocks.into_iter().map(|(_, block)| block).collect();
        let mut reached = vec![false; blocks.len()];
        let mut frontier = vec![0];
        while let Some(id) = frontier.pop() {
            if !std::mem::replace(&mut reached[id], true) {
                frontier.extend(blocks[id].iter().flat_map(|block| block.terminator.successors()));
            }
        }
        let order: Vec<BlockId> =
            [0].into_iter().chain(self.ids.into_values().filter(|&id| id != 0 && reached[id])).collect();
        let mut numbers = vec![0; blocks.len()];
        order.iter().enumerate().for_each(|(number, &id)| numbers[id] = number);
        let renumbered = |block: Block| Block { terminator: block.terminator.renumbered(|id| numbers[id]), ..block };
        let blocks = order.iter().filter_map(|&id| blocks[id].take()).map(renumbered).collect();
        Program { wave: self.module.target.wave(), blocks, halts }
    }
}

fn dead_end(scope: Scope, kind: HaltKind, reason: &str, instruction: usize) -> Terminator {
    scope.halt_if(scope.registers.builder.bit(true), kind, reason, instruction);
    Terminator::Exit(Ending::Unreachable)
}

fn pc<'b>(scope: Scope<'b>) -> Int<'b> {
    scope.registers.peek(Reg::PcLo).join(scope.registers.peek(Reg::PcHi))
}

fn branch_targets(module: &Module, function: &Function) -> BTreeSet<usize> {
    ControlFlowGraph::new(module, function).branch_targets().map(|at| function.range.start + at).collect()
}
