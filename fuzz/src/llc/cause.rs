//! Guessing why a program fails, well enough to put like failures together.

use std::collections::BTreeSet;

use waveproof_sim::asm::opcode::Trait;
use waveproof_sim::hazard;
use waveproof_sim::target::Feature;
use waveproof_verify::report::{Cause, Reason};

use super::compiler::{Compiler, Outcome};
use super::program::{Node, Op, Passing, Program, Ty};
use crate::campaign::Work;
use crate::{Result, verdict};

/// Instructions that only a combine of several operations selects, and what a cause calls them.
const COMBINED: [(Trait, &str); 9] = [
    (Trait::TruthTable, "bitop3"),
    (Trait::DotOfFour, "dot4"),
    (Trait::DotOfTwo, "dot2"),
    (Trait::BytePermute, "v_perm_b32"),
    (Trait::Median, "med3"),
    (Trait::MixedFma, "fma_mix"),
    (Trait::MixedMad, "mad_mix"),
    (Trait::SaturatingPack, "sat_pk"),
    (Trait::ShiftingPack, "ashr_pk"),
];

/// Operations that one piece of llc tends to handle together. An earlier family is the likelier to be at fault.
const FAMILIES: [(&str, &str); 9] = [
    ("wave reductions", "amdgcn.wave.reduce"),
    ("unsigned division", "udiv urem"),
    ("signed division", "sdiv srem"),
    ("DPP", "amdgcn.update.dpp"),
    ("carries", "uadd.with.overflow usub.with.overflow"),
    ("saturation", "uadd.sat usub.sat sadd.sat ssub.sat"),
    ("float min and max", "minnum maxnum minimum maximum"),
    ("integer min and max", "smin smax umin umax"),
    ("funnel shifts", "fshl fshr"),
];

/// Operations that are in all sorts of programs, the least telling last.
const COMMON: &str = "fsub fcmp fptrunc fpext fneg fabs shufflevector insertelement loop br icmp select mul sub ashr lshr shl \
                      extractelement sext zext trunc bitcast fadd fmul xor or and add extractvalue";

/// What a program and its code are made of.
pub fn features(compiler: &Compiler, program: &Program, outcome: &Outcome) -> BTreeSet<String> {
    let mut features = BTreeSet::from([selector(compiler).to_owned()]);
    for node in &program.nodes {
        let Some(name) = node.op.name() else { continue };
        let has_constant = node.operands.iter().any(|&it| matches!(program.nodes[it].op, Op::Constant(_)));
        features.extend([name.to_owned()].into_iter().chain(has_constant.then(|| format!("{name} of a constant"))));
    }
    features.extend(combined(program, outcome).map(str::to_owned));
    features
}

fn selector(compiler: &Compiler) -> &'static str {
    if compiler.uses_global_isel { "GlobalISel" } else { "SelectionDAG" }
}

fn combined(program: &Program, outcome: &Outcome) -> Option<&'static str> {
    let Outcome::Compiled(code) = outcome else { return None };
    // `v_perm_b32` also packs the halves of any vector.
    let has_logic = program.nodes.iter().any(|node| matches!(node.op.name(), Some("or" | "and")));
    let mut candidates = COMBINED.into_iter().filter(|&(kind, _)| has_logic || !matches!(kind, Trait::BytePermute));
    candidates.find(|&(kind, _)| code.instructions().any(|it| it.is(kind))).map(|(_, name)| name)
}

/// The line of llc's message that says what went wrong, or else the last, which has the exit status.
pub fn telling_line(errors: &str) -> &str {
    let is_telling =
        |line: &&str| ["ERROR", "error", "Assertion", "UNREACHABLE"].iter().any(|word| line.contains(word));
    errors.lines().find(is_telling).or(errors.lines().next_back()).unwrap_or("")
}

/// What went wrong, and the pass that it was in.
pub fn of_crash(errors: &str) -> String {
    let line = telling_line(errors);
    let pass = errors.rsplit_once("Running pass '").and_then(|(_, rest)| rest.split('\'').next());
    // What follows an instruction's name is its operands.
    let (start, rest) = line.split_once(" = ").unwrap_or((line, ""));
    let opcode = rest.split(' ').find(|word| word.len() > 4 || word.starts_with("G_")).unwrap_or("");
    let start = start.split(['%', '(']).next().unwrap_or("").trim_start_matches("LLVM ERROR: ");
    // The function is `f` when it is alone.
    let words = start.split(' ').filter(|word| word.trim_matches(|c: char| c.is_ascii_punctuation()) != "f");
    let message = verdict::generalized(&words.chain([opcode]).collect::<Vec<_>>().join(" "));
    pass.map_or(message.clone(), |pass| format!("{pass}: {message}"))
}

/// The instruction that llc's own assembler refuses, and why.
pub fn of_invalid_code(line: &str, complaint: &str) -> String {
    let instruction = line.split_whitespace().next().unwrap_or("");
    format!("its output is invalid: `{instruction}`: {}", verdict::generalized(complaint))
}

/// Why llc's parser or verifier turned the IR down, if one of them did.
pub fn of_refusal(errors: &str) -> Option<String> {
    let (_, reason) = errors.split_once(": <stdin>:").or(errors.split_once(": '<stdin>': "))?;
    Some(verdict::generalized(reason))
}

/// The row of the hazard tables, if it is not a matter of a counter.
pub fn of_missing_wait(reason: &Reason) -> String {
    match *reason.cause {
        Cause::MissingWait { hazard: Some(hazard::Cause::WaitStates(row) | hazard::Cause::Forbidden(row)), .. } => {
            row.into()
        }
        _ => "an operation is still in flight".into(),
    }
}

/// A pass, with the `-opt-bisect-limit` at which it first runs.
pub struct Blame {
    pub pass: String,
    pub limit: usize,
}

/// Finds the optional pass after which the code is wrong. `None` if it is wrong without any.
pub fn blame(
    compiler: &Compiler,
    source: &str,
    is_wrong: impl Fn(&Outcome) -> bool,
    work: &mut Work,
) -> Result<Option<Blame>> {
    let mut attempt = |limit: usize| -> Result<(bool, Vec<String>)> {
        let limited = compiler.with_flag(format!("-opt-bisect-limit={limit}"));
        let call = limited.call(source, work)?;
        let name = |line: &str| {
            Some(line.strip_prefix("BISECT: running pass (")?.split_once(") ")?.1.rsplit_once(" on ")?.0.to_owned())
        };
        Ok((is_wrong(call.outcome()), call.errors.lines().filter_map(name).collect()))
    };
    if attempt(0)?.0 {
        return Ok(None);
    }
    let (true, mut passes) = attempt(i32::MAX as usize)? else { return Ok(None) };
    let mut right = 0;
    while right + 1 < passes.len() {
        let middle = right.midpoint(passes.len());
        match attempt(middle)? {
            (true, run) if run.len() == middle => passes = run,
            _ => right = middle,
        }
    }
    Ok(passes.pop().map(|pass| Blame { pass, limit: passes.len() + 1 }))
}

/// As in "DAG->DAG Pattern Instruction Selection: dot4".
pub fn of_miscompilation(compiler: &Compiler, program: &Program, outcome: &Outcome, blame: Option<&Blame>) -> String {
    let place = match blame {
        Some(Blame { pass, .. }) if pass != "amdgpu-isel" && !pass.contains("DAG->DAG") => pass,
        _ => selector(compiler),
    };
    format!(
        "{place}: {}",
        combined(program, outcome).or_else(|| by_types(compiler, program, outcome)).unwrap_or_else(|| essence(program))
    )
}

/// Some faults go with a type, whatever is done with it.
fn by_types(compiler: &Compiler, program: &Program, outcome: &Outcome) -> Option<&'static str> {
    let Outcome::Compiled(code) = outcome else { return None };
    if !compiler.target.has(Feature::Insts16Bit) && program.nodes.iter().any(|node| node.ty.times(1) == Ty::float(16)) {
        return Some("halves computed as floats");
    }
    let is_wide = program.nodes.iter().any(|node| node.ty.bits > 32);
    let is_logic = |node: &Node| node.ty.bits == 1 && matches!(node.op.name(), Some("and" | "or" | "xor" | "select"));
    if is_wide && code.instructions().any(|it| it.is(Trait::BitFieldExtract)) {
        return Some("bit fields of wide integers");
    }
    let is_uniform_pair = |node: &Node| {
        matches!(node.op, Op::Argument(_, Passing::Uniform)) && node.ty.bits == 16 && node.ty.elements > 1
    };
    if program.nodes.iter().any(is_uniform_pair) {
        return Some("uniform vectors of halves");
    }
    program.nodes.iter().any(is_logic).then_some("logic on truth values")
}

/// The operation that says most about a program that cannot be made simpler.
pub fn essence(program: &Program) -> &'static str {
    let names = || program.nodes.iter().filter_map(|node| node.op.name());
    let family =
        FAMILIES.iter().find(|(_, members)| names().any(|name| members.split(' ').any(|it| name.starts_with(it))));
    let telling = names().min_by_key(|&name| (COMMON.split(' ').position(|it| it == name), name));
    family.map(|&(family, _)| family).or(telling).unwrap_or("arguments")
}
