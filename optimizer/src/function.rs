//! One function: what surrounds it, the registers that it may use, and the rounds of rewriting.

use waveproof_sim::asm::{Function, Module};
use waveproof_sim::expr::Expr;
use waveproof_sim::reg::Reg;
use waveproof_sim::target::Target;
use waveproof_sim::uop::RegSet;

use crate::analysis::{Facts, Purity, Regs, named_registers};
use crate::blocks::{read_lines, split};
use crate::flow::{Exits, learn_facts};
use crate::line::{Line, Placed};
use crate::references::References;
use crate::rewrite::{Catalogue, Rewriter};
use crate::{FunctionReport, Options, delays};

/// A rewrite can uncover another below it or in an earlier block, which the next round finds.
const MAX_ROUNDS: usize = 8;
const REWRITES_PER_INSTRUCTION: usize = 4;

/// What holds when a function starts, and what matters when it ends.
#[derive(Clone, Debug, Default)]
pub struct Boundary {
    /// The scalar registers, and the vector registers in the lanes that are then active.
    pub live_out: RegSet,
    /// The vector registers that matter in the other lanes too.
    pub live_out_inactive: RegSet,
    /// Whether it has a caller, for whom every VGPR matters in the lanes that were inactive at the call.
    pub is_callable: bool,
    pub assumptions: Vec<Expr>,
    /// `None` for any.
    pub mode: Option<u32>,
}

impl Boundary {
    /// Any input, with these registers observed in all lanes.
    pub fn snippet(live_out: impl IntoIterator<Item = Reg>) -> Boundary {
        let live_out: RegSet = live_out.into_iter().collect();
        Boundary { live_out_inactive: live_out.clone(), live_out, ..Boundary::default() }
    }
}

/// The registers that new instructions may name.
pub(crate) struct Budget {
    pub allowed: Regs,
    /// Those that the function writes anyway, which are the safest to take.
    pub written: Regs,
}

impl Budget {
    /// Any declared count covers the registers that the code names, so only a descriptor can allow more.
    fn new(function: &Function, lines: &[Line], target: Target, is_callable: bool) -> Budget {
        let named: Regs = lines.iter().flat_map(|line| named_registers(line.instruction())).collect();
        let modelled = || lines.iter().map(|line| &line.effect).filter(|effect| effect.purity != Purity::Opaque);
        let field =
            |name: &str| function.descriptor.as_ref().and_then(|it| it.fields.get(name)).map(|&count| count as usize);
        let count = |file: fn(u8) -> Reg, size: usize, declared: Option<usize>| {
            let highest = (0..size).rfind(|&number| named.has(file(number as u8)));
            let is_bare = function.name.is_none() && !is_callable;
            let count = if is_bare { size } else { highest.map_or(0, |number| number + 1).max(declared.unwrap_or(0)) };
            (0..count.min(size)).map(move |number| file(number as u8))
        };
        // From `accum_offset` on, the count is of AGPRs.
        let vgprs = field("next_free_vgpr").map(|count| count.min(field("accum_offset").unwrap_or(count)));
        let numbered = count(Reg::S, target.sgprs().into(), field("next_free_sgpr")).chain(count(Reg::V, 256, vgprs));
        let vcc = [Reg::VccLo, Reg::VccHi].into_iter().filter(|_| function.name.is_none());
        let allowed = numbered.chain(vcc).chain([Reg::ExecLo, Reg::ExecHi, Reg::M0]).collect::<Regs>() | named;
        Budget { allowed, written: modelled().map(|effect| effect.writes).collect() }
    }
}

/// Optimizes a function, or says why it cannot.
pub(crate) fn optimize(
    catalogue: &Catalogue,
    (module, function): (&Module, &Function),
    boundary: &Boundary,
    references: &References,
    options: &Options,
) -> Result<(Vec<Placed>, FunctionReport), String> {
    let lines = read_lines(module, function.range.clone())?;
    let budget = Budget::new(function, &lines, module.target, boundary.is_callable);
    let mut blocks = split(lines, function.range.clone(), references)?;
    learn_facts(
        &mut blocks,
        Facts::at_entry(module.target.wave(), &boundary.assumptions, boundary.mode),
        module.target,
    );

    let exits = Exits::new(boundary, references.is_called(function.range.clone()).then_some(budget.written));
    let mut live_out = exits.live_out(&blocks);
    for (block, &live) in blocks.iter_mut().zip(&live_out) {
        block.lines.iter_mut().rev().fold(live, |live, line| {
            line.was_dead = live.ignores(&line.effect);
            exits.step_back(live, line)
        });
    }
    let fuel = REWRITES_PER_INSTRUCTION * (function.range.len() + 4);
    let mut rewriter = Rewriter::new(catalogue, options, &budget, fuel);
    let mut stale = vec![true; blocks.len()];
    for _ in 0..MAX_ROUNDS {
        for ((block, &live), stale) in blocks.iter_mut().zip(&live_out).zip(&mut stale).rev() {
            *stale = *stale && rewriter.block(&mut block.lines, live, |live, line| exits.step_back(live, line));
        }
        if !stale.contains(&true) {
            break;
        }
        let earlier = std::mem::replace(&mut live_out, exits.live_out(&blocks));
        stale.iter_mut().zip(earlier.iter().zip(&live_out)).for_each(|(stale, (old, new))| *stale |= old != new);
    }
    let note =
        (rewriter.fuel == 0).then(|| format!("rewriting stopped after {fuel} steps: do some rules undo each other?"));
    let lines = blocks.into_iter().flat_map(|block| block.lines).collect();
    let (misses, steps) = (rewriter.misses(), rewriter.steps);
    let report = FunctionReport { misses, steps, note, ..FunctionReport::default() };
    Ok((delays::retime(lines, function.range.clone(), module.target), report))
}
