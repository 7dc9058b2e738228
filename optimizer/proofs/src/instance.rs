//! What there is to prove of a rule: each spelling, on each target, for each way that its registers coincide.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use waveproof_checker::assume::Assumption;
use waveproof_optimizer::rules::{Class, Rule, Template, Variant};
use waveproof_sim::asm::OperandKind;
use waveproof_sim::expr::Expr;
use waveproof_sim::reg::{Reg, RegRange};
use waveproof_sim::target::Target;

use super::claim::Claim;
use super::coincide::{Sharing, last_write, renamed, sharings};

pub(super) struct Instance {
    pub variant: Arc<Variant>,
    sharing: Sharing,
    pub claim: Claim,
}

pub(super) struct Overlap {
    /// As in "%n is %d[0]".
    text: String,
    /// What a `distinct` line would name.
    pub names: [String; 2],
}

pub(super) struct Instances {
    /// Those with nothing shared come first. Most targets lift alike, and then only one stands for them all.
    pub distinct: Vec<Instance>,
    pub variants: Vec<Arc<Variant>>,
}

/// `None` if the registers can coincide in too many ways.
pub(super) fn instances(rule: &Arc<Rule>, targets: &[Target]) -> Option<Instances> {
    let variants: Vec<Arc<Variant>> = targets.iter().flat_map(|&target| rule.variants(target)).map(Arc::new).collect();
    let (mut seen, mut distinct) = (FxHashSet::default(), Vec::new());
    for variant in &variants {
        let all = sharings(variant)?.into_iter().map(|sharing| Instance::new(variant, sharing));
        distinct.extend(all.filter(|instance| seen.insert(instance.claim.fingerprint())));
    }
    // The first that fails is reported, so the plainest overlaps come first.
    distinct.sort_by_cached_key(|instance| {
        let has_scalar_as_vector =
            instance.legend().any(|(_, regs, class)| class == Class::Vector && !regs.first.is_vector());
        (has_scalar_as_vector, instance.shared().count())
    });
    Some(Instances { distinct, variants })
}

impl Instance {
    fn new(variant: &Arc<Variant>, sharing: Sharing) -> Instance {
        let rename = |reg| renamed(variant, &sharing, reg);
        let side = |lines: &[Template]| {
            let mut instructions: Vec<_> = lines.iter().map(|line| line.instruction.clone()).collect();
            for operand in instructions.iter_mut().flat_map(|instruction| &mut instruction.operands) {
                if let OperandKind::Regs(range) = &mut operand.kind {
                    range.first = rename(range.first);
                }
            }
            instructions
        };
        let results = variant.results();
        let is_final =
            |&reg: &_| last_write(variant, &sharing, &variant.pattern, reg).is_some_and(|(_, own)| own == reg);
        let claim = Claim {
            definitions: variant.variables.iter().filter_map(|it| Some((it.regs, it.definition.clone()?))).collect(),
            observed: results.into_iter().filter(is_final).map(rename).collect(),
            goal: variant
                .claim()
                .map(|(subject, goal)| (goal.clone(), subject.first.is_vector() && !variant.pattern.is_empty())),
            assumptions: variant
                .clauses
                .iter()
                .map(|it| Assumption::new(&it.text, it.holds.renamed(&rename)))
                .collect(),
            ..Claim::new(variant.target, [side(&variant.pattern), side(&variant.replacement)])
        };
        Instance { variant: variant.clone(), sharing, claim }
    }

    /// An expression of the variant, in this instance's registers.
    pub fn localize(&self, expr: &Expr) -> Expr {
        expr.renamed(&|reg| renamed(&self.variant, &self.sharing, reg))
    }

    /// Each two variables, or variable and named register, that overlap.
    pub fn shared(&self) -> impl Iterator<Item = Overlap> {
        let variables = self.variant.variables.iter().map(|it| it.name.as_str()).zip(self.sharing.iter().copied());
        let all: Vec<(&str, RegRange)> = variables.collect();
        let mut overlaps = Vec::new();
        for (number, &(name, regs)) in all.iter().enumerate() {
            if regs.first.numbered().is_none() {
                let whole = match regs.first {
                    Reg::VccLo => "vcc".to_owned(),
                    Reg::ExecLo => "exec".to_owned(),
                    other => other.to_string(),
                };
                overlaps.push(Overlap { text: format!("{name} is {regs}"), names: [name.to_owned(), whole] });
                continue;
            }
            for &(other, theirs) in &all[..number] {
                let Some(common) = regs.regs().find(|&reg| theirs.contains(reg)) else { continue };
                let part = |name: &str, own: RegRange| match own.count > 1 && regs != theirs {
                    true => format!("{name}[{}]", u8::from(own.first != common)),
                    false => name.to_owned(),
                };
                let text = format!("{} is {}", part(other, theirs), part(name, regs));
                overlaps.push(Overlap { text, names: [other, name].map(String::from) });
            }
        }
        overlaps.into_iter()
    }

    /// Each variable that has a value of its own, with the registers that stand for it.
    pub fn legend(&self) -> impl Iterator<Item = (&str, RegRange, Class)> {
        let own = self.variant.variables.iter().zip(&self.sharing).filter(|(it, _)| it.definition.is_none());
        own.map(|(variable, &regs)| (variable.name.as_str(), regs, variable.class))
    }

    /// As in "on gfx900 in wave64, with OP = or, where %t is %a".
    pub fn describe(&self) -> String {
        let Variant { target, spelling, .. } = &*self.variant;
        let mut parts = vec![format!("on {target} in wave{}", target.wave().lanes())];
        parts.extend((!spelling.is_empty()).then(|| format!("with {spelling}")));
        parts.extend(self.shared().map(|overlap| format!("where {}", overlap.text)));
        parts.join(", ")
    }
}
