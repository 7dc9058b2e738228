//! The checker that `opt` asks about each rewrite.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;
use waveproof_checker::assume::Assumption;
use waveproof_checker::{Options, Verdict};
use waveproof_optimizer::{Check, Checker, Rewrite};
use waveproof_sim::asm::{Instruction, OperandKind};
use waveproof_sim::expr::{Expr, Operator};
use waveproof_sim::reg::Reg;
use waveproof_sim::uop::KnownBits;

use super::claim::Claim;

/// Forgetting everything at this size keeps a long campaign's memory flat.
const MAX_REMEMBERED: usize = 1 << 16;

/// Tests and proves each rewrite, and remembers those that pass, whatever their registers were called.
#[derive(Default)]
pub struct RewriteChecker {
    options: Options,
    requires_proof: bool,
    passed: Mutex<FxHashMap<String, Check>>,
}

impl RewriteChecker {
    /// With `requires_proof`, a rewrite that is only tested does not pass.
    pub fn new(options: Options, requires_proof: bool) -> RewriteChecker {
        RewriteChecker { options, requires_proof, ..RewriteChecker::default() }
    }
}

impl Checker for RewriteChecker {
    fn check(&self, rewrite: &Rewrite) -> Check {
        let key = without_register_numbers(rewrite);
        let passed = || self.passed.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(check) = passed().get(&key) {
            return check.clone();
        }
        let check = match claim(rewrite).check(&self.options) {
            None => return Check::Unknown("what is assumed of its inputs is contradictory".into()),
            Some(report) => match report.verdict {
                Verdict::Proved => Check::Proved,
                Verdict::Tested if !self.requires_proof => Check::Tested,
                Verdict::Tested | Verdict::Unknown => return Check::Unknown(report.reason.to_string()),
                Verdict::Different => return Check::Different(report.reason.to_string()),
            },
        };
        let mut passed = passed();
        if passed.len() == MAX_REMEMBERED {
            passed.clear();
        }
        passed.insert(key, check.clone());
        check
    }
}

fn claim(rewrite: &Rewrite) -> Claim {
    // Inputs are generated with their known bits in place, except for these.
    let is_special = |(reg, _): &(Reg, KnownBits)| matches!(reg, Reg::ExecLo | Reg::ExecHi | Reg::Mode | Reg::Scc);
    let (special, plain): (Vec<_>, Vec<_>) = rewrite.known.iter().copied().partition(is_special);
    let assumptions = special.into_iter().map(|(reg, KnownBits { zeros, ones })| {
        let masked =
            Expr::Binary(Operator::And, Expr::Regs(reg.into()).into(), Expr::Number((zeros | ones).into()).into());
        Assumption::new(
            format!("the known bits of {reg}"),
            Expr::Binary(Operator::Equal, masked.into(), Expr::Number(ones.into()).into()),
        )
    });
    let active = rewrite.some_lane_active.then(|| Assumption::some_lane_is_active(rewrite.target.wave()));
    Claim {
        observed: rewrite.observed.clone(),
        known: plain.into_iter().collect(),
        assumptions: assumptions.chain(active).collect(),
        ..Claim::new(rewrite.target, [rewrite.before.clone(), rewrite.after.clone()])
    }
}

/// All that a check depends on, with each numbered register known by the order of its first mention.
fn without_register_numbers(rewrite: &Rewrite) -> String {
    let mut seen: Vec<Reg> = Vec::new();
    let mut name = |reg: Reg| match reg.numbered() {
        Some((file, _)) => {
            let number = seen.iter().position(|&other| other == reg).unwrap_or(seen.len());
            seen.extend((number == seen.len()).then_some(reg));
            format!("{file}{number} ")
        }
        None => format!("{reg} "),
    };
    let mut key = format!("{:?} {}\n", rewrite.target, rewrite.some_lane_active);
    for side in [&rewrite.before, &rewrite.after] {
        for Instruction { mnemonic, encoding, operands, modifiers, .. } in
            side.iter().flat_map(|it| [it].into_iter().chain(it.dual.as_deref()))
        {
            key += &format!("{mnemonic} {encoding:?} {modifiers:?} ");
            for operand in operands {
                key.extend(
                    [(operand.neg, '-'), (operand.abs, '|'), (operand.sext, '^')]
                        .into_iter()
                        .filter_map(|(has, sign)| has.then_some(sign)),
                );
                match &operand.kind {
                    OperandKind::Regs(range) => key.extend(range.regs().map(&mut name)),
                    OperandKind::Half { reg, high } => key += &format!("{}{high}", name(*reg)),
                    other => key += &format!("{other:?}"),
                }
                key.push(',');
            }
        }
        key += &format!("{}\n", side.len());
    }
    key.extend(rewrite.observed.iter().map(|&reg| name(reg)));
    key.extend(rewrite.known.iter().map(|&(reg, bits)| format!("\n{}{:x} {:x}", name(reg), bits.zeros, bits.ones)));
    key
}
