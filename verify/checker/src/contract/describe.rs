//! What a contract observes, in words, for the verdict to state.

use waveproof_sim::reg::{Reg, RegRange};
use waveproof_sim::state::Named;
use waveproof_sim::uop::RegSet;

use super::{Contract, Kind, Results};

impl Contract {
    pub fn describe_observed(&self) -> Vec<String> {
        let lanes = if self.kind == Kind::Snippet && !self.active_lanes_only { "all lanes" } else { "active lanes" };
        let except = |dead: &RegSet| {
            if dead.is_empty() { String::new() } else { format!(" but {}", self.list(dead.iter().copied())) }
        };
        let mut observed = match &self.results {
            Results::AllBut(dead) => vec![format!("all registers{} in {lanes}", except(dead))],
            Results::Unknown(dead) => vec![format!("possible return registers{} in {lanes}", except(dead))],
            Results::Listed(results) if results.is_empty() => Vec::new(),
            Results::Listed(results) => {
                let regs = self.list(results.iter().map(|result| result.reg));
                let has_lanes = results.iter().any(|result| result.reg.is_vector());
                let narrow = if results.iter().any(|result| result.mask != !0) { "the defined bits of " } else { "" };
                vec![if has_lanes { format!("{narrow}{regs} in {lanes}") } else { format!("{narrow}{regs}") }]
            }
        };
        match self.kind {
            Kind::Snippet | Kind::Kernel => observed.push("memory".into()),
            Kind::Shader => {
                observed.extend(["memory".into(), "exports and messages".into(), "exec and MODE at an epilog".into()])
            }
            Kind::Function => observed.extend([
                "callee-saved registers".into(),
                format!("inactive lanes of every VGPR{}", except(&self.lane_written)),
                "exec, MODE and the return address".into(),
                "memory outside the frame".into(),
            ]),
        }
        observed
    }

    /// Names registers, with neighbours as tuples.
    fn list(&self, regs: impl Iterator<Item = Reg>) -> String {
        let mut names: Vec<Named> = Vec::new();
        for named in Named::all(regs, self.target.wave()) {
            match names.last_mut() {
                Some(last)
                    if named.range.first.numbered().is_some()
                        && last.range.first.offset(last.range.count) == Some(named.range.first)
                        && last.range.count < u8::MAX =>
                {
                    last.range = RegRange { count: last.range.count + 1, ..last.range };
                    last.name = last.range.to_string();
                }
                _ => names.push(named),
            }
        }
        names.into_iter().map(|named| named.name).collect::<Vec<_>>().join(", ")
    }
}
