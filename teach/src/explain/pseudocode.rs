//! One instruction's micro-ops as a few statements.

use waveproof_sim::asm::{Instruction, OperandKind};
use waveproof_sim::lift::{Control, Kind, Single, format_of};
use waveproof_sim::reg::{Reg, RegRange};
use waveproof_sim::target::Wave;
use waveproof_sim::uop::{Graph, Id, Op};

use super::idioms::{self, Words};
use super::term::Term;
use super::translate::{Translator, register};
use crate::listing::obeys_exec;

/// An instruction that picks a register at run time has a line for each one that it might.
const MAX_LINES: usize = 40;

/// Text in which each `{}` stands for the next term.
struct Statement {
    template: String,
    terms: Vec<Term>,
}

pub fn lines(single: &Single, instruction: &Instruction, wave: Wave) -> Vec<String> {
    let (result, source) = (instruction.opcode.result_type, instruction.opcode.source_type);
    let floats = [source, result].into_iter().filter(|ty| ty.kind == Kind::Float && ty.bits >= 16);
    let mut formats: Vec<_> = floats.map(format_of).collect();
    formats.dedup();
    // An instruction that uses both halves of exec or vcc in wave32 needs the names that they have in wave64.
    let wave = if uses_high_halves(single) && !obeys_exec(single) { Wave::W64 } else { wave };
    let masks = [Reg::ExecLo, Reg::VccLo].map(|first| RegRange { first, count: wave.mask_words() as u8 });
    let ranges: Vec<RegRange> = instruction.named_ranges().chain(masks).chain(RegRange::new(Reg::PcLo, 2)).collect();
    let pairs: Vec<Words> = ranges.iter().filter_map(|&range| read_pair(&single.graph, range)).collect();
    let translator = Translator::new(&single.graph, idioms::find(single, &pairs, &formats), wave);

    let mut writer = Writer {
        translator,
        statements: Vec::new(),
        named: Vec::new(),
        overwritten: Vec::new(),
        results: Vec::new(),
        wave,
    };
    writer.effects(single);
    writer.writes(single, &ranges);
    writer.control(single, instruction);
    writer.finish()
}

pub fn uses_high_halves(single: &Single) -> bool {
    single.usage.reads.iter().chain(&single.usage.writes).any(|reg| matches!(reg, Reg::ExecHi | Reg::VccHi))
}

fn read_pair(graph: &Graph, range: RegRange) -> Option<Words> {
    let read = |reg| graph.nodes().find(|(_, node)| node.op == Op::Read(reg)).map(|(id, _)| id);
    (range.count == 2).then(|| range.regs().map(read).collect())?
}

struct Writer<'g> {
    translator: Translator<'g>,
    statements: Vec<Statement>,
    /// What must be computed before the statements: atomics, and registers that are read after they are written.
    named: Vec<Term>,
    overwritten: Vec<Term>,
    /// What has been written, unless it is just another register.
    results: Vec<Term>,
    wave: Wave,
}

impl Writer<'_> {
    fn effects(&mut self, single: &Single) {
        for (id, node) in single.graph.nodes() {
            match (node.op, node.args()) {
                (Op::Store { space, bytes }, &[low, high, lanes, value]) => {
                    let terms = vec![self.translator.place(space, bytes, [low, high]), self.translator.term(value)];
                    self.say_in(lanes, "{} = {}", terms);
                }
                (Op::Atomic { .. }, _) => self.named.push(self.translator.term(id)),
                (Op::Emit(event), &[_, lanes]) if single.graph.constant(lanes) == Some(0) => {
                    self.say(&event.to_string(), vec![])
                }
                (Op::Emit(event), &[value, lanes]) => {
                    let terms = vec![self.translator.term(value)];
                    self.say_in(lanes, &format!("send {{}} as {event}"), terms);
                }
                (Op::Halt(halt), &[bit]) => {
                    self.say_in(bit, &format!("stop: {}", single.halts[halt as usize].reason), vec![])
                }
                _ => {}
            }
        }
    }

    /// Named destinations come first, as in the instruction.
    fn writes(&mut self, single: &Single, ranges: &[RegRange]) {
        let mut writes: Vec<(Reg, Id)> =
            single.writes.iter().map(|&(reg, id)| (reg, self.in_active_lanes(reg, id))).collect();
        writes.sort_by_key(|&(reg, _)| ranges.iter().position(|range| range.contains(reg)).unwrap_or(ranges.len()));
        let mut rest = &writes[..];
        while let [(first, low), others @ ..] = rest {
            let both = RegRange { first: *first, count: 2 };
            let high = others.first().filter(|(reg, _)| ranges.contains(&both) && both.contains(*reg));
            let (range, value) = match high.and_then(|&(_, high)| self.translator.pair([*low, high])) {
                _ if let Some((product, count)) = self.translator.product(rest.iter().map(|&(_, word)| word)) => {
                    (RegRange { first: *first, count }, product)
                }
                Some(value) => (both, value),
                None => (RegRange::from(*first), self.translator.term(*low)),
            };
            self.say(&format!("{} = {{}}", register(range, self.wave)), vec![value]);
            self.results.extend(Some(value).filter(|&value| !self.translator.terms.get(value).1.is_empty()));
            for part in range.regs().map(RegRange::from).chain([range]) {
                self.overwritten.push(self.translator.terms.leaf(register(part, self.wave)));
            }
            rest = &rest[range.count.into()..];
        }
    }

    /// Leaves out that an inactive lane keeps its value, which is said once beside the pseudocode.
    fn in_active_lanes(&self, reg: Reg, value: Id) -> Id {
        let graph = self.translator.graph;
        match (graph[value].op, graph[value].args()) {
            (Op::Select, &[lanes, new, old]) if self.translator.is_active(lanes) && graph[old].op == Op::Read(reg) => {
                new
            }
            _ => value,
        }
    }

    fn control(&mut self, single: &Single, instruction: &Instruction) {
        let text = match single.control {
            Control::Next if self.statements.is_empty() && self.named.is_empty() => "no value changes".to_owned(),
            Control::Next => return,
            Control::Branch { .. } => match instruction.operands.last().map(|operand| &operand.kind) {
                Some(OperandKind::Symbolic { text, .. }) => format!("goto {text}"),
                _ => "goto the target".to_owned(),
            },
            Control::EndProgram => "end the wave".to_owned(),
            Control::Return | Control::Call | Control::Jump => "goto pc".to_owned(),
        };
        match single.condition {
            Some(condition) => self.say_in(condition, &text, vec![]),
            None => self.say(&text, vec![]),
        }
    }

    fn say_in(&mut self, condition: Id, template: &str, terms: Vec<Term>) {
        match self.translator.guard(condition) {
            Some(guard) => self.say(&format!("if {{}}: {template}"), [vec![guard], terms].concat()),
            None => self.say(template, terms),
        }
    }

    fn say(&mut self, template: &str, terms: Vec<Term>) {
        // Temporaries are computed before any write. An earlier result makes a better one than the register it read.
        let all = &self.translator.terms;
        if !all.among(&terms, &self.overwritten, &self.named).is_empty() {
            self.named.extend(all.among(&terms, &self.results, &self.named));
            self.named.extend(all.among(&terms, &self.overwritten, &self.named));
            self.named.sort_unstable();
            self.named.dedup();
        }
        self.statements.push(Statement { template: template.to_owned(), terms });
    }

    fn finish(self) -> Vec<String> {
        let roots: Vec<Term> = self.statements.iter().flat_map(|it| &it.terms).chain(&self.named).copied().collect();
        let (mut lines, texts) = self.translator.terms.print(&roots, &self.named);
        let mut texts = texts.into_iter();
        for Statement { template, terms } in &self.statements {
            let own = texts.by_ref().take(terms.len());
            lines.push(own.fold(template.clone(), |line, text| line.replacen("{}", &text, 1)));
        }
        if lines.len() > MAX_LINES {
            let hidden = MAX_LINES / 4..lines.len() - MAX_LINES / 4;
            lines.splice(hidden.clone(), [format!("... {} more lines", hidden.len())]);
        }
        lines
    }
}
