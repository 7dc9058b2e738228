//! Says what `scripts/capture` needs to know of each instruction: `operands MCPU [WAVE]` prints a line of JSON for each.

use std::error::Error;

use serde_json::{Value, json};
use waveproof_sim::asm::{self, TargetRequest};
use waveproof_sim::diagnostic::Source;
use waveproof_sim::lift::{self, Control};
use waveproof_sim::reg::Reg;
use waveproof_sim::target::{Target, Wave};
use waveproof_sim::uop::{Op, RegSet, Space};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let wave = arguments.get(1).map(|lanes| if lanes == "32" { Wave::W32 } else { Wave::W64 });
    let target = Target::new(arguments.first().ok_or("usage: operands MCPU [WAVE]")?, wave)?;
    for mnemonic in asm::mnemonics(target) {
        let examples = asm::syntax(mnemonic, target)?.into_iter().flat_map(|form| form.examples);
        let first = examples.map(|text| describe(&text, target)).reduce(Result::or);
        let mut facts = first.unwrap_or(Err("it is not modelled")).unwrap_or_else(|why| json!({ "left_out": why }));
        facts["mnemonic"] = mnemonic.into();
        facts["lanes"] = target.wave().lanes().into();
        println!("{facts}");
    }
    Ok(())
}

/// Or why the instruction cannot be given arbitrary operands.
fn describe(text: &str, target: Target) -> Result<Value, &'static str> {
    let module =
        asm::parse(&Source::new("example", text), &TargetRequest::from(target)).or(Err("it is control flow"))?;
    let single = lift::single(&module, 0).or(Err("it is not modelled"))?;
    let (graph, reads, writes) = (&single.graph, &single.usage.reads, &single.usage.writes);
    let accesses: Vec<_> = graph.nodes().filter_map(|(_, node)| Some((node.op.space()?, node.args()))).collect();
    let mut address = RegSet::new();
    let mut worklist: Vec<_> = accesses.iter().flat_map(|(_, args)| &args[..2]).copied().collect();
    while let Some(id) = worklist.pop() {
        if let Op::Read(reg @ (Reg::V(_) | Reg::S(_))) = graph[id].op {
            address.insert(reg);
        }
        worklist.extend(graph[id].args());
    }
    let space = [(Space::Global, 2), (Space::Lds, 1)].into_iter().find(|it| accesses.iter().any(|own| own.0 == it.0));
    let is_named = |reg: &Reg| module.instructions[0].named_ranges().any(|range| range.contains(*reg));
    let has_plain_address =
        space.is_some_and(|(_, words)| address.len() == words) && address.iter().all(|reg| reg.is_vector());
    let modifiers =
        asm::syntax(module.instructions[0].mnemonic, target).or(Err("it is not modelled"))?.remove(0).modifiers;
    if single.control != Control::Next || writes.contains(&Reg::Mode) {
        Err("it is control flow, or sets MODE")
    } else if graph.nodes().any(|(_, node)| matches!(node.op, Op::Emit(_))) || writes.is_empty() && accesses.is_empty()
    {
        Err("it has no result")
    } else if reads.iter().chain(writes).any(|reg| reg.numbered().is_some() && !is_named(reg) || *reg == Reg::PcLo) {
        Err("it picks a register at run time, or reads its own address")
    } else if !accesses.is_empty() && (!has_plain_address || modifiers.contains(&"offset1")) {
        Err("its address is not one pointer for each lane")
    } else {
        let names = |regs: &RegSet| regs.iter().map(Reg::to_string).collect::<Vec<_>>();
        Ok(json!({
            "text": text,
            "reads": names(reads),
            "writes": names(writes),
            "space": space.map(|(space, _)| format!("{space:?}").to_lowercase()),
            "address": names(&address),
            "is_range": graph.nodes().any(|(_, node)| node.op.is_approximate()),
        }))
    }
}
