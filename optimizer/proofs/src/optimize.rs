//! Optimizing under the contract that `check` would hold the result to.

use std::sync::LazyLock;

use waveproof_checker::contract::{Contract, Kind, Lanes, ModeRule, Request, Results};
use waveproof_checker::{Assembly, Subject};
use waveproof_optimizer::{Boundary, Optimizer, Options, Outcome};
use waveproof_sim::asm::Module;
use waveproof_sim::diagnostic::Diagnostic;
use waveproof_sim::expr::Expr;
use waveproof_sim::reg::Reg;
use waveproof_sim::uop::RegSet;

/// Optimizes each function of a module, or only the one named.
pub fn optimize(
    optimizer: &Optimizer,
    module: &Module,
    only: Option<&str>,
    request: &Request,
    options: &Options,
) -> Result<Outcome, Diagnostic> {
    module.require_instructions()?;
    if only.is_some() {
        module.choose_function(only)?;
    }
    let boundaries = module.functions.iter().map(|function| {
        let is_chosen = (only.is_none() || function.name.as_deref() == only) && !function.range.is_empty();
        let infer = || {
            let side = Assembly { module, function };
            Ok(boundary(&Contract::infer([side, side], request)?, side.mode()))
        };
        is_chosen.then(infer).transpose()
    });
    optimizer.run(module, &boundaries.collect::<Result<Vec<_>, Diagnostic>>()?, options)
}

/// What a contract lets an optimizer assume and makes it keep. A register that *may* be a result counts as one.
pub fn boundary(contract: &Contract, own_mode: u32) -> Boundary {
    static ALL: LazyLock<RegSet> = LazyLock::new(|| {
        let numbered =
            (0..=u8::MAX).flat_map(|n| [Reg::S(0), Reg::V(0), Reg::A(0)].map(|first| first.offset(n))).flatten();
        numbered.chain([Reg::VccLo, Reg::VccHi, Reg::Scc]).collect()
    });
    // A function that writes the scratch descriptor may be restoring it.
    let keeps_scratch_descriptor = contract.stack_shift != 0;
    let listed = match &contract.results {
        Results::Listed(results) if contract.kind != Kind::Function => {
            Some(results.iter().map(|it| it.reg).filter(|reg| ALL.contains(reg)).collect())
        }
        _ => None,
    };
    let contract = &Contract { keeps_scratch_descriptor, ..contract.clone() };
    let mut observed = contract.observations(listed.as_ref().unwrap_or(&ALL));
    observed.retain(|it| it.lanes != Lanes::InactiveAtStart);
    // A kernel is launched with at least one work-item in each wave.
    let launched = contract.descriptor.is_some().then(|| Expr::some_lane_is_active(contract.target.wave()));
    Boundary {
        live_out: observed.iter().map(|it| it.reg).collect(),
        live_out_inactive: observed.iter().filter(|it| it.lanes != Lanes::ActiveAtEnd).map(|it| it.reg).collect(),
        is_callable: contract.kind == Kind::Function,
        assumptions: contract.preconditions.assumptions().map(|it| it.expr().clone()).chain(launched).collect(),
        mode: match contract.mode {
            ModeRule::Own => Some(own_mode),
            ModeRule::Given(mode) => Some(mode),
            ModeRule::Any => None,
        },
    }
}
