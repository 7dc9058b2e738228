//! No text makes one of the five parsers panic or hang, nor what takes the parser's result.
//!
//! `docs/limits.md` says how to run these for longer.

mod mutate;

use std::path::{Path, PathBuf};

use waveproof_optimizer::rules::{RuleSet, SHIPPED};
use waveproof_sim::asm::{self, Encoding, TargetRequest};
use waveproof_sim::diagnostic::Source;
use waveproof_sim::state::{State, parse_assignment, parse_registers};
use waveproof_sim::target::Wave;
use waveproof_sim::uop::{Builder, Folding, Int, Op};
use waveproof_sim::{hazard, lift};
use waveproof_verify::assume::Assumption;
use waveproof_verify::{Options, refine};

use crate::mutate::fuzz;

/// The text of each file in a folder of the corpus, in the order of their names.
fn corpus(folder: &str) -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus").join(folder);
    let mut paths: Vec<PathBuf> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect()
}

fn pieces(text: &str, separator: &str) -> Vec<String> {
    text.split(separator).map(|piece| format!("{piece}\n")).collect()
}

/// A choice that follows from the text, so that the text alone repeats a failure.
fn chosen_by<T: Copy>(source: &Source, choices: &[T]) -> T {
    choices[source.text().len() % choices.len()]
}

#[test]
fn assembly() {
    let cases = ["cases/seeds", "cases/traps", "cases/memory", "cases/contracts"].map(corpus).concat();
    let samples = [
        vec![include_str!("seeds/kernel.s").to_owned(); 8],
        pieces(include_str!("seeds/pasted.s"), "\n\n"),
        pieces(include_str!("seeds/lines.s"), "\n"),
        cases.iter().flat_map(|case| pieces(case, "; after:\n")).collect(),
    ];
    fuzz(samples.concat(), 10_000, |source| {
        let names_target = ["--mcpu", ".amdgcn_target"].iter().any(|mark| source.text().contains(mark));
        let mcpu = chosen_by(source, &["gfx700", "gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1200"]);
        let module = asm::parse(source, &TargetRequest { mcpu: (!names_target).then(|| mcpu.into()), wave: None })?;
        for instruction in module.instructions.iter().filter(|it| it.encoding != Encoding::Data) {
            assert_eq!(instruction.validate(module.target).ok(), Some(instruction.size));
            let printed = instruction.display(module.target).to_string();
            let size = asm::parse_instruction(&printed, module.target).map(|again| again.size);
            assert_eq!(size.ok(), Some(instruction.size), "{printed}");
        }
        for function in &module.functions {
            lift::lift(&module, function, &lift::Options::default());
            hazard::faults(&module, function);
        }
        Ok(())
    });
}

#[test]
fn ir() {
    let without_comments = |text: &String| text.split_inclusive('\n').filter(|line| !line.starts_with(';')).collect();
    let tests = corpus("llvm").iter().map(without_comments).collect();
    let options = Options { trials: Some(0), proof: None, ..Options::default() };
    fuzz([pieces(include_str!("seeds/modules.ll"), "\n\n"), tests].concat(), 4000, |source| {
        let module = waveproof_ir::parse(source)?;
        let target = TargetRequest { mcpu: Some(chosen_by(source, &["gfx700", "gfx1100"]).into()), wave: None };
        refine::check_ir_pair([&module; 2], &target, None, &Default::default(), &options).map(drop)
    });
}

#[test]
fn rules() {
    let shipped = SHIPPED.iter().flat_map(|(_, text)| {
        // A rule may need the definitions and shapes of its file.
        let (rules, others): (Vec<_>, Vec<_>) = text.split("\n\n").partition(|piece| piece.contains("=>"));
        let lines = others.iter().flat_map(|piece| piece.lines()).filter(|line| !line.starts_with(';'));
        let preamble: String = lines.map(|line| format!("{line}\n")).collect();
        rules.into_iter().map(move |rule| format!("{preamble}{rule}\n"))
    });
    fuzz(corpus("rules").into_iter().chain(shipped).collect(), 2000, |source| RuleSet::parse(source).map(drop));
}

#[test]
fn expressions() {
    fuzz(pieces(include_str!("seeds/expressions.txt"), "\n"), 20_000, |source| {
        let assumption = Assumption::parse(source, chosen_by(source, &[Wave::W32, Wave::W64]))?;
        let builder = Builder::new(Folding::On);
        assumption.holds(&builder, &|reg| Int::new(&builder, builder.add(Op::Read(reg), &[])));
        Ok(())
    });
}

#[test]
fn states() {
    let flags = ["v[0:1]=1,-2,0x3,1.5", "exec=0b11", "s0, v[2:3], v8-v11, scc"].map(String::from);
    let files = corpus("states");
    let entries = files.iter().flat_map(|file| file.lines()).map(|line| format!("{{{}}}", line.trim_end_matches(',')));
    fuzz(files.iter().cloned().chain(flags).chain(entries).collect(), 10_000, |source| {
        let wave = chosen_by(source, &[Wave::W32, Wave::W64, Wave::W64]);
        _ = parse_registers(source, wave);
        let mut state = State::new(wave);
        if parse_assignment(source, &mut state).is_err() {
            state = State::from_json(source, wave)?;
        }
        let saved = state.to_json();
        assert_eq!(State::from_json(&source.with_text(&saved.to_string()), wave).unwrap().to_json(), saved);
        Ok(())
    });
}
