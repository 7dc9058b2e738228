//! Traces, and the views of them.

mod explain;
mod trace;

use waveproof_sim::asm::{self, Module, TargetRequest};
use waveproof_sim::diagnostic::Source;
use waveproof_sim::state::{State, parse_assignment};
use waveproof_teach::listing::Recording;
use waveproof_teach::trace::{DEFAULT_STEP_LIMIT, Run};

fn parse(mcpu: &str, text: &str) -> Module {
    let request = TargetRequest { mcpu: Some(mcpu.into()), wave: None };
    asm::parse(&Source::new("test.s", text), &request).unwrap_or_else(|error| panic!("{}", error.render(false)))
}

fn record<'m>(module: &'m Module, assignments: &[&str]) -> Recording<'m> {
    let mut state = State::new(module.target.wave());
    assignments.iter().for_each(|text| parse_assignment(&Source::new("", text), &mut state).unwrap());
    Recording::new(Run { module, function: &module.functions[0], state, step_limit: DEFAULT_STEP_LIMIT })
}

/// Lane n goes round n times, and ends with 3n in v1.
const LOOP: &str = "
    v_mbcnt_lo_u32_b32 v0, -1, 0
    s_mov_b32 s0, exec_lo
again:
    v_cmpx_ne_u32 0, v0
    v_add_nc_u32 v0, -1, v0
    v_add_nc_u32 v1, 3, v1
    s_cbranch_execnz again
    s_mov_b32 exec_lo, s0
";
