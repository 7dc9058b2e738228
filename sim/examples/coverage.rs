//! Says what is modelled, for `scripts/generate-coverage` and `scripts/conformance-asm`.
//!
//! `coverage` prints `TARGET MNEMONIC GRADE` for each instruction of each instruction set.
//! `coverage MCPU WAVE FILE..` prints a line for each file: `ok`, or why its first unmodelled instruction is so.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;

use waveproof_sim::asm::{self, Module, TargetRequest};
use waveproof_sim::diagnostic::Source;
use waveproof_sim::lift;
use waveproof_sim::target::{Target, Wave};
use waveproof_sim::uop::{FloatOp, Op};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Grade {
    Missing,
    Range,
    Manual,
    Captured,
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [mcpu, wave, files @ ..] = &arguments[..] else { return Target::representatives().try_for_each(print_grades) };
    let request =
        TargetRequest { mcpu: Some(mcpu.clone()), wave: Some(if wave == "32" { Wave::W32 } else { Wave::W64 }) };
    for file in files {
        let module = asm::parse(&Source::read(Path::new(file))?, &request).map_err(|error| error.message().to_owned());
        let check = |module: Module| (0..module.instructions.len()).try_for_each(|n| lift::usage(&module, n).map(drop));
        println!("{}", module.and_then(check).err().as_deref().unwrap_or("ok"));
    }
    Ok(())
}

/// An instruction gets the grade of its best form.
fn print_grades(target: Target) -> Result<(), Box<dyn Error>> {
    let request = TargetRequest::from(target);
    let mut grades = BTreeMap::new();
    for sample in asm::samples(target) {
        let module = asm::parse(&Source::new("sample", &format!("{sample}\ns_endpgm")), &request)?;
        let first = &module.instructions[0];
        let best = grades.entry(first.dual.as_deref().unwrap_or(first).mnemonic).or_insert(Grade::Missing);
        *best = grade(&module).max(*best);
    }
    grades.iter().for_each(|(mnemonic, grade)| println!("{target} {mnemonic} {grade:?}"));
    Ok(())
}

fn grade(module: &Module) -> Grade {
    if lift::usage(module, 0).is_err() {
        return Grade::Missing;
    }
    let program = lift::lift(module, &module.functions[0], &lift::Options::default());
    let ops = || program.blocks.iter().flat_map(|block| block.graph.nodes()).map(|(_, node)| node.op);
    let is_captured = |op| match op {
        Op::Matrix(product) => product.get().result.is_float(),
        _ => matches!(op, Op::Float(FloatOp::Captured(_), _) | Op::Dot(_)),
    };
    if ops().any(Op::is_approximate) {
        Grade::Range
    } else if ops().any(is_captured) {
        Grade::Captured
    } else {
        Grade::Manual
    }
}
