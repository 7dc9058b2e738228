//! What the views show of a program that does not change from step to step.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use waveproof_sim::asm::opcode::Trait;
use waveproof_sim::asm::{Encoding, Instruction, Module, OperandKind};
use waveproof_sim::lift::{self, Kind, Single, Ty};
use waveproof_sim::reg::{Reg, RegRange};
use waveproof_sim::state::Named;
use waveproof_sim::target::{Target, Wave};
use waveproof_sim::uop::{Format, Op, RegSet};

use crate::trace::{Run, Step, Trace};

/// A run with its trace and its source.
pub struct Recording<'m> {
    pub run: Run<'m>,
    pub trace: Trace,
    pub listing: Listing,
}

pub struct Listing {
    /// The lines of the function and of those that it called, with their numbers.
    pub lines: Vec<(usize, String)>,
    /// By instruction.
    pub sites: BTreeMap<usize, Site>,
    /// The registers that instructions name or that steps change.
    pub registers: Vec<Operand>,
}

pub struct Site {
    pub line: usize,
    /// As the user wrote it.
    pub text: String,
    pub reads: Vec<Operand>,
    pub writes: Vec<Operand>,
    /// The three sources of a `v_perm_b32`.
    pub permutes: Option<[Input; 3]>,
}

/// One register or a pair, as an instruction takes it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Operand {
    pub name: String,
    pub range: RegRange,
    pub is_mask: bool,
    pub float: Option<Format>,
}

#[derive(Clone, Copy, Debug)]
pub enum Input {
    Reg(Reg),
    Constant(u32),
}

impl<'m> Recording<'m> {
    pub fn new(run: Run<'m>) -> Recording<'m> {
        let trace = run.record(&[]);
        Recording { listing: Listing::new(&run, &trace), run, trace }
    }

    /// `None` for an edit.
    pub fn site(&self, step: &Step) -> Option<&Site> {
        self.listing.sites.get(&step.instruction?)
    }

    /// The instruction's destinations, and whatever else the step changed.
    pub fn written(&self, step: &Step) -> Vec<Operand> {
        let mut written = self.site(step).map_or(Vec::new(), |site| site.writes.clone());
        let changed = self.trace.changes(step).iter().map(|change| change.reg);
        let others: Vec<Reg> = changed.filter(|&reg| !written.iter().any(|it| it.range.contains(reg))).collect();
        written.extend(Operand::all(others, self.trace.start.wave));
        written
    }

    /// `gfx900 wave64`
    pub fn target(&self) -> String {
        format!("{} wave{}", self.run.module.target, self.trace.start.wave.lanes())
    }

    pub fn file(&self) -> String {
        printable(self.run.module.source.name())
    }
}

impl Listing {
    pub fn new(run: &Run, trace: &Trace) -> Listing {
        let (module, text) = (run.module, run.module.source.text());
        let executed: BTreeSet<usize> = trace.steps.iter().filter_map(|step| step.instruction).collect();
        let called = module.functions.iter().filter(|function| executed.range(function.range.clone()).next().is_some());
        let functions: Vec<_> = called.chain([run.function]).map(|function| function.range.clone()).collect();
        let line_ends: Vec<usize> = text.match_indices('\n').map(|(offset, _)| offset).collect();
        let line_of = |index: usize| line_ends.partition_point(|&end| end < module.instructions[index].span.start) + 1;

        let indices: BTreeSet<usize> = functions.iter().cloned().flatten().collect();
        let mut sites: BTreeMap<_, _> =
            indices.into_iter().map(|index| (index, Site::new(module, index, line_of(index)))).collect();
        spread_masks(&mut sites, module);

        // Two lines earlier is where a compiler puts a function's label.
        let spans = functions.iter().filter(|range| !range.is_empty());
        let spans: Vec<RangeInclusive<usize>> =
            spans.map(|range| line_of(range.start).saturating_sub(2)..=line_of(range.end - 1)).collect();
        let is_shown = |number: &usize| run.function.name.is_none() || spans.iter().any(|span| span.contains(number));
        let lines = (1..).zip(text.lines()).filter(|(number, _)| is_shown(number));
        let lines = lines.map(|(number, line)| (number, printable(line))).collect();
        Listing { lines, registers: registers(&sites, trace), sites }
    }
}

impl Site {
    pub(crate) fn new(module: &Module, index: usize, line: usize) -> Site {
        let (instruction, target) = (&module.instructions[index], module.target);
        let end = instruction.dual.as_ref().map_or(0, |second| second.span.end).max(instruction.span.end);
        let written = printable(&module.source.text()[instruction.span.start..end]);
        let text = written.split_whitespace().collect::<Vec<_>>().join(" ");
        let mut site = Site { line, text, reads: vec![], writes: vec![], permutes: permutes(instruction, target) };
        if let Ok(single) = lift::single(module, index) {
            let masks = masks(&single);
            let mut reads = single.usage.reads.clone();
            // Dimmed lanes show exec, and MODE would be under every float instruction.
            reads.retain(|reg| match reg {
                Reg::ExecLo | Reg::ExecHi => !obeys_exec(&single),
                _ => *reg != Reg::Mode,
            });
            site.reads = operands(instruction, reads, |(_, source)| source, &masks, target.wave());
            site.writes = operands(instruction, single.usage.writes, |(result, _)| result, &masks, target.wave());
        }
        site
    }
}

impl Operand {
    /// Registers on their own, but exec and vcc whole.
    pub fn all(regs: impl IntoIterator<Item = Reg>, wave: Wave) -> Vec<Operand> {
        let operand = |Named { name, range }: Named| Operand {
            name,
            range,
            is_mask: matches!(range.first, Reg::ExecLo | Reg::VccLo),
            float: None,
        };
        Named::all(regs, wave).into_iter().map(operand).collect()
    }
}

/// Whether what an instruction does in a lane depends on that lane's bit of exec.
pub fn obeys_exec(single: &Single) -> bool {
    let graph = &single.graph;
    let live = graph.reachable_from(single.writes.iter().map(|&(_, id)| id));
    let mut lane_bits = graph.nodes().filter(|(id, node)| live[id.index()] && node.op == Op::LaneBit);
    lane_bits.any(|(_, node)| graph[node.args()[0]].op == Op::Read(Reg::ExecLo))
}

/// Groups registers as the instruction names them. The implicit ones come last. `pick` chooses between the
/// result's type and the sources'.
fn operands(
    instruction: &Instruction,
    mut regs: RegSet,
    pick: fn((Ty, Ty)) -> Ty,
    masks: &RegSet,
    wave: Wave,
) -> Vec<Operand> {
    let mut operands = Vec::new();
    for range in instruction.named_ranges() {
        let second = instruction.dual.as_deref().filter(|second| second.named_ranges().any(|own| own == range));
        let opcode = second.unwrap_or(instruction).opcode;
        let ty = pick((opcode.result_type, opcode.source_type));
        let own: Vec<Reg> = range.regs().filter(|reg| regs.remove(reg)).collect();
        let is_packed_pair = instruction.encoding == Encoding::Vop3p && instruction.is(Trait::PackedData);
        let is_pair = own.len() == 2 && range.count == 2 && range.first.numbered().is_some() && !is_packed_pair;
        let parts = match is_pair {
            true => vec![Operand { name: range.to_string(), range, is_mask: false, float: None }],
            false => Operand::all(own, wave),
        };
        for part in parts {
            let words = usize::from(part.range.count);
            let is_mask = part.is_mask || masks.contains(&part.range.first) && words == wave.mask_words();
            let float = (ty.kind == Kind::Float && ty.bits >= 16 && ty.words() == words).then(|| lift::format_of(ty));
            operands.push(Operand { is_mask, float, ..part });
        }
    }
    operands.extend(Operand::all(regs, wave));
    operands
}

/// The registers of which an instruction takes or makes one bit for each lane.
fn masks(single: &Single) -> RegSet {
    let graph = &single.graph;
    let taken = graph.nodes().filter(|(_, node)| node.op == Op::LaneBit);
    let taken =
        taken.filter_map(|(_, node)| if let Op::Read(reg) = graph[node.args()[0]].op { Some(reg) } else { None });
    let made = single.writes.iter().filter(|&&(_, id)| matches!(graph[id].op, Op::Ballot { .. }));
    taken.chain(made.map(|&(reg, _)| reg)).collect()
}

/// Nothing marks a mask in an SGPR, so take scalar logic for masks where one of its operands is a mask somewhere.
fn spread_masks(sites: &mut BTreeMap<usize, Site>, module: &Module) {
    let words = module.target.wave().mask_words();
    // The second round reaches the registers that only hold a copy of exec.
    for _ in 0..2 {
        let all = sites.values().flat_map(|site| site.reads.iter().chain(&site.writes));
        let known: BTreeSet<RegRange> = all.filter(|it| it.is_mask).map(|it| it.range).collect();
        for (&index, site) in sites.iter_mut() {
            let is_logic = module.instructions[index].is(Trait::MaskLogic);
            let operands = site.reads.iter_mut().chain(&mut site.writes);
            let mut wide: Vec<_> =
                operands.filter(|it| usize::from(it.range.count) == words && it.range.first != Reg::Scc).collect();
            if is_logic && wide.iter().any(|it| known.contains(&it.range)) {
                wide.iter_mut().for_each(|it| it.is_mask = true);
            }
        }
    }
}

/// A register is shown as a mask, as a number or as both, as the instructions take it.
fn registers(sites: &BTreeMap<usize, Site>, trace: &Trace) -> Vec<Operand> {
    let mut uses: BTreeMap<Reg, Vec<&Operand>> = BTreeMap::from([(Reg::ExecLo, vec![])]);
    for operand in sites.values().flat_map(|site| site.reads.iter().chain(&site.writes)) {
        operand.range.regs().for_each(|reg| uses.entry(reg).or_default().push(operand));
    }
    trace.steps.iter().flat_map(|step| trace.changes(step)).for_each(|change| _ = uses.entry(change.reg).or_default());
    let mut registers: Vec<Operand> = Vec::new();
    for own in Operand::all(uses.keys().copied(), trace.start.wave) {
        let uses = uses.get(&own.range.first).map_or(&[][..], Vec::as_slice);

        let mask = uses.iter().find(|it| it.is_mask && it.range.first == own.range.first);
        let float = uses.iter().find_map(|it| it.float).filter(|&format| format != Format::F64);
        let is_only_a_mask = uses.iter().any(|it| it.is_mask) && (own.is_mask || uses.iter().all(|it| it.is_mask));
        registers.extend(mask.map(|&mask| mask.clone()));
        registers.extend((!is_only_a_mask).then_some(Operand { float, ..own }));
    }
    registers
}

fn permutes(instruction: &Instruction, target: Target) -> Option<[Input; 3]> {
    let input = |index: usize| match instruction.operands[index].kind {
        OperandKind::Regs(range) => Some(Input::Reg(range.first)),
        _ => instruction.constant(index, target).map(|value| Input::Constant(value as u32)),
    };
    instruction.is(Trait::BytePermute).then_some(())?;
    Some([input(1)?, input(2)?, input(3)?])
}

/// Text from a user's file, with nothing in it that a terminal would obey.
pub fn printable(text: &str) -> String {
    text.replace('\t', "    ").replace(char::is_control, "\u{fffd}")
}
